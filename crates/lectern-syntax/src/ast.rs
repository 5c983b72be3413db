//! A program as it was written.

use crate::{BinaryOp, LogicOp, Span, UnaryOp};

#[derive(Clone, Copy, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub span: Span,
}

pub type Block<'a> = Vec<Statement<'a>>;

#[derive(Debug)]
pub struct Statement<'a> {
    pub kind: StatementKind<'a>,
    pub span: Span,
    /// A `;` follows it.
    pub silenced: bool,
}

#[derive(Debug)]
pub enum StatementKind<'a> {
    Expr(Expr<'a>),
    Let { pattern: Pattern<'a>, value: Option<Expr<'a>>, constant: bool, exported: bool },
    Assign { target: Expr<'a>, op: Option<BinaryOp>, value: Expr<'a> },
    Function(Box<Definition<'a>>),
    Import { path: Expr<'a>, alias: Option<Name<'a>> },
    Export { name: Name<'a>, alias: Name<'a> },
}

#[derive(Debug)]
pub enum Pattern<'a> {
    Name(Name<'a>),
    List(Vec<Pattern<'a>>, Span),
}

/// A `fn`.
#[derive(Debug)]
pub struct Definition<'a> {
    pub name: Name<'a>,
    /// The `int` of `fn int.double()`.
    pub receiver_type: Option<String>,
    pub parameters: Vec<Parameter<'a>>,
    pub body: Block<'a>,
    pub private: bool,
}

#[derive(Debug)]
pub struct Parameter<'a> {
    pub name: Name<'a>,
    pub default: Option<Expr<'a>>,
}

#[derive(Debug)]
pub struct Expr<'a> {
    pub kind: ExprKind<'a>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Char(char),
    Text(String),
}

#[derive(Debug)]
pub enum ExprKind<'a> {
    Literal(Literal),
    /// Each part, with its format if it has one.
    Template(Vec<(Expr<'a>, Option<Name<'a>>)>),
    List(Vec<Expr<'a>>),
    Map(Vec<(String, Expr<'a>)>),
    This,
    /// A name, after the modules that hold it.
    Path(Vec<Name<'a>>, Name<'a>),
    Unary(UnaryOp, Box<Expr<'a>>),
    Binary(BinaryOp, Box<[Expr<'a>; 2]>),
    Logic(LogicOp, Box<[Expr<'a>; 2]>),
    /// `optional` links give `()` for a `()` on their left, as `?.` does.
    Access {
        base: Box<Expr<'a>>,
        link: Link<'a>,
        optional: bool,
    },
    /// `shares_scope` marks `f!(…)`.
    Call {
        callee: Box<Expr<'a>>,
        arguments: Vec<Argument<'a>>,
        shares_scope: bool,
    },
    Closure(Vec<Parameter<'a>>, Box<Statement<'a>>),
    Throw(Box<Expr<'a>>),
    Flow(Box<Flow<'a>>),
}

#[derive(Debug)]
pub enum Link<'a> {
    Property(Name<'a>),
    Method(Name<'a>, Vec<Argument<'a>>),
    Index(Vec<Key<Expr<'a>>>),
}

/// One position between square brackets.
#[derive(Clone, Debug)]
pub enum Key<T> {
    Value(T),
    /// Start, stop and step.
    Slice(Box<[Option<T>; 3]>),
}

#[derive(Debug)]
pub struct Argument<'a> {
    pub name: Option<Name<'a>>,
    pub value: Expr<'a>,
}

/// Blocks, branches, loops and jumps.
#[derive(Debug)]
pub enum Flow<'a> {
    Block(Block<'a>),
    If {
        branches: Vec<(Expr<'a>, Block<'a>)>,
        otherwise: Option<Block<'a>>,
    },
    Switch {
        subject: Expr<'a>,
        arms: Vec<Arm<'a>>,
    },
    /// `loop` has no condition.
    While {
        condition: Option<Expr<'a>>,
        body: Block<'a>,
    },
    Do {
        body: Block<'a>,
        keyword: &'a str,
        condition: Expr<'a>,
    },
    For {
        pattern: Pattern<'a>,
        counter: Option<Name<'a>>,
        items: Expr<'a>,
        body: Block<'a>,
    },
    Try {
        body: Block<'a>,
        error: Option<Name<'a>>,
        handler: Block<'a>,
    },
    /// `break`, `continue`, `return` or a bare `throw`.
    Jump {
        keyword: &'a str,
        value: Option<Expr<'a>>,
    },
}

#[derive(Debug)]
pub struct Arm<'a> {
    /// Empty for `_`.
    pub cases: Vec<Expr<'a>>,
    pub guard: Option<Expr<'a>>,
    pub action: Statement<'a>,
    pub span: Span,
}

impl<'a> Expr<'a> {
    pub(crate) fn new(kind: ExprKind<'a>, span: Span) -> Self {
        Self { kind, span }
    }

    /// Its name, if it is nothing but a name.
    pub fn as_name(&self) -> Option<Name<'a>> {
        match &self.kind {
            ExprKind::Path(modules, name) if modules.is_empty() => Some(*name),
            _ => None,
        }
    }

    /// The name of the function, if it is a plain call.
    pub fn called_name(&self) -> Option<&'a str> {
        match &self.kind {
            ExprKind::Call { callee, .. } => callee.as_name().map(|name| name.text),
            _ => None,
        }
    }
}

impl<'a> Pattern<'a> {
    pub fn names(&self) -> Vec<Name<'a>> {
        match self {
            Self::Name(name) => vec![*name],
            Self::List(items, _) => items.iter().flat_map(Self::names).collect(),
        }
    }
}

impl<T> Key<T> {
    pub fn parts(&self) -> Vec<&T> {
        match self {
            Self::Value(value) => vec![value],
            Self::Slice(bounds) => bounds.iter().flatten().collect(),
        }
    }

    pub fn try_map<U, E>(self, mut convert: impl FnMut(T) -> Result<U, E>) -> Result<Key<U>, E> {
        Ok(match self {
            Self::Value(value) => Key::Value(convert(value)?),
            Self::Slice(parts) => {
                let [start, stop, step] = parts.map(|part| part.map(&mut convert).transpose());
                Key::Slice(Box::new([start?, stop?, step?]))
            }
        })
    }
}
