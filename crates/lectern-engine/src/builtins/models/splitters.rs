use lectern_host::memory;
use lectern_math::Array;
use lectern_math::models::Randomness;
use lectern_math::splits::{HoldOut, Share, Splitter};

use super::convert::{row_numbers, setting, shuffle};
use super::labels::Labels;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, FromValue, IntoValue, Key, Object, Value, as_object, downcast, expected, object};
use crate::{Error, Result, bail};

pub(crate) const SPLITTERS: Group = Group {
    title: "Splitting rows",
    builtins: &[
        Builtin::new(
            "train_test_split(*arrays, test_size = (), train_size = (), random_state = (), shuffle = true, stratify = ())",
            "Splits the rows of each array or table in the same way, and lists the training and test part of each. A size \
             is a fraction or a number of rows; by default a quarter are for testing. With `stratify = y`, each part \
             has its share of every class. With `random_state`, the split is scikit-learn's.",
            "let [x_train, x_test, y_train, y_test] = train_test_split(arange(8), 10 * arange(8), random_state = 0);\ny_test",
            train_test_split,
        ),
        Builtin::new(
            "KFold(n_splits = 5, *, shuffle = false, random_state = ())",
            "Divides the rows into folds for `cv =`. Without `shuffle`, each fold is a run of rows.",
            "KFold(3).split(arange(6))",
            |call| Ok(object(Splitter::KFold { folds: count(call, 2)?, shuffle: fold_shuffle(call)? })),
        ),
        Builtin::new(
            "StratifiedKFold(n_splits = 5, *, shuffle = false, random_state = ())",
            "Folds for `cv =` that each have their share of every class. A classifier gets these when `cv` is a number.",
            "StratifiedKFold(2).split(arange(6), [0, 0, 0, 0, 1, 1])",
            |call| Ok(object(Splitter::StratifiedKFold { folds: count(call, 2)?, shuffle: fold_shuffle(call)? })),
        ),
        Builtin::new(
            "ShuffleSplit(n_splits = 10, *, test_size = (), train_size = (), random_state = ())",
            "Random splits for `cv =`, each made afresh, so that a row may be tested often or never. The sizes are as \
             in `train_test_split`, but by default a tenth of the rows are for testing.",
            "ShuffleSplit(2, test_size = 2, random_state = 0).split(arange(6))",
            |call| {
                let mut sizes = sizes(call)?;
                sizes.test = sizes.test.or(sizes.train.is_none().then_some(Share::Fraction(0.1)));
                Ok(object(Splitter::ShuffleSplit {
                    splits: count(call, 1)?,
                    sizes,
                    source: setting(call, "random_state")?,
                }))
            },
        ),
        Builtin::new(
            "TimeSeriesSplit(n_splits = 5, *, max_train_size = (), test_size = (), gap = 0)",
            "Splits for `cv =` that never train on the future: each tests a run of rows after training on those before \
             it, but for the last `gap`.",
            "TimeSeriesSplit(2).split(arange(6))",
            |call| {
                let (most_train, test, gap) = (call.get("max_train_size")?, call.get("test_size")?, call.get("gap")?);
                Ok(object(Splitter::TimeSeriesSplit { splits: count(call, 2)?, most_train, test, gap }))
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
            "The folds of a splitter such as `KFold`, each as `[train, test]` vectors of row numbers.",
            "for [train, test] in KFold(2).split(arange(4)) { print(train, test); }",
            |call| {
                let (cv, rows): (Splitter, _) = (setting(call, "cv")?, row_count(&call.get("X")?)?);
                let needs_classes = matches!(cv, Splitter::StratifiedKFold { .. });
                let y = if needs_classes { call.take::<Option<Labels>>("y")? } else { None };
                let folds = cv.split(rows, y.as_ref().map(|y| &y.0))?;
                memory::check(folds.len(), rows, "the row numbers of every fold")?;
                let pair = |index| (row_numbers(&folds.train(index)), row_numbers(folds.test(index)));
                Ok((0..folds.len()).map(pair).collect::<Vec<_>>().into_value())
            },
        )
        .on(|first| downcast::<Splitter>(first).is_some()),
    ],
};

impl Object for Splitter {
    fn kind(&self) -> &'static str {
        self.name()
    }

    fn text(&self) -> String {
        self.to_string()
    }
}

fn count(call: &Call, least: usize) -> Result<usize> {
    let count = call.get::<usize>("n_splits")?;
    if count < least {
        return Err(call.blame("n_splits", expected(&format!("{least} folds or more"), &count.into_value())));
    }
    Ok(count)
}

fn fold_shuffle(call: &Call) -> Result<Option<Randomness>> {
    let shuffle = shuffle(call)?;
    if shuffle.is_none() && call.get::<Option<Value>>("random_state")?.is_some() {
        let error = Error::new("random_state does nothing unless the rows are shuffled").hint("add `shuffle = true`");
        return Err(call.blame("random_state", error));
    }
    Ok(shuffle)
}

fn sizes(call: &Call) -> Result<HoldOut> {
    Ok(HoldOut { train: setting(call, "train_size")?, test: setting(call, "test_size")? })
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
    let (train, test) = match (call.take::<Option<Labels>>("stratify")?, shuffle(call)?) {
        (None, shuffle) => sizes(call)?.rows(rows, shuffle.as_ref())?,
        (Some(Labels(labels)), Some(source)) => sizes(call)?.stratified(rows, &labels, &source)?,
        (Some(_), None) => {
            bail!("a stratified split must shuffle the rows"; "leave out `shuffle = false`, or `stratify`")
        }
    };
    let parts = arrays.iter().flat_map(|array| [take_rows(array, &train), take_rows(array, &test)]);
    Ok(parts.collect::<Result<Vec<_>>>()?.into_value())
}
