//! What the noise in `y` means for a least-squares fit: standard errors, intervals and leverage.
//!
//! `LinearRegression`, a formula's fit and the last weighted step of a generalised linear model all come here.

use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use super::{Law, Summary};
use crate::exact::reciprocal_power_of_two;
use crate::least_squares::{Analysis, LinearMap, Problem};
use crate::linalg::checks::largest_magnitude;
use crate::linalg::columns::column_moments;
use crate::linalg::{dot, gram, matmul, solve, vector_norm};
use crate::{Result, bail, lapack, memory};

/// What an interval is meant to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interval {
    /// The true mean of `y` at a point.
    Mean,
    /// A new observation there.
    Observation,
}

/// How the coefficients' covariance is found. White's estimates let each row's noise have a variance of its own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Covariance {
    #[default]
    Classical,
    HC0,
    HC1,
    HC2,
    HC3,
}

/// The values behind the usual plots of a fit, one for each row.
#[derive(Clone, Debug)]
pub struct Diagnostics {
    pub fitted: Array1<f64>,
    pub residuals: Array1<f64>,
    /// Residuals over their standard deviations.
    pub standardised: Array1<f64>,
    /// Where the sorted `standardised` would lie if the noise were normal.
    pub normal_quantiles: Array1<f64>,
    /// Only for a linear model.
    pub leverage: Option<Array1<f64>>,
}

impl Diagnostics {
    /// `spread` is each residual's standard deviation.
    pub(crate) fn new(
        fitted: Array1<f64>,
        residuals: Array1<f64>,
        spread: &Array1<f64>,
        leverage: Option<Array1<f64>>,
    ) -> Self {
        let standardised = Zip::from(&residuals).and(spread).map_collect(|r, s| if *s > 0.0 { r / s } else { 0.0 });
        let rows = fitted.len();
        let normal_quantiles = Array1::from_shape_fn(rows, |i| Law::Normal.ppf((i as f64 + 0.5) / rows as f64));
        Self { fitted, residuals, standardised, normal_quantiles, leverage }
    }
}

/// Fails unless `level` can be an interval's chance of holding the truth.
pub fn check_level(level: f64) -> Result<()> {
    if !(level > 0.0 && level < 1.0) {
        bail!("level must be between 0 and 1, not {level}"; "for 95%, write level = 0.95");
    }
    Ok(())
}

/// A solved problem.
#[derive(Clone, Copy)]
pub(crate) struct Inference<'a> {
    pub x: ArrayView2<'a, f64>,
    pub y: ArrayView2<'a, f64>,
    pub weights: Option<ArrayView1<'a, f64>>,
    pub has_intercept: bool,
    pub analysis: &'a Analysis,
}

/// What is believed of the noise.
#[derive(Clone, Debug)]
pub(crate) struct Noise {
    /// Each target's standard deviation, in a row of weight one.
    pub size: Array1<f64>,
    /// That of an estimate's error over its standard error.
    pub law: Law,
    sandwich: Option<Sandwich>,
}

/// White's estimate, on the fit's orthonormal columns and in units of the noise.
#[derive(Clone, Debug)]
struct Sandwich {
    covariance: Array2<f64>,
    estimate: Array1<f64>,
}

impl Noise {
    /// Noise whose standard deviation is known to be one.
    pub fn unit() -> Self {
        Self { size: Array1::ones(1), law: Law::Normal, sandwich: None }
    }

    /// The standard error, in units of the noise, of each quantity whose coordinates are a column.
    fn errors(&self, mut coordinates: Array2<f64>) -> Result<Array1<f64>> {
        let lengths = coordinates.map_axis(Axis(0), |column| vector_norm(column, 2.0));
        let Some(sandwich) = &self.sandwich else { return Ok(lengths) };
        coordinates /= &lengths.mapv(|length| length.max(f64::MIN_POSITIVE));
        let variances = (matmul(sandwich.covariance.view(), coordinates.view())? * coordinates).sum_axis(Axis(0));
        Ok(variances.mapv(|variance| variance.max(0.0).sqrt()) * lengths)
    }

    /// How many standard errors an interval reaches on each side.
    pub fn reach(&self, level: f64) -> Result<f64> {
        check_level(level).map(|()| self.law.isf((1.0 - level) / 2.0))
    }
}

impl Inference<'_> {
    /// The degrees of freedom of the residuals.
    pub fn freedom(&self) -> usize {
        self.x.nrows().saturating_sub(self.analysis.solution.rank + usize::from(self.has_intercept))
    }

    /// The noise that the residuals show, taken to be alike in every row.
    pub fn noise(&self) -> Result<Noise> {
        let (rows, freedom) = (self.x.nrows(), self.freedom() as f64);
        if freedom == 0.0 {
            bail!("{rows} coefficients fit {rows} rows exactly, so nothing is left to estimate the noise from";
                "use more rows or fewer columns");
        }
        let lengths = self.analysis.residuals.map_axis(Axis(0), |residuals| match self.weights {
            Some(weights) => vector_norm((weights.sqrt() * residuals).view(), 2.0),
            None => vector_norm(residuals, 2.0),
        });
        Ok(Noise { size: lengths / freedom.sqrt(), law: Law::T(freedom), sandwich: None })
    }

    /// `noise`, with the coefficients' covariance found in this way. There is one target.
    pub fn robust(&self, noise: Noise, kind: Covariance) -> Result<Noise> {
        if kind == Covariance::Classical || noise.size[0] == 0.0 {
            return Ok(noise);
        }
        let (factor, rows) = (&self.analysis.factor, self.x.nrows());
        let width = 1 + factor.basis.len();
        let start = || Ok((memory::zeros(width + 1, width, "the robust covariance")?, ()));
        let sums = factor.blocks(rows).keeping(width * width).sum(start, |(sums, ()), block| {
            let mut points = factor.coordinates(self.x.slice(s![block.clone(), ..]))?;
            for (mut point, row) in points.columns_mut().into_iter().zip(block) {
                let weight = self.weights.map_or(1.0, |weights| weights[row]);
                let slack = 1.0 - weight * point.fold(0.0, |sum, value| sum + value * value);
                let correction = match kind {
                    Covariance::Classical | Covariance::HC0 => 1.0,
                    Covariance::HC1 => (rows as f64 / self.freedom() as f64).sqrt(),
                    _ if slack < 1e-10 => bail!("the fit passes through one row whatever its value, so {kind:?} divides by zero";
                        "`leverage()` is 1 there, as for the only row of a category: leave it out, or merge the category"),
                    Covariance::HC2 => 1.0 / slack.sqrt(),
                    Covariance::HC3 => 1.0 / slack,
                };
                sums.row_mut(width).scaled_add(weight * (self.y[[row, 0]] / noise.size[0]), &point);
                point *= weight * (self.analysis.residuals[[row, 0]] / noise.size[0]) * correction;
            }
            lapack::gemm(1.0, points.view(), points.t(), 1.0, sums.slice_mut(s![..width, ..]))
        })?;
        let (covariance, estimate) = (sums.slice(s![..width, ..]).to_owned(), sums.row(width).to_owned());
        Ok(Noise { sandwich: Some(Sandwich { covariance, estimate }), ..noise })
    }

    /// The diagonal of the hat matrix.
    pub fn leverage(&self) -> Result<Array1<f64>> {
        let mut leverage = self.analysis.factor.prediction_variance(self.x)?;
        self.weights.iter().for_each(|weights| leverage *= weights);
        Ok(leverage)
    }

    /// The standard error at each row of `x`, for each target.
    pub fn prediction_errors(&self, noise: &Noise, x: ArrayView2<f64>, kind: Interval) -> Result<Array2<f64>> {
        let factor = &self.analysis.factor;
        let mut errors = memory::zeros(x.nrows(), noise.size.len(), "the intervals")?;
        factor.blocks(x.nrows()).fill(errors.view_mut(), |rows, mut out| {
            let mut own = noise.errors(factor.coordinates(x.slice(s![rows, ..]))?)?;
            if kind == Interval::Observation {
                own.mapv_inplace(|error| error.hypot(1.0));
            }
            out.assign(&(own.insert_axis(Axis(1)) * &noise.size));
            Ok(())
        })?;
        Ok(errors)
    }

    /// Those of the intercept, if there is one, and of each coefficient.
    fn coefficient_coordinates(&self) -> Result<Array2<f64>> {
        Ok(self.analysis.factor.coefficient_coordinates()?.slice_move(s![.., usize::from(!self.has_intercept)..]))
    }

    pub fn covariance(&self, noise: &Noise) -> Result<Array2<f64>> {
        let coordinates = self.coefficient_coordinates()? * noise.size[0];
        match &noise.sandwich {
            Some(sandwich) => matmul(coordinates.t(), matmul(sandwich.covariance.view(), coordinates.view())?.view()),
            None => gram(coordinates.view()),
        }
    }

    /// How many times each coefficient's variance is what it would be if its column were uncorrelated with the others.
    pub fn inflation(&self) -> Result<Array1<f64>> {
        if !self.has_intercept {
            bail!("variance inflation is measured about the means, so the model needs an intercept");
        }
        let coordinates = self.analysis.factor.coefficient_coordinates()?;
        let of = |column: usize| {
            let (spread, _) = self.spread(self.x.slice(s![.., column..=column]))?;
            Ok((vector_norm(coordinates.column(1 + column), 2.0) * spread).powi(2))
        };
        (0..self.x.ncols()).map(of).collect()
    }

    /// The lengths of a column about its mean and about zero.
    fn spread(&self, column: ArrayView2<f64>) -> Result<(f64, f64)> {
        let scale = reciprocal_power_of_two(largest_magnitude(column));
        let [mean, variance] = column_moments((&column * scale).view(), self.weights)?;
        let total = self.weights.map_or(column.nrows() as f64, |weights| weights.sum());
        Ok(((total * variance[0]).sqrt() / scale, (total * (variance[0] + mean[0] * mean[0])).sqrt() / scale))
    }

    /// Whether the fit can add a constant, through its intercept or through its columns.
    pub fn spans_constant(&self) -> Result<bool> {
        if self.has_intercept {
            return Ok(true);
        }
        let ones = Array2::ones((self.x.nrows(), 1));
        Ok(Problem::new(self.x, ones.view()).solve()?.map.apply(self.x)?.iter().all(|one| (one - 1.0).abs() < 1e-10))
    }

    /// Wald's statistic for every coefficient but the intercept, over their number.
    fn wald(&self, Sandwich { covariance, estimate }: &Sandwich) -> f64 {
        let slopes = estimate.slice(s![1..]);
        let weighed = solve(covariance.slice(s![1.., 1..]), slopes.insert_axis(Axis(1)));
        weighed.and_then(|weighed| dot(weighed.column(0), slopes)).unwrap_or(f64::NAN) / slopes.len() as f64
    }

    /// The table of `map`'s coefficients. `names` begins with the intercept's, if there is one.
    pub fn summary(&self, noise: &Noise, map: &LinearMap, names: Vec<String>) -> Result<Summary> {
        if self.y.ncols() != 1 {
            bail!("a summary is of one target, but y has {} columns", self.y.ncols(); "fit each on its own: y[:, 0]");
        }
        let first = usize::from(self.has_intercept);
        let coef: Array1<f64> = map.intercept.iter().take(first).chain(map.coef.column(0)).copied().collect();
        let mut se = noise.errors(self.coefficient_coordinates()?)? * noise.size[0];
        for column in 0..self.x.ncols() {
            let solution = &self.analysis.solution;
            if !self.analysis.factor.basis.contains(&column)
                || solution.dependent.iter().any(|set| set.contains(&column))
            {
                se[first + column] = f64::NAN;
            }
        }
        if self.has_intercept && !self.analysis.intercept_is_determined {
            se[0] = f64::NAN;
        }
        let (t, reach) = (&coef / &se, &se * noise.reach(0.95)?);

        let (rows, freedom, constant) = (self.x.nrows(), self.freedom(), usize::from(self.spans_constant()?));
        let (dof, model_freedom) = (freedom as f64, rows - freedom - constant);
        let (about_mean, about_zero) = self.spread(self.y)?;
        let unexplained = match if constant == 1 { about_mean } else { about_zero } {
            0.0 => f64::NAN,
            _ if model_freedom == 0 => 1.0,
            total => (noise.size[0] / total).powi(2) * dof,
        };
        let f = match &noise.sandwich {
            _ if model_freedom == 0 => f64::NAN,
            None => (1.0 - unexplained) / model_freedom as f64 / (unexplained / dof),
            Some(sandwich) if constant == first => self.wald(sandwich),
            Some(_) => f64::NAN,
        };
        Ok(Summary {
            p: t.mapv(|t| 2.0 * noise.law.sf(t.abs())),
            low: &coef - &reach,
            high: &coef + &reach,
            names,
            coef,
            se,
            t,
            r2: 1.0 - unexplained,
            adj_r2: 1.0 - unexplained * (rows - constant) as f64 / dof,
            residual_sd: noise.size[0],
            f,
            f_p: Law::F(model_freedom as f64, dof).sf(f),
            n: rows,
            df_model: model_freedom,
            df_resid: freedom,
            uses_t: noise.law != Law::Normal,
            title: None,
            deviances: None,
            remarks: Vec::new(),
        })
    }
}
