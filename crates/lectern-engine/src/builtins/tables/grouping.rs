//! Groups and joins.

use crate::builtins::Group;

pub(in crate::builtins) const GROUPING: Group = Group { title: "Groups and joins", builtins: &[] };
