//! What `help(…)` and `name?` answer.

use lectern_syntax::Span;
use lectern_syntax::lexer::{self, Kind};

use crate::builtins::{self, Builtin, Call, Declared};
use crate::completion::chain;
use crate::session::Session;
use crate::value::{self, FromValue, Function, Value};
use crate::{Error, Output, Result, Shown, suggest};

pub(crate) const HELP: Builtin = Builtin::new(
    "help(name = ())",
    "Explains a function, a method or a variable, or lists every function. `zip?` and `model.fit?` are short for it.",
    "help(\"zip\")",
    explain,
);

fn explain(call: &mut Call) -> Result<Value> {
    let shown = match call.get::<Option<Value>>("name")? {
        None => Shown { text: super::overview(), html: None },
        Some(subject) => {
            let name = (String::from_value(subject.clone()).ok())
                .or_else(|| Function::from_value(subject.clone()).ok()?.name())
                .unwrap_or_else(|| value::type_name(&subject));
            answer(call.session, &name).ok_or_else(|| {
                let hint = suggest::did_you_mean(&name, builtins::names()).or_else(|| suggest::habit(&name));
                Error::new(format!("there is no help on `{name}`"))
                    .hint("`help()` lists the functions")
                    .maybe_hint(hint)
            })?
        }
    };
    call.session.emit(Output::Display(shown));
    Ok(Value::UNIT)
}

fn answer(session: &Session, subject: &str) -> Option<Shown> {
    let mut tokens = lexer::tokens(subject, Span::of(subject));
    tokens.pop();
    if let Some(value) = chain::value(session, &tokens) {
        return Some(value_page(session, subject, &value));
    }
    let (last, before) = tokens.split_last().filter(|(last, _)| last.kind == Kind::Name)?;
    let owner = before.split_last().and_then(|(_, owner)| chain::value(session, owner));
    match owner.and_then(|owner| Declared::choose(builtins::named(last.text), Some(&owner))) {
        Some(declared) => super::about_declared(session, last.text, std::slice::from_ref(declared)),
        None => super::about(session, last.text),
    }
}

/// What a variable is, and its value.
pub(crate) fn value_page(session: &Session, name: &str, value: &Value) -> Shown {
    let (heading, shown) = (format!("{name}: {}", value::describe(value)), value::show(value, session.settings.html));
    let html = shown.html.map(|html| format!("<p>{}</p>{html}", value::escape_html(&heading)));
    Shown { text: format!("{heading}\n{}", shown.text), html }
}
