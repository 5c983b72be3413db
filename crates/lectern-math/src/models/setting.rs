//! The types that settings have.

use ndarray::Array1;

use super::Value;
use crate::randomness::Randomness;
use crate::splits::{Share, Splitter};
use crate::{Result, bail, scalar};

/// A type that a model's setting can have.
pub trait Setting: Sized {
    /// What is accepted, to finish the sentence "it must be …".
    const WANTED: &str;
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;

    /// Settings of its own, which a model names as in `kernel__length_scale`.
    fn parts(&self) -> Vec<(String, Value)> {
        Vec::new()
    }

    /// False if it has no part of this name.
    fn set_part(&mut self, _name: &str, _value: &Value) -> Result<bool> {
        Ok(false)
    }

    fn parse(name: &str, value: &Value) -> Result<Self> {
        match Self::from_value(value) {
            Some(setting) => Ok(setting),
            None => bail!("{name} must be {}, not {value}", Self::WANTED),
        }
    }
}

/// Implements [`Setting`] from a description, a match on a value, and the way back.
macro_rules! setting {
    ($kind:ty, $wanted:expr, { $($from:tt)* }, |$this:ident| $back:expr) => {
        impl $crate::models::Setting for $kind {
            const WANTED: &str = $wanted;

            fn from_value(value: &Value) -> Option<Self> {
                #[allow(unreachable_patterns)]
                Some(match value { $($from)* _ => return None })
            }

            fn to_value(&self) -> Value {
                let $this = self;
                $back
            }
        }
    };
}
pub(crate) use setting;

setting!(bool, "true or false", { Value::Bool(value) => *value, }, |value| (*value).into());
setting!(f64, "a finite number", { value => value.number().filter(|number| !number.is_nan())?, }, |value| (*value).into());
setting!(String, "text", { Value::Text(text) => text.clone(), }, |text| text.as_str().into());
setting!(usize, "a whole number, zero or more", {
    value => usize::try_from(scalar::whole(value.number()?)?).ok()?,
}, |value| (*value).into());
setting!(Vec<f64>, "a list of one or more numbers", {
    value => value.items().filter(|items| !items.is_empty())?.iter().map(f64::from_value).collect::<Option<_>>()?,
}, |values| Array1::from(values.clone()).into());
setting!(Randomness, "a whole number from 0 to 4294967295", {
    Value::None => Self::Entropy,
    Value::Random(source) => source.clone(),
    value => Self::Seed(u32::try_from(usize::from_value(value)?).ok()?),
}, |source| Value::Random(source.clone()));
setting!(Splitter, "a number of folds (2 or more), or a splitter such as KFold(…) or LeaveOneOut()", {
    Value::None => Self::default(),
    Value::Splitter(splitter) => splitter.clone(),
    value => Self::Count(usize::from_value(value).filter(|&folds| folds >= 2)?),
}, |splitter| match *splitter {
    Self::Count(folds) => folds.into(),
    _ => Value::Splitter(splitter.clone()),
});
impl<T: Setting> Setting for Option<T> {
    const WANTED: &str = T::WANTED;

    fn from_value(value: &Value) -> Option<Self> {
        if matches!(value, Value::None) { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map(T::to_value).unwrap_or_default()
    }

    fn parts(&self) -> Vec<(String, Value)> {
        self.as_ref().map(T::parts).unwrap_or_default()
    }

    fn set_part(&mut self, name: &str, value: &Value) -> Result<bool> {
        self.as_mut().map_or(Ok(false), |setting| setting.set_part(name, value))
    }
}

setting!(Share, "a fraction above 0 and less than 1, or a number of rows such as 1 or 20", {
    // All the rows, or one of them.
    Value::Number(1.0) => return None,
    Value::Number(fraction) if *fraction > 0.0 && *fraction < 1.0 => Self::Fraction(*fraction),
    value => Self::Rows(usize::from_value(value).filter(|&rows| rows > 0)?),
}, |share| match *share {
    Self::Fraction(fraction) => fraction.into(),
    Self::Rows(rows) => rows.into(),
});
