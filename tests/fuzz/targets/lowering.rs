//! Any text is refused by our parser or accepted by Rhai too, and runs without a panic.
#![no_main]

use std::mem::ManuallyDrop;
use std::sync::atomic::Ordering;
use std::sync::mpsc;
use std::time::Duration;

use lectern_engine::{Interpreter, Interrupt, Output, Settings};

/// A script may read and write any file, so those that name a way to do so are only parsed.
const REACHES_FILES: &[&str] = &["save", "load", "csv", "import", "explore", "to_html"];

fn check(output: Output) {
    if let Output::Error(error) | Output::Warning(error) = output {
        let report = error.render(false);
        assert!(!error.message.starts_with("internal error"), "{report}");
    }
}

thread_local! {
    static INTERRUPT: Interrupt = Interrupt::default();
    static INTERPRETER: ManuallyDrop<Interpreter> = ManuallyDrop::new(
        Interpreter::new(Settings { interrupt: INTERRUPT.with(Clone::clone), html: true, ..Settings::default() }, check),
    );
    /// Interrupts a script when no new one has been announced for a moment.
    static WATCHDOG: mpsc::Sender<()> = {
        let (interrupt, (announce, announced)) = (INTERRUPT.with(Clone::clone), mpsc::channel());
        std::thread::spawn(move || {
            while announced.recv().is_ok() {
                while announced.recv_timeout(Duration::from_millis(20)).is_ok() {}
                interrupt.0.store(true, Ordering::Relaxed);
            }
        });
        announce
    };
}

libfuzzer_sys::fuzz_target!(|code: &str| {
    lectern_syntax::is_incomplete(code);
    if REACHES_FILES.iter().any(|word| code.contains(word)) {
        return;
    }
    INTERPRETER.with(|interpreter| {
        INTERRUPT.with(|interrupt| interrupt.0.store(false, Ordering::Relaxed));
        WATCHDOG.with(|watchdog| watchdog.send(()).expect("the watchdog never stops"));
        interpreter.run("cell", code);
        let middle = code.floor_char_boundary(code.len() / 2);
        interpreter.complete(code, middle);
        interpreter.inspect(code, middle);
        interpreter.reset();
    });
});
