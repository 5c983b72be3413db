//! Lets Ctrl-C cut long work short.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// A request to stop, shared between threads.
#[derive(Clone, Debug, Default)]
pub struct Interrupt(pub Arc<AtomicBool>);

thread_local! {
    static WATCHED: RefCell<Option<Interrupt>> = const { RefCell::new(None) };
}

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

    /// Whether a long loop should leave its function now, and call [`Interrupt::check`]. A browser compiles a hot
    /// function again, far better, but only for its next call. So there it also says so once in a while.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        thread_local!(static ASKED: Cell<u16> = const { Cell::new(0) });
        if cfg!(target_arch = "wasm32") {
            ASKED.replace(ASKED.get().wrapping_add(1)) == u16::MAX
        } else {
            self.is_raised()
        }
    }

    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_raised() { Err(Error::interrupted()) } else { Ok(()) }
    }

    /// Runs `work` with this as the thread's interrupt. Once it is raised, computing and saving fail, and a drawing
    /// stops and says so.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<Interrupt>);
        impl Drop for Restore {
            fn drop(&mut self) {
                WATCHED.set(self.0.take());
            }
        }
        let _restore = Restore(WATCHED.replace(Some(self.clone())));
        work()
    }
}

pub(crate) fn watched() -> Interrupt {
    WATCHED.with_borrow(Clone::clone).unwrap_or_default()
}

/// Whether this thread has been asked to stop.
#[inline]
pub fn is_raised() -> bool {
    WATCHED.with_borrow(|interrupt| interrupt.as_ref().is_some_and(Interrupt::is_raised))
}

/// Fails if this thread has been asked to stop.
#[inline]
pub fn check() -> Result<()> {
    if is_raised() { Err(Error::interrupted()) } else { Ok(()) }
}

/// The items that come before an interrupt.
pub fn until_raised<T>(items: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
    items.into_iter().take_while(|_| !is_raised())
}
