//! Distributions and tests.
