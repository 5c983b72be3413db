//! What lies before each row: lags and moving windows.

use lectern_host::{Result, bail, memory, monitor};
use lectern_math::Array;

use crate::codes::filled;
use crate::column::{ABSENT, Values, numbers_of};
use crate::groups::{Summary, quantile};

/// The row so many `periods` before `row`, or [`ABSENT`] if that is not among the `count`.
pub(crate) fn earlier(row: usize, periods: i64, count: usize) -> usize {
    usize::try_from((row as i64).saturating_sub(periods)).ok().filter(|&row| row < count).unwrap_or(ABSENT)
}

impl Values {
    /// Moved down by some rows, or up if they are negative. The rows left behind are missing, or hold `filler`'s one cell.
    pub fn shifted(&self, periods: i64, filler: Option<&Self>) -> Result<Self> {
        let mut sources = memory::with_capacity(self.len(), "a column")?;
        sources.extend((0..self.len()).map(|row| earlier(row, periods, self.len())));
        let Some(filler) = filler else { return self.take_with_gaps(&sources) };
        if filler.kind() != self.kind() {
            bail!("a {} column cannot be filled with a {}", self.kind(), filler.kind());
        }
        sources.iter_mut().for_each(|source| *source = self.len().min(*source));
        Self::chained("value", &[self, filler])?.take(&sources)
    }
}

/// The rows up to each row, or around it.
#[derive(Clone, Copy, Debug)]
pub struct Window {
    size: usize,
    /// How many values a result needs.
    least: usize,
    centred: bool,
}

impl Window {
    pub fn new(size: usize, least: Option<usize>, centred: bool) -> Result<Self> {
        let least = least.unwrap_or(size);
        if size == 0 {
            bail!("a window needs at least one row");
        }
        if least > size {
            bail!("min_periods is {least}, but the window has only {size} rows");
        }
        Ok(Self { size, least, centred })
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The first row of a row's window, and the one after its last.
    #[inline]
    fn bounds(&self, row: usize, rows: usize) -> (usize, usize) {
        let end = (row + 1).saturating_add(if self.centred { (self.size - 1) / 2 } else { 0 });
        (end.saturating_sub(self.size), end.min(rows))
    }

    /// The summary of each row's window.
    pub fn summarise(&self, numbers: &Array, summary: Summary) -> Result<Array> {
        let numbers = &*numbers_of(numbers)?;
        let add = |a: f64, b: f64| a + b;
        let or_nan = |count: f64, x: f64| if count > 0.0 { x } else { f64::NAN };
        match summary {
            Summary::Sum => self.slide(numbers, 0.0, |x| x, add, |sum, _| sum),
            Summary::Mean => self.slide(numbers, 0.0, |x| x, add, |sum, count| sum / count),
            Summary::Min => self.slide(numbers, f64::INFINITY, |x| x, f64::min, |x, count| or_nan(count, x)),
            Summary::Max => self.slide(numbers, f64::NEG_INFINITY, |x| x, f64::max, |x, count| or_nan(count, x)),
            Summary::Variance { .. } | Summary::Deviation { .. } => {
                self.slide(numbers, [0.0; 3], |x| [1.0, x, x * 0.0], pooled, |[.., squares], count| summary.spread(squares, count))
            }
            Summary::Quantile(fraction) => self.quantiles(numbers, fraction),
            Summary::Count => {
                // pandas asks here for enough rows, with a value or not.
                let present: Vec<_> = numbers.iter().map(|x| f64::from(!x.is_nan())).collect();
                self.slide(&present, 0.0, |x| x, add, |sum, _| sum)
            }
            _ => bail!("a moving window has no such summary"; "it has mean, sum, std, var, median, quantile, min, max and count"),
        }
        .map(Array::from)
    }

    /// Joins each window from two parts, one built backwards and one forwards. Nothing is ever subtracted, so a huge
    /// value leaves no rounding behind once it has passed.
    fn slide<T: Copy>(
        &self,
        numbers: &[f64],
        empty: T,
        single: impl Fn(f64) -> T,
        join: impl Fn(T, T) -> T,
        finish: impl Fn(T, f64) -> f64,
    ) -> Result<Vec<f64>> {
        let with = |part: T, x: f64| if x.is_nan() { part } else { join(part, single(x)) };
        let mut results = memory::with_capacity(numbers.len(), "a column")?;
        // `older[k]` covers the k rows before `middle`, and `newer` those from there to `last`.
        let (mut older, mut newer) = (filled(self.size.min(numbers.len()) + 1, empty)?, empty);
        let (mut first, mut middle, mut last, mut count, interrupt) = (0, 0, 0, 0, monitor::interrupt());
        for row in 0..numbers.len() {
            let (start, end) = self.bounds(row, numbers.len());
            for &x in &numbers[last..end] {
                (newer, count) = (with(newer, x), count + usize::from(!x.is_nan()));
            }
            count -= numbers[first..start].iter().filter(|x| !x.is_nan()).count();
            (first, last) = (start, end);
            if start > middle {
                interrupt.check()?;
                for (at, &x) in numbers[start..end].iter().rev().enumerate() {
                    older[at + 1] = with(older[at], x);
                }
                (middle, newer) = (end, empty);
            }
            results.push(if count < self.least {
                f64::NAN
            } else {
                finish(join(older[middle - start], newer), count as f64)
            });
        }
        Ok(results)
    }

    fn quantiles(&self, numbers: &[f64], fraction: f64) -> Result<Vec<f64>> {
        let mut results = memory::with_capacity(numbers.len(), "a column")?;
        let mut sorted: Vec<f64> = memory::with_capacity(self.size.min(numbers.len()) + 1, "a window")?;
        let (mut first, mut last, interrupt) = (0, 0, monitor::interrupt());
        for row in 0..numbers.len() {
            let (start, end) = self.bounds(row, numbers.len());
            for &x in numbers[last..end].iter().filter(|x| !x.is_nan()) {
                interrupt.check()?;
                sorted.insert(sorted.partition_point(|&other| other < x), x);
            }
            for &x in numbers[first..start].iter().filter(|x| !x.is_nan()) {
                interrupt.check()?;
                sorted.remove(sorted.partition_point(|&other| other < x));
            }
            (first, last) = (start, end);
            let count = if sorted.len() < self.least { 0 } else { sorted.len() };
            results.push(quantile(count, fraction, |rank| [sorted[rank], sorted[(rank + 1).min(count - 1)]]));
        }
        Ok(results)
    }
}

/// The count, mean and sum of squared deviations of two samples together.
fn pooled(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    if a[0] == 0.0 || b[0] == 0.0 {
        return if a[0] == 0.0 { b } else { a };
    }
    let (count, gap) = (a[0] + b[0], b[1] - a[1]);
    let step = gap * (b[0] / count);
    [count, a[1] + step, a[2] + b[2] + gap * step * a[0]]
}
