//! The first rows of a file as one separator splits them, and what each of them looks like.

use std::collections::BTreeMap;

use super::Options;
use super::cells::is_value;
use super::header::keeps_its_mark;
use super::records::{Field, Records, Separator, first_line};

/// How many rows decide the layout.
pub(super) const SAMPLE_ROWS: usize = 300;
/// Very wide rows make do with fewer.
pub(super) const WIDE_SAMPLE_ROWS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Look {
    Empty,
    /// A marker such as `NA`.
    Missing,
    Value,
    Word,
}

#[derive(Clone, Debug)]
pub(super) struct Row<'a> {
    pub fields: Vec<Field<'a>>,
    pub looks: Vec<Look>,
    /// Its first line.
    pub text: &'a str,
    /// The bytes and lines before it, and before whatever follows it.
    pub start: (usize, usize),
    pub end: (usize, usize),
    pub follows_blank: bool,
}

impl<'a> Row<'a> {
    pub fn read(records: &mut Records<'a>, text: &'a str, options: &Options) -> Option<Self> {
        let (start, mut fields) = ((records.at, records.lines), Vec::new());
        match records.read(&mut fields) {
            Ok(false) => return None,
            Ok(true) => {}
            // A title may hold a lone quote. In the data, the reader proper reports it.
            Err(_) => fields = vec![Field { raw: records.skip_line(), quoted: false }],
        }
        let look = |field: &Field| match field.bare() {
            "" => Look::Empty,
            text if options.is_missing(text) => Look::Missing,
            text if is_value(text) => Look::Value,
            _ => Look::Word,
        };
        let (looks, end) = (fields.iter().map(look).collect(), (records.at, records.lines));
        Some(Self { fields, looks, text: first_line(&text[start.0..]), start, end, follows_blank: false })
    }

    pub fn count(&self, look: Look) -> usize {
        self.looks.iter().filter(|&&other| other == look).count()
    }

    pub fn filled(&self) -> usize {
        self.looks.len() - self.count(Look::Empty)
    }

    /// How many fields there are, up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.looks.iter().rposition(|&look| look != Look::Empty).map_or(0, |last| last + 1)
    }

    /// `# note` and `% note` are comments, and `#ff0000,3` and `%change,3` are not.
    pub fn is_comment(&self, options: &Options) -> bool {
        let text = self.text.trim_start();
        let is_bare = || {
            self.count(Look::Value) == 0 && (text.starts_with('#') || text.starts_with('%') && self.fields.len() == 1)
        };
        options.comment.is_none()
            && (starts_note(text) || text.starts_with("##") || text.starts_with("%%") || is_bare())
    }
}

/// Whether a line starts as only a comment or a header does.
pub(super) fn starts_note(text: &str) -> bool {
    matches!(text.as_bytes(), [b'#' | b'%', b' ', ..])
}

/// The rows that are not blank.
pub(super) struct Sample<'a> {
    pub separator: Separator,
    /// The last of the comments that open the file.
    pub comment: Option<Row<'a>>,
    pub comment_is_lone: bool,
    pub rows: Vec<Row<'a>>,
    /// The commonest number of fields, where a tie goes to the later rows.
    pub width: usize,
    /// The most of those fields that such a row uses.
    pub reach: usize,
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str, separator: Separator, options: &Options) -> Self {
        let (mut records, mut rows, mut comment, mut follows_blank) =
            (Records::new(text, separator), vec![], None, false);
        let (mut is_lone, mut comment_at) = (true, 0);
        while let Some(row) = Row::read(&mut records, text, options).filter(|_| rows.len() < SAMPLE_ROWS) {
            let blank = row.filled() == 0;
            let follows_comment = comment.as_ref().is_some_and(|above: &Row| above.end == row.start);
            let continues = follows_comment
                && comment.as_ref().is_some_and(|above| above.text.starts_with('%') && row.text.starts_with('%'));
            if (continues || row.is_comment(options))
                && rows.iter().all(|above: &Row| above.filled() == 1 && starts_note(row.text))
            {
                (is_lone, comment_at) = (!follows_comment, rows.len());
                comment = Some(Row { follows_blank, ..row });
            } else if !blank {
                rows.push(Row { follows_blank, ..row });
            }
            follows_blank = blank;
        }
        let mut widths = BTreeMap::<usize, (usize, usize)>::new();
        for (index, row) in rows.iter().enumerate().filter(|(_, row)| row.fields.len() > 1) {
            let (count, last) = widths.entry(row.fields.len()).or_default();
            (*count, *last) = (*count + 1, index);
        }
        let width = widths.into_iter().max_by_key(|&(_, votes)| votes).map_or(1, |(width, _)| width);
        let reach = rows.iter().filter(|row| row.fields.len() == width).map(Row::reach).max().unwrap_or(1);
        let mut sample = Self { separator, comment: None, comment_is_lone: false, rows, width, reach };
        let is_just_above = |comment: &Row| sample.rows.get(comment_at).is_some_and(|next| next.start == comment.end);
        match comment {
            Some(names) if is_just_above(&names) && keeps_its_mark(&names, is_lone, &sample) => {
                sample.rows.insert(comment_at, names)
            }
            _ => (sample.comment, sample.comment_is_lone) = (comment, is_lone),
        }
        sample
    }

    /// Whether a row has the table's columns, give or take separators at its end.
    pub fn fits(&self, row: &Row) -> bool {
        row.fields.len() >= self.reach && row.reach() <= self.width
    }

    pub fn fitting(&self) -> impl DoubleEndedIterator<Item = &Row<'a>> + Clone {
        self.rows.iter().filter(|row| self.fits(row))
    }

    /// Higher for a separator that gives more rows of one width, with more values and fewer loose quotes in them.
    pub fn score(&self) -> f64 {
        let loose = |row: &Row| row.fields.iter().any(|field| !field.quoted && field.raw.contains('"'));
        let values = |row: &Row| row.count(Look::Value) as f64 / row.filled() as f64;
        self.fitting().map(|row| (1.0 + values(row)) / if loose(row) { 4.0 } else { 1.0 }).sum()
    }

    /// Which columns hold values and not words, going by the later rows, which are surely data.
    pub fn value_columns(&self) -> Vec<bool> {
        let later = self.fitting().rev().take(self.fitting().count().div_ceil(2));
        let count = |column, look| later.clone().filter(|row| row.looks.get(column) == Some(&look)).count();
        (0..self.width).map(|column| count(column, Look::Value) >= count(column, Look::Word).max(1)).collect()
    }
}
