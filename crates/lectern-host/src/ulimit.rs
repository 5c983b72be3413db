//! Keeps threads within `ulimit -v`, `-d` and `-u`, and a cgroup's limit on tasks.
//!
//! OpenBLAS waits for ever for a buffer or a thread that it cannot have, so it must never ask for one.

use std::sync::{LazyLock, RwLock};
use std::thread;

use crate::parallel;
pub use crate::system::address_space;

/// What a further thread may map: an OpenBLAS buffer of 128 MiB and a stack, in its pool and again in rayon's.
#[cfg(not(target_arch = "wasm32"))]
const MAPPED_BY_THREAD: usize = 280 << 20;
/// So that threads leave most of a limit to the data.
const LIMIT_PER_THREAD: usize = 2 << 30;
/// OpenBLAS, rayon and a sweep each start their own.
const POOLS: usize = 3;

/// How many of `count` more threads can run at once. Other processes share the limits, so only a trial tells.
pub fn startable_threads(count: usize) -> usize {
    let gate = RwLock::new(());
    thread::scope(|scope| {
        let closed = gate.write();
        let start = |_| thread::Builder::new().stack_size(64 << 10).spawn_scoped(scope, || drop(gate.read())).ok();
        let waiting: Vec<_> = (0..count).map_while(start).collect();
        drop(closed);
        waiting.into_iter().flat_map(thread::ScopedJoinHandle::join).count()
    })
}

fn threads_within(address_space: usize) -> usize {
    1 + address_space / LIMIT_PER_THREAD
}

/// As many of `wanted` threads as the limits leave room for, and one at least.
pub(crate) fn affordable_threads(wanted: usize) -> usize {
    match address_space().map_or(wanted, |limit| wanted.min(threads_within(limit))) {
        1 => 1,
        count => (startable_threads(POOLS * count) / POOLS).max(1),
    }
}

/// The address space that data must leave for the buffers of threads yet to start.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn held_for_threads() -> usize {
    address_space().map_or(0, |_| (parallel::threads() - 1) * MAPPED_BY_THREAD)
}

/// How many threads OpenBLAS may use. Ask just before it starts them, since what was free earlier may be taken.
pub fn blas_threads() -> usize {
    // Half of those tried, because a thread still counts for a moment after it is joined.
    static COUNT: LazyLock<usize> = LazyLock::new(|| 1 + startable_threads(2 * (parallel::threads() - 1)) / 2);
    *COUNT
}
