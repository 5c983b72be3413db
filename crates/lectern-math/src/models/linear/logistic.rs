use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis, concatenate};

use crate::least_squares::LinearMap;
use crate::linalg::checks;
use crate::models::{Abilities, ClassWeight, Classes, Data, Estimator, Fit, Fitted, Sample, Value, model, setting};
use crate::solvers::glm::{Family, Glm};
use crate::{Array, Result, bail, simd};

model! {
    /// Minimises `C` times the summed log loss, plus ‖w‖² / 2; `C = inf` is no penalty. `l1_ratio` moves that share
    /// of the penalty to ‖w‖₁, which sets coefficients to exactly zero; `penalty = "l1"`, "l2" or () says the same as a
    /// ratio of 1, 0 or `C = inf`. More than two classes share one softmax. `class_weight` is "balanced", or a map from
    /// labels to weights.
    /// It converges fully in any units, and learns `classes_`, `coef_`, `intercept_` and `n_iter_`.
    classifier LogisticRegression() {
        C: f64 = 1.0 => POSITIVE_OR_INFINITE,
        l1_ratio: f64 = 0.0 => FRACTION,
        penalty: Penalty = Penalty::ElasticNet,
        fit_intercept: bool = true,
        class_weight: ClassWeight = ClassWeight::default(),
        max_iter: usize = Glm::USUAL.max_iter => POSITIVE,
        tol: f64 = Glm::USUAL.tol => NON_NEGATIVE,
    }
    example "let model = LogisticRegression().fit([1, 2, 3, 4, 5], [\"no\", \"no\", \"yes\", \"no\", \"yes\"]);\nmodel.predict([0, 9])"
}

/// Which norm of the coefficients is penalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Penalty {
    L1,
    L2,
    /// Both, as `l1_ratio` says.
    ElasticNet,
    None,
}

setting!(Penalty, r#""l1", "l2", "elasticnet", or () for none"#, {
    Value::Text(text) if text == "l1" => Self::L1,
    Value::Text(text) if text == "l2" => Self::L2,
    Value::Text(text) if text == "elasticnet" => Self::ElasticNet,
    Value::None => Self::None,
}, |penalty| match penalty {
    Self::L1 => "l1".into(),
    Self::L2 => "l2".into(),
    Self::ElasticNet => "elasticnet".into(),
    Self::None => Value::None,
});

/// A linear score for each class, or for the later of two, whose softmax gives their chances.
pub struct Logits {
    map: LinearMap,
    classes: Data,
}

impl Estimator for LogisticRegression {
    type Function = Logits;

    fn abilities(&self) -> Abilities {
        Abilities { finds_non_finite: true, ..Abilities::WEIGHTED }
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Logits>> {
        let classes = sample.classes()?;
        let weights = self.row_weights(&classes, sample.weights())?;
        let Classes { labels, of_rows } = classes;
        let family = if labels.rows() == 2 { Family::Binomial } else { Family::Multinomial(labels.rows()) };
        let Self { fit_intercept: intercept, max_iter, tol, .. } = *self;
        let y = Array1::from_iter(of_rows.into_iter().map(|class| class as f64));
        let [l1, penalty] = self.shares()?.map(|share| share / self.C);
        let glm = Glm { family, intercept, penalty, l1, max_iter, tol };
        let fit = glm.fit(sample.x.view(), y.view(), weights.as_ref().map(|weights| weights.view()), None)?;
        fit.dependence.iter().for_each(|dependence| dependence.warn_of_dependence(sample.x.names()));
        Ok(Fit::new(Logits { map: fit.map, classes: labels })
            .with("coef_", fit.coef.reversed_axes())
            .with("intercept_", fit.intercept)
            .with("n_iter_", fit.iterations))
    }
}

impl LogisticRegression {
    /// Those of the L1 and the L2 penalty.
    fn shares(&self) -> Result<[f64; 2]> {
        Ok(match (self.penalty, self.l1_ratio) {
            (Penalty::ElasticNet, ratio) => [ratio, 1.0 - ratio],
            (Penalty::L1, 0.0 | 1.0) => [1.0, 0.0],
            (Penalty::L2, 0.0) => [0.0, 1.0],
            (Penalty::None, 0.0) => [0.0, 0.0],
            (_, ratio) => bail!("penalty and l1_ratio = {ratio} disagree"; "leave out one of them"),
        })
    }

    /// Balanced classes have equal total weight, counting the rows' own.
    fn row_weights(&self, classes: &Classes, own: Option<ArrayView1<f64>>) -> Result<Option<Array1<f64>>> {
        let (ClassWeight::Balanced, Some(own)) = (&self.class_weight, own) else {
            return self.class_weight.of_rows(classes, own);
        };
        let (mut totals, share) = (vec![0.0; classes.count()], own.sum() / classes.count() as f64);
        classes.of_rows.iter().zip(own).for_each(|(&class, weight)| totals[class] += weight);
        Ok(Some(classes.of_rows.iter().zip(own).map(|(&class, weight)| weight / totals[class] * share).collect()))
    }
}

impl Logits {
    /// A row for each class, or one for the later of two.
    pub fn coef(&self) -> ArrayView2<'_, f64> {
        self.map.coef.t()
    }

    pub fn intercept(&self) -> ArrayView1<'_, f64> {
        self.map.intercept.view()
    }

    fn scores(&self, x: &Data) -> Result<Array2<f64>> {
        let scores = self.map.apply(x.view())?;
        if let Some((row, ..)) = checks::first_non_finite(scores.view())? {
            x.check_finite("X")?;
            bail!("the score of row {row} overflows"; "give X in the units that it had in fit");
        }
        Ok(scores)
    }
}

impl Fitted for Logits {
    fn apply(&self, x: &Data) -> Result<Data> {
        let scores = self.scores(x)?;
        if scores.ncols() > 1 {
            return self.classes.of_largest(scores.view());
        }
        let labels = [0, 1].map(|class| self.classes.view()[[class, 0]]);
        let predicted = scores.remove_axis(Axis(1)).mapv_into(|score| labels[usize::from(score > 0.0)]);
        Ok(Data::from(predicted).with_codings(vec![self.classes.coding(0).clone()]))
    }

    fn shows_non_finite(&self) -> bool {
        true
    }

    fn classes(&self) -> Option<&Data> {
        Some(&self.classes)
    }

    fn probabilities(&self, x: &Data) -> Result<Array2<f64>> {
        let mut scores = self.scores(x)?;
        if scores.ncols() == 1 {
            scores = concatenate![Axis(1), Array2::zeros(scores.dim()), scores];
        }
        if scores.is_empty() {
            return Ok(scores);
        }
        Ok(simd::softmax(Array::from(scores), Some(1))?.into_array().into_matrix()?.into_owned())
    }

    fn decision(&self, x: &Data) -> Result<Data> {
        Ok(Data::shaped(self.scores(x)?, self.classes.rows() == 2))
    }
}
