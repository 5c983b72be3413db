//! The locals of running calls. Rhai's own scope finds a variable only by its name; these are found by number.

use std::cell::RefCell;
use std::rc::Rc;

use super::namespace::{Callable, Captured};
use crate::value::{Value, Walk};

pub(crate) enum Slot {
    Own(Value),
    Captured(Rc<Captured>),
    Walk(Box<Walk>),
}

/// One running call. It is the innermost, so its slots run to the end of the stack, and are added as they are set.
#[derive(Clone)]
pub(crate) struct Frame {
    pub callable: Rc<Callable>,
    /// Its base, above three flags. A frame of two words moves in the processor's registers, which calls depend on.
    bits: usize,
}

impl Frame {
    #[inline(always)]
    pub fn new(callable: Rc<Callable>, base: usize, this: Option<bool>, shares_scope: bool) -> Self {
        let flags = usize::from(this.is_some()) | usize::from(this == Some(true)) << 1 | usize::from(shares_scope) << 2;
        Self { callable, bits: base << 3 | flags }
    }

    #[inline(always)]
    pub fn base(&self) -> usize {
        self.bits >> 3
    }

    /// Whether it may change its `this`, if it has one. That lies in the slot below its base.
    #[inline(always)]
    pub fn this(&self) -> Option<bool> {
        (self.bits & 1 != 0).then_some(self.bits & 2 != 0)
    }

    /// It was called as `f!()`, so it sees its caller's variables and may change them.
    #[inline(always)]
    pub fn shares_scope(&self) -> bool {
        self.bits & 4 != 0
    }
}

#[derive(Default)]
pub(crate) struct Stack(pub RefCell<Vec<Slot>>);

impl Stack {
    #[inline]
    pub fn height(&self) -> usize {
        self.0.borrow().len()
    }

    #[inline]
    pub fn truncate(&self, height: usize) {
        let mut slots = self.0.borrow_mut();
        if slots.len() > height {
            slots.truncate(height);
        }
    }

    #[inline]
    pub fn set(&self, at: usize, slot: Slot) {
        let mut slots = self.0.borrow_mut();
        if at < slots.len() {
            slots[at] = slot;
        } else {
            slots.resize_with(at, || Slot::Own(Value::UNIT));
            slots.push(slot);
        }
    }

    #[inline(always)]
    pub fn with<T>(&self, at: usize, work: impl FnOnce(&mut Value) -> T) -> T {
        let mut slots = self.0.borrow_mut();
        if at >= slots.len() {
            slots.resize_with(at + 1, || Slot::Own(Value::UNIT));
        }
        let mut captured;
        work(match &mut slots[at] {
            Slot::Own(value) => value,
            Slot::Captured(variable) => {
                captured = variable.0.borrow_mut();
                &mut captured
            }
            Slot::Walk(_) => unreachable!("a walk is no variable"),
        })
    }

    #[inline]
    pub fn with_walk<T>(&self, at: usize, work: impl FnOnce(&mut Walk) -> T) -> T {
        if let Slot::Walk(walk) = &mut self.0.borrow_mut()[at] {
            work(walk)
        } else {
            unreachable!("the loop has started")
        }
    }

    /// The variable at `at`, moved to where a closure can keep it, and whether that is new.
    pub fn capture(&self, at: usize) -> (Rc<Captured>, bool) {
        if let Some(Slot::Captured(variable)) = self.0.borrow().get(at) {
            return (variable.clone(), false);
        }
        let variable = Rc::new(Captured(RefCell::new(self.with(at, Value::take))));
        self.set(at, Slot::Captured(variable.clone()));
        (variable, true)
    }
}
