//! The conformance suite: what every model must do.

use ndarray::{Array2, Axis, array, s};

use super::*;
use crate::Array;
use crate::monitor::with_warnings;
use crate::selection::GridSearchCV;
use crate::testing::{assert_close, normal};

fn every_model() -> Vec<Model> {
    let rbf = KernelFunction::Rbf;
    let grid = Value::Map(vec![("alpha".to_owned(), array![0.1, 1.0].into())]);
    vec![
        Model::new(LinearRegression::default()),
        Model::new(Ridge::default()),
        Model::new(Lasso { alpha: 0.01, ..Lasso::default() }),
        Model::new(ElasticNet { alpha: 0.01, ..ElasticNet::default() }),
        Model::new(RidgeCV { alphas: vec![0.1, 1.0], ..RidgeCV::default() }),
        Model::new(LassoCV::default()),
        Model::new(BayesianRidge::default()),
        Model::new(KernelRidge { kernel: rbf.clone(), alpha: 0.01, fit_intercept: true, ..KernelRidge::default() }),
        Model::new(GaussianProcessRegressor { alpha: 0.01, ..GaussianProcessRegressor::default() }),
        Model::new(
            Pipeline::new(vec![Model::new(PolynomialFeatures::default()), Model::new(LinearRegression::default())])
                .unwrap(),
        ),
        Model::new(GridSearchCV::new(&Model::new(Ridge::default()), &grid).unwrap()),
        Model::new(PolynomialFeatures::default()),
        Model::new(StandardScaler::default()),
        Model::new(PCA::default()),
        Model::new(KernelPCA { kernel: rbf, n_components: Some(2), ..KernelPCA::default() }),
        Model::new(Nystroem { n_components: 10, random_state: Randomness::Seed(0), ..Nystroem::default() }),
    ]
}

fn data() -> (Array2<f64>, ndarray::Array1<f64>) {
    let x = normal(0, 40, 3);
    let y = x.dot(&array![1.0, -2.0, 0.5]) + normal(1, 40, 1).column(0).mapv(|noise| 3.0 + 0.3 * noise);
    (x, y)
}

fn output(model: &Model, x: impl Into<Data>) -> Array2<f64> {
    model.apply(&x.into()).unwrap().view().to_owned()
}

fn named(x: Array2<f64>, names: &[&str]) -> Data {
    Data::new(x.into(), Some(names.iter().map(|&name| name.to_owned()).collect())).unwrap()
}

#[test]
fn an_ordinary_fit_is_good_silent_and_repeatable() {
    let (x, y) = data();
    for model in every_model() {
        assert!(model.apply(&x.clone().into()).unwrap_err().message().contains("not been fitted"), "{model}");
        let (_, warnings) = with_warnings(|| model.fit(x.clone(), y.clone()).map(drop).unwrap());
        assert!(warnings.is_empty(), "{model}: {warnings:?}");
        assert!(!model.abilities().predicts || model.score(x.clone(), y.clone(), None).unwrap() > 0.9, "{model}");
        let copy = model.unfitted();
        assert!(!copy.is_fitted() && copy.to_string() == model.to_string());
        copy.fit(normal(2, 12, 1), normal(3, 12, 1)).unwrap().fit(x.clone(), y.clone()).unwrap();
        assert_eq!(output(&copy, x.clone()), output(&model, x.clone()), "{model}");
    }
}

#[test]
fn rows_are_independent_and_layout_does_not_matter() {
    let (x, y) = data();
    let mut turned = x.slice(s![..;-1, ..]).t().as_standard_layout().into_owned().reversed_axes();
    turned.invert_axis(Axis(0));
    for model in every_model() {
        let expected = output(model.fit(x.clone(), y.clone()).unwrap(), x.clone());
        assert_close(&output(&model, x.slice(s![5..6, ..]).to_owned()), &expected.slice(s![5..6, ..]), 1e-11);
        assert_eq!(output(&model, Array2::zeros((0, 3))).nrows(), 0);
        assert_close(&output(model.fit(turned.clone(), y.clone()).unwrap(), turned.clone()), &expected, 1e-10);
    }
}

#[test]
fn predictions_take_the_form_of_the_target() {
    let (x, y) = data();
    for model in every_model().into_iter().filter(|model| model.abilities().predicts) {
        let as_vector = model.fit(x.clone(), y.clone()).unwrap().predict(x.clone()).unwrap();
        let as_column = model.fit(x.clone(), y.clone().insert_axis(Axis(1))).unwrap().predict(x.clone()).unwrap();
        assert!(as_vector.is_vector() && !as_column.is_vector() && as_vector.view() == as_column.view(), "{model}");
    }
}

#[test]
fn columns_are_found_by_name() {
    let (x, y) = data();
    for model in every_model() {
        let expected = output(model.fit(named(x.clone(), &["a", "b", "c"]), y.clone()).unwrap(), x.clone());
        assert_close(
            &output(&model, named(x.select(Axis(1), &[2, 0, 0, 1]), &["C", "other", "a", "b"])),
            &expected,
            1e-11,
        );
        assert!(model.apply(&named(x.clone(), &["a", "b", "z"])).unwrap_err().message().contains("\"c\""));
    }
}

#[test]
fn bad_data_is_refused_and_the_last_fit_stays() {
    let (x, y) = data();
    let mut missing = x.clone();
    missing[[7, 1]] = f64::NAN;
    for model in every_model() {
        let before = output(model.fit(x.clone(), y.clone()).unwrap(), x.clone());
        let message = |x: Data| model.fit(x, y.clone()).unwrap_err().to_string();
        assert!(message(missing.clone().into()).contains("row 7, column 1"), "{model}");
        assert!(message(named(missing.clone(), &["a", "b", "c"])).contains("row 7 of column \"b\""), "{model}");
        assert!(message(x.t().to_owned().into()).contains("X.T"), "{model}");
        assert!(message(Array2::zeros((40, 0)).into()).contains("nothing to fit"), "{model}");
        assert!(model.apply(&missing.clone().into()).unwrap_err().message().contains("row 7"), "{model}");
        assert!(model.apply(&normal(2, 5, 2).into()).unwrap_err().message().contains("3 columns"), "{model}");
        assert_eq!(output(&model, x.clone()), before, "{model}");
    }
}

#[test]
fn degenerate_data_gives_finite_numbers_or_an_error() {
    let (x, y) = data();
    let constant = ndarray::Array1::from_elem(40, 0.1);
    let samples = [
        Sample::new(Array2::zeros((40, 3)), y.clone()),
        Sample::new(Array2::from_elem((40, 3), 0.1), constant.clone()),
        Sample::new(x.clone(), constant),
        Sample::new(array![[2.0]], array![3.0]),
        Sample::new(normal(4, 10, 50), y.slice(s![..10]).to_owned()),
        Sample::new(Array2::ones((10, 50)), y.slice(s![..10]).to_owned()),
        Sample::new(&x * 1e-300, y.clone()),
        Sample::new(&x * 1e100, y.clone()),
        Sample::new(&x * 1e300, &y * 1e300),
    ];
    for (model, sample) in every_model().iter().flat_map(|model| samples.iter().map(move |sample| (model, sample))) {
        let (result, _) = with_warnings(|| model.fit_sample(sample).and_then(|model| model.apply(&sample.x)));
        assert!(result.is_err() || result.unwrap().view().iter().all(|value| value.is_finite()), "{model} {sample:?}");
    }
}

#[test]
fn settings_read_back_and_bad_ones_change_nothing() {
    for model in every_model() {
        let before = model.to_string();
        for (name, value) in model.params().into_iter().filter(|(name, _)| name != "estimator") {
            model.set(&name, &value).unwrap();
            for bad in [
                Value::Text("nonsense".to_owned()),
                Value::Number(f64::NAN),
                Value::Array(Array::from(Array2::<f64>::eye(2))),
            ] {
                assert!(model.set(&name, &bad).is_err(), "{model} {name}");
            }
        }
        assert!(model.set("nonsense", &Value::None).is_err());
        assert_eq!(model.to_string(), before);
    }
}
