//! Transformers that turn categories into numbers.

use super::family;

family![];
