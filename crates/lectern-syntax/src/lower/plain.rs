//! Statements that declare nothing and jump nowhere. A run of them is one site, which saves Rhai a visit to each.

use super::Lowering;
use crate::ast::{Block, Expr, ExprKind, Flow, Statement, StatementKind};
use crate::node::{Node, NodeKind};
use crate::{Result, Span};

pub(super) fn is_plain(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => is_plain_flow(flow),
        StatementKind::Expr(expr) => expr.called_name() != Some("eval"),
        kind => matches!(kind, StatementKind::Assign { .. }),
    }
}

pub(super) fn is_plain_flow(flow: &Flow) -> bool {
    match flow {
        Flow::Block(body) => body.iter().all(is_plain),
        Flow::If { branches, otherwise } => {
            branches.iter().map(|branch| &branch.1).chain(otherwise).flatten().all(is_plain)
        }
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn plain_statements(&mut self, statements: Block, span: Span) -> Result<Node> {
        let node = |statement: Statement| match statement.kind {
            StatementKind::Expr(expr) => self.node(expr),
            StatementKind::Assign { target, op, value } => self.assign(target, op, value, statement.span),
            _ => unreachable!("the statements are plain"),
        };
        let mut nodes = statements.into_iter().map(node).collect::<Result<Vec<_>>>()?;
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::new(NodeKind::Sequence(nodes), span) })
    }

    pub(super) fn plain_flow(&mut self, flow: Flow, span: Span) -> Result<Node> {
        match flow {
            Flow::Block(body) => self.plain_statements(body, span),
            Flow::If { branches, otherwise } => {
                let branch = |(condition, body)| Ok([self.node(condition)?, self.plain_statements(body, span)?]);
                let branches = branches.into_iter().map(branch).collect::<Result<_>>()?;
                Ok(Node::new(
                    NodeKind::If(branches, self.plain_statements(otherwise.unwrap_or_default(), span)?.into()),
                    span,
                ))
            }
            _ => unreachable!("the flow is plain"),
        }
    }
}
