//! Checks the size of an allocation before making it.

#[cfg_attr(target_arch = "wasm32", path = "browser.rs")]
mod limits;
mod meter;
#[expect(unsafe_code)]
mod recycler;
mod room;
mod vectors;

use std::cell::Cell;

#[cfg(not(target_arch = "wasm32"))]
pub use limits::parse_size;
pub use limits::room;
pub use meter::{forgive, poll};
pub use recycler::{Recycler, release_kept};
pub use room::Room;
pub use vectors::{reserve, with_capacity};

pub use crate::system::{on_huge_pages, tune_heap};
use crate::{Error, ErrorKind, Result, system};

/// The bytes in one of Linux's huge pages.
pub const HUGE_PAGE: usize = 2 << 20;

/// The most that a thread allocates between two looks at the memory in use.
const LARGEST_CREDIT: usize = 256 << 20;
const SMALL_REQUEST: f64 = (1 << 20) as f64;

thread_local! {
    /// Bytes that may be allocated before the next look. Small requests add up, so many of them are caught too.
    static CREDIT: Cell<usize> = const { Cell::new(1 << 20) };
}

/// Fails unless `rows × columns` numbers fit in memory. `what` names them, as in "a kernel matrix".
#[inline]
pub fn check(rows: usize, columns: usize, what: &str) -> Result<()> {
    check_items::<f64>(rows, columns, what)
}

/// Fails unless `bytes` more fit in memory. `what` names them, as in "a string".
#[inline]
pub fn check_bytes(bytes: usize, what: &str) -> Result<()> {
    if spend(bytes) { Ok(()) } else { look(bytes as f64, &|| what.to_owned()).map(drop) }
}

/// Fails unless `rows × columns` items of type `T` fit in memory.
#[inline]
pub fn check_items<T>(rows: usize, columns: usize, what: &str) -> Result<()> {
    // An empty matrix counts by its other side, which loops and reductions still walk.
    if spend(rows.max(1).saturating_mul(columns.max(1)).saturating_mul(size_of::<T>())) {
        return Ok(());
    }
    look(rows.max(1) as f64 * columns.max(1) as f64 * size_of::<T>() as f64, &|| match (rows, columns) {
        (1, count) | (count, 1) => format!("{what} of {count} values"),
        _ => format!("{what} of {rows} × {columns}"),
    })
    .map(drop)
}

#[inline]
fn spend(bytes: usize) -> bool {
    CREDIT.get().checked_sub(bytes).map(|left| CREDIT.set(left)).is_some()
}

/// The bytes that will be free after the request.
#[cold]
fn look(bytes: f64, what: &dyn Fn() -> String) -> Result<usize> {
    let mut room = room();
    if bytes > room.free as f64 {
        release_kept();
        system::return_freed_memory();
        room = limits::room();
        // `ulimit` counts what is mapped, so it would refuse everything once many small values had been freed.
        if room.set_by == "ulimit" && bytes <= SMALL_REQUEST {
            room.free += system::reusable_heap().saturating_sub(room.limit / 4).min(8 * SMALL_REQUEST as usize);
        }
    }
    if bytes > room.free as f64 {
        // Enough of the reserve for the script to look at its variables and free one.
        CREDIT.set((room.unused / 64).min(1 << 20));
        let (needed, free, limit) = (size_text(bytes), size_text(room.free as f64), size_text(room.limit as f64));
        let message = format!(
            "{} needs {needed} of memory, and {free} is free of the {limit} that {} allows",
            what(),
            room.set_by
        );
        return Err(Error::of_kind(ErrorKind::OutOfMemory, message)
            .hint("use smaller sizes, or free a large variable by setting it to ()"));
    }
    let left = room.free - bytes as usize;
    CREDIT.set((left / 8).min(LARGEST_CREDIT));
    Ok(left)
}

/// A number of bytes as people say it: `7.28 TiB`.
pub fn size_text(bytes: f64) -> String {
    const UNITS: [&str; 7] = ["bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let power = ((bytes.max(1.0).log2() / 10.0) as usize).min(UNITS.len() - 1);
    let amount = bytes / 1024f64.powi(power as i32);
    match amount {
        1e4.. => format!("{amount:.1e} {}", UNITS[power]),
        ..100.0 if power > 0 => format!("{amount:.*} {}", if amount < 10.0 { 2 } else { 1 }, UNITS[power]),
        _ => format!("{amount:.0} {}", UNITS[power]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_gives_the_size_asked_for() {
        let message = check(1_000_000, 1_000_000, "a matrix").unwrap_err().to_string();
        assert!(message.starts_with("a matrix of 1000000 × 1000000 needs 7.28 TiB of memory"), "{message}");
        assert!(check(usize::MAX, usize::MAX, "a matrix").is_err());
        assert!(check(usize::MAX, 0, "a matrix").is_err());
        assert_eq!(check_bytes(usize::MAX, "a string").unwrap_err().kind(), ErrorKind::OutOfMemory);
        assert_eq!(check(3, 2, "a matrix"), Ok(()));
    }
}
