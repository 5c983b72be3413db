//! B-spline bases.

use ndarray::{Array2, ArrayView1};

use crate::scalar::float_text;
use crate::{Result, bail, memory, monitor};

/// The B-splines of one degree on a vector of knots, as in SciPy's `BSpline`.
#[derive(Clone, Debug, PartialEq)]
pub struct BSplines {
    knots: Vec<f64>,
    degree: usize,
    /// The knots at which the first and the last piece of the base interval begin.
    pieces: [usize; 2],
}

impl BSplines {
    /// `knots` ascend and may repeat. The base interval leaves out `degree` of them at each end.
    pub fn new(knots: Vec<f64>, degree: usize) -> Result<Self> {
        if knots.len() / 2 <= degree {
            bail!("splines of degree {degree} need more than {} knots", knots.len());
        }
        if let Some(&knot) = knots.iter().find(|knot| !knot.is_finite()) {
            bail!("a knot is {}", float_text(knot));
        }
        if let Some(pair) = knots.windows(2).find(|pair| pair[0] > pair[1]) {
            bail!("knots must ascend, but {} comes before {}", float_text(pair[0]), float_text(pair[1]));
        }
        let mut pieces = (degree..knots.len() - degree - 1).filter(|&at| knots[at] < knots[at + 1]);
        let Some(first) = pieces.next() else {
            bail!("the knots span no interval: both ends are {}", float_text(knots[degree]));
        };
        Ok(Self { pieces: [first, pieces.next_back().unwrap_or(first)], knots, degree })
    }

    /// With each end repeated, so that only the first spline is nonzero at `lower` and only the last at `upper`.
    pub fn clamped(lower: f64, inner: &[f64], upper: f64, degree: usize) -> Result<Self> {
        memory::check(degree.saturating_add(inner.len()), 2, "the knots")?;
        Self::new([&vec![lower; degree + 1], inner, &vec![upper; degree + 1]].concat(), degree)
    }

    /// How many splines there are.
    #[expect(clippy::len_without_is_empty, reason = "there is always one")]
    pub fn len(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    pub fn knots(&self) -> &[f64] {
        &self.knots
    }

    /// The base interval, on which the splines add up to 1. Both ends belong to it.
    pub fn range(&self) -> (f64, f64) {
        (self.knots[self.degree], self.knots[self.len()])
    }

    /// Writes a derivative of the `degree + 1` splines that are not zero at `x`, and returns the number of the first.
    /// Outside the base interval, the polynomials at its ends continue.
    #[inline]
    pub fn nonzero(&self, x: f64, derivative: usize, out: &mut [f64]) -> usize {
        let ([first, last], out) = (self.pieces, &mut out[..=self.degree]);
        let piece = first + self.knots[first + 1..=last].partition_point(|&knot| knot <= x);
        out[0] = if derivative > self.degree { 0.0 } else { 1.0 };
        // Cox and de Boor's recurrence: each spline of one degree is shared between two of the next.
        for degree in 1..=self.degree {
            let (starts, ends) = (&self.knots[piece + 1 - degree..=piece], &self.knots[piece + 1..=piece + degree]);
            let mut carried = 0.0;
            for (value, (start, end)) in out.iter_mut().zip(starts.iter().zip(ends)) {
                let share = *value / (end - start);
                let (falling, rising) = if degree + derivative > self.degree {
                    (-(degree as f64), degree as f64)
                } else {
                    (end - x, x - start)
                };
                (*value, carried) = (carried + share * falling, share * rising);
            }
            out[degree] = carried;
        }
        piece - self.degree
    }

    /// A row for each `x` and a column for each spline. NaN gives a row of NaN.
    pub fn design(&self, x: ArrayView1<f64>) -> Result<Array2<f64>> {
        let mut design = memory::zeros(x.len(), self.len(), "a spline basis")?;
        let (mut values, interrupt) = (vec![0.0; self.degree + 1], monitor::interrupt());
        for (mut row, &x) in design.rows_mut().into_iter().zip(x) {
            interrupt.check()?;
            let row = row.as_slice_mut().expect("it is row-major");
            if x.is_nan() {
                row.fill(f64::NAN);
            } else {
                let first = self.nonzero(x, 0, &mut values);
                row[first..][..values.len()].copy_from_slice(&values);
            }
        }
        Ok(design)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn with_no_inner_knots_they_are_bernsteins_polynomials() {
        let (basis, x) = (BSplines::clamped(0.0, &[], 1.0, 2).unwrap(), array![-1.0, 0.0, 0.25, 1.0]);
        let expected = array![[4.0, -4.0, 1.0], [1.0, 0.0, 0.0], [0.5625, 0.375, 0.0625], [0.0, 0.0, 1.0]];
        assert_close(&basis.design(x.view()).unwrap(), &expected, 1e-15);
        let mut slopes = [0.0; 3];
        basis.nonzero(0.25, 1, &mut slopes);
        assert_eq!(slopes, [-1.5, 1.0, 0.5]);
    }

    #[test]
    fn they_reproduce_a_line_across_repeated_knots() {
        let basis = BSplines::clamped(0.0, &[0.0, 1.0, 1.0, 2.5, 4.0], 4.0, 3).unwrap();
        let centres: ndarray::Array1<f64> =
            basis.knots()[1..].windows(3).take(basis.len()).map(|k| k.iter().sum::<f64>() / 3.0).collect();
        let x = ndarray::Array1::linspace(-1.0, 5.0, 25);
        assert_close(
            &crate::linalg::matvec(basis.design(x.view()).unwrap().view(), centres.view()).unwrap(),
            &x,
            1e-14,
        );
    }
}
