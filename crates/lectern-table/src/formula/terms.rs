//! Expands a formula into its terms, by patsy's rules. What patsy would drop in silence is refused.

use std::collections::{HashMap, HashSet};

use lectern_host::monitor;

use super::expression::{self, Expression, Kind};
use super::tokens::{Cursor, Kind as TokenKind};
use super::{Result, Span, refuse};
use crate::Table;

const MOST_TERMS: usize = 10_000;

/// What a term multiplies.
#[derive(Clone, Debug)]
pub struct Factor {
    pub name: String,
    pub expression: Expression,
}

/// Positions among the factors, as they were written. Two terms are the same whatever their order.
pub type Term = Vec<usize>;

#[derive(Clone, Debug)]
pub struct Formula {
    pub factors: Vec<Factor>,
    /// One factor, or the successes and the failures.
    pub response: Vec<usize>,
    pub has_intercept: bool,
    pub terms: Vec<Term>,
    pub offsets: Vec<usize>,
}

pub fn as_set(term: &[usize]) -> Term {
    let mut set = term.to_vec();
    set.sort_unstable();
    set
}

/// A part of the right-hand side.
#[derive(Default)]
struct Terms {
    /// Whether it asks for the intercept or removes it, if it says.
    intercept: Option<bool>,
    list: Vec<Term>,
    seen: HashSet<Term>,
}

impl Terms {
    fn of(terms: impl IntoIterator<Item = Term>, span: &Span) -> Result<Self> {
        let mut all = Self::default();
        all.extend(terms, span).map(|()| all)
    }

    fn extend(&mut self, terms: impl IntoIterator<Item = Term>, span: &Span) -> Result<()> {
        let interrupt = monitor::interrupt();
        for term in terms {
            interrupt.check()?;
            if self.seen.insert(as_set(&term)) {
                self.list.push(term);
            }
            if self.list.len() > MOST_TERMS {
                refuse!(span, "this makes more than {MOST_TERMS} terms");
            }
        }
        Ok(())
    }

    fn crossed(&self, other: &Self, span: &Span) -> Result<Self> {
        if self.intercept.or(other.intercept).is_some() {
            refuse!(span, "0 and 1 stand for the intercept, which cannot be in an interaction";
                "for arithmetic, put it inside I(), as in I(1 / x)");
        }
        let product = |left: &Term, right: &Term| {
            left.iter().chain(right.iter().filter(|factor| !left.contains(factor))).copied().collect()
        };
        Self::of(self.list.iter().flat_map(|left| other.list.iter().map(|right| product(left, right))), span)
    }
}

struct Reader<'a> {
    cursor: Cursor<'a>,
    table: &'a Table,
    factors: Vec<Factor>,
    by_name: HashMap<String, usize>,
    response: Vec<usize>,
}

impl Formula {
    /// `table` gives `.` its meaning.
    pub fn parse(text: &str, table: &Table) -> Result<Self> {
        let cursor = Cursor::new(text)?;
        if !text.contains('~') || cursor.peek().is("~") {
            refuse!(0..text.len(), "a formula has the response, then `~`, then the terms"; "write \"y ~ x + z\"");
        }
        let mut reader = Reader { cursor, table, factors: Vec::new(), by_name: HashMap::new(), response: Vec::new() };
        loop {
            let is_name = matches!(reader.cursor.peek().kind, TokenKind::Name | TokenKind::Quoted);
            let factor = if is_name { reader.factor()? } else { return reader.cursor.unexpected("the response") };
            reader.response.push(factor);
            if let Some(operator) = reader.cursor.eat(&["-", "*", "/", "**", ">", "<", ">=", "<=", "==", "!="]) {
                refuse!(operator.span, "the response must be a column or a function";
                    "put arithmetic inside I(), as in I(y {} z) ~ x", operator.text);
            }
            match reader.cursor.eat(&["~", "+"]) {
                Some(symbol) if symbol.is("~") => break,
                Some(_) => {}
                None => return reader.cursor.unexpected("`~`"),
            }
        }
        let (first, Terms { intercept, list, .. }) = (reader.cursor.at, reader.sum()?);
        if reader.cursor.peek().kind != TokenKind::End {
            return reader.cursor.unexpected("`+` or the end of the formula");
        }
        let Reader { cursor, factors, response, .. } = reader;
        let is_offset = |&factor: &usize| factors[factor].expression.call_of("offset").is_some();
        let (offsets, terms): (Vec<Term>, _) = list.into_iter().partition(|term| term.iter().any(is_offset));
        if let Some(&factor) = offsets.iter().filter(|term| term.len() > 1).flatten().find(|factor| is_offset(factor)) {
            refuse!(factors[factor].expression.span, "an offset cannot be in an interaction");
        }
        if let Some(term) = terms.iter().find(|term| **term == response) {
            refuse!(cursor.since(first), "the response, {}, is among the terms too", factors[term[0]].name; "leave it out");
        }
        if terms.is_empty() && intercept == Some(false) {
            refuse!(cursor.since(first), "the model has no terms, and no intercept");
        }
        Ok(Self { factors, response, has_intercept: intercept != Some(false), terms, offsets: offsets.concat() })
    }
}

impl Reader<'_> {
    fn sum(&mut self) -> Result<Terms> {
        let mut sum = Terms::default();
        let mut sign = self.cursor.eat(&["+", "-"]);
        loop {
            let (first, next) = (self.cursor.at, self.product()?);
            let (span, is_removal) = (self.cursor.since(first), sign.is_some_and(|sign| sign.is("-")));
            sum.intercept = next.intercept.map(|wanted| wanted != is_removal).or(sum.intercept);
            if !is_removal {
                sum.extend(next.list, &span)?;
            } else if next.intercept.is_none() && next.seen.is_disjoint(&sum.seen) {
                refuse!(span, "`-` takes a term out of the model, but this one is not in it";
                    "for a difference, write I(a - b)");
            } else {
                sum.list.retain(|term| !next.seen.contains(&as_set(term)));
                sum.seen.retain(|term| !next.seen.contains(term));
            }
            sign = self.cursor.eat(&["+", "-"]);
            if sign.is_none() {
                return Ok(sum);
            }
        }
    }

    fn product(&mut self) -> Result<Terms> {
        let (first, mut left) = (self.cursor.at, self.interaction()?);
        while let Some(operator) = self.cursor.eat(&["*", "/"]) {
            let (right, span) = (self.interaction()?, self.cursor.since(first));
            self.refuse_self_product(&left, &right, &span)?;
            let mut both = left.crossed(&right, &span)?;
            if operator.is("*") {
                left.extend(right.list, &span)?;
            } else {
                let mut seen = HashSet::new();
                let whole = left.list.iter().flatten().copied().filter(|&factor| seen.insert(factor)).collect();
                both = Terms::of([whole], &span)?.crossed(&right, &span)?;
            }
            left.extend(both.list, &span)?;
        }
        Ok(left)
    }

    fn interaction(&mut self) -> Result<Terms> {
        let (first, mut left) = (self.cursor.at, self.power()?);
        while self.cursor.eat(&[":"]).is_some() {
            let (right, span) = (self.power()?, self.cursor.since(first));
            self.refuse_self_product(&left, &right, &span)?;
            left = left.crossed(&right, &span)?;
        }
        Ok(left)
    }

    fn refuse_self_product(&self, left: &Terms, right: &Terms, span: &Span) -> Result<()> {
        if left.list.len() == 1 && left.seen == right.seen {
            let name = &self.factors[left.list[0][0]].name;
            refuse!(span, "a term's interaction with itself is only that term"; "for the square, write I({name} ** 2)");
        }
        Ok(())
    }

    fn power(&mut self) -> Result<Terms> {
        let (first, base) = (self.cursor.at, self.atom()?);
        if self.cursor.eat(&["**"]).is_none() {
            return Ok(base);
        }
        let (exponent, span) = (self.cursor.advance(), self.cursor.since(first));
        let order = match exponent.kind {
            _ if base.list.len() == 1 => refuse!(span, "`**` makes interactions, and one term alone has none";
                "for a power, write I({})", self.cursor.spelt_since(first)),
            TokenKind::Number(order @ 1.0..) if order.fract() == 0.0 => order as usize,
            _ => refuse!(exponent.span, "`**` needs a whole number from 1 up"; "for a power, write it inside I()"),
        };
        let (mut all, mut latest) = (Terms::of(base.list.clone(), &span)?, base.crossed(&base, &span)?);
        for reached in 2..=order.min(base.list.len()) {
            if reached > 2 {
                latest = base.crossed(&latest, &span)?;
            }
            all.extend(latest.list.clone(), &span)?;
        }
        Ok(all)
    }

    fn atom(&mut self) -> Result<Terms> {
        let token = self.cursor.peek().clone();
        match token.kind {
            TokenKind::Name | TokenKind::Quoted => Terms::of([vec![self.factor()?]], &token.span),
            TokenKind::Number(number @ (0.0 | 1.0)) => {
                self.cursor.advance();
                Ok(Terms { intercept: Some(number == 1.0), ..Terms::default() })
            }
            TokenKind::Number(_) => refuse!(token.span, "the only numbers that are terms are 1, the intercept, and 0";
                "put arithmetic inside I(), as in I({} * x)", token.text),
            TokenKind::Text => refuse!(token.span, "text is not a term"; "for a column, write Q({})", token.text),
            _ if self.cursor.eat(&["."]).is_some() => self.other_columns(&token.span),
            _ if self.cursor.eat(&["("]).is_some() => {
                self.cursor.descend()?;
                let inner = self.sum()?;
                self.cursor.ascend();
                self.cursor.close(&token).map(|()| inner)
            }
            _ => self.cursor.unexpected("a term"),
        }
    }

    fn factor(&mut self) -> Result<usize> {
        let (first, expression) = (self.cursor.at, expression::factor(&mut self.cursor)?);
        Ok(self.intern(self.cursor.spelt_since(first), expression))
    }

    /// A column is one factor however its name is written.
    fn intern(&mut self, name: String, expression: Expression) -> usize {
        let key = match &expression.kind {
            Kind::Name(column) => format!("`{}", self.table.column(column).map_or(column.clone(), |found| found.name)),
            _ => name.clone(),
        };
        *self.by_name.entry(key).or_insert_with(|| {
            self.factors.push(Factor { name, expression });
            self.factors.len() - 1
        })
    }

    /// R's `.`: every column that the response does not use.
    fn other_columns(&mut self, span: &Span) -> Result<Terms> {
        let table = self.table;
        let used = self.response.iter().flat_map(|&factor| self.factors[factor].expression.names());
        let used: HashSet<_> = used.filter_map(|name| table.column(name).ok()).map(|column| column.name).collect();
        let term = |name: &str| {
            vec![self.intern(name.to_owned(), Expression { kind: Kind::Name(name.to_owned()), span: span.clone() })]
        };
        Terms::of(table.names().filter(|name| !used.contains(*name)).map(term), span)
    }
}
