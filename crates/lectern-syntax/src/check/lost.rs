//! A change to a copy must reach a result or an effect, since it never reaches the original.

use std::collections::HashSet;

use super::facts::{Facts, is_place};
use super::flow::{self, Change, Manner};
use crate::node::{Loop, LoopKind, Node, NodeKind, Origin, RoutineKind, Target};
use crate::{BinaryOp, Error, Result, Span};

pub(super) fn check(facts: &Facts) -> Result<()> {
    let changes = flow::changes(facts);
    let worked_on: HashSet<_> = changes.iter().filter(|change| change.1).map(|change| change.0.local).collect();
    for (change, _) in changes.iter().filter(|change| !change.1) {
        let error = match facts.tree.locals[change.local].origin {
            Origin::Parameter => Some(of_parameter(facts, change)),
            Origin::Item => change.looped.map(|looped| of_item(facts, change, looped)),
            // In Python too, neither a new value nor a running count goes back to where the first came from.
            Origin::Let if change.manner == Manner::Replaces => None,
            Origin::Let if change.manner == Manner::Updates && worked_on.contains(&change.local) => None,
            Origin::Let => of_alias(facts, change),
            Origin::Caught => None,
        };
        match (error, change.manner) {
            (Some(error), Manner::Replaces | Manner::Updates) => return Err(error),
            (Some(error), _) if !change.is_in_try => drop(change.mark.set(error)),
            _ => {}
        }
    }
    Ok(())
}

fn name<'t>(facts: &Facts<'t>, change: &Change) -> &'t str {
    facts.name(facts.tree.locals[change.local].name)
}

fn lost(facts: &Facts, change: &Change, original: &str, repair: String) -> Error {
    let message = format!("`{}` is a copy of {original}, so this change is lost", name(facts, change));
    Error::new(change.span, message).hint(repair)
}

/// The statement as it would be if it changed `original`.
fn redirected(facts: &Facts, change: &Change, original: &str) -> String {
    let root = change.place.path().0.span;
    let before = facts.quote(Span::new(change.span.start, root.start));
    format!("{before}{original}{}", facts.quote(Span::new(root.end, change.span.end)))
}

fn of_parameter(facts: &Facts, change: &Change) -> Error {
    let (routine, name) = (&facts.tree.routines[change.routine], name(facts, change));
    let mut repair = match routine.kind {
        RoutineKind::Fn { name: function, .. } => {
            let names = routine.parameters.iter().take(8).map(|parameter| facts.name(parameter.variable.name));
            let more = (routine.parameters.len() > 8).then_some("…");
            let call = format!("{}({})", facts.name(function), names.chain(more).collect::<Vec<_>>().join(", "));
            match facts.effects[change.routine].gives_value {
                true => format!("return it too, as in `[result, {name}]`, and call `[result, {name}] = {call};`"),
                false => format!("end the function with `{name}` to return it, and call `{name} = {call};`"),
            }
        }
        _ => format!("end the closure with `{name}` to return it, and keep what the call gives"),
    };
    if matches!(change.manner, Manner::Inside | Manner::Method) {
        repair += "\nor pass an `object(#{…})`, whose fields a function can change";
    }
    lost(facts, change, "the argument", repair)
}

fn of_item(facts: &Facts, change: &Change, looped: &Loop) -> Error {
    let LoopKind::For { items, target, .. } = &looped.kind else { unreachable!("only `for` has items") };
    let name = name(facts, change);
    let counts = match &items.kind {
        NodeKind::Call(call) => facts.callee_name(call) == "range",
        kind => matches!(kind, NodeKind::Binary(BinaryOp::Range | BinaryOp::RangeInclusive, _)),
    };
    let repair = if counts {
        format!("`for` sets `{name}` afresh in each round: delete this, or count with `while`")
    } else if is_place(items) && matches!(target, Target::Place(_)) {
        let (items, at) = (facts.quote(items.span), if name == "i" { "k" } else { "i" });
        let statement = redirected(facts, change, &format!("{items}[{at}]"));
        format!("index the original: `for [{at}, {name}] in enumerate({items}) {{ {statement}; }}`")
    } else {
        format!("change the original by its name or its index, or push each new `{name}` to a list")
    };
    lost(facts, change, "the loop's item", repair)
}

fn of_alias(facts: &Facts, change: &Change) -> Option<Error> {
    let [binding] = facts.bindings[change.local][..] else { return None };
    let source: &Node = Some(binding.value).filter(|value| is_place(value))?;
    let (original, name) = (facts.quote(source.span), name(facts, change));
    Some(match binding.is_part {
        true => lost(facts, change, &format!("an item of `{original}`"), format!("index `{original}` itself")),
        false => {
            let statement = redirected(facts, change, original);
            let repair = format!("change the original, `{statement};`, or store the copy: `{original} = {name};`");
            lost(facts, change, &format!("`{original}`"), repair)
        }
    })
}
