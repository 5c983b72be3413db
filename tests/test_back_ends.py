"""Linear algebra where faer and LAPACK part ways, on the command's back end and on the browser's."""

import json

import numpy as np
import pytest
from conftest import Lectern
from test_browser_engine import InBrowser


@pytest.fixture(params=[Lectern, InBrowser])
def engine(request, tmp_path):
    return request.param(tmp_path)


def given(matrix):
    return f"let A = array({json.dumps(matrix.tolist())});"


def graded(rows, columns, least):
    """A matrix whose singular values fall evenly from 1 to `least`."""
    random, count = np.random.default_rng(0), min(rows, columns)
    u, v = (np.linalg.qr(random.normal(size=(side, count)))[0] for side in (rows, columns))
    return u * np.geomspace(1, least, count) @ v.T


@pytest.mark.parametrize("shape", [(300, 40), (40, 300)])
def test_small_singular_values_and_nearly_dependent_columns_are_kept(engine, shape):
    a = graded(*shape, 1e-14)
    setup = given(a) + "let [U, s, Vt] = svd(A); let [Q, R] = qr(A);"
    values, by_svd, by_qr, inner = engine.value("[s, U * s @ Vt, Q @ R, Q.T @ Q]", setup)
    np.testing.assert_allclose(values, np.linalg.svd(a)[1], rtol=0, atol=2e-15)
    np.testing.assert_allclose([by_svd, by_qr], [a, a], rtol=0, atol=1e-15)
    np.testing.assert_allclose(inner, np.eye(40), rtol=0, atol=1e-14)


def test_large_factorisations_hold_at_any_scale_and_rank(engine):
    setup = """seed(0); let x = linspace(0, 1, 200)[:, newaxis]; let B = randn(200, 3); let errors = [];
    for S in [exp(-(x - x.T) ** 2), B @ B.T, ones(200, 200), eye(200), diag(round(x[:, 0] * 3)), zeros(200, 200)] {
        for scale in [1, 1e200, 1e-200] {
            let [w, V] = eigh(S * scale);
            let [U, s, Vt] = svd(S * scale);
            let [Q, R] = qr(S * scale);
            for M in [V * w @ V.T, U * s @ Vt, Q @ R] { errors.push(max(abs(M / scale - S))); }
            for M in [V, U, Vt, Q] { errors.push(max(abs(M.T @ M - eye(200)))); }
        }
    }"""
    np.testing.assert_array_less(np.array(engine.value("errors", setup), dtype=float), 1e-11)


def test_a_seed_draws_numpys_correlated_normals(engine):
    random = np.random.RandomState(0)
    covariances = [np.cov(random.randn(size, size + 4)) for size in [2, 2, 2, 3, 3, 4, 6, 12]]
    covariances += [np.array([[1, 0.5], [0.5, 1]]), np.eye(3)]
    calls = [f"multivariate_normal(zeros({len(cov)}), {cov.tolist()})" for cov in covariances]
    random.seed(1)
    for drawn, cov in zip(engine.value(f"[{', '.join(calls)}]", "seed(1);"), covariances, strict=True):
        np.testing.assert_allclose(drawn, random.multivariate_normal(np.zeros(len(cov)), cov), atol=1e-10)


def test_a_zero_or_tiny_pivot_leaves_a_determinant(engine):
    matrices = "[zeros(3, 3), ones(40, 40), [[0, 1, 2], [0, 3, 4], [0, 5, 7]], [[0, 2], [3, 1]]]"
    assert engine.value(f"{matrices}.map(|A| det(A))") == [0, 0, 0, -6]


def test_the_condition_is_estimated_within_a_factor_of_ten(engine):
    a = graded(60, 60, 1e-12)
    warning = engine.run(given(a) + "inv(A);").stderr
    assert 0.1 < float(warning.split("condition number ")[1].split(")")[0]) / np.linalg.cond(a, 1) < 10
    assert "singular" in engine.error("inv([[3, 2, 1], [2, 2, 0], [1, 0, 1]])")
    assert engine.run("inv([[1e-150, 2e-150], [3e150, 1e150]]);").stderr == ""
