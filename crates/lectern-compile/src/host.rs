//! What compiled code asks of the interpreter.

use std::rc::Rc;

use lectern_syntax::node::{Call, Jump, Loop, NameId, Node, Routine, Variable};
use lectern_syntax::{BinaryOp, Comparison, Span};

/// A value that fits in a register.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
}

/// What is left of a range of integers.
#[derive(Clone, Copy)]
pub struct Count {
    pub next: i64,
    pub left: u64,
    pub step: i64,
}

/// The first two keys of a place. Those that are not integers are left for the host to find in the place's node.
pub type Keys = [Option<i64>; 2];

/// A variable or `this` with properties and keys, such as `rows[i].age`.
#[derive(Clone)]
pub struct Place {
    pub node: Rc<Node>,
    /// The keys in that node.
    pub keys: Vec<Rc<Node>>,
    pub purpose: Purpose,
    /// Unless this holds, a change must land inside a handle. For `this`, the frame decides too.
    pub may_change: bool,
}

/// What is done with a place.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// It is read, or set.
    Item,
    Length,
    /// Whether the map has the one key or, if `false`, lacks it.
    Presence(bool),
    Update(BinaryOp),
}

/// What a call will mean for as long as the compiled code is kept.
pub enum Meaning<H: Host> {
    Function(H::Function),
    /// Whatever function this variable holds at the time or, with a name, whatever method its object has.
    Held(Variable, Option<NameId>),
    /// A built-in that has no effects, and takes numbers.
    Builtin(H::Builtin),
    Range,
    Length,
    /// It adds its argument to its receiver, if that is a list.
    Push,
    Other,
}

/// A method that gives `None` or `false` has done nothing, and leaves the step to [`Host::evaluate`].
pub trait Host: Sized {
    type Value: Default;
    type Error;
    /// One running call.
    type Frame: Clone;
    type Function: Clone;
    type Builtin: Copy;
    /// An array or list that is out of its variable.
    type Array;

    fn arithmetic(op: BinaryOp, a: Scalar, b: Scalar) -> Option<Scalar>;
    fn compare(comparison: Comparison, a: Scalar, b: Scalar) -> bool;
    fn negate(a: Scalar) -> Option<Scalar>;
    fn apply(builtin: Self::Builtin, a: Scalar, b: Option<Scalar>) -> Option<Scalar>;
    /// The float that an integer serves as, in arithmetic with a float.
    fn float(whole: i64) -> f64;
    /// The integer that a float serves as.
    fn whole(float: f64) -> Option<i64>;
    fn count(start: i64, stop: i64, step: i64, inclusive: bool) -> Option<Count>;
    fn element(array: &Self::Array, row: i64, column: Option<i64>) -> Option<f64>;
    fn set_element(array: &mut Self::Array, row: i64, column: Option<i64>, number: Scalar) -> bool;
    fn push_onto(list: &mut Self::Array, item: Scalar) -> bool;
    fn scalar(value: &Self::Value) -> Option<Scalar>;
    fn value(scalar: Scalar) -> Self::Value;
    fn routine(function: &Self::Function) -> &Rc<Routine>;
    fn jump(error: Self::Error) -> Result<(Jump, Self::Value), Self::Error>;

    fn meaning(&self, frame: &Self::Frame, call: &Call) -> Meaning<Self>;
    fn may_change(&self, frame: &Self::Frame, variable: Variable) -> bool;
    fn name(frame: &Self::Frame, variable: Variable) -> &str;
    /// Whether a closure can see the variable.
    fn is_captured(&self, frame: &Self::Frame, variable: Variable) -> bool;

    fn load(&self, frame: &Self::Frame, variable: Variable) -> Option<Scalar>;
    fn store(&self, frame: &Self::Frame, variable: Variable, value: Self::Value);
    fn store_scalar(&self, frame: &Self::Frame, variable: Variable, scalar: Scalar);
    /// Ends a local, and so parts it from any closure.
    fn clear(&self, frame: &Self::Frame, variable: Variable);
    /// How often a function has changed a variable that is not its own.
    fn writes(&self) -> u64;
    fn item(&self, frame: &Self::Frame, place: &Place, keys: Keys) -> Option<Scalar>;
    fn set_item(&self, frame: &Self::Frame, place: &Place, keys: Keys, item: Scalar) -> bool;
    fn push(&self, frame: &Self::Frame, variable: Variable, item: Scalar) -> bool;
    fn take_array(&self, frame: &Self::Frame, variable: Variable) -> Option<Self::Array>;
    fn take_list(&self, frame: &Self::Frame, variable: Variable) -> Option<Self::Array>;
    fn put_back(&self, frame: &Self::Frame, variable: Variable, taken: Self::Array);

    /// The function that a call of the variable or of its method runs, if it needs nothing but its arguments.
    fn held(&self, frame: &Self::Frame, variable: Variable, method: Option<NameId>) -> Option<Self::Function>;
    /// How much deeper calls may go.
    fn room(&self) -> usize;
    fn enter(&self, function: Self::Function) -> Self::Frame;
    fn leave(&self, frame: Self::Frame);
    /// Adds the call in `node` to the error's way out.
    fn in_call(&self, frame: &Self::Frame, node: &Node, error: Self::Error) -> Self::Error;

    fn is_poll_due(&self) -> bool;
    fn poll(&self, frame: &Self::Frame, span: Span) -> Result<(), Self::Error>;
    /// `temporaries` holds what the node's temporaries stand for.
    fn evaluate(
        &self,
        frame: &Self::Frame,
        node: &Node,
        temporaries: &mut [Self::Value],
    ) -> Result<Self::Value, Self::Error>;
    /// Sets a `for` going through `items`, or leaves it where it is. If it only counts, the caller does that.
    fn start(
        &self,
        frame: &Self::Frame,
        looped: &Loop,
        items: Option<Self::Value>,
    ) -> Result<Option<Count>, Self::Error>;
    fn next(&self, frame: &Self::Frame, looped: &Loop) -> Result<Option<Self::Value>, Self::Error>;
    /// Lets go of the items of a `for`.
    fn end(&self, frame: &Self::Frame, looped: &Loop);
}
