//! Lectern's additions to Rhai, lowered to plain Rhai with a position map.
