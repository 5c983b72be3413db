//! IPython's `name?`, `?name` and `model.fit?`, which are calls of `help` with the text that is asked about.

use super::Parser;
use crate::ast::{Argument, Expr, ExprKind, Flow, Link, Literal, Name, Statement, StatementKind};
use crate::lexer::Kind;
use crate::{Result, Span};

impl<'a> Parser<'a, '_> {
    /// The expression that starts a statement.
    pub(super) fn question_or_expression(&mut self) -> Result<Expr<'a>> {
        let start = self.peek().span;
        if self.eat("?") || self.eat("??") {
            let subject = if self.at_expression() && !self.on_new_line() { Some(self.primary_chain()?) } else { None };
            return Ok(self.help(subject, start));
        }
        let expr = self.operators(0)?;
        let subject = match &expr.kind {
            ExprKind::Path(..) | ExprKind::Access { .. } | ExprKind::Call { .. } if self.at_closing_mark() => {
                self.advance();
                expr.span
            }
            // A method is no value, so `help(model.fit)` could not be given one.
            ExprKind::Call { arguments, .. } if expr.called_name() == Some("help") && self.brackets.is_empty() => {
                match &arguments[..] {
                    [
                        Argument {
                            value: Expr { kind: ExprKind::Access { link: Link::Property(_), .. }, span }, ..
                        },
                    ] => *span,
                    _ => return Ok(expr),
                }
            }
            _ => return Ok(expr),
        };
        Ok(self.help(Some(subject), start))
    }

    /// Whether the token at hand is a `?` that ends its line. `??` may also go on to a value on the next line.
    pub(super) fn at_closing_mark(&self) -> bool {
        let (mark, next) = (self.peek(), self.ahead(1));
        let touches = || self.previous().span.end == mark.span.start;
        let ends = || next.kind == Kind::End || next.is_any(&[";", "}"]);
        let ends_line = || self.source[mark.span.end..next.span.start].contains('\n');
        mark.is("?") && (ends() || touches() && ends_line()) || mark.is("??") && touches() && ends()
    }

    /// A name and its links, as far as the end of the line.
    fn primary_chain(&mut self) -> Result<Span> {
        let start = self.name()?.span;
        while self.peek().is_any(&[".", "::", "[", "("]) && !self.on_new_line() {
            match self.peek().text {
                "[" => drop(self.separated("]", Self::expression)?),
                "(" => drop(self.separated(")", Self::expression)?),
                _ => {
                    self.advance();
                    self.name()?;
                }
            }
        }
        Ok(self.since(start))
    }

    /// The call stands in a block, which needs no `;` after it.
    fn help(&self, subject: Option<Span>, start: Span) -> Expr<'a> {
        let span = self.since(start);
        let text = |at: Span| Expr::new(ExprKind::Literal(Literal::Text(self.source[at.range()].to_owned())), at);
        let call = ExprKind::Call {
            callee: Box::new(Expr::new(ExprKind::Path(Vec::new(), Name { text: "help", span }), span)),
            arguments: subject.map(|subject| Argument { name: None, value: text(subject) }).into_iter().collect(),
            shares_scope: false,
        };
        let statement = Statement { kind: StatementKind::Expr(Expr::new(call, span)), span, silenced: true };
        Expr::new(ExprKind::Flow(Box::new(Flow::Block(vec![statement]))), span)
    }
}
