//! Delimited text files, as people and programs really save them.
//!
//! The first rows decide the layout. One pass then reads plain numbers and ISO dates directly and all else as text,
//! and the text columns are examined last, when the whole file can say what `1,234` or `01/02/2024` means.

mod assemble;
mod body;
mod cells;
mod digits;
mod header;
mod infer;
mod input;
mod kinds;
mod layout;
mod records;
mod regular;
mod sample;
mod store;
#[cfg(test)]
mod tests;
mod write;

use std::path::Path;

use lectern_host::files::in_file;
use lectern_host::{Result, bail, monitor};

pub use cells::Mark;
pub(crate) use cells::{is_quantity, number_in};
pub use kinds::{Kind, Kinds};
pub use records::Separator;
pub use write::{to_text, to_unguarded_text};

use self::assemble::{assemble, column_names};
use self::body::read_rows;
use self::input::Input;
use self::layout::Layout;
use self::records::Records;
use self::store::{Cells, Marks};
use crate::table::Table;

/// How to read a file. Whatever is left at its default is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<Mark>,
    pub header: Header,
    /// Names for the columns, in place of any that the file has.
    pub names: Option<Vec<String>>,
    pub skip: Skip,
    /// How many lines to leave out at the end. Giving any number also accepts a row of totals.
    pub skip_footer: Option<usize>,
    /// A label of the WHATWG Encoding Standard. The default is UTF-8.
    pub encoding: Option<String>,
    pub day_first: Option<bool>,
    /// More texts that mean a missing value.
    pub missing: Vec<String>,
    /// Numbers that mean a missing value, however they are spelt.
    pub missing_numbers: Vec<f64>,
    /// Whether `NA`, `?` and the like are ordinary text.
    pub only_listed_missing: bool,
    pub bad_lines: BadLines,
    /// What starts a comment, which runs to the end of its line. If empty, nothing does.
    pub comment: Option<String>,
    pub kinds: Kinds,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Header {
    #[default]
    Find,
    Present,
    Absent,
    /// This row, counting from 0 those that are not skipped, blank or comments.
    Row(usize),
}

/// Lines to leave out.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Skip {
    #[default]
    Nothing,
    First(usize),
    /// Counted from 0.
    Lines(Vec<usize>),
}

/// What to do with a row of too few or too many fields.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BadLines {
    #[default]
    Error,
    Skip,
    /// Take the cells that a short row lacks as missing.
    Fill,
}

impl Options {
    #[inline(always)]
    fn is_missing(&self, text: &str) -> bool {
        let usual = if self.only_listed_missing { text.is_empty() } else { cells::is_usual_missing(text) };
        usual || self.is_listed(text)
    }

    #[inline(always)]
    fn is_listed(&self, text: &str) -> bool {
        self.missing.iter().any(|listed| listed == text)
    }
}

impl Separator {
    /// Reads `sep` as a script gives it.
    pub fn parse(text: &str) -> Result<Self> {
        match text.as_bytes() {
            b" " | b"\\s+" => Ok(Self::Spaces),
            b"\\t" => Ok(Self::Byte(b'\t')),
            &[byte] if !b"\"\r\n".contains(&byte) && !byte.is_ascii_alphanumeric() => Ok(Self::Byte(byte)),
            _ => {
                bail!("{text:?} cannot separate fields"; "give one character, such as \";\" or \"\\t\", or \" \" for runs of spaces")
            }
        }
    }
}

/// Reads a file as a table.
pub fn read(path: &Path, options: &Options) -> Result<Table> {
    Input::open(path, options)
        .and_then(|input| read_input(input, options.clone()))
        .map_err(|error| in_file(path, error))
}

/// Reads the contents of a file as a table.
pub fn parse(bytes: Vec<u8>, options: &Options) -> Result<Table> {
    read_input(Input::from_bytes(bytes, options)?, options.clone())
}

fn read_input(mut input: Input, mut options: Options) -> Result<Table> {
    let (layout, start) = find_layout(&mut input, &mut options)?;
    let names = column_names(&layout, &options);
    let kinds = options.kinds.of(&names)?;
    let empty = kinds.iter().map(|&kind| if kind == Some(Kind::Text) { Cells::text() } else { Cells::Blank(0) });
    let mut rows = read_rows(&mut input, start, empty.collect(), &layout, &options)?;

    // `1.234` is no cause for doubt in a file whose commas or tabs are a sign of English habits.
    let continental = layout.mark == Mark::Comma || layout.separator == Separator::Byte(b';');
    let has = |wanted| rows.columns.iter().any(|cells| matches!(cells, Cells::Numbers(_, marks) if *marks == wanted));
    let proved = options.decimal.is_some() || has(Marks::Proved) || (has(Marks::Doubtful) && !continental);
    let again = |cells: &Cells| {
        matches!(cells, Cells::Skipped) || (!proved && matches!(cells, Cells::Numbers(_, Marks::Doubtful)))
    };
    if rows.columns.iter().any(again) {
        let wanted =
            rows.columns.iter().map(|cells| if again(cells) { Cells::text() } else { Cells::Skipped }).collect();
        let reread = read_rows(&mut input, start, wanted, &layout, &options)?;
        if reread.lines != rows.lines {
            bail!("the file changed while it was being read"; "read it again when it is complete");
        }
        rows.columns
            .iter_mut()
            .zip(reread.columns)
            .filter(|(cells, _)| again(cells))
            .for_each(|(cells, text)| *cells = text);
    }
    let proves = |&mark: &Mark| {
        let mut open = rows.columns.iter().zip(&kinds).filter(|(_, kind)| **kind != Some(Kind::Text));
        open.any(|(cells, _)| matches!(cells, Cells::Text(cells) if infer::column_proves(&cells.texts, mark)))
    };
    let mark = if proved { Some(layout.mark) } else { [layout.mark, layout.mark.other()].into_iter().find(proves) };
    if let Some(first) = rows.ragged.first() {
        monitor::warn(format!(
            "left out {} rows with too few or too many fields, the first on line {first}",
            rows.ragged.len()
        ));
    }
    assemble(rows, names.into_iter().zip(kinds), &layout, mark, &options)
}

/// Also gives the bytes and lines of the file before its data.
fn find_layout(input: &mut Input, options: &mut Options) -> Result<(Layout, (usize, usize))> {
    let skipped = if let Skip::First(count) = options.skip { count } else { 0 };
    let head = input.head(skipped)?;
    let mut records = Records::new(&head, Separator::None);
    records.at = head.len() - head.trim_start_matches('\u{feff}').len();
    while records.lines < skipped && records.at < head.len() {
        records.skip_line();
    }
    let mut after_first = records.clone();
    if let Some(named) =
        after_first.skip_line().trim_start_matches('"').strip_prefix("sep=").and_then(|rest| rest.get(..1))
    {
        options.separator = options.separator.or(Separator::parse(named).ok());
        records = after_first;
    }
    let layout = Layout::find(&head[records.at..], records.lines, options)?;
    let start = (records.at + layout.start.0, records.lines + layout.start.1);
    Ok((layout, start))
}
