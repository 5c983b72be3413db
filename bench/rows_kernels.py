"""Support vectors, neighbours, kernels as values and tuned Gaussian processes."""

from dataclasses import replace
from typing import Any

from .harness import Code, Row
from .rows_models import curved, row

IMPORTS = """from sklearn.svm import SVC, SVR
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.gaussian_process.kernels import ExpSineSquared, Matern, RationalQuadratic, WhiteKernel
"""

ROWS: list[Row] = []


def add(name: str, setup: str, work: str, is_small: bool = False, **options: Any) -> None:
    usual: dict[str, Any] = {"main": False, "repeats": 5 if is_small else 2, "loops": 5 if is_small else 1}
    made = row(name, setup, work, **(usual | options))
    assert isinstance(made.python, Code)
    ROWS.append(replace(made, python=replace(made.python, setup=IMPORTS + made.python.setup)))


def cloud(rows: int, columns: int, queries: int = 200) -> str:
    """`y` is smooth with some noise, `c` is two classes that overlap, and `k` is several."""
    return (
        f"let X = randn({rows}, {columns}); let Z = randn({queries}, {columns}); "
        f"let t = X @ randn({columns}) / sqrt({columns}); let y = t + sin(2 * X[:, 0]) + 0.2 * randn({rows}); "
        "let c = y > 0; let k = clip(round(1.5 * y), -2, 2);"
    )


def clusters(rows: int, columns: int) -> str:
    """Ten classes that hardly overlap, so that few rows are support vectors."""
    return (
        f"let k = randint(0, 10, {rows}); let c = k > 4; let X = randn(10, {columns})[k] + randn({rows}, {columns}); "
        "let Z = X[:200] + 0.1;"
    )


# Both sides stop when the margins are within 0.001.
for rows, columns in [(100, 2), (1_000, 5), (10_000, 10), (30_000, 2), (4_000, 40), (3_000, 500)]:
    size, data = f"{rows:,}×{columns}", cloud(rows, columns)
    shared: dict[str, Any] = {"is_small": rows <= 100, "rtol": 1e-2, "main": rows == 10_000}
    add(f"SVC {size}", data, "SVC().fit(X, c).decision_function(Z)", **shared)
    if rows <= 10_000:
        add(f"SVR {size}", data, "SVR().fit(X, y).predict(Z)", **shared)

PAIRS = 'SVC(decision_function_shape = "ovo").fit(X, k).decision_function(Z)'
for name, data, work in [
    ("SVC of five classes, 5,000×8", cloud(5_000, 8), PAIRS),
    ("SVC of ten clusters, 5,000×200", clusters(5_000, 200), PAIRS),
    ("SVC of two groups of clusters, 10,000×100", clusters(10_000, 100), "SVC().fit(X, c).decision_function(Z)"),
    ("SVC, linear, 5,000×20", cloud(5_000, 20), 'SVC(kernel = "linear").fit(X, c).coef_'),
    ("SVC, linear, 1,000×300", cloud(1_000, 300), 'SVC(kernel = "linear").fit(X, c).coef_'),
    ("SVC, C = 1000, 2,000×4", cloud(2_000, 4), "SVC(C = 1000).fit(X, c).decision_function(Z)"),
    ("SVR, polynomial, 3,000×6", cloud(3_000, 6), 'SVR(kernel = "poly", coef0 = 1).fit(X, y).predict(Z)'),
    ("SVR, C = 100, 2,000×3", cloud(2_000, 3), "SVR(C = 100).fit(X, y).predict(Z)"),
    ("SVR, Matern, 3,000×5", cloud(3_000, 5), "SVR(kernel = Matern(2.0)).fit(X, y).predict(Z)"),
    (
        "SVC, precomputed, 4,000",
        f"{cloud(4_000, 5)} let K = rbf_kernel(X);",
        'SVC(kernel = "precomputed").fit(K, c).decision_function(K[:200])',
    ),
    ("SVR predict, 20,000 points", f"{cloud(3_000, 10, 20_000)} let m = SVR().fit(X, y);", "m.predict(Z)[:200]"),
]:
    add(name, data, work, rtol=2e-2)

# scikit-learn's faster search for each size: its tree, or its matrix products.
for rows, columns, queries, neighbours, algorithm in [
    (100, 2, 100, 5, "kd_tree"),
    (2_000, 20, 2_000, 5, "brute"),
    (1_000, 64, 500, 5, "brute"),
    (200_000, 3, 100_000, 5, "kd_tree"),
    (50_000, 6, 10_000, 50, "kd_tree"),
    (50_000, 12, 5_000, 5, "brute"),
    (20_000, 100, 4_000, 15, "brute"),
    (10_000, 784, 2_000, 5, "brute"),
]:
    for model, work in [
        ("KNeighborsRegressor", "y).predict(Z)[:200]"),
        ("KNeighborsClassifier", "k).predict_proba(Z)[:200]"),
    ]:
        add(
            f"{model} {rows:,}×{columns}, {queries:,} queries",
            cloud(rows, columns, queries),
            f"{model}({neighbours}).fit(X, {work}",
            python=f'{model}({neighbours}, algorithm = "{algorithm}", n_jobs = {-1 if rows > 2_000 else None}).fit(X, {work}',
            is_small=rows <= 100,
            main=(model, columns) in [("KNeighborsRegressor", 3), ("KNeighborsClassifier", 100)],
        )
add(
    "KNeighborsRegressor, Manhattan, 10,000×30",
    cloud(10_000, 30, 1_000),
    "KNeighborsRegressor(p = 1).fit(X, y).predict(Z)[:200]",
)

NOISE = "WhiteKernel(0.1)"
for name, rows, columns, kernel in [
    ("RBF", 50, 1, f"1.0 * RBF(1.0) + {NOISE}"),
    ("RBF", 300, 2, f"1.0 * RBF(1.0) + {NOISE}"),
    ("RBF", 1_000, 3, f"1.0 * RBF(1.0) + {NOISE}"),
    ("RBF", 2_000, 3, f"1.0 * RBF(1.0) + {NOISE}"),
    ("Matern with a scale for each feature", 500, 6, f"1.0 * Matern(ones(6), nu = 2.5) + {NOISE}"),
    ("periodic and rational", 400, 1, f"1.0 * ExpSineSquared(1.0, 1.0) + 0.1 * RationalQuadratic() + {NOISE}"),
]:
    add(
        f"Tuned Gaussian process, {name}, {rows:,}×{columns}",
        curved(rows, columns),
        f"GaussianProcessRegressor({kernel}).fit(X, y).log_marginal_likelihood_value_",
        is_small=rows <= 100,
        target=3,
        rtol=1e-3,
        main=rows == 1_000,
    )

for kernel in ["RBF(0.5)", "2 * Matern([1, 2, 3], nu = 2.5) + RationalQuadratic()", "ExpSineSquared()"]:
    add(f"Kernel matrix, 2,000×3: {kernel}", f"{curved(2_000, 3)} let k = {kernel};", "k(X)[7]")
