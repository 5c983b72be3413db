//! Reads and sets one scalar inside a list, a map or an object.

use std::mem::ManuallyDrop;

use lectern_compile::{Host, Keys, Place, Purpose, Scalar};
use lectern_syntax::node::{Node, NodeKind};
use rhai::ImmutableString;

use crate::Error;
use crate::runtime::code::Frame;
use crate::runtime::operations::{Change, Found, Route};
use crate::session::Session;
use crate::value::{self, Key, Map, Value};

/// Writes the scalar straight into the slot. One that was made first would be moved there through memory.
#[inline(always)]
pub(super) fn put(slot: &mut Value, scalar: Scalar) {
    if !slot.is_float() && !slot.is_int() && !slot.is_unit() {
        drop(slot.take());
    }
    std::mem::forget(match scalar {
        Scalar::Float(float) => std::mem::replace(slot, Value::from_float(float)),
        Scalar::Int(whole) => std::mem::replace(slot, Value::from_int(whole)),
        other => std::mem::replace(slot, Session::value(other)),
    });
}

impl Session {
    #[inline(always)]
    pub(super) fn read_place(&self, frame: &Frame, place: &Place, keys: Keys) -> Option<Scalar> {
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
    pub(super) fn set_place(&self, frame: &Frame, place: &Place, keys: Keys, item: Scalar) -> bool {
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
