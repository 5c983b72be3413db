//! Signs, functions and arithmetic of each element. On large arrays they wait in a chain, and run together.

use lectern_math::array::{Arithmetic, Chain, Function, Unary};
use lectern_math::{Array, Operand};
use lectern_syntax::node::{Call, Callee, Node, Variable};
use lectern_syntax::{Span, UnaryOp};

use super::evaluate::Site;
use super::operators;
use super::term::{Held, Term};
use crate::Result;
use crate::value::{FromValue, Number};

impl Held {
    /// How many elements it has, if it is a number or an array.
    #[inline(always)]
    fn size(&self) -> Option<usize> {
        match self {
            Self::Array(array) => Some(array.size()),
            Self::Chain(..) => Some(Chain::WORTHWHILE),
            Self::Value(value) => Number::of(value).map(|_| 1).or_else(|| Some(value.read_lock::<Array>()?.size())),
            Self::Failed(_) => None,
        }
    }

    #[inline(always)]
    pub fn makes_chain_with(&self, other: &Self) -> bool {
        self.size().zip(other.size()).is_some_and(|(own, other)| own.max(other) >= Chain::WORTHWHILE)
    }

    fn into_chain(self) -> Result<Chain> {
        Ok(match self {
            Self::Chain(chain, _) => *chain,
            Self::Array(array) => Chain::new(array.into())?,
            other => Chain::new(Operand::from_value(other.into_value()?)?)?,
        })
    }
}

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    /// The name and function of a call such as `exp(x)`, unless the script has given the name another meaning.
    #[inline(always)]
    pub fn elementwise_callee(&self, call: &Call) -> Option<(Variable, Function)> {
        let Callee::Function { name, .. } = call.callee else { return None };
        let symbol = self.symbol(name.name);
        let [declared] = symbol.builtins else { return None };
        let function = declared.builtin.elementwise?;
        let is_plain = call.positional.len() == 1 && call.named.is_empty() && symbol.functions.borrow().is_empty();
        is_plain.then_some((name, function))
    }

    pub fn function_term(&mut self, (name, function): (Variable, Function), call: &'s Call, span: Span) -> Term {
        let mut argument = self.term(&call.positional[0]);
        if self.held_function(name).is_none() {
            match self.apply(function, argument, span) {
                Ok(term) => return term,
                Err(other) => argument = other,
            }
        }
        let result = self.value_of(argument).and_then(|argument| self.call_with(name, argument, call, span));
        self.hold(result)
    }

    pub fn negative_term(&mut self, operand: &'s Node, span: Span) -> Term {
        let operand = self.term(operand);
        self.apply(Function::Negate, operand, span).unwrap_or_else(|other| {
            let result = self.value_of(other).and_then(|value| operators::unary(UnaryOp::Minus, value));
            self.hold(self.at(span, result))
        })
    }

    /// The function of a float or an array. Anything else is given back.
    #[inline(always)]
    fn apply(&mut self, function: Function, argument: Term, span: Span) -> Result<Term, Term> {
        if let Some(number) = argument.number() {
            return if let Number::Float(x) = number { Ok(Term::float(function.of(x))) } else { Err(argument) };
        }
        match self.take(argument) {
            held if held.size() >= Some(Chain::WORTHWHILE) => {
                Ok(self.hold_chain(held.into_chain().and_then(|chain| Ok(chain.then(function)?)), span))
            }
            Held::Array(array) => Ok(self.hold_operand(Unary::Function(function).apply(array.into()), span)),
            other => Err(self.hold_as_it_is(other)),
        }
    }

    #[inline(never)]
    pub fn chain_term(&mut self, operation: Arithmetic, left: Held, right: Held, span: Span) -> Term {
        self.hold_chain((|| Ok(left.into_chain()?.join(operation, right.into_chain()?)?))(), span)
    }

    fn hold_chain(&mut self, chain: Result<Chain>, span: Span) -> Term {
        self.hold_as_it_is(self.at(span, chain).map_or_else(Held::Failed, |chain| Held::Chain(Box::new(chain), span)))
    }
}
