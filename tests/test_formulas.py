"""Formulas, their fits and their tests, against statsmodels and exact arithmetic."""

import itertools
import json
import random
import warnings

import numpy as np
import pandas as pd
import patsy
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor

ROWS = 240


@pytest.fixture
def t(lectern):
    """A table, which is also `t` in the scripts. `gappy`, `z` and `d` have missing values."""
    rng = np.random.default_rng(0)
    t = pd.DataFrame(
        {
            "x": rng.normal(size=ROWS),
            "w": rng.uniform(1, 5, ROWS),
            "z": rng.normal(size=ROWS),
            "wind speed": rng.uniform(size=ROWS),
            "a": rng.choice(["p", "q", "r"], ROWS),
            "d": rng.choice(["low", "High"], ROWS),
            "k": rng.choice([2, 10, 3], ROWS),
            "flag": rng.uniform(size=ROWS) < 0.5,
            "n": rng.integers(3, 30, ROWS),
        }
    )
    linear = 0.4 * t.x + 0.2 * t.w - 0.5 * (t.a == "q")
    t["y"] = linear + rng.normal(size=ROWS) * t.w / 2
    t["gappy"] = t.y.mask(t.index % 31 == 5)
    t["hits"] = rng.binomial(t.n, 1 / (1 + np.exp(-linear)))
    t["yes"] = (t.y > 0.5).astype(int)
    t["size"] = rng.gamma(4, np.exp(linear / 3))
    t.loc[[7, 100], "z"] = np.nan
    t.loc[[9, 100], "d"] = np.nan
    t.to_csv(lectern.folder / "t.csv", index=False)
    return t


def values(lectern, snippets):
    """The value of each, as JSON data."""
    lines = [f"print(to_json({{ {snippet} }}));" for snippet in snippets]
    result = lectern.run("\n".join(['let t = read_csv("t.csv");', *lines]))
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def close(got, wanted, note="", rtol=1e-8):
    wanted = np.asarray(wanted, dtype=float)
    atol = 1e-3 * rtol * np.abs(np.nan_to_num(wanted)).max() * (wanted.ndim > 0)
    np.testing.assert_allclose(np.array(got, dtype=float), wanted, rtol=rtol, atol=atol, err_msg=note)


def same(lectern, fit, peer, parts, rtol=1e-8):
    """Each part reads alike in both languages, unless it is a pair."""
    pairs = [part if isinstance(part, tuple) else (part, part) for part in parts]
    got = values(
        lectern,
        [
            f'let m = {fit}; let v = m.{own}; if v.type_of() in ["f64", "i64"] {{ v }} else {{ array(v) }}'
            for own, _ in pairs
        ],
    )
    for got_one, (own, theirs) in zip(got, pairs, strict=True):
        close(got_one, eval(f"m.{theirs}", {"m": peer, "t": peer.model.data.frame}), f"{fit}.{own}", rtol)


FACTORS = ["x", "np.log(w)", "I(z**2)", "Q('wind speed')", "a", "d", "C(k)", "flag"]
ALTERNATIVES = {
    "x": ["x", "center(x)", "standardize(x)", "I(-x/2+1)"],
    "np.log(w)": ["np.log(w)", "w", "bs(w, df=4)", "bs(w,knots=[2.5],degree=2)"],
    "a": ["a", "C(a, Treatment('q'))", "C(a, Sum)", "C(a, levels=['r','p','q'])"],
    "flag": ["flag", "I(n>15)"],
}


def generated_formula(rng):
    factors = [rng.choice(ALTERNATIVES.get(factor, [factor])) for factor in rng.sample(FACTORS, 4)]

    def part():
        a, b, c = rng.sample(factors, 3)
        forms = [
            "{a}",
            "{a}",
            "{a}:{b}",
            "{a} * {b}",
            "{a}:{b}:{c}",
            "({a} + {b}):{c}",
            "{a} / {b}",
            "({a} + {b}) / {c}",
        ]
        forms += ["({a} + {b} + {c}) ** 2", "{a}*{b}*{c} - {b}:{a}", "({a}+{b}+{c})**3", "{a} * {b} - {a}"]
        return rng.choice(forms).format(a=a, b=b, c=c)

    terms = " + ".join(part() for _ in range(rng.randint(1, 3)))
    return rng.choice(["y ~ {}", "gappy ~ {}", "y ~ 0 + {}", "y ~ {} - 1", "np.exp(y/9) ~ 1 + {}"]).format(terms)


def test_generated_formulas_agree_with_statsmodels(lectern, t):
    rng = random.Random(0)
    formulas = [generated_formula(rng) for _ in range(120)]
    parts = (
        "[m.params.index, m.model.exog, m.params.values, m.bse.values, m.rsquared, m.aic, m.nobs, m.predict(t[:12])]"
    )
    snippets = [f'let m = ols("{formula}", t).fit(); {parts}' for formula in formulas]
    determined = 0
    for formula, (names, design, *rest) in zip(formulas, values(lectern, snippets), strict=True):
        peer = smf.ols(formula, t).fit()
        assert names == list(peer.params.index), formula
        close(design, peer.model.exog, formula)
        if np.linalg.cond(peer.model.exog) < 1e6:
            determined += 1
            wanted = [peer.params, peer.bse, peer.rsquared, peer.aic, peer.nobs, peer.predict(t[:12])]
            for got, expected in zip(rest, wanted, strict=True):
                close(got, expected, formula, rtol=1e-6)
    assert determined > 100


COMMON = "params bse tvalues pvalues conf_int() conf_int(0.2) cov_params() llf aic nobs df_model df_resid scale fittedvalues resid_pearson predict()".split()  # noqa: SIM905


@pytest.mark.parametrize("formula", ["gappy ~ x * a + z", "y ~ 0 + x + w", "y ~ 0 + a + x", "y ~ 1"])
@pytest.mark.parametrize(
    "options", ["", *(f'cov_type = "HC{kind}"' for kind in range(4)), 'cov_type = "HC3", use_t = true']
)
def test_least_squares_results(lectern, t, formula, options):
    peer = eval(f"model.fit({options})", {"model": smf.ols(formula, t), "true": True})
    parts = [
        *COMMON,
        "bic",
        "resid",
        "ssr",
        "rsquared_adj",
        ("deviance", "ssr"),
        ("leverage()", "get_influence().hat_matrix_diag"),
    ]
    parts = [part for part in parts if (formula, part) != ("y ~ 1", "rsquared_adj")]
    if formula != "y ~ 1":
        parts += ["rsquared", "fvalue", "f_pvalue", "get_prediction(t[:5]).summary_frame(0.1)"]
        parts += [("get_prediction(t[:5]).conf_int(obs = true)", "get_prediction(t[:5]).conf_int(obs=True)")]
        parts += [("predict_interval(t[:5], 0.8)", "get_prediction(t[:5]).conf_int(alpha=0.2).T")]
    same(lectern, f'ols("{formula}", t).fit({options})', peer, parts)


@pytest.mark.parametrize(
    ("formula", "family", "peer_family"),
    [
        ("yes ~ x * a + z", '"binomial"', sm.families.Binomial()),
        ("hits + I(n - hits) ~ x + a", '"binomial"', sm.families.Binomial()),
        ("hits ~ x + C(k) + bs(w, df=3)", '"poisson"', sm.families.Poisson()),
        ("hits ~ 0 + a + x", '"poisson"', sm.families.Poisson()),
        ("size ~ x + a", '"gamma"', sm.families.Gamma()),
        ("size ~ x + a", '"gamma", link = "log"', sm.families.Gamma(sm.families.links.Log())),
    ],
)
@pytest.mark.filterwarnings("ignore:divide by zero")
def test_generalised_linear_results(lectern, t, formula, family, peer_family):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = smf.glm(formula, t, family=peer_family)
    parts = [
        *COMMON,
        "deviance",
        "null_deviance",
        "pearson_chi2",
        "resid_deviance",
        ("bic", "bic_llf"),
        "predict(t[:9])",
    ]
    parts += ["get_prediction(t[:5]).se_mean"]
    same(lectern, f'glm("{formula}", t, {family}).fit()', model.fit(tol=1e-14), parts, rtol=1e-6)
    [[low, high]] = values(lectern, [f'glm("{formula}", t, {family}).fit().predict_interval(t[:5])'])
    close([low, high], np.sort(model.fit(tol=1e-14).get_prediction(t[:5]).conf_int()).T, rtol=1e-6)


def test_offsets_and_overdispersion(lectern, t):
    model = smf.glm("hits ~ x + a", t, family=sm.families.Poisson(), offset=np.log(t.n))
    own = 'glm("hits ~ x + a + offset(log(n))", t, "poisson")'
    same(
        lectern,
        f"{own}.fit()",
        model.fit(tol=1e-13),
        ["params", "bse", "aic", "null_deviance", ("predict(t)", "fittedvalues")],
        1e-6,
    )
    same(lectern, f'{own}.fit(scale = "X2")', model.fit(scale="X2", tol=1e-13), ["bse", "pvalues", "scale"], 1e-6)
    same(lectern, f'{own}.fit(cov_type = "HC0")', model.fit(cov_type="HC0", tol=1e-13), ["bse"], 1e-6)
    assert "errors are too small" in values(lectern, ['to_string(glm("hits ~ x", t, "poisson").fit())'])[0]
    same(lectern, 'ols("y ~ x + offset(w)", t).fit()', smf.ols("I(y - w) ~ x", t).fit(), ["params", "bse", "resid"])


def test_true_is_the_event_that_is_modelled(lectern, t):
    peer = smf.glm("yes ~ x", t, family=sm.families.Binomial()).fit()
    same(lectern, 'glm("I(y > 0.5) ~ x", t, "binomial").fit()', peer, ["params"], 1e-6)


def test_poly_is_orthonormal_and_remembers_its_rows(lectern, t):
    design, predicted = values(
        lectern, ['ols("y ~ poly(w + 1e6, 4)", t).exog', 'ols("y ~ poly(w, 3)", t).fit().predict(#{w: [0, 9]})']
    )
    q, r = np.linalg.qr(np.vander(t.w - t.w.mean(), 5, increasing=True))
    np.testing.assert_allclose(np.array(design)[:, 1:], (q * np.sign(np.diag(r)))[:, 1:], atol=1e-9)
    close(predicted, np.polyval(np.polyfit(t.w, t.y, 3), [0, 9]))
    close(values(lectern, ['ols("y ~ poly(w, 2, raw=TRUE)", t).fit().params.values'])[0], np.polyfit(t.w, t.y, 2)[::-1])


def test_a_fit_is_exact_far_from_zero(lectern):
    setup = 'let x = 1e5 + arange(12); let t = table(["x", "y"], [x, 3 - 2 * x + x * x]);'
    assert lectern.value('ols("y ~ x + I(x ** 2)", t).fit().params.values', setup) == [3, -2, 1]


def test_one_summary_serves_both_kinds_of_fit(lectern, t):
    own, estimator = values(
        lectern, ['ols("y ~ x + w", t).fit().summary()', 'LinearRegression().fit(t[["x", "w"]], t.y).summary()']
    )
    for name in own.keys() - {"names"}:
        close(own[name], estimator[name], name, rtol=1e-12)


def test_variance_inflation(lectern, t):
    peer = smf.ols("y ~ x * w + a", t)
    [got] = values(lectern, ['ols("y ~ x * w + a", t).fit().vif()'])
    assert got == pytest.approx(
        {name: variance_inflation_factor(peer.exog, at) for at, name in enumerate(peer.exog_names) if at}
    )


def test_rows_with_missing_values(lectern, t):
    fit = 'let m = ols("gappy ~ I(z > 0) + d", t).fit();'
    rows, text, predicted = values(
        lectern, [f"{fit} m.rows", f"{fit} to_string(m.summary())", f"{fit} isnan(m.predict(t))"]
    )
    assert rows == list(t.dropna().index)
    assert f"{ROWS - len(rows)} rows were left out for missing values in d, gappy, z" in text
    assert np.flatnonzero(predicted).tolist() == [7, 9, 100]


def test_a_level_whose_rows_are_all_left_out_has_no_column(lectern, t):
    code = 't[t.a == "p", "y"] = nan; ols("y ~ a", t).fit().params'
    assert values(lectern, [code])[0] == pytest.approx(smf.ols("y ~ a", t[t.a != "p"]).fit().params.to_dict())


@pytest.mark.parametrize("fit", ['ols("hits ~ {}", t)', 'glm("hits ~ {}", t, "poisson")'])
def test_a_redundant_column_has_no_coefficient(lectern, t, fit):
    full, reduced = (f"{fit.format(terms)}.fit()" for terms in ("x + w + I(x - 2 * w + 1) + z", "x + w + z"))
    got, wanted = values(
        lectern,
        [f"let m = {m}; [m.params, m.bse, m.pvalues, m.aic, m.df_resid, m.predict(t[:3])]" for m in (full, reduced)],
    )
    for mine, theirs in zip(got, wanted, strict=True):
        assert not isinstance(mine, dict) or mine.pop("I(x - 2 * w + 1)") is None
        assert mine == pytest.approx(theirs)
    result = lectern.run(f'let t = read_csv("t.csv"); print({full});')
    assert all("no coefficient for I(x - 2 * w + 1)" in text for text in (result.stdout, result.stderr))


def test_a_pair_of_levels_that_never_met_cannot_be_predicted(lectern, t):
    for a, k in itertools.product("pr", (2, 10)):
        fit = f'let m = ols("y ~ a * C(k)", t[(t.a != "{a}") | (t.k != {k})]).fit();'
        close(values(lectern, [f'{fit} m.predict(#{{a: "q", k: 3}})'])[0], [t.y[(t.a == "q") & (t.k == 3)].mean()])
        code = f'let t = read_csv("t.csv"); {fit} m.predict(#{{a: ["q", "{a}"], k: {k}}})'
        assert "row 1 needs the coefficient" in lectern.error(code)


@pytest.mark.parametrize(
    "formula", ["y ~ x + a * C(k) + x:a", "gappy ~ bs(w, df=4) + C(a, Sum) * flag", "y ~ 0 + x + w"]
)
@pytest.mark.parametrize("kind", [1, 2, 3])
def test_anova_of_terms(lectern, t, formula, kind):
    peer = sm.stats.anova_lm(smf.ols(formula, t).fit(), typ=kind)
    code = f'let a = anova_lm(ols("{formula}", t).fit(), typ = {kind}); [a.index, a.columns, a.values]'
    [[index, columns, cells]] = values(lectern, [code])
    assert (index, columns) == (list(peer.index), list(peer.columns))
    close(cells, peer, rtol=1e-7)


def test_anova_of_nested_models(lectern, t):
    formulas = ["y ~ w", "y ~ bs(w, df=4) + x", "y ~ bs(w, df=4) + x * a"]
    peer = sm.stats.anova_lm(*(smf.ols(formula, t).fit() for formula in formulas))
    # The noise is the last model's, and so its degrees of freedom are too. statsmodels takes each row's own.
    peer["Pr(>F)"] = stats.f.sf(peer.F, peer.df_diff, peer.df_resid.iloc[-1])
    fits = ", ".join(f'ols("{formula}", t).fit()' for formula in formulas)
    [[columns, cells]] = values(lectern, [f"let a = anova_lm({fits}); [a.columns, a.values]"])
    assert columns == list(peer.columns)
    close(cells, peer)


def test_analysis_of_deviance(lectern, t):
    formulas = ["yes ~ 1", "yes ~ a", "yes ~ a + x"]
    deviances = [smf.glm(formula, t, family=sm.families.Binomial()).fit().deviance for formula in formulas]
    fits = [f'glm("{formula}", t, "binomial").fit()' for formula in formulas]
    nested, terms = values(
        lectern, [f'anova_lm({", ".join(fits)})["Pr(>Chi)"][1:]', f'anova_lm({fits[2]})["PR(>Chi)"][:2]']
    )
    close([nested, terms], [stats.chi2.sf(-np.diff(deviances), [2, 1])] * 2, rtol=1e-6)


def test_results_are_found_by_name(lectern, t):
    peer, fit = smf.ols("y ~ x + I(w ** 2) + a", t).fit(), 'let m = ols("y ~ x + I(w**2) + a", t).fit();'
    bounds = peer.conf_int()
    for own, wanted in [
        ('m.params["I(w**2)"]', peer.params["I(w ** 2)"]),
        ("m.params.x", peer.params.x),
        ("m.params[-1]", peer.params.iloc[-1]),
        ('(m.params / m.bse)["x"]', peer.tvalues.x),
        ("m.params[m.pvalues < 0.01].values", peer.params[peer.pvalues < 0.01]),
        ('m.params[["x", "Intercept"]].values', peer.params[["x", "Intercept"]]),
        ("m.model.exog @ m.params", peer.fittedvalues),
        ('m.conf_int()["x"].values', bounds.loc["x"]),
        ('m.conf_int().high["x"]', bounds.loc["x", 1]),
        ("m.conf_int()[:, 0].values", bounds[0]),
        ('m.cov_params()["x", "Intercept"]', peer.cov_params().loc["x", "Intercept"]),
        ("m.predict(t[3])", peer.predict(t[3:4])),
    ]:
        close(values(lectern, [f"{fit} {own}"])[0], wanted, own)


def test_a_dot_is_every_other_column(lectern, t):
    [names] = values(lectern, ['ols("log(size) ~ . - w", t[["size", "x", "w", "wind speed", "a"]]).exog_names'])
    assert names == ["Intercept", "a[T.q]", "a[T.r]", "x", "wind speed"]


def test_levels_are_named_as_patsy_names_them(lectern, t):
    formula = "y ~ C(k / 2) + C(a, Treatment(1)) + C(k, Treatment(reference=10)):x"
    assert (
        values(lectern, [f'ols("{formula}", t).exog_names'])[0]
        == patsy.dmatrices(formula, t)[1].design_info.column_names
    )


@pytest.mark.parametrize(
    ("formula", "underlined", "words"),
    [
        ("y ~ x + flagg", "flagg", 'did you mean "flag"'),
        ("y ~ wind speed", "wind speed", "Q('wind speed')"),
        ("y ~ log(wind speed) + x", "wind speed", "Q('wind speed')"),
        ("y ~ x w", "x w", "nothing between them"),
        ("y ~ x + y", "x + y", "among the terms"),
        ("y ~ x ** 2", "x ** 2", "I(x ** 2)"),
        ("y ~ x + x * x", "x * x", "I(x ** 2)"),
        ("y ~ I(x ^ 2)", "^", "I(x ** 2)"),
        ("y ~ x - w", "w", "I(a - b)"),
        ("y ~ 2 * x", "2", "I(2 * x)"),
        ("y / n ~ x", "/", "I(y / z)"),
        ("y + w ~ x", "y + w", "one response"),
        ("y = x", "y = x", "then `~`"),
        ("y ~ x +", "+", "ends where a term"),
        ("y ~ log(w + (x", "(", "never closed"),
        ("y ~ log(x)", "log(x)", "is nan in row 1"),
        ("y ~ log(a)", "a", "is text"),
        ("y ~ factor(k)", "factor(k)", "C(x)"),
        ("y ~ C(a, Treatment('s'))", "'s'", 'the levels are "p", "q", "r"'),
        ("y ~ C(k, Treatment(0))", "0", "the levels are 2, 3, 10"),
        ("y ~ C(a, levels=['p', 'q'])", "['p', 'q']", "each level once"),
        ("y ~ poly(k, 3)", "poly(k, 3)", "needs 4 distinct values"),
        ("y ~ poly(x, degree)", "degree", "${d}"),
        ("y ~ bs(x)", "bs(x)", "needs df or knots"),
        ("y ~ a * C(x)", "C(x)", "only 240 rows"),
        ("y ~ x + (1 | a)", "|", "random effects"),
        ("y ~ 0", "0", "no terms"),
        ("d ~ x", "d", "I(d == 'low') or I(d == 'High')"),
        ("a ~ x", "a", "predict one of them with I(a == 'p')"),
        ("y ~ I(x > 0 and k > 2)", "and", "`&` or `|`"),
        ("y ~ I(k == '2')", "'2'", "without quotes"),
        ("y ~ I(x - mean(x))", "mean(x)", "center(x)"),
        ("y ~ é + x", "é", "no column"),
    ],
)
def test_an_error_points_into_the_formula(lectern, t, formula, underlined, words):
    message = lectern.error(f'ols("{formula}", read_csv("t.csv")).fit()')
    lines = message.splitlines()
    at = next(at for at, line in enumerate(lines) if line.endswith(f"| {formula}"))
    assert "".join(letter for letter, mark in zip(lines[at], lines[at + 1]) if mark == "^") == underlined
    assert words in message and "script.rhai" in message


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('fit("y ~ a", t[t.a != "q"]).predict(t)', 'has the level "q", which the fit never saw'),
        ('fit("y ~ C(k)").predict(#{k: [2, 4]})', "row 1 has the level 4"),
        ('fit("y ~ x").predict(#{x: "p"})', "is text"),
        ('fit("y ~ bs(w, df=4)").predict(#{w: 9})', "outside the spline's range"),
        ('fit("y ~ x").predict([1, 2])', "#{x: [1, 2]}"),
        ('fit("y ~ a", t[t.a == "q"])', "in every row"),
        ('fit("y ~ x", t[:2])', "nothing is left"),
        (
            'fit("y ~ x", table(["x", "y"], [range(20).map(|i| if i == 4 { "unknown" } else { `${i}` }), 0..20]))',
            "unknown",
        ),
        ('ols("y ~ x", t).params', "not a fit"),
        ('ols("y ~ x", t).summary()', "not a fit"),
        ('fit("y ~ x").params["w"]', "the names are"),
        ('fit("y ~ x").conf_int()[0]', "could be a row"),
        ('fit("y ~ x").conf_int(0.95)', "alpha = 0.05"),
        ('fit("y ~ x").params - fit("y ~ w").params', "different terms"),
        ("ols(\"y ~ I(x == Q('x')) + x\", t)", "in every row"),
        ('anova_lm(fit("y ~ x"), fit("y ~ x + z"))', "same rows"),
        ('anova_lm(fit("y ~ x", t[:50]), fit("y ~ x + w", t[50:100]))', "same rows"),
        ('anova_lm(fit("y ~ x"), fit("y ~ w + a"))', "not nested"),
        ('anova_lm(fit("y ~ x + w"), fit("y ~ x"))', "smaller model first"),
        ('anova_lm(ols("y ~ x", t).fit(cov_type = "HC3"))', "equal variances"),
        ('t["one"] = arange(240) == 3; ols("y ~ one", t).fit(cov_type = "HC3")', "divides by zero"),
        ('glm("k ~ x", t, "binomial")', "0 or 1"),
        ('glm("y ~ x", t, "gamma")', "is positive"),
        ('glm("yes ~ y", t, "binomial").fit()', "leave out the term that separates"),
        ('glm("y ~ x", t, "gaussian")', "use ols"),
    ],
)
def test_errors(lectern, t, code, words):
    setup = 'let t = read_csv("t.csv"); fn fit(formula, data = t) { ols(formula, data).fit() }'
    assert words in lectern.error(f"{setup}\n{code}").replace(code, "")


def test_no_jumble_of_tokens_is_a_fault(lectern, t):
    words = "x w a d k flag y + + - * : / ** ~ ( ( ) ) , 0 1 2 1e308 . C( I( bs( poly( Q( log( offset( center( df= Sum 'p' [ ] == ! ` é".split()  # noqa: SIM905
    rng = random.Random(0)
    formulas = ["y ~ " + " ".join(rng.choices(words, k=rng.randint(1, 7))) for _ in range(4000)]
    formulas += [
        "y ~ " + "(" * 5000,
        "y ~ I(" + "-" * 5000,
        "y ~ I(" + "x+" * 5000,
        "y ~ " + "*".join(f"I(x+{i})" for i in range(40)),
    ]
    code = f"""let t = t[:40]; {json.dumps(formulas, ensure_ascii=False)}.filter(|formula| {{
        try {{ ols(formula, t).fit().predict(t); return true; }} catch {{ return false; }} }}).len()"""
    assert values(lectern, [code])[0] > 50
