"""What fits say when something is wrong, and that tables carry their names into them."""

import json
import re

import numpy as np
import pytest
import scipy.stats
import statsmodels.api as sm

DATA = """seed(0); let X = randn(40, 3); let y = X @ [1, 2, 3] + randn(40);
let kinds = []; for i in 0..40 { kinds.push(`k${i % 2}`); }
let t = table(["a", "b", "c", "kind"], [X[:, 0], X[:, 1], X[:, 2], kinds]);
let numbers = t.drop(["kind"]);
"""

WARNINGS = [
    ('numbers["total"] = t["a"] + t["c"]; LinearRegression().fit(numbers, y)', '"a", "c" and "total" depend'),
    ("LinearRegression().fit(get_dummies(t), y)", '"kind_k0" and "kind_k1" depend'),
    ("X[:, 1] = 0.1; LinearRegression().fit(X, y)", "column 1 is constant"),
    ("cross_val_score(LinearRegression(), hstack([X, X]), y)", "columns 0 and 3 depend"),
    ("polyfit([1, 1, 2, 2], [1, 2, 3, 4], 2)", "only 2 of the 3"),
    ("polyfit(1e6 + X[:, 0], y, 5)", "x - mean(x)"),
    ("inv([[1, 1], [1, 1 + 1e-12]])", "13 of 16 digits"),
    ("gradient_descent(eye(2) * [1, 2], [1, 1], step = 0.6)", "largest stable step is just under 0.5"),
    ("gradient_descent(X, y, iterations = 2, tol = 1e-9)", "did not converge in 2"),
    ("sgd(X, y, step = 1, batch_size = 4)", "diverged"),
    ("Lasso(0.001, max_iter = 1).fit(X + 5 * X[:, :1], y)", "did not converge"),
    ("BayesianRidge(max_iter = 1).fit(X, y)", "did not converge"),
    ("LinearRegression().fit(X[:, :1].T, y.reshape(1, -1))", "transposed"),
    ("GridSearchCV(Ridge(), #{alpha: [10, 100, 1000]}).fit(X, y)", "alpha, 10, is at the edge"),
    ("KernelRidge(0).fit(X, y)", "rank 3 of 40"),
    ("KernelRidge(gamma = 2)", 'kernel = "rbf"'),
]

ERRORS = [
    ('t["b"] = where(arange(40) == 6, nan, 1); Ridge().fit(t.drop(["kind"]), y)', ['row 6 of column "b"', "dropna"]),
    ("Ridge().fit(t, y)", ["kind"]),
    ('Ridge().fit(numbers, y).predict(t[["a", "c"]])', ['lacks "b"']),
    ("Ridge().fit(X, y).predict([1, 2, 3])", ["reshape(1, -1)"]),
    ("Ridge().fit(X, y.reshape(1, -1))", ["y.T"]),
    ("Ridge().fit(X)", ["fit(X, y)"]),
    ("Ridge(alpha = -1)", ["alpha must be zero or more"]),
    ("Ridge().coef_", ["not been fitted"]),
    ("Ridge().fit(X, y).coef", ["coef_"]),
    ("Ridge().fit(X, y).summary()", ["only a LinearRegression"]),
    ("make_pipeline(Ridge()).fit(X, y).coef_", ["model[-1].coef_"]),
    ("make_pipeline(Ridge(), PCA())", ["last step"]),
    ("GridSearchCV(make_pipeline(Ridge()), #{alpha: [1]})", ["ridge__alpha"]),
    ('KernelRidge(kernel = "gauss")', ['"rbf"']),
    ("KernelRidge(kernel = |A, B| A).fit(X, y)", ["a row for each row of A"]),
    ("KernelRidge(kernel = |A, B| A @ B).fit(X, y)", ["A @ B.T", "| ^^^^^ |"]),
    ("let m = (); m = KernelRidge(kernel = |A, B| m.fit(A, y)); m.fit(X, y)", ["recursion"]),
    ("let m = Ridge(); loop { m = make_pipeline(m); }", ["at most 100"]),
    ("cross_val_score(Ridge(), X, y, cv = 41)", ["40 rows into 41 folds"]),
    ("LinearRegression().fit(X[:4], y[:4]).summary()", ["nothing is left"]),
]


@pytest.mark.parametrize(("code", "words"), WARNINGS)
def test_one_warning_names_the_cause(lectern, code, words):
    result = lectern.run(f"{DATA}{code};")
    assert result.returncode == 0, result.stderr
    assert len(re.findall("^warning", result.stderr, re.MULTILINE)) == 1 and words in " ".join(result.stderr.split())


@pytest.mark.parametrize(("code", "words"), ERRORS)
def test_errors_give_the_repair(lectern, code, words):
    message = " ".join(lectern.error(DATA + code).split())
    assert all(word in message for word in words), message


def test_ordinary_work_is_silent(lectern):
    work = """make_pipeline(PolynomialFeatures(3), LinearRegression()).fit(X, y).summary();
    LinearRegression().fit(X.T, [1, 2, 3]); lstsq(X.T, [1, 2, 3]); RidgeCV().fit(X, y); LassoCV().fit(X, y);
    gradient_descent(X, y, iterations = 5); sgd(X, y); Lasso(0.01).fit(randn(40, 300), y);
    GridSearchCV(make_pipeline(PolynomialFeatures(), Ridge()), #{polynomialfeatures__degree: 1..4}).fit(X, y);"""
    result = lectern.run(DATA + work)
    assert (result.returncode, result.stderr) == (0, "")


def test_tables_keep_their_names_through_splits_pipelines_and_predictions(lectern):
    setup = f"""{DATA}
    let [train, test, y_train, y_test, kinds, rest] = train_test_split(t, y, t["kind"], random_state = 0);
    let steps = make_pipeline(StandardScaler(), PolynomialFeatures(2, include_bias = false), LinearRegression());
    let m = steps.fit(train[["b", "a"]], y_train);"""
    names, by_name, by_position, kinds, expected_kinds = lectern.value(
        '[m.summary().names, m.predict(test), m.predict(test[["b", "a"]].to_matrix()), kinds, train["kind"]]', setup
    )
    assert names == ["intercept", "b", "a", "b^2", "b a", "a^2"]
    assert by_name == by_position and len(by_name) == 10 and kinds == expected_kinds


def test_a_summary_gives_no_error_for_what_the_data_does_not_determine(lectern):
    fits = "[LinearRegression().fit(get_dummies(t), y).summary().se, LinearRegression().fit(hstack([X, X[:, :1]]), y).summary().se]"
    dummies, doubled = lectern.value(fits, DATA)
    assert [se is None for se in dummies] == [True, False, False, False, True, True]
    assert [se is None for se in doubled] == [False, True, False, False, True]


def test_constructors_have_the_librarys_defaults(lectern):
    names = "LinearRegression Ridge Lasso ElasticNet RidgeCV LassoCV BayesianRidge KernelRidge GaussianProcessRegressor"
    calls = [f"{name}()" for name in f"{names} PolynomialFeatures StandardScaler PCA KernelPCA Nystroem".split()]
    assert lectern.value(f"[{', '.join(calls)}].map(|model| `${{model}}`)") == calls


def test_diagnostic_plots_hold_statsmodels_values(lectern, tmp_path):
    X, y = map(np.array, lectern.value("[X, y]", DATA))
    result = lectern.run(DATA + 'plot_diagnostics(LinearRegression().fit(numbers, y), t, y); savefig("plots.json");')
    assert result.returncode == 0, result.stderr
    traces = json.loads((tmp_path / "plots.json").read_text())["data"]
    points = [(trace["x"], trace["y"]) for trace in traces if len(trace["x"]) == 40]
    fit = sm.OLS(y, sm.add_constant(X)).fit()
    influence = fit.get_influence()
    standardised = influence.resid_studentized_internal
    expected = [
        (fit.fittedvalues, fit.resid),
        (scipy.stats.norm.ppf((np.arange(40) + 0.5) / 40), np.sort(standardised)),
        (influence.hat_matrix_diag, standardised),
    ]
    np.testing.assert_allclose(points, expected, atol=1e-9)
