//! Reads the rows below the header. Each thread takes a piece of the file, parses it, and hands it in.

use std::collections::BTreeMap;
use std::io::Read;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lectern_host::files::read_more;
use lectern_host::{Error, Result, memory, parallel};

use super::input::{Input, not_utf8};
use super::layout::{Layout, fields_text};
use super::records::{BadQuote, Field, Records, Separator, count_lines, first_line, whole_lines};
use super::regular::Grid;
use super::sample::starts_note;
use super::store::Cells;
use super::{BadLines, Options};
use crate::column::brief;

/// How many bytes a thread takes at a time, and how many of those it tries as one regular grid.
const PIECE: usize = 1 << 18;
const RUN: usize = 1 << 16;

/// The rows of a file, or of a piece of it.
#[derive(Default)]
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

/// Whole lines, parsed as if the first began a record.
struct Piece {
    bytes: Vec<u8>,
    rows: Rows,
    /// The bytes and lines that were read.
    read: (usize, usize),
    stop: Option<Stop>,
}

/// Puts pieces together in the order of the file.
struct Assembly<'a> {
    layout: &'a Layout,
    options: &'a Options,
    rows: Rows,
    bytes_in_file: usize,
    lines_before: usize,
    next: usize,
    /// Text from a record whose quote is still open. The pieces after it began wrongly, and are parsed again.
    unfinished: Vec<u8>,
    /// Trying again only when that text has doubled keeps the time linear.
    retry_at: usize,
}

/// What the threads that parse and the one that assembles tell each other.
#[derive(Default)]
struct Inbox {
    pieces: BTreeMap<usize, Result<Piece>>,
    /// The forms that the columns have so far, and about how many rows a piece has.
    columns: Vec<Cells>,
    rows_each: usize,
    failure: Option<Error>,
}

/// Reads every row from `start`, the bytes and lines before the data, onto `columns`.
pub(super) fn read_rows(
    input: &mut Input,
    start: (usize, usize),
    columns: Vec<Cells>,
    layout: &Layout,
    options: &Options,
) -> Result<Rows> {
    let bytes_in_file = input.len()?.saturating_sub(start.0);
    let size = PIECE.max(256 * layout.width).min(bytes_in_file + 1);
    let mut pieces = Pieces { file: input.from(start.0)?, size, ahead: Some(Vec::new()) }.enumerate();
    let inbox = Mutex::new(Inbox { columns: columns.clone(), ..Inbox::default() });
    let assembly = Mutex::new(Assembly {
        layout,
        options,
        rows: Rows { columns, ..Rows::default() },
        bytes_in_file,
        lines_before: start.1,
        next: 0,
        unfinished: Vec::new(),
        retry_at: 0,
    });
    let tasks = std::iter::from_fn(|| {
        let columns = Some(locked(&inbox))
            .filter(|inbox| inbox.failure.is_none())
            .map(|inbox| emptied(&inbox.columns, inbox.rows_each))?;
        Some((pieces.next()?, columns))
    });
    parallel::try_for_each(bytes_in_file / 4, tasks, |((index, bytes), columns)| {
        let piece = bytes.map(|bytes| Piece::parse(bytes, columns, layout, options));
        let waiting = {
            let pieces = &mut locked(&inbox).pieces;
            pieces.insert(index, piece);
            pieces.len()
        };
        // A thread that finds another at work here goes back to parsing, unless pieces are piling up.
        if let Some(mut assembly) = assembly.try_lock().ok().or_else(|| (waiting > 16).then(|| locked(&assembly)))
            && let Err(error) = assembly.drain(&inbox)
        {
            locked(&inbox).failure.get_or_insert(error);
        }
    })?;
    locked(&inbox).failure.take().map_or(Ok(()), Err)?;
    let mut assembly = assembly.into_inner().unwrap_or_else(PoisonError::into_inner);
    assembly.drain(&inbox)?;
    assembly.finish()
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn emptied(columns: &[Cells], capacity: usize) -> Vec<Cells> {
    columns.iter().map(|cells| cells.emptied(capacity)).collect()
}

/// A file cut at line ends.
struct Pieces<'a> {
    file: &'a mut (dyn Read + Send),
    size: usize,
    /// The start of the next piece, or `None` after the last.
    ahead: Option<Vec<u8>>,
}

impl Iterator for Pieces<'_> {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let mut bytes = self.ahead.take()?;
        loop {
            let more = self.size.max(bytes.len());
            match read_more(self.file, &mut bytes, more).map(|at_end| (at_end, whole_lines(&bytes))) {
                Ok((false, 0)) => continue,
                Ok((false, whole)) => self.ahead = Some(bytes.split_off(whole)),
                Ok((true, _)) => {}
                Err(error) => return Some(Err(error)),
            }
            return Some(Ok(bytes));
        }
    }
}

impl Assembly<'_> {
    /// Appends the pieces whose turn has come. After an error, no turn ever comes.
    fn drain(&mut self, inbox: &Mutex<Inbox>) -> Result<()> {
        loop {
            let Some(piece) = locked(inbox).pieces.remove(&self.next) else { return Ok(()) };
            let piece = piece?;
            let count = piece.rows.lines.len();
            if self.unfinished.is_empty() {
                self.append(piece)?;
            } else {
                memory::reserve(&mut self.unfinished, piece.bytes.len(), "a quoted field")?;
                self.unfinished.extend(piece.bytes);
                if self.unfinished.len() >= self.retry_at {
                    self.retry()?;
                }
            }
            self.next += 1;
            let mut inbox = locked(inbox);
            (inbox.columns, inbox.rows_each) = (emptied(&self.rows.columns, 0), count + count / 8);
        }
    }

    fn retry(&mut self) -> Result<()> {
        let piece = Piece::parse(
            std::mem::take(&mut self.unfinished),
            emptied(&self.rows.columns, 0),
            self.layout,
            self.options,
        );
        self.append(piece)
    }

    fn append(&mut self, Piece { mut bytes, rows, read, stop }: Piece) -> Result<()> {
        let count = rows.lines.len();
        // A guess at the whole, which spares most regrowth. Room that is never written takes no memory.
        let expected = count.max((count + count / 16) * self.bytes_in_file / read.0.max(PIECE / 2));
        // That room does not show as memory in use, so each piece is counted as it fills it.
        memory::check_bytes(read.0 + 8 * count * self.layout.width, "the next part of the table")?;
        if self.rows.lines.is_empty() {
            self.rows.lines = memory::with_capacity(expected, "a table")?;
        }
        let before = u32::try_from(self.lines_before).unwrap_or(u32::MAX);
        memory::reserve(&mut self.rows.lines, count, "a table")?;
        self.rows.lines.extend(rows.lines.iter().map(|line| line.saturating_add(before)));
        self.rows.ragged.extend(rows.ragged.iter().map(|line| line.saturating_add(before)));
        self.rows.columns.iter_mut().zip(rows.columns).try_for_each(|(cells, more)| cells.append(more, expected))?;
        self.lines_before += read.1;
        match stop {
            Some(Stop::Quote(BadQuote::Unclosed)) => self.unfinished = bytes.split_off(read.0),
            Some(stop) => return Err(stop.error(&bytes[read.0..], self.lines_before + 1, self.layout)),
            None => {}
        }
        self.retry_at = 2 * self.unfinished.len();
        Ok(())
    }

    fn finish(mut self) -> Result<Rows> {
        self.retry()?;
        if self.unfinished.is_empty() {
            return Ok(self.rows);
        }
        Err(Stop::Quote(BadQuote::Unclosed).error(&self.unfinished, self.lines_before + 1, self.layout))
    }
}

impl Piece {
    fn parse(bytes: Vec<u8>, columns: Vec<Cells>, layout: &Layout, options: &Options) -> Self {
        let mut rows = Rows { columns, ..Rows::default() };
        let (read, stop) = match str::from_utf8(&bytes) {
            Ok(text) => {
                let mut records = Records::new(text, layout.separator);
                let stop = rows.read_all(text, &mut records, layout, options).err();
                ((records.at, records.lines), stop)
            }
            Err(error) => ((0, count_lines(&bytes[..error.valid_up_to()])), Some(Stop::NotUtf8)),
        };
        Self { bytes, rows, read, stop }
    }
}

impl Rows {
    /// After an error, `records` is at the record that caused it.
    fn read_all<'a>(
        &mut self,
        text: &'a str,
        records: &mut Records<'a>,
        layout: &Layout,
        options: &Options,
    ) -> Result<(), Stop> {
        let (bytes, mut grid, mut fields) = (text.as_bytes(), Grid::new(text, layout.width), Vec::new());
        while records.at < bytes.len() {
            // The first line goes alone, since a grid looks back before its start.
            let least = if records.at == 0 { 32 } else { records.at + RUN.max(64 * layout.width) }.min(bytes.len() - 1);
            let end = memchr::memchr2(b'\n', b'\r', &bytes[least..]).map_or(bytes.len(), |at| least + at + 1);
            let end = end + usize::from(bytes[end - 1..].starts_with(b"\r\n"));
            if matches!(layout.separator, Separator::Byte(separator) if grid.split(records.at, end, separator)) {
                for (column, cells) in self.columns.iter_mut().enumerate() {
                    grid.read_column(column, cells, layout.mark, options);
                }
                self.lines.extend((1..=grid.rows()).map(|row| (records.lines + row) as u32));
                (records.at, records.lines) = (end, records.lines + grid.rows());
            }
            while records.at < end {
                let mut after = records.clone();
                after.read(&mut fields).map_err(Stop::Quote)?;
                self.push(&mut fields, &text[records.at..], records.lines as u32 + 1, layout, options)?;
                *records = after;
            }
        }
        Ok(())
    }

    /// Adds the record that starts `text`, unless it is blank or left out.
    fn push(
        &mut self,
        fields: &mut Vec<Field>,
        text: &str,
        line: u32,
        layout: &Layout,
        options: &Options,
    ) -> Result<(), Stop> {
        // `""` is how a table of one column tells a missing cell from a blank line.
        let is_lone_gap = layout.width == 1 && matches!(fields[..], [Field { quoted: true, .. }]);
        let last = fields.iter().rposition(|field| !field.bare().is_empty());
        let Some(last) = last.or(is_lone_gap.then_some(0)) else { return Ok(()) };
        if last >= layout.width || fields.len() < layout.reach {
            match options.bad_lines {
                _ if options.comment.is_none() && starts_note(text) => return Ok(()),
                BadLines::Fill if last < layout.width => {}
                BadLines::Skip => {
                    self.ragged.push(line);
                    return Ok(());
                }
                _ => return Err(Stop::Ragged(fields.len())),
            }
        }
        fields.resize(layout.width, Field::default());
        self.lines.push(line);
        self.columns.iter_mut().zip(fields).for_each(|(cells, field)| cells.push(*field, layout.mark, options));
        Ok(())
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
