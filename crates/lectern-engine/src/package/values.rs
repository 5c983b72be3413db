//! Operators, indexing, properties, loops and printing for arrays and objects in a stock engine.

use std::any::TypeId;
use std::rc::Rc;

use lectern_math::Array;
use lectern_syntax::{BinaryOp, Comparison, UnaryOp};
use rhai::{NativeCallContext, RhaiFunc};

use super::{Builder, thrown};
use crate::Result;
use crate::registry::{INDEX_GETTER, INDEX_SETTER};
use crate::runtime::{Library, properties};
use crate::value::{self, Key, Lent, Value, as_object};

/// What Rhai calls by itself, to print a value or for `in`.
pub(super) const CALLED_BY_RHAI: [&str; 5] = ["print", "debug", "to_string", "to_debug", "contains"];
/// Rhai takes any other property for a key, and as keys these could name a table's columns.
const PROPERTIES: [&str; 7] = ["T", "columns", "dtypes", "len", "ndim", "shape", "size"];

const OPERATORS: [BinaryOp; 15] = [
    BinaryOp::Add,
    BinaryOp::Subtract,
    BinaryOp::Multiply,
    BinaryOp::Divide,
    BinaryOp::Remainder,
    BinaryOp::Power,
    BinaryOp::And,
    BinaryOp::Or,
    BinaryOp::Xor,
    BinaryOp::Compare(Comparison::Equal),
    BinaryOp::Compare(Comparison::NotEqual),
    BinaryOp::Compare(Comparison::Less),
    BinaryOp::Compare(Comparison::LessOrEqual),
    BinaryOp::Compare(Comparison::Greater),
    BinaryOp::Compare(Comparison::GreaterOrEqual),
];

impl Builder<'_> {
    pub(super) fn add_values(&mut self) {
        let (any, object) = (TypeId::of::<Value>(), value::object(Lent));
        self.module.set_custom_type::<Array>("ndarray").set_custom_type_raw(object.type_name(), "object");
        self.add_operator("@", BinaryOp::MatrixProduct, [any, any]);
        for own in [TypeId::of::<Array>(), object.type_id()] {
            for op in OPERATORS {
                self.add_operator(op.symbol(), op, [own, any]);
                self.add_operator(op.symbol(), op, [any, own]);
            }
            for (name, op) in [("-", UnaryOp::Minus), ("+", UnaryOp::Plus), ("!", UnaryOp::Not)] {
                self.add(name, &[own], move |_, mut given| Library::unary(op, given.remove(0)));
            }
            self.add("contains", &[own, any], |session, mut given| {
                session.runtime.binary(BinaryOp::In, given.remove(1), given.remove(0))
            });
            for name in ["print", "debug", "to_string", "to_debug"] {
                self.add(name, &[own], |_, given| Ok(value::whole_text(&given[0])?.into()));
            }
            for name in PROPERTIES {
                self.add(&format!("get${name}"), &[own], move |session, mut given| {
                    session.runtime.library().property(&mut given[0], name)
                });
            }
            self.add_indexer(INDEX_GETTER, &[own, any], |library, given| {
                let key = given[1].take();
                get(library, given[0], key)
            });
            self.add_indexer(INDEX_SETTER, &[own, any, any], |library, given| {
                let (key, new) = (given[1].take(), given[2].take());
                set(library, given[0], key, new).map(|()| Value::UNIT)
            });
            self.module.set_iter_result(own, |value| match value::items(value) {
                Ok(items) => Box::new(items.map(|item| item.map_err(thrown))),
                Err(error) => Box::new([Err(thrown(error))].into_iter()),
            });
        }
    }

    fn add_operator(&mut self, name: &str, op: BinaryOp, types: [TypeId; 2]) {
        self.add(name, &types, move |session, mut given| session.runtime.binary(op, given.remove(0), given.remove(0)));
    }

    /// It works on the variable itself. It enters no session, which would cost more than it does.
    fn add_indexer(&mut self, name: &str, types: &[TypeId], body: fn(&Library, &mut [&mut Value]) -> Result<Value>) {
        let session = self.session.clone();
        let func = Rc::new(move |_: Option<NativeCallContext>, given: &mut [&mut Value]| {
            body(session.runtime.library(), given).map_err(thrown)
        });
        self.add_raw(
            name,
            types,
            RhaiFunc::Method { func, has_context: false, is_pure: types.len() == 2, is_volatile: true },
        );
    }
}

/// The property that a key stands for. Rhai asks for `model.coef_` as `model["coef_"]`.
fn property_name(owner: &Value, key: &Value) -> Option<String> {
    let has_columns = || as_object(owner).is_some_and(|object| object.kind() == "table");
    (key.is_string() && !has_columns()).then(|| key.to_string())
}

fn get(library: &Library, owner: &mut Value, key: Value) -> Result<Value> {
    match property_name(owner, &key) {
        Some(name) => library.property(owner, &name),
        None => library.item(owner, &[Key::new(key.flatten())]),
    }
}

fn set(library: &Library, owner: &mut Value, key: Value, new: Value) -> Result<()> {
    // Rhai writes a property back after any of its methods that might have changed it, as in `X.shape.len()`.
    let name = key.is_string().then(|| key.to_string()).filter(|name| properties(owner).contains(name));
    let name = name.filter(|name| property_name(owner, &key).is_some() || PROPERTIES.contains(&name.as_str()));
    if name.is_some_and(|name| library.property(owner, &name).is_ok_and(|old| value::is_identical(&old, &new))) {
        return Ok(());
    }
    match property_name(owner, &key) {
        Some(name) => library.set_property(owner, &name, new.flatten()),
        None => library.set_item(owner, &[Key::new(key.flatten())], new.flatten()),
    }
}
