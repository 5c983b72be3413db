//! The Lectern interpreter: Rhai with the built-in functions, help and display.
