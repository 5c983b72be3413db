use lectern_math::kernels::Kernel;
use lectern_math::models::Data;
use lectern_math::scores::Score;

use super::convert::vector;
use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected};

pub(crate) const KERNELS: Group = Group {
    title: "Kernels",
    builtins: &[
        Builtin::new(
            "linear_kernel(X, Y = ())",
            "The inner product of every row of `X` with every row of `Y`, or of `X` again.",
            "linear_kernel([[1, 0], [1, 2]])",
            |call| pairwise(call, |_, _| Ok(Kernel::Linear)),
        ),
        Builtin::new(
            "polynomial_kernel(X, Y = (), degree = 3, gamma = (), coef0 = 1)",
            "(gamma x·y + coef0) ** degree for every pair of rows. `gamma` is by default 1 over the number of features.",
            "polynomial_kernel([1, 2], degree = 2)",
            |call| {
                pairwise(call, |call, features| {
                    let (degree, coef0) = (non_negative(call, "degree", 3.0)?, call.get("coef0")?);
                    Ok(Kernel::Polynomial { degree, coef0, gamma: gamma(call, features)? })
                })
            },
        ),
        Builtin::new(
            "rbf_kernel(X, Y = (), gamma = ())",
            "exp(−gamma ‖x − y‖²) for every pair of rows. `gamma` is by default 1 over the number of features.",
            "rbf_kernel([0, 1, 2], gamma = 0.5)",
            |call| pairwise(call, |call, features| Ok(Kernel::Rbf { gamma: gamma(call, features)? })),
        ),
        Builtin::new(
            "laplacian_kernel(X, Y = (), gamma = ())",
            "exp(−gamma ‖x − y‖₁) for every pair of rows. `gamma` is by default 1 over the number of features.",
            "laplacian_kernel([0, 1, 2], gamma = 0.5)",
            |call| pairwise(call, |call, features| Ok(Kernel::Laplacian { gamma: gamma(call, features)? })),
        ),
        Builtin::new(
            "euclidean_distances(X, Y = (), *, squared = false)",
            "‖x − y‖ for every pair of rows.",
            "euclidean_distances([[0, 0], [3, 4]])",
            |call| pairwise(call, |call, _| Ok(Kernel::Distance { squared: call.get("squared")? })),
        ),
    ],
};

pub(crate) const SCORES: Group = Group {
    title: "Scores",
    builtins: &[
        Builtin::new(
            "r2_score(y_true, y_pred, *, sample_weight = (), multioutput = \"uniform_average\")",
            "1 minus the squared error over that of predicting the mean. With several targets it is their average, or one \
             for each with `multioutput = \"raw_values\"`.",
            "r2_score([1, 2, 4], [1, 2, 3])",
            |call| score(call, Score::R2),
        ),
        Builtin::new(
            "mean_squared_error(y_true, y_pred, *, sample_weight = (), multioutput = \"uniform_average\")",
            "The mean of the squared differences.",
            "mean_squared_error([1, 2], [1, 4])",
            |call| score(call, Score::MeanSquaredError),
        ),
        Builtin::new(
            "root_mean_squared_error(y_true, y_pred, *, sample_weight = (), multioutput = \"uniform_average\")",
            "The square root of the mean squared error, in the units of `y`.",
            "root_mean_squared_error([1, 2], [4, 5])",
            |call| score(call, Score::RootMeanSquaredError),
        ),
        Builtin::new(
            "mean_absolute_error(y_true, y_pred, *, sample_weight = (), multioutput = \"uniform_average\")",
            "The mean of the absolute differences.",
            "mean_absolute_error([1, 2], [1, 4])",
            |call| score(call, Score::MeanAbsoluteError),
        ),
    ],
};

fn non_negative(call: &Call, name: &str, default: f64) -> Result<f64> {
    let value = call.get::<Option<f64>>(name)?.unwrap_or(default);
    let is_usable = (0.0..f64::INFINITY).contains(&value);
    if is_usable { Ok(value) } else { Err(call.blame(name, expected("a finite number, zero or more", &value.into()))) }
}

fn gamma(call: &Call, features: usize) -> Result<f64> {
    non_negative(call, "gamma", 1.0 / features.max(1) as f64)
}

fn pairwise(call: &mut Call, kernel: fn(&Call, usize) -> Result<Kernel>) -> Result<Value> {
    let (x, y): (Data, Option<Data>) = (call.take("X")?, call.take("Y")?);
    Ok(kernel(call, x.columns())?.matrix(x.view(), y.as_ref().map(Data::view))?.into_value())
}

fn score(call: &mut Call, score: Score) -> Result<Value> {
    let (truth, predicted): (Data, Data) = (call.take("y_true")?, call.take("y_pred")?);
    let weights = vector(call, "sample_weight")?;
    let weights = weights.as_ref().map(|weights| weights.view());
    match call.get::<String>("multioutput")?.as_str() {
        "uniform_average" => Ok(score.of(truth.view(), predicted.view(), weights)?.into()),
        "raw_values" => Ok(score.per_target(truth.view(), predicted.view(), weights)?.into_value()),
        other => Err(call.blame("multioutput", expected("\"uniform_average\" or \"raw_values\"", &other.into()))),
    }
}
