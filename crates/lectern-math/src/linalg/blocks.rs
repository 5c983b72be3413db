//! Spreads a pass over the rows of a tall matrix across threads.

use std::ops::Range;
use std::sync::OnceLock;

use ndarray::{ArrayViewMut2, Axis};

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
}

impl RowBlocks {
    pub fn new(rows: usize, block: usize, flops_per_row: usize) -> Self {
        let block = block.clamp(1, rows.max(1));
        let shares = (rows.saturating_mul(flops_per_row) / TASK_FLOPS).min(rows.div_ceil(block)).clamp(1, 32);
        Self { rows, block, shares: 1 << shares.ilog2() }
    }

    /// Limits the shares when each must keep `size` numbers, so that together they keep about 32 MB at most.
    pub fn keeping(self, size: usize) -> Self {
        Self { shares: self.shares.min(1 << ((4 << 20) / size.max(1)).max(1).ilog2()), ..self }
    }

    /// The most rows that a block has.
    pub fn height(self) -> usize {
        self.block
    }

    /// Folds each share's blocks into a state of its own, and returns the states in row order: one at least.
    pub fn fold<S: Send>(
        self,
        start: impl Fn() -> Result<S> + Sync,
        step: impl Fn(&mut S, Range<usize>) -> Result<()> + Sync,
    ) -> Result<Vec<S>> {
        let interrupt = monitor::interrupt();
        let share = |index: usize| {
            let (first, end) = (self.rows * index / self.shares, self.rows * (index + 1) / self.shares);
            let mut state = start()?;
            for row in (first..end).step_by(self.block) {
                interrupt.check()?;
                step(&mut state, row..end.min(row + self.block))?;
            }
            Ok(state)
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
        let interrupt = monitor::interrupt();
        let run = |(index, block): (usize, ArrayViewMut2<f64>)| {
            interrupt.check()?;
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
