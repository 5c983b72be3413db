//! The methods that only Gaussian processes and neighbours have.

use lectern_math::models::{
    Data, GaussianProcessRegressor, KNeighborsClassifier, KNeighborsRegressor, Model, Neighbours, Pipeline, Posterior,
};

use super::convert::{features, setting, vector};
use super::methods::model_argument;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, downcast};
use crate::{Error, Result, bail};

pub(crate) const KERNEL_METHODS: Group = Group {
    title: "Gaussian processes and neighbours",
    builtins: &[
        Builtin::new(
            "sample_y(model, X, n_samples = 1, random_state = 0)",
            "A column for each of some functions drawn from a Gaussian process: from its prior, if it is not fitted. With \
             `random_state = ()` they follow `seed`.",
            "GaussianProcessRegressor(RBF()).sample_y([0, 1, 2], 2)",
            sample_y,
        )
        .on(|model| ends_in(model, &|last| last.settings::<GaussianProcessRegressor>().is_some())),
        Builtin::new(
            "log_marginal_likelihood(model, theta = (), eval_gradient = false)",
            "The log marginal likelihood of a fitted Gaussian process, or what it would be if `kernel_.theta` were this \
             one. With `eval_gradient` it gives `[value, gradient]`.",
            "GaussianProcessRegressor(RBF(), optimizer = ()).fit([0, 1, 2], [0, 1, 0]).log_marginal_likelihood([-1])",
            log_marginal_likelihood,
        )
        .on(|model| downcast::<Model>(model).is_some_and(|model| model.settings::<GaussianProcessRegressor>().is_some())),
        Builtin::new(
            "kneighbors(model, X = (), n_neighbors = (), return_distance = true)",
            "`[distances, rows]` of the training points nearest to each row of `X`, from the nearest on. Without `X`, \
             those nearest to each training point, other than itself.",
            "KNeighborsRegressor(2).fit([0, 1, 2, 3], [0, 1, 4, 9]).kneighbors([1.4])",
            kneighbors,
        )
        .on(|model| {
            ends_in(model, &|last| {
                last.settings::<KNeighborsRegressor>().is_some() || last.settings::<KNeighborsClassifier>().is_some()
            })
        }),
    ],
};

fn ends_in(value: &Value, test: &dyn Fn(&Model) -> bool) -> bool {
    downcast::<Model>(value).is_some_and(|model| match model.settings::<Pipeline>() {
        Some(pipeline) => pipeline.models().last().is_some_and(test),
        None => test(&model),
    })
}

fn lacks(call: &Call, model: &Model, owner: &str) -> Error {
    call.blame("model", Error::new(format!("{} has no {}", model.label(), call.name())).hint(format!("{owner} has")))
}

fn sample_y(call: &mut Call) -> Result<Value> {
    let model = model_argument(call)?;
    let (x, count, random) = (features(call, &model)?, call.get("n_samples")?, setting(call, "random_state")?);
    if let Some(process) = model.settings::<GaussianProcessRegressor>().filter(|_| !model.is_fitted()) {
        return Ok(process.sample_prior(x, count, &random)?.into_value());
    }
    let (learned, x) = model.predicting_stage(&x)?;
    let posterior = learned.function::<Posterior>().ok_or_else(|| lacks(call, &model, "GaussianProcessRegressor"))?;
    Ok(posterior.sample(x, count, &random)?.into_value())
}

fn log_marginal_likelihood(call: &mut Call) -> Result<Value> {
    let model = model_argument(call)?;
    let learned = model.learned()?;
    let posterior = learned.function::<Posterior>().ok_or_else(|| lacks(call, &model, "GaussianProcessRegressor"))?;
    let (theta, with_gradient): (_, bool) = (vector(call, "theta")?, call.get("eval_gradient")?);
    let theta = match theta {
        Some(theta) => theta.to_vec(),
        None if with_gradient => posterior.kernel().map(|kernel| kernel.theta()).unwrap_or_default(),
        None => return Ok(posterior.log_marginal_likelihood().into()),
    };
    let (value, gradient) = posterior.log_marginal_likelihood_at(&theta)?;
    Ok(if with_gradient { vec![value.into(), gradient.into_value()].into_value() } else { value.into() })
}

fn kneighbors(call: &mut Call) -> Result<Value> {
    let model = model_argument(call)?;
    let (learned, x) = match call.given("X").filter(|x| !x.is_unit()) {
        Some(_) => model.predicting_stage(&features(call, &model)?).map(|(learned, x)| (learned, Some(x)))?,
        None if model.settings::<Pipeline>().is_some() => {
            bail!("a pipeline's kneighbors needs X"; "or ask its last step, model[-1]")
        }
        None => (model.learned()?, None),
    };
    let neighbours = learned.function::<Neighbours>().ok_or_else(|| lacks(call, &model, "KNeighborsRegressor"))?;
    let [distances, rows] = neighbours.kneighbors(x.as_ref().map(Data::view), call.get("n_neighbors")?)?;
    Ok(if call.get("return_distance")? { (distances, rows).into_value() } else { rows.into_value() })
}
