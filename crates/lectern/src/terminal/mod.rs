//! Shows outputs in a terminal: results on stdout; errors, warnings and progress on stderr.

mod highlight;
mod prose;
mod screen;
mod streams;

use anstyle::Style;
use textwrap::core::display_width;

pub use highlight::highlight;
pub use prose::prose;
pub use screen::{Screen, progress_bar};
pub use streams::{diagnose, flush, has_colour, note, print, width};

/// Styles each line by itself, so that lines can be indented later.
pub fn paint(style: Style, text: &str) -> String {
    if !has_colour() || style.is_plain() {
        return text.to_owned();
    }
    text.split('\n').map(|line| format!("{style}{line}{style:#}")).collect::<Vec<_>>().join("\n")
}

/// Lines up the cells of each row.
pub fn columns(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| display_width(cell)).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| format!("{cell}{}", " ".repeat(width + 2 - display_width(cell))));
        format!("{}\n", cells.collect::<String>().trim_end())
    };
    rows.iter().map(line).collect()
}
