//! Settings and learned attributes by name, as grids and scripts need them.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use ndarray::{Array1, Array2};

use super::{Data, Model, Randomness};
use crate::rules::Numbers;
use crate::splits::Splitter;
use crate::{Array, Result, text};

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    None,
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    Array(Array),
    /// Data with a column of text.
    Texts(Data),
    List(Vec<Value>),
    Map(Vec<(String, Value)>),
    Model(Model),
    Splitter(Splitter),
    Function(Function),
    Random(Randomness),
    Other(Arc<dyn Opaque>),
}

/// A value that only some models can use, such as a script's object.
pub trait Opaque: Any + fmt::Display + Send + Sync {
    /// Whether only the thread that made it may look inside it.
    fn stays_on_thread(&self) -> bool {
        false
    }
}

impl fmt::Debug for dyn Opaque {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A function of the caller's, such as a kernel or a score.
pub trait Callable: Any + Send + Sync {
    fn call(&self, arguments: Vec<Value>) -> Result<Value>;

    /// Whether only the thread that made it may call it, as with a script's function.
    fn stays_on_thread(&self) -> bool {
        false
    }
}

impl<F: Fn(Vec<Value>) -> Result<Value> + Send + Sync + 'static> Callable for F {
    fn call(&self, arguments: Vec<Value>) -> Result<Value> {
        self(arguments)
    }
}

pub type Function = Arc<dyn Callable>;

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
            Self::Texts(data) => Some(data.column_of_text(0)?.map(Self::from).collect()),
            Self::Array(array) if array.is_mask() && array.is_vector() => {
                Some(array.mask()?.iter().map(|&truth| Self::Bool(truth)).collect())
            }
            Self::Array(array) => Some(array.as_vector().ok()?.iter().map(|&value| Self::Number(value)).collect()),
            _ => None,
        }
    }

    /// What [`Value::Other`] holds, if that is a `T`.
    pub fn other<T: Opaque>(&self) -> Option<&T> {
        if let Self::Other(other) = self { (&**other as &dyn Any).downcast_ref() } else { None }
    }

    /// Whether using it on another thread would fail, or would make random choices in no fixed order.
    pub fn stays_on_thread(&self) -> bool {
        match self {
            Self::List(items) => items.iter().any(Self::stays_on_thread),
            Self::Map(entries) => entries.iter().any(|(_, value)| value.stays_on_thread()),
            Self::Model(model) => model.stays_on_thread(),
            Self::Splitter(splitter) => splitter.randomness().is_some_and(Randomness::is_shared),
            Self::Function(function) => function.stays_on_thread(),
            Self::Random(source) => source.is_shared(),
            Self::Other(other) => other.stays_on_thread(),
            _ => false,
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

impl Numbers for Value {
    fn numbers(&self) -> Vec<f64> {
        self.items().unwrap_or_else(|| vec![self.clone()]).iter().filter_map(Self::number).collect()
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
    Data: data => if data.has_text() { Self::Texts(data) } else { Self::Array(data.into_array()) };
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
            Self::Array(array) if !array.is_vector() && array.as_vector().is_err() => {
                write!(f, "a {} of shape {:?}", array.kind(), array.shape())
            }
            Self::Array(_) | Self::Texts(_) | Self::List(_) => {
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
