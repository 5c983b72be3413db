use crate::scalar::float_text;
use crate::{Result, bail};

/// The least and greatest value of each parameter, which may be infinite.
#[derive(Clone, Debug, PartialEq)]
pub struct Bounds {
    pub(super) lower: Vec<f64>,
    pub(super) upper: Vec<f64>,
}

impl Bounds {
    pub fn new(lower: Vec<f64>, upper: Vec<f64>) -> Result<Self> {
        if lower.len() != upper.len() {
            bail!("there are {} lower bounds and {} upper bounds", lower.len(), upper.len());
        }
        for (at, (&low, &high)) in lower.iter().zip(&upper).enumerate() {
            if !(low <= high && low < f64::INFINITY && high > f64::NEG_INFINITY) {
                bail!("no number lies between parameter {at}'s bounds, {} and {}", float_text(low), float_text(high);
                    "the lower bound comes first; write -inf or inf for none");
            }
        }
        Ok(Self { lower, upper })
    }

    pub fn none(count: usize) -> Self {
        Self { lower: vec![f64::NEG_INFINITY; count], upper: vec![f64::INFINITY; count] }
    }

    /// Where to start when nothing else is known: at 1, or midway, or 1 inside a lone bound.
    pub fn inner_point(&self) -> Vec<f64> {
        let inside = |(&low, &high): (&f64, &f64)| match (low.is_finite(), high.is_finite()) {
            (true, true) => low.midpoint(high),
            (true, false) => low + 1.0,
            (false, true) => high - 1.0,
            (false, false) => 1.0,
        };
        self.lower.iter().zip(&self.upper).map(inside).collect()
    }

    /// The nearest point to `start` that they allow. `name` is what the caller calls it.
    pub(super) fn admit(&self, start: &[f64], name: &str) -> Result<Vec<f64>> {
        if start.is_empty() {
            bail!("{name} is empty"; "give a first guess for each parameter");
        }
        if start.len() != self.lower.len() {
            bail!("{name} has {} values, but there are bounds for {}", start.len(), self.lower.len());
        }
        if let Some(at) = start.iter().position(|value| !value.is_finite()) {
            bail!("{name}[{at}] is {}", float_text(start[at]); "start from finite numbers");
        }
        Ok(start.iter().enumerate().map(|(at, &value)| self.clip(at, value)).collect())
    }

    fn all(&self) -> impl Iterator<Item = &f64> {
        self.lower.iter().chain(&self.upper)
    }

    pub(super) fn any_finite(&self) -> bool {
        self.all().any(|bound| bound.is_finite())
    }

    pub(super) fn all_finite(&self) -> bool {
        self.all().all(|bound| bound.is_finite())
    }

    pub(super) fn clip(&self, at: usize, value: f64) -> f64 {
        value.clamp(self.lower[at], self.upper[at])
    }

    /// The bound that a parameter meets if it moves with the sign of `direction`.
    pub(super) fn ahead(&self, at: usize, direction: f64) -> f64 {
        if direction > 0.0 { self.upper[at] } else { self.lower[at] }
    }

    /// How many times `direction` a parameter can move from `value`.
    pub(super) fn room(&self, at: usize, value: f64, direction: f64) -> f64 {
        if direction == 0.0 { f64::INFINITY } else { (self.ahead(at, direction) - value) / direction }
    }

    /// `value + step * direction`, which lands exactly on a bound that it reaches.
    pub(super) fn moved(&self, at: usize, value: f64, step: f64, direction: f64) -> f64 {
        match step >= self.room(at, value, direction) {
            true => self.ahead(at, direction),
            false => self.clip(at, value + step * direction),
        }
    }

    pub(super) fn in_units(&self, units: &[f64]) -> Self {
        let divided = |bounds: &[f64]| bounds.iter().zip(units).map(|(bound, unit)| bound / unit).collect();
        Self { lower: divided(&self.lower), upper: divided(&self.upper) }
    }
}
