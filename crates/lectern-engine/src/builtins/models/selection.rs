use lectern_host::memory;
use lectern_math::Array;
use lectern_math::models::{self, Model};
use lectern_math::selection::{self, GridSearchCV, Scorer, Splitter};
use ndarray::Array1;

use super::convert::{row_numbers, sample, setting, shuffle, vector};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, Key, Value, as_object, downcast, expected, object};
use crate::{Error, Result, bail};

pub(crate) const SELECTION: Group = Group {
    title: "Validation",
    builtins: &[
        Builtin::new(
            "train_test_split(*arrays, test_size = (), train_size = (), random_state = (), shuffle = true)",
            "Splits the rows of each array or table in the same way, and lists the training and test part of each. A size \
             is a fraction or a number of rows; by default a quarter are for testing. With `random_state`, the split \
             is scikit-learn's.",
            "let [x_train, x_test, y_train, y_test] = train_test_split(arange(8), 10 * arange(8), random_state = 0);\ny_test",
            train_test_split,
        ),
        Builtin::new(
            "KFold(n_splits = 5, *, shuffle = false, random_state = ())",
            "Divides the rows into folds for `cv =`. Without `shuffle`, each fold is a run of rows.",
            "KFold(3).split(arange(6))",
            |call| {
                let (folds, shuffle) = (call.get::<usize>("n_splits")?, shuffle(call)?);
                if folds < 2 {
                    return Err(call.blame("n_splits", expected("2 folds or more", &folds.into_value())));
                }
                if shuffle.is_none() && call.get::<Option<Value>>("random_state")?.is_some() {
                    let error = Error::new("random_state does nothing unless the rows are shuffled")
                        .hint("add `shuffle = true`");
                    return Err(call.blame("random_state", error));
                }
                Ok(object(Splitter::KFold { folds, shuffle }))
            },
        ),
        Builtin::new(
            "LeaveOneOut()",
            "Makes each row a fold of its own, for `cv =`. For least squares, ridge and kernel ridge it costs about one fit.",
            "cross_val_predict(LinearRegression(), [0, 1, 2, 3], [0, 1, 2, 4], cv = LeaveOneOut())",
            |_| Ok(object(Splitter::LeaveOneOut)),
        ),
        Builtin::new(
            "split(cv, X, y = ())",
            "The folds of a `KFold` or `LeaveOneOut`, each as `[train, test]` vectors of row numbers.",
            "for [train, test] in KFold(2).split(arange(4)) { print(train, test); }",
            |call| {
                let (cv, rows): (Splitter, _) = (setting(call, "cv")?, row_count(&call.get("X")?)?);
                let folds = cv.folds(rows)?;
                memory::check(folds.len(), rows, "the row numbers of every fold")?;
                let pair = |index| (row_numbers(&folds.train(index)), row_numbers(folds.test(index)));
                Ok((0..folds.len()).map(pair).collect::<Vec<_>>().into_value())
            },
        )
        .on(|first| downcast::<Splitter>(first).is_some()),
        Builtin::new(
            "cross_val_score(model, X, y, *, scoring = (), cv = 5)",
            "For each fold, the score of a copy of the model fitted on the other folds. `cv` is a number of folds, `KFold` \
             or `LeaveOneOut`. `scoring` is \"r2\", \"neg_mean_squared_error\", \"neg_root_mean_squared_error\", \
             \"neg_mean_absolute_error\" or a function of the model, X and y; more is better. It is by default R², or \
             an object's own `score`.",
            "seed(0);\nlet x = rand(30);\ncross_val_score(LinearRegression(), x, x + 0.1 * randn(30), cv = 3)",
            |call| {
                let (model, cv) = (call.get("model")?, setting(call, "cv")?);
                let scorer = scorer(call, &model)?;
                Ok(selection::cross_val_score(&model, &sample(call)?, &cv, &scorer)?.into_value())
            },
        ),
        Builtin::new(
            "cross_val_predict(model, X, y, *, cv = 5)",
            "Each row's prediction by a copy of the model that was fitted without that row's fold.",
            "cross_val_predict(LinearRegression(), [0, 1, 2, 3], [0, 1, 2, 4], cv = 2)",
            |call| {
                let (model, cv) = (call.get("model")?, setting(call, "cv")?);
                Ok(selection::cross_val_predict(&model, &sample(call)?, &cv)?.into_value())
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
                let curve =
                    selection::learning_curve(&model, &sample(call)?, &sizes, &cv, &scorer, shuffle(call)?.as_ref())?;
                Ok(vec![row_numbers(&curve.sizes), curve.train_scores.into_value(), curve.test_scores.into_value()]
                    .into_value())
            },
        ),
    ],
};

fn scorer(call: &Call, model: &Model) -> Result<Scorer> {
    Ok(setting::<Option<Scorer>>(call, "scoring")?.unwrap_or_else(|| Scorer::usual_for(model)))
}

fn row_count(value: &Value) -> Result<usize> {
    let rows = value::length(value).filter(|_| value.is_array() || value.is_variant());
    rows.ok_or_else(|| expected("an array, a list or a table", value))
}

/// Some rows of a value, as a value of the same kind.
fn take_rows(value: &Value, rows: &[usize]) -> Result<Value> {
    if let Some(object) = as_object(value) {
        return object.index(&[Key::Value(row_numbers(rows))]);
    }
    match value.as_array_ref() {
        Ok(list) => rows.iter().map(|&row| value::copy(&list[row])).collect::<Result<_>>().map(Value::from_array),
        Err(_) => Ok(Array::from_value(value.clone())?.take(rows)?.into_value()),
    }
}

fn train_test_split(call: &mut Call) -> Result<Value> {
    let arrays: Vec<Value> = call.rest()?;
    let counts = arrays.iter().map(row_count).collect::<Result<Vec<_>>>()?;
    let Some(&rows) = counts.first() else { bail!("there is nothing to split"; "write train_test_split(X, y)") };
    if counts.iter().any(|&count| count != rows) {
        bail!("the arrays have different numbers of rows: {counts:?}"; "each row is one data point; transpose an array whose points are columns");
    }
    let (train_size, test_size) = (setting(call, "train_size")?, setting(call, "test_size")?);
    let (train, test) = selection::train_test_rows(rows, train_size, test_size, shuffle(call)?.as_ref())?;
    let parts = arrays.iter().flat_map(|array| [take_rows(array, &train), take_rows(array, &test)]);
    Ok(parts.collect::<Result<Vec<_>>>()?.into_value())
}
