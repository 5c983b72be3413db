//! Live controls.

use crate::builtins::Group;

pub(in crate::builtins) const SLIDERS: Group = Group { title: "Live controls", builtins: &[] };
