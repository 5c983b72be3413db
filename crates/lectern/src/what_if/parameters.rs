//! Replaces the values of a script's top-level `let`s, as an edit would, so that the code shown is the code run.

use std::sync::Arc;

use lectern_engine::{Diagnostic, Location, Source};
use lectern_notebook::Step;
use lectern_syntax::ast::{Expr, ExprKind, Pattern, StatementKind};
use lectern_syntax::{Span, parse};

use super::setting::{Assignment, Setting, expression};
use crate::failure::{Failure, Result};

/// A name that a script declares at its top level.
pub(super) struct Parameter {
    pub name: String,
    line: usize,
    /// From the end of the name to the end of the value. `None` for one name of several, as in `let [a, b]`.
    slot: Option<Span>,
    /// The script's own value, if that is written out.
    pub written: Option<Setting>,
    is_list: bool,
}

pub(super) struct Parameters {
    source: Arc<Source>,
    all: Vec<Parameter>,
}

pub fn with_values(source: &Arc<Source>, assignments: &[Assignment]) -> Result<Arc<Source>> {
    if assignments.is_empty() {
        return Ok(source.clone());
    }
    let parameters = Parameters::of(source)?;
    let chosen = parameters.choose(assignments)?;
    let values = chosen
        .iter()
        .zip(assignments)
        .map(|(parameter, assignment)| parameter.read(&assignment.value))
        .collect::<Result<Vec<_>>>()?;
    Ok(parameters.replace(chosen.into_iter().zip(&values)))
}

/// Outside a live page, a slider is its first argument.
fn without_slider<'a, 'b>(value: &'a Expr<'b>) -> &'a Expr<'b> {
    match &value.kind {
        ExprKind::Call { callee, arguments, .. } if callee.as_name().is_some_and(|name| name.text == "slider") => {
            arguments.first().filter(|first| first.name.is_none()).map_or(value, |first| &first.value)
        }
        _ => value,
    }
}

impl Parameters {
    pub fn of(source: &Arc<Source>) -> Result<Self> {
        let locate = |span| Location { source: source.clone(), span };
        let mut all = Vec::new();
        for step in Step::code(&source.text) {
            let parsed = parse(&source.text, step.place.body, &|_| false);
            if parsed.is_err() && step.metadata.may_fail() {
                continue;
            }
            let statements = parsed.map_err(|error| Diagnostic {
                message: error.cause.message().to_owned(),
                hint: error.cause.repair().map(str::to_owned),
                location: Some(locate(error.span)),
                ..Diagnostic::default()
            })?;
            for statement in statements {
                let StatementKind::Let { pattern, value, .. } = statement.kind else { continue };
                all.extend(pattern.names().into_iter().map(|name| Parameter {
                    name: name.text.to_owned(),
                    line: locate(name.span).line(),
                    slot: matches!(pattern, Pattern::Name(_)).then(|| Span::new(name.span.end, statement.span.end)),
                    written: value.as_ref().map(without_slider).and_then(Setting::of),
                    is_list: value.as_ref().is_some_and(|value| matches!(value.kind, ExprKind::List(_))),
                }));
            }
        }
        Ok(Self { source: source.clone(), all })
    }

    /// The error for a name that is not among those that pass `suits`.
    fn unknown(&self, name: &str, verb: &str, suits: impl Fn(&Parameter) -> bool) -> Failure {
        let mut names: Vec<_> =
            self.all.iter().filter(|parameter| suits(parameter)).map(|parameter| &*parameter.name).collect();
        let mut seen = std::collections::HashSet::new();
        names.retain(|name| seen.insert(*name));
        let failure = Failure::usage(format!("{} declares no `{name}` at its top level", self.source.name));
        failure.hint(if names.is_empty() {
            "declare it with `let`".to_owned()
        } else {
            format!("these can be {verb}: {}", names.join(", "))
        })
    }

    pub fn check_declared(&self, name: &str) -> Result<()> {
        if self.named(name).is_empty() { Err(self.unknown(name, "reported", |_| true)) } else { Ok(()) }
    }

    fn named(&self, name: &str) -> Vec<&Parameter> {
        self.all.iter().filter(|parameter| parameter.name == name).collect()
    }

    /// The declaration that each assignment is for.
    pub fn choose(&self, assignments: &[Assignment]) -> Result<Vec<&Parameter>> {
        let one = |(at, Assignment { name, .. }): (usize, &Assignment)| match self.named(name)[..] {
            _ if assignments[..at].iter().any(|earlier| earlier.name == *name) => {
                Err(Failure::usage(format!("`{name}` is set twice")))
            }
            [] => Err(self.unknown(name, "set", |other| other.slot.is_some() && self.named(&other.name).len() == 1)),
            [only] if only.slot.is_some() => Ok(only),
            [only] => Err(Failure::usage(format!("`{name}` is one of several names declared on line {}", only.line))
                .hint(format!("give it a `let {name} = …;` of its own"))),
            ref several => {
                let lines: Vec<_> = several.iter().map(|parameter| format!("line {}", parameter.line)).collect();
                Err(Failure::usage(format!(
                    "{} declares `{name}` more than once: on {}",
                    self.source.name,
                    lines.join(" and ")
                ))
                .hint(format!("keep the first `let`, and write `{name} = …;` or another name later")))
            }
        };
        assignments.iter().enumerate().map(one).collect()
    }

    /// The script with these values. Every line keeps its number.
    pub fn replace<'a>(&self, values: impl Iterator<Item = (&'a Parameter, &'a Setting)>) -> Arc<Source> {
        let mut values: Vec<_> =
            values.filter_map(|(parameter, value)| Some((parameter.slot?, parameter.is_list, value))).collect();
        values.sort_by_key(|(slot, ..)| std::cmp::Reverse(slot.start));
        let mut text = self.source.text.clone();
        for (slot, is_list, value) in values {
            let is_array = !is_list && matches!(value, Setting::List(_)) && value.is_numeric();
            let code = if is_array { format!("array({})", value.code()) } else { value.code() };
            text.replace_range(
                slot.range(),
                &format!(" = {code}{}", "\n".repeat(text[slot.range()].matches('\n').count())),
            );
        }
        Arc::new(Source { name: self.source.name.clone(), text, folder: self.source.folder.clone() })
    }
}

impl Parameter {
    /// What `text` means as a value of this parameter.
    pub fn read(&self, text: &str) -> Result<Setting> {
        let spelt = expression(text).and_then(|expr| Setting::of(&expr));
        match (spelt, &self.written) {
            // A code such as 007 keeps its spelling.
            (Some(value), Some(Setting::Text(_))) if value.number().is_some() && value.code() != text => {
                Ok(Setting::Text(text.to_owned()))
            }
            (Some(value), _) => Ok(value),
            (None, Some(Setting::Text(_)) | None) => Ok(Setting::Text(text.to_owned())),
            (None, Some(written)) => Err(Failure::usage(format!(
                "`{text}` is not a value like {}, which `{}` has on line {}",
                written.code(),
                self.name,
                self.line
            ))
            .hint(format!(
                "a value is a number, true, false or an array, never code; for text, write {}='\"{text}\"'",
                self.name
            ))),
        }
    }
}
