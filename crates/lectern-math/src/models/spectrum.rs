//! The singular values and right singular vectors of a data matrix, by the cheapest method that is accurate.

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};

use crate::Result;
use crate::least_squares::{LinearMap, Problem};
use crate::linalg::columns::{centring, column_means};
use crate::linalg::{self, leading_eigenpairs, vector_norm};

pub(crate) struct Spectrum {
    /// Zeros unless the data was centred.
    pub mean: Array1<f64>,
    /// Descending.
    pub values: Array1<f64>,
    /// Features × values.
    pub axes: Array2<f64>,
    /// Of all the singular values, wanted or not.
    pub sum_of_squares: f64,
}

/// Eigenvalues of a Gram matrix that are above this fraction of the largest keep ten digits.
const RESOLVED: f64 = 1e-6;

impl Spectrum {
    /// The first `count` values, which is at most the lesser dimension of `x`.
    pub fn new(x: ArrayView2<f64>, centre: bool, count: usize) -> Result<Self> {
        let (rows, columns) = x.dim();
        let resolved = |squares: &Array1<f64>| squares[count - 1] > RESOLVED * squares[0];
        let (mean, factor) = if rows > columns {
            let problem = Problem::new(x, x.slice(s![.., ..0])).intercept(centre);
            let products = problem.products()?;
            let (squares, axes) = leading_eigenpairs(products.gram.view(), count)?;
            if resolved(&squares) {
                let sum_of_squares = products.gram.diag().sum();
                return Ok(Self { mean: products.x_mean, values: squares.sqrt(), axes, sum_of_squares });
            }
            (products.x_mean, problem.triangle()?)
        } else {
            let mean = column_means(x, None)? * f64::from(centre);
            let centred = centring(mean.view()).of(x, "a centred copy")?;
            if count + usize::from(centre) <= rows {
                let products = linalg::gram(centred.t())?;
                let (squares, left) = leading_eigenpairs(products.view(), count)?;
                if resolved(&squares) {
                    let axes = linalg::matmul(centred.t(), left.view())? / squares.sqrt();
                    return Ok(Self { mean, values: squares.sqrt(), axes, sum_of_squares: products.diag().sum() });
                }
            }
            (mean, centred)
        };
        // LAPACK is faster on the tall transpose.
        let (axes, values, _) = linalg::svd(factor.t())?;
        let sum_of_squares = values.dot(&values);
        Ok(Self {
            mean,
            values: values.slice_move(s![..count]),
            axes: axes.slice_move(s![.., ..count]),
            sum_of_squares,
        })
    }

    /// Every value that is not just rounding.
    pub fn nonzero(x: ArrayView2<f64>, centre: bool) -> Result<Self> {
        let all = Self::new(x, centre, x.ncols().min(x.nrows() - usize::from(centre)).max(1))?;
        let count = all.values.iter().take_while(|&&value| value > 4.0 * f64::EPSILON * all.values[0]).count();
        Ok(Self { values: all.values.slice_move(s![..count]), axes: all.axes.slice_move(s![.., ..count]), ..all })
    }

    /// From a point to its coordinates along the axes, each multiplied by its factor.
    pub fn projection(&self, factors: &Array1<f64>) -> LinearMap {
        LinearMap::through(self.mean.clone(), Array1::zeros(factors.len()), &self.axes * factors)
    }

    /// The left singular vectors.
    pub fn left_vectors(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.projection(&self.values.recip()).apply(x)
    }
}

/// Turns each column so that its largest entry is positive, as scikit-learn does.
pub(super) fn fix_signs(mut vectors: ArrayViewMut2<f64>) {
    for mut vector in vectors.axis_iter_mut(Axis(1)) {
        let size = vector_norm(vector.view(), f64::INFINITY);
        if vector.iter().find(|value| value.abs() == size).is_some_and(|&largest| largest < 0.0) {
            vector *= -1.0;
        }
    }
}
