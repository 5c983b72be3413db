//! Reads and changes places such as `x`, `this.w` and `rows[i].name`.

use std::rc::Rc;

use lectern_math::array::Slice;
use lectern_syntax::node::{self, Node, NodeKind, Step, StepKind};
use smallvec::SmallVec;

use super::context::Site;
use crate::runtime::operations::{Change, Found, Route};
use crate::value::{self, FromValue, Key, Value};
use crate::{Error, Result};

/// What a check has found would be lost, if anything.
pub(super) type Mark<'n> = Option<&'n lectern_syntax::Error>;

/// An access whose keys have their values.
pub(super) struct Path<'n> {
    pub root: &'n Node,
    /// The root's value, if it is neither a variable nor `this`.
    pub temporary: Option<Value>,
    pub steps: &'n [Step],
    keys: SmallVec<[Key; 2]>,
}

impl<'n> Path<'n> {
    /// It is ready for use after [`Site::prepare`].
    #[inline]
    pub fn to(node: &'n Node) -> Self {
        let (root, steps) = node.path();
        Self { root, temporary: None, steps, keys: SmallVec::new() }
    }
}

impl Site<'_, '_> {
    /// Evaluates a path's root and keys. It is filled in place, since moving it costs as much as that.
    #[inline]
    pub fn prepare(&mut self, path: &mut Path) -> Result<()> {
        match path.root.kind {
            NodeKind::This if self.frame.this().is_some() => {}
            NodeKind::This => return self.at(path.root.span, Err(no_this())),
            NodeKind::Variable(variable) if self.is_defined(variable) => {}
            _ => path.temporary = Some(self.evaluate(path.root)?),
        }
        for step in path.steps {
            let StepKind::Index(written) = &step.kind else { continue };
            for key in written {
                path.keys.push(match key {
                    node::Key::Value(key) => Key::new(self.evaluate(key).and_then(value::plain)?),
                    node::Key::Slice(bounds) => Key::Slice(self.slice(bounds)?),
                });
            }
        }
        Ok(())
    }

    #[inline(always)]
    pub fn slice(&mut self, [start, stop, step]: &[Option<Rc<Node>>; 3]) -> Result<Slice> {
        Ok(Slice { start: self.bound(start)?, stop: self.bound(stop)?, step: self.bound(step)? })
    }

    #[inline(always)]
    fn bound(&mut self, bound: &Option<Rc<Node>>) -> Result<Option<i64>> {
        let Some(bound) = bound else { return Ok(None) };
        let value = self.evaluate(bound)?;
        self.at(bound.span, FromValue::from_value(value))
    }

    /// Runs `work` on the root of a path, and the route from there.
    #[inline]
    pub fn follow<T>(
        &self,
        path: &mut Path,
        change: Change,
        work: impl FnOnce(&mut Value, &mut Route) -> Result<T>,
    ) -> Result<T> {
        let route = &mut Route::new(&self.session.runtime.library, self.unit, path.steps, &path.keys, change);
        match &mut path.temporary {
            Some(temporary) => work(temporary, route),
            None => self.with_root(path.root, change, |root| work(root, route)).expect("it was prepared"),
        }
    }

    /// Runs `work` on a variable or `this`. `None` if there is none.
    #[inline(always)]
    fn with_root<T>(&self, root: &Node, change: Change, work: impl FnOnce(&mut Value) -> T) -> Option<T> {
        let runtime = &self.session.runtime;
        let NodeKind::Variable(variable) = &root.kind else {
            return self.frame.this().map(|_| runtime.stack.with(self.frame.base() - 1, work));
        };
        if change != Change::None {
            runtime.note_write(self.frame, *variable);
        }
        self.with(*variable, work)
    }

    /// Runs `work` on the place, which it must not change.
    #[inline]
    pub fn peek<T>(&self, path: &mut Path, work: impl FnOnce(&mut Value, Found) -> Result<T>) -> Result<T> {
        self.follow(path, Change::None, |root, route| route.reach(root, work))
    }

    /// If it `is_lenient`, a key that a map lacks gives `()`.
    pub fn read(&mut self, node: &Node, is_lenient: bool) -> Result<Value> {
        let mut path = Path::to(node);
        self.prepare(&mut path)?;
        let value = self.follow(&mut path, Change::None, |root, route| {
            route.is_lenient = is_lenient;
            route.reach(root, read)
        });
        self.at(node.span, value)
    }

    /// Whether the path's root may be changed, and no check has found that a change would be lost.
    #[inline]
    pub fn is_free(&self, path: &Path, mark: Mark) -> bool {
        let may_change =
            path.root.variable().map_or(self.frame.this() == Some(true), |variable| self.may_change(variable));
        path.temporary.is_some() || may_change && mark.is_none()
    }

    /// Lets a change go ahead if its root `is_free`, or if it lands inside a handle, which anyone may change.
    #[inline]
    fn allow(&self, root: &Node, is_free: bool, found: Found, mark: Mark) -> Result<()> {
        if is_free || found.in_handle { Ok(()) } else { Err(self.refuse(root, mark)) }
    }

    #[cold]
    fn refuse(&self, root: &Node, mark: Mark) -> Error {
        let error = match (mark, root.variable()) {
            (Some(mark), _) => return self.unit.marked(mark),
            (None, Some(variable)) => self.refusal(variable, true),
            (None, None) => Error::new("`this` cannot be changed here").hint(
                "the method was called on a constant, by a function on a top-level variable, or on a copy whose change \
                 would be lost; `object(#{…})` makes a value that anyone may change",
            ),
        };
        self.unit.place(error, root.span)
    }

    /// Sets the item at the end of a path that has steps. It need not exist yet.
    #[inline]
    pub fn set(&self, path: &mut Path, item: Value, is_free: bool, mark: Mark) -> Result<()> {
        let node = path.root;
        self.follow(path, Change::Item, |root, route| {
            route.set(root, item, |found| self.allow(node, is_free, found, mark))
        })
    }

    /// Runs `work` on the place, which it may change.
    #[inline]
    pub fn change<T>(
        &self,
        path: &mut Path,
        kind: Change,
        mark: Mark,
        work: impl FnOnce(&mut Value) -> Result<T>,
    ) -> Result<T> {
        let (node, is_free) = (path.root, self.is_free(path, mark));
        let work = |place: &mut Value, found| self.allow(node, is_free, found, mark).and_then(|()| work(place));
        self.follow(path, kind, |root, route| route.reach(root, work))
    }
}

#[inline]
pub(super) fn read(place: &mut Value, found: Found) -> Result<Value> {
    if found.is_copy { Ok(place.take()) } else { value::read(place) }
}

#[cold]
fn no_this() -> Error {
    Error::new("`this` has no value here").hint("call the function as a method, `x.f()`, to make `x` its `this`")
}
