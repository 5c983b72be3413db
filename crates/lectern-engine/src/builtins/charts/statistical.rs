//! Charts of data and models.

use crate::builtins::Group;

pub(in crate::builtins) const STATISTICAL: Group = Group { title: "Charts of data and models", builtins: &[] };
