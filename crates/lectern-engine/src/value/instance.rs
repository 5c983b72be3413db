//! What `object(#{…})` makes: a handle with fields, some of which may be methods.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use lectern_math::models::Model;

use super::{Map, Object, Value, downcast, free, plain, share, summary, to_json};
use crate::Result;

/// Objects inside one another are written this deep, since they may form a circle.
const SHOWN_DEPTH: usize = 3;

thread_local! {
    static WRITING: Cell<usize> = const { Cell::new(0) };
}

pub(crate) struct Instance {
    /// Always a map.
    pub fields: RefCell<Value>,
    /// If it has methods, what its fields held at first, so that `clone` can undo a fit. `None` stands for an object,
    /// a model or a function, which is not kept: it may change, or lead back here.
    pub as_made: RefCell<BTreeMap<String, Option<Value>>>,
}

impl Instance {
    pub fn new(fields: Map) -> Self {
        let has_methods = fields.values().any(Value::is_fnptr);
        let names: Vec<_> = fields.keys().filter(|_| has_methods).cloned().collect();
        let object = Self { fields: RefCell::new(fields.into()), as_made: RefCell::default() };
        names.iter().for_each(|name| object.remember(name));
        object
    }

    /// Takes a field's present value for the one that it was made with.
    pub fn remember(&self, name: &str) {
        let value = self.field(name).and_then(Result::ok);
        let kept = value.filter(|value| {
            !value.is_fnptr() && downcast::<Self>(value).is_none() && downcast::<Model>(value).is_none()
        });
        let old = self.as_made.borrow_mut().insert(name.to_owned(), kept);
        drop(old);
    }

    pub fn has_method(&self, name: &str) -> bool {
        self.field(name).is_some_and(|field| field.is_ok_and(|field| field.is_fnptr()))
    }

    pub fn is_model(&self) -> bool {
        self.has_method("fit") && (self.has_method("predict") || self.has_method("transform"))
    }

    /// A field as a script reads it, so a list or map in it may be shared.
    pub fn field(&self, name: &str) -> Option<Result<Value>> {
        self.fields.try_borrow_mut().ok()?.as_map_mut().ok()?.get_mut(name).map(share)
    }

    /// The names of its methods, or of its other fields.
    pub fn names(&self, of_methods: bool) -> Vec<String> {
        let names = |fields: &Value| {
            let fields = fields.as_map_ref().ok()?;
            Some(
                fields
                    .iter()
                    .filter(|field| field.1.is_fnptr() == of_methods)
                    .map(|field| field.0.to_string())
                    .collect(),
            )
        };
        self.fields.try_borrow().ok().and_then(|fields| names(&fields)).unwrap_or_default()
    }

    /// `None` if it lies so deep inside other objects that they may form a circle.
    pub fn nested<T>(&self, write: impl FnOnce() -> T) -> Option<T> {
        let depth = WRITING.replace(WRITING.get() + 1);
        let written = (depth < SHOWN_DEPTH).then(write);
        WRITING.set(depth);
        written
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        free(self.fields.take());
        self.as_made.take().into_values().flatten().for_each(free);
    }
}

impl Object for Instance {
    fn kind(&self) -> &'static str {
        "object"
    }

    fn text(&self) -> String {
        let field = |name: String| {
            let value = self.field(&name)?.ok()?;
            let text = if value.is_string() { super::quoted(&value).ok()? } else { super::text(&value) };
            let is_short = !text.is_empty() && !text.contains('\n');
            Some(format!("{name}: {}", if is_short { text } else { summary(&value) }))
        };
        let methods = self.names(true).into_iter().map(|name| name + "()");
        let parts = self.nested(|| self.names(false).into_iter().filter_map(field).chain(methods).collect::<Vec<_>>());
        format!("object({})", parts.map_or("…".to_owned(), |parts| parts.join(", ")))
    }

    fn properties(&self) -> Vec<String> {
        [self.names(false), self.names(true)].concat()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        self.field(name).map(|field| plain(field?)).transpose()
    }

    fn set_property(&self, name: &str, new: Value) -> Result<()> {
        let old = self.fields.borrow_mut().as_map_mut().expect("it is a map").insert(name.into(), new);
        drop(old);
        Ok(())
    }

    fn json(&self) -> Result<serde_json::Value> {
        let field = |name: String| Ok((name.clone(), to_json(&self.field(&name).expect("it has that name")?)?));
        let fields = self.nested(|| self.names(false).into_iter().map(field).collect::<Result<_>>());
        let too_deep = || crate::Error::new(format!("objects nested more than {SHOWN_DEPTH} deep have no JSON form"));
        fields.ok_or_else(|| too_deep().hint("put the fields that are wanted in a map"))?.map(serde_json::Value::Object)
    }
}
