//! An allocator that hands a large buffer, just freed, to the next request of its size.
//!
//! The system clears every fresh page, which costs as much as an arithmetic pass over it. A formula on large arrays,
//! or a loop, frees and asks for the same size again and again.

#[cfg(not(target_arch = "wasm32"))]
use std::alloc::System;
use std::alloc::{GlobalAlloc, Layout};
use std::sync::{Mutex, PoisonError};

#[cfg(target_arch = "wasm32")]
use super::limits::Counted as System;

const LARGE: usize = 1 << 20;
const MOST_KEPT: usize = 4;

/// Install it with `#[global_allocator]`. Any other large request first frees what is kept, so peak memory does not grow.
#[derive(Clone, Copy, Debug)]
pub struct Recycler;

struct Block(*mut u8, Layout);

// SAFETY: nothing else points to a kept block.
unsafe impl Send for Block {}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the block came from `System` with this layout, and its user has freed it.
        unsafe { System.dealloc(self.0, self.1) }
    }
}

static KEPT: Mutex<[Option<Block>; MOST_KEPT]> = Mutex::new([const { None }; MOST_KEPT]);

fn with_kept<T>(work: impl FnOnce(&mut [Option<Block>; MOST_KEPT]) -> T) -> T {
    work(&mut KEPT.lock().unwrap_or_else(PoisonError::into_inner))
}

/// Frees the buffers that [`Recycler`] keeps. Call it before going idle.
pub fn release_kept() {
    drop(with_kept(std::mem::take));
}

#[inline]
fn before_fresh(size: usize) {
    super::meter::count(size);
    if size >= LARGE {
        release_kept();
    }
}

// SAFETY: every block comes from `System`, and a kept one is handed out once, for the very layout that it was made with.
unsafe impl GlobalAlloc for Recycler {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LARGE
            && let Some(block) =
                with_kept(|kept| kept.iter_mut().find_map(|slot| slot.take_if(|block| block.1 == layout)))
        {
            return std::mem::ManuallyDrop::new(block).0;
        }
        before_fresh(layout.size());
        unsafe { System.alloc(layout) }
    }

    #[inline]
    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let block = Block(pointer, layout);
        if layout.size() >= LARGE {
            drop(with_kept(|kept| {
                let place = kept.iter().position(Option::is_none).unwrap_or(MOST_KEPT - 1);
                kept[..=place].rotate_right(1);
                kept[0].replace(block)
            }));
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        before_fresh(layout.size());
        unsafe { System.alloc_zeroed(layout) }
    }

    #[inline]
    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        before_fresh(size);
        unsafe { System.realloc(pointer, layout, size) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kept_block_is_handed_out_once() {
        let layout = Layout::array::<f64>(LARGE + 1).unwrap();
        // SAFETY: each block is freed once, with its own layout.
        unsafe {
            let first = Recycler.alloc(layout);
            Recycler.dealloc(first, layout);
            let (again, other) = (Recycler.alloc(layout), Recycler.alloc(layout));
            assert_eq!(again, first);
            assert_ne!(other, first);
            Recycler.dealloc(again, layout);
            Recycler.dealloc(other, layout);
        }
        release_kept();
        assert!(with_kept(|kept| kept.iter().all(Option::is_none)));
    }
}
