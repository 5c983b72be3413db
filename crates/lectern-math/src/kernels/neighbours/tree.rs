//! A k-d tree whose leaves are compared with a query in vector code.

use ndarray::{ArrayView2, s};

use super::{Deliver, Metric, Nearest};
use crate::simd::{key, vectorize};
use crate::{Result, memory, parallel};

const LEAF: usize = 32;

/// One task sorts up to this many points all the way into leaves.
const TASK: usize = 1 << 13;

/// A node has a range of leaves, and its two children part them in the middle. That middle is the node's number.
pub(super) struct Tree {
    metric: Metric,
    features: usize,
    /// For each leaf, for each feature, its points' values.
    leaves: Vec<[f64; LEAF]>,
    /// The row of each point, in the order of the leaves.
    rows: Vec<u32>,
    /// For each node, for each feature: the least value in each child, and then the most in each.
    boxes: Vec<[f64; 4]>,
    /// For each node, the first row in each child.
    first_rows: Vec<[u32; 2]>,
}

/// A point's place along some feature, and its row.
type Entry = (u64, u32);

/// Parts the points along the feature in which a sample of them spreads most.
fn halve<'a>(points: ArrayView2<f64>, entries: &'a mut [Entry]) -> [&'a mut [Entry]; 2] {
    let spread = |feature: usize| {
        let sample =
            entries.iter().step_by(entries.len().div_ceil(16)).map(|entry| points[[entry.1 as usize, feature]]);
        let first = points[[entries[0].1 as usize, feature]];
        let (sum, squares, count) = sample.fold((0.0, 0.0, 0.0), |(sum, squares, count), value| {
            (sum + (value - first), squares + (value - first).powi(2), count + 1.0)
        });
        key(squares - sum * sum / count)
    };
    let feature = points.column((0..points.ncols()).max_by_key(|&feature| spread(feature)).unwrap_or(0));
    entries.iter_mut().for_each(|entry| entry.0 = key(feature[entry.1 as usize]));
    let middle = entries.len().div_ceil(LEAF) / 2 * LEAF;
    entries.select_nth_unstable_by_key(middle, |&(place, row)| u128::from(place) << 64 | u128::from(row));
    entries.split_at_mut(middle).into()
}

fn sort_into_leaves(points: ArrayView2<f64>, entries: &mut [Entry]) {
    if entries.len() > LEAF {
        halve(points, entries).into_iter().for_each(|half| sort_into_leaves(points, half));
    }
}

fn rows_in_order(points: ArrayView2<f64>) -> Result<Vec<u32>> {
    let mut entries: Vec<Entry> = memory::with_capacity(points.nrows(), "a tree of the points")?;
    entries.extend((0..points.nrows() as u32).map(|row| (0, row)));
    let (mut parts, work) = (vec![&mut entries[..]], points.nrows().saturating_mul(32));
    while parts[0].len() > TASK {
        parallel::try_for_each(work, parts.iter_mut(), |part| _ = halve(points, part))?;
        let halves = parts.into_iter().map(|part| part.split_at_mut(part.len().div_ceil(LEAF) / 2 * LEAF));
        parts = halves.flat_map(<[_; 2]>::from).collect();
    }
    parallel::try_for_each(work, parts.into_iter(), |part| sort_into_leaves(points, part))?;
    Ok(entries.iter().map(|entry| entry.1).collect())
}

impl Tree {
    pub fn new(points: ArrayView2<f64>, metric: Metric) -> Result<Self> {
        let (features, count) = (points.ncols(), points.nrows().div_ceil(LEAF));
        let mut leaves = memory::with_capacity(count * features, "a tree of the points")?;
        let mut boxes = memory::with_capacity(count * features, "a tree of the points")?;
        let rows = rows_in_order(points)?;
        leaves.resize(count * features, [0.0; LEAF]);
        boxes.resize(count * features, [0.0; 4]);
        let runs = leaves.chunks_mut(64 * features).zip(rows.chunks(64 * LEAF));
        parallel::try_for_each(4 * points.len(), runs, |(leaves, rows)| {
            for (leaf, rows) in leaves.chunks_mut(features).zip(rows.chunks(LEAF)) {
                // The last leaf is padded with copies, which leave its box as it is.
                for (lane, &row) in rows.iter().cycle().take(LEAF).enumerate() {
                    let point = points.row(row as usize);
                    leaf.iter_mut().zip(point).for_each(|(values, value)| values[lane] = value * metric.unit);
                }
            }
        })?;
        let mut tree = Self { metric, features, leaves, rows, boxes, first_rows: vec![[0; 2]; count] };
        tree.enclose(0, count);
        Ok(tree)
    }

    fn rows_of(&self, leaf: usize) -> &[u32] {
        &self.rows[leaf * LEAF..self.rows.len().min((leaf + 1) * LEAF)]
    }

    /// Works out the boxes of a node's children, and of all below them.
    fn enclose(&mut self, first: usize, end: usize) {
        if end - first < 2 {
            return;
        }
        let (node, features) = (first.midpoint(end), self.features);
        for (side, (first, end)) in [(first, node), (node, end)].into_iter().enumerate() {
            self.enclose(first, end);
            let (child, is_leaf) = (first.midpoint(end), end - first == 1);
            let rows = if is_leaf { self.rows_of(child) } else { &self.first_rows[child] };
            self.first_rows[node][side] = rows.iter().copied().fold(u32::MAX, u32::min);
            for feature in 0..features {
                let at = child * features + feature;
                let values = if is_leaf { &self.leaves[at][..] } else { &self.boxes[at] };
                let span = |(least, most): (f64, f64), &value: &f64| (lesser(least, value), greater(most, value));
                let (least, most) = values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), span);
                let own = &mut self.boxes[node * features + feature];
                (own[side], own[2 + side]) = (least, most);
            }
        }
    }

    /// Whether searches around some of its own points open few enough of its leaves. A scan costs far less per point.
    pub fn beats_scan(&self, points: ArrayView2<f64>, wanted: usize) -> bool {
        let probes = points.slice(s![..;points.nrows().div_ceil(12), ..]);
        let forget = &mut |_, nearest: &mut Nearest| {
            *nearest = Nearest::new(nearest.wanted);
            Ok(())
        };
        let opened = self.search(probes, wanted + 1, forget).unwrap_or(0) / probes.nrows();
        opened <= 8 + wanted + self.first_rows.len() / 8
    }

    /// Gives how many leaves it opened.
    pub fn search(&self, queries: ArrayView2<f64>, wanted: usize, deliver: Deliver) -> Result<usize> {
        let (mut nearest, mut query, mut opened) = (Nearest::new(wanted), Vec::new(), 0);
        let mut waiting = Vec::with_capacity(64);
        for (index, point) in queries.rows().into_iter().enumerate() {
            query.clear();
            query.extend(point.iter().map(|value| value * self.metric.unit));
            let (query, found, waiting) = (&query[..], &mut nearest, &mut waiting);
            opened += vectorize(
                #[inline(always)]
                |_| match self.metric.p {
                    1.0 => self.walk(query, found, waiting, None, |sum, gap| sum + gap.abs()),
                    2.0 => self.walk(query, found, waiting, None, |sum, gap| sum + gap * gap),
                    p => {
                        let power = p.is_finite().then_some(p);
                        self.walk(query, found, waiting, power, |most, gap| greater(most, gap.abs()))
                    }
                },
            );
            deliver(index, &mut nearest)?;
        }
        Ok(opened)
    }

    /// Boxes and points are measured by the same sums in the same order, so that not even rounding puts a point nearer
    /// than its box. With a `power`, that measure is the largest difference, which no norm is below.
    #[inline(always)]
    fn walk(
        &self,
        query: &[f64],
        nearest: &mut Nearest,
        waiting: &mut Vec<(f64, u32, usize, usize)>,
        power: Option<f64>,
        add: impl Fn(f64, f64) -> f64,
    ) -> usize {
        let (features, mut opened) = (self.features, 0);
        waiting.push((0.0, 0, 0, self.first_rows.len()));
        while let Some((mut least, mut first_row, mut first, mut end)) = waiting.pop() {
            while end - first > 1 && nearest.admits(least, first_row) {
                let (node, mut sums) = (first.midpoint(end), [0.0; 2]);
                for (&value, sides) in query.iter().zip(&self.boxes[node * features..]) {
                    for side in 0..2 {
                        sums[side] =
                            add(sums[side], greater(greater(sides[side] - value, value - sides[2 + side]), 0.0));
                    }
                }
                let rows = self.first_rows[node];
                let children = [(sums[0], rows[0], first, node), (sums[1], rows[1], node, end)];
                let near = usize::from(sums[1] < sums[0]);
                waiting.push(children[1 - near]);
                (least, first_row, first, end) = children[near];
            }
            if !nearest.admits(least, first_row) {
                continue;
            }
            let (leaf, rows, mut sums) =
                (&self.leaves[first * features..][..features], self.rows_of(first), [0.0; LEAF]);
            for (&value, others) in query.iter().zip(leaf) {
                for lane in 0..LEAF {
                    sums[lane] = add(sums[lane], others[lane] - value);
                }
            }
            let mut close = 0u64;
            for (lane, &sum) in sums.iter().enumerate() {
                close |= u64::from(sum <= nearest.worst.0) << lane;
            }
            close &= (1 << rows.len()) - 1;
            while close != 0 {
                let lane = close.trailing_zeros() as usize;
                close &= close - 1;
                let gaps = query.iter().zip(leaf).map(|(value, others)| (others[lane] - value).abs());
                nearest.offer(power.map_or(sums[lane], |p| norm(gaps, sums[lane], p)), rows[lane]);
            }
            opened += 1;
        }
        opened
    }
}

/// The `p`-norm, by way of ratios to the largest term, whose powers cannot overflow.
fn norm(terms: impl Iterator<Item = f64>, largest: f64, p: f64) -> f64 {
    if largest == 0.0 || largest.is_infinite() {
        return largest;
    }
    let whole = p as i32;
    let power = |ratio: f64| if f64::from(whole) == p { ratio.powi(whole) } else { ratio.powf(p) };
    largest * terms.map(|term| power(term / largest)).sum::<f64>().powf(p.recip())
}

/// One instruction, where `f64::max` must also look for NaN.
#[inline(always)]
fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

#[inline(always)]
fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
