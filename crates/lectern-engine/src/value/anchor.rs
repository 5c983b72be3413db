//! Frees a chain of closures link by link. Rhai would recurse, and a long chain would overflow the stack.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::Value;

/// Holds values that may in turn hold anchors. A closure has one as the last owner of the variables that it captures.
#[derive(Clone, Debug)]
pub(crate) struct Anchor(Vec<Value>);

thread_local! {
    /// While an anchor is being freed, the values of those that it has met. It has no destructor, so that an
    /// interpreter in another thread-local can be dropped at any time.
    static WAITING: ManuallyDrop<RefCell<Option<Vec<Value>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

impl Anchor {
    pub fn new(values: Vec<Value>) -> Self {
        Self(values)
    }
}

impl Drop for Anchor {
    fn drop(&mut self) {
        WAITING.with(|waiting| {
            if let Some(waiting) = &mut *waiting.borrow_mut() {
                return waiting.append(&mut self.0);
            }
            waiting.replace(Some(std::mem::take(&mut self.0)));
            std::iter::from_fn(|| waiting.borrow_mut().as_mut()?.pop()).for_each(drop);
            waiting.take();
        });
    }
}
