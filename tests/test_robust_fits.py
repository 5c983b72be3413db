"""HuberRegressor, QuantileRegressor, ElasticNetCV and SplineTransformer, against scikit-learn and their own conditions."""

import json
from functools import partial

import numpy as np
import pytest
from peers import NAMES, compare
from scipy.optimize import linprog

TARGET = "let y = X @ randn(X.shape[1]) + 2 + laplace(size = len(X)); y[:3] += 40; "
TALL = [f"let X = {x}; {TARGET}" for x in ["randn(60, 3) + 1", "randn(8, 90).T[::-2, ::2]", "randn(25, 1)"]]
WEIGHTED = "X, y, sample_weight = floor(4 * rand(len(X)))"


def fits(datasets, models, result, arguments="X, y"):
    return [f"{data}let m = {model}.fit({arguments}); {result}" for data in datasets for model in models]


def awkward(seed):
    """Data of every shape, with ties, repeated rows, dependent columns, exact fits and wild values by turns."""
    random = np.random.RandomState(seed)
    rows, columns = random.choice([4, 12, 40, 300]), random.choice([1, 2, 5, 14])
    X = random.randn(rows, columns)
    if seed % 3 == 0:
        X = X.round()
    if seed % 5 == 0:
        X = np.column_stack([X, X[:, 0] + 1, np.ones(rows)])
    y = X @ random.randint(-3, 4, X.shape[1]) + random.choice([0, 1e-4, 1, 30]) * random.standard_t(2, rows)
    if seed % 4 == 0:
        y = y.round()
    y[: rows // 8] += random.choice([0, 10, 1e4])
    return X, y, random


def fit_each(lectern, jobs, result):
    code = [f"{{ let m = {model}.fit({X.tolist()}, {y.tolist()}); print(to_json({result})); }}" for model, X, y in jobs]
    run = lectern.run("\n".join(code))
    assert (run.returncode, run.stderr) == (0, "")
    return [json.loads(line) for line in run.stdout.splitlines()]


def least_pinball_loss(X, y, quantile, alpha):
    rows, columns = X.shape
    costs = np.r_[0, np.full(2 * columns, alpha * rows), np.full(rows, quantile), np.full(rows, 1 - quantile)]
    equations = np.column_stack([np.ones(rows), X, -X, np.eye(rows), -np.eye(rows)])
    return linprog(costs, A_eq=equations, b_eq=y, bounds=[(None, None)] + [(0, None)] * (len(costs) - 1)).fun


def test_huber_agrees_with_scikit_learn(lectern):
    models = [f"HuberRegressor({settings})" for settings in ["", "epsilon = 2, alpha = 3", "fit_intercept = false"]]
    result = "[m.coef_, m.intercept_, m.scale_, m.outliers_]"
    snippets = fits(TALL, models, result) + fits(TALL, models, result, WEIGHTED)
    compare(lectern, snippets, rtol=1e-3, HuberRegressor=partial(NAMES["HuberRegressor"], tol=1e-12, max_iter=10_000))


def test_huber_reaches_its_minimum_on_awkward_data(lectern, seeds=range(120)):
    jobs, settings = [], []
    for seed in seeds:
        X, y, random = awkward(seed)
        settings.append((random.choice([1, 1.35, 3]), random.choice([0, 1e-4, 2])))
        jobs.append(("HuberRegressor(epsilon = {}, alpha = {})".format(*settings[-1]), X, y))
    found = fit_each(lectern, jobs, "[m.coef_, m.intercept_, m.scale_]")
    for (model, X, y), (epsilon, alpha), (w, b, scale) in zip(jobs, settings, found, strict=True):
        residuals, w, size = y - X @ w - b, np.array(w), np.abs(y).max()
        if scale > 1e-7 * size:
            pulls = np.clip(residuals / scale, -epsilon, epsilon)
            slopes = np.r_[X.T @ pulls - alpha * w, pulls.sum(), pulls @ pulls - len(y)]
            assert np.abs(slopes).max() < 1e-6 * len(y), model
        elif alpha < 1:
            # With no scale, the loss is that of the median.
            slack = alpha * (w @ w + 1e3) + 1e-6 * size
            assert np.abs(residuals).sum() <= 2 * least_pinball_loss(X, y, 0.5, 0) + slack, model


def test_quantiles_agree_with_scikit_learn(lectern):
    settings = ["quantile = 0.83, alpha = 0", "quantile = 0.11, alpha = 0.05", "alpha = 0.3, fit_intercept = false"]
    models = [f"QuantileRegressor({each})" for each in settings]
    result = "[m.coef_, m.intercept_, m.coef_ == 0]"
    compare(lectern, fits(TALL, models, result) + fits(TALL, models, result, WEIGHTED), rtol=1e-10)


def test_quantiles_reach_the_least_loss_on_awkward_data(lectern, seeds=range(120)):
    jobs, settings = [], []
    for seed in seeds:
        X, y, random = awkward(seed)
        settings.append((random.choice([0.001, 0.25, 0.5, 0.9]), random.choice([0, 0, 0.01, 1])))
        jobs.append(("QuantileRegressor(quantile = {}, alpha = {})".format(*settings[-1]), X, y))
    found = fit_each(lectern, jobs, "[m.coef_, m.intercept_]")
    for (model, X, y), (quantile, alpha), (w, b) in zip(jobs, settings, found, strict=True):
        residuals = y - X @ w - b
        loss = residuals @ (quantile - (residuals < 0)) + alpha * len(y) * np.abs(w).sum()
        assert loss <= least_pinball_loss(X, y, quantile, alpha) * (1 + 1e-9) + 1e-12 * np.abs(y).sum() + 1e-7, model


@pytest.mark.parametrize("model", ["HuberRegressor(alpha = 0)", "QuantileRegressor(quantile = 0.37, alpha = 0)"])
def test_units_offsets_and_the_size_of_an_outlier_change_nothing(lectern, model):
    setup = f"seed(0); {TALL[0]} fn slopes(X, y) {{ {model}.fit(X, y).coef_ }} let units = array([1e-150, 1, 1e150]);"
    variants = [
        "slopes(X, y)",
        "slopes(X * units, y) * units",
        "slopes(X + 1e6, y - 1e6)",
        "slopes(X, y * 1e-99) * 1e99",
    ]
    variants += ["slopes(X, y + 1e15 * (arange(60) < 3))", "slopes(X, y + 1e6 * X[:, 0]) - [1e6, 0, 0]"]
    plain, *others = lectern.value(f"[{', '.join(variants)}]", setup)
    np.testing.assert_allclose(others, [plain] * len(others), rtol=1e-7)


def test_huber_says_when_it_stops_early(lectern):
    assert "did not converge" in lectern.run(f"{TALL[0]} HuberRegressor(max_iter = 1).fit(X, y);").stderr


def test_elastic_net_cv(lectern):
    wide = "let X = randn(20, 30); let y = X[:, 0] + randn(20); "
    settings = ["alphas = 12", "l1_ratio = [0.2, 0.7, 1], alphas = 8, cv = 3, eps = 0.01"]
    settings += ["l1_ratio = [0.1, 0.9], alphas = [0.1, 1, 0.3], positive = true, fit_intercept = false"]
    result = "[m.coef_, m.intercept_, m.alpha_, m.l1_ratio_, m.alphas_, m.mse_path_]"
    snippets = fits([*TALL[:2], wide], [f"ElasticNetCV({each})" for each in settings], result)
    compare(lectern, snippets, rtol=1e-7, ElasticNetCV=partial(NAMES["ElasticNetCV"], tol=1e-13, max_iter=100_000))
    assert "RidgeCV" in lectern.error(f"{wide} ElasticNetCV(l1_ratio = 0).fit(X, y)")


def test_splines(lectern):
    models = [
        f'SplineTransformer({count}, {degree}, knots = {knots}, extrapolation = "{way}", include_bias = {bias})'
        for count, degree, bias in [(5, 3, "true"), (4, 2, "false"), (6, 4, "true")]
        for knots in ['"uniform"', '"quantile"', "[[-1, 0], [0, 0.5], [0.2, 1], [1, 3], [4, 3.5]]"]
        for way in ["constant", "linear", "continue", "periodic"]
    ]
    result = "[m.transform(3 * randn(20, 2)), m.transform(X[:5]), m.n_features_out_, m.get_feature_names_out()]"
    compare(lectern, fits(["let X = randn(30, 2); "], models, result, "X"), rtol=1e-11)


def test_splines_add_up_to_one_where_knots_coincide(lectern):
    model = 'SplineTransformer(degree = degree, knots = "quantile")'
    sums = lectern.value(
        f"range(4).map(|degree| sum({model}.fit([0, 1, 2, 2, 2, 2, 2]).transform([-1, 0, 1, 2, 3]), axis = 1))"
    )
    np.testing.assert_allclose(sums, np.ones((4, 5)))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ('SplineTransformer(extrapolation = "error").fit([0, 1]).transform([0.5, 2])', "row 1, column 0"),
        ("SplineTransformer(knots = [0, 2, 1])", "ascending"),
        ("SplineTransformer(knots = [0, 1]).fit([[0, 1], [1, 2]])", "for each feature"),
        ("QuantileRegressor(quantile = 90)", "below 1"),
        ("HuberRegressor(epsilon = 0.5)", "1 or more"),
    ],
)
def test_mistakes(lectern, code, message):
    assert message in lectern.error(code)
