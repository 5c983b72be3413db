//! Changes to the cells of text and date columns, and joining columns.

use std::sync::Arc;

use lectern_host::{Result, bail};
use lectern_math::Array;
use lectern_math::array::{Index, concatenate};

use crate::column::{Column, Values};
use crate::dates::{self, Dates};
use crate::table::Table;
use crate::texts::Texts;

impl Values {
    /// Puts the one cell of `new` at all of `rows`, or a cell at each. For dates, text is read as a date.
    /// The time goes by the number of rows, unless a copy shares the column. A failure changes nothing.
    pub fn set_cells(&mut self, rows: &[usize], new: &Self) -> Result<()> {
        if new.len() != 1 && new.len() != rows.len() {
            bail!("cannot put {} cells in {} rows", new.len(), rows.len(); "give one value, or one for each row");
        }
        let (micros, new) = match (self, new) {
            (Self::Text(texts), Self::Text(new)) => {
                return Arc::make_mut(texts).set(rows.iter().zip(0..).map(|(&row, at)| (row, new.get(at % new.len()))));
            }
            (Self::Dates(dates), Self::Dates(new)) => (&mut dates.micros, new.micros.clone()),
            (Self::Dates(dates), Self::Text(new)) => {
                let read = |text: &str| if text.is_empty() { Ok(f64::NAN) } else { dates::parse_given(text) };
                (&mut dates.micros, new.iter().map(read).collect::<Result<Vec<_>>>()?.into())
            }
            (old, new) => bail!("a {} column cannot hold a {}", old.kind(), new.kind();
                "give a value of the column's kind, or replace the whole column"),
        };
        micros.assign(&[Index::Array(Array::from_counts(rows.to_vec()))], new.into())
    }

    /// The columns called `name` in several tables, end to end.
    pub(crate) fn chained(name: &str, parts: &[&Self]) -> Result<Self> {
        let (mut arrays, mut texts) = (Vec::new(), Vec::new());
        for &part in parts {
            match (parts[0], part) {
                (Self::Numbers(_), Self::Numbers(array)) => arrays.push(array.clone()),
                (Self::Text(_), Self::Text(part)) => texts.push(part),
                (Self::Dates(first), Self::Dates(part)) if first.utc == part.utc => arrays.push(part.micros.clone()),
                (Self::Dates(_), Self::Dates(_)) => {
                    bail!("column {name:?} has time zones in one table and none in another"; "read both in the same way")
                }
                (first, _) => bail!("column {name:?} is {} in one table and {} in another", first.kind(), part.kind();
                    "give it one kind, with read_csv's dtype, to_numeric or to_datetime"),
            }
        }
        Ok(match parts[0] {
            Self::Numbers(_) => Self::Numbers(concatenate(&arrays, None)?),
            Self::Text(first) => {
                let model = texts.iter().copied().find(|part| part.has_levels()).unwrap_or(first);
                Texts::collect(texts.iter().flat_map(|part| part.iter()))?.ordered_like(model).into()
            }
            Self::Dates(first) => Self::Dates(Dates { micros: concatenate(&arrays, None)?, utc: first.utc }),
        })
    }
}

impl Column {
    /// Each text of this column, then that of `other`, or the other way round. It is missing where a column's cell is.
    pub fn joined(&self, other: &Self, reversed: bool) -> Result<Self> {
        let others = other.texts()?;
        if others.len() != self.values.len() {
            bail!("cannot join columns of {} and {} rows", self.values.len(), others.len());
        }
        self.join_each(|row| Some(others.get(row)).filter(|text| !text.is_empty()), reversed)
    }

    /// Like [`Self::joined`], with one text for every row.
    pub fn joined_with_text(&self, text: &str, reversed: bool) -> Result<Self> {
        self.join_each(|_| Some(text), reversed)
    }

    fn join_each<'a>(&self, other: impl Fn(usize) -> Option<&'a str>, reversed: bool) -> Result<Self> {
        let pieces = self.texts()?.iter().enumerate().map(|(row, own)| match other(row) {
            Some(other) if !own.is_empty() && reversed => [other, own],
            Some(other) if !own.is_empty() => [own, other],
            _ => ["", ""],
        });
        Ok(Self { values: Texts::from_pieces(pieces)?.into(), ..self.clone() })
    }

    fn texts(&self) -> Result<&Texts> {
        match &self.values {
            Values::Text(texts) => Ok(texts),
            other => bail!("`+` joins text to text, but column {:?} is a {} column", self.name, other.kind();
                "make text of its cells first: column.tolist().map(|cell| `${{cell}}`)"),
        }
    }
}

impl Table {
    /// The rows of this table and then of `others`, whose columns are matched by name.
    pub fn stacked(&self, others: &[Self]) -> Result<Self> {
        let others = others.iter().map(|other| other.aligned_with(self)).collect::<Result<Vec<_>>>()?;
        let tables: Vec<_> = [self].into_iter().chain(&others).collect();
        let column = |(position, name): (usize, &str)| {
            Values::chained(name, &tables.iter().map(|table| &table.columns[position].1).collect::<Vec<_>>())
        };
        let values = self.names().enumerate().map(column).collect::<Result<Vec<_>>>()?;
        let labels: Option<Vec<_>> = tables.iter().map(|table| table.labels.as_ref()).collect();
        Ok(Self {
            columns: self.columns.with_values(values),
            rows: tables.iter().map(|table| table.rows).sum(),
            labels: labels.and_then(|labels| Values::chained("index", &labels).ok()),
            lines: None,
            ..self.clone()
        })
    }
}
