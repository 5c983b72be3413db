//! SciPy's distributions, on numbers and arrays. Their parameters may be arrays too.

use std::fmt;

use ndarray::{Array2, ArrayView2};

use super::Law;
use super::special::{LN_ROOT_TAU, normal_cdf};
use crate::array::Arithmetic;
use crate::random::Random;
use crate::scalar::float_text;
use crate::simd::vectorize;
use crate::{Array, Operand, Result, bail, memory, monitor, parallel};

/// The work between two looks at Ctrl-C, in additions.
const TASK: usize = 200_000;
/// Counts above this are no longer all floats.
const MOST_COUNT: f64 = 9e15;
/// The most counts whose results are worked out once, ahead of the points.
const MOST_LISTED: usize = 512;
/// With fewer degrees of freedom, one tail is nearly all, and rounding takes the digits of the other.
const FEWEST_DEGREES: f64 = 1e-3;
/// With more degrees of freedom, Student's distribution is the normal one to the last digit.
const AS_NORMAL: f64 = 1e25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Normal,
    T,
    F,
    ChiSquared,
    Binomial,
    Poisson,
}

/// A law, its place and its scale.
type Member = (Law, f64, f64);

/// What is asked of a distribution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Or a count's chance.
    Density,
    LnDensity,
    Cdf,
    Sf,
    Ppf,
    Isf,
    /// These ignore the point.
    Mean,
    Variance,
    Deviation,
}

impl Family {
    pub const ALL: [Self; 6] = [Self::Normal, Self::T, Self::F, Self::ChiSquared, Self::Binomial, Self::Poisson];

    pub fn name(self) -> &'static str {
        ["norm", "t", "f", "chi2", "binom", "poisson"][self as usize]
    }

    pub fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Normal => &["loc", "scale"],
            Self::T | Self::ChiSquared => &["df", "loc", "scale"],
            Self::F => &["dfn", "dfd", "loc", "scale"],
            Self::Binomial => &["n", "p", "loc"],
            Self::Poisson => &["mu", "loc"],
        }
    }

    pub fn is_discrete(self) -> bool {
        matches!(self, Self::Binomial | Self::Poisson)
    }

    /// Fails unless every one of `values` can be the parameter `name`.
    pub fn check(self, name: &str, values: &Operand) -> Result<()> {
        let (rule, wanted): (fn(f64) -> bool, _) = match name {
            "loc" => (f64::is_finite, "a finite number"),
            "n" => (|n| (0.0..=MOST_COUNT).contains(&n) && n.fract() == 0.0, "a whole number from 0 to 9e15"),
            "p" => (|p| (0.0..=1.0).contains(&p), "from 0 to 1"),
            "mu" => (|mean| (0.0..=MOST_COUNT).contains(&mean), "from 0 to 9e15"),
            "scale" => (|scale| scale > 0.0 && scale.is_finite(), "positive and finite"),
            _ if self == Self::T => (|df| df >= FEWEST_DEGREES, "positive, from 0.001 up"),
            _ => (|df| (FEWEST_DEGREES..=1e100).contains(&df), "positive, from 0.001 to 1e100"),
        };
        match grid(&numbers(values)?).iter().find(|&&value| !rule(value)) {
            Some(&bad) => bail!("{}'s {name} must be {wanted}, not {}", self.name(), float_text(bad)),
            None => Ok(()),
        }
    }

    fn member(self, parameter: impl Fn(usize) -> f64) -> Member {
        let (law, shapes) = match self {
            Self::Normal => (Law::Normal, 0),
            Self::T => (if parameter(0) > AS_NORMAL { Law::Normal } else { Law::T(parameter(0)) }, 1),
            Self::F => (Law::F(parameter(0), parameter(1)), 2),
            Self::ChiSquared => (Law::ChiSquared(parameter(0)), 1),
            Self::Binomial => (Law::Binomial(parameter(0), parameter(1)), 2),
            Self::Poisson => (Law::Poisson(parameter(0)), 1),
        };
        (law, parameter(shapes), if self.is_discrete() { 1.0 } else { parameter(shapes + 1) })
    }
}

#[derive(Clone, Debug)]
pub struct Distribution {
    family: Family,
    parameters: Vec<Operand>,
    /// Has the shape that the parameters broadcast to.
    whole: Operand,
}

impl Distribution {
    /// There is a value for each of [`Family::parameters`].
    pub fn new(family: Family, parameters: &[Operand]) -> Result<Self> {
        if parameters.len() != family.parameters().len() {
            bail!("{} takes {}", family.name(), family.parameters().join(", "));
        }
        family.parameters().iter().zip(parameters).try_for_each(|(name, values)| family.check(name, values))?;
        let parameters = parameters.iter().map(numbers).collect::<Result<Vec<_>>>()?;
        let whole = parameters.iter().try_fold(0.0.into(), joined)?;
        Ok(Self { family, parameters, whole })
    }

    pub fn family(&self) -> Family {
        self.family
    }

    pub fn measure(&self, measure: Measure, at: &Operand) -> Result<Operand> {
        let at = numbers(at)?;
        let takes_chances = matches!(measure, Measure::Ppf | Measure::Isf);
        if takes_chances
            && let Some(&bad) = grid(&at).iter().find(|chance| !chance.is_nan() && !(0.0..=1.0).contains(*chance))
        {
            bail!("a probability lies between 0 and 1, not at {}", float_text(bad); "for 95%, write 0.95");
        }
        let shape = joined(self.whole.clone(), &at)?.shape().to_vec();
        let mut values = blank(&shape)?;
        values.assign(&grid(&at));
        let (width, member) = (values.ncols(), self.members());
        let only = self.whole.shape().is_empty().then(|| member([0, 0]));
        // Many counts are mostly the same few.
        let repeats = only.is_some() && self.family.is_discrete() && !takes_chances;
        let counts = 0..if repeats { (values.len() / 16).min(MOST_LISTED) } else { 0 };
        let listed: Vec<_> = counts.map(|count| measure.of(&member([0, 0]), count as f64)).collect();
        let cost = if self.family == Family::Normal { 50 } else { 500 };
        let (work, lot) = (values.len().saturating_mul(cost), TASK / cost);
        let lots = values.as_slice_mut().expect("it is new").chunks_mut(lot).enumerate();
        parallel::try_for_each(work, lots, |(index, values)| match &only {
            Some(only) => measure.replace_each(only, &listed, values),
            None => {
                (index * lot..).zip(values).for_each(|(at, x)| *x = measure.of(&member([at / width, at % width]), *x))
            }
        })?;
        shaped(values, &shape)
    }

    /// Random values in the shape `size`, or else one for each set of parameters.
    pub fn draw(&self, size: Option<&[usize]>, random: &mut Random) -> Result<Operand> {
        let (own, shape) = (self.whole.shape(), size.unwrap_or(self.whole.shape()));
        let mut values = blank(shape)?;
        if own.len() > shape.len() || grid(&self.whole).broadcast(values.dim()).is_none() {
            bail!("the parameters have shape {own:?}, but size is {shape:?}"; "leave size out");
        }
        let (member, interrupt) = (self.members(), monitor::interrupt());
        for (place, value) in values.indexed_iter_mut() {
            interrupt.check()?;
            let (law, loc, scale) = member(place.into());
            *value = law.draw(random) * scale + loc;
        }
        shaped(values, shape)
    }

    /// The law at each place of any grid that the parameters broadcast to.
    fn members(&self) -> impl Fn([usize; 2]) -> Member + Sync {
        let grids: Vec<_> = self.parameters.iter().map(grid).collect();
        let only = self.whole.shape().is_empty().then(|| self.family.member(|index| grids[index][[0, 0]]));
        move |[row, column]| {
            let at = |grid: &ArrayView2<f64>| grid[[row.min(grid.nrows() - 1), column.min(grid.ncols() - 1)]];
            only.unwrap_or_else(|| self.family.member(|index| at(&grids[index])))
        }
    }
}

impl Measure {
    /// Replaces each point by its result. Those of the counts from 0 may be `listed`.
    fn replace_each(self, member: &Member, listed: &[f64], points: &mut [f64]) {
        if let (&(Law::Normal, loc, scale), Self::Density | Self::Cdf | Self::Sf, [_, _, ..]) = (member, self, &points)
        {
            let signed = if self == Self::Sf { -scale } else { scale };
            return vectorize(
                #[inline(always)]
                |math| {
                    for x in points {
                        let z = (*x - loc) / signed;
                        *x = match self {
                            Self::Density => math.exp(-0.5 * z * z - LN_ROOT_TAU) / scale,
                            _ => normal_cdf(
                                math,
                                z,
                                #[inline(always)]
                                |power| math.exp(power),
                            ),
                        };
                    }
                },
            );
        }
        for x in points {
            *x = match listed.get(*x as u32 as usize) {
                Some(&known) if f64::from(*x as u32) == *x => known,
                _ => self.of(member, *x),
            };
        }
    }

    fn of(self, &(law, loc, scale): &Member, x: f64) -> f64 {
        let standard = (x - loc) / scale;
        match self {
            Self::Density => law.ln_density(standard).exp() / scale,
            Self::LnDensity => law.ln_density(standard) - scale.ln(),
            Self::Cdf => law.cdf(standard),
            Self::Sf => law.sf(standard),
            Self::Ppf => law.ppf(x) * scale + loc,
            Self::Isf => law.isf(x) * scale + loc,
            Self::Mean => law.mean() * scale + loc,
            Self::Variance => law.variance() * scale * scale,
            Self::Deviation => law.variance().sqrt() * scale,
        }
    }
}

/// As it is written, without the parameters that have their defaults.
impl fmt::Display for Distribution {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let written = self.family.parameters().iter().zip(&self.parameters).filter_map(|pair| match pair {
            (&"loc", Operand::Number(0.0)) | (&"scale", Operand::Number(1.0)) => None,
            (name, Operand::Number(value)) => Some(format!("{name} = {}", float_text(*value).trim_end_matches(".0"))),
            (name, values) => Some(format!("{name} = an array of shape {:?}", values.shape())),
        });
        write!(f, "{}({})", self.family.name(), written.collect::<Vec<_>>().join(", "))
    }
}

fn numbers(operand: &Operand) -> Result<Operand> {
    Ok(match operand {
        Operand::Number(number) => (*number).into(),
        Operand::Bool(truth) => f64::from(*truth).into(),
        Operand::Array(array) => array.clone().into_numbers()?.into(),
    })
}

/// What [`numbers`] gave, with a vector as one row.
fn grid(operand: &Operand) -> ArrayView2<'_, f64> {
    match operand {
        Operand::Number(number) => ArrayView2::from_shape((1, 1), std::slice::from_ref(number)).ok(),
        Operand::Array(array) => array.numbers(),
        Operand::Bool(_) => None,
    }
    .expect("masks were converted")
}

/// Something of the shape that the two broadcast to.
fn joined(a: Operand, b: &Operand) -> Result<Operand> {
    match (a.shape(), b.shape()) {
        ([], _) => Ok(b.clone()),
        (first, second) if second.is_empty() || first == second => Ok(a),
        _ => Arithmetic::Add.apply(a, b.clone()),
    }
}

fn blank(shape: &[usize]) -> Result<Array2<f64>> {
    match *shape {
        [] => Ok(Array2::zeros((1, 1))),
        [length] => memory::zeros(1, length, "a vector"),
        [rows, columns] => memory::zeros(rows, columns, "a matrix"),
        _ => bail!("an array has one or two dimensions, not {}", shape.len()),
    }
}

fn shaped(values: Array2<f64>, shape: &[usize]) -> Result<Operand> {
    Ok(match shape {
        [] => values[[0, 0]].into(),
        [_] => Array::from(values).ravel()?.into(),
        _ => Array::from(values).into(),
    })
}
