//! A statement must not work out a changed copy and throw it away.

use super::facts::{Called, Facts, is_method, is_place};
use super::library::Kind;
use crate::node::{Block, Call, Flow, Input, Node, NodeKind, RoutineKind, Statement};
use crate::{BinaryOp, Comparison, Error, Placement, Result};

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Taken,
    Shown,
    /// It ends the cell, and a `;` says not to show it.
    Hidden,
    Dropped,
}

pub(super) fn check(facts: &Facts) -> Result<()> {
    facts.tree.routines.iter().try_for_each(|routine| {
        let is_cell = matches!(routine.kind, RoutineKind::Cell);
        let is_shown = is_cell && facts.surroundings.placement == Placement::TopLevel;
        Search { facts, is_cell }.block(&routine.body, if is_shown { Fate::Shown } else { Fate::Taken })
    })
}

fn names_place(node: &Node) -> bool {
    let mut found = false;
    node.visit(&mut |node| found |= is_place(node));
    found
}

struct Search<'f, 't> {
    facts: &'f Facts<'t>,
    is_cell: bool,
}

impl Search<'_, '_> {
    fn block(&self, block: &Block, fate: Fate) -> Result<()> {
        for (at, statement) in block.iter().enumerate() {
            if self.facts.timed.contains(&&raw const *statement.node) {
                continue;
            }
            let fate = match fate {
                _ if at + 1 < block.len() => Fate::Dropped,
                Fate::Shown if statement.silenced => Fate::Hidden,
                fate => fate,
            };
            match (&statement.node.kind, fate) {
                (NodeKind::Call(call), Fate::Hidden | Fate::Dropped) => self.mark(call, &statement.node),
                (_, Fate::Dropped) => self.refuse_idle(statement)?,
                _ => {}
            }
            self.node(&statement.node, fate)?;
        }
        Ok(())
    }

    fn node(&self, node: &Node, fate: Fate) -> Result<()> {
        let NodeKind::Flow { flow, .. } = &node.kind else {
            for child in node.children() {
                self.node(child, Fate::Taken)?;
            }
            return Ok(());
        };
        match &**flow {
            // What is tried may be run just to see whether it fails.
            Flow::Try { handler, .. } => self.block(handler, fate),
            Flow::Loop(looped) => self.block(&looped.body, Fate::Dropped),
            Flow::Jump(_, value) => value.iter().try_for_each(|value| self.node(value, Fate::Taken)),
            flow => flow.blocks().into_iter().try_for_each(|block| self.block(block, fate)),
        }
    }

    fn mark(&self, call: &Call, node: &Node) {
        let (facts, name) = (self.facts, self.facts.callee_name(call));
        if let Some(error) = self.changes_temporary(call, node) {
            return drop(call.discarded.set(error));
        }
        let copied = match facts.called(call) {
            Called::Routine(index) => match (facts.effects[index].acts, facts.effects[index].copies) {
                (false, Some(Input::Parameter(at))) => call.positional.get(at).map(|argument| &**argument),
                _ => None,
            },
            Called::Earlier { copies: Some(Input::Parameter(at)), .. } => call.positional.get(at).map(|it| &**it),
            Called::Earlier { .. } => None,
            Called::Library(Kind::Copies | Kind::ChangesOrCopies) if !facts.is_quiet(call) => None,
            Called::Unknown if is_method(call) => Some(&*call.positional[0]),
            _ => facts.copied_argument(call),
        };
        let Some(place) = copied.and_then(|copied| self.original(copied)) else { return };
        let (place, code) = (facts.quote(place.span), facts.quote(node.span));
        let mut hint = format!("keep it: `{place} = {code};`");
        if name == "append" {
            hint += "\nor gather the items in a list, `[]`, with `push`, which is faster in a loop";
        }
        let message = format!("`{name}` gives a changed copy and leaves `{place}` as it is, so the result is lost");
        call.discarded.get_or_init(|| Error::new(node.span, message).hint(hint));
    }

    /// `m.get("a").push(1);` and `push(m.a, 1);` change a value that no variable holds.
    fn changes_temporary(&self, call: &Call, node: &Node) -> Option<Error> {
        let (facts, name) = (self.facts, self.facts.callee_name(call));
        let changed = facts.changed_place(call).filter(|_| facts.called(call) != Called::Library(Kind::Takes))?;
        let (has_steps, code) = (!changed.path().1.is_empty(), facts.quote(changed.span));
        let repair = match is_place(changed) {
            true if has_steps && !is_method(call) => format!("call it as a method: `{code}.{name}(…);`"),
            false if !has_steps => {
                format!("call `{name}` on a variable, or on an item of one, as in `m[key].{name}(…);`")
            }
            _ => return None,
        };
        Some(Error::new(node.span, format!("`{name}` gets a copy here, so its change is lost")).hint(repair))
    }

    /// The place from which a chain such as `t.dropna().round(2)` or `vstack([A, row])` starts.
    fn original<'n>(&self, mut node: &'n Node) -> Option<&'n Node> {
        while !is_place(node) {
            node = match &node.kind {
                NodeKind::Call(call) => self.facts.copied_argument(call)?,
                NodeKind::List(items) => items.first()?,
                NodeKind::Binary(_, [left, _]) => left,
                _ => return None,
            };
        }
        Some(node)
    }

    /// Refuses `w - 0.1 * g;` and `x == 3;`, and the `1` of `if n == 0 { 1 }` where a function goes on after it.
    fn refuse_idle(&self, Statement { node, silenced, .. }: &Statement) -> Result<()> {
        let is_meant_as_result = !self.is_cell && !silenced;
        let is_idle = match node.kind {
            NodeKind::Binary(..) | NodeKind::Unary(..) => is_meant_as_result || names_place(node),
            NodeKind::Unit | NodeKind::Assign(_) | NodeKind::Flow { .. } => false,
            _ => is_meant_as_result,
        };
        if !is_idle || self.may_act(node) {
            return Ok(());
        }
        let code = self.facts.quote(node.span);
        let repair = match (&node.kind, self.original(node)) {
            (NodeKind::Binary(BinaryOp::Compare(Comparison::Equal), [left, right]), _) if is_place(left) => {
                format!(
                    "`==` compares; to assign, write `{} = {};`",
                    self.facts.quote(left.span),
                    self.facts.quote(right.span)
                )
            }
            _ if is_meant_as_result => {
                format!("only a function's last statement gives its value: write `return {code};`")
            }
            (NodeKind::Binary(BinaryOp::Compare(_), _), _) => format!("to check it, write `assert({code});`"),
            (_, Some(place)) => format!("keep it: `{} = {code};`", self.facts.quote(place.span)),
            (_, None) => format!("keep it with `let`, or show it with `print({code});`"),
        };
        Err(Error::new(node.span, "this changes nothing, and its value is lost").hint(repair))
    }

    fn may_act(&self, node: &Node) -> bool {
        let mut acts = false;
        node.visit(&mut |node| {
            acts |= match &node.kind {
                NodeKind::Call(call) => !self.facts.is_quiet(call) || self.facts.changed_place(call).is_some(),
                NodeKind::Assign(_) | NodeKind::Flow { .. } | NodeKind::Throw(_) | NodeKind::Eval { .. } => true,
                _ => false,
            }
        });
        acts
    }
}
