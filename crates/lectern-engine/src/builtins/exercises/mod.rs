//! Exercises.

use crate::builtins::Group;

pub(in crate::builtins) const EXERCISES: Group = Group { title: "Exercises", builtins: &[] };
