//! The values that `--set` takes. They are data, and nothing in them is ever run.

use std::str::FromStr;

use lectern_math::scalar::{float_text, whole};
use lectern_syntax::ast::{Expr, ExprKind, Literal, StatementKind};
use lectern_syntax::{Span, UnaryOp, parse};

/// `name=value`, as typed.
#[derive(Clone, Debug)]
pub struct Assignment {
    pub name: String,
    pub value: String,
}

impl FromStr for Assignment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (name, value) = text.split_once('=').ok_or("write NAME=VALUE, as in gamma=10")?;
        Ok(Self { name: name.trim().to_owned(), value: value.to_owned() })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Setting {
    Int(i64),
    Float(f64),
    Bool(bool),
    Text(String),
    List(Vec<Setting>),
}

/// The one expression that `text` is, if it is one.
pub(super) fn expression(text: &str) -> Option<Expr<'_>> {
    let [statement] = parse(text, Span::of(text), &|_| false).ok()?.try_into().ok()?;
    let StatementKind::Expr(expr) = statement.kind else { return None };
    (expr.span.range().len() == text.trim().len()).then_some(expr)
}

impl Setting {
    /// The value that an expression spells out. `None` if it would have to be computed.
    pub fn of(expr: &Expr) -> Option<Self> {
        Some(match &expr.kind {
            ExprKind::Literal(Literal::Int(whole)) => Self::Int(*whole),
            ExprKind::Literal(Literal::Float(float)) => Self::Float(*float),
            ExprKind::Literal(Literal::Bool(truth)) => Self::Bool(*truth),
            ExprKind::Literal(Literal::Text(text)) => Self::Text(text.clone()),
            ExprKind::List(items) => Self::List(items.iter().map(Self::of).collect::<Option<_>>()?),
            ExprKind::Unary(UnaryOp::Minus, operand) => Self::Float(-Self::of(operand)?.number()?),
            ExprKind::Unary(UnaryOp::Plus, operand) => {
                Self::of(operand).filter(|operand| operand.number().is_some())?
            }
            _ => Self::Float(expr.as_name().filter(|name| ["inf", "nan"].contains(&name.text))?.text.parse().ok()?),
        })
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Int(whole) => Some(whole as f64),
            Self::Float(float) => Some(float),
            _ => None,
        }
    }

    pub fn is_numeric(&self) -> bool {
        if let Self::List(items) = self { items.iter().all(Self::is_numeric) } else { self.number().is_some() }
    }

    /// In full, with no quotes round text.
    pub fn text(&self) -> String {
        if let Self::Text(text) = self { text.clone() } else { self.code() }
    }

    /// For a table or an axis.
    pub fn label(&self) -> String {
        match *self {
            Self::Float(float) if whole(float).is_none_or(|whole| whole.unsigned_abs() > 1 << 40) => {
                lectern_engine::value::format(&float.into(), ".6g").expect("it is a format")
            }
            Self::Float(float) => float.to_string(),
            _ => self.text().replace(char::is_control, " "),
        }
    }

    /// As a script would write it.
    pub fn code(&self) -> String {
        match self {
            Self::Int(whole) => whole.to_string(),
            Self::Float(float) => float_text(*float),
            Self::Bool(truth) => truth.to_string(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::code).collect::<Vec<_>>().join(", ")),
            Self::Text(text) => {
                let escape = |c: char| match c {
                    '"' | '\\' => format!("\\{c}"),
                    _ if c.is_control() => format!("\\u{:04x}", u32::from(c)),
                    _ => c.to_string(),
                };
                format!("\"{}\"", text.chars().map(escape).collect::<String>())
            }
        }
    }
}
