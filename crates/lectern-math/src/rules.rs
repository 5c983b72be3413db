//! What the numbers in a setting must be.

use crate::{Result, bail};

/// A test of finite numbers, and the end of the sentence "it must be …".
pub struct Rule(pub fn(f64) -> bool, pub &'static str);

pub const FINITE: Rule = Rule(|_| true, "a finite number");
pub const NON_NEGATIVE: Rule = Rule(|value| value >= 0.0, "zero or more");
pub const POSITIVE: Rule = Rule(|value| value > 0.0, "more than zero");
pub const FRACTION: Rule = Rule(|value| (0.0..=1.0).contains(&value), "from 0 to 1");
pub const POSITIVE_OR_INFINITE: OrInfinite = OrInfinite(POSITIVE);

impl Rule {
    pub fn check(&self, name: &str, setting: &impl Numbers) -> Result<()> {
        setting.numbers().into_iter().try_for_each(|number| self.check_one(name, number))
    }

    fn check_one(&self, name: &str, number: f64) -> Result<()> {
        if number.is_finite() && self.0(number) {
            return Ok(());
        }
        let wanted = if number.is_finite() { self.1 } else { FINITE.1 };
        bail!("{name} must be {wanted}, not {}", format!("{number:?}").trim_end_matches(".0"))
    }
}

/// A rule that lets infinity through as well.
pub struct OrInfinite(Rule);

impl OrInfinite {
    pub fn check(&self, name: &str, setting: &impl Numbers) -> Result<()> {
        let mut bounded = setting.numbers().into_iter().filter(|&number| number != f64::INFINITY);
        bounded.try_for_each(|number| self.0.check_one(name, number))
    }
}

/// A setting that holds numbers.
pub trait Numbers {
    fn numbers(&self) -> Vec<f64>;
}

impl Numbers for f64 {
    fn numbers(&self) -> Vec<f64> {
        vec![*self]
    }
}

impl Numbers for usize {
    fn numbers(&self) -> Vec<f64> {
        vec![*self as f64]
    }
}

impl<T: Numbers> Numbers for Option<T> {
    fn numbers(&self) -> Vec<f64> {
        self.iter().flat_map(T::numbers).collect()
    }
}
