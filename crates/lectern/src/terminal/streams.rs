//! The process's stdout and stderr.

use std::io::{self, BufWriter, ErrorKind, Stdout, Write};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{process, thread};

use anstream::{AutoStream, ColorChoice};
use lectern_engine::Diagnostic;

/// How long printed text may wait for more, so that a printing loop makes few system calls.
const FLUSH_AFTER: Duration = Duration::from_millis(15);

static STDOUT: LazyLock<Mutex<BufWriter<Stdout>>> =
    LazyLock::new(|| Mutex::new(BufWriter::with_capacity(1 << 16, io::stdout())));

static FLUSH_SOON: LazyLock<mpsc::SyncSender<()>> = LazyLock::new(|| {
    lectern_host::files::FLUSH_PRINTED.get_or_init(|| flush);
    let (sender, requests) = mpsc::sync_channel(1);
    thread::spawn(move || {
        for () in requests {
            thread::sleep(FLUSH_AFTER);
            flush();
        }
    });
    sender
});

fn with_stdout(write: impl FnOnce(&mut BufWriter<Stdout>) -> io::Result<()>) {
    match write(&mut STDOUT.lock().unwrap_or_else(PoisonError::into_inner)) {
        Ok(()) => {}
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => process::exit(0),
        Err(error) => {
            _ = writeln!(io::stderr(), "error: cannot write the output: {error}");
            process::exit(1);
        }
    }
}

pub fn print(text: &str) {
    with_stdout(|stdout| stdout.write_all(text.as_bytes()));
    _ = FLUSH_SOON.try_send(());
}

pub fn flush() {
    with_stdout(Write::flush);
}

/// Writes a line to stderr, after all that has been printed.
pub fn note(line: &str) {
    flush();
    _ = writeln!(io::stderr(), "{line}");
}

pub fn diagnose(diagnostic: &Diagnostic) {
    note(&diagnostic.render(AutoStream::choice(&io::stderr()) != ColorChoice::Never));
}

/// Whether stdout takes colour, by the terminal and `NO_COLOR`.
pub fn has_colour() -> bool {
    static COLOUR: LazyLock<bool> = LazyLock::new(|| AutoStream::choice(&io::stdout()) != ColorChoice::Never);
    *COLOUR
}

/// The columns to fill. Wider lines are hard to read.
pub fn width() -> usize {
    terminal_size::terminal_size_of(io::stdout()).map_or(80, |(width, _)| usize::from(width.0)).clamp(20, 120)
}
