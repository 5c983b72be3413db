//! A registered function: which of its forms takes some arguments, and its call.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use rhai::{AST, Engine, EvalAltResult, Scope};

use super::parameter::{Fit, Parameter, received};
use super::{Registry, is_foreign};
use crate::builtins::{self, Arguments};
use crate::runtime::Library;
use crate::value::{self, Value};
use crate::{Error, Result};

pub(crate) struct Registered {
    pub name: String,
    forms: Vec<Vec<Parameter>>,
    /// Neither Lectern nor Rhai has a function of this name.
    is_alone: bool,
    /// For each number of arguments, a call by the function's path, which Rhai makes only from a script.
    calls: RefCell<HashMap<usize, Rc<AST>>>,
}

pub(crate) struct Called {
    pub result: Value,
    /// The first argument, if the function took it by `&mut` and may have changed it.
    pub changed: Option<Value>,
}

impl Registered {
    pub(super) fn new(name: String, forms: Vec<Vec<Parameter>>, library: &Library) -> Self {
        let is_alone = builtins::named(&name).is_empty() && !library.has(&name);
        Self { name, forms, is_alone, calls: RefCell::default() }
    }

    fn form(&self, first: Option<&Value>, others: &[Value]) -> Option<&[Parameter]> {
        let given = || first.into_iter().chain(others);
        // `abs(-1)` must stay Lectern's, though the program has an `abs` for floats.
        let may_convert = self.is_alone || given().any(is_foreign);
        let rank = |form: &[Parameter]| {
            let fits: Vec<_> =
                form.iter().zip(given()).map(|(wanted, given)| wanted.fit(given)).collect::<Option<_>>()?;
            let converted = fits.iter().filter(|&&fit| fit == Fit::Converted).count();
            (may_convert || converted == 0).then_some((converted, fits))
        };
        let forms = self.forms.iter().filter(|form| form.len() == given().count());
        forms.filter_map(|form| Some((rank(form)?, &form[..]))).min_by(|a, b| a.0.cmp(&b.0)).map(|best| best.1)
    }

    pub fn takes(&self, first: Option<&Value>, others: &[Value]) -> bool {
        self.form(first, others).is_some()
    }

    /// Whether the call is this function's to make or to refuse. `first` comes before `arguments`.
    pub fn claims(&self, first: Option<&Value>, arguments: &Arguments) -> bool {
        let (first, others) = match (first, &arguments.positional[..]) {
            (None, [first, others @ ..]) => (Some(first), others),
            given => given,
        };
        self.is_alone || arguments.named.is_empty() && self.takes(first, others)
    }

    pub(super) fn is_method_of(&self, value: &Value) -> bool {
        self.forms.iter().any(|form| form.first().is_some_and(|first| first.fit(value) == Some(Fit::Exact)))
    }

    /// Each form, as in `scale(Point, number)`. The types of `samples` are named.
    pub fn signatures(&self, samples: &[Value]) -> Vec<String> {
        let list =
            |form: &[Parameter]| form.iter().map(|wanted| wanted.describe(samples)).collect::<Vec<_>>().join(", ");
        let mut all: Vec<_> = self.forms.iter().map(|form| format!("{}({})", self.name, list(form))).collect();
        all.sort_unstable();
        all.dedup();
        all
    }

    fn form_for(&self, first: Option<&Value>, others: &[Value]) -> Result<&[Parameter]> {
        self.form(first, others).ok_or_else(|| {
            let given: Vec<_> = first.into_iter().chain(others).cloned().collect();
            let kinds: Vec<_> = given.iter().map(value::describe).collect();
            let listed = if kinds.is_empty() { "no arguments".to_owned() } else { format!("({})", kinds.join(", ")) };
            Error::new(format!("`{}` does not take {listed}", self.name))
                .hint(format!("it is called as {}", self.signatures(&given).join(" or ")))
        })
    }

    pub(super) fn call_by_path(
        &self,
        engine: &Engine,
        arguments: &mut [&mut Value],
    ) -> Result<Value, Box<EvalAltResult>> {
        let names: Vec<_> = (0..arguments.len()).map(|at| format!("p{at}")).collect();
        let known = self.calls.borrow().get(&names.len()).cloned();
        let compile = || engine.compile_expression(format!("{}({})", self.name, names.join(", "))).map(Rc::new);
        let call = known.map_or_else(compile, Ok)?;
        self.calls.borrow_mut().insert(names.len(), call.clone());
        let mut lent = Lent { scope: Scope::new(), arguments };
        for (name, argument) in names.into_iter().zip(&mut *lent.arguments) {
            lent.scope.push_dynamic(name, argument.take());
        }
        engine.eval_ast_with_scope(&mut lent.scope, &call)
    }
}

/// Arguments that are in a scope for one call. The first goes back, even after a panic.
struct Lent<'a, 'v> {
    scope: Scope<'static>,
    arguments: &'a mut [&'v mut Value],
}

impl Drop for Lent<'_, '_> {
    fn drop(&mut self) {
        if let Some((first, lent)) = self.arguments.first_mut().zip(self.scope.get_mut("p0")) {
            **first = lent.take();
        }
    }
}

fn converted(form: &[Parameter], given: impl Iterator<Item = Value>) -> Result<Vec<Value>> {
    form.iter().zip(given).map(|(wanted, given)| wanted.convert(given)).collect()
}

impl Registry {
    /// Calls it on a copy of its first argument.
    pub fn call(&self, function: &Registered, first: Option<Value>, others: &[Value]) -> Result<Called> {
        let form = function.form_for(first.as_ref(), others)?;
        let is_opaque = first.as_ref().is_some_and(is_foreign);
        let mut arguments = converted(form, first.into_iter().chain(others.iter().cloned()))?;
        let before = arguments.first().filter(|_| !is_opaque).cloned();
        let result = self.invoke(function, &mut arguments.iter_mut().collect::<Vec<_>>(), false)?;
        // Rhai moves an argument that is taken by value.
        let after = arguments.into_iter().next().filter(|first| !first.is_unit()).map(received);
        let changed = after.filter(|after| before.is_none_or(|before| !value::is_identical(&received(before), after)));
        Ok(Called { result, changed })
    }

    /// Calls it on a foreign value, which is not copied unless the function takes it by value.
    pub fn call_in_place(&self, function: &Registered, first: &mut Value, others: &[Value]) -> Result<Value> {
        let mut others = converted(&function.form_for(Some(first), others)?[1..], others.iter().cloned())?;
        self.invoke(function, &mut [first].into_iter().chain(&mut others).collect::<Vec<_>>(), true)
    }

    /// A call that changes no variable.
    pub fn call_with(&self, function: &Registered, arguments: &mut Arguments) -> Result<Value> {
        arguments.refuse_names(format_args!("`{}`", function.name))?;
        let first = (!arguments.positional.is_empty()).then(|| arguments.positional.remove(0));
        Ok(self.call(function, first, &arguments.positional)?.result)
    }
}
