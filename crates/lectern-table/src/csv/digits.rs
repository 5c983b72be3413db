//! Reads plain decimals eight digits at a time, with hardly a branch. Whatever it declines, `cells` reads.

use super::store::Marks;

/// How many bytes before a field's end may be looked at.
pub(super) const LOOK_BACK: usize = 24;

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const MOST_DIGITS: usize = 19;

const POWERS: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut exponent) = ([1; MOST_DIGITS + 1], 1);
    while exponent <= MOST_DIGITS {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// The first 64 bits of each power's reciprocal, rounded down, and how far they were shifted.
const RECIPROCALS: [(u64, u32); MOST_DIGITS + 1] = {
    let (mut table, mut exponent) = ([(1 << 63, 63); MOST_DIGITS + 1], 1);
    while exponent <= MOST_DIGITS {
        let shift = 64 + POWERS[exponent].ilog2();
        table[exponent] = (((1u128 << shift) / POWERS[exponent] as u128) as u64, shift);
        exponent += 1;
    }
    table
};

/// The number in `bytes[start..end]`, if it is `-`, digits, `mark` and digits, and what it says of the mark.
/// `start` must be [`LOOK_BACK`] or more.
#[inline(always)]
pub(super) fn decimal(bytes: &[u8], start: usize, end: usize, mark: u8) -> Option<(f64, Marks)> {
    let negative = *bytes.get(start)? == b'-';
    let start = start + usize::from(negative);
    let length = end.checked_sub(start)?;
    // With zeros before it, a short field is all in one word; otherwise this is its first eight bytes.
    let seen = length.min(8);
    let word = last_bytes(bytes, start + seen, seen);
    let at_mark = zero_bytes(word ^ (ONES * u64::from(mark ^ b'0')));
    let has_mark = at_mark != 0;
    let whole_digits = if has_mark { at_mark.trailing_zeros() as usize / 8 + seen - 8 } else { length };
    let decimals = length - whole_digits - usize::from(has_mark);
    let leading_zero = *bytes.get(start)? == b'0';
    if whole_digits == 0 || (leading_zero & (whole_digits > 1)) {
        return None;
    }
    let size = if length <= 8 {
        // The digits before the mark move up into its place.
        let through_mark = if has_mark { at_mark ^ (at_mark - 1) } else { 0 };
        let digits = value((word & !through_mark) | ((word << 8) & through_mark))?;
        digits as i64 as f64 / POWERS[decimals] as i64 as f64
    } else if has_mark && whole_digits + decimals <= MOST_DIGITS + usize::from(leading_zero) {
        let part = |skipped: usize| value(last_bytes(bytes, end - skipped, decimals.saturating_sub(skipped).min(8)));
        let fraction = part(0)? + POWERS[8] * part(8)? + POWERS[16] * part(16)?;
        scaled(value(last_bytes(bytes, start + whole_digits, whole_digits))? * POWERS[decimals] + fraction, decimals)?
    } else {
        return None;
    };
    let could_group = (decimals == 3) & (whole_digits <= 3) & !leading_zero;
    let marks = [Marks::Unused, Marks::Proved, Marks::Doubtful][usize::from(has_mark) + usize::from(could_group)];
    Some((f64::from_bits(size.to_bits() | u64::from(negative) << 63), marks))
}

/// The `count` bytes before `end` as digit values, the last in the top byte, with zeros before them.
#[inline(always)]
fn last_bytes(bytes: &[u8], end: usize, count: usize) -> u64 {
    let word = u64::from_le_bytes(bytes[end - 8..end].try_into().expect("that is eight bytes"));
    (word ^ (ONES * u64::from(b'0'))) & !u64::MAX.unbounded_shr(8 * count as u32)
}

/// The top bit of the first zero byte, and perhaps of later bytes.
#[inline(always)]
pub(super) fn zero_bytes(word: u64) -> u64 {
    word.wrapping_sub(ONES) & !word & (ONES << 7)
}

/// The number that eight digit values spell, if each is below 10.
#[inline(always)]
fn value(digits: u64) -> Option<u64> {
    let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    let valid = (digits | digits.wrapping_add(ONES * (0x80 - 10))) & (ONES << 7) == 0;
    valid.then_some(fours.wrapping_mul(1 + (10_000 << 32)) >> 32)
}

/// `digits / 10^decimals`, correctly rounded, or `None` if it lies too near the middle of two floats to tell.
#[inline(always)]
fn scaled(digits: u64, decimals: usize) -> Option<f64> {
    let (reciprocal, shift) = RECIPROCALS[decimals];
    let zeros = digits.checked_ilog2().map(|top| 63 - top)?;
    // The true product is less than 2 above this one, which has 63 or 64 bits: so 4 units at most, once aligned.
    let product = ((u128::from(digits << zeros) * u128::from(reciprocal)) >> 64) as u64;
    let short = product.leading_zeros();
    let (mantissa, rest) = (product << short >> 11, (product << short) & 0x7ff);
    let exponent = u64::from(1023 + 127 - shift - zeros - short);
    // The mantissa's own top bit adds one to the exponent, and a carry out of it adds another.
    (!(0x3fc..=0x400).contains(&rest)).then(|| f64::from_bits(((exponent - 1) << 52) + mantissa + (rest >> 10)))
}

#[cfg(test)]
mod tests {
    use lectern_math::random::Random;

    use super::super::cells::{Mark, plain_number, quantity_in};
    use super::*;

    #[test]
    fn what_it_accepts_it_reads_as_the_standard_library_does() {
        let (mut random, mut accepted) = (Random::new(1), 0);
        for round in 0..400_000 {
            let mut text = match round % 4 {
                0 => format!("{}", random.normal() * 10f64.powi(random.below(9) as i32 - 2)),
                1 => format!("{:.*}", random.below(21), 100.0 * random.normal()),
                2 => format!("{:.*}", random.below(4), 999.0 * random.uniform()),
                _ => (0..random.below(23)).map(|_| char::from(b"0011223456789.-/:e,"[random.below(19)])).collect(),
            };
            let start = LOOK_BACK;
            let expected = plain_number(&text, Mark::Point).map(|number| {
                let doubtful = if quantity_in(&text, Mark::Comma).is_some() { Marks::Doubtful } else { Marks::Proved };
                (number.to_bits(), if text.contains('.') { doubtful } else { Marks::Unused })
            });
            text = format!("{}{text},1", &"1.-".repeat(9)[round % 3..][..start]);
            if let Some((number, marks)) = decimal(text.as_bytes(), start, text.len() - 2, b'.') {
                assert_eq!(Some((number.to_bits(), marks)), expected, "{}", &text[start..]);
                accepted += 1;
            }
        }
        assert!(accepted > 250_000, "{accepted}");
    }
}
