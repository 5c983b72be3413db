//! A table's columns, in order and by name.

use std::ops::Index;
use std::sync::Arc;

use lectern_host::{Result, bail};

use crate::column::Values;

/// Copies share all that they have in common, so to add, drop or rename one column never copies the others.
#[derive(Clone, Debug, Default)]
pub(crate) struct Columns {
    /// Each has a serial number, and these ascend.
    in_order: imbl::Vector<(u64, Arc<(String, Values)>)>,
    serials: imbl::HashMap<String, u64>,
}

impl Columns {
    pub fn len(&self) -> usize {
        self.in_order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.in_order.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &(String, Values)> + Clone {
        (0..self.len()).map(|position| &self[position])
    }

    /// Where the column of exactly this name stands.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.in_order.binary_search_by_key(self.serials.get(name)?, |entry| entry.0).ok()
    }

    pub fn push(&mut self, name: String, values: Values) -> Result<()> {
        let serial = self.in_order.back().map_or(0, |last| last.0 + 1);
        self.register(&name, serial)?;
        self.in_order.push_back((serial, Arc::new((name, values))));
        Ok(())
    }

    pub fn remove(&mut self, position: usize) {
        self.serials.remove(&self.in_order.remove(position).1.0);
    }

    /// All at once, so that two columns may swap names. The positions must differ.
    pub fn renamed(&self, names: &[(usize, String)]) -> Result<Self> {
        let mut columns = self.clone();
        for (position, _) in names {
            columns.serials.remove(&self[*position].0);
        }
        for (position, name) in names {
            columns.register(name, self.in_order[*position].0)?;
            Arc::make_mut(&mut columns.in_order[*position].1).0.clone_from(name);
        }
        Ok(columns)
    }

    /// The same names, over one new column each.
    pub fn with_values(&self, values: impl IntoIterator<Item = Values>) -> Self {
        let entries = self.in_order.iter().zip(values);
        let in_order = entries.map(|((serial, old), values)| (*serial, Arc::new((old.0.clone(), values)))).collect();
        Self { in_order, serials: self.serials.clone() }
    }

    pub fn values_mut(&mut self, position: usize) -> &mut Values {
        &mut Arc::make_mut(&mut self.in_order[position].1).1
    }

    fn register(&mut self, name: &str, serial: u64) -> Result<()> {
        if self.serials.contains_key(name) {
            bail!("two columns would be named {name:?}"; "give each column a name of its own");
        }
        self.serials.insert(name.to_owned(), serial);
        Ok(())
    }
}

impl Index<usize> for Columns {
    type Output = (String, Values);

    fn index(&self, position: usize) -> &Self::Output {
        &self.in_order[position].1
    }
}

#[cfg(test)]
mod tests {
    use lectern_math::random::Random;

    use super::*;

    #[test]
    fn many_changes_match_a_plain_list_and_leave_copies_alone() {
        let (mut random, mut columns, mut list) = (Random::new(0), Columns::default(), Vec::new());
        let mut copies = Vec::new();
        for round in 0..30_000 {
            let name = format!("c{round}");
            match (if round < 6000 || list.is_empty() { 0 } else { random.below(4) }, random.below(list.len().max(1))) {
                (0, _) => {
                    columns.push(name.clone(), Vec::new().into()).unwrap();
                    list.push(name);
                }
                (1, at) => {
                    columns = columns.renamed(&[(at, name.clone())]).unwrap();
                    assert_eq!(columns.position(&std::mem::replace(&mut list[at], name)), None);
                }
                (_, at) => {
                    assert_eq!(columns.position(&list[at]), Some(at));
                    columns.remove(at);
                    assert_eq!(columns.position(&list.remove(at)), None);
                }
            }
            copies.extend((round % 3000 == 0).then(|| (columns.clone(), list.clone())));
        }
        for (columns, list) in copies {
            assert!(columns.iter().map(|column| &column.0).eq(&list));
        }
    }
}
