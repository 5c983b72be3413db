//! Frees closures and objects that only hold one another, which counting references never does.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use rhai::FnPtr;

use super::namespace::{Callable, Captured};
use super::referent::Referent;
use crate::value::{Instance, Shared, Value, downcast};

/// Anything counted that may be part of a circle.
pub(crate) trait Holder {
    /// Adds one entry to `held` for each count that it holds.
    fn list(&self, held: &mut Vec<Rc<dyn Holder>>);
    fn empty(&self) {}
}

/// Every captured variable and object. A circle must pass through one, since nothing else can change once it is shared.
#[derive(Default)]
pub(crate) struct Cycles(RefCell<Vec<Weak<dyn Holder>>>);

impl Cycles {
    pub fn watch<T: Holder + 'static>(&self, holder: &Rc<T>) {
        let mut watched = self.0.borrow_mut();
        if watched.len() == watched.capacity() {
            watched.retain(|holder| holder.strong_count() > 0);
            let alive = watched.len();
            watched.reserve(alive);
        }
        watched.push(Rc::downgrade(holder) as Weak<dyn Holder>);
    }

    /// A holder with more counts than the others account for is in use, and so is all that it leads to.
    pub fn collect(&self) {
        self.0.borrow_mut().retain(|holder| holder.strong_count() > 0);
        let address = |holder: &Rc<dyn Holder>| Rc::as_ptr(holder).addr();
        let mut holders: Vec<_> = self.0.borrow().iter().filter_map(Weak::upgrade).collect();
        let mut places: HashMap<_, _> = holders.iter().map(address).zip(0..).collect();
        let (mut links, mut held) = (Vec::<Vec<usize>>::new(), Vec::new());
        while let Some(holder) = holders.get(links.len()) {
            holder.list(&mut held);
            let place = |holder: Rc<dyn Holder>| {
                *places.entry(address(&holder)).or_insert_with(|| {
                    holders.push(holder);
                    holders.len() - 1
                })
            };
            links.push(held.drain(..).map(place).collect());
        }
        let mut outside: Vec<_> = holders.iter().map(|holder| Rc::strong_count(holder) - 1).collect();
        links.iter().flatten().for_each(|&place| outside[place] -= 1);
        let mut is_used = vec![false; holders.len()];
        let mut waiting: Vec<_> = (0..holders.len()).filter(|&place| outside[place] > 0).collect();
        while let Some(place) = waiting.pop() {
            if !std::mem::replace(&mut is_used[place], true) {
                waiting.extend(&links[place]);
            }
        }
        holders.iter().zip(is_used).filter(|(_, is_used)| !is_used).for_each(|(holder, _)| holder.empty());
    }
}

fn list_value(value: &Value, held: &mut Vec<Rc<dyn Holder>>) {
    if value.is_variant() {
        held.extend(value.read_lock::<Shared>().map(|shared| shared.0.clone() as Rc<dyn Holder>));
        held.extend(downcast::<Instance>(value).map(|instance| instance as Rc<dyn Holder>));
        if let Some(Referent::Routine(callable)) = value.read_lock::<Referent>().as_deref() {
            held.push(callable.clone());
        }
    } else if value.is_shared() {
        // A view that a built-in has kept counts as a use.
    } else if value.is_array() {
        value.as_array_ref().iter().flat_map(|list| list.iter()).for_each(|item| list_value(item, held));
    } else if value.is_map() {
        value.as_map_ref().iter().flat_map(|map| map.values()).for_each(|item| list_value(item, held));
    } else if let Some(pointer) = value.read_lock::<FnPtr>() {
        pointer.iter_curry().for_each(|item| list_value(item, held));
    }
}

impl Holder for RefCell<Value> {
    fn list(&self, held: &mut Vec<Rc<dyn Holder>>) {
        self.try_borrow().iter().for_each(|value| list_value(value, held));
    }
}

impl Holder for Captured {
    fn list(&self, held: &mut Vec<Rc<dyn Holder>>) {
        self.0.list(held);
    }

    fn empty(&self) {
        drop(self.0.take());
    }
}

impl Holder for Instance {
    fn list(&self, held: &mut Vec<Rc<dyn Holder>>) {
        self.fields.list(held);
    }

    fn empty(&self) {
        drop(self.fields.take());
    }
}

impl Holder for Callable {
    fn list(&self, held: &mut Vec<Rc<dyn Holder>>) {
        held.extend(self.captured.iter().map(|variable| variable.clone() as Rc<dyn Holder>));
        self.this.iter().for_each(|this| list_value(this, held));
    }
}
