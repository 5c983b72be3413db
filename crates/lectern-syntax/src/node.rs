//! What a site computes: an expression with its names resolved and its spans kept.

pub use crate::ast::Key;
use crate::{BinaryOp, LogicOp, Span, UnaryOp};

/// An index into [`Lowered::names`](crate::Lowered::names).
pub type NameId = usize;

#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum NodeKind {
    Int(i64),
    Float(f64),
    /// An index into [`Lowered::literals`](crate::Lowered::literals).
    Literal(usize),
    /// One of the Rhai blocks that follow the site's number.
    Leaf(usize),
    Variable(Variable),
    This,
    /// A name inside the module that the node gives.
    Member(Box<Node>, NameId),
    Template(Vec<(Node, Option<(String, Span)>)>),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    Unary(UnaryOp, Box<Node>),
    Binary(BinaryOp, Box<[Node; 2]>),
    Logic(LogicOp, Box<[Node; 2]>),
    Access(Box<Node>, Vec<Step>),
    Call(Box<Call>),
    Assign(Box<Assignment>),
    /// Each condition with its body, and the body for when none holds.
    If(Vec<[Node; 2]>, Box<Node>),
    /// A condition and a body.
    While(Box<[Node; 2]>),
    /// Declares a local, and runs a body with each number of a range in it.
    Count(NameId, Box<[Node; 2]>),
    /// Statements. The last gives the value.
    Sequence(Vec<Node>),
    /// The locals that the node declares end with it.
    Block(Box<Node>),
    /// The closure that a leaf makes. Its first parameters are the `captured` variables and, if there are any, one
    /// for whatever frees them.
    Closure {
        captured: Vec<Variable>,
        leaf: usize,
    },
    /// A condition, which must be `true` or `false`.
    Test(Box<Node>),
    /// What a `for` loop walks through.
    Items(Box<Node>),
    /// The subject of a `switch` on integers, where a whole float serves as one.
    Subject(Box<Node>),
    Throw(Box<Node>),
    /// Turns the error in a `catch` variable into the value that a script sees.
    Caught(NameId),
    Import(Box<Node>),
    /// `global_level` says that the code's `let`s make top-level variables.
    Eval {
        code: Box<Node>,
        global_level: bool,
        in_function: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    pub name: NameId,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Local,
    LocalConstant,
    /// A top-level variable, named by top-level code.
    Global,
    /// The same, unless `eval` has made a local of that name.
    LocalOrGlobal,
    /// A top-level variable, named by a function, which may only read it.
    Outer,
    /// Named by a closure before any `let` of that name, so a function of that name comes first.
    Later,
    /// `global::name`.
    Qualified,
}

#[derive(Debug)]
pub struct Step {
    pub kind: StepKind,
    pub optional: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum StepKind {
    Property(NameId),
    Index(Vec<Key<Node>>),
}

#[derive(Debug)]
pub struct Call {
    pub callee: Callee,
    /// The callee's name, or all of it if it has none.
    pub callee_span: Span,
    /// A method's receiver comes first.
    pub positional: Vec<Node>,
    pub named: Vec<Named>,
}

#[derive(Debug)]
pub enum Callee {
    Function { name: Variable, shares_scope: bool },
    Method { name: NameId, optional: bool },
    Member(Node, NameId),
    Value(Node),
}

#[derive(Debug)]
pub struct Named {
    pub name: String,
    pub name_span: Span,
    pub value: Node,
}

#[derive(Debug)]
pub struct Assignment {
    pub target: Target,
    pub op: Option<BinaryOp>,
    pub value: Node,
}

#[derive(Debug)]
pub enum Target {
    /// A variable or `this`, or an access that starts from one.
    Place(Node),
    /// A new top-level variable.
    Global {
        name: NameId,
        constant: bool,
    },
    /// A new local, which `replaces` one of the same name if its block has one.
    Local {
        name: NameId,
        replaces: bool,
    },
    List(Vec<Target>, Span),
}

impl Node {
    pub(crate) fn new(kind: NodeKind, span: Span) -> Self {
        Self { kind, span }
    }

    /// The value that it starts from, and the steps from there.
    pub fn path(&self) -> (&Node, &[Step]) {
        match &self.kind {
            NodeKind::Access(root, steps) => (root, steps),
            _ => (self, &[]),
        }
    }
}
