//! Declarations and assignments.

use super::Lowering;
use crate::ast::{Expr, ExprKind, Pattern};
use crate::node::{Assignment, Node, NodeKind, Target};
use crate::{BinaryOp, Error, Result, Span};

impl Lowering<'_> {
    pub(super) fn assign(&mut self, target: Expr, op: Option<BinaryOp>, value: Expr, span: Span) -> Result<Node> {
        let value = self.node(value)?;
        Ok(assignment(self.target(target, op)?, op, value, span))
    }

    pub(super) fn declaration(&mut self, pattern: &Pattern, constant: bool, value: Node, span: Span) -> Node {
        assignment(self.declared_target(pattern, constant), None, value, span)
    }

    fn declared_target(&mut self, pattern: &Pattern, constant: bool) -> Target {
        match pattern {
            Pattern::List(items, span) => {
                Target::List(items.iter().map(|item| self.declared_target(item, constant)).collect(), *span)
            }
            Pattern::Name(name) => {
                let name = self.name_id(name.text);
                let replaces = self.scopes.declare(name, constant);
                if self.scopes.at_global_level() {
                    Target::Global { name, constant }
                } else {
                    Target::Local { name, replaces }
                }
            }
        }
    }

    fn target(&mut self, target: Expr, op: Option<BinaryOp>) -> Result<Target> {
        let (span, is_call) = (target.span, target.called_name().is_some());
        let place = match target.kind {
            ExprKind::List(items) if op.is_none() => {
                let targets: Result<_> = items.into_iter().map(|item| self.target(item, None)).collect();
                return Ok(Target::List(targets?, span));
            }
            _ => self.node(target)?,
        };
        if matches!(place.path(), (Node { kind: NodeKind::Variable(_) | NodeKind::This, .. }, _)) {
            return Ok(Target::Place(place));
        }
        Err(Error::new(span, "this cannot be assigned to").hint(match is_call {
            true => "index with square brackets, as in `X[0, 1] = 5`, and define a function with `fn f(x) { … }`",
            false => "assign to a variable, or to an item or property of one; `==` compares",
        }))
    }
}

fn assignment(target: Target, op: Option<BinaryOp>, value: Node, span: Span) -> Node {
    Node::new(NodeKind::Assign(Box::new(Assignment { target, op, value })), span)
}
