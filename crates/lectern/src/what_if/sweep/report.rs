//! A sweep's table, as text, CSV and a page.

use std::collections::HashSet;
use std::path::Path;

use lectern_engine::{Diagnostic, value};
use lectern_plot::{Figure, escape_html, html_page};
use lectern_table::csv::{self, Mark, Separator};
use lectern_table::{Table, Texts, Values};

use super::Options;
use super::plan::Plan;
use super::workers::Run;
use crate::failure::Result;
use crate::terminal;
use crate::what_if::setting::Setting;

/// Errors and warnings that are shown in full under the table.
const SHOWN_DIAGNOSTICS: usize = 3;

pub(super) struct Row {
    pub combination: usize,
    /// The mean and standard deviation of each reported variable. Empty if a run failed.
    pub results: Vec<(Setting, f64)>,
    pub error: Option<String>,
}

pub(super) struct Report<'a> {
    plan: &'a Plan<'a>,
    pub names: &'a [String],
    pub repeats: usize,
    pub rows: Vec<Row>,
    pub diagnostics: Vec<Diagnostic>,
}

impl<'a> Report<'a> {
    pub fn new(plan: &'a Plan<'a>, options: &'a Options, runs: Vec<Option<Run>>) -> Self {
        let (repeats, mut places) = (options.repeat as usize, HashSet::new());
        let errors = runs.iter().flatten().filter_map(|run| run.values.as_ref().err().map(|error| &**error));
        let diagnostics = errors.chain(runs.iter().flatten().flat_map(|run| &run.warnings));
        let diagnostics =
            diagnostics.filter(|found| places.insert((found.is_warning, found.location.as_ref().map(|at| at.line()))));
        let row = |(runs, combination): (&[Option<Run>], usize)| {
            let runs: Vec<_> = runs.iter().map(Option::as_ref).collect::<Option<_>>()?;
            Some(match runs.iter().map(|run| run.values.as_ref()).collect::<std::result::Result<Vec<_>, _>>() {
                Ok(values) => {
                    let results = (0..options.report.len())
                        .map(|at| summarise(values.iter().map(|values| &values[at]).collect()));
                    Row { combination, results: results.collect(), error: None }
                }
                Err(error) => {
                    Row { combination, results: Vec::new(), error: Some(error.to_string().replace('\n', " ")) }
                }
            })
        };
        let rows = runs.chunks(repeats).zip(plan.share.clone()).filter_map(row).collect();
        Self {
            plan,
            names: &options.report,
            repeats,
            rows,
            diagnostics: diagnostics.take(SHOWN_DIAGNOSTICS).cloned().collect(),
        }
    }

    /// Each column's name, whether it holds numbers, and its cells.
    fn columns(&self) -> Vec<(String, bool, Vec<Option<Setting>>)> {
        let mut columns = Vec::new();
        let is_number = |value: &Setting| value.number().is_some();
        for (at, axis) in self.plan.axes.iter().enumerate() {
            let cells = self.rows.iter().map(|row| self.plan.values(row.combination).nth(at).cloned()).collect();
            columns.push((axis.parameter.name.clone(), axis.values.iter().all(is_number), cells));
        }
        for (at, name) in self.names.iter().enumerate() {
            let results = || self.rows.iter().map(|row| row.results.get(at));
            let means: Vec<_> = results().map(|result| Some(result?.0.clone())).collect();
            columns.push((name.clone(), means.iter().flatten().all(is_number), means));
            if self.repeats > 1 {
                columns.push((
                    format!("{name}_sd"),
                    true,
                    results().map(|result| Some(Setting::Float(result?.1))).collect(),
                ));
            }
        }
        columns.push((
            "error".to_owned(),
            false,
            self.rows.iter().map(|row| row.error.clone().map(Setting::Text)).collect(),
        ));
        // A script may well report a variable called `error`, or one that it was given.
        let mut seen = HashSet::new();
        for (name, ..) in &mut columns {
            while !seen.insert(name.clone()) {
                name.push('_');
            }
        }
        columns
    }

    /// The header and the rows, for people. With no error, there is no column for it.
    fn cells(&self) -> Vec<Vec<String>> {
        let mut columns = self.columns();
        columns.pop_if(|_| self.rows.iter().all(|row| row.error.is_none()));
        let row = |at: usize| {
            columns.iter().map(|column| column.2[at].as_ref().map(Setting::label).unwrap_or_default()).collect()
        };
        [columns.iter().map(|column| column.0.clone()).collect()]
            .into_iter()
            .chain((0..self.rows.len()).map(row))
            .collect()
    }

    pub fn text(&self) -> String {
        terminal::columns(&self.cells())
    }

    pub fn csv(&self) -> Result<Vec<u8>> {
        let column = |(name, is_numeric, cells): (String, bool, Vec<Option<Setting>>)| {
            let number = |cell: &Option<Setting>| cell.as_ref().and_then(Setting::number).unwrap_or(f64::NAN);
            let texts =
                || Texts::collect(cells.iter().map(|cell| cell.as_ref().map(Setting::text).unwrap_or_default()));
            Ok((
                name,
                if is_numeric { Values::from(cells.iter().map(number).collect::<Vec<_>>()) } else { texts()?.into() },
            ))
        };
        let table = Table::new(self.columns().into_iter().map(column).collect::<Result<_>>()?)?;
        Ok(csv::to_text(&table, Separator::Byte(b','), Mark::Point, false)?)
    }

    pub fn page(&self, script: &Path, figure: Option<&Figure>) -> String {
        let title = format!("A sweep of {}", script.file_name().unwrap_or_default().display());
        let varied: Vec<_> = self.plan.axes.iter().map(|axis| axis.parameter.name.as_str()).collect();
        let mut caption = format!("The values of {} when the script ends", self.names.join(", "));
        if !varied.is_empty() {
            caption += &format!(", for each setting of {}", varied.join(", "));
        }
        if self.repeats > 1 {
            caption += &format!(". Each is the mean of {} runs, and its _sd is their standard deviation", self.repeats);
        }
        let (chart, cells) = (figure.map(Figure::to_html_fragment).unwrap_or_default(), self.cells());
        let table = value::html_table(&cells[0], &cells[1..], "");
        let [heading, caption] = [&title, &caption].map(|text| escape_html(text));
        html_page(&title, "", &format!("<main><h1>{heading}</h1><p>{caption}.</p>{chart}{table}</main>"))
    }
}

/// The mean and the sample standard deviation. Booleans count as 0 and 1, and differing texts are listed.
fn summarise(values: Vec<&Setting>) -> (Setting, f64) {
    let count = values.len() as f64;
    let numbers = values
        .iter()
        .map(|value| if let Setting::Bool(truth) = value { Some(f64::from(*truth)) } else { value.number() });
    match numbers.collect::<Option<Vec<_>>>() {
        _ if values.iter().all(|value| *value == values[0]) => (values[0].clone(), 0.0),
        Some(numbers) => {
            let mean = numbers.iter().sum::<f64>() / count;
            (
                Setting::Float(mean),
                (numbers.iter().map(|number| (number - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt(),
            )
        }
        None => (Setting::Text(values.iter().map(|value| value.text()).collect::<Vec<_>>().join(" | ")), f64::NAN),
    }
}
