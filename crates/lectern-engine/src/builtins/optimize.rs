//! Minimising a function.

use crate::builtins::Group;

pub(in crate::builtins) const OPTIMIZE: Group = Group { title: "Minimising a function", builtins: &[] };
