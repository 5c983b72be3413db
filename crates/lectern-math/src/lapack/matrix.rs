//! The matrices that factorisations work in.

#![allow(unsafe_code)]

use ndarray::{Array2, ArrayView2, ArrayViewMut2, ShapeBuilder};

use super::int;
use crate::{Result, memory};

/// An owned matrix whose columns are contiguous: the only layout on which `ndarray-linalg` is reliable.
#[derive(Clone, Debug)]
pub struct ColumnMajor(pub(super) Array2<f64>);

impl ColumnMajor {
    pub fn zeros(rows: usize, columns: usize) -> Result<Self> {
        int(rows.max(columns))?;
        let (values, _) = memory::zeros(rows, columns, "a working copy")?.into_raw_vec_and_offset();
        Ok(Self(Array2::from_shape_vec((rows, columns).f(), values).expect("the size is the same")))
    }

    pub fn copy_of(a: ArrayView2<f64>) -> Result<Self> {
        let mut copy = Self::zeros(a.nrows(), a.ncols())?;
        copy_tiled(a, copy.view_mut());
        Ok(copy)
    }

    pub fn view(&self) -> ArrayView2<'_, f64> {
        self.0.view()
    }

    pub fn view_mut(&mut self) -> ArrayViewMut2<'_, f64> {
        self.0.view_mut()
    }

    pub fn as_mut_slice(&mut self) -> &mut [f64] {
        self.0.as_slice_memory_order_mut().expect("the columns are contiguous")
    }

    pub fn into_array(self) -> Array2<f64> {
        self.0
    }

    pub(super) fn flops(&self) -> f64 {
        self.0.len() as f64 * self.0.nrows().min(self.0.ncols()) as f64
    }
}

/// Copies between any two layouts; where they differ, in tiles that stay in cache.
pub fn copy_tiled(from: ArrayView2<f64>, mut to: ArrayViewMut2<f64>) {
    const TILE: usize = 32;
    let by_rows = |strides: &[isize]| strides[1].abs() <= strides[0].abs();
    if from.is_empty() || by_rows(from.strides()) == by_rows(to.strides()) {
        return to.assign(&from);
    }
    assert!(from.dim() == to.dim());
    let (from, mut to) = if by_rows(to.strides()) { (from, to) } else { (from.reversed_axes(), to.reversed_axes()) };
    let (rows, columns) = from.dim();
    for top in (0..rows).step_by(TILE) {
        for left in (0..columns).step_by(TILE) {
            for row in top..rows.min(top + TILE) {
                for column in left..columns.min(left + TILE) {
                    // SAFETY: the indices are within the shape that both have.
                    unsafe { *to.uget_mut((row, column)) = *from.uget((row, column)) };
                }
            }
        }
    }
}
