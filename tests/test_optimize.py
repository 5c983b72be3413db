"""minimize, curve_fit and check_grad, against SciPy, known minima and NIST's certified values."""

import json

import hostile
import numpy as np
import pytest
import scipy.optimize
from conftest import BINARY
from peers import compare

ROSENBROCK = """
fn f(x) { 100 * (x[1] - x[0] ** 2) ** 2 + (1 - x[0]) ** 2 }
fn g(x) { array([-400 * x[0] * (x[1] - x[0] ** 2) - 2 * (1 - x[0]), 200 * (x[1] - x[0] ** 2)]) }
seed(0); let X = randn(60, 3); let y = X @ [1, 2, 3] + randn(60);
"""
# Four of the harder problems in NIST's Statistical Reference Datasets: the model, x, y, the far start, and each
# parameter's certified value and standard deviation.
NIST = {
    "BoxBOD": (
        "|x, a, b| a * (1 - exp(-b * x))",
        [1, 2, 3, 5, 7, 10],
        [109, 149, 149, 191, 213, 224],
        [1, 1],
        [213.80940889, 0.54723748542],
        [12.354515176, 0.10455993237],
    ),
    "MGH09": (
        "|x, a, b, c, d| a * (x ** 2 + x * b) / (x ** 2 + x * c + d)",
        [4, 2, 1, 0.5, 0.25, 0.167, 0.125, 0.1, 0.0833, 0.0714, 0.0625],
        [0.1957, 0.1947, 0.1735, 0.16, 0.0844, 0.0627, 0.0456, 0.0342, 0.0323, 0.0235, 0.0246],
        [25, 39, 41.5, 39],
        [0.19280693458, 0.19128232873, 0.12305650693, 0.13606233068],
        [0.011435312227, 0.19633220911, 0.080842031232, 0.090025542308],
    ),
    "MGH10": (
        "|x, a, b, c| a * exp(b / (x + c))",
        [50, 55, 60, 65, 70, 75, 80, 85, 90, 95, 100, 105, 110, 115, 120, 125],
        [34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872],
        [2, 400000, 25000],
        [0.005609636471, 6181.3463463, 345.22363462],
        [0.00015687892471, 23.309021107, 0.78486103508],
    ),
    "Rat43": (
        "|x, a, b, c, d| a / (1 + exp(b - c * x)) ** (1 / d)",
        [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15],
        [
            16.08,
            33.83,
            65.8,
            97.2,
            191.55,
            326.2,
            386.87,
            520.53,
            590.03,
            651.92,
            724.93,
            699.56,
            689.96,
            637.56,
            717.41,
        ],
        [100, 10, 1, 1],
        [699.6415127, 5.2771253025, 0.75962938329, 1.2792483859],
        [16.302297817, 2.0828735829, 0.19566123451, 0.68761936385],
    ),
}


def quietly(lectern, expression, setup=ROSENBROCK):
    result = lectern.run(f"{setup}\nprint(to_json({expression}));")
    assert (result.returncode, result.stderr) == (0, "")
    return json.loads(result.stdout)


@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B"])
def test_minimize_whatever_the_units(lectern, method):
    problems = {
        "f, [-1.2, 1]": [1, 1],
        "f, [1, 1]": [1, 1],
        "f, [-1.2, 1], jac = g": [1, 1],
        "|x| [f(x), g(x)], [-1.2, 1], jac = true": [1, 1],
        "|x, a, b| f(x - [a, b]), [0, 0], args = [1, 2]": [2, 3],
        "|x| 1e-20 * f(x), [-1.2, 1]": [1, 1],
        "|x| 1e20 * f(x), [-1.2, 1]": [1, 1],
        "|x| f(x * [1e-9, 1e9]), [0, 0]": [1e9, 1e-9],
        "|x| f(x * [1e-9, 1e9]), [0, 0], jac = |x| g(x * [1e-9, 1e9]) * [1e-9, 1e9]": [1e9, 1e-9],
        "|x| x - 0.001 * log(x), 5": [0.001],
        # These start on a saddle and on a maximum.
        "|x| x[0] * x[1] + sum(x ** 4), [0, 0]": [0.5, 0.5],
        "|x| (x[0] * x[1] - 5) ** 2 + x @ x, [0, 0]": [2, 2],
        "|x| (x ** 2 - 4) ** 2, 0, jac = |x| 4 * x * (x ** 2 - 4)": [2],
    }
    found = quietly(lectern, "[" + ", ".join(f'minimize({each}, method = "{method}")' for each in problems) + "]")
    for (problem, expected), result in zip(problems.items(), found, strict=True):
        assert result["success"], problem
        np.testing.assert_allclose(np.abs(result["x"]), expected, rtol=1e-6, err_msg=problem)


def test_bounded_least_squares(lectern):
    random, calls, problems = np.random.RandomState(0), [], []
    for count in [1, 2, 3, 5, 8, 15] * 5:
        units = 10.0 ** random.randint(-3, 4, count)
        A, b = (random.randn(20, count) + 1) / units, 3 * random.randn(20)
        lower, upper = -random.rand(count) * units, random.rand(count) * units
        bounds = np.column_stack([lower, upper]).tolist()
        loss = f"|w| {{ assert(all(w >= B[:, 0]) && all(w <= B[:, 1])); sum((A @ w - {b.tolist()}) ** 2) }}"
        calls.append(
            f"{{ let [A, B] = [array({A.tolist()}), array({bounds})]; minimize({loss}, ones({count}), bounds = B).x }}"
        )
        problems.append((scipy.optimize.lsq_linear(A * units, b, (lower / units, upper / units), "bvls").x, units))
    for (expected, units), found in zip(problems, quietly(lectern, f"[{', '.join(calls)}]"), strict=True):
        np.testing.assert_allclose(found / units, expected, atol=2e-6)


def test_a_loss_with_kinks_reaches_its_minimum(lectern):
    setup = """fn gap(f, best, jac = (), bounds = ()) { minimize(f, 0 * best, jac = jac, bounds = bounds).fun / f(best) - 1 }
    fn median_fit(X, y) { QuantileRegressor(alpha = 0, fit_intercept = false).fit(X, y).coef_ }
    seed(0); let gaps = [];
    for round in 0..8 {
        let X = randn(30, 3); let y = X[:, 0] - 3 * X[:, 2] + randn(30);
        let absolute = |w| sum(abs(X @ w - y));
        gaps.push(gap(absolute, median_fit(X, y)));
        gaps.push(gap(absolute, median_fit(X, y), jac = |w| X.T @ sign(X @ w - y)));
        gaps.push(gap(absolute, append(median_fit(X[:, :2], y + X[:, 2]), -1), bounds = [[(), ()], [(), ()], [-1, 1]]));
        gaps.push(gap(|w| mean((X @ w - y) ** 2) / 2 + 0.3 * sum(abs(w)), Lasso(0.3, fit_intercept = false).fit(X, y).coef_));
        let machine = SVC(kernel = "linear", tol = 1e-10).fit(X, y > 0);
        let hinge = |w| sum(maximum(0, 1 - sign(y) * (X @ w[:3] + w[3]))) + w[:3] @ w[:3] / 2;
        gaps.push(gap(hinge, append(machine.coef_[0], machine.intercept_)));
    }"""
    np.testing.assert_allclose(quietly(lectern, "gaps", setup), np.zeros(40), atol=1e-5)


def test_many_parameters_with_a_gradient(lectern):
    setup = """seed(0); let X = randn(60, 12); let y = randn(60);
        fn fit(X, y) { minimize(|w| sum((X @ w - y) ** 2), zeros(12), jac = |w| 2 * X.T @ (X @ w - y)) }
        let fits = [1, 1e-9, 1e9].map(|unit| { let units = append(ones(11), unit); [fit(X * units, y), units] });"""
    found, right = quietly(lectern, "[fits.map(|fit| fit[0].x * fit[1]), pinv(X) @ y]", setup)
    np.testing.assert_allclose(found, [right] * 3, atol=1e-6)
    slip = "minimize(|w| sum((X @ w - y) ** 2) + w @ w / 10, zeros(12), jac = |w| 2 * X.T @ (X @ w - y));"
    assert "does not match" in lectern.run(setup + slip).stderr


def test_the_inverse_hessian(lectern):
    setup = f"""{ROSENBROCK} let A = X * [10, 1e-5, 0] + [2000, 0, 1]; let c = y > 2;
        let r = minimize(|w| sum(log1p(exp(A @ w)) - c * (A @ w)), zeros(3));
        let root = pinv(A * sqrt(expit(A @ r.x) * expit(-A @ r.x))[:, newaxis]);"""
    valley, found, right = quietly(lectern, "[minimize(f, [-1.2, 1]).hess_inv, r.hess_inv, root @ root.T]", setup)
    np.testing.assert_allclose(valley, np.linalg.inv(scipy.optimize.rosen_hess([1.0, 1.0])), rtol=1e-5)
    np.testing.assert_allclose(found, right, rtol=1e-5)


def test_the_path_descends_from_the_start_to_the_end(lectern):
    setup = f"{ROSENBROCK} let seen = []; let r = minimize(f, [-1.2, 1], bounds = [[(), 0.5], [0, inf]], callback = |x| {{ seen.push(x); }});"
    result, seen = quietly(lectern, "[r, seen]", setup)
    assert result["path"] == [[-1.2, 1], *seen] and seen[-1] == result["x"] and len(seen) == result["nit"]
    assert np.all(np.diff([scipy.optimize.rosen(point) for point in result["path"]]) < 0)
    assert result["x"] == [0.5, pytest.approx(0.25)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("f, [-1.2, 1], options = #{maxiter: 3}", "iterations ran out"),
        ("f, [-1.2, 1], jac = |x| -g(x)", "does not match"),
        ("|w| sum((X @ w - y) ** 2) + w @ w, zeros(3), jac = |w| 2 * X.T @ (X @ w - y)", "does not match"),
        ("|x| x[0] + x[1] ** 2, [1, 1]", "without limit"),
        ("|x| 1, [1]", "levels off"),
        ("exp, 1", "levels off"),
        ("|w| sum(log(1 + exp(-sign(X[:, 0]) * (X @ w)))), zeros(3)", "levels off"),
        ("|x| f(x) + 0.01 * rand(), [-1.2, 1]", "noise"),
    ],
)
def test_a_failure_to_converge_is_told(lectern, arguments, cause):
    result = lectern.run(f"{ROSENBROCK} print(minimize({arguments}).success);")
    assert result.stdout == "false\n" and "did not converge" in result.stderr and cause in result.stderr


@pytest.mark.parametrize(
    "call", ["minimize(|x| fail(), [1])", "minimize(f, [0, 0], jac = |x| fail())", "curve_fit(|x, a| fail(), [1], [1])"]
)
def test_a_scripts_error_comes_out_as_it_is(lectern, call):
    setup = f"{ROSENBROCK} fn fail() {{ throw #{{code: 7}}; }} let caught = (); try {{ {call}; }} catch (e) {{ caught = e; }}"
    assert quietly(lectern, "caught", setup) == {"code": 7}


def test_curve_fit_agrees_with_scipy(lectern):
    data = "let x = linspace(0, 4, 30); let y = 2.5 * exp(-1.3 * x) + 0.5 + 0.05 * randn(30); "
    data += "let f = |x, a, b, c| a * exp(-b * x) + c; "
    rest = ["", ", [2, 1, 0], 1 + x", ", sigma = 1 + x, absolute_sigma = true", ", bounds = [0, [3, 1, 0.4]]"]
    rest += [", jac = |x, a, b, c| column_stack([exp(-b * x), -a * x * exp(-b * x), ones(30)])"]
    snippets = [f"{data}curve_fit(f, x, y{each})" for each in rest]
    snippets.append(f"{data}curve_fit(|X, a, b| a * X[0] ** b + X[1], vstack([x + 1, 0.1 * x]), y)")
    compare(lectern, snippets, rtol=1e-4, curve_fit=scipy.optimize.curve_fit)


@pytest.mark.parametrize("name", NIST)
def test_nist(lectern, name):
    model, x, y, start, certified, deviations = NIST[name]
    found, covariance = quietly(lectern, f"curve_fit({model}, {x}, {y}, {start})")
    np.testing.assert_allclose(found, certified, rtol=1e-6)
    np.testing.assert_allclose(np.sqrt(np.diag(covariance)), deviations, rtol=1e-6)


@pytest.mark.parametrize(
    ("width", "height", "centre"), [(1e-9, 1e12, 0), (1e9, 1e-12, 0), (1, 1, 1.7e9), (1, 1e150, 5)]
)
def test_curve_fit_whatever_the_units(lectern, width, height, centre):
    setup = """seed(0); let x = linspace(-4, 4, 33); let y = exp(-x ** 2) + 0.02 * randn(33);
        fn peak(x, a, m, s, c) { a * exp(-((x - m) / s) ** 2) + c }"""
    scaled = f"curve_fit(peak, x * {width} + {centre}, y * {height}, [{2 * height}, {centre}, {2 * width}, 0])"
    (plain, plain_cov), (found, cov) = quietly(lectern, f"[curve_fit(peak, x, y, [2, 0, 2, 0]), {scaled}]", setup)
    units = np.array([height, width, width, height])
    np.testing.assert_allclose((np.array(found) - [0, centre, 0, 0]) / units, plain, atol=1e-6)
    np.testing.assert_allclose(np.sqrt(np.diag(cov)) / units, np.sqrt(np.diag(plain_cov)), rtol=1e-4)


def test_curve_fit_from_a_start_of_the_wrong_size(lectern):
    found = quietly(lectern, "[1e-15, 1e15].map(|k| curve_fit(|x, a, b| a * x + b, X[:, 0], k * y)[0] / k)")
    np.testing.assert_allclose(found, [quietly(lectern, "polyfit(X[:, 0], y, 1)")] * 2, rtol=1e-7)


def test_curve_fit_from_a_start_at_which_a_parameter_has_no_effect(lectern):
    setup = """seed(0); let x = linspace(0, 4, 50); let y = 2.5 * exp(-1.3 * x) + 0.5 + 0.02 * randn(50);
        let fit = |rate| curve_fit(|x, a, b, c| a * exp(-b * x) + c, x, y, [1, rate, 0])[0];"""
    near, *far = quietly(lectern, "[1, 400, 4000, -10].map(fit)", setup)
    np.testing.assert_allclose(near, [2.5, 1.3, 0.5], rtol=0.03)
    np.testing.assert_allclose(far, [near] * 3, rtol=1e-6)


def test_curve_fit_to_zeros(lectern):
    assert quietly(lectern, "curve_fit(|x, a, b| a * x + b, y, 0 * y)[0]") == pytest.approx([0, 0])


def test_ctrl_c_stops_them(lectern):
    calls = ["minimize(|x| { loop {} }, 0)", "curve_fit(|x, a| { loop {} }, [1], [1])"]
    outcomes = hostile.run(BINARY, lectern.folder, calls)
    assert [outcome.split()[0] for _, outcome in outcomes] == ["interrupted"] * 2


def test_parameters_that_the_data_do_not_fix_are_named(lectern):
    result = lectern.run(f"{ROSENBROCK} print(curve_fit(|x, a, b, c| a * c * x + b, X[:, 0], y)[1][0, 0]);")
    assert result.stdout == "inf\n" and "p[0] and p[2]" in result.stderr


def test_check_grad(lectern):
    calls = ["f, g, [0.3, 2]", "f, |x| g(x) + [3, 4], [0.3, 2]", "|x, k| sum(log(k * x)), |x, k| 1 / x, [1e-8, 1e5], 2"]
    calls.append("f, g, [0.3, 2], epsilon = 0.001")
    right, wrong, tiny, forward = quietly(lectern, "[" + ", ".join(f"check_grad({call})" for call in calls) + "]")
    assert right < 1e-7 and wrong == pytest.approx(5) and tiny < 1e-8 * 1e8
    assert forward == pytest.approx(
        scipy.optimize.check_grad(scipy.optimize.rosen, scipy.optimize.rosen_der, [0.3, 2], epsilon=1e-3)
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("minimize(|w| X @ w - y, zeros(3))", "add up the terms"),
        ("minimize(|x| [f(x), g(x)], [0, 0])", "jac = true"),
        ("minimize(|x| log(x), -1)", "at x0"),
        ("minimize(f, eye(2))", "ravel"),
        ("minimize(f, [0, 0], bounds = [0, 1])", "a pair for each parameter"),
        ("minimize(f, [0, 0], bounds = [[0, 1]])", "bounds for 1"),
        ("minimize(f, [0, 0], jac = |x| [1])", "gradient has 1"),
        ("minimize(f, [0, 0], options = #{max_iter: 1})", "maxiter"),
        ("minimize(|v| 1 + (v[0] * v[1] - 2) ** 2, [1, 3]).hess_inv", "has no inverse"),
        ("minimize(f, [0, 0], bounds = [[0, 0.5], [0, 1]]).hess_inv", "x[0] is at a bound"),
        ("let k = 1; let r = minimize(|v| k * (1 + v @ v), [1]); k = 2; r.hess_inv", "has changed"),
        ("curve_fit(|x, a, b| a * x + b, y, y, bounds = [[0, 1], [0, 5]])", "[[0.0, 0.0], [1.0, 5.0]]"),
        ("curve_fit(|x, p| p[0] * x + p[1], y, y, [1, 1])", "each parameter"),
        ("fn line(x, p) { p[0] * x + p[1] } curve_fit(line, y, y, [1, 1])", "each parameter"),
        ("curve_fit(|x, a, b| a * x ** b, X[:, 0], y, [1, 0.5])", "for data point"),
        ("curve_fit(|x, a| a * x, [1, 2], [1, nan])", "ydata[1]"),
        ("curve_fit(|x, a| a * x, [1, 2], [1, 2, 3])", "gives 2 values"),
        ("curve_fit(|x, a, b| a * exp(b * x), X[:, 0], y, maxfev = 4)", "did not converge"),
        ("curve_fit(|x, a| a * x, X[:, 0], y, [5], jac = |x, a| -x)", "did not converge"),
    ],
)
def test_mistakes(lectern, code, message):
    assert message in lectern.error(ROSENBROCK + code)
