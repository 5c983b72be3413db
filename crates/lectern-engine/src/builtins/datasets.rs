//! Made-up data.

use lectern_math::datasets::{self, Counts, Labelled, Regression, TwoCurves};
use lectern_math::random::Random;
use lectern_math::{Array, Operand};
use ndarray::Array2;

use super::arrays::OneOrMore;
use super::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Number};
use crate::{Error, Result, Value};

pub(in crate::builtins) const DATASETS: Group = Group {
    title: "Made-up data",
    builtins: &[
        Builtin::new(
            "make_regression(n_samples = 100, n_features = 100, *, n_informative = 10, n_targets = 1, bias = 0, \
             effective_rank = (), tail_strength = 0.5, noise = 0, shuffle = true, coef = false, random_state = ())",
            "`[X, y]`, where `y` is linear in `n_informative` columns of `X`, plus noise; with `coef = true`, also the true \
             coefficients. `effective_rank` makes the columns nearly dependent. The numbers are scikit-learn's.",
            "let [X, y, w] = make_regression(20, 4, n_informative = 2, coef = true, random_state = 0);\nw",
            regression,
        ),
        Builtin::new(
            "make_blobs(n_samples = 100, n_features = 2, *, centers = (), cluster_std = 1, center_box = (), shuffle = true, \
             random_state = (), return_centers = false)",
            "`[X, y]`: normal clouds, and each point's class. `centers` is a matrix of them, or how many (3) to draw within \
             `center_box` ([-10, 10]). `n_samples` and `cluster_std` may have a value for each class.",
            "let [X, y] = make_blobs(6, centers = 2, random_state = 0);\ny",
            blobs,
        ),
        Builtin::new(
            "make_moons(n_samples = 100, *, shuffle = true, noise = (), random_state = ())",
            "`[X, y]`: two half circles that hook into each other, and each point's class.",
            "let [X, y] = make_moons(4, noise = 0.1, random_state = 0);\nX",
            |call| {
                let curves = two_curves(call)?;
                Ok(parts(drawing(call, |random| curves.moons(random))?).into_value())
            },
        ),
        Builtin::new(
            "make_circles(n_samples = 100, *, shuffle = true, noise = (), random_state = (), factor = 0.8)",
            "`[X, y]`: class 0 on the unit circle, and class 1 on a circle of radius `factor`.",
            "let [X, y] = make_circles(6, factor = 0.5, random_state = 0);\nnorm(X, axis = 1)",
            |call| {
                let (curves, factor) = (two_curves(call)?, call.get("factor")?);
                Ok(parts(drawing(call, |random| curves.circles(factor, random))?).into_value())
            },
        ),
    ],
};

/// Without a `random_state`, the draws follow the script's `seed`.
pub(super) fn drawing<T>(call: &Call, draw: impl FnOnce(&mut Random) -> lectern_host::Result<T>) -> Result<T> {
    Ok(match call.get("random_state")? {
        Some(seed) => draw(&mut Random::new(seed))?,
        None => draw(&mut call.session.random.borrow_mut())?,
    })
}

impl FromValue for Counts {
    fn from_value(value: Value) -> Result<Self> {
        match Number::of(&value) {
            Some(_) => usize::from_value(value).map(Self::Total),
            None => Vec::from_value(value).map(Self::ByClass),
        }
    }
}

fn parts(points: Labelled) -> Vec<Value> {
    vec![points.x.into_value(), points.y.into_value()]
}

fn two_curves(call: &Call) -> Result<TwoCurves> {
    Ok(TwoCurves { counts: call.get("n_samples")?, shuffle: call.get("shuffle")?, noise: call.get("noise")? })
}

fn regression(call: &mut Call) -> Result<Value> {
    let recipe = Regression {
        n_samples: call.get("n_samples")?,
        n_features: call.get("n_features")?,
        n_informative: call.get("n_informative")?,
        n_targets: call.get("n_targets")?,
        bias: call.get("bias")?,
        effective_rank: call.get("effective_rank")?,
        tail_strength: call.get("tail_strength")?,
        noise: call.get("noise")?,
        shuffle: call.get("shuffle")?,
    };
    let [x, y, coef] = drawing(call, |random| recipe.make(random))?;
    let by_target = |matrix: Array2<f64>| match recipe.n_targets {
        1 => matrix.into_flat().into_value(),
        _ => matrix.into_value(),
    };
    let coef = call.get::<bool>("coef")?.then(|| by_target(coef));
    Ok([x.into_value(), by_target(y)].into_iter().chain(coef).collect::<Vec<_>>().into_value())
}

fn blobs(call: &mut Call) -> Result<Value> {
    let (counts, features, shuffle) = (call.get("n_samples")?, call.get("n_features")?, call.get("shuffle")?);
    let OneOrMore::<f64>(spreads) = call.get("cluster_std")?;
    let limits = <[f64; 2]>::try_from(call.get::<Option<Vec<f64>>>("center_box")?.unwrap_or(vec![-10.0, 10.0]))
        .map_err(|_| call.blame("center_box", Error::new("center_box is [low, high]")))?;
    let (given, count) = match (call.get("centers")?, &counts) {
        (None, Counts::ByClass(counts)) => (None, counts.len()),
        (None, Counts::Total(_)) => (None, 3),
        (Some(Operand::Array(centres)), _) if !centres.is_vector() => (Some(centres.into_numbers()?), 0),
        (Some(Operand::Array(_)), _) => {
            let error = Error::new("centers has a row for each centre").hint("write it as in [[0, 0], [3, 1]]");
            return Err(call.blame("centers", error));
        }
        _ => (None, call.get("centers")?),
    };
    let (points, centres) = drawing(call, |random| {
        let centres = given.map_or_else(|| datasets::centres(count, features, limits, random).map(Array::from), Ok)?;
        Ok((datasets::blobs(&counts, centres.as_matrix()?, &spreads, shuffle, random)?, centres))
    })?;
    let mut parts = parts(points);
    parts.extend(call.get::<bool>("return_centers")?.then(|| centres.into_value()));
    Ok(parts.into_value())
}
