//! Distributions and tests.

use crate::builtins::Group;

pub(in crate::builtins) const DISTRIBUTIONS: Group = Group { title: "Distributions and tests", builtins: &[] };
