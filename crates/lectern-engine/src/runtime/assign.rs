//! `=`, `+=` and their kin, and destructuring.

use lectern_math::Array;
use lectern_syntax::node::{Assignment, Node, NodeKind, StepKind, Target, Variable};
use lectern_syntax::{BinaryOp, Span};

use super::evaluate::Site;
use super::place::{Change, Intent, Path};
use super::term::Held;
use super::{Runtime, operators};
use crate::value::{self, IntoValue, Number, Value};
use crate::{Error, Result};

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline(never)]
    pub fn assign(&mut self, Assignment { target, op, value }: &'s Assignment, span: Span) -> Result<()> {
        let term = self.term(value);
        if let Target::Place(Node { kind: NodeKind::Variable(variable), .. }) = target
            && self.refusal(*variable).is_none()
        {
            let (runtime, number) = (&self.session.runtime, term.number());
            let result = match number {
                Some(number) => self.set_number(*variable, *op, number),
                None => match self.claim(term) {
                    Held::Failed(error) => Err(error),
                    held => self.touch(*variable, |slot| store_held(runtime, *op, slot, held)),
                },
            };
            return self.at(span, result);
        }
        if let (Target::Place(place), Some(number)) = (target, term.number())
            && self.write_element(place, *op, number).is_some()
        {
            return Ok(());
        }
        let result = self.value_of(term).and_then(|value| self.store(target, *op, value));
        self.at(span, result)
    }

    #[inline(always)]
    pub fn set_number(&mut self, variable: Variable, op: Option<BinaryOp>, number: Number) -> Result<()> {
        let runtime = &self.session.runtime;
        self.touch(variable, |slot| store_number(runtime, op, slot, number))
    }

    fn store(&mut self, target: &'s Target, op: Option<BinaryOp>, value: Value) -> Result<()> {
        match target {
            Target::Place(place) => self.store_at(place, op, value),
            Target::Global { name, constant } => {
                self.symbol(*name).define(value, *constant);
                Ok(())
            }
            &Target::Local { name, replaces } => {
                let (name, scope) = (self.symbol(name).spelt.as_str(), self.context.scope_mut());
                match replaces.then(|| scope.get_mut(name)).flatten() {
                    Some(slot) => *slot = value,
                    None => _ = scope.push(name, value),
                }
                Ok(())
            }
            Target::List(targets, span) => {
                let items = self.at(*span, unpack(value, targets.len()))?;
                targets.iter().zip(items).try_for_each(|(target, item)| self.store(target, None, item))
            }
        }
    }

    fn store_at(&mut self, place: &'s Node, op: Option<BinaryOp>, value: Value) -> Result<()> {
        if let (Node { kind: NodeKind::Variable(variable), span }, _) = place.path() {
            self.at(*span, self.refusal(*variable).map_or(Ok(()), Err))?;
        }
        let (mut path, runtime) = (Path::to(place), &self.session.runtime);
        self.prepare(&mut path)?;
        let Some((last, before)) = path.steps.split_last() else {
            return self.with_root(path.root, None, Intent::Change, |root| operators::update(runtime, op, root, value));
        };
        let own_keys = if let StepKind::Index(keys) = &last.kind { keys.len() } else { 0 };
        let (earlier_keys, own_keys) = path.keys.split_at(path.keys.len() - own_keys);
        let (route, end) = (self.route(before, earlier_keys), self.route(std::slice::from_ref(last), own_keys));
        self.with_root(path.root, None, Intent::Change, |root| {
            route.reach(root, Change::Item, |owner| match op {
                _ if last.optional && owner.is_unit() => Ok(()),
                // The last step need not exist yet, so it is set and never read.
                None => end.at(last, end.split().expect("there is a step").1.set(runtime, owner, value)),
                Some(_) => end.reach(owner, Change::Whole, |slot| operators::update(runtime, op, slot, value)),
            })
        })
    }
}

#[inline(always)]
fn store_number(runtime: &Runtime, op: Option<BinaryOp>, slot: &mut Value, number: Number) -> Result<()> {
    let new =
        Number::of(slot).and_then(|old| op.map_or(Some(number), |op| operators::numbers(op, old, number)?.number()));
    let Some(new) = new else { return operators::update(runtime, op, slot, number.into_value()) };
    // The old number owns nothing, so it is not dropped.
    std::mem::forget(std::mem::replace(slot, new.into_value()));
    Ok(())
}

/// An array moves into the box of the array that it replaces.
#[inline(never)]
fn store_held(runtime: &Runtime, op: Option<BinaryOp>, slot: &mut Value, held: Held) -> Result<()> {
    match held {
        Held::Array(array) if op.is_none() && slot.is::<Array>() => *slot.write_lock().expect("it is one") = array,
        held => operators::update(runtime, op, slot, held.into_value()?)?,
    }
    Ok(())
}

fn unpack(value: Value, count: usize) -> Result<Vec<Value>> {
    if value::length(&value) == Some(count) {
        return value::items(value)?.collect();
    }
    let error = Error::new(format!("cannot take {} apart into {count} names", value::describe(&value)));
    Err(error.hint("give one name for each item; `_` serves for one that is not needed"))
}
