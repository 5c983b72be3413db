//! Made-up data.

use crate::builtins::Group;

pub(in crate::builtins) const DATASETS: Group = Group { title: "Made-up data", builtins: &[] };
