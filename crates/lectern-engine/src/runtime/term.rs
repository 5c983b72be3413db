//! Arithmetic inside one expression, where a number stays in registers and an array is not boxed.

use lectern_math::array::{Binary, Chain};
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Node, NodeKind, Variable};
use lectern_syntax::{BinaryOp, Span, UnaryOp};

use super::evaluate::Site;
use super::operators;
use crate::value::{IntoValue, Number, Value};
use crate::{Error, Result};

/// A partial result, in two words. Anything larger waits in the site's [`Held`] until it is claimed.
#[derive(Clone, Copy)]
pub(super) struct Term {
    kind: Kind,
    bits: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Int,
    Float,
    Bool,
    Held,
}

pub(super) enum Held {
    Array(Array),
    /// With the span of its last step. Claiming it runs it.
    Chain(Box<Chain>, Span),
    Value(Value),
    Failed(Error),
}

impl Term {
    const HELD: Self = Self { kind: Kind::Held, bits: 0 };

    #[inline(always)]
    pub fn int(whole: i64) -> Self {
        Self { kind: Kind::Int, bits: whole.cast_unsigned() }
    }

    #[inline(always)]
    pub fn float(float: f64) -> Self {
        Self { kind: Kind::Float, bits: float.to_bits() }
    }

    #[inline(always)]
    pub fn bool(truth: bool) -> Self {
        Self { kind: Kind::Bool, bits: truth.into() }
    }

    #[inline(always)]
    pub fn number_of(number: Number) -> Self {
        match number {
            Number::Int(whole) => Self::int(whole),
            Number::Float(float) => Self::float(float),
        }
    }

    #[inline(always)]
    fn of(value: &Value) -> Option<Self> {
        Number::of(value).map(Self::number_of)
    }

    #[inline(always)]
    pub fn number(self) -> Option<Number> {
        match self.kind {
            Kind::Int => Some(Number::Int(self.bits.cast_signed())),
            Kind::Float => Some(Number::Float(f64::from_bits(self.bits))),
            Kind::Bool | Kind::Held => None,
        }
    }

    #[inline(always)]
    pub fn truth(self) -> Option<bool> {
        (self.kind == Kind::Bool).then_some(self.bits != 0)
    }

    /// The value of a term that is not held.
    #[inline(always)]
    pub fn value(self) -> Value {
        self.number().map_or_else(|| Value::from_bool(self.bits != 0), Number::into_value)
    }
}

impl Held {
    #[inline]
    pub fn into_value(self) -> Result<Value> {
        match self {
            Self::Array(array) => Ok(array.into_value()),
            Self::Chain(chain, _) => Ok(chain.finish()?.into_value()),
            Self::Value(value) => Ok(value),
            Self::Failed(error) => Err(error),
        }
    }
}

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline(always)]
    pub fn term(&mut self, node: &'s Node) -> Term {
        match &node.kind {
            NodeKind::Int(whole) => Term::int(*whole),
            NodeKind::Float(float) => Term::float(*float),
            NodeKind::Variable(variable) => self.variable_term(*variable, node.span),
            NodeKind::Binary(op, operands) => self.binary_term(*op, operands, node),
            _ => self.other_term(node),
        }
    }

    /// Takes what a term stands for. It must be the last that was made.
    #[inline(always)]
    pub fn claim(&mut self, term: Term) -> Held {
        let held = self.take(term);
        self.settle(held)
    }

    #[inline(always)]
    fn settle(&self, held: Held) -> Held {
        let Held::Chain(chain, span) = held else { return held };
        self.at(span, chain.finish().map_err(Error::from))
            .map_or_else(Held::Failed, |done| Held::Array(done.into_array()))
    }

    /// [`Site::claim`], but a chain stays one.
    #[inline(always)]
    pub fn take(&mut self, term: Term) -> Held {
        if term.kind == Kind::Held {
            self.held.take().expect("a term is claimed once")
        } else {
            Held::Value(term.value())
        }
    }

    #[inline(always)]
    pub fn value_of(&mut self, term: Term) -> Result<Value> {
        if term.kind == Kind::Held { self.claim(term).into_value() } else { Ok(term.value()) }
    }

    #[inline(always)]
    pub fn hold(&mut self, result: Result<Value>) -> Term {
        if let Some(term) = result.as_ref().ok().and_then(Term::of) {
            // A number owns nothing, and the call to drop it would cost more than the arithmetic.
            std::mem::forget(result);
            return term;
        }
        self.hold_as_it_is(result.map_or_else(Held::Failed, Held::Value))
    }

    #[inline(always)]
    pub fn hold_as_it_is(&mut self, held: Held) -> Term {
        self.held = Some(held);
        Term::HELD
    }

    #[inline(always)]
    pub fn hold_operand(&mut self, result: lectern_math::Result<Operand>, span: Span) -> Term {
        match result {
            Ok(Operand::Array(array)) => self.hold_as_it_is(Held::Array(array)),
            other => self.hold(self.at(span, other.map(IntoValue::into_value).map_err(Error::from))),
        }
    }

    #[inline(never)]
    fn other_term(&mut self, node: &'s Node) -> Term {
        let result = match &node.kind {
            NodeKind::Access(..) => match self.read_element(node) {
                Some(term) => return term,
                None => self.read(node),
            },
            NodeKind::Call(call) => match self.elementwise_callee(call) {
                Some(callee) => return self.function_term(callee, call, node.span),
                None => self.call(call, node.span),
            },
            NodeKind::Unary(UnaryOp::Minus, operand) => return self.negative_term(operand, node.span),
            _ => self.evaluate(node),
        };
        self.hold(result)
    }

    #[inline(never)]
    fn variable_term(&mut self, variable: Variable, span: Span) -> Term {
        match self.look(variable, |value| Ok(Term::of(value))) {
            Some(Ok(Some(term))) => term,
            _ => self.large_variable_term(variable, span),
        }
    }

    #[inline(never)]
    fn large_variable_term(&mut self, variable: Variable, span: Span) -> Term {
        let array = self.look(variable, |value| Ok(value.read_lock::<Array>().map(|array| Held::Array(array.clone()))));
        self.held = array.and_then(Result::ok).flatten();
        if self.held.is_some() { Term::HELD } else { self.hold(self.variable(variable, span)) }
    }

    #[inline(never)]
    fn binary_term(&mut self, op: BinaryOp, [left, right]: &'s [Node; 2], node: &'s Node) -> Term {
        if matches!(op, BinaryOp::In | BinaryOp::NotIn) {
            return self.other_term(node);
        }
        let a = self.term(left);
        let Some(x) = a.number() else { return self.large_binary_term(op, a, None, right, node.span) };
        let b = self.term(right);
        match b.number().and_then(|y| operators::numbers(op, x, y)) {
            Some(term) => term,
            None => self.large_binary_term(op, a, Some(b), right, node.span),
        }
    }

    #[inline(never)]
    fn large_binary_term(&mut self, op: BinaryOp, a: Term, b: Option<Term>, right: &'s Node, span: Span) -> Term {
        let left = self.take(a);
        if matches!(left, Held::Failed(_)) {
            return self.hold_as_it_is(left);
        }
        let b = b.unwrap_or_else(|| self.term(right));
        let (on_arrays, right) = (operators::on_arrays(op), self.take(b));
        if let Some(Binary::Arithmetic(operation)) = on_arrays
            && left.makes_chain_with(&right)
        {
            return self.chain_term(operation, left, right, span);
        }
        let number = |term: Term| term.number().map(|number| Operand::Number(number.float()));
        let result = match (on_arrays, self.settle(left), self.settle(right), number(a), number(b)) {
            (Some(op), Held::Array(left), Held::Array(right), ..) => op.apply(left.into(), right.into()),
            (Some(op), Held::Array(left), _, _, Some(right)) => op.apply(left.into(), right),
            (Some(op), _, Held::Array(right), Some(left), _) => op.apply(left, right.into()),
            (_, left, right, ..) => {
                let result =
                    (|| operators::binary(&self.session.runtime, op, left.into_value()?, right.into_value()?))();
                return self.hold(self.at(span, result));
            }
        };
        self.hold_operand(result, span)
    }
}
