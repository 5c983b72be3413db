//! ndarray's views as faer's.

#![allow(unsafe_code)]

use faer::{MatMut, MatRef};
use ndarray::{ArrayView2, ArrayViewMut2};

#[inline]
pub fn shared(a: ArrayView2<'_, f64>) -> MatRef<'_, f64> {
    // SAFETY: it is the same view, for the same lifetime.
    unsafe { MatRef::from_raw_parts(a.as_ptr(), a.nrows(), a.ncols(), a.strides()[0], a.strides()[1]) }
}

#[inline]
pub fn unique(mut a: ArrayViewMut2<'_, f64>) -> MatMut<'_, f64> {
    // SAFETY: it takes the place of the same view, for the same lifetime.
    unsafe { MatMut::from_raw_parts_mut(a.as_mut_ptr(), a.nrows(), a.ncols(), a.strides()[0], a.strides()[1]) }
}
