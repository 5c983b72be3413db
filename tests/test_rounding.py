"""Rounding error never becomes a feature, whatever transformed the columns, and real small differences stay."""

import numpy as np
import pytest

DATA = """seed({seed}); let c = round(15 + 10 * rand(50), 1); let u = randn(50); let y = c + u + randn(50);
let X = column_stack([c, u, {copy}]); let q = array([[21, 0.5, {copy_of_21}]]);"""
COPIES = ["c + 273.15", "1.8 * c + 459.67", "c + 1e5", "0.37 * c - 2024.5"]
BY_HAND = [
    "(A - mean(X, axis = 0)) / std(X, axis = 0)",
    "A - mean(X, axis = 0)",
    "(A - min(X, axis = 0)) / (max(X, axis = 0) - min(X, axis = 0))",
    "StandardScaler().fit(X).transform(A)",
    "PCA(whiten = true).fit(X).transform(A)",
]
STEPS = [
    "StandardScaler()",
    "StandardScaler(with_std = false)",
    "PCA()",
    "PCA(whiten = true)",
    "StandardScaler(), PCA()",
    "PCA(), StandardScaler()",
    "StandardScaler(), StandardScaler()",
]


def data(seed, copy):
    return DATA.format(seed=seed, copy=copy, copy_of_21=copy.replace("c", "21"))


def without_the_copy(lectern, setup, degree=1):
    X, y = map(np.array, lectern.value("[X[:, :2], y]", setup))
    powers = [(i, j) for i in range(degree + 1) for j in range(degree + 1 - i)]

    def terms(rows):
        return np.column_stack([(rows[:, 0] - 20) ** i * rows[:, 1] ** j for i, j in powers])

    return (terms(np.array([[21, 0.5]])) @ np.linalg.lstsq(terms(X), y)[0])[0]


@pytest.mark.parametrize("copy", COPIES)
@pytest.mark.parametrize("seed", range(3))
def test_columns_standardised_by_hand(lectern, copy, seed):
    setup = data(seed, copy)
    with_ones = "let g = |A| column_stack([ones(len(A)), f(A)]);"
    fits = "[LinearRegression().fit(f(X), y).predict(f(q)), g(q) @ lstsq(g(X), y)]"
    got = lectern.value(
        f"[{', '.join(f'|A| {change}' for change in BY_HAND)}].map(|f| {{ {with_ones} {fits} }})", setup
    )
    np.testing.assert_allclose(got, without_the_copy(lectern, setup), rtol=1e-7)


@pytest.mark.parametrize("copy", [*COPIES, "c + 1.7e9"])
@pytest.mark.parametrize("seed", range(3))
def test_columns_transformed_in_a_pipeline(lectern, copy, seed):
    setup = data(seed, copy)

    def predictions(steps):
        fits = ", ".join(f"make_pipeline({each}, LinearRegression()).fit(X, y).predict(q)" for each in steps)
        return lectern.value(f"[{fits}]", setup)

    np.testing.assert_allclose(predictions(STEPS), without_the_copy(lectern, setup), rtol=1e-6)
    cubic = predictions(["StandardScaler(), PolynomialFeatures(3)", "PCA(), PolynomialFeatures(3), StandardScaler()"])
    np.testing.assert_allclose(cubic, without_the_copy(lectern, setup, 3), rtol=1e-6)


def test_the_warning_names_the_columns(lectern):
    result = lectern.run(data(0, "c + 273.15") + "LinearRegression().fit(StandardScaler().fit_transform(X), y);")
    assert "columns 0 and 2 depend on each other" in result.stderr.replace("0, 2", "0 and 2")


def test_a_column_that_is_constant_but_for_rounding(lectern):
    setup = data(0, "c") + "X[:, 2] = (0.1 * u + 0.7) - 0.1 * u;"
    assert lectern.value("std(X[:, 2]) > 0 && all(StandardScaler().fit_transform(X)[:, 2] == 0)", setup)


def test_features_of_a_kernel_of_low_rank(lectern):
    pipeline = 'make_pipeline(Nystroem("linear", n_components = 30), LinearRegression())'
    setup = data(0, "c")
    got = lectern.value(f"{pipeline}.fit(X, y).predict(q)", setup)
    np.testing.assert_allclose(got, without_the_copy(lectern, setup), rtol=1e-6)


def test_pca_keeps_a_new_point_that_leaves_the_training_data(lectern):
    setup = data(0, "c + 273.15") + "let p = PCA().fit(X); let off = q + [0, 0, 1];"
    variance, back, off = lectern.value("[p.explained_variance_, p.inverse_transform(p.transform(off)), off]", setup)
    assert variance[2] == 0
    np.testing.assert_allclose(back, off, rtol=1e-14)


@pytest.mark.parametrize(
    ("columns", "rank"),
    [
        ("[u, u + 1e-9 * randn(50)]", 2),
        ("[round(1e12 * u), round(1e12 * u) + randint(0, 3, 50)]", 2),
        ("[1e-30 * u, 1e30 * c]", 2),
        ("arange(1, 11).tolist().map(|power| (c / 25) ** power)", 10),
    ],
)
def test_real_differences_are_kept(lectern, columns, rank):
    setup = data(0, "c") + f"X = column_stack({columns});"
    assert lectern.value("LinearRegression().fit(X, y).rank_", setup) == rank


def test_a_small_spread_far_from_zero_beside_a_column_of_ones(lectern):
    setup = "let t = 1.7e12 + arange(50) / 8;"
    assert lectern.value("lstsq(column_stack([t, ones(50)]), arange(50))[0]", setup) == 8
