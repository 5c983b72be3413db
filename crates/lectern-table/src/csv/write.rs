//! Writes a table so that it reads back exactly, and so that a spreadsheet runs none of it.

use lectern_host::{Result, bail, memory, parallel};

use super::cells::{Mark, can_be_guarded, is_formula, is_quantity, is_total_label, is_usual_missing, is_value, proves};
use super::records::Separator;
use super::sample::{SAMPLE_ROWS, WIDE_SAMPLE_ROWS};
use crate::column::{Cell, Values};
use crate::table::Table;

/// The text of a file. Row labels, if there are any and `labels` wants them, are an unnamed first column.
pub fn to_text(table: &Table, separator: Separator, mark: Mark, labels: bool) -> Result<Vec<u8>> {
    write(table, separator, mark, labels, true)
}

/// Like [`to_text`], but such text as a spreadsheet would run, or a reader mistake, has quotes and no apostrophe.
pub fn to_unguarded_text(table: &Table, separator: Separator, mark: Mark, labels: bool) -> Result<Vec<u8>> {
    write(table, separator, mark, labels, false)
}

fn write(table: &Table, separator: Separator, mark: Mark, labels: bool, guards: bool) -> Result<Vec<u8>> {
    let separator = match separator {
        Separator::Byte(byte) if b",;\t|".contains(&byte) => char::from(byte),
        _ => bail!("a table is written with \",\", \";\", \"\\t\" or \"|\" between its fields"),
    };
    let labels = table.labels.as_ref().filter(|_| labels);
    let columns: Vec<_> = labels.into_iter().chain(table.columns.iter().map(|(_, values)| values)).collect();
    let writer = Writer { separator, mark, alone: columns.len() == 1, guards };

    let mut header = if labels.is_some() { separator.to_string() } else { String::new() };
    for (position, name) in table.names().enumerate() {
        header.extend((position > 0).then_some(separator));
        writer.text(&mut header, name, can_be_guarded(name) && !is_total_label(name));
    }
    let mut file = (header + "\n").into_bytes();

    let columns: Vec<_> = columns.into_iter().map(|values| (values.reader(), Guard::of(values))).collect();
    let band = (1 << 15) / columns.len().max(1) + 1;
    for first in (0..table.rows).step_by(16 * band) {
        let rows = first..table.rows.min(first + 16 * band);
        let bands = parallel::map(64 * rows.len() * columns.len(), rows.len().div_ceil(band), |index| {
            let (mut text, mut cells) = (String::new(), Vec::new());
            for row in rows.clone().skip(index * band).take(band) {
                cells.clear();
                cells.extend(columns.iter().map(|(read, guard)| (read(row), *guard)));
                writer.row(&mut text, &cells, row + 1 == table.rows);
            }
            text
        })?;
        memory::reserve(&mut file, bands.iter().map(String::len).sum(), "the file")?;
        bands.iter().for_each(|text| file.extend_from_slice(text.as_bytes()));
    }
    Ok(file)
}

/// Which cells of a column get an apostrophe, the spreadsheets' sign for "this is text".
#[derive(Clone, Copy, PartialEq)]
enum Guard {
    /// None: they are numbers or dates.
    Nothing,
    /// Formulas, and what would be read as missing.
    Dangers,
    /// Those too that look like numbers or dates, since the column would be taken for such.
    Values,
}

impl Guard {
    fn of(values: &Values) -> Self {
        let Values::Text(texts) = values else { return Self::Nothing };
        let mut cells = texts.present().map(|(_, text)| text.trim());
        let converts =
            |text: &str| is_quantity(text) || (is_value(text) && super::number_in(text, Mark::Point).is_none());
        let misleads = match cells.next() {
            Some(first) if is_value(first) => converts(first) && cells.all(converts),
            // A word above values would pass for a row of units.
            _ => cells.take(SAMPLE_ROWS).any(is_value),
        };
        // With no word near the top, `1,5` would pass for a sign of the file's decimal mark.
        let top = |count| texts.iter().take(count).map(str::trim);
        let shows_mark = top(WIDE_SAMPLE_ROWS - 1).all(|text| text.is_empty() || is_value(text))
            && top(SAMPLE_ROWS).any(|text| proves(text, Mark::Point) || proves(text, Mark::Comma));
        if misleads || shows_mark { Self::Values } else { Self::Dangers }
    }
}

struct Writer {
    separator: char,
    mark: Mark,
    /// With one column, no separator shows that spaces do not separate.
    alone: bool,
    guards: bool,
}

impl Writer {
    fn row(&self, out: &mut String, cells: &[(Cell, Guard)], is_last: bool) {
        let blank = cells.iter().all(|(cell, _)| *cell == Cell::Missing);
        for (position, (cell, guard)) in cells.iter().enumerate() {
            out.extend((position > 0).then_some(self.separator));
            match (cell, guard) {
                // A row of empty fields would be passed over.
                (Cell::Missing, _) if blank => out.push_str("NA"),
                (Cell::Text(text), Guard::Dangers | Guard::Values) => {
                    let guarded = is_formula(text)
                        || is_usual_missing(text.trim())
                        || (is_last && is_total_label(text))
                        || ((*guard == Guard::Values || text.starts_with('\'')) && can_be_guarded(text));
                    self.text(out, text, guarded);
                }
                (Cell::Number(_), _) if self.mark == Mark::Comma || self.separator == ';' => {
                    self.local_number(out, cell)
                }
                _ => out.push_str(&cell.plain_text()),
            }
        }
        out.push('\n');
    }

    /// A fourth decimal keeps `1,234` from looking like a thousand.
    fn local_number(&self, out: &mut String, cell: &Cell) {
        let mut text = cell.plain_text().replace('.', if self.mark == Mark::Comma { "," } else { "." });
        if text.split_once(['.', ',']).is_some_and(|(_, decimals)| decimals.len() == 3 && !decimals.contains('e')) {
            text.push('0');
        }
        if text.contains(self.separator) { self.text(out, &text, false) } else { out.push_str(&text) }
    }

    fn text(&self, out: &mut String, text: &str, guarded: bool) {
        let special = |c: char| "\",;|\t\r\n".contains(c) || (self.alone && c == ' ');
        let odd_edges = text.trim() != text || text.starts_with(['#', '%', '\u{feff}']) || text.ends_with(':');
        if guarded || odd_edges || text.contains(special) {
            out.push_str(if guarded && self.guards { "\"'" } else { "\"" });
            out.push_str(&text.replace('"', "\"\""));
            out.push('"');
        } else {
            out.push_str(text);
        }
    }
}
