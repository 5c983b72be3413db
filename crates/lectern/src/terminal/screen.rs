use std::fs;
use std::path::PathBuf;

use indicatif::{ProgressBar, ProgressStyle};
use lectern_engine::{Diagnostic, Output};
use lectern_plot::Figure;

use super::{diagnose, flush, has_colour, print, width};
use crate::failure::{Failure, Result};

/// Renders an interpreter's outputs.
#[derive(Default)]
pub struct Screen {
    /// Where figures are saved as well.
    folder: Option<PathBuf>,
    figures: usize,
    bar: Option<ProgressBar>,
    /// A figure could not be saved.
    pub has_failed: bool,
    pub last_error: Option<Diagnostic>,
}

impl Screen {
    pub fn new(folder: Option<PathBuf>) -> Result<Self> {
        if let Some(folder) = &folder {
            fs::create_dir_all(folder)
                .map_err(|cause| Failure::new(format!("cannot make {}: {cause}", folder.display())))?;
        }
        Ok(Self { folder, ..Self::default() })
    }

    pub fn show(&mut self, output: Output) {
        if !matches!(output, Output::Progress { done, total, .. } if done < total) {
            self.bar.take().iter().for_each(ProgressBar::finish_and_clear);
        }
        match output {
            Output::Text(text) => print(&text),
            Output::Value(shown) | Output::Display(shown) => print(&format!("{}\n", shown.text.trim_end_matches('\n'))),
            Output::Warning(warning) => diagnose(&warning),
            Output::Error(error) => diagnose(self.last_error.insert(error)),
            Output::Figure(figure) => self.draw(&figure),
            Output::Progress { task, done, total } if done < total => self.advance(task, done, total),
            Output::Progress { .. } => {}
        }
    }

    fn draw(&mut self, figure: &Figure) {
        print(&figure.to_terminal(width(), has_colour()));
        self.figures += 1;
        let Some(folder) = &self.folder else { return };
        let save = |extension| figure.save(folder.join(format!("figure-{:02}.{extension}", self.figures)));
        if let Err(error) = ["html", "png", "json"].into_iter().try_for_each(save) {
            Failure::from(error).report();
            self.has_failed = true;
        }
    }

    fn advance(&mut self, task: String, done: usize, total: usize) {
        flush();
        let bar = self.bar.get_or_insert_with(|| progress_bar(&task, total));
        bar.set_position(done as u64);
    }
}

/// Drawn on stderr, if that is a terminal.
pub fn progress_bar(task: &str, total: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {pos}/{len}").expect("the template is valid");
    ProgressBar::new(total as u64).with_style(style).with_message(task.to_owned())
}
