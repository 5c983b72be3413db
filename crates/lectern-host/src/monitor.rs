//! How long computations talk to whoever started them: warnings, progress and interruption.

use std::cell::RefCell;
use std::collections::HashSet;
use std::rc::Rc;

pub use crate::interrupt::Interrupt;
use crate::{Result, interrupt};

/// Listens to the computations of one thread. Without one, warnings go to stderr.
pub trait Monitor {
    fn warn(&self, message: &str);
    /// `done` of `total` steps of `task` are finished. The monitor decides whether that is worth showing.
    fn progress(&self, task: &str, done: usize, total: usize);
    fn interrupt(&self) -> Interrupt;
}

thread_local! {
    static CURRENT: RefCell<Option<Rc<dyn Monitor>>> = const { RefCell::new(None) };
}

/// Runs `work` with `monitor` listening to this thread.
pub fn with_monitor<T>(monitor: Rc<dyn Monitor>, work: impl FnOnce() -> T) -> T {
    struct Restore(Option<Rc<dyn Monitor>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0.take());
        }
    }
    let interrupt = monitor.interrupt();
    let _restore = Restore(CURRENT.replace(Some(monitor)));
    interrupt.watch(work)
}

fn current() -> Option<Rc<dyn Monitor>> {
    CURRENT.with_borrow(Clone::clone)
}

pub fn warn(message: impl AsRef<str>) {
    warn_through(current().as_deref(), message.as_ref());
}

fn warn_through(monitor: Option<&dyn Monitor>, message: &str) {
    match monitor {
        Some(monitor) => monitor.warn(message),
        None => eprintln!("warning: {message}"),
    }
}

/// Reports a finished step, and fails if the user has asked to stop.
pub fn progress(task: &str, done: usize, total: usize) -> Result<()> {
    progress_through(current().as_deref(), task, done, total)
}

fn progress_through(monitor: Option<&dyn Monitor>, task: &str, done: usize, total: usize) -> Result<()> {
    monitor.inspect(|monitor| monitor.progress(task, done, total));
    interrupt::check()
}

/// This thread's interrupt flag. Fetch it once before a loop; worker threads may share it.
pub fn interrupt() -> Interrupt {
    interrupt::watched()
}

/// The warnings given so far, so that a loop gives each only once.
#[derive(Debug, Default)]
pub struct Warned(RefCell<HashSet<(usize, String)>>);

impl Warned {
    /// Notes a warning, and says whether it is the first of its kind from `place`.
    pub fn is_first(&self, place: usize, message: &str) -> bool {
        // Warnings that differ only in their numbers, such as 0.5 and 1e-3, are of one kind.
        let kind = message.chars().filter(|&letter| letter.is_alphabetic() && letter != 'e').collect();
        self.0.borrow_mut().insert((place, kind))
    }

    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

/// Stands between the steps of a job and the monitor of the whole.
struct Job {
    outer: Option<Rc<dyn Monitor>>,
    passes_progress: bool,
    warned: Warned,
}

impl Monitor for Job {
    fn warn(&self, message: &str) {
        if self.warned.is_first(0, message) {
            warn_through(self.outer.as_deref(), message);
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        if let Some(outer) = self.outer.as_ref().filter(|_| self.passes_progress) {
            outer.progress(task, done, total);
        }
    }

    fn interrupt(&self) -> Interrupt {
        interrupt()
    }
}

/// Runs `work`, passing on only the first warning of each kind.
pub fn warning_once<T>(work: impl FnOnce() -> T) -> T {
    with_monitor(Rc::new(Job { outer: current(), passes_progress: true, warned: Warned::default() }), work)
}

/// Like [`warning_once`], for a job of many steps. Their progress is hidden, and `work` reports that of the whole.
pub fn as_one_job<T>(task: &str, work: impl FnOnce(&dyn Fn(usize, usize) -> Result<()>) -> T) -> T {
    let outer = current();
    let report = |done, total| progress_through(outer.as_deref(), task, done, total);
    let job = Job { outer: outer.clone(), passes_progress: false, warned: Warned::default() };
    with_monitor(Rc::new(job), || work(&report))
}

/// Runs `work`, and returns its result with the warnings that it gave.
pub fn with_warnings<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    struct Listener(RefCell<Vec<String>>);
    impl Monitor for Listener {
        fn warn(&self, message: &str) {
            self.0.borrow_mut().push(message.to_owned());
        }
        fn progress(&self, _: &str, _: usize, _: usize) {}
        fn interrupt(&self) -> Interrupt {
            interrupt()
        }
    }
    let listener = Rc::new(Listener(RefCell::default()));
    (with_monitor(listener.clone(), work), listener.0.take())
}
