//! Spreads a pass over the rows of a tall matrix across threads.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use ndarray::{Array2, ArrayViewMut2, Axis};

use crate::lapack::OneThread;
use crate::{Result, monitor, parallel};

/// The least work, in operations, that is worth a task of its own.
const TASK_FLOPS: usize = 2_000_000;

/// How to cut `rows` rows into blocks, and the blocks into shares for threads.
/// The cut depends on the sizes alone, so results do not depend on the number of threads.
#[derive(Clone, Copy)]
pub(crate) struct RowBlocks {
    rows: usize,
    block: usize,
    shares: usize,
    is_long: bool,
}

impl RowBlocks {
    pub fn new(rows: usize, block: usize, flops_per_row: usize) -> Self {
        let block = block.clamp(1, rows.max(1));
        let flops = rows.saturating_mul(flops_per_row);
        let shares = (flops / TASK_FLOPS).min(rows.div_ceil(block)).clamp(1, 32);
        Self { rows, block, shares: 1 << shares.ilog2(), is_long: flops / TASK_FLOPS > 5000 }
    }

    /// Limits the shares when each must keep `size` numbers: together they keep about 32 MB at most, and each has
    /// enough rows to repay making its own.
    pub fn keeping(self, size: usize) -> Self {
        let most = ((4 << 20) / size.max(1)).min((self.rows / (8 * size.isqrt()).max(1)).max(2));
        Self { shares: self.shares.min(1 << most.max(1).ilog2()), ..self }
    }

    /// The most rows that a block has.
    pub fn height(self) -> usize {
        self.block
    }

    /// A function to call with each block's rows as it begins. It fails if the user has asked to stop.
    /// Only the caller's own thread has a monitor to show progress on, but it counts the rows of all.
    fn watch(self) -> impl Fn(usize) -> Result<()> + Sync {
        /// Ends the task on the caller's thread, whichever thread took the last block.
        struct Task(Option<usize>);
        impl Task {
            fn report(&self, done: usize) -> Result<()> {
                self.0.map_or(Ok(()), |rows| monitor::progress("computing", done.min(rows), rows))
            }
        }
        impl Drop for Task {
            fn drop(&mut self) {
                self.report(usize::MAX).ok();
            }
        }
        let (interrupt, begun, task) =
            (monitor::interrupt(), AtomicUsize::new(0), Task(self.is_long.then_some(self.rows)));
        move |rows| interrupt.check().and_then(|()| task.report(begun.fetch_add(rows, Ordering::Relaxed)))
    }

    /// Folds each share's blocks into a state of its own, and returns the states in row order: one at least.
    pub fn fold<S: Send>(
        self,
        start: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, Range<usize>) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        self.each_share(start, step, |_, state| state)
    }

    /// Like [`Self::fold`], for a sum and the room to work it out in. The shares' sums are added in row order as they
    /// end, and later shares reuse their memory, since fresh pages cost as much as a tenth of the work.
    pub fn sum<S: Send>(
        self,
        start: impl Fn() -> Result<(Array2<f64>, S)> + Sync,
        step: impl Fn(&mut (Array2<f64>, S), Range<usize>) -> Result<()> + Sync,
    ) -> Result<Array2<f64>> {
        let (spare, progress) = (Mutex::new(Vec::new()), Mutex::new((None, 0, BTreeMap::new())));
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = || {
            let Some(mut state): Option<(Array2<f64>, S)> = spare().pop() else { return start() };
            state.0.fill(0.0);
            Ok(state)
        };
        self.each_share(reused, step, |index, state| {
            let (total, added, waiting) = &mut *progress.lock().unwrap_or_else(PoisonError::into_inner);
            waiting.insert(index, state);
            while let Some(state) = waiting.remove(added) {
                *added += 1;
                let Some(total) = total else {
                    *total = Some(state.0);
                    continue;
                };
                *total += &state.0;
                spare().push(state);
            }
        })?;
        Ok(progress.into_inner().unwrap_or_else(PoisonError::into_inner).0.expect("there is a share"))
    }

    /// Gives `finish(index, state)` of each share.
    fn each_share<S, T: Send>(
        self,
        start: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, Range<usize>) -> Result<()> + Sync,
        finish: impl Fn(usize, S) -> T + Sync,
    ) -> Result<Vec<T>> {
        let begin = self.watch();
        let share = |index: usize| {
            let (first, end) = (self.rows * index / self.shares, self.rows * (index + 1) / self.shares);
            let mut state = start()?;
            for row in (first..end).step_by(self.block) {
                let rows = row..end.min(row + self.block);
                begin(rows.len())?;
                step(&mut state, rows)?;
            }
            Ok(finish(index, state))
        };
        if self.shares == 1 {
            return Ok(vec![share(0)?]);
        }
        let _blas = OneThread::hold();
        parallel::map(self.shares * TASK_FLOPS, self.shares, share)?.into_iter().collect()
    }

    /// Lets `step` write each block of the rows of `out`.
    pub fn fill(
        self,
        mut out: ArrayViewMut2<f64>,
        step: impl Fn(Range<usize>, ArrayViewMut2<f64>) -> Result<()> + Sync,
    ) -> Result<()> {
        let begin = self.watch();
        let run = |(index, block): (usize, ArrayViewMut2<f64>)| {
            begin(block.nrows())?;
            step(index * self.block..index * self.block + block.nrows(), block)
        };
        if out.is_empty() {
            return Ok(());
        }
        let mut blocks = out.axis_chunks_iter_mut(Axis(0), self.block).enumerate();
        if self.shares == 1 {
            return blocks.try_for_each(run);
        }
        let (_blas, failure) = (OneThread::hold(), OnceLock::new());
        parallel::try_for_each(self.shares * TASK_FLOPS, blocks, |block| {
            if let Err(error) = run(block) {
                failure.get_or_init(|| error);
            }
        })?;
        failure.into_inner().map_or(Ok(()), Err)
    }
}
