//! Formula models and their fits as a script's values.

use lectern_math::Array;
use lectern_syntax::Span;
use lectern_table::formula::{self, Fit, Model};
use lectern_table::{Column, Table};

use super::labelled::Labelled;
use crate::value::{FromValue, IntoValue, Map, Object, downcast, expected, object};
use crate::{Error, Location, Result, Source, Value, bail};

/// An error that underlines its part of the formula.
pub(super) fn located(formula::Error { cause, span }: formula::Error, formula: &str) -> Error {
    let place = |span: formula::Span| Location {
        source: Source::new("formula", formula),
        span: Span::new(span.start, span.end),
    };
    span.map(place).into_iter().fold(cause.into(), Error::at)
}

pub(super) fn is_formula(value: &Value) -> bool {
    downcast::<Fit>(value).is_some() || downcast::<Model>(value).is_some()
}

pub(super) fn unfitted() -> Error {
    Error::new("this model is not a fit").hint("`fit` gives a new value: write `let m = ols(\"y ~ x\", t).fit();`")
}

/// A table, or a map of columns in which a single value stands for every row.
pub(super) struct Data(pub Table);

impl FromValue for Data {
    fn from_value(value: Value) -> Result<Self> {
        if !value.is_map() {
            let hint = "a formula finds its columns by name: pass a table, or a map such as #{x: [1, 2]}";
            return Table::from_value(value.clone()).map(Self).map_err(|_| expected("a table", &value).hint(hint));
        }
        let column = |(name, value): (_, Value)| {
            let is_single = !value.is_array() && !value.is_variant();
            let column = Column::from_value(if is_single { vec![value].into() } else { value });
            Ok((format!("{name}"), column.map_err(|error| error.context(format!("column `{name}`")))?, is_single))
        };
        let columns = Map::from_value(value)?.into_iter().map(column).collect::<Result<Vec<_>>>()?;
        let rows = columns.iter().find(|column| !column.2).map_or(1, |column| column.1.values.len());
        let whole = |(name, column, is_single): (String, Column, bool)| {
            Ok((name, if is_single { column.take(&vec![0; rows])? } else { column }.values))
        };
        Ok(Self(Table::new(columns.into_iter().map(whole).collect::<Result<_>>()?)?))
    }
}

impl Object for Model {
    fn kind(&self) -> &'static str {
        "formula model"
    }

    fn text(&self) -> String {
        format!("{}\nnot fitted: call fit()", self.title())
    }

    fn properties(&self) -> Vec<String> {
        ["formula", "exog", "exog_names", "endog"].map(str::to_owned).into()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "formula" => self.formula.as_str().into(),
            "exog" => self.matrix()?.into_value(),
            "exog_names" => self.names().into_value(),
            "endog" => self.response().into_value(),
            _ if PROPERTIES.iter().any(|property| property.0 == name) => return Err(unfitted()),
            _ => return Ok(None),
        }))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Of {
    Both,
    Ols,
    Glm,
}

type Property = (&'static str, Of, fn(&Fit) -> Result<Value>);

fn by_term(fit: &Fit, values: &ndarray::Array1<f64>) -> Result<Value> {
    Ok(object(Labelled::vector(&fit.summary.names, values.clone())))
}

fn null_deviance(fit: &Fit) -> f64 {
    fit.summary.deviances.map_or(f64::NAN, |[_, null]| null)
}

const PROPERTIES: &[Property] = &[
    ("params", Of::Both, |fit| by_term(fit, &fit.summary.coef)),
    ("bse", Of::Both, |fit| by_term(fit, &fit.summary.se)),
    ("tvalues", Of::Both, |fit| by_term(fit, &fit.summary.t)),
    ("pvalues", Of::Both, |fit| by_term(fit, &fit.summary.p)),
    ("rsquared", Of::Ols, |fit| Ok(fit.summary.r2.into())),
    ("rsquared_adj", Of::Ols, |fit| Ok(fit.summary.adj_r2.into())),
    ("fvalue", Of::Ols, |fit| Ok(fit.summary.f.into())),
    ("f_pvalue", Of::Ols, |fit| Ok(fit.summary.f_p.into())),
    ("ssr", Of::Ols, |fit| Ok(fit.regression.deviance.into())),
    ("mse_resid", Of::Ols, |fit| Ok(fit.regression.scale().into())),
    ("llf", Of::Both, |fit| Ok(fit.log_likelihood.into())),
    ("aic", Of::Both, |fit| Ok(fit.aic.into())),
    ("bic", Of::Both, |fit| Ok(fit.bic.into())),
    ("deviance", Of::Both, |fit| Ok(fit.regression.deviance.into())),
    ("null_deviance", Of::Glm, |fit| Ok(null_deviance(fit).into())),
    ("pearson_chi2", Of::Glm, |fit| Ok(fit.regression.pearson_residuals()?.pow2().sum().into())),
    ("scale", Of::Both, |fit| Ok(fit.regression.scale().into())),
    ("nobs", Of::Both, |fit| Ok(fit.summary.n.into_value())),
    ("df_model", Of::Both, |fit| Ok(fit.summary.df_model.into_value())),
    ("df_resid", Of::Both, |fit| Ok(fit.summary.df_resid.into_value())),
    ("fittedvalues", Of::Both, |fit| Ok(fit.regression.fitted()?.into_value())),
    ("resid", Of::Both, |fit| Ok(fit.regression.residuals()?.into_value())),
    ("resid_response", Of::Glm, |fit| Ok(fit.regression.residuals()?.into_value())),
    ("resid_pearson", Of::Both, |fit| Ok(fit.regression.pearson_residuals()?.into_value())),
    ("resid_deviance", Of::Glm, |fit| Ok(fit.regression.deviance_residuals()?.into_value())),
    ("rows", Of::Both, |fit| Ok(Array::from_counts(fit.model.rows()).into_value())),
    ("model", Of::Both, |fit| Ok(object(fit.model.clone()))),
];

fn has(fit: &Fit, of: Of) -> bool {
    of == Of::Both || (of == Of::Glm) == fit.model.family().is_some()
}

impl Object for Fit {
    fn kind(&self) -> &'static str {
        "formula fit"
    }

    fn text(&self) -> String {
        self.summary.to_string()
    }

    fn html(&self) -> Option<String> {
        self.summary.html()
    }

    fn properties(&self) -> Vec<String> {
        PROPERTIES.iter().filter(|property| has(self, property.1)).map(|property| property.0.to_owned()).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        match PROPERTIES.iter().find(|property| property.0 == name) {
            Some(&(_, of, value)) if has(self, of) => value(self).map(Some),
            Some((_, Of::Ols, _)) => {
                bail!("a glm has no `{name}`"; "compare its `deviance` with `null_deviance`, or use `aic`")
            }
            Some(_) => bail!("only a glm has `{name}`"; "this fit has `resid`, `ssr` and `rsquared`"),
            None if ["coef_", "intercept_", "coef", "coefficients"].contains(&name) => {
                bail!("a formula's fit has no `{name}`"; "write `params`, or params[\"Intercept\"]")
            }
            None => Ok(None),
        }
    }
}
