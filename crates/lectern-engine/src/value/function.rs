use rhai::FnPtr;

use super::{Anchor, FromValue, IntoValue, Value, expected};
use crate::Result;
use crate::session::Session;

/// A script's closure or function. It may be kept, and called in a later cell.
#[derive(Clone, Debug)]
pub struct Function(FnPtr);

impl Function {
    pub fn call(&self, arguments: impl IntoIterator<Item = Value>) -> Result<Value> {
        Session::current()?.runtime.call_pointer(&self.0, None, &mut arguments.into_iter().collect())
    }

    /// Its name, unless it is a closure.
    pub fn name(&self) -> Option<String> {
        (!self.0.is_anonymous()).then(|| lectern_syntax::written_name(self.0.fn_name()))
    }
}

/// A model's kernel may be curried with another model, and so on without end.
impl Drop for Function {
    fn drop(&mut self) {
        drop(Anchor::new(self.0.iter_curry_mut().map(Value::take).collect()));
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
