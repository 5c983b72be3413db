//! Kernel matrices: threaded, vectorised, and accurate far from the origin.

mod pairs;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

pub(crate) use pairs::Measure;
use pairs::{Columns, PANEL};

use crate::linalg::blocks::RowBlocks;
use crate::linalg::checks;
use crate::linalg::products::mirror_upper;
use crate::simd::vectorize;
use crate::{Result, bail, lapack, memory};

/// A function of two points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    /// `x · y`
    Linear,
    /// `(gamma x · y + coef0)^degree`
    Polynomial { degree: f64, gamma: f64, coef0: f64 },
    /// `exp(-gamma ‖x - y‖²)`
    Rbf { gamma: f64 },
    /// `exp(-gamma ‖x - y‖₁)`
    Laplacian { gamma: f64 },
    /// `‖x - y‖`, or its square: not a kernel, but made in the same way.
    Distance { squared: bool },
}

/// The columns of one tile, which is measured and then finished while it is in cache.
const TILE_WIDTH: usize = 32 * PANEL;

/// A matrix for the kernel of `rows` and `columns` points, if it fits.
pub(crate) fn allocate(rows: usize, columns: usize) -> Result<Array2<f64>> {
    memory::zeros(rows, columns, "a kernel matrix").map_err(|error| {
        error.hint("approximate it with make_pipeline(Nystroem(n_components = 300), Ridge()), or use fewer points")
    })
}

impl Kernel {
    pub(crate) fn measure(self) -> Measure {
        match self {
            Self::Linear | Self::Polynomial { .. } => Measure::InnerProduct,
            Self::Rbf { .. } | Self::Distance { .. } => Measure::SquaredDistance,
            Self::Laplacian { .. } => Measure::Manhattan,
        }
    }

    /// Turns inner products or distances into the kernel's values.
    pub(crate) fn finish(self, values: &mut [f64]) {
        vectorize(
            #[inline(always)]
            |math| match self {
                Self::Linear | Self::Distance { squared: true } => {}
                Self::Distance { squared: false } => values.iter_mut().for_each(|value| *value = value.sqrt()),
                Self::Rbf { gamma } | Self::Laplacian { gamma } => {
                    for value in values {
                        *value = math.exp(-gamma * *value);
                    }
                }
                Self::Polynomial { degree, gamma, coef0 }
                    if degree.fract() == 0.0 && (0.0..=16.0).contains(&degree) =>
                {
                    for values in values.chunks_mut(256) {
                        let mut bases = [0.0; 256];
                        for (base, value) in bases.iter_mut().zip(&mut *values) {
                            (*base, *value) = (gamma * *value + coef0, 1.0);
                        }
                        for _ in 0..degree as usize {
                            values.iter_mut().zip(&bases).for_each(|(value, base)| *value *= base);
                        }
                    }
                }
                Self::Polynomial { degree, gamma, coef0 } => {
                    values.iter_mut().for_each(|value| *value = (gamma * *value + coef0).powf(degree));
                }
            },
        );
    }

    /// The kernel of every row of `x` with every row of `y`, or with every row of `x`.
    pub fn matrix(self, x: ArrayView2<f64>, y: Option<ArrayView2<f64>>) -> Result<Array2<f64>> {
        checks::finite(x, "X")?;
        if let Some(y) = y {
            checks::finite(y, "Y")?;
            if x.ncols() != y.ncols() {
                bail!("X has {} columns but Y has {}", x.ncols(), y.ncols();
                    "each row is one point, so both need the same columns; transpose them if the points are columns");
            }
        }
        let columns = Columns::new(y.map_or(x.view(), ArrayView2::reborrow), self.measure())?;
        let mut out = allocate(x.nrows(), columns.len())?;
        let by_halves = y.is_none() && (columns.uses_products() || x.ncols() > 100);
        fill(x, &columns, by_halves, out.view_mut(), &|values| self.finish(values))?;
        if by_halves {
            mirror_upper(out.view_mut());
        }
        Ok(out)
    }

    /// The kernel matrix of `x` with itself, of which only the upper triangle counts.
    pub(crate) fn upper_triangle(self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut out = allocate(x.nrows(), x.nrows())?;
        fill(x, &Columns::new(x, self.measure())?, true, out.view_mut(), &|values| self.finish(values))?;
        Ok(out)
    }

    /// The kernel of each point with itself.
    pub(crate) fn diagonal(self, x: ArrayView2<f64>) -> Array1<f64> {
        let from_origin = self.measure() == Measure::InnerProduct;
        let mut values: Vec<f64> = x.rows().into_iter().map(|x| if from_origin { x.dot(&x) } else { 0.0 }).collect();
        self.finish(&mut values);
        values.into()
    }

    /// The kernel matrix of `x` and `y`, times `coef`, without ever storing that matrix.
    pub(crate) fn times(self, x: ArrayView2<f64>, y: ArrayView2<f64>, coef: ArrayView2<f64>) -> Result<Array2<f64>> {
        let columns = Columns::new(y, self.measure())?;
        let mut out = memory::zeros(x.nrows(), coef.ncols(), "the result")?;
        blocks(x, &columns, coef.ncols()).fill(out.view_mut(), |rows, mut out| {
            out.fill(0.0);
            let mut tile = Array2::zeros((rows.len(), TILE_WIDTH.min(columns.len())));
            for (index, coef) in coef.axis_chunks_iter(Axis(0), TILE_WIDTH).enumerate() {
                let (first, mut tile) = (index * TILE_WIDTH, tile.slice_mut(s![.., ..coef.nrows()]));
                columns.measure(x.slice(s![rows.clone(), ..]), first..first + coef.nrows(), tile.view_mut())?;
                tile.rows_mut().into_iter().for_each(|row| self.finish(row.into_slice().expect("contiguous")));
                lapack::gemm(1.0, tile.view(), coef, 1.0, out.view_mut())?;
            }
            Ok(())
        })?;
        Ok(out)
    }
}

impl Measure {
    /// The measure between every two rows of `x`, for kernels that differ only in how they finish.
    pub(crate) fn matrix(self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let mut out = allocate(x.nrows(), x.nrows())?;
        fill(x, &Columns::new(x, self)?, false, out.view_mut(), &|_| {})?;
        Ok(out)
    }
}

fn blocks(x: ArrayView2<f64>, columns: &Columns, outputs: usize) -> RowBlocks {
    let height = if columns.uses_products() || outputs > 16 { 8 * PANEL } else { PANEL };
    RowBlocks::new(x.nrows(), height, columns.len().saturating_mul(32 + 2 * (x.ncols() + outputs)))
}

fn fill(
    x: ArrayView2<f64>,
    columns: &Columns,
    upper_only: bool,
    out: ArrayViewMut2<f64>,
    finish: &(dyn Fn(&mut [f64]) + Sync),
) -> Result<()> {
    blocks(x, columns, 0).fill(out, |rows, mut out| {
        for first in (if upper_only { rows.start } else { 0 }..columns.len()).step_by(TILE_WIDTH) {
            let range = first..columns.len().min(first + TILE_WIDTH);
            let mut tile = out.slice_mut(s![.., range.clone()]);
            columns.measure(x.slice(s![rows.clone(), ..]), range, tile.view_mut())?;
            tile.rows_mut().into_iter().for_each(|row| finish(row.into_slice().expect("contiguous")));
        }
        Ok(())
    })
}
