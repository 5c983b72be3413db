//! The shortcuts against fitting every fold.

use ndarray::{Array1, Array2, Axis, concatenate, s};

use super::*;
use crate::kernels::{Kernel, Pairwise};
use crate::models::*;
use crate::monitor::{Interrupt, Monitor, with_monitor, with_warnings};
use crate::scores::Score;
use crate::solvers::{GradientDescent, Sgd};
use crate::testing::{assert_close, normal};

fn brute_force(model: &Model, sample: &Sample, cv: &Splitter) -> Array1<f64> {
    let folds = cv.folds(sample, false).unwrap();
    Array1::from_shape_fn(folds.len(), |index| {
        let ((train, test), copy) = (folds.split(sample, index, false).unwrap(), model.unfitted());
        let predicted = copy.fit_sample(&train).unwrap().predict(test.x).unwrap();
        -Score::MeanSquaredError.of(test.y.unwrap().view(), predicted.view(), None).unwrap()
    })
}

#[test]
fn shortcuts_agree_with_fitting_every_fold() {
    let tall = normal(0, 30, 3) + 5.0;
    let lone_row = Array2::from_shape_fn((30, 1), |(row, _)| f64::from(row == 4));
    let designs = [
        concatenate![Axis(1), tall, lone_row],
        concatenate![Axis(1), tall, tall.slice(s![.., ..1])],
        normal(1, 30, 45),
        tall,
    ];
    let splitters =
        [Splitter::LeaveOneOut, Splitter::default(), Splitter::KFold { folds: 7, shuffle: Some(Randomness::Seed(1)) }];
    let scorer = Scorer::Named(Score::MeanSquaredError);
    let alphas = [1e-3, 0.01, 0.1, 1.0, 10.0, 100.0];
    for (x, cv) in designs.iter().flat_map(|x| splitters.iter().map(move |cv| (x, cv))) {
        let sample = Sample::new(x.clone(), normal(2, 30, 2) + 3.0);
        for fit_intercept in [true, false] {
            let kernel_ridge =
                |kernel, alpha| Model::new(KernelRidge { kernel, alpha, fit_intercept, ..KernelRidge::default() });
            let ridge = |alpha| Model::new(Ridge { alpha, fit_intercept });
            let squares = Model::new(PolynomialFeatures {
                degree: if x.ncols() < 9 { 2 } else { 1 },
                ..PolynomialFeatures::default()
            });
            let few = vec![
                Model::new(LinearRegression { fit_intercept }),
                ridge(0.5),
                Model::new(Pipeline::new(vec![squares, ridge(0.5)]).unwrap()),
                kernel_ridge(KernelFunction::Laplacian, 0.1),
                kernel_ridge(KernelFunction::Linear, 0.1),
                kernel_ridge(KernelFunction::Linear, 0.0),
            ];
            for models in
                [few, alphas.map(ridge).into(), alphas.map(|alpha| kernel_ridge(KernelFunction::Rbf, alpha)).into()]
            {
                with_warnings(|| {
                    let table =
                        validate::scores(&models, &sample, &cv.split(30, None).unwrap(), &scorer, false).unwrap();
                    for (model, scores) in models.iter().zip(table.rows()) {
                        assert_close(&scores, &brute_force(model, &sample, cv), 1e-8);
                    }
                });
            }
        }
    }
}

#[test]
fn a_search_warns_once_of_each_thing_that_matters() {
    let x = normal(3, 40, 2);
    let sample = Sample::new(concatenate![Axis(1), x, x], x.sum_axis(Axis(1)));
    let warnings = |model: Model, name: &str, values: Vec<Value>| {
        let grid = Value::Map(vec![(name.to_owned(), Value::List(values))]);
        with_warnings(|| Model::new(GridSearchCV::new(&model, &grid).unwrap()).fit_sample(&sample).map(drop).unwrap()).1
    };
    let dependent = warnings(Model::new(LinearRegression::default()), "fit_intercept", vec![true.into(), false.into()]);
    assert!(dependent.len() == 1 && dependent[0].contains("depend"), "{dependent:?}");
    let edge = warnings(Model::new(Ridge::default()), "alpha", vec![1.0.into(), 10.0.into(), 100.0.into()]);
    assert_eq!(edge, ["the best alpha, 1, is at the edge of its grid: try smaller values too"]);
}

#[test]
fn long_work_reports_progress_and_stops_when_asked() {
    /// Asks to stop at the first report.
    struct Impatient(Interrupt);
    impl Monitor for Impatient {
        fn warn(&self, _: &str) {}
        fn progress(&self, _: &str, _: usize, _: usize) {
            self.0.raise();
        }
        fn interrupt(&self) -> Interrupt {
            self.0.clone()
        }
    }
    let (sample, points) = (Sample::new(normal(4, 50, 3), normal(5, 50, 1)), normal(6, 200_000, 1));
    let (ridge, cv, scorer) = (Model::new(Ridge::default()), Splitter::default(), Scorer::default());
    let endless = Some(usize::MAX);
    let jobs: [&dyn Fn() -> Result<()>; 6] = [
        &|| cross_val_score(&ridge, &sample, &cv, &scorer).map(drop),
        &|| learning_curve(&ridge, &sample, &[0.5, 1.0], &cv, &scorer, None).map(drop),
        &|| Model::new(LassoCV::default()).fit_sample(&sample).map(drop),
        &|| GradientDescent { iterations: endless, ..GradientDescent::default() }.run(&sample).map(drop),
        &|| Sgd { epochs: usize::MAX, ..Sgd::default() }.run(&sample).map(drop),
        &|| Kernel::Rbf { gamma: 1.0 }.times(points.view(), points.view(), points.view()).map(drop),
    ];
    for job in jobs {
        let outcome = with_monitor(std::rc::Rc::new(Impatient(Interrupt::default())), job);
        assert_eq!(outcome.unwrap_err().message(), "interrupted");
    }
}
