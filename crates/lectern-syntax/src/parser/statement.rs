use super::Parser;
use crate::ast::{Block, Definition, Expr, ExprKind, Flow, Parameter, Pattern, Statement, StatementKind};
use crate::lexer::Kind;
use crate::{BinaryOp, Error, Result};

impl Statement<'_> {
    /// It ends in `}`, and so needs no `;`.
    pub(super) fn ends_itself(&self) -> bool {
        match &self.kind {
            StatementKind::Function(_) => true,
            StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => {
                !matches!(**flow, Flow::Do { .. } | Flow::Jump { .. })
            }
            _ => false,
        }
    }
}

impl<'a> Parser<'a, '_> {
    fn at_block_end(&self) -> bool {
        self.peek().is("}") || matches!(self.peek().kind, Kind::End | Kind::Format)
    }

    pub(super) fn statements(&mut self) -> Result<Block<'a>> {
        let (outer_start, mut statements) = (self.statement_start, Vec::new());
        loop {
            while self.eat(";") {}
            if self.at_block_end() {
                self.statement_start = outer_start;
                return Ok(statements);
            }
            self.statement_start = self.at;
            let mut statement = self.statement()?;
            statement.silenced = self.eat(";");
            if !statement.silenced && !statement.ends_itself() && !self.at_block_end() {
                return Err(self.expected("`;`"));
            }
            statements.push(statement);
        }
    }

    pub(super) fn block(&mut self) -> Result<Block<'a>> {
        if !self.peek().is("{") {
            return Err(self.expected("`{`"));
        }
        self.enclosed("}", Self::statements)
    }

    pub(super) fn statement(&mut self) -> Result<Statement<'a>> {
        let first = self.peek();
        let kind = self.nested(|parser| match first.text {
            "fn" | "private" => parser.function(),
            "let" | "const" => parser.declaration(false),
            "export" => parser.export(),
            "import" => parser.import(),
            // As in Rhai, a statement that starts with a block ends with it.
            _ if parser.at_flow() => parser.flow().map(StatementKind::Expr),
            _ => parser.expression_or_assignment(),
        })?;
        Ok(Statement { kind, span: self.since(first.span), silenced: false })
    }

    fn expression_or_assignment(&mut self) -> Result<StatementKind<'a>> {
        let target = self.expression()?;
        let op = match self.peek().text.strip_suffix('=').filter(|_| self.peek().kind == Kind::Symbol) {
            Some(symbol) => BinaryOp::from_symbol(symbol),
            None => return Ok(StatementKind::Expr(target)),
        };
        self.advance();
        Ok(StatementKind::Assign { target, op, value: self.expression()? })
    }

    fn declaration(&mut self, exported: bool) -> Result<StatementKind<'a>> {
        let constant = self.advance().is("const");
        let pattern = self.pattern()?;
        let value = if self.eat("=") { Some(self.expression()?) } else { None };
        if value.is_none() && matches!(pattern, Pattern::List(..)) {
            return Err(self.expected("`=`"));
        }
        Ok(StatementKind::Let { pattern, value, constant, exported })
    }

    pub(super) fn pattern(&mut self) -> Result<Pattern<'a>> {
        let start = self.peek().span;
        if !self.peek().is("[") {
            return self.name().map(Pattern::Name);
        }
        let items = self.nested(|parser| parser.separated("]", Self::pattern))?;
        Ok(Pattern::List(items, self.since(start)))
    }

    fn at_top_level(&self, what: &str, hint: &str) -> Result<()> {
        match self.nesting {
            1 => Ok(()),
            _ => Err(Error::new(self.peek().span, format!("{what} must stand at the top level")).hint(hint)),
        }
    }

    fn function(&mut self) -> Result<StatementKind<'a>> {
        self.at_top_level("a `fn`", "move it out of the braces, or write a closure: `let f = |x| x + 1;`")?;
        let private = self.eat("private");
        self.expect("fn")?;
        let receiver_type = self.ahead(1).is(".").then(|| {
            let token = self.advance();
            self.advance();
            if let Kind::Text(text) = &token.kind { text.clone() } else { token.text.to_owned() }
        });
        let name = self.name()?;
        if !self.peek().is("(") {
            return Err(self.expected("`(`"));
        }
        let parameters = self.parameters(")")?;
        Ok(StatementKind::Function(Box::new(Definition {
            name,
            receiver_type,
            parameters,
            body: self.block()?,
            private,
        })))
    }

    pub(super) fn parameters(&mut self, closer: &str) -> Result<Vec<Parameter<'a>>> {
        let (mut seen, mut any_default) = (std::collections::HashSet::new(), false);
        self.separated(closer, |parser| {
            let name = parser.name()?;
            if !seen.insert(name.text) {
                return Err(
                    Error::new(name.span, format!("two parameters are called `{}`", name.text)).hint("rename one")
                );
            }
            // A closure's parameters end at the next `|`.
            let loosest = if closer == "|" { BinaryOp::Or.precedence() + 1 } else { 0 };
            let default = parser.eat("=").then(|| parser.operators(loosest)).transpose()?;
            if any_default && default.is_none() {
                let error = Error::new(name.span, format!("`{}` has no default, but follows one that has", name.text));
                return Err(error.hint("put the parameters that have defaults last"));
            }
            any_default = default.is_some();
            Ok(Parameter { name, default })
        })
    }

    fn export(&mut self) -> Result<StatementKind<'a>> {
        self.at_top_level("`export`", "move it out of the braces")?;
        self.advance();
        if self.peek().is_any(&["let", "const"]) {
            return self.declaration(true);
        }
        let name = self.name()?;
        Ok(StatementKind::Export { name, alias: if self.eat("as") { self.name()? } else { name } })
    }

    fn import(&mut self) -> Result<StatementKind<'a>> {
        self.refuse_python_import()?;
        self.advance();
        let path = self.expression()?;
        Ok(StatementKind::Import { path, alias: if self.eat("as") { Some(self.name()?) } else { None } })
    }
}
