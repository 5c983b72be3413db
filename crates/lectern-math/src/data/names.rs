//! Finds the columns that a model was fitted on.

use super::Data;
use crate::text::listing;
use crate::{Result, bail};

impl Data {
    /// This data with the `count` columns that a model was fitted on, found by name if both have names.
    pub(crate) fn matching(&self, count: usize, wanted: Option<&[String]>) -> Result<Self> {
        if let (Some(wanted), Some(names)) = (wanted, self.names())
            && wanted != names
        {
            let found = find_columns(wanted, names)?;
            self.refuse_unseen_categories(names, &found)?;
            return self.take_columns(&found);
        }
        let (rows, columns) = (self.rows(), self.columns());
        if columns == count {
            return Ok(self.clone());
        }
        let repair = match rows == count {
            true if self.is_vector() => "a vector is one column; for a single data point, write x.reshape(1, -1)",
            true => "X looks transposed: each row must be one data point, so pass X.T",
            false => "give the same columns as in fit, transformed in the same way",
        };
        bail!("the model was fitted on {count} columns but X has {columns}"; "{repair}")
    }

    /// Ignoring the dummy of a category would give its rows the prediction of the baseline.
    fn refuse_unseen_categories(&self, names: &[String], fitted: &[usize]) -> Result<()> {
        let x = self.view();
        let is_dummy = |j: usize| x.column(j).iter().all(|&value| value == 0.0 || value == 1.0 || value.is_nan());
        for extra in (0..names.len()).filter(|j| !fitted.contains(j) && is_dummy(*j)) {
            let rows: Vec<usize> = (0..x.nrows()).filter(|&row| x[[row, extra]] == 1.0).collect();
            let shares_a_column = |stem: &str| {
                let mut siblings = fitted.iter().filter(|&&j| names[j].starts_with(stem) && is_dummy(j)).peekable();
                siblings.peek().is_some() && siblings.all(|&j| rows.iter().all(|&row| x[[row, j]] == 0.0))
            };
            if let Some(row) = rows.first().filter(|_| stems(&names[extra]).any(shares_a_column)) {
                bail!("row {row} is in the category {:?}, and the model was fitted without that column", names[extra];
                    "if the fit never saw this category, leave out its rows or fit again with some of them; \
                     if it is the baseline, pass only the fitted columns: t[model.feature_names_in_]");
            }
        }
        Ok(())
    }
}

/// What may stand before the category in a dummy's name: `a_` and `a_b_` for `a_b_c`.
fn stems(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('_').map(|(at, _)| &name[..=at])
}

/// Whether a column of this name could be a dummy of the same column as one of `fitted`.
pub fn may_be_sibling(name: &str, fitted: &[String]) -> bool {
    stems(name).next().is_some_and(|stem| fitted.iter().any(|other| other.starts_with(stem)))
}

/// Where each of `wanted` is among `names`. Letter case does not count, unless two would then match.
pub fn find_columns(wanted: &[String], names: &[String]) -> Result<Vec<usize>> {
    let find = |name: &String| {
        let mut alike = (0..names.len()).filter(|&j| names[j].to_lowercase() == name.to_lowercase());
        names.iter().position(|other| other == name).or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let missing: Vec<String> =
        wanted.iter().filter(|name| find(name).is_none()).map(|name| format!("{name:?}")).collect();
    if !missing.is_empty() {
        bail!("the table lacks {}, which the model was fitted on", listing(missing);
            "its columns are {}", listing(names.iter().map(|name| format!("{name:?}"))));
    }
    Ok(wanted.iter().filter_map(find).collect())
}
