//! Tables as people see them, with the middle of a large one left out.

use std::fmt;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::column::{Cell, Column, Values};
use crate::columns::Columns;
use crate::table::Table;

const SHOWN_WHOLE: usize = 30;
const EDGE_ROWS: usize = 5;
const MOST_COLUMNS: usize = 30;
const CELL_WIDTH: usize = 32;
const LINE_WIDTH: usize = 100;
const GAP: &str = "...";

/// The text of the part of a table that is shown. It holds no control characters.
#[derive(Clone, Debug, PartialEq)]
pub struct Grid {
    /// Each column from the top: its name, then its cells. The first labels the rows.
    pub columns: Vec<Vec<String>>,
    /// Whether each column is set against the right edge, as numbers are.
    pub right_aligned: Vec<bool>,
    /// The size of the whole table.
    pub footer: String,
}

/// The positions shown among `len`, with `None` for the gap.
fn edges(len: usize, whole: usize, edge: usize) -> Vec<Option<usize>> {
    if len <= whole {
        return (0..len).map(Some).collect();
    }
    (0..edge).map(Some).chain([None]).chain((len - edge..len).map(Some)).collect()
}

impl Table {
    pub fn grid(&self) -> Grid {
        let rows = edges(self.rows, SHOWN_WHOLE, EDGE_ROWS);
        let positions = || rows.iter().map(|row| row.map_or(GAP.to_owned(), |row| row.to_string())).collect();
        let labels = self.labels.as_ref().map_or_else(positions, |labels| texts(labels, &rows));
        let mut shown = vec![("", labels, false)];
        shown.extend(edges(self.columns.len(), MOST_COLUMNS, MOST_COLUMNS / 2).into_iter().map(|position| {
            let Some((name, values)) = position.map(|position| &self.columns[position]) else {
                return (GAP, vec![GAP.to_owned(); rows.len()], false);
            };
            (name.as_str(), texts(values, &rows), matches!(values, Values::Numbers(_)))
        }));
        let count = |count: usize, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let (columns, right_aligned) =
            shown.into_iter().map(|(name, cells, right)| ([vec![printable(name)], cells].concat(), right)).unzip();
        Grid {
            columns,
            right_aligned,
            footer: format!("{} × {}", count(self.rows, "row"), count(self.columns.len(), "column")),
        }
    }
}

fn texts(values: &Values, rows: &[Option<usize>]) -> Vec<String> {
    let read = values.reader();
    let cells: Vec<_> = rows.iter().map(|row| row.map(&read)).collect();
    let finite = cells.iter().filter_map(|cell| match cell {
        Some(Cell::Number(number)) if number.is_finite() => Some(*number),
        _ => None,
    });
    let scientific = finite.clone().any(|x| x != 0.0 && !(1e-4..1e15).contains(&x.abs()));
    let needed = |x: f64| format!("{x:.6}").trim_end_matches('0').split('.').nth(1).map_or(0, str::len);
    let decimals = finite.map(needed).max().unwrap_or(0);
    let text = |cell: &Cell| match cell {
        Cell::Missing if matches!(values, Values::Numbers(_)) => "nan".to_owned(),
        Cell::Missing => "NA".to_owned(),
        Cell::Number(number) if scientific => format!("{number:.5e}"),
        Cell::Number(number) => format!("{number:.decimals$}"),
        other => printable(&other.plain_text()),
    };
    cells.iter().map(|cell| cell.as_ref().map_or(GAP.to_owned(), text)).collect()
}

/// Cut to the width of a cell, and with control characters spelt out, so that a file cannot drive the terminal.
fn printable(text: &str) -> String {
    let (mut shown, mut width) = (String::new(), 0);
    for character in text.chars() {
        let start = shown.len();
        if character.is_control() {
            shown.extend(character.escape_debug());
        } else {
            shown.push(character);
        }
        width += character.width().unwrap_or(shown.len() - start);
        if width > CELL_WIDTH || shown.len() > 16 * CELL_WIDTH {
            shown.truncate(start);
            return shown + "…";
        }
    }
    shown
}

/// Columns that do not fit on a line continue in a block below. The line's width is the format's, as in `{:80}`.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Grid { columns, right_aligned, footer } = self.grid();
        let widths: Vec<_> =
            columns.iter().map(|cells| cells.iter().map(|cell| cell.width()).max().unwrap_or(0)).collect();
        let padded = |cell: &str, at: usize| {
            let padding = " ".repeat(widths[at] - cell.width());
            if right_aligned[at] { padding + cell } else { format!("{cell}{padding}") }
        };
        let mut next = 1;
        while next < columns.len() {
            let mut used = widths[0];
            let fitting = widths[next..].iter().take_while(|width| {
                used += 2 + *width;
                used <= f.width().unwrap_or(LINE_WIDTH)
            });
            let block = next..next + fitting.count().max(1);
            for (row, label) in columns[0].iter().enumerate() {
                let cells = block.clone().map(|at| padded(&columns[at][row], at));
                writeln!(f, "{}  {}", padded(label, 0), cells.collect::<Vec<_>>().join("  ").trim_end())?;
            }
            next = block.end;
            if next < columns.len() {
                writeln!(f)?;
            }
        }
        write!(f, "[{footer}]")
    }
}

impl Column {
    /// This column alone as a table.
    pub fn to_table(&self) -> Table {
        let mut columns = Columns::default();
        columns.push(self.name.clone(), self.values.clone()).expect("no other has its name");
        Table { columns, lines: self.lines.clone(), ..Table::of_rows(self.values.len()) }
    }
}
