//! Sorts numbers as integer keys, which compare without a branch. NaN goes last.

use std::sync::{Mutex, PoisonError};

use super::index::{are_plain, plain};
use super::{Block, layout};
use crate::simd::{key, number};
use crate::{Result, bail, memory, parallel, simd};

/// So many keys are kept on the stack.
const FEW: usize = 32;

pub(super) fn keys(values: &[f64]) -> Result<Vec<u64>> {
    let keys = memory::build((1, values.len()), "a sorted copy", 1, &|start, out| write_keys(&values[start..], out))?;
    Ok(keys.into_raw_vec_and_offset().0.into_iter().map(f64::to_bits).collect())
}

/// Like [`keys`], with no allocation for a short row.
pub(super) fn with_keys<T>(values: &[f64], work: impl FnOnce(&mut [u64]) -> Result<T>) -> Result<T> {
    let mut few = [0; FEW];
    let Some(few) = few.get_mut(..values.len()) else { return work(&mut keys(values)?) };
    few.iter_mut().zip(values).for_each(|(out, &x)| *out = key(x));
    work(few)
}

/// How often each of 0, 1, 2 and so on occurs, if there are many values and all are small whole numbers, as labels are.
pub(super) fn count_labels(values: &[f64]) -> Option<Vec<usize>> {
    let end = (values.len() / 4).min(1 << 12);
    (end >= 32 && are_plain(&values[..8], end) && are_plain(values, end)).then(|| {
        let mut counts = vec![0; end];
        values.iter().for_each(|&label| counts[plain(label)] += 1);
        counts
    })
}

/// Each number of `out` gets a key as its bits.
fn write_keys(values: &[f64], out: &mut Block<f64>) {
    simd::replace_each!(Some(values), out, |_, x| f64::from_bits(key(x)));
}

/// Splits near medians until each thread has pieces to sort, and none is too long to interrupt.
pub(super) fn sort_keys(keys: &mut [u64]) -> Result<()> {
    if keys.is_sorted() {
        return Ok(());
    }
    if keys.len() < 1 << 15 {
        simd::sort(keys);
        return Ok(());
    }
    let (work, longest) =
        (32 * keys.len(), keys.len().div_ceil(4 * parallel::threads()).clamp(1 << 12, simd::longest_sort()));
    let (mut long, mut short) = (vec![keys], Vec::new());
    while !long.is_empty() {
        let halves = Mutex::new(Vec::new());
        parallel::try_for_each(work, long.into_iter(), |piece| {
            let parts = split(piece);
            halves.lock().unwrap_or_else(PoisonError::into_inner).extend(parts);
        })?;
        let (longer, shorter): (_, Vec<_>) = halves
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .into_iter()
            .partition(|half| half.len() > longest);
        long = longer;
        short.extend(shorter);
    }
    parallel::try_for_each(work, short.into_iter(), simd::sort)
}

/// Two parts that can be sorted apart. Keys that are in their places are in neither.
fn split(keys: &mut [u64]) -> [&mut [u64]; 2] {
    let mut sample: [u64; 63] = std::array::from_fn(|index| keys[index * (keys.len() / 63)]);
    let pivot = *sample.select_nth_unstable(31).1;
    let count = keys.len();
    let below = simd::partition(keys, pivot);
    if below.min(count - below) >= count / 4 {
        return keys.split_at_mut(below).into();
    }
    // Either many keys equal the pivot, or the sample has misled, and an exact median must bound the depth.
    let above = pivot.checked_add(1).map_or(count, |next| below + simd::partition(&mut keys[below..], next));
    if below.max(count - above) <= count / 4 * 3 {
        let (lower, upper) = keys.split_at_mut(above);
        return [&mut lower[..below], upper];
    }
    let (lower, _, upper) = keys.select_nth_unstable(count / 2);
    [lower, upper]
}

pub(super) fn sort_into(values: &[f64], out: &mut [f64]) -> Result<()> {
    if values.len() <= FEW {
        return with_keys(values, |keys| {
            sort_keys(keys).map(|()| out.iter_mut().zip(keys).for_each(|(out, key)| *out = number(*key)))
        });
    }
    if let Some(counts) = count_labels(values) {
        let mut rest = out;
        for (count, label) in counts.into_iter().zip(0u32..) {
            rest.split_off_mut(..count).expect("the counts add up to the length").fill(label.into());
        }
        return Ok(());
    }
    layout::update(out, 1, &|start, block| write_keys(&values[start..], block));
    sort_keys(pulp::bytemuck::cast_slice_mut(out))?;
    layout::update(out, 1, &|_, block| simd::replace_each!(None::<&[f64]>, block, |_, x| number(x.to_bits())));
    Ok(())
}

/// The positions of the values from smallest to largest. Equal values keep their order.
pub(super) fn sorted_positions(values: &[f64]) -> Result<Vec<usize>> {
    if u32::try_from(values.len()).is_err() {
        bail!("cannot order {} values; the most is {}", values.len(), u32::MAX);
    }
    if let Some(mut starts) = count_labels(values) {
        memory::check(values.len(), 1, "a sorted copy")?;
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut positions = vec![0; values.len()];
        for (position, &label) in values.iter().enumerate() {
            let start = &mut starts[plain(label)];
            positions[std::mem::replace(start, *start + 1)] = position;
        }
        return Ok(positions);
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
        for count in (0..300).chain([1000, 40_000, 300_001]) {
            for variety in [0, 1, 9, u64::MAX] {
                let mut keys = random.integers(count, variety, |drawn| u64::MAX - drawn).unwrap();
                // Every place that `split` samples holds an outlier.
                keys.iter_mut().step_by((count / 63).max(1)).filter(|_| count > 300_000).for_each(|key| *key = 0);
                let mut expected = keys.clone();
                expected.sort_unstable();
                sort_keys(&mut keys).unwrap();
                assert_eq!(keys, expected);
            }
        }
    }
}
