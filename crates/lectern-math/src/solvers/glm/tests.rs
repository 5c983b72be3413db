//! A fit is right if its gradient is zero, which is worked out here in the plainest way.

use ndarray::{Array1, Array2, Axis, array, concatenate, s};

use super::*;
use crate::monitor::with_warnings;
use crate::random::Random;
use crate::testing::{assert_close, normal};

const FAMILIES: [Family; 5] =
    [Family::Binomial, Family::Multinomial(3), Family::Poisson, Family::Gamma, Family::GammaInverse];

fn targets(family: Family, x: &Array2<f64>) -> Array1<f64> {
    let mut random = Random::new(7);
    x.column(0).mapv(|signal| {
        let noisy = 1.0 + 0.5 * signal.tanh() + 2.0 * (random.uniform() - 0.5);
        match family {
            Family::Binomial => f64::from(noisy > 1.0),
            Family::Multinomial(_) => noisy.round().clamp(0.0, 2.0),
            Family::Poisson => (2.0 * noisy).round().max(0.0),
            _ => noisy.exp(),
        }
    })
}

fn assert_optimal(glm: &Glm, x: &Array2<f64>, y: &Array1<f64>, weights: &Array1<f64>, offset: &Array1<f64>) {
    let given = (weights[0] != 1.0).then(|| weights.view());
    let (fit, warnings) = with_warnings(|| glm.fit(x.view(), y.view(), given, Some(offset.view())).unwrap());
    assert!(warnings.is_empty(), "{glm:?} {warnings:?}");
    let eta = fit.linear_predictor(x.view(), Some(offset.view())).unwrap();
    let slopes = Array2::from_shape_fn(eta.dim(), |(row, class)| {
        let (y, own) = (y[row], eta[[row, class]]);
        weights[row]
            * match glm.family {
                Family::Multinomial(_) => own.exp() / eta.row(row).exp().sum() - f64::from(y == class as f64),
                Family::Gamma => 1.0 - y / own.exp(),
                Family::GammaInverse => y - 1.0 / own,
                family => family.mean(own) - y,
            }
    });
    let gradient = (x.t().dot(&slopes) + &fit.coef * glm.penalty) / x.abs().sum_axis(Axis(0)).insert_axis(Axis(1));
    let of_intercept = slopes.sum_axis(Axis(0)) * f64::from(glm.intercept) / y.len() as f64;
    assert!(gradient.iter().chain(&of_intercept).all(|slope| slope.abs() < 1e-8), "{glm:?} {gradient} {of_intercept}");
}

#[test]
fn every_family_converges_in_any_units() {
    let plain = normal(0, 120, 4);
    let years = plain.column(1).mapv(|value| 2000.0 + 10.0 * value).insert_axis(Axis(1));
    let designs = [
        &plain * &array![1e-9, 1e9, 1.0, 1e3] + &array![0.0, 0.0, 1e4, 0.0],
        concatenate![Axis(1), plain.slice(s![.., ..1]), years, years.pow2(), years.powi(3)],
        concatenate![Axis(1), plain, plain.slice(s![.., ..1])],
        plain.clone(),
    ];
    let (weights, offset) = (plain.column(3).abs(), plain.column(2).abs() * 0.01);
    for (family, x) in FAMILIES.iter().flat_map(|&family| designs.iter().map(move |x| (family, x))) {
        let (y, with_ones) = (targets(family, &plain), concatenate![Axis(1), Array2::from_elem((120, 1), 2.0), *x]);
        for penalty in [0.0, 1.0] {
            assert_optimal(&Glm { family, penalty, ..Glm::USUAL }, x, &y, &weights, &offset);
        }
        assert_optimal(&Glm { family, intercept: false, ..Glm::USUAL }, &with_ones, &y, &Array1::ones(120), &offset);
    }
}

#[test]
fn sampled_and_missing_hessians_reach_the_same_optimum() {
    let mut tall = normal(1, 40_000, 3);
    for (x, penalty) in [(normal(2, 30, 450), 0.5), (tall.clone(), 0.0)] {
        for family in [Family::Binomial, Family::Multinomial(3), Family::Poisson] {
            let (glm, rows) = (Glm { family, penalty, ..Glm::USUAL }, x.nrows());
            assert_optimal(&glm, &x, &targets(family, &x), &Array1::ones(rows), &Array1::zeros(rows));
        }
    }
    tall.column_mut(2).indexed_iter_mut().for_each(|(row, value)| *value = f64::from(row % 1900 == 1));
    assert_optimal(
        &Glm::USUAL,
        &tall,
        &targets(Family::Binomial, &tall),
        &Array1::ones(40_000),
        &Array1::zeros(40_000),
    );
}

#[test]
fn separation_is_refused_and_a_slight_overlap_is_not() {
    let x = normal(3, 200, 2);
    let rare = Array2::from_shape_fn((200, 1), |(row, _)| f64::from(row < 3));
    let fit =
        |family, x: &Array2<f64>, y: &Array1<f64>| Glm { family, ..Glm::USUAL }.fit(x.view(), y.view(), None, None);
    for family in [Family::Binomial, Family::Multinomial(3), Family::Poisson] {
        let mut y = targets(family, &x);
        y.slice_mut(s![..3]).fill(0.0);
        let error = fit(family, &concatenate![Axis(1), x, rare], &y).unwrap_err();
        assert!(error.message().contains("separate 3 of the"), "{family:?} {error}");
    }
    let sides = x.column(0).mapv(|value| f64::from(value > 0.0));
    assert!(fit(Family::Binomial, &x, &sides).unwrap_err().message().contains("separate"));
    let classes = array![0.0, 0.0, 1.0, 0.0, 1.0, 1.0];
    assert!(fit(Family::Binomial, &array![[0.0], [1.0], [2.0], [2.0], [3.0], [4.0]], &classes).is_err());
    for x in [array![[0.0], [1.0], [2.0], [2.000001], [3.0], [4.0]], array![[0.0], [1.0], [2.0], [3.0], [4.0], [1e7]]] {
        assert_optimal(&Glm::USUAL, &x, &classes, &Array1::ones(6), &Array1::zeros(6));
    }
}

#[test]
fn equal_columns_share_their_coefficient() {
    let x = normal(4, 80, 1);
    let fit = |x: &Array2<f64>| Glm::USUAL.fit(x.view(), targets(Family::Binomial, x).view(), None, None).unwrap();
    let (once, twice) = (fit(&x), fit(&concatenate![Axis(1), x, x]));
    assert_eq!((once.rank, twice.rank, twice.dependence.unwrap().dependent), (2, 2, vec![vec![0, 1]]));
    assert_close(&twice.coef, &Array2::from_elem((2, 1), once.coef[[0, 0]] / 2.0), 1e-10);
}
