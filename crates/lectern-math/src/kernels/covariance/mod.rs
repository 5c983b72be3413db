//! Kernels as values, which add and multiply, and whose parameters a Gaussian process tunes.
//!
//! ```
//! use lectern_math::kernels::covariance::{Covariance, Parameter};
//!
//! let smooth = Covariance::constant(4.0)?.multiply(&Covariance::rbf(vec![1.0, 2.0])?)?;
//! let kernel = smooth.add(&Covariance::white(Parameter::from(0.1).fixed())?)?;
//! assert_eq!(kernel.to_string(), "2**2 * RBF(length_scale=[1, 2]) + WhiteKernel(noise_level=0.1)");
//! assert_eq!(kernel.theta().len(), 3);
//! # Ok::<(), lectern_host::Error>(())
//! ```

pub(crate) mod evidence;
mod profile;
mod program;
mod show;

use std::sync::Arc;

use ndarray::{Array1, Array2, ArrayView2};

use super::Pairwise;
use crate::{Result, bail};

/// The most kernels and operators in one kernel, so that a loop which doubles one is stopped.
const MOST_PARTS: usize = 256;

/// A kernel with parameters. It never changes, and copies share it.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance {
    form: Arc<Form>,
    parts: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// With a parameter for each of the family's [names](Family::parameter_names).
    Single(Family, Vec<Parameter>),
    Sum(Covariance, Covariance),
    Product(Covariance, Covariance),
    Power(Covariance, f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    Constant,
    White,
    Rbf,
    Matern { nu: f64 },
    RationalQuadratic,
    ExpSineSquared,
    DotProduct,
}

/// A number of a kernel's, or a length scale for each feature.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub values: Vec<f64>,
    /// The least and the most that tuning may choose: one pair, or one for each value. `None` if it is fixed.
    pub bounds: Option<Vec<[f64; 2]>>,
}

impl From<Vec<f64>> for Parameter {
    fn from(values: Vec<f64>) -> Self {
        Self { values, bounds: Some(vec![[1e-5, 1e5]]) }
    }
}

impl From<f64> for Parameter {
    fn from(value: f64) -> Self {
        vec![value].into()
    }
}

impl Parameter {
    #[must_use]
    pub fn fixed(self) -> Self {
        Self { bounds: None, ..self }
    }

    #[must_use]
    pub fn within(self, least: f64, most: f64) -> Self {
        Self { bounds: Some(vec![[least, most]]), ..self }
    }

    fn check(&self, family: Family, name: &str) -> Result<()> {
        let (kernel, count) = (family.name(), self.values.len());
        if count == 0 || (count > 1 && !matches!(family, Family::Rbf | Family::Matern { .. })) {
            bail!("{kernel}'s {name} must be one number, but has {count}";
                "only RBF and Matern take a length scale for each feature");
        }
        let may_be_zero = matches!(family, Family::Constant | Family::White | Family::DotProduct);
        let is_usable = |value: f64| value.is_finite() && (value > 0.0 || (may_be_zero && value == 0.0));
        if let Some(value) = self.values.iter().find(|&&value| !is_usable(value)) {
            let least = if may_be_zero { "zero or more" } else { "more than zero" };
            bail!("{kernel}'s {name} must be finite and {least}, not {value}");
        }
        let Some(bounds) = &self.bounds else { return Ok(()) };
        if bounds.len() != 1 && bounds.len() != count {
            bail!("{kernel}'s {name}_bounds has {} pairs, but {name} has {count} values", bounds.len();
                "give one pair, or one for each value");
        }
        match bounds.iter().find(|&&[least, most]| !(0.0 <= least && least <= most && most > 0.0 && least.is_finite()))
        {
            Some([least, most]) => bail!("{kernel}'s {name}_bounds cannot be [{least}, {most}]";
                "write the least and then the most, neither of them negative, as in [1e-2, 1e3], or \"fixed\""),
            None => Ok(()),
        }
    }
}

impl Family {
    /// As in scikit-learn.
    pub fn name(self) -> &'static str {
        match self {
            Self::Constant => "ConstantKernel",
            Self::White => "WhiteKernel",
            Self::Rbf => "RBF",
            Self::Matern { .. } => "Matern",
            Self::RationalQuadratic => "RationalQuadratic",
            Self::ExpSineSquared => "ExpSineSquared",
            Self::DotProduct => "DotProduct",
        }
    }

    /// In the order that they have in [`Covariance::theta`].
    pub fn parameter_names(self) -> &'static [&'static str] {
        match self {
            Self::Constant => &["constant_value"],
            Self::White => &["noise_level"],
            Self::Rbf | Self::Matern { .. } => &["length_scale"],
            Self::RationalQuadratic => &["alpha", "length_scale"],
            Self::ExpSineSquared => &["length_scale", "periodicity"],
            Self::DotProduct => &["sigma_0"],
        }
    }
}

/// One number that tuning may change.
pub(crate) struct Free {
    pub family: Family,
    pub name: &'static str,
    /// Which feature it is for, if the parameter has a value for each.
    pub feature: Option<usize>,
    pub value: f64,
    pub bounds: [f64; 2],
}

impl Covariance {
    pub fn new(form: Form) -> Result<Self> {
        let parts = 1 + match &form {
            Form::Single(family, parameters) => {
                let names = family.parameter_names();
                if parameters.len() != names.len() {
                    bail!("{} has {} parameters, not {}", family.name(), names.len(), parameters.len());
                }
                if let Family::Matern { nu } = *family
                    && (nu.is_nan() || nu <= 0.0)
                {
                    bail!("Matern's nu must be more than zero, not {nu}"; "0.5, 1.5, 2.5 and inf are the usual ones");
                }
                parameters.iter().zip(names).try_for_each(|(parameter, name)| parameter.check(*family, name))?;
                0
            }
            Form::Sum(left, right) | Form::Product(left, right) => left.parts + right.parts,
            Form::Power(base, exponent) if exponent.is_finite() && *exponent > 0.0 => base.parts,
            Form::Power(_, exponent) => bail!("a kernel's exponent must be finite and more than zero, not {exponent}"),
        };
        if parts > MOST_PARTS {
            bail!("a kernel may have {MOST_PARTS} parts, and this would have {parts}";
                "write a larger one as a function of two matrices");
        }
        Ok(Self { form: Arc::new(form), parts })
    }

    pub fn constant(value: impl Into<Parameter>) -> Result<Self> {
        Self::new(Form::Single(Family::Constant, vec![value.into()]))
    }

    pub fn white(noise_level: impl Into<Parameter>) -> Result<Self> {
        Self::new(Form::Single(Family::White, vec![noise_level.into()]))
    }

    pub fn rbf(length_scale: impl Into<Parameter>) -> Result<Self> {
        Self::new(Form::Single(Family::Rbf, vec![length_scale.into()]))
    }

    pub fn add(&self, other: &Self) -> Result<Self> {
        Self::new(Form::Sum(self.clone(), other.clone()))
    }

    pub fn multiply(&self, other: &Self) -> Result<Self> {
        Self::new(Form::Product(self.clone(), other.clone()))
    }

    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The kernel of every row of `x` with every row of `y`. Without `y`, that of `x` with itself, noise included.
    pub fn matrix(&self, x: ArrayView2<f64>, y: Option<ArrayView2<f64>>) -> Result<Array2<f64>> {
        self.pairs(x, y)
    }

    /// The diagonal of the matrix of `x` with itself.
    pub fn diag(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        crate::linalg::checks::finite(x, "X")?;
        self.diagonal(x)
    }

    /// The single kernels that it is made of, from left to right.
    fn singles(&self) -> Vec<(Family, &[Parameter])> {
        match self.form() {
            Form::Single(family, parameters) => vec![(*family, parameters)],
            Form::Sum(left, right) | Form::Product(left, right) => [left.singles(), right.singles()].concat(),
            Form::Power(base, _) => base.singles(),
        }
    }

    /// A copy in which `change` has had each single kernel's parameters, from left to right.
    fn changed(&self, change: &mut dyn FnMut(Family, &mut [Parameter])) -> Result<Self> {
        let mut form = self.form().clone();
        match &mut form {
            Form::Single(family, parameters) => change(*family, parameters),
            Form::Sum(left, right) | Form::Product(left, right) => {
                (*left, *right) = (left.changed(change)?, right.changed(change)?);
            }
            Form::Power(base, _) => *base = base.changed(change)?,
        }
        Self::new(form)
    }

    pub(crate) fn free(&self) -> Vec<Free> {
        let mut free = Vec::new();
        for (family, parameters) in self.singles() {
            for (Parameter { values, bounds }, name) in parameters.iter().zip(family.parameter_names()) {
                let each = values.iter().zip(bounds.iter().flatten().cycle()).enumerate();
                free.extend(each.map(|(index, (&value, &bounds))| Free {
                    family,
                    name,
                    feature: (values.len() > 1).then_some(index),
                    value,
                    bounds,
                }));
            }
        }
        free
    }

    /// The logarithms of the parameters that are not fixed.
    pub fn theta(&self) -> Vec<f64> {
        self.free().iter().map(|free| free.value.ln()).collect()
    }

    /// The bounds of [`Self::theta`].
    pub fn bounds(&self) -> Vec<[f64; 2]> {
        self.free().iter().map(|free| free.bounds.map(f64::ln)).collect()
    }

    pub fn with_theta(&self, theta: &[f64]) -> Result<Self> {
        let wanted = self.free().len();
        if theta.len() != wanted {
            bail!("theta has {} values, but this kernel has {wanted} parameters that are not fixed", theta.len());
        }
        let mut theta = theta.iter();
        self.changed(&mut |_, parameters| {
            let free = parameters.iter_mut().filter(|parameter| parameter.bounds.is_some());
            free.flat_map(|parameter| &mut parameter.values)
                .zip(&mut theta)
                .for_each(|(value, log)| *value = log.exp());
        })
    }

    /// The same kernel with every `WhiteKernel` at zero.
    pub(crate) fn without_noise(&self) -> Self {
        let quiet = self.changed(&mut |family, parameters| {
            if family == Family::White {
                parameters[0].values[0] = 0.0;
            }
        });
        quiet.expect("a noise level may be zero")
    }
}
