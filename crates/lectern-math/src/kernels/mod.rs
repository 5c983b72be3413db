//! Kernel matrices: threaded, vectorised, and accurate far from the origin.

pub mod covariance;
pub(crate) mod neighbours;
mod pairs;
pub(crate) mod support;
mod tiles;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2};

pub use covariance::Covariance;
pub(crate) use pairs::Measure;
use pairs::{Columns, Points};
pub(crate) use tiles::Pairwise;
use tiles::{Tile, Tiles};

use crate::simd::vectorize;
use crate::{Result, memory};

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
        self.pairs(x, y)
    }
}

impl Pairwise for Kernel {
    fn against<'a>(&'a self, points: Points<'a>, _: bool) -> Result<Box<dyn Tiles + 'a>> {
        Ok(Box::new((*self, Columns::new(points, self.measure())?)))
    }

    fn diagonal(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        let mut values = self.measure().with_itself(x);
        self.finish(&mut values);
        Ok(values.into())
    }
}

impl Tiles for (Kernel, Columns<'_>) {
    fn uses_products(&self) -> bool {
        self.1.uses_products()
    }

    fn write(&self, tile: &Tile, mut out: ArrayViewMut2<f64>) -> Result<()> {
        self.1.measure(tile.points, tile.columns.clone(), out.view_mut())?;
        out.rows_mut().into_iter().for_each(|row| self.0.finish(row.into_slice().expect("contiguous")));
        Ok(())
    }
}

impl Measure {
    /// The measure between every two rows of `x`, for kernels that differ only in how they finish.
    pub(crate) fn matrix(self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let unfinished = (Kernel::Linear, Columns::new(x.into(), self)?);
        tiles::fill(x, &unfinished, x.nrows(), false)
    }

    fn with_itself(self, x: ArrayView2<f64>) -> Vec<f64> {
        x.rows().into_iter().map(|x| if self == Self::InnerProduct { x.dot(&x) } else { 0.0 }).collect()
    }
}
