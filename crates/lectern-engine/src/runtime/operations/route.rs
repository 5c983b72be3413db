//! Follows the steps of `a.b[i].c` to a place, without copying the lists and maps on the way.

use std::rc::Rc;

use lectern_syntax::node::{Step, StepKind};

use super::index::{Selector, list_position};
use crate::builtins::ColumnInPlace;
use crate::runtime::code::Unit;
use crate::runtime::library::Library;
use crate::value::{self, Instance, Key, Value, as_object, downcast};
use crate::{Error, Result, suggest};

/// The steps that remain of a path, whose keys have their values.
#[derive(Clone, Copy)]
pub(crate) struct Route<'r> {
    pub library: &'r Library,
    pub unit: &'r Unit,
    pub steps: &'r [Step],
    pub keys: &'r [Key],
    pub change: Change,
    /// A key that a map lacks gives `()`, as it does to the left of `??`.
    pub is_lenient: bool,
    /// The end is about to have an item set, and so keeps its kind and shape.
    pub sets_inside: bool,
    pub found: Found,
}

/// What happens at the end of a route. A value that is not stored as such, like an array's row, is a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    None,
    /// Anything, but a copy does not go back.
    Stored,
    /// It sets an item, and a copy goes back.
    Item,
}

/// Where a place lies.
#[derive(Clone, Copy, Default)]
pub(crate) struct Found {
    pub in_handle: bool,
    pub is_copy: bool,
}

/// A walk starts afresh at each object, so that it holds no borrow when objects lead back to one another.
enum Reached<'r, T> {
    End(T),
    Object(Rc<Instance>, Route<'r>),
}

impl<'r> Route<'r> {
    /// Runs `work` on the place at the end.
    #[inline]
    pub fn reach<T>(self, root: &mut Value, work: impl FnOnce(&mut Value, Found) -> Result<T>) -> Result<T> {
        if self.steps.is_empty() {
            return work(root, self.found);
        }
        let mut work = Some(work);
        let mut work = |place: &mut Value, found| work.take().expect("a route has one end")(place, found);
        let mut reached = self.walk(root, &mut work)?;
        loop {
            reached = match reached {
                Reached::End(result) => return Ok(result),
                Reached::Object(instance, rest) => rest.step(&mut instance.fields.borrow_mut(), &mut work)?,
            };
        }
    }

    /// Sets the item at the end, which need not exist yet, if `allow` agrees.
    pub fn set(self, root: &mut Value, item: Value, allow: impl FnOnce(Found) -> Result<()>) -> Result<()> {
        let (last, before) = self.steps.split_last().expect("there is a step");
        let own_keys = if let StepKind::Index(keys) = &last.kind { keys.len() } else { 0 };
        let (earlier_keys, keys) = self.keys.split_at(self.keys.len() - own_keys);
        let selector = self.selector(last, keys);
        Self { steps: before, keys: earlier_keys, sets_inside: true, ..self }.reach(root, |owner, found| {
            let instance = owner.is_variant().then(|| downcast::<Instance>(owner)).flatten();
            allow(Found { in_handle: found.in_handle || instance.is_some() || is_setting(owner, selector), ..found })?;
            let set = |owner: &mut Value| self.at(last, selector.set(self.library, owner, item));
            match instance {
                Some(instance) => set(&mut instance.fields.borrow_mut()),
                None if last.optional && owner.is_unit() => Ok(()),
                None => value::open(owner, true, set),
            }
        })
    }

    #[inline]
    fn selector(&self, step: &Step, keys: &'r [Key]) -> Selector<'r> {
        match &step.kind {
            StepKind::Property(name) => Selector::Property(&self.unit.symbols[*name]),
            StepKind::Index(written) => Selector::Keys(&keys[..written.len()]),
        }
    }

    #[inline]
    fn at<T>(&self, step: &Step, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.unit.place(error, step.span))
    }

    fn walk<T>(
        self,
        value: &mut Value,
        work: &mut impl FnMut(&mut Value, Found) -> Result<T>,
    ) -> Result<Reached<'r, T>> {
        if self.steps.first().is_none_or(|step| step.optional && value.is_unit()) {
            return work(value, self.found).map(Reached::End);
        }
        if let Some(instance) = value.is_variant().then(|| downcast::<Instance>(value)).flatten() {
            return Ok(Reached::Object(instance, Self { found: Found { in_handle: true, is_copy: false }, ..self }));
        }
        value::open(value, self.change != Change::None, |value| self.step(value, work))
    }

    fn step<T>(
        self,
        value: &mut Value,
        work: &mut impl FnMut(&mut Value, Found) -> Result<T>,
    ) -> Result<Reached<'r, T>> {
        let (step, steps) = self.steps.split_first().expect("there is a step");
        let selector = self.selector(step, self.keys);
        let used = if let Selector::Keys(keys) = selector { keys.len() } else { 0 };
        let mut rest = Self { steps, keys: &self.keys[used..], ..self };
        if value.is_array()
            && let Some(index) = selector.position()
        {
            let mut list = value.as_array_mut().expect("it is a list");
            let position = self.at(step, list_position(index, list.len()))?;
            return rest.walk(&mut list[position], work);
        }
        if value.is_map() {
            let (mut map, key) = (value.as_map_mut().expect("it is a map"), self.at(step, selector.key())?);
            let asks_safely = self.is_lenient || step.optional || steps.first().is_some_and(|next| next.optional);
            return match map.get_mut(&*key) {
                Some(item) => rest.walk(item, work),
                None if asks_safely => work(&mut Value::default(), self.found).map(Reached::End),
                None => self.at(step, Err(missing_key(&map, &key))),
            };
        }
        if let (Change::Item, Selector::Keys([name])) = (self.change, selector)
            && let Some(column) = ColumnInPlace::of(value, name)
        {
            if self.sets_inside || !steps.is_empty() {
                return column.change(value, |cells| rest.walk(cells, work));
            }
            self.at(step, column.check())?;
        }
        if let (Change::None, [next, later @ ..]) = (self.change, steps)
            && let Some(item) = self.selector(next, rest.keys).position().and_then(|at| selector.get_item(value, at))
        {
            let found = Found { is_copy: true, ..self.found };
            return Self { steps: later, keys: &rest.keys[1..], found, ..self }.walk(&mut self.at(next, item)?, work);
        }
        let goes_back = self.change == Change::Item;
        rest.found =
            Found { in_handle: self.found.in_handle || goes_back && is_setting(value, selector), is_copy: true };
        let mut item = self.at(step, selector.get(self.library, value))?;
        let reached = rest.walk(&mut item, work)?;
        if goes_back && matches!(reached, Reached::End(_)) {
            self.at(step, selector.set(self.library, value, item))?;
        }
        Ok(reached)
    }
}

/// Only a handle lets a property be set.
fn is_setting(owner: &Value, selector: Selector) -> bool {
    matches!(selector, Selector::Property(_)) && as_object(owner).is_some()
}

#[cold]
fn missing_key(map: &value::Map, key: &str) -> Error {
    const LISTED: usize = 12;
    let keys: Vec<_> = map.keys().collect();
    let known =
        suggest::did_you_mean(key, &keys).or_else(|| suggest::choices(key, &keys).filter(|_| keys.len() <= LISTED));
    let safely = format!("to ask whether it is there, write `{key:?} in …`, or give a default with `??`");
    Error::new(format!("there is no key {key:?} here"))
        .hint(known.map_or(safely.clone(), |known| format!("{known}\n{safely}")))
}
