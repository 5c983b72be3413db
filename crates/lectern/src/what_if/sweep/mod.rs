//! `lectern sweep`: one run for every combination of values.

mod chart;
mod destinations;
mod plan;
mod report;
mod workers;

use std::path::PathBuf;

use lectern_engine::Seed;

use super::Assignment;
use super::parameters::Parameters;
use crate::failure::{Failure, Result};
use crate::signals::Stop;
use crate::{script, terminal};
use destinations::save_results;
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
    options.check_destinations()?;

    let stop = Stop::listen()?;
    let runs = workers::run_all(&plan, &options, &stop.interrupt)?;
    let inputs_are_safe = runs.iter().flatten().try_for_each(|run| options.check_inputs(&run.files_read));
    let report = Report::new(&plan, &options, runs);
    let is_cut_short = report.rows.len() < plan.share.len();
    let figure = chart::draw(&plan, &report)?;
    let went_wrong = is_cut_short || report.rows.iter().all(|row| row.error.is_some());
    let is_saved = inputs_are_safe.is_ok() && !(is_cut_short && report.rows.is_empty());
    let [csv, html] = [&options.csv, &options.html].map(|path| path.as_ref().filter(|_| is_saved));
    // Files come first, since a closed pipe ends the process.
    let saved = [
        csv.map(|path| save_results(path, &report.csv()?, went_wrong)),
        html.map(|path| save_results(path, report.page(&options.file, figure.as_ref()).as_bytes(), went_wrong)),
    ];
    terminal::print(&report.text());
    figure.iter().for_each(|figure| {
        terminal::print(&format!("\n{}", figure.to_terminal(terminal::width(), terminal::has_colour())))
    });
    report.diagnostics.iter().for_each(terminal::diagnose);
    inputs_are_safe?;
    saved.into_iter().flatten().collect::<Result<()>>()?;
    if stop.interrupt.is_raised() {
        terminal::note(&format!("Interrupted after {} of {} combinations.", report.rows.len(), plan.share.len()));
        return Err(stop.failure());
    }
    if report.rows.iter().any(|row| row.error.is_some()) { Err(Failure::SCRIPT) } else { Ok(()) }
}
