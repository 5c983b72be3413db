//! The interpreter, as compiled code sees it. Nothing else uses this folder, so it can go with the accelerator.

mod callee;
mod host;
mod place;
