//! The interpreter, as compiled code sees it.

use std::rc::Rc;

use lectern_compile::{Count, Host, Keys, Meaning, Scalar};
use lectern_math::array::Index;
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Call, Callee, Home, Jump, Loop, LoopKind, Node, NodeKind, Routine, Variable};
use lectern_syntax::{BinaryOp, Comparison, Span};
use rhai::{FnPtr, Scope};

use super::context::Site;
use crate::builtins::OnNumbers;
use crate::runtime::code::{Callable, Frame, Referent, Slot};
use crate::runtime::operations::{list_position, lists, operators};
use crate::session::Session;
use crate::value::{self, IntoValue, Number, Value, Walk};
use crate::{Error, Result};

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
fn with_indices<T>(Keys { row, column, .. }: Keys, work: impl FnOnce(&[Index]) -> T) -> T {
    // Positions own nothing, and the call to drop them would cost more than the access.
    let indices = std::mem::ManuallyDrop::new([Index::At(row), Index::At(column.unwrap_or_default())]);
    if column.is_some() { work(&*indices) } else { work(&indices[..1]) }
}

/// Runs `work` on an item of a list, or of a list of lists.
#[inline]
fn in_list<T>(list: &mut Value, keys: Keys, changes: bool, work: impl FnOnce(&mut Value) -> Option<T>) -> Option<T> {
    #[inline(always)]
    fn at<T>(list: &mut Value, at: i64, changes: bool, work: impl FnOnce(&mut Value) -> Option<T>) -> Option<T> {
        let item = |list: &mut Value| {
            let mut list = list.write_lock::<value::List>()?;
            let at = list_position(Number::Int(at), list.len()).ok()?;
            work(&mut list[at])
        };
        value::open(list, changes, |list| Ok(item(list))).ok()?
    }
    match keys.column {
        None => at(list, keys.row, changes, work),
        Some(column) => at(list, keys.row, changes, |row| at(row, column, changes, work)),
    }
}

/// A function that compiled code may call with nothing but its arguments.
fn is_plain(function: &Callable) -> bool {
    !function.routine.uses_this && !function.routine.encloses_this
}

impl Session {
    #[inline(always)]
    fn site<T>(&self, frame: &Frame, work: impl FnOnce(&mut Site) -> T) -> T {
        work(&mut Site::new(self, frame, &mut Scope::new()))
    }
}

impl Host for Session {
    type Value = Value;
    type Error = Error;
    type Frame = Frame;
    type Function = Rc<Callable>;
    type Builtin = OnNumbers;
    type Array = Array;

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

    #[inline]
    fn whole(float: f64) -> Option<i64> {
        Number::Float(float).whole()
    }

    #[inline]
    fn count(next: i64, stop: i64, step: i64, inclusive: bool) -> Option<Count> {
        Some(Count { next, left: value::count(next, stop.checked_add(inclusive.into())?, step)?, step })
    }

    #[inline(always)]
    fn element(array: &Array, keys: Keys) -> Option<f64> {
        with_indices(keys, |indices| array.number_at(indices))
    }

    #[inline(always)]
    fn set_element(array: &mut Array, keys: Keys, item: Scalar) -> bool {
        let Some(item) = number(item).filter(|_| Self::element(array, keys).is_some()) else { return false };
        with_indices(keys, |indices| array.assign(indices, Operand::Number(item.float())).is_ok())
    }

    fn empty_array() -> Array {
        Vec::<f64>::new().into()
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
    fn routine(function: &Rc<Callable>) -> &Rc<Routine> {
        &function.routine
    }

    fn jump(error: Error) -> Result<(Jump, Value)> {
        error.into_jump()
    }

    fn meaning(&self, frame: &Frame, call: &Call) -> Meaning<Self> {
        let (symbols, count) = (&frame.callable.unit.symbols, call.positional.len());
        let name = match call.callee {
            Callee::Function { name, .. } => name,
            Callee::Method { name, .. } if matches!(symbols[name].name.as_str(), "push" | "append") => {
                let may_change = call.positional[0].variable().is_some_and(|list| self.may_change(frame, list));
                return if may_change && symbols[name].functions.borrow().is_empty() {
                    Meaning::Push
                } else {
                    Meaning::Other
                };
            }
            _ => return Meaning::Other,
        };
        let symbol = &symbols[name.name];
        let on_numbers = symbol.builtins.first().and_then(|declared| declared.builtin.on_numbers);
        match (symbol.script_function(count), on_numbers) {
            _ if call.discarded.get().is_some() => Meaning::Other,
            _ if name.home.is_local() || symbol.is_declared() => Meaning::Held(name),
            (Some(function), _) => {
                Some(function).filter(|function| is_plain(function)).map_or(Meaning::Other, Meaning::Function)
            }
            (_, Some(builtin)) if builtin.arguments() == count => Meaning::Builtin(builtin),
            _ if symbol.name == "range" && (1..=3).contains(&count) => Meaning::Range,
            _ => Meaning::Other,
        }
    }

    fn may_change(&self, frame: &Frame, variable: Variable) -> bool {
        self.site(frame, |site| site.may_change(variable))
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

    fn clear(&self, frame: &Frame, variable: Variable) {
        self.site(frame, |site| site.declare(variable, Value::UNIT));
    }

    #[inline]
    fn writes(&self) -> u64 {
        self.runtime.writes.get()
    }

    #[inline]
    fn item(&self, frame: &Frame, variable: Variable, keys: Keys) -> Option<Scalar> {
        self.runtime.with(frame, variable, |value| {
            if let Some(array) = value.read_lock::<Array>() {
                return Self::element(&array, keys).map(Scalar::Float);
            }
            let item = in_list(value, keys, false, |item| Self::scalar(item))?;
            // `a[i, j]` reads a list of lists as a matrix.
            if keys.column.is_none() || keys.nested { Some(item) } else { Some(Scalar::Float(number(item)?.float())) }
        })?
    }

    #[inline]
    fn set_item(&self, frame: &Frame, variable: Variable, keys: Keys, item: Scalar) -> bool {
        let set = |value: &mut Value| {
            if let Some(mut array) = value.write_lock::<Array>() {
                return Self::set_element(&mut array, keys, item);
            }
            (keys.column.is_none() || keys.nested)
                && in_list(value, keys, true, |slot| Some(std::mem::replace(slot, Self::value(item)))).is_some()
        };
        self.runtime.with(frame, variable, set) == Some(true)
    }

    #[inline]
    fn push(&self, frame: &Frame, variable: Variable, item: Scalar) -> bool {
        let push = |list: &mut Value| {
            Ok(list.write_lock().is_some_and(|mut list| lists::push(&mut list, Self::value(item)).is_ok()))
        };
        matches!(self.runtime.with(frame, variable, |slot| value::open(slot, true, push)), Some(Ok(true)))
    }

    fn swap_array(&self, frame: &Frame, variable: Variable, array: &mut Array) -> bool {
        let swap = |value: &mut Value| value.write_lock::<Array>().map(|mut held| std::mem::swap(&mut *held, array));
        self.runtime.with(frame, variable, swap).flatten().is_some()
    }

    #[inline]
    fn held(&self, frame: &Frame, variable: Variable) -> Option<Rc<Callable>> {
        let referent = |value: &mut Value| {
            value.read_lock::<FnPtr>().filter(|held| held.curry().len() == 1).and_then(|held| Referent::of(&held))
        };
        let Referent::Routine(function) = self.runtime.with(frame, variable, referent)?? else { return None };
        (is_plain(&function) && frame.callable.unit.symbols[variable.name].variable_comes_first(variable.home))
            .then_some(function)
    }

    #[inline]
    fn enter(&self, callable: Rc<Callable>) -> Option<Frame> {
        let runtime = &self.runtime;
        (runtime.has_room() && !self.is_interrupted()).then(|| {
            runtime.depth.set(runtime.depth.get() + 1);
            Frame { callable, base: runtime.stack.height(), this: None, shares_scope: false }
        })
    }

    #[inline]
    fn leave(&self, frame: Frame) {
        self.runtime.depth.set(self.runtime.depth.get() - 1);
        self.runtime.stack.truncate(frame.base);
    }

    fn in_call(&self, frame: &Frame, node: &Node, error: Error) -> Error {
        let NodeKind::Call(call) = &node.kind else { unreachable!("it is a call") };
        self.site(frame, |site| site.end_call(Err(error), call, node.span)).expect_err("it has failed")
    }

    #[inline(always)]
    fn is_interrupted(&self) -> bool {
        self.settings.interrupt.is_raised()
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
        Ok(self.runtime.stack.with_walk(frame.base + walk_slot(looped), count).inspect(|_| self.end(frame, looped)))
    }

    #[inline]
    fn next(&self, frame: &Frame, looped: &Loop) -> Result<Option<Value>> {
        self.site(frame, |site| site.poll(looped.span).and_then(|()| site.next_item(looped)))
    }

    fn end(&self, frame: &Frame, looped: &Loop) {
        self.runtime.stack.set(frame.base + walk_slot(looped), Slot::Own(Value::UNIT));
    }
}

fn walk_slot(looped: &Loop) -> usize {
    if let LoopKind::For { walk, .. } = looped.kind { walk } else { unreachable!("it is a `for`") }
}
