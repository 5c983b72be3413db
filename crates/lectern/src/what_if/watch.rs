//! `lectern run --watch`.

use std::io::{IsTerminal, stdout};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, SystemTime};

use lectern_engine::Interrupt;

use crate::failure::{Failure, Result};
use crate::signals::on_ctrl_c;
use crate::terminal;

/// Looking at a few paths this often costs nothing, and sees saves by rename and on network drives alike.
const POLL: Duration = Duration::from_millis(10);
const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

/// A file, and its time and size if it exists.
#[derive(Clone, PartialEq)]
struct Stamp(PathBuf, Option<(SystemTime, u64)>);

impl Stamp {
    fn of(path: &Path) -> Self {
        Self(path.to_owned(), path.metadata().and_then(|now| Ok((now.modified()?, now.len()))).ok())
    }
}

fn now(stamps: &[Stamp]) -> Vec<Stamp> {
    stamps.iter().map(|stamp| Stamp::of(&stamp.0)).collect()
}

/// Calls `run` again after each save, until Ctrl-C. `run` gives the other files that the script read.
pub fn watch(script: &Path, run: impl Fn(Interrupt) -> Result<Vec<PathBuf>>) -> Result<()> {
    let quit = on_ctrl_c(true)?;
    let mut code = vec![Stamp::of(script)];
    loop {
        if stdout().is_terminal() {
            terminal::print(CLEAR_SCREEN);
        }
        let (interrupt, is_over) = (Interrupt::default(), AtomicBool::new(false));
        let read = thread::scope(|scope| {
            // A save ends a run that is out of date, which may be an endless loop.
            let watcher = scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) && !quit.is_raised() && now(&code) == code {
                    thread::park_timeout(POLL);
                }
                interrupt.raise();
            });
            let read = run(interrupt.clone());
            is_over.store(true, Ordering::Relaxed);
            watcher.thread().unpark();
            read
        });
        let read = read.map_err(Failure::report).unwrap_or_default();
        // A data file is stamped after the run, since the script may have written it.
        let others = read.iter().filter(|path| code.iter().all(|stamp| stamp.0 != **path)).map(|path| Stamp::of(path));
        let watched: Vec<_> = code.iter().cloned().chain(others).collect();
        terminal::note(&format!("Watching {}. Ctrl-C ends.", script.display()));
        code = next_save(watched, &quit)?;
        code.retain(|stamp| stamp.0 == script || stamp.0.extension().is_some_and(|extension| extension == "rhai"));
    }
}

/// Waits for a change, and then for the editor to finish writing.
fn next_save(mut stamps: Vec<Stamp>, quit: &Interrupt) -> Result<Vec<Stamp>> {
    let mut has_changed = false;
    while !quit.is_raised() {
        let latest = now(&stamps);
        if has_changed && latest == stamps {
            return Ok(latest);
        }
        has_changed = latest != stamps;
        stamps = latest;
        thread::sleep(POLL);
    }
    Err(Failure::INTERRUPTED)
}
