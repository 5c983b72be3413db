//! Models, kernels, solvers, scores and validation.

mod class_scores;
mod constructors;
mod convert;
pub(super) mod diagnostics;
mod foreign;
mod kernel_methods;
mod kernel_values;
mod kernels;
mod labels;
mod methods;
mod objects;
mod own;
mod scores;
mod selection;
mod solvers;
mod splitters;
mod summary;

pub(super) use class_scores::CLASS_SCORES;
pub(super) use constructors::{classifiers, regressors, transformers};
pub(super) use kernel_methods::KERNEL_METHODS;
pub(super) use kernel_values::KERNEL_VALUES;
pub(super) use kernels::KERNELS;
pub(super) use methods::METHODS;
pub(crate) use own::detached;
pub(super) use scores::SCORES;
pub(super) use selection::SELECTION;
pub(super) use solvers::SOLVERS;
pub(super) use splitters::SPLITTERS;
