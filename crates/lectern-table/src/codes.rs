//! Numbers the distinct keys of some rows. Groups, joins, categories and duplicates all start here.

use std::hash::Hash;

use lectern_host::{Result, bail, memory, monitor};

use crate::column::{Values, numbers_of};
use crate::dates::Dates;
use crate::distinct::Distinct;
use crate::texts::Texts;

const WHAT: &str = "the keys of these rows";

/// Each row's number among the distinct keys.
#[derive(Clone, Debug)]
pub struct Codes {
    /// [`Codes::MISSING`] for a row without a key.
    pub of_row: Vec<u32>,
    /// The row where each key first occurs.
    pub first: Vec<usize>,
}

#[derive(Clone, Copy)]
pub(crate) struct Numbering {
    /// Whether the codes must ascend with the keys.
    pub sorted: bool,
    /// Whether a missing cell is a value like any other, which comes last.
    pub keeps_missing: bool,
}

impl Numbering {
    pub const SORTED: Self = Self { sorted: true, keeps_missing: false };
    const ANY: Self = Self { sorted: false, keeps_missing: false };
}

impl Codes {
    pub const MISSING: u32 = u32::MAX;

    /// The distinct values of a column, ascending.
    pub fn of(values: &Values) -> Result<Self> {
        Self::of_column(&[values], Numbering::SORTED)
    }

    /// The distinct values of a column, in any order.
    pub fn unsorted(values: &Values) -> Result<Self> {
        Self::of_column(&[values], Numbering::ANY)
    }

    /// For each row, its key's cell among `cells`, and a missing one if it has no key.
    pub fn look_up(&self, cells: &Values) -> Result<Values> {
        let mut keys = memory::with_capacity(self.of_row.len(), WHAT)?;
        keys.extend(self.of_row.iter().map(|&code| code as usize));
        cells.take_with_gaps(&keys)
    }

    /// The distinct rows of some columns. Each column comes in parts of one kind, whose rows are counted end to end.
    pub(crate) fn of_keys<'a>(
        columns: impl IntoIterator<Item: AsRef<[&'a Values]>>,
        numbering: Numbering,
    ) -> Result<Self> {
        let mut each = columns.into_iter().map(|parts| Self::of_column(parts.as_ref(), numbering));
        let Some(first) = each.next() else { bail!("at least one column is needed as the key") };
        each.try_fold(first?, |codes, next| codes.paired(&next?, numbering.sorted))
    }

    fn of_column(parts: &[&Values], numbering: Numbering) -> Result<Self> {
        let rows = parts.iter().map(|part| part.len()).sum();
        if rows >= Self::MISSING as usize {
            bail!("{rows} rows are too many to group or join");
        }
        let (mut texts, mut arrays) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Values::Text(part) => texts.push(&**part),
                Values::Numbers(array) | Values::Dates(Dates { micros: array, .. }) => arrays.push(array),
            }
        }
        let mut codes = if texts.is_empty() {
            let numbers = arrays.into_iter().map(numbers_of).collect::<Result<Vec<_>>>()?;
            Self::of_numbers(&numbers.iter().map(|part| &**part).collect::<Vec<_>>(), rows, numbering.sorted)?
        } else {
            Self::of_texts(&texts, rows, numbering.sorted)?
        };
        if numbering.keeps_missing
            && let Some(row) = codes.of_row.iter().position(|&code| code == Self::MISSING)
        {
            let last = codes.len() as u32;
            codes.of_row.iter_mut().for_each(|code| *code = last.min(*code));
            codes.first.push(row);
        }
        Ok(codes)
    }

    fn of_numbers(parts: &[&[f64]], rows: usize, sorted: bool) -> Result<Self> {
        if let Some((low, span)) = whole_range(parts).filter(|&(_, span)| is_dense(span, rows)) {
            let mut slots = memory::with_capacity(rows, WHAT)?;
            for part in parts {
                slots.extend(
                    part.iter().map(|&x| if x.is_nan() { Self::MISSING } else { (x - low + WHOLE).to_bits() as u32 }),
                );
            }
            return Self::of_slots(slots, span as usize);
        }
        // Integers that ascend as the numbers do. Adding zero makes -0 into 0.
        let key = |&x: &f64| {
            let bits = (x + 0.0).to_bits() as i64;
            (!x.is_nan()).then_some(bits ^ ((bits >> 63) & i64::MAX))
        };
        Self::by_hash(parts.iter().map(|part| part.iter().map(key)), rows, sorted)
    }

    fn of_texts(parts: &[&Texts], rows: usize, sorted: bool) -> Result<Self> {
        // A short text fits in an integer, which is hashed and compared at once.
        let codes = match parts.iter().map(|part| part.longest()).max().unwrap_or(0) {
            ..8 => {
                let keys = parts
                    .iter()
                    .map(|part| part.packed().map(|key| (key != 0).then_some((key >> 64) as u64 | key as u64)));
                Self::by_hash(keys, rows, sorted)
            }
            8..16 => {
                Self::by_hash(parts.iter().map(|part| part.packed().map(|key| (key != 0).then_some(key))), rows, sorted)
            }
            _ => {
                let keys = parts.iter().map(|part| part.iter().map(|text| (!text.is_empty()).then_some(text)));
                Self::by_hash(keys, rows, sorted)
            }
        }?;
        match parts {
            [texts] if sorted && texts.has_levels() => {
                let places: Vec<_> =
                    codes.first.iter().map(|&row| texts.level(texts.get(row)).unwrap_or(usize::MAX)).collect();
                Ok(codes.ordered_by(places.into_iter().zip(0..).collect()))
            }
            _ => Ok(codes),
        }
    }

    /// The distinct pairs of a code of each, ordered by this one first.
    pub(crate) fn paired(mut self, other: &Self, sorted: bool) -> Result<Self> {
        let (rows, width) = (self.of_row.len(), other.len() as u64);
        let pair = |a: u32, b: u32| (a.max(b) != Self::MISSING).then(|| u64::from(a) * width + u64::from(b));
        let span = self.len() as u64 * width;
        if is_dense(span, rows) {
            for (own, &other) in self.of_row.iter_mut().zip(&other.of_row) {
                *own = pair(*own, other).map_or(Self::MISSING, |slot| slot as u32);
            }
            return Self::of_slots(self.of_row, span as usize);
        }
        Self::by_hash([self.of_row.iter().zip(&other.of_row).map(|(&a, &b)| pair(a, b))], rows, sorted)
    }

    /// Keys that are places in a table of `span` need no hash, and come out sorted.
    fn of_slots(mut of_row: Vec<u32>, span: usize) -> Result<Self> {
        let mut slots = filled(span, Self::MISSING)?;
        for (row, &slot) in of_row.iter().enumerate().rev() {
            if let Some(first) = slots.get_mut(slot as usize) {
                *first = row as u32;
            }
        }
        monitor::interrupt().check()?;
        let (mut first, mut count) = (filled(span.min(of_row.len()) + 1, 0)?, 0);
        for slot in &mut slots {
            first[count] = *slot as usize;
            count += usize::from(std::mem::replace(slot, count as u32) != Self::MISSING);
        }
        first.truncate(count);
        if count < span {
            renumber(&mut of_row, &slots);
        }
        Ok(Self { of_row, first })
    }

    fn by_hash<K: Hash + Ord + Copy>(
        parts: impl IntoIterator<Item: Iterator<Item = Option<K>>>,
        rows: usize,
        sorted: bool,
    ) -> Result<Self> {
        let mut distinct = Distinct::new(rows)?;
        parts.into_iter().try_for_each(|part| distinct.extend(part))?;
        let Distinct { keys, codes, .. } = distinct;
        if !sorted {
            return Ok(codes);
        }
        memory::check_items::<(K, u32, usize)>(keys.len(), 1, WHAT)?;
        Ok(codes.ordered_by(keys.into_iter().zip(0..).collect()))
    }

    /// Numbered afresh, so that the keys given for the codes ascend. Equal keys have no set order.
    fn ordered_by<K: Ord>(mut self, mut keyed: Vec<(K, u32)>) -> Self {
        keyed.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        let mut ranks = vec![0; keyed.len()];
        keyed.iter().zip(0..).for_each(|((_, code), rank)| ranks[*code as usize] = rank);
        renumber(&mut self.of_row, &ranks);
        Self { first: keyed.iter().map(|(_, code)| self.first[*code as usize]).collect(), ..self }
    }

    /// Numbered in the order in which the keys first occur.
    pub(crate) fn by_appearance(self) -> Self {
        let keyed = self.first.iter().copied().zip(0..).collect();
        self.ordered_by(keyed)
    }

    /// How many keys there are.
    pub fn len(&self) -> usize {
        self.first.len()
    }

    pub fn is_empty(&self) -> bool {
        self.first.is_empty()
    }

    /// How many rows have each key.
    pub fn counts(&self) -> Result<Vec<usize>> {
        Ok(tally(&self.of_row, self.len())?.into_iter().map(|count| count as usize).collect())
    }
}

/// The rows of each key, in their order.
#[derive(Debug)]
pub(crate) struct Members {
    starts: Vec<u32>,
    rows: Vec<u32>,
}

impl Members {
    pub fn new(of_row: &[u32], keys: usize) -> Result<Self> {
        let (mut starts, mut end) = (tally(of_row, keys + 1)?, 0);
        for start in &mut starts {
            end += *start;
            *start = end;
        }
        let mut rows = filled(end as usize, 0)?;
        for (row, &code) in of_row.iter().enumerate().rev() {
            if let Some(start) = starts.get_mut(code as usize) {
                *start -= 1;
                rows[*start as usize] = row as u32;
            }
        }
        Ok(Self { starts, rows })
    }

    /// None for [`Codes::MISSING`].
    #[inline]
    pub fn of(&self, code: u32) -> &[u32] {
        match self.starts.get(code as usize..) {
            Some(&[start, end, ..]) => &self.rows[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Added to a small number, this rounds it to a whole one, which the low bits then hold.
const WHOLE: f64 = (3u64 << 51) as f64;

/// The least of the numbers and how many integers they span, if all are integers of ordinary size.
fn whole_range(parts: &[&[f64]]) -> Option<(f64, u64)> {
    const LANES: usize = 4;
    let (mut low, mut high, mut off) = ([f64::INFINITY; LANES], [f64::NEG_INFINITY; LANES], [0.0; LANES]);
    for block in parts.iter().flat_map(|part| part.chunks(4096)) {
        let (whole, rest) = block.as_chunks::<LANES>();
        let mut last = [f64::NAN; LANES];
        last[..rest.len()].copy_from_slice(rest);
        for numbers in [whole, &[last]] {
            for numbers in numbers {
                for (lane, &x) in numbers.iter().enumerate() {
                    let fraction = (x + WHOLE - WHOLE - x).abs();
                    low[lane] = if x < low[lane] { x } else { low[lane] };
                    high[lane] = if x > high[lane] { x } else { high[lane] };
                    off[lane] = if fraction > off[lane] { fraction } else { off[lane] };
                }
            }
        }
        if off != [0.0; LANES] {
            return None;
        }
    }
    let (low, high) = (low.into_iter().reduce(f64::min)?, high.into_iter().reduce(f64::max)?);
    (low.abs().max(high.abs()) < 1e15).then(|| (low, (high - low) as u64 + 1))
}

fn is_dense(span: u64, rows: usize) -> bool {
    span <= (4 * rows as u64 + 256).min(u64::from(u32::MAX) - 1)
}

fn renumber(of_row: &mut [u32], new: &[u32]) {
    of_row.iter_mut().for_each(|code| *code = new.get(*code as usize).copied().unwrap_or(Codes::MISSING));
}

fn tally(of_row: &[u32], keys: usize) -> Result<Vec<u32>> {
    let mut counts = filled(keys, 0)?;
    for &code in of_row {
        if let Some(count) = counts.get_mut(code as usize) {
            *count += 1;
        }
    }
    Ok(counts)
}

/// So many copies of an item, if they fit in memory.
pub(crate) fn filled<T: Clone>(count: usize, item: T) -> Result<Vec<T>> {
    let mut items = memory::with_capacity(count, "a column")?;
    items.resize(count, item);
    Ok(items)
}
