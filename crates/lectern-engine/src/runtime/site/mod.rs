//! Evaluates the expression of one site.

mod arithmetic;
mod assign;
mod call;
mod compiled;
mod context;
mod discarded;
mod entry;
mod expression;
mod method;
mod path;
mod registered;
mod variable;

pub(super) use discarded::effects_of;
pub(super) use entry::run_site;
pub(crate) use variable::CONSTANTS;
