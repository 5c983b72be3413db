//! NumPy's legacy generator, one for each interpreter.

use lectern_math::array::{Arithmetic, Comparison, Reduction};
use lectern_math::random::Random;
use lectern_math::scalar::float_text;
use lectern_math::{Array, Operand};

use super::arrays::{OneOrMore, Sequence, aligned, sizes};
use super::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, Key, Number, as_object};
use crate::{Error, Result, Value, bail};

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
            "binomial(n, p, size = ())",
            "How many of `n` trials succeed, each with probability `p`. Both may be arrays.",
            "seed(0);\nbinomial(1, [0.1, 0.5, 0.9])",
            |call| {
                let [n, p] = aligned([call.take("n")?, call.take("p")?])?.0;
                let is_count = |n: f64| (0.0..=MOST_COUNTED).contains(&n) && n.fract() == 0.0;
                let n = Parameter { name: "n", values: n, allows: is_count, wanted: "a whole number from 0 to 1e15" };
                let p = Parameter { name: "p", values: p, allows: |p| (0.0..=1.0).contains(&p), wanted: "from 0 to 1" };
                counts(call, [n, p], |random, [n, p]| random.binomial(n as u64, p))
            },
        ),
        Builtin::new(
            "poisson(lam = 1, size = ())",
            "Counts of events whose mean is `lam`, which may be an array.",
            "seed(0);\npoisson(4, 5)",
            |call| {
                let [values] = aligned([call.take("lam")?])?.0;
                let allows = |mean| (0.0..=MOST_COUNTED).contains(&mean);
                let mean = Parameter { name: "lam", values, allows, wanted: "from 0 to 1e15" };
                counts(call, [mean], |random, [mean]| random.poisson(mean))
            },
        ),
        Builtin::new(
            "multivariate_normal(mean, cov, size = ())",
            "A normal vector with this mean and covariance matrix, or `size` of them as rows.",
            "seed(0);\nmultivariate_normal([0, 10], [[1, 0.9], [0.9, 1]], 3)",
            |call| {
                let (mean, cov) = (call.take::<Sequence>("mean")?.0.to_vec()?, call.take::<Array>("cov")?.into_numbers()?);
                let count = match size(call)?.as_deref() {
                    None => None,
                    Some(&[count]) => Some(count),
                    Some(_) => return Err(call.blame("size", Error::new("size is one number here: how many rows to draw"))),
                };
                let mut random = call.session.random.borrow_mut();
                let rows = random.multivariate_normal(ndarray::aview1(&mean), cov.as_matrix()?, count.unwrap_or(1))?;
                Ok(if count.is_some() { rows.into_value() } else { rows.into_flat().into_value() })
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
    if negative { Err(call.blame("scale", Error::new("a scale cannot be negative"))) } else { Ok(scale) }
}

/// `offset + scale * draws`, in the shape of `size`, or else of the two.
fn stretched(call: &mut Call, offset: Operand, scale: Operand, draws: Draws) -> Result<Value> {
    let shape = match size(call)? {
        Some(shape) => shape,
        None => Arithmetic::Add.apply(offset.clone(), scale.clone())?.shape().to_vec(),
    };
    let result = Arithmetic::Add.apply(Arithmetic::Multiply.apply(draw(call, &shape, draws)?, scale)?, offset)?;
    check_size(result.shape(), &shape)?;
    Ok(result.into_value())
}

/// Counts are kept as floats, which hold every whole number to a little beyond this.
const MOST_COUNTED: f64 = 1e15;

struct Parameter {
    name: &'static str,
    values: Operand,
    allows: fn(f64) -> bool,
    wanted: &'static str,
}

/// A count for each cell of `size`, or else of the parameters, drawn with that cell's parameters.
fn counts<const N: usize>(
    call: &mut Call,
    parameters: [Parameter; N],
    draw: impl Fn(&mut Random, [f64; N]) -> u64,
) -> Result<Value> {
    let mut together = parameters.iter().map(|parameter| parameter.values.clone());
    let together = together.try_fold(0.0.into(), |sum, values| Arithmetic::Add.apply(sum, values))?;
    let shape = size(call)?.unwrap_or_else(|| together.shape().to_vec());
    let mut lists = [const { Vec::new() }; N];
    for (list, Parameter { name, mut values, allows, wanted }) in lists.iter_mut().zip(parameters) {
        if !values.shape().is_empty() {
            let blank = if shape.is_empty() { 0.0.into() } else { Array::full(&shape, 0.0)?.into() };
            values = Arithmetic::Add.apply(blank, values)?;
            check_size(values.shape(), &shape)?;
        }
        *list = values.into_array().into_numbers()?.to_vec()?;
        if let Some(&bad) = list.iter().find(|&&value| !allows(value)) {
            return Err(call.blame(name, Error::new(format!("{name} must be {wanted}, not {}", float_text(bad)))));
        }
    }
    let mut cells = (0..).map(|at: usize| lists.each_ref().map(|list| list[at.min(list.len() - 1)]));
    let next = |random: &mut Random| draw(random, cells.next().expect("it has no end")) as f64;
    let drawn = call.session.random.borrow_mut().many(count(&shape)?, next)?;
    Ok(if shape.is_empty() { (drawn[0] as i64).into() } else { shaped(drawn.into(), &shape)?.into_value() })
}

fn check_size(of_parameters: &[usize], size: &[usize]) -> Result<()> {
    if of_parameters != size {
        bail!("the parameters give shape {of_parameters:?}, but size is {size:?}"; "leave size out");
    }
    Ok(())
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
