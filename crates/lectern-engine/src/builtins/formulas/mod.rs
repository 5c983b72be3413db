//! Models written as formulas, with statsmodels' names.

mod labelled;
mod objects;
mod prediction;

use std::rc::Rc;

use lectern_math::solvers::glm::Family;
use lectern_math::stats::{Assumptions, Covariance};
use lectern_table::formula::{self, Fit, Model, Sums};
use ndarray::{Axis, stack};

use super::distributions::choice;
use super::models::diagnostics::numbered_figure;
use super::{Builtin, Call, Group, charts};
use crate::value::{FromValue, IntoValue, downcast, expected, object};
use crate::{Error, Result, Value, bail};
use labelled::Labelled;
pub(super) use labelled::{keeping_labels, labelled_row};
use objects::{Data, is_formula, located};
use prediction::{has_intervals, is_prediction};

/// An example that has the table `t`, and `m`, a fit to it.
macro_rules! on_fit {
    ($code:literal) => {
        on_table!("let m = ols(\"y ~ x + g\", t).fit();\n", $code)
    };
}

macro_rules! on_table {
    ($($code:literal),+) => {
        concat!(
            "let t = table([\"x\", \"g\", \"y\"], [1..7, [\"a\", \"b\", \"a\", \"b\", \"a\", \"b\"], [2, 6, 5, 8, 9, 13]]);\n",
            $($code),+
        )
    };
}

pub(in crate::builtins) const FORMULAS: Group = Group {
    title: "Formulas",
    builtins: &[
        Builtin::new(
            "ols(formula, data)",
            "A least-squares model of a table's columns, ready to `fit()`. In \"y ~ a + b\", `a:b` is an interaction, `a * b` \
             is both and their interaction, `0 +` removes the intercept, `C(x)` makes categories, as text is already, and \
             `I(x ** 2)` does arithmetic. `log`, `poly`, `bs` and `Q('a name')` work too. Rows with a missing value are left out.",
            on_table!("ols(\"y ~ x * g\", t).fit().params"),
            |call| model(call, None),
        ),
        Builtin::new(
            "glm(formula, data, family, link = ())",
            "A generalised linear model, ready to `fit()`. `family` is \"binomial\", for 0 or 1 or for \
             \"successes + failures ~ x\"; \"poisson\"; or \"gamma\", whose `link` is \"inverse\" or \"log\". A term \
             `offset(log(n))` has a coefficient of one.",
            on_table!("exp(glm(\"y ~ x + g\", t, \"poisson\").fit().params)"),
            |call| model(call, Some(family(call)?)),
        ),
        Builtin::new(
            "fit(formula_model, *, cov_type = \"nonrobust\", use_t = (), scale = ())",
            "Fits an `ols` or `glm`. The result has `params`, `bse`, `tvalues` and `pvalues` by term; `rsquared`, `aic`, `bic`, \
             `deviance`, `nobs`, `resid`, `fittedvalues` and more. `cov_type`, from \"HC0\" to \"HC3\", allows for unequal \
             variances, with normal tests unless `use_t`. `scale = \"X2\"` estimates the dispersion of counts.",
            on_table!("ols(\"y ~ x\", t).fit(cov_type = \"HC3\").bse"),
            fit,
        )
        .on(is_formula),
        Builtin::new(
            "summary(results)",
            "The table of a formula's fit. It says how many rows were left out.",
            on_fit!("m.summary()"),
            |call| Ok(object(results(call)?.summary.clone())),
        )
        .on(is_formula),
        Builtin::new(
            "conf_int(results, alpha = 0.05, obs = false)",
            "Confidence intervals, by term: `[\"x\"]` is one term's, and `.low` and `.high` are the ends of all. For what \
             `get_prediction` gives, a row for each prediction, and with `obs`, for a new observation.",
            on_fit!("m.conf_int(0.1)"),
            |call| {
                if is_prediction(&call.get("results")?) {
                    return prediction::conf_int(call);
                }
                let fit = results(call)?;
                if call.get("obs")? {
                    bail!("`obs` is for predictions"; "write m.get_prediction(t).conf_int(obs = true)");
                }
                let (coef, reach) = (&fit.summary.coef, &fit.summary.se * fit.regression.reach(level(call)?)?);
                Ok(object(Labelled::matrix(&fit.summary.names, &["low", "high"], stack![Axis(1), coef - &reach, coef + &reach])))
            },
        )
        .on(has_intervals),
        Builtin::new("cov_params(results)", "The coefficients' covariance, by term.", on_fit!("m.cov_params()"), |call| {
            let fit = results(call)?;
            Ok(object(Labelled::matrix(&fit.summary.names, &fit.summary.names, fit.regression.covariance()?)))
        })
        .on(is_formula),
        Builtin::new(
            "vif(results)",
            "Variance inflation factors: how many times the other columns multiply each coefficient's variance.",
            on_fit!("m.vif()"),
            |call| {
                let fit = results(call)?;
                let factors = fit.regression.inflation()?;
                Ok(object(Labelled::vector(&fit.summary.names[1..], factors)))
            },
        )
        .on(is_formula),
        Builtin::new(
            "predict(results, exog = ())",
            "The mean at each row of a table, or of a map of columns, with the levels and knots of the fit. A row with a \
             missing value gets `nan`, and a new level is an error.",
            on_fit!("m.predict(#{x: [2, 10], g: \"b\"})"),
            prediction::mean,
        )
        .on(is_formula),
        Builtin::new(
            "predict_interval(results, exog = (), level = 0.95, kind = \"mean\")",
            "`[low, high]` around a formula's predictions: for the true \"mean\", or for a new \"observation\".",
            on_fit!("m.predict_interval(t[:2], kind = \"observation\")"),
            prediction::interval,
        )
        .on(is_formula),
        Builtin::new(
            "get_prediction(results, exog = ())",
            "Predictions that have `predicted_mean`, `se_mean`, `conf_int()` and `summary_frame()`.",
            on_fit!("m.get_prediction(t[:2]).se_mean"),
            prediction::get,
        )
        .on(is_formula),
        Builtin::new(
            "summary_frame(prediction, alpha = 0.05)",
            "A table of predictions, with their standard errors and intervals.",
            on_fit!("m.get_prediction(t[:2]).summary_frame()"),
            prediction::summary_frame,
        )
        .on(is_prediction),
        Builtin::new(
            "leverage(results)",
            "How strongly each row of a formula's fit pulls it towards itself.",
            on_fit!("m.leverage()"),
            |call| Ok(results(call)?.regression.leverage()?.into_value()),
        )
        .on(is_formula),
        Builtin::new(
            "plot_diagnostics(results)",
            "Draws the residuals of a formula's fit, which for a `glm` are those of the deviance, against its predictions, \
             normal quantiles and leverage. Rows are numbered as in the table.",
            on_fit!("plot_diagnostics(m);"),
            |call| {
                let fit = results(call)?;
                let rows = fit.model.rows();
                charts::start_figure(call.session, numbered_figure(&fit.regression.diagnostics()?, &|row| rows[row])?);
                Ok(Value::UNIT)
            },
        )
        .on(is_formula),
        Builtin::new(
            "anova_lm(results, *larger, typ = 1)",
            "Tests each term of one fit: after those before it, or with `typ = 2` after all that do not contain it, or \
             with 3 after all others. Given several fits of the same rows, smallest first, it tests each against the one \
             before. A `glm` is tested by its deviance.",
            on_fit!("anova_lm(ols(\"y ~ x\", t).fit(), m)"),
            anova,
        ),
    ],
};

fn model(call: &Call, family: Option<Family>) -> Result<Value> {
    let is_text = call.given("formula").is_some_and(Value::is_string);
    let usage =
        || format!("write {}(\"y ~ x\", t); for arrays, use LinearRegression().fit(X, y).summary()", call.name());
    let text = call.get::<String>("formula").map_err(|error| error.maybe_hint((!is_text).then(usage)))?;
    Ok(object(Model::new(&text, &call.get::<Data>("data")?.0, family).map_err(|error| located(error, &text))?))
}

fn family(call: &Call) -> Result<Family> {
    let families: [(_, &[_]); 3] = [
        ("binomial", &[("logit", Family::Binomial)]),
        ("poisson", &[("log", Family::Poisson)]),
        ("gamma", &[("inverse", Family::GammaInverse), ("log", Family::Gamma)]),
    ];
    let is_normal = call.get::<String>("family").is_ok_and(|name| name.eq_ignore_ascii_case("gaussian"));
    let links =
        choice(call, "family", &families).map_err(|error| error.maybe_hint(is_normal.then(|| "use ols".to_owned())))?;
    if call.get::<Value>("link")?.is_unit() { Ok(links[0].1) } else { choice(call, "link", links) }
}

fn fit(call: &mut Call) -> Result<Value> {
    let given = call.get("formula_model")?;
    let Some(model) = downcast::<Model>(&given) else {
        bail!("this model is fitted already"; "to fit it in another way, write m.model.fit(cov_type = \"HC3\")");
    };
    let covariances = [
        ("nonrobust", Covariance::Classical),
        ("HC0", Covariance::HC0),
        ("HC1", Covariance::HC1),
        ("HC2", Covariance::HC2),
        ("HC3", Covariance::HC3),
    ];
    let is_quasi = !call.get::<Value>("scale")?.is_unit() && choice(call, "scale", &[("X2", true)])?;
    let (covariance, uses_t) = (choice(call, "cov_type", &covariances)?, call.get("use_t")?);
    Ok(object(model.fit(Assumptions { covariance, uses_t, is_quasi })?))
}

impl FromValue for Rc<Fit> {
    fn from_value(value: Value) -> Result<Self> {
        downcast(&value).ok_or_else(|| match downcast::<Model>(&value) {
            Some(_) => objects::unfitted(),
            None if value.is_array() => expected("a fit", &value).hint("give several without a list: anova_lm(a, b)"),
            None => expected("the fit of a formula", &value).hint("make one with ols(\"y ~ x\", t).fit()"),
        })
    }
}

fn results(call: &Call) -> Result<Rc<Fit>> {
    call.get("results")
}

/// From the argument `alpha`.
fn level(call: &Call) -> Result<f64> {
    match call.get::<f64>("alpha")? {
        alpha if alpha > 0.0 && alpha <= 0.5 => Ok(1.0 - alpha),
        alpha => {
            let error = Error::new(format!("alpha is the chance that an interval misses, from 0 to 0.5, not {alpha}"));
            Err(call.blame("alpha", error.hint("for 95%, write alpha = 0.05")))
        }
    }
}

fn anova(call: &mut Call) -> Result<Value> {
    let (first, larger, kind) = (results(call)?, call.rest::<Rc<Fit>>()?, call.get::<Value>("typ")?);
    let sums = match kind.to_string().as_str() {
        "1" | "I" => Sums::Sequential,
        "2" | "II" if larger.is_empty() => Sums::Hierarchical,
        "3" | "III" if larger.is_empty() => Sums::Marginal,
        _ => {
            return Err(
                call.blame("typ", expected(if larger.is_empty() { "1, 2 or 3" } else { "1 for several fits" }, &kind))
            );
        }
    };
    let all: Vec<&Fit> = [&first].into_iter().chain(&larger).map(Rc::as_ref).collect();
    Ok(if larger.is_empty() { first.anova(sums)? } else { formula::compare(&all)? }.into_value())
}
