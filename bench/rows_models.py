"""Models, kernels and linear algebra. Each row is one expression that reads the same in both languages."""

import re
from typing import Any

from .harness import Code, Row

MODULES = {
    "sklearn.base": "clone",
    "sklearn.linear_model": "LinearRegression Ridge Lasso ElasticNet RidgeCV LassoCV BayesianRidge lasso_path",
    "sklearn.kernel_ridge": "KernelRidge",
    "sklearn.kernel_approximation": "Nystroem",
    "sklearn.gaussian_process": "GaussianProcessRegressor",
    "sklearn.gaussian_process.kernels": "RBF",
    "sklearn.preprocessing": "PolynomialFeatures StandardScaler",
    "sklearn.decomposition": "PCA KernelPCA",
    "sklearn.pipeline": "make_pipeline",
    "sklearn.metrics": "r2_score mean_squared_error mean_absolute_error root_mean_squared_error",
    "sklearn.metrics.pairwise": "linear_kernel polynomial_kernel rbf_kernel laplacian_kernel euclidean_distances",
    "sklearn.model_selection": "GridSearchCV KFold LeaveOneOut cross_val_score cross_val_predict learning_curve train_test_split",
    "numpy.polynomial.legendre": "legvander",
    "statsmodels.api": "OLS add_constant",
}


def in_python(rhai: str) -> str:
    maps = re.sub(r"#\{(.*?)\}", lambda found: f"dict({found[1].replace(':', ' =')})", rhai)
    return re.sub(r"\blet ", "", maps).replace("true", "True").replace("false", "False")


def row(name: str, setup: str, work: str, answer: str = "r", python: str = "", **options: Any) -> Row:
    """`work` gives `r`. `python` replaces it for the peer, where the two differ."""
    theirs = Code(in_python(setup), f"r = {in_python(python or work)}", in_python(answer))
    words = set(re.findall(r"\w+", theirs.setup + " " + theirs.work))
    imports = "".join(f"from {m} import {n}\n" for m, names in MODULES.items() for n in names.split() if n in words)
    return Row(
        name,
        Code(setup, f"let r = {work}", answer),
        Code(imports + theirs.setup, theirs.work, theirs.answer),
        **options,
    )


def linear(rows: int, columns: int) -> str:
    return f"let X = randn({rows}, {columns}); let y = X @ randn({columns}) + randn({rows});"


def curved(rows: int, columns: int) -> str:
    return f"let X = rand({rows}, {columns}); let y = sin(6 * X[:, 0]) + 0.1 * randn({rows});"


def square(order: int) -> str:
    return f"let A = randn({order}, {order}); let S = A @ A.T + eye({order}); let b = randn({order});"


RBF = 'KernelRidge(kernel = "rbf", gamma = 0.5)'
MSE = 'scoring = "neg_mean_squared_error"'
GRID = "#{alpha: logspace(-4, 1, 10), gamma: logspace(-2, 1, 5)}"
OLS = "LinearRegression().fit(X, y).coef_"

ROWS = [
    row("LinearRegression 1,000,000×20", linear(1_000_000, 20), OLS, target=10),
    row("LinearRegression 200,000×100", linear(200_000, 100), OLS, target=10, repeats=3),
    row("LinearRegression 10,000×1,000", linear(10_000, 1_000), OLS, target=4, repeats=3),
    row("Ridge 1,000,000×20", linear(1_000_000, 20), "Ridge().fit(X, y).coef_"),
    row("Lasso 50,000×200", linear(50_000, 200), "Lasso(0.1).fit(X, y).coef_", rtol=1e-4),
    row("Lasso 40,000×150", linear(40_000, 150), "Lasso(0.1).fit(X, y).coef_", rtol=1e-4),
    row("rbf_kernel 4,000×10", curved(4_000, 10), "rbf_kernel(X)", "r[7]", target=4),
    row("KernelRidge fit, 4,000 points", curved(4_000, 10), f"{RBF}.fit(X, y).dual_coef_", target=2.5, repeats=3),
    row(
        "KernelRidge predict, 20,000 points",
        f"{curved(4_000, 10)} let model = {RBF}.fit(X, y); let Z = rand(20000, 10);",
        "model.predict(Z)",
        target=4,
        repeats=3,
    ),
    row(
        "Grid search of kernel ridge, 1,000 points, 10×5×5",
        curved(1_000, 10),
        f"GridSearchCV({RBF}, {GRID}).fit(X, y)",
        'r.cv_results_["mean_test_score"]',
        target=5,
        repeats=2,
    ),
    row(
        "Leave-one-out of a linear fit, 1,000 rows",
        linear(1_000, 10),
        f"cross_val_score(LinearRegression(), X, y, cv = LeaveOneOut(), {MSE})",
        target=100,
        repeats=3,
    ),
    row("Product, 2,000 square", "let A = randn(2000, 2000); let B = randn(2000, 2000);", "A @ B", "r[7]", target=0.95),
    row("inv, 2,000 square", square(2_000), "inv(A)", "r[7]", target=0.95, repeats=3),
    row("pinv, 1,000 square", square(1_000), "pinv(A)", "r[7]", target=0.95, repeats=3),
    row("svd, 1,000 square", square(1_000), "svd(A)", "r[1]", target=0.95, repeats=3),
    row("eigh, 900 square", square(900), "eigh(S)", "r[0]", target=0.95),
    row("eigh, 1,000 square", square(1_000), "eigh(S)", "r[0]", target=0.95, repeats=3),
]

LSTSQ = "np.linalg.lstsq(X, y)[0]"
GAUSSIAN = "GaussianProcessRegressor({}, alpha = 0.01).fit(X, y).predict(X + 0.01, return_std = true)"
NYSTROEM = "make_pipeline(Nystroem(random_state = 0), Ridge(0.1)).fit(X, y).predict(X[:9])"
POLYNOMIAL = "make_pipeline(PolynomialFeatures(include_bias = false), StandardScaler(), Ridge())"

# Name, data, its large shape, work, and what else the row needs. Each is also timed on 100 rows.
ON_DATA: list[tuple[str, Any, tuple[int, int], str, dict[str, Any]]] = [
    ("LinearRegression", linear, (2_000, 500), OLS, {}),
    ("LinearRegression, wide", linear, (300, 5_000), OLS, {}),
    ("LinearRegression, sliced", linear, (400_000, 40), "LinearRegression().fit(X[::2, ::-2], y[::2]).coef_", {}),
    ("LinearRegression, transposed", linear, (20, 500_000), "LinearRegression().fit(X.T[:, 1:], X[0]).coef_", {}),
    ("LinearRegression, one feature", linear, (2_000_000, 1), OLS, {}),
    ("LinearRegression, dependent", linear, (200_000, 20), OLS.replace("X", "hstack([X, X[:, :2]])"), {}),
    ("LinearRegression, many targets", linear, (20_000, 100), "LinearRegression().fit(X[:, :50], X[:, 50:]).coef_", {}),
    ("LinearRegression predict", linear, (1_000_000, 20), "LinearRegression().fit(X[:50], y[:50]).predict(X)[:9]", {}),
    (
        "summary",
        linear,
        (200_000, 20),
        "LinearRegression().fit(X, y).summary().se",
        {"python": "OLS(y, add_constant(X)).fit().bse"},
    ),
    ("lstsq", linear, (200_000, 50), "lstsq(X, y)", {"python": LSTSQ}),
    ("Ridge, wide", linear, (500, 10_000), "Ridge().fit(X, y).coef_", {}),
    ("Lasso, wide", linear, (300, 5_000), "Lasso(3).fit(X, y).coef_", {"rtol": 2e-2}),
    ("ElasticNet", linear, (20_000, 500), "ElasticNet(0.1).fit(X, y).coef_", {"rtol": 1e-3}),
    ("lasso_path", linear, (10_000, 200), "lasso_path(X, y)[1][:, 50]", {"rtol": 1e-2}),
    ("LassoCV", linear, (10_000, 200), "LassoCV().fit(X, y).alphas_", {}),
    ("RidgeCV", linear, (20_000, 100), "RidgeCV(logspace(-3, 3, 50)).fit(X, y).coef_", {}),
    ("BayesianRidge", linear, (50_000, 100), "BayesianRidge().fit(X, y).coef_", {}),
    (
        "GaussianProcessRegressor",
        curved,
        (2_000, 4),
        GAUSSIAN.format("gamma = 0.5"),
        {"python": GAUSSIAN.format("RBF(), optimizer = None")},
    ),
    ("Nystroem and Ridge", curved, (1_000_000, 4), NYSTROEM, {"rtol": 1e-6}),
    ("PolynomialFeatures", curved, (200_000, 5), "PolynomialFeatures(3).fit_transform(X)[7]", {}),
    ("StandardScaler", linear, (1_000_000, 20), "StandardScaler().fit_transform(X)[7]", {}),
    ("PCA", linear, (200_000, 100), "PCA(2).fit_transform(X)[7]", {}),
    ("KernelPCA", curved, (3_000, 4), 'KernelPCA(2, kernel = "rbf").fit_transform(X)[7]', {}),
    ("cross_val_score", linear, (100_000, 20), "cross_val_score(Ridge(), X, y)", {}),
    (
        "GridSearchCV of a pipeline",
        curved,
        (20_000, 3),
        f"GridSearchCV({POLYNOMIAL}, #{{polynomialfeatures__degree: [1, 3, 5], ridge__alpha: [0.1, 1, 10]}}).fit(X, y).best_score_",
        {},
    ),
    ("learning_curve", linear, (50_000, 20), "learning_curve(Ridge(), X, y)[2]", {}),
    ("train_test_split", linear, (1_000_000, 20), "train_test_split(X, y, random_state = 0)[1][7]", {}),
    ("r2_score", linear, (5_000_000, 1), "r2_score(y, X[:, 0])", {}),
    ("mean_squared_error", linear, (5_000_000, 1), "mean_squared_error(y, X[:, 0])", {}),
    ("polyfit", curved, (1_000_000, 1), "polyfit(X[:, 0], y, 5)", {}),
    ("polyval", curved, (5_000_000, 1), "polyval([1, 2, 3, 4], y)[:9]", {}),
    ("legvander", curved, (500_000, 1), "legvander(y, 10)[7]", {}),
    ("LinearRegression, all but a column", linear, (1_000_000, 21), OLS.replace("X, y", "X[:, 1:], y"), {}),
    ("root_mean_squared_error", linear, (5_000_000, 1), "root_mean_squared_error(y, X[:, 0])", {}),
    ("transform", linear, (1_000_000, 20), "StandardScaler().fit(X[:50]).transform(X)[7]", {}),
    ("inverse_transform", linear, (1_000_000, 20), "StandardScaler().fit(X[:50]).inverse_transform(X)[7]", {}),
    ("KFold", linear, (100_000, 20), "cross_val_score(LinearRegression(), X, y, cv = KFold(10))", {}),
    ("a gradient", linear, (1_000_000, 20), "X.T @ (X @ X[0] - y)", {"target": 0.95}),
    ("X.T @ X", linear, (1_000_000, 20), "X.T @ X", {"target": 0.95}),
    ("norm", linear, (1_000_000, 20), "norm(X)", {"target": 0.95}),
    ("norm of rows", linear, (1_000_000, 20), "norm(X, axis = 1)[:9]", {}),
    ("pinv, tall", linear, (50_000, 50), "pinv(X)[:, 7]", {"target": 0.95}),
    ("qr, tall", linear, (50_000, 50), "qr(X)[1][1]", {"target": 0.95}),
    *(
        (f"{kernel}, {features} features", curved, (2_000, features), f"{kernel}(X)[7]", {"rtol": 1e-7})
        for kernel in ["linear_kernel", "polynomial_kernel", "rbf_kernel", "laplacian_kernel", "euclidean_distances"]
        for features in [1, 10, 500]
    ),
]

for name, data, (rows, columns), work, options in ON_DATA:
    ROWS.append(
        row(f"large: {name}, {rows:,}×{columns:,}", data(rows, columns), work, main=False, repeats=3, **options)
    )
    if (
        columns <= 100
        and rows > 100
        and "many" not in name
        and "Nystroem" not in name
        or name in ("Lasso, wide", "lasso_path", "LassoCV")
    ):
        ROWS.append(row(f"small: {name}", data(100, min(columns, 5)), work, main=False, loops=5, **options))

FITTED = "OLS(y, add_constant(X)).fit()"
DESCENT = """zeros(20); P = X.T @ X; q = X.T @ y; loss = []
for _ in range(1000): r -= 1e-6 * (P @ r - q); loss.append(r @ (P @ r - 2 * q))"""
MINIBATCHES = """zeros(20)
for i in [*range(0, len(X), 32)] * 5: A = X[i : i + 32]; r -= 1e-7 * len(X) / 32 * (A.T @ (A @ r - y[i : i + 32]))"""

# Name, work on 100,000×20, and the peer's where it differs.
for name, work, python in [
    ("mean_absolute_error", "mean_absolute_error(y, X[:, 0])", ""),
    ("cross_val_predict", "cross_val_predict(Ridge(), X, y)[:9]", ""),
    (
        "predict_interval",
        "LinearRegression().fit(X, y).predict_interval(X)[0][:9]",
        f"{FITTED}.get_prediction(add_constant(X)).conf_int()[:9, 0]",
    ),
    ("leverage", "LinearRegression().fit(X, y).leverage()[:9]", f"{FITTED}.get_influence().hat_matrix_diag[:9]"),
    ("get_feature_names_out", "PolynomialFeatures(3).fit(X[:9]).get_feature_names_out()", ""),
    ("clone, set_params and get_params", 'clone(Ridge()).set_params(alpha = 2).get_params()["alpha"]', ""),
    ("gradient_descent", "gradient_descent(X, y, 1e-6, 1000).w", DESCENT),
    ("sgd", "sgd(X, y, 1e-7, epochs = 5, shuffle = false).w", MINIBATCHES),
]:
    ROWS.append(row(f"large: {name}", linear(100_000, 20), work, python=python, main=False, repeats=3))

ON_SQUARES = ["inv(A)[1]", "solve(A, b)", "det(A / sqrt(len(A) / 2.7))", "cholesky(S)[1]", "qr(A)[1][1]", "pinv(A)[1]"]
ON_SQUARES += [
    "svd(A)[1]",
    "eigh(S)[0]",
    "eigvalsh(S)",
    "matrix_rank(A)",
    "cond(A)",
    "outer(b, b)[1]",
    "trace(A)",
    "dot(b, b)",
]

for work in ON_SQUARES:
    name = work.partition("(")[0]
    ROWS.append(row(f"large: {name}, 1,000 square", square(1_000), work, main=False, target=0.95, repeats=3))
    ROWS.append(row(f"small: {name}, 5 square", square(5), work, main=False, target=0.95, loops=1000))
