//! Numbers the distinct keys of some rows. Groups, joins, categories and duplicates all start here.

use lectern_host::{Result, bail, memory, monitor, parallel};

use crate::column::{Values, numbers_of};
use crate::dates::Dates;
use crate::distinct::{BATCH, Distinct, Key};
use crate::texts::Texts;

const WHAT: &str = "the keys of these rows";
/// The rows that a thread looks up at a time.
const LOT: usize = 64 * BATCH;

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
    /// Whether a key that a column's first part lacks may count as missing. The other parts are then only looked up.
    pub looks_up: bool,
}

impl Numbering {
    pub const SORTED: Self = Self { sorted: true, ..Self::ANY };
    pub const ANY: Self = Self { sorted: false, keeps_missing: false, looks_up: false };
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
        cells.take_with_gaps(&self.of_row)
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
            Self::of_numbers(&numbers.iter().map(|part| &**part).collect::<Vec<_>>(), rows, numbering)?
        } else {
            Self::of_texts(&texts, numbering)?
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

    fn of_numbers(parts: &[&[f64]], rows: usize, numbering: Numbering) -> Result<Self> {
        let known = if numbering.looks_up { &parts[..1] } else { parts };
        if let Some((low, span)) = whole_range(known).filter(|&(_, span)| is_dense(span, rows)) {
            let mut slots = memory::with_capacity(rows, WHAT)?;
            for part in known {
                slots.extend(
                    part.iter().map(|&x| if x.is_nan() { Self::MISSING } else { (x - low + WHOLE).to_bits() as u32 }),
                );
            }
            let (mut codes, of_slot) = Self::of_slots(slots, span as usize)?;
            let code = |&x: &f64| {
                let slot = (x - low + WHOLE).to_bits() as u32;
                let code = of_slot.get(slot as usize).copied().unwrap_or(Self::MISSING);
                if f64::from(slot) + low == x { code } else { Self::MISSING }
            };
            parts[known.len()..].iter().for_each(|part| codes.of_row.extend(part.iter().map(code)));
            return Ok(codes);
        }
        // Integers above 0 that ascend as the numbers do. Adding zero makes -0 into 0.
        let key = |x: f64| {
            let bits = (x + 0.0).to_bits();
            if x.is_nan() { 0 } else { bits ^ ((bits as i64 >> 63) as u64 | 1 << 63) }
        };
        let lengths: Vec<_> = parts.iter().map(|part| part.len()).collect();
        Self::by_hash(&lengths, numbering, &|part, row, keys: &mut [u64]| {
            keys.iter_mut().zip(&parts[part][row..]).for_each(|(out, &x)| *out = key(x))
        })
    }

    fn of_texts(parts: &[&Texts], numbering: Numbering) -> Result<Self> {
        let lengths: Vec<_> = parts.iter().map(|part| part.len()).collect();
        // A short text fits in an integer, which is hashed and compared at once.
        let codes = match parts.iter().map(|part| part.longest()).max().unwrap_or(0) {
            ..8 => Self::by_hash(&lengths, numbering, &|part, row, keys: &mut [u64]| {
                let narrow = |key: u128| (key >> 64) as u64 | key as u64;
                keys.iter_mut().zip(row..).for_each(|(key, row)| *key = narrow(parts[part].packed(row)))
            }),
            8..16 => Self::by_hash(&lengths, numbering, &|part, row, keys: &mut [u128]| {
                keys.iter_mut().zip(row..).for_each(|(key, row)| *key = parts[part].packed(row))
            }),
            _ => Self::by_hash(&lengths, numbering, &|part, row, keys: &mut [&str]| {
                keys.iter_mut().zip(row..).for_each(|(key, row)| *key = parts[part].get(row))
            }),
        }?;
        match parts {
            [texts] if numbering.sorted && texts.has_levels() => {
                // Other texts follow those of the order, by the alphabet.
                let level = |row: usize| texts.level(texts.get(row)).map_or(u32::MAX, |level| level as u32);
                let place = |(&row, code): (&usize, u32)| (u64::from(level(row)) << 32 | u64::from(code), code);
                let places = codes.first.iter().zip(0..).map(place).collect();
                Ok(codes.ordered_by(places))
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
            return Ok(Self::of_slots(self.of_row, span as usize)?.0);
        }
        Self::by_hash(&[rows], Numbering { sorted, ..Numbering::ANY }, &|_, row, keys: &mut [u64]| {
            let pairs = self.of_row[row..].iter().zip(&other.of_row[row..]);
            keys.iter_mut().zip(pairs).for_each(|(key, (&a, &b))| *key = pair(a, b).map_or(0, |pair| pair + 1))
        })
    }

    /// Keys that are places in a table of `span` need no hash, and come out sorted. Also gives each place's code.
    fn of_slots(mut of_row: Vec<u32>, span: usize) -> Result<(Self, Vec<u32>)> {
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
            let is_used = *slot != Self::MISSING;
            *slot = std::hint::select_unpredictable(is_used, count as u32, Self::MISSING);
            count += usize::from(is_used);
        }
        first.truncate(count);
        if count < span {
            renumber(&mut of_row, &slots);
        }
        Ok((Self { of_row, first }, slots))
    }

    /// The parts have these `lengths`, and `read(part, row, keys)` gives the keys of one from a row on.
    fn by_hash<K: Key>(
        lengths: &[usize],
        numbering: Numbering,
        read: &(dyn Fn(usize, usize, &mut [K]) + Sync),
    ) -> Result<Self> {
        let (mut of_row, mut distinct) = (filled(lengths.iter().sum(), 0)?, Distinct::new());
        let (mut start, mut keys, interrupt) = (0, [K::default(); BATCH], monitor::interrupt());
        for (part, &length) in lengths.iter().enumerate() {
            let codes = &mut of_row[start..start + length];
            if numbering.looks_up && part > 0 {
                parallel::try_for_each(4 * length, codes.chunks_mut(LOT).enumerate(), |(lot, codes)| {
                    let mut keys = [K::default(); BATCH];
                    for (codes, row) in codes.chunks_mut(BATCH).zip((lot * LOT..).step_by(BATCH)) {
                        read(part, row, &mut keys[..codes.len()]);
                        distinct.find(&keys[..codes.len()], codes);
                    }
                })?;
            } else {
                for (codes, row) in codes.chunks_mut(BATCH).zip((0..).step_by(BATCH)) {
                    interrupt.check()?;
                    read(part, row, &mut keys[..codes.len()]);
                    distinct.add(&keys[..codes.len()], codes, start + row)?;
                    if row + BATCH == LOT {
                        distinct.expect(start + LOT, length - LOT.min(length))?;
                    }
                }
            }
            start += length;
        }
        let Distinct { keys, first, .. } = distinct;
        let codes = Self { of_row, first };
        if !numbering.sorted {
            return Ok(codes);
        }
        memory::check_items::<(K, u32, usize)>(keys.len(), 1, WHAT)?;
        Ok(codes.ordered_by(keys.into_iter().skip(1).zip(0..).collect()))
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
        let keyed = self.first.iter().map(|&row| row as u64).zip(0..).collect();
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
