//! `=`, `+=` and their kin, and destructuring.

use lectern_syntax::node::{Assignment, Node, NodeKind, StepKind, Target};
use lectern_syntax::{BinaryOp, Span};

use super::evaluate::Site;
use super::operators;
use super::place::Intent;
use crate::value::{self, Value};
use crate::{Error, Result};

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline]
    pub fn assign(&mut self, Assignment { target, op, value }: &'s Assignment, span: Span) -> Result<()> {
        let value = self.operand(value)?;
        let result = match target {
            Target::Place(Node { kind: NodeKind::Variable(variable), span }) => {
                self.at(*span, self.refusal(*variable).map_or(Ok(()), Err))?;
                let runtime = &self.session.runtime;
                self.touch(*variable, |slot| operators::update(runtime, *op, slot, value))
            }
            _ => self.store(target, *op, value),
        };
        self.at(span, result)
    }

    fn store(&mut self, target: &'s Target, op: Option<BinaryOp>, value: Value) -> Result<()> {
        match target {
            Target::Place(place) => self.store_at(place, op, value),
            Target::Global { name, constant } => {
                self.symbol(*name).define(value, *constant);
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
        let (path, runtime) = (self.path(place)?, &self.session.runtime);
        let Some((last, before)) = path.steps.split_last().filter(|_| op.is_none()) else {
            let route = self.route(path.steps, &path.keys);
            let update = |slot: &mut Value| operators::update(runtime, op, slot, value);
            return self.with_root(path.root, None, Intent::Change, |root| route.reach(root, true, update));
        };
        // The last step need not exist yet, so it is set and never read.
        let own_keys = if let StepKind::Index(keys) = &last.kind { keys.len() } else { 0 };
        let (earlier_keys, own_keys) = path.keys.split_at(path.keys.len() - own_keys);
        let route = self.route(before, earlier_keys);
        let (_, selector, _) = self.route(std::slice::from_ref(last), own_keys).split().expect("there is a step");
        self.with_root(path.root, None, Intent::Change, |root| {
            route.reach(root, true, |owner| match last.optional && owner.is_unit() {
                true => Ok(()),
                false => route.at(last, selector.set(runtime, owner, value)),
            })
        })
    }
}

fn unpack(value: Value, count: usize) -> Result<Vec<Value>> {
    if value::length(&value) == Some(count) {
        return value::items(value)?.collect();
    }
    let error = Error::new(format!("cannot take {} apart into {count} names", value::describe(&value)));
    Err(error.hint("give one name for each item; `_` serves for one that is not needed"))
}
