//! The kernel of a model: one of the usual ones, the caller's own, or a matrix that is already made.

use std::mem::discriminant;

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::kernels::{self, Covariance, Kernel, Pairwise};
use crate::linalg::{checks, matmul};
use crate::models::{Abilities, Data, Function, Setting, Value};
use crate::{Result, bail, memory, monitor};

#[derive(Clone, Debug)]
pub enum KernelFunction {
    Linear,
    Polynomial,
    Rbf,
    Laplacian,
    /// Such as `2 * RBF(1)`.
    Value(Covariance),
    /// `x` is the kernel matrix itself.
    Precomputed,
    /// From two matrices of points to their kernel matrix.
    Custom(Function),
}

const NAMED: [(&str, KernelFunction); 6] = [
    ("linear", KernelFunction::Linear),
    ("poly", KernelFunction::Polynomial),
    ("polynomial", KernelFunction::Polynomial),
    ("rbf", KernelFunction::Rbf),
    ("laplacian", KernelFunction::Laplacian),
    ("precomputed", KernelFunction::Precomputed),
];

impl From<Covariance> for KernelFunction {
    fn from(kernel: Covariance) -> Self {
        Self::Value(kernel)
    }
}

impl Setting for KernelFunction {
    const WANTED: &str = r#""linear", "poly", "rbf", "laplacian", "precomputed", a kernel such as RBF(1), or a function of two matrices"#;

    fn from_value(value: &Value) -> Option<Self> {
        match value {
            Value::Text(name) => NAMED.into_iter().find(|(known, _)| known == name).map(|(_, kernel)| kernel),
            Value::Function(function) => Some(Self::Custom(function.clone())),
            other => Covariance::from_value(other).map(Self::Value),
        }
    }

    fn to_value(&self) -> Value {
        match self {
            Self::Custom(function) => Value::Function(function.clone()),
            Self::Value(kernel) => kernel.to_value(),
            named => {
                let is_it = |(_, kernel): &(_, Self)| discriminant(kernel) == discriminant(named);
                NAMED.into_iter().find(is_it).expect("the others have names").0.into()
            }
        }
    }

    fn parts(&self) -> Vec<(String, Value)> {
        if let Self::Value(kernel) = self { kernel.parts() } else { Vec::new() }
    }

    fn set_part(&mut self, name: &str, value: &Value) -> Result<bool> {
        if let Self::Value(kernel) = self { kernel.set_part(name, value) } else { Ok(false) }
    }
}

impl KernelFunction {
    pub(super) fn abilities(&self) -> Abilities {
        let holds_kernel_matrix = matches!(self, Self::Custom(_) | Self::Precomputed);
        Abilities { takes_kernel_matrix: self.is_precomputed(), holds_kernel_matrix, ..Abilities::USUAL }
    }

    pub(super) fn stays_on_thread(&self) -> bool {
        matches!(self, Self::Custom(function) if function.stays_on_thread())
    }

    pub(super) fn has_gamma(&self) -> bool {
        matches!(self, Self::Polynomial | Self::Rbf | Self::Laplacian)
    }

    pub(super) fn is_precomputed(&self) -> bool {
        matches!(self, Self::Precomputed)
    }

    /// The kernel on these training points. `gamma` is by default the reciprocal of the number of features.
    pub(super) fn on(&self, points: &Data, gamma: Option<f64>, degree: f64, coef0: f64) -> Basis {
        let (given, gamma) = (gamma, gamma.unwrap_or(1.0 / points.columns() as f64));
        let kind = match self {
            Self::Linear => Kind::Usual(Kernel::Linear),
            Self::Polynomial => Kind::Usual(Kernel::Polynomial { degree, gamma, coef0 }),
            Self::Rbf => Kind::Usual(Kernel::Rbf { gamma }),
            Self::Laplacian => Kind::Usual(Kernel::Laplacian { gamma }),
            Self::Value(kernel) => {
                let smooth = kernel.without_noise();
                if smooth != *kernel {
                    monitor::warn(
                        "WhiteKernel adds nothing here, since only GaussianProcessRegressor models noise by its kernel. \
                         Leave it out; in KernelRidge, alpha does its work",
                    );
                }
                return Basis::of_value(smooth, points, given);
            }
            Self::Precomputed => Kind::Precomputed(None),
            Self::Custom(function) => Kind::Custom(function.clone()),
        };
        Basis { kind, points: points.clone() }
    }
}

#[derive(Clone)]
enum Kind {
    Usual(Kernel),
    Value(Covariance),
    /// With the columns that count, unless all do.
    Precomputed(Option<Vec<usize>>),
    Custom(Function),
}

/// A kernel and the training points that new points are compared with.
pub(crate) struct Basis {
    kind: Kind,
    pub points: Data,
}

fn call(function: &Function, a: ArrayView2<f64>, b: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut matrix = kernels::allocate(a.nrows(), b.nrows())?;
    let result = function.call(vec![a.to_owned().into(), b.to_owned().into()])?;
    match result {
        Value::Array(array) if array.shape() == matrix.shape() => matrix.assign(&array.into_numbers()?.as_matrix()?),
        other => bail!("the kernel was given {} and {} points, but gave {other}", a.nrows(), b.nrows();
            "it must give a matrix with a row for each row of A and a column for each row of B, as |A, B| A @ B.T does"),
    }
    checks::finite(matrix.view(), "the kernel matrix")?;
    Ok(matrix)
}

impl Basis {
    /// With its noise, if it has any.
    pub(super) fn of_value(kernel: Covariance, points: &Data, unused_gamma: Option<f64>) -> Self {
        if unused_gamma.is_some() {
            monitor::warn(
                "gamma does nothing, because it is for a kernel that is given by name. Set this one's length_scale",
            );
        }
        Self { kind: Kind::Value(kernel), points: points.clone() }
    }

    pub fn usual(&self) -> Option<Kernel> {
        if let Kind::Usual(kernel) = self.kind { Some(kernel) } else { None }
    }

    pub fn value(&self) -> Option<&Covariance> {
        if let Kind::Value(kernel) = &self.kind { Some(kernel) } else { None }
    }

    pub fn formula(&self) -> Option<&dyn Pairwise> {
        match &self.kind {
            Kind::Usual(kernel) => Some(kernel),
            Kind::Value(kernel) => Some(kernel),
            Kind::Precomputed(_) | Kind::Custom(_) => None,
        }
    }

    /// The same kernel on some of the training points.
    pub fn subset(&self, rows: &[usize]) -> Result<Self> {
        Ok(match self.kind {
            Kind::Precomputed(_) => {
                Self { kind: Kind::Precomputed(Some(rows.to_vec())), points: Array2::zeros((0, 0)).into() }
            }
            _ => Self { kind: self.kind.clone(), points: self.points.take_rows(rows)? },
        })
    }

    /// Symmetry is judged by every `step`th point, for a fit that would not otherwise read the whole matrix.
    pub fn check_precomputed(&self, step: usize) -> Result<()> {
        let repair = "fit takes the kernel of the training points with themselves";
        checks::square(self.points.view(), "a precomputed kernel", repair)?;
        check_symmetry(self.points.view().slice(s![..;step, ..;step]))
    }

    /// The training points' kernel matrix. If `whole` is false, only its upper triangle counts.
    pub fn matrix(&self, whole: bool) -> Result<Array2<f64>> {
        let points = self.points.view();
        if let Some(kernel) = self.formula() {
            let matrix = if whole { kernel.pairs(points, None)? } else { kernel.upper_triangle(points)? };
            if !matches!(self.usual(), Some(Kernel::Rbf { .. } | Kernel::Laplacian { .. })) {
                checks::finite(matrix.view(), "the kernel matrix").map_err(|error| {
                    error.hint("scale the features with StandardScaler, and use a low, whole degree")
                })?;
            }
            return Ok(matrix);
        }
        if let Kind::Custom(function) = &self.kind {
            let matrix = call(function, points, points)?;
            return check_symmetry(matrix.view()).map(|()| matrix);
        }
        self.check_precomputed(1)?;
        self.cross(points)
    }

    /// The kernel matrix of `x` with the training points.
    pub fn cross(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        match &self.kind {
            Kind::Usual(kernel) => kernel.pairs(x, Some(self.points.view())),
            Kind::Value(kernel) => kernel.pairs(x, Some(self.points.view())),
            Kind::Custom(function) => call(function, x, self.points.view()),
            Kind::Precomputed(None) => {
                let mut copy = kernels::allocate(x.nrows(), x.ncols())?;
                copy.assign(&x);
                Ok(copy)
            }
            Kind::Precomputed(Some(columns)) => {
                let mut copy = kernels::allocate(x.nrows(), columns.len())?;
                copy.indexed_iter_mut().for_each(|((row, at), value)| *value = x[[row, columns[at]]]);
                Ok(copy)
            }
        }
    }

    /// The kernel matrix of new points with themselves.
    pub fn among(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        match (self.formula(), &self.kind) {
            (Some(kernel), _) => kernel.pairs(x, None),
            (None, Kind::Custom(function)) => call(function, x, x),
            (None, _) => {
                bail!("a precomputed kernel does not say how new points vary"; "give the kernel as a function")
            }
        }
    }

    pub fn diagonal(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        self.formula().map_or_else(|| Ok(self.among(x)?.diag().to_owned()), |kernel| kernel.diagonal(x))
    }

    /// Stacks what `each` makes of blocks of the rows of `x`. Their kernel matrices are small enough to keep.
    pub fn by_blocks(
        &self,
        x: ArrayView2<f64>,
        width: usize,
        each: impl Fn(ArrayView2<f64>) -> Result<Array2<f64>>,
    ) -> Result<Array2<f64>> {
        let height = ((1 << 21) / self.points.rows().max(1)).clamp(256, 2048);
        let mut result = memory::zeros(x.nrows(), width, "the result")?;
        for (index, block) in x.axis_chunks_iter(Axis(0), height).enumerate() {
            let end = index * height + block.nrows();
            result.slice_mut(s![index * height..end, ..]).assign(&each(block)?);
            monitor::progress("predicting", end, x.nrows())?;
        }
        Ok(result)
    }

    /// The kernel matrix of `x` with the training points, times `coef`.
    pub fn times(&self, x: ArrayView2<f64>, coef: ArrayView2<f64>) -> Result<Array2<f64>> {
        match (&self.kind, self.formula()) {
            _ if coef.is_empty() => memory::zeros(x.nrows(), coef.ncols(), "the result"),
            (Kind::Usual(Kernel::Linear), _) => matmul(x, matmul(self.points.view().t(), coef)?.view()),
            (Kind::Precomputed(None), _) => matmul(x, coef),
            (_, Some(kernel)) => kernel.times(x, self.points.view(), coef),
            (_, None) => self.by_blocks(x, coef.ncols(), |block| matmul(self.cross(block)?.view(), coef)),
        }
    }
}

fn check_symmetry(matrix: ArrayView2<f64>) -> Result<()> {
    checks::symmetric(matrix, "the kernel matrix").map_err(|error| error.hint("a kernel has k(a, b) = k(b, a)"))
}
