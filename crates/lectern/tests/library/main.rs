//! The crate as a Rust program uses it.

mod dependencies;
mod failures;
mod host;
mod methods;
mod package;
mod registering;
mod typed_fits;
