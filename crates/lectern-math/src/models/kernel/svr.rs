use ndarray::{Array1, Axis, array};

use super::machine::{Gamma, Machine, StepLimit};
use super::ridge::Expansion;
use crate::linalg::matmul;
use crate::models::{Abilities, Estimator, Fit, KernelFunction, Sample, model};
use crate::{Result, monitor};

model! {
    /// Support vector regression: errors within `epsilon` are free, and larger ones cost `C` for each unit beyond it.
    /// `kernel` is as for `KernelRidge`. `gamma` is a number, "auto" for 1 over the number of features, or "scale" for
    /// that over their variance. It learns `support_`, `support_vectors_`, `dual_coef_` and `intercept_`.
    regressor SVR() {
        kernel: KernelFunction = KernelFunction::Rbf,
        C: f64 = 1.0 => POSITIVE,
        epsilon: f64 = 0.1 => NON_NEGATIVE,
        gamma: Gamma = Gamma::Scale => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 0.0,
        tol: f64 = 1e-3 => POSITIVE,
        max_iter: StepLimit = StepLimit::Usual,
    }
    example "SVR(C = 10).fit([0, 1, 2, 3], [0, 1, 4, 9]).predict([1.5])"
    tested with { C: 100.0, epsilon: 0.01, tol: 1e-12 }
}

impl Estimator for SVR {
    type Function = Expansion;

    fn abilities(&self) -> Abilities {
        Abilities { takes_zero_weights: true, takes_weights: true, ..self.kernel.abilities() }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Expansion>> {
        let (x, y) = (&sample.x, sample.single_target("SVR")?);
        let machine = Machine::new(&self.kernel, x, self.gamma, [self.degree, self.coef0, self.tol], self.max_iter)?;
        let cost = |row: usize| self.C * sample.weights().map_or(1.0, |weights| weights[row]);
        let members: Vec<usize> = (0..x.rows()).filter(|&row| cost(row) > 0.0).collect();
        let targets = y.view().column(0).select(Axis(0), &members).to_vec();
        let bounds: Vec<[f64; 2]> = members.iter().map(|&row| [-cost(row), cost(row)]).collect();
        let solution = machine.solve(&members, &targets, &bounds, self.epsilon)?;
        let each = members.iter().zip(solution.coef).filter(|&(_, coef)| coef != 0.0);
        let (support, coef): (Vec<usize>, Vec<f64>) = each.unzip();
        if support.is_empty() && targets.iter().any(|&target| target != targets[0]) {
            monitor::warn(format!(
                "every target is within epsilon = {} of one number, so SVR predicts only that. Lower epsilon, or scale y",
                self.epsilon
            ));
        }
        let (basis, coef) = (machine.basis.subset(&support)?, Array1::from(coef).insert_axis(Axis(1)));
        let (vectors, dual) = (basis.points.clone(), coef.t().to_owned());
        let mut fit = Fit::new(Expansion { basis, coef, offset: array![solution.intercept], as_vector: y.is_vector() });
        if matches!(self.kernel, KernelFunction::Linear) {
            fit = fit.with("coef_", matmul(dual.view(), vectors.view())?);
        }
        Ok(fit
            .with("support_", Array1::from_iter(support.iter().map(|&row| row as f64)))
            .with("support_vectors_", vectors.view().to_owned())
            .with("n_support_", array![support.len() as f64])
            .with("dual_coef_", dual)
            .with("intercept_", array![solution.intercept])
            .with("n_iter_", solution.steps))
    }
}
