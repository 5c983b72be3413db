//! Python's rules for positions and slices, for anything that has a length.

use crate::{Error, Result, bail};

/// `start:stop:step`, as written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Slice {
    pub start: Option<i64>,
    pub stop: Option<i64>,
    pub step: Option<i64>,
}

/// `len` positions, `step` apart, from `start` on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub start: usize,
    pub len: usize,
    pub step: isize,
}

impl Slice {
    /// The positions that this selects among `len`. Bounds past either end are clipped.
    pub fn resolve(self, len: usize) -> Result<Span> {
        let (len, step) = (len as i64, self.step.unwrap_or(1));
        if step == 0 {
            bail!("a slice cannot have a step of 0"; "leave the step out, or use -1 to go backwards");
        }
        let (low, high) = if step > 0 { (0, len) } else { (-1, len - 1) };
        let clip = |bound: i64| (if bound < 0 { bound + len } else { bound }).clamp(low, high);
        let (start, stop) = if step > 0 { (low, high) } else { (high, low) };
        let (start, stop) = (self.start.map_or(start, clip), self.stop.map_or(stop, clip));
        Ok(match (((stop - start) * step.signum()).max(0) as u64).div_ceil(step.unsigned_abs()) as usize {
            0 => Span::all(0),
            1 => Span::one(start as usize),
            len => Span { start: start as usize, len, step: step as isize },
        })
    }
}

impl Span {
    pub(super) fn all(len: usize) -> Self {
        Self { start: 0, len, step: 1 }
    }

    pub(super) fn one(start: usize) -> Self {
        Self { start, len: 1, step: 1 }
    }

    #[inline]
    pub(super) fn at(self, index: usize) -> usize {
        self.start.wrapping_add_signed(index as isize * self.step)
    }

    pub fn positions(self) -> impl ExactSizeIterator<Item = usize> + Clone {
        (0..self.len).map(move |index| self.at(index))
    }

    pub(super) fn to_ndarray(self) -> ndarray::Slice {
        let Some(last) = self.len.checked_sub(1).map(|index| self.at(index)) else { return (0..0).into() };
        ndarray::Slice::from(self.start.min(last)..=self.start.max(last)).step_by(self.step)
    }
}

/// Where `index` points among `len` things; a negative one counts from the end. `things` is a plural, such as "rows".
#[inline]
pub fn position(index: i64, len: usize, things: &str) -> Result<usize> {
    let position = if index < 0 { index + len as i64 } else { index }.cast_unsigned();
    if position < len as u64 { Ok(position as usize) } else { Err(out_of_range(index, len, things)) }
}

#[cold]
fn out_of_range(index: i64, len: usize, things: &str) -> Error {
    let error = Error::new(format!("index {index} is out of range for {len} {things}"));
    if len == 0 { error } else { error.hint(format!("positions run from 0 to {}, and -1 is the last", len - 1)) }
}
