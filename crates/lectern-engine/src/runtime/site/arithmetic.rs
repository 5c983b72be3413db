//! Operators, indexing and functions of each element. On large arrays they wait in a chain, and run together.

use std::rc::Rc;

use lectern_math::array::{Binary, Chain, Function, Index, Unary};
use lectern_math::{Array, Operand};
use lectern_syntax::node::{self, Call, Callee, Node, NodeKind, Step, StepKind, Variable};
use lectern_syntax::{Span, UnaryOp};

use super::context::Site;
use crate::builtins::OnArrays;
use crate::runtime::operations::operators;
use crate::value::{self, IntoValue, Key, Number, Value};
use crate::{Error, Result};

/// A partial result. An array in it needs no box.
pub(super) enum Term {
    Number(Number),
    Array(Array),
    /// With the span of its last step.
    Chain(Box<Chain>, Span),
    Other(Value),
}

/// A number without one of Rhai's tags, which only a whole value can carry.
#[inline(always)]
fn bare_number(value: &Value) -> Option<Number> {
    Number::of(value).filter(|_| value.tag() == 0)
}

impl Term {
    #[inline(always)]
    fn of(value: Value) -> Self {
        match bare_number(&value) {
            Some(number) => Self::Number(number),
            None if value.is_variant() => value.try_cast_result().map_or_else(Self::Other, Self::Array),
            None => Self::Other(value),
        }
    }

    #[inline(always)]
    fn of_operand(operand: Operand) -> Self {
        if let Operand::Array(array) = operand { Self::Array(array) } else { Self::of(operand.into_value()) }
    }

    /// How many elements it has, if it is a number or an array.
    #[inline(always)]
    fn size(&self) -> Option<usize> {
        match self {
            Self::Number(_) => Some(1),
            Self::Array(array) => Some(array.size()),
            Self::Chain(..) => Some(Chain::WORTHWHILE),
            Self::Other(_) => None,
        }
    }

    /// Whether one is an array, and the other an array or a number.
    #[inline(always)]
    fn are_for_arrays(a: &Self, b: &Self) -> bool {
        !matches!((a, b), (Self::Number(_), Self::Number(_)) | (Self::Other(_), _) | (_, Self::Other(_)))
    }

    /// It must have a size, and be no chain.
    #[inline(always)]
    fn into_operand(self) -> Operand {
        match self {
            Self::Number(number) => Operand::Number(number.float()),
            Self::Array(array) => Operand::Array(array),
            _ => unreachable!("it is a number or an array"),
        }
    }

    fn into_chain(self) -> Result<Chain> {
        Ok(if let Self::Chain(chain, _) = self { *chain } else { Chain::new(self.into_operand())? })
    }
}

impl Site<'_, '_> {
    pub fn term(&mut self, node: &Node) -> Result<Term> {
        let result = match &node.kind {
            NodeKind::Int(whole) => return Ok(Term::Number(Number::Int(*whole))),
            NodeKind::Float(float) => return Ok(Term::Number(Number::Float(*float))),
            NodeKind::Variable(variable) => {
                let array = |value: &Value| value.read_lock::<Array>().map(|array| Term::Array(array.clone()));
                let term = self.with(*variable, |value| bare_number(value).map(Term::Number).or_else(|| array(value)));
                return term.flatten().map_or_else(|| self.variable(*variable, node.span).map(Term::of), Ok);
            }
            NodeKind::Binary(op, [left, right]) => {
                let (left, right) = (self.term(left)?, self.term(right)?);
                if let (Term::Number(a), Term::Number(b)) = (&left, &right)
                    && let Some(number) = operators::arithmetic(*op, *a, *b)
                {
                    return Ok(Term::Number(number));
                }
                match operators::on_arrays(*op).filter(|_| Term::are_for_arrays(&left, &right)) {
                    Some(operation) => self.binary(operation, left, right, node.span),
                    None => {
                        let (left, right) = (self.value_of(left), self.value_of(right));
                        operators::binary(&self.session.runtime.library, *op, left?, right?).map(Term::of)
                    }
                }
            }
            NodeKind::Unary(UnaryOp::Minus, operand) => match self.term(operand)? {
                term @ (Term::Number(Number::Int(_)) | Term::Other(_)) => {
                    operators::unary(UnaryOp::Minus, self.value_of(term)?).map(Term::of)
                }
                term => self.unary(Unary::Function(Function::Negate), term, node.span),
            },
            NodeKind::Call(call) => match self.operator_called(call) {
                Some((name, OnArrays::Unary(operation))) => match (operation, self.term(&call.positional[0])?) {
                    (Unary::Function(_), term @ Term::Number(Number::Float(_)))
                    | (_, term @ (Term::Array(_) | Term::Chain(..))) => self.unary(operation, term, node.span),
                    (_, term) => self.call_with(name, [self.value_of(term)?], call, node.span).map(Term::of),
                },
                Some((name, OnArrays::Binary(operation))) => {
                    match (self.term(&call.positional[0])?, self.term(&call.positional[1])?) {
                        (a, b) if Term::are_for_arrays(&a, &b) => self.binary(operation, a, b, node.span),
                        (a, b) => {
                            self.call_with(name, [self.value_of(a)?, self.value_of(b)?], call, node.span).map(Term::of)
                        }
                    }
                }
                None => return self.call(call, node.span).map(Term::of),
            },
            NodeKind::Access(_, steps) if let Some((array, keys)) = self.indexed_array(node) => {
                return self.select(array, keys, &steps[0]);
            }
            _ => return self.evaluate(node).map(Term::of),
        };
        self.at(node.span, result)
    }

    /// Runs it, if it is a chain.
    #[inline(always)]
    pub fn settle(&self, term: Term) -> Result<Term> {
        let Term::Chain(chain, span) = term else { return Ok(term) };
        self.at(span, chain.finish().map(Term::of_operand).map_err(Into::into))
    }

    #[inline(always)]
    pub fn value_of(&self, term: Term) -> Result<Value> {
        Ok(match self.settle(term)? {
            Term::Number(number) => number.into_value(),
            Term::Other(value) => value,
            term => term.into_operand().into_value(),
        })
    }

    /// The name and operator of a call such as `exp(x)`, unless the script has given that name a meaning.
    #[inline(always)]
    pub fn operator_called(&self, call: &Call) -> Option<(Variable, OnArrays)> {
        let Callee::Function { name, .. } = call.callee else { return None };
        let symbol = self.symbol(name.name);
        let [declared] = symbol.builtins else { return None };
        let operator = declared.builtin.on_arrays?;
        let count = if let OnArrays::Binary(_) = operator { 2 } else { 1 };
        let is_plain = call.positional.len() == count && call.named.is_empty() && call.discarded.get().is_none();
        let is_own = || !symbol.functions.borrow().is_empty() || symbol.registered().is_some() || self.is_defined(name);
        (is_plain && !is_own()).then_some((name, operator))
    }

    /// The `X` and the keys of `X[:, j]`, if `X` is a variable that holds an array.
    #[inline(always)]
    pub fn indexed_array<'n>(&self, node: &'n Node) -> Option<(Variable, &'n [node::Key<Rc<Node>>])> {
        let (root, [Step { kind: StepKind::Index(keys), .. }]) = node.path() else { return None };
        let array = root.variable().filter(|_| keys.len() <= 2)?;
        self.with(array, |value| value.is::<Array>())?.then_some((array, keys))
    }

    #[inline(never)]
    fn select(&mut self, array: Variable, keys: &[node::Key<Rc<Node>>], step: &Step) -> Result<Term> {
        let mut indices = [Index::NewAxis, Index::NewAxis];
        for (index, key) in indices.iter_mut().zip(keys) {
            *index = match key {
                node::Key::Slice(bounds) => Index::Slice(self.slice(bounds)?),
                node::Key::Value(key) => match self.term(key)? {
                    Term::Number(Number::Int(at)) => Index::At(at),
                    Term::Array(positions) => Index::Array(positions),
                    other => self.at(step.span, Key::new(value::plain(self.value_of(other)?)?).to_index())?,
                },
            };
        }
        let selected = self.with(array, |value| Some(value.read_lock::<Array>()?.get(&indices[..keys.len()])));
        let replaced = || Error::new("its own index replaces this array").hint("work the index out first");
        self.at(step.span, selected.flatten().ok_or_else(replaced).and_then(|selected| Ok(Term::of_operand(selected?))))
    }

    /// The argument is a float or an array.
    fn unary(&self, operation: Unary, argument: Term, span: Span) -> Result<Term> {
        Ok(match (operation, argument) {
            (Unary::Function(function), Term::Number(x)) => Term::Number(Number::Float(function.of(x.float()))),
            (Unary::Function(function), large) if large.size() >= Some(Chain::WORTHWHILE) => {
                Term::Chain(large.into_chain()?.then(function)?.into(), span)
            }
            (_, other) => Term::of_operand(operation.apply(self.settle(other)?.into_operand())?),
        })
    }

    #[inline(never)]
    fn binary(&self, operation: Binary, left: Term, right: Term, span: Span) -> Result<Term> {
        Ok(match operation {
            Binary::Arithmetic(operation) if left.size().max(right.size()) >= Some(Chain::WORTHWHILE) => {
                Term::Chain(left.into_chain()?.join(operation, right.into_chain()?)?.into(), span)
            }
            _ => Term::of_operand(
                operation.apply(self.settle(left)?.into_operand(), self.settle(right)?.into_operand())?,
            ),
        })
    }
}
