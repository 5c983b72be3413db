//! `lectern assign`.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::{Diagnostic, Interrupt, Outcome, Settings};
use lectern_host::files;
use lectern_notebook::{Notebook, is_notebook, is_page};

use super::needs::Needs;
use crate::export::{live, target};
use crate::failure::{Failure, Result};
use crate::files::{is_same_file, save};
use crate::signals::on_ctrl_c;
use crate::terminal;

#[derive(clap::Args)]
pub struct Options {
    /// The teacher's script or notebook
    file: PathBuf,
    /// The students' copy: a .rhai script, a .ipynb notebook or a live .html page
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Put this file in a live page, though the lesson does not read it or it is outside the lesson's folder
    #[arg(long, value_name = "FILE")]
    include: Vec<PathBuf>,
    /// Replace a file that has changes of its own
    #[arg(long)]
    force: bool,
}

/// Longer lines than this are hard to read past.
const LONGEST_CHECK: usize = 2000;

pub fn run(options: Options) -> Result<()> {
    let Options { file, output, .. } = &options;
    let is_script = output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("rhai"));
    if !(is_script || is_notebook(output) || is_page(output)) {
        return Err(
            Failure::usage(format!("cannot write {}", output.display())).hint("end the name in .rhai, .ipynb or .html")
        );
    }
    if is_same_file(file, output) {
        return Err(Failure::usage(format!("{} is the teacher's file", output.display())).hint("choose another name"));
    }
    let (teachers, interrupt) = (super::read_teachers_copy(file)?, on_ctrl_c(true)?);
    let copy = student_version(&teachers, file, &interrupt)?;
    if copy.to_script().lines().any(|line| line.len() > LONGEST_CHECK && line.contains("want = ")) {
        let (message, hint) =
            ("a visible check writes a long value into the students' copy", "check a part of it, such as `y[:3]`");
        terminal::diagnose(&Diagnostic {
            message: message.into(),
            hint: Some(hint.into()),
            is_warning: true,
            ..Diagnostic::default()
        });
    }
    let needs = Needs::of(&teachers, file, &interrupt);
    let text = match () {
        () if is_script => to_script(copy)?,
        () if is_notebook(output) => to_notebook(copy, &needs, file, &interrupt)?,
        () => live::student_page(copy, &needs, file, &options.include)?,
    };
    let new = Notebook::from_text(output, &text)?;
    if !options.force {
        keep_work(output, &new)?;
    }
    save(output, text.as_bytes())?;
    if is_script {
        target::remember(output, &new);
    }
    terminal::print(&format!("The solutions pass, and the blanks fail. Wrote {}.\n", output.display()));
    for file in needs.read.iter().filter(|_| !is_page(output)) {
        terminal::print(&format!("Students also need {}.\n", file.display()));
    }
    Ok(())
}

pub fn student_version(teachers: &Notebook, path: &Path, interrupt: &Interrupt) -> Result<Notebook> {
    let copy = teachers.student_version(path, Settings { interrupt: interrupt.clone(), ..Settings::default() });
    if interrupt.is_raised() { Err(Failure::INTERRUPTED) } else { Ok(copy?) }
}

pub fn to_script(mut copy: Notebook) -> Result<String> {
    copy.move_solutions_to_end();
    copy.check_fits_script()?;
    Ok(copy.to_script())
}

/// Its outputs come from a run with the blanks, so they give nothing away.
pub fn to_notebook(mut copy: Notebook, needs: &Needs, path: &Path, interrupt: &Interrupt) -> Result<String> {
    let settings = Settings { interrupt: interrupt.clone(), ..Settings::default() };
    if files::under(Rc::new(needs.disk()), || copy.run(path, settings, true, |_| {})) == Outcome::Interrupted {
        return Err(Failure::INTERRUPTED);
    }
    copy.forget_unfinished();
    copy.fold_help();
    Ok(copy.to_ipynb())
}

/// Fails unless the file there, if any, is a students' copy that nobody has changed.
fn keep_work(output: &Path, new: &Notebook) -> Result<()> {
    let is_untouched = |old: Notebook| {
        let written =
            if is_notebook(output) || is_page(output) { Some(old.origin().to_owned()) } else { target::recall(output) };
        !old.is_teachers_copy() && [Some(new.digest()), written].contains(&Some(old.digest()))
    };
    match target::read(output).is_none_or(|old| old.is_ok_and(is_untouched)) {
        true => Ok(()),
        false => Err(Failure::new(format!("{} has changes of its own, which this would discard", output.display()))
            .hint("choose another name, or add --force to replace it")),
    }
}
