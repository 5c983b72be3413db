//! B-spline bases.
