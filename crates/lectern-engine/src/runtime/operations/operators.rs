//! What each operator means: on numbers, on arrays, and otherwise as in Rhai.

use lectern_math::array::{self, Arithmetic, Binary, Function, Logic, Unary};
use lectern_math::{Array, Operand, scalar};
use lectern_syntax::{BinaryOp, Comparison, UnaryOp};

use rhai::ImmutableString;

use super::lists;
use crate::runtime::library::Library;
use crate::value::{self, FromValue, IntoValue, Number, Value, as_object, describe};
use crate::{Error, Result, bail, registry, suggest};

pub(crate) fn unary(op: UnaryOp, mut operand: Value) -> Result<Value> {
    let symbol = match op {
        UnaryOp::Minus => "-",
        UnaryOp::Plus => "+",
        UnaryOp::Not => "!",
    };
    if let Some(result) = registry::apply(symbol, &mut operand, &[]) {
        return result;
    }
    let (same_as, other) = match op {
        UnaryOp::Not => (Binary::Logic(Logic::Xor), Value::TRUE),
        _ => (
            Binary::Arithmetic(Arithmetic::Multiply),
            if op == UnaryOp::Minus { Value::NEGATIVE_ONE } else { Value::ONE },
        ),
    };
    if let Some(result) = as_object(&operand).and_then(|object| object.binary(same_as, &other, false)) {
        return result;
    }
    match (op, Number::of(&operand)) {
        (UnaryOp::Plus, Some(_)) => Ok(operand),
        (UnaryOp::Minus, Some(Number::Int(whole))) => {
            any_numbers(BinaryOp::Subtract, Number::Int(0), Number::Int(whole))
        }
        (UnaryOp::Not, _) if !operand.is::<Array>() => Ok((!value::truth(&operand)?).into()),
        _ if value::view(&operand).is_array() => bail!("a list has no sign"; "make it a vector first: `-array(items)`"),
        (UnaryOp::Plus, _) => Ok(Operand::from_value(operand)?.into_value()),
        (UnaryOp::Minus, _) => Ok(Unary::Function(Function::Negate).apply(Operand::from_value(operand)?)?.into_value()),
        (UnaryOp::Not, _) => Ok(Unary::Not.apply(Operand::from_value(operand)?)?.into_value()),
    }
}

pub(crate) fn binary(library: &Library, op: BinaryOp, left: Value, right: Value) -> Result<Value> {
    match (op, Number::of(&left), Number::of(&right)) {
        (BinaryOp::In | BinaryOp::NotIn, ..) => {
            Ok((lists::contains(library, &right, left)? == (op == BinaryOp::In)).into())
        }
        (BinaryOp::Compare(comparison), Some(a), Some(b)) => Ok(value::holds(comparison, a.compare(b)).into()),
        (_, Some(a), Some(b)) => any_numbers(op, a, b),
        _ => others(library, op, value::lent(left, false)?, value::lent(right, false)?),
    }
}

/// Arithmetic. `None` for other operators, and where integers give no answer.
#[inline(always)]
pub(crate) fn arithmetic(op: BinaryOp, a: Number, b: Number) -> Option<Number> {
    use Number::{Float, Int};
    let (x, y) = (a.float(), b.float());
    Some(match (op, a, b) {
        (BinaryOp::Add, Int(a), Int(b)) => Int(a.checked_add(b)?),
        (BinaryOp::Subtract, Int(a), Int(b)) => Int(a.checked_sub(b)?),
        (BinaryOp::Multiply, Int(a), Int(b)) => Int(a.checked_mul(b)?),
        (BinaryOp::Divide | BinaryOp::Remainder, Int(_), Int(0)) => return None,
        (BinaryOp::Remainder, Int(a), Int(b)) => Int(scalar::modulo_integers(a, b).ok()?),
        (BinaryOp::Power, Int(a), Int(b @ 0..)) => Int(scalar::power_integers(a, b)?),
        (BinaryOp::Add, ..) => Float(x + y),
        (BinaryOp::Subtract, ..) => Float(x - y),
        (BinaryOp::Multiply, ..) => Float(x * y),
        (BinaryOp::Divide, ..) => Float(x / y),
        (BinaryOp::Remainder, ..) => Float(scalar::modulo(x, y)),
        (BinaryOp::Power, ..) => Float(scalar::power(x, y)),
        _ => return None,
    })
}

#[inline(never)]
fn any_numbers(op: BinaryOp, a: Number, b: Number) -> Result<Value> {
    match (arithmetic(op, a, b), on_arrays(op), a, b) {
        (Some(number), ..) => Ok(number.into_value()),
        (_, Some(Binary::Arithmetic(_)), Number::Int(a), Number::Int(0)) => {
            bail!("division by zero in {a} {} 0", op.symbol(); "with a float, as in `{a}.0`, the answer is inf or nan")
        }
        (_, Some(Binary::Arithmetic(_)), Number::Int(a), Number::Int(b)) => {
            bail!("{a} {} {b} overflows: an integer is at most {}", op.symbol(), i64::MAX;
                "make one of the numbers a float, as in `2.0` or `float(n)`")
        }
        _ => whole_numbers(op, a, b),
    }
}

/// Ranges and the operators on bits.
fn whole_numbers(op: BinaryOp, a: Number, b: Number) -> Result<Value> {
    if op == BinaryOp::Xor {
        let [a, b] = [a, b].map(|number| value::text(&number.into_value()));
        bail!("`^` is not a power"; "write `{a} ** {b}`; for exclusive or, write `(a | b) - (a & b)`");
    }
    if op == BinaryOp::MatrixProduct {
        bail!("`@` multiplies vectors and matrices, not two numbers"; "write `*`");
    }
    let [a, b] = [a, b].map(|number| {
        i64::from_value(number.into_value()).map_err(|error| error.context(format!("`{}`", op.symbol())))
    });
    let (a, b) = (a?, b?);
    Ok(match op {
        BinaryOp::Range => (a..b).into(),
        BinaryOp::RangeInclusive => (a..=b).into(),
        BinaryOp::And => (a & b).into(),
        BinaryOp::Or => (a | b).into(),
        // A negative distance shifts the other way.
        _ if (op == BinaryOp::ShiftLeft) == (b >= 0) => a.unbounded_shl(b.unsigned_abs().min(64) as u32).into(),
        _ => a.unbounded_shr(b.unsigned_abs().min(64) as u32).into(),
    })
}

#[inline]
pub(crate) fn on_arrays(op: BinaryOp) -> Option<Binary> {
    Some(match op {
        BinaryOp::Add => Binary::Arithmetic(Arithmetic::Add),
        BinaryOp::Subtract => Binary::Arithmetic(Arithmetic::Subtract),
        BinaryOp::Multiply => Binary::Arithmetic(Arithmetic::Multiply),
        BinaryOp::Divide => Binary::Arithmetic(Arithmetic::Divide),
        BinaryOp::Remainder => Binary::Arithmetic(Arithmetic::Modulo),
        BinaryOp::Power => Binary::Arithmetic(Arithmetic::Power),
        BinaryOp::MatrixProduct => Binary::Product,
        BinaryOp::And => Binary::Logic(Logic::And),
        BinaryOp::Or => Binary::Logic(Logic::Or),
        BinaryOp::Xor => Binary::Logic(Logic::Xor),
        BinaryOp::Compare(comparison) => Binary::Comparison(match comparison {
            Comparison::Equal => array::Comparison::Equal,
            Comparison::NotEqual => array::Comparison::NotEqual,
            Comparison::Less => array::Comparison::Less,
            Comparison::LessOrEqual => array::Comparison::LessEqual,
            Comparison::Greater => array::Comparison::Greater,
            Comparison::GreaterOrEqual => array::Comparison::GreaterEqual,
        }),
        _ => return None,
    })
}

fn is_numeric(value: &Value) -> bool {
    value.is_float()
        || value.is_int()
        || value.is_bool()
        || value.is_array()
        || value.is_variant() && !registry::is_foreign(value)
}

#[inline(never)]
fn others(library: &Library, op: BinaryOp, mut left: Value, right: Value) -> Result<Value> {
    if let Some(result) = registry::apply(op.symbol(), &mut left, std::slice::from_ref(&right)) {
        return result;
    }
    if let Some(binary) =
        on_arrays(op).filter(|_| left.is_variant() || right.is_variant() || op == BinaryOp::MatrixProduct)
    {
        let objects = [as_object(&left), as_object(&right)];
        let own = objects.iter().zip([(&right, false), (&left, true)]).find_map(|(object, (other, reversed))| {
            object.as_ref().filter(|_| !other.is_unit())?.binary(binary, other, reversed)
        });
        if let Some(result) = own {
            return result;
        }
        let has_numbers = left.is::<Array>()
            || right.is::<Array>()
            || objects.iter().flatten().any(|object| object.length().is_some());
        if (has_numbers || op == BinaryOp::MatrixProduct) && is_numeric(&left) && is_numeric(&right) {
            return Ok(binary.apply(Operand::from_value(left)?, Operand::from_value(right)?)?.into_value());
        }
    }
    let counted =
        |value: &Value| Number::of(value).or_else(|| value.as_bool().ok().map(|truth| Number::Int(truth.into())));
    match (op, on_arrays(op), counted(&left).zip(counted(&right))) {
        (BinaryOp::Compare(comparison), ..) => {
            return value::compare(comparison, &left, &right).map(Value::from_bool);
        }
        (_, Some(Binary::Arithmetic(_)), Some((a, b))) => return any_numbers(op, a, b),
        (BinaryOp::Range | BinaryOp::RangeInclusive, ..) => {
            let end = |value, open| Ok::<_, Error>(Number::Int(Option::from_value(value)?.unwrap_or(open)));
            return whole_numbers(op, end(left, 0)?, end(right, i64::MAX)?);
        }
        _ => {}
    }
    let right = right.flatten();
    let mut right = [if op == BinaryOp::Add { joinable(&left, right)? } else { right }];
    left = left.flatten();
    if op == BinaryOp::Add {
        left = joinable(&right[0], left)?;
    }
    library.call_on(op.symbol(), &mut left, &mut right)?.ok_or_else(|| mismatch(op, &left, &right[0]))
}

/// `value`, as text if it is about to be joined to a string.
fn joinable(other: &Value, value: Value) -> Result<Value> {
    if other.is_string() && !value.is_string() && !value.is_blob() { Ok(as_text(&value)?.into()) } else { Ok(value) }
}

/// What `+` joins to a text. The printout of an array, a table or a model is never what was meant.
pub(crate) fn as_text(value: &Value) -> Result<String> {
    if value.is::<Array>() || as_object(value).is_some() {
        bail!("cannot use `+` on text and {}", describe(value);
            "to write it out, put `${{x}}` between backticks; for a text from each item, write `x.map(|v| `…${{v}}`)`");
    }
    value::whole_text(value)
}

#[cold]
fn mismatch(op: BinaryOp, left: &Value, right: &Value) -> Error {
    let either = |test: fn(&Value) -> bool| test(left) || test(right);
    let hint = match op {
        _ if either(Value::is_unit) => Some(value::NO_VALUE),
        _ if either(registry::is_foreign) => None,
        _ if either(Value::is_fnptr) => {
            Some("call the function with round brackets, or declare the variable that was meant")
        }
        BinaryOp::Remainder if left.is_string() => Some("format text between backticks, as in `x is ${x:.3f}`"),
        _ if either(Value::is_string) => Some("`float(text)` reads a number"),
        _ if either(Value::is_array) || either(Value::is_variant) => {
            Some("for arithmetic on each item, make a vector first: `array(items)`")
        }
        _ => None,
    };
    Error::new(format!("cannot use `{}` on {} and {}", op.symbol(), describe(left), describe(right)))
        .maybe_hint(suggest::operands(op.symbol(), left, right).or(hint.map(str::to_owned)))
}

/// `slot = value`, or `slot op= value` in place. A failure leaves `slot` as it was.
pub(crate) fn update(library: &Library, op: Option<BinaryOp>, slot: &mut Value, mut value: Value) -> Result<()> {
    let Some(op) = op else {
        *slot = value;
        return Ok(());
    };
    if registry::is_foreign(slot)
        && let Some(result) = registry::apply(&format!("{}=", op.symbol()), slot, std::slice::from_ref(&value))
    {
        return result.map(drop);
    }
    if let Some(binary) = on_arrays(op).filter(|_| slot.is::<Array>() && is_numeric(&value)) {
        let replacement =
            binary.update(&mut slot.write_lock::<Array>().expect("it is one"), Operand::from_value(value)?)?;
        replacement.into_iter().for_each(|new| *slot = new.into_value());
        return Ok(());
    }
    if op == BinaryOp::Add && !slot.is_float() && !slot.is_int() {
        let Some(unused) = grow(library, slot, value)? else { return Ok(()) };
        value = unused;
    }
    *slot = binary(library, op, value::share(slot)?, value)?;
    Ok(())
}

/// `+=` on a text, list, map or blob. It gives `more` back where the meaning is that of `+`.
fn grow(library: &Library, slot: &mut Value, more: Value) -> Result<Option<Value>> {
    if let (Some(mut text), Some(more)) = (slot.write_lock::<ImmutableString>(), more.read_lock::<ImmutableString>()) {
        return value::extend_text(&mut text, &more).map(|()| None);
    }
    let held = value::view(slot);
    let (is_list, grows) = (held.is_array(), held.is_string() || held.is_map() || held.is_blob());
    drop(held);
    if is_list && Number::of(&more).is_some() {
        bail!("`+=` of a number to a list has two readings";
            "write `.push(x)` to add an item, or make the list a vector with `array(…)` to add to each");
    }
    if !is_list && !grows || more.is::<Array>() || !is_list && as_object(&more).is_some() {
        return Ok(Some(more));
    }
    let mut more = [joinable(slot, value::lent(more, false)?.flatten())?];
    let grown = value::open(slot, true, |slot| library.call_on("+=", slot, &mut more))?;
    Ok(grown.is_none().then(|| more[0].take()))
}
