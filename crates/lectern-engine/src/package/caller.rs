//! The stock engine whose call is being served. Only it can run its script's closures, which a model may keep.

use std::cell::RefCell;

use rhai::{Engine, EvalAltResult, FnPtr, GlobalRuntimeState, NativeCallContext, Position};
use scoped_tls::scoped_thread_local;

use crate::{Error, Result, Value};

scoped_thread_local!(static ENGINE: Engine);
scoped_thread_local!(static STATE: GlobalRuntimeState);
scoped_thread_local!(static FAILURE: RefCell<Option<Box<EvalAltResult>>>);

/// A closure's error comes out as it was, so that the engine's limits still cannot be caught.
pub(super) fn serve(
    context: &NativeCallContext,
    work: impl FnOnce() -> Result<Value>,
) -> Result<Value, Box<EvalAltResult>> {
    let failure = RefCell::default();
    let result =
        ENGINE.set(context.engine(), || STATE.set(context.global_runtime_state(), || FAILURE.set(&failure, work)));
    result.map_err(|error| failure.take().unwrap_or_else(|| super::thrown(error)))
}

/// `None` unless a stock engine's call is being served.
pub(crate) fn call(function: &FnPtr, this: Option<&mut Value>, arguments: &mut [Value]) -> Option<Result<Value>> {
    ENGINE.is_set().then(|| {
        let result = ENGINE.with(|engine| {
            STATE.with(|state| {
                let context = NativeCallContext::new_with_all_fields(engine, "", None, state, Position::NONE);
                function.call_raw(&context, this, arguments)
            })
        });
        result.map(Value::flatten).map_err(|error| {
            let described = Error::new(error.to_string());
            FAILURE.with(|failure| failure.replace(Some(error)));
            described
        })
    })
}
