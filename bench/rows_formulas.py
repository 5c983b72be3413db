"""Formulas beside statsmodels, and distributions beside SciPy."""

from .harness import Code, Row

FORMULAS = {
    "numbers": "y ~ a + b + c + d",
    "categories": "y ~ a * b + C(k) + g",
    "curves": "y ~ a + I(a ** 2) + np.log(b) + bs(c, df=6) + d * g",
}


def tables(rows: int) -> tuple[str, str]:
    columns = (
        f"a = 100 + 30 * randn({rows}); b = 1000 + 3000 * rand({rows}); c = rand({rows}); d = randn({rows}); "
        f"k = randint(0, 5, {rows}); j = randint(0, 4, {rows}); y = a / 30 + sin(6 * c) + j * d + k + randn({rows})"
    )
    return (
        "".join(f"let {line}; " for line in columns.split("; "))
        + """let g = j.tolist().map(|i| `group ${int(i)}`);
        let t = table(["a", "b", "c", "d", "k", "g", "y", "high"], [a, b, c, d, k, g, y, 1 * (y > 5)]);""",
        f"""import pandas as pd
import statsmodels.api as sm
from statsmodels.formula.api import glm, ols
{columns}
t = pd.DataFrame(dict(a=a, b=b, c=c, d=d, k=k, g=[f"group {{i}}" for i in j], y=y, high=1 * (y > 5)))""",
    )


def fit(name: str, rows: int, ours: str, theirs: str, target: float, main: bool) -> Row:
    """Both sides find the standard errors, which statsmodels leaves until they are read."""
    setups = tables(rows)
    return Row(
        f"{name}: {rows:,} rows",
        Code(setups[0], f"let r = {ours}.bse", "r.values"),
        Code(setups[1], f"r = {theirs}.bse", "r.to_numpy()"),
        target=target,
        rtol=1e-5,
        repeats=2 if rows > 10_000 else 5,
        loops=1 if rows > 10_000 else 10,
        main=main,
    )


def distribution(call: str, count: int) -> Row:
    setup = f"q = rand({count}); x = 8 * q; k = floor(x);"
    return Row(
        f"{call}: {count:,} values",
        Code("let " + setup.replace("; ", "; let "), f"let r = stats::{call}", "r[:10]"),
        Code(f"from scipy import stats\n{setup}", f"r = stats.{call}", "r[:10]"),
        repeats=3,
        loops=1 if count > 1000 else 20,
        main=False,
    )


ROWS = [
    *(
        fit(f"ols from a formula, {kind}", rows, call, call, 5, kind == "categories")
        for kind, formula in FORMULAS.items()
        for call in [f'ols("{formula}", t).fit()']
        for rows in (1_000, 1_000_000)
    ),
    *(
        fit("ols from a formula, HC3", rows, call, call, 5, False)
        for call in ['ols("y ~ a * b + g", t).fit(cov_type="HC3")']
        for rows in (1_000, 1_000_000)
    ),
    *(
        fit(
            "binomial glm from a formula",
            rows,
            'glm("high ~ a + d * g", t, "binomial").fit()',
            'glm("high ~ a + d * g", t, family=sm.families.Binomial()).fit()',
            2,
            False,
        )
        for rows in (1_000, 200_000)
    ),
    *(
        distribution(call, count)
        for call in (
            "norm().cdf(x)",
            "norm().ppf(q)",
            "t(12).sf(x)",
            "t(12).ppf(q)",
            "chi2(5).cdf(x)",
            "binom(20, 0.3).pmf(k)",
        )
        for count in (10, 100_000)
    ),
]
