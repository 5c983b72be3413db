//! A quicksort that partitions eight keys at a time, and sorts short runs with a bitonic network in registers.

use std::arch::x86_64::*;

use pulp::cast;

/// The longest run that the network sorts.
const SHORT: usize = 128;

/// `spare` has eight more places than `keys`, unless that is a short run.
#[target_feature(enable = "avx512f,popcnt")]
pub(super) fn sort(mut keys: &mut [u64], spare: &mut [u64], mut splits_left: u32) {
    while keys.len() > SHORT {
        let Some(fewer) = splits_left.checked_sub(1) else { return keys.sort_unstable() };
        splits_left = fewer;
        let mut sample: [u64; 8] = std::array::from_fn(|index| keys[(2 * index + 1) * (keys.len() / 16)]);
        network::<1>(&mut sample);
        let pivot = sample[4];
        match (partition(keys, spare, pivot), pivot.checked_add(1)) {
            (0, None) => return,
            // The pivot is the least key, so its equals are in place once they come first.
            (0, Some(above)) => {
                let equal = partition(keys, spare, above);
                keys = &mut keys[equal..];
            }
            (below, _) => {
                let (lower, upper) = keys.split_at_mut(below);
                sort(lower, spare, splits_left);
                keys = upper;
            }
        }
    }
    match keys.len() {
        0..=8 => network::<1>(keys),
        9..=16 => network::<2>(keys),
        17..=32 => network::<4>(keys),
        33..=64 => network::<8>(keys),
        _ => network::<16>(keys),
    }
}

pub(super) fn spare_length(keys: usize) -> usize {
    if keys > SHORT { keys + 8 } else { 0 }
}

/// Puts the keys below `pivot` first, and gives their count.
#[target_feature(enable = "avx512f,popcnt")]
fn partition(keys: &mut [u64], spare: &mut [u64], pivot: u64) -> usize {
    let (mut below, mut read, pivots) = (0, 0, _mm512_set1_epi64(pivot as i64));
    while let Some(&eight) = keys[read..].first_chunk::<8>() {
        let less = _mm512_cmplt_epu64_mask(cast(eight), pivots);
        store(&mut keys[below..], _mm512_mask_compress_epi64(pivots, less, cast(eight)));
        store(&mut spare[read - below..], _mm512_mask_compress_epi64(pivots, !less, cast(eight)));
        (below, read) = (below + less.count_ones() as usize, read + 8);
    }
    for read in read..keys.len() {
        let key = keys[read];
        (keys[below], spare[read - below]) = (key, key);
        below += usize::from(key < pivot);
    }
    let others = keys.len() - below;
    keys[below..].copy_from_slice(&spare[..others]);
    below
}

#[inline(always)]
fn store(keys: &mut [u64], vector: __m512i) {
    *keys.first_chunk_mut::<8>().expect("there is room for eight") = cast(vector);
}

/// Sorts at most `8 * VECTORS` keys. Each merge first pairs a run with its mirror image, then halves the distance.
#[target_feature(enable = "avx512f,popcnt")]
fn network<const VECTORS: usize>(keys: &mut [u64]) {
    let mut padded = [[u64::MAX; 8]; VECTORS];
    padded.as_flattened_mut()[..keys.len()].copy_from_slice(keys);
    let mut vectors = [_mm512_setzero_si512(); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        let fours = exchange::<1, 0xaa>(exchange::<3, 0xcc>(exchange::<1, 0xaa>(cast(padded[index]))));
        *vector = exchange::<1, 0xaa>(exchange::<2, 0xcc>(exchange::<7, 0xf0>(fours)));
    }
    for level in 0..VECTORS.ilog2() {
        for step in (0..level + 1).rev() {
            let (distance, mirrored) = (1 << step, step == level);
            for pair in 0..VECTORS / 2 {
                let low = pair + (pair & !(distance - 1));
                let high = if mirrored { low ^ (2 * distance - 1) } else { low + distance };
                let turned = |vector| if mirrored { partners::<7>(vector) } else { vector };
                let (a, b) = (vectors[low], turned(vectors[high]));
                (vectors[low], vectors[high]) = (_mm512_min_epu64(a, b), turned(_mm512_max_epu64(a, b)));
            }
        }
        for vector in &mut vectors {
            *vector = exchange::<1, 0xaa>(exchange::<2, 0xcc>(exchange::<4, 0xf0>(*vector)));
        }
    }
    for (index, eight) in padded.iter_mut().enumerate() {
        *eight = cast(vectors[index]);
    }
    keys.copy_from_slice(&padded.as_flattened()[..keys.len()]);
}

/// In each lane `i`, the key of lane `i ^ FLIP`.
#[inline]
#[target_feature(enable = "avx512f")]
fn partners<const FLIP: i64>(vector: __m512i) -> __m512i {
    _mm512_permutexvar_epi64(cast([FLIP, 1 ^ FLIP, 2 ^ FLIP, 3 ^ FLIP, 4 ^ FLIP, 5 ^ FLIP, 6 ^ FLIP, 7 ^ FLIP]), vector)
}

/// Orders each pair of partners, with the larger in the lanes of `UPPER`.
#[inline]
#[target_feature(enable = "avx512f")]
fn exchange<const FLIP: i64, const UPPER: u8>(vector: __m512i) -> __m512i {
    let other = partners::<FLIP>(vector);
    _mm512_mask_max_epu64(_mm512_min_epu64(vector, other), UPPER, vector, other)
}
