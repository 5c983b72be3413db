//! A formula with its data, and its fit.

use std::sync::Arc;

use lectern_host::{bail, monitor};
use lectern_math::Array;
use lectern_math::scalar::float_text;
use lectern_math::solvers::glm::Family;
use lectern_math::stats::{Assumptions, Covariance, Interval, Observations, Regression, Summary, figure};
use ndarray::{Array1, Axis};

use super::design::{Design, Matrices};
use super::rows::Rows;
use super::terms::Formula;
use super::{Error, Result, refuse};
use crate::Table;

/// Above this, Pearson's χ² for each degree of freedom is worth a remark.
const OVERDISPERSED: f64 = 2.0;

#[derive(Clone, Debug)]
pub struct Model {
    pub formula: String,
    pub(super) design: Arc<Design>,
    pub(super) rows: Arc<Rows>,
    pub(super) observations: Observations,
}

pub struct Fit {
    pub model: Model,
    pub assumptions: Assumptions,
    pub regression: Regression,
    pub summary: Summary,
    pub log_likelihood: f64,
    pub aic: f64,
    pub bic: f64,
}

impl Model {
    /// Without a family, it is fitted by least squares.
    pub fn new(text: &str, table: &Table, family: Option<Family>) -> Result<Self> {
        Self::read(text, table, family).map_err(|error| unquoted_name(&error, text, table).unwrap_or(error))
    }

    fn read(text: &str, table: &Table, family: Option<Family>) -> Result<Self> {
        let formula = Formula::parse(text, table)?;
        let spans: Vec<_> = formula.response.iter().map(|&factor| &formula.factors[factor].expression.span).collect();
        let span = spans[0].start..spans.iter().map(|span| span.end).max().expect("there is a response");
        if spans.len() > 1 + usize::from(family == Some(Family::Binomial)) {
            refuse!(span, "a model has one response"; "for a sum, write I(a + b); a binomial glm takes successes + failures");
        }
        let (design, Matrices { rows, x, offset }, response) = Design::learn(formula, table)?;
        let require = |values: &Array, is_fine: fn(f64) -> bool, wanted: &str, repair: &str| {
            let values = values.as_vector()?;
            match values.iter().position(|&value| !is_fine(value)) {
                Some(row) => {
                    refuse!(span, "{wanted}, but row {} has {}", rows.position(row), float_text(values[row]); "{repair}")
                }
                None => Ok(()),
            }
        };
        let (mut y, mut trials) = (response[0].clone(), None);
        match (family, &response[..]) {
            (None, _) => {}
            (Some(Family::Binomial), [successes, failures]) => {
                let repair = "write successes + failures ~ x, and leave out any row with neither";
                for counts in [successes, failures] {
                    require(counts, |count| count >= 0.0 && count.fract() == 0.0, "these must be counts", repair)?;
                }
                let total = &successes.as_vector()? + &failures.as_vector()?;
                require(&total.clone().into(), |total| total > 0.0, "each row needs a trial", repair)?;
                (y, trials) = ((&successes.as_vector()? / &total).into(), Some(total));
            }
            (Some(Family::Binomial), _) => require(
                &y,
                |y| y == 0.0 || y == 1.0,
                "a binomial response is 0 or 1",
                "write a condition, as in I(y > 5) ~ x, or two counts, as in successes + failures ~ x",
            )?,
            (Some(Family::Poisson), _) => require(&y, |y| y >= 0.0, "a Poisson response is not negative", "use ols")?,
            (Some(_), _) => require(&y, |y| y > 0.0, "a gamma response is positive", "use ols, or \"poisson\"")?,
        }
        let y = y.into_matrix()?;
        let observations = Observations { x, has_intercept: design.formula.has_intercept, y, trials, offset, family };
        Ok(Self { formula: text.to_owned(), design: Arc::new(design), rows: Arc::new(rows), observations })
    }

    pub fn family(&self) -> Option<Family> {
        self.observations.family
    }

    /// The kind of model, and its formula.
    pub fn title(&self) -> String {
        let kind = match self.family() {
            None => "Least squares",
            Some(Family::Poisson) => "Poisson model, log link",
            Some(Family::Gamma) => "Gamma model, log link",
            Some(Family::GammaInverse) => "Gamma model, inverse link",
            Some(_) => "Binomial model, logit link",
        };
        format!("{kind}: {}", self.formula.split_whitespace().collect::<Vec<_>>().join(" "))
    }

    /// Those of the coefficients.
    pub fn names(&self) -> Vec<String> {
        let intercept = self.observations.has_intercept.then(|| "Intercept".to_owned());
        intercept.into_iter().chain(self.design.names.iter().cloned()).collect()
    }

    /// The design matrix, with a column for each name.
    pub fn matrix(&self) -> lectern_host::Result<Array> {
        let Observations { x, has_intercept, .. } = &self.observations;
        let first = usize::from(*has_intercept);
        let mut all = lectern_math::memory::filled(x.nrows(), first + x.ncols(), 1.0, "the model's columns")?;
        all.slice_axis_mut(Axis(1), (first..).into()).assign(x);
        Ok(all.into())
    }

    pub fn response(&self) -> Array1<f64> {
        self.observations.y.column(0).to_owned()
    }

    /// Where each row that is fitted stands in the table.
    pub fn rows(&self) -> Vec<usize> {
        (0..self.rows.count()).map(|row| self.rows.position(row)).collect()
    }

    pub fn fit(&self, assumptions: Assumptions) -> lectern_host::Result<Fit> {
        let regression = self.observations.clone().fit(assumptions)?;
        let (mut summary, log_likelihood) = (regression.summary(self.names())?, regression.log_likelihood()?);
        let (rows, coefficients) = (summary.n as f64, (summary.n - summary.df_resid) as f64);
        let [aic, bic] = [2.0, rows.ln()].map(|price| price * coefficients - 2.0 * log_likelihood);
        summary.title = Some(self.title());
        let remarks = &mut summary.remarks;
        remarks.push(format!("log-likelihood {log_likelihood:.2}, AIC {aic:.2}, BIC {bic:.2}"));
        remarks.extend(self.dispersion_remark(&regression, assumptions)?);
        if assumptions.covariance != Covariance::Classical {
            remarks.push(format!("standard errors allow for unequal variances ({:?})", assumptions.covariance));
        }
        if let left_out @ 1.. = self.rows.total - self.rows.count() {
            let rows = if left_out == 1 { "row was" } else { "rows were" };
            remarks.push(format!("{left_out} {rows} left out for missing values in {}", listed(&self.rows.gappy)));
        }
        let is_redundant = |column: &usize| regression.kept.binary_search(column).is_err();
        let redundant: Vec<_> =
            (0..self.design.names.len()).filter(is_redundant).map(|at| &self.design.names[at]).collect();
        if !redundant.is_empty() {
            let remark = format!(
                "no coefficient for {}: the data cannot tell such a column from those before it",
                listed(&redundant)
            );
            monitor::warn(format!(
                "{remark}. The other coefficients are those of the model without it. \
                 Look for a term that repeats others, or a pair of levels that no row has"
            ));
            remarks.push(remark);
        }
        Ok(Fit { model: self.clone(), assumptions, regression, summary, log_likelihood, aic, bic })
    }

    fn dispersion_remark(
        &self,
        regression: &Regression,
        assumptions: Assumptions,
    ) -> lectern_host::Result<Option<String>> {
        let Some(family) = self.family() else { return Ok(None) };
        if assumptions.is_quasi || matches!(family, Family::Gamma | Family::GammaInverse) {
            return Ok(Some(format!("dispersion {}, from Pearson's χ²", figure(regression.scale(), 4))));
        }
        let counts = family == Family::Poisson || self.observations.trials.is_some();
        if !counts || regression.df_resid() == 0 || assumptions.covariance != Covariance::Classical {
            return Ok(None);
        }
        let dispersion = regression.pearson_residuals()?.pow2().sum() / regression.df_resid() as f64;
        Ok((dispersion > OVERDISPERSED).then(|| {
            format!(
                "the counts vary {} times as much as this family assumes, so the errors are too small: \
                 use fit(scale = \"X2\")",
                figure(dispersion, 3)
            )
        }))
    }
}

/// The error to give instead, if its cause is that a name such as `mass (g)` was read as formula.
fn unquoted_name(error: &Error, text: &str, table: &Table) -> Option<Error> {
    let fault = error.span.as_ref()?;
    let needs_quotes = |name: &&str| name.contains(|c: char| !c.is_alphanumeric() && !"_.".contains(c));
    let places = table.names().filter(needs_quotes).flat_map(|name| text.match_indices(name));
    let is_cause = |&(at, name): &(usize, &str)| {
        at < fault.end && fault.start < at + name.len() && !text[..at].ends_with(['\'', '"', '`'])
    };
    let (at, name) = places.filter(is_cause).max_by_key(|(_, name)| name.len())?;
    let cause =
        lectern_host::Error::new("this column's name holds a space or a sign").hint(format!("write Q('{name}')"));
    Some(Error { cause, span: Some(at..at + name.len()) })
}

fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = names.iter().take(SHOWN).map(|name| name.as_ref().replace(char::is_control, " ")).collect();
    shown.join(", ") + &if names.len() > SHOWN { format!(" and {} more", names.len() - SHOWN) } else { String::new() }
}

/// Rows to predict at. One with a missing value gets NaN.
pub struct Predictions(Matrices);

impl Fit {
    /// The rows of `table`, or else those that were fitted.
    pub fn at(&self, table: Option<&Table>) -> Result<Predictions> {
        let Model { design, observations, .. } = &self.model;
        let Some(table) = table else {
            let (rows, x) = (Rows::all(observations.x.nrows()), observations.x.clone());
            return Ok(Predictions(Matrices { rows, x, offset: observations.offset.clone() }));
        };
        let matrices = design.apply(table)?;
        if let Some([row, column]) = self.regression.undetermined(&matrices.x)? {
            let (row, name) = (matrices.rows.position(row), &design.names[column]);
            bail!("row {row} needs the coefficient of {name}, which the fit could not find";
                "no row of the fit had such a combination of values; use a model without that term");
        }
        Ok(Predictions(matrices))
    }

    pub fn mean(&self, Predictions(Matrices { rows, x, offset }): &Predictions) -> lectern_host::Result<Array1<f64>> {
        Ok(rows.spread(self.regression.predict(x, offset.as_ref())?))
    }

    /// The standard errors, and the two ends.
    pub fn interval(&self, at: &Predictions, level: f64, kind: Interval) -> lectern_host::Result<[Array1<f64>; 3]> {
        let Matrices { rows, x, offset } = &at.0;
        Ok(self.regression.interval(x, offset.as_ref(), level, kind)?.map(|values| rows.spread(values)))
    }
}
