//! A table's rows in groups, and a summary of each group.

use std::sync::OnceLock;

use lectern_host::{Result, bail, monitor, parallel};
use lectern_math::Array;

use crate::codes::{Codes, Members, Numbering, filled};
use crate::column::{ABSENT, Column, Values, numbers_of};
use crate::table::Table;

/// What is worked out for each group or window. Missing values are skipped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Summary {
    Mean,
    Sum,
    /// Divides by the count less `ddof`.
    Variance {
        ddof: f64,
    },
    Deviation {
        ddof: f64,
    },
    Quantile(f64),
    Min,
    Max,
    First,
    Last,
    /// Of the values that are not missing.
    Count,
    /// Of the rows.
    Size,
    Distinct,
}

impl Summary {
    const NAMED: [(&str, Self); 12] = [
        ("mean", Self::Mean),
        ("sum", Self::Sum),
        ("std", Self::Deviation { ddof: 1.0 }),
        ("var", Self::Variance { ddof: 1.0 }),
        ("median", Self::Quantile(0.5)),
        ("min", Self::Min),
        ("max", Self::Max),
        ("first", Self::First),
        ("last", Self::Last),
        ("count", Self::Count),
        ("size", Self::Size),
        ("nunique", Self::Distinct),
    ];

    /// The summary that pandas calls `name`.
    pub fn named(name: &str) -> Result<Self> {
        match Self::NAMED.iter().find(|known| known.0 == name) {
            Some(known) => Ok(known.1),
            None => bail!("there is no summary called {:?}", crate::column::brief(name);
                "choose among {}, or give a function", Self::NAMED.map(|known| known.0).join(", ")),
        }
    }

    pub fn needs_numbers(self) -> bool {
        matches!(self, Self::Mean | Self::Sum | Self::Variance { .. } | Self::Deviation { .. } | Self::Quantile(_))
    }

    /// From the sum of `count` squared deviations.
    pub(crate) fn spread(self, squares: f64, count: f64) -> f64 {
        match self {
            Self::Variance { ddof } if count > ddof.max(0.0) => squares / (count - ddof),
            Self::Deviation { ddof } => Self::Variance { ddof }.spread(squares, count).sqrt(),
            _ => f64::NAN,
        }
    }
}

/// Which rows go together. It serves any column of the table that it was made for.
#[derive(Debug)]
pub struct Groups {
    /// One row for each group.
    keys: Table,
    codes: Codes,
    members: OnceLock<Members>,
}

impl Groups {
    /// Groups go by their keys if `sorted`, and else as they first occur. Rows with a missing key are in no group,
    /// unless `keeps_missing`.
    pub fn new(keys: &[Column], sorted: bool, keeps_missing: bool) -> Result<Self> {
        let table = Table::of(keys.iter().cloned())?;
        let codes =
            Codes::of_keys(keys.iter().map(|key| [&key.values]), Numbering { sorted, keeps_missing, looks_up: false })?;
        let codes = if sorted { codes } else { codes.by_appearance() };
        Ok(Self { keys: table.take(&codes.first)?, codes, members: OnceLock::new() })
    }

    pub fn keys(&self) -> &Table {
        &self.keys
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.codes.is_empty()
    }

    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes.of_row
    }

    fn members(&self) -> Result<&Members> {
        if let Some(members) = self.members.get() {
            return Ok(members);
        }
        let members = Members::new(self.codes(), self.len())?;
        Ok(self.members.get_or_init(|| members))
    }

    /// The rows of one group.
    pub fn rows(&self, group: usize) -> Result<Vec<usize>> {
        Ok(self.members()?.of(group as u32).iter().map(|&row| row as usize).collect())
    }

    /// The keys, and after them these columns, which have a value for each group.
    pub fn beside_keys(&self, columns: impl IntoIterator<Item = Column>) -> Result<Table> {
        Ok(Table::of(self.keys.columns().chain(columns))?.with_keys(self.keys.shape()[1]))
    }

    /// Each row's item of `summaries`, which has one for each group.
    pub fn spread_over_rows(&self, summaries: &Values) -> Result<Values> {
        self.codes.look_up(summaries)
    }

    /// For each row, the one so many places before it in its group.
    pub fn shifted(&self, values: &Values, periods: i64) -> Result<Values> {
        let (members, mut sources) = (self.members()?, filled(values.len(), ABSENT)?);
        for rows in (0..self.len()).map(|group| members.of(group as u32)) {
            for (at, &row) in rows.iter().enumerate() {
                let source = rows.get(crate::windows::earlier(at, periods, rows.len()));
                sources[row as usize] = source.map_or(ABSENT, |&source| source as usize);
            }
        }
        values.take_with_gaps(&sources)
    }

    /// Several summaries at once.
    pub fn summarise_each(&self, wanted: &[(Column, Summary)]) -> Result<Vec<Values>> {
        let work = 4 * self.codes().len() * wanted.len();
        parallel::map(work, wanted.len(), |at| self.summarise(&wanted[at].0, wanted[at].1))?.into_iter().collect()
    }

    /// One value for each group.
    pub fn summarise(&self, column: &Column, summary: Summary) -> Result<Values> {
        let values = &column.values;
        if summary.needs_numbers() {
            return Ok(self.of_numbers(&numbers_of(&column.numbers()?)?, summary)?.into());
        }
        let counts = match summary {
            Summary::Size => self.codes.counts()?,
            Summary::Count => self.fold(&numbers_of(&values.presence()?)?, 0, |count, _, _| *count += 1)?,
            Summary::Distinct => {
                let own = self.codes.clone();
                let pairs = own.paired(&Codes::unsorted(values)?, false)?;
                let mut counts = filled(self.len(), 0)?;
                pairs.first.iter().for_each(|&row| counts[self.codes()[row] as usize] += 1);
                counts
            }
            _ => return values.take_with_gaps(&self.chosen_rows(values, summary)?),
        };
        Ok(Values::Numbers(Array::from_counts(counts)))
    }

    /// The row of each group's least, greatest, first or last value.
    fn chosen_rows(&self, values: &Values, summary: Summary) -> Result<Vec<usize>> {
        let is_ranked = matches!(summary, Summary::Min | Summary::Max);
        let ranks = if is_ranked { values.ranks()? } else { values.presence()? };
        let (ranks, sign) = (numbers_of(&ranks)?, if summary == Summary::Max { -1.0 } else { 1.0 });
        let best = self.fold(&ranks, (f64::INFINITY, ABSENT), |best, row, x| {
            if is_ranked && sign * x < best.0 || best.1 == ABSENT || summary == Summary::Last {
                *best = (sign * x, row);
            }
        })?;
        Ok(best.into_iter().map(|best| best.1).collect())
    }

    fn of_numbers(&self, numbers: &[f64], summary: Summary) -> Result<Vec<f64>> {
        if let Summary::Quantile(fraction) = summary {
            return self.quantiles(numbers, fraction);
        }
        let totals = self.fold(numbers, Total::default(), |total, _, x| total.add(x))?;
        match summary {
            Summary::Sum => return Ok(totals.iter().map(Total::sum).collect()),
            Summary::Mean => return Ok(totals.iter().map(|total| total.sum() / total.count).collect()),
            _ => {}
        }
        // The deviations' own sum corrects for the rounding of the mean.
        let mut sums: Vec<_> = totals.iter().map(|total| [total.sum() / total.count, 0.0, 0.0]).collect();
        self.each_value(numbers, &mut sums, |[mean, plain, squared], _, x| {
            *plain += x - *mean;
            *squared += (x - *mean) * (x - *mean);
        })?;
        let spread = |([_, plain, squared], total): (&[f64; 3], &Total)| {
            summary.spread((squared - plain * (plain / total.count)).abs(), total.count)
        };
        Ok(sums.iter().zip(&totals).map(spread).collect())
    }

    fn quantiles(&self, numbers: &[f64], fraction: f64) -> Result<Vec<f64>> {
        let (mut ends, mut total) = (self.fold(numbers, 0, |count, _, _| *count += 1)?, 0);
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut gathered = filled(total, 0.0)?;
        self.each_value(numbers, &mut ends, |end, _, x| {
            gathered[*end] = x;
            *end += 1;
        })?;
        let (mut start, interrupt) = (0, monitor::interrupt());
        let of_group = |end| {
            interrupt.check()?;
            let values = &mut gathered[std::mem::replace(&mut start, end)..end];
            Ok(quantile(values.len(), fraction, |rank| {
                let (_, &mut at, above) = values.select_nth_unstable_by(rank, f64::total_cmp);
                [at, above.iter().copied().fold(f64::INFINITY, f64::min)]
            }))
        };
        ends.into_iter().map(of_group).collect()
    }

    fn fold<T: Clone>(&self, numbers: &[f64], start: T, step: impl FnMut(&mut T, usize, f64)) -> Result<Vec<T>> {
        let mut states = filled(self.len(), start)?;
        self.each_value(numbers, &mut states, step).map(|()| states)
    }

    /// Hands each number that is not missing, with its row, to its group's state.
    fn each_value<T>(&self, numbers: &[f64], states: &mut [T], mut step: impl FnMut(&mut T, usize, f64)) -> Result<()> {
        monitor::interrupt().check()?;
        for (row, (&code, &x)) in self.codes().iter().zip(numbers).enumerate() {
            if let Some(state) = states.get_mut(code as usize).filter(|_| !x.is_nan()) {
                step(state, row, x);
            }
        }
        Ok(())
    }
}

/// Interpolates among `count` values. `neighbours` gives the value of a rank and, if there is one, the next.
pub(crate) fn quantile(count: usize, fraction: f64, neighbours: impl FnOnce(usize) -> [f64; 2]) -> f64 {
    let Some(last) = count.checked_sub(1) else { return f64::NAN };
    let place = fraction * last as f64;
    let ([below, above], part) = (neighbours(place as usize), place - (place as usize) as f64);
    if part == 0.0 || below == above { below } else { below * (1.0 - part) + above * part }
}

/// A sum that keeps what rounding takes from it.
#[derive(Clone, Copy, Default)]
struct Total {
    rounded: f64,
    lost: f64,
    count: f64,
}

impl Total {
    #[inline]
    fn add(&mut self, x: f64) {
        let rounded = self.rounded + x;
        let kept = rounded - self.rounded;
        let lost = self.lost + ((self.rounded - (rounded - kept)) + (x - kept));
        *self = Self { rounded, lost, count: self.count + 1.0 };
    }

    fn sum(&self) -> f64 {
        if self.rounded.is_finite() { self.rounded + self.lost } else { self.rounded }
    }
}
