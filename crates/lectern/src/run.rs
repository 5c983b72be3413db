//! `lectern run` and `lectern -e`.

use std::path::PathBuf;
use std::sync::Arc;

use lectern_engine::{Interrupt, Seed, Settings, Source};

use crate::console::{Console, Showing};
use crate::failure::Result;
use crate::repl::Repl;
use crate::script;
use crate::signals::on_ctrl_c;
use crate::what_if::{self, Assignment};

#[derive(clap::Args)]
pub struct Options {
    /// A .rhai script or a .ipynb notebook
    pub file: PathBuf,
    /// Replace the value of a top-level `let` or `const` with a number, boolean, array or text
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<Assignment>,
    /// Start from this random seed, in the place of the script's own
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Run again whenever the script, an imported file or a data file is saved
    #[arg(long, conflicts_with_all = ["interactive", "step"])]
    watch: bool,
    /// Also write each figure to DIR, as figure-01.html, .png and .json
    #[arg(long, value_name = "DIR")]
    figures: Option<PathBuf>,
    /// Start the REPL afterwards, with the script's variables
    #[arg(short, long)]
    interactive: bool,
    /// Wait for Enter before each cell
    #[arg(long, conflicts_with = "quiet")]
    step: bool,
    /// Show results only: no prose and no code
    #[arg(short, long)]
    quiet: bool,
}

impl Options {
    fn prepare(&self, interrupt: Interrupt) -> Result<(Arc<Source>, Console)> {
        let source = what_if::with_values(&script::load(&self.file)?, &self.set)?;
        let settings = Settings { seed: self.seed.map(Seed::Forced), interrupt, ..Settings::default() };
        Ok((source, Console::new(settings, self.figures.clone())?))
    }

    fn showing(&self) -> Showing {
        match (self.quiet, self.step) {
            (true, _) => Showing::Results,
            (_, true) => Showing::Steps,
            _ => Showing::Lesson,
        }
    }
}

pub fn file(options: &Options) -> Result<()> {
    if options.watch {
        script::load(&options.file)?;
        return what_if::watch(&options.file, |interrupt| {
            let (source, console) = options.prepare(interrupt)?;
            console.play(&source, options.showing(), |_| {});
            Ok(console.interpreter.files_read())
        });
    }
    let (source, console) = options.prepare(on_ctrl_c(!options.interactive)?)?;
    if options.interactive {
        let mut repl = Repl::new(console);
        repl.play(&source, options.showing());
        return repl.converse();
    }
    finish(console, &source, options.showing())
}

/// Runs the code of `-e`, or piped input.
pub fn text(source: Arc<Source>) -> Result<()> {
    finish(plain_console(true)?, &source, Showing::Results)
}

pub fn repl() -> Result<()> {
    Repl::new(plain_console(false)?).converse()
}

fn plain_console(twice_ends: bool) -> Result<Console> {
    Console::new(Settings { interrupt: on_ctrl_c(twice_ends)?, ..Settings::default() }, None)
}

fn finish(console: Console, source: &Arc<Source>, showing: Showing) -> Result<()> {
    let ending = console.conclude(console.play(source, showing, |_| {}));
    // The process is about to end, which frees the variables faster than dropping them would.
    std::mem::forget(console);
    ending
}
