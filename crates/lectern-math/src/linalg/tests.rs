//! Each test is named for a fault of `ndarray-linalg` or LAPACK that must not reach a caller.

use ndarray::{Array2, array, s};

use super::*;
use crate::least_squares::lstsq;
use crate::monitor::with_warnings;
use crate::testing::{assert_close, normal};

#[test]
fn rounding_noise_is_not_taken_for_rank() {
    let x = Array2::from_shape_fn((24, 4), |(row, column)| f64::from(column == 0 || column == 1 + row % 3));
    let y = Array2::from_shape_fn((24, 1), |(row, _)| row as f64);
    let (coef, warnings) = with_warnings(|| lstsq(x.view(), y.view()).unwrap());
    assert_close(&coef, &array![[8.625], [1.875], [2.875], [3.875]], 1e-15);
    assert!(warnings.len() == 1 && warnings[0].contains("columns 0, 1, 2 and 3 depend"), "{warnings:?}");
}

#[test]
fn reversed_and_strided_views_give_the_answers_of_their_copies() {
    let (whole, b) = (normal(1, 12, 8), normal(2, 6, 2));
    for view in [whole.slice(s![..6, ..4;-1]), whole.slice(s![..;-2, ..;2]), whole.slice(s![..4, ..6]).reversed_axes()]
    {
        let copy = view.as_standard_layout();
        assert_eq!(lstsq(view, b.view()).unwrap(), lstsq(copy.view(), b.view()).unwrap());
        let (u, values, vt) = svd(view).unwrap();
        assert_close(&(u * values).dot(&vt), &copy, 1e-14);
        let (q, r) = qr(view).unwrap();
        assert_close(&q.dot(&r), &copy, 1e-14);
    }
    assert_close(&eigh(array![[1.0, 2.0], [2.0, 1.0]].slice(s![.., ..;-1])).unwrap().0, &array![1.0, 3.0], 1e-15);
}

#[test]
fn empty_matrices_do_not_crash() {
    for shape in [(0, 2), (2, 0), (0, 0)] {
        let a = Array2::zeros(shape);
        assert_eq!(svd(a.view()).unwrap().1.len(), 0);
        assert_eq!(qr(a.view()).unwrap().1.dim(), (0, shape.1));
        assert_eq!(pinv(a.view(), None).unwrap().dim(), (shape.1, shape.0));
        assert_eq!(matrix_rank(a.view(), None).unwrap(), 0);
        assert_eq!(lstsq(a.view(), Array2::ones((shape.0, 1)).view()).unwrap(), Array2::zeros((shape.1, 1)));
    }
    let none = Array2::zeros((0, 0));
    assert!(eigh(none.view()).unwrap().0.is_empty() && inv(none.view()).unwrap().is_empty());
    assert!(cholesky(none.view()).unwrap().is_empty() && solve(none.view(), none.view()).unwrap().is_empty());
    assert_eq!(det(none.view()).unwrap(), 1.0);
}

#[test]
fn infinity_and_nan_are_refused_with_their_place() {
    for bad in [f64::INFINITY, f64::NAN] {
        let mut a = Array2::eye(3);
        a[[2, 1]] = bad;
        let (a, b) = (a.view(), Array2::ones((3, 1)));
        let errors = [
            svd(a).err(),
            qr(a).err(),
            eigh(a).err(),
            cholesky(a).err(),
            inv(a).err(),
            pinv(a, None).err(),
            det(a).err(),
            solve(a, b.view()).err(),
            lstsq(a, b.view()).err(),
            matrix_rank(a, None).err(),
            cond(a, Norm::Power(2.0)).err(),
        ];
        assert!(errors.into_iter().all(|error| error.unwrap().message().contains("row 2, column 1")));
    }
}

#[test]
fn symmetric_routines_are_right_on_row_major_input() {
    let a = array![[1.0, 3.0], [3.0, 1.0]];
    assert_close(&inv(a.view()).unwrap(), &array![[-0.125, 0.375], [0.375, -0.125]], 1e-15);
    assert_close(&eigh(a.view()).unwrap().0, &array![-2.0, 4.0], 1e-15);
    assert!(eigh(array![[1.0, 2.0], [0.0, 1.0]].view()).unwrap_err().message().contains("not symmetric"));
    assert!(cholesky(a.view()).unwrap_err().message().contains("not positive definite"));
    assert_eq!(cholesky(array![[4.0, 2.0], [2.0, 10.0]].view()).unwrap(), array![[2.0, 0.0], [1.0, 3.0]]);
}

#[test]
fn a_singular_matrix_has_no_inverse_whatever_its_units() {
    let singular = array![[3.0, 2.0, 1.0], [2.0, 2.0, 0.0], [1.0, 0.0, 1.0]];
    for a in [
        singular.clone(),
        singular * array![1e-30, 1.0, 1e30],
        array![[1.0, 0.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
    ] {
        assert!(inv(a.view()).unwrap_err().message().contains("rank is 2"));
    }
    let (inverse, warnings) = with_warnings(|| inv(array![[1e-20, 0.0], [0.0, 1e20]].view()).unwrap());
    assert!(inverse == array![[1e20, 0.0], [0.0, 1e-20]] && warnings.is_empty());
    let (_, warnings) = with_warnings(|| inv(array![[1.0, 1.0], [1.0, 1.0 + 1e-12]].view()).unwrap());
    assert!(warnings[0].contains("13 of 16 digits"), "{warnings:?}");
}

#[test]
fn norms_and_determinants_neither_overflow_nor_drop_nan() {
    for size in [1e200, 1e-200] {
        assert_close(&array![vector_norm(array![3.0 * size, 4.0 * size].view(), 2.0)], &array![5.0 * size], 1e-15);
    }
    assert!(
        [1.0, 2.0, 3.0, f64::INFINITY]
            .iter()
            .all(|&power| vector_norm(array![1.0, f64::NAN, 2.0].view(), power).is_nan())
    );
    let spread = Array2::from_diag(&array![1e200, 1e200, -1e-200, 1e-200]);
    assert_close(&array![det(spread.view()).unwrap()], &array![-1.0], 1e-15);
}

#[test]
fn svd_is_thin_and_solve_takes_any_right_hand_side() {
    assert_eq!(svd(normal(3, 100_000, 2).view()).unwrap().0.dim(), (100_000, 2));
    let (a, b) = (normal(4, 5, 5), normal(5, 10, 6));
    for b in [b.slice(s![..;2, ..1]), b.slice(s![..;-2, ..;2])] {
        assert_close(&a.dot(&solve(a.view(), b).unwrap()), &b, 1e-13);
    }
}

#[test]
fn cholesky_is_right_across_its_panels() {
    let a = gram(normal(6, 700, 600).view()).unwrap();
    let lower = cholesky(a.view()).unwrap();
    assert_close(&lower.dot(&lower.t()), &a, 1e-14);
}

#[test]
fn leading_eigenpairs_find_repeated_and_zero_eigenvalues() {
    let q = qr(normal(7, 400, 400).view()).unwrap().0;
    let decaying = ndarray::Array1::from_shape_fn(400, |i| 0.5_f64.powi(i as i32 / 2));
    for values in [decaying, ndarray::Array1::from_shape_fn(400, |i| f64::from(i == 0))] {
        let a = (&q * &values).dot(&q.t());
        let (found, vectors) = leading_eigenpairs(a.view(), 4).unwrap();
        assert_close(&found, &values.slice(s![..4]), 1e-13);
        assert_close(&a.dot(&vectors), &(&vectors * &found), 1e-12);
        assert_close(&vectors.t().dot(&vectors), &Array2::eye(4), 1e-13);
    }
}

/// Whole numbers make every order of summation exact. The sizes cross the edges of tiles, tasks and blocks.
#[test]
fn products_of_any_size_and_layout_are_exact_on_whole_numbers() {
    let by_sums = |a: ndarray::ArrayView2<f64>, b: ndarray::ArrayView2<f64>| {
        a.mapv(|value| value as i32).dot(&b.mapv(|value| value as i32)).mapv(f64::from)
    };
    for (rows, terms, columns) in [(13, 300, 25), (250, 17, 490), (131, 257, 47), (2425, 16, 12), (3, 4000, 20)] {
        let (a, b) = ((normal(8, rows, terms) * 9.0).round(), (normal(9, terms, columns) * 9.0).round());
        let (a_by_columns, b_by_columns) =
            (a.t().as_standard_layout().into_owned(), b.t().as_standard_layout().into_owned());
        let (product, square) = (by_sums(a.view(), b.view()), by_sums(a.view(), a.t()));
        for (a, b) in [
            (a.view(), b.view()),
            (a_by_columns.t(), b_by_columns.t()),
            (a.slice(s![.., ..;-1]), b.slice(s![..;-1, ..])),
        ] {
            assert!(matmul(a, b).unwrap() == product && matmul(b.t(), a.t()).unwrap() == product.t());
            assert!(gram(a.t()).unwrap() == square);
        }
    }
}

#[test]
fn products_with_a_vector_are_exact_when_threads_share_them() {
    for (rows, terms) in [(130_003, 2), (2, 130_003), (70, 4_001), (4_099, 255), (1_001, 300), (1, 300_001)] {
        let (a, x) = ((normal(8, rows, terms) * 9.0).round(), (normal(9, 1, terms) * 9.0).round());
        let (by_columns, x) = (a.t().as_standard_layout().into_owned(), x.row(0));
        let product: ndarray::Array1<f64> = a.rows().into_iter().map(|row| (&row * &x).sum()).collect();
        for (a, x) in [(a.view(), x), (by_columns.t(), x), (a.slice(s![.., ..;-1]), x.slice(s![..;-1]))] {
            assert!(matvec(a, x).unwrap() == product && dot(a.row(0), x).unwrap() == product[0]);
        }
    }
}
