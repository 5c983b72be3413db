//! Runs a hot loop or function on typed registers. It changes speed and nothing else: every meaning comes from its
//! [`Host`], and any step that is not plain arithmetic, or that fails, goes to the host's interpreter.
//!
//! `plan` flattens a tree into steps that know no types. `specialise` turns steps into typed instructions as they are
//! reached, once for each combination of kinds that the registers turn out to have there, so an integer that becomes
//! a float only leads to a second version of the loop. `execute` runs instructions, and `machine` does what they stop
//! for. Only `execute` would change for native code.
#![forbid(unsafe_code)]

mod calls;
mod code;
mod execute;
mod host;
mod instruction;
mod machine;
mod operate;
mod plan;
mod run;
mod specialise;

pub use host::{Count, Host, Keys, Meaning, Place, Purpose, Scalar};
pub use machine::Machine;
