//! Exact nearest neighbours. Of points at the same distance the earlier row is the nearer, however they are found.

mod scan;
mod tree;

use std::collections::BinaryHeap;
use std::sync::OnceLock;

use ndarray::{Array2, ArrayView2};

use scan::Scan;
use tree::Tree;

use crate::linalg::blocks::RowBlocks;
use crate::linalg::checks;
use crate::{Result, bail, memory, monitor};

/// Up to this many features a tree is always tried.
const FEW_FEATURES: usize = 15;

/// Up to this many it is tried when there are enough queries to pay for it, since the points may lie near a surface.
const SOME_FEATURES: usize = 64;
const MANY_QUERIES: usize = 2048;

/// The `p`-norm of the difference of two points, after it is multiplied by `unit`.
#[derive(Clone, Copy)]
struct Metric {
    p: f64,
    /// A power of two that keeps squares from overflowing.
    unit: f64,
}

/// The nearest points so far, by a number that grows with their distance: its square, if that is Euclidean.
struct Nearest {
    wanted: usize,
    /// The bits of numbers that are not negative are in the same order as the numbers.
    heap: BinaryHeap<(u64, u32)>,
    /// What a point must come before, to be one of them.
    worst: (f64, u32),
}

impl Nearest {
    const ANY: (f64, u32) = (f64::INFINITY, u32::MAX);

    fn new(wanted: usize) -> Self {
        Self { wanted, heap: BinaryHeap::with_capacity(wanted), worst: Self::ANY }
    }

    #[inline(always)]
    fn admits(&self, measure: f64, row: u32) -> bool {
        measure < self.worst.0 || (measure == self.worst.0 && row < self.worst.1)
    }

    #[inline]
    fn offer(&mut self, measure: f64, row: u32) {
        if !self.admits(measure, row) {
            return;
        }
        if self.heap.len() < self.wanted {
            self.heap.push((measure.to_bits(), row));
        } else if let Some(mut worst) = self.heap.peek_mut() {
            *worst = (measure.to_bits(), row);
        }
        if let Some(&(bits, row)) = self.heap.peek().filter(|_| self.heap.len() == self.wanted) {
            self.worst = (f64::from_bits(bits), row);
        }
    }

    /// Moves them to `out`, as distances and rows from the nearest on.
    fn drain(&mut self, metric: Metric, out: &mut Vec<(f64, usize)>) -> Result<()> {
        let distance = |measure: f64| if metric.p == 2.0 { measure.sqrt() } else { measure } / metric.unit;
        let mut found = std::mem::take(&mut self.heap).into_vec();
        found.sort_unstable();
        out.clear();
        out.extend(found.drain(..).map(|(bits, row)| (distance(f64::from_bits(bits)), row as usize)));
        (self.heap, self.worst) = (found.into(), Self::ANY);
        if out.len() < self.wanted || out.last().is_some_and(|farthest| farthest.0.is_infinite()) {
            bail!("a point is so far from the training points that its distance overflows"; "check the units of X");
        }
        Ok(())
    }
}

/// What makes searches among some points fast. It does not hold the points.
pub struct Index {
    metric: Metric,
    /// `None` if it would be slower than a scan.
    tree: OnceLock<Option<Tree>>,
    scan: OnceLock<Scan>,
}

impl Index {
    /// For distances in the `p`-norm, where `p` is 1 or more, and searches of about `wanted` neighbours.
    pub fn new(points: ArrayView2<f64>, p: f64, wanted: usize) -> Result<Self> {
        if points.nrows() >= u32::MAX as usize {
            bail!("a search for neighbours takes fewer than {} rows", u32::MAX);
        }
        let size = checks::largest_magnitude(points).clamp(1e-300, 1e300);
        let metric = Metric { p, unit: 2f64.powi(-(size.log2().ceil() as i32)) };
        let index = Self { metric, tree: OnceLock::new(), scan: OnceLock::new() };
        if points.ncols() <= FEW_FEATURES || p != 2.0 {
            index.try_tree(points, wanted)?;
        }
        Ok(index)
    }

    fn try_tree(&self, points: ArrayView2<f64>, wanted: usize) -> Result<()> {
        let tree = Tree::new(points, self.metric)?;
        let is_better = self.metric.p != 2.0 || tree.beats_scan(points, wanted.min(points.nrows()));
        self.tree.get_or_init(|| is_better.then_some(tree));
        Ok(())
    }

    /// Lets `write(query, neighbours, out)` make a row of `width` numbers from the distances and rows of the `wanted`
    /// nearest of `points`, which must be those that it was made for, and at least so many.
    pub fn search(
        &self,
        points: ArrayView2<f64>,
        queries: ArrayView2<f64>,
        wanted: usize,
        width: usize,
        write: impl Fn(usize, &[(f64, usize)], &mut [f64]) + Sync,
    ) -> Result<Array2<f64>> {
        let (count, features) = points.dim();
        let mut result = memory::zeros(queries.nrows(), width, "the result")?;
        if self.tree.get().is_none() && features <= SOME_FEATURES && queries.nrows() >= MANY_QUERIES {
            self.try_tree(points, wanted)?;
        }
        let tree = self.tree.get().and_then(Option::as_ref);
        if tree.is_none() && self.scan.get().is_none() {
            let scan = Scan::new(points, self.metric)?;
            self.scan.get_or_init(|| scan);
        }
        let height = ((1 << 18) / wanted).clamp(1, scan::QUERIES);
        memory::check(height * crate::parallel::threads(), 16 * wanted, "the lists of neighbours")?;
        let cost = if tree.is_some() { 2000 * features } else { count * (4 + features / 2) } + 1000 * wanted;
        let interrupt = monitor::interrupt();
        RowBlocks::new(queries.nrows(), height, cost).fill(result.view_mut(), |rows, mut out| {
            let (block, mut found) = (queries.slice(ndarray::s![rows.clone(), ..]), Vec::new());
            let mut deliver = |query: usize, nearest: &mut Nearest| {
                interrupt.check()?;
                nearest.drain(self.metric, &mut found)?;
                write(rows.start + query, &found, out.row_mut(query).into_slice().expect("contiguous"));
                Ok(())
            };
            match (tree, self.scan.get()) {
                (Some(tree), _) => tree.search(block, wanted, &mut deliver).map(drop),
                (None, scan) => {
                    interrupt.watch(|| scan.expect("it was just made").search(points, block, wanted, &mut deliver))
                }
            }
        })?;
        Ok(result)
    }
}

/// Takes the neighbours of one query of a block.
type Deliver<'a> = &'a mut dyn FnMut(usize, &mut Nearest) -> Result<()>;
