//! The limit on memory in a browser, which neither tells how much is free nor takes any back.

#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::Room;

/// A quarter of what a module can address. The rest is for gaps in the heap, and for a vector that doubles.
const LIMIT: usize = 1 << 30;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

/// Measures what [`Recycler`](super::Recycler) has handed out against the limit.
pub fn room() -> Room {
    Room::new(LIMIT, IN_USE.load(Relaxed), "the browser")
}

/// The module's allocator, with a count of the bytes in use.
pub(super) struct Counted;

/// Counts a block that now has `new` bytes and had `old`. A refusal ends the module in any case, and a panic, which
/// cannot unwind here, says why.
#[inline]
fn counted(block: *mut u8, old: usize, new: usize) -> *mut u8 {
    assert!(!block.is_null(), "the browser has no more memory to give");
    IN_USE.store(IN_USE.load(Relaxed) - old + new, Relaxed);
    block
}

// SAFETY: each call goes to `System` as it came.
unsafe impl GlobalAlloc for Counted {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc_zeroed(layout) }, 0, layout.size())
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        counted(unsafe { System.realloc(pointer, layout, size) }, layout.size(), size)
    }
}
