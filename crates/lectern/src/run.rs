//! `lectern run` and `lectern -e`.

use std::path::PathBuf;
use std::sync::Arc;

use lectern_engine::{Interpreter, Outcome, Settings, Source};
use lectern_syntax::split_cells;

use crate::failure::{Failure, Result};
use crate::script;
use crate::terminal::Screen;

#[derive(clap::Args)]
pub struct Options {
    /// A .rhai script or a .ipynb notebook
    pub file: PathBuf,
    /// Show results only: no prose and no code
    #[arg(short, long)]
    pub quiet: bool,
    /// Also write each figure to DIR, as figure-01.html, .png and .json
    #[arg(long, value_name = "DIR")]
    pub figures: Option<PathBuf>,
}

pub fn file(options: &Options) -> Result<()> {
    cells(script::load(&options.file)?, options.figures.clone())
}

pub fn text(source: Arc<Source>) -> Result<()> {
    cells(source, None)
}

fn cells(source: Arc<Source>, figures: Option<PathBuf>) -> Result<()> {
    let mut screen = Screen::new(figures)?;
    let interpreter = Interpreter::new(Settings::default(), move |output| screen.show(output));
    let mut outcomes = split_cells(&source.text).into_iter().map(|cell| interpreter.run_cell(&source, cell.body));
    Failure::of(outcomes.find(|outcome| *outcome != Outcome::Finished).unwrap_or(Outcome::Finished))
}
