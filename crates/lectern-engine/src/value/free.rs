//! Frees a chain of values link by link. Dropping would recurse, and a long chain would overflow the stack.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use super::Value;

thread_local! {
    /// While a value is being freed, those that it has met. It has no destructor, so that an interpreter in another
    /// thread-local can be dropped at any time.
    static WAITING: ManuallyDrop<RefCell<Option<Vec<Value>>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// For the `Drop` of whatever may hold one of its own kind.
pub(crate) fn free(value: Value) {
    WAITING.with(|waiting| {
        if let Some(waiting) = &mut *waiting.borrow_mut() {
            return waiting.push(value);
        }
        waiting.replace(Some(Vec::new()));
        drop(value);
        std::iter::from_fn(|| waiting.borrow_mut().as_mut()?.pop()).for_each(drop);
        waiting.take();
    });
}
