//! Settings and learned attributes by name, as grids and scripts need them.

use std::any::Any;
use std::fmt;
use std::rc::Rc;

use ndarray::{Array1, Array2};

use super::{Data, KernelFunction, Model, Randomness};
use crate::selection::{Scorer, Splitter};
use crate::{Array, Result, bail, scalar, text};

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    Array(Array),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    Model(Model),
    Splitter(Splitter),
    Function(Function),
    Random(Randomness),
    Other(Rc<dyn Opaque>),
}

/// A value of the caller's, which only a [`Custom`](super::Custom) model can use.
pub trait Opaque: Any + fmt::Display {}

impl fmt::Debug for dyn Opaque {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A function of the caller's, such as a kernel or a score.
pub trait Callable: Any {
    fn call(&self, arguments: Vec<Value>) -> Result<Value>;
}

impl<F: Fn(Vec<Value>) -> Result<Value> + 'static> Callable for F {
    fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        self(arguments)
    }
}

pub type Function = Rc<dyn Callable>;

impl fmt::Debug for dyn Callable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("<function>")
    }
}

impl Value {
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Number(value) => Some(value),
            _ => None,
        }
    }

    /// The members of a list or a vector.
    pub fn items(&self) -> Option<Vec<Self>> {
        match self {
            Self::List(items) => Some(items.clone()),
            Self::Array(array) => Some(array.as_vector().ok()?.iter().map(|&value| Self::Number(value)).collect()),
            _ => None,
        }
    }

    pub(crate) fn texts(texts: &[String]) -> Self {
        Self::List(texts.iter().cloned().map(Self::Text).collect())
    }

    /// One number if the target was a vector, and otherwise one for each target.
    pub(crate) fn per_target(values: Array1<f64>, y: &Data) -> Self {
        if y.is_vector() { values[0].into() } else { values.into() }
    }
}

macro_rules! value_from {
    ($($kind:ty: $value:ident => $made:expr;)*) => {$(
        impl From<$kind> for Value {
            fn from($value: $kind) -> Self {
                $made
            }
        }
    )*};
}

value_from! {
    bool: value => Self::Bool(value);
    f64: value => Self::Number(value);
    usize: value => Self::Integer(value as i64);
    &str: value => Self::Text(value.to_owned());
    Array1<f64>: value => Self::Array(value.into());
    Array2<f64>: value => Self::Array(value.into());
    Data: value => Self::Array(value.into_array());
    Model: value => Self::Model(value);
}

/// As a script would write it, with long lists cut short. A precision is a number of significant digits.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let precision = f.precision();
        let inner = |value: &Self| precision.map_or_else(|| value.to_string(), |digits| format!("{value:.digits$}"));
        match self {
            Self::None | Self::Random(Randomness::Entropy | Randomness::Shared(_)) => f.write_str("()"),
            Self::Random(Randomness::Seed(seed)) => write!(f, "{seed}"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Integer(value) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{:?}", precision.map_or(*value, |digits| text::rounded(*value, digits))),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Array(array) if array.as_vector().is_err() => {
                write!(f, "a {} of shape {:?}", array.kind(), array.shape())
            }
            Self::Array(_) | Self::List(_) => {
                let items = self.items().unwrap_or_default();
                let texts: Vec<String> = match &items[..] {
                    [first, second, _, _, _, .., last] => {
                        vec![inner(first), inner(second), "…".to_owned(), inner(last)]
                    }
                    items => items.iter().map(inner).collect(),
                };
                write!(f, "[{}]", texts.join(", "))
            }
            Self::Map(entries) => {
                let texts: Vec<String> =
                    entries.iter().map(|(name, value)| format!("{name}: {}", inner(value))).collect();
                write!(f, "#{{{}}}", texts.join(", "))
            }
            Self::Other(value) => write!(f, "{value}"),
            Self::Model(model) => write!(f, "{model}"),
            Self::Splitter(splitter) => write!(f, "{splitter}"),
            Self::Function(function) => write!(f, "{function:?}"),
        }
    }
}

/// A type that a model's setting can have.
pub trait Setting: Sized {
    /// What is accepted, to finish the sentence "it must be …".
    const WANTED: &str;
    fn from_value(value: &Value) -> Option<Self>;
    fn to_value(&self) -> Value;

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
setting!(f64, "a finite number", { value => value.number().filter(|number| number.is_finite())?, }, |value| (*value).into());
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
setting!(KernelFunction, r#""linear", "poly", "rbf", "laplacian", "precomputed" or a function of two matrices"#, {
    Value::Text(name) => Self::named(name)?,
    Value::Function(function) => Self::Custom(function.clone()),
}, |kernel| match kernel {
    Self::Custom(function) => Value::Function(function.clone()),
    named => named.name().into(),
});
setting!(Splitter, "a number of folds (2 or more), KFold(…) or LeaveOneOut()", {
    Value::None => Self::default(),
    Value::Splitter(splitter) => splitter.clone(),
    value => Self::KFold { folds: usize::from_value(value).filter(|&folds| folds >= 2)?, shuffle: None },
}, |splitter| Value::Splitter(splitter.clone()));
setting!(Scorer, r#""r2", "neg_mean_squared_error", "neg_root_mean_squared_error", "neg_mean_absolute_error" or a function of a model, X and y"#, {
    Value::None => Self::default(),
    Value::Text(name) => Self::named(name)?,
    Value::Function(function) => Self::Custom(function.clone()),
}, |scorer| scorer.describe());

impl<T: Setting> Setting for Option<T> {
    const WANTED: &str = T::WANTED;

    fn from_value(value: &Value) -> Option<Self> {
        if matches!(value, Value::None) { Some(None) } else { T::from_value(value).map(Some) }
    }

    fn to_value(&self) -> Value {
        self.as_ref().map(T::to_value).unwrap_or_default()
    }
}

/// What every number in a setting must be.
pub struct Rule(fn(f64) -> bool, &'static str);

pub const NON_NEGATIVE: Rule = Rule(|value| (0.0..f64::INFINITY).contains(&value), "zero or more");
pub const POSITIVE: Rule = Rule(|value| value > 0.0 && value.is_finite(), "more than zero");
pub const FRACTION: Rule = Rule(|value| (0.0..=1.0).contains(&value), "from 0 to 1");

impl Rule {
    pub fn check(&self, name: &str, setting: &impl Setting) -> Result<()> {
        let value = setting.to_value();
        for item in value.items().unwrap_or_else(|| vec![value]) {
            if item.number().is_some_and(|number| !self.0(number)) {
                bail!("{name} must be {}, not {item}", self.1);
            }
        }
        Ok(())
    }
}

/// Declares a model's settings: the struct, its defaults, the rules for its numbers, and access by name.
macro_rules! settings {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident: $kind:ty = $default:expr $(=> $rule:ident)?,)* }) => {
        $(#[$about])*
        #[derive(Clone, Debug)]
        pub struct $name {
            $($(#[$doc])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::models::Settings for $name {
            fn name(&self) -> &'static str {
                stringify!($name)
            }

            fn params(&self) -> Vec<(String, $crate::models::Value)> {
                vec![$((stringify!($field).to_owned(), $crate::models::Setting::to_value(&self.$field)),)*]
            }

            fn set(&mut self, name: &str, value: &$crate::models::Value) -> $crate::Result<bool> {
                match name {
                    $(stringify!($field) => self.$field = $crate::models::Setting::parse(name, value)?,)*
                    _ => return Ok(false),
                }
                Ok(true)
            }

            fn check(&self) -> $crate::Result<()> {
                $($($crate::models::value::$rule.check(stringify!($field), &self.$field)?;)?)*
                Ok(())
            }

            fn copy(&self, _: bool) -> Box<dyn $crate::models::Estimator> {
                Box::new(self.clone())
            }

            fn describe(&self) -> String {
                $crate::models::value::describe(self, &Self::default())
            }
        }
    };
}
pub(crate) use settings;

/// The call that makes these settings.
pub(crate) fn describe(settings: &dyn super::Settings, defaults: &dyn super::Settings) -> String {
    let same = |a: &Value, b: &Value| a.to_string() == b.to_string();
    let changed = settings.params().into_iter().zip(defaults.params()).filter(|(own, usual)| !same(&own.1, &usual.1));
    let arguments: Vec<String> = changed.map(|((name, value), _)| format!("{name} = {value}")).collect();
    format!("{}({})", settings.name(), arguments.join(", "))
}
