use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, Axis};

use super::calibration::{Sigmoid, couple};
use super::function::Basis;
use super::machine::{Gamma, Machine, StepLimit};
use crate::data::Classes;
use crate::linalg::checks;
use crate::models::jobs::{self, Jobs};
use crate::models::{
    Abilities, ClassWeight, Data, Estimator, Fit, Fitted, KernelFunction, Randomness, Sample, Value, model, setting,
};
use crate::{Result, bail, memory, monitor};

model! {
    /// Support vector classification: the widest margin between two classes, where each unit by which a row falls short
    /// of it costs `C`. Among more classes every pair votes. `kernel` and `gamma` are as for `SVR`. It has
    /// `decision_function`, and with `probability = true` also `predict_proba`, for five more fits on random folds.
    /// It learns `support_`, `support_vectors_`, `n_support_`, `dual_coef_` and `intercept_`.
    classifier SVC() {
        C: f64 = 1.0 => POSITIVE,
        kernel: KernelFunction = KernelFunction::Rbf,
        gamma: Gamma = Gamma::Scale => NON_NEGATIVE,
        degree: f64 = 3.0 => NON_NEGATIVE,
        coef0: f64 = 0.0,
        class_weight: ClassWeight = ClassWeight::default(),
        decision_function_shape: DecisionShape = DecisionShape::Classes,
        tol: f64 = 1e-3 => POSITIVE,
        max_iter: StepLimit = StepLimit::Usual,
        probability: bool = false,
        random_state: Randomness = Randomness::Entropy,
    }
    example "SVC().fit([0, 1, 2, 3], [\"no\", \"no\", \"yes\", \"yes\"]).predict([0.5, 2.5])"
    tested with { C: 100.0, tol: 1e-12 }
}

/// What the columns of `decision_function` stand for, among more than two classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecisionShape {
    /// A class's votes, plus less than a third that grows with its margins.
    Classes,
    /// The margin of the earlier class of each pair.
    Pairs,
}

setting!(DecisionShape, r#""ovr" or "ovo""#, {
    Value::Text(text) if text == "ovr" => Self::Classes,
    Value::Text(text) if text == "ovo" => Self::Pairs,
}, |shape| if *shape == Self::Classes { "ovr" } else { "ovo" }.into());

/// A boundary between each two classes.
pub struct Boundaries {
    classes: Data,
    /// For each class, its support vectors, and a column of their coefficients against each other class.
    supports: Vec<(Basis, Array2<f64>)>,
    /// For each pair. A margin is positive on the side of the earlier class.
    intercepts: Array1<f64>,
    /// For each pair, if probabilities were asked for.
    sigmoids: Vec<Sigmoid>,
    shape: DecisionShape,
}

pub(super) fn pairs(classes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..classes).flat_map(move |earlier| (earlier + 1..classes).map(move |later| (earlier, later)))
}

impl SVC {
    /// The rows of each class that cost anything, and the cost of every row.
    fn costs(&self, sample: &Sample, classes: &Classes) -> Result<(Vec<Vec<usize>>, Array1<f64>)> {
        let weights = self.class_weight.of_rows(classes, sample.weights())?;
        let (costs, mut members) =
            (weights.unwrap_or_else(|| Array1::ones(sample.x.rows())) * self.C, classes.members());
        members.iter_mut().for_each(|rows| rows.retain(|&row| costs[row] > 0.0));
        if let Some(class) = members.iter().position(Vec::is_empty) {
            bail!("every row of the class {} weighs nothing", classes.labels.label(class); "leave those rows out");
        }
        Ok((members, costs))
    }
}

impl Estimator for SVC {
    type Function = Boundaries;

    fn abilities(&self) -> Abilities {
        Abilities { takes_zero_weights: true, takes_weights: true, ..self.kernel.abilities() }
    }

    fn stays_on_thread(&self) -> bool {
        self.kernel.stays_on_thread() || (self.probability && self.random_state.is_shared())
    }

    fn learn(&self, sample: &Sample) -> Result<Fit<Boundaries>> {
        let (x, classes) = (&sample.x, sample.classes()?);
        let ((members, costs), count) = (self.costs(sample, &classes)?, classes.count());
        let machine = Machine::new(&self.kernel, x, self.gamma, [self.degree, self.coef0, self.tol], self.max_iter)?;
        memory::check(x.rows(), 8 * count, "the coefficients of every pair of classes")?;
        let all: Vec<(usize, usize)> = pairs(count).collect();
        let rows_of = |(earlier, later): (usize, usize)| {
            let mut rows = [&members[earlier][..], &members[later]].concat();
            rows.sort();
            rows.into_iter().map(|row| (row, classes.of_rows[row] == earlier)).collect::<Vec<_>>()
        };
        let solutions = jobs::run("fitting pairs of classes", all.len(), Jobs::of(sample), |pair| {
            machine.separate(&rows_of(all[pair]), &costs)
        })?;
        let mut sigmoids = Vec::new();
        if self.probability {
            let seed = self.random_state.with(|random| random.up_to((1 << 31) - 2)) as u32;
            for &pair in &all {
                let mut rows = rows_of(pair);
                rows.sort_unstable_by_key(|&(row, is_earlier)| (!is_earlier, row));
                sigmoids.push(Sigmoid::fit(&machine, rows, &costs, seed)?);
                monitor::progress("fitting probabilities", sigmoids.len(), all.len())?;
            }
        }
        let mut coef = memory::zeros(x.rows(), count - 1, "the coefficients")?;
        for (&(earlier, later), solution) in all.iter().zip(&solutions) {
            for ((row, is_earlier), &value) in rows_of((earlier, later)).into_iter().zip(&solution.coef) {
                coef[[row, if is_earlier { later - 1 } else { earlier }]] = value;
            }
        }
        let is_support = |row: &usize| coef.row(*row).iter().any(|&value| value != 0.0);
        let by_class: Vec<Vec<usize>> =
            members.iter().map(|rows| rows.iter().copied().filter(is_support).collect()).collect();
        let supports = by_class.iter().map(|rows| Ok((machine.basis.subset(rows)?, coef.select(Axis(0), rows))));
        let boundaries = Boundaries {
            classes: classes.labels,
            supports: supports.collect::<Result<_>>()?,
            intercepts: solutions.iter().map(|solution| solution.intercept).collect(),
            sigmoids,
            shape: self.decision_function_shape,
        };
        // Of two classes, it is the later that scikit-learn counts as positive.
        let (sign, support) = (if count == 2 { -1.0 } else { 1.0 }, by_class.concat());
        let mut fit = Fit::new(boundaries);
        if matches!(self.kernel, KernelFunction::Linear) {
            let weights = fit.function.weights()? * sign;
            fit = fit.with("coef_", weights);
        }
        let intercepts = &fit.function.intercepts * sign;
        Ok(fit
            .with("support_", Array1::from_iter(support.iter().map(|&row| row as f64)))
            .with("support_vectors_", machine.basis.subset(&support)?.points.view().to_owned())
            .with("n_support_", Array1::from_iter(by_class.iter().map(|rows| rows.len() as f64)))
            .with("dual_coef_", coef.select(Axis(0), &support).reversed_axes() * sign)
            .with("intercept_", intercepts)
            .with("n_iter_", Array1::from_iter(solutions.iter().map(|solution| solution.steps as f64))))
    }
}

type RowWriter<'a> = &'a mut dyn FnMut(ArrayView1<f64>, ArrayViewMut1<f64>) -> Result<()>;

impl Boundaries {
    /// Adds up, for each pair, what its two classes give against each other. `of_class` gives a column for each rival.
    fn by_pairs(
        &self,
        rows: usize,
        of_class: impl Fn(&Basis, ArrayView2<f64>) -> Result<Array2<f64>>,
    ) -> Result<Array2<f64>> {
        let count = self.supports.len();
        let mut sums = memory::zeros(rows, self.intercepts.len(), "the margins of every pair of classes")?;
        for (class, (basis, coef)) in self.supports.iter().enumerate() {
            for (rival, values) in of_class(basis, coef.view())?.columns().into_iter().enumerate() {
                let (earlier, later) = if rival < class { (rival, class) } else { (class, rival + 1) };
                let pair = earlier * (2 * count - earlier - 1) / 2 + later - earlier - 1;
                sums.column_mut(pair).scaled_add(1.0, &values);
            }
        }
        Ok(sums)
    }

    /// For a linear kernel, a row for each pair.
    fn weights(&self) -> Result<Array2<f64>> {
        let of_class = |basis: &Basis, coef: ArrayView2<f64>| crate::linalg::matmul(basis.points.view().t(), coef);
        Ok(self.by_pairs(self.supports[0].0.points.columns(), of_class)?.reversed_axes())
    }

    fn margins(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        let margins = self.by_pairs(x.nrows(), |basis, coef| basis.times(x, coef))? + &self.intercepts;
        checks::finite(margins.view(), "the decision function").map_err(|error| error.hint("check the units of X"))?;
        Ok(margins)
    }

    /// A column for each class. `write` makes each row, which starts as zeros, from that point's margins.
    fn by_classes(&self, x: ArrayView2<f64>, write: RowWriter) -> Result<Array2<f64>> {
        let (height, interrupt) = (((1 << 22) / self.intercepts.len()).max(1), monitor::interrupt());
        let mut all = memory::zeros(x.nrows(), self.supports.len(), "the scores of the classes")?;
        for (block, mut out) in x.axis_chunks_iter(Axis(0), height).zip(all.axis_chunks_iter_mut(Axis(0), height)) {
            for (margins, out) in self.margins(block)?.rows().into_iter().zip(out.rows_mut()) {
                interrupt.check()?;
                write(margins, out)?;
            }
        }
        Ok(all)
    }

    /// Each class's votes, plus what `bonus` makes of the sum of its margins.
    fn votes(&self, x: ArrayView2<f64>, bonus: fn(f64) -> f64) -> Result<Array2<f64>> {
        let mut sums = vec![0.0; self.supports.len()];
        self.by_classes(x, &mut |margins, mut votes| {
            for ((earlier, later), &margin) in pairs(sums.len()).zip(margins) {
                votes[if margin > 0.0 { earlier } else { later }] += 1.0;
                sums[earlier] += margin;
                sums[later] -= margin;
            }
            votes.iter_mut().zip(&mut sums).for_each(|(votes, sum)| *votes += bonus(std::mem::take(sum)));
            Ok(())
        })
    }
}

impl Fitted for Boundaries {
    fn apply(&self, x: &Data) -> Result<Data> {
        self.classes.of_largest(self.votes(x.view(), |_| 0.0)?.view())
    }

    fn classes(&self) -> Option<&Data> {
        Some(&self.classes)
    }

    fn probabilities(&self, x: &Data) -> Result<Array2<f64>> {
        if self.sigmoids.is_empty() {
            bail!("this SVC was fitted without probabilities"; "fit SVC(probability = true), or use decision_function");
        }
        self.by_classes(x.view(), &mut |margins, chances| couple(&self.sigmoids, margins, chances))
    }

    fn decision(&self, x: &Data) -> Result<Data> {
        Ok(match self.shape {
            _ if self.supports.len() == 2 => Data::shaped(-self.margins(x.view())?, true),
            DecisionShape::Pairs => self.margins(x.view())?.into(),
            DecisionShape::Classes => self.votes(x.view(), |sum| sum / (3.0 * (sum.abs() + 1.0)))?.into(),
        })
    }
}
