"""Array functions beside NumPy, and tables beside pandas."""

import re

from .csv_file import LINES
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


def function(expression: str, side: int, loops: int) -> Row:
    used = [name for name in DATA if name in re.findall(r"\w+", expression)]
    setup = f"let s = {side}; let n = s * s; " + " ".join(f"let {name} = {DATA[name]};" for name in used)
    name = f"array {expression}, {side * side:,} values"
    return row(name, setup, expression, "ravel(r)[-9:] * 1", target=1, loops=loops, repeats=3, main=False)


def loading(kind: str) -> Row:
    ours, theirs = (
        Command(("env", f"PYTHONPATH={ROOT}", PYTHON, "-m", "bench.csv_file", kind, side), times_itself=True)
        for side in ("lectern", "pandas")
    )
    return Row(f"read_csv, 100 MB of {kind}", ours, theirs)


def on_table(ours: str, theirs: str = "") -> Row:
    """A million rows of two numbers, a tenth of one missing, and one of three words."""
    data = "let x = randn(1000000); x[x > 1.28] = nan; let y = randn(1000000); let k = randint(0, 3, 1000000);"
    table = 'let t = table(["x", "y", "k"], [x, y, ["a", "b", "c"][k]]);'
    frame = 'import pandas as pd; t = pd.DataFrame({"x": x, "y": y, "k": array(["a", "b", "c"])[k]})'
    python = Code(f"{in_python(data)} {frame}", f"r = {theirs or ours}", "len(r)")
    return Row(f"table {ours}", Code(f"{data} {table}", f"let r = {ours}", "len(r)"), python, 1, repeats=3, main=False)


ROWS = [
    row(
        "Element-wise chain, 10,000,000 values",
        "let x = randn(10000000); let y = rand(10000000);",
        "exp(-x**2 / 2) * y + 3 * x - sqrt(y)",
        "r[:9]",
    ),
    *map(loading, LINES),
    *(
        function(expression, side, loops)
        for expression in re.split(r"  |\n", EXPRESSIONS.strip())
        for side, loops in [(5, 2000), (100, 50), (2000, 1)]
    ),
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
    on_table("t.to_csv().split('\\n')", "t.to_csv(index=False).split('\\n')"),
]
