//! One named column, which remembers the lines of the file that it came from.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use chrono::{Datelike, Timelike};
use lectern_host::{Error, Result, bail, memory, monitor};
use lectern_math::array::{Arithmetic, Comparison, Index, Unary};
use lectern_math::{Array, Operand};

use crate::csv::{Mark, number_in};
use crate::dates::{self, DAY, Dates};
use crate::strptime::Format;
use crate::texts::Texts;

/// What a column holds.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// A vector, with NaN where missing, or a mask.
    Numbers(Array),
    Text(Arc<Texts>),
    Dates(Dates),
}

/// One value of a column. A date is its ISO text.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell<'a> {
    Missing,
    Number(f64),
    Bool(bool),
    Text(Cow<'a, str>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DatePart {
    /// Days since 1970, with the time as a fraction.
    Days,
    Year,
    Month,
    Day,
    /// Monday is 0.
    DayOfWeek,
    DayOfYear,
    Hour,
    Minute,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub values: Values,
    pub(crate) lines: Lines,
}

/// The line of the file on which each row starts, if the rows come from a file.
pub(crate) type Lines = Option<Arc<Vec<u32>>>;

pub(crate) fn take_lines(lines: &Lines, rows: &[usize]) -> Lines {
    lines.as_ref().map(|lines| Arc::new(rows.iter().map(|&row| lines[row]).collect()))
}

/// Stands for a row that is not there, whose cells are missing.
pub(crate) const ABSENT: usize = usize::MAX;

/// A row's position. Long lists of them are kept in 32 bits, where the largest stands for none too.
pub trait Row: Copy + TryInto<usize> {
    #[inline]
    fn at(self) -> usize {
        self.try_into().unwrap_or(ABSENT)
    }
}

impl Row for usize {}
impl Row for u32 {}

/// A vector's numbers, copied only if they are a mask or lie apart.
pub(crate) fn numbers_of(array: &Array) -> Result<Cow<'_, [f64]>> {
    array
        .numbers()
        .and_then(|view| view.to_slice())
        .map_or_else(|| array.to_vec().map(Cow::Owned), |all| Ok(all.into()))
}

impl From<Texts> for Values {
    fn from(texts: Texts) -> Self {
        Self::Text(Arc::new(texts))
    }
}

impl From<Vec<f64>> for Values {
    fn from(numbers: Vec<f64>) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl Values {
    pub fn len(&self) -> usize {
        match self {
            Self::Numbers(array) | Self::Dates(Dates { micros: array, .. }) => array.len(),
            Self::Text(texts) => texts.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// "number", "true/false", "text" or "date".
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Numbers(array) if array.is_mask() => "true/false",
            Self::Numbers(_) => "number",
            Self::Text(_) => "text",
            Self::Dates(_) => "date",
        }
    }

    /// A function from a row to its cell.
    pub fn reader<'a>(&'a self) -> impl Fn(usize) -> Cell<'a> + Sync {
        let format = if let Self::Dates(dates) = self { dates.format() } else { "" };
        let item = |array: &Array, row: usize| match array.item(row as i64) {
            Ok(Operand::Number(number)) if !number.is_nan() => Cell::Number(number),
            Ok(Operand::Bool(truth)) => Cell::Bool(truth),
            _ => Cell::Missing,
        };
        move |row| match self {
            Self::Numbers(array) => item(array, row),
            Self::Text(texts) if texts.get(row).is_empty() => Cell::Missing,
            Self::Text(texts) => Cell::Text(texts.get(row).into()),
            Self::Dates(dates) => match item(&dates.micros, row) {
                Cell::Number(micros) => {
                    dates::moment(micros).map_or(Cell::Missing, |at| Cell::Text(at.format(format).to_string().into()))
                }
                _ => Cell::Missing,
            },
        }
    }

    /// The cell in one row. A date has its time only if that is not midnight.
    pub fn cell(&self, row: usize) -> Result<Cell<'static>> {
        Ok(match self.take(&[row])?.reader()(0) {
            Cell::Text(text) => Cell::Text(text.into_owned().into()),
            Cell::Number(number) => Cell::Number(number),
            Cell::Bool(truth) => Cell::Bool(truth),
            Cell::Missing => Cell::Missing,
        })
    }

    /// The rows at `rows`, which must exist.
    pub(crate) fn take(&self, rows: &[usize]) -> Result<Self> {
        Ok(match self {
            Self::Numbers(array) => Self::Numbers(array.take(rows)?),
            Self::Text(texts) => texts.take(rows)?.into(),
            Self::Dates(dates) => Self::Dates(Dates { micros: dates.micros.take(rows)?, utc: dates.utc }),
        })
    }

    /// Like [`Self::take`], with a missing cell for a row that does not exist. A mask with one becomes numbers.
    pub fn take_with_gaps(&self, rows: &[impl Row]) -> Result<Self> {
        let take = |array: &Array| {
            let (numbers, mut taken) = (numbers_of(array)?, memory::with_capacity(rows.len(), "a column")?);
            taken.extend(rows.iter().map(|&row| numbers.get(row.at()).copied().unwrap_or(f64::NAN)));
            Ok::<_, Error>(Array::from(taken))
        };
        Ok(match self {
            Self::Numbers(mask) if mask.is_mask() && rows.iter().all(|row| row.at() < mask.len()) => {
                Self::Numbers(compare(Comparison::NotEqual, &take(mask)?, 0.0.into())?)
            }
            Self::Numbers(array) => Self::Numbers(take(array)?),
            Self::Text(texts) => texts.take(rows)?.into(),
            Self::Dates(dates) => Self::Dates(Dates { micros: take(&dates.micros)?, utc: dates.utc }),
        })
    }

    /// On average.
    pub(crate) fn bytes_per_row(&self) -> usize {
        8 + if let Self::Text(texts) = self { texts.mean_length() } else { 0 }
    }

    /// Numbers that are NaN just where a cell is missing.
    pub(crate) fn presence(&self) -> Result<Array> {
        let Self::Text(texts) = self else { return self.ranks() };
        let mut numbers = memory::with_capacity(texts.len(), "a column")?;
        numbers.extend(texts.iter().map(|text| if text.is_empty() { f64::NAN } else { 0.0 }));
        Ok(numbers.into())
    }

    /// A mask of the missing cells.
    pub fn missing(&self) -> Result<Array> {
        match self {
            Self::Numbers(array) | Self::Dates(Dates { micros: array, .. }) => {
                Unary::IsNan.apply(array.clone().into()).map(Operand::into_array)
            }
            Self::Text(texts) => Ok(texts.iter().map(str::is_empty).collect::<Vec<_>>().into()),
        }
    }

    /// With `filler`'s one cell, or its cell of the same row, in each missing cell. For dates, text is read as a date.
    pub fn filled_from(&self, filler: &Column) -> Result<Self> {
        let gaps = self.missing()?;
        if filler.values.len() != 1 && filler.values.len() != self.len() {
            bail!("cannot fill {} rows from {} values", self.len(), filler.values.len(); "give one value, or one for each row");
        }
        if !gaps.mask().is_some_and(|gaps| gaps.iter().any(|&gap| gap)) {
            return Ok(self.clone());
        }
        match (self, &filler.values) {
            (Self::Dates(_), Self::Text(_)) => Self::chosen(&gaps, &filler.to_dates(None, false)?.values, self),
            (_, one) if one.len() == 1 && one.kind() == self.kind() && one.kind() != "date" => {
                self.filled(&one.cell(0)?)
            }
            (_, other) => Self::chosen(&gaps, other, self),
        }
    }

    /// With `filler`, a single value of the same kind, in each missing cell. Other kinds stay as they are.
    pub fn filled(&self, filler: &Cell) -> Result<Self> {
        Ok(match (self, filler) {
            (Self::Numbers(array), &Cell::Number(number)) if !array.is_mask() => {
                let mut array = array.clone();
                array.assign(&[Index::Array(self.missing()?)], number.into())?;
                Self::Numbers(array)
            }
            (Self::Text(texts), Cell::Text(filler)) => {
                Texts::collect(texts.iter().map(|text| if text.is_empty() { filler } else { text }))?
                    .ordered_like(texts)
                    .into()
            }
            _ => self.clone(),
        })
    }
}

impl Column {
    pub fn new(name: impl Into<String>, values: Values) -> Self {
        Self { name: name.into(), values, lines: None }
    }

    /// The line of the file on which each row starts.
    pub fn lines(&self) -> Option<&[u32]> {
        self.lines.as_deref().map(Vec::as_slice)
    }

    /// The rows at `rows`, which must exist.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        Ok(Self { name: self.name.clone(), values: self.values.take(rows)?, lines: take_lines(&self.lines, rows) })
    }

    /// The column's numbers. For text, the error names the first cell that is not one.
    pub fn numbers(&self) -> Result<Array> {
        let name = &self.name;
        let texts = match &self.values {
            Values::Numbers(array) => return Ok(array.clone()),
            Values::Dates(_) => bail!("column {name:?} holds dates, not numbers";
                "use t[{name:?}].days, which counts days from 1970, or its .year or .month; or drop the column"),
            Values::Text(texts) => texts,
        };
        let mark = likely_mark(texts);
        let others = texts.present().filter(|(_, text)| number_in(text, mark).is_none());
        let Some((row, _)) = others.clone().next() else {
            bail!("column {name:?} is text that looks like numbers, such as {:?}", texts.present().next().unzip().1.unwrap_or("");
                "if they are quantities, convert them with to_numeric(t[{name:?}])");
        };
        let error = self.cell_error(texts, row, "a number");
        let (count, total) = (others.count(), texts.present().count());
        let (text, share) = (brief(texts.get(row)), format!("{count} of its {total} cells"));
        Err(error.hint(if 2 * count <= total {
            format!(
                "{share} cannot be read as numbers: correct the file, or read such cells as missing with \
                 read_csv(path, na_values = [{text:?}]); to_numeric(t[{name:?}]) also reads (1.5) as -1.5"
            )
        } else if text.contains(|c: char| c.is_ascii_digit()) {
            format!(
                "take off symbols or units with to_numeric(t[{name:?}], strip = \"$%\"), read dates with to_datetime, \
                 or encode categories with get_dummies(t)"
            )
        } else {
            format!("encode its categories with get_dummies(t), or leave it out with t.drop([{name:?}])")
        }))
    }

    fn cell_error(&self, texts: &Texts, row: usize, wanted: &str) -> Error {
        let line = self.lines().map_or(String::new(), |lines| format!("on line {} of the file, ", lines[row]));
        Error::new(format!(
            "column {:?} is text: {:?}, {line}in row {row}, is not {wanted}",
            self.name,
            brief(texts.get(row))
        ))
    }

    /// Reads text as numbers, without the characters in `strip`. Other cells are an error, or missing if `coerce`.
    pub fn to_numeric(&self, strip: &str, coerce: bool) -> Result<Array> {
        let Values::Text(texts) = &self.values else { return self.numbers() };
        let bare = Texts::collect(texts.iter().map(|text| text.replace(|c| strip.contains(c), "")))?;
        let mark = likely_mark(&bare);
        self.convert(texts, coerce, "a number", |row| {
            // Accountants write a loss in brackets, or with the sign last.
            let text = bare.get(row).trim();
            match text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).or_else(|| text.strip_suffix('-')) {
                Some(size) => number_in(size.trim(), mark).filter(|&size| size >= 0.0).map(|size| -size),
                None => number_in(text, mark),
            }
        })
    }

    /// Reads text as dates in a `strptime` format, or else year first. Other cells are an error, or missing if `coerce`.
    pub fn to_dates(&self, format: Option<&str>, coerce: bool) -> Result<Self> {
        let texts = match &self.values {
            Values::Dates(_) => return Ok(self.clone()),
            Values::Text(texts) => texts.clone(),
            Values::Numbers(_) if format.is_none() => bail!("numbers can be read as dates only with a format";
                "give one, such as format = \"%Y%m%d\"; for a count of days, add it to a date column"),
            Values::Numbers(array) => {
                let text = |x: &f64| if x.is_nan() { String::new() } else { x.to_string() };
                Arc::new(Texts::collect(array.to_vec()?.iter().map(text))?)
            }
        };
        let wanted = format.map_or("a date with its year first".into(), |format| format!("a date like {format}"));
        let (format, mut utc) = (format.map(Format::new).transpose()?, false);
        let micros = self.convert(&texts, coerce, &wanted, |row| {
            let text = texts.get(row);
            let (micros, zoned) =
                format.as_ref().map_or_else(|| dates::parse_plain(text), |format| format.read(text))?;
            utc |= zoned;
            Some(micros)
        })?;
        Ok(Self { values: Values::Dates(Dates { micros, utc }), ..self.clone() })
    }

    fn convert(
        &self,
        texts: &Texts,
        coerce: bool,
        wanted: &str,
        mut read: impl FnMut(usize) -> Option<f64>,
    ) -> Result<Array> {
        let (mut numbers, interrupt) = (memory::with_capacity(texts.len(), "a column")?, monitor::interrupt());
        for (row, text) in texts.iter().enumerate() {
            interrupt.check()?;
            numbers.push(match if text.is_empty() { None } else { read(row) } {
                Some(number) => number,
                None if coerce || text.is_empty() => f64::NAN,
                None => {
                    let error = self.cell_error(texts, row, wanted);
                    return Err(error.hint("correct it, or pass errors = \"coerce\" to make such cells missing"));
                }
            });
        }
        Ok(numbers.into())
    }

    /// Compares each cell with `text`, which for dates is a date. A missing cell is unequal to everything.
    pub fn compare_with_text(&self, comparison: Comparison, text: &str) -> Result<Array> {
        match &self.values {
            Values::Text(texts) => {
                let ranks = !matches!(comparison, Comparison::Equal | Comparison::NotEqual) && texts.has_levels();
                if ranks && texts.level(text).is_none() && texts.iter().all(|own| own != text) {
                    bail!("column {:?} is ordered by its bins, and none is called {:?}", self.name, brief(text);
                        "`unique()` lists their names");
                }
                Ok(compare_texts(comparison, texts, |_| text))
            }
            Values::Dates(dates) => compare(comparison, &dates.micros, dates::parse_given(text)?.into()),
            Values::Numbers(_) => bail!("column {:?} holds numbers, which cannot be compared with text", self.name),
        }
    }

    /// Whether each cell is among `wanted`, whose text is read as dates for dates. A missing cell never is.
    pub fn is_in(&self, wanted: &Self) -> Result<Array> {
        let among = |own: &Array, wanted: &Array| wanted.contains_each(own.clone().into()).map(Operand::into_array);
        match (&self.values, &wanted.values) {
            (_, wanted) if wanted.is_empty() => Array::full(&[self.values.len()], false),
            (Values::Text(own), Values::Text(wanted)) => {
                memory::check(wanted.len(), 4, "the texts to look for")?;
                let (mut set, interrupt) = (HashSet::new(), monitor::interrupt());
                for (_, text) in wanted.present() {
                    interrupt.check()?;
                    set.insert(text);
                }
                let found = own.iter().map(|text| interrupt.check().map(|()| set.contains(text)));
                Ok(found.collect::<Result<Vec<_>>>()?.into())
            }
            (Values::Dates(own), Values::Text(_) | Values::Dates(_)) => {
                let present = wanted.to_dates(None, false)?.unique()?;
                among(&own.micros, &present.dates()?.micros)
            }
            (Values::Numbers(own), Values::Numbers(wanted)) => among(own, wanted),
            (own, wanted) => {
                bail!("cannot look for a {} in column {:?}, which is a {} column", wanted.kind(), self.name, own.kind();
                "list values of the column's kind")
            }
        }
    }

    /// Compares two columns of one kind, row by row.
    pub fn compare(&self, comparison: Comparison, other: &Self) -> Result<Array> {
        match (&self.values, &other.values) {
            (a, b) if a.len() != b.len() => bail!("cannot compare columns of {} and {} rows", a.len(), b.len()),
            (Values::Text(a), Values::Text(b)) => Ok(compare_texts(comparison, a, |row| b.get(row))),
            (Values::Dates(a), Values::Dates(b)) => compare(comparison, &a.micros, b.micros.clone().into()),
            _ => compare(comparison, &self.numbers()?, other.numbers()?.into()),
        }
    }

    /// A part of each date, or `None` if this is not a date column.
    pub fn date_part(&self, part: DatePart) -> Option<Result<Array>> {
        let Values::Dates(dates) = &self.values else { return None };
        let of = |micros: f64| {
            dates::moment(micros).map_or(f64::NAN, |at| match part {
                DatePart::Days => micros / DAY,
                DatePart::Year => at.year().into(),
                DatePart::Month => at.month().into(),
                DatePart::Day => at.day().into(),
                DatePart::DayOfWeek => at.weekday().num_days_from_monday().into(),
                DatePart::DayOfYear => at.ordinal().into(),
                DatePart::Hour => at.hour().into(),
                DatePart::Minute => at.minute().into(),
            })
        };
        Some(dates.micros.to_vec().map(|all| all.into_iter().map(of).collect::<Vec<_>>().into()))
    }

    /// The days from each date of `earlier`, or from its only one, to each of these.
    pub fn days_since(&self, earlier: &Self) -> Result<Array> {
        let micros =
            Arithmetic::Subtract.apply(self.dates()?.micros.clone().into(), earlier.dates()?.micros.clone().into())?;
        Arithmetic::Divide.apply(micros, DAY.into()).map(Operand::into_array)
    }

    /// Each date moved on by some days.
    pub fn after_days(&self, days: Operand) -> Result<Self> {
        let dates = self.dates()?;
        let shift = Unary::Round(0).apply(Arithmetic::Multiply.apply(days, DAY.into())?)?;
        let micros = Arithmetic::Add.apply(dates.micros.clone().into(), shift)?.into_array();
        if !micros.is_vector() || micros.to_vec()?.iter().any(|&at| !at.is_nan() && dates::moment(at).is_none()) {
            bail!("these days do not lead to a column of dates"; "add one number, or a vector, of ordinary size");
        }
        let lines = self.lines.clone().filter(|lines| lines.len() == micros.len());
        Ok(Self { name: self.name.clone(), values: Values::Dates(Dates { micros, utc: dates.utc }), lines })
    }

    fn dates(&self) -> Result<&Dates> {
        match &self.values {
            Values::Dates(dates) => Ok(dates),
            other => bail!("column {:?} holds {}, not dates", self.name, other.kind(); "convert it with to_datetime"),
        }
    }
}

fn compare(comparison: Comparison, array: &Array, other: Operand) -> Result<Array> {
    comparison.apply(array.clone().into(), other).map(Operand::into_array)
}

fn compare_texts<'a>(comparison: Comparison, texts: &Texts, other: impl Fn(usize) -> &'a str) -> Array {
    let holds = |(row, text): (usize, &str)| match other(row) {
        other if text.is_empty() || other.is_empty() => comparison == Comparison::NotEqual,
        other if texts.has_levels() => {
            let [own, other] = [text, other].map(|text| (texts.level(text).unwrap_or(usize::MAX), text));
            comparison.holds(&own, &other)
        }
        other => comparison.holds(text, other),
    };
    texts.iter().enumerate().map(holds).collect::<Vec<_>>().into()
}

/// The decimal mark with which more of the cells are numbers.
fn likely_mark(texts: &Texts) -> Mark {
    let readable = |mark| texts.present().take(10_000).filter(|(_, text)| number_in(text, mark).is_some()).count();
    if readable(Mark::Comma) > readable(Mark::Point) { Mark::Comma } else { Mark::Point }
}

/// Text short enough for a message.
pub(crate) fn brief(text: &str) -> Cow<'_, str> {
    text.char_indices().nth(60).map_or(text.into(), |(end, _)| format!("{}…", &text[..end]).into())
}
