//! Minimising a function.
