"""Ill-conditioned and badly scaled fits against their exact rational solutions."""

import json
from fractions import Fraction

import numpy as np
import pytest

SEEDS = range(25)


def rational(array):
    return np.vectorize(Fraction, otypes=[object])(array)


def solve(matrix, right):
    rows = np.column_stack([matrix, right])
    for pivot in range(len(rows)):
        chosen = next(row for row in range(pivot, len(rows)) if rows[row, pivot] != 0)
        rows[[pivot, chosen]] = rows[[chosen, pivot]]
        rows[pivot] /= rows[pivot, pivot]
        for row in set(range(len(rows))) - {pivot}:
            rows[row] -= rows[row, pivot] * rows[pivot]
    return rows[:, -1]


def exact(X, y, intercept=False, alpha=0.0):
    """The intercept, if there is one, then the coefficients: the shortest if there are more columns than rows."""
    X, y = rational(X), rational(y)
    x_mean, y_mean = (X.sum(axis=0) / len(X), y.sum() / len(X)) if intercept else (0, 0)
    X, y = X - x_mean, y - y_mean
    if X.shape[1] > len(X):
        coef = X.T @ solve(X @ X.T + int(intercept) + rational(alpha * np.eye(len(X))), y)
    else:
        coef = solve(X.T @ X + rational(alpha * np.eye(X.shape[1])), X.T @ y)
    return np.array([y_mean - x_mean @ coef, *coef] if intercept else coef, dtype=float)


def hard_design(seed):
    """Nearly dependent columns, far from the origin, in unlike units, with a little or a lot of noise."""
    random = np.random.default_rng(seed)
    rows, columns = random.integers(8, 30), random.integers(2, 6)
    u, _, vt = np.linalg.svd(random.normal(size=(rows, columns)), full_matrices=False)
    X = (u * np.logspace(0, -random.uniform(0, 8), columns)) @ vt + 10 ** random.uniform(-1, 3, columns)
    y = X @ random.normal(size=columns) + 10 ** random.uniform(-8, 3) * random.normal(size=rows)
    return X * 10 ** random.uniform(-60, 60, columns), y * 10 ** random.uniform(-60, 60)


def run_each(lectern, code, problems, silent=True):
    lines = [f"{{ let X = {X.tolist()}; let y = {y.tolist()}; print(to_json({code})); }}" for X, y in problems]
    result = lectern.run("fn both(m) { concatenate([[m.intercept_], m.coef_]) }\n" + "\n".join(lines))
    assert (result.returncode, result.stderr == "") == (0, silent), result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def check(lectern, code, problems, reference, silent=True):
    for seed, (got, (X, y)) in enumerate(zip(run_each(lectern, code, problems, silent), problems, strict=True)):
        np.testing.assert_allclose(got, reference(X, y), rtol=1e-15, err_msg=f"seed {seed}")


@pytest.mark.parametrize("simd", ["on", "avx2", "off"])
@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("lstsq(X, y)", {}),
        ("both(LinearRegression().fit(X, y))", {"intercept": True}),
        ("both(Ridge(1e-3).fit(X, y))", {"intercept": True, "alpha": 1e-3}),
    ],
)
def test_every_coefficient_is_right_to_rounding(lectern, monkeypatch, simd, code, options):
    monkeypatch.setenv("LECTERN_SIMD", simd)
    check(lectern, code, [hard_design(seed) for seed in SEEDS], lambda X, y: exact(X, y, **options))


@pytest.mark.parametrize("alpha", [0.0, 0.01])
@pytest.mark.parametrize("spread", [2, 12])
def test_wide_fits_are_the_shortest_in_the_given_units(lectern, alpha, spread):
    """The shortest solution is defined by its norm, so errors are measured against its largest coefficient."""

    def wide(seed):
        random = np.random.default_rng(seed)
        return (random.normal(size=(5, 9)) + 10) * 10 ** random.uniform(-spread, spread, 9), random.normal(size=5)

    problems = [wide(seed) for seed in SEEDS]
    for got, (X, y) in zip(run_each(lectern, f"both(Ridge({alpha}).fit(X, y))", problems), problems, strict=True):
        intercept, *coef = exact(X, y, True, alpha)
        np.testing.assert_allclose(got[1:], coef, rtol=0, atol=1e-14 * np.abs(coef).max())
        np.testing.assert_allclose(got[0] + X @ got[1:], intercept + X @ coef, rtol=0, atol=1e-11)


def test_polyfit_is_right_to_rounding_at_any_origin(lectern):
    def points(seed):
        random = np.random.default_rng(seed)
        x = (random.uniform(size=20) + 10 ** random.uniform(-2, 7)) * 10 ** random.uniform(-8, 8)
        return x, random.normal(size=20)

    def reference(x, y):
        return exact(np.column_stack([rational(x) ** power for power in range(9, -1, -1)]), y)

    check(lectern, "polyfit(X, y, 9)", [points(seed) for seed in SEEDS[:10]], reference, silent=False)


def test_origin_and_units_change_no_prediction(lectern):
    setup = """seed(0); let X = round(1000 * rand(50, 3)); let y = randn(50);
    fn fitted(X) { LinearRegression().fit(X, y).predict(X) }"""
    changes = "[X + 1e15, X + [1.7e12, 0, -2e9], X * [1e-150, 1, 1e150]].map(|Z| max(abs(fitted(Z) - fitted(X))))"
    assert max(lectern.value(changes, setup)) < 1e-15


def test_summaries_of_exact_and_tiny_data(lectern):
    setup = "fn table_of(y) { LinearRegression().fit([1, 2, 3, 4], y).summary() } let y = array([2, 4, 6, 9]);"
    exact_se, tiny, usual = lectern.value("[table_of([2, 4, 6, 8]).se, table_of(1e-200 * y).r2, table_of(y).r2]", setup)
    assert exact_se == [0, 0] and tiny == pytest.approx(usual, rel=1e-14)


def test_units_whose_squares_are_out_of_range(lectern):
    setup = "let X = array([[1, 5], [2, 5], [6, 5]]);"
    scaled = lectern.value("StandardScaler().fit_transform(1e-200 * X)[:, 0]", setup)
    np.testing.assert_allclose(scaled, np.array([-2, -1, 3]) / np.std([1, 2, 6]), rtol=1e-14)
    for fit in ["StandardScaler().fit(1e200 * X)", "PCA(1).fit(1e-200 * X)", "PCA(1).fit(1e200 * X)"]:
        assert "change its units" in lectern.error(setup + fit)
