//! Works out the separator, the header and where the data starts.

use std::collections::HashSet;

use lectern_host::{Error, Result};

use super::cells::{Mark, proves};
use super::header::{Verdict, judge, names_in_comment};
use super::records::Separator;
use super::sample::{Look, Row, Sample};
use super::{BadLines, Header, Options};
use crate::column::brief;

/// Where ties go: the rarer a character is in text, the more surely it separates.
const SEPARATORS: [u8; 4] = *b"\t;|,";

pub(super) struct Layout {
    pub separator: Separator,
    /// One for each field, and empty where the header has none. `None` without a header.
    pub names: Option<Vec<String>>,
    pub width: usize,
    /// The fields that a row must have; the rest are separators at its end.
    pub reach: usize,
    /// The bytes and lines before the data.
    pub start: (usize, usize),
    pub mark: Mark,
    /// Whether every field has quotes, so that they say nothing of what is text.
    pub all_quoted: bool,
}

/// Why a sample gives no layout.
enum Flaw {
    /// Its rows do not agree, so another separator may do better.
    Uneven(Error),
    Ambiguous(Error),
}

impl Layout {
    /// `text` is the start of the file, after `lines_before` lines that were skipped.
    pub fn find(text: &str, lines_before: usize, options: &Options) -> Result<Self> {
        let layout = |sample: &Sample| Reading { sample, lines_before, options }.layout();
        let settled = |flaw| match flaw {
            Flaw::Uneven(error) | Flaw::Ambiguous(error) => error,
        };
        let single = Sample::new(text, Separator::None, options);
        if single.rows.is_empty() {
            return Err(no_rows());
        }
        if let Some(separator) = options.separator {
            return layout(&Sample::new(text, separator, options)).map_err(settled);
        }
        let separators = SEPARATORS.into_iter().filter(|&byte| text.as_bytes().contains(&byte)).map(Separator::Byte);
        let mut samples: Vec<_> = separators.map(|separator| Sample::new(text, separator, options)).collect();
        samples.retain(is_table);
        samples.sort_by(|a, b| b.score().total_cmp(&a.score()));
        let spaced = Sample::new(text, Separator::Spaces, options);
        if is_spaced_table(&spaced) {
            // Decimal commas, taken for separators, cut each number in two and leave no column of values.
            let explains_more =
                |sample: &Sample| is_even(&spaced) && spaced.fitting().count() > sample.fitting().count();
            samples.retain(|sample| sample.value_columns().contains(&true) || !explains_more(sample));
            samples.push(spaced);
        }
        let Some(best) = samples.first() else { return layout(&single).map_err(settled) };

        let first = layout(best);
        if matches!(first, Err(Flaw::Ambiguous(_))) || (first.is_ok() && is_even(best)) {
            return first.map_err(settled);
        }
        let rivals =
            samples[1..].iter().filter(|rival| is_even(rival) && rival.fitting().count() >= best.fitting().count());
        // A header, then `1,5` or `Site 1` on each line.
        let lone_header = best.rows[0].fields.len() == 1 && single.rows[0].looks == [Look::Word];
        let one_column = lone_header
            && (single.rows.iter().skip(1).all(|row| row.looks != [Look::Word])
                || (best.separator == Separator::Spaces
                    && best.rows[1..].iter().all(|row| row.looks[0] == Look::Word)));
        // Or a title with commas, then one value on each line.
        let is_titled =
            best.rows.iter().all(|row| row.fields.len() == 1 || row.count(Look::Word) > 0 && row.text.contains(", "))
                && single.rows.iter().skip_while(|row| row.looks == [Look::Word]).all(|row| row.looks != [Look::Word])
                && single.value_columns() == [true];
        let other = rivals.chain((one_column || is_titled).then_some(&single)).find_map(|rival| layout(rival).ok());
        other.map_or(first.map_err(settled), Ok)
    }
}

fn no_rows() -> Error {
    Error::new("the file has no rows").hint("check that it was saved in full, and that skiprows is not too large")
}

/// Whether every row fits, from the first that does.
fn is_even(sample: &Sample) -> bool {
    sample.rows.iter().skip_while(|row| !sample.fits(row)).all(|row| sample.fits(row))
}

/// A column of text has a comma here and there; a table has them in most rows, or in all after its title.
fn is_table(sample: &Sample) -> bool {
    let split = sample.rows.iter().filter(|row| row.fields.len() > 1).count();
    let titled = is_even(sample) && split > 1 && sample.value_columns().contains(&true);
    sample.width > 1 && (2 * split > sample.rows.len() || titled || sample.rows[0].fields.len() == sample.width)
}

/// Spaces also stand between words and after commas, so they separate only columns of values.
fn is_spaced_table(sample: &Sample) -> bool {
    let padded = |row: &Row| row.fields.iter().any(|field| !field.quoted && field.raw.ends_with([',', ';', '|']));
    let timed = |row: &Row| row.count(Look::Value) > 0 && super::cells::is_value(row.text.trim());
    is_table(sample)
        && sample.value_columns().contains(&true)
        && !sample.fitting().next_back().is_some_and(|row| padded(row) || timed(row))
}

/// One way of reading a sample.
struct Reading<'a> {
    sample: &'a Sample<'a>,
    lines_before: usize,
    options: &'a Options,
}

impl Reading<'_> {
    fn layout(&self) -> Result<Layout, Flaw> {
        let sample = self.sample;
        if sample.rows.is_empty() {
            return Err(Flaw::Uneven(no_rows()));
        }
        let first_full = sample.rows.iter().position(|row| self.is_full(row)).unwrap_or(0);
        let (header, data) = match self.options.header {
            Header::Find => self.find_header()?,
            Header::Present => (sample.rows.get(first_full).cloned(), first_full + 1),
            Header::Absent => (None, sample.rows.iter().position(|row| sample.fits(row)).unwrap_or(0)),
            Header::Row(row) if row < sample.rows.len() => (Some(sample.rows[row].clone()), row + 1),
            Header::Row(row) => {
                let error = Error::new(format!("header = {row} is past the rows at the start of the file"));
                return Err(Flaw::Ambiguous(error.hint("to pass over many lines, use skiprows")));
            }
        };
        let rows = &sample.rows[data.min(sample.rows.len())..];
        let mut names: Option<Vec<_>> = header
            .as_ref()
            .map(|row| row.fields.iter().map(|field| field.with_content(|name| name.trim().to_owned())).collect());
        let (mut width, mut reach) = (sample.width, sample.reach);
        if let (Some(header), Some(names)) = (&header, &mut names) {
            if self.lacks_only_row_labels(header, rows) {
                names.insert(0, String::new());
            } else {
                (width, reach) = (names.len(), header.reach());
            }
        }
        // `1,5` among words is text, and says nothing of the numbers in other columns.
        let is_numeric = |&column: &usize| rows.iter().all(|row| row.looks.get(column) != Some(&Look::Word));
        let numeric: Vec<_> = (0..width).filter(is_numeric).collect();
        let cells = || rows.iter().flat_map(|row| numeric.iter().filter_map(|&column| row.fields.get(column)));
        let proofs = |mark| cells().filter(|field| proves(field.bare(), mark)).count();
        let all_quoted = rows.iter().flat_map(|row| &row.fields).all(|field| field.quoted || field.raw.is_empty());
        let commonest = || if proofs(Mark::Comma) > proofs(Mark::Point) { Mark::Comma } else { Mark::Point };
        let start = header.map_or_else(|| rows.first().map_or((0, 0), |row| row.start), |header| header.end);
        let mark = self.options.decimal.unwrap_or_else(commonest);
        Ok(Layout { separator: sample.separator, names, width, reach, start, mark, all_quoted })
    }

    fn line(&self, row: &Row) -> usize {
        self.lines_before + row.start.1 + 1
    }

    /// Whether a row could name every column, and is not a title padded with separators.
    fn is_full(&self, row: &Row) -> bool {
        let unnamed_index = row.looks[0] == Look::Empty && row.filled() + 1 == self.sample.reach;
        self.sample.fits(row) && (2 * row.filled() > self.sample.reach || unnamed_index)
    }

    /// R writes no name for its row labels. Other files that are a name short are ragged.
    fn lacks_only_row_labels(&self, header: &Row, rows: &[Row]) -> bool {
        let mut labels = HashSet::new();
        let spaced = matches!(self.sample.separator, Separator::Spaces | Separator::Byte(b'\t'));
        let counts = |(row, number): (&Row, usize)| row.fields[0].raw == number.to_string();
        header.fields.len() + 1 == self.sample.reach
            && !rows.is_empty()
            && rows.iter().all(|row| self.sample.fits(row) && labels.insert(row.fields[0].raw))
            && (rows.iter().chain([header]).all(|row| row.fields[0].quoted)
                || (spaced && header.fields.len() > 1 && rows.iter().zip(1..).all(counts)))
    }

    /// The header, and the position of the first row of data.
    fn find_header(&self) -> Result<(Option<Row<'_>>, usize), Flaw> {
        let (sample, rows) = (self.sample, &self.sample.rows);
        let value_columns = sample.value_columns();
        let in_value_columns =
            |row: &Row, look| row.looks.iter().zip(&value_columns).any(|(&is, &typed)| typed && is == look);
        let has_values = |row: &Row| sample.fits(row) && in_value_columns(row, Look::Value);
        let is_wordy = |row: &Row| sample.fits(row) && !has_values(row) && in_value_columns(row, Look::Word);
        if !value_columns.contains(&true) {
            let header = rows.iter().position(|row| self.is_full(row) && !is_key(row)).unwrap_or(0);
            // Over words, only a lone line with the table's separators and none of prose's spaces can be told from a note.
            let is_terse = |names: &Row| sample.comment_is_lone && names.fields.len() > 1 && !names.text.contains(", ");
            if let Some(names) = names_in_comment(sample, &rows[header], self.options).filter(is_terse) {
                return Ok((Some(names), header));
            }
            return self
                .unless_orphaned(header, 2)
                .map(|labels| labels.unwrap_or((Some(rows[header].clone()), header + 1)));
        }

        // Export details, such as `Rows,120`, hold values too.
        let could_name = |row: &Row| is_wordy(row) && self.is_full(row) && !is_key(row);
        let is_detail = |at: usize| {
            let before_header =
                rows[at..].iter().find(|row| could_name(row)).is_some_and(|header| header.follows_blank);
            rows[at].looks[0] == Look::Word
                && rows[at].filled() <= 2
                && (sample.reach > 2
                    || value_columns[0]
                    || is_key(&rows[at])
                    || (before_header && !rows[..at].iter().any(could_name)))
        };
        let lead = (0..rows.len()).position(|at| has_values(&rows[at]) && !is_detail(at)).unwrap_or(rows.len());
        let named_above = rows[..lead].iter().rposition(could_name);
        if let Some(header) = self.header_of_values(lead, named_above)? {
            // Agencies flag numbers, as in `79.5 e`, and write `:` or `..` for one that they lack.
            let is_flagged = |row: &Row| {
                row.fields.iter().any(|field| field.raw.starts_with(|c: char| c.is_ascii_digit() || ":.".contains(c)))
            };
            return match rows.get(lead + 1).filter(|row| is_wordy(row) && !is_flagged(row)) {
                Some(units) => Err(self.second_header(lead, units)),
                None => Ok((Some(header), lead + 1)),
            };
        }
        let Some(last) = named_above else {
            let first = rows
                .iter()
                .position(|row| sample.fits(row) && (has_values(row) || !is_wordy(row) && self.is_full(row)));
            return self.without_plain_header(first.unwrap_or(0), &value_columns);
        };
        let paragraph = rows[..=last].iter().rposition(|row| row.follows_blank).unwrap_or(0);
        let header = (paragraph..last).find(|&at| could_name(&rows[at])).unwrap_or(last);
        if let Some(second) = rows[header + 1..lead].iter().take_while(|row| !has_values(row)).find(|row| is_wordy(row))
        {
            return Err(self.second_header(header, second));
        }
        Ok((Some(rows[header].clone()), header + 1))
    }

    /// The row at `lead`, the first with values, if they name the columns. `named_above` is a row that could do so too.
    fn header_of_values(&self, lead: usize, named_above: Option<usize>) -> Result<Option<Row<'_>>, Flaw> {
        let rows = &self.sample.rows;
        let Some(row) = rows.get(lead) else { return Ok(None) };
        let below: Vec<_> = rows[lead + 1..].iter().filter(|row| self.sample.fits(row)).collect();
        let verdict = judge(row, &below);
        let Some(above) = named_above else {
            let has_names = names_in_comment(self.sample, row, self.options).is_some()
                || lead > 0 && self.lacks_only_row_labels(&rows[lead - 1], &rows[lead..]);
            return match verdict {
                Verdict::Names if !has_names || row.count(Look::Word) > 0 => Ok(Some(row.clone())),
                Verdict::Either if !has_names => Err(self.names_or_data(row)),
                _ => Ok(None),
            };
        };
        // A name that spans several columns is repeated, or has empty fields after it.
        let (names, mut seen) = (&rows[above], HashSet::new());
        let spans = names.fields[..self.sample.reach]
            .iter()
            .skip(1)
            .any(|name| name.bare().is_empty() || !seen.insert(name.bare()));
        match verdict {
            Verdict::Names if rows[above + 1..=lead].iter().any(|row| row.follows_blank) => Ok(Some(row.clone())),
            Verdict::Names if spans => {
                let (first, line) = (self.line(names), self.line(row));
                let error = Error::new(format!("line {line}, {:?}, could be a second header or data", brief(row.text)));
                Err(Flaw::Ambiguous(error.hint(format!(
                    "pass skiprows = {} if it names the columns, or header = {above} if line {first} does",
                    line - 1
                ))))
            }
            _ => Ok(None),
        }
    }

    fn second_header(&self, header: usize, second: &Row) -> Flaw {
        let (first, line) = (self.line(&self.sample.rows[header]), self.line(second));
        let error = Error::new(format!(
            "line {line}, {:?}, has words where the rows below have numbers, as a row of units or a second header does",
            brief(second.text)
        ));
        Flaw::Ambiguous(error.hint(format!(
            "pass skiprows = [{}] to leave it out, skiprows = {} if it names the columns, or header = {header} \
                 if it is data and line {first} names them",
            line - 1,
            line - 1
        )))
    }

    fn names_or_data(&self, row: &Row) -> Flaw {
        let error = Error::new(format!("line {}, {:?}, could be names or data", self.line(row), brief(row.text)));
        Flaw::Ambiguous(error.hint("pass header = true if it names the columns, or header = false"))
    }

    /// The first row that fits has values. It is data, unless something about it or above it says otherwise.
    fn without_plain_header(&self, first: usize, value_columns: &[bool]) -> Result<(Option<Row<'_>>, usize), Flaw> {
        let row = &self.sample.rows[first];
        if row.looks.iter().zip(value_columns).any(|(&look, &typed)| typed && look == Look::Word) {
            return Err(self.names_or_data(row));
        }
        Ok(self.unless_orphaned(first, 1)?.unwrap_or_else(|| (names_in_comment(self.sample, row, self.options), first)))
    }

    /// Looks at the row above the first that fits. If it has `least` fields and is no title, it belongs to the table:
    /// as R's header, which is then the result, or as a ragged row.
    fn unless_orphaned(&self, first: usize, least: usize) -> Result<Option<(Option<Row<'_>>, usize)>, Flaw> {
        let (above, rows) = self.sample.rows.split_at(first);
        let Some(orphan) = above.last().filter(|orphan| !orphan.is_comment(self.options)) else { return Ok(None) };
        if self.lacks_only_row_labels(orphan, rows) {
            return Ok(Some((Some(orphan.clone()), first)));
        }
        let sparse_header = self.sample.fits(orphan) && orphan.filled() > 1;
        if sparse_header || (self.options.bad_lines != BadLines::Error && first == 1 && orphan.filled() > 1) {
            return Ok(Some((Some(orphan.clone()), first)));
        }
        if rows[0].follows_blank || orphan.filled() < least {
            return Ok(None);
        }
        let (line, below) = (self.line(orphan), self.line(&rows[0]));
        let error = Error::new(format!(
            "line {line}, {:?}, has {} where line {below} has {}",
            brief(orphan.text),
            fields_text(orphan.reach()),
            self.sample.reach
        ));
        Err(Flaw::Uneven(error.hint(format!(
            "if it is a title, pass skiprows = {}; if it is the header, correct it, or give sep and decimal",
            below - 1
        ))))
    }
}

/// `Operator:,Ada`
fn is_key(row: &Row) -> bool {
    row.filled() <= 2 && row.fields[0].raw.ends_with(':') && !row.fields[0].quoted
}

pub(super) fn fields_text(count: usize) -> String {
    format!("{count} field{}", if count == 1 { "" } else { "s" })
}
