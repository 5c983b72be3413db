//! Models of the caller's own, such as a script's objects.

use super::{Data, Fit, Model, Sample};
use crate::Result;

/// An estimator that keeps what it learns in itself, so that it can also be fitted behind its [`Model`]'s back.
/// A shallow [`copy`](super::Settings::copy) of it is the same estimator.
pub trait Custom {
    /// What messages and pipelines call it.
    fn label(&self) -> String;

    /// The function that it is now, whoever fitted it.
    fn current(&self) -> Box<Fit>;

    /// Takes over what a copy of it has learned, and shares none of it.
    fn adopt(&self, copy: &Model);

    /// Its own way to fit and transform at once, if it has one.
    fn fit_transform(&self, sample: &Sample) -> Option<Result<Data>>;
}
