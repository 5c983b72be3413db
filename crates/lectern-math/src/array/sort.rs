//! Sorts numbers as integer keys, which compare without a branch. NaN goes last.

use crate::{Result, bail, memory, parallel, simd};

/// An integer in the same order as `x`.
#[inline]
pub(super) fn key(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { x.to_bits() ^ ((x.to_bits() as i64 >> 63) as u64 | 1 << 63) }
}

#[inline]
pub(super) fn number(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

pub(super) fn keys(values: &[f64]) -> Result<Vec<u64>> {
    let mut keys = memory::with_capacity(values.len(), "a sorted copy")?;
    keys.extend(values.iter().map(|&x| key(x)));
    Ok(keys)
}

/// Splits at medians until each thread has pieces to sort, and none is too long to interrupt.
pub(super) fn sort_keys(keys: &mut [u64]) -> Result<()> {
    if keys.is_sorted() {
        return Ok(());
    }
    memory::check(keys.len(), 1, "a sorted copy")?;
    if keys.len() < 1 << 15 {
        simd::sort(keys);
        return Ok(());
    }
    let (work, longest) = (32 * keys.len(), keys.len().div_ceil(parallel::threads()).clamp(1 << 12, 1 << 24));
    let mut pieces = vec![keys];
    while pieces[0].len() > longest {
        parallel::try_for_each(work, pieces.iter_mut(), |piece| _ = piece.select_nth_unstable(piece.len() / 2))?;
        pieces = pieces.into_iter().flat_map(|piece| <[_; 2]>::from(piece.split_at_mut(piece.len() / 2))).collect();
    }
    parallel::try_for_each(work, pieces.into_iter(), simd::sort)
}

pub(super) fn sort_into(values: &[f64], out: &mut [f64]) -> Result<()> {
    let mut keys = keys(values)?;
    sort_keys(&mut keys)?;
    out.iter_mut().zip(keys).for_each(|(out, key)| *out = number(key));
    Ok(())
}

/// The positions of the values from smallest to largest. Equal values keep their order.
pub(super) fn sorted_positions(values: &[f64]) -> Result<Vec<usize>> {
    if u32::try_from(values.len()).is_err() {
        bail!("cannot order {} values; the most is {}", values.len(), u32::MAX);
    }
    // Each position replaces the low bits of its key; runs that this leaves tied are then put right.
    let low_bits = values.len().next_power_of_two() as u64 - 1;
    let full_key = |position: u64| key(values[position as usize] + 0.0);
    let mut packed = memory::with_capacity(values.len(), "a sorted copy")?;
    packed.extend((0..values.len() as u64).map(|position| full_key(position) & !low_bits | position));
    sort_keys(&mut packed)?;
    let lost_bits = values.iter().fold(0, |bits, x| bits | x.to_bits()) & low_bits != 0;
    for run in packed.chunk_by_mut(|a, b| a ^ b <= low_bits).take_while(|_| lost_bits).filter(|run| run.len() > 1) {
        run.iter_mut().for_each(|item| {
            let position = *item & low_bits;
            *item = (full_key(position) & low_bits) << low_bits.count_ones() | position;
        });
        sort_keys(run)?;
    }
    Ok(packed.into_iter().map(|item| (item & low_bits) as usize).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn keys_of_every_count_and_variety_are_sorted() {
        let mut random = Random::new(1);
        for count in (0..300).chain([1000, 40_000]) {
            for variety in [0, 1, 9, u64::MAX] {
                let mut keys = random.integers(count, variety, |drawn| u64::MAX - drawn).unwrap();
                let mut expected = keys.clone();
                expected.sort_unstable();
                sort_keys(&mut keys).unwrap();
                assert_eq!(keys, expected);
            }
        }
    }
}
