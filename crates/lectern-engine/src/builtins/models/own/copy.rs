//! Copies of objects that share no model or object with their originals.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use lectern_math::models::Model;

use super::state;
use crate::session::Session;
use crate::value::{self, Instance, IntoValue, List, Map, Value, downcast};

/// An object may hold a pipeline of objects, and so on. Beyond this depth, or round a circle, they are left shared.
const MOST_NESTED: usize = 100;

thread_local! {
    /// The objects that are being copied further up the stack.
    static COPYING: RefCell<Vec<*const Instance>> = const { RefCell::new(Vec::new()) };
}

/// A copy with the same settings, and what is learned as it was when the object was made.
pub(super) fn unfitted(value: &Value) -> Value {
    let mut copier = Copier::default();
    let copy = copier.copy(value).unwrap_or_else(|| value.clone());
    copier.finish();
    copy
}

/// A copy that keeps what was learned. `None` if there is no handle in the value.
pub(crate) fn detached(value: &Value) -> Option<Value> {
    let mut copier = Copier { keeps_learned: true, ..Copier::default() };
    let copy = copier.copy(value);
    copier.finish();
    copy
}

/// Gives `object` a copy of every field of `fitted`.
pub(super) fn adopt(object: &Rc<Instance>, fitted: &Rc<Instance>) {
    let copies = HashMap::from([(Rc::as_ptr(fitted), object.clone())]);
    Copier { keeps_learned: true, copies, waiting: vec![fitted.clone()] }.finish();
}

#[derive(Default)]
struct Copier {
    keeps_learned: bool,
    /// An object that is held twice, as by a model and by its optimiser, has one copy.
    copies: HashMap<*const Instance, Rc<Instance>>,
    /// Originals whose copies have no fields yet.
    waiting: Vec<Rc<Instance>>,
}

impl Copier {
    /// `None` if there is no handle in the value, which can then serve as its own copy.
    fn copy(&mut self, value: &Value) -> Option<Value> {
        let value = &*value::view(value);
        if let Some(model) = downcast::<Model>(value) {
            return Some(if self.keeps_learned { model.snapshot() } else { model.unfitted() }.into_value());
        }
        if let Some(object) = downcast::<Instance>(value) {
            return self.start(object).map(IntoValue::into_value);
        }
        if let Ok(list) = value.as_array_ref() {
            let copies = self.copy_each(list.iter())?;
            return Some(List::from_iter(copies).into());
        }
        let map = value.as_map_ref().ok()?;
        Some(Map::from_iter(map.keys().cloned().zip(self.copy_each(map.values())?)).into())
    }

    fn copy_each<'v>(&mut self, items: impl Iterator<Item = &'v Value> + Clone) -> Option<Vec<Value>> {
        let mut copies: HashMap<usize, Value> =
            items.clone().enumerate().filter_map(|(at, item)| Some((at, self.copy(item)?))).collect();
        let has_handles = !copies.is_empty();
        has_handles
            .then(|| items.enumerate().map(|(at, item)| copies.remove(&at).unwrap_or_else(|| item.clone())).collect())
    }

    fn start(&mut self, original: Rc<Instance>) -> Option<Rc<Instance>> {
        let address = Rc::as_ptr(&original);
        if let Some(copy) = self.copies.get(&address) {
            return Some(copy.clone());
        }
        if COPYING.with_borrow(|copying| copying.len() >= MOST_NESTED || copying.contains(&address)) {
            return None;
        }
        let copy = downcast::<Instance>(&Session::current().ok()?.runtime.new_object(Map::new()))?;
        self.copies.insert(address, copy.clone());
        self.waiting.push(original);
        Some(copy)
    }

    fn finish(mut self) {
        while let Some(original) = self.waiting.pop() {
            COPYING.with_borrow_mut(|copying| copying.push(Rc::as_ptr(&original)));
            let fields = self.fields(&original);
            COPYING.with_borrow_mut(Vec::pop);
            let copy = &self.copies[&Rc::as_ptr(&original)];
            copy.as_made.replace(original.as_made.clone().into_inner());
            drop(copy.fields.replace(fields.into()));
        }
    }

    fn fields(&mut self, original: &Instance) -> Map {
        let is_learned = (!self.keeps_learned && !original.names(true).is_empty()).then(|| state::is_learned(original));
        let field = |name: String| {
            let mut value = original.field(&name)?.ok()?;
            if is_learned.as_ref().is_some_and(|is_learned| is_learned(&name)) {
                value = original.as_made.borrow().get(&name)?.clone().unwrap_or(value);
            }
            Some((name.into(), self.copy(&value).unwrap_or(value)))
        };
        [original.names(false), original.names(true)].concat().into_iter().filter_map(field).collect()
    }
}
