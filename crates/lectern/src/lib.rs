//! A REPL, runner and Jupyter kernel for regression lessons in Rhai.
