use ndarray::{Array1, Array2, ArrayView1, Axis};

use super::validate::{prepare, scores, strictest};
use super::{Scorer, Splitter};
use crate::models::{
    Abilities, AnyEstimator, Chain, Data, Estimator, Fit, Kind, Model, Sample, Setting, Settings, Value, warn_of_edge,
};
use crate::{Result, bail, monitor};

/// Settings by name, each with the values to try.
type Grid = Vec<(String, Vec<Value>)>;

const MOST_CANDIDATES: usize = 100_000;

/// Tries every combination of settings by cross-validation, then fits the best on all the rows.
#[derive(Clone, Debug)]
pub struct GridSearchCV {
    pub(crate) estimator: Model,
    grids: Vec<Grid>,
    pub scoring: Scorer,
    pub cv: Splitter,
}

/// The outcome of trying every point of some grids.
pub(crate) struct Search {
    pub points: Vec<Vec<(String, Value)>>,
    /// Points × folds.
    pub scores: Array2<f64>,
    pub means: Array1<f64>,
    pub best: usize,
}

pub(super) fn configured(model: &Model, point: &[(String, Value)]) -> Result<Model> {
    let copy = model.unfitted();
    point.iter().try_for_each(|(name, value)| copy.set(name, value))?;
    // A value in the grid may be a model itself, which must not be fitted.
    Ok(copy.unfitted())
}

/// Every combination, with the last name changing fastest.
fn points(grid: &Grid) -> Vec<Vec<(String, Value)>> {
    grid.iter().fold(vec![Vec::new()], |points, (name, values)| {
        let extend = |point: &Vec<_>, value: &Value| [&point[..], &[(name.clone(), value.clone())]].concat();
        points.iter().flat_map(|point| values.iter().map(move |value| extend(point, value))).collect()
    })
}

impl Search {
    pub fn run(
        model: &Model,
        grids: &[Grid],
        sample: &Sample,
        cv: &Splitter,
        scorer: &Scorer,
        pooled: bool,
    ) -> Result<Self> {
        let count: f64 =
            grids.iter().map(|grid| grid.iter().map(|(_, values)| values.len() as f64).product::<f64>()).sum();
        if count > MOST_CANDIDATES as f64 {
            bail!("the grid has {count} combinations, and the limit is {MOST_CANDIDATES}"; "search a coarse grid, then a fine one around its best");
        }
        let points: Vec<_> = grids.iter().flat_map(points).collect();
        let candidates = points.iter().map(|point| configured(model, point)).collect::<Result<Vec<_>>>()?;
        let scores = scores(&candidates, sample, &prepare(strictest(&candidates)?, sample, cv)?, scorer, pooled)?;
        let means = scores.sum_axis(Axis(1)) / scores.ncols() as f64;
        let best = (0..points.len()).fold(0, |best, index| if means[index] > means[best] { index } else { best });
        Ok(Self { points, scores, means, best })
    }

    pub fn warn_of_edges(&self, scorer: &Scorer) {
        let perfect = scorer.perfect().unwrap_or(0.0);
        for (name, chosen) in &self.points[self.best] {
            let value_in = |point: &[(String, Value)]| point.iter().find(|(other, _)| other == name)?.1.number();
            let tried = self
                .points
                .iter()
                .zip(&self.means)
                .filter_map(|(point, mean)| Some((value_in(point)?, perfect - mean)));
            if let Some(chosen) = chosen.number() {
                warn_of_edge(name, &tried.collect::<Vec<_>>(), chosen);
            }
        }
    }
}

impl GridSearchCV {
    /// `param_grid` is a map from names to lists of values, or a list of such maps.
    pub fn new(estimator: &Model, param_grid: &Value) -> Result<Self> {
        Model::check_nesting(std::slice::from_ref(estimator))?;
        let (scoring, cv) = (Scorer::usual_for(estimator), Splitter::default());
        let mut search = Self { estimator: estimator.unfitted(), grids: Vec::new(), scoring, cv };
        search.set("param_grid", param_grid)?;
        Ok(search)
    }

    fn parse_grid(&self, grid: &Value) -> Result<Grid> {
        let Value::Map(entries) = grid else {
            bail!("the grid must be a map, not {grid}"; "for example, #{{alpha: [0.1, 1, 10]}}");
        };
        let (mut parsed, trial) = (Vec::new(), self.estimator.unfitted());
        for (name, values) in entries {
            let Some(values) = values.items().filter(|values| !values.is_empty()) else {
                bail!("the grid's {name} must be a list of values to try, not {values}"; "for one value, write {name}: [{values}]");
            };
            values.iter().try_for_each(|value| trial.set(name, value))?;
            parsed.push((name.clone(), values));
        }
        parsed.sort_by(|a, b| a.0.cmp(&b.0));
        Ok(parsed)
    }

    fn grid_value(&self) -> Value {
        let as_map = |grid: &Grid| {
            Value::Map(grid.iter().map(|(name, values)| (name.clone(), Value::List(values.clone()))).collect())
        };
        if let [grid] = &self.grids[..] { as_map(grid) } else { Value::List(self.grids.iter().map(as_map).collect()) }
    }
}

impl Settings for GridSearchCV {
    fn name(&self) -> &'static str {
        "GridSearchCV"
    }

    fn kind(&self) -> Kind {
        Some(self.estimator.kind()).filter(|kind| kind.predicts()).unwrap_or(Kind::Regressor)
    }

    fn parts(&self) -> Vec<Model> {
        vec![self.estimator.clone()]
    }

    fn score(&self, model: &Model, x: &Data, y: &Data, weights: Option<ArrayView1<f64>>) -> Option<Result<f64>> {
        Some(self.scoring.score(model, x, y, weights))
    }

    fn params(&self) -> Vec<(String, Value)> {
        let own = [
            ("estimator", self.estimator.unfitted().into()),
            ("param_grid", self.grid_value()),
            ("scoring", self.scoring.to_value()),
            ("cv", self.cv.to_value()),
        ];
        own.map(|(name, value)| (name.to_owned(), value)).into()
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<bool> {
        match name {
            "scoring" if matches!(value, Value::None) => self.scoring = Scorer::usual_for(&self.estimator),
            "scoring" => self.scoring = Setting::parse(name, value)?,
            "cv" => self.cv = Setting::parse(name, value)?,
            "param_grid" => {
                let grids = if let Value::List(grids) = value { &grids[..] } else { std::slice::from_ref(value) };
                self.grids = grids.iter().map(|grid| self.parse_grid(grid)).collect::<Result<_>>()?;
            }
            "estimator" => bail!("the estimator of a search cannot be changed"; "make a new GridSearchCV"),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn copy(&self, _: bool) -> Box<dyn AnyEstimator> {
        Box::new(self.clone())
    }

    fn describe(&self) -> String {
        format!(
            "GridSearchCV({}, {}, scoring = {}, cv = {})",
            self.estimator,
            self.grid_value(),
            self.scoring.to_value(),
            self.cv
        )
    }
}

impl Estimator for GridSearchCV {
    type Function = Chain;

    fn abilities(&self) -> Abilities {
        Abilities { finds_non_finite: true, ..self.estimator.abilities() }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Chain>> {
        let (search, best) = monitor::warning_once(|| -> Result<_> {
            let search = Search::run(&self.estimator, &self.grids, sample, &self.cv, &self.scoring, false)?;
            let best = configured(&self.estimator, &search.points[search.best])?;
            best.fit_sample(sample)?;
            // Last, so that the warning is not taken for one from the code of a custom model.
            search.warn_of_edges(&self.scoring);
            Ok((search, best))
        })?;
        let shown = best.snapshot();
        Ok(Fit::new(Chain(vec![best]))
            .with("best_estimator_", shown)
            .with("best_params_", Value::Map(search.points[search.best].clone()))
            .with("best_score_", search.means[search.best])
            .with("best_index_", search.best)
            .with("n_splits_", search.scores.ncols())
            .with("cv_results_", search.results()))
    }
}

impl Search {
    /// scikit-learn's `cv_results_`, without the timings.
    fn results(&self) -> Value {
        let mut sorted = self.means.to_vec();
        sorted.sort_by(|a, b| b.total_cmp(a));
        let ranks = self.means.mapv(|mean| 1.0 + sorted.partition_point(|&other| other > mean) as f64);
        let mut results = vec![
            ("params".to_owned(), Value::List(self.points.iter().cloned().map(Value::Map).collect())),
            ("mean_test_score".to_owned(), self.means.clone().into()),
            ("std_test_score".to_owned(), self.scores.std_axis(Axis(1), 0.0).into()),
            ("rank_test_score".to_owned(), ranks.into()),
        ];
        let names: std::collections::BTreeSet<&String> = self.points.iter().flatten().map(|(name, _)| name).collect();
        for name in names {
            let value_in = |point: &Vec<(String, Value)>| {
                point.iter().find(|(other, _)| other == name).map(|(_, value)| value.clone())
            };
            let values: Vec<Value> = self.points.iter().map(|point| value_in(point).unwrap_or_default()).collect();
            let numbers: Option<Array1<f64>> = values.iter().map(Value::number).collect();
            results.push((format!("param_{name}"), numbers.map_or(Value::List(values), Value::from)));
        }
        let splits = self.scores.columns().into_iter().enumerate();
        results.extend(splits.map(|(fold, scores)| (format!("split{fold}_test_score"), scores.to_owned().into())));
        Value::Map(results)
    }
}
