//! Numbers, variables, frames and loops.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::LazyLock;

use lectern_compile::{Count, Host, Keys, Meaning, Place, Scalar};
use lectern_math::array::Index;
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Call, Home, Jump, Loop, LoopKind, NameId, Node, NodeKind, Routine, Variable};
use lectern_syntax::{BinaryOp, Comparison, Span};
use rhai::Scope;

use super::callee::Bound;
use super::place::put;
use crate::builtins::OnNumbers;
use crate::runtime::code::{Frame, Slot};
use crate::runtime::operations::{lists, operators};
use crate::runtime::site::context::Site;
use crate::session::Session;
use crate::value::{self, IntoValue, List, Number, Value, Walk};
use crate::{Error, Result};

/// Stands in a variable whose array compiled code has taken.
static NO_NUMBERS: LazyLock<Array> = LazyLock::new(|| Vec::<f64>::new().into());

#[inline(always)]
fn number(scalar: Scalar) -> Option<Number> {
    match scalar {
        Scalar::Int(whole) => Some(Number::Int(whole)),
        Scalar::Float(float) => Some(Number::Float(float)),
        _ => None,
    }
}

#[inline(always)]
fn scalar(number: Number) -> Scalar {
    match number {
        Number::Int(whole) => Scalar::Int(whole),
        Number::Float(float) => Scalar::Float(float),
    }
}

#[inline(always)]
fn with_indices<T>(row: i64, column: Option<i64>, work: impl FnOnce(&[Index]) -> T) -> T {
    // Positions own nothing, and the call to drop them would cost more than the access.
    let indices = ManuallyDrop::new([Index::At(row), Index::At(column.unwrap_or_default())]);
    if column.is_some() { work(&*indices) } else { work(&indices[..1]) }
}

impl Session {
    #[inline(always)]
    fn site<T>(&self, frame: &Frame, work: impl FnOnce(&mut Site) -> T) -> T {
        work(&mut Site::new(self, frame, &mut Scope::new()))
    }

    /// Runs `work`, which may change it, on the list in a variable.
    #[inline]
    fn with_list<T>(&self, frame: &Frame, variable: Variable, work: impl FnOnce(&mut List) -> T) -> Option<T> {
        let open =
            |slot: &mut Value| value::open(slot, true, |list| Ok(list.write_lock().map(|mut list| work(&mut list))));
        self.runtime.with(frame, variable, open)?.ok()?
    }
}

pub(crate) enum Taken {
    Array(Array),
    List(List),
}

/// Each scalar is made where it is to lie, as in [`put`].
#[inline(always)]
fn push(list: &mut List, item: Scalar) -> bool {
    match item {
        Scalar::Float(float) => lists::push_with(list, || Value::from_float(float)).is_ok(),
        Scalar::Int(whole) => lists::push_with(list, || Value::from_int(whole)).is_ok(),
        other => lists::push_with(list, || Session::value(other)).is_ok(),
    }
}

impl Host for Session {
    type Value = Value;
    type Error = Error;
    type Frame = Frame;
    type Function = Bound;
    type Builtin = OnNumbers;
    type Array = Taken;

    #[inline(always)]
    fn arithmetic(op: BinaryOp, a: Scalar, b: Scalar) -> Option<Scalar> {
        operators::arithmetic(op, number(a)?, number(b)?).map(scalar)
    }

    #[inline(always)]
    fn compare(comparison: Comparison, a: Scalar, b: Scalar) -> bool {
        value::holds(comparison, number(a).zip(number(b)).and_then(|(a, b)| a.compare(b)))
    }

    #[inline]
    fn negate(a: Scalar) -> Option<Scalar> {
        match a {
            Scalar::Float(_) => Self::apply(OnNumbers::Each(lectern_math::array::Function::Negate), a, None),
            _ => Self::arithmetic(BinaryOp::Subtract, Scalar::Int(0), a),
        }
    }

    #[inline]
    fn apply(builtin: OnNumbers, a: Scalar, b: Option<Scalar>) -> Option<Scalar> {
        builtin.apply(number(a)?, b.and_then(number)).map(scalar)
    }

    fn float(whole: i64) -> f64 {
        Number::Int(whole).float()
    }

    #[inline]
    fn whole(float: f64) -> Option<i64> {
        Number::Float(float).whole()
    }

    #[inline]
    fn count(next: i64, stop: i64, step: i64, inclusive: bool) -> Option<Count> {
        Some(Count { next, left: value::count(next, stop.checked_add(inclusive.into())?, step)?, step })
    }

    #[inline(always)]
    fn element(array: &Taken, row: i64, column: Option<i64>) -> Option<f64> {
        let Taken::Array(array) = array else { return None };
        with_indices(row, column, |indices| array.number_at(indices))
    }

    #[inline(always)]
    fn set_element(array: &mut Taken, row: i64, column: Option<i64>, item: Scalar) -> bool {
        let item = number(item).filter(|_| Self::element(array, row, column).is_some());
        let (Taken::Array(array), Some(item)) = (array, item) else { return false };
        with_indices(row, column, |indices| array.assign(indices, Operand::Number(item.float())).is_ok())
    }

    #[inline(always)]
    fn push_onto(list: &mut Taken, item: Scalar) -> bool {
        if let Taken::List(list) = list { list.len() < list.capacity() && push(list, item) } else { false }
    }

    #[inline(always)]
    fn scalar(value: &Value) -> Option<Scalar> {
        let other = || {
            if value.is_bool() {
                value.as_bool().ok().map(Scalar::Bool)
            } else {
                value.is_unit().then_some(Scalar::Unit)
            }
        };
        Number::of(value).map(scalar).or_else(other).filter(|_| value.tag() == 0)
    }

    #[inline(always)]
    fn value(scalar: Scalar) -> Value {
        match scalar {
            Scalar::Bool(truth) => truth.into(),
            other => number(other).into_value(),
        }
    }

    #[inline]
    fn routine(function: &Bound) -> &Rc<Routine> {
        &function.callable.routine
    }

    fn jump(error: Error) -> Result<(Jump, Value)> {
        error.into_jump()
    }

    fn meaning(&self, frame: &Frame, call: &Call) -> Meaning<Self> {
        self.meaning_of(frame, call)
    }

    fn may_change(&self, frame: &Frame, variable: Variable) -> bool {
        self.site(frame, |site| site.may_change(variable))
    }

    fn name(frame: &Frame, variable: Variable) -> &str {
        &frame.callable.unit.tree.names[variable.name]
    }

    fn is_captured(&self, frame: &Frame, variable: Variable) -> bool {
        matches!(variable.home, Home::Local { id, .. } if frame.callable.unit.tree.locals[id].captured)
    }

    #[inline]
    fn load(&self, frame: &Frame, variable: Variable) -> Option<Scalar> {
        let undeclared = || self.site(frame, |site| Self::scalar(&site.constant(variable)?));
        self.runtime.with(frame, variable, |value| Self::scalar(value)).unwrap_or_else(undeclared)
    }

    #[inline]
    fn store(&self, frame: &Frame, variable: Variable, value: Value) {
        self.runtime.note_write(frame, variable);
        drop(self.runtime.with(frame, variable, |slot| std::mem::replace(slot, value)));
    }

    #[inline(always)]
    fn store_scalar(&self, frame: &Frame, variable: Variable, scalar: Scalar) {
        self.runtime.note_write(frame, variable);
        self.runtime.with(frame, variable, |slot| put(slot, scalar));
    }

    #[inline]
    fn clear(&self, frame: &Frame, variable: Variable) {
        let Home::Local { slot, .. } = variable.home else { unreachable!("it is a local") };
        self.runtime.stack.set(frame.base() + slot, Slot::Own(Value::UNIT));
    }

    #[inline]
    fn writes(&self) -> u64 {
        self.runtime.writes.get()
    }

    #[inline(always)]
    fn item(&self, frame: &Frame, place: &Place, keys: Keys) -> Option<Scalar> {
        self.read_place(frame, place, keys)
    }

    #[inline(always)]
    fn set_item(&self, frame: &Frame, place: &Place, keys: Keys, item: Scalar) -> bool {
        self.set_place(frame, place, keys, item)
    }

    #[inline]
    fn push(&self, frame: &Frame, variable: Variable, item: Scalar) -> bool {
        self.with_list(frame, variable, |list| push(list, item)) == Some(true)
    }

    fn take_array(&self, frame: &Frame, variable: Variable) -> Option<Taken> {
        let take = |value: &mut Value| Some(std::mem::replace(&mut *value.write_lock()?, NO_NUMBERS.clone()));
        self.runtime.with(frame, variable, take)?.map(Taken::Array)
    }

    fn take_list(&self, frame: &Frame, variable: Variable) -> Option<Taken> {
        self.with_list(frame, variable, std::mem::take).map(Taken::List)
    }

    fn put_back(&self, frame: &Frame, variable: Variable, taken: Taken) {
        let is_back = match taken {
            Taken::List(list) => self.with_list(frame, variable, |empty| *empty = list),
            Taken::Array(array) => {
                self.runtime.with(frame, variable, |value| value.write_lock().map(|mut empty| *empty = array)).flatten()
            }
        };
        is_back.expect("nothing has touched the variable");
    }

    #[inline(always)]
    fn held(&self, frame: &Frame, variable: Variable, method: Option<NameId>) -> Option<Bound> {
        method.map_or_else(|| self.closure_in(frame, variable), |name| self.method_in(frame, variable, name))
    }

    #[inline]
    fn room(&self) -> usize {
        self.runtime.room()
    }

    #[inline]
    fn enter(&self, Bound { callable, this }: Bound) -> Frame {
        self.runtime.depth.set(self.runtime.depth.get() + 1);
        let stack = &self.runtime.stack;
        let this = this.map(|object| stack.0.borrow_mut().push(Slot::Own(object.into_value())));
        Frame::new(callable, stack.height(), this.map(|()| false), false)
    }

    #[inline]
    fn leave(&self, frame: Frame) {
        self.runtime.depth.set(self.runtime.depth.get() - 1);
        self.runtime.stack.truncate(frame.base() - usize::from(frame.this().is_some()));
    }

    fn in_call(&self, frame: &Frame, node: &Node, error: Error) -> Error {
        let NodeKind::Call(call) = &node.kind else { unreachable!("it is a call") };
        self.site(frame, |site| site.end_call(Err(error), call, node.span)).expect_err("it has failed")
    }

    #[inline(always)]
    fn is_poll_due(&self) -> bool {
        self.settings.interrupt.is_due()
    }

    fn poll(&self, frame: &Frame, span: Span) -> Result<()> {
        self.site(frame, |site| site.poll(span))
    }

    #[inline]
    fn evaluate(&self, frame: &Frame, node: &Node, temporaries: &mut [Value]) -> Result<Value> {
        let mut scope = Scope::new();
        let mut site = Site { temporaries, ..Site::new(self, frame, &mut scope) };
        site.poll(node.span).and_then(|()| site.evaluate(node))
    }

    fn start(&self, frame: &Frame, looped: &Loop, items: Option<Value>) -> Result<Option<Count>> {
        items.map_or(Ok(()), |items| self.site(frame, |site| site.start(looped, items)))?;
        let count = |walk: &mut Walk| {
            if let Walk::Count { next, left, step } = *walk { Some(Count { next, left, step }) } else { None }
        };
        Ok(self.runtime.stack.with_walk(frame.base() + walk_slot(looped), count).inspect(|_| self.end(frame, looped)))
    }

    #[inline]
    fn next(&self, frame: &Frame, looped: &Loop) -> Result<Option<Value>> {
        self.site(frame, |site| site.poll(looped.span).and_then(|()| site.next_item(looped)))
    }

    fn end(&self, frame: &Frame, looped: &Loop) {
        self.runtime.stack.set(frame.base() + walk_slot(looped), Slot::Own(Value::UNIT));
    }
}

fn walk_slot(looped: &Loop) -> usize {
    if let LoopKind::For { walk, .. } = looped.kind { walk } else { unreachable!("it is a `for`") }
}
