//! `=`, `+=` and their kin, and destructuring.

use std::rc::Rc;

use lectern_math::Array;
use lectern_syntax::node::{Assignment, Node, NodeKind, Target};
use lectern_syntax::{BinaryOp, Span};

use super::arithmetic::Term;
use super::context::Site;
use super::path::{Mark, Path};
use crate::runtime::operations::{Change, operators};
use crate::value::{self, Value, as_object};
use crate::{Error, Result};

impl Site<'_, '_> {
    #[inline(never)]
    pub fn assign(&mut self, Assignment { target, op, value, lost }: &Assignment, span: Span) -> Result<()> {
        if let (Target::Place(place), None, NodeKind::Binary(BinaryOp::Add, _)) = (target, op, &value.kind)
            && let Some(pieces) = self.pieces_added_to(place, value)
        {
            return self.extend_text(place, &pieces, lost.get()).map_err(|error| self.unit.place(error, span));
        }
        if !matches!(value.kind, NodeKind::Binary(..)) {
            let result = self.evaluate(value).and_then(|value| self.store(target, *op, value, lost.get()));
            return self.at(span, result);
        }
        let mut term = self.term(value).and_then(|term| self.settle(term))?;
        // An array moves into the box of the array that it replaces.
        if let (Target::Place(place), None, Term::Array(array), None) = (target, op, &mut term, lost.get())
            && let Some(variable) = place.variable().filter(|variable| self.may_change(*variable))
            && let Some(Some(())) =
                self.with(variable, |slot| slot.write_lock::<Array>().map(|mut old| std::mem::swap(&mut *old, array)))
        {
            return Ok(());
        }
        let result = self.value_of(term).and_then(|value| self.store(target, *op, value, lost.get()));
        self.at(span, result)
    }

    pub fn store(&mut self, target: &Target, op: Option<BinaryOp>, value: Value, mark: Mark) -> Result<()> {
        match target {
            Target::Place(place) => self.store_at(place, op, value, mark),
            Target::Declare(variable) => {
                self.declare(*variable, value);
                Ok(())
            }
            Target::List(targets, span) => {
                let items = self.at(*span, unpack(value, targets.len()))?;
                targets.iter().zip(items).try_for_each(|(target, item)| self.store(target, None, item?, mark))
            }
        }
    }

    fn store_at(&mut self, place: &Node, op: Option<BinaryOp>, value: Value, mark: Mark) -> Result<()> {
        let (root, library) = (place.path().0, &self.session.runtime.library);
        if let Some(variable) = root.variable().filter(|variable| !self.is_defined(*variable)) {
            return self.at(root.span, Err(self.refusal(variable, false)));
        }
        if let Some(variable) = place.variable().filter(|variable| mark.is_none() && self.may_change(*variable)) {
            self.session.runtime.note_write(self.frame, variable);
            return self.with(variable, |slot| operators::update(library, op, slot, value)).expect("it is defined");
        }
        let mut path = Path::to(place);
        self.prepare(&mut path)?;
        if op.is_some() || path.steps.is_empty() {
            return self.change(&mut path, Change::Item, mark, |slot| operators::update(library, op, slot, value));
        }
        let is_free = self.is_free(&path, mark);
        self.set(&mut path, value, is_free, mark)
    }

    /// The `a` and `b` of `s = s + a + b`, if `s` is text.
    fn pieces_added_to<'n>(&mut self, place: &Node, mut sum: &'n Node) -> Option<Vec<&'n Rc<Node>>> {
        let whole = sum;
        while let NodeKind::Binary(BinaryOp::Add, [left, _]) = &sum.kind {
            sum = left;
        }
        let written = |node: &Node| &self.unit.source.text[node.span.range()];
        let is_simple =
            |key: &Rc<Node>| matches!(key.kind, NodeKind::Variable(_) | NodeKind::Int(_) | NodeKind::Text(_));
        let is_text = match place.variable() {
            Some(variable) => sum.variable() == Some(variable) && self.with(variable, |value| value.is_string())?,
            None if written(sum) != written(place) || matches!(sum.kind, NodeKind::Temporary(_)) => false,
            None => {
                place.path().1.iter().flat_map(|step| step.keys()).all(is_simple)
                    && self.read(place, true).ok()?.is_string()
            }
        };
        let operands = |node: &'n Node| {
            if let NodeKind::Binary(BinaryOp::Add, operands) = &node.kind { Some(operands) } else { None }
        };
        is_text.then(|| {
            std::iter::successors(operands(whole), |[left, _]| operands(left)).map(|[_, right]| right).collect()
        })
    }

    /// Adds the pieces, which come last first, without copying the text that is there.
    fn extend_text(&mut self, place: &Node, pieces: &[&Rc<Node>], mark: Mark) -> Result<()> {
        let (library, mut text, mut more) = (&self.session.runtime.library, self.read(place, false)?, Value::from(""));
        for piece in pieces.iter().rev() {
            let value = self.evaluate(piece)?;
            if as_object(&value).is_some() || value.is_blob() {
                text = operators::binary(library, BinaryOp::Add, text, std::mem::replace(&mut more, "".into()))?;
            }
            let sum = if text.is_string() && as_object(&value).is_none() { &mut more } else { &mut text };
            self.at(piece.span, operators::update(library, Some(BinaryOp::Add), sum, value))?;
        }
        let is_text = text.is_string();
        self.store_at(place, None, text, mark)?;
        if is_text { self.store_at(place, Some(BinaryOp::Add), more, mark) } else { Ok(()) }
    }
}

fn unpack(value: Value, count: usize) -> Result<impl Iterator<Item = Result<Value>>> {
    if value::length(&value) == Some(count) {
        return value::items(value);
    }
    let error = Error::new(format!("cannot take {} apart into {count} names", value::describe(&value)));
    Err(error.hint("give one name for each item; `_` serves for one that is not needed"))
}
