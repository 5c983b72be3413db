//! The marks as text, as CSV and as Gradescope takes them.

use lectern_engine::NOT_DONE;
use lectern_notebook::exercise::{Key, Mark};
use lectern_table::csv::{self, Separator};
use lectern_table::{Table, Texts, Values};
use serde_json::json;

use super::Row;
use crate::failure::{Failure, Result};
use crate::terminal;

impl Row {
    /// The points of each exercise and the total. A file that was not marked has none, which is not a zero.
    fn numbers(&self, key: &Key) -> Vec<f64> {
        match &self.marks {
            Ok(marks) => marks.iter().map(|mark| mark.points).chain([Mark::total(marks)]).collect(),
            Err(_) => vec![f64::NAN; key.exercises.len() + 1],
        }
    }

    fn is_blank(&self) -> bool {
        self.marks.as_ref().is_ok_and(|marks| marks.iter().all(|mark| mark.explanation == NOT_DONE))
    }

    fn note(&self) -> String {
        match &self.marks {
            Err(why) => format!("not marked: {why}").replace(char::is_control, " "),
            Ok(_) if self.is_blank() => "no answer is written in it".to_owned(),
            Ok(_) if self.missing.is_empty() => String::new(),
            Ok(_) => format!("no cell for {}", self.missing.join(", ")),
        }
    }
}

fn headings(key: &Key) -> impl Iterator<Item = String> {
    key.exercises.iter().map(|exercise| exercise.name.clone()).chain(["total".to_owned()])
}

pub fn text(key: &Key, rows: &[Row]) -> String {
    let line = |row: &Row| {
        let numbers =
            row.numbers(key).into_iter().map(|points| if points.is_nan() { "-".into() } else { points.to_string() });
        [row.name.clone()].into_iter().chain(numbers).chain([row.note()]).collect()
    };
    let header = ["submission".to_owned()].into_iter().chain(headings(key)).collect();
    let marked = rows.iter().filter(|row| row.marks.is_ok()).count();
    let table = terminal::columns(&[header].into_iter().chain(rows.iter().map(line)).collect::<Vec<_>>());
    format!("{table}\n{marked} of {} submissions marked, out of {} points.\n", rows.len(), key.points())
}

pub fn csv(key: &Key, rows: &[Row]) -> Result<Vec<u8>> {
    let numbers: Vec<_> = rows.iter().map(|row| row.numbers(key)).collect();
    let mut columns = vec![("submission".to_owned(), Texts::collect(rows.iter().map(|row| &row.name))?.into())];
    for (at, heading) in headings(key).enumerate() {
        columns.push((heading, Values::from(numbers.iter().map(|row| row[at]).collect::<Vec<_>>())));
    }
    if rows.iter().any(|row| !row.note().is_empty()) {
        columns.push(("note".to_owned(), Texts::collect(rows.iter().map(Row::note))?.into()));
    }
    Ok(csv::to_text(&Table::new(columns)?, Separator::Byte(b','), csv::Mark::Point, false)?)
}

/// The service hands over one student's files, which may include data and the blank copy beside the work.
pub fn gradescope(key: &Key, rows: &[Row]) -> Result<String> {
    let mut marked: Vec<_> = rows.iter().filter_map(|row| Some((row, row.marks.as_ref().ok()?))).collect();
    if marked.iter().any(|(row, _)| !row.is_blank()) {
        marked.retain(|(row, _)| !row.is_blank());
    }
    let notes = rows.iter().filter(|row| !row.note().is_empty()).map(|row| format!("{}: {}\n", row.name, row.note()));
    let (marks, output): (&[Mark], String) = match marked[..] {
        [] => (&[], notes.collect()),
        [(_, marks)] => (marks, notes.collect()),
        _ => {
            let names: Vec<_> = marked.iter().map(|(row, _)| row.name.as_str()).collect();
            (
                &[],
                format!(
                    "Nothing was marked, since several files answer this homework: {}. Hand in one.\n",
                    names.join(", ")
                ),
            )
        }
    };
    let tests = key.exercises.iter().zip(marks).map(|(exercise, mark)| {
        json!({
            "name": exercise.name,
            "score": mark.points,
            "max_score": exercise.points,
            "status": if mark.has_passed { "passed" } else { "failed" },
            "output": mark.explanation,
            "output_format": "text",
        })
    });
    if marked.len() > 1 {
        terminal::note(&format!("--gradescope takes one student's work. {}", output.trim_end()));
    }
    let results = json!({"score": Mark::total(marks), "output": output, "output_format": "text", "tests": tests.collect::<Vec<_>>()});
    Ok(serde_json::to_string_pretty(&results).map_err(Failure::new)? + "\n")
}
