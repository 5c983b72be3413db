//! How long computations talk to whoever started them: warnings, progress and interruption.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// A request to stop, shared between threads.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(pub Arc<AtomicBool>);

impl Interrupt {
    pub fn raise(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    pub fn clear(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    #[inline]
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::new("interrupted")) } else { Ok(()) }
    }
}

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
    let _restore = Restore(CURRENT.replace(Some(monitor)));
    work()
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
    let Some(monitor) = monitor else { return Ok(()) };
    monitor.progress(task, done, total);
    monitor.interrupt().check()
}

/// This thread's interrupt flag. Fetch it once before a loop; worker threads may share it.
pub fn interrupt() -> Interrupt {
    current().map(|monitor| monitor.interrupt()).unwrap_or_default()
}

/// Stands between the steps of a job and the monitor of the whole.
struct Filter {
    outer: Option<Rc<dyn Monitor>>,
    passes_progress: bool,
    said: RefCell<Vec<String>>,
}

impl Monitor for Filter {
    fn warn(&self, message: &str) {
        // Warnings that differ only in their numbers, such as 0.5 and 1e-3, are of one kind.
        let kind: String = message.chars().filter(|&letter| letter.is_alphabetic() && letter != 'e').collect();
        if !self.said.borrow().contains(&kind) {
            self.said.borrow_mut().push(kind);
            warn_through(self.outer.as_deref(), message);
        }
    }

    fn progress(&self, task: &str, done: usize, total: usize) {
        if let Some(outer) = self.outer.as_ref().filter(|_| self.passes_progress) {
            outer.progress(task, done, total);
        }
    }

    fn interrupt(&self) -> Interrupt {
        self.outer.as_ref().map(|outer| outer.interrupt()).unwrap_or_default()
    }
}

/// Runs `work`, passing on only the first warning of each kind.
pub(crate) fn warning_once<T>(work: impl FnOnce() -> T) -> T {
    with_monitor(Rc::new(Filter { outer: current(), passes_progress: true, said: RefCell::default() }), work)
}

/// Like [`warning_once`], for a job of many steps. Their progress is hidden, and `work` reports that of the whole.
pub(crate) fn as_one_job<T>(task: &str, work: impl FnOnce(&dyn Fn(usize, usize) -> Result<()>) -> T) -> T {
    let outer = current();
    let report = |done, total| progress_through(outer.as_deref(), task, done, total);
    let filter = Filter { outer: outer.clone(), passes_progress: false, said: RefCell::default() };
    with_monitor(Rc::new(filter), || work(&report))
}

/// Runs `work`, and returns its result with the warnings that it gave.
#[cfg(test)]
pub(crate) fn with_warnings<T>(work: impl FnOnce() -> T) -> (T, Vec<String>) {
    struct Listener(RefCell<Vec<String>>);
    impl Monitor for Listener {
        fn warn(&self, message: &str) {
            self.0.borrow_mut().push(message.to_owned());
        }
        fn progress(&self, _: &str, _: usize, _: usize) {}
        fn interrupt(&self) -> Interrupt {
            Interrupt::default()
        }
    }
    let listener = Rc::new(Listener(RefCell::default()));
    (with_monitor(listener.clone(), work), listener.0.take())
}
