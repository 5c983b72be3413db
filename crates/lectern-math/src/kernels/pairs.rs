//! Inner products and distances between every pair of points, a tile at a time.

use std::ops::Range;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, CowArray, Ix2, Zip, s};

use crate::linalg::columns::{centring, column_means};
use crate::linalg::vector_norms;
use crate::simd::{Math, vectorize};
use crate::{Result, lapack, memory};

/// Points are compared with this many others at once: four of the widest vectors.
pub const PANEL: usize = 32;

/// Above this many features, a matrix product beats taking differences.
const MANY_FEATURES: usize = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    InnerProduct,
    SquaredDistance,
    Manhattan,
}

/// A row for each point, borrowed or owned.
pub type Points<'a> = CowArray<'a, f64, Ix2>;

/// The points that make the columns, laid out to be compared with any others.
pub struct Columns<'a> {
    points: Points<'a>,
    measure: Measure,
    layout: Layout,
}

enum Layout {
    /// For each panel of points, for each feature, the panel's values.
    Panels(Array2<f64>),
    AsGiven,
    /// Distances come from products of the centred points, which cancel least.
    Centred {
        mean: Array1<f64>,
        points: Array2<f64>,
        squares: Array1<f64>,
    },
}

fn centre(points: ArrayView2<f64>, mean: &Array1<f64>) -> Result<(Array2<f64>, Array1<f64>)> {
    let centred = centring(mean.view()).of(points, "a centred copy")?;
    let squares = vector_norms(centred.view(), Axis(1), 2.0)?.pow2();
    Ok((centred, squares))
}

impl<'a> Columns<'a> {
    pub fn new(points: Points<'a>, measure: Measure) -> Result<Self> {
        let (count, features) = points.dim();
        let layout = match measure {
            Measure::InnerProduct if features > MANY_FEATURES => Layout::AsGiven,
            Measure::SquaredDistance if features > MANY_FEATURES && count > 0 => {
                let mean = column_means(points.view(), None)?;
                let (points, squares) = centre(points.view(), &mean)?;
                Layout::Centred { mean, points, squares }
            }
            _ => {
                let mut panels = memory::zeros(count.div_ceil(PANEL) * features, PANEL, "a working copy")?;
                for (index, panel) in points.axis_chunks_iter(Axis(0), PANEL).enumerate() {
                    let place = s![index * features..(index + 1) * features, ..panel.nrows()];
                    panels.slice_mut(place).assign(&panel.t());
                }
                Layout::Panels(panels)
            }
        };
        Ok(Self { points, measure, layout })
    }

    pub fn points(&self) -> ArrayView2<'_, f64> {
        self.points.view()
    }

    pub fn uses_products(&self) -> bool {
        !matches!(self.layout, Layout::Panels(_))
    }

    /// Writes the measure between each of `x` and the points in `range`, which starts on a panel, to rows of `out`.
    pub fn measure(&self, x: ArrayView2<f64>, range: Range<usize>, mut out: ArrayViewMut2<f64>) -> Result<()> {
        let others = self.points.slice(s![range.clone(), ..]);
        match &self.layout {
            Layout::AsGiven => lapack::gemm(1.0, x, others.t(), 0.0, out)?,
            Layout::Centred { mean, points, squares } => {
                let (centred, own_squares) = centre(x, mean)?;
                lapack::gemm(-2.0, centred.view(), points.slice(s![range.clone(), ..]).t(), 0.0, out.view_mut())?;
                let squares = &squares.as_slice().expect("contiguous")[range];
                for ((out, point), &own) in out.rows_mut().into_iter().zip(x.rows()).zip(&own_squares) {
                    let out = &mut out.into_slice().expect("contiguous")[..squares.len()];
                    (0..out.len()).for_each(|other| out[other] += own + squares[other]);
                    for other in 0..out.len() {
                        // Near neighbours have cancelled most of their digits.
                        if out[other].is_nan() || 512.0 * out[other] <= own + squares[other] {
                            out[other] =
                                Zip::from(point).and(others.row(other)).fold(0.0, |sum, a, b| sum + (a - b).powi(2));
                        }
                    }
                }
            }
            Layout::Panels(panels) => {
                let panels = &panels.as_slice().expect("contiguous")[range.start * x.ncols()..];
                let x = x.as_standard_layout();
                match self.measure {
                    Measure::InnerProduct => compare(x.view(), panels, out, |math, sum, a, b| math.mul_add(a, b, sum)),
                    Measure::SquaredDistance => {
                        compare(x.view(), panels, out, |math, sum, a, b| math.mul_add(a - b, a - b, sum));
                    }
                    Measure::Manhattan => compare(x.view(), panels, out, |_, sum, a, b| sum + (a - b).abs()),
                }
            }
        }
        Ok(())
    }
}

fn compare(x: ArrayView2<f64>, panels: &[f64], mut out: ArrayViewMut2<f64>, add: impl Fn(Math, f64, f64, f64) -> f64) {
    let (features, width, panels) = (x.ncols(), out.ncols(), panels.as_chunks::<PANEL>().0);
    let x = x.to_slice().expect("contiguous");
    let mut rows: Vec<&mut [f64]> =
        out.rows_mut().into_iter().map(|row| row.into_slice().expect("contiguous")).collect();
    // As many panels as stay in the first cache, so that rows are still written in long runs.
    let run = PANEL * (96 / features.max(1)).max(1);
    vectorize(
        #[inline(always)]
        |math| {
            for first in (0..width).step_by(run) {
                for (index, row) in rows.iter_mut().enumerate() {
                    let point = &x[index * features..][..features];
                    for (offset, out) in row[first..width.min(first + run)].chunks_mut(PANEL).enumerate() {
                        let mut sums = [0.0; PANEL];
                        for (&a, others) in point.iter().zip(&panels[(first / PANEL + offset) * features..]) {
                            for lane in 0..PANEL {
                                sums[lane] = add(math, sums[lane], a, others[lane]);
                            }
                        }
                        match out.first_chunk_mut() {
                            Some(whole) => *whole = sums,
                            None => out.copy_from_slice(&{ sums }[..out.len()]),
                        }
                    }
                }
            }
        },
    );
}
