//! Resolves routines, declarations and assignments.

use std::rc::Rc;

use super::names::{Frame, Resolver, module_key};
use crate::ast::{self, Definition, Expr, ExprKind, Name, Pattern, StatementKind};
use crate::node::{
    Assignment, Block, Flow, Node, NodeKind, Origin, Parameter, Routine, RoutineKind, Statement, Target,
};
use crate::{BinaryOp, Error, Result, Span};

impl Resolver<'_> {
    /// Adds a routine to the tree, and gives its index.
    pub fn routine(
        &mut self,
        kind: RoutineKind,
        parameters: Vec<ast::Parameter>,
        body: ast::Block,
        span: Span,
    ) -> Result<usize> {
        self.frames.push(Frame::default());
        self.frame().is_fn = matches!(kind, RoutineKind::Fn { .. });
        let (parameters, body) = match kind {
            RoutineKind::Cell => (Vec::new(), self.statements(body, false)?),
            _ => self.scoped(|this| Ok((this.parameters(parameters)?, this.statements(body, false)?)))?,
        };
        let Frame { captures, uses_this, encloses_this, .. } = self.frames.pop().expect("it is open");
        self.tree.routines.push(Rc::new(Routine { kind, parameters, body, captures, uses_this, encloses_this, span }));
        Ok(self.tree.routines.len() - 1)
    }

    /// A default sees the parameters before it, and leaves the slots of all alone.
    fn parameters(&mut self, parameters: Vec<ast::Parameter>) -> Result<Vec<Parameter>> {
        let count = parameters.len();
        let resolve = |(slot, ast::Parameter { name, default })| {
            self.frame().slots = count;
            // It is a block of its own, for Rhai to run when a call leaves it out.
            let default = default.map(|default| self.node(default)).transpose()?.map(|node| {
                let span = node.span;
                self.flow_node(Flow::Block(vec![Statement { node, slots: count, silenced: false }]), span)
            });
            self.frame().slots = slot;
            Ok(Parameter { variable: self.declare(name, Origin::Parameter, false), default })
        };
        parameters.into_iter().enumerate().map(resolve).collect()
    }

    /// `is_statement` says that the value of the last is not asked for.
    pub fn statements(&mut self, statements: ast::Block, is_statement: bool) -> Result<Block> {
        let (mut block, mut left) = (Vec::new(), statements.len());
        for ast::Statement { kind, span, silenced } in statements {
            left -= 1;
            let slots = self.frame().slots;
            let node = self.statement(kind, span, is_statement || silenced || left > 0)?;
            block.extend(node.map(|node| Statement { node, slots, silenced }));
        }
        Ok(block)
    }

    fn statement(&mut self, kind: StatementKind, span: Span, is_statement: bool) -> Result<Option<Rc<Node>>> {
        Ok(Some(match kind {
            StatementKind::Expr(expr) => self.node_as(expr, is_statement)?,
            StatementKind::Assign { target, op, value } => {
                let value = self.node(value)?;
                Assignment::node(self.target(target, op)?, op, value, span)
            }
            StatementKind::Let { pattern, value, constant, exported } => {
                let names: Vec<_> = pattern.names().iter().map(|name| self.name_id(name.text)).collect();
                if exported {
                    self.tree.exports.extend(names.iter().map(|&name| (name, self.tree.names[name].clone())));
                }
                if self.is_outermost() {
                    self.declaring = names;
                }
                let value = value.map_or(Ok(Node::new(NodeKind::Unit, span)), |value| self.node(value))?;
                if self.is_outermost() {
                    self.declaring.clear();
                }
                Assignment::node(self.declared(&pattern, Origin::Let, constant), None, value, span)
            }
            StatementKind::Import { path, alias } => {
                let module = Node::new(NodeKind::Import(self.node(path)?), span);
                let key = module_key(alias.map_or("", |alias| alias.text));
                let alias = self.declare(Name { text: &key, span }, Origin::Let, true);
                Assignment::node(Target::Declare(alias), None, module, span)
            }
            StatementKind::Export { name, alias } => {
                let variable = self.resolve(name.text);
                self.tree.exports.push((variable.name, alias.text.to_owned()));
                // Reading it reports a misspelt name here, and not in the file that imports it.
                let steps = [Node::new(NodeKind::Variable(variable), name.span), Node::new(NodeKind::Unit, span)];
                self.flow_node(Flow::Block(steps.map(|node| Statement { node, slots: 0, silenced: true }).into()), span)
            }
            StatementKind::Function(definition) => return self.definition(*definition).map(|()| None),
        }))
    }

    fn definition(&mut self, Definition { name, receiver_type, parameters, body, private }: Definition) -> Result<()> {
        let id = self.name_id(name.text);
        let index = self.routine(RoutineKind::Fn { name: id, receiver_type, private }, parameters, body, name.span)?;
        let is_twin = |other: &Rc<Routine>| {
            matches!(other.kind, RoutineKind::Fn { name, .. } if name == id)
                && other.overlaps(&self.tree.routines[index])
        };
        if self.tree.routines[..index].iter().any(is_twin) {
            let message = format!("this cell defines `{}` twice, for as many arguments", name.text);
            return Err(Error::new(name.span, message).hint("rename one, or delete it"));
        }
        Ok(())
    }

    pub fn declared(&mut self, pattern: &Pattern, origin: Origin, constant: bool) -> Target {
        match pattern {
            Pattern::Name(name) => Target::Declare(self.declare(*name, origin, constant)),
            Pattern::List(items, span) => {
                Target::List(items.iter().map(|item| self.declared(item, origin, constant)).collect(), *span)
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
        if matches!(place.path().0.kind, NodeKind::Variable(_) | NodeKind::This) {
            return Ok(Target::Place(place));
        }
        Err(Error::new(span, "this cannot be assigned to").hint(match is_call {
            true => "index with square brackets, as in `X[0, 1] = 5`, and define a function with `fn f(x) { … }`",
            false => "assign to a variable, or to an item or property of one; `==` compares",
        }))
    }
}
