//! What every model in the catalogue must do.

use ndarray::{Array1, Array2, Axis, array, s};

use crate::models::*;
use crate::monitor::with_warnings;
use crate::selection::{GridSearchCV, Scorer, Splitter, cross_val_score};
use crate::testing::{assert_close, normal};
use crate::{Array, catalogue};

fn every_model() -> Vec<Model> {
    let mut models: Vec<Model> = catalogue().map(|declared| (declared.make_for_tests)()).collect();
    for model in models.iter().filter(|model| model.get("random_state").is_ok()) {
        model.set("random_state", &Value::Integer(0)).unwrap();
    }
    let steps = vec![Model::new(PolynomialFeatures::default()), Model::new(LinearRegression::default())];
    let grid = Value::Map(vec![("alpha".to_owned(), array![0.1, 1.0].into())]);
    models.push(Model::new(Pipeline::new(steps).unwrap()));
    models.push(Model::new(GridSearchCV::new(&Model::new(Ridge::default()), &grid).unwrap()));
    models
}

fn of_kind(kind: Kind) -> impl Iterator<Item = Model> {
    every_model().into_iter().filter(move |model| model.kind() == kind)
}

/// Easy data for the model: a classifier has two groups with a gap between them.
fn data(model: &Model) -> (Array2<f64>, Array1<f64>) {
    let (mut x, direction) = (normal(0, 40, 3), array![1.0, -2.0, 0.5]);
    let y = x.dot(&direction) + normal(1, 40, 1).column(0).mapv(|noise| 6.0 + 0.3 * noise);
    if model.kind() != Kind::Classifier {
        return (x, y.mapv(f64::abs));
    }
    let classes = y.mapv(|y| f64::from(y > 6.0));
    x += &(&classes.view().insert_axis(Axis(1)) * &direction);
    (x, classes)
}

fn output(model: &Model, x: impl Into<Data>) -> Array2<f64> {
    model.apply(&x.into()).unwrap().view().to_owned()
}

fn named(x: Array2<f64>, names: &[&str]) -> Data {
    Data::new(x.into(), Some(names.iter().map(|&name| name.to_owned()).collect())).unwrap()
}

#[test]
fn an_ordinary_fit_is_good_silent_and_repeatable() {
    for model in every_model() {
        let (x, y) = data(&model);
        assert!(model.apply(&x.clone().into()).unwrap_err().message().contains("not been fitted"), "{model}");
        let (_, warnings) = with_warnings(|| model.fit(x.clone(), y.clone()).map(drop).unwrap());
        assert!(warnings.is_empty(), "{model}: {warnings:?}");
        assert!(!model.kind().predicts() || model.score(x.clone(), y.clone(), None).unwrap() > 0.9, "{model}");
        let copy = model.unfitted();
        assert!(!copy.is_fitted() && copy.to_string() == model.to_string());
        with_warnings(|| copy.fit(normal(2, 12, 1), y.slice(s![..12])).map(drop).unwrap());
        copy.fit(x.clone(), y.clone()).unwrap();
        assert_eq!(output(&copy, x.clone()), output(&model, x.clone()), "{model}");
    }
}

#[test]
fn rows_are_independent_and_layout_does_not_matter() {
    for model in every_model() {
        let (x, y) = data(&model);
        let mut turned = x.slice(s![..;-1, ..]).t().as_standard_layout().into_owned().reversed_axes();
        turned.invert_axis(Axis(0));
        let expected = output(model.fit(x.clone(), y.clone()).unwrap(), x.clone());
        assert_close(&output(&model, x.slice(s![5..6, ..]).to_owned()), &expected.slice(s![5..6, ..]), 1e-11);
        assert_eq!(output(&model, Array2::zeros((0, 3))).nrows(), 0);
        assert_close(&output(model.fit(turned.clone(), y.clone()).unwrap(), turned.clone()), &expected, 1e-10);
    }
}

#[test]
fn predictions_take_the_form_of_the_target() {
    for model in of_kind(Kind::Regressor) {
        let (x, y) = data(&model);
        let as_vector = model.fit(x.clone(), y.clone()).unwrap().predict(x.clone()).unwrap();
        let as_column = model.fit(x.clone(), y.clone().insert_axis(Axis(1))).unwrap().predict(x.clone()).unwrap();
        assert!(as_vector.is_vector() && !as_column.is_vector() && as_vector.view() == as_column.view(), "{model}");
    }
}

#[test]
fn columns_are_found_by_name() {
    for model in every_model() {
        let (x, y) = data(&model);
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
    for model in every_model().into_iter().filter(|model| !model.abilities().takes_missing) {
        let (x, y) = data(&model);
        let mut missing = x.clone();
        missing[[7, 1]] = f64::NAN;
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
    for model in every_model() {
        let ((x, y), constant) = (data(&model), Array1::from_elem(40, 0.1));
        let samples = [
            Sample::new(Array2::zeros((40, 3)), &y),
            Sample::new(Array2::from_elem((40, 3), 0.1), &constant),
            Sample::new(&x, constant),
            Sample::new(array![[2.0]], array![3.0]),
            Sample::new(normal(4, 10, 50), y.slice(s![..10])),
            Sample::new(Array2::ones((10, 50)), y.slice(s![..10])),
            Sample::new(&x * 1e-300, &y),
            Sample::new(&x * 1e100, &y),
            Sample::new(&x * 1e300, &y * 1e300),
        ];
        let outcome = |sample: &Sample| with_warnings(|| model.fit_sample(sample)?.apply(&sample.x)).0.ok();
        let results: Vec<_> = samples.iter().map(outcome).collect();
        for (result, sample) in results.iter().zip(&samples) {
            assert!(result.iter().flat_map(Data::view).all(|value| value.is_finite()), "{model} {sample:?}");
        }
        assert!(results.iter().flatten().count() >= 3, "{model} refuses nearly everything");
    }
}

#[test]
fn a_classifier_gives_back_the_labels_that_it_was_given() {
    for model in of_kind(Kind::Classifier) {
        let (x, y) = data(&model);
        let expected = output(model.fit(&x, &y).unwrap(), &x);
        let forms = [
            (Data::from(&y * 7.0 - 2.0), ["-2", "5"]),
            (Data::of_labels(y.mapv(|class| class == 1.0).into()).unwrap(), ["false", "true"]),
            (Data::of_texts(y.iter().map(|&class| ["no", "yes"][class as usize])).unwrap(), ["no", "yes"]),
        ];
        for (labels, names) in forms {
            let predicted = model.fit(&x, labels.clone()).unwrap().predict(&x).unwrap();
            assert!((0..40).all(|row| predicted.label(row) == names[expected[[row, 0]] as usize]), "{model}");
            assert_eq!([0, 1].map(|class| model.classes().unwrap().label(class)), names);
            assert!(model.score(&x, labels, None).unwrap() > 0.9, "{model}");
        }
        let (chances, decision) = (model.predict_proba(&x), model.decision_function(&x));
        assert!(chances.is_ok() || decision.is_ok(), "{model} cannot rank its rows");
        if let Ok(chances) = chances {
            assert_close(&chances.sum_axis(Axis(1)), &Array1::ones(40), 1e-14);
        }
        assert!(model.fit(&x, &y + 0.5).unwrap_err().message().contains("continuous"), "{model}");
        assert!(model.fit(&x, &y * 0.0).unwrap_err().message().contains("class"), "{model}");
    }
}

#[test]
fn text_reaches_only_the_models_that_take_it() {
    let text = Data::of_texts((0..40).map(|row| ["a", "b"][row % 2])).unwrap();
    for model in every_model() {
        let (x, y) = data(&model);
        assert_eq!(model.fit(text.clone(), y).is_ok(), model.abilities().takes_text, "{model}");
        assert!(model.kind() != Kind::Regressor || model.fit(x, text.clone()).is_err(), "{model}");
    }
}

#[test]
fn folds_on_other_threads_score_as_those_fitted_here() {
    for model in every_model().into_iter().filter(|model| model.kind().predicts()) {
        let (x, y) = data(&model);
        let (sample, cv) = (Sample::new(x, y), Splitter::Count(8));
        let folds = cv.folds(&sample, model.kind() == Kind::Classifier).unwrap();
        let here = |fold| {
            let (train, test) = folds.split(&sample, fold, false).unwrap();
            model.unfitted().fit_sample(&train).unwrap().score(test.x, test.y.unwrap(), None).unwrap()
        };
        assert!(!model.stays_on_thread(), "{model}");
        with_warnings(|| {
            let scores = cross_val_score(&model, &sample, &cv, &Scorer::usual_for(&model)).unwrap();
            assert_close(&scores, &Array1::from_shape_fn(8, here), 1e-8);
        });
    }
}

#[test]
fn a_declaration_names_only_its_own_settings() {
    for declared in catalogue() {
        let defaults = declared.defaults();
        assert!(declared.positional.iter().all(|name| defaults.iter().any(|(known, _)| known == name)), "{defaults:?}");
        assert_eq!(catalogue().filter(|other| other.name == declared.name).count(), 1);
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
