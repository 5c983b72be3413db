//! A quicksort that partitions eight keys at a time, and sorts short runs with a bitonic network in registers.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Range;

use pulp::cast;

/// The longest run that the network sorts.
pub(super) const SHORT: usize = 128;

/// For each mask of eight lanes, those that are set and then the others.
static SET_LANES_FIRST: [[u8; 8]; 256] = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0);
    while entry < 256 * 8 {
        let (mask, lane) = (entry / 8, entry % 8);
        let set_before = (mask & ((1 << lane) - 1usize)).count_ones() as usize;
        let place = if mask >> lane & 1 == 1 { set_before } else { mask.count_ones() as usize + lane - set_before };
        table[mask][place] = lane as u8;
        entry += 1;
    }
    table
};

#[target_feature(enable = "avx512f,popcnt")]
pub(super) fn sort(mut keys: &mut [u64], mut splits_left: u32) {
    while keys.len() > SHORT {
        let Some(fewer) = splits_left.checked_sub(1) else { return keys.sort_unstable() };
        splits_left = fewer;
        let mut sample: [u64; 8] = std::array::from_fn(|index| keys[(2 * index + 1) * (keys.len() / 16)]);
        network::<1>(&mut sample);
        let (least, pivot) = (sample[0], sample[4]);
        if least == sample[7] && keys.iter().fold(0, |differences, key| differences | (key ^ least)) == 0 {
            return;
        }
        // A pivot that may be the least key goes to the lower side with its equals, so that neither side is empty.
        let below = partition(keys, if pivot == least { pivot.saturating_add(1) } else { pivot });
        let below = if below == keys.len() { partition(keys, pivot) } else { below };
        let (lower, upper) = keys.split_at_mut(below);
        sort(lower, splits_left);
        keys = upper;
    }
    match keys.len() {
        0..=8 => network::<1>(keys),
        9..=16 => network::<2>(keys),
        17..=32 => network::<4>(keys),
        33..=64 => network::<8>(keys),
        _ => network::<16>(keys),
    }
}

/// Puts the keys below `pivot` first, and gives their count. There must be more than a short run.
///
/// A group from each end is set aside. That leaves room at both ends for whatever is read next from the tighter one.
#[target_feature(enable = "avx512f,popcnt")]
pub(super) fn partition(keys: &mut [u64], pivot: u64) -> usize {
    const GROUP: usize = 32;
    let (mut aside, mut unread, mut gap) = ([0; 3 * GROUP], GROUP..keys.len() - GROUP, 0..keys.len());
    aside[..GROUP].copy_from_slice(&keys[..GROUP]);
    aside[GROUP..2 * GROUP].copy_from_slice(&keys[unread.end..]);
    while unread.len() >= GROUP {
        let from_start = unread.start - gap.start <= gap.end - unread.end;
        let (start, end) = (unread.start + GROUP, unread.end - GROUP);
        let first = if from_start { unread.start } else { end };
        unread = if from_start { start..unread.end } else { unread.start..end };
        let group: [__m512i; GROUP / 8] = cast(*keys[first..].first_chunk::<GROUP>().expect("a whole group"));
        for eight in group {
            place(keys, &mut gap, eight, pivot);
        }
    }
    aside[2 * GROUP..].copy_from_slice(&keys[unread.start..][..GROUP]);
    let (eights, rest) = aside[..2 * GROUP + unread.len()].as_chunks::<8>();
    for &key in rest {
        (keys[gap.start], keys[gap.end - 1]) = (key, key);
        gap = gap.start + usize::from(key < pivot)..gap.end - usize::from(key >= pivot);
    }
    for &eight in eights {
        place(keys, &mut gap, cast(eight), pivot);
    }
    gap.start
}

/// Narrows the gap by eight keys. Both of its ends are written whole, and each keeps only its own keys.
#[inline]
#[target_feature(enable = "avx512f,popcnt")]
fn place(keys: &mut [u64], gap: &mut Range<usize>, eight: __m512i, pivot: u64) {
    let less = _mm512_cmplt_epu64_mask(eight, _mm512_set1_epi64(pivot as i64));
    let order = _mm512_cvtepu8_epi64(_mm_cvtsi64_si128(cast(SET_LANES_FIRST[usize::from(less)])));
    let (parted, below) = (cast(_mm512_permutexvar_epi64(order, eight)), less.count_ones() as usize);
    let room = &mut keys[gap.clone()];
    *room.first_chunk_mut::<8>().expect("there is room for eight") = parted;
    *room.last_chunk_mut::<8>().expect("there is room for eight") = parted;
    *gap = gap.start + below..gap.end + below - 8;
}

/// Sorts at most `8 * VECTORS` keys. Each merge first pairs a run with its mirror image, then halves the distance.
#[target_feature(enable = "avx512f,popcnt")]
fn network<const VECTORS: usize>(keys: &mut [u64]) {
    let (start, length) = (keys.as_mut_ptr().cast::<i64>(), keys.len());
    let lanes = |index: usize| ((1u32 << length.saturating_sub(8 * index).min(8)) - 1) as u8;
    let mut vectors = [_mm512_set1_epi64(-1); VECTORS];
    for (index, vector) in vectors.iter_mut().enumerate() {
        // SAFETY: only the lanes that lie within `keys` are read.
        let padded = unsafe { _mm512_mask_loadu_epi64(*vector, lanes(index), start.wrapping_add(8 * index)) };
        let fours = exchange::<1, 0xaa>(exchange::<3, 0xcc>(exchange::<1, 0xaa>(padded)));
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
    for (index, &vector) in vectors.iter().enumerate() {
        // SAFETY: only the lanes that lie within `keys` are written.
        unsafe { _mm512_mask_storeu_epi64(start.wrapping_add(8 * index), lanes(index), vector) };
    }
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
