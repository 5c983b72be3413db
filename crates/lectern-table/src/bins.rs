//! Sorts numbers into named intervals, as pandas' `cut` and `qcut` do.

use lectern_host::{Result, bail};
use lectern_math::scalar::{float_text, round};
use lectern_math::{Array, array};

use crate::column::{ABSENT, Cell, Values, numbers_of};
use crate::texts::Texts;

/// Intervals that follow one another.
#[derive(Clone, Debug)]
pub struct Bins {
    edges: Vec<f64>,
    /// Whether each includes its upper edge, or else its lower.
    right: bool,
    includes_lowest: bool,
}

impl Bins {
    /// Equal edges are an error, unless `drops_repeats`.
    pub fn new(mut edges: Vec<f64>, right: bool, includes_lowest: bool, drops_repeats: bool) -> Result<Self> {
        if drops_repeats {
            edges.dedup();
        }
        if let Some(pair) = edges.windows(2).find(|pair| pair[0] == pair[1]) {
            bail!("two bins would have the same edge, {}", float_text(pair[0]);
                "ask for fewer bins, or merge them with duplicates = \"drop\"");
        }
        if edges.len() < 2 || !edges.is_sorted() {
            bail!("bins need two or more edges that ascend"; "write them as in [0, 18, 65, inf]");
        }
        Ok(Self { edges, right, includes_lowest: includes_lowest && right })
    }

    /// The edges of `count` bins of one width, with the open end moved out by 0.1% so that it holds its extreme.
    pub fn even_edges(numbers: &Array, count: usize, right: bool) -> Result<Vec<f64>> {
        let [low, high] = Self::quantile_edges(numbers, vec![0.0, 1.0])?[..] else {
            unreachable!("two were asked for")
        };
        let margin = |x: f64| {
            if low < high {
                0.0
            } else if x == 0.0 {
                0.001
            } else {
                0.001 * x.abs()
            }
        };
        let mut edges =
            array::linspace(low - margin(low), high + margin(high), count.saturating_add(1), true)?.to_vec()?;
        edges[if right { 0 } else { count }] += 0.001 * if right { low - high } else { high - low };
        Ok(edges)
    }

    /// The quantiles of the numbers that are not missing.
    pub fn quantile_edges(numbers: &Array, fractions: Vec<f64>) -> Result<Vec<f64>> {
        let mut present = numbers.to_vec()?;
        present.retain(|x| !x.is_nan());
        if present.is_empty() || present.iter().any(|x| x.is_infinite()) {
            bail!("bins can be worked out only from finite numbers, and at least one"; "give their edges to `cut`");
        }
        Array::from(present).quantile(Array::from(fractions).into(), None)?.into_array().to_vec()
    }

    pub fn edges(&self) -> &[f64] {
        &self.edges
    }

    /// Each number's label, and missing outside the bins. Texts sort in the order of their bins.
    pub fn labelled(&self, numbers: &Array, labels: &Values) -> Result<Values> {
        let count = self.edges.len() - 1;
        if labels.len() != count {
            bail!("there are {} labels for {count} bins", labels.len(); "give one label fewer than there are edges");
        }
        let bin = |&x: &f64| match self.edges.partition_point(|&edge| if self.right { edge < x } else { edge <= x }) {
            0 if self.includes_lowest && x == self.edges[0] => 0,
            above if above == 0 || above > count => ABSENT,
            above => above - 1,
        };
        let labels = match labels {
            Values::Text(texts) => Texts::clone(texts).in_own_order().into(),
            other => other.clone(),
        };
        labels.take_with_gaps(&numbers_of(numbers)?.iter().map(bin).collect::<Vec<_>>())
    }

    /// Such as "(0, 18]", with at least `precision` digits and enough to tell the edges apart.
    pub fn names(&self, precision: i64) -> Result<Values> {
        let rounded = |digits: i64| {
            let one = |&x: &f64| match x.abs() < 1.0 && x != 0.0 {
                true => round(x, digits - 1 - x.abs().log10().floor() as i64),
                false => round(x, digits),
            };
            (digits, self.edges.iter().map(one).collect::<Vec<_>>())
        };
        let distinct = (precision..20).map(rounded).find(|(_, edges)| edges.is_sorted_by(|a, b| a < b));
        let (digits, mut edges) = distinct.unwrap_or_else(|| (precision, self.edges.clone()));
        if self.includes_lowest {
            // pandas shows the lowest edge a step lower. Rounding again removes what the subtraction adds.
            let lowered = edges[0] - 10f64.powi(-digits.min(300) as i32);
            edges[0] = format!("{lowered:.14e}").parse().unwrap_or(lowered);
        }
        let are_whole = edges.iter().all(|edge| edge.fract() == 0.0);
        let text = |x: f64| if are_whole { Cell::Number(x).plain_text().into_owned() } else { float_text(x) };
        let [open, close] = if self.right { ['(', ']'] } else { ['[', ')'] };
        Ok(Texts::collect(edges.windows(2).map(|pair| format!("{open}{}, {}{close}", text(pair[0]), text(pair[1]))))?
            .into())
    }
}
