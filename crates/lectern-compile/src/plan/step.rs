//! A loop or function as a row of steps over registers, whose kinds are not known yet.

use std::rc::Rc;

use lectern_syntax::node::{Home, Loop, NameId, Node, Routine, Variable};
use lectern_syntax::{BinaryOp, Span, UnaryOp};

use crate::host::{Host, Place, Scalar};

pub type Register = u8;
/// An index into [`Plan::labels`].
pub type Label = usize;

#[derive(Clone, Copy)]
pub enum Operand {
    Register(Register),
    Constant(Scalar),
}

pub struct Step<H: Host> {
    pub op: Op<H>,
    pub to: Option<Register>,
    /// What the interpreter evaluates in its place, whenever the step has no typed form or that fails.
    pub fallback: Option<Rc<Node>>,
}

pub enum Op<H: Host> {
    /// Always the fallback. A jump out of it leaves its value in the register, and goes to one of the labels: that of
    /// `break`, `continue` or `return`.
    Evaluate(Option<(Register, [Label; 3])>),
    /// The fallback and then the label, unless all the registers hold scalars. Arrays are best left to it whole.
    Whole(Vec<Register>, Label),
    Load(Vec<Register>),
    /// It follows the load of a routine's outer variables.
    Started,
    /// The register's variable or value is over.
    Forget(Register),
    Copy(Operand),
    Unary(UnaryOp, Operand),
    Binary(BinaryOp, [Operand; 2]),
    Apply(H::Builtin, Vec<Operand>),
    Element(Element),
    /// Sets the element, or with an operator updates it.
    SetElement(Element, Option<BinaryOp>, Operand),
    Push(Register, Operand),
    /// The arguments are temporaries.
    Call(Callee<H>, Vec<Register>),
    /// Start, stop and step go to the three registers of a walk, and the next step is skipped.
    Count {
        bounds: [Operand; 3],
        inclusive: bool,
        walk: Register,
    },
    /// With the temporary that holds the items, unless the interpreter has begun the loop.
    Start {
        looped: Rc<Loop>,
        items: Option<Register>,
        walk: Register,
    },
    /// Goes to `body` with an item, or else to the next step.
    Next {
        looped: Rc<Loop>,
        walk: Register,
        body: Label,
    },
    End {
        looped: Rc<Loop>,
        walk: Register,
    },
    Poll(Span),
    Jump(Label),
    /// Goes to the label if the temporary is false.
    Unless(Register, Label),
    /// `is_return` is false where a loop ends.
    Leave {
        value: Operand,
        is_return: bool,
    },
}

pub struct Element {
    pub place: Place,
    /// `None` for `this`.
    pub root: Option<Register>,
    /// `None` for a text that is written out.
    pub keys: Vec<Option<Operand>>,
    /// The `0` of `m[key] ?? 0`, whose kind is a guess at that of an item that is not there yet.
    pub default: Option<Scalar>,
}

pub enum Callee<H: Host> {
    Function(H::Function),
    Held(Variable, Option<NameId>),
}

/// What a register stands for, unless it is a temporary.
#[derive(Clone, Copy)]
pub struct Binding {
    pub variable: Variable,
    /// Other functions can see it.
    pub is_shared: bool,
    /// The register may be newer than the variable.
    pub is_assigned: bool,
}

pub struct Plan<H: Host> {
    pub steps: Vec<Step<H>>,
    /// The step of each label.
    pub labels: Vec<usize>,
    /// Whether each step can be reached in more ways than one.
    pub joins: Vec<bool>,
    pub registers: Vec<Option<Binding>>,
}

/// What is compiled. Keeping it keeps its address from being used again.
#[derive(Clone)]
pub enum Region {
    Loop(Rc<Loop>),
    Routine(Rc<Routine>),
}

/// The first step of a routine's plan for a caller that has put the arguments in its first registers.
pub const DIRECT_ENTRY: usize = 1;
/// The same, if the routine has no outer variables to load.
pub const BODY: usize = 3;

pub fn is_same(a: Variable, b: Variable) -> bool {
    match (a.home, b.home) {
        (Home::Global | Home::Later | Home::Outer, Home::Global | Home::Later | Home::Outer) => a.name == b.name,
        (a, b) => a == b,
    }
}

impl<H: Host> Plan<H> {
    pub fn register_of(&self, variable: Variable) -> Option<Register> {
        self.bindings().find(|(_, binding)| is_same(binding.variable, variable)).map(|(register, _)| register)
    }

    pub fn bindings(&self) -> impl Iterator<Item = (Register, Binding)> {
        (0..=Register::MAX).zip(&self.registers).filter_map(|(register, binding)| Some((register, (*binding)?)))
    }

    #[inline]
    pub fn variable(&self, register: Register) -> Option<Variable> {
        self.registers[usize::from(register)].map(|binding| binding.variable)
    }
}
