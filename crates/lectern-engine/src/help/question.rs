//! What `help(…)` and `name?` answer.

use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind, Token};

use super::page::{function_page, method_page, value_page};
use super::search::search;
use super::{Family, names, overview, wrap};
use crate::builtins::{Builtin, Call};
use crate::completion::chain;
use crate::session::Session;
use crate::value::{self, FromValue, Function, Value};
use crate::{Error, Output, Result, Shown, registry, suggest};

pub(crate) const HELP: Builtin = Builtin::new(
    "help(name = ())",
    "Explains a function, a method or a variable, or lists every function. `zip?` and `model.fit?` are short for it. \
     Words that name nothing are searched for in the descriptions.",
    "help(\"zip\");\nhelp(\"least squares\");",
    explain,
);

fn explain(call: &mut Call) -> Result<Value> {
    let session = call.session;
    let shown = match call.get::<Option<Value>>("name")? {
        None => Shown { text: registered() + &overview(), html: None },
        Some(subject) if subject.is_string() => answer(session, subject.to_string().trim())?,
        Some(subject) => {
            let name = match Family::of(&subject) {
                Family::Model => Some(value::type_name(&subject)),
                _ => Function::from_value(subject.clone()).ok().and_then(|function| function.name()),
            };
            name.and_then(|name| function_page(session, &name))
                .unwrap_or_else(|| value_page(session, "value", &subject))
        }
    };
    session.emit(Output::Display(shown));
    Ok(Value::UNIT)
}

fn registered() -> String {
    let names = registry::current().map(|registry| registry.names()).filter(|names| !names.is_empty());
    names.map(|names| format!("From the Rust program\n{}\n", wrap(&names.join(" ")))).unwrap_or_default()
}

fn answer(session: &Session, subject: &str) -> Result<Shown> {
    let mut tokens = lexer::tokens(subject, Span::of(subject));
    tokens.pop();
    match (chain::value(session, &tokens), function_page(session, subject)) {
        // A variable called `sum` does not hide the function.
        (Some(value), Some(function)) => {
            let variable = value_page(session, subject, &value);
            let html = variable.html.zip(function.html).map(|(variable, function)| variable + &function);
            return Ok(Shown { text: format!("{}\n\n{}", variable.text, function.text), html });
        }
        (Some(value), None) => return Ok(value_page(session, subject, &value)),
        (None, Some(function)) if tokens.len() == 1 || chain::value(session, &tokens[..1]).is_none() => {
            return Ok(function);
        }
        _ => {}
    }
    match &tokens[..] {
        [owner @ .., dot, name] if dot.is(".") && name.kind == Kind::Name => member(session, owner, name.text),
        [name, open, .., close] if open.is("(") && close.is(")") => {
            function_page(session, name.text).ok_or_else(|| unknown(session, name.text))
        }
        _ => match (search(subject), suggest::habit(subject)) {
            (Some(found), Some(habit)) => {
                Ok(Shown { text: format!("{found}\nFor Python's `{subject}`: {habit}"), html: None })
            }
            (Some(text), None) => Ok(Shown { text, html: None }),
            (None, _) => Err(unknown(session, subject)),
        },
    }
}

/// `owner.name`, where that is no property.
fn member(session: &Session, owner: &[Token], name: &str) -> Result<Shown> {
    let Some(owner) = chain::value(session, owner) else {
        return function_page(session, name).ok_or_else(|| unknown(session, name));
    };
    // A model says for itself why it lacks what it has yet to learn.
    if let Some(object) = value::as_object(&owner).filter(|_| name.ends_with('_')) {
        object.property(name)?;
    }
    method_page(session, &owner, name).or_else(|| function_page(session, name)).ok_or_else(|| {
        Error::new(format!("{} has no method or property `{name}`", value::describe(&owner)))
            .maybe_hint(suggest::member(&owner, name))
    })
}

fn unknown(session: &Session, name: &str) -> Error {
    let main = &session.runtime.main;
    let known = names().map(str::to_owned).chain(main.variable_names()).chain(main.function_names());
    Error::new(format!("there is no help on `{name}`"))
        .hint("`help()` lists the functions")
        .maybe_hint(suggest::habit(name).or_else(|| suggest::did_you_mean(name, known)))
}
