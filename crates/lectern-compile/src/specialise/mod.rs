//! Writes typed instructions for the steps from one point, as far as the kinds of the registers are known.

mod call;
mod pause;
mod typed;
mod writer;

pub use writer::specialise;
