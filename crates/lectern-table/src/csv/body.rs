//! Reads the rows below the header, a few megabytes at a time, on several threads.

use lectern_math::{Error, Result, memory, parallel};

use super::cells::{Mark, plain_number, quantity_in};
use super::input::{Input, not_utf8};
use super::layout::{Layout, fields_text};
use super::records::{BadQuote, Field, Records, count_lines, first_line, whole_lines};
use super::{BadLines, Options};
use crate::column::brief;
use crate::dates::parse_iso;
use crate::source::read_more;
use crate::texts::Texts;

/// How many bytes a thread parses at a time.
const PIECE: usize = 1 << 19;

/// The cells of one column, in the quickest form that has held them all so far.
#[derive(Clone, Debug)]
pub(super) enum Cells {
    /// This many, all missing.
    Blank(usize),
    Numbers(Vec<f64>, Marks),
    /// ISO dates, as microseconds.
    Dates(Vec<f64>),
    /// `guarded` if some cell says that it is text.
    Text {
        texts: Texts,
        guarded: bool,
    },
    /// Not kept: a cell did not fit, so the column must be read again as text; or this pass does not need it.
    Skipped,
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

impl Cells {
    pub fn text() -> Self {
        Self::Text { texts: Texts::default(), guarded: false }
    }

    #[inline]
    fn push(&mut self, field: Field, mark: Mark, options: &Options) {
        let bare = field.bare();
        let listed = !options.missing.is_empty() && options.is_missing(bare);
        let missing = || options.is_missing(bare).then_some(f64::NAN);
        match self {
            Self::Numbers(numbers, marks) => match plain_number(bare, mark).filter(|_| !listed).or_else(missing) {
                Some(number) => {
                    if *marks != Marks::Proved && bare.as_bytes().contains(&mark.byte()) && !listed {
                        *marks =
                            if quantity_in(bare, mark.other()).is_some() { Marks::Doubtful } else { Marks::Proved };
                    }
                    numbers.push(number);
                }
                None => *self = Self::Skipped,
            },
            Self::Dates(dates) => match parse_iso(bare).filter(|_| !listed).or_else(missing) {
                Some(date) => dates.push(date),
                None => *self = Self::Skipped,
            },
            Self::Text { texts, .. } if options.is_missing(bare) => texts.push(""),
            Self::Text { texts, guarded } => {
                *guarded |= field.is_guarded();
                field.with_content(|text| texts.push(text));
            }
            Self::Blank(count) if options.is_missing(bare) => *count += 1,
            &mut Self::Blank(count) => {
                *self = match (plain_number(bare, mark), parse_iso(bare)) {
                    (Some(_), _) => Self::Numbers(Vec::new(), Marks::Unused),
                    (_, Some(_)) => Self::Dates(Vec::new()),
                    _ => Self::text(),
                };
                self.push_missing(count);
                self.push(field, mark, options);
            }
            Self::Skipped => {}
        }
    }

    fn push_missing(&mut self, more: usize) {
        match self {
            Self::Blank(count) => *count += more,
            Self::Numbers(values, _) | Self::Dates(values) => values.resize(values.len() + more, f64::NAN),
            Self::Text { texts, .. } => (0..more).for_each(|_| texts.push("")),
            Self::Skipped => {}
        }
    }

    /// No cells, but ready for more of the same kind.
    fn emptied(&self, capacity: usize) -> Self {
        match self {
            Self::Blank(_) => Self::Blank(0),
            Self::Numbers(_, marks) => Self::Numbers(Vec::with_capacity(capacity), *marks),
            Self::Dates(_) => Self::Dates(Vec::with_capacity(capacity)),
            Self::Text { .. } => Self::text(),
            Self::Skipped => Self::Skipped,
        }
    }

    /// `expected` is about how many rows the file has.
    fn append(&mut self, more: Self, expected: usize) -> Result<()> {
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
            (Self::Text { texts, guarded }, Self::Text { texts: more, guarded: more_guarded }) => {
                *guarded |= more_guarded;
                texts.append(&more)?;
            }
            _ => *self = Self::Skipped,
        }
        Ok(())
    }
}

/// The rows of a file, or of a piece of it.
pub(super) struct Rows {
    pub columns: Vec<Cells>,
    /// The line on which each starts.
    pub lines: Vec<u32>,
    /// The lines that were left out for having too few or too many fields.
    pub ragged: Vec<u32>,
}

/// Why a piece was not read to its end.
enum Stop {
    Quote(BadQuote),
    Ragged(usize),
    NotUtf8,
}

struct Piece {
    rows: Rows,
    /// The bytes and lines that were read.
    read: (usize, usize),
    stop: Option<Stop>,
}

/// Reads every row from `start`, the bytes and lines before the data, onto `columns`.
pub(super) fn read_rows(
    input: &mut Input,
    start: (usize, usize),
    columns: Vec<Cells>,
    layout: &Layout,
    options: &Options,
) -> Result<Rows> {
    let total = input.len()?.saturating_sub(start.0);
    let (file, mut lines_before) = (input.from(start.0)?, start.1);
    let mut rows = Rows { columns, lines: Vec::new(), ragged: Vec::new() };
    let (mut buffer, mut piece_size, mut expected, mut rows_each) =
        (Vec::new(), PIECE.max(256 * layout.width), None, 0);
    loop {
        let wanted = (piece_size * 2 * parallel::threads()).saturating_sub(buffer.len()).max(1).min(total + 1);
        let at_end = read_more(file, &mut buffer, wanted)?;
        let ranges = cut_at_lines(if at_end { &buffer } else { &buffer[..whole_lines(&buffer)] }, piece_size);
        // Each piece is parsed as if it began a record. If one ends inside quotes, those after it are parsed again.
        let pieces = parallel::map(4 * buffer.len(), ranges.len(), |index| {
            let columns = rows.columns.iter().map(|cells| cells.emptied(rows_each)).collect();
            read_piece(&buffer[ranges[index].clone()], columns, layout, options)
        })?;
        let mut used = 0;
        for (piece, range) in pieces.into_iter().zip(&ranges) {
            let count = piece.rows.lines.len();
            rows_each = count + count / 8;
            let expected = *expected.get_or_insert(count * (total / piece.read.0.max(PIECE / 2) + 1).min(1 << 16));
            rows.append(piece.rows, lines_before, expected)?;
            (used, lines_before) = (range.start + piece.read.0, lines_before + piece.read.1);
            match piece.stop {
                None => {}
                Some(Stop::Quote(BadQuote::Unclosed)) if !(at_end && range.end == buffer.len()) => break,
                Some(stop) => return Err(stop.error(&buffer[used..range.end], lines_before + 1, layout)),
            }
        }
        if at_end && used == buffer.len() {
            return Ok(rows);
        }
        if used == 0 {
            piece_size *= 2;
        }
        buffer.drain(..used);
    }
}

impl Rows {
    fn append(&mut self, more: Self, lines_before: usize, expected: usize) -> Result<()> {
        let in_file = |line: u32| line.saturating_add(lines_before.try_into().unwrap_or(u32::MAX));
        memory::reserve(&mut self.lines, more.lines.len(), "a table")?;
        self.lines.extend(more.lines.into_iter().map(in_file));
        self.ragged.extend(more.ragged.into_iter().map(in_file));
        self.columns.iter_mut().zip(more.columns).try_for_each(|(cells, more)| cells.append(more, expected))
    }
}

/// Ranges of at least `size` bytes, but for the last, that end where lines do.
fn cut_at_lines(bytes: &[u8], size: usize) -> Vec<std::ops::Range<usize>> {
    let (mut ranges, mut start) = (Vec::new(), 0);
    while start < bytes.len() {
        let least = bytes.len().min(start + size);
        let stop = memchr::memchr2(b'\n', b'\r', &bytes[least..]).map_or(bytes.len(), |at| least + at);
        let end = bytes.len().min(stop + if bytes[stop..].starts_with(b"\r\n") { 2 } else { 1 });
        ranges.push(start..end);
        start = end;
    }
    ranges
}

fn read_piece(bytes: &[u8], columns: Vec<Cells>, layout: &Layout, options: &Options) -> Piece {
    let mut rows = Rows { columns, lines: Vec::new(), ragged: Vec::new() };
    let text = match str::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => {
            return Piece { rows, read: (0, count_lines(&bytes[..error.valid_up_to()])), stop: Some(Stop::NotUtf8) };
        }
    };
    let (mut records, mut fields) = (Records::new(text, layout.separator), Vec::new());
    loop {
        let read = (records.at, records.lines);
        match records.read(&mut fields) {
            Ok(true) => {}
            outcome => return Piece { rows, read, stop: outcome.err().map(Stop::Quote) },
        }
        let (line, Some(last)) = (read.1 as u32 + 1, fields.iter().rposition(|field| !field.bare().is_empty())) else {
            continue;
        };
        if last >= layout.width || fields.len() < layout.reach {
            match options.bad_lines {
                _ if text[read.0..].starts_with("# ") => continue,
                BadLines::Fill if last < layout.width => {}
                BadLines::Skip => {
                    rows.ragged.push(line);
                    continue;
                }
                _ => return Piece { rows, read, stop: Some(Stop::Ragged(fields.len())) },
            }
        }
        fields.resize(layout.width, Field::default());
        rows.lines.push(line);
        rows.columns.iter_mut().zip(&fields).for_each(|(cells, &field)| cells.push(field, layout.mark, options));
    }
}

impl Stop {
    /// `rest` starts at the record on `line`.
    fn error(self, rest: &[u8], line: usize, layout: &Layout) -> Error {
        let shown = format!("line {line}, {:?},", brief(first_line(str::from_utf8(rest).unwrap_or_default())));
        let skip = format!("pass skiprows = [{}] to leave it out", line - 1);
        match self {
            Self::NotUtf8 => not_utf8(line),
            Self::Quote(_) => Error::new(format!("{shown} opens a quote that is not closed where a field ends"))
                .hint(format!("close it, and double any quote inside the field; or {skip}")),
            Self::Ragged(count) => {
                Error::new(format!("{shown} has {} where the table has {}", fields_text(count), layout.reach)).hint(
                    if count < layout.reach {
                        format!(
                            "correct it, or {skip}; skipfooter = 1 leaves out a last line, on_bad_lines = \"skip\" \
                             all such rows, and on_bad_lines = \"fill\" takes their last cells as missing"
                        )
                    } else {
                        format!(
                            "put quotes around a field that holds the separator, or {skip}; on_bad_lines = \"skip\" \
                             leaves out all such rows"
                        )
                    },
                )
            }
        }
    }
}
