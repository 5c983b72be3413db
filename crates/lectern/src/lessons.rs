//! `lectern lessons`: the scripts that are built into the program.

use std::fs;
use std::path::{Path, PathBuf};

use lectern_notebook::Notebook;
use lectern_syntax::split_cells;

use crate::failure::{Failure, Result};
use crate::files::save;
use crate::signals::on_ctrl_c;
use crate::teach::assign;
use crate::teach::needs::Needs;
use crate::{export, terminal};

/// Each file of scripts/, by its path there.
const SCRIPTS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/scripts.rs"));

#[derive(clap::Args)]
pub struct Options {
    dir: Option<PathBuf>,
    /// Leave the lessons' exercises blank, as well as the homework's
    #[arg(long, requires = "dir")]
    students: bool,
    /// Write the homework with its solutions and hidden checks
    #[arg(long, requires = "dir", conflicts_with = "students")]
    solutions: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let Some(folder) = &options.dir else {
        terminal::print(&list());
        return Ok(());
    };
    write(folder, options)
}

fn list() -> String {
    let title = |text: &str| {
        split_cells(text)[0].prose(text).lines().next().unwrap_or_default().trim_start_matches("# ").to_owned()
    };
    let rows: Vec<_> = SCRIPTS.iter().map(|(name, text)| vec![(*name).to_owned(), title(text)]).collect();
    terminal::columns(&rows)
        + "\n`lectern lessons DIR` writes them to DIR, as scripts and notebooks. The homework is left blank, unless you add `--solutions`.\n"
}

/// Writes what is missing. A file that exists may hold a student's work, so it stays.
fn write(folder: &Path, options: &Options) -> Result<()> {
    let interrupt = on_ctrl_c(true)?;
    for (name, text) in SCRIPTS {
        let script = folder.join(name);
        let mut notebook = Notebook::from_script(text);
        let is_complete = script.exists() && script.with_extension("ipynb").exists();
        let is_blanked = options.students && notebook.has_exercises() || !options.solutions && notebook.has_secrets();
        if is_blanked && !is_complete {
            let copy = assign::student_version(&notebook, &script, &interrupt)?;
            write_missing(&script, || assign::to_script(copy.clone()))?;
            write_missing(&script.with_extension("ipynb"), || {
                assign::to_notebook(copy, &Needs::of(&notebook, &script, &interrupt), &script, &interrupt)
            })?;
            continue;
        }
        write_missing(&script, || Ok((*text).to_owned()))?;
        write_missing(&script.with_extension("ipynb"), || {
            export::execute(&mut notebook, &script, interrupt.clone(), true)?;
            Ok(notebook.to_ipynb())
        })?;
    }
    Ok(())
}

fn write_missing(path: &Path, make: impl FnOnce() -> Result<String>) -> Result<()> {
    let action = if path.symlink_metadata().is_ok() {
        "kept "
    } else {
        let parent = path.parent().unwrap_or(path);
        fs::create_dir_all(parent)
            .map_err(|cause| Failure::new(format!("cannot make {}: {cause}", parent.display())))?;
        save(path, make()?.as_bytes())?;
        "wrote"
    };
    terminal::print(&format!("{action} {}\n", path.display()));
    Ok(())
}
