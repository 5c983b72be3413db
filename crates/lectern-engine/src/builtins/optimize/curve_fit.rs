use lectern_math::optimize::{Bounds, Curve, CurveFit};
use lectern_math::{Array, Operand};
use ndarray::ArrayViewMut2;

use super::{Numbers, numbers, vector};
use crate::builtins::Call;
use crate::runtime::Referent;
use crate::value::{FromValue, Function, IntoValue, as_object};
use crate::{Error, Result, Value, bail};

const FORM: &str = "it takes x and then each parameter, as in |x, a, b| a * exp(b * x)";

pub(super) fn curve_fit(call: &mut Call) -> Result<Value> {
    let (function, Numbers(y), p0) = (call.get::<Function>("f")?, call.get("ydata")?, numbers(call, "p0")?);
    let needed = Referent::required(&function.0).map(|arguments| arguments.saturating_sub(1));
    let most = call.given("f").and_then(Referent::routine).map(|callable| callable.routine.parameters.len());
    let count = match (p0.as_ref().map(Vec::len), needed) {
        (Some(given), Some(needed)) if given < needed || most.is_some_and(|most| given >= most) => {
            let error = Error::new(format!("p0 has {given} values, but after x the function takes {needed}"));
            return Err(call.blame("f", error.hint(FORM)));
        }
        (Some(count), _) | (None, Some(count @ 1..)) => count,
        (None, _) => return Err(call.blame("f", Error::new("the function names no parameters to fit").hint(FORM))),
    };
    let bounds = match call.get("bounds")? {
        Some(sides) => bounds(sides, count).map_err(|error| call.blame("bounds", error))?,
        None => Bounds::none(count),
    };
    let fit = CurveFit {
        sigma: numbers(call, "sigma")?.map(|sigma| one_for_each(sigma, y.len())),
        absolute_sigma: call.get("absolute_sigma")?,
        max_evaluations: call.get("maxfev")?,
    };
    // A table keeps its names, so that the function can ask for its columns.
    let is_table = call.given("xdata").and_then(as_object).is_some_and(|object| object.kind() == "table");
    let x = if is_table { call.get("xdata")? } else { call.get::<Array>("xdata")?.into_value() };
    let mut curve = ScriptCurve { function, jacobian: call.get("jac")?, x, points: y.len() };
    let fitted = fit.fit(&mut curve, &y, &p0.unwrap_or_else(|| bounds.inner_point()), &bounds)?;
    Ok((vector(&fitted.parameters), fitted.covariance).into_value())
}

fn one_for_each(values: Vec<f64>, count: usize) -> Vec<f64> {
    if let [only] = values[..] { vec![only; count] } else { values }
}

fn bounds(sides: Vec<Numbers>, count: usize) -> Result<Bounds> {
    let sides: Vec<_> = sides.into_iter().map(|side| one_for_each(side.0, count)).collect();
    match <[_; 2]>::try_from(sides) {
        Ok([a, b]) if count == 2 && a.len() == 2 && b.len() == 2 && is_ambiguous(&a, &b) => {
            bail!("these bounds hold a parameter still, unless they are meant as a pair for each parameter";
                "curve_fit takes all the lower bounds first, so for pairs write bounds = [{:?}, {:?}]; \
                 to hold a parameter still, write its value into the function", [a[0], b[0]], [a[1], b[1]])
        }
        Ok([lower, upper]) if lower.len() == count && upper.len() == count => Ok(Bounds::new(lower, upper)?),
        _ => bail!("curve_fit's bounds are [lower, upper], each a number or a list of {count}";
            "unlike minimize, it takes all the lower bounds first: bounds = [0, inf] keeps every parameter positive"),
    }
}

/// `[[0, 1], [0, 5]]` is far likelier to be in the form that `minimize` takes.
fn is_ambiguous(a: &[f64], b: &[f64]) -> bool {
    a[0] < a[1] && b[0] < b[1] && (a[0] == b[0] || a[1] == b[1])
}

struct ScriptCurve {
    function: Function,
    jacobian: Option<Function>,
    x: Value,
    points: usize,
}

impl ScriptCurve {
    fn call(&self, function: &Function, parameters: &[f64]) -> Result<Value> {
        function.call([self.x.clone()].into_iter().chain(parameters.iter().map(|&parameter| parameter.into())))
    }

    fn write_jacobian(&self, function: &Function, parameters: &[f64], mut out: ArrayViewMut2<f64>) -> Result<()> {
        let result =
            Operand::from_value(self.call(function, parameters)?).map_err(|error| error.context("jac's result"))?;
        let result = result.into_array().into_numbers()?;
        if result.as_matrix()?.dim() != out.dim() {
            bail!("jac gives shape {:?}, not {:?}", result.shape(), out.shape();
                "it has a column for each parameter: column_stack([by_a, by_b])");
        }
        out.assign(&result.as_matrix()?);
        Ok(())
    }
}

impl Curve for ScriptCurve {
    fn values(&mut self, parameters: &[f64]) -> lectern_host::Result<Vec<f64>> {
        let read = |result| Numbers::from_value(result).map_err(|error| error.context("the function's result"));
        let Numbers(values) = self.call(&self.function, parameters).and_then(read).map_err(Error::into_host)?;
        Ok(one_for_each(values, self.points))
    }

    fn jacobian(&mut self, parameters: &[f64], out: ArrayViewMut2<f64>) -> lectern_host::Result<bool> {
        let Some(function) = &self.jacobian else { return Ok(false) };
        self.write_jacobian(function, parameters, out).map(|()| true).map_err(Error::into_host)
    }
}
