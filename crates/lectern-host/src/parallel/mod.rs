//! Shares large jobs among threads. No thread starts until a job is large enough to need one.

#[expect(unsafe_code)]
mod helpers;

use std::num::NonZero;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::{Result, monitor};

/// The least work, in additions of numbers in memory, that repays waking a thread.
const THREADED_WORK: usize = 150_000;

/// How many threads may compute: those that the machine and the cgroup allow, or `LECTERN_THREADS` if that is fewer.
pub fn threads() -> usize {
    static THREADS: LazyLock<usize> = LazyLock::new(|| {
        let allowed = std::thread::available_parallelism().map_or(1, NonZero::get);
        let Some(setting) = std::env::var("LECTERN_THREADS").ok().filter(|text| !text.is_empty()) else {
            return allowed;
        };
        setting.trim().parse::<NonZero<usize>>().map(|asked| asked.get().min(allowed)).unwrap_or_else(|_| {
            monitor::warn(format!("LECTERN_THREADS={setting} is ignored: write a count, such as 2"));
            allowed
        })
    });
    static AFFORDABLE: LazyLock<usize> = LazyLock::new(|| crate::ulimit::affordable_threads(*THREADS));
    *AFFORDABLE
}

/// Gives rayon's pool [`threads`] threads. Call it before using rayon directly.
pub fn start() {
    static START: std::sync::Once = std::sync::Once::new();
    // This fails only if the program that embeds Lectern has built the pool already, and then that pool serves.
    START.call_once(|| drop(rayon::ThreadPoolBuilder::new().num_threads(threads()).build_global()));
}

/// Runs every task, on several threads if together they cost `work` additions or more than a thread does.
#[inline]
pub fn for_each<T>(work: usize, tasks: impl Iterator<Item = T> + Send, run: impl Fn(T) + Sync) {
    if work < THREADED_WORK || threads() == 1 {
        return tasks.for_each(run);
    }
    let tasks = Mutex::new(tasks);
    let next = || tasks.lock().unwrap_or_else(PoisonError::into_inner).next();
    helpers::share((threads() - 1).min(work / THREADED_WORK), &|| std::iter::from_fn(next).for_each(&run));
}

/// Like [`for_each`], but stops between tasks when the user interrupts.
#[inline]
pub fn try_for_each<T>(work: usize, mut tasks: impl Iterator<Item = T> + Send, run: impl Fn(T) + Sync) -> Result<()> {
    if work < THREADED_WORK {
        tasks.for_each(run);
        return Ok(());
    }
    let interrupt = monitor::interrupt();
    let mut outcome = Ok(());
    let until_interrupted = std::iter::from_fn(|| {
        outcome = outcome.clone().and_then(|()| interrupt.check());
        outcome.as_ref().ok().and_then(|()| tasks.next())
    });
    for_each(work, until_interrupted, run);
    outcome
}

/// The result of `run(0)`, `run(1)` and so on below `count`, in that order.
pub fn map<T: Send>(work: usize, count: usize, run: impl Fn(usize) -> T + Sync) -> Result<Vec<T>> {
    let mut results: Vec<Option<T>> = std::iter::repeat_with(|| None).take(count).collect();
    try_for_each(work, results.iter_mut().enumerate(), |(index, result)| *result = Some(run(index)))?;
    Ok(results.into_iter().flatten().collect())
}
