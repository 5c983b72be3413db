//! Models that predict from the training points nearest to a new one.

use ndarray::{Array2, ArrayView2, s};

use crate::data::Classes;
use crate::kernels::neighbours::Index;
use crate::models::{Data, Estimator, Fit, Fitted, Sample, Value, model, setting};
use crate::rules::Rule;
use crate::{Result, bail};

const ONE_OR_MORE: Rule = Rule(|p| p >= 1.0, "1 or more");

model! {
    /// Predicts the mean target of the nearest training points. With `weights = "distance"`, each counts by 1 over its
    /// distance. `metric` is "minkowski", which is the `p`-norm, "euclidean", "manhattan" or "chebyshev".
    regressor KNeighborsRegressor(n_neighbors) {
        n_neighbors: usize = 5 => POSITIVE,
        weights: Weighting = Weighting::Uniform,
        p: f64 = 2.0 => ONE_OR_MORE,
        metric: Metric = Metric::Minkowski,
    }
    example "KNeighborsRegressor(2).fit([0, 1, 2, 3], [0, 1, 4, 9]).predict([1.4])"
    tested with { n_neighbors: 2, weights: Weighting::Distance }
}

model! {
    /// Predicts the commonest class among the nearest training points, and has `predict_proba`. The settings are those
    /// of `KNeighborsRegressor`.
    classifier KNeighborsClassifier(n_neighbors) {
        n_neighbors: usize = 5 => POSITIVE,
        weights: Weighting = Weighting::Uniform,
        p: f64 = 2.0 => ONE_OR_MORE,
        metric: Metric = Metric::Minkowski,
    }
    example "KNeighborsClassifier(3).fit([0, 1, 2, 3], [\"no\", \"no\", \"yes\", \"yes\"]).predict_proba([0.8])"
    tested with { n_neighbors: 2, weights: Weighting::Distance }
}

/// How much each neighbour counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weighting {
    Uniform,
    /// By one over its distance. Any at distance zero share all the weight.
    Distance,
}

setting!(Weighting, r#""uniform" or "distance""#, {
    Value::Text(text) if text == "uniform" => Self::Uniform,
    Value::Text(text) if text == "distance" => Self::Distance,
}, |weighting| if *weighting == Self::Uniform { "uniform" } else { "distance" }.into());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    /// The norm that the setting `p` names.
    Minkowski,
    Euclidean,
    Manhattan,
    Chebyshev,
}

const METRICS: [(Metric, &str); 4] = [
    (Metric::Minkowski, "minkowski"),
    (Metric::Euclidean, "euclidean"),
    (Metric::Manhattan, "manhattan"),
    (Metric::Chebyshev, "chebyshev"),
];

setting!(Metric, r#""minkowski", "euclidean", "manhattan" or "chebyshev""#, {
    Value::Text(text) => METRICS.iter().find(|(_, name)| name == text)?.0,
}, |metric| METRICS[*metric as usize].1.into());

impl Metric {
    fn norm(self, p: f64) -> f64 {
        match self {
            Self::Minkowski => p,
            Self::Euclidean => 2.0,
            Self::Manhattan => 1.0,
            Self::Chebyshev => f64::INFINITY,
        }
    }
}

/// The training points, with their targets or classes.
pub struct Neighbours {
    points: Data,
    index: Index,
    wanted: usize,
    weighting: Weighting,
    answers: Answers,
}

enum Answers {
    Targets(Data),
    Classes(Classes),
}

fn check_count(wanted: usize, available: usize) -> Result<()> {
    if wanted == 0 || wanted > available {
        bail!("n_neighbors is {wanted}, but there are {available} training points to choose from";
            "ask for at least one, and no more than that");
    }
    Ok(())
}

impl Neighbours {
    fn fit(points: &Data, wanted: usize, weighting: Weighting, p: f64, answers: Answers) -> Result<Fit<Self>> {
        check_count(wanted, points.rows())?;
        let index = Index::new(points.view(), p, wanted)?;
        let neighbours = Self { points: points.clone(), index, wanted, weighting, answers };
        Ok(Fit::new(neighbours).with("n_samples_fit_", points.rows()))
    }

    /// The distances and the rows of the training points nearest to each of `x`, from the nearest on. Without `x`, those
    /// nearest to each training point, other than itself.
    pub fn kneighbors(&self, x: Option<ArrayView2<f64>>, count: Option<usize>) -> Result<[Array2<f64>; 2]> {
        let (points, count, spare) = (self.points.view(), count.unwrap_or(self.wanted), usize::from(x.is_none()));
        check_count(count, points.nrows() - spare)?;
        if let Some(x) = x {
            crate::linalg::checks::finite(x, "X")?;
            if x.ncols() != points.ncols() {
                bail!("X has {} columns, but the model was fitted on {}", x.ncols(), points.ncols());
            }
        }
        let queries = x.map_or(points.view(), ArrayView2::reborrow);
        let both = self.index.search(points, queries, count + spare, 2 * count, |query, found, out| {
            let others = found.iter().filter(|&&(_, row)| spare == 0 || row != query);
            for (place, &(distance, row)) in others.take(count).enumerate() {
                (out[place], out[count + place]) = (distance, row as f64);
            }
        })?;
        crate::memory::check(both.nrows(), both.ncols(), "the result")?;
        Ok([both.slice(s![.., ..count]).to_owned(), both.slice(s![.., count..]).to_owned()])
    }

    /// For each of `x`, the weighted mean of what `add(row, weight, sums)` adds for each neighbour.
    fn average(&self, x: &Data, width: usize, add: impl Fn(usize, f64, &mut [f64]) + Sync) -> Result<Array2<f64>> {
        self.index.search(self.points.view(), x.view(), self.wanted, width, |_, found, sums| {
            let (nearest, mut total) = (found[0].0, 0.0);
            for &(distance, row) in found {
                let weight =
                    if self.weighting == Weighting::Uniform || distance == 0.0 { 1.0 } else { nearest / distance };
                add(row, weight, sums);
                total += weight;
            }
            sums.iter_mut().for_each(|sum| *sum /= total);
        })
    }
}

impl Fitted for Neighbours {
    fn apply(&self, x: &Data) -> Result<Data> {
        match &self.answers {
            Answers::Classes(classes) => classes.labels.of_largest(self.probabilities(x)?.view()),
            Answers::Targets(y) => {
                let targets = y.view();
                let means = self.average(x, y.columns(), |row, weight, sums| {
                    sums.iter_mut().enumerate().for_each(|(column, sum)| *sum += weight * targets[[row, column]]);
                })?;
                Ok(Data::shaped(means, y.is_vector()))
            }
        }
    }

    fn classes(&self) -> Option<&Data> {
        if let Answers::Classes(classes) = &self.answers { Some(&classes.labels) } else { None }
    }

    fn probabilities(&self, x: &Data) -> Result<Array2<f64>> {
        let Answers::Classes(classes) = &self.answers else { bail!("a regressor gives no probabilities") };
        self.average(x, classes.count(), |row, weight, sums| sums[classes.of_rows[row]] += weight)
    }
}

impl Estimator for KNeighborsRegressor {
    type Function = Neighbours;

    fn learn(&self, sample: &Sample) -> Result<Fit<Neighbours>> {
        let answers = Answers::Targets(sample.targets()?.clone());
        Neighbours::fit(&sample.x, self.n_neighbors, self.weights, self.metric.norm(self.p), answers)
    }
}

impl Estimator for KNeighborsClassifier {
    type Function = Neighbours;

    fn learn(&self, sample: &Sample) -> Result<Fit<Neighbours>> {
        let answers = Answers::Classes(sample.classes()?);
        Neighbours::fit(&sample.x, self.n_neighbors, self.weights, self.metric.norm(self.p), answers)
    }
}
