use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};

use super::Solved;
use crate::linalg::blocks::RowBlocks;
use crate::linalg::columns::{block_height, centring};
use crate::text::listing;
use crate::{Result, bail, lapack, memory, monitor};

/// The function `x coef + intercept`.
#[derive(Clone, Debug)]
pub struct LinearMap {
    /// Features × targets.
    pub coef: Array2<f64>,
    pub intercept: Array1<f64>,
    /// A point among the data, and the value there. Predicting from it loses no digits when `x` is far from zero.
    origin: Array1<f64>,
    at_origin: Array1<f64>,
}

impl LinearMap {
    /// The function that has these slopes, and the value `at_origin` at `origin`.
    pub fn through(origin: Array1<f64>, at_origin: Array1<f64>, coef: Array2<f64>) -> Self {
        let intercept = Zip::from(&at_origin).and(coef.columns()).map_collect(|value, coef| {
            coef.iter().zip(&origin).fold(*value, |sum, (coef, origin)| sum - coef * origin)
        });
        Self { coef, intercept, origin, at_origin }
    }

    pub fn apply(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let (columns, targets) = self.coef.dim();
        if x.ncols() != columns {
            bail!("X has {} columns but there are coefficients for {columns}", x.ncols());
        }
        let mut values = memory::zeros(x.nrows(), targets, "the predictions")?;
        let height = block_height(x).max(if targets > 1 { 240 } else { 1 });
        let centring = centring(self.origin.view());
        RowBlocks::new(x.nrows(), height, columns * (8 + 2 * targets)).fill(values.view_mut(), |rows, mut out| {
            match targets {
                1..8 => {
                    Zip::from(out.columns_mut()).and(&self.at_origin).for_each(|mut column, &value| column.fill(value))
                }
                _ => out.assign(&self.at_origin),
            }
            let centred = centring.of_block(x.slice(s![rows, ..]));
            lapack::gemm(1.0, centred.view(), self.coef.view(), 1.0, out)
        })?;
        Ok(values)
    }
}

#[derive(Clone, Debug)]
pub struct Solution {
    pub map: LinearMap,
    /// The number of independent columns, after centring if there is an intercept.
    pub rank: usize,
    /// The sets of columns that depend on each other; none when there are more columns than rows.
    /// A set of one is a constant column.
    pub dependent: Vec<Vec<usize>>,
    has_intercept: bool,
}

impl Solved<'_> {
    pub(super) fn solution(&self) -> Result<Solution> {
        let (x_frame, y_scale) = (&self.design.x_frame, &self.design.y_frame.scale);
        let mut coef = self.estimate.coef.mapv(|coef| coef.high);
        Zip::from(&mut coef).and_broadcast(x_frame.scale.view().insert_axis(Axis(1))).and_broadcast(y_scale).for_each(
            |coef, x_scale, y_scale| {
                let ratio = x_scale / y_scale;
                *coef = if ratio.is_normal() { *coef * ratio } else { *coef * x_scale / y_scale } + 0.0;
            },
        );
        let at_origin = self.estimate.centre.mapv(|centre| centre.high) / y_scale;
        let mut intercept = self.estimate.intercepts(&self.design).mapv(|intercept| intercept.high) / y_scale;
        // What is left when double-double terms cancel exactly.
        intercept.zip_mut_with(&at_origin, |b, level| *b = if b.abs() < 1e-28 * level.abs() { 0.0 } else { *b });
        if !coef.iter().chain(&intercept).all(|value| value.is_finite()) {
            bail!("the coefficients are too large to hold"; "change the units of X or y");
        }
        let map = LinearMap { coef, intercept, origin: &x_frame.shift / &x_frame.scale, at_origin };
        let has_intercept = self.design.problem.intercept;
        let groups = self.dependence.as_ref().zip(self.factor.as_ref()).map(|(found, factor)| found.groups(factor));
        Ok(Solution { map, rank: self.rank, dependent: groups.unwrap_or_default(), has_intercept })
    }
}

impl Solution {
    /// Whether this is a column of ones beside an intercept, as `PolynomialFeatures` makes: harmless, and usual.
    pub fn is_bias_column(&self, column: usize) -> bool {
        self.has_intercept && self.map.origin[column] == 1.0 && self.dependent.iter().any(|group| *group == [column])
    }

    /// Says which columns depend on each other, if any do, by name or else by number.
    pub fn warn_of_dependence(&self, names: Option<&[String]>) {
        let list = |columns: &[usize]| {
            listing(columns.iter().map(|&j| names.map_or_else(|| j.to_string(), |names| format!("{:?}", names[j]))))
        };
        let (constant, related): (Vec<_>, Vec<_>) = self.dependent.iter().partition(|group| group.len() == 1);
        let constant: Vec<usize> = constant.iter().map(|group| group[0]).filter(|&j| !self.is_bias_column(j)).collect();
        let mut causes: Vec<String> =
            related.iter().take(5).map(|group| format!("columns {} depend on each other", list(group))).collect();
        if related.len() > causes.len() {
            causes.push(format!("so do {} more sets", related.len() - causes.len()));
        }
        if !constant.is_empty() {
            let (noun, verb) = if constant.len() == 1 { ("column", "is") } else { ("columns", "are") };
            let state = if self.has_intercept { "constant, like the intercept" } else { "all zeros" };
            causes.push(format!("{noun} {} {verb} {state}", list(&constant)));
        }
        if !causes.is_empty() {
            monitor::warn(format!(
                "{}. With dependent columns many coefficients fit equally well; these are the smallest. \
                 Drop the redundant columns, or use Ridge",
                causes.join("; ")
            ));
        }
    }
}
