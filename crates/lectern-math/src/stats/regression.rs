//! A linear or generalised linear fit as statisticians read it: with errors, tests and a likelihood.

use std::f64::consts::TAU;

use ndarray::{ArcArray2, Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use super::inference::{Inference, Noise};
use super::special::ln_poisson;
use super::{Covariance, Diagnostics, Interval, Law, Summary};
use crate::least_squares::{Analysis, LinearMap, Problem};
use crate::linalg::checks::largest_magnitude;
use crate::linalg::vector_norm;
use crate::solvers::glm::{Family, Glm};
use crate::{Result, bail, memory};

/// What a fit is made from.
#[derive(Clone, Debug)]
pub struct Observations {
    /// Without the intercept's column.
    pub x: ArcArray2<f64>,
    pub has_intercept: bool,
    /// One column.
    pub y: ArcArray2<f64>,
    /// For a binomial model, how many trials each `y` is a share of.
    pub trials: Option<Array1<f64>>,
    /// A part of the linear predictor that is known.
    pub offset: Option<Array1<f64>>,
    /// `None` for least squares.
    pub family: Option<Family>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Assumptions {
    pub covariance: Covariance,
    /// Whether tests use Student's distribution. If not said, only classical least squares does.
    pub uses_t: Option<bool>,
    /// Whether a binomial or Poisson model's dispersion is estimated, and not taken to be one.
    pub is_quasi: bool,
}

/// A column that those before it already give is left out, as in R, and has NaN for its coefficient.
pub struct Regression {
    pub observations: Observations,
    /// The columns that were used.
    pub kept: Vec<usize>,
    /// The residual sum of squares, for least squares.
    pub deviance: f64,
    /// The columns that were left out, and each as a function of the kept ones.
    aliases: Option<(Vec<usize>, LinearMap)>,
    map: LinearMap,
    /// The least-squares problem that the fit solves, on the kept columns.
    x: ArcArray2<f64>,
    target: ArcArray2<f64>,
    weights: Option<Array1<f64>>,
    analysis: Analysis,
    noise: Noise,
}

/// Some columns, stored column by column.
fn columns_of(x: &ArcArray2<f64>, columns: &[usize]) -> Result<ArcArray2<f64>> {
    if columns.iter().copied().eq(0..columns.len()) {
        return Ok(x.clone().slice_move(s![.., ..columns.len()]));
    }
    let mut chosen = memory::zeros(columns.len(), x.nrows(), "the model's columns")?;
    chosen.rows_mut().into_iter().zip(columns).for_each(|(mut out, &column)| out.assign(&x.column(column)));
    Ok(chosen.reversed_axes().into_shared())
}

impl Observations {
    /// With only some columns.
    pub fn reduced(&self, columns: &[usize], has_intercept: bool) -> Result<Self> {
        Ok(Self { x: columns_of(&self.x, columns)?, has_intercept, ..self.clone() })
    }

    fn trials(&self) -> Option<ArrayView1<'_, f64>> {
        self.trials.as_ref().map(|trials| trials.view())
    }

    /// The likeliest fit on the columns `x`, and its linear predictor.
    fn likeliest(&self, family: Family, x: ArrayView2<f64>) -> Result<(LinearMap, Array1<f64>)> {
        let offset = self.offset.as_ref().map(|offset| offset.view());
        if x.ncols() == 0 && !self.has_intercept {
            let nothing = LinearMap::through(Array1::zeros(0), Array1::zeros(1), Array2::zeros((0, 1)));
            return Ok((nothing, self.offset.clone().unwrap_or_else(|| Array1::zeros(x.nrows()))));
        }
        let glm = Glm { family, intercept: self.has_intercept, ..Glm::default() };
        // The solver's own repair is a penalty, which these models do not have.
        let fit = glm.fit(x, self.y.column(0), self.trials(), offset).map_err(|error| match error.repair() {
            Some(repair) if repair.contains("penalty") => error.hint(
                "leave out the term that separates them, or merge a level that has one outcome into another; \
                 crosstab shows such levels",
            ),
            _ => error,
        })?;
        let linear = fit.linear_predictor(x, offset)?.remove_axis(Axis(1));
        Ok((fit.map, linear))
    }

    pub fn fit(self, assumptions: Assumptions) -> Result<Regression> {
        let (rows, width) = self.x.dim();
        if width + usize::from(self.has_intercept) > rows {
            bail!("the model has {} coefficients, but only {rows} rows", width + usize::from(self.has_intercept);
                "use more rows or fewer terms");
        }
        let mut target = match &self.offset {
            Some(offset) => (&self.y - &offset.view().insert_axis(Axis(1))).into_shared(),
            None => self.y.clone(),
        };
        let mut kept: Vec<usize> = (0..width).collect();
        let (x, mut analysis) = loop {
            let x = columns_of(&self.x, &kept)?;
            let analysis = Problem::new(x.view(), target.view()).intercept(self.has_intercept).analyse()?;
            let last = |set: &Vec<usize>| set.iter().max().map(|&at| kept[at]);
            let redundant: Vec<usize> = analysis.solution.dependent.iter().filter_map(last).collect();
            if redundant.is_empty() {
                break (x, analysis);
            }
            kept.retain(|column| !redundant.contains(column));
        };
        let left_out: Vec<usize> = (0..width).filter(|column| kept.binary_search(column).is_err()).collect();
        let aliases = (!left_out.is_empty()).then(|| -> Result<_> {
            let copies = columns_of(&self.x, &left_out)?;
            Ok((left_out, Problem::new(x.view(), copies.view()).intercept(self.has_intercept).solve()?.map))
        });
        let aliases = aliases.transpose()?;

        let (map, weights, deviance) = match self.family {
            None => (analysis.solution.map.clone(), None, vector_norm(analysis.residuals.column(0), 2.0).powi(2)),
            Some(family) => {
                let (y, offset, (map, linear)) = (self.y.column(0), &self.offset, self.likeliest(family, x.view())?);
                let mut weights = linear.mapv(|eta| family.working_weight(eta).max(1e-200));
                self.trials.iter().for_each(|trials| weights *= trials);
                let mut working =
                    Zip::from(y).and(&linear).map_collect(|&y, &eta| eta + working_residual(family, y, eta));
                offset.iter().for_each(|offset| working -= offset);
                target = working.insert_axis(Axis(1)).into_shared();
                let problem = Problem::new(x.view(), target.view()).intercept(self.has_intercept);
                analysis = problem.weights(Some(weights.view())).analyse()?;
                (map, Some(weights), family.deviance(y, linear.view(), self.trials()))
            }
        };
        let noise = Noise::unit();
        let mut fit =
            Regression { observations: self, kept, deviance, aliases, map, x, target, weights, analysis, noise };
        fit.noise = fit.noise_under(assumptions)?;
        Ok(fit)
    }
}

/// The change of the linear predictor that would reach `y` if the link were straight.
fn working_residual(family: Family, y: f64, eta: f64) -> f64 {
    let mean = family.mean(eta);
    match family {
        Family::Gamma => y / mean - 1.0,
        Family::GammaInverse => (1.0 - y / mean) / mean,
        _ => (y - mean) / family.working_weight(eta).max(1e-200),
    }
}

impl Regression {
    fn inference(&self) -> Inference<'_> {
        let (weights, has_intercept) =
            (self.weights.as_ref().map(|weights| weights.view()), self.observations.has_intercept);
        Inference { x: self.x.view(), y: self.target.view(), weights, has_intercept, analysis: &self.analysis }
    }

    fn noise_under(&self, Assumptions { covariance, uses_t, is_quasi }: Assumptions) -> Result<Noise> {
        let (inference, family) = (self.inference(), self.observations.family);
        let is_known = matches!(family, Some(Family::Binomial | Family::Poisson)) && !is_quasi;
        let uses_t = uses_t.unwrap_or(family.is_none() && covariance == Covariance::Classical);
        let is_saturated = self.df_resid() == 0 && !uses_t && covariance == Covariance::Classical;
        let estimated = if is_known && is_saturated { Noise::unit() } else { inference.noise()? };
        let mut noise = if is_known { Noise::unit() } else { estimated.clone() };
        noise.law = if uses_t { estimated.law } else { Law::Normal };
        inference.robust(noise, covariance)
    }

    pub fn df_resid(&self) -> usize {
        self.inference().freedom()
    }

    /// The noise's variance, or a generalised linear model's dispersion.
    pub fn scale(&self) -> f64 {
        self.noise.size[0].powi(2)
    }

    /// How many standard errors an interval reaches on each side.
    pub fn reach(&self, level: f64) -> Result<f64> {
        self.noise.reach(level)
    }

    /// Where the intercept and each kept column stand among all the coefficients, and how many those are.
    fn places(&self) -> (Vec<usize>, usize) {
        let first = usize::from(self.observations.has_intercept);
        ((0..first).chain(self.kept.iter().map(|column| first + column)).collect(), first + self.observations.x.ncols())
    }

    /// `names` has one for each coefficient, the intercept's first.
    pub fn summary(&self, names: Vec<String>) -> Result<Summary> {
        let mut summary = self.inference().summary(&self.noise, &self.map, names)?;
        let ((places, count), Summary { coef, se, t, p, low, high, .. }) = (self.places(), &mut summary);
        for values in [coef, se, t, p, low, high] {
            *values = scattered(values.view(), &places, count);
        }
        if let Some(family) = self.observations.family {
            let null = self.observations.reduced(&[], true)?;
            let linear = null.likeliest(family, null.x.view())?.1;
            summary.deviances = Some([self.deviance, family.deviance(null.y.column(0), linear.view(), null.trials())]);
            [summary.r2, summary.adj_r2, summary.f, summary.f_p] = [f64::NAN; 4];
        }
        Ok(summary)
    }

    pub fn covariance(&self) -> Result<Array2<f64>> {
        let (places, count) = self.places();
        let mut all = memory::filled(count, count, f64::NAN, "the covariance")?;
        self.inference()
            .covariance(&self.noise)?
            .indexed_iter()
            .for_each(|((i, j), &v)| all[[places[i], places[j]]] = v);
        Ok(all)
    }

    /// The variance inflation factor of each column.
    pub fn inflation(&self) -> Result<Array1<f64>> {
        Ok(scattered(self.inference().inflation()?.view(), &self.kept, self.observations.x.ncols()))
    }

    pub fn leverage(&self) -> Result<Array1<f64>> {
        self.inference().leverage()
    }

    fn linear_predictor(&self, kept: ArrayView2<f64>, offset: Option<&Array1<f64>>) -> Result<Array1<f64>> {
        let mut linear = self.map.apply(kept)?.remove_axis(Axis(1));
        offset.iter().for_each(|&offset| linear += offset);
        Ok(linear)
    }

    fn mean(&self, linear: Array1<f64>) -> Array1<f64> {
        self.observations.family.into_iter().fold(linear, |linear, family| linear.mapv_into(|eta| family.mean(eta)))
    }

    fn own_linear_predictor(&self) -> Result<Array1<f64>> {
        self.linear_predictor(self.x.view(), self.observations.offset.as_ref())
    }

    pub fn fitted(&self) -> Result<Array1<f64>> {
        Ok(self.mean(self.own_linear_predictor()?))
    }

    /// `y` less the fitted values.
    pub fn residuals(&self) -> Result<Array1<f64>> {
        Ok(match self.observations.family {
            None => self.analysis.residuals.column(0).to_owned(),
            Some(_) => &self.observations.y.column(0) - self.fitted()?,
        })
    }

    /// Residuals over the standard deviations that the family gives them at a dispersion of one.
    pub fn pearson_residuals(&self) -> Result<Array1<f64>> {
        let Some(family) = self.observations.family else { return Ok(self.residuals()? / self.noise.size[0]) };
        let of = |&y: &f64, &mean: &f64| if y == mean { 0.0 } else { (y - mean) / family.variance(mean).sqrt() };
        let mut residuals = Zip::from(self.observations.y.column(0)).and(&self.fitted()?).map_collect(of);
        self.observations.trials.iter().for_each(|trials| residuals *= &trials.sqrt());
        Ok(residuals)
    }

    /// Their squares add up to the deviance.
    pub fn deviance_residuals(&self) -> Result<Array1<f64>> {
        let Some(family) = self.observations.family else { return self.residuals() };
        let (y, linear, trials) =
            (self.observations.y.column(0), self.own_linear_predictor()?, self.observations.trials());
        Ok(Array1::from_shape_fn(y.len(), |row| {
            let deviance = trials.map_or(1.0, |trials| trials[row]) * family.unit_deviance(y[row], linear[row]);
            deviance.max(0.0).sqrt().copysign(y[row] - family.mean(linear[row]))
        }))
    }

    pub fn log_likelihood(&self) -> Result<f64> {
        let (y, rows) = (self.observations.y.column(0), self.x.nrows() as f64);
        // That of a model which fits every row exactly.
        let saturated: f64 = match self.observations.family {
            None => {
                let spread = self.noise.size[0] * (self.df_resid() as f64 / rows).sqrt();
                return Ok(-rows * (0.5 * TAU.ln() + spread.ln() + 0.5));
            }
            Some(Family::Poisson) => y.iter().map(|&count| ln_poisson(count, count)).sum(),
            Some(Family::Gamma | Family::GammaInverse) => {
                let shape = 1.0 / self.scale();
                let saturated = rows * (ln_poisson(shape, shape) + shape.ln()) - y.iter().map(|y| y.ln()).sum::<f64>();
                return Ok(saturated - shape * self.deviance / 2.0);
            }
            Some(_) => (self.observations.trials.iter().flatten().zip(y))
                .map(|(&trials, &share)| Law::Binomial(trials, share).ln_density((trials * share).round()))
                .sum(),
        };
        Ok(saturated - self.deviance / 2.0)
    }

    /// The first row of `x` for which the columns that were left out would matter, and one such column.
    pub fn undetermined(&self, x: &ArcArray2<f64>) -> Result<Option<[usize; 2]>> {
        let Some((left_out, aliases)) = &self.aliases else { return Ok(None) };
        let implied = aliases.apply(columns_of(x, &self.kept)?.view())?;
        let breaches = left_out.iter().zip(implied.columns()).filter_map(|(&column, implied)| {
            let size = largest_magnitude(self.observations.x.slice(s![.., column..=column]));
            let differs = |(given, implied): (&f64, &f64)| (given - implied).abs() > 1e-7 * size.max(given.abs());
            x.column(column).iter().zip(implied).position(differs).map(|row| [row, column])
        });
        Ok(breaches.min())
    }

    /// The mean at each row of `x`, which has all the columns.
    pub fn predict(&self, x: &ArcArray2<f64>, offset: Option<&Array1<f64>>) -> Result<Array1<f64>> {
        Ok(self.mean(self.linear_predictor(columns_of(x, &self.kept)?.view(), offset)?))
    }

    /// The standard error of each prediction, and the ends of its interval.
    pub fn interval(
        &self,
        x: &ArcArray2<f64>,
        offset: Option<&Array1<f64>>,
        level: f64,
        kind: Interval,
    ) -> Result<[Array1<f64>; 3]> {
        let (family, x) = (self.observations.family, columns_of(x, &self.kept)?);
        if family.is_some() && kind == Interval::Observation {
            bail!("a generalised linear model has intervals only for the mean");
        }
        let linear = self.linear_predictor(x.view(), offset)?;
        let mut errors = self.inference().prediction_errors(&self.noise, x.view(), kind)?.remove_axis(Axis(1));
        let reach = &errors * self.reach(level)?;
        let (mut low, mut high) = (&linear - &reach, &linear + &reach);
        if family == Some(Family::GammaInverse) {
            (low, high) = (high, low.mapv_into(|eta| if eta < 0.0 { 0.0 } else { eta }));
        }
        if let Some(family) = family {
            let slope = |eta: f64| (family.working_weight(eta) * family.variance(family.mean(eta))).sqrt();
            errors.zip_mut_with(&linear, |error, &eta| *error *= slope(eta));
        }
        Ok([errors, self.mean(low), self.mean(high)])
    }

    /// A generalised linear model's residuals are those of the deviance.
    pub fn diagnostics(&self) -> Result<Diagnostics> {
        let leverage = self.leverage()?;
        let spread = leverage.mapv(|own| if own < 1.0 - 1e-10 { self.noise.size[0] * (1.0 - own).sqrt() } else { 0.0 });
        Ok(Diagnostics::new(self.fitted()?, self.deviance_residuals()?, &spread, Some(leverage)))
    }

    /// How much lower the deviance is than that of a model within this one.
    pub fn gain_over(&self, smaller: &Self) -> f64 {
        match self.observations.family {
            // The difference of two sums of squares would lose a small gain's digits.
            None => vector_norm((&smaller.analysis.residuals - &self.analysis.residuals).column(0), 2.0).powi(2),
            Some(_) => (smaller.deviance - self.deviance).max(0.0),
        }
    }

    /// Whether this model could make every fit that the other can. They have the same rows.
    pub fn contains(&self, other: &Self) -> Result<bool> {
        let rows = self.x.nrows();
        let mut wanted = memory::zeros(other.x.ncols() + 2, rows, "the comparison of two models")?;
        wanted.row_mut(0).fill(f64::from(other.observations.has_intercept));
        other.observations.offset.iter().for_each(|offset| wanted.row_mut(1).assign(offset));
        self.observations.offset.iter().for_each(|offset| wanted.row_mut(1).scaled_add(-1.0, offset));
        wanted.slice_mut(s![2.., ..]).assign(&other.x.t());
        // Most columns are the very same, and need no fit.
        let is_new = |column: &ArrayView1<f64>| !self.x.columns().into_iter().any(|own| own == column);
        for column in wanted.rows().into_iter().filter(is_new) {
            let problem = Problem::new(self.x.view(), column.insert_axis(Axis(1)));
            let left_over = problem.intercept(self.observations.has_intercept).analyse()?.residuals;
            let spread = vector_norm((&column - column[0]).view(), 2.0);
            if vector_norm(left_over.column(0), 2.0) > 1e-8 * spread + 1e-13 * vector_norm(column, 2.0) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// `values` at `places` among `count`, and NaN elsewhere.
fn scattered(values: ArrayView1<f64>, places: &[usize], count: usize) -> Array1<f64> {
    let mut all = Array1::from_elem(count, f64::NAN);
    places.iter().zip(values).for_each(|(&place, &value)| all[place] = value);
    all
}
