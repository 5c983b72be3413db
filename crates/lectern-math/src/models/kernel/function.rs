//! The kernel of a model: one of the usual ones, the caller's own, or a matrix that is already made.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use crate::kernels::{self, Kernel};
use crate::linalg::{checks, matmul};
use crate::models::{Data, Function, Value, setting};
use crate::{Result, bail, memory, monitor};

#[derive(Clone, Debug)]
pub enum KernelFunction {
    Linear,
    Polynomial,
    Rbf,
    Laplacian,
    /// `x` is the kernel matrix itself.
    Precomputed,
    /// From two matrices of points to their kernel matrix.
    Custom(Function),
}

setting!(KernelFunction, r#""linear", "poly", "rbf", "laplacian", "precomputed" or a function of two matrices"#, {
    Value::Text(name) => Self::named(name)?,
    Value::Function(function) => Self::Custom(function.clone()),
}, |kernel| match kernel {
    Self::Custom(function) => Value::Function(function.clone()),
    named => named.name().into(),
});

impl KernelFunction {
    pub(super) fn named(name: &str) -> Option<Self> {
        let all = [Self::Linear, Self::Polynomial, Self::Rbf, Self::Laplacian, Self::Precomputed];
        all.into_iter().find(|kernel| kernel.name() == if name == "polynomial" { "poly" } else { name })
    }

    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Linear => "linear",
            Self::Polynomial => "poly",
            Self::Rbf => "rbf",
            Self::Laplacian => "laplacian",
            Self::Precomputed => "precomputed",
            Self::Custom(_) => "custom",
        }
    }

    pub(super) fn is_precomputed(&self) -> bool {
        matches!(self, Self::Precomputed)
    }

    /// The kernel on these training points. `gamma` is by default the reciprocal of the number of features.
    pub(super) fn on(&self, points: &Data, gamma: Option<f64>, degree: f64, coef0: f64) -> Basis {
        let gamma = gamma.unwrap_or(1.0 / points.columns() as f64);
        let kind = match self {
            Self::Linear => Kind::Usual(Kernel::Linear),
            Self::Polynomial => Kind::Usual(Kernel::Polynomial { degree, gamma, coef0 }),
            Self::Rbf => Kind::Usual(Kernel::Rbf { gamma }),
            Self::Laplacian => Kind::Usual(Kernel::Laplacian { gamma }),
            Self::Precomputed => Kind::Precomputed,
            Self::Custom(function) => Kind::Custom(function.clone()),
        };
        Basis { kind, points: points.clone() }
    }
}

enum Kind {
    Usual(Kernel),
    Precomputed,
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
    pub fn usual(&self) -> Option<Kernel> {
        if let Kind::Usual(kernel) = self.kind { Some(kernel) } else { None }
    }

    /// The training points' kernel matrix. If `whole` is false, only its upper triangle counts.
    pub fn matrix(&self, whole: bool) -> Result<Array2<f64>> {
        let points = self.points.view();
        let matrix = match &self.kind {
            Kind::Usual(kernel) => {
                let matrix = if whole { kernel.matrix(points, None)? } else { kernel.upper_triangle(points)? };
                if matches!(kernel, Kernel::Linear | Kernel::Polynomial { .. }) {
                    checks::finite(matrix.view(), "the kernel matrix").map_err(|error| {
                        error.hint("scale the features with StandardScaler, and use a low, whole degree")
                    })?;
                }
                return Ok(matrix);
            }
            Kind::Custom(function) => call(function, points, points)?,
            Kind::Precomputed => {
                checks::square(
                    points,
                    "a precomputed kernel",
                    "fit takes the kernel of the training points with themselves",
                )?;
                let mut copy = kernels::allocate(points.nrows(), points.nrows())?;
                copy.assign(&points);
                copy
            }
        };
        checks::symmetric(matrix.view(), "the kernel matrix")
            .map_err(|error| error.hint("a kernel has k(a, b) = k(b, a)"))?;
        Ok(matrix)
    }

    /// The kernel matrix of `x` with the training points.
    pub fn cross(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        match &self.kind {
            Kind::Usual(kernel) => kernel.matrix(x, Some(self.points.view())),
            Kind::Custom(function) => call(function, x, self.points.view()),
            Kind::Precomputed => Ok(x.to_owned()),
        }
    }

    /// The kernel matrix of new points with themselves.
    pub fn among(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        match &self.kind {
            Kind::Usual(kernel) => kernel.matrix(x, None),
            Kind::Custom(function) => call(function, x, x),
            Kind::Precomputed => {
                bail!("a precomputed kernel does not say how new points vary"; "give the kernel as a function")
            }
        }
    }

    pub fn diagonal(&self, x: ArrayView2<f64>) -> Result<Array1<f64>> {
        self.usual().map_or_else(|| Ok(self.among(x)?.diag().to_owned()), |kernel| Ok(kernel.diagonal(x)))
    }

    /// Stacks what `each` makes of blocks of the rows of `x`. Their kernel matrices are small enough to keep.
    pub fn by_blocks(
        &self,
        x: ArrayView2<f64>,
        width: usize,
        each: impl Fn(ArrayView2<f64>) -> Result<Array2<f64>>,
    ) -> Result<Array2<f64>> {
        let height = ((1 << 21) / self.points.rows()).clamp(256, 2048);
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
        match self.kind {
            Kind::Usual(Kernel::Linear) => matmul(x, matmul(self.points.view().t(), coef)?.view()),
            Kind::Usual(kernel) => kernel.times(x, self.points.view(), coef),
            Kind::Precomputed => matmul(x, coef),
            Kind::Custom(_) => self.by_blocks(x, coef.ncols(), |block| matmul(self.cross(block)?.view(), coef)),
        }
    }
}
