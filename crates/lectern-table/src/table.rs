//! Named columns of one length, and choosing among their rows and columns.

use std::collections::HashSet;
use std::sync::Arc;

use lectern_math::array::{Function, Logic, Unary, column_stack};
use lectern_math::{Array, Error, Operand, Result, bail, memory, parallel};

use crate::column::{Cell, Column, Lines, Values, brief, take_lines};

/// A table. Copies share their columns.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) columns: Arc<Vec<(String, Values)>>,
    pub(crate) rows: usize,
    /// Names of the rows, which are not data: a file's unnamed first column.
    pub(crate) labels: Option<Values>,
    pub(crate) lines: Lines,
}

impl Table {
    pub fn new(columns: Vec<(String, Values)>) -> Result<Self> {
        let rows = columns.first().map_or(0, |(_, values)| values.len());
        Self { columns: Arc::default(), rows, labels: None, lines: None }.with_columns(columns)
    }

    /// Other columns for the same rows.
    pub(crate) fn with_columns(&self, mut columns: Vec<(String, Values)>) -> Result<Self> {
        let mut seen = HashSet::new();
        for (name, values) in &mut columns {
            (*name, *values) = self.fitted(name, values.clone())?;
            if !seen.insert(name.clone()) {
                bail!("two columns would be named {name:?}"; "give each column a name of its own");
            }
        }
        Ok(Self { columns: Arc::new(columns), ..self.clone() })
    }

    fn fitted(&self, name: &str, mut values: Values) -> Result<(String, Values)> {
        if name.trim().is_empty() {
            bail!("a column needs a name");
        }
        if let Values::Numbers(array) = &mut values {
            if !array.is_vector() && !array.shape().contains(&1) {
                bail!("column {name:?} must be a vector, not a matrix of shape {:?}", array.shape());
            }
            *array = array.ravel()?;
        }
        if values.len() != self.rows {
            bail!("column {name:?} has {} values, but the table has {} rows", values.len(), self.rows);
        }
        Ok((name.trim().to_owned(), values))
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

    /// The line of the file on which each row starts.
    pub fn lines(&self) -> Option<&[u32]> {
        self.lines.as_deref().map(Vec::as_slice)
    }

    fn named(&self, name: &str, values: &Values) -> Column {
        Column { name: name.to_owned(), values: values.clone(), lines: self.lines.clone() }
    }

    pub fn column(&self, name: &str) -> Result<Column> {
        let (name, values) = &self.columns[self.position(name)?];
        Ok(self.named(name, values))
    }

    /// Letter case and the kind of space count only where they tell two columns apart.
    pub(crate) fn position(&self, name: &str) -> Result<usize> {
        self.find(name)?.ok_or_else(|| self.unknown(name))
    }

    fn find(&self, name: &str) -> Result<Option<usize>> {
        if let Some(exact) = self.names().position(|known| known == name) {
            return Ok(Some(exact));
        }
        let wanted = folded(name);
        let mut matches = self.names().enumerate().filter(|(_, known)| folded(known) == wanted);
        match (matches.next(), matches.next()) {
            (Some((_, one)), Some((_, other))) => {
                bail!("{name:?} could be column {one:?} or {other:?}"; "write the name exactly")
            }
            (only, _) => Ok(only.map(|(position, _)| position)),
        }
    }

    fn unknown(&self, name: &str) -> Error {
        let likeness = |known: &str| strsim::jaro_winkler(&folded(&brief(known)), &folded(&brief(name)));
        let nearest = self.names().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let guess = nearest.filter(|known| likeness(known) > 0.8).map(|known| format!("did you mean {known:?}? "));
        let names: Vec<_> = self.names().take(20).map(brief).collect();
        let more = if self.columns.len() > names.len() { " and more" } else { "" };
        Error::new(format!("the table has no column {:?}", brief(name)))
            .hint(format!("{}its columns are {names:?}{more}", guess.unwrap_or_default()))
    }

    pub(crate) fn positions(&self, names: &[String]) -> Result<Vec<usize>> {
        names.iter().map(|name| self.position(name)).collect()
    }

    /// Replaces the column that reading `name` would give, or adds one.
    pub fn set(&mut self, name: &str, values: Values) -> Result<()> {
        if self.shape() == [0, 0] {
            *self = Self::new(vec![(name.to_owned(), values)])?;
            return Ok(());
        }
        let (name, values) = self.fitted(name, values)?;
        match self.find(&name)? {
            Some(position) => Arc::make_mut(&mut self.columns)[position].1 = values,
            None => Arc::make_mut(&mut self.columns).push((name, values)),
        }
        Ok(())
    }

    /// Where the column `name` stands, if there is one and it holds numbers.
    pub fn position_of_numbers(&self, name: &str) -> Option<usize> {
        self.find(name).ok()?.filter(|&position| matches!(self.columns[position].1, Values::Numbers(_)))
    }

    /// The column at a [`Self::position_of_numbers`]. It must stay a vector of the same length.
    pub fn numbers_mut(&mut self, position: usize) -> &mut Array {
        match &mut Arc::make_mut(&mut self.columns)[position].1 {
            Values::Numbers(array) => array,
            _ => panic!("column {position} holds no numbers"),
        }
    }

    pub fn select(&self, names: &[String]) -> Result<Self> {
        self.with_columns(self.positions(names)?.into_iter().map(|position| self.columns[position].clone()).collect())
    }

    pub fn without(&self, names: &[String]) -> Result<Self> {
        let dropped: HashSet<_> = self.positions(names)?.into_iter().collect();
        let kept = self.columns.iter().enumerate().filter(|(position, _)| !dropped.contains(position));
        self.with_columns(kept.map(|(_, column)| column.clone()).collect())
    }

    /// With each pair's first name replaced by its second.
    pub fn renamed(&self, pairs: &[(String, String)]) -> Result<Self> {
        let mut columns = self.columns.to_vec();
        for (old, new) in pairs {
            columns[self.position(old)?].0.clone_from(new);
        }
        self.with_columns(columns)
    }

    /// The rows at `rows`, which must exist.
    pub fn take(&self, rows: &[usize]) -> Result<Self> {
        memory::check(rows.len(), self.columns.len(), "a table")?;
        let taken = parallel::map(4 * rows.len() * self.columns.len(), self.columns.len(), |position| {
            let (name, values) = &self.columns[position];
            Ok((name.clone(), values.take(rows)?))
        })?;
        Ok(Self {
            columns: Arc::new(taken.into_iter().collect::<Result<_>>()?),
            rows: rows.len(),
            labels: self.labels.as_ref().map(|labels| labels.take(rows)).transpose()?,
            lines: take_lines(&self.lines, rows),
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

    /// With `change` applied to every column.
    pub fn map(&self, change: impl Fn(&Values) -> Result<Values>) -> Result<Self> {
        let changed = self.columns.iter().map(|(name, values)| Ok((name.clone(), change(values)?)));
        self.with_columns(changed.collect::<Result<_>>()?)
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
        if self.columns.is_empty() {
            return Array::full(&[self.rows, 0], 0.0);
        }
        column_stack(&self.columns().map(|column| column.numbers()).collect::<Result<Vec<_>>>()?)?.into_numbers()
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

fn folded(name: &str) -> String {
    name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}
