//! Distributions as a script's values: with their parameters, as `stats::t(5)`, or without, as `stats::t`.

use std::rc::Rc;

use lectern_math::Operand;
use lectern_math::stats::{Distribution, Family, Measure};

use crate::builtins::arrays::{OneOrMore, cell_by_cell};
use crate::builtins::datasets::drawing;
use crate::builtins::{self, Arguments, Call};
use crate::error::Blame;
use crate::value::{FromValue, IntoValue, Object, downcast, expected, object};
use crate::{Error, Result, Value, bail};

const MODULE: &str = "stats::";

impl Object for Distribution {
    fn kind(&self) -> &'static str {
        "distribution"
    }

    fn text(&self) -> String {
        format!("{MODULE}{self}")
    }
}

impl Object for Family {
    fn kind(&self) -> &'static str {
        "family of distributions"
    }

    fn text(&self) -> String {
        format!("{MODULE}{}", self.name())
    }
}

fn family(function: &str) -> Option<Family> {
    Family::ALL.into_iter().find(|family| function.strip_prefix(MODULE) == Some(family.name()))
}

/// What a distribution's name means when it is not called.
pub(crate) fn unfrozen(function: &str) -> Option<Value> {
    family(function).map(object)
}

pub(super) fn is_distribution(value: &Value) -> bool {
    downcast::<Distribution>(value).is_some() || downcast::<Family>(value).is_some()
}

pub(super) fn freeze(call: &mut Call) -> Result<Value> {
    let family = family(call.name()).expect("it is declared by its name");
    let parameter = |&name: &&str| {
        let values = call.get::<Operand>(name)?;
        family.check(name, &values).map_err(|error| call.blame(name, error)).map(|()| values)
    };
    let parameters = family.parameters().iter().map(parameter).collect::<Result<Vec<_>>>()?;
    Ok(object(Distribution::new(family, &parameters)?))
}

/// The call's distribution. If that lacks its parameters, they are `positional` and the call's options.
fn distribution(call: &Call, positional: Vec<Value>) -> Result<Rc<Distribution>> {
    let (given, mut arguments) =
        (call.get("distribution")?, Arguments { positional: positional.into(), named: call.options() });
    if let Some(family) = downcast::<Family>(&given) {
        let frozen = Call::run(call.session, &builtins::named(&family.text())[0], &mut arguments);
        // Positions among the parameters are not those of this call.
        let frozen = frozen.map_err(|error| {
            error.edit(|failure| _ = failure.blame.take_if(|blame| matches!(blame, Blame::Position(_))))
        })?;
        return Ok(downcast(&frozen).expect("it makes one"));
    }
    let Some(frozen) = downcast::<Distribution>(&given) else {
        let hint = format!("write stats::norm(0, 1).{}(…)", call.name());
        return Err(call.blame("distribution", expected("a distribution", &given).hint(hint)));
    };
    if arguments.count() > 0 {
        bail!("`{}` has too many arguments: {} has its parameters already", call.name(), frozen.text();
            "put several values in a list, as in [1, 2]");
    }
    Ok(frozen)
}

/// `measure` at the argument `point`.
pub(super) fn measure(call: &mut Call, measure: Measure, point: &str) -> Result<Value> {
    let parameters = call.rest()?;
    let distribution = distribution(call, parameters)?;
    let (name, is_discrete) = (call.name(), distribution.family().is_discrete());
    let [own, other] = if is_discrete { ["pmf", "pdf"] } else { ["pdf", "pmf"] };
    if matches!(measure, Measure::Density | Measure::LnDensity) && !name.ends_with(own) {
        let kind = if is_discrete { "counts" } else { "continuous values" };
        let error = Error::new(format!("{} is of {kind}, so it has no `{name}`", distribution.text()));
        return Err(error.hint(format!("use `{}`", name.replace(other, own))).blame(Blame::Callee));
    }
    cell_by_cell([call.take(point)?], |[at]| distribution.measure(measure, &at))
        .map_err(|error| call.blame(point, error))
}

pub(super) fn moment(call: &mut Call, measure: Measure) -> Result<Value> {
    let parameters = call.rest()?;
    Ok(distribution(call, parameters)?.measure(measure, &0.0.into())?.into_value())
}

pub(super) fn interval(call: &mut Call) -> Result<Value> {
    let (parameters, confidence) = (call.rest()?, call.get::<f64>("confidence")?);
    let distribution = distribution(call, parameters)?;
    lectern_math::stats::check_level(confidence)
        .map_err(|error| call.blame("confidence", error.hint("for 95%, write 0.95")))?;
    let tail = Operand::from((1.0 - confidence) / 2.0);
    Ok((distribution.measure(Measure::Ppf, &tail)?, distribution.measure(Measure::Isf, &tail)?).into_value())
}

pub(super) fn draw(call: &mut Call) -> Result<Value> {
    let (mut parameters, mut size) = (call.rest::<Value>()?, call.get::<Option<OneOrMore<usize>>>("size")?);
    // As in SciPy, the size may follow the last parameter.
    let takes = downcast::<Family>(&call.get("distribution")?).map_or(0, |family| family.parameters().len());
    if size.is_none() && parameters.len() == takes + 1 {
        size = Option::from_value(parameters.remove(takes)).map_err(|error| error.context("rvs's `size`"))?;
    }
    let distribution = distribution(call, parameters)?;
    Ok(match drawing(call, |random| distribution.draw(size.as_ref().map(|size| &size.0[..]), random))? {
        Operand::Number(count) if distribution.family().is_discrete() && count.fract() == 0.0 => (count as i64).into(),
        drawn => drawn.into_value(),
    })
}
