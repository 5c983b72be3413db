//! Exercises: cells that a student answers, and cells that check the answer.

// A browser only runs a copy that has been handed out.
#![cfg_attr(target_arch = "wasm32", allow(dead_code))]

mod role;
mod solution;
#[cfg(not(target_arch = "wasm32"))]
mod teaching;

pub use role::{Role, unfolded};
#[cfg(not(target_arch = "wasm32"))]
pub use teaching::*;
