use lectern_math::linalg::{self, Norm};
use lectern_math::models::Data;
use lectern_math::{Array, Operand, least_squares};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Value, expected};
use crate::{Error, Result, bail};

pub(super) const LINEAR_ALGEBRA: Group = Group {
    title: "Linear algebra",
    builtins: &[
        Builtin::new(
            "dot(a, b)",
            "The product `a @ b`: a number for two vectors. A number multiplies each element.",
            "dot([1, 2, 3], [4, 5, 6])",
            |call| {
                use lectern_math::array::{Arithmetic, Binary};
                let (a, b): (Operand, Operand) = (call.take("a")?, call.take("b")?);
                let has_number = a.shape().is_empty() || b.shape().is_empty();
                let product = if has_number { Binary::Arithmetic(Arithmetic::Multiply) } else { Binary::Product };
                Ok(product.apply(a, b)?.into_value())
            },
        ),
        Builtin::new(
            "outer(a, b)",
            "The matrix of every element of `a` times every element of `b`.",
            "outer([1, 2], [1, 10, 100])",
            |call| {
                let mut vector = |name| {
                    Ok::<_, crate::Error>(call.take::<super::arrays::Sequence>(name)?.0.into_numbers()?.ravel()?)
                };
                let (a, b) = (vector("a")?, vector("b")?);
                Ok(linalg::outer(a.as_vector()?, b.as_vector()?)?.into_value())
            },
        ),
        Builtin::new("trace(A)", "The sum of the diagonal.", "trace([[1, 2], [3, 4]])", |call| {
            on_matrix(call, |a| Ok(linalg::trace(a)))
        }),
        Builtin::new(
            "norm(x, ord = (), axis = (), keepdims = false)",
            "The length of a vector or the Frobenius norm of a matrix; with `axis`, of each column (0) or row (1). \
             `ord` is any power for vectors, and 1, 2, `inf`, their negatives, \"fro\" or \"nuc\" for a matrix.",
            "[norm([3, 4]), norm([3, 4], 1), norm([[3, 4], [6, 8]], axis = 1)]",
            norm,
        ),
        Builtin::new("det(A)", "The determinant.", "det([[1, 2], [3, 4]])", |call| on_matrix(call, linalg::det)),
        Builtin::new(
            "inv(A)",
            "The inverse. It refuses a singular matrix, and warns when more than 10 digits may be lost.",
            "inv([[2, 0], [1, 4]])",
            |call| on_matrix(call, linalg::inv),
        ),
        Builtin::new(
            "pinv(A, rcond = ())",
            "The pseudo-inverse. Singular values up to `rcond` times the largest count as zero: by default, those that \
             are only rounding.",
            "pinv([[1, 1], [1, 1]])",
            |call| {
                let cutoff = tolerance(call, "rcond")?;
                on_matrix(call, |a| linalg::pinv(a, cutoff))
            },
        ),
        Builtin::new(
            "solve(A, b)",
            "The `x` with `A @ x == b`, for a vector or matrix `b`. It refuses and warns as `inv` does.",
            "solve([[2, 1], [1, 3]], [3, 5])",
            |call| {
                let (a, b) = (matrix(call, "A")?, numbers(call, "b")?);
                Ok(Data::shaped(linalg::solve(a.as_matrix()?, b.as_matrix()?)?, b.is_vector()).into_value())
            },
        ),
        Builtin::new(
            "lstsq(X, y)",
            "The coefficients `w` that minimise ‖X w − y‖², exact to rounding. If many do, it gives the shortest.",
            "lstsq([[1, 0], [1, 1], [1, 2]], [1, 3, 5])",
            |call| {
                let (x, y): (Data, Data) = (call.take("X")?, call.take("y")?);
                Ok(Data::shaped(least_squares::lstsq_named(x.view(), y.view(), x.names())?, y.is_vector()).into_value())
            },
        ),
        Builtin::new(
            "cholesky(A)",
            "The lower triangle `L` with `L @ L.T == A`, for a symmetric, positive definite matrix.",
            "cholesky([[4, 2], [2, 10]])",
            |call| on_matrix(call, linalg::cholesky),
        ),
        Builtin::new(
            "qr(A)",
            "`[Q, R]`, where `Q` has orthonormal columns, `R` is upper triangular, and `Q @ R == A`.",
            "let [Q, R] = qr([[3, 1], [4, 2], [0, 2]]);\nR",
            |call| on_matrix(call, linalg::qr),
        ),
        Builtin::new(
            "svd(A, full_matrices = false, compute_uv = true)",
            "The thin singular value decomposition `[U, s, Vt]`, with `s` descending and `(U * s) @ Vt == A`. \
             With `compute_uv = false`, only `s`.",
            "let [U, s, Vt] = svd([[3, 0], [0, 4], [0, 0]]);\ns",
            |call| {
                if call.get("full_matrices")? {
                    let error = Error::new("svd is always thin").hint("leave out `full_matrices`");
                    return Err(call.blame("full_matrices", error));
                }
                if !call.get::<bool>("compute_uv")? {
                    return on_matrix(call, linalg::singular_values);
                }
                on_matrix(call, |a| {
                    linalg::svd(a).map(|(u, s, vt)| vec![u.into_value(), s.into_value(), vt.into_value()])
                })
            },
        ),
        Builtin::new(
            "eigh(A)",
            "`[values, vectors]` of a symmetric matrix: the eigenvalues ascending, and the eigenvectors as columns.",
            "let [values, vectors] = eigh([[2, 1], [1, 2]]);\nvalues",
            |call| on_matrix(call, linalg::eigh),
        ),
        Builtin::new(
            "eigvalsh(A)",
            "The eigenvalues of a symmetric matrix, ascending.",
            "eigvalsh([[2, 1], [1, 2]])",
            |call| on_matrix(call, linalg::eigvalsh),
        ),
        Builtin::new(
            "matrix_rank(A, tol = ())",
            "The number of singular values above `tol`: by default, of those that are more than rounding.",
            "matrix_rank([[1, 2], [2, 4]])",
            |call| {
                let tolerance = tolerance(call, "tol")?;
                Ok(linalg::matrix_rank(numbers(call, "A")?.as_matrix()?, tolerance)?.into_value())
            },
        ),
        Builtin::new(
            "cond(A, p = 2)",
            "The condition number: by default the largest singular value over the least. `p` is `norm`'s `ord`.",
            "cond([[1, 0], [0, 1e-3]])",
            |call| {
                let norm = call.get("p")?;
                on_matrix(call, |a| linalg::cond(a, norm))
            },
        ),
    ],
};

fn numbers(call: &mut Call, name: &str) -> Result<Array> {
    Ok(call.take::<Array>(name)?.into_numbers()?)
}

fn matrix(call: &mut Call, name: &str) -> Result<Array> {
    let array = numbers(call, name)?;
    if array.is_vector() {
        let error = Error::new(format!("{} needs a matrix, not a vector of length {}", call.name(), array.len()));
        return Err(call.blame(name, error.hint("make it a column with `x[:, newaxis]`, or a diagonal with `diag(x)`")));
    }
    Ok(array)
}

fn on_matrix<T: IntoValue>(
    call: &mut Call,
    work: impl FnOnce(ArrayView2<f64>) -> lectern_host::Result<T>,
) -> Result<Value> {
    let a = matrix(call, "A")?;
    Ok(work(a.as_matrix()?).map_err(|error| call.blame("A", error))?.into_value())
}

fn tolerance(call: &Call, name: &str) -> Result<Option<f64>> {
    match call.get::<Option<f64>>(name)? {
        Some(value) if value.is_nan() || value < 0.0 => Err(call.blame(name, expected("zero or more", &value.into()))),
        value => Ok(value),
    }
}

impl FromValue for Norm {
    fn from_value(value: Value) -> Result<Self> {
        match (String::from_value(value.clone()).as_deref(), f64::from_value(value.clone())) {
            (Ok("fro"), _) => Ok(Self::Frobenius),
            (Ok("nuc"), _) => Ok(Self::Nuclear),
            (_, Ok(power)) if !power.is_nan() => Ok(Self::Power(power)),
            _ => Err(expected("a number, \"fro\" or \"nuc\"", &value)),
        }
    }
}

fn norm(call: &mut Call) -> Result<Value> {
    let x = call.take::<Operand>("x")?.into_array().into_numbers()?;
    let (order, axis, keep): (Option<Norm>, Option<i64>, bool) =
        (call.get("ord")?, call.get("axis")?, call.get("keepdims")?);
    let values = x.as_matrix()?;
    if axis.is_none() && !x.is_vector() {
        let norm = linalg::matrix_norm(values, order.unwrap_or(Norm::Frobenius))?;
        return Ok(if keep { Array2::from_elem((1, 1), norm).into_value() } else { norm.into() });
    }
    let Norm::Power(power) = order.unwrap_or(Norm::Power(2.0)) else {
        bail!("\"fro\" and \"nuc\" are norms of a whole matrix"; "for vectors, `ord` is a number");
    };
    let axis = match (axis.unwrap_or(0), x.is_vector()) {
        (0, _) | (-1, true) | (-2, false) => Axis(0),
        (1 | -1, false) => Axis(1),
        (axis, _) => return Err(call.blame("axis", Error::new(format!("a {} has no axis {axis}", x.kind())))),
    };
    let norms: Array1<f64> = linalg::vector_norms(values, axis, power)?;
    Ok(match (x.is_vector(), keep) {
        (true, false) => norms[0].into(),
        (false, true) => norms.insert_axis(axis).into_value(),
        _ => norms.into_value(),
    })
}
