//! The quick way through a run of regular lines: find every separator first, then read down each column.
//! No field then waits for the one before it, so the processor works on several at once.

use lectern_math::simd::vectorize;

use super::Options;
use super::cells::Mark;
use super::digits::{LOOK_BACK, decimal};
use super::records::{Field, trim};
use super::store::Cells;

/// Lines that each have `width` fields, with quotes only around whole fields, and no quote or line end within one.
pub(super) struct Grid<'a> {
    text: &'a str,
    width: usize,
    /// Where the byte before each field is, row by row, and last where the final line end is.
    stops: Vec<u32>,
}

impl<'a> Grid<'a> {
    pub fn new(text: &'a str, width: usize) -> Self {
        Self { text, width, stops: Vec::new() }
    }

    pub fn rows(&self) -> usize {
        (self.stops.len() - 1) / self.width
    }

    /// Takes the whole lines in `start..end`, and says whether they are regular.
    pub fn split(&mut self, start: usize, end: usize, separator: u8) -> bool {
        let bytes = self.text.as_bytes();
        if start < LOOK_BACK || end > u32::MAX as usize || bytes[end - 1] != b'\n' {
            return false;
        }
        let [line_ends, returns, quotes] = self.find_stops(start, end, separator);
        let last_stops = || self.stops.iter().step_by(self.width).skip(1).map(|&at| at as usize);
        let is_quoted = |pair: &&[u32]| matches!(self.bytes(pair), [b'"', .., b'"']);
        self.stops.len() == line_ends * self.width + 1
            && last_stops().all(|at| bytes[at] == b'\n')
            && (returns == 0 || returns == last_stops().filter(|at| bytes[at - 1] == b'\r').count())
            && (quotes == 0 || quotes == 2 * self.stops.windows(2).filter(is_quoted).count())
            && self.stops.windows(self.width + 1).step_by(self.width).all(|row| !self.is_blank(row))
    }

    /// Also counts the line feeds, the carriage returns and the quotes.
    fn find_stops(&mut self, start: usize, end: usize, separator: u8) -> [usize; 3] {
        let (blocks, rest) = self.text.as_bytes()[start..end].as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let stops = &mut self.stops;
        stops.clear();
        stops.push(start as u32 - 1);
        vectorize(
            #[inline(always)]
            |_| {
                let (mut counts, mut open) = ([0; 3], 0u64);
                for (index, block) in blocks.iter().chain([&last]).enumerate() {
                    let (line_ends, quotes) = (places(block, b'\n'), places(block, b'"'));
                    counts[0] += line_ends.count_ones() as usize;
                    counts[1] += places(block, b'\r').count_ones() as usize;
                    counts[2] += quotes.count_ones() as usize;
                    let inside = [1, 2, 4, 8, 16, 32].into_iter().fold(quotes, |odd, by| odd ^ odd << by) ^ open;
                    open = (inside as i64 >> 63) as u64;
                    let mut found = places(block, separator) & !inside | line_ends;
                    let total = stops.len() + found.count_ones() as usize;
                    // Eight at a time and then cut back, which spares a misprediction for each block.
                    while stops.len() < total {
                        stops.extend_from_slice(&[(); 8].map(|()| {
                            let at = (start + 64 * index) as u32 + found.trailing_zeros();
                            found &= found.wrapping_sub(1);
                            at
                        }));
                    }
                    stops.truncate(total);
                }
                counts
            },
        )
    }

    #[inline(always)]
    fn range(&self, before: u32, stop: u32) -> (usize, usize) {
        let (start, stop) = (before as usize + 1, stop as usize);
        (start, start.max(stop - usize::from(self.text.as_bytes()[stop - 1] == b'\r')))
    }

    #[inline(always)]
    fn bytes(&self, pair: &[u32]) -> &[u8] {
        let (start, end) = self.range(pair[0], pair[1]);
        &self.text.as_bytes()[start..end]
    }

    #[inline]
    fn field(&self, pair: &[u32]) -> Field<'a> {
        let (start, end) = self.range(pair[0], pair[1]);
        match self.bytes(pair) {
            [b'"', .., b'"'] => Field { raw: &self.text[start + 1..end - 1], quoted: true },
            _ => Field { raw: trim(&self.text[start..end]), quoted: false },
        }
    }

    #[inline]
    fn is_blank(&self, row: &[u32]) -> bool {
        !self.bytes(row).first().is_some_and(u8::is_ascii_digit)
            && row.windows(2).all(|pair| self.field(pair).bare().is_empty())
    }

    /// Adds the cells of one column.
    pub fn read_column(&self, column: usize, cells: &mut Cells, mark: Mark, options: &Options) {
        let mut pairs = self.stops[column..].windows(2).step_by(self.width);
        while !matches!(cells, Cells::Skipped) {
            let declined = match cells {
                Cells::Numbers(numbers, marks) if options.missing.is_empty() => vectorize(
                    #[inline(always)]
                    |_| {
                        let (bytes, mut seen, mut declined) = (self.text.as_bytes(), *marks, None);
                        for pair in pairs.by_ref() {
                            let (start, end) = self.range(pair[0], pair[1]);
                            let Some((number, marks)) = decimal(bytes, start, end, mark.byte()) else {
                                declined = Some(pair);
                                break;
                            };
                            seen = seen.max(marks);
                            numbers.push(number);
                        }
                        *marks = seen;
                        declined
                    },
                ),
                _ => pairs.next(),
            };
            let Some(pair) = declined else { return };
            cells.push(self.field(pair), mark, options);
        }
    }
}

/// A bit for each place where `block` holds `byte`.
#[inline(always)]
fn places(block: &[u8; 64], byte: u8) -> u64 {
    let mut bits = 0;
    for (index, &found) in block.iter().enumerate() {
        bits |= u64::from(found == byte) << index;
    }
    bits
}
