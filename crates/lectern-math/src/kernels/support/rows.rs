//! Rows of the kernel matrix among the active members, made when they are first needed and kept while there is room.

use std::collections::VecDeque;
use std::sync::OnceLock;

use ndarray::{Array1, ArrayView1, ArrayView2, ArrayViewMut2, Axis};

use super::passes::LANES;
use super::select;
use crate::kernels::tiles::TILE_WIDTH;
use crate::kernels::{Pairwise, Tile, Tiles};
use crate::lapack::OneThread;
use crate::{Result, memory, monitor, parallel};

const ABSENT: usize = usize::MAX;

/// Beyond this many values, and up to this many features, fresh memory costs about as much as making a row again.
const SMALL_CACHE: usize = 1 << 19;
const CHEAP_FEATURES: usize = 128;

/// Where the kernel's values come from.
#[derive(Clone, Copy)]
pub enum Gram<'a> {
    Points(&'a dyn Pairwise, ArrayView2<'a, f64>),
    Matrix(ArrayView2<'a, f64>),
}

impl<'a> Gram<'a> {
    pub(super) fn diagonal(self, rows: &[usize]) -> Result<Array1<f64>> {
        match self {
            Self::Points(kernel, x) => Ok(kernel.diagonal(x)?.select(Axis(0), rows)),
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

    /// Writes a part of the matrix. `tiles` are [against](Self::against) these columns.
    fn write(
        self,
        tiles: Option<&dyn Tiles>,
        rows: &[usize],
        columns: &[usize],
        mut out: ArrayViewMut2<f64>,
    ) -> Result<()> {
        let (Self::Points(_, x) | Self::Matrix(x)) = self;
        let Some(tiles) = tiles else {
            for (mut out, from) in out.rows_mut().into_iter().zip(rows.iter().map(|&row| x.row(row))) {
                out.iter_mut().zip(columns).for_each(|(out, &column)| *out = from[column]);
            }
            return Ok(());
        };
        let (points, failure, interrupt) = (select(x, rows)?, OnceLock::new(), monitor::interrupt());
        let work = if columns.len() > TILE_WIDTH { out.len() * (8 + x.ncols() / 4) } else { 0 };
        let _blas = (columns.len() > TILE_WIDTH && tiles.uses_products()).then(OneThread::hold);
        parallel::for_each(work, out.axis_chunks_iter_mut(Axis(1), TILE_WIDTH).enumerate(), |(index, out)| {
            let tile =
                Tile { points: points.view(), top: 0, columns: index * TILE_WIDTH..index * TILE_WIDTH + out.ncols() };
            if let Err(error) = interrupt.check().and_then(|()| tiles.write(&tile, out)) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)
    }

    fn features(self) -> usize {
        if let Self::Points(_, x) = self { x.ncols() } else { 0 }
    }

    fn against(self, columns: &[usize]) -> Result<Option<Box<dyn Tiles + 'a>>> {
        let Self::Points(kernel, x) = self else { return Ok(None) };
        kernel.against(if columns.len() == x.nrows() { x.into() } else { select(x, columns)?.into() }, false).map(Some)
    }
}

pub struct Rows<'a> {
    gram: Gram<'a>,
    /// The row of `gram` behind each row, and column, here.
    sources: Vec<usize>,
    tiles: Option<Box<dyn Tiles + 'a>>,
    /// The matrix, while it is made already and its rows can be read where they are.
    whole: &'a [f64],
    /// A padded row for each slot. Its capacity is the whole of the room.
    values: Vec<f64>,
    slot_of: Vec<usize>,
    /// For each slot, its row, and whether that was used since `hand` last passed it.
    held: Vec<usize>,
    is_recent: Vec<bool>,
    hand: usize,
    evictions: usize,
    /// Rows that are unlikely to be needed again, oldest first. One that proves to be is not listed twice.
    finished: VecDeque<usize>,
    was_finished: Vec<bool>,
    /// How many more times a row that it has may stand in for one that it has not.
    patience: usize,
    /// How many rows are made together. With many features, reading the points for a single row costs as much as
    /// several rows do.
    batch: usize,
}

impl<'a> Rows<'a> {
    pub fn new(gram: Gram<'a>, sources: Vec<usize>, bytes: usize) -> Result<Self> {
        let (count, width) = (sources.len(), sources.len().next_multiple_of(LANES));
        let tiles = gram.against(&sources)?;
        let batch = match gram.features() {
            _ if tiles.as_ref().is_some_and(|tiles| tiles.uses_products()) => {
                (count / 48).next_multiple_of(8).clamp(16, 64)
            }
            features if features > 24 && count > (1 << 16) / features => 8,
            _ => 1,
        };
        let slots = (bytes / size_of::<f64>() / width).max(2 * batch + 2).min(count);
        let values = memory::with_capacity(slots * width, "a cache of the kernel matrix")?;
        let mut rows = Self {
            gram,
            sources,
            tiles,
            whole: &[],
            values,
            slot_of: Vec::new(),
            held: Vec::new(),
            is_recent: Vec::new(),
            hand: 0,
            evictions: 0,
            finished: VecDeque::new(),
            was_finished: Vec::new(),
            patience: 0,
            batch,
        };
        rows.forget();
        Ok(rows)
    }

    fn width(&self) -> usize {
        self.sources.len().next_multiple_of(LANES)
    }

    /// Whether to look for a row that it has, in place of this one. That makes good use of each batch.
    pub fn would_avoid(&mut self, row: usize) -> bool {
        let avoids = self.patience > 0 && !self.has(row);
        self.patience -= usize::from(avoids);
        avoids
    }

    fn has(&self, row: usize) -> bool {
        self.slot_of[row] != ABSENT
    }

    /// A row of the whole matrix, padded by the start of the next.
    fn in_place(&self, row: usize) -> Option<&'a [f64]> {
        self.whole.get(row * self.sources.len()..)?.get(..self.width())
    }

    /// Notes that a row's coefficient has reached its limit, where most stay.
    pub fn finish_with(&mut self, row: usize) {
        if self.gram.features() <= CHEAP_FEATURES && !std::mem::replace(&mut self.was_finished[row], true) {
            self.finished.push_back(row);
        }
    }

    pub fn held(&self) -> &[usize] {
        &self.held
    }

    /// A row that was fetched.
    pub fn get(&self, row: usize) -> &[f64] {
        self.in_place(row).unwrap_or_else(|| &self.values[self.slot_of[row] * self.width()..][..self.width()])
    }

    /// Makes sure that it has `row`, without dropping `spared`. The rows of most `urgency` may be made with it.
    #[inline]
    pub fn fetch(&mut self, row: usize, spared: usize, urgency: impl Fn(usize) -> f64) -> Result<()> {
        if self.has(row) {
            self.is_recent[self.slot_of[row]] = true;
            return Ok(());
        }
        if self.in_place(row).is_some() {
            return Ok(());
        }
        let mut wanted = Vec::new();
        if self.batch > 1 {
            self.patience = 3 * self.batch / 2;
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
        let (count, width) = (self.sources.len(), self.width());
        let sources: Vec<usize> = rows.iter().map(|&row| self.sources[row]).collect();
        if let [row] = *rows {
            let slot = self.make_room(row, spared);
            let out = ArrayViewMut2::from_shape((1, count), &mut self.values[slot * width..][..count]);
            return self.gram.write(self.tiles.as_deref(), &sources, &self.sources, out.expect("it is one row"));
        }
        let mut made = memory::zeros(rows.len(), count, "rows of a kernel matrix")?;
        self.gram.write(self.tiles.as_deref(), &sources, &self.sources, made.view_mut())?;
        // The last is the one that is needed, and nothing after it can take its slot.
        for (&row, values) in rows.iter().zip(made.as_slice().expect("contiguous").chunks(count)) {
            let slot = self.make_room(row, spared);
            self.values[slot * width..][..count].copy_from_slice(values);
        }
        Ok(())
    }

    /// Gives `row` a slot.
    fn make_room(&mut self, row: usize, spared: usize) -> usize {
        let slot = self.finished_slot(spared).or_else(|| self.fresh_slot()).unwrap_or_else(|| self.stale_slot(spared));
        if let Some(old) = self.slot_of.get_mut(std::mem::replace(&mut self.held[slot], row)) {
            *old = ABSENT;
        }
        (self.slot_of[row], self.is_recent[slot]) = (slot, true);
        slot
    }

    fn finished_slot(&mut self, spared: usize) -> Option<usize> {
        while self.values.len() > SMALL_CACHE {
            let row = self.finished.pop_front()?;
            if row != spared && self.has(row) {
                return Some(self.slot_of[row]);
            }
        }
        None
    }

    fn fresh_slot(&mut self) -> Option<usize> {
        let length = self.values.len() + self.width();
        (length <= self.values.capacity()).then(|| {
            self.values.resize(length, 0.0);
            self.held.push(ABSENT);
            self.is_recent.push(true);
            self.held.len() - 1
        })
    }

    fn stale_slot(&mut self, spared: usize) -> usize {
        self.evictions += 1;
        loop {
            self.hand = (self.hand + 1) % self.held.len();
            if !std::mem::take(&mut self.is_recent[self.hand]) && self.held[self.hand] != spared {
                return self.hand;
            }
        }
    }

    /// Whether the work that the other columns took in the last `steps` would pay for keeping only `kept`, whose rows
    /// must be made again once the others are back.
    pub fn repay_narrowing(&self, kept: usize, steps: usize) -> bool {
        // In units of one variable's share of a step.
        let (features, spare) = (self.gram.features() as f64, (self.sources.len() - kept) as f64);
        let entry = 3.0 + features / 8.0;
        let wasted = spare * (steps as f64 + entry * self.evictions as f64);
        let held = if self.whole.is_empty() { self.held.len() } else { self.sources.len() };
        // The others' residuals must then catch up too, which matters if rows are dear, or were free.
        let must_catch_up = self.batch > 1 || !self.whole.is_empty();
        let catching_up = if must_catch_up { spare * entry * held as f64 / 8.0 } else { 0.0 };
        wasted >= catching_up + kept as f64 * (entry * kept.min(held) as f64 + 4.0 * features)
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
        self.sources = sources;
        self.forget();
        Ok(())
    }

    fn forget(&mut self) {
        let count = self.sources.len();
        (self.slot_of, self.was_finished, self.hand, self.evictions) = (vec![ABSENT; count], vec![false; count], 0, 0);
        self.held.clear();
        self.is_recent.clear();
        self.finished.clear();
        self.whole = match self.gram {
            Gram::Matrix(matrix) if count == matrix.nrows() => matrix.to_slice().unwrap_or_default(),
            _ => &[],
        };
    }
}
