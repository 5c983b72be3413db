//! Fits as typed values.

use lectern::prelude::*;

#[test]
fn a_fit_takes_the_shape_of_its_targets_and_goes_to_another_thread() {
    let (x, y) = (array![[0.0], [1.0], [2.0]], array![[1.0, 0.0], [3.0, -1.0], [5.0, -2.0]]);
    let ridge = Ridge { alpha: 2.0, ..Ridge::default() };
    let (one, both) = (ridge.fit(x.view(), y.column(0)).unwrap(), ridge.fit(x.view(), y.view()).unwrap());
    assert_eq!((one.coef(), one.intercept()), (array![1.0].view(), 2.0));
    assert_eq!(
        (both.coef(), both.predict(array![[3.0]]).unwrap()),
        (array![[1.0], [-0.5]].view(), array![[5.0, -2.0]])
    );

    let kernel = KernelRidge { alpha: 5.0, ..KernelRidge::default() }.fit(&x, y.column(0)).unwrap();
    let predict = move || (one.predict(array![[3.0]]).unwrap()[0], kernel.predict(array![[10.0]]).unwrap()[0]);
    let (linear, of_kernel) = std::thread::spawn(predict).join().unwrap();
    assert!(linear == 5.0 && (of_kernel - 13.0).abs() < 1e-12);
}

#[test]
fn a_classifier_predicts_labels_of_the_type_that_it_was_given() {
    let (x, ends, model) = (array![0.0, 1.0, 2.0, 3.0], array![-9.0, 9.0], LogisticRegression::default());
    assert_eq!(model.fit(&x, &["b", "b", "a", "a"]).unwrap().predict(&ends).unwrap(), array!["b", "a"]);
    assert_eq!(model.fit(&x, &[false, false, true, true]).unwrap().predict(&ends).unwrap(), array![false, true]);
    let fit = model.fit(&x, array![7, 7, 3, 3].view()).unwrap();
    assert_eq!((fit.classes(), fit.score(&x, &[7, 7, 3, 7]).unwrap()), (array![3, 7], 0.75));
    assert!(fit.coef()[[0, 0]] < 0.0 && (fit.predict_proba(array![1.5]).unwrap()[[0, 0]] - 0.5).abs() < 1e-12);
}

#[test]
fn a_typed_fit_makes_the_usual_checks() {
    let scaler = StandardScaler::default().fit(array![[1.0], [3.0]]).unwrap();
    assert_eq!(scaler.transform(array![[5.0]]).unwrap(), array![[3.0]]);
    assert!(scaler.transform(array![[1.0, 2.0]]).unwrap_err().message().contains("1 columns"));
    assert_eq!(scaler.to_model().get("mean_").unwrap().to_string(), "[2.0]");
    assert!(Ridge { alpha: -1.0, ..Ridge::default() }.fit(array![1.0], array![1.0]).is_err());
}
