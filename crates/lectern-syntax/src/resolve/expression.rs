//! Resolves expressions.

use std::cell::OnceCell;
use std::rc::Rc;

use super::names::{Resolver, module_key};
use crate::ast::{Argument, Expr, ExprKind, Link, Literal, Name};
use crate::node::{Call, Callee, Home, Named, Node, NodeKind, RoutineKind, Step, StepKind, Variable};
use crate::{Result, Span};

impl Resolver<'_> {
    pub fn node(&mut self, expr: Expr) -> Result<Rc<Node>> {
        self.node_as(expr, false)
    }

    pub fn test(&mut self, condition: Expr) -> Result<Rc<Node>> {
        let span = condition.span;
        Ok(Node::new(NodeKind::Test(self.node(condition)?), span))
    }

    /// `is_statement` says that its value is not asked for.
    pub fn node_as(&mut self, Expr { kind, span }: Expr, is_statement: bool) -> Result<Rc<Node>> {
        let mut kind = match kind {
            ExprKind::Literal(literal) => self.literal(literal),
            ExprKind::Template(parts) => {
                let part = |(expr, format): (Expr, Option<Name>)| {
                    Ok((self.node(expr)?, format.map(|format| (format.text.to_owned(), format.span))))
                };
                NodeKind::Template(parts.into_iter().map(part).collect::<Result<_>>()?)
            }
            ExprKind::List(items) => {
                NodeKind::List(items.into_iter().map(|item| self.node(item)).collect::<Result<_>>()?)
            }
            ExprKind::Map(entries) => NodeKind::Map(
                entries.into_iter().map(|(key, value)| Ok((key, self.node(value)?))).collect::<Result<_>>()?,
            ),
            ExprKind::This => {
                self.frames.iter_mut().rev().skip(1).for_each(|outer| outer.encloses_this = true);
                self.frame().uses_this = true;
                NodeKind::This
            }
            ExprKind::Path(modules, name) => match self.module(&modules) {
                Some(module) => NodeKind::Member(module, self.name_id(name.text)),
                None => NodeKind::Variable(self.variable(&modules, name)),
            },
            ExprKind::Unary(op, operand) => NodeKind::Unary(op, self.node(*operand)?),
            ExprKind::Binary(op, operands) => NodeKind::Binary(op, self.pair(*operands)?),
            ExprKind::Logic(op, operands) => NodeKind::Logic(op, self.pair(*operands)?),
            ExprKind::Access { base, link, optional } => self.access(*base, link, optional, span)?,
            ExprKind::Call { callee, arguments, shares_scope } => self.plain_call(*callee, arguments, shares_scope)?,
            ExprKind::Closure(parameters, body) => {
                NodeKind::Closure(self.routine(RoutineKind::Closure, parameters, vec![*body], span)?)
            }
            ExprKind::Throw(value) => NodeKind::Throw(self.node(*value)?),
            ExprKind::Flow(flow) => return self.flow(*flow, span, is_statement),
        };
        if let NodeKind::Call(call) = &mut kind {
            call.is_statement = is_statement;
        }
        Ok(Node::new(kind, span))
    }

    fn literal(&mut self, literal: Literal) -> NodeKind {
        match literal {
            Literal::Unit => NodeKind::Unit,
            Literal::Bool(truth) => NodeKind::Bool(truth),
            Literal::Int(whole) => NodeKind::Int(whole),
            Literal::Float(float) => NodeKind::Float(float),
            text => {
                self.tree.literals.push(text);
                NodeKind::Text(self.tree.literals.len() - 1)
            }
        }
    }

    fn pair(&mut self, [left, right]: [Expr; 2]) -> Result<[Rc<Node>; 2]> {
        Ok([self.node(left)?, self.node(right)?])
    }

    /// The imported module that a path leads through, if any.
    fn module(&mut self, modules: &[Name]) -> Option<Rc<Node>> {
        let (first, inner) = modules.split_first().filter(|(first, _)| first.text != "global")?;
        let root = Node::new(NodeKind::Variable(self.resolve(&module_key(first.text))), first.span);
        Some(inner.iter().fold(root, |outer, name| {
            Node::new(NodeKind::Member(outer, self.name_id(&module_key(name.text))), first.span.to(name.span))
        }))
    }

    fn variable(&mut self, modules: &[Name], name: Name) -> Variable {
        match modules {
            [] => self.resolve(name.text),
            _ => Variable { name: self.name_id(name.text), home: Home::Global, constant: true, by_name: false },
        }
    }

    fn access(&mut self, base: Expr, link: Link, optional: bool, span: Span) -> Result<NodeKind> {
        let base = self.node(base)?;
        let (kind, span) = match link {
            Link::Method(name, arguments) => {
                let callee = Callee::Method { name: self.name_id(name.text), optional };
                return self.call(callee, name.span, vec![base], arguments);
            }
            Link::Property(name) => (StepKind::Property(self.name_id(name.text)), name.span),
            Link::Index(keys) => {
                let keys: Result<_> = keys.into_iter().map(|key| key.try_map(|expr| self.node(expr))).collect();
                (StepKind::Index(keys?), span)
            }
        };
        let (root, mut steps) = match &base.kind {
            NodeKind::Access(root, steps) => (root.clone(), steps.clone()),
            _ => (base, Vec::new()),
        };
        steps.push(Step { kind, optional, span });
        Ok(NodeKind::Access(root, steps))
    }

    fn plain_call(&mut self, callee: Expr, mut arguments: Vec<Argument>, shares_scope: bool) -> Result<NodeKind> {
        let span = callee.span;
        let callee = match &callee.kind {
            ExprKind::Path(modules, name) => match self.module(modules) {
                Some(module) => Callee::Member(module, self.name_id(name.text)),
                None if name.text == "eval" && arguments.len() == 1 => {
                    let (code, visible) = (self.node(arguments.remove(0).value)?, self.visible());
                    self.after_eval();
                    let global_level = self.is_outermost() && !self.is_nested();
                    return Ok(NodeKind::Eval { code, visible, global_level, in_function: self.in_function() });
                }
                None => {
                    let visible = (shares_scope || name.text == "is_def_var").then(|| self.visible());
                    Callee::Function { name: self.variable(modules, *name), visible }
                }
            },
            _ => Callee::Value(self.node(callee)?),
        };
        self.call(callee, span, Vec::new(), arguments)
    }

    fn call(
        &mut self,
        callee: Callee,
        callee_span: Span,
        mut positional: Vec<Rc<Node>>,
        arguments: Vec<Argument>,
    ) -> Result<NodeKind> {
        let mut named = Vec::new();
        for Argument { name, value } in arguments {
            let value = self.node(value)?;
            match name {
                Some(name) => named.push(Named { name: name.text.to_owned(), name_span: name.span, value }),
                None => positional.push(value),
            }
        }
        let (lost, discarded) = (OnceCell::new(), OnceCell::new());
        let call = Call { callee, callee_span, positional, named, is_statement: false, lost, discarded };
        Ok(NodeKind::Call(Box::new(call)))
    }
}
