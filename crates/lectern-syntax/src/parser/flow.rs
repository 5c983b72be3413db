//! Blocks, branches, loops and jumps.

use super::Parser;
use crate::ast::{Arm, Expr, ExprKind, Flow, Pattern};
use crate::{BinaryOp, Error, Result};

impl<'a> Parser<'a, '_> {
    pub(super) fn at_flow(&self) -> bool {
        self.peek()
            .is_any(&["{", "if", "switch", "while", "loop", "do", "for", "try", "break", "continue", "return", "throw"])
    }

    pub(super) fn flow(&mut self) -> Result<Expr<'a>> {
        let first = self.peek();
        if !first.is("{") {
            self.advance();
        }
        let flow = match first.text {
            "{" => Flow::Block(self.block()?),
            "if" => self.branches()?,
            "switch" => self.switch()?,
            "while" => Flow::While { condition: Some(self.expression()?), body: self.block()? },
            "loop" => Flow::While { condition: None, body: self.block()? },
            "do" => self.do_loop()?,
            "for" => self.for_loop()?,
            "try" => self.try_catch()?,
            keyword => {
                let has_value = keyword != "continue" && self.at_expression();
                match has_value.then(|| self.expression()).transpose()? {
                    Some(value) if keyword == "throw" => {
                        return Ok(Expr::new(ExprKind::Throw(Box::new(value)), self.since(first.span)));
                    }
                    value => Flow::Jump { keyword, value },
                }
            }
        };
        Ok(Expr::new(ExprKind::Flow(Box::new(flow)), self.since(first.span)))
    }

    fn branches(&mut self) -> Result<Flow<'a>> {
        let mut branches = Vec::new();
        loop {
            self.lengthen_chain()?;
            branches.push((self.expression()?, self.block()?));
            if !self.eat("else") {
                self.refuse_elif()?;
                return Ok(Flow::If { branches, otherwise: None });
            }
            if !self.eat("if") {
                return Ok(Flow::If { branches, otherwise: Some(self.block()?) });
            }
        }
    }

    fn switch(&mut self) -> Result<Flow<'a>> {
        let subject = self.expression()?;
        if !self.peek().is("{") {
            return Err(self.expected("`{`"));
        }
        let arms = self.enclosed("}", |parser| {
            let mut arms = Vec::new();
            while !parser.peek().is("}") {
                let arm = parser.arm()?;
                if !parser.eat(",") && !arm.action.ends_itself() && !parser.peek().is("}") {
                    return Err(parser.expected("`,` or `}`"));
                }
                arms.push(arm);
            }
            Ok(arms)
        })?;
        Ok(Flow::Switch { subject, arms })
    }

    fn arm(&mut self) -> Result<Arm<'a>> {
        let (start, mut cases) = (self.peek().span, Vec::new());
        if !self.eat("_") {
            cases.push(self.operators(BinaryOp::Or.precedence() + 1)?);
            while self.eat("|") {
                cases.push(self.operators(BinaryOp::Or.precedence() + 1)?);
            }
        }
        let guard = if self.eat("if") { Some(self.expression()?) } else { None };
        let span = self.since(start);
        self.expect("=>")?;
        Ok(Arm { cases, guard, action: self.statement()?, span })
    }

    fn do_loop(&mut self) -> Result<Flow<'a>> {
        let body = self.block()?;
        if !self.peek().is_any(&["while", "until"]) {
            return Err(self.expected("`while` or `until`"));
        }
        Ok(Flow::Do { body, keyword: self.advance().text, condition: self.expression()? })
    }

    fn for_loop(&mut self) -> Result<Flow<'a>> {
        let start = self.peek().span;
        let (pattern, counter) = if self.peek().is("(") {
            self.enclosed(")", |parser| {
                let pattern = parser.pattern()?;
                parser.expect(",")?;
                Ok((pattern, Some(parser.name()?)))
            })?
        } else {
            (self.pattern()?, None)
        };
        let names = self.since(start);
        self.expect("in")?;
        let items = self.expression()?;
        if let (Pattern::Name(item), Some(counter), Some("zip" | "enumerate")) =
            (&pattern, counter, items.called_name())
        {
            let error = Error::new(names, "round brackets here name each whole pair and its position");
            return Err(error.hint(format!("write `[{}, {}]` to take the pairs apart", item.text, counter.text)));
        }
        Ok(Flow::For { pattern, counter, items, body: self.block()? })
    }

    fn try_catch(&mut self) -> Result<Flow<'a>> {
        let body = self.block()?;
        self.expect("catch")?;
        let error = if self.peek().is("(") { Some(self.enclosed(")", Self::name)?) } else { None };
        Ok(Flow::Try { body, error, handler: self.block()? })
    }
}
