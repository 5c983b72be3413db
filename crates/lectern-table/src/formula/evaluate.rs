//! The value of an expression in every row of a table.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use lectern_math::array::{self, Arithmetic, Binary, Comparison, Function, Unary};
use lectern_math::{Array, Operand};
use ndarray::ArrayView1;

use super::bases::{Basis, Knots};
use super::expression::{Call, Expression, Kind};
use super::{At, Result, Span, refuse};
use crate::{Cell, Column, Table, Values};

const OF_ONE: [(&str, Function); 20] = [
    ("abs", Function::Abs),
    ("arccos", Function::Arccos),
    ("arcsin", Function::Arcsin),
    ("arctan", Function::Arctan),
    ("ceil", Function::Ceil),
    ("cos", Function::Cos),
    ("exp", Function::Exp),
    ("expm1", Function::Expm1),
    ("floor", Function::Floor),
    ("ln", Function::Log),
    ("log", Function::Log),
    ("log10", Function::Log10),
    ("log1p", Function::Log1p),
    ("log2", Function::Log2),
    ("sign", Function::Sign),
    ("sin", Function::Sin),
    ("sqrt", Function::Sqrt),
    ("square", Function::Square),
    ("tan", Function::Tan),
    ("tanh", Function::Tanh),
];
const OF_TWO: [(&str, Arithmetic); 4] = [
    ("maximum", Arithmetic::Maximum),
    ("minimum", Arithmetic::Minimum),
    ("pow", Arithmetic::Power),
    ("power", Arithmetic::Power),
];
/// Names from R and pandas, and what to write for them.
const ELSEWHERE: [(&str, &str); 6] = [
    ("factor as.factor relevel", "write C(x), or C(x, Treatment('level')) to choose the baseline"),
    ("ifelse", "write where(condition, a, b)"),
    ("cbind", "write successes + failures ~ x"),
    ("mean std sd", "write center(x) or standardize(x), which treat new rows as they did those of the fit"),
    ("cut qcut", "make the bins a column first: t[\"bin\"] = cut(t.x, [0, 18, 65, inf])"),
    ("ns s cr", "write bs(x, df=5) for a cubic spline"),
];

pub enum Value {
    Numbers(Operand),
    Text(String),
    /// Of text or dates.
    Column(Column),
    /// What `poly` and `bs` give.
    Columns(Vec<Array>),
}

/// What each call has learned, by where it starts in the formula.
pub type Learned = BTreeMap<usize, Basis>;

pub struct Evaluator<'a> {
    table: &'a Table,
    pub learned: Learned,
    /// The columns that have been read.
    pub used: BTreeMap<String, Values>,
}

impl<'a> Evaluator<'a> {
    pub fn new(table: &'a Table, learned: Learned) -> Self {
        Self { table, learned, used: BTreeMap::new() }
    }

    pub fn value(&mut self, Expression { kind, span }: &Expression) -> Result<Value> {
        Ok(match kind {
            Kind::Name(name) => self.named(name).at(span)?,
            Kind::Number(number) => Value::Numbers((*number).into()),
            Kind::Text(text) => Value::Text(text.clone()),
            Kind::List(_) => refuse!(span, "a list can only give `knots` or `levels`"),
            Kind::Negative(operand) => self.unary(Unary::Function(Function::Negate), operand)?,
            Kind::Not(operand) => self.unary(Unary::Not, operand)?,
            Kind::Binary(Binary::Comparison(comparison), operands) => self.compare(*comparison, operands).at(span)?,
            Kind::Binary(operator, operands) => {
                Value::Numbers(operator.apply(self.operand(&operands[0])?, self.operand(&operands[1])?).at(span)?)
            }
            Kind::Call(call) => self.call(call, span).at(span)?,
        })
    }

    fn named(&mut self, name: &str) -> Result<Value> {
        let constant: Option<Operand> = match name {
            _ if self.table.has_column(name) => None,
            "True" | "true" | "TRUE" => Some(true.into()),
            "False" | "false" | "FALSE" => Some(false.into()),
            "pi" | "np.pi" => Some(std::f64::consts::PI.into()),
            _ => None,
        };
        if let Some(constant) = constant {
            return Ok(Value::Numbers(constant));
        }
        let column = self.table.column(name)?;
        self.used.insert(column.name.clone(), column.values.clone());
        Ok(if let Values::Numbers(array) = column.values {
            Value::Numbers(array.into())
        } else {
            Value::Column(column)
        })
    }

    fn operand(&mut self, expression: &Expression) -> Result<Operand> {
        as_operand(self.value(expression)?, &expression.span)
    }

    /// One number for each row.
    pub fn vector(&mut self, expression: &Expression) -> Result<Array> {
        match self.operand(expression)? {
            Operand::Array(array) => Ok(array.into_numbers()?),
            _ => refuse!(expression.span, "this is the same in every row"; "use a column of the table here"),
        }
    }

    fn unary(&mut self, operator: Unary, operand: &Expression) -> Result<Value> {
        operator.apply(self.operand(operand)?).map(Value::Numbers).at(&operand.span)
    }

    fn compare(&mut self, comparison: Comparison, [left, right]: &[Expression; 2]) -> Result<Value> {
        Ok(Value::Numbers(match (self.value(left)?, self.value(right)?) {
            (Value::Column(column), Value::Text(text)) => column.compare_with_text(comparison, &text)?.into(),
            (Value::Column(column), Value::Column(other)) => column.compare(comparison, &other)?.into(),
            (Value::Text(_), Value::Column(_)) => refuse!(left.span, "the column comes first"; "write x == 'text'"),
            (Value::Numbers(_), Value::Text(_)) => {
                refuse!(right.span, "numbers cannot be compared with text"; "write the number without quotes")
            }
            (a, b) => comparison.apply(as_operand(a, &left.span)?, as_operand(b, &right.span)?)?,
        }))
    }

    fn call(&mut self, call: &Call, span: &Span) -> Result<Value> {
        let name = call.function.as_str();
        if let Some(&(_, function)) = OF_ONE.iter().find(|(known, _)| *known == name) {
            return self.unary(Unary::Function(function), call.bind(["x"], span)?.0);
        }
        if let Some(&(_, operator)) = OF_TWO.iter().find(|(known, _)| *known == name) {
            let (a, [_, Some(b)]) = call.bind(["x1", "x2"], span)? else { refuse!(span, "`{name}` takes two values") };
            return Ok(Value::Numbers(operator.apply(self.operand(a)?, self.operand(b)?)?));
        }
        match name {
            "I" => self.value(call.bind(["x"], span)?.0),
            "where" => {
                let (condition, [_, Some(a), Some(b)]) = call.bind(["condition", "x", "y"], span)? else {
                    refuse!(span, "`where` takes a condition and two values");
                };
                Ok(Value::Numbers(array::choose(self.operand(condition)?, self.operand(a)?, self.operand(b)?)?))
            }
            "center" => self.through(call.bind(["x"], span)?.0, span, |x| Basis::centred(x, None)),
            "standardize" | "scale" => {
                let (x, [_, ddof]) = call.bind(["x", "ddof"], span)?;
                let ddof = self.count(ddof)?.unwrap_or(0);
                self.through(x, span, |x| Basis::centred(x, Some(ddof)))
            }
            "poly" => {
                let (x, [_, degree, raw]) = call.bind(["x", "degree", "raw"], span)?;
                let (degree, is_raw) = (self.count(degree)?.unwrap_or(1), self.flag(raw)?);
                self.through(x, span, |x| Basis::polynomials(x, degree, is_raw))
            }
            "bs" => {
                let parameters = ["x", "df", "knots", "degree", "include_intercept", "lower_bound", "upper_bound"];
                let (x, [_, df, knots, degree, is_whole, lower, upper]) = call.bind(parameters, span)?;
                let inner =
                    knots.map(|knots| items(knots).iter().map(|knot| self.number(knot)).collect()).transpose()?;
                let [lower, upper] = [lower, upper].map(|bound| bound.map(|bound| self.number(bound)).transpose());
                let (df, degree, is_whole) = (self.count(df)?, self.count(degree)?.unwrap_or(3), self.flag(is_whole)?);
                let knots = Knots { df, inner, degree, is_whole, bounds: [lower?, upper?] };
                self.through(x, span, |x| Basis::splines(x, knots))
            }
            "C" | "offset" => refuse!(span, "`{name}` must be a term of its own, on the right of the `~`"),
            _ => {
                if let Some((_, repair)) =
                    ELSEWHERE.iter().find(|(names, _)| names.split(' ').any(|known| known == name))
                {
                    refuse!(span, "a formula has no function `{name}`"; "{repair}");
                }
                let simple: Vec<_> = OF_ONE.iter().map(|known| known.0).chain(OF_TWO.map(|known| known.0)).collect();
                refuse!(span, "a formula has no function `{name}`";
                    "it has C, I, Q, bs, center, offset, poly, standardize, where, {}; make anything else a column first",
                    simple.join(", "))
            }
        }
    }

    /// `x` on the basis that the call at `span` learned, or now learns.
    fn through(
        &mut self,
        x: &Expression,
        span: &Span,
        learn: impl FnOnce(ArrayView1<f64>) -> lectern_host::Result<Basis>,
    ) -> Result<Value> {
        let x = self.vector(x)?;
        let basis = match self.learned.entry(span.start) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(learn(x.as_vector()?)?),
        };
        let mut columns = basis.apply(x.as_vector()?)?;
        let is_single = matches!(basis, Basis::Affine { .. });
        Ok(if is_single { Value::Numbers(columns.remove(0).into()) } else { Value::Columns(columns) })
    }

    /// A value that is written out, and uses no column.
    pub fn literal(&mut self, expression: &Expression) -> Result<Cell<'static>> {
        match self.value(expression) {
            Ok(Value::Text(text)) => Ok(Cell::Text(text.into())),
            Ok(Value::Numbers(Operand::Number(number))) if number.is_finite() => Ok(Cell::Number(number)),
            Ok(Value::Numbers(Operand::Bool(truth))) => Ok(Cell::Bool(truth)),
            _ => refuse!(expression.span, "expected a number, or text in quotes";
                "a formula sees only the table; put a variable's value in it between backticks: `y ~ poly(x, ${{d}})`"),
        }
    }

    fn number(&mut self, expression: &Expression) -> Result<f64> {
        let Cell::Number(number) = self.literal(expression)? else { refuse!(expression.span, "expected a number") };
        Ok(number)
    }

    fn count(&mut self, expression: Option<&Expression>) -> Result<Option<usize>> {
        let Some(expression) = expression else { return Ok(None) };
        match self.number(expression)? {
            count @ 0.0.. if count.fract() == 0.0 => Ok(Some(count as usize)),
            _ => refuse!(expression.span, "expected a whole number that is not negative"),
        }
    }

    fn flag(&mut self, expression: Option<&Expression>) -> Result<bool> {
        let Some(expression) = expression else { return Ok(false) };
        let Cell::Bool(truth) = self.literal(expression)? else { refuse!(expression.span, "expected true or false") };
        Ok(truth)
    }
}

/// Those of a list, or the expression alone.
pub fn items(expression: &Expression) -> &[Expression] {
    if let Kind::List(items) = &expression.kind { items } else { std::slice::from_ref(expression) }
}

fn as_operand(value: Value, span: &Span) -> Result<Operand> {
    match value {
        Value::Numbers(operand) => Ok(operand),
        Value::Column(column) => column.numbers().map(Operand::from).at(span),
        Value::Text(text) => refuse!(span, "expected numbers, not text"; "for a column, write Q('{text}')"),
        Value::Columns(_) => refuse!(span, "this has several columns, so it must be a term of its own"),
    }
}
