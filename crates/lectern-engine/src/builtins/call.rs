//! One call of a built-in: its arguments, matched to its parameters.

use lectern_math::Array;
use smallvec::SmallVec;

use super::Declared;
use crate::error::Blame;
use crate::session::Session;
use crate::value::{self, FromValue, IntoValue, Number, Value};
use crate::{Error, Result, suggest};

/// Arguments as the script wrote them.
#[derive(Default)]
pub(crate) struct Arguments<'a> {
    pub positional: SmallVec<[Value; 4]>,
    pub named: Vec<(&'a str, Value)>,
}

impl Arguments<'_> {
    pub fn count(&self) -> usize {
        self.positional.len() + self.named.len()
    }

    pub fn refuse_names(&self, callee: impl std::fmt::Display) -> Result<()> {
        let Some(&(name, _)) = self.named.first() else { return Ok(()) };
        let error = Error::new(format!("{callee} takes no named arguments")).hint("give the values alone, in order");
        let repair = repair_for(callee.to_string().trim_matches('`'), name);
        Err(error.maybe_hint(repair).blame(Blame::Name(name.to_owned())))
    }
}

/// What to write for an argument that only Python takes. Of ours, only `sorted` has `key` and `reverse`.
fn repair_for(callee: &str, argument: &str) -> Option<String> {
    let repair = match (callee, argument) {
        ("min", "key") => "write `sorted(items, key = f)[0]`",
        ("max", "key") => "write `sorted(items, key = f, reverse = true)[0]`",
        ("sort", "key" | "reverse") => "write `items = sorted(items, key = f, reverse = true);`, with either argument",
        _ => return suggest::argument(callee, argument),
    };
    Some(repair.to_owned())
}

impl FromIterator<Value> for Arguments<'_> {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        Self { positional: values.into_iter().collect(), named: Vec::new() }
    }
}

pub(crate) struct Call<'a> {
    pub session: &'a Session,
    /// See [`Builtin::optional_receiver`](super::Builtin::optional_receiver).
    pub receiver: Option<Value>,
    declared: &'static Declared,
    positional: &'a mut [Value],
    named: Vec<(&'a str, Value)>,
    /// The position of the first argument after the receiver.
    first: usize,
}

impl<'a> Call<'a> {
    pub fn run(session: &'a Session, declared: &'static Declared, arguments: &'a mut Arguments) -> Result<Value> {
        let looks_inside = !declared.builtin.passes_items_on;
        for argument in arguments.positional.iter_mut().chain(arguments.named.iter_mut().map(|named| &mut named.1)) {
            if argument.is_variant() && !argument.is::<Array>() || argument.is_array() || argument.is_map() {
                *argument = value::lent(argument.take(), looks_inside)?;
            }
        }
        let (test, positional, named) =
            (declared.builtin.receiver, &mut *arguments.positional, std::mem::take(&mut arguments.named));
        let receiver = positional.first_mut().filter(|first| test.is_some_and(|test| test(first))).map(Value::take);
        let mut call = Self { session, first: usize::from(receiver.is_some()), receiver, declared, positional, named };
        call.check()?;
        if let Some(number) = call.on_numbers() {
            return Ok(number.into_value());
        }
        (declared.builtin.body)(&mut call).map(Value::flatten)
    }

    fn on_numbers(&self) -> Option<Number> {
        let count = self.positional.len() + self.named.len();
        let meaning = self.declared.builtin.on_numbers.filter(|meaning| meaning.arguments() == count)?;
        let number = |at: usize| match self.positional.get(at) {
            Some(argument) => Number::of(argument),
            None if at < self.declared.positional => Number::of(self.given(self.declared.parameters[at].name)?),
            None => None,
        };
        meaning.apply(number(0)?, if count == 2 { Some(number(1)?) } else { None })
    }

    fn unnamed(&self) -> usize {
        self.positional.len() - self.first
    }

    fn check(&self) -> Result<()> {
        let Declared { builtin, parameters, positional, takes_rest, takes_options } = self.declared;
        let usage = |message: String| Error::new(message).hint(format!("it is called as {}", builtin.signature));
        let (given, open) = parameters.split_at(self.unnamed().min(*positional));
        if self.unnamed() > *positional && !takes_rest {
            let error = usage(format!(
                "`{}` takes at most {positional} without a name, but has {} arguments",
                self.name(),
                self.unnamed()
            ));
            return Err(error.blame(Blame::Position(self.first + positional)));
        }
        for &(name, _) in &self.named {
            let error = if given.iter().any(|parameter| parameter.name == name) {
                usage(format!("`{name}` is given twice: by its position and by its name"))
            } else if !takes_options && !open.iter().any(|parameter| parameter.name == name) {
                let names: Vec<_> = parameters.iter().map(|parameter| parameter.name).collect();
                usage(format!("`{}` has no argument called `{name}`", self.name()))
                    .maybe_hint(repair_for(self.name(), name).or_else(|| suggest::did_you_mean(name, names)))
            } else {
                continue;
            };
            return Err(error.blame(Blame::Name(name.to_owned())));
        }
        match open.iter().find(|parameter| parameter.default.is_none() && self.named(parameter.name).is_none()) {
            Some(missing) => Err(usage(format!("`{}` needs the argument `{}`", self.name(), missing.name))),
            None => Ok(()),
        }
    }

    /// The function's name.
    pub fn name(&self) -> &'static str {
        self.declared.builtin.name()
    }

    fn named(&self, name: &str) -> Option<usize> {
        self.named.iter().position(|argument| same_name(argument.0, name))
    }

    /// The parameter's place in the signature.
    #[inline]
    fn parameter(&self, name: &str) -> usize {
        let at = self.declared.parameters.iter().position(|parameter| same_name(parameter.name, name));
        at.unwrap_or_else(|| panic!("{} declares no `{name}`", self.name()))
    }

    /// Where a parameter's argument stands among those without a name.
    #[inline]
    fn position(&self, parameter: usize) -> Option<usize> {
        (parameter < self.unnamed().min(self.declared.positional)).then_some(parameter + self.first)
    }

    /// The argument as it is, or `None` if the script left it to its default.
    pub fn given(&self, name: &str) -> Option<&Value> {
        match self.position(self.parameter(name)) {
            Some(at) => Some(&self.positional[at]),
            None => self.named(name).map(|at| &self.named[at].1),
        }
    }

    /// An argument or its default, converted. An error underlines the argument.
    #[inline]
    pub fn get<T: FromValue>(&self, name: &str) -> Result<T> {
        T::from_value(self.copied(name)).map_err(|error| self.bad_argument(name, error))
    }

    /// Like [`Call::get`], but once only: the argument is moved, so a temporary's buffer can be reused.
    #[inline]
    pub fn take<T: FromValue>(&mut self, name: &str) -> Result<T> {
        T::from_value(self.moved(name)).map_err(|error| self.bad_argument(name, error))
    }

    fn copied(&self, name: &str) -> Value {
        let parameter = self.parameter(name);
        match self.position(parameter) {
            Some(at) => self.positional[at].clone(),
            None => self.named(name).map_or_else(|| self.default(parameter), |at| self.named[at].1.clone()),
        }
    }

    fn moved(&mut self, name: &str) -> Value {
        let parameter = self.parameter(name);
        match (self.position(parameter), self.named(name)) {
            (Some(at), _) => self.positional[at].take(),
            (None, Some(at)) => self.named[at].1.take(),
            (None, None) => self.default(parameter),
        }
    }

    fn default(&self, parameter: usize) -> Value {
        self.declared.parameters[parameter].default.expect("required arguments were checked").value()
    }

    #[cold]
    fn bad_argument(&self, name: &str, error: Error) -> Error {
        self.blame(name, error.context(format!("{}'s `{name}`", self.name())))
    }

    /// Makes an error underline the argument or option `name`.
    pub fn blame(&self, name: &str, error: impl Into<Error>) -> Error {
        let is_declared = self.declared.parameters.iter().any(|parameter| parameter.name == name);
        let position = is_declared.then(|| self.position(self.parameter(name))).flatten();
        error.into().blame(position.map_or_else(|| Blame::ValueOf(name.to_owned()), Blame::Position))
    }

    /// Moves out the arguments of `*rest`.
    pub fn rest<T: FromValue>(&mut self) -> Result<Vec<T>> {
        let mut rest = Vec::new();
        self.each_of_rest(|value| T::from_value(value).map(|item| rest.push(item)))?;
        Ok(rest)
    }

    /// Hands over each argument of `*rest`. An error underlines the argument.
    #[inline]
    pub fn each_of_rest(&mut self, mut take: impl FnMut(Value) -> Result<()>) -> Result<()> {
        for at in self.first + self.declared.positional..self.positional.len() {
            take(self.positional[at].take()).map_err(|error| error.context(self.name()).blame(Blame::Position(at)))?;
        }
        Ok(())
    }

    /// The arguments of `**options`, in their order.
    pub fn options(&self) -> Vec<(&'a str, Value)> {
        let is_option = |name: &str| self.declared.parameters.iter().all(|parameter| parameter.name != name);
        self.named.iter().filter(|argument| is_option(argument.0)).cloned().collect()
    }
}

/// Names are a few letters, for which a loop is quicker than the call that `==` makes.
#[inline]
fn same_name(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.bytes().zip(b.bytes()).all(|(a, b)| a == b)
}
