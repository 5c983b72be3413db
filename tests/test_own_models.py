"""Objects as models, against the same classes in scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin, clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict, cross_val_score, learning_curve
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

SCRIPT = """
fn MyRidge(alpha = 1) { object(#{
    alpha: alpha,
    fit: |X, y, sample_weight = ones(len(X))| {
        this.w_ = solve(X.T * sample_weight @ X + this.alpha * eye(X.shape[1]), X.T * sample_weight @ y);
    },
    predict: |X| X @ this.w_,
}) }
fn Robust(alpha = 1) { let m = MyRidge(alpha); m.score = |X, y| -max(abs(this.predict(X) - y)); m }
fn Shift(by = 1) { object(#{
    by: by,
    fit: |X| { this.mean_ = nanmean(X, axis = 0); this },
    transform: |X| where(isnan(X), this.mean_, X) - this.by * this.mean_,
    inverse_transform: |X| X + this.by * this.mean_,
}) }
fn Warm(steps = 3) { object(#{
    steps: steps, w: zeros(3), losses_: [],
    fit: |X, y| {
        for i in range(this.steps) {
            this.w -= 0.1 * X.T @ (X @ this.w - y) / len(X);
            this.losses_.push(mean((X @ this.w - y) ** 2));
        }
        this
    },
    predict: |X| X @ this.w,
}) }
fn Logged(base) { object(#{
    base: base,
    fit: |X, y| { this.base.fit(X, log(y)); this },
    predict: |X| exp(this.base.predict(X)),
}) }
seed(1);
let X = rand(30, 3);
let y = 1 + sin(3 * X[:, 0]) + sum(X, axis = 1) + 0.1 * randn(30);
let holed = where(X > 0.9, nan, X);
let t = table(["a", "b", "c"], X);
"""
RANDOM = np.random.RandomState(1)
X = RANDOM.rand(30, 3)
y = 1 + np.sin(3 * X[:, 0]) + X.sum(axis=1) + 0.1 * RANDOM.randn(30)
HOLED = np.where(X > 0.9, np.nan, X)


class MyRidge(RegressorMixin, BaseEstimator):
    def __init__(self, alpha=1):
        self.alpha = alpha

    def fit(self, X, y, sample_weight=1):
        self.w_ = np.linalg.solve(X.T * sample_weight @ X + self.alpha * np.eye(X.shape[1]), X.T * sample_weight @ y)
        return self

    def predict(self, X):
        return X @ self.w_


class Robust(MyRidge):
    def score(self, X, y):
        return -np.abs(self.predict(X) - y).max()


class Shift(TransformerMixin, BaseEstimator):
    def __init__(self, by=1):
        self.by = by

    def fit(self, X, y=None):
        self.mean_ = np.nanmean(X, axis=0)
        return self

    def transform(self, X):
        return np.where(np.isnan(X), self.mean_, X) - self.by * self.mean_


class Warm(RegressorMixin, BaseEstimator):
    def __init__(self, steps=3):
        self.steps, self.w, self.losses_ = steps, np.zeros(3), []

    def fit(self, X, y):
        for _ in range(self.steps):
            self.w -= 0.1 * X.T @ (X @ self.w - y) / len(X)
            self.losses_.append(np.mean((X @ self.w - y) ** 2))
        return self

    def predict(self, X):
        return X @ self.w


class Logged(RegressorMixin, BaseEstimator):
    def __init__(self, base):
        self.base = base

    def fit(self, X, y):
        self.base.fit(X, np.log(y))
        self.is_fitted_ = True
        return self

    def predict(self, X):
        return np.exp(self.base.predict(X))


def searched(model, grid):
    return GridSearchCV(model, grid).fit(X, y)


PEERS = {
    "cross_val_score(MyRidge(), X, y)": lambda: cross_val_score(MyRidge(), X, y),
    "cross_val_predict(MyRidge(), X, column_stack([y, y ** 2]), cv = LeaveOneOut())": lambda: cross_val_predict(
        MyRidge(), X, np.column_stack([y, y**2]), cv=LeaveOneOut()
    ),
    "learning_curve(MyRidge(), X, y)[1:]": lambda: learning_curve(MyRidge(), X, y)[1:],
    "{ let m = MyRidge(); m.fit(X, y); m.score(X, y, X[:, 0]) }": lambda: MyRidge().fit(X, y).score(X, y, X[:, 0]),
    "fit(MyRidge(), X, y, X[:, 0]).w_": lambda: MyRidge().fit(X, y, X[:, 0]).w_,
    "GridSearchCV(MyRidge(), #{alpha: [0, 1]}).fit(X, y).best_estimator_.w_": lambda: (
        searched(MyRidge(), {"alpha": [0, 1]}).best_estimator_.w_
    ),
    "cross_val_score(Robust(), X, y)": lambda: cross_val_score(Robust(), X, y),
    'cross_val_score(Robust(), X, y, scoring = "r2")': lambda: cross_val_score(Robust(), X, y, scoring="r2"),
    "cross_val_score(MyRidge(), X, y, scoring = |m, X, y| m.w_[0])": lambda: cross_val_score(
        MyRidge(), X, y, scoring=lambda m, X, y: m.w_[0]
    ),
    "learning_curve(Robust(), X, y)[2]": lambda: learning_curve(Robust(), X, y)[2],
    "GridSearchCV(make_pipeline(Shift(), Robust()), #{shift__by: [0, 1]}).fit(X, y).score(X, y)": lambda: searched(
        make_pipeline(Shift(), Robust()), {"shift__by": [0, 1]}
    ).score(X, y),
    "cross_val_score(GridSearchCV(Robust(), #{alpha: [0, 1]}), X, y)": lambda: cross_val_score(
        GridSearchCV(Robust(), {"alpha": [0, 1]}), X, y
    ),
    "cross_val_score(make_pipeline(Shift(), Ridge()), holed, y)": lambda: cross_val_score(
        make_pipeline(Shift(), Ridge()), HOLED, y
    ),
    "Shift(2).fit_transform(holed)": lambda: Shift(2).fit_transform(HOLED),
    "{ let s = Shift(); make_pipeline(s, Ridge()).fit(X, y); s.mean_ }": lambda: X.mean(axis=0),
    "{ let p = make_pipeline(Shift(), StandardScaler()); p.inverse_transform(p.fit_transform(X)) }": lambda: X,
    "make_pipeline(StandardScaler(), Shift(), MyRidge()).fit(X, y)[:-1].transform(X) + 1": lambda: (
        make_pipeline(StandardScaler(), Shift()).fit_transform(X) + 1
    ),
    "make_pipeline(Shift(), MyRidge()).set_params(myridge__alpha = 3).fit(X, y).named_steps.myridge.w_": lambda: (
        make_pipeline(Shift(), MyRidge(3)).fit(X, y)[-1].w_
    ),
    "cross_val_score(Warm().fit(X, y), X, y)": lambda: cross_val_score(Warm().fit(X, y), X, y),
    "clone(Warm().set_params(steps = 2).fit(X, y)).fit(X, y).losses_": lambda: (
        clone(Warm().set_params(steps=2).fit(X, y)).fit(X, y).losses_
    ),
    "cross_val_score(Logged(Warm()).fit(X, y), X, y)": lambda: cross_val_score(Logged(Warm()).fit(X, y), X, y),
    "GridSearchCV(Logged(Ridge()), #{base__alpha: [0.1, 1]}).fit(X, y).best_estimator_.base.coef_": lambda: (
        searched(Logged(Ridge()), {"base__alpha": [0.1, 1]}).best_estimator_.base.coef_
    ),
    "GridSearchCV(Logged(()), #{base: [Ridge(), Warm()]}).fit(X, y).cv_results_.mean_test_score": lambda: searched(
        Logged(Ridge()), {"base": [Ridge(), Warm()]}
    ).cv_results_["mean_test_score"],
}


@pytest.mark.parametrize("code", PEERS)
def test_an_object_does_as_its_class_does(lectern, code):
    np.testing.assert_allclose(lectern.value(code, SCRIPT), PEERS[code](), rtol=1e-8)


def test_an_object_that_no_function_makes_is_searched_too(lectern):
    literal = "object(#{base: Ridge(), fit: |X, y| this.base.fit(X, log(y)), predict: |X| exp(this.base.predict(X))})"
    code = f"GridSearchCV(make_pipeline({literal}), #{{object__base__alpha: [0.1, 1]}}).fit(X, y).best_score_"
    assert lectern.value(code, SCRIPT) == pytest.approx(
        searched(Logged(Ridge()), {"base__alpha": [0.1, 1]}).best_score_
    )


def test_settings_are_named_as_in_scikit_learn(lectern):
    theirs = make_pipeline(Shift(), Shift(), Logged(MyRidge())).get_params()
    ours = lectern.value("make_pipeline(Shift(), Shift(), Logged(MyRidge())).get_params().keys()", SCRIPT)
    assert ours == sorted(name for name in theirs if "__" in name)
    assert lectern.value("fit(MyRidge(2), X, y).get_params()", SCRIPT) == MyRidge(2).fit(X, y).get_params()
    assert lectern.value("to_string(make_pipeline(Logged(Warm(2))))", SCRIPT) == (
        "make_pipeline(Logged(base = Warm(steps = 2)))"
    )


@pytest.mark.parametrize(
    "claim",
    [
        "let m = Logged(Ridge()).fit(X, y); let w = m.base.coef_; cross_val_score(m, X, y); all(w == m.base.coef_)",
        "let m = Warm(); GridSearchCV(Logged(()), #{base: [m]}).fit(X, y); m.losses_ == []",
        "let m = Logged([#{inner: Warm()}]); let c = clone(m); c.base[0].inner.steps = 9; m.base[0].inner.steps == 3",
        "let m = Logged(Warm()); m.also = m.base; m.me = m; let c = clone(m); c.also == c.base && c.me == c && c != m",
        "let m = Warm(); m.outer = make_pipeline(m); clone(m).steps == 3 && len(m.get_params()) > 0",
        (
            "let m = Logged(Warm()); let p = make_pipeline(m).fit(X, y); let before = p.predict(X); m.fit(X, 2 * y); "
            "all(before == p.predict(X))"
        ),
        (
            "let s = GridSearchCV(Logged(Ridge()), #{}).fit(X, y); let before = s.predict(X); "
            "s.best_estimator_.fit(X, 2 * y); all(before == s.predict(X))"
        ),
        (
            "let calls = 0; let m = object(#{fit: |X, y| { calls += 1; }, predict: |X| X[:, 0]}); "
            "cross_val_score(m, X, y); calls == 5"
        ),
    ],
)
def test_copies_share_nothing(lectern, claim):
    steps, result = claim.rsplit(";", 1)
    assert lectern.value(result, f"{SCRIPT}{steps};") is True


def test_data_arrives_as_it_was_given(lectern):
    spy = "let spy = || object(#{fit: |X, y| { this.seen_ = [type_of(X), type_of(y)]; }, predict: |X| ones(len(X))});"
    spy += 'let pick = object(#{fit: |X, y| this, transform: |X| X[["c", "a"]]});'
    cases = {
        "spy()).fit(X[:, 0], y": ["vector", "vector"],
        "spy()).fit(X.tolist(), y[:, newaxis]": ["matrix", "matrix"],
        "pick, spy()).fit(t, t.a": ["table", "vector"],
        "pick, StandardScaler(), spy()).fit(t, y": ["matrix", "vector"],
    }
    code = ", ".join(f"make_pipeline({case})[-1].seen_" for case in cases)
    assert lectern.value(f"[{code}]", SCRIPT + spy) == list(cases.values())
    wanted = cross_val_score(Ridge(), pd.DataFrame(X)[[2, 0]], y)
    np.testing.assert_allclose(
        lectern.value("cross_val_score(make_pipeline(pick, Ridge()), t, y)", SCRIPT + spy), wanted
    )


def test_an_object_that_can_do_both_transforms_before_the_last_step(lectern):
    both = "let both = Shift(); both.predict = |X| X[:, 0]; both.fit_transform = |X| 2 * this.fit(X).transform(X);"
    found = lectern.value("make_pipeline(both, Ridge(0)).fit(X, y)[-1].coef_", SCRIPT + both)
    np.testing.assert_allclose(found, Ridge(0).fit(2 * X, y).coef_)


def test_a_searchs_warning_is_placed_at_its_fit(lectern):
    warning = lectern.run(f"{SCRIPT}GridSearchCV(Warm(), #{{steps: 1..4}}).fit(X, y);").stderr
    assert "the best steps, 3, is at the edge" in warning and "GridSearchCV(Warm()" in warning


def test_diagnostics_are_drawn(lectern):
    assert lectern.run(f"{SCRIPT}Warm().fit(X, y).plot_diagnostics(X, y);", "--figures", "out").returncode == 0
    assert len(list(lectern.folder.glob("out/*.png"))) == 1


def predicting(body):
    return f"cross_val_score(object(#{{fit: |X, y| this, predict: {body}}}), X, y)"


@pytest.mark.parametrize(
    ("code", "wanted"),
    [
        (predicting("|X| 3"), "full(len(X), number)"),
        (predicting("|X| { let p = X[:, 0]; }"), "end the method with its result"),
        (predicting("|X| X[0]"), "was given 6 rows, and gave a vector of shape [3]"),
        (predicting("|X| X"), "gave 3 numbers for each row, but y has 1"),
        (predicting('|X| X.map(|row| "a")'), "gave a list of 6"),
        (predicting("|X| X[:, 0] * nan"), "gave nan for its row 0"),
        (predicting("|X, k| X"), "this one takes (X, k)"),
        (predicting("|X| X[:, 0]").replace("X, y)", "holed, y)"), "missing value"),
        ("let m = Warm(); m.score = |X, y| []; cross_val_score(m, X, y)", "must give a number"),
        ("cross_val_score(object(#{fit: |X, y| this}), X, y)", "no method `predict` or `transform`"),
        ("cross_val_score(#{fit: |X, y| this, predict: |X| X}, X, y)", "make an object of the map"),
        ("cross_val_score(MyRidge, X, y)", "call it to make the model"),
        ("cross_val_score(Shift(), X, y)", "Shift makes no predictions"),
        ("make_pipeline(MyRidge(), Ridge())", "MyRidge is a regressor"),
        ("MyRidge().set_params(alhpa = 1)", "it has alpha"),
        ("GridSearchCV(make_pipeline(MyRidge()), #{alpha: [1]})", "myridge__alpha"),
        ("MyRidge().predict(X)", "call `fit` first"),
        ("MyRidge().fit(X, y).predict(X)", "ends in `this`"),
        ("make_pipeline(Warm()).fit(X, y, sample_weight = y)", "takes no sample_weight"),
        ("fn M() { let w = 0; object(#{fit: |X, y| { w = 1; }, predict: |X| w}) } clone(M())", "`this.w`"),
        (
            "fn M() { let r = Ridge(); object(#{fit: |X, y| r.fit(X, y), predict: |X| r.predict(X)}) } clone(M())",
            "`this.r`",
        ),
        ("fn M() { let h = []; let f = || h.push(1); object(#{fit: |X| f(), predict: |X| X}) } clone(M())", "`this.h`"),
        ("let w = 0; clone(object(#{fit: |X, y| { w = 1; }, predict: |X| w}))", "`this.w`"),
        ("let m = Warm(); m.predict = |X| X @ m.w; cross_val_score(m, X, y)", "write `this` for `m`"),
        ("fn M(k) { object(#{k: k, fit: |X| this, predict: |X| k * X}) } GridSearchCV(M(1), #{k: [2]})", "`this.k`"),
        ("fn M(k) { object(#{k: k, fit: |X| this, predict: |X| k * X}) } let m = M(1); m.k = 2; clone(m)", "`this.k`"),
    ],
)
def test_a_mistake_is_explained(lectern, code, wanted):
    assert wanted in lectern.error(SCRIPT + code)


def test_an_error_in_a_method_points_into_it(lectern):
    model = "let m = object(#{\nfit: |X, y| { this.w_ = X @ y; },\npredict: |X| X});\n"
    message = lectern.error(f"{model}GridSearchCV(make_pipeline(m), #{{}}).fit(eye(20)[:, :3], arange(20));")
    assert "script.rhai:2:" in message and "script.rhai:4:" in message
    thrower = "let m = object(#{fit: |X, y| { throw [7]; }, predict: |X| X}); let caught = ();"
    assert lectern.value("caught", SCRIPT + thrower + "try { cross_val_score(m, X, y) } catch (e) { caught = e; }") == [
        7
    ]
