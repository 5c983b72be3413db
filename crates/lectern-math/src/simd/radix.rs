//! Sorts keys by where their numbers lie on an even scale, in two counting passes. Few then share a mark on the scale.

use super::{ROUNDER, key, number, vectorize};

/// With fewer keys, the counters cost more than comparing does. With more, the passes leave the cache.
pub(super) const LENGTHS: std::ops::RangeInclusive<usize> = 400..=1 << 16;

/// Keys beyond either end count as that end.
#[derive(Clone, Copy)]
struct Scale {
    ends: [u64; 2],
    marks_per_unit: f64,
}

impl Scale {
    /// Spans a little more than a sample, so that an outlier seldom stretches it. `None` if it would not tell most of the sample apart.
    fn new(keys: &[u64], marks: usize) -> Option<Self> {
        let step = keys.len() / (keys.len() / 16).min(64);
        let mut sample: Vec<_> = keys.iter().step_by(step).copied().collect();
        sample.sort_unstable();
        let (low, high) = (number(sample[0]), number(sample[sample.len() - 1]));
        let ends = [low - 0.3 * (high - low), high + 0.3 * (high - low)].map(key);
        let scale = Self { ends, marks_per_unit: (marks - 1) as f64 / (number(ends[1]) - number(ends[0])) };
        // Keys that differ only in their last bits carry positions, and ascend already.
        let crowded = |pair: &&[u64]| pair[0] == pair[1] || pair[1] - pair[0] > 1 << 32 && scale.ties(pair[0], pair[1]);
        (scale.marks_per_unit.is_normal() && sample.windows(2).filter(crowded).count() < sample.len() / 2)
            .then_some(scale)
    }

    /// It never falls as the key rises.
    #[inline(always)]
    fn mark(self, key: u64) -> u32 {
        let distance = number(key.max(self.ends[0]).min(self.ends[1])) - number(self.ends[0]);
        (distance * self.marks_per_unit + ROUNDER).to_bits() as u32
    }

    fn ties(self, a: u64, b: u64) -> bool {
        self.mark(a) == self.mark(b)
    }
}

pub(super) fn sort(keys: &mut [u64]) {
    match keys.len() {
        length if !LENGTHS.contains(&length) => keys.sort_unstable(),
        ..1024 => sort_in_base::<256>(keys),
        _ => sort_in_base::<1024>(keys),
    }
}

fn sort_in_base<const BASE: usize>(keys: &mut [u64]) {
    let Some(scale) = Scale::new(keys, BASE * BASE) else { return keys.sort_unstable() };
    let mut marks = vec![0; keys.len()];
    vectorize(
        #[inline(always)]
        |_| {
            for (mark, &key) in marks.iter_mut().zip(&*keys) {
                *mark = scale.mark(key);
            }
        },
    );
    let (mut by_low, mut by_high) = ([0u32; BASE], [0u32; BASE]);
    for &mark in &marks {
        by_low[mark as usize % BASE] += 1;
        by_high[mark as usize / BASE % BASE] += 1;
    }
    for counts in [&mut by_low, &mut by_high] {
        counts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
    }
    let next = |starts: &mut [u32; BASE], digit: usize| {
        let start = &mut starts[digit % BASE];
        std::mem::replace(start, *start + 1) as usize
    };
    let (mut halfway, mut high_digits) = (vec![0; keys.len()], vec![0; keys.len()]);
    for (&key, &mark) in keys.iter().zip(&marks) {
        let at = next(&mut by_low, mark as usize);
        (halfway[at], high_digits[at]) = (key, (mark as usize / BASE) as u16);
    }
    for (&key, &digit) in halfway.iter().zip(&high_digits) {
        keys[next(&mut by_high, digit.into())] = key;
    }
    settle_ties(keys, scale);
}

/// Only keys that share a mark can still be out of order.
fn settle_ties(keys: &mut [u64], scale: Scale) {
    for at in 1..keys.len() {
        if keys[at - 1] <= keys[at] {
            continue;
        }
        keys.swap(at - 1, at);
        if at > 1 && keys[at - 2] > keys[at - 1] {
            let tied = |&&key: &&u64| scale.ties(key, keys[at]);
            let start = at - keys[..at].iter().rev().take_while(tied).count();
            let end = at + keys[at..].iter().take_while(tied).count();
            keys[start..end].sort_unstable();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn numbers_of_any_spread_are_sorted() {
        let odd = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 0.0, -0.0, 5e-324];
        let spreads: [fn(f64) -> f64; 7] = [
            |x| x,
            |x| (9.0 * x).exp(),
            |x| 1.0 / x,
            |x| (40.0 * x).round(),
            |x| 1.0 + 1e-14 * x,
            |x| 1e-305 * x,
            |x| 4e307 * x,
        ];
        let mut random = Random::new(1);
        for length in [400, 401, 1023, 1024, 5000, 1 << 16] {
            for (spread, odd_one_in) in spreads.into_iter().flat_map(|spread| [(spread, 30), (spread, 3000)]) {
                let mut draw =
                    || odd.get(random.below(8 * odd_one_in)).copied().unwrap_or_else(|| spread(random.normal()));
                let mut keys: Vec<_> = (0..length).map(|_| key(draw())).collect();
                let mut expected = keys.clone();
                expected.sort_unstable();
                sort(&mut keys);
                assert!(keys == expected, "{length} keys");
            }
        }
    }
}
