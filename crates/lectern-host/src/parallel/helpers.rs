//! Threads that join in the caller's job.
//!
//! Waking a thread can take longer than a whole pass over an array. So the caller starts at once and never waits for a
//! helper that is late, and a helper stays awake for a moment, since one array operation is usually followed by another.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError, RwLock, TryLockError};
use std::time::Duration;

use crate::clock::Instant;

const STAY_AWAKE: Duration = Duration::from_millis(1);

type Job<'a> = &'a (dyn Fn() + Sync);

/// Held by the one caller that has the helpers.
static CALLER: Mutex<()> = Mutex::new(());
/// A helper holds a read lock for as long as it runs the job.
static JOB: RwLock<Option<Job<'static>>> = RwLock::new(None);
static JOBS_POSTED: AtomicUsize = AtomicUsize::new(0);
static AWAKE: AtomicUsize = AtomicUsize::new(0);
static PANICKED: AtomicBool = AtomicBool::new(false);

/// Runs `job` here and on any helpers that come in time, waking up to `count`. Each run must take whatever work is left.
pub(super) fn share(count: usize, job: Job) {
    let _caller = match CALLER.try_lock() {
        Ok(caller) => caller,
        Err(TryLockError::Poisoned(caller)) => caller.into_inner(),
        Err(TryLockError::WouldBlock) => return job(),
    };
    PANICKED.store(false, SeqCst);
    let posting = Posting::new(job);
    super::start();
    for _ in AWAKE.load(SeqCst)..count {
        AWAKE.fetch_add(1, SeqCst);
        rayon::spawn(help);
    }
    job();
    drop(posting);
    assert!(!PANICKED.load(SeqCst), "a worker thread panicked");
}

/// Offers a job to the helpers for as long as it lives.
struct Posting;

impl Posting {
    fn new(job: Job) -> Self {
        // SAFETY: `share` drops the posting before its job's borrow ends, even in a panic. Dropping it takes the
        // write lock, so no helper is then running the job, and none can find it later.
        let job = unsafe { std::mem::transmute::<Job, Job<'static>>(job) };
        *JOB.write().unwrap_or_else(PoisonError::into_inner) = Some(job);
        JOBS_POSTED.fetch_add(1, SeqCst);
        Self
    }
}

impl Drop for Posting {
    fn drop(&mut self) {
        let start = Instant::now();
        let mut slot = loop {
            match JOB.try_write() {
                Ok(slot) => break slot,
                Err(_) if start.elapsed() < STAY_AWAKE => std::thread::yield_now(),
                Err(_) => break JOB.write().unwrap_or_else(PoisonError::into_inner),
            }
        };
        *slot = None;
    }
}

fn help() {
    let (mut seen, mut last_busy) = (0, Instant::now());
    while last_busy.elapsed() < STAY_AWAKE {
        let posted = JOBS_POSTED.load(SeqCst);
        if posted != seen {
            seen = posted;
            let slot = JOB.read().unwrap_or_else(PoisonError::into_inner);
            if slot.is_some_and(|job| catch_unwind(AssertUnwindSafe(job)).is_err()) {
                PANICKED.store(true, SeqCst);
            }
            last_busy = Instant::now();
        } else if rayon::yield_now() != Some(rayon::Yield::Executed) {
            std::thread::yield_now();
        }
    }
    AWAKE.fetch_sub(1, SeqCst);
}
