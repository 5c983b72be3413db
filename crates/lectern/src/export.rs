//! `lectern export`.

use std::path::PathBuf;

use lectern_engine::{Output, Settings};
use lectern_jupyter::{Notebook, is_notebook};

use crate::console::on_ctrl_c;
use crate::failure::{self, Failure, Result};
use crate::terminal::Screen;

#[derive(clap::Args)]
pub struct Options {
    /// A .rhai script or a .ipynb notebook
    file: PathBuf,
    /// A .ipynb or .html file, for which the cells are run, or a .rhai script
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Keep a failed cell's error as its output, and run the cells after it
    #[arg(long)]
    allow_errors: bool,
}

pub fn run(Options { file, output, allow_errors }: Options) -> Result<()> {
    let mut notebook = Notebook::read(&file).map_err(|error| Failure::from(error).into_usage())?;
    let mut execute = || {
        let mut screen = Screen::default();
        let settings = Settings { interrupt: on_ctrl_c(true)?, ..Settings::default() };
        Failure::of(notebook.run(&file, settings, allow_errors, move |output| {
            if matches!(output, Output::Warning(_) | Output::Error(_) | Output::Progress { .. }) {
                screen.show(output.clone());
            }
        }))
    };
    let text = match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "ipynb" => execute().map(|()| notebook.to_ipynb())?,
        "html" => execute().map(|()| notebook.to_html(&file))?,
        "rhai" if is_notebook(&file) => notebook.to_script(),
        _ => {
            let failure = Failure::usage(format!("cannot export {} as {}", file.display(), output.display()));
            return Err(failure.hint("end the name in .ipynb or .html, or in .rhai for a notebook"));
        }
    };
    failure::save(&output, text.as_bytes())
}
