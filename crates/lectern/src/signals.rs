//! The signals that stop a command.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lectern_engine::Interrupt;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::flag;

use crate::failure::{Failure, Result};

/// A flag that Ctrl-C raises. With `twice_ends`, a second one ends the process, even inside a long LAPACK call.
pub fn on_ctrl_c(twice_ends: bool) -> Result<Interrupt> {
    let interrupt = Interrupt::default();
    if twice_ends {
        flag::register_conditional_shutdown(SIGINT, 130, interrupt.0.clone())?;
    }
    flag::register(SIGINT, interrupt.0.clone())?;
    Ok(interrupt)
}

/// Takes a scheduler's SIGTERM and a closed terminal's SIGHUP as Ctrl-C, for a command that has results to save.
pub struct Stop {
    pub interrupt: Interrupt,
    signal: Arc<AtomicUsize>,
}

impl Stop {
    pub fn listen() -> Result<Self> {
        let stop = Self { interrupt: on_ctrl_c(false)?, signal: Arc::new(AtomicUsize::new(SIGINT as usize)) };
        for signal in [SIGTERM, SIGHUP].into_iter().filter(|&signal| !is_ignored(signal)) {
            flag::register_usize(signal, stop.signal.clone(), signal as usize)?;
            flag::register(signal, stop.interrupt.0.clone())?;
        }
        Ok(stop)
    }

    pub fn failure(&self) -> Failure {
        Failure::signalled(self.signal.load(Ordering::Relaxed) as u8)
    }
}

/// Whether the process was started deaf to a signal, as under `nohup`.
#[expect(unsafe_code)]
fn is_ignored(signal: i32) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
