//! Reads one factor: a column, or a call whose arguments are arithmetic with Python's precedence.

use lectern_math::array::{Arithmetic, Binary, Comparison, Logic};

use super::tokens::{Cursor, Kind as TokenKind, Token};
use super::{Result, Span, refuse};

/// In one factor, which is evaluated by recursion.
const MOST_OPERATORS: usize = 200;

/// The loosest first.
const LEVELS: [&[(&str, Binary)]; 5] = [
    &[
        ("==", Binary::Comparison(Comparison::Equal)),
        ("!=", Binary::Comparison(Comparison::NotEqual)),
        ("<", Binary::Comparison(Comparison::Less)),
        ("<=", Binary::Comparison(Comparison::LessEqual)),
        (">", Binary::Comparison(Comparison::Greater)),
        (">=", Binary::Comparison(Comparison::GreaterEqual)),
    ],
    &[("|", Binary::Logic(Logic::Or))],
    &[("&", Binary::Logic(Logic::And))],
    &[("+", Binary::Arithmetic(Arithmetic::Add)), ("-", Binary::Arithmetic(Arithmetic::Subtract))],
    &[
        ("*", Binary::Arithmetic(Arithmetic::Multiply)),
        ("/", Binary::Arithmetic(Arithmetic::Divide)),
        ("//", Binary::Arithmetic(Arithmetic::FloorDivide)),
        ("%", Binary::Arithmetic(Arithmetic::Modulo)),
    ],
];

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A column, or else a constant such as `pi`.
    Name(String),
    Number(f64),
    Text(String),
    List(Vec<Expression>),
    Negative(Box<Expression>),
    Not(Box<Expression>),
    Binary(Binary, Box<[Expression; 2]>),
    Call(Call),
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Without any `np.`.
    pub function: String,
    /// Each with its name, if it has one.
    pub arguments: Vec<(Option<String>, Expression)>,
}

impl Expression {
    /// Every name in it but those of functions.
    pub fn names(&self) -> Vec<&str> {
        match &self.kind {
            Kind::Name(name) => vec![name],
            Kind::Number(_) | Kind::Text(_) => Vec::new(),
            Kind::List(items) => items.iter().flat_map(Self::names).collect(),
            Kind::Negative(operand) | Kind::Not(operand) => operand.names(),
            Kind::Binary(_, operands) => operands.iter().flat_map(Self::names).collect(),
            Kind::Call(call) => call.arguments.iter().flat_map(|(_, argument)| argument.names()).collect(),
        }
    }

    /// The call, if this is one of `function`.
    pub fn call_of(&self, function: &str) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { (call.function == function).then_some(call) } else { None }
    }
}

impl Call {
    /// The argument of each parameter. The first is needed.
    pub fn bind<const N: usize>(
        &self,
        parameters: [&str; N],
        span: &Span,
    ) -> Result<(&Expression, [Option<&Expression>; N])> {
        let (function, mut bound) = (&self.function, [None; N]);
        let usage = || format!("it is called as {function}({})", parameters.join(", "));
        for (position, (name, argument)) in self.arguments.iter().enumerate() {
            let place = name.as_ref().map_or(Some(position), |name| parameters.iter().position(|own| own == name));
            match (place.and_then(|place| bound.get_mut(place)), name) {
                (Some(slot @ None), _) => *slot = Some(argument),
                (Some(_), _) => refuse!(argument.span, "this argument is given twice"; "{}", usage()),
                (None, Some(name)) => refuse!(argument.span, "`{function}` has no argument `{name}`"; "{}", usage()),
                (None, None) => refuse!(argument.span, "`{function}` has too many arguments"; "{}", usage()),
            }
        }
        let Some(first) = bound[0] else { refuse!(span, "`{function}` needs `{}`", parameters[0]; "{}", usage()) };
        Ok((first, bound))
    }
}

/// A name or a call.
pub fn factor(cursor: &mut Cursor) -> Result<Expression> {
    Reader { cursor, operators: 0 }.atom()
}

struct Reader<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    operators: usize,
}

impl Reader<'_, '_> {
    fn nested(&mut self, read: fn(&mut Self) -> Result<Expression>) -> Result<Expression> {
        self.cursor.descend()?;
        read(self).inspect(|_| self.cursor.ascend())
    }

    fn binary(&mut self, level: usize) -> Result<Expression> {
        let Some(operators) = LEVELS.get(level) else { return self.unary() };
        let first = self.cursor.at;
        let (mut left, mut is_chain) = (self.binary(level + 1)?, false);
        while let Some(&(_, operator)) = operators.iter().find(|(symbol, _)| self.cursor.peek().is(symbol)) {
            let symbol = self.cursor.advance();
            self.operators += 1;
            if self.operators > MOST_OPERATORS {
                refuse!(symbol.span, "this term is too long"; "make it a column of the table first");
            }
            if level == 0 && is_chain {
                refuse!(symbol.span, "comparisons cannot be chained"; "put each in brackets: (x > 1) & (x < 2)");
            }
            let kind = Kind::Binary(operator, Box::new([left, self.binary(level + 1)?]));
            (left, is_chain) = (Expression { kind, span: self.cursor.since(first) }, true);
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression> {
        let first = self.cursor.at;
        let kind = if let Some(sign) = self.cursor.eat(&["-", "+", "!", "~"]) {
            let operand = self.nested(Self::unary)?;
            match sign.text {
                "+" => operand.kind,
                "-" => Kind::Negative(Box::new(operand)),
                _ => Kind::Not(Box::new(operand)),
            }
        } else {
            let base = self.atom()?;
            if self.cursor.eat(&["**"]).is_none() {
                return Ok(base);
            }
            Kind::Binary(Binary::Arithmetic(Arithmetic::Power), Box::new([base, self.nested(Self::unary)?]))
        };
        Ok(Expression { kind, span: self.cursor.since(first) })
    }

    fn atom(&mut self) -> Result<Expression> {
        let (first, token) = (self.cursor.at, self.cursor.peek().clone());
        if matches!(token.kind, TokenKind::Symbol | TokenKind::End) && !token.is("(") && !token.is("[") {
            return self.cursor.unexpected("a column, a number or a function");
        }
        self.cursor.advance();
        let kind = match token.kind {
            TokenKind::Number(number) => Kind::Number(number),
            TokenKind::Text => Kind::Text(token.inside().to_owned()),
            TokenKind::Quoted => Kind::Name(token.inside().to_owned()),
            TokenKind::Name => match self.cursor.eat(&["("]) {
                Some(open) => self.call(token.text, &open, first)?,
                None => Kind::Name(token.text.to_owned()),
            },
            _ => {
                let mut items: Vec<_> = self.items(&token, false)?.into_iter().map(|(_, item)| item).collect();
                if token.is("(") && items.len() == 1 { items.remove(0).kind } else { Kind::List(items) }
            }
        };
        Ok(Expression { kind, span: self.cursor.since(first) })
    }

    fn call(&mut self, name: &str, open: &Token, first: usize) -> Result<Kind> {
        let function = ["np.", "numpy."].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let call = Call { function: function.to_owned(), arguments: self.items(open, true)? };
        if function != "Q" {
            return Ok(Kind::Call(call));
        }
        match call.bind(["name"], &self.cursor.since(first))?.0 {
            Expression { kind: Kind::Text(name), .. } => Ok(Kind::Name(name.clone())),
            other => refuse!(other.span, "`Q` takes a column's name in quotes"; "write Q('a name')"),
        }
    }

    /// What stands between `open` and its closing bracket.
    fn items(&mut self, open: &Token, takes_names: bool) -> Result<Vec<(Option<String>, Expression)>> {
        let mut items = Vec::new();
        while !self.cursor.peek().is(")") && !self.cursor.peek().is("]") && self.cursor.peek().kind != TokenKind::End {
            let is_named = takes_names && self.cursor.peek().kind == TokenKind::Name && self.cursor.ahead(1).is("=");
            let name = is_named.then(|| [self.cursor.advance(), self.cursor.advance()][0].text.to_owned());
            items.push((name, self.nested(|reader| reader.binary(0))?));
            if self.cursor.eat(&[","]).is_none() {
                break;
            }
        }
        self.cursor.close(open).map(|()| items)
    }
}
