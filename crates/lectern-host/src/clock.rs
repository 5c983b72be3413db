//! The clock that timings and progress bars read.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;
#[cfg(not(target_arch = "wasm32"))]
pub use std::time::{Instant, SystemTime};

#[cfg(target_arch = "wasm32")]
pub use web_time::{Instant, SystemTime};

pub fn sleep(time: Duration) {
    if cfg!(target_arch = "wasm32") {
        // A worker that shares no memory has no way to wait.
        let start = Instant::now();
        while start.elapsed() < time {}
    } else {
        std::thread::sleep(time);
    }
}

/// A number that differs from call to call and from run to run.
pub fn entropy() -> u64 {
    // In a browser, the hasher's keys start the same every time.
    RandomState::new().hash_one(SystemTime::now())
}
