//! Rows of the kernel matrix among the active members, made when they are first needed and kept while there is room.

use std::sync::OnceLock;

use ndarray::{Array1, ArrayView1, ArrayView2, Axis};

use super::passes::LANES;
use super::select;
use crate::kernels::tiles::TILE_WIDTH;
use crate::kernels::{Pairwise, Tile, Tiles};
use crate::lapack::OneThread;
use crate::{Result, memory, monitor, parallel};

const ABSENT: usize = usize::MAX;

/// Where the kernel's values come from.
#[derive(Clone, Copy)]
pub enum Gram<'a> {
    Points(&'a dyn Pairwise, ArrayView2<'a, f64>),
    Matrix(ArrayView2<'a, f64>),
}

impl<'a> Gram<'a> {
    pub(super) fn diagonal(self, rows: &[usize]) -> Result<Array1<f64>> {
        match self {
            Self::Points(kernel, x) if rows.len() == x.nrows() => Ok(kernel.diagonal(x)?.select(Axis(0), rows)),
            Self::Points(kernel, x) => kernel.diagonal(select(x, rows)?.view()),
            Self::Matrix(matrix) => Ok(matrix.diag().select(Axis(0), rows)),
        }
    }

    /// A part of the matrix, times a vector.
    pub(super) fn times(self, rows: &[usize], columns: &[usize], coef: &[f64]) -> Result<Vec<f64>> {
        match self {
            Self::Points(kernel, x) => {
                let coef = ArrayView1::from(coef).insert_axis(Axis(1));
                Ok(kernel.times(select(x, rows)?.view(), select(x, columns)?.view(), coef)?.column(0).to_vec())
            }
            Self::Matrix(matrix) => parallel::map(rows.len().saturating_mul(columns.len()), rows.len(), |at| {
                columns.iter().zip(coef).map(|(&column, coef)| matrix[[rows[at], column]] * coef).sum()
            }),
        }
    }

    fn features(self) -> usize {
        if let Self::Points(_, x) = self { x.ncols() } else { 0 }
    }

    fn against(self, columns: &[usize]) -> Result<Option<Box<dyn Tiles + 'a>>> {
        let Self::Points(kernel, x) = self else { return Ok(None) };
        let are_all = columns.iter().copied().eq(0..x.nrows());
        kernel.against(if are_all { x.into() } else { select(x, columns)?.into() }, false).map(Some)
    }
}

pub struct Rows<'a> {
    gram: Gram<'a>,
    /// The row of `gram` behind each row, and column, here.
    sources: Vec<usize>,
    tiles: Option<Box<dyn Tiles + 'a>>,
    /// A padded row for each slot. Its capacity is the whole of the room.
    values: Vec<f64>,
    slot_of: Vec<usize>,
    /// For each slot, its row, and whether that was used since `hand` last passed it.
    held: Vec<usize>,
    is_recent: Vec<bool>,
    hand: usize,
    evictions: usize,
    /// How many rows are made together. With many features, reading the points for a single row costs as much as
    /// several rows do.
    batch: usize,
}

impl<'a> Rows<'a> {
    pub fn new(gram: Gram<'a>, sources: Vec<usize>, bytes: usize) -> Result<Self> {
        let (count, width) = (sources.len(), sources.len().next_multiple_of(LANES));
        let tiles = gram.against(&sources)?;
        let batch = match gram.features() {
            _ if tiles.as_ref().is_some_and(|tiles| tiles.uses_products()) => 32,
            features if features > 16 && features * count > 1 << 16 => 8,
            _ => 1,
        };
        let slots = (bytes / size_of::<f64>() / width).max(2 * batch + 2).min(count);
        let values = memory::with_capacity(slots * width, "a cache of the kernel matrix")?;
        let (slot_of, held, is_recent) = (vec![ABSENT; count], Vec::new(), Vec::new());
        Ok(Self { gram, sources, tiles, values, slot_of, held, is_recent, hand: 0, evictions: 0, batch })
    }

    fn width(&self) -> usize {
        self.sources.len().next_multiple_of(LANES)
    }

    pub fn are_dear(&self) -> bool {
        self.batch > 1
    }

    pub fn has(&self, row: usize) -> bool {
        self.slot_of[row] != ABSENT
    }

    pub fn held(&self) -> &[usize] {
        &self.held
    }

    /// A row that it [has](Self::has).
    pub fn get(&self, row: usize) -> &[f64] {
        &self.values[self.slot_of[row] * self.width()..][..self.width()]
    }

    /// Makes sure that it has `row`, without dropping `spared`. The rows of most `urgency` may be made with it.
    #[inline]
    pub fn fetch(&mut self, row: usize, spared: usize, urgency: impl Fn(usize) -> f64) -> Result<()> {
        if self.has(row) {
            self.is_recent[self.slot_of[row]] = true;
            return Ok(());
        }
        let mut wanted = Vec::new();
        if self.are_dear() {
            let others = (0..self.sources.len()).filter(|&other| other != row && !self.has(other));
            let mut others: Vec<(f64, usize)> = others.map(|other| (urgency(other), other)).collect();
            if others.len() >= self.batch {
                others.select_nth_unstable_by(self.batch - 1, |a, b| b.0.total_cmp(&a.0));
            }
            wanted.extend(others.iter().take(self.batch - 1).map(|other| other.1));
        }
        wanted.push(row);
        self.make(&wanted, spared)
    }

    fn make(&mut self, rows: &[usize], spared: usize) -> Result<()> {
        let (count, sources) = (self.sources.len(), rows.iter().map(|&row| self.sources[row]).collect::<Vec<_>>());
        let mut made = memory::zeros(rows.len(), count, "rows of a kernel matrix")?;
        match (self.gram, &self.tiles) {
            (Gram::Points(_, x), Some(tiles)) => {
                let (points, failure, _blas) = (select(x, &sources)?, OnceLock::new(), OneThread::hold());
                let (parts, interrupt) = (made.axis_chunks_iter_mut(Axis(1), TILE_WIDTH), monitor::interrupt());
                let work = if count > TILE_WIDTH { rows.len() * count * (8 + x.ncols() / 4) } else { 0 };
                parallel::for_each(work, parts.enumerate(), |(index, out)| {
                    let columns = index * TILE_WIDTH..index * TILE_WIDTH + out.ncols();
                    let tile = Tile { points: points.view(), top: 0, columns };
                    if let Err(error) = interrupt.check().and_then(|()| tiles.write(&tile, out)) {
                        failure.get_or_init(|| error);
                    }
                });
                failure.into_inner().map_or(Ok(()), Err)?;
            }
            (Gram::Matrix(matrix) | Gram::Points(_, matrix), _) => {
                for (mut out, &source) in made.rows_mut().into_iter().zip(&sources) {
                    let from = matrix.row(source);
                    out.iter_mut().zip(&self.sources).for_each(|(out, &column)| *out = from[column]);
                }
            }
        }
        // The last is the one that is needed, and nothing after it can take its slot.
        for (&row, values) in rows.iter().zip(made.as_slice().expect("contiguous").chunks(count)) {
            self.keep(row, values, spared);
        }
        Ok(())
    }

    fn keep(&mut self, row: usize, values: &[f64], spared: usize) {
        let width = self.width();
        if self.values.len() + width <= self.values.capacity() {
            self.slot_of[row] = self.held.len();
            self.held.push(row);
            self.is_recent.push(true);
            self.values.extend_from_slice(values);
            return self.values.resize(self.held.len() * width, 0.0);
        }
        while std::mem::take(&mut self.is_recent[self.hand]) || self.held[self.hand] == spared {
            self.hand = (self.hand + 1) % self.held.len();
        }
        let slot = self.hand;
        self.slot_of[std::mem::replace(&mut self.held[slot], row)] = ABSENT;
        (self.slot_of[row], self.is_recent[slot]) = (slot, true);
        self.values[slot * width..][..values.len()].copy_from_slice(values);
        (self.hand, self.evictions) = ((slot + 1) % self.held.len(), self.evictions + 1);
    }

    /// Whether the work that the other columns took in the last `steps` would pay for keeping only `kept`, whose rows
    /// must be made again once the others are back.
    pub fn repay_narrowing(&self, kept: usize, steps: usize) -> bool {
        // In units of one variable's share of a step.
        let (features, spare) = (self.gram.features() as f64, (self.sources.len() - kept) as f64);
        let entry = 3.0 + features / 8.0;
        let wasted = spare * (steps as f64 + entry * self.evictions as f64);
        wasted >= kept as f64 * (entry * kept.min(self.held.len()) as f64 + 4.0 * features)
    }

    /// Keeps only these rows and columns, which are in order, and numbers them anew.
    pub fn narrow(&mut self, kept: &[usize]) -> Result<()> {
        let (old_width, width) = (self.width(), kept.len().next_multiple_of(LANES));
        let mut slots: Vec<(usize, usize)> =
            (0..kept.len()).filter(|&row| self.has(kept[row])).map(|row| (self.slot_of[kept[row]], row)).collect();
        slots.sort_unstable();
        self.renumber(kept.iter().map(|&row| self.sources[row]).collect())?;
        // Every value moves towards the front, so none is overwritten before it is read.
        for (slot, &(old_slot, row)) in slots.iter().enumerate() {
            for (column, old_column) in kept.iter().enumerate() {
                self.values[slot * width + column] = self.values[old_slot * old_width + old_column];
            }
            self.values[slot * width..][kept.len()..width].fill(0.0);
            self.slot_of[row] = slot;
            self.held.push(row);
            self.is_recent.push(true);
        }
        self.values.truncate(slots.len() * width);
        Ok(())
    }

    pub fn start_again(&mut self, sources: Vec<usize>) -> Result<()> {
        self.values.clear();
        self.renumber(sources)
    }

    fn renumber(&mut self, sources: Vec<usize>) -> Result<()> {
        self.tiles = None;
        self.tiles = self.gram.against(&sources)?;
        (self.slot_of, self.sources, self.hand, self.evictions) = (vec![ABSENT; sources.len()], sources, 0, 0);
        self.held.clear();
        self.is_recent.clear();
        Ok(())
    }
}
