//! The `lectern` command.

mod console;
mod doctor;
mod export;
mod failure;
mod files;
mod kernel;
mod lessons;
mod repl;
mod run;
mod script;
mod signals;
mod startup;
mod teach;
mod terminal;
mod what_if;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use lectern_engine::Source;

use failure::Result;

#[global_allocator]
static ALLOCATOR: lectern_host::memory::Recycler = lectern_host::memory::Recycler;

/// Regression lessons in Rhai, with matrices, models and charts. With no command, starts the REPL.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
struct Arguments {
    /// Run one cell, and show only its results
    #[arg(short, long = "eval", value_name = "CODE", allow_hyphen_values = true)]
    eval: Option<String>,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a script or a notebook
    Run(run::Options),
    /// Run a script for every combination of some values, and compare the results
    Sweep(what_if::SweepOptions),
    /// Turn a script into an executed notebook or a web page, or a notebook into a script
    Export(export::Options),
    /// Make a course for any static host: an index, and a live page for each lesson
    Site(export::SiteOptions),
    /// Write the students' copy of a teacher's exercises
    Assign(teach::assign::Options),
    /// Say which exercises of a file pass their checks
    Check(teach::check::Options),
    /// Mark students' scripts, notebooks and pages against the teacher's file
    Grade(teach::grade::Options),
    /// The process in which `grade` runs a submission
    #[command(hide = true)]
    MarkOne { file: PathBuf },
    /// Use Lectern in Jupyter
    #[command(subcommand)]
    Kernel(kernel::Command),
    /// List the built-in lessons, or write their scripts and notebooks to DIR
    Lessons(lessons::Options),
    /// Show the BLAS, threads and kernel in use, and test the arithmetic
    Doctor,
    /// Print the manual of every built-in function, as Markdown
    Reference,
    /// Print a script that makes a shell complete this command
    Completions { shell: clap_complete::Shell },
}

fn main() -> ExitCode {
    let ending = startup::prepare().and_then(|()| dispatch(Arguments::parse()));
    terminal::flush();
    ending.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

fn dispatch(arguments: Arguments) -> Result<()> {
    match (arguments.command, arguments.eval) {
        (Some(Command::Run(options)), _) => run::file(&options),
        (Some(Command::Export(options)), _) => export::run(options),
        (Some(Command::Site(options)), _) => export::site(&options),
        (Some(Command::Assign(options)), _) => teach::assign::run(options),
        (Some(Command::Check(options)), _) => teach::check::run(options),
        (Some(Command::Grade(options)), _) => teach::grade::run(options),
        (Some(Command::MarkOne { file }), _) => teach::grade::worker::serve(&file),
        (Some(Command::Kernel(command)), _) => kernel::run(command),
        (Some(Command::Sweep(options)), _) => what_if::sweep(options),
        (Some(Command::Lessons(options)), _) => lessons::run(&options),
        (Some(Command::Doctor), _) => doctor::examine(),
        (Some(Command::Reference), _) => show(&lectern_engine::help::reference()),
        (Some(Command::Completions { shell }), _) => completions(shell),
        (None, Some(code)) => run::text(Source::new("-e", code)),
        (None, None) if io::stdin().is_terminal() => run::repl(),
        (None, None) => run::text(Source::new("stdin", io::read_to_string(io::stdin())?)),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "lectern", &mut script);
    show(&String::from_utf8_lossy(&script))
}

fn show(text: &str) -> Result<()> {
    terminal::print(text);
    Ok(())
}
