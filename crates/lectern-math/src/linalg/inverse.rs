use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, Zip, s};

use super::norms::{Norm, matrix_norm};
use super::{checks, matmul, matrix_rank, rank_cutoff, svd};
use crate::exact::reciprocal_power_of_two;
use crate::lapack::{self, ColumnMajor, Lu};
use crate::{Error, Result, bail, monitor};

/// The factors of a square matrix whose rows and columns have been scaled, so that units do not count against it.
struct ScaledLu {
    lu: Lu,
    rows: Array1<f64>,
    columns: Array1<f64>,
    reciprocal_condition: f64,
}

fn scale(mut a: ArrayViewMut2<f64>, rows: &Array1<f64>, columns: &Array1<f64>) {
    Zip::from(a.columns_mut()).and(columns).for_each(|mut column, &factor| {
        column.zip_mut_with(rows, |value, row| *value = *value * row * factor);
    });
}

fn equilibrated(a: ArrayView2<f64>) -> Result<(ColumnMajor, Array1<f64>, Array1<f64>)> {
    let mut copy = ColumnMajor::copy_of(a)?;
    let ones = || (Array1::ones(a.nrows()), Array1::ones(a.ncols()));
    let (rows, columns) = lapack::equilibration(&copy).unwrap_or_else(ones);
    scale(copy.view_mut(), &rows, &columns);
    Ok((copy, rows, columns))
}

impl ScaledLu {
    fn new(a: ArrayView2<f64>) -> Result<Self> {
        let (copy, rows, columns) = equilibrated(a)?;
        let norm = matrix_norm(copy.view(), Norm::Power(1.0))?;
        let lu = Lu::new(copy)?;
        Ok(Self { reciprocal_condition: lu.reciprocal_condition(norm), lu, rows, columns })
    }

    /// Refuses a matrix that is singular to working precision, and warns of one that is nearly so.
    fn checked(a: ArrayView2<f64>, task: &str, repair: &str) -> Result<Self> {
        checks::square(a, task, repair)?;
        let factors = Self::new(a)?;
        let (n, estimate) = (a.nrows(), factors.reciprocal_condition);
        if estimate < f64::EPSILON / 2.0 {
            let rank = matrix_rank(equilibrated(a)?.0.view(), None)?.min(n - 1);
            let cause = format!("the matrix is singular to working precision: it is {n} × {n} but its rank is {rank}");
            return Err(Error::new(cause).hint(repair));
        }
        if estimate < 1e-10 {
            monitor::warn(format!(
                "{task} may have lost {:.0} of 16 digits: the matrix is nearly singular (condition number {:.0e}). \
                 If it is X.T @ X, lstsq(X, y) solves the same problem to full precision",
                -estimate.log10(),
                estimate.recip()
            ));
        }
        Ok(factors)
    }

    fn inverse(&self) -> Result<Array2<f64>> {
        let mut inverse = self.lu.inverse()?;
        scale(inverse.view_mut(), &self.columns, &self.rows);
        Ok(inverse)
    }
}

/// The inverse. A singular matrix is an error.
pub fn inv(a: ArrayView2<f64>) -> Result<Array2<f64>> {
    let repair = "pinv(A) gives the pseudo-inverse, and lstsq(X, y) the least-squares solution";
    ScaledLu::checked(a, "inv", repair)?.inverse()
}

/// The `x` with `a x = b`. A singular matrix is an error.
pub fn solve(a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
    if a.nrows() != b.nrows() {
        bail!("the matrix has {} rows but the right-hand side has {}", a.nrows(), b.nrows();
            "give one value, or one row of values, for each equation");
    }
    checks::finite(b, "the right-hand side")?;
    let factors = ScaledLu::checked(a, "solve", "lstsq(A, b) gives the least-squares solution, as does pinv(A) @ b")?;
    let (mut x, ones) = (ColumnMajor::copy_of(b)?, Array1::ones(b.ncols()));
    scale(x.view_mut(), &factors.rows, &ones);
    factors.lu.solve(&mut x)?;
    scale(x.view_mut(), &factors.columns, &ones);
    Ok(x.into_array())
}

/// The determinant. It overflows or underflows only if the answer itself does.
pub fn det(a: ArrayView2<f64>) -> Result<f64> {
    checks::square(a, "det", "for the volume that the columns of X span, take sqrt(det(X.T @ X))")?;
    let lu = Lu::new(ColumnMajor::copy_of(if a.is_standard_layout() { a.t() } else { a })?)?;
    let (mut product, mut exponent) = (1.0, 0.0);
    for pivot in lu.signed_pivots() {
        let first = reciprocal_power_of_two(pivot);
        product *= pivot * first;
        let second = reciprocal_power_of_two(product);
        product *= second;
        exponent -= first.log2() + second.log2();
    }
    let half = (exponent / 2.0).round();
    Ok(if product == 0.0 { 0.0 } else { product * half.exp2() * (exponent - half).exp2() })
}

/// The pseudo-inverse. Singular values up to `cutoff` times the largest count as zero; by default,
/// those that are only rounding error.
pub fn pinv(a: ArrayView2<f64>, cutoff: Option<f64>) -> Result<Array2<f64>> {
    checks::finite(a, "the matrix")?;
    let cutoff = cutoff.unwrap_or(rank_cutoff(a.dim()).max(1e-15));
    if a.is_square() {
        // An inverse costs a tenth of a singular value decomposition, and is the answer when nothing is cut.
        let factors = ScaledLu::new(a)?;
        if factors.reciprocal_condition > 1e-10 {
            let inverse = factors.inverse()?;
            if matrix_norm(a, Norm::Frobenius)? * matrix_norm(inverse.view(), Norm::Frobenius)? * cutoff < 0.5 {
                return Ok(inverse);
            }
        }
    }
    let (u, values, mut vt) = svd(a)?;
    let rank = values.iter().take_while(|&&value| value > cutoff * values[0]).count();
    let mut vt = vt.slice_mut(s![..rank, ..]);
    vt /= &values.slice(s![..rank]).insert_axis(Axis(1));
    matmul(vt.t(), u.slice(s![.., ..rank]).t())
}
