use lectern_math::models::Data;
use lectern_math::solvers::{self, GradientDescent, History, Limits, Sgd};
use lectern_math::{Operand, least_squares};
use ndarray::Array1;

use super::convert::{map, sample, setting, shuffle, vector};
use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected};

pub(crate) const SOLVERS: Group = Group {
    title: "Solvers",
    builtins: &[
        Builtin::new(
            "gradient_descent(X, y, step = (), iterations = (), tol = (), start = ())",
            "Repeats `w -= step * (P @ w - q)` from zero, with `P = X.T @ X` and `q = X.T @ y`. It returns a map of `w`, \
             `loss` (‖Xw − y‖² after each step), `score` (R²), `converged` and `step`. The default step is half the \
             largest stable one. It stops when the gradient is `tol` (1e-8) of `q`, and `w` is within `sqrt(tol)` of its \
             own length from a solution; given only `iterations`, it takes exactly that many steps.",
            "let fit = gradient_descent([[1, 0], [1, 1], [1, 2]], [1, 3, 5]);\n[fit.w, fit.converged]",
            |call| {
                let (step, iterations, tol) = (call.get("step")?, call.get("iterations")?, call.get("tol")?);
                let solver = GradientDescent { step, iterations, tol, start: call.take("start")? };
                Ok(history(solver.run(&sample(call)?)?))
            },
        ),
        Builtin::new(
            "sgd(X, y, step = (), *, batch_size = 32, epochs = 100, decay = 0, tol = (), start = (), shuffle = true, \
             random_state = ())",
            "Minibatch gradient descent on ‖Xw − y‖². A step means what it does in `gradient_descent`, and is divided by \
             `1 + decay * epoch`; by default it falls evenly from a stable size to zero. It returns the same map, with \
             an entry of `loss` and `score` for each epoch.",
            "seed(0);\nlet X = randn(200, 2);\nsgd(X, X @ [2, -1] + 0.1 * randn(200), batch_size = 10).w",
            |call| {
                let solver = Sgd {
                    step: call.get("step")?,
                    batch_size: call.get("batch_size")?,
                    epochs: call.get("epochs")?,
                    decay: call.get("decay")?,
                    tol: call.get("tol")?,
                    start: call.take("start")?,
                    shuffle: shuffle(call)?,
                };
                Ok(history(solver.run(&sample(call)?)?))
            },
        ),
        Builtin::new(
            "lasso_path(X, y, *, eps = 0.001, alphas = 100, max_iter = 10000, tol = 1e-10, positive = false)",
            "`[alphas, coefs, dual_gaps]`: the minimiser of ‖y − Xw‖² / (2n) + alpha ‖w‖₁ for each alpha, as the columns \
             of `coefs`. There is no intercept, so centre the data. `alphas` is a list, or a count that runs from the \
             least alpha that zeroes every coefficient down to `eps` times that.",
            "let [alphas, coefs, gaps] = lasso_path([[1, 0], [0, 1], [1, 1]], [3, 1, 4], alphas = 3);\ncoefs",
            |call| {
                let limits =
                    Limits { max_iter: call.get("max_iter")?, tol: call.get("tol")?, positive: call.get("positive")? };
                let path = solvers::lasso_path(&sample(call)?, &setting(call, "alphas")?, call.get("eps")?, limits)?;
                Ok(vec![path.alphas.into_value(), path.coefs.into_value(), path.dual_gaps.into_value()].into_value())
            },
        ),
        Builtin::new(
            "polyfit(x, y, deg, *, w = ())",
            "The coefficients of the least-squares polynomial, highest power first, exact to rounding. `w` multiplies the \
             residuals before they are squared.",
            "polyfit([0, 1, 2, 3], [1, 2, 5, 10], 2)",
            |call| {
                let (x, y, weights) = (required_vector(call, "x")?, call.take::<Data>("y")?, vector(call, "w")?);
                let weights = weights.map(|weights| weights.pow2());
                let coef =
                    least_squares::polyfit(x.view(), y.view(), call.get("deg")?, weights.as_ref().map(|w| w.view()))?;
                Ok(Data::shaped(coef, y.is_vector()).into_value())
            },
        ),
        Builtin::new(
            "polyval(p, x)",
            "The polynomial with coefficients `p`, highest power first, at a number or at each element of an array.",
            "polyval([1, 0, 1], [0, 1, 2])",
            |call| {
                let (coef, x) = (required_vector(call, "p")?, call.take::<Operand>("x")?);
                let (is_number, x) = (x.shape().is_empty(), x.into_array().into_numbers()?);
                let values = least_squares::polyval(coef.view(), x.as_matrix()?)?;
                Ok(if is_number { values[[0, 0]].into() } else { Data::shaped(values, x.is_vector()).into_value() })
            },
        ),
        Builtin::new(
            "legvander(x, deg)",
            "The Legendre polynomials of degree 0 to `deg` at each `x`, as columns. On [−1, 1] they span what the powers \
             do, but stay well conditioned.",
            "legvander([-1, 0, 1], 2)",
            |call| Ok(least_squares::legvander(required_vector(call, "x")?.view(), call.get("deg")?)?.into_value()),
        ),
    ],
};

fn required_vector(call: &Call, name: &str) -> Result<Array1<f64>> {
    vector(call, name)?.ok_or_else(|| call.blame(name, expected("a vector", &Value::UNIT)))
}

fn history(history: History) -> Value {
    map([
        ("w", history.w.into_value()),
        ("loss", history.loss.into_value()),
        ("score", history.score.into_value()),
        ("converged", history.converged.into()),
        ("step", history.step.into()),
    ])
}
