//! How well predictions match their targets.

mod confusion;
mod ranking;
mod regression;

pub use confusion::{Average, Confusion, Rate, accuracy};
pub use ranking::{RocCurve, area_under, log_loss, roc_auc};
pub use regression::Score;

pub(crate) use crate::data::check_weights;
