//! Models, kernels, solvers, scores and validation.

mod constructors;
mod convert;
mod diagnostics;
mod functions;
mod methods;
mod objects;
mod own;
mod selection;
mod solvers;

pub(super) use constructors::{REGRESSORS, TRANSFORMERS};
pub(super) use functions::{KERNELS, SCORES};
pub(super) use methods::METHODS;
pub(super) use selection::SELECTION;
pub(super) use solvers::SOLVERS;
