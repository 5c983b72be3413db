//! Changes a table's cells where they lie, so that a loop over them takes linear time.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_table::{Column, Table, Values};

use super::column::set_cells;
use crate::value::{IntoValue, Key, Object, change_object, downcast, object};
use crate::{Result, Value};

/// A column of any kind that is about to have items set: where it stands, or why the name does not serve.
pub(crate) struct ColumnInPlace(lectern_host::Result<usize>);

impl ColumnInPlace {
    /// `None` unless `table` is one, and `name` is text.
    pub fn of(table: &Value, name: &Key) -> Option<Self> {
        let Key::Value(name) = name else { return None };
        let name = name.as_immutable_string_ref().ok()?;
        Some(Self(downcast::<Table>(table)?.exact_position(&name)))
    }

    /// Fails unless the table has a column of exactly that name.
    pub fn check(self) -> Result<()> {
        Ok(self.0.map(drop)?)
    }

    /// `change` may set items of the column, and nothing else.
    pub fn change<T>(self, table: &mut Value, change: impl FnOnce(&mut Value) -> T) -> T {
        let position = match self.0 {
            Ok(position) => position,
            Err(error) => return change(&mut object(Lent::new(Err(error)))),
        };
        change_object(table, |table: &mut Table| {
            let slot = table.values_mut(position);
            match std::mem::replace(slot, Vec::<f64>::new().into()) {
                Values::Numbers(numbers) => {
                    let mut numbers = numbers.into_value();
                    let result = change(&mut numbers);
                    *slot = Values::Numbers(numbers.cast());
                    result
                }
                values => {
                    let lent = Lent::new(Ok(Column::new("value", values)));
                    let result = change(&mut object(lent.clone()));
                    if let Ok(column) = &mut *lent.0.borrow_mut() {
                        std::mem::swap(slot, &mut column.values);
                    }
                    result
                }
            }
        })
    }
}

/// A text or date column that is out of its table for one assignment, or the error that the assignment must give.
#[derive(Clone)]
struct Lent(Rc<RefCell<lectern_host::Result<Column>>>);

impl Lent {
    fn new(column: lectern_host::Result<Column>) -> Self {
        Self(Rc::new(RefCell::new(column)))
    }

    fn with<T>(&self, work: impl FnOnce(&mut Column) -> Result<T>) -> Result<T> {
        work(self.0.borrow_mut().as_mut().map_err(|error| error.clone())?)
    }
}

impl Object for Lent {
    fn kind(&self) -> &'static str {
        "column"
    }

    fn text(&self) -> String {
        self.kind().to_owned()
    }

    fn index(&self, keys: &[Key]) -> Result<Value> {
        self.with(|column| column.index(keys))
    }

    fn with_index(&self, keys: &[Key], new: Value) -> Result<Value> {
        self.with(|column| set_cells(&mut column.values, keys, new)).map(|()| object(self.clone()))
    }
}
