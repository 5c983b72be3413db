//! Tables computed from tables: statistics, categories and dummy variables.

use std::collections::HashSet;

use lectern_host::{Result, bail, monitor};
use lectern_math::array::{self, Reduction, Unary};
use lectern_math::{Array, Operand};

use crate::codes::{Codes, Numbering};
use crate::column::{Cell, Column, Values};
use crate::dates::Dates;
use crate::table::Table;
use crate::texts::Texts;

impl Values {
    /// Numbers in the order of the values, and NaN where they are missing.
    pub(crate) fn ranks(&self) -> Result<Array> {
        match self {
            Self::Numbers(array) | Self::Dates(Dates { micros: array, .. }) => array.clone().into_numbers(),
            Self::Text(_) => {
                let rank = |code| if code == Codes::MISSING { f64::NAN } else { f64::from(code) };
                let ranks = Codes::of(self)?.of_row.into_iter().map(rank);
                Ok(ranks.collect::<Vec<_>>().into())
            }
        }
    }
}

impl Column {
    /// The distinct values, ascending, with missing cells left out.
    pub fn unique(&self) -> Result<Self> {
        self.take(&Codes::of(&self.values)?.first)
    }

    /// Each distinct value with its count, or its share of those counted, the commonest first.
    pub fn value_counts(&self, keeps_missing: bool, as_shares: bool) -> Result<Table> {
        let codes = Codes::of_keys([[&self.values]], Numbering { keeps_missing, ..Numbering::ANY })?;
        let (counts, first) = (codes.counts()?, codes.first);
        // The commonest first, and ties as they first appear. An array's sort can be interrupted.
        let rows = self.values.len() as f64;
        let keys: Vec<_> = first.iter().zip(&counts).map(|(&row, &count)| row as f64 - count as f64 * rows).collect();
        let order = Array::from(keys).argsort(None)?.positions(first.len(), "values")?;
        let (heading, whole) = if as_shares { ("proportion", counts.iter().sum()) } else { ("count", 1) };
        let name = if self.name == heading { "value" } else { &self.name };
        let counts: Vec<_> = counts.into_iter().map(|count| count as f64 / whole as f64).collect();
        Table::new(vec![(name.to_owned(), self.values.take(&first)?), (heading.to_owned(), counts.into())])?
            .with_keys(1)
            .take(&order)
    }
}

impl Table {
    /// Count, mean, standard deviation, extremes and quartiles of each number column, without its missing values.
    /// A table with no number column gets each column's count, its number of distinct values and the commonest's count.
    pub fn describe(&self) -> Result<Self> {
        let numeric = self.number_columns();
        if numeric.is_empty() {
            let counts = self.columns.iter().map(|(name, values)| {
                let counts = Codes::of(values)?.counts()?;
                let summary = vec![counts.iter().sum(), counts.len(), counts.iter().copied().max().unwrap_or(0)];
                Ok((name.clone(), Values::Numbers(Array::from_counts(summary))))
            });
            return labelled(["count", "unique", "freq"], counts.collect::<Result<_>>()?);
        }
        let summaries = numeric.into_iter().map(|(name, array)| Ok((name, statistics(array)?.into())));
        labelled(["count", "mean", "std", "min", "25%", "50%", "75%", "max"], summaries.collect::<Result<_>>()?)
    }

    /// The correlation of each pair of number columns, over the rows where both have a value.
    pub fn correlations(&self) -> Result<Self> {
        let names: Vec<_> = self.number_columns().into_iter().map(|(name, _)| name).collect();
        let numeric = self.select(&names)?;
        let mut matrix = correlation(&numeric.to_matrix()?)?.into_matrix()?;
        let gaps = matrix.indexed_iter().filter(|&((row, column), value)| row <= column && value.is_nan());
        for (row, column) in gaps.map(|(pair, _)| pair).collect::<Vec<_>>() {
            monitor::interrupt().check()?;
            let named = |name: &str, at: usize| (name.to_owned(), numeric.columns[at].1.clone());
            let pair = Self::new(vec![named("row", row), named("column", column)])?;
            let complete = pair.complete_rows(None)?;
            if complete.rows > 1 {
                let value = correlation(&complete.to_matrix()?)?.as_matrix()?[[0, 1]];
                (matrix[[row, column]], matrix[[column, row]]) = (value, value);
            }
        }
        labelled(&names, names.iter().cloned().zip(matrix.rows().into_iter().map(|row| row.to_vec().into())).collect())
    }

    fn number_columns(&self) -> Vec<(String, &Array)> {
        let numbers = self.columns.iter().filter_map(|(name, values)| match values {
            Values::Numbers(array) if !array.is_mask() => Some((name.clone(), array)),
            _ => None,
        });
        numbers.collect()
    }

    /// Replaces the named columns, or else all text columns, by a column of zeros and ones for each of their values.
    pub fn dummies(&self, names: Option<&[String]>, drop_first: bool) -> Result<Self> {
        let is_text = |position: &usize| matches!(self.columns[*position].1, Values::Text(_));
        let all_text = || Ok((0..self.columns.len()).filter(is_text).collect());
        let encoded = names.map_or_else(all_text, |names| self.positions(names))?;
        let replaced: HashSet<_> = encoded.iter().collect();
        let kept = self.columns.iter().enumerate().filter(|(position, _)| !replaced.contains(position));
        let mut columns: Vec<_> = kept.map(|(_, column)| column.clone()).collect();
        for position in encoded {
            let (name, values) = &self.columns[position];
            let Codes { first, of_row } = Codes::of(values)?;
            if names.is_none() {
                self.refuse_spoilt_numbers(name, values, &first)?;
            }
            let mut table =
                lectern_math::memory::zeros(first.len(), self.rows, &format!("encoding column {name:?} as a table"))?;
            for (row, code) in of_row.into_iter().enumerate() {
                match code {
                    // All zeros would pass for the category that is dropped.
                    Codes::MISSING if drop_first => table.column_mut(row).fill(f64::NAN),
                    Codes::MISSING => {}
                    code => table[[code as usize, row]] = 1.0,
                }
            }
            let (table, read) = (Array::from(table), values.reader());
            for (code, &row) in first.iter().enumerate().skip(usize::from(drop_first)) {
                let dummy = Values::Numbers(table.item(code as i64)?.into_array());
                columns.push((format!("{name}_{}", read(row).plain_text()), dummy));
            }
        }
        self.with_columns(columns)
    }

    /// One stray word in a column of measurements must not turn each measurement into a category.
    fn refuse_spoilt_numbers(&self, name: &str, values: &Values, first: &[usize]) -> Result<()> {
        let Values::Text(texts) = values else { return Ok(()) };
        let numbers = first.iter().filter(|&&row| crate::csv::is_quantity(texts.get(row))).count();
        match self.column(name)?.numbers() {
            Err(error) if 2 * numbers > first.len() && numbers < first.len() => bail!("{}", error.message();
                "most of its values are numbers, so correct that cell or list it in na_values; \
                 if they are categories, name the column in get_dummies(t, columns = [{name:?}])"),
            _ => Ok(()),
        }
    }
}

impl Cell<'_> {
    /// The shortest text that reads back, with no `.0` on a whole number. Empty if missing.
    pub fn plain_text(&self) -> std::borrow::Cow<'_, str> {
        match self {
            Self::Missing => "".into(),
            Self::Number(number) => {
                let mut text = lectern_math::scalar::float_text(*number);
                if number.abs() < 1e15 && text.ends_with(".0") {
                    text.truncate(text.len() - 2);
                }
                text.into()
            }
            Self::Bool(truth) => truth.to_string().into(),
            Self::Text(text) => text.as_ref().into(),
        }
    }
}

/// Pearson's correlation of each pair of columns. A constant has none, whatever rounding leaves of it about its mean.
pub fn correlation(data: &Array) -> Result<Array> {
    let (mut matrix, data) = (array::correlation(data)?.into_matrix()?, data.clone().into_matrix()?);
    for (position, column) in data.columns().into_iter().enumerate() {
        if column.iter().all(|&number| number == column[0]) {
            matrix.row_mut(position).fill(f64::NAN);
            matrix.column_mut(position).fill(f64::NAN);
        }
    }
    Ok(matrix.into())
}

fn labelled(
    labels: impl IntoIterator<Item: AsRef<str>, IntoIter: Clone>,
    columns: Vec<(String, Values)>,
) -> Result<Table> {
    let labels = Values::from(Texts::collect(labels.into_iter())?);
    Table::of_rows(labels.len()).with_labels(labels)?.with_columns(columns)
}

fn statistics(array: &Array) -> Result<Vec<f64>> {
    let present = Unary::Not.apply(Unary::IsNan.apply(array.clone().into())?)?.into_array();
    let values = array.take(&present.positions(array.len(), "rows")?)?;
    let mut summary = vec![f64::NAN; 8];
    summary[0] = values.len() as f64;
    for (place, reduction) in [(1, Reduction::Mean), (2, Reduction::Deviation { ddof: 1.0 })] {
        if values.len() >= place
            && let Operand::Number(result) = values.reduce(reduction, None)?
        {
            summary[place] = result;
        }
    }
    if !values.is_empty() {
        let quartiles = values.quantile(Array::from(vec![0.0, 0.25, 0.5, 0.75, 1.0]).into(), None)?;
        summary[3..].copy_from_slice(&quartiles.into_array().to_vec()?);
    }
    Ok(summary)
}
