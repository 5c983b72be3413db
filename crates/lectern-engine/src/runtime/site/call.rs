//! Decides what a call means.

use std::rc::Rc;

use lectern_syntax::Span;
use lectern_syntax::node::{Call, Callee, NodeKind, Variable};
use rhai::FnPtr;

use super::context::Site;
use super::path::Path;
use crate::builtins::Arguments;
use crate::error::Blame;
use crate::runtime::code::Module;
use crate::value::{self, FromValue, Number, Object, Value, describe, expected};
use crate::{Error, Result, bail, suggest};

impl Site<'_, '_> {
    #[inline(never)]
    pub fn call(&mut self, call: &Call, span: Span) -> Result<Value> {
        let registered = self.registered_callee(call);
        let mut path = call
            .positional
            .first()
            .filter(|_| registered.is_some() || self.acts_on_place(call))
            .map(|first| Path::to(first));
        if let Some(path) = &mut path {
            self.prepare(path)?;
        }
        let target = match &call.callee {
            Callee::Value(callee) | Callee::Member(callee, _) => self.evaluate(callee)?,
            _ => Value::UNIT,
        };
        let arguments = &mut Arguments::default();
        for argument in &call.positional[usize::from(path.is_some())..] {
            arguments.positional.push(self.evaluate(argument)?);
        }
        for named in &call.named {
            arguments.named.push((&named.name, self.evaluate(&named.value)?));
        }
        if let (Some(function), Some(path)) = (registered, &mut path)
            && let Some(result) = self.call_registered(&function, call, path, arguments)
        {
            return self.end_call(result, call, span);
        }
        let result = match (&call.callee, &mut path) {
            (&Callee::Method { name, .. }, Some(path)) => self.call_on(self.symbol(name), call, path, arguments),
            (Callee::Function { name, .. }, Some(path)) => self.call_on(self.symbol(name.name), call, path, arguments),
            (Callee::Function { name, visible: None }, None) => self.call_function(*name, false, arguments),
            (Callee::Function { name, visible: Some(visible) }, None) => {
                let named = self.scope.len();
                self.name_locals(visible);
                let result = self.call_function(*name, true, arguments);
                self.scope.rewind(named);
                result
            }
            (&Callee::Member(_, name), _) => self.call_member(&target.cast(), &self.symbol(name).name, arguments),
            _ => self.call_value(target, arguments),
        };
        let result = if path.is_none() { self.unless_discarded(result, call) } else { result };
        self.end_call(result, call, span)
    }

    /// A plain call whose arguments have their values already.
    pub fn call_with<const N: usize>(
        &mut self,
        name: Variable,
        given: [Value; N],
        call: &Call,
        span: Span,
    ) -> Result<Value> {
        let result = self.call_function(name, false, &mut Arguments::from_iter(given));
        self.end_call(result, call, span)
    }

    #[inline(always)]
    pub fn end_call(&self, result: Result<Value>, call: &Call, span: Span) -> Result<Value> {
        // A method is underlined from its name on, since its receiver may be a long chain.
        let own = if matches!(call.callee, Callee::Method { .. }) { call.callee_span.to(span) } else { span };
        self.session.report(|| Some(self.unit.locate(own)));
        result.map_err(|error| {
            error.in_call(self.unit.locate(span), |blame| blame.and_then(|blame| blamed(call, &blame)).unwrap_or(own))
        })
    }

    /// Whether it is a method call, or may reach Rhai's library, which borrows a variable that is the first argument.
    fn acts_on_place(&self, call: &Call) -> bool {
        let Callee::Function { name, visible: None } = call.callee else {
            return matches!(call.callee, Callee::Method { .. });
        };
        let symbol = self.symbol(name.name);
        let is_numeric = |value: &mut Value| Number::of(value).is_some() || value::view(value).is_variant();
        (symbol.is_stock || symbol.name == "extend")
            && match call.positional[0].kind {
                NodeKind::Variable(first) => symbol.builtins.is_empty() || self.with(first, is_numeric) != Some(true),
                ref other => matches!(other, NodeKind::This),
            }
            && !self.is_defined(name)
            && symbol.script_function(call.positional.len() + call.named.len()).is_none()
    }

    /// The function in the variable `name`, if it holds one and nothing else of that name comes first.
    #[inline]
    pub fn held_function(&self, name: Variable) -> Option<FnPtr> {
        let held = self.with(name, |value| value.read_lock::<FnPtr>().map(|held| held.clone()))??;
        self.symbol(name.name).variable_comes_first(name.home).then_some(held)
    }

    fn call_function(&mut self, name: Variable, shares_scope: bool, arguments: &mut Arguments) -> Result<Value> {
        let symbol = self.symbol(name.name);
        if let Some(held) = self.held_function(name) {
            return self.session.call_pointer(&held, None, arguments);
        }
        if let Some(object) = self.with(name, |value| callable(value)).flatten()
            && symbol.variable_comes_first(name.home)
        {
            return call_object(&*object, arguments);
        }
        if let Some(function) = symbol.script_function(arguments.count()) {
            return self.session.invoke(function, None, arguments, shares_scope.then_some(self.scope));
        }
        if symbol.is_stock
            && symbol.builtins.is_empty()
            && let Some(result) = self.call_keyword(&symbol.name, arguments)
        {
            return result;
        }
        if !symbol.is_function()
            && let Some(kind) = self.with(name, |value| describe(value))
        {
            bail!("`{}` is {kind}, not a function", symbol.name; "index with square brackets, as in `X[0, 1]`, and multiply with `*`");
        }
        self.session.call_named(&self.unit.namespace, symbol, arguments)
    }

    /// The functions that are keywords in Rhai.
    pub fn call_keyword(&self, name: &str, arguments: &mut Arguments) -> Option<Result<Value>> {
        let find = |name: &Value| self.unit.namespace.find(&name.to_string());
        Some(match (name, &mut arguments.positional[..]) {
            ("Fn", [name]) => {
                String::from_value(name.take()).map(|name| self.session.pointer_named(&self.unit.namespace, &name))
            }
            ("call", [_, ..]) => self.call_value(arguments.positional.remove(0), arguments),
            ("curry", [function, fixed @ ..]) => pointer(function.take()).map(|mut function| {
                function.extend(fixed.iter_mut().map(Value::take));
                function.into()
            }),
            ("is_def_var", [name]) => Ok((self.scope.contains(&name.to_string())
                || find(name).is_some_and(|symbol| symbol.is_declared()))
            .into()),
            ("is_def_fn", [.., name, count]) => usize::from_value(count.take()).map(|count| {
                find(name).is_some_and(|symbol| symbol.functions.borrow().iter().any(|f| f.routine.takes(count))).into()
            }),
            _ => return None,
        })
    }

    fn call_member(&self, module: &Module, name: &str, arguments: &mut Arguments) -> Result<Value> {
        match (module.function(name), module.variable(name)) {
            (Some(symbol), _) => self.session.call_named(&module.0, &symbol, arguments),
            (None, Some(held)) => self.call_value(held?, arguments),
            (None, None) => Err(module.lacks(name).blame(Blame::Callee)),
        }
    }

    fn call_value(&self, function: Value, arguments: &mut Arguments) -> Result<Value> {
        match callable(&function) {
            Some(object) => call_object(&*object, arguments),
            None => self.session.call_pointer(&pointer(function)?, None, arguments),
        }
    }
}

/// The object in `value`, if it is called like a function, as a kernel is.
pub(super) fn callable(value: &Value) -> Option<Rc<dyn Object>> {
    value::as_object(value).filter(|object| object.is_callable())
}

pub(super) fn call_object(object: &dyn Object, arguments: &mut Arguments) -> Result<Value> {
    arguments.refuse_names(format_args!("a {}", object.kind()))?;
    object.call(&arguments.positional.drain(..).map(value::plain).collect::<Result<Vec<_>>>()?)
}

pub(super) fn pointer(value: Value) -> Result<FnPtr, Error> {
    value.try_cast_result().map_err(|value| {
        let product = suggest::operand_called(&value);
        expected("a function", &value).maybe_hint(product).blame(Blame::Callee)
    })
}

fn blamed(call: &Call, blame: &Blame) -> Option<Span> {
    let named = |name: &str| call.named.iter().find(|named| named.name == name);
    match blame {
        Blame::Callee => Some(call.callee_span),
        Blame::Position(at) => call.positional.get(*at).map(|argument| argument.span),
        Blame::ValueOf(name) => named(name).map(|named| named.value.span),
        Blame::Name(name) => named(name).map(|named| named.name_span),
    }
}
