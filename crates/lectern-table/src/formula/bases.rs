//! The functions that learn from the rows of the fit, and treat new rows in the same way.

use lectern_host::{Result, bail, memory, monitor};
use lectern_math::linalg::vector_norm;
use lectern_math::scalar::float_text;
use lectern_math::splines::BSplines;
use lectern_math::{Array, Operand};
use ndarray::{Array1, ArrayView1, Zip};

/// Polynomials and splines of higher degree are only rounding.
const HIGHEST_DEGREE: usize = 50;

#[derive(Clone, Debug)]
pub enum Basis {
    /// `(x - centre) / scale`.
    Affine { centre: f64, scale: f64 },
    /// The powers of `x`, up to this one.
    Powers(usize),
    /// Polynomials that are orthonormal on the fit's rows, by the centre and length of each step of their recurrence.
    Orthogonal { centre: f64, constant: f64, steps: Vec<[f64; 2]> },
    /// Without the first function, unless `is_whole`.
    Splines { splines: BSplines, is_whole: bool },
}

/// The arguments of `bs`.
pub struct Knots {
    pub df: Option<usize>,
    pub inner: Option<Vec<f64>>,
    pub degree: usize,
    pub is_whole: bool,
    pub bounds: [Option<f64>; 2],
}

/// The values to learn from.
fn finite(x: ArrayView1<f64>) -> Result<Array1<f64>> {
    let values: Array1<f64> = x.iter().copied().filter(|value| value.is_finite()).collect();
    if values.is_empty() {
        bail!("this has no values to work on");
    }
    Ok(values)
}

fn mean(values: &Array1<f64>) -> f64 {
    values[0] + ((values - values[0]) / values.len() as f64).sum()
}

fn check_degree(degree: usize, least: usize) -> Result<()> {
    if !(least..=HIGHEST_DEGREE).contains(&degree) {
        bail!("the degree must be from {least} to {HIGHEST_DEGREE}, not {degree}");
    }
    Ok(())
}

impl Basis {
    /// With `ddof`, it also divides by the standard deviation.
    pub fn centred(x: ArrayView1<f64>, ddof: Option<usize>) -> Result<Self> {
        let values = finite(x)?;
        let centre = mean(&values);
        let freedom = |ddof| values.len().saturating_sub(ddof) as f64;
        let scale = ddof.map_or(1.0, |ddof| vector_norm((&values - centre).view(), 2.0) / freedom(ddof).sqrt());
        if !(scale > 0.0 && scale.is_finite()) {
            bail!("these values do not vary, so they cannot be standardised");
        }
        Ok(Self::Affine { centre, scale })
    }

    pub fn polynomials(x: ArrayView1<f64>, degree: usize, is_raw: bool) -> Result<Self> {
        check_degree(degree, 1)?;
        if is_raw {
            return Ok(Self::Powers(degree));
        }
        let (mut values, mut distinct) = (finite(x)?, Vec::new());
        let has_enough = values.iter().any(|value| {
            distinct.extend(Some(*value).filter(|value| !distinct.contains(value)));
            distinct.len() > degree
        });
        if !has_enough {
            bail!("a polynomial of degree {degree} needs {} distinct values, but there are {}", degree + 1, distinct.len();
                "lower the degree");
        }
        let (centre, constant) = (mean(&values), (values.len() as f64).powf(-0.5));
        values -= centre;
        let (mut before, mut latest) = (Array1::zeros(values.len()), Array1::from_elem(values.len(), constant));
        let mut steps: Vec<[f64; 2]> = Vec::new();
        for _ in 0..degree {
            monitor::interrupt().check()?;
            let middle = (&latest * &latest * &values).sum();
            recur(&mut before, &latest, &values, middle, steps.last().map_or(0.0, |step| step[1]));
            let length = vector_norm(before.view(), 2.0);
            (before, latest) = (latest, before / length);
            steps.push([middle, length]);
        }
        Ok(Self::Orthogonal { centre, constant, steps })
    }

    pub fn splines(x: ArrayView1<f64>, Knots { df, inner, degree, is_whole, bounds }: Knots) -> Result<Self> {
        check_degree(degree, 0)?;
        let (values, least) = (finite(x)?, degree + usize::from(is_whole));
        let lower = bounds[0].unwrap_or_else(|| values.fold(f64::INFINITY, |low, &value| low.min(value)));
        let upper = bounds[1].unwrap_or_else(|| values.fold(f64::NEG_INFINITY, |high, &value| high.max(value)));
        let mut inner = match (inner, df) {
            (Some(inner), Some(df)) if df != least + inner.len() => {
                bail!("{} knots of degree {degree} make df = {}, not {df}", inner.len(), least + inner.len();
                    "give either df or knots")
            }
            (Some(inner), _) => inner,
            (None, None) => bail!("`bs` needs df or knots"; "write bs(x, df=5), or bs(x, knots=[10, 20])"),
            (None, Some(df)) if df < least.max(1) || df > values.len() => {
                bail!("df must be from {} up to the number of rows, not {df}", least.max(1))
            }
            (None, Some(df)) => {
                let shares: Vec<f64> = (1..=df - least).map(|knot| knot as f64 / (df - least + 1) as f64).collect();
                Array::from(values).quantile(Operand::Array(shares.into()), None)?.into_array().to_vec()?
            }
        };
        inner.sort_by(f64::total_cmp);
        if lower >= upper {
            bail!(
                "a spline needs a range of values, but these run from {} to {}",
                float_text(lower),
                float_text(upper)
            );
        }
        if let Some(&stray) = inner.iter().find(|knot| !(lower..=upper).contains(*knot)) {
            let [stray, lower, upper] = [stray, lower, upper].map(float_text);
            bail!("the knot {stray} is outside the spline's range, from {lower} to {upper}");
        }
        Ok(Self::Splines { splines: BSplines::clamped(lower, &inner, upper, degree)?, is_whole })
    }

    /// Its columns at `x`. NaN gives NaN.
    pub fn apply(&self, x: ArrayView1<f64>) -> Result<Vec<Array>> {
        let room = |columns: usize| memory::check(x.len(), columns + 2, "a term's columns");
        Ok(match self {
            Self::Affine { centre, scale } => vec![x.mapv(|x| (x - centre) / scale).into()],
            Self::Powers(degree) => {
                room(*degree)?;
                (1..=*degree).map(|power| x.mapv(|x| x.powi(power as i32)).into()).collect()
            }
            Self::Orthogonal { centre, constant, steps } => {
                room(steps.len())?;
                let (values, mut length_before) = (&x - *centre, 0.0);
                let (mut before, mut latest) = (Array1::zeros(x.len()), Array1::from_elem(x.len(), *constant));
                let column = |&[middle, length]: &[f64; 2]| {
                    recur(&mut before, &latest, &values, middle, std::mem::replace(&mut length_before, length));
                    before /= length;
                    std::mem::swap(&mut before, &mut latest);
                    Array::from(latest.clone())
                };
                steps.iter().map(column).collect()
            }
            Self::Splines { splines, is_whole } => {
                let (lower, upper) = splines.range();
                if let Some(row) = x.iter().position(|&x| x.is_finite() && (x < lower || x > upper)) {
                    let [value, lower, upper] = [x[row], lower, upper].map(float_text);
                    bail!("row {row} has {value}, outside the spline's range, from {lower} to {upper}";
                        "to reach further, fit with lower_bound or upper_bound, as in bs(x, df=5, upper_bound=100)");
                }
                room(2 * splines.len())?;
                let all = splines.design(x)?;
                all.columns().into_iter().skip(usize::from(!is_whole)).map(|column| column.to_owned().into()).collect()
            }
        })
    }
}

/// Replaces the polynomial before the latest by the next one, which is yet to be divided by its length.
fn recur(before: &mut Array1<f64>, latest: &Array1<f64>, x: &Array1<f64>, middle: f64, length: f64) {
    Zip::from(before)
        .and(latest)
        .and(x)
        .for_each(|before, latest, x| *before = (x - middle) * latest - length * *before);
}
