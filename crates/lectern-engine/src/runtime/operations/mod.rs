//! What operators, square brackets and dots do to values.

mod index;
pub(super) mod lists;
pub(super) mod operators;
mod property;
mod route;

pub(super) use index::list_position;
pub(crate) use property::properties;
pub(super) use route::{Change, Found, Route};
