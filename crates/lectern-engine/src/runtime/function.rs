//! A script's `fn` or closure, ready to run.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_syntax::Function;
use rhai::{
    Engine, EvalAltResult, Expr, FnPtr, NativeCallContext, Position, Scope, ScriptFuncDef, ScriptFuncPayload, Stmt,
};
use smallvec::SmallVec;

use super::{Library, Runtime};
use crate::{Result, Value, bail};

const SPARE_SCOPES: usize = 64;
/// Closures that are kept ready within one cell. Only `eval` in a loop can make more.
const READY_CLOSURES: usize = 1024;

pub(super) struct ScriptFunction {
    pub declared: Function,
    pub routine: Routine,
}

/// Rhai's own calls copy its whole state and make a scope, which costs more than a short function does.
pub(super) struct Routine {
    library: Rc<Library>,
    definition: Rc<ScriptFuncDef>,
    body: Expr,
    /// Scopes that hold the parameters already.
    spare: RefCell<Vec<Scope<'static>>>,
}

impl Runtime {
    pub fn call_pointer(
        &self,
        pointer: &FnPtr,
        this: Option<&mut Value>,
        arguments: &mut SmallVec<[Value; 4]>,
    ) -> Result<Value> {
        self.enter_call(false, || {
            let Some(closure) = pointer.is_anonymous().then(|| self.closure(pointer.fn_name())).flatten() else {
                let global = self.engine.new_global_runtime_state();
                let context = NativeCallContext::new_with_all_fields(&self.engine, "", None, &global, Position::NONE);
                return Ok(pointer.call_raw(&context, this, arguments)?.flatten());
            };
            // The captured variables are the first parameters.
            let wanted = closure.definition.params.len().saturating_sub(pointer.curry().len());
            if arguments.len() + pointer.curry().len() != closure.definition.params.len() {
                bail!("the closure is given the wrong number of arguments: {}", arguments.len(); "it takes {wanted}");
            }
            if pointer.is_curried() {
                arguments.extend(pointer.iter_curry().cloned());
                arguments.rotate_left(wanted);
            }
            closure.call(&self.engine, this, arguments, None)
        })
    }

    fn closure(&self, name: &str) -> Option<Rc<Routine>> {
        let mut ready = self.closures.borrow_mut();
        if let Some(closure) = ready.get(name) {
            return Some(closure.clone());
        }
        let closure = self.units.borrow().modules().find_map(|module| {
            let definition = module.iter_script_fn_info().find(|function| function.2 == name)?.4.clone();
            Some(Rc::new(Routine::new(definition, Rc::new(Library::new(module)))))
        })?;
        if ready.len() == READY_CLOSURES {
            ready.clear();
        }
        ready.insert(name.to_owned(), closure.clone());
        Some(closure)
    }
}

impl Routine {
    pub fn new(definition: Rc<ScriptFuncDef>, library: Rc<Library>) -> Self {
        let ScriptFuncPayload::Statements(body) = &definition.body;
        // A body of one site needs no block around it, and entering a block is most of the cost of a short call.
        let body = match body.statements() {
            [Stmt::Expr(site)] => Expr::clone(site),
            _ => Expr::Stmt(body.clone().into()),
        };
        Self { body, library, definition, spare: RefCell::default() }
    }

    /// Runs it in a scope of its own, or in the `caller`'s for `f!()`.
    #[inline]
    pub fn call(
        &self,
        engine: &Engine,
        this: Option<&mut Value>,
        arguments: &mut [Value],
        caller: Option<&mut Scope>,
    ) -> Result<Value> {
        let names = &self.definition.params;
        let declare =
            |scope: &mut Scope| names.iter().for_each(|name| _ = scope.push_dynamic(name.as_str(), Value::UNIT));
        if let Some(scope) = caller {
            let length = scope.len();
            declare(scope);
            let result = self.run(engine, this, arguments, scope);
            scope.rewind(length);
            return result;
        }
        let mut scope = self.spare.borrow_mut().pop().unwrap_or_default();
        if scope.is_empty() {
            declare(&mut scope);
        }
        let result = self.run(engine, this, arguments, &mut scope);
        if self.spare.borrow().len() < SPARE_SCOPES {
            self.spare.borrow_mut().push(scope);
        }
        result
    }

    #[inline]
    fn run(
        &self,
        engine: &Engine,
        this: Option<&mut Value>,
        arguments: &mut [Value],
        scope: &mut Scope,
    ) -> Result<Value> {
        // The second exchange hands the arguments back, so that the spare scope holds on to nothing.
        let mut exchange = |scope: &mut Scope| {
            for (name, argument) in self.definition.params.iter().zip(&mut *arguments) {
                std::mem::swap(scope.get_mut(name).expect("it is declared"), argument);
            }
        };
        exchange(scope);
        let length = scope.len();
        let result =
            self.library.enter(engine, scope, this, |context| context.eval_expression_tree(&(&self.body).into()));
        scope.rewind(length);
        exchange(scope);
        result.or_else(|error| match *error {
            EvalAltResult::Return(value, _) => Ok(value),
            _ => Err(error.into()),
        })
    }

    /// Rhai's own pointer to it, which knows where `reduce` and its kin put each argument.
    pub fn pointer(&self, engine: &Engine) -> Value {
        let mut global = engine.new_global_runtime_state();
        global.lib.push(self.library.module.clone());
        let constant = Expr::DynamicConstant(Box::new(FnPtr::from(self.definition.clone()).into()), Position::NONE);
        constant.get_literal_value(Some(&global)).expect("it is a constant")
    }
}
