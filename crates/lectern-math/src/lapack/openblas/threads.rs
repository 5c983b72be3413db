//! Decides when OpenBLAS may use its own threads.
//!
//! Its thread count rests at one, so small calls and calls from rayon's workers never wake its threads. It is raised
//! only during a large call that has the machine to itself.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::sync::{Mutex, Once, PoisonError};

use super::library::{THREADING, Threading};
use crate::lapack::THREADED_FLOPS;

unsafe extern "C" {
    safe fn openblas_set_num_threads(count: c_int);
}

struct Claims {
    large_calls: usize,
    one_thread: usize,
}

/// Gives the count of threads that a large call may now use.
fn change_claims(change: impl FnOnce(&mut Claims)) -> c_int {
    static CLAIMS: Mutex<Claims> = Mutex::new(Claims { large_calls: 0, one_thread: 0 });
    let mut claims = CLAIMS.lock().unwrap_or_else(PoisonError::into_inner);
    change(&mut claims);
    let alone = claims.large_calls == 1 && claims.one_thread == 0;
    let count = if alone { crate::ulimit::blas_threads() as c_int } else { 1 };
    if matches!(*THREADING, Threading::Pool) {
        openblas_set_num_threads(count);
    }
    count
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

/// Holds the count of threads that the call was granted.
struct LargeCall(c_int);

impl LargeCall {
    #[inline]
    fn claim(flops: f64) -> Option<Self> {
        let is_large = flops >= THREADED_FLOPS && rayon::current_thread_index().is_none();
        is_large.then(|| Self(change_claims(|claims| claims.large_calls += 1)))
    }
}

impl Drop for LargeCall {
    fn drop(&mut self) {
        change_claims(|claims| claims.large_calls -= 1);
    }
}

/// Runs a call into OpenBLAS that costs about `flops` operations.
#[inline]
pub(super) fn run<T>(flops: f64, call: impl FnOnce() -> T) -> T {
    match *THREADING {
        Threading::Serial { locks } => {
            static TURN: Mutex<()> = Mutex::new(());
            let _turn = (!locks).then(|| TURN.lock());
            call()
        }
        Threading::Pool => {
            static REST_AT_ONE_THREAD: Once = Once::new();
            REST_AT_ONE_THREAD.call_once(|| _ = change_claims(|_| {}));
            let _claim = LargeCall::claim(flops);
            call()
        }
        Threading::OpenMp(set_own_count) => {
            let claim = LargeCall::claim(flops);
            set_own_count(claim.as_ref().map_or(1, |claim| claim.0));
            let result = call();
            set_own_count(1);
            result
        }
    }
}
