//! Changes a table's numbers where they lie, so that a loop over its cells takes linear time.

use lectern_math::Array;
use lectern_table::Table;

use crate::Value;
use crate::value::{IntoValue, Key, change_object, downcast};

pub(crate) struct NumberColumn(usize);

impl NumberColumn {
    /// `None` unless `table` is one, and `name` names a column of numbers in it.
    pub fn of(table: &Value, name: &Key) -> Option<Self> {
        let Key::Value(name) = name else { return None };
        let name = name.as_immutable_string_ref().ok()?;
        downcast::<Table>(table)?.position_of_numbers(&name).map(Self)
    }

    /// `change` may set items of the vector, and nothing else.
    pub fn change<T>(self, table: &mut Value, change: impl FnOnce(&mut Value) -> T) -> T {
        change_object(table, |table: &mut Table| {
            let slot = table.numbers_mut(self.0);
            let mut numbers = std::mem::replace(slot, Array::from(Vec::<f64>::new())).into_value();
            let result = change(&mut numbers);
            *slot = numbers.cast();
            result
        })
    }
}
