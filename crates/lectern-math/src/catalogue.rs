use crate::models::{self, Declaration};
use crate::selection::RidgeCV;

/// Every model that is made from its settings alone, in the order of the reference manual.
pub fn catalogue() -> impl Iterator<Item = &'static Declaration> {
    models::FAMILIES.iter().copied().flatten().chain([&RidgeCV::DECLARATION])
}
