//! What Rhai calls back for.

use std::rc::Rc;

use lectern_math::Array;
use lectern_syntax::node::{Jump, Loop, LoopKind, Target};
use lectern_syntax::{CAUGHT, Role, Span};
use rhai::Scope;

use super::context::Site;
use crate::error::Failure;
use crate::runtime::code::Slot;
use crate::session::Session;
use crate::value::{self, IntoValue, Map, Number, Value, Walk};
use crate::{Error, Result};

#[inline]
pub(crate) fn run_site(session: &Session, scope: &mut Scope, number: usize) -> Result<Value> {
    let frame = session.runtime.frame.borrow().clone().expect("Rhai runs a site only for a frame");
    let mut site = Site::new(session, &frame, scope);
    let lectern_syntax::Site { role, slots } = &site.unit.sites[number];
    session.runtime.stack.truncate(frame.base() + slots);
    match role {
        Role::Value(node) => site.poll(node.span).and_then(|()| site.evaluate(node)),
        Role::Round(looped) => site.poll(looped.span).and_then(|()| site.round(looped)).map(|()| Value::UNIT),
        Role::Start(looped) => {
            let LoopKind::For { items, .. } = &looped.kind else { unreachable!("only `for` has items") };
            let value = site.evaluate(items)?;
            site.start(looped, value).map(|()| Value::UNIT)
        }
        Role::Subject(subject, takes_floats) => {
            let value = site.evaluate(subject)?;
            let whole = Number::of(&value).and_then(Number::whole).filter(|_| *takes_floats);
            site.at(subject.span, whole.map_or_else(|| value::plain(value), |whole| Ok(whole.into())))
        }
        Role::Caught(variable) => {
            let error = site.scope.get_mut(CAUGHT).expect("`catch` declares it").take();
            site.declare(*variable, error.try_cast_result().map_or_else(|other| other, caught));
            Ok(Value::UNIT)
        }
    }
}

impl Site<'_, '_> {
    /// Sets a `for` going through `value`.
    pub fn start(&self, looped: &Loop, value: Value) -> Result<()> {
        let LoopKind::For { items, walk: slot, target, counted } = &looped.kind else { unreachable!("it is a `for`") };
        let mut walk = self.at(items.span, self.session.walk(value))?;
        if let (true, Target::List(targets, span)) = (counted, target) {
            let ambiguity = matches!(targets[0], Target::Place(_)).then(|| self.pairs_error(*span));
            walk = Walk::Items(Box::new(walk.zip(0i64..).map(move |(item, position)| match (item?, &ambiguity) {
                (item, Some(error)) if position == 0 && is_pair(&item) => Err(error.clone().into()),
                (item, _) => Ok((item, position).into_value()),
            })));
        }
        self.session.runtime.stack.set(self.frame.base() + slot, Slot::Walk(Box::new(walk)));
        Ok(())
    }

    fn pairs_error(&self, names: Span) -> Failure {
        let written = &self.unit.source.text[names.range()];
        let hint = format!(
            "write `for [{written}] in …` to take each pair apart, or `for [i, pair] in enumerate(…)` to count them"
        );
        let error = Error::new("the items are pairs, so round brackets here have two readings").hint(hint);
        Failure { diagnostic: self.unit.place(error, names).diagnostic(), ..Failure::default() }
    }

    #[inline]
    pub fn next_item(&self, looped: &Loop) -> Result<Option<Value>> {
        let LoopKind::For { items, walk, .. } = &looped.kind else { unreachable!("it is a `for`") };
        self.at(items.span, self.session.runtime.stack.with_walk(self.frame.base() + walk, Iterator::next).transpose())
    }

    fn round(&mut self, looped: &Rc<Loop>) -> Result<()> {
        if let LoopKind::For { target, .. } = &looped.kind {
            let item = self.next_item(looped)?.ok_or_else(|| Error::jump(Jump::Break, Value::UNIT))?;
            self.store(target, None, item, None)?;
        }
        let machine = self.session.runtime.machine(self.frame);
        match machine.and_then(|machine| machine.finish_loop(self.session, self.frame, looped)) {
            Some(outcome) => outcome.and_then(|(jump, value)| Err(Error::jump(jump, value))),
            None => Ok(()),
        }
    }
}

fn is_pair(item: &Value) -> bool {
    value::length(item) == Some(2) && (value::view(item).is_array() || item.is::<Array>())
}

/// What `catch (e)` gives: the thrown value, or a map that describes the error as Rhai's does.
fn caught(Failure { diagnostic, thrown, .. }: Failure) -> Value {
    thrown.unwrap_or_else(|| {
        let mut fields =
            Map::from([("error".into(), "ErrorRuntime".into()), ("message".into(), diagnostic.message.into())]);
        fields.insert("hint".into(), diagnostic.hint.into_value());
        if let Some(at) = diagnostic.location {
            fields.extend(
                [("line", at.line()), ("position", at.column())].map(|(key, at)| (key.into(), (at as i64).into())),
            );
        }
        fields.into()
    })
}
