//! What operators, square brackets and dots do to values.

mod index;
pub(super) mod lists;
pub(super) mod operators;
mod property;
mod route;

pub(crate) use property::properties;
pub(super) use route::{Change, Found, Route};

use super::library::Library;
use crate::Result;
use crate::value::{Key, Value};

/// Single steps, for code that has no site.
impl Library {
    pub fn unary(op: lectern_syntax::UnaryOp, operand: Value) -> Result<Value> {
        operators::unary(op, operand)
    }

    pub fn property(&self, owner: &mut Value, name: &str) -> Result<Value> {
        property::get(self, owner, name)
    }

    pub fn set_property(&self, owner: &mut Value, name: &str, new: Value) -> Result<()> {
        property::set(self, owner, name, new)
    }

    pub fn item(&self, owner: &mut Value, keys: &[Key]) -> Result<Value> {
        index::Selector::Keys(keys).get(self, owner)
    }

    pub fn set_item(&self, owner: &mut Value, keys: &[Key], new: Value) -> Result<()> {
        index::Selector::Keys(keys).set(self, owner, new)
    }
}
