"""Linear algebra, kernels, scores and polynomials against NumPy and scikit-learn, on arrays of every layout."""

from functools import partial

import numpy as np
import pytest
from peers import compare

SQUARE = ["randn(5, 5)", "randn(5, 5).T", "randn(12, 18)[::2, ::-3]", "randn(1, 1)", "randn(70, 70)[::-1]"]
OBLONG = ["randn(7, 3)", "randn(7, 3).T", "randn(9, 8)[::-1, 1::2]", "randn(4, 1)", "randn(1, 4)", "randn(300, 60)"]
DEFICIENT = ["randn(6, 2) @ randn(2, 6)", "randn(9, 3) @ randn(3, 5)", "0 * randn(3, 2)"]
EMPTY = ["randn(0, 3)", "randn(3, 0)"]
VECTORS = ["randn(9)", "randn(30)[::-3]", "randn(1)"]


def each(inputs, *expressions):
    return [f"let A = {value}; {expression}" for value in inputs for expression in expressions]


def test_inverses_and_determinants(lectern):
    uses = ["inv(A)", "det(A)", "solve(A, randn(2 * len(A))[::-2])", "solve(A, randn(30, len(A)).T)"]
    conditions = ["cond(A, 1)", "cond(A, inf)", 'cond(A, "fro")', "cond(A, -2)"]
    compare(
        lectern, each([*SQUARE, "randn(300, 300)[:, ::-1] / 10"], *uses, *conditions) + each(["randn(0, 0)"], *uses[:3])
    )


def test_factorisations(lectern):
    thin = partial(np.linalg.svd, full_matrices=False)
    up_to_signs = "let [U, s, Vt] = svd(A); [abs(U), s, abs(Vt), U * s @ Vt]"
    general = each(SQUARE + OBLONG + EMPTY, up_to_signs, "svd(A, compute_uv = false)", "qr(A)", "trace(A)")
    symmetric = [f"let B = {value}; let A = B @ B.T + eye(len(B)); " for value in SQUARE]
    uses = ["cholesky(A)", "eigvalsh(A[::-1, ::-1])", "let [w, V] = eigh(A); [w, abs(V)]"]
    compare(lectern, general + [start + use for start in symmetric for use in uses], svd=thin)


@pytest.mark.parametrize("order", [200, 241, 242])
def test_eigenvectors_of_a_large_matrix(lectern, order):
    matrices = ["B + B.T", "B[:, :3] @ B[:, :3].T", "diag(B[0])", "1e-170 * (B + B.T)", "1e170 * (B + B.T)", "0 * B"]
    errors = """|A| { let [w, V] = eigh(A); let size = max(abs(w)) + 1e-300;
        [max(abs(V * w @ V.T - A)) / size, max(abs(V.T @ V - eye(len(A)))), max(abs(w - eigvalsh(A))) / size] }"""
    setup = f"seed(0); let B = randn({order}, {order});"
    assert np.max(lectern.value(f"[{', '.join(matrices)}].map({errors})", setup)) < 1e-13


def test_least_squares_and_rank(lectern):
    uses = ["pinv(A, 1e-12)", "pinv(A, 0.5)", "lstsq(A, randn(len(A)))", "lstsq(A, randn(len(A), 2)[::-1])"]
    snippets = each(SQUARE + OBLONG + DEFICIENT + EMPTY, *uses) + each(SQUARE + OBLONG, "pinv(A)", "cond(A)")
    snippets += each(SQUARE + OBLONG + DEFICIENT, "matrix_rank(A)", "matrix_rank(A, 1.5)")
    compare(lectern, snippets, lstsq=lambda a, b: np.linalg.lstsq(a, b)[0])


def test_norms_and_products(lectern):
    orders = ["1", "2", "inf", "-inf", "-1"]
    snippets = each(VECTORS, *(f"norm(A, {order})" for order in [*orders, "0", "3", "0.5"]))
    snippets += each([*VECTORS, "randn(0)"], "norm(A)", "dot(A, A[::-1])", "outer(A, randn(3))", "dot(2, A)")
    snippets += each(SQUARE + OBLONG, *(f"norm(A, {order})" for order in [*orders, '"fro"', '"nuc"', "-2"]))
    axes = ["norm(A)", "norm(A, axis = 0)", "norm(A, 1, axis = -1)", "norm(A, axis = 1, keepdims = true)"]
    compare(lectern, snippets + each(SQUARE + OBLONG + EMPTY, *axes, "dot(A, A.T)", "dot(A.T, randn(len(A)))"))


@pytest.mark.parametrize("simd", ["on", "avx2", "off"])
def test_kernels(lectern, monkeypatch, simd):
    monkeypatch.setenv("LECTERN_SIMD", simd)
    kernels = ["linear_kernel({})", "polynomial_kernel({})", "polynomial_kernel({}, degree = 2.5, coef0 = 90)"]
    kernels += ["rbf_kernel({})", "laplacian_kernel({}, gamma = 0.02)", "euclidean_distances({})"]
    pairs = ["A", "A, randn(37, A.shape[1])[::-1]"]
    inputs = [*OBLONG[:5], "randn(70, 130)[:, ::-1]", "randn(50, 300).T"]
    snippets = each(inputs, *(f"{kernel.format(pair)}[::7]" for kernel in kernels for pair in pairs))
    compare(lectern, [*snippets, "rbf_kernel(randn(1100, 3))[::400]", "rbf_kernel(randn(1100, 50))[::400]"])


@pytest.mark.parametrize("features", [1, 100])
def test_distances_keep_their_digits_far_from_the_origin(lectern, features):
    setup = f"let X = zeros(3, {features}); X[0] = -1e9; X[1:] = 1e8; X[2, 0] += 1;"
    assert lectern.value("[euclidean_distances(X)[1, 1:], rbf_kernel(X, gamma = 1)[1, 2]]", setup) == [
        [0, 1],
        pytest.approx(np.exp(-1), rel=1e-15),
    ]


def test_scores(lectern):
    scores = ["r2_score", "mean_squared_error", "root_mean_squared_error", "mean_absolute_error"]
    options = ["", ", sample_weight = rand(len(A))", ', multioutput = "raw_values"']
    inputs = ["randn(9)", "randn(3000)[::-2]", "randn(7, 3)", "randn(3, 7).T", "randn(4, 1) + 1e6"]
    compare(lectern, each(inputs, *(f"{score}(A, A[::-1]{option})" for score in scores for option in options)))


def test_polynomials(lectern):
    fits = [
        "polyfit(A, sin(A), 0)",
        "polyfit(A, randn(len(A), 2), 3)",
        "polyfit(A, sin(A), 2, w = floor(5 * rand(len(A))))",
    ]
    snippets = each([*VECTORS[:2], "randn(2000) + 3"], *fits) + each([*VECTORS, "randn(0)"], "legvander(A, 6)")
    compare(lectern, snippets + each([*VECTORS, *OBLONG, "1.5"], "polyval([2, -1, 0, 3], A)"))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("inv(ones(2, 3))", ["square", "2 × 3", "pinv"]),
        ("solve([[1, 2], [2, 4]], [1, 2])", ["rank is 1", "lstsq"]),
        ("solve(eye(2), [1, 2, 3])", ["2 rows", "3"]),
        ("svd([1, 2])", ["not a vector", "newaxis"]),
        ("lstsq(ones(2, 5), ones(5))", ["transposed", "X.T"]),
        ("norm(eye(2), 3)", ["order 3", "fro"]),
        ("rbf_kernel(ones(2, 3), ones(3, 2))", ["3 columns", "transpose"]),
        ("rbf_kernel([1, 2], gamma = -1)", ["zero or more"]),
        ("r2_score([1, 2, 3], [1, nan, 3])", ["y_pred", "row 1"]),
        ("polyfit([1, 2], [1, 2], 1e15)", ["too large"]),
    ],
)
def test_errors_say_why(lectern, code, words):
    message = lectern.error(code)
    assert all(word in message for word in words), message
