//! The t-tests and `pearsonr`.

use lectern_math::stats::{Alternative, Correlation, TTest};
use ndarray::Array1;

use super::choice;
use super::record::Record;
use crate::builtins::Call;
use crate::builtins::arrays::Sequence;
use crate::value::object;
use crate::{Error, Result, Value};

pub(super) fn alternative(call: &Call) -> Result<Alternative> {
    let choices =
        [("two-sided", Alternative::TwoSided), ("less", Alternative::Less), ("greater", Alternative::Greater)];
    choice(call, "alternative", &choices)
}

/// The argument's values, with the missing ones only if they are to be omitted.
fn values(call: &Call, name: &str) -> Result<Vec<f64>> {
    let array = call.get::<Sequence>(name)?.0;
    if !array.is_vector() && !array.shape().contains(&1) {
        let error = Error::new(format!("a sample is a vector, not a matrix of shape {:?}", array.shape()));
        return Err(call.blame(name, error.hint("test one column at a time, as in X[:, 0]")));
    }
    let (values, omits) = (array.to_vec()?, choice(call, "nan_policy", &[("raise", false), ("omit", true)])?);
    match values.iter().position(|value| value.is_nan()).filter(|_| !omits) {
        Some(at) => {
            let error = Error::new(format!("`{name}` has a missing value, at position {at}"));
            Err(call.blame(name, error.hint("pass nan_policy = \"omit\" to leave such values out")))
        }
        None => Ok(values),
    }
}

fn sample(call: &Call, name: &str) -> Result<Array1<f64>> {
    Ok(values(call, name)?.into_iter().filter(|value| !value.is_nan()).collect())
}

/// Two samples, without the pairs that lack a value.
fn pairs(call: &Call, [first, second]: [&str; 2]) -> Result<[Array1<f64>; 2]> {
    let (mut a, mut b) = (values(call, first)?, values(call, second)?);
    if a.len() == b.len() {
        (a, b) = a.into_iter().zip(b).filter(|(a, b)| !a.is_nan() && !b.is_nan()).unzip();
    }
    Ok([a.into(), b.into()])
}

fn t_test(test: TTest) -> Value {
    let fields = vec![("statistic", test.statistic.into()), ("pvalue", test.pvalue.into()), ("df", test.df.into())];
    object(Record { kind: "TtestResult", fields, ends: Some(Box::new(move |level| test.confidence_interval(level))) })
}

pub(super) fn one_sample(call: &mut Call) -> Result<Value> {
    Ok(t_test(TTest::one_sample(sample(call, "a")?.view(), call.get("popmean")?, alternative(call)?)?))
}

pub(super) fn independent(call: &mut Call) -> Result<Value> {
    let (a, b) = (sample(call, "a")?, sample(call, "b")?);
    Ok(t_test(TTest::independent(a.view(), b.view(), call.get("equal_var")?, alternative(call)?)?))
}

pub(super) fn paired(call: &mut Call) -> Result<Value> {
    let [a, b] = pairs(call, ["a", "b"])?;
    Ok(t_test(TTest::paired(a.view(), b.view(), alternative(call)?)?))
}

pub(super) fn pearson(call: &mut Call) -> Result<Value> {
    let [x, y] = pairs(call, ["x", "y"])?;
    let test = Correlation::pearson(x.view(), y.view(), alternative(call)?)?;
    let fields = vec![("statistic", test.statistic.into()), ("pvalue", test.pvalue.into())];
    Ok(object(Record {
        kind: "PearsonRResult",
        fields,
        ends: Some(Box::new(move |level| test.confidence_interval(level))),
    }))
}
