"""A fit uses the rows that it says, and claims or predicts only what it has found."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def test_transformers_see_a_row_of_weight_zero(lectern):
    x, y, weights = [1, 2, 3, 100, 5, 4], [1, 2, 3, 4, 4, 6], [1, 1, 1, 0, 2, 1]
    theirs = make_pipeline(StandardScaler(), Ridge()).fit(np.c_[x], y, ridge__sample_weight=weights).predict([[3]])
    pipeline = "make_pipeline(StandardScaler(), Ridge())"
    search = f'GridSearchCV({pipeline}, #{{ridge__alpha: [1]}}, cv = 2, scoring = "neg_mean_squared_error")'
    for model in [pipeline, search]:
        np.testing.assert_allclose(lectern.value(f"{model}.fit({x}, {y}, {weights}).predict([3])"), theirs)


@pytest.mark.parametrize("solver", ["gradient_descent(X, y)", "sgd(X, y, batch_size = 200, tol = 1e-8)"])
@pytest.mark.parametrize(
    "design",
    ["Z * [1, 1e5]", "Z * [1e-12, 1]", "Z * [0, 1] + [1, 1e5]", "Z @ [[1, 1], [0, 1e-6]]", "(Z * [1, 1e5])[:2]"],
)
def test_a_small_gradient_far_from_the_answer_is_not_convergence(lectern, solver, design):
    result = lectern.run(
        f"seed(0); let Z = randn(200, 2); let X = {design}; let y = X @ [2, 1]; print({solver}.converged)"
    )
    assert result.stdout == "false\n" and "did not converge" in result.stderr


@pytest.mark.parametrize("design", ["Z", "1e-9 * Z", "Z * [1, 10, 3]", "Z[:2]", "Z[:, [0, 1, 1]]", "Z * [1, 1, 0]"])
def test_descent_converges_to_the_shortest_solution(lectern, design):
    setup = (
        f"seed(0); let Z = randn(200, 3); let X = {design}; let y = randn(len(X)); let fit = gradient_descent(X, y);"
    )
    X, y, w, converged = lectern.value("[X, y, fit.w, fit.converged]", setup)
    assert converged
    np.testing.assert_allclose(w, np.linalg.lstsq(X, y)[0], rtol=1e-4)


DUMMIES = """fn dummies(kinds, first) { get_dummies(table(["a", "sky_is"], [[1, 2, 3, 5], kinds]), drop_first = first) }
let y = [1, 12, 3, 14];"""


@pytest.mark.parametrize("first", ["true", "false"])
@pytest.mark.parametrize("model", ["Ridge()", "make_pipeline(StandardScaler(), Ridge())"])
def test_a_category_that_the_fit_never_saw(lectern, model, first):
    fit = f'{DUMMIES} let m = {model}.fit(dummies(["x", "y", "x", "y"], {first}), y);'
    fit += f'let t = dummies(["x", "y", "z_1", "x"], {first});'
    for use in ["m.predict(t)", "m.score(t, y)"]:
        assert 'row 2 is in the category "sky_is_z_1"' in lectern.error(fit + use)
    assert len(lectern.value("m.predict(t[:2])", fit)) == 2
    assert len(lectern.value("m.predict(t[m.feature_names_in_])", fit)) == 4


def test_other_columns_with_a_like_name_are_still_ignored(lectern):
    setup = """let t = table(["is_wet", "is_cold", "is_named", "is_size"], [[0, 1, 1], [1, 1, 0], ["a", "b", "c"], [1, 0, 2]]);"""
    assert lectern.value('LinearRegression().fit(t[["is_wet"]], [1, 2, 2]).predict(t)', setup) == [1, 2, 2]


def test_a_fraction_of_one_is_not_a_count_of_one(lectern):
    for size in ["train_size", "test_size"]:
        assert "less than 1" in lectern.error(f"train_test_split(arange(10), {size} = 1.0)")
    assert lectern.value("train_test_split(arange(10), train_size = 1).map(|part| len(part))") == [1, 9]
    assert "PCA(1) for one component" in lectern.error("PCA(1.0)")
