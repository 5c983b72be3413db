"""Minimisers, robust fits, splines and made-up data."""

import re
from typing import Any

from .harness import Code, Row
from .rows_models import in_python, linear

IMPORTS = """from scipy.optimize import curve_fit, minimize
from scipy.special import expit, logsumexp, softmax
from sklearn.datasets import make_blobs, make_moons, make_regression
from sklearn.linear_model import ElasticNetCV, HuberRegressor, QuantileRegressor
from sklearn.preprocessing import SplineTransformer
"""


def row(name: str, setup: str, work: str, answer: str = "r", python: str = "", **options: Any) -> Row:
    """`work` gives `r`. `python` replaces it for the peer, where the two differ."""
    theirs = re.sub(r"\|(\w[\w, ]*)\|", r"lambda \1:", in_python(python or work))
    peer = Code(IMPORTS + in_python(setup), f"r = {theirs}", answer)
    return Row(name, Code(setup, f"let r = {work}", answer), peer, main=False, **options)


def wild(rows: int, columns: int) -> str:
    return f"{linear(rows, columns)} y[::20] += 30;"


def decay(rows: int) -> str:
    return f"let x = linspace(0, 4, {rows}); let y = 2.5 * exp(-1.3 * x) + 0.5 + 0.05 * randn({rows});"


HUBER = "HuberRegressor().fit(X, y).coef_"
QUANTILE = "QuantileRegressor(quantile = 0.77, alpha = 0).fit(X, y).coef_"
INTERIOR = QUANTILE.replace("alpha = 0", 'alpha = 0, solver = "highs-ipm"')
NET = "ElasticNetCV(l1_ratio = [0.2, 0.9]).fit(X, y).coef_"
SPLINES = "SplineTransformer(8).fit_transform(X)"
CURVE = "curve_fit(|x, a, b, c| a * exp(-b * x) + c, x, y)[0]"
LOSS = "minimize(|w| mean(sqrt(1 + (X @ w - y) ** 2)), zeros(X.shape[1]){}).x"
SLOPES = ", jac = |w| X.T @ ((X @ w - y) / sqrt(1 + (X @ w - y) ** 2)) / len(y)"

ROWS = [
    row("HuberRegressor 200×5", wild(200, 5), HUBER, rtol=1e-3, loops=20),
    row("HuberRegressor 100,000×20", wild(100_000, 20), HUBER, rtol=1e-3, repeats=3),
    row("HuberRegressor 5,000×300", wild(5_000, 300), HUBER, rtol=1e-3, repeats=3),
    row("QuantileRegressor 201×5", wild(201, 5), QUANTILE, loops=10),
    row("QuantileRegressor 10,001×10", wild(10_001, 10), QUANTILE, python=INTERIOR, repeats=2),
    row("ElasticNetCV 200×10", linear(200, 10), NET, rtol=1e-3),
    row("ElasticNetCV 20,000×100", linear(20_000, 100), NET, rtol=1e-3, repeats=3),
    row("SplineTransformer 200×2", "let X = randn(200, 2);", SPLINES, "r[7]", loops=100),
    row("SplineTransformer 200,000×5", "let X = randn(200_000, 5);", SPLINES, "r[7]"),
    row("curve_fit, 50 points", decay(50), CURVE, rtol=1e-5, loops=100),
    row("curve_fit, 200,000 points", decay(200_000), CURVE, rtol=1e-5),
    row("minimize, 200×5", wild(200, 5), LOSS.format(""), rtol=1e-3, loops=10),
    row("minimize with jac, 20,000×30", wild(20_000, 30), LOSS.format(SLOPES), rtol=1e-3),
    row("make_regression 100,000×20", "", "make_regression(100_000, 20, random_state = 0)", "r[0][7]"),
    row("make_blobs 500,000", "", "make_blobs(500_000, random_state = 0)", "r[0][7]"),
    row("make_moons 500,000", "", "make_moons(500_000, noise = 0.1, random_state = 0)", "r[0][7]"),
    row("expit 1,000,000", "let x = randn(1_000_000);", "expit(x)", "r[:9]"),
    row("softmax 200,000×5", "let X = randn(200_000, 5);", "softmax(X, axis = 1)", "r[7]"),
    row("logsumexp 200,000×5", "let X = randn(200_000, 5);", "logsumexp(X, axis = 1)", "r[:9]"),
]
