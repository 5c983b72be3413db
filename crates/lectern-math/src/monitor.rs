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
    match current() {
        Some(monitor) => monitor.warn(message.as_ref()),
        None => eprintln!("warning: {}", message.as_ref()),
    }
}

/// Reports a finished step, and fails if the user has asked to stop.
pub fn progress(task: &str, done: usize, total: usize) -> Result<()> {
    let Some(monitor) = current() else { return Ok(()) };
    monitor.progress(task, done, total);
    monitor.interrupt().check()
}

/// This thread's interrupt flag. Fetch it once before a loop; worker threads may share it.
pub fn interrupt() -> Interrupt {
    current().map(|monitor| monitor.interrupt()).unwrap_or_default()
}
