//! The first columns of a summary, which say whose numbers a row holds. pandas keeps them apart, as an index.

use lectern_host::{Result, bail};
use lectern_math::Array;

use crate::column::brief;
use crate::table::Table;

impl Table {
    /// With its first `count` columns as keys, if it has any others.
    #[must_use]
    pub fn with_keys(self, count: usize) -> Self {
        Self { keys: if count < self.columns.len() { count } else { 0 }, ..self }
    }

    /// Its keys, if it has any.
    pub fn keys(&self) -> Result<Option<Self>> {
        (self.keys > 0).then(|| Self::of(self.columns().take(self.keys))).transpose()
    }

    /// All that is not a key.
    #[must_use]
    pub fn without_keys(&self) -> Self {
        let mut table = Self { keys: 0, ..self.clone() };
        (0..self.keys).for_each(|_| table.columns.remove(0));
        table
    }

    /// With `keys` put before its own columns.
    pub fn after_keys(self, keys: Option<Self>) -> Result<Self> {
        let Some(keys) = keys else { return Ok(self) };
        let columns = keys.columns.iter().chain(self.columns.iter()).cloned().collect();
        Ok(self.with_columns(columns)?.with_keys(keys.columns.len()))
    }

    /// Its numbers where a plain array is wanted, which has no place for keys.
    pub fn to_array(&self) -> Result<Array> {
        if self.keys > 0 {
            let names: Vec<_> = self.names().take(self.keys).map(brief).collect();
            bail!("this summary's keys, {names:?}, could be the names of its rows or more of its numbers";
                "write t.drop({names:?}) to leave them out, as pandas does, or t.to_matrix() to take them too");
        }
        self.to_numbers_or_mask()
    }
}
