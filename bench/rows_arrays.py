"""Array functions beside NumPy, and tables beside pandas."""

import re

from .csv_file import KINDS
from .harness import PYTHON, ROOT, Code, Command, Row
from .rows_models import in_python, row

# Each variable, in terms of `n` values, or a square of side `s` with as many.
DATA = {
    "a": "randn(n)",
    "b": "randn(n)",
    "p": "rand(n)",
    "m": "randn(n) > 0",
    "k": "randint(0, 10, n) * 1.0",
    "i": "permutation(n)",
    "X": "randn(int(n / 5), 5)",
    "S": "randn(s, s)",
    "grid": "linspace(-3, 3, 100)",
}

# Set apart by two spaces or a line end.
EXPRESSIONS = """
a + b  a * 2  a / b  a % 0.7  a ** 2  a ** 3  p ** 1.7  -a  a > 0  m & m  X - X[0]  X / X[:, :1]  S + S.T  a[::2] * 2
abs(a)  sign(a)  sqrt(p)  exp(a)  expm1(a)  log(p)  log10(p)  log1p(p)  sin(a)  cos(a)  tan(a)  arcsin(p)  arctan(a)
arctan2(a, b)  sinh(a)  cosh(a)  tanh(a)  hypot(a, b)  floor(a)  round(a, 2)  maximum(a, b)  clip(a, 0, 1)
where(m, a, b)  isnan(a)  isclose(a, b)  allclose(a, a)  sum(a)  sum(m)  prod(p)  mean(a)  var(a)  min(a)  argmax(a)
any(m)  count_nonzero(a)  median(a)  quantile(a, 0.3)  nanmean(a)  nanmax(a)  average(a, weights = p)
sum(X, axis = 0)  sum(X, axis = 1)  sum(S, axis = 0)  std(X, axis = 0)  argmax(X, axis = 1)  argmax(S, axis = 0)
median(X, axis = 0)  cumsum(a)  cumsum(X, axis = 0)  diff(a)  sort(a)  sort(k)  sort(S)  argsort(a)  unique(a)
unique(k)  nonzero(m)[0]  searchsorted(grid, a)  isin(k, [1, 2])  cov(X.T)  corrcoef(a, b)  histogram(a)[0]
interp(a, grid, grid)  zeros(n)  ones(n)  arange(n)  linspace(0, 1, n)  logspace(0, 1, n)  eye(s)  triu(S)
meshgrid(S[0], S[1])[1]  ravel(S.T)  a.reshape(-1, 1)  vstack([a, b])  hstack([X, X])  column_stack([a, b])
repeat(a, 2)  tile(a, 2)  roll(a, 3)  delete(X, 0, axis = 1)  a[3]  S[1, 2]  X[:, 0]  a[m]  a[i]  X[X[:, 0] > 0]
X[:, [0, 2]]  rand(n)  randn(n)  randint(0, 10, n)  permutation(n)  choice(a, n)
zeros_like(a)  ones_like(a)  full_like(a, 2)  diag(S)  tril(S)  S.flatten()  squeeze(X)  transpose(S)  flip(a)
a.astype(int)  log2(p)  arccos(p)  ceil(a)  trunc(a)  power(p, a)  minimum(a, b)  isinf(a)  logical_not(m)
logical_and(m, m)  logical_or(m, m)  array_equal(a, a)  ptp(a)  argmin(a)  nansum(a)  nanstd(a)  nanmedian(a)  nanmin(a)
percentile(a, 30)  cumprod(1 + a / n)  laplace(0, 1, n)  exponential(1, n)
"""

# These are timed at the middle size only, where neither a call's cost nor threads hide a slow loop.
RARER = """
full(n, 2.5)  shape(S)  concatenate([a, b])  append(a, b)  a.tolist()  X.T.copy()  square(a)  ln(p)  div(a, 0.7)
isfinite(a)  max(a)  all(m)  std(a)  uniform(0, 1, n)  normal(0, 1, n)  choice(a, s, replace = false)  clip(a, b, 1)
delete(a, 3)  repeat(X, 2, axis = 0)  repeat(X, 2, axis = 1)  tile(X, [1, 2])  roll(S, 1, axis = 1)  sort(X)  argsort(S)
unique(k, return_counts = true)[1]  unique(k, return_inverse = true)[1]  nonzero(S > 0)[0]  median(X, axis = 1)
quantile(X, 0.3, axis = 1)  nansum(X, axis = 1)
"""
TRANSPOSED_AND_SLICED = """
S.T * S.T  S.T == S  exp(S.T)  where(S.T > 0, S, 0)  sum(S.T, axis = 0)  var(S.T, axis = 1)  argmax(S.T)
cumsum(S.T, axis = 0)  median(S.T, axis = 0)  sort(S.T)  triu(S.T)  vstack([S.T, S])  hstack([S.T, S])  S.T[S.T > 0]
S.T[argsort(S[0])]  a[::-1] + b  X[:, 0] * X[:, 1]  X[:, 1:] * 2  S[::2, ::2] + 1  exp(X[:, 1:])  sum(a[::2])
max(X[:, 0])  mean(X[:, 1:], axis = 0)  sum(X[:, 1:], axis = 1)  dot(a[::2], b[::2])  X[:, 1:] @ X[0, 1:]
"""

# These take no longer on more values, so one run would time only the clock.
INSTANT = "a[3]  S[1, 2]  X[:, 0]  a.reshape(-1, 1)  squeeze(X)  transpose(S)  flip(a)  diag(S)  shape(S)"

NUMPY_NAMES = {"ln": "log", "div": "floor_divide"}


def listed(expressions: str) -> list[str]:
    return re.split(r"  |\n", expressions.strip())


def function(expression: str, side: int) -> Row:
    loops = 2000 if side == 5 or expression in listed(INSTANT) else 50 if side == 100 else 1
    python = re.sub(r"\w+", lambda word: NUMPY_NAMES.get(word[0], word[0]), expression)
    used = [name for name in DATA if name in re.findall(r"\w+", expression)]
    setup = f"let s = {side}; let n = s * s; " + " ".join(f"let {name} = {DATA[name]};" for name in used)
    name = f"array {expression}, {side * side:,} values"
    return row(name, setup, expression, "ravel(r)[-9:] * 1", python, target=1, loops=loops, repeats=3, main=False)


def loading(kind: str) -> Row:
    ours, theirs = (
        Command(("env", f"PYTHONPATH={ROOT}", PYTHON, "-m", "bench.csv_file", kind, side), times_itself=True)
        for side in ("lectern", "pandas")
    )
    return Row(f"read_csv, {kind}", ours, theirs)


def on_table(ours: str, theirs: str = "") -> Row:
    """A million rows of two numbers, a tenth of one missing, and one of three words."""
    data = "let x = randn(1000000); x[x > 1.28] = nan; let y = randn(1000000); let k = randint(0, 3, 1000000);"
    table = 'let t = table(["x", "y", "k"], [x, y, ["a", "b", "c"][k]]);'
    frame = 'import pandas as pd; t = pd.DataFrame({"x": x, "y": y, "k": array(["a", "b", "c"])[k]})'
    python = Code(f"{in_python(data)} {frame}", f"r = {theirs or ours}", "len(r)")
    return Row(f"table {ours}", Code(f"{data} {table}", f"let r = {ours}", "len(r)"), python, 1, repeats=3, main=False)


def from_text(name: str, words: str, ours: str, theirs: str) -> Row:
    """Converts a column of 300,000 texts. `ours` and `theirs` are the answers."""
    column = f'let c = table(["c"], [{words}[randint(0, 3, 300000)]])["c"];'
    series = f"import pandas as pd; c = pd.Series(array({words})[randint(0, 3, 300000)])"
    peer = Code(series, f"r = pd.{name}(c.array)", theirs)
    return Row(f"table {name}(c)", Code(column, f"let r = {name}(c)", ours), peer, 1, repeats=3, main=False)


def with_file(name: str, setup: str, ours: str, theirs: str, answer: str) -> Row:
    data = "let S = randn(2000, 2000);"
    peer = Code(in_python(f"{data} {setup}").replace("save_npy", "save"), f"r = {theirs}", answer)
    return Row(f"file: {name}", Code(f"{data} {setup}", f"let r = {ours}", answer), peer, 1, repeats=3, main=False)


ROWS = [
    row(
        "Element-wise chain, 10,000,000 values",
        "let x = randn(10000000); let y = rand(10000000);",
        "exp(-x**2 / 2) * y + 3 * x - sqrt(y)",
        "r[:9]",
    ),
    *map(loading, KINDS),
    *(function(expression, side) for expression in listed(EXPRESSIONS) for side in (5, 100, 2000)),
    *(function(expression, 100) for expression in listed(RARER) + listed(TRANSPOSED_AND_SLICED)),
    on_table("t.dropna()"),
    on_table('t[t["k"] == "a"]'),
    on_table('t.sort_values("y")'),
    on_table('t.sort_values(["k", "y"])'),
    on_table("t.describe()"),
    on_table("t.head()"),
    on_table("t.tail()"),
    on_table('t[["x", "y"]].corr()'),
    on_table('t["x"].isna()'),
    on_table('t["x"].notna()'),
    on_table('t["x"].fillna(0)'),
    on_table('t.drop(columns = ["x"])'),
    on_table('t.rename(columns = #{x: "z"})', 't.rename(columns={"x": "z"})'),
    on_table("get_dummies(t)", "pd.get_dummies(t, dtype=float)"),
    on_table('t["k"].value_counts()'),
    on_table('t[["x", "y"]].to_matrix()', 't[["x", "y"]].to_numpy(copy=True)'),
    on_table("t.to_csv().split('\\n')", "t.to_csv(index=False).split('\\n')"),
    from_text("to_numeric", '["1.5", "-20", "3e4"]', "r[-9:]", "r[-9:]"),
    from_text("to_datetime", '["2024-01-31", "1999-12-01", "2010-06-15"]', "r.month[-9:]", "r.month[-9:].to_numpy()"),
    with_file("save_npy", "", 'save_npy("a.npy", S)', 'save("a.npy", S)', "0"),
    with_file("save_npy, transposed", "", 'save_npy("a.npy", S.T)', 'save("a.npy", S.T)', "0"),
    with_file("load_npy", 'save_npy("a.npy", S);', 'load_npy("a.npy")', 'load("a.npy")', "r[7]"),
]
