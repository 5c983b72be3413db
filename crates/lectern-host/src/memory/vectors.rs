//! Vectors that are checked before they grow.

use super::{check_items, on_huge_pages};
use crate::Result;

/// An empty vector with room for `count` items, if they fit.
#[inline]
pub fn with_capacity<T>(count: usize, what: &str) -> Result<Vec<T>> {
    check_items::<T>(count, 1, what)?;
    Ok(on_huge_pages(Vec::with_capacity(count)))
}

/// Makes room for `more` items, if they fit, growing by a quarter at least so that many calls take linear time.
#[inline]
pub fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if items.capacity() - items.len() < more {
        let extra = more.max(items.len() / 4);
        check_items::<T>(extra, 1, what)?;
        items.reserve_exact(extra);
    }
    Ok(())
}
