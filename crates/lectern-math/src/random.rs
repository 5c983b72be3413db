//! Random numbers that equal those of NumPy's `RandomState`, draw for draw.

use rand_mt::Mt;

use crate::scalar::float_text;
use crate::{Result, bail, memory, monitor, parallel};

mod distributions;

/// How many numbers are drawn between two looks at the interrupt flag.
const BATCH: usize = 1 << 16;

/// A Mersenne Twister with NumPy's ways of drawing from it.
#[derive(Clone, Debug, PartialEq)]
pub struct Random {
    twister: Mt,
    /// Normal numbers come in pairs; this is the second of the last pair.
    spare_normal: Option<f64>,
}

impl Random {
    /// The state after `numpy.random.seed(seed)`.
    pub fn new(seed: u32) -> Self {
        Self { twister: Mt::new(seed), spare_normal: None }
    }

    /// A generator that differs from run to run.
    pub fn from_entropy() -> Self {
        let key = lectern_host::entropy();
        Self { twister: Mt::new_with_key([key as u32, (key >> 32) as u32]), spare_normal: None }
    }

    /// How many words were drawn since `Random::new(seed)`, which must be where this began, and the spare normal number.
    pub fn position(&self, seed: u32) -> (u64, Option<f64>) {
        let (mut twister, mut drawn) = (Mt::new(seed), 0);
        while twister != self.twister {
            twister.next_u32();
            drawn += 1;
        }
        (drawn, self.spare_normal)
    }

    /// Goes on to a [`Random::position`].
    pub fn skip(&mut self, drawn: u64, spare_normal: Option<f64>) -> Result<()> {
        for count in 0..drawn {
            if count % BATCH as u64 == 0 {
                monitor::interrupt().check()?;
            }
            self.twister.next_u32();
        }
        self.spare_normal = spare_normal;
        Ok(())
    }

    /// A number from 0 up to, but not including, 1.
    #[inline]
    pub fn uniform(&mut self) -> f64 {
        let (high, low) = (self.twister.next_u32() >> 5, self.twister.next_u32() >> 6);
        (f64::from(high) * 67_108_864.0 + f64::from(low)) / 9_007_199_254_740_992.0
    }

    /// A number with mean 0 and variance 1.
    pub fn normal(&mut self) -> f64 {
        self.spare_normal.take().unwrap_or_else(|| {
            let [first, second] = polar_to_normal(self.point_in_circle());
            self.spare_normal = Some(second);
            first
        })
    }

    /// `count` numbers with density e⁻ˣ.
    pub fn exponentials(&mut self, count: usize) -> Result<Vec<f64>> {
        let mut values = self.many(count, Self::uniform)?;
        let invert = |part: &mut [f64]| part.iter_mut().for_each(|u| *u = -(1.0 - *u).ln());
        parallel::try_for_each(8 * count, values.chunks_mut(BATCH / 16), invert).map(|()| values)
    }

    /// A number with density e^-|x| / 2.
    pub fn laplace(&mut self) -> f64 {
        match self.uniform() {
            0.0 => self.laplace(),
            u @ 0.5.. => -(2.0 - u - u).ln(),
            u => (u + u).ln(),
        }
    }

    /// A whole number from 0 to `largest`, both included.
    #[inline]
    pub fn up_to(&mut self, largest: u64) -> u64 {
        let mut drawn = [0];
        self.fill_up_to(&mut drawn, |_| largest);
        drawn[0]
    }

    /// Draws each `out[i]` from 0 to `largest(i)`, which is 0 for every `i` or for none.
    /// Overwriting a rejected draw, in place of branching on it, avoids a misprediction for each.
    #[inline]
    fn fill_up_to(&mut self, out: &mut [u64], largest: impl Fn(usize) -> u64) {
        if largest(0) == 0 {
            return out.fill(0);
        }
        let mut accepted = 0;
        while let Some(slot) = out.get_mut(accepted) {
            let largest = largest(accepted);
            let mut bits = u64::from(self.twister.next_u32());
            if largest > u64::from(u32::MAX) {
                bits = bits << 32 | u64::from(self.twister.next_u32());
            }
            *slot = bits & u64::MAX >> largest.leading_zeros();
            accepted += usize::from(*slot <= largest);
        }
    }

    /// `convert` of what `count` calls of [`Self::up_to`] give.
    pub fn integers<T>(&mut self, count: usize, largest: u64, convert: impl Fn(u64) -> T) -> Result<Vec<T>> {
        let (mut values, interrupt) = (memory::with_capacity(count, "a random array")?, monitor::interrupt());
        let mut batch = [0; 64];
        while values.len() < count {
            interrupt.check()?;
            let batch = &mut batch[..(count - values.len()).min(64)];
            self.fill_up_to(batch, |_| largest);
            values.extend(batch.iter().map(|&drawn| convert(drawn)));
        }
        Ok(values)
    }

    /// A position among `count`, which must be 1 or more.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        self.up_to(count.saturating_sub(1) as u64) as usize
    }

    /// `count` results of `draw`.
    #[inline]
    pub fn many<T>(&mut self, count: usize, mut draw: impl FnMut(&mut Self) -> T) -> Result<Vec<T>> {
        let mut values = memory::with_capacity(count, "a random array")?;
        for start in (0..count).step_by(BATCH) {
            if start > 0 {
                monitor::interrupt().check()?;
            }
            values.extend((start..count.min(start + BATCH)).map(|_| draw(self)));
        }
        Ok(values)
    }

    /// What `count` calls of [`Self::normal`] give. Only the draws are in sequence; threads share the logarithms.
    pub fn normals(&mut self, count: usize) -> Result<Vec<f64>> {
        let mut values = memory::zeros(count, 1, "a random array")?.into_raw_vec_and_offset().0;
        let (head, rest) = values.split_at_mut(count.min(usize::from(self.spare_normal.is_some())));
        head.fill_with(|| self.normal());
        let (pairs, tail) = rest.as_chunks_mut::<2>();
        let mut batches = pairs.chunks_mut(BATCH / 16);
        let drawn = std::iter::from_fn(|| {
            let pairs = batches.next()?;
            self.fill_with_points(pairs);
            Some(pairs)
        });
        parallel::try_for_each(count * 8, drawn, |pairs| pairs.iter_mut().for_each(|p| *p = polar_to_normal(*p)))?;
        tail.fill_with(|| self.normal());
        Ok(values)
    }

    fn point_in_circle(&mut self) -> [f64; 2] {
        let mut point = [[0.0; 2]];
        self.fill_with_points(&mut point);
        point[0]
    }

    fn fill_with_points(&mut self, points: &mut [[f64; 2]]) {
        let mut accepted = 0;
        while let Some(point) = points.get_mut(accepted) {
            let [x, y] = [2.0 * self.uniform() - 1.0, 2.0 * self.uniform() - 1.0];
            *point = [x, y];
            accepted += usize::from((x * x + y * y < 1.0) & (x * x + y * y != 0.0));
        }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        self.shuffle_down_to(items, 1);
    }

    /// Settles the places from the last down to `first`.
    fn shuffle_down_to<T>(&mut self, items: &mut [T], first: usize) {
        // Drawing ahead lets the processor fetch many far-off items at once.
        let mut partners = [0; 64];
        let mut end = items.len();
        while end > first {
            let count = partners.len().min(end - first);
            self.fill_up_to(&mut partners[..count], |step| (end - 1 - step) as u64);
            (0..count).for_each(|step| items.swap(end - 1 - step, partners[step] as usize));
            end -= count;
        }
    }

    /// The numbers below `count` in random order.
    pub fn permutation(&mut self, count: usize) -> Result<Vec<usize>> {
        let mut order = memory::with_capacity(count, "a permutation")?;
        order.extend(0..count);
        for end in (1..=count).rev().step_by(BATCH) {
            monitor::interrupt().check()?;
            self.shuffle_down_to(&mut order[..end], end.saturating_sub(BATCH).max(1));
        }
        Ok(order)
    }

    /// `count` positions among `population`, each with its probability, or else all equally likely.
    pub fn choice(
        &mut self,
        population: usize,
        count: usize,
        replace: bool,
        probabilities: Option<&[f64]>,
    ) -> Result<Vec<usize>> {
        if population == 0 && count > 0 {
            bail!("there is nothing to choose from");
        }
        let possible = probabilities.map_or(Ok(population), |chances| count_possible(chances, population))?;
        if !replace && count > possible {
            bail!("cannot choose {count} different items when only {possible} can be chosen"; "use replace = true");
        }
        match probabilities {
            None if replace => self.integers(count, population.saturating_sub(1) as u64, |drawn| drawn as usize),
            None => Ok(self.permutation(population)?[..count].to_vec()),
            Some(chances) if replace => self.weighted(count, chances),
            Some(chances) => {
                let (mut chances, mut chosen) = (chances.to_vec(), Vec::new());
                while chosen.len() < count {
                    monitor::interrupt().check()?;
                    let drawn = self.weighted(count - chosen.len(), &chances)?;
                    chosen.extend(drawn.into_iter().filter(|&at| std::mem::take(&mut chances[at]) > 0.0));
                }
                Ok(chosen)
            }
        }
    }

    fn weighted(&mut self, count: usize, chances: &[f64]) -> Result<Vec<usize>> {
        let mut total = 0.0;
        let mut edges = memory::with_capacity(chances.len(), "a distribution")?;
        for chance in chances {
            total += chance;
            edges.push(total);
        }
        edges.iter_mut().for_each(|edge| *edge /= total);
        self.many(count, |random| {
            let draw = random.uniform();
            edges.partition_point(|&edge| edge <= draw)
        })
    }
}

/// Marsaglia's polar method.
#[inline]
fn polar_to_normal([x, y]: [f64; 2]) -> [f64; 2] {
    let radius_squared = x * x + y * y;
    let scale = (-2.0 * radius_squared.ln() / radius_squared).sqrt();
    [scale * y, scale * x]
}

/// Checks a distribution, and counts the items that it can give.
fn count_possible(chances: &[f64], population: usize) -> Result<usize> {
    if chances.len() != population {
        bail!("p has {} probabilities for {population} items", chances.len());
    }
    if let Some(&bad) = chances.iter().find(|chance| chance.is_nan() || **chance < 0.0) {
        bail!("p holds {}, which is not a probability", float_text(bad));
    }
    let total: f64 = chances.iter().sum();
    if (total - 1.0).abs() > f64::EPSILON.sqrt() {
        bail!("the probabilities in p add up to {}, not 1", float_text(total); "divide by their sum: p / sum(p)");
    }
    Ok(chances.iter().filter(|&&chance| chance > 0.0).count())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_equal_numpys() {
        let mut random = Random::new(42);
        assert_eq!(random.many(2, Random::uniform).unwrap(), [0.3745401188473625, 0.9507143064099162]);
        assert_eq!(random.normals(3).unwrap(), [0.6476885381006925, 1.5230298564080254, -0.23415337472333597]);
        assert_eq!(Random::new(0).permutation(10).unwrap(), [2, 8, 4, 9, 1, 6, 7, 3, 0, 5]);
    }

    #[test]
    fn batches_and_threads_change_no_draw() {
        let (mut together, mut singly) = (Random::new(7), Random::new(7));
        for count in [1, 0, 100_000, 3, 2] {
            assert_eq!(together.normals(count).unwrap(), singly.many(count, Random::normal).unwrap());
        }
        let mut order: Vec<_> = (0..2 * BATCH + 1).collect();
        (1..order.len()).rev().for_each(|place| order.swap(place, singly.below(place + 1)));
        assert_eq!(together.permutation(order.len()).unwrap(), order);
    }
}
