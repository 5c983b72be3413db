//! Operators and the values between them.

use std::collections::HashSet;

use super::Parser;
use crate::ast::{Expr, ExprKind, Flow, Literal, Name};
use crate::lexer::Kind;
use crate::{BinaryOp, Error, LogicOp, Result, Span, UnaryOp};

impl<'a> Parser<'a, '_> {
    pub(super) fn expression(&mut self) -> Result<Expr<'a>> {
        if self.at == self.statement_start { self.question_or_expression() } else { self.operators(0) }
    }

    pub(super) fn at_expression(&self) -> bool {
        let token = self.peek();
        !matches!(token.kind, Kind::End | Kind::Format) && !token.is_any(&[";", ",", ")", "]", "}", "=>"])
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn operators(&mut self, loosest: u8) -> Result<Expr<'a>> {
        self.nested(|parser| {
            let left = if parser.peek().is_any(&["..", "..="]) { parser.omitted() } else { parser.unary()? };
            parser.operators_after(left, loosest)
        })
    }

    /// The open end of a range.
    fn omitted(&self) -> Expr<'a> {
        let at = if self.at_expression() { self.peek().span.start } else { self.previous().span.end };
        Expr::new(ExprKind::Literal(Literal::Unit), Span::new(at, at))
    }

    pub(super) fn operators_after(&mut self, mut left: Expr<'a>, loosest: u8) -> Result<Expr<'a>> {
        let mut ordered_against: Option<Span> = None;
        while matches!(self.peek().kind, Kind::Symbol | Kind::Keyword) && !self.at_closing_mark() {
            let (symbol, start) = (self.peek().text, left.span);
            let kind = if let Some(op) = BinaryOp::from_symbol(symbol).filter(|op| op.precedence() >= loosest) {
                self.lengthen_chain()?;
                self.advance();
                let right = match op {
                    _ if op.is_range() && !self.at_expression() => self.omitted(),
                    BinaryOp::Power => self.operators(op.precedence())?,
                    _ => self.operators(op.precedence() + 1)?,
                };
                if let Some(middle) = ordered_against.filter(|_| op.is_ordering()) {
                    return Err(self.chained_comparison(start, middle, right.span));
                }
                ordered_against = op.is_ordering().then_some(right.span);
                ExprKind::Binary(op, Box::new([left, right]))
            } else if let Some(op) = LogicOp::from_symbol(symbol).filter(|op| op.precedence() >= loosest) {
                self.lengthen_chain()?;
                self.advance();
                ordered_against = None;
                ExprKind::Logic(op, Box::new([left, self.operators(op.precedence() + 1)?]))
            } else {
                break;
            };
            left = Expr::new(kind, self.since(start));
        }
        Ok(left)
    }

    fn chained_comparison(&self, first: Span, middle: Span, last: Span) -> Error {
        let (left, right) = (&self.source[first.range()], &self.source[middle.to(last).range()]);
        Error::new(first.to(last), "comparisons cannot be chained")
            .hint(format!("write `{left} && {right}`, or `({left}) & ({right})` for arrays"))
    }

    fn unary(&mut self) -> Result<Expr<'a>> {
        let sign = self.peek();
        let op = match sign.text {
            "-" => UnaryOp::Minus,
            "+" => UnaryOp::Plus,
            "!" => UnaryOp::Not,
            _ => return self.postfix(),
        };
        self.refuse_increment()?;
        self.advance();
        let number = self.peek();
        let mut operand = self.nested(Self::unary)?;
        if op != UnaryOp::Not && self.peek().is("**") {
            operand = self.operators_after(operand, BinaryOp::Power.precedence())?;
        } else if op == UnaryOp::Minus && (sign.span.end == number.span.start || operand.span == number.span) {
            // As in Rhai, the sign is part of a number, so `-5.abs()` is 5.
            let negative = match number.kind {
                Kind::Int(whole) => Some(whole_number(-whole)),
                Kind::Float(float) => Some(Literal::Float(-float)),
                _ => None,
            };
            if let Some(negative) = negative {
                replace_leftmost(&mut operand, negative);
                return Ok(Expr::new(operand.kind, self.since(sign.span)));
            }
        }
        Ok(Expr::new(ExprKind::Unary(op, Box::new(operand)), self.since(sign.span)))
    }

    pub(super) fn primary(&mut self) -> Result<Expr<'a>> {
        let first = self.peek();
        let kind = match (&first.kind, first.text) {
            (Kind::Int(whole), _) => self.literal(whole_number(*whole)),
            (Kind::Float(float), _) => self.literal(Literal::Float(*float)),
            (Kind::Char(c), _) => self.literal(Literal::Char(*c)),
            (Kind::Text(text), _) => self.literal(Literal::Text(text.clone())),
            (Kind::Name, _) => self.path()?,
            (_, "true" | "false") => self.literal(Literal::Bool(first.is("true"))),
            (_, "this") => {
                self.advance();
                ExprKind::This
            }
            (_, "(") if self.ahead(1).is(")") => self.enclosed(")", |_| Ok(ExprKind::Literal(Literal::Unit)))?,
            (_, "(") => self.enclosed(")", Self::expression)?.kind,
            (_, "[") => ExprKind::List(self.separated("]", Self::expression)?),
            (_, "#{") => self.map()?,
            (_, "`") => self.template()?,
            (_, "|" | "||") => {
                let parameters = if self.eat("||") { Vec::new() } else { self.parameters("|")? };
                ExprKind::Closure(parameters, Box::new(self.statement()?))
            }
            _ if self.at_flow() => return self.flow(),
            _ => return Err(self.expected("a value")),
        };
        Ok(Expr::new(kind, self.since(first.span)))
    }

    fn literal(&mut self, literal: Literal) -> ExprKind<'a> {
        self.advance();
        ExprKind::Literal(literal)
    }

    fn path(&mut self) -> Result<ExprKind<'a>> {
        if self.peek().is("subplots") {
            self.refuse_figure_and_axes()?;
        }
        let (mut modules, mut name) = (Vec::new(), self.name()?);
        // In `x[start::step]`, `::` is two colons of a slice.
        let in_index = self.brackets.last().is_some_and(|bracket| bracket.text.ends_with('['));
        let is_module = || name.text == "global" || self.aliases.contains(name.text) || (self.is_module)(name.text);
        let is_built_in = || name.text == "stats" && self.ahead(2).is_any(&["(", "."]);
        if self.peek().is("::") && (!in_index || is_module() || is_built_in()) {
            while self.peek().is("::") && (modules.is_empty() || self.ahead(1).kind == Kind::Name) {
                self.lengthen_chain()?;
                self.advance();
                modules.push(std::mem::replace(&mut name, self.name()?));
            }
        }
        Ok(ExprKind::Path(modules, name))
    }

    fn map(&mut self) -> Result<ExprKind<'a>> {
        let mut seen = HashSet::new();
        let entries = self.separated("}", |parser| {
            let token = parser.peek();
            let key = match &token.kind {
                Kind::Text(text) => text.clone(),
                Kind::Name | Kind::Keyword => token.text.to_owned(),
                _ => return Err(parser.expected("a name or a string as the key")),
            };
            if !seen.insert(key.clone()) {
                return Err(Error::new(token.span, format!("the key `{key}` is given twice")).hint("keep one"));
            }
            parser.advance();
            parser.expect(":")?;
            Ok((key, parser.expression()?))
        })?;
        Ok(ExprKind::Map(entries))
    }

    fn template(&mut self) -> Result<ExprKind<'a>> {
        let mut parts = Vec::new();
        self.advance();
        loop {
            let Kind::Piece(text) = &self.peek().kind else { return Err(self.expected("text")) };
            parts.push((Expr::new(ExprKind::Literal(Literal::Text(text.clone())), self.advance().span), None));
            if self.eat("`") {
                return Ok(ExprKind::Template(parts));
            }
            let start = self.peek().span;
            let (body, format) = self.enclosed("}", |parser| {
                let body = parser.statements()?;
                let format = (parser.peek().kind == Kind::Format).then(|| parser.advance());
                Ok((body, format.map(|token| Name { text: &token.text[1..], span: token.span })))
            })?;
            parts.push((Expr::new(ExprKind::Flow(Box::new(Flow::Block(body))), self.since(start)), format));
        }
    }
}

fn whole_number(whole: i128) -> Literal {
    i64::try_from(whole).map_or(Literal::Float(whole as f64), Literal::Int)
}

fn replace_leftmost(mut expr: &mut Expr, literal: Literal) {
    loop {
        match &mut expr.kind {
            ExprKind::Access { base, .. } | ExprKind::Call { callee: base, .. } => expr = base,
            leftmost => return *leftmost = ExprKind::Literal(literal),
        }
    }
}
