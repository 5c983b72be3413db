//! Transformers that turn categories into numbers.

mod one_hot;

pub use one_hot::{Chosen, Dropped, Dummies, Unknown};

use super::family;

family![one_hot::OneHotEncoder];
