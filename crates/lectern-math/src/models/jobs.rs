//! Runs the fits of a validation on every core, with the outcome that they would have one after another.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Model, Sample};
use crate::lapack::OneThread;
use crate::{Result, memory, monitor, parallel};
use lectern_host::ErrorKind;

/// About what one job costs.
#[derive(Clone, Copy)]
pub(crate) struct Jobs {
    rows: usize,
    /// The numbers that it holds for each row.
    width: usize,
    stay_on_thread: bool,
}

/// A job that holds this many numbers keeps every core busy by itself.
const LARGE: usize = 1 << 23;

impl Jobs {
    /// Jobs that each work on a few copies of the sample.
    pub fn of(sample: &Sample) -> Self {
        Self { rows: sample.x.rows(), width: 4 * (sample.x.columns() + 1), stay_on_thread: false }
    }

    /// Jobs that each fit one of `models`.
    pub fn fitting(models: &[Model], sample: &Sample) -> Self {
        let (usual, holds_pairs) = (Self::of(sample), models.iter().any(|model| model.abilities().holds_kernel_matrix));
        let width = usual.width + 4 * usual.rows * usize::from(holds_pairs);
        Self { width, ..usual }.staying_if(models.iter().any(Model::stays_on_thread))
    }

    pub fn staying_if(self, stays: bool) -> Self {
        Self { stay_on_thread: self.stay_on_thread || stays, ..self }
    }

    fn run_together(self, count: usize) -> bool {
        let at_once = count.min(parallel::threads());
        let leaves_cores_idle = at_once < parallel::threads() && self.rows.saturating_mul(self.width) >= LARGE;
        !self.stay_on_thread
            && at_once > 1
            && !leaves_cores_idle
            && memory::check(at_once * self.rows, self.width, "").is_ok()
    }
}

/// The results of `job(0)`, `job(1)` and so on, or the error of the first that fails. Each kind of warning is given
/// once, in that order too.
pub(crate) fn run<T: Send>(
    task: &str,
    count: usize,
    jobs: Jobs,
    job: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    memory::check_items::<Outcome<T>>(count, 1, "the results")?;
    let mut outcomes: Vec<Outcome<T>> = std::iter::repeat_with(|| None).take(count).collect();
    if jobs.run_together(count) {
        together(task, jobs, &mut outcomes, &job);
    }
    monitor::as_one_job(task, |report| {
        let finish = |(index, outcome): (usize, Outcome<T>)| {
            let was_run = outcome.is_some();
            let (result, warnings) = outcome.unwrap_or_else(|| (job(index), Vec::new()));
            warnings.into_iter().for_each(monitor::warn);
            let result = result?;
            if !was_run || index + 1 == count {
                report(index + 1, count)?;
            }
            Ok(result)
        };
        outcomes.into_iter().enumerate().map(finish).collect()
    })
}

/// A job's result and warnings, once it has run.
type Outcome<T> = Option<(Result<T>, Vec<String>)>;

/// Starts no job after a failure. One that ran out of memory among the others is left to run alone.
fn together<T: Send>(task: &str, jobs: Jobs, outcomes: &mut [Outcome<T>], job: &(impl Fn(usize) -> Result<T> + Sync)) {
    let (count, interrupt, _blas) = (outcomes.len(), monitor::interrupt(), OneThread::hold());
    let (first_failure, done) = (AtomicUsize::new(usize::MAX), AtomicUsize::new(0));
    let work = count.saturating_mul(20_000 + 10 * jobs.rows.saturating_mul(jobs.width).min(LARGE));
    let waiting = outcomes.iter_mut().enumerate().take_while(|(index, _)| *index < first_failure.load(Relaxed));
    parallel::for_each(work, waiting, |(index, outcome)| {
        let (result, warnings) =
            interrupt.watch(|| monitor::with_warnings(|| interrupt.check().and_then(|()| job(index))));
        if result.is_err() {
            first_failure.fetch_min(index, Relaxed);
        }
        if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::OutOfMemory) {
            *outcome = Some((result, warnings));
        }
        // Only the caller's thread has a monitor to show this on. The next job notices an interrupt.
        monitor::progress(task, done.fetch_add(1, Relaxed), count).ok();
    });
}
