//! Sums up what a call of each routine may do.

use std::collections::HashSet;
use std::rc::Rc;

use super::facts::{Called, Facts, root_local, visit};
use super::library::Kind;
use crate::node::{Block, Effects, Flow, Home, Input, Jump, Node, NodeKind, Origin, Routine, Variable};

pub(super) fn of_routines(facts: &Facts) -> Vec<Effects> {
    let mut callers = vec![Vec::new(); facts.tree.routines.len()];
    let own =
        |(index, routine): (usize, &Rc<Routine>)| own_effects(facts, routine, |callee| callers[callee].push(index));
    let mut effects: Vec<_> = facts.tree.routines.iter().enumerate().map(own).collect();
    let mut pending: Vec<_> =
        (0..effects.len()).filter(|&index| effects[index].acts || !effects[index].changes.is_empty()).collect();
    while let Some(callee) = pending.pop() {
        for caller in std::mem::take(&mut callers[callee]) {
            effects[caller].acts = true;
            pending.push(caller);
        }
    }
    effects
}

/// Leaves out the effects of the routines that it `calls`.
fn own_effects(facts: &Facts, routine: &Routine, mut calls: impl FnMut(usize)) -> Effects {
    let (mut effects, mut results) = (Effects::default(), Vec::new());
    last_values(&routine.body, &mut results);
    visit(routine, &mut |node| match &node.kind {
        NodeKind::Assign(assignment) => {
            for place in assignment.target.places() {
                note_change(facts, place, place.path().1.len().checked_sub(1), &mut effects);
            }
        }
        NodeKind::Call(call) => {
            match facts.routines_run(call) {
                Some(routines) => routines.into_iter().for_each(&mut calls),
                None => effects.acts = true,
            }
            if let Some(place) = facts.changed_place(call) {
                note_change(facts, place, Some(place.path().1.len()), &mut effects);
            }
        }
        NodeKind::Throw(_) | NodeKind::Import(_) | NodeKind::Eval { .. } => effects.acts = true,
        NodeKind::Flow { flow, .. } => match &**flow {
            Flow::Jump(Jump::Rethrow, _) => effects.acts = true,
            Flow::Jump(Jump::Return | Jump::Break, Some(value)) => results.push(value),
            _ => {}
        },
        _ => {}
    });
    effects.changes.sort_unstable();
    effects.changes.dedup();
    let is_nothing = |result: &Node| match &result.kind {
        NodeKind::Call(call) => match facts.called(call) {
            Called::Routine(callee) => std::ptr::eq(&*facts.tree.routines[callee], routine),
            called => called == Called::Library(Kind::Changes) || facts.callee_name(call) == "print",
        },
        kind => matches!(kind, NodeKind::Unit | NodeKind::Assign(_)),
    };
    results.retain(|result| !is_nothing(result));
    effects.gives_value = !results.is_empty();
    effects.copies = copied_input(facts, routine, results, &effects.changes);
    effects
}

/// `depth` counts the steps to the value whose contents change. It is `None` where a whole variable is set.
fn note_change(facts: &Facts, place: &Node, depth: Option<usize>, effects: &mut Effects) {
    match (&place.path().0.kind, depth) {
        (NodeKind::This, _) => effects.changes.push(Input::This),
        (&NodeKind::Variable(Variable { home: Home::Local { id, slot }, by_name: false, .. }), _) => match depth {
            Some(0) if facts.tree.locals[id].origin == Origin::Parameter && facts.bindings[id].is_empty() => {
                effects.changes.push(Input::Parameter(slot));
            }
            Some(depth) => effects.acts |= !facts.holds_no_handle(id, depth),
            None => {}
        },
        _ => effects.acts = true,
    }
}

/// The expressions that may give a block its value.
fn last_values<'t>(block: &'t Block, values: &mut Vec<&'t Node>) {
    let Some(last) = block.last() else { return };
    let NodeKind::Flow { flow, .. } = &last.node.kind else { return values.push(&last.node) };
    if !matches!(**flow, Flow::Loop(_)) {
        flow.blocks().into_iter().for_each(|body| last_values(body, values));
    }
}

/// The first input that reaches one of the `results` changed, as `w` does in `w - 0.1 * g` but not in `norm(w)`.
fn copied_input<'t>(facts: &Facts<'t>, routine: &Routine, results: Vec<&'t Node>, changes: &[Input]) -> Option<Input> {
    let mut assigned = HashSet::new();
    visit(routine, &mut |node| {
        if let NodeKind::Assign(assignment) = &node.kind {
            assigned.extend(assignment.target.places().into_iter().filter_map(|place| root_local(place)));
        }
    });
    let (mut inputs, mut followed) = (Vec::new(), HashSet::new());
    let mut pending: Vec<_> = results.into_iter().map(|result| (result, false)).collect();
    while let Some((node, is_changed)) = pending.pop() {
        match &node.kind {
            NodeKind::This if is_changed => inputs.push(Input::This),
            &NodeKind::Variable(Variable { home: Home::Local { id, slot }, .. }) => {
                let is_changed = is_changed || assigned.contains(&id);
                if facts.tree.locals[id].origin != Origin::Parameter {
                    let bindings = followed.insert(id).then(|| &facts.bindings[id]).into_iter().flatten();
                    pending.extend(bindings.filter(|bound| !bound.is_part).map(|bound| (bound.value, is_changed)));
                } else if is_changed || changes.binary_search(&Input::Parameter(slot)).is_ok() {
                    inputs.push(Input::Parameter(slot));
                }
            }
            NodeKind::Binary(..) | NodeKind::Unary(..) => {
                pending.extend(node.children().into_iter().map(|operand| (&**operand, true)));
            }
            NodeKind::List(items) => pending.extend(items.iter().map(|item| (&**item, is_changed))),
            NodeKind::Call(call) => pending.extend(facts.copied_argument(call).map(|argument| (argument, true))),
            _ => {}
        }
    }
    inputs.into_iter().min()
}
