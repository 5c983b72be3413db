//! NumPy's legacy generator, one for each interpreter.

use lectern_math::array::{Arithmetic, Comparison, Reduction};
use lectern_math::random::Random;
use lectern_math::{Array, Operand};

use super::arrays::{OneOrMore, Sequence, aligned, sizes};
use super::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, Key, Number, as_object};
use crate::{Result, Value, bail};

pub(super) const RANDOM: Group = Group {
    title: "Random numbers",
    builtins: &[
        Builtin::new(
            "seed(n = ())",
            "Restarts the generator: what follows is the very numbers of `numpy.random.seed(n)`. With no seed, they differ from run to run.",
            "seed(42);\nrand()",
            |call| {
                call.session.seed(call.get("n")?);
                Ok(Value::UNIT)
            },
        ),
        Builtin::new(
            "rand(*shape)",
            "Uniform numbers from 0 up to 1: one, a vector or a matrix.",
            "seed(0);\nrand(2, 3)",
            |call| {
                let shape = sizes(call)?;
                Ok(draw(call, &shape, UNIFORM)?.into_value())
            },
        ),
        Builtin::new("randn(*shape)", "Normal numbers with mean 0 and variance 1.", "seed(0);\nrandn(3)", |call| {
            let shape = sizes(call)?;
            Ok(draw(call, &shape, Random::normals)?.into_value())
        }),
        Builtin::new(
            "uniform(low = 0, high = 1, size = ())",
            "Uniform numbers from `low` up to `high`. `size` is a length or `[rows, columns]`.",
            "seed(0);\nuniform(-1, 1, 3)",
            |call| {
                let [low, high] = aligned([call.take("low")?, call.take("high")?])?.0;
                let width = Arithmetic::Subtract.apply(high, low.clone())?;
                stretched(call, low, width, UNIFORM)
            },
        ),
        Builtin::new(
            "normal(loc = 0, scale = 1, size = ())",
            "Normal numbers with mean `loc` and standard deviation `scale`, which may be arrays.",
            "seed(0);\nnormal(10, 2, [2, 2])",
            |call| {
                let [centre, scale] = aligned([call.take("loc")?, call.take("scale")?])?.0;
                let scale = checked_scale(call, scale)?;
                stretched(call, centre, scale, Random::normals)
            },
        ),
        Builtin::new(
            "laplace(loc = 0, scale = 1, size = ())",
            "Numbers from the double exponential distribution, whose tails are heavier than the normal's.",
            "seed(0);\nlaplace(size = 3)",
            |call| {
                let [centre, scale] = aligned([call.take("loc")?, call.take("scale")?])?.0;
                let scale = checked_scale(call, scale)?;
                stretched(call, centre, scale, |random, count| random.many(count, Random::laplace))
            },
        ),
        Builtin::new(
            "exponential(scale = 1, size = ())",
            "Exponential numbers with mean `scale`.",
            "seed(0);\nexponential(2, 3)",
            |call| {
                let scale = call.take("scale")?;
                let scale = checked_scale(call, scale)?;
                stretched(call, 0.0.into(), scale, Random::exponentials)
            },
        ),
        Builtin::new(
            "randint(low, high = (), size = ())",
            "Whole numbers from `low` up to but not including `high`. `randint(n)` counts from 0.",
            "seed(0);\nrandint(1, 7, 5)",
            randint,
        ),
        Builtin::new(
            "permutation(x)",
            "The numbers below `x` in random order, or the items or rows of `x` shuffled.",
            "seed(0);\npermutation(5)",
            |call| {
                let (source, count) = population(call, "x")?;
                let order = call.session.random.borrow_mut().permutation(count)?;
                picked(source, order, &[count])
            },
        ),
        Builtin::new(
            "choice(a, size = (), replace = true, p = ())",
            "Random items of a vector or list, rows of a matrix or table, or numbers below `a`. `p` gives each one's probability.",
            "seed(0);\nchoice([10, 20, 30], 2, replace = false)",
            |call| {
                let ((source, population), shape) = (population(call, "a")?, size(call)?.unwrap_or_default());
                let chances = call.take::<Option<Sequence>>("p")?.map(|chances| chances.0.to_vec()).transpose()?;
                let (count, replace) = (count(&shape)?, call.get("replace")?);
                let positions =
                    call.session.random.borrow_mut().choice(population, count, replace, chances.as_deref())?;
                picked(source, positions, &shape)
            },
        ).passes_items_on(),
    ],
};

type Draws = fn(&mut Random, usize) -> lectern_host::Result<Vec<f64>>;

const UNIFORM: Draws = |random, count| random.many(count, Random::uniform);

fn size(call: &mut Call) -> Result<Option<Vec<usize>>> {
    Ok(call.take::<Option<OneOrMore<usize>>>("size")?.map(|sizes| sizes.0))
}

/// How many values an array of `shape` has, if there can be one.
fn count(shape: &[usize]) -> Result<usize> {
    match *shape {
        [] => Ok(1),
        [length] => Ok(length),
        [rows, columns] => Ok(lectern_host::memory::check(rows, columns, "a random array").map(|()| rows * columns)?),
        _ => bail!("an array has one or two dimensions, not {}", shape.len()),
    }
}

fn shaped(values: Array, shape: &[usize]) -> Result<Operand> {
    Ok(match *shape {
        [] => values.item(0)?,
        [rows, columns] => values.reshape(&[rows as i64, columns as i64])?.into(),
        _ => values.into(),
    })
}

fn draw(call: &Call, shape: &[usize], draws: Draws) -> Result<Operand> {
    let values = draws(&mut call.session.random.borrow_mut(), count(shape)?)?;
    if shape.is_empty() { Ok(values[0].into()) } else { shaped(values.into(), shape) }
}

fn checked_scale(call: &Call, scale: Operand) -> Result<Operand> {
    let negative = match &scale {
        Operand::Number(scale) => *scale < 0.0,
        _ => {
            Comparison::Less.apply(scale.clone(), 0.0.into())?.into_array().reduce(Reduction::Any, None)? == true.into()
        }
    };
    if negative { Err(call.blame("scale", crate::Error::new("a scale cannot be negative"))) } else { Ok(scale) }
}

/// `offset + scale * draws`, in the shape of `size`, or else of the two.
fn stretched(call: &mut Call, offset: Operand, scale: Operand, draws: Draws) -> Result<Value> {
    let shape = match size(call)? {
        Some(shape) => shape,
        None => Arithmetic::Add.apply(offset.clone(), scale.clone())?.shape().to_vec(),
    };
    let result = Arithmetic::Add.apply(Arithmetic::Multiply.apply(draw(call, &shape, draws)?, scale)?, offset)?;
    if result.shape() != shape {
        bail!("the parameters give shape {:?}, but size is {shape:?}", result.shape(); "leave size out");
    }
    Ok(result.into_value())
}

fn randint(call: &mut Call) -> Result<Value> {
    let low = call.get::<i64>("low")?;
    let (low, high) = call.get::<Option<i64>>("high")?.map_or((0, low), |high| (low, high));
    if low >= high {
        bail!("no whole number lies from {low} up to {high}"; "`high` is not included, so it must be above `low`");
    }
    let (largest, shifted) = (high.abs_diff(low) - 1, |drawn| low.wrapping_add_unsigned(drawn));
    let Some(shape) = size(call)? else { return Ok(shifted(call.session.random.borrow_mut().up_to(largest)).into()) };
    let values = call.session.random.borrow_mut().integers(count(&shape)?, largest, |drawn| shifted(drawn) as f64)?;
    Ok(shaped(values.into(), &shape)?.into_value())
}

/// What to pick from, unless it is a count, and how many items it has.
fn population(call: &mut Call, name: &str) -> Result<(Option<Value>, usize)> {
    let length = call.given(name).filter(|source| source.is_array() || source.is_variant()).and_then(value::length);
    Ok(match length {
        Some(length) => (Some(call.take(name)?), length),
        None => (None, call.get(name)?),
    })
}

/// The items of `source` at `positions`, or with no source, the positions; in `shape`.
fn picked(source: Option<Value>, positions: Vec<usize>, shape: &[usize]) -> Result<Value> {
    let key = |positions: Vec<usize>| match shape {
        [] => Ok(Number::Int(positions[0] as i64).into_value()),
        _ => shaped(Array::from_counts(positions), shape).map(IntoValue::into_value),
    };
    let Some(source) = source else { return key(positions) };
    if let Some(object) = as_object(&source) {
        return object.index(&[Key::Value(key(positions)?)]);
    }
    let is_numeric = |item: &Value| Number::of(item).is_some() || item.is_bool() || item.is_array();
    match (source.as_array_ref(), shape) {
        (Ok(list), []) => return value::copy(&list[positions[0]]),
        (Ok(list), [_]) if !list.iter().all(is_numeric) => {
            return positions.iter().map(|&at| value::copy(&list[at])).collect::<Result<_>>().map(Value::from_array);
        }
        _ => {}
    }
    Ok(shaped(Array::from_value(source)?.take(&positions)?, shape)?.into_value())
}
