use ndarray::{Array1, Array2, Axis, array, concatenate, s};
use proptest::prelude::*;

use super::*;
use crate::linalg::pinv;
use crate::monitor::with_warnings;
use crate::testing::{assert_close, normal};

fn column(values: Array1<f64>) -> Array2<f64> {
    values.insert_axis(Axis(1))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

    /// Each row comes twice, with opposite noise, so whole-number coefficients are the exact solution.
    #[test]
    fn whole_coefficients_come_back_exactly_in_any_units(
        seed: u32, columns in 1..6_usize, offset in 0..1_000_000_000_u32, exponent in -400..400_i32, closeness in 0..7_i32,
    ) {
        let shared = normal(seed ^ 1, 20, 1) * 10_f64.powi(closeness);
        let x = (normal(seed, 20, columns) * 10.0 + shared).round() + f64::from(offset);
        let (coef, noise) = ((normal(seed ^ 2, columns, 1) * 3.0).round(), (normal(seed ^ 3, 20, 1) * 1e4).round());
        let exact = x.dot(&coef) + 7.0;
        let units = Array1::from_shape_fn(columns, |j| 2_f64.powi(exponent * (j as i32 % 3 - 1)));
        let (x, y) = (concatenate![Axis(0), x, x] * &units, concatenate![Axis(0), &exact + &noise, &exact - &noise]);
        let map = Problem::new(x.view(), y.view()).intercept(true).solve().unwrap().map;
        assert_close(&(map.coef * column(units) + 1.0), &(coef + 1.0), 1e-16);
        assert_close(&map.intercept, &array![7.0], 1e-12);
    }

    #[test]
    fn any_rank_and_shape_gives_the_pseudo_inverse_solution(seed: u32, rows in 1..12_usize, columns in 1..12_usize, rank in 1..12_usize) {
        let x = (normal(seed, rows, rank) * 3.0).round().dot(&(normal(seed ^ 1, rank, columns) * 3.0).round());
        let y = normal(seed ^ 2, rows, 2);
        let (coef, _) = with_warnings(|| lstsq(x.view(), y.view()).unwrap());
        assert_close(&coef, &pinv(x.view(), Some(1e-12)).unwrap().dot(&y), 1e-9);
    }
}

#[test]
fn a_coefficient_of_zero_is_exactly_zero() {
    let x = array![[1.0, 0.3], [1.0, 1.7], [1.0, 2.9]];
    assert_eq!(lstsq(x.view(), (&x.slice(s![.., 1..]) * 2.0).view()).unwrap(), array![[0.0], [2.0]]);
    assert_eq!(
        polyfit(array![1.0, 2.0, 4.0, 7.0].view(), array![[1.0], [4.0], [16.0], [49.0]].view(), 2, None).unwrap(),
        array![[1.0], [0.0], [0.0]]
    );
}

#[test]
fn columns_that_differ_only_by_rounding_are_dependent() {
    let (celsius, other) = (normal(1, 50, 1), normal(2, 50, 1) * 1e-20);
    let x = concatenate![Axis(1), celsius, other, &celsius + 273.15];
    let y = &celsius * 2.0 + &other * 3e20;
    let solution = Problem::new(x.view(), y.view()).intercept(true).solve().unwrap();
    assert_eq!((solution.rank, &solution.dependent), (2, &vec![vec![0, 2]]));
    assert_close(&(solution.map.coef * array![[1.0], [1e-20], [1.0]]), &array![[1.0], [3.0], [1.0]], 1e-12);
}

#[test]
fn tall_problems_are_exact_across_blocks_and_threads() {
    let x = (normal(3, 30_001, 5) * 100.0).round();
    let coef = array![[1.0, 0.5], [-2.0, 0.25], [3.0, 8.0], [4.0, -1.0], [5.0, 2.0]];
    for x in [x.clone(), &x + &(&x.slice(s![.., ..1]) * 1e7)] {
        let map = Problem::new(x.view(), (x.dot(&coef) + 3.0).view()).intercept(true).solve().unwrap().map;
        assert_eq!((map.coef, map.intercept), (coef.clone(), array![3.0, 3.0]));
    }
}

#[test]
fn a_huge_value_outside_the_sampled_rows_does_not_overflow() {
    let mut x = normal(4, 1000, 1);
    x[[1, 0]] = 1e200;
    assert_eq!(lstsq(x.view(), (&x * 0.5).view()).unwrap(), array![[0.5]]);
}

#[test]
fn weights_are_repeated_rows_for_tall_and_wide_ridge() {
    for columns in [2, 9] {
        let (x, y, repeats) = (normal(5, 4, columns), normal(6, 4, 1), [0, 1, 1, 2, 2, 2, 3]);
        let weights = array![1.0, 2.0, 3.0, 1.0];
        let weighted =
            Problem::new(x.view(), y.view()).intercept(true).ridge(0.7).weights(Some(weights.view())).solve().unwrap();
        let (x, y) = (x.select(Axis(0), &repeats), y.select(Axis(0), &repeats));
        let repeated = Problem::new(x.view(), y.view()).intercept(true).ridge(0.7).solve().unwrap();
        assert_close(&weighted.map.coef, &repeated.map.coef, 1e-15);
        assert_close(&weighted.map.intercept, &repeated.map.intercept, 1e-14);
    }
}

#[test]
fn polyfit_is_exact_far_from_the_origin() {
    let years = Array1::range(2000.0, 2021.0, 1.0);
    let coef = polyfit(years.view(), column(years.mapv(|year| (year - 2010.0).powi(4))).view(), 4, None).unwrap();
    assert_eq!(
        coef.column(0),
        array![1.0, -4.0 * 2010.0, 6.0 * 2010_f64.powi(2), -4.0 * 2010_f64.powi(3), 2010_f64.powi(4)]
    );
}
