"""Kernels as values, Gaussian processes, support vectors and neighbours, against scikit-learn and brute force."""

import hostile
import numpy as np
import pytest
from conftest import BINARY
from peers import assert_same, compare, in_lectern, in_python
from scipy.spatial.distance import cdist
from sklearn import gaussian_process, neighbors, svm

PEERS = {
    name: value
    for module in [gaussian_process, gaussian_process.kernels, neighbors, svm]
    for name, value in vars(module).items()
    if name[0].isupper()
}


def data(rows, columns):
    return (
        f"let X = randn({rows}, {columns}); let y = sin(2 * X[:, 0]) + X[:, -1] + 0.2 * randn({rows}); "
        f"let Z = randn(7, {columns}); let c = y > 0; let k = clip(round(y), -1, 2); "
    )


KERNELS = [
    "RBF(0.7)",
    "RBF([0.5, 2, 1])",
    *(f"Matern({scale}, nu = {nu})" for scale in ["1.3", "[1, 2, 3]"] for nu in ["0.5", "1.5", "2.5", "inf"]),
    "RationalQuadratic(0.5, 2)",
    "DotProduct(0.3) ** 2",
    "2 * Matern([1, 2, 3], nu = 2.5) + RationalQuadratic(0.5, 2) * DotProduct(1) + WhiteKernel(0.2)",
    '(0.5 + RBF(2, "fixed")) * ConstantKernel(3, [0.1, 10]) * RationalQuadratic(alpha_bounds = "fixed")',
    "ConstantKernel(2) + WhiteKernel(0.5)",
    "RBF(1) * 3 + RBF([2, 1, 3]) * Matern([3, 2, 1])",
]


def test_kernels_give_their_matrices(lectern):
    kernels = [*KERNELS, "ExpSineSquared(1.2, 3)", *(f"Matern(0.9, nu = {nu})" for nu in [0.8, 1, 3.5, 10])]
    results = "[f(X), f(X, Z), f(X, X), f.diag(Z), f.theta, f.bounds]"
    snippets = [f"{data(45, 3)}let f = {kernel}; {results}" for kernel in kernels]
    snippets += [f"{data(9, 3)}let f = Matern(0.9, nu = 0.05); f(X)"]
    snippets += [f"{data(40, 60)}let f = RBF(7 + rand(60)) + Matern(9) * DotProduct() + WhiteKernel(); {results}"]
    snippets += ["let X = randn(1100, 1); let f = RBF() + WhiteKernel(); f(X)[1020:1030]"]
    compare(lectern, snippets, rtol=1e-12, **PEERS)


def test_kernels_are_shown_as_in_scikit_learn(lectern):
    kernels = [kernel for kernel in KERNELS if kernel[0] != "("]
    kernels += ["1e-5 * ExpSineSquared(12345, 0.00001234) + WhiteKernel(999.9)", "316 ** 2 * RBF(0.0001)"]
    shown = in_lectern(lectern, [f"`${{{kernel}}}`" for kernel in [*kernels, "(RBF() + 4) * DotProduct()"]])
    assert shown[:-1] == [repr(in_python(kernel, **PEERS)) for kernel in kernels]
    assert shown[-1] == "(RBF(length_scale=1) + 2**2) * DotProduct(sigma_0=1)"


def test_a_kernel_is_called_wherever_it_is_kept(lectern):
    calls = ["cov(x)", "RBF(2)(x)", "[cov][0](x)", "#{f: cov}.f(x)", "cov.call(x)", "m.kernel_(x)", "(|f| f(x))(cov)"]
    setup = "let x = [0, 1]; let cov = RBF(2); let m = GaussianProcessRegressor(cov, optimizer = ()).fit(x, x); "
    near = np.exp(-1 / 8)
    for got in in_lectern(lectern, [f"{setup}let got = {call}; got" for call in calls]):
        assert_same(got, np.array([[1, near], [near, 1]]), 1e-15, "")


def test_every_kernel_model_takes_a_kernel_value(lectern):
    kernel = "kernel = 2 * Matern([1, 2, 3]) + DotProduct() + WhiteKernel()"
    uses = [
        f"KernelRidge({kernel}).fit(X, y).predict(Z)",
        f"abs(KernelPCA(2, {kernel}).fit(X).transform(Z))",
        "Nystroem(kernel = Matern(2), n_components = 9, random_state = 0).fit(X).transform(Z)",
        *(
            f'GridSearchCV({model}, #{{{grid}}}, cv = {cv}).fit(X, y).cv_results_["mean_test_score"]'
            for model in ["KernelRidge(kernel = 2 * RBF())"]
            for grid in ["kernel__k2__length_scale: [0.3, 1, 3]", "kernel: [RBF(2), DotProduct()]"]
            for cv in [3, 8]
        ),
    ]
    compare(lectern, [data(40, 3) + use for use in uses], rtol=1e-7, **PEERS)


def test_the_likelihood_and_its_gradient(lectern):
    def snippet(setup, kernel, targets="y"):
        model = f"GaussianProcessRegressor({kernel}, alpha = 0.05, optimizer = none).fit(X, {targets})"
        return f"{setup}let m = {model}; m.log_marginal_likelihood(m.kernel_.theta + 0.1, eval_gradient = true)"

    snippets = [snippet(data(70, 3), kernel) for kernel in KERNELS]
    snippets += [snippet(data(70, 1), "ExpSineSquared(1.2, 3) * 2", "column_stack([y, y ** 2])")]
    snippets += [snippet(data(1070, 2), "RBF([1, 2]) + WhiteKernel(0.1)"), snippet(data(40, 55), "RBF(6 + rand(55))")]
    for text, got in zip(snippets, in_lectern(lectern, [text.replace("none", "()") for text in snippets]), strict=True):
        assert_same(got, in_python(text, none=None, **PEERS), 1e-9, text)


def test_the_gradient_of_any_matern_kernel_is_exact(lectern):
    """scikit-learn takes a one-sided difference here."""
    model = "let m = GaussianProcessRegressor(Matern([1, 2], nu = 0.8), alpha = 0.1, optimizer = ()).fit(X, y); "
    slope = "(m.log_marginal_likelihood([0, 1e-5]) - m.log_marginal_likelihood([0, -1e-5])) / 2e-5"
    [[exact, rough]] = in_lectern(
        lectern, [f"{data(30, 2)}{model}[m.log_marginal_likelihood([0, 0], true)[1][1], {slope}]"]
    )
    assert exact == pytest.approx(rough, rel=1e-7)


def test_a_gaussian_process_tunes_its_kernel(lectern):
    models = [
        "1.0 * RBF(1) + WhiteKernel(0.1)",
        "1.0 * Matern([1, 1], nu = 2.5) + WhiteKernel(0.1), normalize_y = true",
        'RBF(1, [0.1, 0.5]) + WhiteKernel(0.04, "fixed")',
        "1.0 * RBF(3) + WhiteKernel(), n_restarts_optimizer = 3, random_state = 1",
        "RBF(2) + DotProduct(), alpha = 0.04",
    ]
    results = "[m.log_marginal_likelihood_value_, m.kernel_.theta, m.kernel.theta, m.predict(Z, return_std = true), "
    results += "m.predict(Z, return_cov = true)[1], m.sample_y(Z, 3, random_state = 2)]"
    snippets = [f"{data(50, 2)}let m = GaussianProcessRegressor({model}).fit(X, y); {results}" for model in models]
    compare(lectern, [*snippets, f"{data(5, 2)}GaussianProcessRegressor(2 * RBF()).sample_y(Z, 2)"], 2e-3, **PEERS)


@pytest.mark.parametrize("rows", [14, 200])
def test_tuning_without_noise_reaches_the_peak(lectern, rows):
    snippet = f"let X = linspace(0, 10, {rows})[:, newaxis]; let y = X[:, 0] * sin(X[:, 0]); "
    snippet += "GaussianProcessRegressor(1 * RBF(1, [0.01, 100])).fit(X, y).log_marginal_likelihood_value_"
    assert in_lectern(lectern, [snippet])[0] > in_python(snippet, **PEERS) - 1e-2 * rows


def test_noise_that_differs_by_row(lectern):
    fit = "let m = GaussianProcessRegressor(1.0 * RBF(), alpha = 0.2 * rand(30)).fit(X, y); "
    shown = "[m.predict(Z, return_std = true), m.log_marginal_likelihood([0, 0])]"
    compare(lectern, [data(30, 2) + fit + shown], 1e-4, **PEERS)


def test_tuning_recovers_from_a_leap_to_pure_noise(lectern):
    snippet = "let X = 10 * rand(30, 1); let y = sin(3 * X[:, 0]); "
    snippet += "GaussianProcessRegressor(RBF(5), alpha = 1e-4).fit(X, y).kernel_.length_scale"
    assert in_python(snippet, **PEERS) < 1e-3
    assert 0.5 < in_lectern(lectern, [snippet])[0] < 1


SUPPORT = "m.support_, m.support_vectors_, m.n_support_, m.dual_coef_, m.intercept_"


def test_support_vector_regression(lectern):
    settings = [
        "C = 3",
        'gamma = "auto", epsilon = 0.3',
        "gamma = 2, C = 0.01",
        'kernel = "poly", coef0 = 1, degree = 2',
    ]
    fits = [f"SVR({setting}, tol = 1e-9).fit(X, y)" for setting in settings]
    fits += ["SVR(tol = 1e-9).fit(X, y, sample_weight = 0.1 + 3 * rand(len(X)))"]
    snippets = [f"{data(60, 3)}let m = {fit}; [m.predict(Z), {SUPPORT}]" for fit in fits]
    snippets += [f'{data(60, 3)}let m = SVR(kernel = "linear", tol = 1e-9).fit(X, y); [m.coef_, m.predict(Z)]']
    snippets += [f"{data(*shape)}SVR(C = 20, tol = 1e-7).fit(X, y).predict(Z)" for shape in [(500, 2), (200, 60)]]
    compare(lectern, snippets, rtol=2e-3, **PEERS)


def test_support_vector_classification(lectern):
    settings = ["C = 3", 'class_weight = "balanced"', 'kernel = "poly", coef0 = 1', 'decision_function_shape = "ovo"']
    snippets = [
        f"{data(70, 3)}let m = SVC({setting}, tol = 1e-9).fit(X, {labels}); [m.predict(Z), m.decision_function(Z), {SUPPORT}]"
        for setting in settings
        for labels in "ck"
    ]
    snippets += [f'{data(70, 3)}SVC(kernel = "linear", tol = 1e-9).fit(X, {labels}).coef_' for labels in "ck"]
    snippets += [
        f"{data(*shape)}SVC(C = 50, tol = 1e-7).fit(X, c).decision_function(Z)" for shape in [(900, 2), (300, 60)]
    ]
    snippets += [f"{data(70, 3)}cross_val_score(SVC(), X, k)"]
    compare(lectern, snippets, rtol=2e-3, **PEERS)


@pytest.mark.parametrize(
    "use", ["SVR({}, tol = 1e-9).fit({}, y).predict({})", "SVC({}, tol = 1e-9).fit({}, k).decision_function({})"]
)
def test_every_form_of_a_kernel_gives_the_same_machine(lectern, use):
    matrix = "laplacian_kernel({}, gamma = 0.5)".format
    forms = [
        ('kernel = "laplacian", gamma = 0.5', "X", "Z"),
        ("kernel = Matern(2, nu = 0.5)", "X", "Z"),
        (f"kernel = |A, B| {matrix('A, B')}", "X", "Z"),
        ('kernel = "precomputed"', matrix("X"), matrix("Z, X")),
    ]
    expected = in_python(data(60, 1) + use.format(*forms[-1]), **PEERS)
    for got in in_lectern(lectern, [data(60, 1) + use.format(*form) for form in forms]):
        assert_same(got, expected, 1e-4, use)


def test_probabilities_of_a_machine(lectern):
    settings = ["", ", random_state = 3", ', kernel = |A, B| A @ B.T, class_weight = "balanced"']
    fits = [f"SVC(probability = true{each}).fit(X, {y}).predict_proba(Z)" for each in settings for y in "ck"]
    # libsvm stops coupling the pairs when it is about this near.
    compare(lectern, [data(80, 2) + fit for fit in fits], 6e-3, **PEERS)


def test_labels_and_weights_of_a_machine(lectern):
    names = 'let names = c.tolist().map(|yes| if yes { "up" } else { "down" }); '
    text, mask, by_class, by_row, dropped, kept, small, usual = in_lectern(
        lectern,
        [
            data(40, 2) + snippet
            for snippet in [
                f"{names}SVC().fit(X, names).predict(Z)",
                "SVC().fit(X, c).predict(Z)",
                f"{names}SVC(class_weight = #{{up: 5}}, tol = 1e-9).fit(X, names).decision_function(Z)",
                "SVC(tol = 1e-9).fit(X, c, sample_weight = 1 + 4 * c).decision_function(Z)",
                "SVC(gamma = 1).fit(X, c, sample_weight = arange(40) >= 9).support_",
                "SVC(gamma = 1).fit(X[9:], c[9:]).support_ + 9",
                "SVR(C = 1e-6, epsilon = 1e-7).fit(X, 1e-6 * y).predict(Z) * 1e6",
                "SVR().fit(X, y).predict(Z)",
            ]
        ],
    )
    assert text == ["up" if yes else "down" for yes in mask] and {type(yes) for yes in mask} == {bool}
    assert by_class == pytest.approx(by_row) and dropped == kept and small == pytest.approx(usual, abs=1e-2)


def test_neighbours(lectern):
    settings = ["1", '4, weights = "distance"', "3, p = 1", "6, p = 3", "2, p = 1.5", '5, metric = "chebyshev"']
    uses = [
        "KNeighborsRegressor({}).fit(X, column_stack([y, k])).predict(vstack([Z, X[:2]]))",
        "let m = KNeighborsClassifier({}).fit(X, k); [m.predict(Z), m.predict_proba(Z), m.kneighbors(Z, 7)]",
    ]
    shapes = [(20, 1), (300, 3), (150, 70)]
    snippets = [data(*shape) + use.format(setting) for shape in shapes for use in uses for setting in settings]
    snippets += [f"{data(*shape)}KNeighborsRegressor(3).fit(X, y).kneighbors()" for shape in [(90, 2), (50, 20)]]
    # scikit-learn's products put a point about 1e-7 from itself.
    compare(lectern, snippets, rtol=1e-6, **PEERS)


@pytest.mark.parametrize("simd", ["off", "avx2", "widest"])
def test_neighbours_are_exact_and_ties_go_to_the_earlier_row(lectern, monkeypatch, simd):
    monkeypatch.setenv("LECTERN_SIMD", simd)
    sets = [
        "floor(3 * rand(400, {}))",
        "1e9 + floor(64 * rand(400, {})) / 64",
        "randn(400, {}) + 1e7 * (arange(400) % 2)[:, newaxis]",
        "0 * rand(400, {})",
        "randn(400, {}) * 2.0 ** 600",
    ]
    snippets = [f"let X = {points.format(columns)}; " for points in sets for columns in [2, 12, 70]]
    found = "KNeighborsRegressor(9).fit(X[20:], zeros(380)).kneighbors(X[10:30], return_distance = false)"
    for snippet, got in zip(snippets, in_lectern(lectern, [start + found for start in snippets]), strict=True):
        X = in_python(snippet + "X") / (2.0**600 if "600" in snippet else 1)
        assert got == np.argsort(cdist(X[10:30], X[20:], "sqeuclidean"), kind="stable")[:, :9].tolist(), snippet


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("SVC(max_iter = 3).fit(X, c)", "did not converge in 3 steps"),
        ("SVR().fit(X, y / 1000)", "Lower epsilon"),
        (
            "GaussianProcessRegressor(RBF(9, [5, 10]), alpha = 0.1).fit(X, y)",
            "RBF's length_scale at its lower bound of 5",
        ),
        ("KernelRidge(kernel = RBF() + WhiteKernel()).fit(X, y)", "WhiteKernel adds nothing"),
        ("SVR(kernel = RBF(), gamma = 3).fit(X, y)", "gamma does nothing"),
    ],
)
def test_what_is_doubtful_is_said(lectern, code, words):
    result = lectern.run(f"seed(0); {data(30, 2)}{code};")
    assert result.returncode == 0 and words in result.stderr, result.stderr


ERRORS = {
    "RBF(-1)": "more than zero",
    "RBF(1, [5, 1])": "least and then the most",
    'RBF(1, "fix")': '"fixed"',
    "RationalQuadratic([1, 2])": "only RBF and Matern",
    "RBF([1, 2, 3])(X)": "3 length scales, but X has 2 columns",
    "RBF() - RBF()": "would not be a kernel",
    "-2 * RBF()": "would not be a kernel",
    "RBF() * X": "call it on some points",
    "RBF()()": "one or two matrices",
    "let f = RBF(); for i in 0..99 { f = f + f; }": "256 parts",
    "GaussianProcessRegressor(n_restarts_optimizer = 2).fit(X, y)": "stays fixed",
    "GaussianProcessRegressor(ExpSineSquared()).fit(X, y)": "not positive definite",
    "GaussianProcessRegressor(RBF(1, [0, inf]), n_restarts_optimizer = 1).fit(X, y)": "0 or inf",
    "SVC().fit(X, y)": "continuous",
    "SVC(class_weight = #{up: 2}).fit(X, c)": "not a class",
    'SVC(kernel = "poly", degree = 0.5).fit(X, c)': "not numbers",
    'SVR(kernel = "precomputed").fit(X, y)': "square",
    "KNeighborsRegressor(31).fit(X, y)": "there are 30 training points",
    "KNeighborsRegressor().fit(X, y).predict(X * 1e300)": "overflows",
    "GaussianProcessRegressor(alpha = [1, 2]).fit(X, y)": "alpha has 2 values",
    "SVC().fit(X, y > 0).predict_proba(X)": "probability = true",
    "Ridge().fit(X, y).sample_y(X)": "GaussianProcessRegressor",
}


def test_mistakes_are_explained(lectern):
    for code, words in ERRORS.items():
        result = lectern.run(f"seed(0); {data(30, 2)}{code};")
        assert result.returncode == 1 and words in result.stderr, (code, result.stderr)


@pytest.mark.parametrize(
    "call",
    [
        "SVC(C = 1e6).fit(randn(30000, 2), rand(30000) > 0.5)",
        "SVR().fit(randn(8000, 100), randn(8000))",
        "KNeighborsRegressor().fit(randn(60000, 70), zeros(60000)).kneighbors()",
        "KNeighborsRegressor(p = 1.5).fit(randn(60000, 30), zeros(60000)).kneighbors()",
        "GaussianProcessRegressor(RBF() + WhiteKernel(), n_restarts_optimizer = 9999).fit(rand(300), rand(300))",
    ],
)
def test_a_long_fit_hears_ctrl_c(lectern, call):
    [(_, outcome)] = hostile.run(BINARY, lectern.folder, [call])
    assert outcome.startswith("interrupted")
