"""Data sets and draws give scikit-learn's and NumPy's very numbers, and leave the generator where theirs do."""

import numpy as np
import pytest
import scipy.special
import sklearn.datasets
from peers import compare

MAKERS = {name: getattr(sklearn.datasets, f"make_{name}") for name in ["regression", "blobs", "moons", "circles"]}


def test_data_sets(lectern):
    calls = [
        "make_regression()",
        "make_regression(9, 4, n_informative = 2, noise = 3, bias = 7, coef = true)",
        "make_regression(9, 2, n_targets = 3, noise = 1, shuffle = false, coef = true, random_state = 4)",
        "make_regression(12, 5, effective_rank = 2, tail_strength = 0.1, coef = true)",
        "make_blobs()",
        "make_blobs(11, 3, centers = 4, cluster_std = [1, 2, 3, 0], return_centers = true, random_state = 2)",
        "make_blobs([3, 1], shuffle = false)",
        "make_blobs(7, centers = [[0, 0, 1], [5, 5, 5]], cluster_std = 0.1)",
        *[f"make_{shape}({rest})" for shape in ["moons", "circles"] for rest in ["", "7, noise = 0.2", "9, noise = 0"]],
        "make_circles(5, factor = 0.3, shuffle = false, noise = 0.1, random_state = 1)",
    ]
    makers = {f"make_{name}": maker for name, maker in MAKERS.items()}
    compare(lectern, [f"[{call}, rand()]" for call in calls], rtol=1e-13, **makers)


def test_counts(lectern):
    trials = [(0, 0.5), (5, 0), (5, 1), (1, 0.3), (60, 0.5), (100, 0.31), (1000, 0.9), (10**6, 0.2), (10**9, 1e-9)]
    calls = [f"binomial({n}, {p}, 3000)" for n, p in trials]
    calls += [f"poisson({mean}, 3000)" for mean in [0, 0.01, 3, 9.99, 10, 200, 1e7]]
    calls += ["binomial(9, 0.5)", "binomial([[3], [300]], [[0.1, 0.5, 0.9]])", "poisson([1, 50], [3, 2])", "poisson()"]
    compare(lectern, [f"[{call}, rand()]" for call in calls], rtol=0)


def test_multivariate_normal(lectern):
    snippets = [
        "multivariate_normal([1, 2], [[2, -1], [-1, 3]])",
        "multivariate_normal([0, 0], eye(2), 3)",
        "let A = randn(5, 5); multivariate_normal(arange(5), A @ A.T, size = 7)",
    ]
    compare(lectern, snippets, rtol=1e-12)
    on_a_line = np.array(lectern.value("multivariate_normal([0, 0], [[1, 2], [2, 4]], 9)"))
    np.testing.assert_allclose(on_a_line[:, 1], 2 * on_a_line[:, 0], atol=1e-6)


def test_exponentials_do_not_overflow(lectern):
    data = "let A = 30 * randn(6, 4) + 1000; "
    snippets = [
        f"{data}{name}(A{axis})" for name in ["softmax", "logsumexp"] for axis in ["", ", axis = 0", ", axis = -1"]
    ]
    snippets += ["expit([-1000, -3, 0, 40, 1000])", "expit(-700)", "expit(randn(50, 2))", "softmax([1, -inf, 2])"]
    snippets += ["logsumexp([0, -40])", "logsumexp([3, 3, -inf])", f"{data}logsumexp(A, axis = 1, keepdims = true)"]
    compare(
        lectern, snippets, 1e-13, **{name: getattr(scipy.special, name) for name in ["expit", "softmax", "logsumexp"]}
    )
    edges = "[logsumexp([inf, 1]) == inf, logsumexp([-inf, -inf]) == -inf, logsumexp([]) == -inf, isnan(logsumexp([nan, 1]))]"
    assert lectern.value(edges) == [True] * 4


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("binomial(2.5, 0.5)", "whole number"),
        ("binomial(3, [0.5, 1.5])", "from 0 to 1, not 1.5"),
        ("poisson([1, 2], 3)", "shape"),
        ("poisson(nan)", "lam must be"),
        ("multivariate_normal([0, 0], [[1, 2], [2, 1]])", "negative eigenvalue"),
        ("multivariate_normal([0, 0], [[0, 1], [1, 0]])", "negative eigenvalue"),
        ("multivariate_normal([0, 0], [1, 2])", "diag"),
        ("make_blobs([3, 4], centers = 3)", "2 counts"),
        ("make_moons(10, noise = -1)", "standard deviation"),
        ("make_circles(factor = 1)", "factor"),
    ],
)
def test_mistakes(lectern, code, message):
    assert message in lectern.error(code)
