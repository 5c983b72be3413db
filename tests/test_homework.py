"""Students' answers in homework/, each against the same work in Python, and the repairs that lead to them."""

from collections import Counter
from functools import reduce

import numpy as np
import pytest
from conftest import ROOT
from sklearn.cluster import KMeans
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeRegressor


def nearest_neighbours():
    random = np.random.RandomState(0)
    X, Q = random.randn(40, 2), random.randn(12, 2)
    return [KNeighborsClassifier(k).fit(X, (X.sum(axis=1) > 0).astype(int)).predict(Q) for k in [3, 15]]


def k_means():
    random = np.random.RandomState(1)
    X = np.vstack([random.randn(20, 2) + shift for shift in [0, 4, -4]])
    model = KMeans(3, init=X[random.choice(60, 3, replace=False)], n_init=1, tol=0).fit(X)
    return [model.cluster_centers_, model.labels_]


def descent_history():
    random = np.random.RandomState(2)
    X = random.randn(50, 3)
    y = X @ [1, 2, 3] + 0.1 * random.randn(50)
    path, losses = [np.zeros(3)], [np.inf]
    while len(losses) == 1 or abs(losses[-2] - losses[-1]) >= 1e-6:
        residuals = X @ path[-1] - y
        path.append(path[-1] - 0.1 * 2 / 50 * X.T @ residuals)
        losses.append(np.mean(residuals**2))
    return [path[-1], losses[1:], path[1:]]


def optimisers():
    def grad(x, y):
        return np.array([-2 * (1 - x) - 400 * x * (y - x**2), 200 * (y - x**2)])

    rolling, adam, velocity, m, v = np.array([-1.0, 1]), np.array([-1.0, 1]), 0, 0, 0
    for t in range(1, 101):
        velocity = 0.9 * velocity - 0.001 * grad(*rolling)
        rolling += velocity
        g = grad(*adam)
        m, v = 0.9 * m + (1 - 0.9) * g, 0.999 * v + (1 - 0.999) * g**2
        adam -= 0.05 * m / (1 - 0.9**t) / (np.sqrt(v / (1 - 0.999**t)) + 1e-8)
    return [rolling, adam, 100]


def cross_validation():
    random = np.random.RandomState(3)
    X = random.randn(23, 6)
    y, rows = X[:, 0] + random.randn(23), random.permutation(23)
    folds = [(np.setdiff1d(rows, test), test) for test in np.array_split(rows, 5)]
    grid = {"alpha": [0.01, 1, 10, 100]}
    search = GridSearchCV(Ridge(fit_intercept=False), grid, cv=folds, scoring="neg_mean_squared_error").fit(X, y)
    return [search.best_params_["alpha"], -search.best_score_]


def bootstrap():
    random = np.random.RandomState(4)
    data, answer = random.normal(10, 2, size=25), []
    for stat, rounds in [(np.mean, 200), (np.median, 200), (np.ptp, 50)]:
        stats = sorted(stat(random.choice(data, size=25)) for _ in range(rounds))
        answer += [stats[int(0.025 * rounds)], stats[int(0.975 * rounds)]]
        answer += [np.std(stats, ddof=1), np.percentile(stats, [2.5, 97.5])]
    return answer


def word_count():
    text = "It was the best of times, it was the worst of times.\n  It was the age of Wisdom!"
    counts = Counter(word.strip(".,!") for word in text.lower().split())
    top = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))[:6]
    return ", ".join(f"{word:<6}{count / counts.total():.1%}" for word, count in top)


def decision_tree():
    random = np.random.RandomState(5)
    X = random.rand(40, 2)
    y = np.where(X[:, 1] > 0.6, 2, -1) + X[:, 0] + 0.1 * random.randn(40)
    return [DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, y).predict(X) for depth in [1, 3]]


def elimination():
    A = [[0, 2, 1], [3, -1, 2], [1, 5, -4]]
    return [np.linalg.solve(A, [1, 2, 3]), A]


def metropolis():
    def logp(x):
        return -(x[0] ** 2) / 2 - (x[1] - x[0]) ** 2

    random, samples, accepted = np.random.RandomState(6), [np.zeros(2)], 0
    for _ in range(300):
        proposal = samples[-1].copy()
        proposal[random.randint(2)] += random.normal(0, 1)
        is_accepted = random.rand() < min(1, np.exp(logp(proposal) - logp(samples[-1])))
        samples.append(proposal if is_accepted else samples[-1])
        accepted += is_accepted
    return [np.mean(samples[50::5], axis=0), np.cov(np.transpose(samples)), accepted / 300]


@pytest.mark.parametrize("script", sorted((ROOT / "tests/homework").glob("*.rhai")), ids=lambda script: script.stem)
def test_an_answer_is_pythons(lectern, script):
    found, wanted = lectern.value("answer", script.read_text()), globals()[script.stem]()
    if isinstance(wanted, str):
        assert found == wanted
    else:
        for ours, theirs in zip(found, wanted, strict=True):
            np.testing.assert_allclose(ours, theirs, rtol=1e-8)


def test_reduce_in_pythons_order_starts_from_the_first_item(lectern):
    assert lectern.value("reduce(|a, b| 2 * a - b, [5, 2, 3])") == reduce(lambda a, b: 2 * a - b, [5, 2, 3])
    assert lectern.value("reduce(|a, b| 2 * a - b, [5, 2], 1)") == reduce(lambda a, b: 2 * a - b, [5, 2], 1)


@pytest.mark.parametrize(
    ("first_try", "repair"),
    [
        ('let pairs = [[2, "a"], [1, "b"]]; pairs.sort();', "items = sorted(items)"),
        ('print("{:.2f} of {}".format(0.5, 3));', "use backticks"),
        ("let o = object(#{v: 0, step: |self, g| { self.v = g; }});", "write `this` for `self`"),
        ("let a = [1, 2]; del a[0];", "a.remove("),
        ("array_split(arange(9), 3)", "KFold"),
        ("setdiff1d(arange(9), [3])", "isin"),
        ('"a".isalpha()', "to_upper"),
        ("[1, 2].reduce(|a, b| a * b)", "the value to start from"),
        ("reduce(|a, b| a * b, [])", "initial"),
        ("let votes = #{a: 1}; max(votes, key = |k| votes[k])", "sorted(items, key = f, reverse = true)[0]"),
        ("min([3, 1], key = |x| -x)", "sorted(items, key = f)[0]"),
        ("let a = [3, 1]; a.sort(reverse = true);", "items = sorted("),
        ("min([[2.5, 0], [1.5, 7]])", "sorted(items)[0]"),
        ("object(#{v: 0, t: 0, step: || { this.t += 1; v = 1; }}).step()", "this.v"),
        ("object(#{v: 0, t: 0, get: || this.t + v}).get()", "this.v"),
    ],
)
def test_a_first_try_is_shown_its_repair(lectern, first_try, repair):
    assert repair in lectern.error(first_try).split("help:")[1]
