//! `lectern sweep`: one run for every combination of values.

mod chart;
mod plan;
mod report;
mod workers;

use std::path::{Path, PathBuf};

use lectern_engine::Seed;

use super::Assignment;
use super::parameters::Parameters;
use crate::console::on_ctrl_c;
use crate::failure::{Failure, Result, save};
use crate::{script, terminal};
use plan::{Plan, Shard};
use report::Report;

#[derive(clap::Args)]
pub struct Options {
    /// A .rhai script or a .ipynb notebook
    file: PathBuf,
    /// The values of a top-level `let`: 0.1,1,10 or linspace(0, 1, 5) or logspace(-2, 2, 9)
    #[arg(long, value_name = "NAME=VALUES")]
    set: Vec<Assignment>,
    /// The top-level variables to collect when each run ends
    #[arg(long, value_name = "NAMES", value_delimiter = ',', required = true)]
    report: Vec<String>,
    /// Run each combination with K seeds, and report the mean and standard deviation
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    repeat: u32,
    /// Start from this random seed, in the place of the script's own
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Run only share I of N, counted from 1
    #[arg(long, value_name = "I/N", default_value = "1/1")]
    shard: Shard,
    /// Save the table
    #[arg(long, value_name = "PATH")]
    csv: Option<PathBuf>,
    /// Save the table and the chart as one page
    #[arg(long, value_name = "PATH")]
    html: Option<PathBuf>,
}

impl Options {
    /// Every combination gets the same seeds, on every machine.
    fn seed_of(&self, repeat: u32) -> Seed {
        match self.seed {
            None if self.repeat == 1 => Seed::Starting(0),
            first => Seed::Forced(first.unwrap_or(0).wrapping_add(repeat)),
        }
    }
}

pub fn sweep(mut options: Options) -> Result<()> {
    options.report.iter_mut().for_each(|name| *name = name.trim().to_owned());
    let parameters = Parameters::of(&script::load(&options.file)?)?;
    let plan = Plan::new(&parameters, &options)?;
    options.report.iter().try_for_each(|name| parameters.check_declared(name))?;
    options.csv.iter().chain(&options.html).try_for_each(|path| check_destination(path, &options.file))?;

    let interrupt = on_ctrl_c(false)?;
    let runs = workers::run_all(&plan, &options, &interrupt)?;
    let report = Report::new(&plan, &options, runs);
    let figure = chart::draw(&plan, &report)?;
    // Files come first, since a closed pipe ends the process.
    let saved = [
        options.csv.as_ref().map(|path| save(path, &report.csv()?)),
        options.html.as_ref().map(|path| save(path, report.page(&options.file, figure.as_ref()).as_bytes())),
    ];
    terminal::print(&report.text());
    figure.iter().for_each(|figure| {
        terminal::print(&format!("\n{}", figure.to_terminal(terminal::width(), terminal::has_colour())))
    });
    report.diagnostics.iter().for_each(terminal::diagnose);
    saved.into_iter().flatten().collect::<Result<()>>()?;
    if interrupt.is_raised() {
        terminal::note(&format!("Interrupted after {} of {} combinations.", report.rows.len(), plan.share.len()));
        return Err(Failure::INTERRUPTED);
    }
    if report.rows.iter().any(|row| row.error.is_some()) { Err(Failure::SCRIPT) } else { Ok(()) }
}

/// Finds a mistyped path before the work, and not after it.
fn check_destination(path: &Path, script: &Path) -> Result<()> {
    if path.canonicalize().ok() == script.canonicalize().ok() {
        return Err(Failure::usage(format!("{} is the script itself", path.display()))
            .hint("save the results under another name"));
    }
    match path.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
        Some(folder) => Err(Failure::usage(format!("there is no folder {}", folder.display())).hint("make it first")),
        None => Ok(()),
    }
}
