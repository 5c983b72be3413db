//! Minimising a function, and fitting a curve, whatever the units of the parameters.

mod bounds;
mod curvature;
mod curve_fit;
mod descent;
mod differences;
mod hessian;
mod kinks;
mod line_search;
mod minimize;
mod survey;

pub use bounds::Bounds;
pub use curve_fit::{Curve, CurveFit, FittedCurve};
pub use descent::{Lbfgsb, Minimum, Stop};
pub use differences::check_grad;
pub use hessian::inverse_hessian;
pub use minimize::{Loss, Method, Minimizer};

fn dot(a: &[f64], b: &[f64]) -> f64 {
    ndarray::aview1(a).dot(&ndarray::aview1(b))
}

fn norm(values: &[f64]) -> f64 {
    crate::linalg::vector_norm(ndarray::aview1(values), 2.0)
}

fn add_scaled(to: &mut [f64], factor: f64, values: &[f64]) {
    to.iter_mut().zip(values).for_each(|(to, value)| *to += factor * value);
}

fn all_finite(values: &[f64]) -> bool {
    // The dot product is the quicker test, and fails only for vast values.
    dot(values, values).is_finite() || values.iter().all(|value| value.is_finite())
}
