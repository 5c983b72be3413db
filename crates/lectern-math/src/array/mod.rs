//! The vectors, matrices and masks of a script, with NumPy's rules.

mod assign;
mod binary;
mod block;
mod broadcast;
mod chain;
mod choose;
mod fold;
mod index;
mod join;
mod layout;
mod make;
mod operand;
mod order;
mod print;
mod product;
mod reduce;
mod sequence;
mod shape;
mod slice;
mod sort;
mod statistics;
mod strided;
#[cfg(test)]
mod tests;
mod unary;

use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2, Axis};

pub use binary::{Arithmetic, Binary, Comparison, Logic};
pub(crate) use block::Block;
pub use chain::Chain;
pub use choose::{Tolerance, choose, clip};
pub use index::Index;
pub use join::{column_stack, concatenate, hstack, vstack};
pub use make::{arange, eye, linspace, meshgrid};
pub use operand::Operand;
pub use order::Unique;
pub use print::Cells;
pub use reduce::Reduction;
pub use sequence::interp;
pub use slice::{Slice, Span, position};
pub use statistics::{Bins, correlation, covariance, histogram};
pub use unary::Unary;

pub use crate::simd::Function;

use crate::simd::vectorize;
use crate::{Result, bail, memory};

/// A vector or matrix of numbers or booleans. Clones, transposes and slices share one buffer until one is changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// A vector is kept as one row, which is how it broadcasts.
    data: Data,
    is_vector: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Data {
    Numbers(ArcArray2<f64>),
    Mask(ArcArray2<bool>),
}

/// Evaluates `$body` with `$values` bound to the `ArcArray2` inside `$data`, whichever its element type.
macro_rules! either {
    ($data:expr, $values:pat => $body:expr) => {
        match $data {
            $crate::array::Data::Numbers($values) => $body,
            $crate::array::Data::Mask($values) => $body,
        }
    };
}
use either;

/// What an array holds: `f64` or `bool`.
pub trait Element: Copy + Default + PartialOrd + Send + Sync + 'static {
    fn number(self) -> f64;
    fn operand(self) -> Operand;
    /// A matrix, or a vector if `is_vector`, in which case `values` has one row.
    fn array(values: ArcArray2<Self>, is_vector: bool) -> Array;
}

impl Element for f64 {
    #[inline(always)]
    fn number(self) -> f64 {
        self
    }

    #[inline]
    fn operand(self) -> Operand {
        Operand::Number(self)
    }

    #[inline]
    fn array(values: ArcArray2<Self>, is_vector: bool) -> Array {
        Array { is_vector: is_vector && values.nrows() == 1, data: Data::Numbers(values) }
    }
}

impl Element for bool {
    #[inline(always)]
    fn number(self) -> f64 {
        f64::from(self)
    }

    #[inline]
    fn operand(self) -> Operand {
        Operand::Bool(self)
    }

    #[inline]
    fn array(values: ArcArray2<Self>, is_vector: bool) -> Array {
        Array { is_vector: is_vector && values.nrows() == 1, data: Data::Mask(values) }
    }
}

impl<T: Element> From<ArcArray2<T>> for Array {
    #[inline]
    fn from(values: ArcArray2<T>) -> Self {
        T::array(values, false)
    }
}

impl<T: Element> From<Array2<T>> for Array {
    #[inline]
    fn from(values: Array2<T>) -> Self {
        T::array(values.into_shared(), false)
    }
}

impl<T: Element> From<Array1<T>> for Array {
    #[inline]
    fn from(values: Array1<T>) -> Self {
        T::array(values.insert_axis(Axis(0)).into_shared(), true)
    }
}

impl<T: Element> From<Vec<T>> for Array {
    #[inline]
    fn from(values: Vec<T>) -> Self {
        Array1::from(values).into()
    }
}

impl Array {
    /// `[n]` or `[rows, columns]`.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &either!(&self.data, values => values.shape())[usize::from(self.is_vector)..]
    }

    /// The length of a vector, or the rows of a matrix.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape()[0]
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        either!(&self.data, values => values.len())
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.size() == 0
    }

    #[inline]
    pub fn is_vector(&self) -> bool {
        self.is_vector
    }

    #[inline]
    pub fn is_mask(&self) -> bool {
        matches!(self.data, Data::Mask(_))
    }

    /// "vector", "matrix" or "mask".
    pub fn kind(&self) -> &'static str {
        match self.data {
            Data::Mask(_) => "mask",
            _ if self.is_vector => "vector",
            _ => "matrix",
        }
    }

    /// The transpose. A vector is its own.
    #[inline]
    #[must_use]
    pub fn t(self) -> Self {
        if self.is_vector { self } else { either!(self.data, values => values.reversed_axes().into()) }
    }

    /// The same values as numbers: a mask becomes zeros and ones.
    #[inline]
    pub fn into_numbers(self) -> Result<Self> {
        let is_vector = self.is_vector;
        Ok(f64::array(self.into_grid()?, is_vector))
    }

    /// The numbers, with a vector as one row. `None` for a mask.
    #[inline]
    pub fn numbers(&self) -> Option<ArrayView2<'_, f64>> {
        if let Data::Numbers(values) = &self.data { Some(values.view()) } else { None }
    }

    /// The booleans of a mask, with a vector as one row.
    #[inline]
    pub fn mask(&self) -> Option<ArrayView2<'_, bool>> {
        if let Data::Mask(values) = &self.data { Some(values.view()) } else { None }
    }

    /// The numbers as a matrix, with a vector as one column. For a mask, call [`Self::into_numbers`] first.
    #[inline]
    pub fn as_matrix(&self) -> Result<ArrayView2<'_, f64>> {
        let Some(values) = self.numbers() else {
            bail!("expected numbers, not a mask"; "multiply the mask by 1 to get zeros and ones");
        };
        Ok(if self.is_vector { values.reversed_axes() } else { values })
    }

    /// The numbers of a vector, or of a matrix with a single row or column.
    #[inline]
    pub fn as_vector(&self) -> Result<ArrayView1<'_, f64>> {
        let values = self.as_matrix()?;
        match values.dim() {
            (_, 1) => Ok(values.index_axis_move(Axis(1), 0)),
            (1, _) => Ok(values.index_axis_move(Axis(0), 0)),
            _ => bail!("expected a vector, not a matrix of shape {:?}", self.shape();
                "take one column, as in X[:, 0], or every value with ravel()"),
        }
    }

    /// The numbers as a shared matrix, with a vector as one column and a mask as zeros and ones.
    pub fn into_matrix(self) -> Result<ArcArray2<f64>> {
        if self.is_vector { Ok(self.into_grid()?.reversed_axes()) } else { self.into_grid() }
    }

    /// Every element as a number, row by row.
    pub fn to_vec(&self) -> Result<Vec<f64>> {
        Ok(layout::copy(self.clone().into_grid()?.view())?.into_raw_vec_and_offset().0)
    }

    #[inline]
    fn is_shared(&self) -> bool {
        either!(&self.data, values => !values.is_unique())
    }

    /// Rows and columns as stored.
    #[inline]
    fn dim(&self) -> (usize, usize) {
        either!(&self.data, values => values.dim())
    }

    /// The stored axis for a script's `axis`, which counts from the end if negative.
    fn stored_axis(&self, axis: i64) -> Result<Axis> {
        match (axis, self.is_vector) {
            (0 | -1, true) | (1 | -1, false) => Ok(Axis(1)),
            (0 | -2, false) => Ok(Axis(0)),
            (_, true) => bail!("a vector has no axis {axis}"; "its only axis is 0"),
            (_, false) => {
                bail!("a matrix has no axis {axis}"; "axis = 0 runs down each column, axis = 1 along each row")
            }
        }
    }

    /// A vector that holds positions or counts.
    pub fn from_counts(counts: Vec<usize>) -> Self {
        counts.into_iter().map(|count| count as i64 as f64).collect::<Vec<_>>().into()
    }

    /// The numbers as stored, with a mask as zeros and ones.
    #[inline]
    fn into_grid(self) -> Result<ArcArray2<f64>> {
        match self.data {
            Data::Numbers(values) => Ok(values),
            Data::Mask(mask) => layout::map(mask.view(), 1, &|mask, numbers| {
                vectorize(
                    #[inline(always)]
                    |_| numbers.write_each(mask, |&set| f64::from(set)),
                );
            }),
        }
    }

    /// The same values in a row-major buffer of their own.
    pub fn copy(&self) -> Result<Self> {
        Ok(either!(&self.data, values => Element::array(layout::copy(values.view())?.into_shared(), self.is_vector)))
    }

    /// An array of `shape`, which has one or two sizes, that holds `value` everywhere.
    pub fn full<T: Element>(shape: &[usize], value: T) -> Result<Self> {
        let (rows, columns) = grid_shape(shape)?;
        Ok(T::array(memory::filled(rows, columns, value, "an array")?.into_shared(), shape.len() == 1))
    }
}

/// The rows and columns in which an array of `shape` is stored.
#[inline]
fn grid_shape(shape: &[usize]) -> Result<(usize, usize)> {
    match *shape {
        [length] => Ok((1, length)),
        [rows, columns] => Ok((rows, columns)),
        _ => bail!("an array has one or two dimensions, not {}", shape.len();
            "give a length, or rows and columns; keep several matrices in a list"),
    }
}
