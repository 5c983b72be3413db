//! Turns an expression into the node of a site.

use super::plain::is_plain_flow;
use super::{Lowering, module_key, rhai_name};
use crate::ast::{Argument, Expr, ExprKind, Flow, Link, Literal, Name, Statement};
use crate::node::{Call, Callee, Home, Named, Node, NodeKind, Step, StepKind, Variable};
use crate::{Result, Span};

/// The parameter that follows a closure's captured variables. No script can spell it.
const ANCHOR: &str = "||";

impl Lowering<'_> {
    pub(super) fn node(&mut self, expr: Expr) -> Result<Node> {
        let span = expr.span;
        let kind = match expr.kind {
            ExprKind::Literal(Literal::Int(whole)) => NodeKind::Int(whole),
            ExprKind::Literal(Literal::Float(float)) => NodeKind::Float(float),
            ExprKind::Literal(literal) => {
                self.out.literals.push(literal);
                NodeKind::Literal(self.out.literals.len() - 1)
            }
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
                self.scopes.frame().uses_this = true;
                NodeKind::This
            }
            ExprKind::Path(modules, name) => match self.module(&modules) {
                Some(module) => NodeKind::Member(Box::new(module), self.name_id(name.text)),
                None => NodeKind::Variable(self.variable(&modules, name)),
            },
            ExprKind::Unary(op, operand) => NodeKind::Unary(op, Box::new(self.node(*operand)?)),
            ExprKind::Binary(op, operands) => NodeKind::Binary(op, self.pair(*operands)?),
            ExprKind::Logic(op, operands) => NodeKind::Logic(op, self.pair(*operands)?),
            ExprKind::Access { base, link, optional } => self.access(*base, link, optional, span)?,
            ExprKind::Call { callee, arguments, shares_scope } => self.plain_call(*callee, arguments, shares_scope)?,
            ExprKind::Closure(parameters, body) => self.closure(&parameters, *body)?,
            ExprKind::Throw(value) => NodeKind::Throw(Box::new(self.node(*value)?)),
            ExprKind::Flow(flow) => return self.flow_node(*flow, span),
        };
        Ok(Node::new(kind, span))
    }

    fn pair(&mut self, [left, right]: [Expr; 2]) -> Result<Box<[Node; 2]>> {
        Ok(Box::new([self.node(left)?, self.node(right)?]))
    }

    fn flow_node(&mut self, flow: Flow, span: Span) -> Result<Node> {
        if is_plain_flow(&flow) {
            return self.plain_flow(flow, span);
        }
        let mut text = String::new();
        self.value(Expr::new(ExprKind::Flow(Box::new(flow)), span), &mut text)?;
        Ok(Node::new(NodeKind::Leaf(self.leaf(text)), span))
    }

    /// The imported module that a path leads through, if any.
    fn module(&mut self, modules: &[Name]) -> Option<Node> {
        let (first, inner) = modules.split_first().filter(|(first, _)| first.text != "global")?;
        let root = Node::new(NodeKind::Variable(self.resolve(&module_key(first.text))), first.span);
        Some(inner.iter().fold(root, |outer, name| {
            Node::new(NodeKind::Member(Box::new(outer), self.name_id(&module_key(name.text))), first.span.to(name.span))
        }))
    }

    fn variable(&mut self, modules: &[Name], name: Name) -> Variable {
        match modules {
            [] => self.resolve(name.text),
            _ => Variable { name: self.name_id(name.text), home: Home::Qualified },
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
        let (root, mut steps) = match base.kind {
            NodeKind::Access(root, steps) => (root, steps),
            _ => (Box::new(base), Vec::new()),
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
                    let code = Box::new(self.node(arguments.remove(0).value)?);
                    self.scopes.evals += 1;
                    let (global_level, in_function) = (self.scopes.at_global_level(), self.scopes.in_function());
                    return Ok(NodeKind::Eval { code, global_level, in_function });
                }
                None => Callee::Function { name: self.variable(modules, *name), shares_scope },
            },
            _ => Callee::Value(self.node(callee)?),
        };
        self.call(callee, span, Vec::new(), arguments)
    }

    fn call(
        &mut self,
        callee: Callee,
        callee_span: Span,
        receiver: Vec<Node>,
        arguments: Vec<Argument>,
    ) -> Result<NodeKind> {
        let mut call = Call { callee, callee_span, positional: receiver, named: Vec::new() };
        for Argument { name, value } in arguments {
            let value = self.node(value)?;
            match name {
                Some(name) => call.named.push(Named { name: name.text.to_owned(), name_span: name.span, value }),
                None => call.positional.push(value),
            }
        }
        Ok(NodeKind::Call(Box::new(call)))
    }

    fn closure(&mut self, parameters: &[Name], body: Statement) -> Result<NodeKind> {
        self.scopes.open_frame(true);
        let parameters = self.parameters(parameters);
        let mut text = String::new();
        self.statements(vec![body], &mut text)?;
        let frame = self.scopes.close_frame();
        let captured: Vec<_> = frame.captured.into_iter().map(|name| self.resolve_id(name)).collect();
        let names = captured.iter().map(|variable| self.out.names[variable.name].as_str());
        let hidden: String = names.chain(captured.first().map(|_| ANCHOR)).map(|name| rhai_name(name) + ",").collect();
        let leaf = self.leaf(format!("|{}|{{{text}}}", (hidden + &parameters).trim_end_matches(',')));
        Ok(NodeKind::Closure { captured, leaf })
    }
}
