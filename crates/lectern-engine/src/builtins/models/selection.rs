use lectern_math::models::{self, Model, Setting};
use lectern_math::selection::{self, GridSearchCV, Scorer, Validation};
use ndarray::Array1;

use super::convert::{map, row_numbers, sample_for, setting, shuffle, vector};
use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected, object};

pub(crate) const SELECTION: Group = Group {
    title: "Validation",
    builtins: &[
        Builtin::new(
            "cross_val_score(model, X, y, *, scoring = (), cv = 5)",
            "For each fold, the score of a copy of the model fitted on the other folds. `cv` is a number of folds, which \
             are stratified for a classifier, or a splitter such as `KFold`. `scoring` is by default R², accuracy, or an \
             object's own `score`. It may be \"r2\", \"neg_mean_squared_error\", \"neg_root_mean_squared_error\", \
             \"neg_mean_absolute_error\", \"accuracy\", \"balanced_accuracy\", \"neg_log_loss\", \"roc_auc\", \
             \"roc_auc_ovr\"; \"precision\", \"recall\" or \"f1\", also with \"_macro\", \"_micro\" or \"_weighted\"; or \
             a function of the model, X and y. More is better.",
            "seed(0);\nlet x = rand(30);\ncross_val_score(LinearRegression(), x, x + 0.1 * randn(30), cv = 3)",
            |call| {
                let (model, cv) = (call.get("model")?, setting(call, "cv")?);
                let scorer = scorer(call, &model)?;
                Ok(selection::cross_val_score(&model, &sample_for(call, &model)?, &cv, &scorer)?.into_value())
            },
        ),
        Builtin::new(
            "cross_validate(model, X, y, *, scoring = (), cv = 5, return_train_score = false, return_estimator = false)",
            "Like `cross_val_score`, but gives a map of `test_score`, `fit_time` and `score_time`, and if asked \
             `train_score` and each fold's `estimator`. `scoring` may be a list of names, or a map of names to scorings, \
             which gives `test_accuracy` and so on.",
            "seed(0);\nlet x = rand(30);\n\
             cross_validate(Ridge(), x, x + 0.1 * randn(30), scoring = [\"r2\", \"neg_mean_squared_error\"]).test_r2",
            cross_validate,
        ),
        Builtin::new(
            "cross_val_predict(model, X, y, *, cv = 5)",
            "Each row's prediction by a copy of the model that was fitted without that row's fold.",
            "cross_val_predict(LinearRegression(), [0, 1, 2, 3], [0, 1, 2, 4], cv = 2)",
            |call| {
                let (model, cv) = (call.get("model")?, setting(call, "cv")?);
                Ok(selection::cross_val_predict(&model, &sample_for(call, &model)?, &cv)?.into_value())
            },
        ),
        Builtin::new(
            "GridSearchCV(estimator, param_grid, *, scoring = (), cv = 5)",
            "A model whose `fit` cross-validates every combination in a map of lists, then fits the best on all the rows. \
             It learns `best_params_`, `best_score_`, `best_estimator_`, `best_index_` and `cv_results_`.",
            "seed(0);\nlet x = 6 * rand(50);\n\
             let search = GridSearchCV(KernelRidge(kernel = \"rbf\", alpha = 0.1), #{gamma: [0.01, 1, 100]});\n\
             search.fit(x, sin(x) + 0.1 * randn(50)).best_params_",
            |call| {
                let model = call.get("estimator")?;
                let search = GridSearchCV::new(&model, &call.get::<models::Value>("param_grid")?);
                let mut search = search.map_err(|error| call.blame("param_grid", error))?;
                (search.scoring, search.cv) = (scorer(call, &model)?, setting(call, "cv")?);
                Ok(object(Model::new(search)))
            },
        ),
        Builtin::new(
            "learning_curve(model, X, y, *, train_sizes = (), cv = 5, scoring = (), shuffle = false, random_state = ())",
            "`[sizes, train_scores, test_scores]`, with a row of scores for each training size and a column for each fold. \
             `train_sizes` are numbers of rows or fractions, by default five from 0.1 to 1.",
            "seed(0);\nlet X = randn(100, 5);\n\
             let [sizes, train, test] = learning_curve(Ridge(), X, X[:, 0] + randn(100));\nmean(test, axis = 1)",
            |call| {
                let sizes = vector(call, "train_sizes")?.unwrap_or_else(|| Array1::linspace(0.1, 1.0, 5)).to_vec();
                let (model, cv) = (call.get("model")?, setting(call, "cv")?);
                let scorer = scorer(call, &model)?;
                let curve = selection::learning_curve(
                    &model,
                    &sample_for(call, &model)?,
                    &sizes,
                    &cv,
                    &scorer,
                    shuffle(call)?.as_ref(),
                )?;
                Ok(vec![row_numbers(&curve.sizes), curve.train_scores.into_value(), curve.test_scores.into_value()]
                    .into_value())
            },
        ),
        Builtin::new(
            "validation_curve(model, X, y, *, param_name, param_range, cv = 5, scoring = ())",
            "`[train_scores, test_scores]`, with a row for each value in `param_range` of the setting `param_name`, and a \
             column for each fold.",
            "seed(0);\nlet X = randn(40, 20);\n\
             let [train, test] = validation_curve(Ridge(), X, X[:, 0] + randn(40), param_name = \"alpha\", param_range = [1, 30]);\n\
             mean(test, axis = 1)",
            |call| {
                let (model, cv, name) = (call.get("model")?, setting(call, "cv")?, call.get::<String>("param_name")?);
                let Some(values) =
                    call.get::<models::Value>("param_range")?.items().filter(|values| !values.is_empty())
                else {
                    return Err(
                        call.blame("param_range", expected("a list of values to try", &call.get("param_range")?))
                    );
                };
                let (scorer, sample) = (scorer(call, &model)?, sample_for(call, &model)?);
                Ok(Vec::from(selection::validation_curve(&model, &sample, (&name, &values), &cv, &scorer)?)
                    .into_value())
            },
        ),
    ],
};

fn scorer(call: &Call, model: &Model) -> Result<Scorer> {
    Ok(setting::<Option<Scorer>>(call, "scoring")?.unwrap_or_else(|| Scorer::usual_for(model)))
}

/// The argument `scoring` as one scorer or several, with the name that each has in the results.
fn named_scorers(call: &Call, model: &Model) -> Result<(Vec<String>, Vec<Scorer>)> {
    let named = match call.get("scoring")? {
        models::Value::Map(entries) if !entries.is_empty() => entries,
        models::Value::List(names) if !names.is_empty() => {
            let named = |name: models::Value| Ok((String::parse("each scoring in a list", &name)?, name));
            names
                .into_iter()
                .map(named)
                .collect::<lectern_host::Result<_>>()
                .map_err(|error| call.blame("scoring", error))?
        }
        _ => return Ok((vec!["score".to_owned()], vec![scorer(call, model)?])),
    };
    let parse = |(name, value)| {
        let scorer = Option::<Scorer>::parse("scoring", &value).map_err(|error| call.blame("scoring", error))?;
        Ok((name, scorer.unwrap_or_else(|| Scorer::usual_for(model))))
    };
    named.into_iter().map(parse).collect()
}

fn cross_validate(call: &mut Call) -> Result<Value> {
    let (model, cv) = (call.get("model")?, setting(call, "cv")?);
    let (names, scorers) = named_scorers(call, &model)?;
    let (on_training, keeps_models) = (call.get("return_train_score")?, call.get("return_estimator")?);
    let folds =
        selection::cross_validate(&model, &sample_for(call, &model)?, &cv, &scorers, on_training, keeps_models)?;
    let column = |value: &dyn Fn(&Validation) -> f64| Array1::from_iter(folds.iter().map(value)).into_value();
    let mut results = vec![
        ("fit_time".to_owned(), column(&|fold| fold.fit_time)),
        ("score_time".to_owned(), column(&|fold| fold.score_time)),
    ];
    for (at, name) in names.iter().enumerate() {
        results.push((format!("test_{name}"), column(&|fold| fold.test_scores[at])));
        results.extend(on_training.then(|| (format!("train_{name}"), column(&|fold| fold.train_scores[at]))));
    }
    let models = || folds.iter().filter_map(|fold| fold.model.clone()).collect::<Vec<_>>().into_value();
    results.extend(keeps_models.then(|| ("estimator".to_owned(), models())));
    Ok(map(results))
}
