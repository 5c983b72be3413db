//! Numbers that are found by the names of a model's terms. Anywhere else they serve as an array.

use lectern_math::array::{Binary, Index, Unary};
use lectern_math::stats::{aligned, figure};
use lectern_math::{Array, Operand};
use lectern_table::{Table, Values};
use ndarray::{Array1, Array2};

use crate::value::{self, FromValue, IntoValue, Key, Object, downcast, html_table, object};
use crate::{Error, Result, Value, bail, suggest};

const MOST_SHOWN: usize = 200;

pub(super) struct Labelled {
    /// The names along each of the array's axes.
    axes: Vec<Vec<String>>,
    values: Array,
}

/// Spaces and the kind of quote count only where they tell two names apart.
fn find(names: &[String], name: &str) -> Result<usize> {
    let plain = |name: &str| name.replace(' ', "").replace('"', "'").replace("np.", "");
    let alike = || {
        let mut alike = (0..names.len()).filter(|&at| plain(&names[at]) == plain(name));
        alike.next().filter(|_| alike.next().is_none())
    };
    names.iter().position(|known| known == name).or_else(alike).ok_or_else(|| {
        let more = if names.len() > 20 { " and more" } else { "" };
        let guess = suggest::nearest(name, names).map(|near| format!("did you mean {near:?}? ")).unwrap_or_default();
        let hint = format!("{guess}the names are {:?}{more}", &names[..names.len().min(20)]);
        Error::new(format!("there is no term called {name:?}")).hint(hint)
    })
}

/// `operation` on each number, if `value` has labels. So `exp(m.params)` says which odds ratio is which.
pub(in crate::builtins) fn keeping_labels(value: &Value, operation: Unary) -> Option<Result<Value>> {
    let Labelled { axes, values } = &*downcast(value)?;
    let result = operation.apply(values.clone().into()).map_err(Error::from);
    Some(result.map(|values| object(Labelled { axes: axes.clone(), values: values.into_array() })))
}

/// A table of one row with a column for each term, if `value` is a labelled vector.
pub(in crate::builtins) fn labelled_row(value: &Value) -> Option<Result<Table>> {
    let labelled = downcast::<Labelled>(value).filter(|labelled| labelled.axes.len() == 1)?;
    let column = |(at, name): (usize, &String)| Ok((name.clone(), Values::Numbers(labelled.values.take(&[at])?)));
    let columns = labelled.axes[0].iter().enumerate().map(column).collect::<Result<_>>();
    Some(columns.and_then(|columns| Ok(Table::new(columns)?)))
}

impl Labelled {
    pub fn vector(names: &[String], values: Array1<f64>) -> Self {
        Self { axes: vec![names.to_vec()], values: values.into() }
    }

    pub fn matrix(rows: &[String], columns: &[impl ToString], values: Array2<f64>) -> Self {
        Self { axes: vec![rows.to_vec(), columns.iter().map(ToString::to_string).collect()], values: values.into() }
    }

    /// A heading if there are columns, and then each name with its values.
    fn cells(&self) -> (Vec<String>, Vec<Vec<String>>) {
        let heading = self.axes.get(1).map(|columns| [&[String::new()], &columns[..]].concat()).unwrap_or_default();
        let values = self.values.to_vec().unwrap_or_default();
        let cell = |&value: &f64| match (figure(value, 6), value.to_string()) {
            _ if self.values.is_mask() => (value != 0.0).to_string(),
            // A number that has been rounded gains no zeros.
            (figure, exact) => {
                if exact.len() < figure.len() {
                    exact
                } else {
                    figure
                }
            }
        };
        let rows = self.axes[0].iter().zip(values.chunks(self.axes.get(1).map_or(1, Vec::len).max(1))).take(MOST_SHOWN);
        (
            heading,
            rows.map(|(name, values)| [name.clone()].into_iter().chain(values.iter().map(cell)).collect()).collect(),
        )
    }

    fn note(&self) -> String {
        self.axes[0].len().checked_sub(MOST_SHOWN + 1).map(|more| format!("and {} more", more + 1)).unwrap_or_default()
    }

    /// The positions that a key picks along an axis, and whether the axis stays.
    fn pick(&self, axis: usize, key: &Key) -> Result<(Vec<usize>, bool)> {
        let names = &self.axes[axis];
        match key {
            Key::Value(name) if name.is_string() => return Ok((vec![find(names, &name.to_string())?], false)),
            Key::Value(list) if crate::builtins::arrays::is_text_list(list) => {
                let wanted = Vec::<String>::from_value(list.clone())?;
                return Ok((wanted.iter().map(|name| find(names, name)).collect::<Result<_>>()?, true));
            }
            _ => {}
        }
        let index = key.to_index()?;
        let picked = Array::from_counts((0..names.len()).collect()).get(std::slice::from_ref(&index))?.into_array();
        Ok((picked.ravel()?.positions(names.len(), "terms")?, !matches!(index, Index::At(_))))
    }
}

impl Object for Labelled {
    fn kind(&self) -> &'static str {
        if self.axes.len() == 1 { "labelled vector" } else { "labelled matrix" }
    }

    fn text(&self) -> String {
        let (heading, rows) = self.cells();
        let lines: Vec<_> = Some(heading).filter(|heading| !heading.is_empty()).into_iter().chain(rows).collect();
        format!("{}\n{}", aligned(&lines), self.note()).trim_end().to_owned()
    }

    fn html(&self) -> Option<String> {
        let (heading, rows) = self.cells();
        Some(html_table(&heading, &rows, &self.note()))
    }

    fn properties(&self) -> Vec<String> {
        let names = self.axes.iter().rev().flatten().cloned();
        ["index", "values", "shape"].map(str::to_owned).into_iter().chain(names).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        let (key, all) = (Key::Value(name.into()), Key::Slice(Default::default()));
        let is_term = self.axes[0].iter().any(|term| term == name);
        let is_column = self.axes.get(1).is_some_and(|columns| columns.iter().any(|column| column == name));
        Ok(Some(match name {
            "index" | "values" | "shape" | "low" | "high"
                if is_term && (is_column || !["low", "high"].contains(&name)) =>
            {
                bail!("`.{name}` could be the term {name:?} or the `{name}` of them all";
                    "write [{name:?}] for the term; for the other, rename the column")
            }
            _ if is_term => self.index(&[key])?,
            _ if is_column => self.index(&[all, key])?,
            "index" => self.axes[0].clone().into_value(),
            "values" => self.values.clone().into_value(),
            "shape" => self.values.shape().to_vec().into_value(),
            "loc" => object(Self { axes: self.axes.clone(), values: self.values.clone() }),
            _ => return Ok(None),
        }))
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        match keys {
            [Key::Value(at)] if at.is_int() && self.axes.len() == 2 => {
                bail!("[{at}] could be a row, or a column as in pandas"; "write [{at}, :] for the row, or [:, {at}] for the column")
            }
            _ if keys.len() > self.axes.len() => bail!("this {} takes fewer indices", self.kind()),
            _ => {}
        }
        let (mut values, mut axes, mut indices) = (self.values.clone(), Vec::new(), Vec::new());
        for (axis, names) in self.axes.iter().enumerate() {
            let (positions, stays) = self.pick(axis, keys.get(axis).unwrap_or(&Key::Slice(Default::default())))?;
            // Two turns bring a matrix back.
            values = values.take(&positions)?.t();
            axes.extend(stays.then(|| positions.iter().map(|&at| names[at].clone()).collect()));
            indices.push(if stays { Index::Slice(Default::default()) } else { Index::At(0) });
        }
        Ok(match values.get(&indices)? {
            Operand::Array(values) => object(Self { axes, values }),
            single => single.into_value(),
        })
    }

    fn length(&self) -> Option<usize> {
        Some(self.axes[0].len())
    }

    fn has_name(&self, name: &str) -> Option<bool> {
        Some(self.axes.iter().any(|names| find(names, name).is_ok()))
    }

    fn to_array(&self) -> Result<Array> {
        Ok(self.values.clone())
    }

    /// The names stay, where the shape does.
    fn binary(&self, op: Binary, other: &Value, reversed: bool) -> Option<Result<Value>> {
        let result = || {
            let last = |labelled: &Self| labelled.axes.last().cloned();
            let differs = |other: &Self| last(other) != last(self) || other.axes[0] != self.axes[0];
            if downcast::<Self>(other).is_some_and(|other| differs(&other)) {
                bail!("these are for different terms"; "pick the same ones of each, or pair them by position with `.values`");
            }
            let (own, other) = (Operand::from(self.values.clone()), Operand::from_value(other.clone())?);
            Ok(match if reversed { op.apply(other, own)? } else { op.apply(own, other)? } {
                Operand::Array(values) if values.shape() == self.values.shape() => {
                    object(Self { axes: self.axes.clone(), values })
                }
                other => other.into_value(),
            })
        };
        (op != Binary::Product && !other.is_string()).then(result)
    }

    /// A map from each name to its value, or to its row.
    fn json(&self) -> Result<serde_json::Value> {
        let entry =
            |(name, at): (&String, i64)| Ok((name.clone(), value::to_json(&self.values.item(at)?.into_value())?));
        self.axes[0].iter().zip(0..).map(entry).collect()
    }
}
