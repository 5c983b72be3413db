"""Every array function with a table as its argument keeps to the columns, as pandas does, or refuses."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import special

GROUPS = [
    "Making arrays",
    "Shapes",
    "Each element",
    "Reductions",
    "Sorting and searching",
    "Sequences and statistics",
    "Random numbers",
    "Linear algebra",
]
# `u` has the columns in another order, `v` has other names, and `s` is square and positive definite.
SETUP = """
let t = table(["a", "b"], [[0.1, 0.4, 0.9, 0.16], [0.7, 0.3, 0.25, 0.5]]);
let u = table(["b", "a"], [[0.7, 0.2, 0.6, 0.1], [0.3, 0.4, 0.5, 0.8]]);
let v = u.rename(#{a: "c"});
let s = table(["a", "b"], [[2, 1], [1, 3]]);
fn plain(x) { if type_of(x) == "table" { #{names: x.columns, cells: x.to_matrix()} } else { x } }
"""
t = pd.DataFrame({"a": [0.1, 0.4, 0.9, 0.16], "b": [0.7, 0.3, 0.25, 0.5]})
u = pd.DataFrame({"a": [0.3, 0.4, 0.5, 0.8], "b": [0.7, 0.2, 0.6, 0.1]})
s = np.array([[2.0, 1], [1, 3]])
m = t.to_numpy()


def row(series):
    return series.to_frame().T


def seeded(draw):
    return draw(np.random.RandomState(0))


EACH = """abs sign sqrt square exp expm1 log log10 log2 log1p sin cos tan arcsin arccos arctan sinh cosh tanh floor ceil
    trunc isnan isinf isfinite""".split()  # noqa: SIM905
PAIRS = ["arctan2", "power", "hypot", "maximum", "minimum"]
REDUCTIONS = """sum prod mean var std median min max ptp argmin argmax all any count_nonzero average nansum nanmean
    nanstd nanmedian nanmin nanmax nanargmin nanargmax""".split()  # noqa: SIM905

KEPT = {
    **{f"{name}(t)": getattr(np, name)(t) for name in EACH},
    **{f"{name}(t, u)": getattr(np, name)(t, u) for name in PAIRS},
    **{f"{name}(t)": row(pd.Series(getattr(np, name)(m, axis=0), t.columns)) for name in REDUCTIONS},
    **{f"{name}(t, axis = 1)": getattr(np, name)(m, axis=1) for name in REDUCTIONS},
    "mean(t, keepdims = true)": row(t.mean()),
    "mean(t, axis = 0)": m.mean(axis=0),
    "average(t, weights = [1, 2, 3, 4])": row(t.apply(np.average, weights=[1, 2, 3, 4])),
    "logical_not(t > 0.3)": ~(t > 0.3),
    "logical_and(t > 0.3, u > 0.3)": (t > 0.3) & (u > 0.3),
    "logical_or(t > 0.3, u > 0.3)": (t > 0.3) | (u > 0.3),
    "ln(t)": np.log(t),
    "log(t, u)": np.log(t) / np.log(u),
    "round(t, 1)": t.round(1),
    "div(t, u)": t // u,
    "clip(t, u, 0.6)": t.clip(lower=u).clip(upper=0.6),
    "where(t > 0.3, t, u)": t.where(t > 0.3, u),
    "isclose(t, u)": t == u,
    'allclose(t, t[["b", "a"]])': True,
    'array_equal(t, t[["b", "a"]])': True,
    "astype(t * 10, int)": (t * 10).astype(int),
    "isin(t, [0.4, 0.5])": t.isin([0.4, 0.5]),
    "searchsorted([0.2, 0.6], t)": t.apply(lambda column: np.searchsorted([0.2, 0.6], column)),
    "interp(t, [0, 1], [0, 2])": 2 * t,
    "quantile(t, 0.5)": t.quantile([0.5]),
    "quantile(t, [0.25, 0.75])": t.quantile([0.25, 0.75]),
    "percentile(t, 30)": t.quantile([0.3]),
    "cumsum(t)": t.cumsum(),
    "cumsum(t, 1)": t.cumsum(axis=1),
    "cumprod(t)": t.cumprod(),
    "diff(t)": t.diff(),
    "diff(t[:1])": t[:1].diff(),
    "diff(t, axis = 1)": t.diff(axis=1),
    "cov(t)": t.cov().to_numpy(),
    "cov(u.a, t)": np.cov(u.a, m, rowvar=False),
    "corrcoef(t)": t.corr().to_numpy(),
    "vstack([t, u])": pd.concat([t, u]),
    "vstack([t, u, [1, 2]])": np.vstack([t, u, [1, 2]]),
    "concatenate([t, u])": pd.concat([t, u]),
    "append(t, u, 0)": pd.concat([t, u]),
    "hstack([t, t])": np.hstack([m, m]),
    "column_stack([t, u.a])": np.column_stack([m, u.a]),
    "delete(t, 1, 0)": t.drop(1),
    "delete(t, 0, 1)": t[["b"]],
    "repeat(t, 2, 0)": t.loc[t.index.repeat(2)],
    "flip(t, 0)": t[::-1],
    "flip(t, 1)": t[["b", "a"]],
    "roll(t, 1, 0)": t.iloc[[3, 0, 1, 2]],
    "copy(t)": t,
    "tolist(t)[1].b": 0.3,
    "ravel(t.mean())": m.mean(axis=0),
    'ravel(t[["b"]])': m[:, 1],
    "permutation(t)": t.iloc[seeded(lambda r: r.permutation(4))],
    "choice(t, 3)": t.iloc[seeded(lambda r: r.choice(4, 3))],
    "uniform(t, u)": seeded(lambda r: r.uniform(t, u)),
    "normal(t, u)": seeded(lambda r: r.normal(t, u)),
    "laplace(t, u)": seeded(lambda r: r.laplace(t, u)),
    "binomial(9, t)": seeded(lambda r: r.binomial(9, t)),
    "poisson(t)": seeded(lambda r: r.poisson(t)),
    "multivariate_normal([1, 2], s)": seeded(lambda r: r.multivariate_normal([1, 2], s)),
    "expit(t)": special.expit(t),
    "softmax(t, axis = 1)": pd.DataFrame(special.softmax(m, axis=1), columns=t.columns),
    "logsumexp(t, axis = 1)": special.logsumexp(m, axis=1),
    "exponential(t)": seeded(lambda r: r.exponential(t)),
    "t - u": t - u,
    "1 / t": 1 / t,
    "(t.mean() - t) / t.std()": (t.mean() - t) / t.std(ddof=0),
    "sum((t > 0.2) & (u < 0.5))": row(((t > 0.2) & (u < 0.5)).sum()),
    "array(t)[t > 0.3]": m[m > 0.3],
    # These are about a matrix as such, and take a table's numbers as NumPy takes a DataFrame's.
    "array(t)": m,
    "shape(t)": m.shape,
    "transpose(t)": m.T,
    "(2 * t).T @ t": 2 * m.T @ m,
    "zeros_like(t)": 0 * m,
    "ones_like(t)": 0 * m + 1,
    "full_like(t, 7)": 0 * m + 7,
    "nonzero(t > 0.3)": np.nonzero(m > 0.3),
    **{f"{name}(s)": getattr(np, name)(s) for name in ["diag", "triu", "tril", "trace"]},
    **{
        f"{name}(s)": getattr(np.linalg, name)(s)
        for name in ["norm", "det", "inv", "pinv", "cholesky", "eigvalsh", "matrix_rank", "cond"]
    },
    "outer(t.mean(), [1, 2])": np.outer(t.mean(), [1, 2]),
    "dot(t, [1, 2])": m @ [1, 2],
    "solve(s, [1, 2])": np.linalg.solve(s, [1, 2]),
    "lstsq(t, u.a)": np.linalg.lstsq(m, u.a)[0],
    "abs(qr(t)[1])": abs(np.linalg.qr(m)[1]),
    "svd(t)[1]": np.linalg.svd(m)[1],
    "eigh(s)[0]": np.linalg.eigh(s)[0],
}
REFUSED = {
    **dict.fromkeys(
        ["ravel(t)", "flatten(t)", "squeeze(t)", "reshape(t, 2, 4)", "tile(t, 2)", "append(t, u)", "sort(t)"]
        + ["argsort(t)", "unique(t)", "histogram(t)", "meshgrid(t, [1])", "searchsorted(t, 1)", "isin([1], t)"]
        + ["interp(1, t, t)", "concatenate([t, t], ())", "average(t, weights = u)", "choice(8, p = t)"]
        + ["outer(t, [1, 2])"],
        "mix the table's columns",
    ),
    **dict.fromkeys(["softmax(t)", "flip(t)", "roll(t, 1)", "repeat(t, 2)", "delete(t, 0)"], "axis = 0"),
    **dict.fromkeys(["vstack([t, v])", "t + v", "maximum(t, v)", "allclose(t, v)", "normal(t, v)"], 'no column "a"'),
    **{f"{name}(t)": "expected" for name in ["zeros", "ones", "eye", "arange", "seed", "rand", "randn", "randint"]},
    **{f"{name}(t, 1)": "expected" for name in ["full", "linspace", "logspace"]},
    "diff(t, 2)": "lag",
}


def test_every_array_function_is_tried_with_a_table(lectern):
    reference = lectern.command("reference").stdout
    listed = dict(re.findall(r"^\| ([A-Z][\w ]+) \| (\[.*) \|$", reference, re.MULTILINE))
    names = {name for group in GROUPS for name in re.findall(r"\[(\w+)\]", listed[group])}
    tried = {name for code in [*KEPT, *REFUSED] for name in re.findall(r"(\w+)\((?:\[?[tus]\b|[^()]*, [tus]\))", code)}
    assert len(names) > 130
    assert names - tried == set()


def test_they_keep_to_the_columns(lectern):
    results = lectern.value("[" + ", ".join(f"{{ seed(0); plain({code}) }}" for code in KEPT) + "]", SETUP)
    for (code, expected), result in zip(KEPT.items(), results, strict=True):
        if isinstance(expected, pd.DataFrame):
            assert result["names"] == list(expected), code
            result = result["cells"]
        np.testing.assert_allclose(
            np.array(result, float), np.array(expected, float), rtol=1e-11, atol=1e-15, err_msg=code, strict=True
        )


@pytest.mark.parametrize("code", REFUSED)
def test_or_they_refuse(lectern, code):
    assert REFUSED[code] in lectern.error(SETUP + code)


def test_stacking_keeps_text_and_dates(lectern):
    setup = 'let t = table(["g", "d"], [["a", ()], to_datetime(["2024-01-31", "2024-02-01"])]);'
    stacked = lectern.value('vstack([t, t[:1, ["d", "g"]]])', setup)
    assert stacked == {"g": ["a", None, "a"], "d": ["2024-01-31", "2024-02-01", "2024-01-31"]}
    assert 'column "g" is text in one' in lectern.error(setup + 'let u = t; u["g"] = 1; vstack([t, u])')


@pytest.mark.parametrize("constant", [0.1, 1e-7, 273.15, 1])
def test_a_constant_has_no_correlation(lectern, constant):
    setup = f'let t = table(["a", "k", "gap"], [[1, 2, 4, 9, 3, 5], full(6, {constant}), [7, (), (), 1, 2, ()]]);'
    expression = '[t[:3].corr()["k"], t.corr()["k"], corrcoef(t.a[:3], t.k[:3])[1]]'
    assert lectern.value(expression, setup) == [[None] * 3, [None] * 3, [None] * 2]
