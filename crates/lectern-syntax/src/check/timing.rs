//! Finds the statements that are run only to see how long they take.

use std::collections::HashSet;

use super::facts::{Facts, visit};
use crate::node::{Block, Flow, Node, NodeKind, Step, StepKind};

/// Those that lead up to a reading of the clock, where none since the last reading keeps or shows anything.
pub(super) fn timed_statements(facts: &Facts) -> HashSet<*const Node> {
    let mut timed = HashSet::new();
    if !facts.tree.names.iter().any(|name| is_clock(name)) {
        return timed;
    }
    let mut search = |block: &Block| {
        let stretches = block.split_inclusive(|statement| reads_clock(facts, &statement.node));
        for (last, before) in stretches.filter_map(<[_]>::split_last) {
            if reads_clock(facts, &last.node) && before.iter().all(|statement| is_idle(facts, &statement.node)) {
                timed.extend(before.iter().map(|statement| &raw const *statement.node));
            }
        }
    };
    for routine in &facts.tree.routines {
        search(&routine.body);
        visit(routine, &mut |node| {
            if let NodeKind::Flow { flow, .. } = &node.kind {
                flow.blocks().into_iter().for_each(&mut search);
            }
        });
    }
    timed
}

fn is_clock(name: &str) -> bool {
    matches!(name, "timestamp" | "elapsed")
}

fn reads_clock(facts: &Facts, statement: &Node) -> bool {
    let asks = |step: &Step| matches!(step.kind, StepKind::Property(name) if is_clock(facts.name(name)));
    let mut reads = false;
    statement.visit(&mut |node| {
        reads |= node.path().1.iter().any(asks)
            || matches!(&node.kind, NodeKind::Call(call) if is_clock(facts.callee_name(call)));
    });
    reads
}

fn is_idle(facts: &Facts, statement: &Node) -> bool {
    match &statement.kind {
        NodeKind::Assign(assignment) => assignment.target.places().is_empty(),
        NodeKind::Call(call) => !matches!(facts.callee_name(call), "print" | "append"),
        NodeKind::Flow { flow, .. } => {
            !matches!(**flow, Flow::Jump(..))
                && flow.blocks().into_iter().flatten().all(|statement| is_idle(facts, &statement.node))
        }
        _ => true,
    }
}
