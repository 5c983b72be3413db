"""The distributions and tests of `stats::`, against SciPy and against exact arithmetic."""

import json
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest
from peers import assert_same, in_lectern, in_python
from scipy import stats


def spelt(values):
    return json.dumps(np.asarray(values, dtype=float).tolist()).replace("Infinity", "inf").replace("NaN", "nan")


def numbers(lectern, expressions):
    """Each vector, with its infinities, which JSON would lose."""
    lines = in_lectern(lectern, [f"tolist({code}).map(|x| to_string(x))" for code in expressions])
    return [np.array(line, dtype=float) for line in lines]


def agree(lectern, cases, rtol):
    for (code, wanted), got in zip(cases, numbers(lectern, [code for code, _ in cases]), strict=True):
        atol = 1e-14 if ".log" in code else 1e-305
        np.testing.assert_allclose(got, np.array(wanted, dtype=float), rtol=rtol, atol=atol, err_msg=code)


def generated(count):
    random = np.random.default_rng(0)

    def size(low, high):
        return float(10 ** random.uniform(low, high))

    for _ in range(count):
        yield "norm", (float(random.normal()), size(-2, 2))
        yield "t", (size(-0.3, 7),)
        yield "f", (size(0, 3), size(0, 5))
        yield "chi2", (size(-0.3, 5),)
        yield "binom", (int(size(0.5, 6)), float(random.uniform(0.01, 0.99)))
        yield "poisson", (size(-2, 5),)


def test_generated_distributions_agree_with_scipy(lectern):
    cases, chances = [], np.array([1e-12, 1e-5, 0.013, 0.31, 0.52, 0.9, 0.9991])
    for name, parameters in generated(25):
        peer, own = getattr(stats, name)(*parameters), f"stats::{name}({', '.join(map(repr, parameters))})"
        points = np.concatenate([peer.ppf(chances), peer.isf(chances)])
        density = "pmf" if name in ("binom", "poisson") else "pdf"
        cases += [(f"{own}.{f}({spelt(points)})", getattr(peer, f)(points)) for f in (density, "cdf", "sf")]
        cases += [(f"{own}.ppf({spelt(chances)})", peer.ppf(chances))]
        cases += [(f"{own}.isf({spelt(chances[1:])})", peer.isf(chances[1:]))]
        cases += [(f"[{own}.mean(), {own}.var(), {own}.std()]", [peer.mean(), peer.var(), peer.std()])]
    agree(lectern, cases, rtol=2e-9)


def binomial_terms(n, p):
    return [math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(n + 1)]


def poisson_terms(mean, count):
    terms = [(-Decimal(mean)).exp()]
    for k in range(1, count):
        terms.append(terms[-1] * Decimal(mean) / k)
    return terms


def t_tail(df, x):
    """For even degrees of freedom, the tail is a finite sum."""
    x, total, term = Decimal(x), 0, Decimal(1)
    for j in range(df // 2):
        total, term = total + term, term * (2 * j + 1) / (2 * j + 2) * df / (df + x * x)
    return (1 - x / (df + x * x).sqrt() * total) / 2


def normal_tail(x):
    """Laplace's continued fraction."""
    fraction = x = Decimal(x)
    for k in range(3000, 0, -1):
        fraction = x + k / fraction
    return (-x * x / 2).exp() / Decimal(math.tau).sqrt() / fraction


def test_the_far_tails_against_exact_arithmetic(lectern):
    cases = []

    def discrete(own, terms, counts):
        cases.append((f"{own}.pmf({counts})", [terms[k] for k in counts]))
        cases.append((f"{own}.cdf({counts})", [sum(terms[: k + 1]) for k in counts]))
        cases.append((f"{own}.sf({counts})", [sum(terms[k + 1 :]) for k in counts]))

    def continuous(own, points, tail):
        tails = [float(tail(x)) for x in points]
        cases.extend([(f"{own}.sf({points})", tails), (f"{own}.isf({tails})", points)])

    with localcontext(prec=400):
        discrete("stats::binom(600, 0.375)", binomial_terms(600, Fraction(3, 8)), [0, 1, 40, 225, 300, 599, 600])
        discrete("stats::binom(30, 1e-9)", binomial_terms(30, Fraction(1e-9)), [0, 1, 2, 17, 29])
        discrete("stats::poisson(600)", poisson_terms(600, 2500), [0, 3, 300, 599, 600, 900, 1600])
        discrete("stats::poisson(0.001)", poisson_terms(0.001, 200), [0, 1, 5, 60])
        continuous("stats::norm()", [1, 3, 8.5, 20, 37], normal_tail)
        for df, points in [(2, [0.1, 7, 1e9, 1e140]), (6, [1, 40, 1e40]), (200, [2, 15, 300]), (5000, [0.5, 6, 39])]:
            continuous(f"stats::t({df})", points, lambda x, df=df: t_tail(df, x))
        for df, points in [(2, [1, 50, 1300]), (10, [8, 90, 1400]), (1000, [1000, 1500, 3500])]:
            continuous(f"stats::chi2({df})", points, lambda x, df=df: sum(poisson_terms(x / 2, df // 2)))
        for a, b, points in [(1, 15, [1, 80, 1e18]), (4, 3, [2, 1e4, 1e90]), (40, 200, [1, 3, 100])]:

            def tail(x, a=a, b=b):
                return sum(binomial_terms(a + b - 1, a * Fraction(x) / (a * Fraction(x) + b))[:a])

            continuous(f"stats::f({2 * a}, {2 * b})", points, tail)
    cases += [
        ("stats::t(1).cdf([-1e300, -1e200])", [1e-300 / math.pi, 1e-200 / math.pi]),
        ("stats::t(1).ppf([1e-300, 0.5 + 2.0 ** -40])", [-1e300 / math.pi, math.pi * 2**-40]),
        ("stats::chi2(2).ppf([1e-300, 1e-20])", [2e-300, 2e-20]),
        ("stats::f(2, 8).cdf([1e-300, 1e-20])", [1e-300, 1e-20]),
        ("stats::norm().logpdf([1000])", [-500000 - math.log(math.tau) / 2]),
    ]
    agree(lectern, cases, rtol=1e-12)


def test_long_vectors_agree_with_scipy(lectern):
    """The normal distribution takes vector code, and repeated counts are worked out once."""
    x, k = np.append(np.linspace(-37, 37, 593), [math.inf, -math.inf, math.nan]), np.arange(-2, 70, 0.5).repeat(3)
    cases = [(f"stats::norm(1, 2).{f}({spelt(x)})", getattr(stats.norm(1, 2), f)(x)) for f in ("pdf", "cdf", "sf")]
    cases += [(f"stats::poisson(9, 1).{f}({spelt(k)})", getattr(stats.poisson(9, 1), f)(k)) for f in ("pmf", "sf")]
    agree(lectern, cases, rtol=1e-12)
    z = np.linspace(2, 37, 36).tolist()
    with localcontext(prec=40):
        agree(lectern, [(f"stats::norm().sf({z})", [normal_tail(point) for point in z])], rtol=1e-15)


def test_huge_parameters(lectern):
    z, cases = np.array([-4, -1, 0, 1e-4, 0.5, 4]), []
    for mean in (9e7, 2e8, 1e12):
        counts, n = np.round(mean + z * math.sqrt(mean)), int(4 * mean)
        cases += [(f"stats::poisson({mean}).cdf({spelt(counts)})", stats.poisson.cdf(counts, mean))]
        cases += [(f"stats::binom({n}, 0.25).sf({spelt(counts)})", stats.binom.sf(counts, n, 0.25))]
    cases += [(f"stats::t({df}).sf({spelt(5 * z)})", stats.norm.sf(5 * z)) for df in ("1e16", "1e24", "inf")]
    cases += [("stats::f(3, 1e18).sf([0.5, 30])", stats.chi2.sf([1.5, 90], 3))]
    agree(lectern, cases, rtol=1e-9)


def test_the_edges_are_scipys(lectern):
    points, cases = [-math.inf, -1, 0, 0.5, 1, 4, 5, math.nan], []
    for own in "norm() t(3) f(1,4) f(2,4) f(5,4) chi2(1) chi2(2) chi2(3,1,2) binom(4,0.5) binom(4,0) binom(4,1) poisson(0) poisson(2,1)".split():  # noqa: SIM905
        peer = eval(f"stats.{own}")
        density = "pmf" if hasattr(peer.dist, "pmf") else "pdf"
        for method in (density, "log" + density, "cdf", "sf"):
            if (own, method) not in [("f(1,4)", "pdf"), ("f(1,4)", "logpdf")]:
                cases.append((f"stats::{own}.{method}({spelt(points)})", getattr(peer, method)(points)))
        cases += [(f"stats::{own}.cdf([inf])", [1]), (f"stats::{own}.ppf([0, 1, nan])", peer.ppf([0, 1, math.nan]))]
    cases += [("stats::binom(4, 0.5).ppf(array([1, 5, 11, 15]) / 16)", [0, 1, 2, 3])]
    cases += [("stats::poisson(7).ppf(stats::poisson(7).cdf(0..30))", range(30))]
    cases += [("stats::poisson(7).isf(stats::poisson(7).sf(0..200))", range(200))]
    agree(lectern, cases, rtol=1e-13)


def same_as_scipy(lectern, snippets, **names):
    """`stats::` is read as SciPy's module on the Python side."""
    for snippet, got in zip(snippets, in_lectern(lectern, snippets), strict=True):
        assert_same(got, in_python(snippet.replace("stats::", "stats."), stats=stats, **names), 1e-10, snippet)


def test_parameters_broadcast_and_may_follow_the_point(lectern):
    same_as_scipy(
        lectern,
        [
            "stats::norm([[0, 1, 2]], [[1], [3]]).pdf([[1, 2, 3]])",
            "stats::t([1, 5, 30]).ppf(0.975)",
            "stats::chi2(3).sf([[1, 2], [3, 4]])",
            "stats::t.ppf(0.975, 10)",
            "stats::t.sf(2, df = 10, scale = 2)",
            "stats::norm.cdf(1.96)",
            "stats::binom.pmf(3, 10, p = 0.5)",
            "stats::t.interval(0.9, 4, loc = 3, scale = 2)",
            "stats::f.mean(3, 9)",
            "let z = array([0, 3, 1]); z[stats::norm.sf(z) < 0.05]",
        ],
    )


def test_draws_are_scipys(lectern):
    each = ["norm(1, 2)", "t(3)", "f(3, 7)", "chi2(4, 1, 2)", "binom(200, 0.4)", "poisson(30)", "poisson([1, 20, 3])"]
    forms = ["rvs()", "rvs(3)", "rvs(size = [2, 3], random_state = 5)"]
    snippets = [f"stats::{own}.{form}" for own in each for form in forms]
    same_as_scipy(lectern, [*snippets, "stats::norm.rvs(1, 2, 4)", "stats::t.rvs(5, size = 2)"])
    assert lectern.value("type_of(stats::poisson(3).rvs())") == "i64"


@pytest.mark.parametrize("alternative", ["two-sided", "less", "greater"])
def test_the_tests_are_scipys(lectern, alternative):
    data = "let a = randn(12); let b = 0.5 * a + randn(12) + 1; let c = 3 * randn(7)"
    calls = [
        "ttest_1samp(a, 0.2",
        "ttest_ind(a, c",
        "ttest_ind(a, c, equal_var = false",
        "ttest_rel(a, b",
        "pearsonr(a, b",
    ]
    end = "low" if alternative == "greater" else "high"
    parts = ["r.statistic", "r.pvalue", "r[1]", f"r.confidence_interval(0.9).{end}"]
    start = [f'{data}; let r = stats::{call}, alternative = "{alternative}")' for call in calls]
    same_as_scipy(
        lectern, [f"{code}; [{', '.join(parts)}]" for code in start] + [f"{code}; r.df" for code in start[:4]]
    )


def test_tests_keep_their_digits_in_any_units(lectern):
    setup = "let a = array([1, 2, 4, 7, 9]); let b = array([2, 1, 9, 12, 13]);"
    for test in ("ttest_ind", "ttest_rel", "pearsonr"):
        moved = [
            f"stats::{test}({change.format('a')}, {change.format('b')}).pvalue"
            for change in ("{} + 1e15", "{} * 1e200", "{} * 1e-200")
        ]
        wanted = getattr(stats, test)([1, 2, 4, 7, 9], [2, 1, 9, 12, 13]).pvalue
        assert lectern.value(f"[{', '.join(moved)}]", setup) == pytest.approx([wanted] * 3, rel=1e-12)


def test_missing_values_are_left_out_only_when_asked(lectern):
    code = 'stats::ttest_rel([1, 2, nan, 5, 7], [2, 2, 4, nan, 9], nan_policy = "omit").pvalue'
    assert lectern.value(code) == pytest.approx(stats.ttest_rel([1, 2, 7], [2, 2, 9]).pvalue)
    assert "missing value, at position 2" in lectern.error("stats::ttest_ind([1, 2, nan], [1, 5])")


@pytest.mark.parametrize("method", ["BCa", "percentile", "basic"])
def test_the_bootstrap_is_scipys(lectern, method):
    class Stats:
        @staticmethod
        def bootstrap(*arguments, **named):
            return stats.bootstrap(*arguments, **named, batch=1, vectorized=False)

    for arguments in [
        "[a], mean",
        "[a], median, confidence_level = 0.8, random_state = 3",
        "[a, b[:9]], |x, y| mean(x) - std(y)",
        "[a, b], |x, y| corrcoef(x, y)[0, 1], paired = true",
    ]:
        snippet = (
            f'let a = exp(randn(15)); let b = a + randn(15); let r = stats::bootstrap({arguments}, n_resamples = 200, method = "{method}"); '
            "[r.confidence_interval.low, r.confidence_interval.high, r.standard_error, r.bootstrap_distribution]"
        )
        assert_same(
            in_lectern(lectern, [snippet])[0], in_python(snippet.replace("::", "."), stats=Stats), 1e-9, snippet
        )


def test_the_bootstrap_takes_a_tables_rows_and_a_vector_of_statistics(lectern):
    setup = """seed(0); let x = randn(20); let y = x + randn(20); let t = table(["x", "y"], [x, y]);
        let whole = stats::bootstrap(t, |t| ols("y ~ x", t).fit().params, n_resamples = 50, random_state = 1);
        let slope = stats::bootstrap([x, y], |x, y| polyfit(x, y, 1)[0], paired = true, n_resamples = 50, random_state = 1);"""
    whole, slope = lectern.value("[whole.confidence_interval, slope.confidence_interval]", setup)
    assert [whole["low"][1], whole["high"][1]] == pytest.approx([slope["low"], slope["high"]])


def test_a_script_may_have_its_own_stats(lectern):
    (lectern.folder / "mine.rhai").write_text("fn norm(x) { x + 1 }")
    assert lectern.value("[stats::norm(1), f()]", 'fn f() { stats::norm(2) } import "mine" as stats;') == [2, 3]
    assert "the imported file offers no `t`" in lectern.error('import "mine" as stats; stats::t(3)')
    assert lectern.value("[arange(6)[stats::2], stats::norm().cdf(0)]", "let stats = 1;") == [[1, 3, 5], 0.5]
    assert lectern.value("test([1, 2, 4], 0).df", "let test = stats::ttest_1samp;") == 2


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("stats::chi2(1e-20)", "from 0.001"),
        ("stats::norm(0, -1)", "scale must be positive"),
        ("stats::binom(2.5, 0.5)", "n must be a whole number"),
        ("stats::t.cdf(1)", "needs the argument `df`"),
        ("stats::t(3).cdf(1, 2)", "has its parameters already"),
        ("stats::norm().ppf(97.5)", "for 95%, write 0.95"),
        ("stats::poisson(3).pdf(1)", "use `pmf`"),
        ("stats::norm([1, 2]).rvs(3)", "leave size out"),
        ("stats::chi(3)", "chi2"),
        ("stats::ttest_rel([1, 2, 3], [1, 2])", "not pairs"),
        ("stats::ttest_1samp([2, 2, 2], 1)", "do not vary"),
        ('stats::pearsonr([1, 2, 3], [1, 3, 2], alternative = "more")', '"greater"'),
        ('stats::bootstrap([1, 2, 3], |x| throw "mine")', "mine"),
        ("stats::bootstrap([1, nan, 3], mean)", "dropna"),
    ],
)
def test_errors(lectern, code, words):
    assert words in lectern.error(code)
