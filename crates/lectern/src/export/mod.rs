//! `lectern export`.

mod assets;
pub mod live;
mod site;
pub mod target;

use std::path::{Path, PathBuf};

use lectern_engine::{Diagnostic, Interrupt, Output, Settings};
use lectern_notebook::{Notebook, is_notebook, is_page};

use crate::failure::{Failure, Result};
use crate::files::{is_same_file, save};
use crate::signals::on_ctrl_c;
use crate::terminal::{self, Screen};

pub use site::{SiteOptions, site};

#[derive(clap::Args)]
pub struct Options {
    /// A .rhai script, a .ipynb notebook or a live page
    file: PathBuf,
    /// A .ipynb or .html file, for which the cells are run, or a .rhai script
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Write a page whose cells can be edited and run, with no server or network
    #[arg(long)]
    live: bool,
    /// Put this file in the live page too, though it is outside the lesson's folder or the lesson does not read it
    #[arg(long, value_name = "FILE", requires = "live")]
    include: Vec<PathBuf>,
    /// Keep a failed cell's error as its output, and run the cells after it
    #[arg(long)]
    allow_errors: bool,
    /// Replace a file that has changes of its own, and leave out what a script cannot hold
    #[arg(long)]
    force: bool,
}

pub fn run(options: Options) -> Result<()> {
    let Options { file, output, .. } = &options;
    let mut notebook = Notebook::read(file).map_err(|error| Failure::from(error).into_usage())?;
    match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "html" if options.live => {
            target::check_page(&options)?;
            save(output, live::page(notebook, file, &options.include, options.allow_errors)?.as_bytes())
        }
        _ if options.live => Err(Failure::usage(format!("a live page cannot be called {}", output.display()))
            .hint("end the name in .html, or leave out --live")),
        "ipynb" => to_notebook(notebook, &options),
        "html" => {
            target::check_page(&options)?;
            execute(&mut notebook, file, on_ctrl_c(true)?, options.allow_errors)?;
            save(output, notebook.to_html(file).as_bytes())
        }
        "rhai" if is_notebook(file) || is_page(file) => to_script(&notebook, &options),
        _ => {
            let failure = Failure::usage(format!("cannot export {} as {}", file.display(), output.display()));
            Err(failure.hint("end the name in .ipynb or .html, or in .rhai for a notebook"))
        }
    }
}

/// Runs the cells for their outputs, and shows only their errors, warnings and progress.
pub fn execute(notebook: &mut Notebook, path: &Path, interrupt: Interrupt, allow_errors: bool) -> Result<()> {
    let mut screen = Screen::default();
    Failure::of(notebook.run(path, Settings { interrupt, ..Settings::default() }, allow_errors, move |output| {
        if matches!(output, Output::Warning(_) | Output::Error(_) | Output::Progress { .. }) {
            screen.show(output.clone());
        }
    }))
}

fn to_notebook(mut notebook: Notebook, options: &Options) -> Result<()> {
    let Options { file, output, .. } = options;
    target::check(&notebook, options)?;
    execute(&mut notebook, file, on_ctrl_c(true)?, options.allow_errors)?;
    // Somebody may have saved it during the run.
    target::check(&notebook, options)?;
    // A notebook that is run in place is still the only copy of its work.
    if !is_same_file(file, output) {
        notebook.mark_as_export();
        target::read(output).into_iter().flatten().for_each(|old| notebook.inherit(old));
    }
    save(output, notebook.to_ipynb().as_bytes())
}

fn to_script(notebook: &Notebook, options: &Options) -> Result<()> {
    let Options { file, output, .. } = options;
    match notebook.check_fits_script() {
        Err(loss) if options.force => warn(loss.message().to_owned()),
        Err(loss) => {
            let failure = Failure::new(format!("cannot export {}: {}", file.display(), loss.message()));
            return Err(
                failure.hint(format!("{}; or add --force to export it anyway", loss.repair().unwrap_or_default()))
            );
        }
        Ok(()) => {}
    }
    target::check(notebook, options)?;
    let script = notebook.to_script();
    save(output, script.as_bytes())?;
    target::remember(output, &Notebook::from_script(&script));
    let keys: Vec<_> = notebook.metadata_keys().collect();
    if !keys.is_empty() {
        warn(format!("a script has no metadata of its own, so this stays in {}: {}", file.display(), keys.join(", ")));
    }
    Ok(())
}

fn warn(message: String) {
    terminal::diagnose(&Diagnostic { message, is_warning: true, ..Diagnostic::default() });
}
