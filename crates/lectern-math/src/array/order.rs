//! Functions of the order of values: sorting, quantiles, distinct values and searching.

use ndarray::Axis;

use super::layout::{self, transposed_if};
use super::{Array, Comparison, Element, Logic, Operand, index, sort};
use crate::scalar::float_text;
use crate::simd::{key, number};
use crate::{Result, bail, memory, monitor};

/// The distinct values of an array, ascending.
#[derive(Clone, Debug)]
pub struct Unique {
    pub values: Array,
    /// Where each first occurs.
    pub first: Vec<usize>,
    /// For each element, the position of its value among `values`.
    pub inverse: Vec<usize>,
    pub counts: Vec<usize>,
}

impl Array {
    /// Each line along `axis` sorted, or with no axis, every element. NaN goes last.
    pub fn sort(&self, axis: Option<i64>) -> Result<Self> {
        self.typed_like(self.map_lines(axis, sort::sort_into)?)
    }

    /// The positions that would sort each line. Equal values keep their order.
    pub fn argsort(&self, axis: Option<i64>) -> Result<Self> {
        self.map_lines(axis, |values, out| {
            out.iter_mut()
                .zip(sort::sorted_positions(values)?)
                .for_each(|(out, position)| *out = position as i64 as f64);
            Ok(())
        })
    }

    fn map_lines(&self, axis: Option<i64>, kernel: fn(&[f64], &mut [f64]) -> Result<()>) -> Result<Self> {
        let (lines, is_vector) = self.lines(axis)?;
        let result = layout::map_rows(lines.view(), lines.ncols(), 16, &|_, values, out| kernel(values, out))?;
        Ok(f64::array(transposed_if(!is_vector && matches!(axis, Some(0 | -2)), result).into(), is_vector))
    }

    /// Turns `numbers` back into a mask if this array is one.
    fn typed_like(&self, numbers: Self) -> Result<Self> {
        if !self.is_mask() {
            return Ok(numbers);
        }
        Comparison::NotEqual.apply(numbers.into(), 0.0.into()).map(Operand::into_array)
    }

    /// The distinct values, ascending. NaN counts once.
    pub fn unique(&self) -> Result<Self> {
        Ok(self.tally(false)?.0)
    }

    /// The distinct values, and if `counted`, how often each occurs.
    pub fn tally(&self, counted: bool) -> Result<(Self, Vec<usize>)> {
        let values = self.ravel()?.into_grid()?;
        let values = values.as_standard_layout();
        let values = values.as_slice().expect("the layout is standard");
        if let Some(counts) = sort::count_labels(values) {
            let (labels, counts) = counts.into_iter().enumerate().filter(|&(_, count)| count > 0).unzip();
            return Ok((self.typed_like(Self::from_counts(labels))?, if counted { counts } else { Vec::new() }));
        }
        let mut keys = sort::keys(values)?;
        sort::sort_keys(&mut keys)?;
        let same = |a: u64, b: u64| a == b || (a, b) == (key(-0.0), key(0.0));
        let counts = keys.chunk_by(|&a, &b| same(a, b)).map(<[u64]>::len);
        let counts = if counted { counts.collect() } else { Vec::new() };
        keys.dedup_by(|later, kept| same(*kept, *later));
        keys.shrink_to_fit();
        Ok((self.typed_like(keys.into_iter().map(number).collect::<Vec<_>>().into())?, counts))
    }

    /// Like [`Self::unique`], with where and how often each value occurs.
    pub fn unique_in_full(&self) -> Result<Unique> {
        let values = self.to_vec()?;
        memory::check(values.len(), 3, "an array")?;
        let (mut first, mut inverse, mut counts) = (Vec::new(), vec![0; values.len()], Vec::new());
        for run in sort::sorted_positions(&values)?.chunk_by(|&a, &b| key(values[a] + 0.0) == key(values[b] + 0.0)) {
            run.iter().for_each(|&position| inverse[position] = first.len());
            first.push(run[0]);
            counts.push(run.len());
        }
        Ok(Unique { values: self.ravel()?.take(&first)?, first, inverse, counts })
    }

    /// The values below which the fractions `q` of each line lie, by linear interpolation.
    pub fn quantile(&self, q: Operand, axis: Option<i64>) -> Result<Operand> {
        if q.shape().len() > 1 {
            bail!("q must be a number or a vector, not a matrix");
        }
        let (one_fraction, fractions) = (q.shape().is_empty(), q.into_array().to_vec()?);
        if let Some(&bad) = fractions.iter().find(|q| !(0.0..=1.0).contains(*q)) {
            bail!("a quantile lies between 0 and 1, not at {}", float_text(bad); "for 0 to 100, use percentile");
        }
        let (lines, one_line) = self.lines(axis)?;
        if lines.ncols() == 0 {
            bail!("an empty array has no quantiles");
        }
        let quantiles = Quantiles::new(&fractions, lines.ncols());
        let results = layout::map_rows(lines.view(), fractions.len(), 16, &|_, values, out| quantiles.of(values, out))?;
        Ok(match (one_line, one_fraction) {
            (true, true) => results[[0, 0]].into(),
            _ => f64::array(transposed_if(!one_line, results).into(), one_line || one_fraction).into(),
        })
    }

    /// Where each of `values` would go in this ascending vector: before its equals, or `after` them.
    pub fn search_sorted(&self, values: Operand, after: bool) -> Result<Operand> {
        let sorted = self.clone().into_numbers()?;
        let sorted = sorted.as_vector()?;
        let sorted = sorted.as_standard_layout();
        let sorted = sorted.as_slice().expect("the layout is standard");
        super::unary::replace(values, 32, &|values| {
            for x in values {
                *x = match (x.is_nan(), after) {
                    (false, false) => sorted.partition_point(|y| y < x),
                    (false, true) => sorted.partition_point(|y| y <= x),
                    (true, _) => sorted.partition_point(|y| after || !y.is_nan()),
                } as f64;
            }
        })
    }

    /// Whether each of `values` equals some element of this array.
    pub fn contains_each(&self, values: Operand) -> Result<Operand> {
        let known = self.unique()?.to_vec()?;
        if let [first, others @ ..] = &known[..]
            && others.len() < 16
        {
            let equal = |&x: &f64| Comparison::Equal.apply(values.clone(), x.into());
            return others.iter().try_fold(equal(first)?, |found, x| Logic::Or.apply(found, equal(x)?));
        }
        let found = super::unary::replace(values, 16, &|values| {
            for x in values {
                *x = f64::from(known.get(known.partition_point(|known| known < x)) == Some(x));
            }
        })?;
        Comparison::NotEqual.apply(found, 0.0.into())
    }

    /// The positions of the elements that are true or not 0: one vector for each axis.
    pub fn nonzero(&self) -> Result<Vec<Self>> {
        let truths = Operand::from(self.clone()).into_truths()?;
        if self.is_vector {
            let sum = |start: usize, offset| start as i64 as f64 + f64::from(offset);
            return Ok(vec![index::true_positions_as(truths.view(), sum)?.into()]);
        }
        let (flat, width) = (index::true_positions(truths.view())?, self.len_of(Axis(1)));
        memory::check(flat.len(), 2, "an index")?;
        let (rows, columns) = flat.into_iter().map(|at| (at / width, at % width)).unzip();
        Ok(vec![Self::from_counts(rows), Self::from_counts(columns)])
    }
}

pub(super) fn median(values: &[f64]) -> Result<f64> {
    if values.is_empty() || has_nan(values) {
        return Ok(f64::NAN);
    }
    sort::with_keys(values, |keys| {
        let (lower, &mut middle, _) = keys.select_nth_unstable(values.len() / 2);
        let other = lower.iter().max().filter(|_| values.len().is_multiple_of(2));
        Ok(other.map_or(number(middle), |&other| number(other).midpoint(number(middle))))
    })
}

fn has_nan(values: &[f64]) -> bool {
    values.iter().fold(false, |any, x| any | x.is_nan())
}

/// Where some quantiles lie in any line of one length.
struct Quantiles {
    /// For each, the ranks on either side, and how far it is from the first to the second.
    places: Vec<([usize; 2], f64)>,
    /// All of those ranks, ascending.
    ranks: Vec<usize>,
}

impl Quantiles {
    fn new(fractions: &[f64], length: usize) -> Self {
        let places = fractions.iter().map(|q| (length - 1) as f64 * q);
        let places: Vec<_> = places.map(|at| ([at as usize, at.ceil() as usize], at.fract())).collect();
        let mut ranks: Vec<_> = places.iter().flat_map(|place| place.0).collect();
        ranks.sort_unstable();
        ranks.dedup();
        Self { places, ranks }
    }

    fn of(&self, values: &[f64], out: &mut [f64]) -> Result<()> {
        if has_nan(values) {
            out.fill(f64::NAN);
            return Ok(());
        }
        sort::with_keys(values, |keys| {
            settle(keys, 0, &self.ranks)?;
            for (out, &(ranks, t)) in out.iter_mut().zip(&self.places) {
                let [low, high] = ranks.map(|rank| number(keys[rank]));
                *out = match high - low {
                    _ if low == high => low,
                    gap if !gap.is_finite() => low * (1.0 - t) + high * t,
                    gap if t < 0.5 => low + gap * t,
                    gap => high - gap * (1.0 - t),
                };
            }
            Ok(())
        })
    }
}

/// Puts the keys of the ascending `ranks` where sorting would. `keys` starts at rank `first`.
fn settle(keys: &mut [u64], first: usize, ranks: &[usize]) -> Result<()> {
    let (before, [rank, after @ ..]) = ranks.split_at(ranks.len() / 2) else { return Ok(()) };
    if keys.len() > 1 << 20 {
        monitor::interrupt().check()?;
    }
    let (lower, _, upper) = keys.select_nth_unstable(rank - first);
    settle(lower, first, before)?;
    settle(upper, rank + 1, after)
}
