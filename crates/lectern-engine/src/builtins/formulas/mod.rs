//! Formulas.

use crate::builtins::Group;

pub(in crate::builtins) const FORMULAS: Group = Group { title: "Formulas", builtins: &[] };
