//! A program with its names resolved and its spans kept. The checks, Rhai's text and compiled loops all come from it.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

pub use crate::ast::Key;
use crate::ast::Literal;
use crate::{BinaryOp, Error, LogicOp, Span, UnaryOp};

/// An index into [`Tree::names`].
pub type NameId = usize;
/// An index into [`Tree::locals`].
pub type LocalId = usize;

#[derive(Debug, Default)]
pub struct Tree {
    /// Each `fn` and closure, and last the cell itself.
    pub routines: Vec<Rc<Routine>>,
    pub names: Vec<String>,
    pub literals: Vec<Literal>,
    pub locals: Vec<Local>,
    /// Each exported variable, and the name that importers use.
    pub exports: Vec<(NameId, String)>,
    /// One for each of `routines`.
    pub effects: Vec<Effects>,
}

/// What a call of a routine may do.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// It may print, draw, throw, or change something that the other fields do not tell of.
    pub acts: bool,
    /// The inputs whose items or fields it may change, which the caller sees if they are handles.
    pub changes: Vec<Input>,
    pub gives_value: bool,
    /// The input of which its value is a changed copy.
    pub copies: Option<Input>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    This,
    Parameter(usize),
}

/// Code that has a frame of its own: a `fn`, a closure or the cell.
#[derive(Debug)]
pub struct Routine {
    pub kind: RoutineKind,
    /// They fill the first slots of the frame.
    pub parameters: Vec<Parameter>,
    pub body: Block,
    /// The variables of the enclosing routine that a closure keeps, in the order of [`Home::Captured`].
    pub captures: Vec<Variable>,
    pub uses_this: bool,
    /// A closure inside it names `this`.
    pub encloses_this: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum RoutineKind {
    Cell,
    Closure,
    /// `receiver_type` is the `int` of `fn int.double()`.
    Fn {
        name: NameId,
        receiver_type: Option<String>,
        private: bool,
    },
}

#[derive(Debug)]
pub struct Parameter {
    pub variable: Variable,
    pub default: Option<Rc<Node>>,
}

/// One declaration of a variable that is not at the top level.
#[derive(Debug)]
pub struct Local {
    pub name: NameId,
    pub span: Span,
    pub origin: Origin,
    /// A closure, `eval` or `f!()` can see it.
    pub captured: bool,
    /// The variable of an outer block, or of the top level, that its name meant until here.
    pub hides: Option<Variable>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Let,
    Parameter,
    /// A `for` declares it.
    Item,
    /// A `catch` declares it.
    Caught,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: NameId,
    pub home: Home,
    pub constant: bool,
    /// `eval` may have declared a variable of this name, which then comes first.
    pub by_name: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// A slot of the frame.
    Local { id: LocalId, slot: usize },
    /// One of the closure's [`Routine::captures`].
    Captured { id: LocalId, index: usize },
    /// A top-level variable, named by top-level code or by one of its closures.
    Global,
    /// The same, named by a closure before any `let` of that name, so that a function of that name comes first.
    Later,
    /// The same, named by a `fn`, which may only read it.
    Outer,
}

pub type Block = Vec<Statement>;

#[derive(Debug)]
pub struct Statement {
    pub node: Rc<Node>,
    /// How many slots of the frame are in use before it.
    pub slots: usize,
    /// A `;` follows it.
    pub silenced: bool,
}

#[derive(Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
}

/// With its format, if it has one.
pub type TemplatePart = (Rc<Node>, Option<(String, Span)>);

#[derive(Debug)]
pub enum NodeKind {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// An index into [`Tree::literals`].
    Text(usize),
    Variable(Variable),
    This,
    /// A value that compiled code has worked out, by its register.
    Temporary(usize),
    /// A name inside the module that the node gives.
    Member(Rc<Node>, NameId),
    Template(Vec<TemplatePart>),
    List(Vec<Rc<Node>>),
    Map(Vec<(String, Rc<Node>)>),
    Unary(UnaryOp, Rc<Node>),
    Binary(BinaryOp, [Rc<Node>; 2]),
    Logic(LogicOp, [Rc<Node>; 2]),
    /// A condition, which must be `true` or `false`.
    Test(Rc<Node>),
    Access(Rc<Node>, Vec<Step>),
    Call(Box<Call>),
    Assign(Box<Assignment>),
    /// An index into [`Tree::routines`].
    Closure(usize),
    Throw(Rc<Node>),
    Import(Rc<Node>),
    /// `global_level` says that the code's `let`s make top-level variables.
    Eval {
        code: Rc<Node>,
        visible: Vec<Variable>,
        global_level: bool,
        in_function: bool,
    },
    /// What Rhai runs. Where a site holds it, it is the `leaf`th block of the lowered text.
    Flow {
        flow: Box<Flow>,
        slots: usize,
        leaf: Cell<usize>,
    },
}

#[derive(Debug)]
pub enum Flow {
    Block(Block),
    /// Each condition with its body, and the body for when none holds.
    If(Vec<(Rc<Node>, Block)>, Block),
    Loop(Rc<Loop>),
    Switch(Rc<Node>, Vec<Arm>),
    Try {
        body: Block,
        error: Option<Variable>,
        handler: Block,
    },
    Jump(Jump, Option<Rc<Node>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
    /// A bare `throw`.
    Rethrow,
}

#[derive(Debug)]
pub struct Loop {
    pub kind: LoopKind,
    pub body: Block,
    /// How many slots of the frame are in use as a round begins.
    pub slots: usize,
    pub span: Span,
}

#[derive(Debug)]
pub enum LoopKind {
    /// `loop` has no condition.
    While(Option<Rc<Node>>),
    Do {
        condition: Rc<Node>,
        until: bool,
    },
    /// The slot `walk` holds what is left of the items. If `counted`, each comes in a pair with its position.
    For {
        items: Rc<Node>,
        walk: usize,
        target: Target,
        counted: bool,
    },
}

#[derive(Debug)]
pub struct Arm {
    /// As Rhai spells them. Empty for `_`.
    pub cases: Vec<String>,
    pub has_float: bool,
    pub guard: Option<Rc<Node>>,
    pub body: Block,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub kind: StepKind,
    pub optional: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StepKind {
    Property(NameId),
    Index(Vec<Key<Rc<Node>>>),
}

#[derive(Clone, Debug)]
pub struct Call {
    pub callee: Callee,
    /// The callee's name, or all of it if it has none.
    pub callee_span: Span,
    /// A method's receiver comes first.
    pub positional: Vec<Rc<Node>>,
    pub named: Vec<Named>,
    /// It stands as a statement: a `;` follows it, or nothing takes its value.
    pub is_statement: bool,
    /// The error, should it turn out to change its first argument, and that not to be a handle.
    pub lost: OnceCell<Error>,
    /// Nothing takes its value. The error, should it turn out only to make a changed copy of an argument.
    pub discarded: OnceCell<Error>,
}

#[derive(Clone, Debug)]
pub enum Callee {
    /// `f!(…)` and `is_def_var` find the `visible` locals by their names.
    Function {
        name: Variable,
        visible: Option<Vec<Variable>>,
    },
    Method {
        name: NameId,
        optional: bool,
    },
    Member(Rc<Node>, NameId),
    Value(Rc<Node>),
}

#[derive(Clone, Debug)]
pub struct Named {
    pub name: String,
    pub name_span: Span,
    pub value: Rc<Node>,
}

#[derive(Clone, Debug)]
pub struct Assignment {
    pub target: Target,
    pub op: Option<BinaryOp>,
    pub value: Rc<Node>,
    /// The error, unless the target turns out to lie inside a handle.
    pub lost: OnceCell<Error>,
}

#[derive(Clone, Debug)]
pub enum Target {
    /// A variable or `this`, or an access that starts from one.
    Place(Rc<Node>),
    /// A `let`, `const` or `import`.
    Declare(Variable),
    List(Vec<Target>, Span),
}

impl Home {
    pub fn is_local(self) -> bool {
        matches!(self, Self::Local { .. } | Self::Captured { .. })
    }
}

impl Node {
    pub fn new(kind: NodeKind, span: Span) -> Rc<Self> {
        Rc::new(Self { kind, span })
    }

    /// The value that it starts from, and the steps from there.
    #[inline]
    pub fn path(&self) -> (&Node, &[Step]) {
        match &self.kind {
            NodeKind::Access(root, steps) => (root, steps),
            _ => (self, &[]),
        }
    }

    #[inline]
    pub fn variable(&self) -> Option<Variable> {
        if let NodeKind::Variable(variable) = self.kind { Some(variable) } else { None }
    }

    /// The nodes directly inside it, statements included. A closure's are in its routine.
    pub fn children(&self) -> Vec<&Rc<Node>> {
        match &self.kind {
            NodeKind::Member(inner, _)
            | NodeKind::Unary(_, inner)
            | NodeKind::Test(inner)
            | NodeKind::Throw(inner)
            | NodeKind::Import(inner)
            | NodeKind::Eval { code: inner, .. } => vec![inner],
            NodeKind::Template(parts) => parts.iter().map(|part| &part.0).collect(),
            NodeKind::List(items) => items.iter().collect(),
            NodeKind::Map(entries) => entries.iter().map(|entry| &entry.1).collect(),
            NodeKind::Binary(_, operands) | NodeKind::Logic(_, operands) => operands.iter().collect(),
            NodeKind::Access(root, steps) => [root].into_iter().chain(steps.iter().flat_map(Step::keys)).collect(),
            NodeKind::Call(call) => call.children(),
            NodeKind::Assign(assignment) => [&assignment.value].into_iter().chain(assignment.target.places()).collect(),
            NodeKind::Flow { flow, .. } => flow.children(),
            _ => Vec::new(),
        }
    }

    /// Visits it, and then every node inside it.
    pub fn visit<'n>(&'n self, visitor: &mut impl FnMut(&'n Node)) {
        visitor(self);
        self.children().into_iter().for_each(|child| child.visit(visitor));
    }
}

impl Call {
    pub fn children(&self) -> Vec<&Rc<Node>> {
        let callee = match &self.callee {
            Callee::Member(callee, _) | Callee::Value(callee) => Some(callee),
            _ => None,
        };
        callee.into_iter().chain(&self.positional).chain(self.named.iter().map(|named| &named.value)).collect()
    }
}

impl Flow {
    pub fn blocks(&self) -> Vec<&Block> {
        match self {
            Self::Block(body) => vec![body],
            Self::If(branches, otherwise) => branches.iter().map(|branch| &branch.1).chain([otherwise]).collect(),
            Self::Loop(looped) => vec![&looped.body],
            Self::Switch(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
            Self::Try { body, handler, .. } => vec![body, handler],
            Self::Jump(..) => Vec::new(),
        }
    }

    fn children(&self) -> Vec<&Rc<Node>> {
        fn nodes(block: &Block) -> impl Iterator<Item = &Rc<Node>> {
            block.iter().map(|statement| &statement.node)
        }
        match self {
            Self::Block(body) => nodes(body).collect(),
            Self::If(branches, otherwise) => (branches.iter())
                .flat_map(|(condition, body)| [condition].into_iter().chain(nodes(body)))
                .chain(nodes(otherwise))
                .collect(),
            Self::Loop(looped) => looped.children(),
            Self::Switch(subject, arms) => [subject]
                .into_iter()
                .chain(arms.iter().flat_map(|arm| arm.guard.iter().chain(nodes(&arm.body))))
                .collect(),
            Self::Try { body, handler, .. } => nodes(body).chain(nodes(handler)).collect(),
            Self::Jump(_, value) => value.iter().collect(),
        }
    }
}

impl Loop {
    pub fn children(&self) -> Vec<&Rc<Node>> {
        let head = match &self.kind {
            LoopKind::While(condition) => condition.iter().collect(),
            LoopKind::Do { condition, .. } => vec![condition],
            LoopKind::For { items, target, .. } => [items].into_iter().chain(target.places()).collect(),
        };
        head.into_iter().chain(self.body.iter().map(|statement| &statement.node)).collect()
    }
}

impl Step {
    pub fn keys(&self) -> Vec<&Rc<Node>> {
        match &self.kind {
            StepKind::Index(keys) => keys.iter().flat_map(Key::parts).collect(),
            StepKind::Property(_) => Vec::new(),
        }
    }
}

impl Target {
    /// The places that it changes, as against the variables that it declares.
    pub fn places(&self) -> Vec<&Rc<Node>> {
        match self {
            Self::Place(place) => vec![place],
            Self::Declare(_) => Vec::new(),
            Self::List(targets, _) => targets.iter().flat_map(Self::places).collect(),
        }
    }

    pub fn declared(&self) -> Vec<Variable> {
        match self {
            Self::Place(_) => Vec::new(),
            Self::Declare(variable) => vec![*variable],
            Self::List(targets, _) => targets.iter().flat_map(Self::declared).collect(),
        }
    }
}

impl Assignment {
    pub fn node(target: Target, op: Option<BinaryOp>, value: Rc<Node>, span: Span) -> Rc<Node> {
        Node::new(NodeKind::Assign(Box::new(Self { target, op, value, lost: OnceCell::new() })), span)
    }
}

impl Routine {
    /// How many parameters have no default.
    #[inline]
    pub fn required(&self) -> usize {
        self.parameters.iter().take_while(|parameter| parameter.default.is_none()).count()
    }

    #[inline]
    pub fn takes(&self, count: usize) -> bool {
        self.parameters.get(count).map_or(count == self.parameters.len(), |next| next.default.is_some())
    }

    pub fn receiver_type(&self) -> Option<&str> {
        if let RoutineKind::Fn { receiver_type, .. } = &self.kind { receiver_type.as_deref() } else { None }
    }

    /// Whether a call could mean either, were their names the same.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.receiver_type() == other.receiver_type() && (self.takes(other.required()) || other.takes(self.required()))
    }
}
