//! Linear models that outliers cannot pull far.

use super::family;

family![];
