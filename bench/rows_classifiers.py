"""Logistic and Poisson regression, and scores of classes, beside whichever of scikit-learn's solvers is fastest."""

from dataclasses import replace
from typing import Any

from .harness import Code, Row
from .rows_models import row

IMPORTS = """from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics import confusion_matrix, f1_score, roc_auc_score
"""


def imported(name: str, setup: str, work: str, **options: Any) -> Row:
    plain = row(name, setup, work, **options)
    assert isinstance(plain.python, Code)
    return replace(plain, python=replace(plain.python, setup=IMPORTS + plain.python.setup))


def data(rows: int, columns: int, target: str) -> str:
    """Columns that share a factor, as real ones do, and a score `s` of variance about one."""
    features = f"let X = randn({rows}, {columns}) + 0.5 * randn({rows}, 1); let s = X @ randn({columns});"
    return f"{features} s = s / std(s); let y = {target.format(noise=f'randn({rows})')};"


TWO = "s + {noise} > 0"
FIVE = "clip(round(s + {noise}), -2, 2)"
COUNTS = "round(exp(s / 2 + {noise} / 2))"


def fit(model: str, rows: int, columns: int, target: str, solver: str, **options: Any) -> Row:
    """Both sides get about seven digits."""
    name = f"{model} {rows:,}×{columns:,}" + (", 5 classes" if target == FIVE else "")
    theirs = f'{model}(solver = "{solver}", tol = 1e-8, max_iter = 10000).fit(X, y).coef_'
    return imported(
        name, data(rows, columns, target), f"{model}().fit(X, y).coef_", python=theirs, rtol=1e-5, **options
    )


GRID = "GridSearchCV(LogisticRegression({}), #{{C: logspace(-3, 2, 6)}}).fit(X, y).cv_results_['mean_test_score']"

ROWS = [
    fit("LogisticRegression", 200, 5, TWO, "newton-cholesky", loops=50),
    fit("LogisticRegression", 500_000, 20, TWO, "lbfgs"),
    fit("LogisticRegression", 50_000, 200, TWO, "lbfgs"),
    fit("LogisticRegression", 1_000, 3_000, TWO, "newton-cg", main=False),
    fit("LogisticRegression", 30_000, 40, FIVE, "lbfgs"),
    fit("PoissonRegressor", 200, 5, COUNTS, "newton-cholesky", loops=50, main=False),
    fit("PoissonRegressor", 500_000, 20, COUNTS, "lbfgs"),
    imported(
        "GridSearchCV of LogisticRegression, 5,000×20",
        data(5_000, 20, TWO),
        GRID.format("").replace("'", '"'),
        python=GRID.format('solver = "newton-cholesky", tol = 1e-8'),
        rtol=1e-3,
    ),
    imported("roc_auc_score, 1,000,000 rows", data(1_000_000, 2, TWO), "roc_auc_score(y, s)", main=False),
    imported("confusion_matrix, 1,000,000 rows", data(1_000_000, 2, TWO), "confusion_matrix(y, s > 0)", main=False),
]
