use super::plain::is_plain;
use super::{Function, Lowering, module_key, rhai_name};
use crate::ast::{self, Block, Expr, ExprKind, Literal, Name, Pattern, Statement, StatementKind};
use crate::node::{Assignment, Node, NodeKind, Target};
use crate::{BinaryOp, Error, Result, Span};

/// Holds a value while a pattern takes it apart. No script can spell it.
pub(super) const UNPACKED: &str = "[]";

impl Lowering<'_> {
    pub(super) fn statements(&mut self, statements: Block, out: &mut String) -> Result<()> {
        let mut statements = statements.into_iter().peekable();
        while let Some(first) = statements.peek().map(|first| first.span) {
            let run: Block = std::iter::from_fn(|| statements.next_if(is_plain)).collect();
            if let Some(span) = run.last().map(|last| first.to(last.span)) {
                self.site(out, |this| this.plain_statements(run, span))?;
                out.push(';');
            }
            statements.next().map_or(Ok(()), |statement| self.statement(statement, out))?;
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: Expr, op: Option<BinaryOp>, value: Expr, span: Span) -> Result<Node> {
        let value = self.node(value)?;
        Ok(assignment(self.target(target, op)?, op, value, span))
    }

    fn statement(&mut self, statement: Statement, out: &mut String) -> Result<()> {
        let span = statement.span;
        self.mark(span, out);
        match statement.kind {
            StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => self.flow(*flow, span, out)?,
            StatementKind::Expr(expr) => self.value(expr, out)?,
            StatementKind::Let { pattern, value, constant, exported } => {
                for name in pattern.names().into_iter().filter(|_| exported) {
                    self.export(name, name);
                }
                let value = value.unwrap_or(Expr::new(ExprKind::Literal(Literal::Unit), span));
                self.declaration(&pattern, constant, span, out, |this| this.node(value))?;
            }
            StatementKind::Assign { .. } => unreachable!("an assignment is plain"),
            StatementKind::Function(function) => return self.function(*function, out),
            StatementKind::Import { path, alias } => {
                let import = |this: &mut Self| Ok(Node::new(NodeKind::Import(Box::new(this.node(path)?)), span));
                let key = module_key(alias.map_or("", |alias| alias.text));
                self.declaration(&Pattern::Name(Name { text: &key, span }), true, span, out, import)?;
            }
            StatementKind::Export { name, alias } => {
                self.export(name, alias);
                // Reading it reports a misspelt name here, and not in the file that imports it.
                self.value(Expr::new(ExprKind::Path(Vec::new(), name), name.span), out)?;
                out.push_str(";()");
            }
        }
        out.push(';');
        Ok(())
    }

    fn export(&mut self, name: Name, alias: Name) {
        let name = self.name_id(name.text);
        self.out.exports.push((name, alias.text.to_owned()));
    }

    fn declaration(
        &mut self,
        pattern: &Pattern,
        constant: bool,
        span: Span,
        out: &mut String,
        value: impl FnOnce(&mut Self) -> Result<Node>,
    ) -> Result<()> {
        if self.scopes.at_global_level() {
            return self.site(out, |this| {
                let value = value(this)?;
                Ok(assignment(this.declared_target(pattern, constant), None, value, span))
            });
        }
        let holder = if let Pattern::Name(name) = pattern { name.text } else { UNPACKED };
        out.push_str(&format!("let {}=", rhai_name(holder)));
        self.site(out, value)?;
        self.declare(holder, constant);
        self.unpack(pattern, constant, out)
    }

    /// If `pattern` is a list, declares its names as locals and fills them from [`UNPACKED`].
    pub(super) fn unpack(&mut self, pattern: &Pattern, constant: bool, out: &mut String) -> Result<()> {
        let &Pattern::List(_, span) = pattern else { return Ok(()) };
        for name in pattern.names() {
            out.push_str(&format!(";let {}", rhai_name(name.text)));
        }
        out.push(';');
        self.site(out, |this| {
            let value = Node::new(NodeKind::Variable(this.resolve(UNPACKED)), span);
            Ok(assignment(this.declared_target(pattern, constant), None, value, span))
        })
    }

    fn declared_target(&mut self, pattern: &Pattern, constant: bool) -> Target {
        match pattern {
            Pattern::List(items, span) => {
                Target::List(items.iter().map(|item| self.declared_target(item, constant)).collect(), *span)
            }
            Pattern::Name(name) => {
                self.declare(name.text, false);
                let variable = self.resolve(name.text);
                self.declare(name.text, constant);
                match self.scopes.at_global_level() {
                    true => Target::Global { name: variable.name, constant },
                    false => Target::Place(Node::new(NodeKind::Variable(variable), name.span)),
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

    fn function(&mut self, function: ast::Function, out: &mut String) -> Result<()> {
        let ast::Function { name, receiver_type, parameters, body, private } = function;
        let id = self.name_id(name.text);
        let same = |other: &Function| {
            other.name == id && other.parameters.len() == parameters.len() && other.receiver_type == receiver_type
        };
        if self.out.functions.iter().any(same) {
            let error =
                Error::new(name.span, format!("this cell defines `{}` twice, with as many parameters", name.text));
            return Err(error.hint("rename one, or delete it"));
        }
        let spelt = rhai_name(&receiver_type.iter().fold(name.text.to_owned(), |name, kind| format!("{kind}.{name}")));
        self.scopes.open_frame(false);
        out.push_str(&format!("fn {spelt}({})", self.parameters(&parameters)));
        self.block(body, out)?;
        let uses_this = self.scopes.close_frame().uses_this || receiver_type.is_some();
        let parameters = parameters.iter().map(|name| name.text.to_owned()).collect();
        self.out.functions.push(Function { name: id, spelt, parameters, receiver_type, uses_this, private });
        Ok(())
    }

    pub(super) fn parameters(&mut self, parameters: &[Name]) -> String {
        parameters.iter().map(|name| self.declare(name.text, false)).collect::<Vec<_>>().join(",")
    }
}

fn assignment(target: Target, op: Option<BinaryOp>, value: Node, span: Span) -> Node {
    Node::new(NodeKind::Assign(Box::new(Assignment { target, op, value })), span)
}
