use rhai::FnPtr;

use super::{FromValue, IntoValue, Value, expected, free, plain};
use crate::session::Session;
use crate::{Result, runtime};

/// A script's closure or function. It may be kept, and called in a later cell.
#[derive(Clone, Debug)]
pub struct Function(pub(crate) FnPtr);

impl Function {
    pub fn call(&self, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        self.run(None, arguments)
    }

    /// Calls it with `receiver` as its `this`.
    pub fn call_on(&self, receiver: &mut Value, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        self.run(Some(receiver), arguments)
    }

    fn run(&self, this: Option<&mut Value>, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        let mut arguments = arguments.into_iter().map(Value::flatten).collect();
        plain(Session::current()?.call_pointer(&self.0, this.map(|this| (this, true)), &mut arguments)?)
    }

    /// Its name, unless it is a closure.
    pub fn name(&self) -> Option<String> {
        runtime::Referent::name_of(&self.0)
    }
}

/// A model's kernel may be curried with another model, and so on without end.
impl Drop for Function {
    fn drop(&mut self) {
        self.0.iter_curry_mut().map(Value::take).for_each(free);
    }
}

impl FromValue for Function {
    fn from_value(value: Value) -> Result<Self> {
        value.try_cast_result().map(Self).map_err(|value| expected("a function, such as |x| x + 1", &value))
    }
}

impl IntoValue for Function {
    fn into_value(self) -> Value {
        self.0.clone().into()
    }
}
