"""Logistic and Poisson regression, scores of classes and splitters, against scikit-learn."""

import json
from functools import partial

import hostile
import numpy as np
import pytest
from conftest import BINARY
from peers import NAMES, assert_same, compare, in_lectern, in_python

# scikit-learn stops at three or four digits unless told otherwise.
EXACT = {
    name: partial(NAMES[name], solver="newton-cholesky", tol=1e-13, max_iter=1000)
    for name in ["LogisticRegression", "PoissonRegressor"]
}
SIGNAL = "let s = X[:, 0] - X[:, -1] ** 2 + 1 + randn(len(X)); let Z = randn(4, X.shape[1]); let w = rand(len(X)); "
TALL = [f"let X = {x}; {SIGNAL}" for x in ["randn(90, 3)", "randn(8, 160).T[::-2, ::2]", "randn(70, 1)"]]
WIDE = [f"let X = randn(30, 45); {SIGNAL}"]
LABELS = ["let y = s > 0; ", "let y = 7 * (s > 0) - 2; ", "let y = 1 * (s > -1) + 1 * (s > 0.5); "]
GUESSES = "let t = randint(0, {k}, 50); let p = where(rand(50) < 0.6, t, randint(0, {k}, 50)); let w = rand(50); "


def value(lectern, code):
    result = lectern.run(f"print(to_json({{ {code} }}));")
    assert result.returncode == 0 and result.stderr == "", result.stderr
    return json.loads(result.stdout)


def test_logistic_regression(lectern):
    shown = (
        "[m.coef_, m.intercept_, m.classes_, m.predict(Z), m.predict_proba(Z), m.decision_function(Z), m.score(X, y)]"
    )
    fits = ["().fit(X, y)", "(C = 0.05, fit_intercept = false).fit(X, y)", "(C = 30).fit(X, y, sample_weight = w)"]
    fits += [f'(class_weight = "balanced").fit(X, y{more})' for more in ["", ", sample_weight = w"]]
    cases = [(data, fit) for data in TALL + WIDE for fit in fits] + [(data, "(C = inf).fit(X, y)") for data in TALL]
    snippets = [f"{data}{y}let m = LogisticRegression{fit}; {shown}" for data, fit in cases for y in LABELS]
    compare(lectern, snippets, rtol=1e-7, **EXACT)


def test_logistic_regression_with_an_l1_penalty(lectern):
    fits = ['(penalty = "l1", C = 0.3).fit(X, y, sample_weight = w)', "(l1_ratio = 1).fit(X, y)"]
    fits += ["(l1_ratio = 0.4, C = 0.2, fit_intercept = false).fit(X, y)"]
    shown = "[m.coef_, m.coef_ == 0, m.intercept_]"
    snippets = [f"{TALL[0]}{y}let m = LogisticRegression{fit}; {shown}" for fit in fits for y in LABELS[1:]]
    saga = partial(NAMES["LogisticRegression"], solver="saga", tol=1e-11, max_iter=10**5, random_state=0)
    compare(lectern, snippets, rtol=1e-7, LogisticRegression=saga)


@pytest.mark.parametrize(
    "x", ["randn(40, 300)", "randn(90, 3) * [1, 1e-4, 1e4] + [1e4, 0, 0]", "tile(randn(90, 2), [1, 2])"]
)
def test_no_coefficient_can_improve_an_l1_fit(lectern, x):
    code = f"""seed(0); let X = {x}; let k = clip(round(X[:, 0] - mean(X[:, 0]) + randn(len(X))), -1, 1) + 1;
        let m = LogisticRegression(C = 5, l1_ratio = 1).fit(X, k);
        [m.coef_, 5 * (eye(3)[k] - m.predict_proba(X)).T @ (X - mean(X, axis = 0))]"""
    coef, pulls = np.array(value(lectern, code))
    assert np.abs(pulls).max() < 1 + 1e-5 and np.any(coef != 0)
    np.testing.assert_allclose(pulls[coef != 0], np.sign(coef[coef != 0]), atol=1e-5)


@pytest.mark.parametrize(
    "model", ["LogisticRegression(C = 99)", "LogisticRegression(l1_ratio = 1)", "PoissonRegressor(alpha = 0)"]
)
def test_a_long_fit_hears_ctrl_c(lectern, model):
    columns = 1200 if "Poisson" in model else 300
    call = f"{model}.fit(rand(3000, {columns}), randint(1, 60, 3000))"
    [(_, outcome)] = hostile.run(BINARY, lectern.folder, [call])
    assert outcome.startswith("interrupted")


def test_poisson_regression(lectern):
    fits = [
        "().fit(X, y)",
        "(alpha = 0.1, fit_intercept = false).fit(X, y)",
        "(alpha = 0.02).fit(X, y, sample_weight = w)",
    ]
    shown = "[m.coef_, m.intercept_, m.predict(Z), m.score(X, y, sample_weight = w), cross_val_score(m, X, y, cv = 2)]"
    snippets = [
        f"{data}let y = round(exp(s / 2)); let m = PoissonRegressor{fit}; {shown}"
        for data in TALL + WIDE
        for fit in fits
    ]
    compare(lectern, snippets, rtol=1e-7, **EXACT)


def test_units_do_not_change_an_unpenalised_fit(lectern):
    fit = "LogisticRegression(C = inf).fit({0}, y).predict_proba({0})"
    fits = [fit.format(x) for x in ["X", "X * [1e-150, 1e120, 1]", "X * [1e6, 1, 1e-6] + [0, 1e5, 0]"]]
    for labels in LABELS:
        plain, *others = value(lectern, f"seed(0); {TALL[0]}{labels}[{', '.join(fits)}]")
        np.testing.assert_allclose(others, [plain, plain], atol=1e-9)


@pytest.mark.parametrize(
    "change",
    [
        "",
        "X = X.T.copy().T * [1e-6, 1e6, 1] + [0, 0, 1e4];",
        "X[:, 2] = arange(len(X)) % 1900 < 9;",
        "X[7, 1] = 1e6;",
        "X[8, 0] = 1e9 * sign(s[8]);",
        "X[:, 2] = X[:, 1] + 1e-5 * X[:, 2];",
    ],
)
def test_large_fits_that_start_from_a_sample_of_the_rows_end_with_no_gradient(lectern, change):
    code = f"""seed(0); let X = randn(60000, 3); let s = X[:, 0] + randn(60000); {change}
        let slope = |errors| max(abs(errors.T @ X / sum(abs(X), axis = 0)));
        let k = 1 * (s > 0) + 1 * (s > 1); let counts = round(exp(s / 2));
        [slope(LogisticRegression(C = inf).fit(X, s > 2).predict_proba(X)[:, 1] - (s > 2)),
         slope(LogisticRegression(C = inf).fit(X, k).predict_proba(X) - eye(3)[k]),
         slope(PoissonRegressor(alpha = 0).fit(X, counts).predict(X) - counts)]"""
    assert max(value(lectern, code)) < 1e-8


def test_scores_of_classes(lectern):
    snippets = []
    for k in [2, 4]:
        averages = ['"macro"', '"micro"', '"weighted"', *(['"binary"', '"binary", pos_label = 0'] if k == 2 else [])]
        averages += ['"macro", labels = [1, 9], zero_division = 1', '"micro", labels = [0, 1]']
        calls = [
            f"{name}_score(t, p, average = {average}" for name in ["precision", "recall", "f1"] for average in averages
        ]
        calls += ["accuracy_score(t, p", "balanced_accuracy_score(t, p", "confusion_matrix(t, p"]
        calls += [f'confusion_matrix(t, p, labels = [1, 7, 0], normalize = "{by}"' for by in ["true", "pred", "all"]]
        chances = f"let P = rand(50, {k}); P = P / sum(P, axis = 1, keepdims = true); let r = round(P[:, 1], 1); "
        calls += ["log_loss(t, P", "roc_curve(t, r, pos_label = 1, drop_intermediate = false"]
        calls += ["log_loss(t, r", "roc_auc_score(t, r"] if k == 2 else ['roc_auc_score(t, P, multi_class = "ovr"']
        for call in calls:
            ends = [")", ", sample_weight = w)"]
            snippets += [GUESSES.format(k=k) + chances + call + end + "[:2]" * ("curve" in call) for end in ends]
    curve = GUESSES.format(k=2) + "let c = roc_curve(t, w); [c[0], c[1], c[2][1:], auc(c[0], c[1])]"
    compare(lectern, [*snippets, curve])


def test_splitters(lectern):
    splitters = ["StratifiedKFold(4)", "StratifiedKFold(3, shuffle = true, random_state = 2)", "ShuffleSplit(3)"]
    splitters += ["StratifiedKFold(shuffle = true)", "ShuffleSplit(2, train_size = 0.3, random_state = 1)"]
    splitters += ["TimeSeriesSplit()", "TimeSeriesSplit(3, max_train_size = 9, test_size = 4, gap = 2)"]
    labels = ["randint(0, 3, 47)", "rand(31) > 0.7", "9 - arange(40) % 4"]
    snippets = [f"let y = {y}; list({cv}.split(y, y))" for y in labels for cv in splitters]
    sizes = ["random_state = 3", "test_size = 10", "train_size = 0.35, test_size = 0.3, random_state = 0"]
    snippets += [
        f"let y = {y}; train_test_split(arange(len(y)), stratify = y, {size})" for y in labels for size in sizes
    ]
    for snippet, got in zip(
        snippets, in_lectern(lectern, [snippet.replace("list(", "(") for snippet in snippets]), strict=True
    ):
        assert_same(got, in_python(snippet), 0, snippet)


def test_validation_of_classifiers(lectern):
    model, two, three = (
        "make_pipeline(StandardScaler(), LogisticRegression())",
        TALL[0] + LABELS[0],
        TALL[0] + LABELS[2],
    )
    names = ["accuracy", "balanced_accuracy", "neg_log_loss", "f1_macro", "precision_weighted", "recall_micro"]
    scorings = [(three, name) for name in [*names, "roc_auc_ovr"]] + [
        (two, name) for name in ["f1", "recall", "roc_auc"]
    ]
    snippets = [f'{data}cross_val_score({model}, X, y, scoring = "{name}")' for data, name in scorings]
    grid = "[0.01, 0.1, 10]"
    calls = [
        f"cross_val_predict({model}, X, y)",
        f"cross_val_score({model}, X, y, cv = ShuffleSplit(4, random_state = 0))",
        "cross_val_score(KernelRidge(), X, s, cv = TimeSeriesSplit())",
        f"learning_curve({model}, X, y, train_sizes = [0.5, 1], shuffle = true, random_state = 0)",
        f'validation_curve({model}, X, y, param_name = "logisticregression__C", param_range = {grid}, cv = 3)',
        f"let m = GridSearchCV(LogisticRegression(), #{{C: {grid}}}).fit(X, y); [m.best_score_, m.classes_, m.predict_proba(Z)]",
        (
            f'let r = cross_validate({model}, X, y, scoring = ["accuracy", "f1_macro"], return_train_score = true, return_estimator = true); '
            '[r["test_accuracy"], r["train_f1_macro"], r["estimator"][2][-1].coef_, len(r["fit_time"])]'
        ),
        'cross_validate(Ridge(), X, s)["test_score"]',
    ]
    compare(lectern, snippets + [three + call for call in calls], rtol=1e-7, **EXACT)


NAMED = 'seed(0); let X = randn(60, 2); let k = (X[:, 0] + randn(60) > 0) * 1; let y = k.tolist().map(|i| ["no", "yes"][i]); '


def test_text_labels_give_what_numbers_give(lectern):
    forms = [
        "mean(m.predict(X) == y)",
        "accuracy_score(y, m.predict(X))",
        'mean((m.predict(X) == "yes") == k)',
        'LogisticRegression().fit(X, table(["c"], [y]).c).score(X, y)',
        "LogisticRegression().fit(X, k).score(X, k)",
    ]
    assert len(set(value(lectern, f"{NAMED}let m = LogisticRegression().fit(X, y); [{', '.join(forms)}]"))) == 1
    held_out = "[cross_val_predict(m, X, y), cross_val_predict(m, X, k == 1), m.fit(X, y).classes_]"
    names, truths, classes = value(lectern, f"{NAMED}let m = LogisticRegression(); {held_out}")
    assert [name == "yes" for name in names] == truths and classes == ["no", "yes"]
    assert value(lectern, 'confusion_matrix(["b", "c", "c"], ["a", "c", "b"])') == [[0, 0, 0], [1, 0, 0], [0, 1, 1]]


def test_an_object_that_learns_classes_is_a_classifier(lectern):
    own = """fn Sign() { object(#{
        fit: |X, y| { this.classes_ = ["no", "yes"]; this },
        predict: |X| X[:, 0].tolist().map(|x| if x > 0 { "yes" } else { "no" }),
        decision_function: |X| X[:, 0] }) }"""
    folds = "StratifiedKFold(3).split(X, y)"
    result = lectern.run(f"""{own} {NAMED}
        print(to_json([cross_val_score(Sign(), X, y, cv = 3), cross_val_score(Sign(), X, y, cv = 3, scoring = "roc_auc")]));
        print(to_json([{folds}.map(|f| mean((X[f[1], 0] > 0) == k[f[1]])), {folds}.map(|f| roc_auc_score(k[f[1]], X[f[1], 0]))]));""")
    got, expected = result.stdout.splitlines()
    assert got == expected, result.stderr


def test_folds_give_the_same_results_warnings_and_errors_on_any_number_of_threads(lectern, monkeypatch):
    code = """seed(0); let X = randn(400, 4); let y = X[:, 0] + randn(400) > 0; X[:, 3] = X[:, 2];
        print(to_json(GridSearchCV(LogisticRegression(), #{C: [0.1, 1, inf], max_iter: [2, 99]}).fit(X, y).cv_results_));
        print(to_json(cross_val_score(make_pipeline(Nystroem(n_components = 9), LogisticRegression()), X, y)), rand());
        print(cross_val_score(Ridge(), X, y, scoring = |m, X, y| len(y)));
        X[:, 3] = y * (arange(400) < 100); cross_val_score(LogisticRegression(C = inf), X, y, cv = 20);"""
    runs = []
    for threads in ["1", "64", "64"]:
        monkeypatch.setenv("LECTERN_THREADS", threads)
        result = lectern.run(code)
        runs.append((result.stdout, result.stderr))
    assert runs[0] == runs[1] == runs[2]
    assert all(runs[0][1].count(words) == 1 for words in ["depend on each other", "did not converge", "error: "])


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("LogisticRegression(C = inf).fit([0, 1, 2, 3], [0, 0, 1, 1])", "perfectly separated"),
        ("PoissonRegressor(alpha = 0).fit([0, 0, 1, 1], [0, 0, 3, 5])", "separate 2 of the rows"),
        (
            "let X = randn(60000, 2); X[:, 1] = arange(60000) == 5; let y = randn(60000) > 0; LogisticRegression(C = inf).fit(X, y)",
            "separate 1 of",
        ),
        ("let X = randn(60000, 2); X[5, 1] = nan; LogisticRegression().fit(X, randn(60000) > 0)", "row 5, column 1"),
        ("LogisticRegression().fit([0, 1, 2], [0.1, 0.7, 2.3])", "continuous"),
        ('LogisticRegression().fit([0, 1], ["a", "a"])', "every row is of the class a"),
        ('LogisticRegression().fit([0, 1, 2], ["a", "", "b"])', "missing value"),
        ('LogisticRegression(penalty = "l2", l1_ratio = 0.5).fit([0, 1], [0, 1])', "disagree"),
        ("LogisticRegression(penalty = ()).fit([0, 1, 2, 3], [0, 0, 1, 1])", "perfectly separated"),
        ("learning_curve(LogisticRegression(), arange(50), arange(50) > 25)", "shuffle = true"),
        ("PoissonRegressor().fit([0, 1], [2, -1])", "zero or more"),
        ('Ridge().fit([0, 1], ["a", "b"])', "use a classifier"),
        ("Ridge().fit([0, 1], [0, 1]).predict_proba([0])", "is a regressor"),
        ("accuracy_score([0, 1], [0.2, 0.9])", "continuous"),
        ('accuracy_score([0, 1], ["0", "1"])', "y_pred is text"),
        ('f1_score(["a", "b"], ["a", "a"])', 'pos_label = "b"'),
        ("f1_score([0, 1, 2], [0, 1, 1])", "macro"),
        ("roc_auc_score([0, 1], [[0.9, 0.1], [0.2, 0.8]])", "[:, 1]"),
        ("log_loss([0, 1], [-2, 3])", "not a probability"),
        ("train_test_split(arange(8), stratify = [0, 0, 0, 0, 1, 1, 1, 2])", "class 2 has one row"),
        ("cross_val_predict(Ridge(), arange(9), arange(9), cv = TimeSeriesSplit(2))", "every row once"),
    ],
)
def test_mistakes_are_explained(lectern, code, words):
    result = lectern.run(code)
    assert result.returncode == 1 and words in result.stderr, result.stderr
