//! SciPy's `minimize`, `curve_fit` and `check_grad`, on a script's functions.

mod curve_fit;
mod minimize;
mod outcome;

use lectern_math::{Array, Operand};

use crate::builtins::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue};
use crate::{Error, Result, Value};

pub(in crate::builtins) const OPTIMIZE: Group = Group {
    title: "Minimising a function",
    builtins: &[
        Builtin::new(
            "minimize(fun, x0, args = (), method = (), jac = (), *, bounds = (), tol = (), callback = (), options = ())",
            "A local minimum of `fun(x)`, where `x` is a vector that starts at `x0`. The result has `x`, `fun`, `jac`, \
             `success`, `message`, `nit`, `nfev`, `hess_inv`, and `path`, whose rows are `x0` and the point after each step. \
             `jac` gives the gradient, or is `true` if `fun` gives `[value, gradient]`; without it, differences do. `bounds` has a \
             `[low, high]` for each parameter, with `()` for none. `method` is \"BFGS\" or \"L-BFGS-B\", and `options` may \
             hold `maxiter`, `gtol` and `ftol`. With no tolerance it goes on until rounding stops it. It warns if it fails.",
            "let result = minimize(|x| (1 - x[0]) ** 2 + 100 * (x[1] - x[0] ** 2) ** 2, [-1, 1]);\nround(result.x, 6)",
            minimize::minimize,
        ),
        Builtin::new(
            "curve_fit(f, xdata, ydata, p0 = (), sigma = (), absolute_sigma = false, *, bounds = (), jac = (), maxfev = ())",
            "`[p, cov]`: the parameters with which `f(xdata, a, b, …)` is nearest to `ydata` in least squares, and their \
             covariance. They start at `p0`, or at 1. `sigma` has each point's standard deviation, up to a common factor \
             unless `absolute_sigma`. `bounds` is `[lower, upper]`, each a number or a list. `jac` takes what `f` does, and \
             gives a column for each parameter. A fit that does not converge is an error.",
            "let [p, cov] = curve_fit(|x, a, b| a * exp(b * x), [0, 1, 2, 3], [2.1, 3.2, 5.5, 8.9]);\n[p, sqrt(diag(cov))]",
            curve_fit::curve_fit,
        ),
        Builtin::new(
            "check_grad(func, grad, x0, *args, epsilon = ())",
            "The length of the difference between `grad(x0)` and the slopes of `func` there: tiny beside the gradient if \
             `grad` is right. The slopes are central differences, or forward ones over `epsilon` if that is given.",
            "check_grad(|w| sum(w ** 3), |w| 3 * w ** 2, [1, 2]) < 1e-6",
            minimize::check_grad,
        ),
    ],
};

/// A vector's values, where a number serves as a vector of one.
struct Numbers(Vec<f64>);

impl FromValue for Numbers {
    fn from_value(value: Value) -> Result<Self> {
        let array = Operand::from_value(value)?.into_array().into_numbers()?;
        if !array.is_vector() {
            let error = Error::new(format!("expected a vector, not a matrix of shape {:?}", array.shape()));
            return Err(error.hint("`.ravel()` makes a vector of it, and `.reshape(…)` turns that back"));
        }
        Ok(Self(array.to_vec()?))
    }
}

fn numbers(call: &Call, name: &str) -> Result<Option<Vec<f64>>> {
    Ok(call.get::<Option<Numbers>>(name)?.map(|numbers| numbers.0))
}

fn vector(values: &[f64]) -> Value {
    Array::from(values.to_vec()).into_value()
}
