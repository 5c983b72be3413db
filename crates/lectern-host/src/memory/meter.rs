//! Notices memory that was taken without a check, such as by Rhai's library.

use std::cell::Cell;

use super::{LARGEST_CREDIT, look};
use crate::Result;

/// Enough for a cell that frees a variable, even when nothing else is left.
const SMALLEST_ALLOWANCE: isize = 1 << 20;

thread_local! {
    /// Bytes that [`Recycler`](super::Recycler) may hand out before the next look.
    static ALLOWANCE: Cell<isize> = const { Cell::new(SMALLEST_ALLOWANCE) };
}

#[inline(always)]
pub(super) fn count(bytes: usize) {
    ALLOWANCE.set(ALLOWANCE.get().saturating_sub_unsigned(bytes));
}

/// Fails once the memory in use has passed its limit. It is cheap enough for every round of a loop.
#[inline(always)]
pub fn poll() -> Result<()> {
    if ALLOWANCE.get() >= 0 { Ok(()) } else { measure() }
}

/// Lets new work start without a look, since it may be what frees the memory.
pub fn forgive() {
    ALLOWANCE.set(SMALLEST_ALLOWANCE);
}

#[cold]
fn measure() -> Result<()> {
    let free = look(SMALLEST_ALLOWANCE as f64, &|| "going on".to_owned());
    ALLOWANCE.set(SMALLEST_ALLOWANCE.max(free.as_ref().map_or(0, |free| (free / 8).min(LARGEST_CREDIT)) as isize));
    free.map(drop)
}
