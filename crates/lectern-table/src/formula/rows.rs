//! The rows of a table in which none of a formula's columns is missing.

use std::collections::BTreeMap;

use lectern_math::Array;
use lectern_math::scalar::float_text;
use ndarray::Array1;

use super::{Result, Span, refuse};
use crate::Values;

#[derive(Clone, Debug)]
pub struct Rows {
    pub total: usize,
    /// `None` if every row is complete.
    complete: Option<Vec<usize>>,
    /// The columns that have missing values.
    pub gappy: Vec<String>,
}

impl Rows {
    pub fn all(total: usize) -> Self {
        Self { total, complete: None, gappy: Vec::new() }
    }

    pub fn complete_in(used: &BTreeMap<String, Values>, total: usize) -> Result<Self> {
        let (mut is_complete, mut gappy) = (Vec::new(), Vec::new());
        for (name, values) in used {
            let missing = values.missing()?;
            let missing = missing.mask().expect("it is a mask");
            if missing.fold(false, |any, &gap| any | gap) {
                is_complete.resize(total, true);
                is_complete.iter_mut().zip(missing).for_each(|(complete, gap)| *complete &= !gap);
                gappy.push(name.clone());
            }
        }
        let complete = (!gappy.is_empty()).then(|| (0..total).filter(|&row| is_complete[row]).collect());
        Ok(Self { total, complete, gappy })
    }

    pub fn count(&self) -> usize {
        self.complete.as_ref().map_or(self.total, Vec::len)
    }

    /// Where a complete row stands in the table.
    pub fn position(&self, row: usize) -> usize {
        self.complete.as_ref().map_or(row, |complete| complete[row])
    }

    /// A value for each row of the table, from one for each complete row.
    pub fn spread(&self, values: Array1<f64>) -> Array1<f64> {
        let Some(complete) = &self.complete else { return values };
        let mut all = Array1::from_elem(self.total, f64::NAN);
        complete.iter().zip(values).for_each(|(&row, value)| all[row] = value);
        all
    }

    /// The complete rows of a factor's numbers, which must be finite.
    pub fn numbers(&self, all: &Array, span: &Span) -> Result<Array> {
        let taken = self.complete.as_ref().map_or_else(|| Ok(all.clone()), |complete| all.take(complete))?;
        let values = taken.as_vector()?;
        if !values.fold(true, |all, value| all & value.is_finite()) {
            let row = values.iter().position(|value| !value.is_finite()).expect("there is one");
            refuse!(span, "this is {} in row {}", float_text(values[row]), self.position(row);
                "only rows with a missing value are left out: correct this one, or drop it first");
        }
        Ok(taken)
    }

    /// The complete rows of a factor's categories.
    pub fn cells(&self, all: &Values, span: &Span) -> Result<Values> {
        Ok(match (all, &self.complete) {
            (Values::Numbers(array), _) if !array.is_mask() => Values::Numbers(self.numbers(array, span)?),
            (_, Some(complete)) => all.take(complete)?,
            (_, None) => all.clone(),
        })
    }
}
