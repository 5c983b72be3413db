//! Functions as values.

use std::rc::{Rc, Weak};

use rhai::{Engine, EvalAltResult, EvalContext, Expression, FnPtr, Position};

use super::invoke::This;
use crate::builtins::Arguments;
use crate::runtime::code::{Callable, Namespace, Referent};
use crate::session::Session;
use crate::{Result, Value, registry, value};

/// The body of the closures through which Rhai's functions call a script's.
const TRAMPOLINE: &str = "lectern_call";
const BY_NAME: &str = "lectern_named";

impl Session {
    /// Rhai's `sort`, `for_each` and their kin choose their arguments by the number of a closure's parameters.
    pub(in crate::runtime) fn pointer_to(&self, callable: Rc<Callable>) -> Value {
        let (runtime, count) = (&self.runtime, callable.routine.required());
        let mut trampolines = runtime.trampolines.borrow_mut();
        let trampoline = trampolines.entry(count).or_insert_with(|| {
            let parameters: Vec<_> = (0..=count).map(|at| format!("p{at}")).collect();
            runtime.library.engine.eval(&format!("|{}| {TRAMPOLINE}", parameters.join(","))).expect("it is Rhai")
        });
        let mut pointer = trampoline.clone();
        pointer.add_curry(Value::from(Referent::Routine(callable)));
        pointer.into()
    }

    pub(in crate::runtime) fn pointer_named(&self, namespace: &Rc<Namespace>, name: &str) -> Value {
        let symbol = self.runtime.adopted(namespace, name);
        if let [function] = &symbol.functions.borrow()[..] {
            return self.pointer_to(function.clone());
        }
        #[allow(deprecated, reason = "Rhai marks its low-level calls so")]
        let pointer = FnPtr::from_fn(BY_NAME, |_, values| {
            let Referent::Name(namespace, symbol) = values[0].clone_cast() else { unreachable!("it was curried so") };
            let mut arguments: Arguments = values[1..].iter().map(|value| value.flatten_clone()).collect();
            let is_scripts = !symbol.functions.borrow().is_empty() && !symbol.is_stock && symbol.builtins.is_empty();
            if is_scripts && symbol.script_function(arguments.count()).is_none() {
                // This makes Rhai's functions try again with the item's position.
                return Err(EvalAltResult::ErrorFunctionNotFound(BY_NAME.to_owned(), Position::NONE).into());
            }
            let result = Session::current()?.call_named(&namespace, &symbol, &mut arguments).and_then(value::plain);
            Ok(result.map_err(|error| error.edit(|failure| failure.blame = None))?)
        });
        let mut pointer = pointer.expect("the name is valid");
        pointer.add_curry(Value::from(Referent::Name(namespace.clone(), symbol)));
        pointer.into()
    }

    pub(crate) fn call_pointer(&self, pointer: &FnPtr, this: This, arguments: &mut Arguments) -> Result<Value> {
        let Some(referent) = Referent::of(pointer) else {
            arguments.refuse_names("this function")?;
            let (library, this) = (&self.runtime.library, this.map(|this| this.0));
            return self.runtime.deeper(|| registry::call_pointer(library, pointer, this, &mut arguments.positional));
        };
        let curried = &pointer.curry()[1..];
        curried.iter().rev().for_each(|fixed| arguments.positional.insert(0, fixed.clone()));
        match referent {
            Referent::Routine(callable) => self.invoke(callable, this, arguments, None),
            Referent::Name(namespace, symbol) => {
                let function = symbol.script_function(arguments.count()).filter(|_| this.is_some());
                if let Some(function) = function {
                    return self.invoke(function, this, arguments, None);
                }
                arguments.positional.insert_many(curried.len(), this.map(|this| this.0.clone()));
                let result = self.runtime.deeper(|| self.call_named(&namespace, &symbol, arguments));
                result.map_err(|error| {
                    error.edit(|failure| failure.blame.take_if(|_| !curried.is_empty()).map_or((), drop))
                })
            }
        }
    }
}

/// Has `engine` take the calls that are made to trampolines. If it `is_foreign`, it is given only plain values.
pub(crate) fn add_trampoline(engine: &mut Engine, session: Weak<Session>, is_foreign: bool) {
    let take = move |context: &mut EvalContext, _: &[Expression]| {
        let result = bounce(&session.upgrade().expect("the session owns the engine"), context);
        if let Some(this) = context.this_ptr_mut().filter(|_| is_foreign) {
            *this = value::plain(this.take())?;
        }
        Ok(if is_foreign { result.and_then(value::plain) } else { result }?)
    };
    engine.register_custom_syntax([TRAMPOLINE], false, take).expect("it is a name");
}

fn bounce(session: &Session, context: &mut EvalContext) -> Result<Value> {
    let scope = context.scope_mut();
    let mut arguments: Arguments = (0..).map_while(|at| scope.get_mut(&format!("p{at}")).map(Value::take)).collect();
    let Referent::Routine(callable) = arguments.positional.remove(0).cast() else { unreachable!("it was curried so") };
    session.invoke(callable, context.this_ptr_mut().map(|this| (this, true)), &mut arguments, None)
}
