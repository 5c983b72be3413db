//! Decides when OpenBLAS may use its own threads.
//!
//! Its thread count belongs to the whole process. It rests at one, so small calls and calls from rayon's workers
//! never wake its pool, and it is raised only during a large call that has the machine to itself.

use std::ffi::{CStr, c_char, c_int};
use std::sync::{Mutex, Once, PoisonError};

unsafe extern "C" {
    safe fn openblas_set_num_threads(count: c_int);
    safe fn openblas_get_config() -> *const c_char;
    safe fn openblas_get_corename() -> *const c_char;
}

/// Below this many operations, waking a thread costs more than it saves.
const THREADED_FLOPS: f64 = 4e6;

struct Claims {
    large_calls: usize,
    one_thread: usize,
}

static CLAIMS: Mutex<Claims> = Mutex::new(Claims { large_calls: 0, one_thread: 0 });

/// False while other threads fill the machine.
#[cfg(target_arch = "x86_64")]
pub(super) fn may_use_threads() -> bool {
    rayon::current_thread_index().is_none() && CLAIMS.lock().unwrap_or_else(PoisonError::into_inner).one_thread == 0
}

fn rest_at_one_thread() {
    static START: Once = Once::new();
    START.call_once(|| openblas_set_num_threads(1));
}

fn change_claims(change: impl FnOnce(&mut Claims)) {
    rest_at_one_thread();
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    change(&mut claims);
    let alone = claims.large_calls == 1 && claims.one_thread == 0;
    openblas_set_num_threads(if alone { crate::ulimit::blas_threads() as c_int } else { 1 });
}

/// Keeps OpenBLAS on one thread while it lives. Hold one while your own threads fill the machine.
#[derive(Debug)]
pub struct OneThread(());

impl OneThread {
    #[must_use]
    pub fn hold() -> Self {
        change_claims(|claims| claims.one_thread += 1);
        Self(())
    }
}

impl Drop for OneThread {
    fn drop(&mut self) {
        change_claims(|claims| claims.one_thread -= 1);
    }
}

/// Runs a call into OpenBLAS that costs about `flops` operations.
#[inline]
pub(super) fn run<T>(flops: f64, call: impl FnOnce() -> T) -> T {
    struct LargeCall;
    impl Drop for LargeCall {
        fn drop(&mut self) {
            change_claims(|claims| claims.large_calls -= 1);
        }
    }
    if flops < THREADED_FLOPS || rayon::current_thread_index().is_some() {
        rest_at_one_thread();
        return call();
    }
    change_claims(|claims| claims.large_calls += 1);
    let _claim = LargeCall;
    call()
}

/// Which OpenBLAS is loaded.
#[derive(Clone, Debug)]
pub struct BlasInfo {
    /// Its version and build options.
    pub config: String,
    /// The processor family whose routines it chose.
    pub core: String,
}

pub fn blas_info() -> BlasInfo {
    static BUFFER: Mutex<()> = Mutex::new(());
    let _only_reader = BUFFER.lock();
    // SAFETY: both return a terminated string in static memory, which only these calls rewrite.
    let text = |pointer| unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned();
    BlasInfo { config: text(openblas_get_config()), core: text(openblas_get_corename()) }
}
