//! Decides when faer may use threads: only in a large call that has the machine to itself.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use faer::Par;

use crate::lapack::THREADED_FLOPS;
use crate::ulimit;

static HOLDERS: AtomicUsize = AtomicUsize::new(0);

/// Keeps faer on one thread while it lives. Hold one while your own threads fill the machine.
#[derive(Debug)]
pub struct OneThread(());

impl OneThread {
    #[must_use]
    pub fn hold() -> Self {
        HOLDERS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for OneThread {
    fn drop(&mut self) {
        HOLDERS.fetch_sub(1, Relaxed);
    }
}

/// The threads for a call that costs about `flops` operations.
#[inline]
pub fn threads_for(flops: f64) -> Par {
    let is_worth_it = flops >= THREADED_FLOPS && HOLDERS.load(Relaxed) == 0 && rayon::current_thread_index().is_none();
    match if is_worth_it { ulimit::blas_threads() } else { 1 } {
        #[cfg(not(target_arch = "wasm32"))]
        count @ 2.. => {
            crate::parallel::start();
            Par::rayon(count)
        }
        _ => Par::Seq,
    }
}
