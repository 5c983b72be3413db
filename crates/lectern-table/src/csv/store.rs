//! Where the cells of a column collect while a file is read.

use lectern_host::{Result, memory};

use super::Options;
use super::cells::{Mark, plain_number, quantity_in};
use super::records::Field;
use crate::dates::parse_iso;
use crate::texts::Texts;

/// The cells of one column, in the quickest form that has held them all so far.
#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// This many, all missing.
    Blank(usize),
    Numbers(Vec<f64>, Marks),
    /// ISO dates, as microseconds.
    Dates(Vec<f64>),
    Text(TextCells),
    /// Not kept: a cell did not fit, so the column must be read again as text; or this pass does not need it.
    Skipped,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TextCells {
    pub texts: Texts,
    /// Whether some cell says that it is text.
    pub guarded: bool,
    /// The rows that are missing in `texts` for a marker in quotes, such as `"NA"`, which may yet prove to be text.
    pub marker_rows: Vec<usize>,
    pub markers: Texts,
}

/// What the numbers of a column say of the decimal mark that they were read with.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(super) enum Marks {
    #[default]
    Unused,
    /// Every mark could be a thousands mark, as in `1,234`.
    Doubtful,
    Proved,
}

/// A number, or NaN if it is missing. What it says of the mark goes into `marks`.
pub(super) fn read_number(text: &str, mark: Mark, marks: &mut Marks, options: &Options) -> Option<f64> {
    if options.is_missing(text) {
        return Some(f64::NAN);
    }
    let number = plain_number(text, mark)?;
    if *marks != Marks::Proved && text.as_bytes().contains(&mark.byte()) {
        let could_group = text.len() <= 8 && quantity_in(text, mark.other()).is_some();
        *marks = if could_group { Marks::Doubtful } else { Marks::Proved };
    }
    Some(number)
}

fn is_quoted_marker(field: Field, options: &Options) -> bool {
    field.quoted && !field.bare().is_empty() && !options.is_listed(field.bare())
}

impl Cells {
    pub fn text() -> Self {
        Self::Text(TextCells::default())
    }

    pub fn is_blank(&self) -> bool {
        match self {
            Self::Text(cells) => cells.marker_rows.is_empty() && cells.texts.present().next().is_none(),
            other => matches!(other, Self::Blank(_)),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, field: Field, mark: Mark, options: &Options) {
        let bare = field.bare();
        match self {
            Self::Numbers(numbers, marks) => match read_number(bare, mark, marks, options) {
                Some(number) => numbers.push(number),
                None => *self = Self::Skipped,
            },
            Self::Dates(dates) => match if options.is_missing(bare) { Some(f64::NAN) } else { parse_iso(bare) } {
                Some(date) => dates.push(date),
                None => *self = Self::Skipped,
            },
            Self::Text(cells) if options.is_missing(bare) => {
                if is_quoted_marker(field, options) {
                    cells.marker_rows.push(cells.texts.len());
                    cells.markers.push(field.raw);
                }
                cells.texts.push("");
            }
            Self::Text(cells) if !field.quoted => cells.texts.push(field.raw),
            Self::Text(cells) => {
                cells.guarded |= field.is_guarded();
                field.with_content(|text| cells.texts.push(text));
            }
            Self::Blank(count) if options.is_missing(bare) && !is_quoted_marker(field, options) => *count += 1,
            &mut Self::Blank(count) => self.begin(count, field, mark, options),
            Self::Skipped => {}
        }
    }

    /// The first cell with a value, after `count` missing ones, decides the form.
    #[cold]
    fn begin(&mut self, count: usize, field: Field, mark: Mark, options: &Options) {
        *self = match (plain_number(field.bare(), mark), parse_iso(field.bare())) {
            (Some(_), _) => Self::Numbers(Vec::new(), Marks::Unused),
            (_, Some(_)) => Self::Dates(Vec::new()),
            _ => Self::text(),
        };
        self.push_missing(count);
        self.push(field, mark, options);
    }

    fn push_missing(&mut self, more: usize) {
        match self {
            Self::Blank(count) => *count += more,
            Self::Numbers(values, _) | Self::Dates(values) => values.resize(values.len() + more, f64::NAN),
            Self::Text(cells) => (0..more).for_each(|_| cells.texts.push("")),
            Self::Skipped => {}
        }
    }

    /// No cells, but ready for more of the same kind.
    pub fn emptied(&self, capacity: usize) -> Self {
        match self {
            Self::Blank(_) => Self::Blank(0),
            Self::Numbers(_, marks) => Self::Numbers(Vec::with_capacity(capacity), *marks),
            Self::Dates(_) => Self::Dates(Vec::with_capacity(capacity)),
            Self::Text(_) => {
                Self::Text(TextCells { texts: Texts::with_capacity(capacity, 8 * capacity), ..TextCells::default() })
            }
            Self::Skipped => Self::Skipped,
        }
    }

    /// `expected` is about how many rows the file has.
    pub fn append(&mut self, more: Self, expected: usize) -> Result<()> {
        if let Self::Blank(count) = *self {
            *self = more.emptied(0);
            if let Self::Numbers(values, _) | Self::Dates(values) = self {
                *values = memory::with_capacity(expected, "a column")?;
            }
            self.push_missing(count);
        }
        let extend = |values: &mut Vec<f64>, more: Vec<f64>| {
            memory::reserve(values, more.len(), "a column").map(|()| values.extend(more))
        };
        match (&mut *self, more) {
            (_, Self::Blank(count)) => self.push_missing(count),
            (Self::Numbers(numbers, marks), Self::Numbers(more, more_marks)) => {
                *marks = more_marks.max(*marks);
                extend(numbers, more)?;
            }
            (Self::Dates(dates), Self::Dates(more)) => extend(dates, more)?,
            (Self::Text(cells), Self::Text(more)) => {
                cells.guarded |= more.guarded;
                memory::reserve(&mut cells.marker_rows, more.marker_rows.len(), "a text column")?;
                cells.marker_rows.extend(more.marker_rows.iter().map(|row| cells.texts.len() + row));
                cells.markers.append(&more.markers, 0)?;
                cells.texts.append(&more.texts, expected)?;
            }
            _ => *self = Self::Skipped,
        }
        Ok(())
    }
}
