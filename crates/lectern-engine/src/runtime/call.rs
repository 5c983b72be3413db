//! Decides what a call in the script means.

use lectern_syntax::Span;
use lectern_syntax::node::{self, Callee, Home, Node, NodeKind, Variable};
use rhai::FnPtr;

use super::dispatch::call_named;
use super::evaluate::Site;
use super::function::ScriptFunction;
use super::place::{Change, Intent, Path, owned};
use super::{Symbol, stock};
use crate::builtins::{Arguments, Call, Declared};
use crate::error::Blame;
use crate::value::{self, FromValue, Number, Value, describe, expected};
use crate::{Error, Result, bail};

/// What a call turns out to be, once its first argument is seen.
enum Choice {
    /// `?.` met `()`.
    Nothing,
    /// With the first argument's value, unless that is a temporary, which can be moved.
    Builtin(&'static Declared, Option<Value>),
    Script(std::rc::Rc<ScriptFunction>),
    /// A closure in a map's property, or the `f` of `x.call(f)`.
    Bound(FnPtr),
    Pointer(FnPtr),
    Stock(Intent),
}

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline(never)]
    pub fn call(&mut self, call: &'s node::Call, span: Span) -> Result<Value> {
        let first = call.positional.first().filter(|first| match call.callee {
            Callee::Method { .. } => true,
            Callee::Function { name, .. } => self.is_for_library(name, first, call),
            _ => false,
        });
        let mut path = first.map(Path::to);
        if let Some(path) = &mut path {
            self.prepare(path)?;
        }
        let target = match &call.callee {
            Callee::Value(callee) | Callee::Member(callee, _) => self.evaluate(callee)?,
            _ => Value::UNIT,
        };
        let arguments = &mut Arguments::default();
        for argument in &call.positional[usize::from(first.is_some())..] {
            let term = self.term(argument);
            if term.number().and_then(|number| self.push_element(call, number)).is_some() {
                return Ok(Value::UNIT);
            }
            arguments.positional.push(self.value_of(term)?);
        }
        for named in &call.named {
            arguments.named.push((&named.name, self.evaluate(&named.value)?));
        }
        let result = match (&call.callee, &mut path) {
            (&Callee::Method { name, optional }, Some(path)) => {
                self.call_on(self.symbol(name), path, arguments, Some(optional))
            }
            (Callee::Function { name, .. }, Some(path)) => self.call_on(self.symbol(name.name), path, arguments, None),
            (&Callee::Function { name, shares_scope }, None) => self.call_function(name, shares_scope, arguments),
            (&Callee::Member(_, name), _) => self.call_member(&target.cast(), &self.symbol(name).name, arguments),
            _ => self.call_value(target, arguments),
        };
        self.end_call(result, call, span)
    }

    /// A plain call whose one argument has its value already.
    pub fn call_with(&mut self, name: Variable, argument: Value, call: &node::Call, span: Span) -> Result<Value> {
        let arguments = &mut Arguments::default();
        arguments.positional.push(argument);
        let result = self.call_function(name, false, arguments);
        self.end_call(result, call, span)
    }

    #[inline(always)]
    fn end_call(&self, result: Result<Value>, call: &node::Call, span: Span) -> Result<Value> {
        // A method is underlined from its name on, since its receiver may be a long chain.
        let own = if matches!(call.callee, Callee::Method { .. }) { call.callee_span.to(span) } else { span };
        self.session.report(|| Some(self.unit.locate(own)));
        result.map_err(|error| {
            error.in_call(self.unit.locate(span), |blame| blame.and_then(|blame| blamed(call, &blame)).unwrap_or(own))
        })
    }

    /// Whether a plain call may reach Rhai's library, which borrows a variable that is the first argument.
    fn is_for_library(&self, name: Variable, first: &Node, call: &node::Call) -> bool {
        let symbol = self.symbol(name.name);
        let is_numeric = |variable| {
            matches!(self.look(variable, |value| Ok(Number::of(value).is_some() || value.is_variant())), Some(Ok(true)))
        };
        symbol.is_stock
            && match first.kind {
                NodeKind::Variable(variable) => symbol.builtins.is_empty() || !is_numeric(variable),
                ref other => matches!(other, NodeKind::This),
            }
            && !self.is_defined(name)
            && symbol.script_function(call.positional.len() + call.named.len()).is_none()
    }

    /// The function in the variable `name`, if it holds one and nothing else of that name comes first.
    #[inline]
    pub fn held_function(&self, name: Variable) -> Option<Value> {
        let symbol = self.symbol(name.name);
        let held = self.look(name, |value| Ok(value.is_fnptr().then(|| value.clone())))?.ok()??;
        let comes_first = match name.home {
            Home::Local | Home::LocalConstant => true,
            Home::Later => !symbol.is_function(),
            _ => symbol.variable_is_newer.get() || symbol.functions.borrow().is_empty(),
        };
        comes_first.then_some(held)
    }

    fn call_function(&mut self, name: Variable, shares_scope: bool, arguments: &mut Arguments) -> Result<Value> {
        let (symbol, runtime) = (self.symbol(name.name), &self.session.runtime);
        if let Some(held) = self.held_function(name) {
            return self.call_value(held, arguments);
        }
        if let Some(function) = symbol.script_function(arguments.count()) {
            return runtime.call_script(
                symbol,
                &function,
                None,
                arguments,
                shares_scope.then(|| self.context.scope_mut()),
            );
        }
        if symbol.is_stock
            && symbol.builtins.is_empty()
            && let Some(result) = self.call_keyword(&symbol.name, arguments)
        {
            return result;
        }
        if !symbol.is_function()
            && let Some(kind) = self.look(name, |value| Ok(describe(value)))
        {
            bail!("`{}` is {}, not a function", symbol.name, kind?; "index with square brackets, as in `X[0, 1]`, and multiply with `*`");
        }
        call_named(self.session, &self.unit.namespace, symbol, arguments)
    }

    /// The functions that are keywords in Rhai.
    fn call_keyword(&self, name: &str, arguments: &mut Arguments) -> Option<Result<Value>> {
        let find = |name: &Value| self.unit.namespace.find(&name.to_string());
        Some(match (name, &mut arguments.positional[..]) {
            ("Fn", [name]) => {
                String::from_value(name.take()).map(|name| self.session.runtime.pointer(&self.unit.namespace, &name))
            }
            ("call", [_, ..]) => self.call_value(arguments.positional.remove(0), arguments),
            ("curry", [function, fixed @ ..]) => pointer(function.take()).map(|mut function| {
                function.extend(fixed.iter_mut().map(Value::take));
                function.into()
            }),
            ("is_def_var", [name]) => {
                let is_local = self.context.scope().contains(&lectern_syntax::rhai_name(&name.to_string()));
                Ok((is_local || find(name).is_some_and(|symbol| symbol.declared().is_some())).into())
            }
            ("is_def_fn", [.., name, count]) => usize::from_value(count.take()).map(|count| {
                find(name)
                    .is_some_and(|symbol| {
                        symbol.functions.borrow().iter().any(|f| f.declared.parameters.len() == count)
                    })
                    .into()
            }),
            _ => return None,
        })
    }

    fn call_member(&self, module: &super::import::Module, name: &str, arguments: &mut Arguments) -> Result<Value> {
        match (module.function(name), module.variable(name)) {
            (Some(symbol), _) => call_named(self.session, &module.0, &symbol, arguments),
            (None, Some(held)) => self.call_value(held, arguments),
            (None, None) => Err(module.lacks(name).blame(Blame::Callee)),
        }
    }

    fn call_value(&self, function: Value, arguments: &mut Arguments) -> Result<Value> {
        let (function, namespace) = (pointer(function)?, &self.unit.namespace);
        if !arguments.named.is_empty() && !function.is_anonymous() && !function.is_curried() {
            let symbol = self.session.runtime.symbol(namespace, &lectern_syntax::written_name(function.fn_name()));
            return call_named(self.session, namespace, &symbol, arguments);
        }
        arguments.refuse_names("a closure")?;
        self.session.runtime.call_pointer(&function, None, &mut arguments.positional)
    }

    /// A call whose first argument is a place. `optional` is there for a method, and true after `?.`.
    fn call_on(
        &mut self,
        symbol: &Symbol,
        path: &mut Path<'s>,
        arguments: &mut Arguments,
        optional: Option<bool>,
    ) -> Result<Value> {
        let (runtime, is_method) = (&self.session.runtime, optional.is_some());
        let can_move = path.temporary.is_some() && path.steps.is_empty();
        let choice = self.peek(path, |first| {
            let held = || first.as_map_ref().ok()?.get(symbol.name.as_str())?.flatten_clone().try_cast();
            Ok(if optional == Some(true) && first.is_unit() {
                Choice::Nothing
            } else if let Some(function) = (is_method && first.is_map()).then(held).flatten() {
                Choice::Bound(function)
            } else if let Some(function) = is_method.then(|| symbol.script_method(&first, arguments.count())).flatten()
            {
                Choice::Script(function)
            } else if let Some(declared) = symbol.builtin(Some(&first), &arguments.positional, is_method) {
                Choice::Builtin(declared, if can_move { None } else { Some(owned(first)?) })
            } else if first.is_fnptr() && matches!(symbol.name.as_str(), "call" | "curry") {
                Choice::Pointer(first.clone_cast())
            } else if is_method && symbol.name == "call" && !arguments.positional.is_empty() {
                Choice::Bound(pointer(arguments.positional.remove(0))?)
            } else {
                Choice::Stock(if stock::changes(&symbol.name, &first) { Intent::Change } else { Intent::Read })
            })
        })?;
        match choice {
            Choice::Nothing => Ok(Value::UNIT),
            Choice::Builtin(declared, first) => {
                arguments.positional.insert(0, first.or(path.temporary.take()).expect("it is copied or moved"));
                Call::run(self.session, declared, arguments)
            }
            Choice::Pointer(function) => {
                arguments.positional.insert(0, function.into());
                self.call_keyword(&symbol.name, arguments).expect("it is `call` or `curry`")
            }
            Choice::Script(function) => {
                self.lend(path, |this| runtime.call_script(symbol, &function, Some(this), arguments, None))
            }
            Choice::Bound(function) => {
                arguments.refuse_names("a closure")?;
                self.lend(path, |this| runtime.call_pointer(&function, Some(this), &mut arguments.positional))
            }
            Choice::Stock(intent) => self.call_stock_on(symbol, path, arguments, intent, is_method),
        }
    }

    fn change<T>(
        &mut self,
        path: &mut Path,
        intent: Intent,
        change: impl FnOnce(&mut Value) -> Result<T>,
    ) -> Result<T> {
        let route = self.route(path.steps, &path.keys);
        self.with_root(path.root, path.temporary.as_mut(), intent, |root| route.reach(root, Change::Stored, change))
    }

    fn put(&mut self, path: &mut Path, value: Value) -> Result<()> {
        self.change(path, Intent::Change, |slot| Ok(std::mem::replace(slot, value))).map(drop)
    }

    /// Runs a method with a place as its `this`.
    fn lend(&mut self, path: &mut Path, method: impl FnOnce(&mut Value) -> Result<Value>) -> Result<Value> {
        let is_free = path.temporary.is_some()
            || match path.root.kind {
                NodeKind::Variable(variable) => self.refusal(variable).is_none(),
                _ => self.context.this_ptr().is_some_and(|this| !this.is_read_only()),
            };
        if !is_free {
            return method(&mut self.peek(path, owned)?.into_read_only());
        }
        // A list or map is lent as it is. Anything else is cheap to copy, and then stays readable by its name.
        let Some(mut this) =
            self.peek(path, |this| Ok((!this.is_array() && !this.is_map()).then(|| this.into_owned())))?
        else {
            return self.change(path, Intent::Change, method);
        };
        let result = method(&mut this);
        self.put(path, this).and(result)
    }

    fn call_stock_on(
        &mut self,
        symbol: &Symbol,
        path: &mut Path,
        arguments: &mut Arguments,
        intent: Intent,
        is_method: bool,
    ) -> Result<Value> {
        let (runtime, name) = (&self.session.runtime, symbol.name.as_str());
        let result = if !symbol.is_stock {
            None
        } else if let Err(error) = arguments.refuse_names(format_args!("`{name}`")) {
            return Err(error);
        } else if stock::calls_back(name, &arguments.positional) {
            let mut first = self.peek(path, owned)?;
            let result = runtime.call_stock_coercing(name, &mut first, &mut arguments.positional)?;
            if intent == Intent::Change {
                self.put(path, first)?;
            }
            result
        } else {
            self.change(path, intent, |first| runtime.call_stock_coercing(name, first, &mut arguments.positional))?
        };
        if let Some(result) = result {
            return Ok(result);
        }
        arguments.positional.insert(0, self.peek(path, owned)?);
        self.call_keyword(name, arguments).unwrap_or_else(|| Err(self.no_such_call(symbol, arguments, is_method)))
    }

    #[cold]
    fn no_such_call(&self, symbol: &Symbol, arguments: &Arguments, is_method: bool) -> Error {
        let (name, first) = (&symbol.name, &arguments.positional[0]);
        let lacks = || Error::new(format!("{} has no method `{name}`", value::describe(first))).blame(Blame::Callee);
        if is_method && symbol.functions.borrow().iter().any(|function| !function.declared.uses_this) {
            return lacks()
                .hint(format!("a method call reaches a script's `fn` only if that uses `this`: write `{name}(x, …)`"));
        }
        if is_method && super::properties(first).contains(name) {
            return lacks().hint(format!("it is a property: write `.{name}` without brackets"));
        }
        let skipped = usize::from(!symbol.functions.borrow().is_empty());
        symbol.unsuited(
            self.session,
            &self.unit.namespace,
            arguments.positional.iter().skip(skipped),
            arguments.named.len(),
        )
    }
}

fn pointer(value: Value) -> Result<FnPtr> {
    value.try_cast_result().map_err(|value| expected("a function", &value).blame(Blame::Callee))
}

fn blamed(call: &node::Call, blame: &Blame) -> Option<Span> {
    let named = |name: &str| call.named.iter().find(|named| named.name == name);
    match blame {
        Blame::Callee => Some(call.callee_span),
        Blame::Position(at) => call.positional.get(*at).map(|argument| argument.span),
        Blame::ValueOf(name) => named(name).map(|named| named.value.span),
        Blame::Name(name) => named(name).map(|named| named.name_span),
    }
}
