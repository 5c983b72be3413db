//! Splits statements between Rhai and sites, and writes functions.

use super::plain::is_plain;
use super::{Function, Lowering, rhai_name};
use crate::ast::{self, Block, Expr, ExprKind, Name, Statement, StatementKind};
use crate::{Error, Result};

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

    fn statement(&mut self, statement: Statement, out: &mut String) -> Result<()> {
        self.mark(statement.span, out);
        match statement.kind {
            StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => self.flow(*flow, statement.span, out)?,
            StatementKind::Function(function) => return self.function(*function, out),
            _ => unreachable!("every other statement is plain"),
        }
        out.push(';');
        Ok(())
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
        parameters.iter().map(|name| self.declare(name.text)).collect::<Vec<_>>().join(",")
    }
}
