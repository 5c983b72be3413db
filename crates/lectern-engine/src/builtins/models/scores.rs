use lectern_math::models::Data;
use lectern_math::scores::Score;

use super::convert::vector;
use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected};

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
