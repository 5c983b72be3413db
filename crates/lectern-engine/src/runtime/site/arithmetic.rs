//! Operators and functions of each element. On large arrays they wait in a chain, and run together.

use lectern_math::array::{Binary, Chain, Function, Unary};
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Call, Callee, Node, NodeKind, Variable};
use lectern_syntax::{BinaryOp, Span, UnaryOp};

use super::context::Site;
use crate::Result;
use crate::builtins::OnNumbers;
use crate::runtime::operations::operators;
use crate::value::{IntoValue, Number, Value};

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
                self.binary(*op, left, right, node.span)
            }
            NodeKind::Unary(UnaryOp::Minus, operand) => match self.term(operand)? {
                term @ (Term::Number(Number::Int(_)) | Term::Other(_)) => {
                    operators::unary(UnaryOp::Minus, self.value_of(term)?).map(Term::of)
                }
                term => self.apply(Function::Negate, term, node.span),
            },
            NodeKind::Call(call) => match self.elementwise_callee(call) {
                Some((name, function)) => match self.term(&call.positional[0])? {
                    term if self.held_function(name).is_none()
                        && !matches!(term, Term::Number(Number::Int(_)) | Term::Other(_)) =>
                    {
                        self.apply(function, term, node.span)
                    }
                    term => self.call_with(name, self.value_of(term)?, call, node.span).map(Term::of),
                },
                None => return self.call(call, node.span).map(Term::of),
            },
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

    /// The name and function of a call such as `exp(x)`, unless the script has a `fn` of that name.
    #[inline(always)]
    pub fn elementwise_callee(&self, call: &Call) -> Option<(Variable, Function)> {
        let Callee::Function { name, .. } = call.callee else { return None };
        let symbol = self.symbol(name.name);
        let [declared] = symbol.builtins else { return None };
        let OnNumbers::Each(function) = declared.builtin.on_numbers? else { return None };
        let is_plain = call.positional.len() == 1 && call.named.is_empty() && !call.is_statement;
        (is_plain && symbol.functions.borrow().is_empty() && symbol.registered().is_none()).then_some((name, function))
    }

    /// The function of a float or an array.
    fn apply(&self, function: Function, argument: Term, span: Span) -> Result<Term> {
        Ok(match argument {
            Term::Number(number) => Term::Number(Number::Float(function.of(number.float()))),
            large if large.size() >= Some(Chain::WORTHWHILE) => {
                Term::Chain(large.into_chain()?.then(function)?.into(), span)
            }
            small => Term::of_operand(Unary::Function(function).apply(small.into_operand())?),
        })
    }

    #[inline(never)]
    fn binary(&self, op: BinaryOp, left: Term, right: Term, span: Span) -> Result<Term> {
        let are_numbers = matches!((&left, &right), (Term::Number(_), Term::Number(_)));
        Ok(match (operators::on_arrays(op).filter(|_| !are_numbers), left.size().zip(right.size())) {
            (Some(Binary::Arithmetic(operation)), Some((a, b))) if a.max(b) >= Chain::WORTHWHILE => {
                Term::Chain(left.into_chain()?.join(operation, right.into_chain()?)?.into(), span)
            }
            (Some(op), Some(_)) => {
                Term::of_operand(op.apply(self.settle(left)?.into_operand(), self.settle(right)?.into_operand())?)
            }
            _ => Term::of(operators::binary(
                &self.session.runtime.library,
                op,
                self.value_of(left)?,
                self.value_of(right)?,
            )?),
        })
    }
}
