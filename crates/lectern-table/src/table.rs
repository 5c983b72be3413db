//! Named columns of one length, and choosing among their rows and columns.

use std::collections::{BTreeMap, BTreeSet};

use lectern_host::{Error, Result, bail, memory, monitor, parallel};
use lectern_math::array::{Function, Logic, Unary, column_stack};
use lectern_math::{Array, Operand};

use crate::column::{Cell, Column, Lines, Values, brief, take_lines};
use crate::columns::Columns;

/// A table. Copies share their columns.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Columns,
    pub(crate) rows: usize,
    /// Names of the rows, which are not data: a file's unnamed first column.
    pub(crate) labels: Option<Values>,
    pub(crate) lines: Lines,
    /// How many of the first columns are a summary's keys, which arithmetic leaves alone.
    pub(crate) keys: usize,
    /// Its rows had other positions in the table that they were chosen from.
    pub(crate) is_renumbered: bool,
}

impl Table {
    pub fn new(columns: Vec<(String, Values)>) -> Result<Self> {
        Self::of_rows(columns.first().map_or(0, |(_, values)| values.len())).with_columns(columns)
    }

    /// With no columns yet.
    pub(crate) fn of_rows(rows: usize) -> Self {
        Self { columns: Columns::default(), rows, labels: None, lines: None, keys: 0, is_renumbered: false }
    }

    /// A table of columns of one length, under their own names.
    pub fn of(columns: impl IntoIterator<Item = Column>) -> Result<Self> {
        Self::new(columns.into_iter().map(|column| (column.name, column.values)).collect())
    }

    /// Other columns for the same rows.
    pub fn with_columns(&self, named: Vec<(String, Values)>) -> Result<Self> {
        let (mut columns, interrupt) = (Columns::default(), monitor::interrupt());
        for (name, values) in named {
            interrupt.check()?;
            columns.push(proper(&name)?, self.fitted(&name, values)?)?;
        }
        Ok(Self { columns, keys: 0, ..self.clone() })
    }

    /// With these names for its rows.
    pub fn with_labels(self, labels: Values) -> Result<Self> {
        Ok(Self { labels: Some(self.fitted("index", labels)?), ..self })
    }

    fn fitted(&self, name: &str, mut values: Values) -> Result<Values> {
        if let Values::Numbers(array) = &mut values {
            if !array.is_vector() && !array.shape().contains(&1) {
                bail!("column {name:?} must be a vector, not a matrix of shape {:?}", array.shape());
            }
            *array = array.ravel()?;
        }
        if values.len() != self.rows {
            bail!("column {name:?} has {} values, but the table has {} rows", values.len(), self.rows;
                "give one for each row; a fit `m` that left out missing values has results only for t[m.rows]");
        }
        Ok(values)
    }

    /// Rows and columns.
    pub fn shape(&self) -> [usize; 2] {
        [self.rows, self.columns.len()]
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    pub fn columns(&self) -> impl Iterator<Item = Column> {
        self.columns.iter().map(|(name, values)| self.named(name, values))
    }

    /// The names of the rows, if they have any.
    pub fn labels(&self) -> Option<Column> {
        self.labels.as_ref().map(|labels| self.named("index", labels))
    }

    /// The names of the rows, or else their positions, unless pandas would give something else.
    pub fn index(&self) -> Result<Column> {
        match (self.labels(), self.names().next()) {
            (Some(labels), _) => Ok(labels),
            (None, Some(key)) if self.keys > 0 => {
                bail!("a summary's index could be its keys, as in pandas, or its rows' positions";
                "write t[{:?}] for the keys, or arange(len(t)) for the positions", brief(key))
            }
            _ if self.is_renumbered => {
                bail!("the index of chosen or sorted rows could be their old positions, as in pandas, or their new ones";
                "for the old ones, write t[\"row\"] = t.index; beforehand, or nonzero(mask)[0]; for the new, arange(len(t))")
            }
            _ => Ok(self.named("index", &Values::Numbers(Array::from_counts((0..self.rows).collect())))),
        }
    }

    /// The line of the file on which each row starts.
    pub fn lines(&self) -> Option<&[u32]> {
        self.lines.as_deref().map(Vec::as_slice)
    }

    fn named(&self, name: &str, values: &Values) -> Column {
        Column { name: name.to_owned(), values: values.clone(), lines: self.lines.clone() }
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        Ok(self.column_at(self.position(name)?))
    }

    /// The column at a position, which must exist.
    pub fn column_at(&self, position: usize) -> Column {
        let (name, values) = &self.columns[position];
        self.named(name, values)
    }

    /// Where the column of exactly this name stands. Only such a one is ever changed.
    pub fn exact_position(&self, name: &str) -> Result<usize> {
        self.columns.position(name.trim()).ok_or_else(|| unknown_column(name, self.names()))
    }

    pub fn has_column(&self, name: &str) -> bool {
        self.columns.position(name).is_some()
    }

    /// Letter case and the kind of space count only where they tell two columns apart.
    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| unknown_column(name, self.names()))
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        if let Some(exact) = self.columns.position(name) {
            return Ok(Some(exact));
        }
        monitor::interrupt().check()?;
        let wanted = folded(name);
        let mut matches = self.names().enumerate().filter(|(_, known)| folded(known) == wanted);
        match (matches.next(), matches.next()) {
            (Some((_, one)), Some((_, other))) => {
                bail!("{name:?} could be column {one:?} or {other:?}"; "write the name exactly")
            }
            (only, _) => Ok(only.map(|(position, _)| position)),
        }
    }

    pub(crate) fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.position(name)).collect()
    }

    /// Replaces the column of exactly this name, or adds one.
    pub fn set(&mut self, name: &str, values: Values) -> Result<()> {
        if self.shape() == [0, 0] {
            *self = Self::new(vec![(name.to_owned(), values)])?;
            return Ok(());
        }
        let (name, values) = (proper(name)?, self.fitted(name, values)?);
        match self.columns.position(&name) {
            Some(position) => *self.columns.values_mut(position) = values,
            None => self.columns.push(name, values)?,
        }
        Ok(())
    }

    /// The column at a position, which must exist. It must stay a vector of the same length.
    pub fn values_mut(&mut self, position: usize) -> &mut Values {
        self.columns.values_mut(position)
    }

    /// With its columns in the order of `model`'s, which must have the same names.
    pub fn aligned_with(&self, model: &Self) -> Result<Self> {
        if self.names().eq(model.names()) {
            return Ok(self.clone());
        }
        let lacking = |one: &Self, other: &Self| one.names().find(|name| !other.has_column(name)).map(str::to_owned);
        match lacking(model, self).or_else(|| lacking(self, model)) {
            Some(name) => bail!("tables are matched by their columns' names, and one has no column {:?}", brief(&name);
                "choose or rename columns so that they agree, or go by position with to_matrix()"),
            None => self.select(&model.names().map(str::to_owned).collect::<Vec<_>>()),
        }
    }

    pub fn select(&self, names: &[String]) -> Result<Self> {
        self.with_columns(self.positions(names)?.into_iter().map(|position| self.columns[position].clone()).collect())
    }

    pub fn without(&self, names: &[String]) -> Result<Self> {
        let (mut table, mut keys) = (self.clone(), self.keys);
        for position in BTreeSet::from_iter(self.positions(names)?).into_iter().rev() {
            table.columns.remove(position);
            keys -= usize::from(position < self.keys);
        }
        Ok(table.with_keys(keys))
    }

    /// With each pair's first name replaced by its second.
    pub fn renamed(&self, pairs: &[(String, String)]) -> Result<Self> {
        let names = pairs.iter().map(|(old, new)| Ok((self.position(old)?, proper(new)?)));
        let names = Vec::from_iter(names.collect::<Result<BTreeMap<_, _>>>()?);
        Ok(Self { columns: self.columns.renamed(&names)?, ..self.clone() })
    }

    /// The rows at `rows`, which must exist.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        memory::check(rows.len(), self.columns.len(), "a table")?;
        let taken = parallel::map(4 * rows.len() * self.columns.len(), self.columns.len(), |position| {
            self.columns[position].1.take(rows)
        })?;
        Ok(Self {
            columns: self.columns.with_values(taken.into_iter().collect::<Result<Vec<_>>>()?),
            rows: rows.len(),
            labels: self.labels.as_ref().map(|labels| labels.take(rows)).transpose()?,
            lines: take_lines(&self.lines, rows),
            keys: self.keys,
            is_renumbered: self.is_renumbered || rows.iter().enumerate().any(|(position, &row)| position != row),
        })
    }

    /// The rows that have a value in every column, or in those named.
    pub fn complete_rows(&self, among: Option<&[String]>) -> Result<Self> {
        let mut incomplete = Operand::from(Array::full(&[self.rows], false)?);
        for position in among.map_or(Ok((0..self.columns.len()).collect()), |names| self.positions(names))? {
            incomplete = Logic::Or.apply(incomplete, self.columns[position].1.missing()?.into())?;
        }
        let rows = Unary::Not.apply(incomplete)?.into_array().positions(self.rows, "rows")?;
        if rows.len() == self.rows { Ok(self.clone()) } else { self.take(&rows) }
    }

    /// With `change` applied to every column but the keys.
    pub fn map(&self, change: impl Fn(&Values) -> Result<Values>) -> Result<Self> {
        let changed = self.columns.iter().skip(self.keys).map(|(name, values)| Ok((name.clone(), change(values)?)));
        self.with_columns(changed.collect::<Result<_>>()?)?.after_keys(self.keys()?)
    }

    /// Ordered by each named column in turn, ascending or not. Ties keep their order, and missing values go last.
    pub fn sorted(&self, keys: &[(String, bool)]) -> Result<Self> {
        let mut order: Vec<_> = (0..self.rows).collect();
        for (name, ascending) in keys.iter().rev() {
            let ranks = self.columns[self.position(name)?].1.ranks()?.take(&order)?;
            let ranks =
                if *ascending { ranks } else { Unary::Function(Function::Negate).apply(ranks.into())?.into_array() };
            order = ranks.argsort(None)?.positions(self.rows, "rows")?.into_iter().map(|at| order[at]).collect();
        }
        self.take(&order)
    }

    /// Every column side by side. Text or dates are an error that names them.
    pub fn to_matrix(&self) -> Result<Array> {
        self.to_numbers_or_mask()?.into_numbers()
    }

    /// Like [`Self::to_matrix`], but a mask if every column is one.
    pub fn to_numbers_or_mask(&self) -> Result<Array> {
        if self.columns.is_empty() {
            return Array::full(&[self.rows, 0], 0.0);
        }
        column_stack(&self.columns().map(|column| column.numbers()).collect::<Result<Vec<_>>>()?)
    }

    /// The cells of one row, which must exist.
    pub fn row(&self, row: usize) -> Result<Vec<(&str, Cell<'static>)>> {
        self.columns.iter().map(|(name, values)| Ok((name.as_str(), values.cell(row)?))).collect()
    }
}

/// Equal names, values and row labels; missing cells equal each other.
impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        let same = |a: &Values, b: &Values| {
            let (read_a, read_b) = (a.reader(), b.reader());
            a.kind() == b.kind() && (0..self.rows).all(|row| read_a(row) == read_b(row))
        };
        self.shape() == other.shape()
            && self.columns.iter().zip(other.columns.iter()).all(|(a, b)| a.0 == b.0 && same(&a.1, &b.1))
            && self.labels.is_some() == other.labels.is_some()
            && self.labels.iter().zip(&other.labels).all(|(a, b)| same(a, b))
    }
}

fn proper(name: &str) -> Result<String> {
    if name.trim().is_empty() {
        bail!("a column needs a name");
    }
    Ok(name.trim().to_owned())
}

pub(crate) fn unknown_column<'a>(name: &str, known: impl ExactSizeIterator<Item = &'a str> + Clone) -> Error {
    let likeness = |known: &str| strsim::jaro_winkler(&folded(&brief(known)), &folded(&brief(name)));
    let nearest = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    let guess = nearest.filter(|known| likeness(known) > 0.8).map(|known| format!("did you mean {known:?}? "));
    let more = if known.len() > 20 { " and more" } else { "" };
    let names: Vec<_> = known.take(20).map(brief).collect();
    Error::new(format!("the table has no column {:?}", brief(name)))
        .hint(format!("{}its columns are {names:?}{more}", guess.unwrap_or_default()))
}

fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
