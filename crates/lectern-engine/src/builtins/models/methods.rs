use lectern_math::models::{Data, Interval, Model, Sample};

use super::convert::{features, map, sample_for, setting_value, targets, vector};
use super::diagnostics;
use super::own::{self, Role};
use crate::builtins::{Builtin, Call, Group, charts};
use crate::value::{IntoValue, expected, object};
use crate::{Result, bail};

pub(crate) const METHODS: Group = Group {
    title: "Using a model",
    builtins: &[
        Builtin::new(
            "fit(model, X, y = (), sample_weight = ())",
            "Fits the model, and returns it. Rows are data points, and a vector `X` is one feature. `y` is a vector, or \
             has a column for each target; for a classifier it is whole numbers, a mask or text. `X` may be a table.",
            "let model = LinearRegression();\nmodel.fit([0, 1, 2], [1, 3, 5]);\nmodel.coef_",
            |call| {
                let model = model(call, Role::Regressor)?;
                model.fit_sample(&weighted_sample(call, &model)?)?;
                call.take("model")
            },
        ),
        Builtin::new(
            "predict(model, X, return_std = false, return_cov = false)",
            "A model's predictions, in the form that `y` had. A table's columns are found by name. A Bayesian model \
             can give `[mean, std]` or `[mean, covariance]`.",
            "LinearRegression().fit([0, 1, 2], [1, 3, 5]).predict([10, 20])",
            |call| {
                let (model, x) = model_and_features(call)?;
                Ok(match (call.get("return_std")?, call.get("return_cov")?) {
                    (false, false) => model.predict(x)?.into_value(),
                    (true, false) => model.predict_with_std(x)?.into_value(),
                    (false, true) => model.predict_with_covariance(x)?.into_value(),
                    (true, true) => bail!("ask for return_std or return_cov, not both"),
                })
            },
        ),
        Builtin::new(
            "predict_proba(model, X)",
            "A classifier's probabilities, with a row for each row of `X` and a column for each of its `classes_`.",
            "LogisticRegression().fit([0, 1, 2, 3], [\"no\", \"yes\", \"no\", \"yes\"]).predict_proba([0, 3])",
            |call| {
                let (model, x) = model_and_features(call)?;
                Ok(model.predict_proba(x)?.into_value())
            },
        ),
        Builtin::new(
            "decision_function(model, X)",
            "A classifier's scores: of two classes, a vector that is positive where it predicts the later one, and \
             otherwise a column for each class.",
            "LogisticRegression().fit([0, 1, 2, 3], [0, 1, 0, 1]).decision_function([0, 3])",
            |call| {
                let (model, x) = model_and_features(call)?;
                Ok(model.decision_function(x)?.into_value())
            },
        ),
        Builtin::new(
            "score(model, X, y, sample_weight = ())",
            "R² of a regressor's predictions: 1 is perfect, and 0 is no better than the mean of `y`. For a classifier, \
             the share of rows whose class it predicts.",
            "LinearRegression().fit([0, 1, 2], [1, 3, 5]).score([3, 4], [7, 10])",
            |call| {
                let ((model, x), weights) = (model_and_features(call)?, vector(call, "sample_weight")?);
                let y =
                    targets(call, &model)?.ok_or_else(|| call.blame("y", expected("the true values", &().into())))?;
                Ok(model.score(x, y, weights.as_ref().map(|weights| weights.view()))?.into())
            },
        ),
        Builtin::new(
            "transform(model, X)",
            "The new features that a fitted transformer makes of `X`.",
            "StandardScaler().fit([1, 3]).transform([5])",
            |call| {
                let model = model(call, Role::Transformer)?;
                Ok(model.transform(features(call, &model)?)?.into_value())
            },
        ),
        Builtin::new(
            "fit_transform(model, X, y = (), sample_weight = ())",
            "Fits a transformer, and returns the new features of the same rows.",
            "PolynomialFeatures(3).fit_transform([2, 3])",
            |call| {
                let model = model(call, Role::Transformer)?;
                Ok(model.fit_transform(&weighted_sample(call, &model)?)?.into_value())
            },
        ),
        Builtin::new(
            "inverse_transform(model, X)",
            "The points that a `StandardScaler` or `PCA` would turn into `X`.",
            "StandardScaler().fit([1, 3]).inverse_transform([0])",
            |call| Ok(model(call, Role::Transformer)?.inverse_transform(call.take::<Data>("X")?)?.into_value()),
        ),
        Builtin::new(
            "get_feature_names_out(model, input_features = ())",
            "The names of a fitted transformer's new features.",
            "PolynomialFeatures(2).fit([[1, 2]]).get_feature_names_out([\"a\", \"b\"])",
            |call| {
                let names: Option<Vec<String>> = call.get("input_features")?;
                Ok(model(call, Role::Regressor)?.feature_names_out(names.as_deref())?.into_value())
            },
        ),
        Builtin::new(
            "clone(model)",
            "An unfitted model, or a fresh object, with the same settings.",
            "clone(Ridge(alpha = 2))",
            |call| {
                own::unfitted(call.get("model")?).map_err(|error| call.blame("model", error.context("clone's `model`")))
            },
        ),
        Builtin::new("get_params(model)", "A model's settings, as a map.", "Ridge(alpha = 2).get_params()", |call| {
            Ok(map(model(call, Role::Regressor)?.params().into_iter().map(|(name, value)| (name, value.into_value()))))
        }),
        Builtin::new(
            "set_params(model, **settings)",
            "Changes settings for the next `fit`, and returns the model. `model.alpha = 2` changes one.",
            "make_pipeline(StandardScaler(), Ridge()).set_params(ridge__alpha = 5)",
            |call| {
                let model = model(call, Role::Regressor)?;
                // The first round finds any bad setting before the model itself is changed.
                for target in [model.unfitted(), model] {
                    for (name, value) in call.options() {
                        target.set(name, &setting_value(name, value)?).map_err(|error| call.blame(name, error))?;
                    }
                }
                call.take("model")
            },
        ),
        Builtin::new(
            "summary(model)",
            "The table of a fitted `LinearRegression`, intercept first. It has `names`, `coef`, `se`, `t`, `p`, the 95% \
             bounds `low` and `high`, `r2`, `adj_r2`, `residual_sd`, `f`, `f_p`, `n`, `df_model` and `df_resid`.",
            "LinearRegression().fit([0, 1, 2, 3], [1, 3.2, 4.9, 7]).summary()",
            |call| Ok(object(model(call, Role::Regressor)?.summary()?)),
        ),
        Builtin::new(
            "predict_interval(model, X, level = 0.95, kind = \"mean\")",
            "`[low, high]` around a `LinearRegression`'s predictions: for the true \"mean\" at each row, or for a new \
             \"observation\" there.",
            "LinearRegression().fit([0, 1, 2, 3], [1, 3.2, 4.9, 7]).predict_interval([1.5, 10])",
            |call| {
                let kind = match call.get::<String>("kind")?.as_str() {
                    "mean" => Interval::Mean,
                    "observation" => Interval::Observation,
                    other => return Err(call.blame("kind", expected("\"mean\" or \"observation\"", &other.into()))),
                };
                let (model, x) = model_and_features(call)?;
                Ok(model.predict_interval(x, call.get("level")?, kind)?.into_value())
            },
        ),
        Builtin::new(
            "leverage(model)",
            "The diagonal of a `LinearRegression`'s hat matrix: how strongly each row pulls the fit towards itself.",
            "LinearRegression().fit([0, 1, 2, 10], [1, 3, 5, 9]).leverage()",
            |call| Ok(model(call, Role::Regressor)?.leverage()?.into_value()),
        ),
        Builtin::new(
            "plot_diagnostics(model, X, y)",
            "Draws a fitted regressor's residuals against its predictions, their normal Q-Q plot and, for a \
             `LinearRegression`, the residuals against leverage, with the rows that sway the fit most numbered.",
            "seed(0);\nlet x = rand(50);\nlet y = x ** 2 + 0.05 * randn(50);\nplot_diagnostics(LinearRegression().fit(x, y), x, y);",
            |call| {
                let (model, x) = model_and_features(call)?;
                let diagnostics = model.diagnostics(x, call.take::<Data>("y")?)?;
                charts::start_figure(call.session, diagnostics::figure(&diagnostics)?);
                Ok(().into())
            },
        ),
    ],
};

fn weighted_sample(call: &mut Call, model: &Model) -> Result<Sample> {
    Ok(Sample { weights: vector(call, "sample_weight")?, ..sample_for(call, model)? })
}

fn model(call: &Call, role: Role) -> Result<Model> {
    own::model(&call.get("model")?, role)
        .map_err(|error| call.blame("model", error.context(format!("{}'s `model`", call.name()))))
}

/// The argument `model`, which may be a script's own.
pub(crate) fn model_argument(call: &Call) -> Result<Model> {
    model(call, Role::Regressor)
}

fn model_and_features(call: &mut Call) -> Result<(Model, Data)> {
    let model = model_argument(call)?;
    let x = features(call, &model)?;
    Ok((model, x))
}
