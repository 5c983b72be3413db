//! `v[i]`, `X[i, j]` and `push` on a variable, which loops are full of. Anything unusual, and every error, is left to
//! the general path, so nothing here has an effect unless it succeeds.

use lectern_math::array::Index;
use lectern_math::{Array, Operand};
use lectern_syntax::BinaryOp;
use lectern_syntax::node::{Call, Callee, Key, Node, NodeKind, Step, StepKind, Variable};

use super::evaluate::Site;
use super::index::list_position;
use super::operators;
use super::term::Term;
use crate::value::{IntoValue, Number, Value};

#[derive(Clone, Copy)]
struct Position {
    row: i64,
    column: Option<i64>,
}

impl Position {
    #[inline(always)]
    fn as_indices<T>(self, work: impl FnOnce(&[Index]) -> T) -> T {
        match self.column {
            Some(column) => work(&[Index::At(self.row), Index::At(column)]),
            None => work(&[Index::At(self.row)]),
        }
    }

    #[inline(always)]
    fn in_list(self, length: usize) -> Option<usize> {
        list_position(Number::Int(self.row), length).ok().filter(|_| self.column.is_none())
    }

    #[inline(always)]
    fn read(self, value: &Value) -> Option<Number> {
        if let Some(array) = value.read_lock::<Array>() {
            return self.as_indices(|indices| array.number_at(indices)).map(Number::Float);
        }
        let list = value.as_array_ref().ok()?;
        Number::of(&list[self.in_list(list.len())?])
    }

    #[inline(always)]
    fn write(self, value: &mut Value, number: Number) -> Option<()> {
        if let Some(mut array) = value.write_lock::<Array>() {
            return self.as_indices(|indices| array.assign(indices, Operand::Number(number.float()))).ok();
        }
        let mut list = value.as_array_mut().ok()?;
        let at = self.in_list(list.len())?;
        list[at] = number.into_value();
        Some(())
    }
}

impl Site<'_, '_, '_, '_, '_, '_, '_> {
    #[inline]
    pub fn read_element(&self, node: &Node) -> Option<Term> {
        let (variable, position) = self.element(node)?;
        self.look(variable, |value| Ok(position.read(value)))?.ok()?.map(Term::number_of)
    }

    /// `place op= number`, where the place holds a number already.
    pub fn write_element(&mut self, place: &Node, op: Option<BinaryOp>, number: Number) -> Option<()> {
        let (variable, position) = self.element(place).filter(|(variable, _)| self.refusal(*variable).is_none())?;
        let change = |value: &mut Value| {
            let old = position.read(value)?;
            position.write(value, op.map_or(Some(number), |op| operators::numbers(op, old, number)?.number())?)
        };
        self.touch(variable, |value| Ok(change(value))).ok()?
    }

    /// `list.push(number)`, if that is the call and the list has room.
    #[inline(always)]
    pub fn push_element(&mut self, call: &Call, number: Number) -> Option<()> {
        let (&Callee::Method { name, .. }, [Node { kind: NodeKind::Variable(variable), .. }, _], []) =
            (&call.callee, &call.positional[..], &call.named[..])
        else {
            return None;
        };
        let symbol = self.symbol(name);
        if symbol.name != "push" || !symbol.functions.borrow().is_empty() || self.refusal(*variable).is_some() {
            return None;
        }
        let push = |value: &mut Value| {
            let mut list = value.as_array_mut().ok()?;
            (list.len() < list.capacity()).then(|| list.push(number.into_value()))
        };
        self.touch(*variable, |value| Ok(push(value))).ok()?
    }

    #[inline(always)]
    fn element(&self, node: &Node) -> Option<(Variable, Position)> {
        let (&Node { kind: NodeKind::Variable(variable), .. }, [Step { kind: StepKind::Index(keys), .. }]) =
            node.path()
        else {
            return None;
        };
        let whole = |key| self.simple_number(key)?.whole();
        match &keys[..] {
            [Key::Value(row)] => Some((variable, Position { row: whole(row)?, column: None })),
            [Key::Value(row), Key::Value(column)] => {
                Some((variable, Position { row: whole(row)?, column: Some(whole(column)?) }))
            }
            _ => None,
        }
    }

    /// The value of arithmetic on integers and on variables that hold numbers.
    fn simple_number(&self, node: &Node) -> Option<Number> {
        match &node.kind {
            NodeKind::Int(whole) => Some(Number::Int(*whole)),
            NodeKind::Variable(variable) => self.look(*variable, |value| Ok(Number::of(value)))?.ok()?,
            NodeKind::Binary(op, operands) => {
                operators::numbers(*op, self.simple_number(&operands[0])?, self.simple_number(&operands[1])?)?.number()
            }
            _ => None,
        }
    }
}
