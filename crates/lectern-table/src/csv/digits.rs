//! Reads many decimals at once, as vector code with no branch. Whatever it declines, `cells` reads.

use std::sync::LazyLock;

use lectern_math::simd::{Math, vectorize};

use super::store::Marks;

/// The longest field that is read here, less its exponent, and so how far before a field's start bytes may be looked at.
pub(super) const LOOK_BACK: usize = 24;
/// The most fields in a batch.
pub(super) const BATCH: usize = 128;

const ONES: u64 = u64::from_ne_bytes([1; 8]);

/// It is beyond any exponent of two digits, and counts as zero in the low byte that chooses among [`POWERS`].
const NO_EXPONENT: i64 = 256;

/// The powers of ten from -128 to 127, each at its low byte, as a float and what that lacks.
static POWERS: LazyLock<[[f64; 2]; 256]> = LazyLock::new(|| {
    let mut powers = [[1.0f64, 0.0]; 256];
    let tidied = |high: f64, low: f64| [high + low, (high - (high + low)) + low];
    for at in 1..128 {
        let [high, low] = powers[at - 1];
        powers[at] = tidied(high * 10.0, high.mul_add(10.0, -high * 10.0) + low * 10.0);
    }
    for at in (128..256).rev() {
        let [high, low] = powers[(at + 1) % 256];
        powers[at] = tidied(high / 10.0, ((high / 10.0).mul_add(-10.0, high) + low) / 10.0);
    }
    powers
});

/// Fields, each as its last `WORDS` words of eight bytes.
pub(super) struct Batch<const WORDS: usize> {
    words: [[u64; BATCH]; WORDS],
    /// Each field's first two bytes, with its length above them.
    heads: [u64; BATCH],
    /// [`NO_EXPONENT`] where a field has none.
    exponents: [i64; BATCH],
}

impl<const WORDS: usize> Batch<WORDS> {
    pub fn new() -> Self {
        Self { words: [[0; BATCH]; WORDS], heads: [0; BATCH], exponents: [NO_EXPONENT; BATCH] }
    }

    /// Takes `bytes[start..end]`, where `start` is [`LOOK_BACK`] or more.
    #[inline(always)]
    pub fn set(&mut self, index: usize, bytes: &[u8], start: usize, end: usize) {
        let (words, _) = bytes[end - 8 * WORDS..end].as_chunks();
        for (at, lane) in self.words.iter_mut().enumerate() {
            lane[index] = u64::from_le_bytes(words[at]);
        }
        let head = bytes[start..].first_chunk().map_or(0, |head| u16::from_le_bytes(*head));
        self.heads[index] = ((end - start) as u64) << 16 | u64::from(head);
    }

    /// Like [`Self::set`], for a field that may end as `e-05` does. It needs a batch of three words.
    #[inline(always)]
    pub fn set_scientific(&mut self, index: usize, bytes: &[u8], start: usize, end: usize) {
        let exponent = exponent(&bytes[start..end]);
        self.exponents[index] = exponent.unwrap_or(NO_EXPONENT);
        self.set(index, bytes, start, if exponent.is_some() { end - 4 } else { end });
    }

    /// Writes each field that is `-`, digits, `mark` and digits as a number, and any other as NaN.
    /// Gives what the numbers say of the mark, and whether any field was declined.
    pub fn read(&self, mark: u8, out: &mut [f64]) -> (Marks, bool) {
        let (count, powers) = (out.len().min(BATCH), &*POWERS);
        let signs = vectorize(
            #[inline(always)]
            |math| {
                let mut progress = Progress { parts: [[0.0; BATCH]; WORDS], after_mark: [0; BATCH], flags: [0; BATCH] };
                for at in (0..WORDS).rev() {
                    // Whole vectors, so that no field is left to scalar code.
                    for index in 0..count.next_multiple_of(32).min(BATCH) {
                        self.read_word(at, index, mark, &mut progress);
                    }
                }
                let (mut numbers, mut signs) = ([0.0; BATCH], 0);
                for (index, out) in numbers[..count.next_multiple_of(32).min(BATCH)].iter_mut().enumerate() {
                    let (number, sign) = self.finish(math, index, &progress, powers);
                    *out = number;
                    signs |= if index < count { sign } else { 0 };
                }
                out[..count].copy_from_slice(&numbers[..count]);
                signs
            },
        );
        let marks = [Marks::Unused, Marks::Doubtful, Marks::Proved, Marks::Proved][signs as usize & 3];
        (marks, signs & DECLINED != 0)
    }

    /// Whether the field starts with a minus, and its length without that.
    #[inline(always)]
    fn sign_and_length(&self, index: usize) -> (bool, i64) {
        let negative = self.heads[index] & 0xff == u64::from(b'-');
        (negative, (self.heads[index] >> 16) as i64 - i64::from(negative))
    }

    /// A word as digit values, the last in the top byte, with zeros before the field.
    #[inline(always)]
    fn digits(&self, at: usize, index: usize) -> u64 {
        let bytes = (self.sign_and_length(index).1 - 8 * (WORDS - 1 - at) as i64).max(0);
        let outside = if bytes < 8 { u64::MAX >> ((8 * bytes) & 63) } else { 0 };
        (self.words[at][index] ^ (ONES * u64::from(b'0'))) & !outside
    }

    /// Words go from the last to the first. The digits before the mark move up one byte, into its place.
    #[inline(always)]
    fn read_word(&self, at: usize, index: usize, mark: u8, progress: &mut Progress<WORDS>) {
        let word = self.digits(at, index);
        let found = zero_bytes(word ^ (ONES * u64::from(mark ^ b'0')));
        let here = if found != 0 { found ^ found.wrapping_sub(1) } else { 0 };
        let moved = if progress.flags[index] & HAS_MARK != 0 { u64::MAX } else { here };
        let carried = if at > 0 { self.digits(at - 1, index) >> 56 } else { 0 };
        let digits = (word & !moved) | ((word << 8 | carried) & moved);
        let not_digits = (digits | digits.wrapping_add(ONES * (0x80 - 10))) & (ONES << 7);
        progress.flags[index] |= not_digits | (moved & HAS_MARK);
        progress.after_mark[index] += !moved & ONES;
        progress.parts[at][index] = value(digits);
    }

    #[inline(always)]
    fn finish(&self, math: Math, index: usize, progress: &Progress<WORDS>, powers: &[[f64; 2]; 256]) -> (f64, u64) {
        let ((negative, length), head) = (self.sign_and_length(index), self.heads[index]);
        let leading_zero = if negative { head >> 8 } else { head } & 0xff == u64::from(b'0');
        let has_mark = progress.flags[index] & HAS_MARK != 0;
        let decimals = if has_mark { (progress.after_mark[index].wrapping_mul(ONES) >> 56) as i64 } else { 0 };
        let whole_digits = length - decimals - i64::from(has_mark);

        let factor = |bit: i64, factor: f64| if decimals & bit != 0 { factor } else { 1.0 };
        let power = factor(1, 1e1) * factor(2, 1e2) * factor(4, 1e4) * factor(8, 1e8);
        let (size, rounded_rightly) = match &progress.parts[..] {
            [digits] => (digits[index] / power, true),
            [high, low] => ((high[index] * 1e8 + low[index]) / power, true),
            [high, middle, low] => {
                let scale = powers[usize::from((self.exponents[index] - decimals) as u8)];
                product(math, high[index] * 1e8 + middle[index], low[index], scale)
            }
            _ => unreachable!("a batch has three words at most"),
        };
        let accepted = (progress.flags[index] & !HAS_MARK == 0)
            & (length <= 8 * WORDS as i64)
            & (whole_digits > 0)
            & (whole_digits <= if leading_zero { 1 } else { 15 })
            & rounded_rightly;
        let could_group =
            (decimals == 3) & (whole_digits <= 3) & !leading_zero & (WORDS < 3 || self.exponents[index] == NO_EXPONENT);
        let sign = if could_group { 1 } else { 2 * u64::from(has_mark) };
        let number = f64::from_bits(size.to_bits() | u64::from(negative) << 63);
        (if accepted { number } else { f64::NAN }, if accepted { sign } else { DECLINED })
    }
}

/// What the words read so far say of each field.
struct Progress<const WORDS: usize> {
    /// The number that each word spells.
    parts: [[f64; BATCH]; WORDS],
    /// Bytes that add up to how many follow the mark.
    after_mark: [u64; BATCH],
    /// [`HAS_MARK`], and other bits if some byte is not a digit.
    flags: [u64; BATCH],
}

const HAS_MARK: u64 = 1;

/// Beside 1 for a doubtful mark and 2 for a proved one.
const DECLINED: u64 = 4;

/// The top bit of the first zero byte, and perhaps of later bytes.
#[inline(always)]
pub(super) fn zero_bytes(word: u64) -> u64 {
    word.wrapping_sub(ONES) & !word & (ONES << 7)
}

/// The number that eight digit values spell.
#[inline(always)]
fn value(digits: u64) -> f64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    let pairs = (digits.wrapping_mul(10).wrapping_add(digits >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100).wrapping_add(pairs >> 16)) & 0x0000_ffff_0000_ffff;
    f64::from_bits(((fours & 0xffff) * 10_000 + (fours >> 32)) | SHIFT.to_bits()) - SHIFT
}

/// The exponent of a field that ends with a sign and two digits after an `e`, as C and Python write it.
#[inline(always)]
pub(super) fn exponent(field: &[u8]) -> Option<i64> {
    let &[letter, sign, tens, units] = field.last_chunk()?;
    let (tens, units) = (tens.wrapping_sub(b'0'), units.wrapping_sub(b'0'));
    let is_one = (letter | 0x20 == b'e') & (sign.wrapping_sub(b'+') & !2 == 0) & (tens.max(units) < 10);
    // The comma lies between the two signs.
    is_one.then_some((i64::from(b',') - i64::from(sign)) * (10 * i64::from(tens) + i64::from(units)))
}

/// `(high × 10⁸ + low) × scale` in twice the precision, and whether that is far enough from the middle of two floats
/// to be rounded with certainty. `high` and `low` are exact.
#[inline(always)]
fn product(math: Math, high: f64, low: f64, [scale, scale_low]: [f64; 2]) -> (f64, bool) {
    let shifted = high * 1e8;
    let sum = shifted + low;
    let lost = math.mul_add(high, 1e8, -shifted) + ((shifted - sum) + low);
    let rough = sum * scale;
    let rest = math.mul_add(lost, scale, math.mul_add(sum, scale_low, math.mul_add(sum, scale, -rough)));
    let (more, less) = (rough + rest * (1.0 + 1e-9), rough + rest * (1.0 - 1e-9));
    (more, (more == less) & math.is_fused())
}

#[cfg(test)]
mod tests {
    use lectern_math::random::Random;

    use super::super::cells::{Mark, plain_number, quantity_in};
    use super::*;

    fn read<const WORDS: usize>(text: &str, before: &str) -> Option<(u64, Marks)> {
        let (mut batch, mut out) = (Batch::<WORDS>::new(), [0.0]);
        let set = if WORDS == 3 { Batch::set_scientific } else { Batch::set };
        set(&mut batch, 0, format!("{before}{text},1").as_bytes(), before.len(), before.len() + text.len());
        let (marks, declined) = batch.read(b'.', &mut out);
        (!declined).then_some((out[0].to_bits(), marks))
    }

    #[test]
    fn what_it_accepts_it_reads_as_the_standard_library_does() {
        let (mut random, mut accepted) = (Random::new(1), [0; 8]);
        for round in 0..800_000 {
            let text = match round % 8 {
                0 => format!("{}", random.normal() * 10f64.powi(random.below(20) as i32 - 6)),
                1 => format!("{:.*}", random.below(24), 100.0 * random.normal()),
                2 => format!("{:.*}", random.below(4), 999.0 * random.uniform()),
                // Exactly half way between two floats.
                3 => format!("{}.{:04}", (1 << 49) + random.up_to(1 << 48), 625 + 1250 * random.below(8)),
                4 => format!("{:.*}e{:+03}", random.below(23), 9.0 * random.normal(), random.below(199) as i32 - 99),
                // Half way again, and then one unit off.
                5 => {
                    let digits = ((1 << 53) + 1 + 2 * random.up_to(1 << 51)) * 100 + random.up_to(2) - 1;
                    format!("{}.{:017}E+15", digits / 10u64.pow(17), digits % 10u64.pow(17))
                }
                6 => (0..random.below(9)).map(|_| char::from(b"0123.-+,eE"[random.below(10)])).collect(),
                _ => (0..random.below(27)).map(|_| char::from(b"0011223456789.-/:e,"[random.below(19)])).collect(),
            };
            let expected = plain_number(&text, Mark::Point).map(|number| {
                let doubtful = if quantity_in(&text, Mark::Comma).is_some() { Marks::Doubtful } else { Marks::Proved };
                (number.to_bits(), if text.contains('.') { doubtful } else { Marks::Unused })
            });
            let before = &"1.-".repeat(9)[round % 3..][..LOOK_BACK];
            for read in [read::<1>, read::<2>, read::<3>].into_iter().filter_map(|read| read(&text, before)) {
                assert_eq!(Some(read), expected, "{text}");
                accepted[round % 8] += 1;
            }
        }
        // Without a fused multiply-add, three words accept nothing.
        let kinds = if vectorize(Math::is_fused) { &[0, 1, 2, 4, 5][..] } else { &[1, 2] };
        assert!(kinds.iter().all(|&kind| accepted[kind] > 30_000), "{accepted:?}");
    }
}
