//! A kernel as scikit-learn shows it, with brackets where the order of its operators needs them.

use std::fmt;

use super::{Covariance, Family, Form};
use crate::text;

/// Three significant digits, as Python's `.3g`.
fn brief(value: f64) -> String {
    let rounded = text::rounded(value, 3);
    match format!("{rounded:e}").split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) if !(-4..3).contains(&power) => format!("{digits}e{power:+03}"),
        _ => rounded.to_string(),
    }
}

impl Covariance {
    /// How tightly its outermost operator binds. A constant is shown as a square.
    fn precedence(&self) -> u8 {
        match self.form() {
            Form::Sum(..) => 0,
            Form::Product(..) => 1,
            Form::Power(..) | Form::Single(Family::Constant, _) => 2,
            Form::Single(..) => 3,
        }
    }

    fn as_operand(&self, least_precedence: u8) -> String {
        if self.precedence() < least_precedence { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Covariance {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.form() {
            Form::Sum(left, right) => write!(f, "{left} + {right}"),
            Form::Product(left, right) => write!(f, "{} * {}", left.as_operand(1), right.as_operand(1)),
            Form::Power(base, exponent) => write!(f, "{} ** {exponent}", base.as_operand(3)),
            Form::Single(Family::Constant, parameters) => write!(f, "{}**2", brief(parameters[0].values[0].sqrt())),
            Form::Single(family, parameters) => {
                let mut arguments = Vec::new();
                for (name, parameter) in family.parameter_names().iter().zip(parameters) {
                    let values: Vec<String> = parameter.values.iter().copied().map(brief).collect();
                    arguments.push(match &values[..] {
                        [value] => format!("{name}={value}"),
                        values => format!("{name}=[{}]", values.join(", ")),
                    });
                }
                if let Family::Matern { nu } = family {
                    arguments.push(format!("nu={}", brief(*nu)));
                }
                write!(f, "{}({})", family.name(), arguments.join(", "))
            }
        }
    }
}
