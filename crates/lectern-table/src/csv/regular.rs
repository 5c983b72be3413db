//! The quick way through a run of regular lines: find every separator first, then read down each column.
//! No field then waits for the one before it, so the processor works on several at once.

use std::ops::Range;

use lectern_math::simd::vectorize;
use wide::{CmpEq, i8x16};

use super::Options;
use super::cells::Mark;
use super::digits::{BATCH, Batch, LOOK_BACK, exponent};
use super::records::{Field, trim};
use super::store::{Cells, Marks, read_number};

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
        if self.stops.len() != line_ends * self.width + 1 {
            return false;
        }
        let (mut line_end_returns, mut quoted) = (0, 0);
        for row in 0..line_ends {
            let stops = &self.stops[row * self.width..][..=self.width];
            let last = stops[self.width] as usize;
            if bytes[last] != b'\n' || self.is_blank(stops) {
                return false;
            }
            line_end_returns += usize::from(bytes[last - 1] == b'\r');
        }
        if quotes > 0 {
            for pair in self.stops.windows(2) {
                let (start, end) = self.range(pair[0], pair[1]);
                quoted += usize::from((end - start > 1) & (bytes[start] == b'"') & (bytes[end - 1] == b'"'));
            }
        }
        returns == line_end_returns && quotes == 2 * quoted
    }

    /// Also counts the line feeds, the carriage returns and the quotes.
    fn find_stops(&mut self, start: usize, end: usize, separator: u8) -> [usize; 3] {
        let bytes = &self.text.as_bytes()[start..end];
        let [returns, quotes] = [b'\r', b'"'].map(|byte| memchr::memchr_iter(byte, bytes).count());
        let (blocks, rest) = bytes.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        let stops = &mut self.stops;
        stops.clear();
        stops.push(start as u32 - 1);
        vectorize(
            #[inline(always)]
            |_| {
                let (mut lines, mut open) = (0, 0u64);
                for index in 0..=blocks.len() {
                    let block = blocks.get(index).unwrap_or(&last);
                    let (line_ends, mut separators) = (places(block, b'\n'), places(block, separator));
                    lines += line_ends.count_ones() as usize;
                    if quotes > 0 {
                        let mut inside = places(block, b'"');
                        for doubling in 0..6 {
                            inside ^= inside << (1 << doubling);
                        }
                        inside ^= open;
                        open = (inside as i64 >> 63) as u64;
                        separators &= !inside;
                    }
                    let mut found = separators | line_ends;
                    let total = stops.len() + found.count_ones() as usize;
                    // Several at a time and then cut back, which spares most mispredictions.
                    while found != 0 {
                        let mut several = [(start + 64 * index) as u32; 6];
                        for stop in &mut several {
                            *stop += found.trailing_zeros();
                            found &= found.wrapping_sub(1);
                        }
                        stops.extend_from_slice(&several);
                    }
                    stops.truncate(total);
                }
                [lines, returns, quotes]
            },
        )
    }

    #[inline(always)]
    fn range(&self, before: u32, stop: u32) -> (usize, usize) {
        let (start, stop) = (before as usize + 1, stop as usize);
        (start, start.max(stop - usize::from(self.text.as_bytes()[stop - 1] == b'\r')))
    }

    #[inline(always)]
    fn field(&self, before: u32, stop: u32) -> Field<'a> {
        let (start, end) = self.range(before, stop);
        let text = &self.text[start..end];
        match text.as_bytes() {
            [b'"', .., b'"'] => Field { raw: &text[1..text.len() - 1], quoted: true },
            _ => Field { raw: trim(text), quoted: false },
        }
    }

    #[inline(always)]
    fn is_blank(&self, row: &[u32]) -> bool {
        let first = self.text.as_bytes()[row[0] as usize + 1];
        let starts_filled = (row[1] > row[0] + 1) & (first > b'"') & first.is_ascii();
        !starts_filled && row.windows(2).all(|pair| self.field(pair[0], pair[1]).bare().is_empty())
    }

    /// The stops before and after a field.
    #[inline(always)]
    fn around(&self, row: usize, column: usize) -> (u32, u32) {
        let at = row * self.width + column;
        (self.stops[at], self.stops[at + 1])
    }

    /// Adds the cells of one column.
    pub fn read_column(&self, column: usize, cells: &mut Cells, mark: Mark, options: &Options) {
        for row in 0..self.rows() {
            match cells {
                Cells::Numbers(numbers, marks) => {
                    let rows = row..self.rows();
                    let mut sample = rows.clone().step_by(rows.len() / 16 + 1).map(|row| {
                        let (before, stop) = self.around(row, column);
                        self.field(before, stop).raw.trim_start_matches('-').as_bytes()
                    });
                    let read = match sample.clone().map(<[u8]>::len).max() {
                        _ if sample.any(|field| exponent(field).is_some()) => Self::read_numbers::<3, true>,
                        Some(17..) => Self::read_numbers::<3, false>,
                        Some(9..) => Self::read_numbers::<2, false>,
                        _ => Self::read_numbers::<1, false>,
                    };
                    match read(self, rows, column, numbers, mark, options) {
                        Some(seen) => *marks = seen.max(*marks),
                        None => *cells = Cells::Skipped,
                    }
                    return;
                }
                Cells::Skipped => return,
                _ => {
                    let (before, stop) = self.around(row, column);
                    cells.push(self.field(before, stop), mark, options);
                }
            }
        }
    }

    /// `None` if some cell is not a number.
    fn read_numbers<const WORDS: usize, const SCIENTIFIC: bool>(
        &self,
        rows: Range<usize>,
        column: usize,
        numbers: &mut Vec<f64>,
        mark: Mark,
        options: &Options,
    ) -> Option<Marks> {
        let (mut batch, mut out, mut marks) = (Batch::<WORDS>::new(), [0.0; BATCH], Marks::Unused);
        let is_last = column + 1 == self.width;
        for first in rows.clone().step_by(BATCH) {
            let count = BATCH.min(rows.end - first);
            let (bytes, mut stops) = (self.text.as_bytes(), &self.stops[first * self.width + column..]);
            for index in 0..count {
                let (start, end) =
                    if is_last { self.range(stops[0], stops[1]) } else { (stops[0] as usize + 1, stops[1] as usize) };
                if SCIENTIFIC {
                    batch.set_scientific(index, bytes, start, end)
                } else {
                    batch.set(index, bytes, start, end)
                }
                stops = stops.get(self.width..).unwrap_or_default();
            }
            let (seen, some_declined) = batch.read(mark.byte(), &mut out[..count]);
            marks = marks.max(seen);
            if some_declined {
                for (index, number) in out[..count].iter_mut().enumerate().filter(|(_, number)| number.is_nan()) {
                    let (before, stop) = self.around(first + index, column);
                    *number = read_number(self.field(before, stop).bare(), mark, &mut marks, options)?;
                }
            }
            numbers.extend_from_slice(&out[..count]);
        }
        Some(marks)
    }
}

/// A bit for each place where `block` holds `byte`. The compiler makes slow work of a plain loop for this.
#[inline(always)]
fn places(block: &[u8; 64], byte: u8) -> u64 {
    let (mut bits, wanted) = (0, i8x16::splat(byte as i8));
    for (index, part) in block.as_chunks::<16>().0.iter().enumerate() {
        let found = i8x16::new(part.map(|byte| byte as i8)).cmp_eq(wanted).move_mask();
        bits |= u64::from(found as u16) << (16 * index);
    }
    bits
}
