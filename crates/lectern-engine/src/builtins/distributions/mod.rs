//! SciPy's distributions and tests, in the module `stats`.

mod bootstrap;
mod frozen;
mod hypothesis;
mod record;

use lectern_math::stats::Measure;

pub(crate) use frozen::unfrozen;
use frozen::{freeze, is_distribution, measure, moment};
use record::is_record;

use super::{Builtin, Call, Group};
use crate::value::expected;
use crate::{Result, Value};

pub(in crate::builtins) const DISTRIBUTIONS: Group = Group {
    title: "Distributions and tests",
    builtins: &[
        Builtin::new(
            "stats::norm(loc = 0, scale = 1)",
            "The normal distribution with mean `loc` and standard deviation `scale`. Parameters may be arrays, and may \
             follow a method's argument instead: `stats::norm.cdf(x, 10, 2)`.",
            "stats::norm(10, 2).cdf([8, 12])",
            freeze,
        ),
        Builtin::new(
            "stats::t(df, loc = 0, scale = 1)",
            "Student's t distribution with `df` degrees of freedom.",
            "let t = stats::t(5);\n[t.ppf(0.975), t.sf(40), t.pdf(1), t.rvs(random_state = 0)]",
            freeze,
        ),
        Builtin::new(
            "stats::f(dfn, dfd, loc = 0, scale = 1)",
            "The F distribution, with `dfn` degrees of freedom above and `dfd` below.",
            "let f = stats::f(2, 30);\n[f.ppf(0.95), f.sf(80), f.pdf(1), f.rvs(random_state = 0)]",
            freeze,
        ),
        Builtin::new(
            "stats::chi2(df, loc = 0, scale = 1)",
            "The χ² distribution with `df` degrees of freedom.",
            "let chi2 = stats::chi2(3);\n[chi2.ppf(0.95), chi2.sf(100), chi2.pdf(1), chi2.rvs(random_state = 0)]",
            freeze,
        ),
        Builtin::new(
            "stats::binom(n, p, loc = 0)",
            "The number of successes in `n` trials, each with chance `p`.",
            "let heads = stats::binom(10, 0.5);\n[heads.ppf(0.9), heads.sf(8), heads.pmf(5), heads.rvs(random_state = 0)]",
            freeze,
        ),
        Builtin::new(
            "stats::poisson(mu, loc = 0)",
            "The number of independent events, when `mu` are expected.",
            "let calls = stats::poisson(3);\n[calls.ppf(0.9), calls.sf(8), calls.pmf(2), calls.rvs(random_state = 0)]",
            freeze,
        ),
        Builtin::new(
            "pdf(distribution, x, *parameters, **named)",
            "A continuous distribution's density.",
            "stats::norm().pdf([0, 1])",
            |call| measure(call, Measure::Density, "x"),
        )
        .on(is_distribution),
        Builtin::new(
            "pmf(distribution, k, *parameters, **named)",
            "The chance of exactly the count `k`.",
            "stats::binom(4, 0.5).pmf([0, 1, 2])",
            |call| measure(call, Measure::Density, "k"),
        )
        .on(is_distribution),
        Builtin::new(
            "logpdf(distribution, x, *parameters, **named)",
            "The logarithm of `pdf`, even where that is too small to hold.",
            "stats::t(4).logpdf(1e200)",
            |call| measure(call, Measure::LnDensity, "x"),
        )
        .on(is_distribution),
        Builtin::new(
            "logpmf(distribution, k, *parameters, **named)",
            "The logarithm of `pmf`, even where that is too small to hold.",
            "stats::poisson(2).logpmf(500)",
            |call| measure(call, Measure::LnDensity, "k"),
        )
        .on(is_distribution),
        Builtin::new(
            "cdf(distribution, x, *parameters, **named)",
            "The chance of `x` or less.",
            "stats::chi2(3).cdf([1, 2])",
            |call| measure(call, Measure::Cdf, "x"),
        )
        .on(is_distribution),
        Builtin::new(
            "sf(distribution, x, *parameters, **named)",
            "The chance of more than `x`. Use it for a p-value: `1 - cdf(x)` loses the digits of a small one.",
            "2 * stats::t.sf(12.5, df = 30)",
            |call| measure(call, Measure::Sf, "x"),
        )
        .on(is_distribution),
        Builtin::new(
            "ppf(distribution, q, *parameters, **named)",
            "The quantile: the least value whose `cdf` reaches `q`.",
            "stats::f(3, 8).ppf([0.5, 0.95])",
            |call| measure(call, Measure::Ppf, "q"),
        )
        .on(is_distribution),
        Builtin::new(
            "isf(distribution, q, *parameters, **named)",
            "The least value that is exceeded with chance `q` at most.",
            "stats::poisson(3).isf(1e-20)",
            |call| measure(call, Measure::Isf, "q"),
        )
        .on(is_distribution),
        Builtin::new(
            "interval(distribution, confidence, *parameters, **named)",
            "`[low, high]`, which holds this share of the distribution and leaves equal tails.",
            "stats::t(9, loc = 5, scale = 0.3).interval(0.95)",
            frozen::interval,
        )
        .on(is_distribution),
        Builtin::new(
            "rvs(distribution, *parameters, size = (), random_state = (), **named)",
            "Random values: SciPy's very numbers, from `random_state` or else from the script's `seed`.",
            "stats::t(3).rvs(size = 4, random_state = 0)",
            frozen::draw,
        )
        .on(is_distribution),
        Builtin::new(
            "mean(distribution, *parameters, **named)",
            "A distribution's mean.",
            "stats::binom(10, 0.3).mean()",
            |call| moment(call, Measure::Mean),
        )
        .on(is_distribution),
        Builtin::new(
            "var(distribution, *parameters, **named)",
            "A distribution's variance.",
            "stats::chi2(4).var()",
            |call| moment(call, Measure::Variance),
        )
        .on(is_distribution),
        Builtin::new(
            "std(distribution, *parameters, **named)",
            "A distribution's standard deviation.",
            "stats::poisson(9).std()",
            |call| moment(call, Measure::Deviation),
        )
        .on(is_distribution),
        Builtin::new(
            "stats::ttest_1samp(a, popmean, *, alternative = \"two-sided\", nan_policy = \"raise\")",
            "Tests whether the mean of `a` is `popmean`. The result has `statistic`, `pvalue`, `df` and \
             `confidence_interval()`, and comes apart as `[statistic, pvalue]`. `alternative` may be \"less\" or \
             \"greater\". `nan_policy = \"omit\"` leaves out missing values.",
            "stats::ttest_1samp([5.1, 4.9, 5.6, 5.8, 6.0], 5)",
            hypothesis::one_sample,
        ),
        Builtin::new(
            "stats::ttest_ind(a, b, *, equal_var = true, alternative = \"two-sided\", nan_policy = \"raise\")",
            "Tests whether two separate groups have the same mean. `equal_var = false` gives Welch's test.",
            "stats::ttest_ind([5.1, 4.9, 5.6, 5.8], [6.3, 6.9, 5.9], equal_var = false).pvalue",
            hypothesis::independent,
        ),
        Builtin::new(
            "stats::ttest_rel(a, b, *, alternative = \"two-sided\", nan_policy = \"raise\")",
            "Tests whether the differences within pairs have mean zero.",
            "let [t, p] = stats::ttest_rel([12, 15, 9, 14], [10, 14, 9, 11]);\np",
            hypothesis::paired,
        ),
        Builtin::new(
            "stats::pearsonr(x, y, *, alternative = \"two-sided\", nan_policy = \"raise\")",
            "The correlation, as `statistic`, with the `pvalue` of a test against zero and `confidence_interval()`.",
            "stats::pearsonr([1, 2, 3, 4, 5], [2, 1, 4, 3, 7])",
            hypothesis::pearson,
        ),
        Builtin::new(
            "confidence_interval(result, confidence_level = 0.95)",
            "The `low` and `high` ends for a test's mean, difference of means or correlation.",
            "stats::ttest_1samp([5.1, 4.9, 5.6, 5.8, 6.0], 5).confidence_interval(0.9)",
            record::confidence_interval,
        )
        .on(is_record),
        Builtin::new(
            "stats::bootstrap(data, statistic, *, n_resamples = 9999, paired = false, confidence_level = 0.95, \
             alternative = \"two-sided\", method = \"BCa\", random_state = ())",
            "Resamples a vector, a table's rows, or each of a list of samples, and calls `statistic` with them. It may give \
             a vector. The result has `confidence_interval`, `standard_error` and `bootstrap_distribution`. `method` may be \
             \"percentile\" or \"basic\"; `paired` takes the same rows of every sample.",
            "stats::bootstrap([3.1, 4.7, 2.2, 9.5, 5.0, 3.8], mean, n_resamples = 200, random_state = 0).confidence_interval",
            bootstrap::run,
        ),
    ],
};

/// The meaning of the text in the argument `name`, in any letter case.
pub(in crate::builtins) fn choice<T: Copy>(call: &Call, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let given: Value = call.get(name)?;
    let text = given.as_immutable_string_ref().ok();
    let found = text.and_then(|text| choices.iter().find(|choice| choice.0.eq_ignore_ascii_case(&text)));
    found.map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| format!("{:?}", choice.0)).collect();
        call.blame(name, expected(&names.join(" or "), &given).context(format!("{}'s `{name}`", call.name())))
    })
}
