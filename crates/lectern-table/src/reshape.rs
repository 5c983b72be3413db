//! Tables made wide or long, put together, and rid of repeated rows.

use std::collections::HashSet;

use lectern_host::{Result, bail, memory, monitor};
use lectern_math::Array;

use crate::codes::{Codes, Numbering, filled};
use crate::column::{ABSENT, Column, Values};
use crate::groups::{Groups, Summary};
use crate::table::Table;
use crate::texts::Texts;

/// Which of some equal rows is not counted as a duplicate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    First,
    Last,
    None,
}

/// What the counts of a cross table are divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shares {
    OfAll,
    OfRow,
    OfColumn,
}

impl Table {
    /// The rows of each table in turn. A column that a table lacks, or has no value in, is missing there.
    pub fn concatenated(tables: &[Self]) -> Result<Self> {
        let mut seen = HashSet::new();
        let names: Vec<_> = tables.iter().flat_map(Self::names).filter(|name| seen.insert(*name)).collect();
        memory::check(tables.iter().map(|table| table.rows).sum(), names.len(), "a table")?;
        let column = |name: &str| {
            monitor::interrupt().check()?;
            let own =
                tables.iter().map(|table| (table.columns.position(name).map(|at| &table.columns[at].1), table.rows));
            Ok(Column::new(name, Values::chained_with_gaps(name, &own.collect::<Vec<_>>())?))
        };
        let table = Self::of(names.into_iter().map(column).collect::<Result<Vec<_>>>()?)?;
        let labels: Option<Vec<_>> = tables.iter().map(|table| table.labels.as_ref()).collect();
        match labels.filter(|labels| !labels.is_empty()).and_then(|labels| Values::chained("index", &labels).ok()) {
            Some(labels) if labels.len() == table.rows => table.with_labels(labels),
            _ => Ok(table),
        }
    }

    /// Whether each row equals another in the named columns, or in all. Missing cells equal each other.
    pub fn duplicated(&self, among: Option<&[String]>, keep: Keep) -> Result<Vec<bool>> {
        let keys = among.map_or_else(|| Ok(self.clone()), |names| self.select(names))?;
        let numbering = Numbering { keeps_missing: true, ..Numbering::ANY };
        let codes = Codes::of_keys(keys.columns.iter().map(|(_, values)| [values]), numbering)?;
        let mut kept = codes.first.clone();
        for (row, &code) in codes.of_row.iter().enumerate() {
            match keep {
                Keep::Last => kept[code as usize] = row,
                Keep::None if codes.first[code as usize] != row => kept[code as usize] = ABSENT,
                _ => {}
            }
        }
        Ok(codes.of_row.iter().enumerate().map(|(row, &code)| kept[code as usize] != row).collect())
    }

    /// A row for each cell of the `measured` columns, or of all the others: the `ids`, then the column's name and the
    /// cell, under the two `names`.
    pub fn melted(&self, ids: &[String], measured: Option<&[String]>, names: [String; 2]) -> Result<Self> {
        let measured = measured.map_or_else(|| self.without(ids), |names| self.select(names))?;
        let parts: Vec<_> = measured.columns.iter().map(|(_, values)| (Some(values), self.rows)).collect();
        if parts.is_empty() {
            bail!("no column is left to melt"; "name fewer in id_vars, or some in value_vars");
        }
        memory::check(self.rows.saturating_mul(parts.len()), ids.len() + 3, "a table")?;
        let Ok(values) = Values::chained_with_gaps(&names[1], &parts) else {
            monitor::interrupt().check()?;
            let kinds = measured.columns().map(|column| format!("{:?} ({})", column.name, column.values.kind()));
            bail!("these columns cannot go into one: {}", kinds.take(20).collect::<Vec<_>>().join(", ");
                "name columns of one kind in value_vars, or put the others in id_vars");
        };
        let variable = Texts::collect(measured.names().flat_map(|name| std::iter::repeat_n(name, self.rows)))?;
        let rows: Vec<_> = parts.iter().flat_map(|_| 0..self.rows).collect();
        let [variable_name, value_name] = names;
        let added = [Column::new(variable_name, variable.into()), Column::new(value_name, values)];
        Self::of(self.select(ids)?.take(&rows)?.columns().chain(added))
    }

    /// Makes a long table wide. Its first `down` columns give the rows, the next `across` name the new columns, and the
    /// others hold the cells. No two rows may have the same keys. As in pandas, rows without any value are dropped first.
    pub fn widened(&self, down: usize, across: usize) -> Result<Self> {
        let mut has_value = filled(self.rows, false)?;
        for (_, values) in self.columns.iter().skip(down + across) {
            has_value.iter_mut().zip(values.presence()?.to_vec()?).for_each(|(has, x)| *has |= !x.is_nan());
        }
        let long = self.take(&(0..self.rows).filter(|&row| has_value[row]).collect::<Vec<_>>())?;
        if across == 0 {
            return Ok(long);
        }
        let columns: Vec<_> = long.columns().collect();
        let cells = &columns[down + across..];
        let (rows, heads) =
            (Groups::new(&columns[..down], true, false)?, Groups::new(&columns[down..down + across], true, false)?);
        memory::check(rows.len() + 32, heads.len().saturating_mul(cells.len()), "a wide table")?;
        let mut wide = Vec::new();
        for (column, head) in cells.iter().flat_map(|column| (0..heads.len()).map(move |head| (column, head))) {
            monitor::interrupt().check()?;
            let (mut sources, own) = (filled(rows.len(), ABSENT)?, heads.rows(head)?);
            own.iter().for_each(|&row| sources[rows.codes()[row] as usize] = row);
            let keys = heads.keys().row(head)?;
            let prefix = (cells.len() > 1).then(|| column.name.as_str().into());
            let name: Vec<_> = prefix.into_iter().chain(keys.iter().map(|(_, cell)| cell.plain_text())).collect();
            wide.push(Column::new(name.join("_"), column.values.take_with_gaps(&sources)?));
        }
        rows.beside_keys(wide)
    }

    /// How many rows have each pair of keys. `margins` adds the totals, as a last row and column called "All".
    pub fn crosstab(down: &[Column], across: &Column, shares: Option<Shares>, margins: bool) -> Result<Self> {
        let head = Column::new(format!("{} across", across.name), across.values.clone());
        let groups = Groups::new(&[down, &[head]].concat(), true, false)?;
        let counts = Column::new("rows counted", groups.summarise(across, Summary::Size)?);
        let wide = groups.beside_keys([counts])?.widened(down.len(), 1)?;
        let (mut keys, mut names): (Vec<_>, Vec<_>) =
            (wide.columns().take(down.len()).collect(), wide.names().skip(down.len()).map(str::to_owned).collect());
        // The totals are a last row and column, whether or not they are shown.
        let (height, width) = (wide.rows, names.len());
        let mut counts = lectern_math::memory::zeros(width + 1, height + 1, "a cross table")?;
        for (at, column) in wide.columns().skip(down.len()).enumerate() {
            for (row, count) in column.numbers()?.to_vec()?.into_iter().enumerate().filter(|(_, x)| !x.is_nan()) {
                for place in [[at, row], [width, row], [at, height], [width, height]] {
                    counts[place] += count;
                }
            }
        }
        let share = |at: usize, row: usize| {
            counts[[at, row]]
                / match shares {
                    None => 1.0,
                    Some(Shares::OfAll) => counts[[width, height]],
                    Some(Shares::OfRow) => counts[[width, row]],
                    Some(Shares::OfColumn) => counts[[at, height]],
                }
        };
        names.extend((margins && shares != Some(Shares::OfRow)).then(|| "All".to_owned()));
        let has_last_row = margins && shares != Some(Shares::OfColumn);
        for key in keys.iter_mut().filter(|_| has_last_row) {
            let values = key.values.clone();
            let read = values.reader();
            let text = |row| if row < height { read(row).plain_text().into_owned() } else { "All".to_owned() };
            key.values = Texts::collect((0..=height).map(text))?.into();
        }
        let column = |(at, name)| {
            let cells: Vec<_> = (0..height + usize::from(has_last_row)).map(|row| share(at, row)).collect();
            Column::new(name, Values::Numbers(Array::from(cells)))
        };
        Ok(Self::of(keys.into_iter().chain(names.into_iter().enumerate().map(column)))?.with_keys(down.len()))
    }
}

impl Values {
    /// Parts end to end, each with its number of rows. One that is absent, or has no value, takes the others' kind.
    pub fn chained_with_gaps(name: &str, parts: &[(Option<&Self>, usize)]) -> Result<Self> {
        let is_blank = |values: &Self| match values {
            Self::Numbers(array) => array.numbers().is_some_and(|numbers| numbers.iter().all(|x| x.is_nan())),
            _ => values.is_empty(),
        };
        let mut given = parts.iter().filter_map(|part| part.0);
        let Some(model) = given.clone().find(|values| !is_blank(values)).or_else(|| given.next()) else {
            bail!("there is nothing to put together");
        };
        let whole = |&(values, rows): &(Option<&Self>, usize)| match values {
            Some(values) if !is_blank(values) => Ok(values.clone()),
            _ => model.take_with_gaps(&filled(rows, ABSENT)?),
        };
        Self::chained(name, &parts.iter().map(whole).collect::<Result<Vec<_>>>()?.iter().collect::<Vec<_>>())
    }

    /// The cell of `yes` where the condition holds, and that of `no` elsewhere. A single cell serves every row.
    pub fn chosen(condition: &Array, yes: &Self, no: &Self) -> Result<Self> {
        if let Some(other) = [yes, no].iter().find(|values| values.len() != 1 && values.len() != condition.len()) {
            bail!("the condition has {} rows, but a column to choose from has {}", condition.len(), other.len());
        }
        let Ok(both) = Self::chained_with_gaps("", &[(Some(yes), yes.len()), (Some(no), no.len())]) else {
            monitor::interrupt().check()?;
            bail!("one column cannot hold both a {} and a {}", yes.kind(), no.kind();
                "give two of one kind; () stands for a missing cell");
        };
        let source = |(row, truth): (usize, f64)| match truth != 0.0 {
            true => row.min(yes.len() - 1),
            false => yes.len() + row.min(no.len() - 1),
        };
        both.take(&condition.to_vec()?.into_iter().enumerate().map(source).collect::<Vec<_>>())
    }
}
