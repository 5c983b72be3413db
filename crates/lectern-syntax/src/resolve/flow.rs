//! Resolves blocks, branches, loops and jumps.

use std::rc::Rc;

use super::cases;
use super::names::Resolver;
use crate::ast::{self, Expr, ExprKind, Literal, Name, Pattern, StatementKind};
use crate::node::{Arm, Block, Flow, Jump, Loop, LoopKind, Node, NodeKind, Origin, Target};
use crate::{Error, Result, Span};

impl Resolver<'_> {
    fn block(&mut self, body: ast::Block, is_statement: bool) -> Result<Block> {
        self.scoped(|this| this.statements(body, is_statement))
    }

    pub fn flow_node(&mut self, flow: Flow, span: Span) -> Rc<Node> {
        Node::new(NodeKind::Flow { flow: Box::new(flow), slots: self.frame().slots, leaf: 0.into() }, span)
    }

    pub fn flow(&mut self, flow: ast::Flow, span: Span, is_statement: bool) -> Result<Rc<Node>> {
        let flow = match flow {
            // Every `${…}` is such a block.
            ast::Flow::Block(mut body) if matches!(&body[..], [only] if is_bare_value(only)) => {
                let StatementKind::Expr(only) = body.remove(0).kind else { unreachable!("it is an expression") };
                return self.node_as(only, is_statement);
            }
            ast::Flow::Block(body) => Flow::Block(self.block(body, is_statement)?),
            ast::Flow::If { branches, otherwise } => {
                let branch = |(condition, body)| Ok((self.test(condition)?, self.block(body, is_statement)?));
                let branches = branches.into_iter().map(branch).collect::<Result<_>>()?;
                Flow::If(branches, self.block(otherwise.unwrap_or_default(), is_statement)?)
            }
            ast::Flow::Switch { subject, arms } => {
                cases::check_order(&arms)?;
                let subject = self.node(subject)?;
                Flow::Switch(subject, arms.into_iter().map(|arm| self.arm(arm, is_statement)).collect::<Result<_>>()?)
            }
            ast::Flow::While { condition, body } => {
                let condition = condition.map(|condition| self.test(condition)).transpose()?;
                let (slots, body) = (self.frame().slots, self.loop_body(body)?);
                Flow::Loop(Rc::new(Loop { kind: LoopKind::While(condition), body, slots, span }))
            }
            ast::Flow::Do { body, keyword, condition } => {
                let (slots, body) = (self.frame().slots, self.loop_body(body)?);
                let kind = LoopKind::Do { condition: self.test(condition)?, until: keyword == "until" };
                Flow::Loop(Rc::new(Loop { kind, body, slots, span }))
            }
            ast::Flow::For { pattern, counter, items, body } => {
                let items = self.node(items)?;
                self.scoped(|this| this.for_loop(pattern, counter, items, body, span))?
            }
            ast::Flow::Try { body, error, handler } => {
                let body = self.block(body, is_statement)?;
                self.scoped(|this| {
                    let error = error.map(|name| this.declare(name, Origin::Caught, false));
                    Ok(Flow::Try { body, error, handler: this.block(handler, true)? })
                })?
            }
            ast::Flow::Jump { keyword, value } => {
                let jump = match keyword {
                    "return" => Jump::Return,
                    "throw" => Jump::Rethrow,
                    _ if self.frame().loops == 0 => {
                        let error = Error::new(span, format!("`{keyword}` can only be used inside a loop"));
                        return Err(error.hint("`return` leaves a function or a closure, and `exit()` the script"));
                    }
                    "break" => Jump::Break,
                    _ => Jump::Continue,
                };
                Flow::Jump(jump, value.map(|value| self.node(value)).transpose()?)
            }
        };
        Ok(self.flow_node(flow, span))
    }

    fn loop_body(&mut self, body: ast::Block) -> Result<Block> {
        self.frame().loops += 1;
        let body = self.block(body, true);
        self.frame().loops -= 1;
        body
    }

    fn for_loop(
        &mut self,
        pattern: Pattern,
        counter: Option<Name>,
        items: Rc<Node>,
        body: ast::Block,
        span: Span,
    ) -> Result<Flow> {
        let walk = self.new_slot();
        // As in Rhai and Python, all rounds share a variable that stands alone.
        let mut shared = |name: Name| {
            Target::Place(Node::new(NodeKind::Variable(self.declare(name, Origin::Item, false)), name.span))
        };
        let position = counter.map(|counter| (shared(counter), counter.span));
        let (item, start) = match pattern {
            Pattern::Name(name) => (shared(name), name.span),
            Pattern::List(_, start) => (self.declared(&pattern, Origin::Item, false), start),
        };
        let target = match position {
            Some((position, end)) => Target::List(vec![item, position], start.to(end)),
            None => item,
        };
        let kind = LoopKind::For { items, walk, target, counted: counter.is_some() };
        Ok(Flow::Loop(Rc::new(Loop { kind, slots: self.frame().slots, body: self.loop_body(body)?, span })))
    }

    fn arm(&mut self, arm: ast::Arm, is_statement: bool) -> Result<Arm> {
        Ok(Arm {
            cases: arm.cases.iter().map(cases::case).collect::<Result<_>>()?,
            has_float: arm.cases.iter().any(|case| matches!(case.kind, ExprKind::Literal(Literal::Float(_)))),
            guard: arm.guard.map(|guard| self.test(guard)).transpose()?,
            body: self.block(vec![arm.action], is_statement)?,
        })
    }
}

/// An expression that can declare nothing, and so needs no block.
fn is_bare_value(statement: &ast::Statement) -> bool {
    let is_bare = |expr: &Expr| expr.called_name() != Some("eval");
    !statement.silenced && matches!(&statement.kind, StatementKind::Expr(expr) if is_bare(expr))
}
