//! Runs functions whose arguments have their values.

mod dispatch;
mod invoke;
mod pointer;
mod registered;

pub(super) use invoke::This;
pub(super) use pointer::add_trampoline;
