//! Compares every query with every point, in Euclidean distance.
//!
//! Inner products in single precision run twice as fast as in double. With a bound on their error they rule out all but
//! a few points, and only those are measured exactly.

use ndarray::{Array1, ArrayView1, ArrayView2, Axis};
use pulp::{Simd, WithSimd};

use super::{Deliver, Metric, Nearest, SOME_FEATURES};
use crate::simd::ARCH;
use crate::{Result, memory, monitor, parallel};

/// This many queries meet two vectors of points at once, which fills the registers.
const GROUP: usize = 6;

/// The most queries in one pass over the points.
pub const QUERIES: usize = 16 * GROUP;

/// More than underflow can take from a squared distance, and the most that a query's square may be without overflow.
const UNDERFLOW: f64 = 1e-30;
const FARTHEST: f64 = 1e30;

pub(super) struct Scan {
    unit: f64,
    /// Products of points are taken about this one, in `unit`s, so that they cancel little.
    centre: Array1<f64>,
    /// The points in a panel.
    width: usize,
    /// For each panel: its points' [handicaps](Scan::handicap), and then their values of each feature.
    panels: Vec<f32>,
    squares: Vec<f64>,
    /// The most error in a squared distance, as a fraction of the sum of the two points' squares.
    error: f64,
}

/// One query's search.
struct Search<'a> {
    query: ArrayView1<'a, f64>,
    square: f64,
    /// By the most that each point's squared distance may be.
    promised: Nearest,
    /// The least that a point's may be, and its row.
    candidates: Vec<(f64, u32)>,
    measured: Nearest,
}

struct PanelWidth;

impl WithSimd for PanelWidth {
    type Output = usize;

    fn with_simd<S: Simd>(self, _: S) -> usize {
        2 * S::F32_LANES
    }
}

/// Writes a point about the centre to every `step`th place, and gives its square.
fn place(point: ArrayView1<f64>, unit: f64, centre: &Array1<f64>, out: &mut [f32], step: usize) -> f64 {
    let (point, mut squares) = (point.as_standard_layout(), [0.0; 4]);
    let each = point.as_slice().expect("contiguous").iter().zip(centre.as_slice().expect("contiguous"));
    for (feature, (value, centre)) in each.enumerate() {
        let centred = value * unit - centre;
        out[feature * step] = centred as f32;
        squares[feature % 4] += centred * centred;
    }
    squares.iter().sum()
}

impl Scan {
    pub fn new(points: ArrayView2<f64>, Metric { unit, .. }: Metric) -> Result<Self> {
        let ((count, features), width) = (points.dim(), ARCH.dispatch(PanelWidth));
        // A median of a few, which no wild point drags away from the rest.
        let some = points.slice(ndarray::s![..;count.div_ceil(15), ..]);
        let centre = some.map_axis(Axis(0), |values| {
            unit * *values.to_vec().select_nth_unstable_by(values.len() / 2, f64::total_cmp).1
        });
        let (size, error) = ((features + 1) * width, (features + 8) as f64 * f64::from(f32::EPSILON));
        let mut panels = memory::with_capacity(count.div_ceil(width) * size, "a working copy")?;
        let mut squares = memory::with_capacity(count, "a working copy")?;
        panels.resize(count.div_ceil(width) * size, 0.0);
        squares.resize(count, 0.0);
        let runs = panels.chunks_mut(16 * size).zip(squares.chunks_mut(16 * width)).enumerate();
        parallel::try_for_each(2 * points.len(), runs, |(run, (panels, squares))| {
            panels.chunks_mut(size).for_each(|panel| panel[..width].fill(f32::MIN));
            for (index, square) in squares.iter_mut().enumerate() {
                let out = &mut panels[index / width * size + index % width..];
                *square = place(points.row(run * 16 * width + index), unit, &centre, &mut out[width..], width);
                out[0] = Self::handicap(*square, error) as f32;
            }
        })?;
        Ok(Self { unit, centre, width, panels, squares, error })
    }

    /// With the handicaps of both points added, an inner product is minus half the least that their squared distance
    /// may be.
    fn handicap(square: f64, error: f64) -> f64 {
        0.5 * (UNDERFLOW - (1.0 - error) * square)
    }

    pub fn search(
        &self,
        points: ArrayView2<f64>,
        queries: ArrayView2<f64>,
        wanted: usize,
        deliver: Deliver,
    ) -> Result<()> {
        let (features, groups) = (points.ncols(), queries.nrows().div_ceil(GROUP));
        memory::check(groups * GROUP, features, "a working copy")?;
        let (mut packed, mut bars) = (vec![[0.0; GROUP]; groups * features], vec![[f32::INFINITY; GROUP]; groups]);
        let mut searches = Vec::new();
        for (index, query) in queries.rows().into_iter().enumerate() {
            let (group, member) = (&mut packed[index / GROUP * features..][..features], index % GROUP);
            let square = place(query, self.unit, &self.centre, &mut group.as_flattened_mut()[member..], GROUP);
            let (promised, measured) = (Nearest::new(wanted), Nearest::new(wanted));
            let mut search = Search { query, square, promised, candidates: Vec::with_capacity(64), measured };
            if square < FARTHEST {
                bars[index / GROUP][member] = self.bar(&search);
            } else {
                monitor::interrupt().check()?;
                group.iter_mut().for_each(|values| values[member] = 0.0);
                (0..points.nrows()).for_each(|row| self.measure(points, row as u32, &mut search));
            }
            searches.push(search);
        }
        ARCH.dispatch(Pass { scan: self, points, packed: &packed, bars: &mut bars, searches: &mut searches })?;
        searches.iter_mut().enumerate().try_for_each(|(index, search)| {
            self.settle(points, search, 0);
            deliver(index, &mut search.measured)
        })
    }

    /// The score that a point must reach to be a candidate.
    fn bar(&self, search: &Search) -> f32 {
        let limit = search.promised.worst.0.min(search.measured.worst.0);
        ((-0.5 * limit - Self::handicap(search.square, self.error)) as f32).next_down().max(f32::MIN / 2.0)
    }

    /// Notes the points from row `first` on whose scores reach the bar, and raises it.
    #[inline(never)]
    fn consider(&self, points: ArrayView2<f64>, first: usize, scores: &[f32], search: &mut Search, bar: &mut f32) {
        let mut close = scores.iter().rev().fold(0u32, |close, score| close << 1 | u32::from(score >= bar));
        while close != 0 {
            let lane = close.trailing_zeros() as usize;
            close &= close - 1;
            let least = -2.0 * (f64::from(scores[lane]) + Self::handicap(search.square, self.error));
            let most = least + 2.0 * self.error * (search.square + self.squares[first + lane]) + 4.0 * UNDERFLOW;
            search.promised.offer(most.max(0.0), (first + lane) as u32);
            search.candidates.push((least, (first + lane) as u32));
        }
        let room = 2 * search.measured.wanted + 32;
        if search.candidates.len() > 2 * room {
            self.settle(points, search, room);
        }
        *bar = self.bar(search);
    }

    /// Drops the candidates that have been overtaken, and measures the rest if they are more than `room`.
    fn settle(&self, points: ArrayView2<f64>, search: &mut Search, room: usize) {
        let limit = search.promised.worst.0.min(search.measured.worst.0);
        search.candidates.retain(|candidate| candidate.0 <= limit);
        if search.candidates.len() > room {
            while let Some((_, row)) = search.candidates.pop() {
                self.measure(points, row, search);
            }
        }
    }

    fn measure(&self, points: ArrayView2<f64>, row: u32, search: &mut Search) {
        let (point, unit) = (points.row(row as usize), self.unit);
        let term = |(a, b): (&f64, &f64)| (a * unit - b * unit).powi(2);
        let square = match (point.as_slice(), search.query.as_slice()) {
            (Some(a), Some(b)) if a.len() > SOME_FEATURES => {
                let ((a, a_rest), (b, b_rest), mut sums) = (a.as_chunks::<8>(), b.as_chunks::<8>(), [0.0; 8]);
                for (a, b) in a.iter().zip(b) {
                    (0..8).for_each(|lane| sums[lane] += term((&a[lane], &b[lane])));
                }
                a_rest.iter().zip(b_rest).map(term).chain(sums).sum()
            }
            // In the order that a tree adds them, so that both round a near tie alike.
            (Some(a), Some(b)) => a.iter().zip(b).map(term).sum(),
            _ => point.iter().zip(search.query).map(term).sum(),
        };
        search.measured.offer(square, row);
    }
}

struct Pass<'a, 'b> {
    scan: &'a Scan,
    points: ArrayView2<'a, f64>,
    /// For each group of queries, for each feature, their values.
    packed: &'a [[f32; GROUP]],
    bars: &'a mut [[f32; GROUP]],
    searches: &'a mut [Search<'b>],
}

impl WithSimd for Pass<'_, '_> {
    type Output = Result<()>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Result<()> {
        let (Self { scan, points, packed, bars, searches }, interrupt) = (self, monitor::interrupt());
        let (features, panels) = (points.ncols(), S::as_simd_f32s(&scan.panels).0.as_chunks::<2>().0);
        for (index, panel) in panels.chunks_exact(features + 1).enumerate() {
            interrupt.check()?;
            for (group, (queries, bars)) in packed.chunks_exact(features).zip(&mut *bars).enumerate() {
                let mut scores = [panel[0]; GROUP];
                for (values, queries) in panel[1..].iter().zip(queries) {
                    for member in 0..GROUP {
                        let query = simd.splat_f32s(queries[member]);
                        scores[member][0] = simd.mul_add_e_f32s(query, values[0], scores[member][0]);
                        scores[member][1] = simd.mul_add_e_f32s(query, values[1], scores[member][1]);
                    }
                }
                let (mut margins, mut widest) = ([simd.splat_f32s(0.0); GROUP], simd.splat_f32s(-1.0));
                for member in 0..GROUP {
                    let higher = simd.max_f32s(scores[member][0], scores[member][1]);
                    margins[member] = simd.sub_f32s(higher, simd.splat_f32s(bars[member]));
                    widest = simd.max_f32s(widest, margins[member]);
                }
                if simd.reduce_max_f32s(widest) < 0.0 {
                    continue;
                }
                for member in 0..GROUP {
                    if simd.reduce_max_f32s(margins[member]) >= 0.0 {
                        let (own, search) = (scores[member], &mut searches[group * GROUP + member]);
                        scan.consider(
                            points,
                            index * scan.width,
                            pulp::bytemuck::cast_slice(&own),
                            search,
                            &mut bars[member],
                        );
                    }
                }
            }
        }
        Ok(())
    }
}
