//! The kinds that a caller asks columns to have.

use lectern_host::{Result, bail};
use lectern_math::array::Comparison;

use super::cells::{Mark, number_in};
use super::infer;
use crate::column::{Column, Values};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Number,
    Truth,
    Text,
    Date,
}

#[derive(Clone, Debug, Default)]
pub enum Kinds {
    #[default]
    Find,
    All(Kind),
    /// The other columns' kinds are found.
    Named(Vec<(String, Kind)>),
}

impl Kind {
    /// Reads a name that `dtypes` gives, or pandas' name for the same.
    pub fn parse(name: &str) -> Result<Self> {
        Ok(match name {
            "number" | "float" | "float64" | "int" | "int64" => Self::Number,
            "true/false" | "bool" => Self::Truth,
            "text" | "str" | "string" | "object" | "category" => Self::Text,
            "date" | "datetime" => Self::Date,
            _ => bail!("{name:?} is not a kind of column"; "write \"number\", \"text\", \"date\" or \"true/false\""),
        })
    }

    /// The values of a column that was read as usual, if they can be of this kind.
    pub(super) fn impose(self, column: Column, mark: Option<Mark>) -> Result<Values> {
        let is_among = |array: &lectern_math::Array, allowed: fn(f64) -> bool| {
            array.numbers().is_some_and(|all| all.iter().all(|&number| allowed(number)))
        };
        Ok(match (self, &column.values) {
            (Self::Text, _) | (Self::Date, Values::Dates(_)) => column.values,
            (Self::Number, Values::Numbers(array)) => Values::Numbers(array.clone().into_numbers()?),
            (Self::Number, Values::Text(texts)) => match infer::numbers(&column, texts, mark, number_in)? {
                Some(numbers) => numbers.into(),
                None => return column.numbers().map(Values::Numbers),
            },
            (Self::Truth, Values::Numbers(array)) if array.is_mask() => column.values,
            (Self::Truth, Values::Numbers(array)) if is_among(array, |x| x == 0.0 || x == 1.0) => {
                Values::Numbers(Comparison::Equal.apply(array.clone().into(), 1.0.into())?.into_array())
            }
            (Self::Date, Values::Numbers(array)) if is_among(array, f64::is_nan) => {
                column.to_dates(Some("%Y"), false)?.values
            }
            (Self::Date, _) => bail!("column {:?} is not all dates in one usual spelling", column.name;
                "read it as \"text\", and convert it with to_datetime(column, format = …), which names any cell that fails"),
            (Self::Truth, _) => bail!("column {:?} is not all true and false, or all 0 and 1", column.name;
                "read it as \"number\" if it has gaps, or as \"text\" and compare it"),
            (Self::Number, Values::Dates(_)) => return column.numbers().map(Values::Numbers),
        })
    }
}

impl Kinds {
    /// The kind that is asked of each column.
    pub(super) fn of(&self, names: &[String]) -> Result<Vec<Option<Kind>>> {
        let named = match self {
            Self::Find => return Ok(vec![None; names.len()]),
            Self::All(kind) => return Ok(vec![Some(*kind); names.len()]),
            Self::Named(named) => named,
        };
        let positions: std::collections::HashMap<_, _> = names.iter().zip(0..).collect();
        let mut kinds = vec![None; names.len()];
        for (name, kind) in named {
            let Some(&position): Option<&usize> = positions.get(name) else {
                return Err(crate::table::unknown_column(name, names.iter().map(String::as_str)));
            };
            kinds[position] = Some(*kind);
        }
        Ok(kinds)
    }
}
