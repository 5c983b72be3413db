//! Follows the steps of `a.b[i].c` to a place, without copying the lists and maps on the way.

use std::rc::Rc;

use lectern_syntax::node::{Step, StepKind};

use super::index::{Selector, list_position};
use crate::builtins::ColumnInPlace;
use crate::runtime::code::Unit;
use crate::runtime::library::Library;
use crate::value::{self, Instance, Key, List, Map, Value, as_object, downcast};
use crate::{Error, Result, suggest};

/// The steps that remain of a path, whose keys have their values.
pub(crate) struct Route<'r> {
    library: &'r Library,
    unit: &'r Unit,
    steps: &'r [Step],
    keys: &'r [Key],
    change: Change,
    /// A key that a map lacks gives `()`, as it does to the left of `??`.
    pub is_lenient: bool,
    /// The end is about to have an item set, and so keeps its kind and shape.
    sets_inside: bool,
    found: Found,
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

impl<'r> Route<'r> {
    #[inline(always)]
    pub fn new(library: &'r Library, unit: &'r Unit, steps: &'r [Step], keys: &'r [Key], change: Change) -> Self {
        Self { library, unit, steps, keys, change, is_lenient: false, sets_inside: false, found: Found::default() }
    }

    /// Runs `work` on the place at the end.
    #[inline]
    pub fn reach<T>(&mut self, root: &mut Value, work: impl FnOnce(&mut Value, Found) -> Result<T>) -> Result<T> {
        if self.steps.is_empty() {
            return work(root, self.found);
        }
        let (mut work, mut result) = (Some(work), None);
        let work = &mut |place: &mut Value, found| {
            work.take().expect("a route has one end")(place, found).map(|done| result = Some(done))
        };
        // A walk starts afresh at each object, so that it holds no borrow when objects lead back to one another.
        let mut object = self.walk(root, work)?;
        while let Some(instance) = object {
            object = self.step(&mut instance.fields.borrow_mut(), work)?;
        }
        Ok(result.expect("it has reached the end"))
    }

    /// Sets the item at the end, which need not exist yet, if `allow` agrees.
    #[inline]
    pub fn set(&mut self, root: &mut Value, item: Value, allow: impl FnOnce(Found) -> Result<()>) -> Result<()> {
        let (last, before) = self.steps.split_last().expect("there is a step");
        let own_keys = if let StepKind::Index(keys) = &last.kind { keys.len() } else { 0 };
        let (earlier_keys, keys) = self.keys.split_at(self.keys.len() - own_keys);
        let (selector, library, unit) = (self.selector(last, keys), self.library, self.unit);
        (self.steps, self.keys, self.sets_inside) = (before, earlier_keys, true);
        self.reach(root, |owner, found| {
            let instance = owner.is_variant().then(|| downcast::<Instance>(owner)).flatten();
            let is_handle = instance.is_some() || owner.is_variant() && is_setting(owner, selector);
            allow(Found { in_handle: found.in_handle || is_handle, ..found })?;
            let set =
                |owner: &mut Value| selector.set(library, owner, item).map_err(|error| unit.place(error, last.span));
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

    /// Moves past the next step, and gives it.
    #[inline(always)]
    fn advance(&mut self) -> (&'r Step, Selector<'r>) {
        let (step, steps) = self.steps.split_first().expect("there is a step");
        let selector = self.selector(step, self.keys);
        self.steps = steps;
        if let Selector::Keys(keys) = selector {
            self.keys = &self.keys[keys.len()..];
        }
        (step, selector)
    }

    /// Goes to the end, or to the next object.
    #[inline(always)]
    fn walk(&mut self, value: &mut Value, work: Work) -> Result<Option<Rc<Instance>>> {
        if self.steps.first().is_none_or(|step| step.optional && value.is_unit()) {
            return work(value, self.found).map(|()| None);
        }
        value::open(value, self.change != Change::None, |value| self.step(value, work))
    }

    fn step(&mut self, value: &mut Value, work: Work) -> Result<Option<Rc<Instance>>> {
        if value.is_variant()
            && let object @ Some(_) = downcast::<Instance>(value)
        {
            self.found = Found { in_handle: true, is_copy: false };
            return Ok(object);
        }
        let (step, selector) = self.advance();
        if let Some(index) = selector.position()
            && let Some(mut list) = value.write_lock::<List>()
        {
            let position = self.at(step, list_position(index, list.len()))?;
            return self.walk(&mut list[position], work);
        }
        if let Some(mut map) = value.write_lock::<Map>() {
            let key = self.at(step, selector.key())?;
            return match map.get_mut(key.as_str()) {
                Some(item) => self.walk(item, work),
                None if self.is_lenient || step.optional || self.steps.first().is_some_and(|next| next.optional) => {
                    work(&mut Value::default(), self.found).map(|()| None)
                }
                None => self.at(step, Err(missing_key(&map, &key))),
            };
        }
        self.step_into_copy(step, selector, value, work)
    }

    /// A step to something that is not stored as such.
    #[inline(never)]
    fn step_into_copy(
        &mut self,
        step: &Step,
        selector: Selector,
        value: &mut Value,
        work: Work,
    ) -> Result<Option<Rc<Instance>>> {
        let goes_back = self.change == Change::Item;
        if let (true, Selector::Keys([name])) = (goes_back, selector)
            && let Some(column) = ColumnInPlace::of(value, name)
        {
            if self.sets_inside || !self.steps.is_empty() {
                return column.change(value, |cells| self.walk(cells, work));
            }
            self.at(step, column.check())?;
        }
        self.found =
            Found { in_handle: self.found.in_handle || goes_back && is_setting(value, selector), is_copy: true };
        if let (Change::None, Some(next)) = (self.change, self.steps.first())
            && let Some(item) = self.selector(next, self.keys).position().and_then(|at| selector.get_item(value, at))
        {
            self.advance();
            return self.walk(&mut self.at(next, item)?, work);
        }
        let mut item = self.at(step, selector.get(self.library, value))?;
        let object = self.walk(&mut item, work)?;
        if goes_back && object.is_none() {
            self.at(step, selector.set(self.library, value, item))?;
        }
        Ok(object)
    }
}

type Work<'w> = &'w mut dyn FnMut(&mut Value, Found) -> Result<()>;

/// Only a handle lets a property be set.
fn is_setting(owner: &Value, selector: Selector) -> bool {
    matches!(selector, Selector::Property(_)) && as_object(owner).is_some()
}

#[cold]
fn missing_key(map: &Map, key: &str) -> Error {
    const LISTED: usize = 12;
    let keys: Vec<_> = map.keys().collect();
    let known =
        suggest::did_you_mean(key, &keys).or_else(|| suggest::choices(key, &keys).filter(|_| keys.len() <= LISTED));
    let safely = format!("to ask whether it is there, write `{key:?} in …`, or give a default with `??`");
    Error::new(format!("there is no key {key:?} here"))
        .hint(known.map_or(safely.clone(), |known| format!("{known}\n{safely}")))
}
