//! Charts, with pyplot's names. Each function draws on the current panel, or on the axes it is called on.

mod arguments;
mod drawing;
mod figures;
mod labels;
mod state;
mod statistical;
mod surfaces;

pub(super) use drawing::DRAWING;
pub(super) use figures::FIGURES;
pub(super) use labels::LABELS;
pub(crate) use state::Charts;
pub(crate) use state::start_figure;
pub(super) use statistical::STATISTICAL;

use super::{Builtin, Call};
use crate::{Result, Value};

/// A function that axes also take as a method.
const fn on_axes(
    signature: &'static str,
    about: &'static str,
    example: &'static str,
    body: fn(&mut Call) -> Result<Value>,
) -> Builtin {
    Builtin::new(signature, about, example, body).optional_receiver(state::is_axes)
}
