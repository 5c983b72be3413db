"""Models, solvers and validation against scikit-learn and statsmodels, on seeded and well-conditioned data."""

import json
from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from peers import NAMES, assert_same, compare, in_lectern, in_python
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF

TARGET = "let y = sin(X[:, 0]) + X[:, -1] + 2 + 0.3 * randn(len(X)); let Z = randn(4, X.shape[1]); "
TALL = [
    f"let X = {x}; {TARGET}"
    for x in ["randn(40, 3) + 1", "randn(8, 90).T[::-2, ::2]", "randn(25, 1)", "randn(43, 9)[::-1, 2:-1]"]
]
WIDE = [f"let X = randn(20, 45) + 1; {TARGET}"]
SEVERAL = [f"{data}y = column_stack([y, y ** 2]); " for data in [TALL[0], *WIDE]]
LINEAR = "[m.coef_, m.intercept_ + 0 * y[0], m.predict(Z), m.score(X[::2], y[::2] + 0.1)]"
# scikit-learn's coordinate descent stops at four digits unless told otherwise.
EXACT = {
    name: partial(NAMES[name], tol=1e-14, max_iter=1_000_000)
    for name in ["Lasso", "ElasticNet", "LassoCV", "lasso_path"]
}


def fits(datasets, models, result, arguments="X, y"):
    return [f"{data}let m = {model}.fit({arguments}); {result}" for data in datasets for model in models]


def test_linear_models(lectern):
    kinds = ["LinearRegression({})", "Ridge(0.7, {})", "Lasso(0.05, {})", "ElasticNet(0.05, l1_ratio = 0.3, {})"]
    models = [kind.format(f"fit_intercept = {flag}") for kind in kinds for flag in ["true", "false"]]
    models += ["Lasso(0.01, positive = true)", "Lasso(50)", "ElasticNet(0.1, l1_ratio = 0)"]
    weighted = "X, y, sample_weight = floor(4 * rand(len(X)))"
    snippets = fits(TALL + WIDE + SEVERAL, models, LINEAR) + fits(TALL + WIDE, models, LINEAR, weighted)
    compare(lectern, [*snippets, *fits(TALL + WIDE, models[:2], "m.rank_")], rtol=1e-8, **EXACT)


def test_models_that_choose_their_penalty(lectern):
    ridges = ["RidgeCV()", "RidgeCV(logspace(-2, 2, 9))", "RidgeCV(logspace(-2, 2, 9), fit_intercept = false)"]
    ridges += ["RidgeCV([0.1, 3, 30], cv = 4)", 'RidgeCV([0.1, 3, 30], scoring = "r2")']
    snippets = fits(TALL + WIDE + SEVERAL, ridges, "[m.alpha_, m.best_score_, m.predict(Z)]")
    lassos = ["LassoCV(eps = 0.01, alphas = 12)", "LassoCV(alphas = [0.02, 1, 0.1], cv = 3)"]
    snippets += fits(TALL + WIDE, lassos, "[m.alpha_, m.alphas_, m.mse_path_, m.predict(Z)]")
    snippets += [f"{data}lasso_path(X, y, alphas = 8, eps = 0.01)[:2]" for data in TALL + WIDE]
    bayesian = "[m.alpha_, m.lambda_, m.coef_, m.sigma_, m.n_iter_, m.predict(Z, return_std = true)]"
    snippets += fits(
        TALL + WIDE, ["BayesianRidge()", "BayesianRidge(fit_intercept = false, lambda_init = 5)"], bayesian
    )
    compare(lectern, snippets, rtol=1e-7, **EXACT)


def test_lasso_is_exact_where_descent_alone_crawls(lectern):
    setup = "seed(0); let x = rand(80); let X = PolynomialFeatures(9, include_bias = false).fit_transform(x);"
    setup += "let y = sin(9 * x) + 0.1 * randn(80); let m = Lasso(1e-6).fit(X, y);"
    result = lectern.run(f"{setup} print(to_json([m.coef_, X.T @ (y - m.predict(X)) / 80 / 1e-6]));")
    coef, pull = map(np.array, json.loads(result.stdout))
    assert result.stderr == "" and 0 < np.count_nonzero(coef) < 9
    assert np.all(np.abs(pull) < 1 + 1e-5) and np.allclose(pull[coef != 0], np.sign(coef[coef != 0]), atol=1e-5)


def test_kernel_ridge(lectern):
    kernels = ['"linear"', '"poly", degree = 2, coef0 = 0.5', '"rbf"', '"rbf", gamma = 0.05', '"laplacian"']
    models = [f"KernelRidge(0.3, kernel = {kernel})" for kernel in kernels]
    result = "[m.dual_coef_, m.predict(Z)]"
    snippets = fits(TALL + WIDE + SEVERAL, models, result) + fits(TALL, models, result, "X, y, rand(len(X))")
    snippets += fits(TALL, ['KernelRidge(kernel = "precomputed")'], "m.predict(rbf_kernel(Z, X))", "rbf_kernel(X), y")
    snippets += fits(TALL, ["KernelRidge(kernel = |A, B| (A @ B.T + 1) ** 2)"], result)
    compare(lectern, snippets + fits([f"let X = randn(1100, 60); {TARGET}"], models[2:3], "m.predict(X)"))


@pytest.mark.parametrize("alpha", [0, 0.5])
def test_a_linear_kernel_with_an_intercept_is_ridge(lectern, alpha):
    models = [f"KernelRidge({alpha}, fit_intercept = true)", f"Ridge({alpha})"]
    kernel, ridge = in_lectern(lectern, fits(SEVERAL[:1], models, "[m.intercept_, m.predict(Z)]"))
    assert_same(kernel, list(map(np.array, ridge)), 1e-10, "")


def test_gaussian_process(lectern):
    def process(gamma, **options):
        return GaussianProcessRegressor(RBF((2 * gamma) ** -0.5), optimizer=None, **options)

    models = [
        f"GaussianProcessRegressor(gamma = 0.2, alpha = 0.05, normalize_y = {flag})" for flag in ["true", "false"]
    ]
    snippets = fits(TALL + SEVERAL, models, "[m.predict(Z, return_std = true), m.log_marginal_likelihood_value_]")
    snippets += fits(
        TALL, models, "[m.predict(Z, return_cov = true), m.predict(randn(60, len(Z.T)), return_std = true)]"
    )
    compare(lectern, snippets, GaussianProcessRegressor=process)


def test_transformers(lectern):
    options = ["0", "1", "4", "3, include_bias = false", "5, interaction_only = true"]
    named = "[m.transform(Z), m.get_feature_names_out()]"
    snippets = fits(TALL, [f"PolynomialFeatures({option})" for option in options], named, "X")
    scalers = ["StandardScaler()", "StandardScaler(with_mean = false)"]
    undone = "m.mean_, m.transform(Z), m.inverse_transform(m.transform(Z) + 1)"
    snippets += fits([*TALL, *WIDE, TALL[0] + "X[:, 0] = 0.1; "], scalers, f"[m.scale_, {undone}]", "X")
    components = f"[m.components_, m.explained_variance_, m.explained_variance_ratio_, m.singular_values_, {undone}]"
    snippets += fits(TALL, ["PCA()"], components, "X")
    snippets += fits(TALL[:2] + WIDE, ["PCA(2)", "PCA(0.7)", "PCA(2, whiten = true)"], components, "X")
    snippets += fits(WIDE, ["PCA()"], "m.explained_variance_", "X")
    kernels = ["KernelPCA()", 'KernelPCA(3, kernel = "rbf")', 'KernelPCA(2, kernel = "poly")']
    snippets += fits([*TALL[:2], f"let X = randn(400, 3); {TARGET}"], kernels, "[m.eigenvalues_, m.transform(Z)]", "X")
    nystroems = ["Nystroem(n_components = 6, random_state = 1)", 'Nystroem("laplacian", n_components = 9)']
    snippets += fits(TALL[:2] + WIDE, nystroems, "[m.component_indices_, m.transform(Z)]", "X")
    compare(lectern, snippets, rtol=1e-8)


def test_pipelines(lectern):
    pipeline = "make_pipeline(StandardScaler(), PolynomialFeatures(2), StandardScaler(), Ridge())"
    results = ["m.predict(Z)", "m[-1].coef_", "m[:-1].transform(Z)", "m[:2].get_feature_names_out()"]
    results += [
        'm.named_steps["standardscaler-2"].scale_',
        "clone(m).set_params(ridge__alpha = 9).fit(X, y).score(X, y)",
    ]
    compare(lectern, fits(TALL, [pipeline], f"[{', '.join(results)}]"))


def test_splits_are_scikit_learns(lectern):
    sizes = ["", "test_size = 0.33,", "train_size = 0.5,", "test_size = 3, train_size = 7,"]
    orders = ["random_state = 4", "shuffle = false", "shuffle = true"]
    snippets = [f"{TALL[1]}train_test_split(X, y, {size} {order})" for size in sizes for order in orders]
    splitters = ["KFold(4)", "KFold(7, shuffle = true, random_state = 2)", "KFold(shuffle = true)", "LeaveOneOut()"]
    snippets += [f"{TALL[1]}{splitter}.split(X)[:]" for splitter in splitters]
    for snippet, got in zip(snippets, in_lectern(lectern, snippets), strict=True):
        listed = in_python(snippet.replace("[:]", ".__iter__()"))
        assert_same(got, list(listed), 1e-15, snippet)


def test_validation(lectern):
    models = [
        "LinearRegression()",
        "Ridge()",
        'KernelRidge(kernel = "rbf")',
        "make_pipeline(StandardScaler(), Ridge())",
    ]
    ways = [
        "cv = 3",
        'cv = LeaveOneOut(), scoring = "neg_mean_absolute_error"',
        "scoring = |m, A, b| -max(m.predict(A))",
    ]
    ways += ['cv = KFold(6, shuffle = true, random_state = 0), scoring = "neg_root_mean_squared_error"']
    uses = [f"cross_val_score({{}}, X, y, {way})" for way in ways] + ["cross_val_predict({}, X, y)"]
    uses += [
        "learning_curve({}, X, y)",
        "learning_curve({}, X, y, train_sizes = [9, 14], shuffle = true, random_state = 1)",
    ]
    snippets = [
        data + use.format(model)
        for data in [TALL[0], SEVERAL[1].replace("(20,", "(30,")]
        for model in models
        for use in uses
    ]
    snippets.append(f'{TALL[0]}cross_val_score(KernelRidge(kernel = "precomputed"), rbf_kernel(X), y, cv = 8)')
    compare(lectern, snippets, rtol=1e-8)


def test_grid_search(lectern):
    searches = [
        'KernelRidge(kernel = "rbf"), #{gamma: [0.1, 1], alpha: logspace(-3, 1, 7)}',
        'KernelRidge(), [#{kernel: ["poly"], degree: [1, 2]}, #{kernel: ["laplacian"]}], cv = 3',
        "make_pipeline(PolynomialFeatures(), Ridge()), #{polynomialfeatures__degree: [1, 2, 3], ridge__alpha: [0.1, 5]}",
        'Ridge(), #{alpha: [0.1, 1, 10, 50]}, cv = LeaveOneOut(), scoring = "neg_mean_squared_error"',
    ]
    table = ", ".join(f'm.cv_results_["{name}_test_score"]' for name in ["mean", "std", "rank", "split1"])
    result = f"[m.best_index_, m.best_score_, m.best_estimator_.predict(Z), m.score(X, y), {table}]"
    compare(lectern, fits(TALL[::2], [f"GridSearchCV({search})" for search in searches], result), rtol=1e-8)


@pytest.mark.parametrize(
    "data", [*TALL, f"let X = randn(200000, 2); {TARGET}y = randn(len(X)); ", f"let X = randn(4, 2); {TARGET}"]
)
def test_inference_is_statsmodels(lectern, data):
    fields = "s.coef, s.se, s.t, s.p, s.low, s.high, s.r2, s.adj_r2, s.residual_sd, s.f, s.f_p"
    intervals = 'm.predict_interval(Z, 0.9), m.predict_interval(Z, 0.9, "observation"), m.leverage()[:4]'
    X, y, Z, w = in_python(f"{data}[X, y, Z, rand(len(X)) + 0.5]")

    def padded(rows):
        return sm.add_constant(rows, has_constant="add")

    variants = [
        ("LinearRegression().fit(X, y)", padded, 1.0),
        ("LinearRegression().fit(X, y, w)", padded, w),
        ("LinearRegression(fit_intercept = false).fit(X, y)", np.asarray, 1.0),
        ("make_pipeline(PolynomialFeatures(1), LinearRegression(fit_intercept = false)).fit(X, y)", padded, 1.0),
    ]
    start = f"{data}let w = rand(len(X)) + 0.5; "
    snippets = [f"{start}let m = {model}; let s = m.summary(); [{fields}, {intervals}]" for model, _, _ in variants]
    for got, (model, design, weights) in zip(in_lectern(lectern, snippets), variants, strict=True):
        fit = sm.WLS(y, design(X), weights).fit()
        new, whitened = fit.get_prediction(design(Z), weights=1.0), fit.model.wexog[:4]
        expected = [fit.params, fit.bse, fit.tvalues, fit.pvalues, *fit.conf_int().T, fit.rsquared, fit.rsquared_adj]
        expected += [fit.scale**0.5, fit.fvalue, fit.f_pvalue, new.conf_int(alpha=0.1).T, new.conf_int(True, 0.1).T]
        assert_same(got, [*expected, np.diag(whitened @ fit.normalized_cov_params @ whitened.T)], 1e-7, model)


@pytest.mark.parametrize("data", [TALL[0], *SEVERAL])
def test_gradient_descent_and_sgd_follow_their_formulas(lectern, data):
    X, y = in_python(f"{data}[X, y]")
    step, total = 0.5 / np.linalg.norm(X, 2) ** 2, ((y - y.mean(axis=0)) ** 2).sum()

    def descend(batch, decay):
        w, losses = np.ones((X.T @ y).shape), []
        for epoch in range(30):
            for rows in np.split(np.arange(len(X)), range(batch, len(X), batch)):
                w = w - step / (1 + decay * epoch) * len(X) / batch * X[rows].T @ (X[rows] @ w - y[rows])
            losses.append(((X @ w - y) ** 2).sum())
        return [w, np.array(losses), 1 - np.array(losses) / total]

    calls = [
        "gradient_descent({}, iterations = 30)",
        "sgd({}, epochs = 30, batch_size = 7, decay = 0.1, shuffle = false)",
    ]
    arguments = f"X, y, {step}, start = 0 * X.T @ y + 1"
    got = in_lectern(lectern, [f"{data}let r = {call.format(arguments)}; [r.w, r.loss, r.score]" for call in calls])
    assert_same(got, [descend(len(X), 0), descend(7, 0.1)], 1e-10, data)


def test_solvers_converge_with_their_defaults(lectern):
    setup = "seed(0); let X = randn(500, 4); let exact = X @ [1, 2, 3, 4]; let y = exact + randn(500);"
    setup += "let best = sum((X @ lstsq(X, y) - y) ** 2); let r = gradient_descent(X, exact, iterations = 13);"
    ratios = (
        "[gradient_descent(X, y).loss[-1] / best, sgd(X, y).loss[-1] / best, sgd(X, y, batch_size = 1).loss[-1] / best"
    )
    tiny_loss = "r.loss[-1] / sum((X @ r.w - exact) ** 2)"
    assert lectern.value(f"{ratios}, {tiny_loss}]", setup) == pytest.approx([1, 1, 1, 1], abs=2e-3)
