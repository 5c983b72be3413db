//! The interpreter, as compiled code sees it.

use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::sync::LazyLock;

use lectern_compile::{Count, Host, Keys, Meaning, Place, Purpose, Scalar};
use lectern_math::array::Index;
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Call, Callee, Home, Jump, Loop, LoopKind, Node, NodeKind, Routine, Variable};
use lectern_syntax::{BinaryOp, Comparison, Span};
use rhai::{ImmutableString, Scope};

use super::context::Site;
use crate::builtins::OnNumbers;
use crate::runtime::code::{Callable, Frame, Referent, Slot};
use crate::runtime::operations::{Change, Found, Route, lists, operators};
use crate::session::Session;
use crate::value::{self, IntoValue, Key, List, Map, Number, Value, Walk};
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

/// Writes the scalar straight into the slot. One that was made first would be moved there through memory.
#[inline(always)]
fn put(slot: &mut Value, scalar: Scalar) {
    if !slot.is_float() && !slot.is_int() && !slot.is_unit() {
        drop(slot.take());
    }
    std::mem::forget(match scalar {
        Scalar::Float(float) => std::mem::replace(slot, Value::from_float(float)),
        Scalar::Int(whole) => std::mem::replace(slot, Value::from_int(whole)),
        other => std::mem::replace(slot, Session::value(other)),
    });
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

    /// Runs `work`, which may change it, on the list in a variable.
    #[inline]
    fn with_list<T>(&self, frame: &Frame, variable: Variable, work: impl FnOnce(&mut List) -> T) -> Option<T> {
        let open =
            |slot: &mut Value| value::open(slot, true, |list| Ok(list.write_lock().map(|mut list| work(&mut list))));
        self.runtime.with(frame, variable, open)?.ok()?
    }

    /// Runs `work` on the root of a place and the route from there, with the keys that compiled code has worked out.
    #[inline(always)]
    fn at_place(
        &self,
        frame: &Frame,
        place: &Place,
        positions: Keys,
        change: Change,
        work: impl FnOnce(&mut Value, &mut Route) -> bool,
    ) -> bool {
        let (runtime, unit, (root, steps)) = (&self.runtime, &frame.callable.unit, place.node.path());
        let position = |at: usize| Key::Value(Value::from_int(positions[at].unwrap_or_default()));
        let mut keys = ManuallyDrop::new([position(0), position(1)]);
        let has_text = (0..place.keys.len()).any(|at| positions[at & 1].is_none());
        let is_done = (!has_text || self.find_texts(frame, place, positions, &mut keys)) && {
            let route = &mut Route::new(&runtime.library, unit, steps, &keys[..place.keys.len()], change);
            match root.variable() {
                Some(variable) => runtime.with(frame, variable, |root| work(root, route)) == Some(true),
                None => frame.this().is_some() && runtime.stack.with(frame.base() - 1, |this| work(this, route)),
            }
        };
        if has_text {
            drop(ManuallyDrop::into_inner(keys));
        }
        is_done
    }

    #[inline(never)]
    fn find_texts(&self, frame: &Frame, place: &Place, positions: Keys, keys: &mut [Key; 2]) -> bool {
        (0..place.keys.len())
            .filter(|&at| positions[at].is_none())
            .all(|at| self.text(frame, &place.keys[at]).map(|text| keys[at] = Key::Value(text.into())).is_some())
    }

    #[inline(always)]
    fn text(&self, frame: &Frame, key: &Node) -> Option<ImmutableString> {
        let text = |value: &Value| value.read_lock::<ImmutableString>().map(|text| text.clone());
        match key.kind {
            NodeKind::Text(literal) => text(&frame.callable.unit.literals[literal]),
            NodeKind::Variable(variable) => self.runtime.with(frame, variable, |value| text(value))?,
            _ => None,
        }
    }

    #[inline(never)]
    fn has_key(&self, frame: &Frame, place: &Place, positions: Keys) -> Option<bool> {
        let key = self.text(frame, &place.keys[0]).filter(|_| positions[0].is_none())?;
        let look = |map: &mut Value| value::view(map).read_lock::<Map>().map(|map| map.contains_key(key.as_str()));
        self.runtime.with(frame, place.node.path().0.variable()?, look)?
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
    type Function = Rc<Callable>;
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
                return if may_change
                    && symbols[name].functions.borrow().is_empty()
                    && symbols[name].registered().is_none()
                {
                    Meaning::Push
                } else {
                    Meaning::Other
                };
            }
            Callee::Method { name, .. }
                if symbols[name].name == "len" && count == 1 && symbols[name].functions.borrow().is_empty() =>
            {
                return Meaning::Length;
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
            _ if symbol.registered().is_some() => Meaning::Other,
            (_, Some(builtin)) if builtin.arguments() == count => Meaning::Builtin(builtin),
            _ if symbol.name == "len" && count == 1 => Meaning::Length,
            _ if symbol.name == "range" && (1..=3).contains(&count) => Meaning::Range,
            _ => Meaning::Other,
        }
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

    fn clear(&self, frame: &Frame, variable: Variable) {
        self.site(frame, |site| site.declare(variable, Value::UNIT));
    }

    #[inline]
    fn writes(&self) -> u64 {
        self.runtime.writes.get()
    }

    #[inline(always)]
    fn item(&self, frame: &Frame, place: &Place, keys: Keys) -> Option<Scalar> {
        if let Purpose::Presence(is_sought) = place.purpose {
            return self.has_key(frame, place, keys).map(|is_there| Scalar::Bool(is_there == is_sought));
        }
        let mut item = None;
        let read = |value: &mut Value, _| {
            // A map's own `len` may be a method in a field.
            let length = || value::length(value).filter(|_| !value::view(value).is_map());
            item = if place.purpose == Purpose::Length {
                length().map(|length| Scalar::Int(length as i64))
            } else {
                Self::scalar(value)
            };
            Ok(())
        };
        self.at_place(frame, place, keys, Change::None, |root, route| route.reach(root, read).is_ok());
        item
    }

    #[inline(always)]
    fn set_item(&self, frame: &Frame, place: &Place, keys: Keys, item: Scalar) -> bool {
        let is_free = place.may_change && (frame.this() == Some(true) || place.node.path().0.variable().is_some());
        let refusal = || Error::new("it is left to the interpreter");
        let allow = |found: Found| if is_free || found.in_handle { Ok(()) } else { Err(refusal()) };
        self.at_place(frame, place, keys, Change::Item, |root, route| {
            let Purpose::Update(op) = place.purpose else { return route.set(root, Self::value(item), allow).is_ok() };
            let update = |slot: &mut Value, found| {
                let new = Self::scalar(slot).and_then(|old| Self::arithmetic(op, old, item)).ok_or_else(refusal)?;
                allow(found).map(|()| put(slot, new))
            };
            route.reach(root, update).is_ok()
        })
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
    fn held(&self, frame: &Frame, variable: Variable) -> Option<Rc<Callable>> {
        let function = self.runtime.with(frame, variable, |value| Referent::routine(value))??;
        (is_plain(&function) && frame.callable.unit.symbols[variable.name].variable_comes_first(variable.home))
            .then_some(function)
    }

    #[inline]
    fn room(&self) -> usize {
        self.runtime.room()
    }

    #[inline]
    fn enter(&self, callable: Rc<Callable>) -> Frame {
        self.runtime.depth.set(self.runtime.depth.get() + 1);
        Frame::new(callable, self.runtime.stack.height(), None, false)
    }

    #[inline]
    fn leave(&self, frame: Frame) {
        self.runtime.depth.set(self.runtime.depth.get() - 1);
        self.runtime.stack.truncate(frame.base());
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
