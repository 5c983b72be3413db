//! Analysis of variance or of deviance: of one model's terms, or of models that lie within each other.

use lectern_host::{Result, bail};
use lectern_math::solvers::glm::Family;
use lectern_math::stats::{Assumptions, Covariance, Law, Regression};

use super::Fit;
use super::terms::Term;
use crate::{Table, Texts};

/// What each term is tested after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sums {
    /// Type I: the terms before it.
    Sequential,
    /// Type II: every term that does not contain it.
    Hierarchical,
    /// Type III: every other term.
    Marginal,
}

/// What one model gains over another, for how many coefficients.
#[derive(Clone, Copy)]
struct Gain {
    df: f64,
    deviance: f64,
}

impl Gain {
    const NONE: Self = Self { df: f64::NAN, deviance: f64::NAN };

    fn of(larger: &Regression, smaller: &Regression) -> Self {
        match smaller.df_resid().saturating_sub(larger.df_resid()) {
            0 => Self { df: 0.0, deviance: 0.0 },
            df => Self { df: df as f64, deviance: larger.gain_over(smaller) },
        }
    }
}

impl Fit {
    fn check_for_anova(&self) -> Result<()> {
        if self.assumptions.covariance != Covariance::Classical {
            bail!("these tests assume equal variances, but the fit has {:?} errors", self.assumptions.covariance;
                "pass a plain fit(), or read the robust tests in summary()");
        }
        Ok(())
    }

    /// The columns that test each gain against this fit's noise: by F, or by χ² if the dispersion is known.
    /// `prefix` starts the heading of the p-values.
    fn tests(&self, gains: &[Gain], prefix: &str) -> Vec<(String, Vec<f64>)> {
        let is_known = matches!(self.model.family(), Some(Family::Binomial | Family::Poisson));
        if is_known && !self.assumptions.is_quasi {
            let chance =
                |gain: &Gain| if gain.df > 0.0 { Law::ChiSquared(gain.df).sf(gain.deviance) } else { f64::NAN };
            return vec![(format!("{prefix}(>Chi)"), gains.iter().map(chance).collect())];
        }
        let f = |gain: &Gain| gain.deviance / gain.df / self.regression.scale();
        let chance = |gain: &Gain| Law::F(gain.df, self.regression.df_resid() as f64).sf(f(gain));
        vec![
            ("F".to_owned(), gains.iter().map(f).collect()),
            (format!("{prefix}(>F)"), gains.iter().map(chance).collect()),
        ]
    }

    /// A row for each term, and one for the residuals.
    pub fn anova(&self, sums: Sums) -> Result<Table> {
        self.check_for_anova()?;
        let (design, observations) = (&self.model.design, &self.model.observations);
        if sums == Sums::Marginal && self.regression.kept.len() < design.names.len() {
            bail!("type 3 tests need every coefficient, and this fit lacks some"; "use typ = 2");
        }
        let fit_of = |is_in: &dyn Fn(usize, &Term) -> bool, has_intercept: bool| {
            let terms = design.terms.iter().enumerate().filter(|(index, (term, _))| is_in(*index, term));
            let columns: Vec<usize> = terms.flat_map(|(_, (_, columns))| columns.clone()).collect();
            observations.reduced(&columns, has_intercept)?.fit(Assumptions::default())
        };
        let (mut names, mut gains, has_intercept) = (Vec::new(), Vec::new(), observations.has_intercept);
        if sums == Sums::Marginal && has_intercept {
            names.push("Intercept".to_owned());
            gains.push(Gain::of(&self.regression, &fit_of(&|_, _| true, false)?));
        }
        for (own, (term, _)) in design.terms.iter().enumerate() {
            let comes_before = |index: usize, other: &Term| match sums {
                Sums::Sequential => index < own,
                Sums::Hierarchical => !term.iter().all(|factor| other.contains(factor)),
                Sums::Marginal => index != own,
            };
            let with = fit_of(&|index, other| index == own || comes_before(index, other), has_intercept)?;
            names.push(design.term_name(term));
            gains.push(Gain::of(&with, &fit_of(&comes_before, has_intercept)?));
        }
        let tests = self.tests(&[&gains[..], &[Gain::NONE]].concat(), "PR");
        names.push("Residual".to_owned());
        gains.push(Gain { df: self.regression.df_resid() as f64, deviance: self.regression.deviance });
        let column = |name: &str, of: fn(&Gain) -> f64| (name.to_owned(), gains.iter().map(of).collect());
        let (df, squares) = (column("df", |gain| gain.df), column("sum_sq", |gain| gain.deviance));
        let columns = match (self.model.family(), sums) {
            (Some(_), _) => vec![df, ("deviance".to_owned(), squares.1)],
            (None, Sums::Sequential) => vec![df, squares, column("mean_sq", |gain| gain.deviance / gain.df)],
            (None, _) => vec![squares, df],
        };
        table([columns, tests].concat())?.with_labels(Texts::collect(names.iter())?.into())
    }
}

/// A row for each fit, which tests it against the one before. As in R, the noise is that of the last.
pub fn compare(fits: &[&Fit]) -> Result<Table> {
    let Some(last) = fits.last() else { bail!("there are no models to compare") };
    fits.iter().try_for_each(|fit| fit.check_for_anova())?;
    let mut gains = vec![Gain::NONE];
    for (smaller, larger) in fits.iter().zip(&fits[1..]) {
        check_nested(smaller, larger)?;
        gains.push(Gain::of(&larger.regression, &smaller.regression));
    }
    let [left, gained] = if last.model.family().is_some() { ["deviance", "deviance_diff"] } else { ["ssr", "ss_diff"] };
    let columns = vec![
        ("df_resid".to_owned(), fits.iter().map(|fit| fit.regression.df_resid() as f64).collect()),
        (left.to_owned(), fits.iter().map(|fit| fit.regression.deviance).collect()),
        ("df_diff".to_owned(), gains.iter().map(|gain| if gain.df.is_nan() { 0.0 } else { gain.df }).collect()),
        (gained.to_owned(), gains.iter().map(|gain| gain.deviance).collect()),
    ];
    table([columns, last.tests(&gains, "Pr")].concat())
}

fn check_nested(smaller: &Fit, larger: &Fit) -> Result<()> {
    let (a, b) = (&smaller.model, &larger.model);
    let pair = format!("{:?} and {:?}", a.formula, b.formula);
    if a.family() != b.family() {
        bail!("{pair} are of different families or links, so neither lies within the other");
    }
    if a.rows.count() != b.rows.count() || a.rows.total == b.rows.total && a.rows() != b.rows() {
        bail!("{pair} were not fitted on the same rows: they have {} and {}", a.rows.count(), b.rows.count();
            "each leaves out the rows where its own columns are missing, so fit both to t.dropna(subset = [...])");
    }
    if a.observations.y != b.observations.y || a.observations.trials != b.observations.trials {
        bail!("{pair} were not fitted on the same rows of the same response");
    }
    if larger.regression.contains(&smaller.regression)? {
        return Ok(());
    }
    if smaller.regression.contains(&larger.regression)? {
        bail!("{pair} are in the wrong order"; "put the smaller model first");
    }
    bail!("{pair} are not nested: each can fit something that the other cannot"; "compare their aic instead")
}

fn table(columns: Vec<(String, Vec<f64>)>) -> Result<Table> {
    Table::new(columns.into_iter().map(|(name, values)| (name, values.into())).collect())
}
