//! Joins two tables on their keys.

use lectern_host::{Error, Result, bail, memory, monitor, parallel};

use crate::codes::{Codes, Members, Numbering, filled};
use crate::column::{Column, Values, brief};
use crate::table::Table;

/// Which rows a join keeps, besides those that match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum How {
    Inner,
    Left,
    Right,
    Outer,
    /// Every pair of rows.
    Cross,
}

#[derive(Clone, Debug)]
pub struct Join {
    pub how: How,
    /// Each key's name in the left table and in the right.
    pub keys: Vec<[String; 2]>,
    /// What is added to a name that both tables have.
    pub suffixes: [String; 2],
    /// Whether a key must occur only once, on each side.
    pub unique: [bool; 2],
    /// Whether a last column, `_merge`, says which tables each row comes from.
    pub indicator: bool,
}

const SIDES: [&str; 2] = ["left", "right"];

/// For each row of the result, its row in each table, or [`ABSENT`].
type Pairs = [Vec<u32>; 2];

const ABSENT: u32 = Codes::MISSING;

impl Join {
    /// The rows are in pandas' order. A missing key matches nothing.
    pub fn of(&self, tables: [&Table; 2]) -> Result<Table> {
        let keys = self.keys.iter().map(|names| key_columns(tables, names)).collect::<Result<Vec<_>>>()?;
        let (rows, whole) = self.pairs(tables, &keys)?;
        let count = rows[0].len().max(rows[1].len());
        let shared = |name: &str| keys.iter().find(|[left, right]| left.name == name && right.name == name);
        let is_kept = |side: usize, column: &Column| side == 0 || shared(&column.name).is_none();
        let sources: Vec<_> = (0..2)
            .flat_map(|side| tables[side].columns().map(move |column| (side, column)))
            .filter(|(side, column)| is_kept(*side, column))
            .collect();
        let take = |side: usize, values: &Values| {
            if whole == Some(side) { Ok(values.clone()) } else { values.take_with_gaps(&rows[side]) }
        };
        let column = |(side, column): &(usize, Column)| {
            let values = match (shared(&column.name), self.how) {
                (Some([_, right]), How::Right) => take(1, &right.values)?,
                (Some([left, right]), How::Outer) => {
                    let either = |(&a, &b): (&u32, &u32)| if a == ABSENT { tables[0].rows as u32 + b } else { a };
                    let both = Values::chained(&left.name, &[&left.values, &right.values])?;
                    both.take_with_gaps(&rows[0].iter().zip(&rows[1]).map(either).collect::<Vec<_>>())?
                }
                _ => take(*side, &column.values)?,
            };
            let clashes = tables[1 - side].has_column(&column.name) && shared(&column.name).is_none();
            Ok(Column::new(column.name.clone() + if clashes { &self.suffixes[*side] } else { "" }, values))
        };
        let columns = parallel::map(4 * count * sources.len(), sources.len(), |at| column(&sources[at]))?;
        let mut columns = columns.into_iter().collect::<Result<Vec<_>>>()?;
        if self.indicator {
            let source = |row: usize| match [0, 1].map(|side| rows[side].get(row) == Some(&ABSENT)) {
                [_, true] => "left_only",
                [true, _] => "right_only",
                _ => "both",
            };
            columns.push(Column::new("_merge", crate::Texts::collect((0..count).map(source))?.into()));
        }
        Table::of(columns)
    }

    /// Also the table, if any, whose every row stays in its place. Its rows are not listed, and its columns are shared.
    fn pairs(&self, tables: [&Table; 2], keys: &[[Column; 2]]) -> Result<(Pairs, Option<usize>)> {
        let lead = usize::from(self.how == How::Right);
        let sorted = self.how == How::Outer;
        // The table that leads comes last, since its keys need only be looked for in the other.
        let codes = match self.how {
            How::Cross => Codes { of_row: filled(tables[0].rows + tables[1].rows, 0)?, first: vec![0] },
            _ => Codes::of_keys(
                keys.iter().map(|key| [&key[1 - lead].values, &key[lead].values]),
                Numbering { sorted, keeps_missing: false, looks_up: !sorted && !self.unique[lead] },
            )?,
        };
        let mut of_row: [_; 2] = codes.of_row.split_at(tables[1 - lead].rows).into();
        of_row.rotate_left(1 - lead);
        let members = |side: usize| Members::new(of_row[side], codes.len());
        for side in (0..2).filter(|&side| self.unique[side]) {
            refuse_repeats(side, of_row[side], &members(side)?, keys)?;
        }
        let keeps_lone = !matches!(self.how, How::Inner | How::Cross);
        if self.how != How::Outer
            && let Some(only) = only_rows(of_row[1 - lead], codes.len())?
        {
            return self.look_up(codes.of_row, &only, lead, tables);
        }
        let matches = members(1 - lead)?;
        let size = |&code: &u32| matches.of(code).len().max(usize::from(keeps_lone)) as u64;
        let count: u64 = of_row[lead].iter().map(size).sum();
        let interrupt = monitor::interrupt();
        let follow = |pairs: &mut Pairs, row: u32, code: u32| {
            match matches.of(code) {
                [] if keeps_lone => push(pairs, row, ABSENT),
                &[only] => push(pairs, row, only),
                others => {
                    interrupt.check()?;
                    others.iter().for_each(|&other| push(pairs, row, other));
                }
            }
            Ok::<_, Error>(())
        };
        if self.how != How::Outer {
            let mut pairs = self.room_for(count, tables)?;
            of_row[lead].iter().zip(0..).try_for_each(|(&code, row)| follow(&mut pairs, row, code))?;
            pairs.rotate_left(lead);
            return Ok((pairs, None));
        }
        let own = members(0)?;
        let lone = of_row[1].iter().filter(|&&code| own.of(code).is_empty()).count();
        let mut pairs = self.room_for(count + lone as u64, tables)?;
        for code in 0..codes.len() as u32 {
            match own.of(code) {
                [] => matches.of(code).iter().for_each(|&row| push(&mut pairs, ABSENT, row)),
                rows => rows.iter().try_for_each(|&row| follow(&mut pairs, row, code))?,
            }
        }
        let keyless = |side: usize| {
            (0..of_row[side].len() as u32).filter(move |&row| of_row[side][row as usize] == Codes::MISSING)
        };
        keyless(0).for_each(|row| push(&mut pairs, row, ABSENT));
        keyless(1).for_each(|row| push(&mut pairs, ABSENT, row));
        Ok((pairs, None))
    }

    /// The usual join, in which no row of the table that leads has more than one match. Its keys end `codes`.
    fn look_up(
        &self,
        codes: Vec<u32>,
        only: &[u32],
        lead: usize,
        tables: [&Table; 2],
    ) -> Result<(Pairs, Option<usize>)> {
        let (mut others, start, mut lone) = (codes, tables[1 - lead].rows, 0);
        for row in 0..tables[lead].rows {
            others[row] = only.get(others[start + row] as usize).copied().unwrap_or(ABSENT);
            lone += usize::from(others[row] == ABSENT);
        }
        others.truncate(tables[lead].rows);
        let is_whole = lone == 0 || matches!(self.how, How::Left | How::Right);
        let mut own = Vec::new();
        if is_whole {
            check_room(others.len(), &[tables[1 - lead]])?;
        } else {
            check_room(others.len() - lone, &tables)?;
            own = filled(others.len() - lone + 1, 0)?;
            // Without a branch, which would be guessed wrongly as often as not.
            let mut count = 0;
            for row in 0..others.len() {
                (own[count], others[count]) = (row as u32, others[row]);
                count += usize::from(others[row] != ABSENT);
            }
            own.truncate(count);
            others.truncate(count);
        }
        Ok((if lead == 0 { [own, others] } else { [others, own] }, is_whole.then_some(lead)))
    }

    fn room_for(&self, count: u64, tables: [&Table; 2]) -> Result<Pairs> {
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        check_room(count, &tables).map_err(|error| {
            match self.how != How::Cross && count > tables[0].rows + tables[1].rows {
                true => error.hint(
                    "a key that repeats in both tables gives every pair of its rows: join on more columns, or first \
                 use drop_duplicates or groupby on one table",
                ),
                false => error,
            }
        })?;
        Ok([memory::with_capacity(count, "a join")?, memory::with_capacity(count, "a join")?])
    }
}

/// Fails unless so many rows of these tables will fit.
fn check_room(count: usize, tables: &[&Table]) -> Result<()> {
    let cells = tables.iter().flat_map(|table| table.columns.iter()).map(|(_, values)| values.bytes_per_row());
    let bytes = count.saturating_mul(tables.len() * size_of::<u32>() + cells.sum::<usize>());
    memory::check_bytes(bytes, &format!("a join of {count} rows"))
}

/// The row of each key, or [`Codes::MISSING`]. `None` if a key has several.
fn only_rows(of_row: &[u32], keys: usize) -> Result<Option<Vec<u32>>> {
    let mut rows = filled(keys, Codes::MISSING)?;
    let is_new = |(row, &code): (usize, &u32)| {
        rows.get_mut(code as usize).is_none_or(|only| std::mem::replace(only, row as u32) == Codes::MISSING)
    };
    Ok(of_row.iter().enumerate().all(is_new).then_some(rows))
}

#[inline]
fn push(pairs: &mut Pairs, first: u32, second: u32) {
    pairs[0].push(first);
    pairs[1].push(second);
}

fn key_columns(tables: [&Table; 2], names: &[String; 2]) -> Result<[Column; 2]> {
    let column = |side: usize| {
        tables[side].column(&names[side]).map_err(|error| error.context(format!("on the {}", SIDES[side])))
    };
    let (left, right) = (column(0)?, column(1)?);
    let kinds = [&left, &right].map(|key| match &key.values {
        Values::Dates(dates) if dates.utc => "date and time zone",
        values => values.kind(),
    });
    if kinds[0] != kinds[1] {
        bail!("the key {:?} is a {} column on the left, but {:?} is a {} column on the right", left.name, kinds[0], right.name, kinds[1];
            "give both one kind, with read_csv's dtype, to_numeric or to_datetime");
    }
    Ok([left, right])
}

fn refuse_repeats(side: usize, of_row: &[u32], members: &Members, keys: &[[Column; 2]]) -> Result<()> {
    let Some(rows) = of_row.iter().map(|&code| members.of(code)).find(|rows| rows.len() > 1) else { return Ok(()) };
    let cell = |key: &[Column; 2]| Ok(brief(&key[side].values.cell(rows[0] as usize)?.plain_text()).into_owned());
    bail!("the {} table has the key {:?} more than once, in rows {} and {}",
        SIDES[side], keys.iter().map(cell).collect::<Result<Vec<_>>>()?.join(", "), rows[0], rows[1];
        "`validate` asks for each key once there: use drop_duplicates or groupby first, or join on more columns")
}
