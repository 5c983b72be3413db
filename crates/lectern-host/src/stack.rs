//! How deep a script may go.

pub use platform::*;

#[cfg(not(target_arch = "wasm32"))]
mod platform {
    /// Room for the deepest recursion that is allowed.
    pub const SIZE: usize = 256 << 20;
    /// What is kept free for one site's expression, and for a built-in that it calls.
    pub const RESERVE: usize = 48 << 20;
    /// Of lists and maps in one another. Copying and comparing them recurse, and this much fits in the reserve.
    pub const MAX_NESTING: usize = 20_000;
    pub const MAX_WRITTEN_NESTING: usize = 1000;

    /// Runs `work` on a stack of about [`SIZE`], which is mapped for it if the thread has less.
    pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
        stacker::maybe_grow(SIZE / 2, SIZE, work)
    }

    pub fn remaining() -> usize {
        stacker::remaining_stack().unwrap_or(0)
    }
}

/// A module keeps only part of each frame in its own memory. The rest is on the browser's stack, which cannot be
/// measured but fills in step. A Chromium worker's is the smallest, and ends after about 800 KiB of the module's.
#[cfg(target_arch = "wasm32")]
mod platform {
    /// As .cargo/config.toml tells the linker.
    pub const SIZE: usize = 8 << 20;
    pub const RESERVE: usize = SIZE - (640 << 10);
    pub const MAX_NESTING: usize = 300;
    pub const MAX_WRITTEN_NESTING: usize = 100;

    pub fn with_room<T>(work: impl FnOnce() -> T) -> T {
        work()
    }

    /// The stack comes first in memory, and grows down to address 0.
    pub fn remaining() -> usize {
        let marker = 0u8;
        (&raw const marker).addr()
    }
}
