//! The values that are neither Rhai's nor arrays: models, axes, tables and their kin.

use std::any::Any;
use std::rc::Rc;

use lectern_math::Array;
use lectern_math::array::{Binary, Index, Slice};

use super::{FromValue, Number, Value, expected, range_of};
use crate::{Result, bail};

/// Copies of a value share its object. A handle, such as a model, changes inside a `RefCell`.
/// Anything else stays as it is, and [`Object::with_index`] gives its successor.
pub trait Object: Any {
    /// What `type_of` and messages call it: "table", "LinearRegression".
    fn kind(&self) -> &'static str;

    fn text(&self) -> String;

    fn html(&self) -> Option<String> {
        None
    }

    /// The names that [`Object::property`] knows, for completion and suggestions.
    fn properties(&self) -> Vec<String> {
        Vec::new()
    }

    /// `value.name`, or `None` if there is no such property.
    fn property(&self, _name: &str) -> Result<Option<Value>> {
        Ok(None)
    }

    /// `value.name = new`, on a handle.
    fn set_property(&self, name: &str, _new: Value) -> Result<()> {
        bail!("`{name}` of this {} cannot be changed", self.kind())
    }

    /// `value[keys]`.
    fn index(&self, _keys: &[Key]) -> Result<Value> {
        bail!("this {} cannot be indexed", self.kind())
    }

    /// The value after `value[keys] = new`.
    fn with_index(&self, _keys: &[Key], _new: Value) -> Result<Value> {
        bail!("the items of this {} cannot be changed", self.kind())
    }

    /// `value[keys] = new` where no copy shares the object. `None` leaves it to [`Object::with_index`].
    fn set_in_place(&mut self, _keys: &[Key], _new: &Value) -> Option<Result<()>> {
        None
    }

    /// `value.name[at]`, where that is found without building the whole property.
    fn property_item(&self, _name: &str, _at: i64) -> Option<Result<Value>> {
        None
    }

    /// What `len` says. A `for` loop asks [`Object::index`] for this many items.
    fn length(&self) -> Option<usize> {
        None
    }

    /// `"name" in value`, where its parts have names.
    fn has_name(&self, _name: &str) -> Option<bool> {
        None
    }

    /// Its numbers, wherever an array is expected.
    fn to_array(&self) -> Result<Array> {
        bail!("expected numbers, not this {}", self.kind())
    }

    /// `self op other`, or `other op self` if `reversed`. `None` leaves the operator to [`Object::to_array`].
    fn binary(&self, _op: Binary, _other: &Value, _reversed: bool) -> Option<Result<Value>> {
        None
    }

    /// Whether `value(arguments)` is for [`Object::call`].
    fn is_callable(&self) -> bool {
        false
    }

    fn call(&self, _arguments: &[Value]) -> Result<Value> {
        bail!("this {} cannot be called", self.kind())
    }

    fn json(&self) -> Result<serde_json::Value> {
        bail!("this {} has no JSON form", self.kind(); "give `to_json` one of its properties")
    }
}

#[derive(Clone)]
struct Handle(Rc<dyn Object>);

/// Makes a script's value of an object.
pub fn object(object: impl Object) -> Value {
    Value::from(Handle(Rc::new(object)))
}

pub(crate) fn as_object(value: &Value) -> Option<Rc<dyn Object>> {
    value.read_lock::<Handle>().map(|handle| handle.0.clone())
}

/// The object in `value`, if it is a `T`.
pub fn downcast<T: Object>(value: &Value) -> Option<Rc<T>> {
    (as_object(value)? as Rc<dyn Any>).downcast().ok()
}

/// Changes the `T` that `value` holds, and not that of any copy of `value`.
pub(crate) fn change_object<T: Object + Clone, R>(value: &mut Value, change: impl FnOnce(&mut T) -> R) -> R {
    let mut own = (value.take().cast::<Handle>().0 as Rc<dyn Any>).downcast::<T>().expect("the caller has looked");
    let result = change(Rc::make_mut(&mut own));
    *value = Value::from(Handle(own));
    result
}

/// `value[keys] = new`, where `value` holds an object.
pub(crate) fn set_object_items(value: &mut Value, keys: &[Key], new: Value) -> Result<()> {
    let mut handle = value.write_lock::<Handle>().expect("the caller has looked");
    if let Some(result) = Rc::get_mut(&mut handle.0).and_then(|only| only.set_in_place(keys, &new)) {
        return result;
    }
    let successor = handle.0.with_index(keys, new)?;
    drop(handle);
    *value = successor;
    Ok(())
}

impl<T: Object> super::IntoValue for Rc<T> {
    fn into_value(self) -> Value {
        Value::from(Handle(self))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NewAxis;

/// One position between square brackets.
#[derive(Clone, Debug)]
pub enum Key {
    Value(Value),
    /// A slice, or a range such as `1..3`.
    Slice(Slice),
}

impl Key {
    #[inline]
    pub(crate) fn new(value: Value) -> Self {
        let Some((start, stop)) = value.is_variant().then(|| range_of(&value)).flatten() else {
            return Self::Value(value);
        };
        // `..=-1` runs to the end, and not up to position 0.
        let stop = Some(stop).filter(|&stop| stop != 0 || value.is::<std::ops::Range<i64>>());
        Self::Slice(Slice { start: Some(start), stop, step: None })
    }

    /// Its meaning in an array.
    #[inline]
    pub fn to_index(&self) -> Result<Index> {
        match self {
            Self::Slice(slice) => Ok(Index::Slice(*slice)),
            Self::Value(value) => match Number::of(value) {
                Some(number) => Ok(Index::At(number.index()?)),
                None if value.is::<NewAxis>() => Ok(Index::NewAxis),
                None if value.is_array() || value.is_variant() => Ok(Index::Array(Array::from_value(value.clone())?)),
                None => Err(expected("a position, a slice, a mask or a list of positions", value)),
            },
        }
    }
}
