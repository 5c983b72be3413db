//! Calls, properties and indexing.

use super::{Parser, call_habits};
use crate::ast::{Argument, Expr, ExprKind, Key, Link, Name};
use crate::lexer::Kind;
use crate::{Error, Result};

impl<'a> Parser<'a, '_> {
    pub(super) fn postfix(&mut self) -> Result<Expr<'a>> {
        let mut expr = self.primary()?;
        let mut optional = false;
        loop {
            let (token, start) = (self.peek(), expr.span);
            let shares_scope = token.is("!") && self.ahead(1).is("(") && expr.as_name().is_some();
            optional |= token.is_any(&["?.", "?["]);
            let kind = if token.is_any(&[".", "?."]) {
                self.advance();
                ExprKind::Access { link: self.member()?, base: Box::new(expr), optional }
            } else if token.is_any(&["[", "?["]) {
                ExprKind::Access { link: self.index()?, base: Box::new(expr), optional }
            } else if shares_scope || token.is("(") && self.can_call(&expr) {
                self.eat("!");
                ExprKind::Call { arguments: self.arguments()?, callee: Box::new(expr), shares_scope }
            } else {
                return Ok(expr);
            };
            self.lengthen_chain()?;
            expr = Expr::new(kind, self.since(start));
            call_habits::refuse(&expr)?;
        }
    }

    /// A bracket on a new line calls a name, as in Rhai, but after anything else it betrays a missing `;`.
    fn can_call(&self, callee: &Expr) -> bool {
        match callee.kind {
            ExprKind::Path(..) => true,
            // A sum or product is in brackets here, and may be a kernel.
            ExprKind::Access { .. } | ExprKind::Call { .. } | ExprKind::Closure(..) | ExprKind::Binary(..) => {
                !self.on_new_line()
            }
            _ => false,
        }
    }

    pub(super) fn on_new_line(&self) -> bool {
        self.at > 0 && self.source[self.previous().span.end..self.peek().span.start].contains('\n')
    }

    fn member(&mut self) -> Result<Link<'a>> {
        if !matches!(self.peek().kind, Kind::Name | Kind::Keyword) {
            return Err(self.expected("a property or method"));
        }
        let token = self.advance();
        let name = Name { text: token.text, span: token.span };
        Ok(if self.peek().is("(") { Link::Method(name, self.arguments()?) } else { Link::Property(name) })
    }

    fn arguments(&mut self) -> Result<Vec<Argument<'a>>> {
        let mut names = std::collections::HashSet::new();
        self.separated(")", |parser| {
            let name =
                if parser.ahead(1).is("=") && parser.peek().kind == Kind::Name { Some(parser.name()?) } else { None };
            if let Some(name) = name {
                parser.advance();
                if !names.insert(name.text) {
                    return Err(Error::new(name.span, format!("`{}` is given twice", name.text)).hint("keep one"));
                }
            }
            let value = parser.expression()?;
            if name.is_none() && !names.is_empty() {
                let error = Error::new(value.span, "an argument without a name follows a named one");
                return Err(error.hint("move it before the named arguments, or name it too"));
            }
            Ok(Argument { name, value })
        })
    }

    fn index(&mut self) -> Result<Link<'a>> {
        let start = self.peek().span;
        let keys = self.separated("]", Self::key)?;
        if keys.is_empty() {
            return Err(Error::new(self.since(start), "the brackets are empty")
                .hint("write `[0]` for the first item, or `[:]` for all"));
        }
        Ok(Link::Index(keys))
    }

    fn key(&mut self) -> Result<Key<Expr<'a>>> {
        let start = self.bound()?;
        if self.eat("::") {
            return Ok(Key::Slice(Box::new([start, None, self.bound()?])));
        }
        if !self.eat(":") {
            return start.map(Key::Value).ok_or_else(|| self.expected("an index"));
        }
        let stop = self.bound()?;
        Ok(Key::Slice(Box::new([start, stop, if self.eat(":") { self.bound()? } else { None }])))
    }

    fn bound(&mut self) -> Result<Option<Expr<'a>>> {
        (!self.peek().is_any(&[":", "::", ",", "]"])).then(|| self.expression()).transpose()
    }
}
