//! Lists and maps that are copied only when one of their holders changes them. Rhai's own are copied at every read.
//!
//! A list that is read whole moves into a [`Shared`], which its readers then hold too. Only the runtime sees these:
//! built-ins and Rust programs get a [`view`] of one, or a [`plain`] value.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use lectern_host::{memory, monitor};

use super::copy::{check_nesting, copy};
use super::{Key, Object, Value, downcast, free};
use crate::{Error, Result};

#[derive(Clone)]
pub(crate) struct Shared(pub Rc<RefCell<Value>>);

impl Drop for Shared {
    fn drop(&mut self) {
        if let Some(only) = Rc::get_mut(&mut self.0) {
            free(only.take());
        }
    }
}

#[inline]
fn is_collection(value: &Value) -> bool {
    !value.is_shared() && (value.is_array() || value.is_map())
}

fn each_item(value: &mut Value, work: impl FnMut(&mut Value) -> Result<()>) -> Result<()> {
    if value.is_array() {
        value.as_array_mut().expect("it is a list").iter_mut().try_for_each(work)
    } else {
        value.as_map_mut().map_or(Ok(()), |mut map| map.values_mut().try_for_each(work))
    }
}

/// The value, ready to be read whole at no cost.
#[inline]
pub(crate) fn shareable(value: Value) -> Value {
    if is_collection(&value) { Value::from(Shared(Rc::new(RefCell::new(value)))) } else { value }
}

/// What a script's reading of `slot` gives.
#[inline]
pub(crate) fn read(slot: &mut Value) -> Result<Value> {
    if slot.is_variant() && downcast::<Lent>(slot).is_some() { Err(Lent::error()) } else { share(slot) }
}

/// Stands in a variable while a method has its list or map as `this`.
pub(crate) struct Lent;

impl Lent {
    #[cold]
    fn error() -> Error {
        Error::new("this value is in use by the method that is running on it").hint("inside the method, write `this`")
    }
}

impl Object for Lent {
    fn kind(&self) -> &'static str {
        "value that its method is using (write `this`)"
    }

    fn text(&self) -> String {
        "this".to_owned()
    }

    fn property(&self, _: &str) -> Result<Option<Value>> {
        Err(Self::error())
    }

    fn index(&self, _: &[Key]) -> Result<Value> {
        Err(Self::error())
    }
}

/// A second holder of the value in `slot`.
#[inline]
pub(crate) fn share(slot: &mut Value) -> Result<Value> {
    if is_collection(slot) {
        *slot = shareable(slot.take());
    }
    copy(slot)
}

/// The value in a form that Rhai's accessors see through. Its items may be shared in turn.
#[inline]
pub(crate) fn view(value: &Value) -> Cow<'_, Value> {
    match value.is_variant().then(|| value.read_lock::<Shared>()).flatten() {
        Some(shared) => Cow::Owned(shared.0.clone().into()),
        None => Cow::Borrowed(value),
    }
}

/// Runs `work` on the list or map itself, or on any other value as it is. If it `changes` it, other holders keep theirs.
#[inline]
pub(crate) fn open<T>(slot: &mut Value, changes: bool, work: impl FnOnce(&mut Value) -> Result<T>) -> Result<T> {
    if slot.is_shared() {
        *slot = slot.take().flatten();
    }
    if slot.is_variant()
        && let Some(mut shared) = slot.write_lock::<Shared>()
    {
        if changes && Rc::strong_count(&shared.0) > 1 {
            *shared = Shared(Rc::new(RefCell::new(shared.copy()?)));
        }
        return work(&mut *shared.0.try_borrow_mut().map_err(|_| in_use())?);
    }
    work(slot)
}

#[cold]
fn in_use() -> Error {
    Error::new("this list or map is in use by the function that it was given to")
}

impl Shared {
    /// Only the outer list is copied: the two then share its items.
    #[cold]
    fn copy(&self) -> Result<Value> {
        if let Ok(mut contents) = self.0.try_borrow_mut() {
            each_item(&mut contents, |item| {
                *item = shareable(item.take());
                Ok(memory::poll()?)
            })?;
        }
        copy(&*self.0.try_borrow().map_err(|_| in_use())?)
    }
}

/// The same value, with nothing shared inside it.
pub(crate) fn plain(mut value: Value) -> Result<Value> {
    fn unshare(value: &mut Value, depth: usize) -> Result<()> {
        if value.is_variant() && value.is::<Shared>() {
            monitor::interrupt().check()?;
            let shared = value.take().cast::<Shared>();
            let contents = shared.0.try_borrow().map_err(|_| in_use())?;
            let copied = (Rc::strong_count(&shared.0) > 1).then(|| copy(&contents)).transpose()?;
            drop(contents);
            *value = copied.unwrap_or_else(|| shared.0.take());
        }
        if is_collection(value) {
            check_nesting(depth)?;
            each_item(value, |item| unshare(item, depth + 1))?;
        }
        Ok(())
    }
    value = value.flatten();
    unshare(&mut value, 0).map(|()| value)
}

/// An argument for code that knows nothing of sharing. It costs no copy unless its items are shared, and the code
/// `looks_inside` them.
#[inline]
pub(crate) fn lent(value: Value, looks_inside: bool) -> Result<Value> {
    fn holds_shared(value: &Value, depth: usize) -> bool {
        let test = |item: &Value| match item.is_variant() {
            true => item.is::<Shared>(),
            false => is_collection(item) && (check_nesting(depth).is_err() || holds_shared(item, depth + 1)),
        };
        value.as_array_ref().is_ok_and(|list| list.iter().any(test))
            || value.as_map_ref().is_ok_and(|map| map.values().any(test))
    }
    match view(&value) {
        Cow::Owned(view) if !(looks_inside && holds_shared(&view, 0)) => return Ok(view),
        Cow::Borrowed(_) if !(looks_inside && is_collection(&value)) => return Ok(value),
        _ => {}
    }
    plain(value)
}
