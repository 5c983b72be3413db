"""The work of scripts/02_linear_regression.rhai, in Python. With an argument, each figure is saved as a PNG."""

import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
from numpy.linalg import inv, lstsq
from numpy.random import rand, randn, seed
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.preprocessing import PolynomialFeatures

Array = np.ndarray[Any, Any]


def end_figure() -> None:
    if len(sys.argv) > 1:
        plt.savefig("figure.png", dpi=150)
    plt.close()


def draw(x: Array, y: Array, curve: tuple[Array, Array] | None = None) -> None:
    plt.scatter(x, y)
    if curve:
        plt.plot(*curve, color="black")


def pad(X: Array) -> Array:
    return np.append(X, np.ones((X.shape[0], 1)), 1)


def descend(step: Callable[[Array], Array]) -> Array:
    w: Array = np.zeros((2, 1))
    for _ in range(500):
        w = w - 0.005 * step(w)
    return w


def lines() -> None:
    seed(1)
    x = rand(100, 1)
    y = 0.7 * x - 0.5 + 0.1 * randn(100, 1)
    X, x_fake = pad(x), np.linspace(0, 1, 101)[:, np.newaxis]
    w_hat = inv(X.T @ X) @ X.T @ y
    for curve in [None, (x_fake, pad(x_fake) @ w_hat)]:
        draw(x, y, curve)
        plt.gca().set(xlabel="Feature (x)", ylabel="Target (y)")
        end_figure()
    P, q = 2 * X.T @ X, 2 * X.T @ y
    print(np.hstack([w_hat, descend(lambda w: 2 * (X.T @ (X @ w - y))), descend(lambda w: P @ w - q)]))

    seed(2)
    pool = rand(4000, 80)
    costs: list[Callable[..., Array]] = [
        lambda A, b, P, q, w: inv(A.T @ A) @ (A.T @ b),
        lambda A, b, P, q, w: A.T @ (A @ w - b),
        lambda A, b, P, q, w: P @ w - q,
    ]
    for rows, p in [(1000, 20), (4000, 20), (1000, 80)]:
        A, b = pool[:rows, :p].copy(), pool[:rows, :1].copy()
        operands = A, b, A.T @ A, A.T @ b, np.ones((p, 1))
        print([min(timeit.repeat(partial(cost, *operands), number=1, repeat=3)) for cost in costs])

    seed(3)
    model, x_val = LinearRegression().fit(x, y), rand(100, 1)
    print(model.score(x, y), model.score(x_val, 0.7 * x_val - 0.5 + 0.1 * randn(100, 1)))


def curves() -> None:
    seed(4)
    x = 2 * np.pi * rand(100, 1)
    y = np.sin(x) + 0.2 * randn(100, 1)
    line = np.linspace(x.min(), x.max(), 1001)[:, np.newaxis]

    def polynomial(degree: int) -> tuple[Array, Array]:
        features = PolynomialFeatures(degree)
        return line, features.fit_transform(line) @ lstsq(features.fit_transform(x), y)[0]

    def kernel(gamma: float, at: Array) -> tuple[Array, Array]:
        return at, KernelRidge(kernel="rbf", gamma=gamma).fit(x, y).predict(at)

    for curve in [None, polynomial(2), kernel(1, line)]:
        draw(x, y, curve)
        end_figure()
    for degree in range(1, 11):
        plt.subplot(2, 5, degree, title=f"degree = {degree}")
        draw(x, y, polynomial(degree))
    end_figure()
    # An image of the slider shows three of its seven values.
    for panel, curve in enumerate([kernel(gamma, line[::5]) for gamma in np.logspace(-1, 2, 7)][::3]):
        plt.subplot(1, 3, panel + 1)
        draw(x, y, curve)
    end_figure()


def activity() -> None:
    seed(5)
    X = pad(rand(10, 3))
    y = X @ rand(4) + randn(10)
    print(f"the fitted weights score {r2_score(y, X @ lstsq(X, y)[0]):.3f}")


if __name__ == "__main__":
    matplotlib.use("Agg")
    lines()
    curves()
    activity()
