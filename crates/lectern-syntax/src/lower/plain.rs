//! Statements that jump nowhere. A run of them is one site, since a visit from Rhai costs more than most of them do.

use super::{Lowering, module_key};
use crate::ast::{Block, Expr, ExprKind, Flow, Literal, Name, Pattern, Statement, StatementKind};
use crate::node::{Node, NodeKind};
use crate::{Result, Span};

pub(super) fn is_plain(statement: &Statement) -> bool {
    match &statement.kind {
        StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => is_plain_flow(flow),
        kind => !matches!(kind, StatementKind::Function(_)),
    }
}

pub(super) fn is_plain_flow(flow: &Flow) -> bool {
    match flow {
        Flow::Block(body) => body.iter().all(is_plain),
        Flow::If { branches, otherwise } => {
            branches.iter().map(|branch| &branch.1).chain(otherwise).flatten().all(is_plain)
        }
        Flow::While { condition: Some(_), body, jumps: false } => body.iter().all(is_plain),
        Flow::For { pattern: Pattern::Name(_), counter: None, items, body, jumps: false } => {
            matches!(items.kind, ExprKind::Binary(op, _) if op.is_range()) && body.iter().all(is_plain)
        }
        _ => false,
    }
}

impl Lowering<'_> {
    pub(super) fn plain_statements(&mut self, statements: Block, span: Span) -> Result<Node> {
        let mut nodes = statements.into_iter().map(|statement| self.plain(statement)).collect::<Result<Vec<_>>>()?;
        Ok(if nodes.len() == 1 { nodes.remove(0) } else { Node::new(NodeKind::Sequence(nodes), span) })
    }

    fn plain(&mut self, Statement { kind, span, .. }: Statement) -> Result<Node> {
        match kind {
            StatementKind::Expr(expr) => self.node(expr),
            StatementKind::Assign { target, op, value } => self.assign(target, op, value, span),
            StatementKind::Let { pattern, value, constant, exported } => {
                for name in pattern.names().into_iter().filter(|_| exported) {
                    self.export(name, name);
                }
                let value = self.node(value.unwrap_or(Expr::new(ExprKind::Literal(Literal::Unit), span)))?;
                Ok(self.declaration(&pattern, constant, value, span))
            }
            StatementKind::Import { path, alias } => {
                let module = Node::new(NodeKind::Import(Box::new(self.node(path)?)), span);
                let key = module_key(alias.map_or("", |alias| alias.text));
                Ok(self.declaration(&Pattern::Name(Name { text: &key, span }), true, module, span))
            }
            StatementKind::Export { name, alias } => {
                self.export(name, alias);
                // Reading it reports a misspelt name here, and not in the file that imports it.
                let read = self.node(Expr::new(ExprKind::Path(Vec::new(), name), name.span))?;
                Ok(Node::new(NodeKind::Sequence(vec![read, Node::new(NodeKind::Sequence(Vec::new()), span)]), span))
            }
            StatementKind::Function(_) => unreachable!("the statement is plain"),
        }
    }

    fn export(&mut self, name: Name, alias: Name) {
        let name = self.name_id(name.text);
        self.out.exports.push((name, alias.text.to_owned()));
    }

    fn plain_block(&mut self, body: Block, span: Span) -> Result<Node> {
        let evals = self.scopes.evals;
        self.scopes.open_block();
        let node = self.plain_statements(body, span)?;
        let declares = self.scopes.close_block() || self.scopes.evals > evals;
        Ok(if declares { Node::new(NodeKind::Block(node.into()), span) } else { node })
    }

    pub(super) fn plain_flow(&mut self, flow: Flow, span: Span) -> Result<Node> {
        match flow {
            Flow::Block(body) => self.plain_block(body, span),
            Flow::If { branches, otherwise } => {
                let branch = |(condition, body)| Ok([self.node(condition)?, self.plain_block(body, span)?]);
                let branches = branches.into_iter().map(branch).collect::<Result<_>>()?;
                Ok(Node::new(
                    NodeKind::If(branches, self.plain_block(otherwise.unwrap_or_default(), span)?.into()),
                    span,
                ))
            }
            Flow::While { condition: Some(condition), body, .. } => {
                Ok(Node::new(NodeKind::While([self.node(condition)?, self.plain_block(body, span)?].into()), span))
            }
            Flow::For { pattern: Pattern::Name(name), items, body, .. } => {
                let (range, name) = (self.node(items)?, self.name_id(name.text));
                self.scopes.open_block();
                self.scopes.declare(name, false);
                let count = Node::new(NodeKind::Count(name, [range, self.plain_block(body, span)?].into()), span);
                self.scopes.close_block();
                Ok(Node::new(NodeKind::Block(count.into()), span))
            }
            _ => unreachable!("the flow is plain"),
        }
    }
}
