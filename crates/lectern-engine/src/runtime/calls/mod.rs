//! Runs functions whose arguments have their values.

mod dispatch;
mod invoke;
mod pointer;

pub(super) use invoke::This;
pub(super) use pointer::{TRAMPOLINE, bounce};
