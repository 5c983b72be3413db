//! The `lectern` command.

mod console;
mod export;
mod failure;
mod kernel;
mod repl;
mod run;
mod script;
mod terminal;
mod what_if;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use lectern_engine::Source;

use failure::Result;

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
    /// Turn a script into an executed notebook or a web page, or a notebook into a script
    Export(export::Options),
    /// Use Lectern in Jupyter
    #[command(subcommand)]
    Kernel(kernel::Command),
}

fn main() -> ExitCode {
    let ending = dispatch(Arguments::parse());
    terminal::flush();
    ending.map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}

fn dispatch(arguments: Arguments) -> Result<()> {
    match (arguments.command, arguments.eval) {
        (Some(Command::Run(options)), _) => run::file(&options),
        (Some(Command::Export(options)), _) => export::run(options),
        (Some(Command::Kernel(command)), _) => kernel::run(command),
        (None, Some(code)) => run::text(Source::new("-e", code)),
        (None, None) if io::stdin().is_terminal() => run::repl(),
        (None, None) => run::text(Source::new("stdin", io::read_to_string(io::stdin())?)),
    }
}
