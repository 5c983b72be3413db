use ndarray::Array1;

use crate::models::{Abilities, Coding, Data, Estimator, Fit, Fitted, Sample, Value, find_columns, model, setting};
use crate::{Array, Result, bail, memory, monitor};

model! {
    /// Replaces each text column by a column of zeros and ones for each of its values, and keeps number columns as they
    /// are. It encodes `columns` instead if they are given, and every column if none is text. A missing value is a
    /// category. `drop` may be "first" or "if_binary". A value that the fit never saw is an error, or all zeros with
    /// `handle_unknown = "ignore"`. It learns `categories_`.
    transformer OneHotEncoder() {
        columns: Option<Vec<Chosen>> = None,
        drop: Option<Dropped> = None,
        handle_unknown: Unknown = Unknown::Error,
        /// There are no sparse matrices, so this stays false.
        sparse_output: bool = false,
    }
    example "OneHotEncoder().fit_transform(table([\"kind\", \"size\"], [[\"a\", \"b\", \"a\"], [3, 1, 2]]))"
}

/// A column to encode.
#[derive(Clone, Debug)]
pub enum Chosen {
    Name(String),
    Position(usize),
}

/// Which columns lose their first category, for which an intercept then stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    First,
    IfBinary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unknown {
    Error,
    Ignore,
}

setting!(Vec<Chosen>, "a list of columns' names or positions", {
    value => value.items()?.iter().map(|item| match item {
        Value::Text(name) => Some(Chosen::Name(name.clone())),
        position => <usize as crate::models::Setting>::from_value(position).map(Chosen::Position),
    }).collect::<Option<_>>()?,
}, |columns| Value::List(columns.iter().map(|column| match column {
    Chosen::Name(name) => name.as_str().into(),
    Chosen::Position(position) => (*position).into(),
}).collect()));
setting!(Dropped, r#""first" or "if_binary""#, {
    Value::Text(text) if text == "first" => Self::First,
    Value::Text(text) if text == "if_binary" => Self::IfBinary,
}, |dropped| if *dropped == Self::First { "first" } else { "if_binary" }.into());
setting!(Unknown, r#""error" or "ignore""#, {
    Value::Text(text) if text == "error" => Self::Error,
    Value::Text(text) if text == "ignore" => Self::Ignore,
}, |unknown| if *unknown == Self::Error { "error" } else { "ignore" }.into());

/// The values that a column had in the fit.
struct Categories {
    coding: Coding,
    /// Numbers or codes, ascending, with NaN last.
    values: Vec<f64>,
    /// How many at the start have no column.
    dropped: usize,
}

pub struct Dummies {
    /// `None` for a column that is kept as it is.
    columns: Vec<Option<Categories>>,
    unknown: Unknown,
}

impl Estimator for OneHotEncoder {
    type Function = Dummies;

    fn abilities(&self) -> Abilities {
        Abilities { takes_text: true, takes_missing: true, ..Abilities::USUAL }
    }

    fn learn(&self, Sample { x, .. }: &Sample) -> Result<Fit<Dummies>> {
        if self.sparse_output {
            bail!("there are no sparse matrices"; "leave out sparse_output");
        }
        let encoded = self.encoded(x)?;
        let categories = |column: usize| {
            let values = Array::from(x.view().column(column).mapv(|value| value + 0.0)).unique()?.to_vec()?;
            let dropped = self.drop.is_some_and(|drop| drop == Dropped::First || values.len() == 2);
            let found = Categories { coding: x.coding(column).clone(), values, dropped: dropped.into() };
            if self.columns.is_none() {
                found.refuse_spoilt_numbers(|| x.labels().swap_remove(column))?;
            }
            Ok(found)
        };
        let columns = (0..x.columns()).map(|column| encoded[column].then(|| categories(column)).transpose());
        let dummies = Dummies { columns: columns.collect::<Result<_>>()?, unknown: self.handle_unknown };
        let listed = Value::List(dummies.columns.iter().flatten().map(Categories::listed).collect());
        Ok(Fit::new(dummies).with("categories_", listed))
    }
}

impl OneHotEncoder {
    /// Whether each column is one of categories.
    fn encoded(&self, x: &Data) -> Result<Vec<bool>> {
        let Some(chosen) = &self.columns else {
            let has_text = x.has_text();
            return Ok((0..x.columns()).map(|column| !has_text || x.texts(column).is_some()).collect());
        };
        let (mut encoded, names) = (vec![false; x.columns()], x.labels());
        for column in chosen {
            let position = match column {
                Chosen::Position(position) => Some(*position).filter(|&position| position < x.columns()),
                Chosen::Name(name) => find_columns(std::slice::from_ref(name), &names).ok().map(|found| found[0]),
            };
            let Some(position) = position else {
                bail!("`columns` lists one that X does not have"; "its columns are {}", crate::text::listing(names));
            };
            encoded[position] = true;
        }
        if let Some(left) = (0..x.columns()).find(|&column| !encoded[column] && x.texts(column).is_some()) {
            bail!("the column {:?} is text, but is not among `columns`", names[left]; "add it there, or drop it from the table");
        }
        Ok(encoded)
    }
}

/// A value as a feature's name spells it.
fn spelt(coding: &Coding, value: f64) -> String {
    match coding {
        _ if value.is_nan() => "nan".to_owned(),
        Coding::Text(texts) => texts[value as usize].clone(),
        Coding::Mask => (value != 0.0).to_string(),
        Coding::Numbers => value.to_string(),
    }
}

impl Categories {
    fn listed(&self) -> Value {
        let text = |&code: &f64| if code.is_nan() { Value::None } else { spelt(&self.coding, code).as_str().into() };
        match self.coding {
            Coding::Text(_) => Value::List(self.values.iter().map(text).collect()),
            _ => Array1::from(self.values.clone()).into(),
        }
    }

    /// One stray word in a column of measurements must not turn each measurement into a category.
    fn refuse_spoilt_numbers(&self, name: impl FnOnce() -> String) -> Result<()> {
        let Coding::Text(texts) = &self.coding else { return Ok(()) };
        let words: Vec<_> = texts.iter().filter(|text| text.parse::<f64>().is_err()).collect();
        match words.first() {
            Some(word) if 2 * words.len() < texts.len() => {
                let name = name();
                bail!("the column {name:?} is mostly numbers, but is text because of {word:?}";
                    "correct such cells or list them in na_values; if they are categories, write OneHotEncoder(columns = [{name:?}])")
            }
            _ => Ok(()),
        }
    }

    fn position(&self, value: f64) -> Option<usize> {
        let at = self.values.partition_point(|&known| known < value || value.is_nan() && !known.is_nan());
        self.values.get(at).filter(|&&known| known == value || known.is_nan() && value.is_nan()).map(|_| at)
    }

    /// A function from a value of `x`'s column to its category. Texts have other codes in other data.
    fn finder(&self, x: &Data, column: usize) -> Result<impl Fn(f64) -> Option<usize>> {
        let by_code: Option<Vec<_>> = match (&self.coding, x.texts(column)) {
            (Coding::Text(own), Some(given)) => {
                Some(given.iter().map(|text| self.position(own.binary_search(text).ok()? as f64)).collect())
            }
            (Coding::Text(_), None) if x.view().column(column).iter().any(|value| !value.is_nan()) => {
                bail!("the column {:?} was text in the fit, but is numbers here", x.labels()[column];
                    "read it as text, with read_csv's dtype")
            }
            _ => None,
        };
        Ok(move |value: f64| match &by_code {
            Some(categories) if !value.is_nan() => categories[value as usize],
            _ => self.position(value),
        })
    }
}

impl Fitted for Dummies {
    fn apply(&self, x: &Data) -> Result<Data> {
        let width = |column: &Option<Categories>| column.as_ref().map_or(1, |own| own.values.len() - own.dropped);
        let mut features = memory::zeros(x.rows(), self.columns.iter().map(width).sum(), "the encoded data")?;
        let (given, mut start) = (x.view(), 0);
        for (column, categories) in self.columns.iter().enumerate() {
            monitor::interrupt().check()?;
            let first = start;
            start += width(categories);
            if x.texts(column).is_some() && !matches!(categories, Some(Categories { coding: Coding::Text(_), .. })) {
                bail!("the column {:?} was numbers in the fit, but is text here", x.labels()[column]; "convert it with to_numeric");
            }
            let Some(categories) = categories else {
                features.column_mut(first).assign(&given.column(column));
                continue;
            };
            let (find, mut unseen) = (categories.finder(x, column)?, None);
            for (row, &value) in given.column(column).iter().enumerate() {
                match find(value) {
                    Some(category) if category < categories.dropped => {}
                    Some(category) => features[[row, first + category - categories.dropped]] = 1.0,
                    None => _ = unseen.get_or_insert((row, value)),
                }
            }
            let Some((row, value)) = unseen else { continue };
            let value = if value.is_nan() {
                "a missing value".to_owned()
            } else {
                format!("{:?}", spelt(x.coding(column), value))
            };
            let message = format!(
                "row {row} has {value} in the column {:?}, a category that the fit never saw",
                x.labels()[column]
            );
            match self.unknown {
                Unknown::Error => {
                    bail!("{message}"; "OneHotEncoder(handle_unknown = \"ignore\") gives such rows zeros")
                }
                Unknown::Ignore if categories.dropped > 0 => {
                    monitor::warn(format!("{message}, so it counts as the dropped one"))
                }
                Unknown::Ignore => {}
            }
        }
        Ok(features.into())
    }

    fn feature_names(&self, names: &[String]) -> Option<Vec<String>> {
        let of_column = |(name, categories): (&String, &Option<Categories>)| match categories {
            Some(own) => {
                own.values[own.dropped..].iter().map(|&value| format!("{name}_{}", spelt(&own.coding, value))).collect()
            }
            None => vec![name.clone()],
        };
        Some(names.iter().zip(&self.columns).flat_map(of_column).collect())
    }
}
