use std::cell::RefCell;

use lectern_host::monitor;
use lectern_math::Operand;
use lectern_math::optimize::{self, Bounds, Loss, Method, Minimizer, Stop};

use super::outcome::Outcome;
use super::{Numbers, vector};
use crate::builtins::Call;
use crate::value::{FromValue, Function, IntoValue, Map, expected, object};
use crate::{Error, Result, Value, bail, suggest};

pub(super) fn minimize(call: &mut Call) -> Result<Value> {
    let mut loss = ScriptLoss {
        function: call.get("fun")?,
        gradient: call.get("jac")?,
        args: call.get::<Extra>("args")?.0,
        callback: call.get("callback")?,
        gradients: 0,
    };
    let (Numbers(x0), tol) = (call.get("x0")?, call.get("tol")?);
    let bounds = call.get::<Option<Bounds>>("bounds")?.unwrap_or_else(|| Bounds::none(x0.len()));
    let mut minimizer = Minimizer { method: call.get("method")?, gtol: tol, ..Minimizer::default() };
    for (name, value) in call.get::<Option<Map>>("options")?.unwrap_or_default() {
        set_option(&mut minimizer, &name, value)
            .map_err(|error| call.blame("options", error.context(format!("option `{name}`"))))?;
    }
    let minimum = minimizer.minimize(&mut loss, &x0, &bounds)?;
    let advice = match minimum.stop {
        Stop::Gradient | Stop::Settled => None,
        Stop::Iterations => Some("Allow more with options = #{maxiter: …}"),
        Stop::Stalled => Some(
            "It needs a function with no noise, jumps or NaN near its minimum, and does best with no kink such as abs has",
        ),
        Stop::WrongGradient => Some("check_grad(fun, jac, x0) measures the difference"),
        Stop::Unbounded => Some("Look at its sign, or give bounds"),
        Stop::Flat => Some("Start elsewhere, or add a penalty or bounds"),
    };
    if let Some(advice) = advice {
        monitor::warn(format!("minimize did not converge: {}. {advice}", minimum.stop));
    }
    let (x, value, gradients, loss) = (minimum.x.clone(), minimum.value, loss.gradients, RefCell::new(loss));
    let inverse_hessian = move || {
        // The function may read this very result's `hess_inv`.
        let Ok(mut loss) = loss.try_borrow_mut() else { bail!("hess_inv is needed to work out itself") };
        if (loss.evaluate(&x)? - value).abs() > 1e-12 * value.abs() {
            bail!("hess_inv is measured when it is first read, and the function has changed since minimize ran";
                "read it at once: let covariance = minimize(f, x0).hess_inv;");
        }
        Ok(optimize::inverse_hessian(&mut |x| loss.value(x), &x, &bounds)?.into_value())
    };
    Ok(object(Outcome::new(minimum, gradients, Box::new(inverse_hessian))))
}

pub(super) fn check_grad(call: &mut Call) -> Result<Value> {
    let (function, gradient) = (call.get("func")?, Gradient::Apart(call.get("grad")?));
    let mut loss = ScriptLoss { function, gradient, args: call.rest()?, callback: None, gradients: 0 };
    let Numbers(x0) = call.get("x0")?;
    let mut given = vec![0.0; x0.len()];
    loss.gradient(&x0, &mut given)?;
    Ok(optimize::check_grad(&mut |x| loss.value(x), &given, &x0, call.get("epsilon")?)?.into())
}

fn set_option(minimizer: &mut Minimizer, name: &str, value: Value) -> Result<()> {
    match name {
        "maxiter" => minimizer.max_iter = FromValue::from_value(value)?,
        "gtol" => minimizer.gtol = FromValue::from_value(value)?,
        "ftol" => minimizer.ftol = FromValue::from_value(value)?,
        _ => {
            return Err(
                Error::new("there is no such option").maybe_hint(suggest::choices(name, &["maxiter", "gtol", "ftol"]))
            );
        }
    }
    Ok(())
}

impl FromValue for Method {
    fn from_value(value: Value) -> Result<Self> {
        match String::from_value(value.clone())?.to_uppercase().as_str() {
            "BFGS" => Ok(Self::Bfgs),
            "L-BFGS-B" => Ok(Self::Lbfgsb),
            _ => Err(expected("\"BFGS\" or \"L-BFGS-B\"", &value).hint("leave it out, and one that suits is chosen")),
        }
    }
}

impl FromValue for Bounds {
    fn from_value(value: Value) -> Result<Self> {
        let repair = "give a pair for each parameter, as in bounds = [[0, 1], [0, inf]]";
        let (mut lower, mut upper) = (Vec::new(), Vec::new());
        for pair in Vec::<Vec<Option<f64>>>::from_value(value).map_err(|error| error.hint(repair))? {
            let [low, high] = pair[..] else { bail!("expected [low, high], not {} values", pair.len(); "{repair}") };
            lower.push(low.unwrap_or(f64::NEG_INFINITY));
            upper.push(high.unwrap_or(f64::INFINITY));
        }
        Ok(Self::new(lower, upper)?)
    }
}

/// The arguments that follow `x`: a list of them, or a single one.
struct Extra(Vec<Value>);

impl FromValue for Extra {
    fn from_value(value: Value) -> Result<Self> {
        Ok(Self(if value.is_array() {
            Vec::from_value(value)?
        } else {
            Vec::from_iter((!value.is_unit()).then_some(value))
        }))
    }
}

enum Gradient {
    None,
    Apart(Function),
    /// The function gives it beside its value. This is the last one, and where it was taken.
    Beside(Option<(Vec<f64>, Value)>),
}

impl FromValue for Gradient {
    fn from_value(value: Value) -> Result<Self> {
        Ok(match value.as_bool() {
            Ok(true) => Self::Beside(None),
            Ok(false) => Self::None,
            Err(_) => Option::from_value(value)?.map_or(Self::None, Self::Apart),
        })
    }
}

struct ScriptLoss {
    function: Function,
    gradient: Gradient,
    args: Vec<Value>,
    callback: Option<Function>,
    gradients: usize,
}

impl ScriptLoss {
    fn call(&self, function: &Function, x: &[f64]) -> Result<Value> {
        function.call([vector(x)].into_iter().chain(self.args.iter().cloned()))
    }

    fn evaluate(&mut self, x: &[f64]) -> Result<f64> {
        let mut result = self.call(&self.function, x)?;
        if let Gradient::Beside(last) = &mut self.gradient {
            let pair = result
                .as_array_ref()
                .ok()
                .filter(|pair| pair.len() == 2)
                .map(|pair| [pair[0].clone(), pair[1].clone()]);
            let [value, gradient] = pair.ok_or_else(|| {
                expected("[value, gradient]", &result).context("with jac = true, the function's result")
            })?;
            (result, *last) = (value, Some((x.to_vec(), gradient)));
        }
        let single = |operand: Operand| match operand {
            Operand::Number(number) => Some(number),
            Operand::Array(array) if array.size() == 1 && !array.is_mask() => array.to_vec().ok()?.pop(),
            _ => None,
        };
        Operand::from_value(result.clone()).ok().and_then(single).ok_or_else(|| {
            let repair = match &result {
                result if result.is_unit() => "its last line is its result, and has no `;`",
                result if result.is_array() => "if it gives [value, gradient], pass jac = true",
                _ => "add up the terms, as in sum(residuals ** 2)",
            };
            expected("one number", &result).context("the function's result").hint(repair)
        })
    }

    fn slopes(&mut self, x: &[f64]) -> Result<Vec<f64>> {
        let result = match &self.gradient {
            Gradient::Apart(function) => self.call(function, x)?,
            Gradient::Beside(Some((at, gradient))) if at.iter().zip(x).all(|(a, b)| a.to_bits() == b.to_bits()) => {
                gradient.clone()
            }
            Gradient::Beside(_) => return self.evaluate(x).and_then(|_| self.slopes(x)),
            Gradient::None => unreachable!("it said that it has none"),
        };
        let Numbers(slopes) = Numbers::from_value(result).map_err(|error| error.context("the gradient"))?;
        if slopes.len() != x.len() {
            bail!("the gradient has {} values, but x0 has {}", slopes.len(), x.len());
        }
        Ok(slopes)
    }
}

impl Loss for ScriptLoss {
    fn value(&mut self, x: &[f64]) -> lectern_host::Result<f64> {
        self.evaluate(x).map_err(Error::into_host)
    }

    fn has_gradient(&self) -> bool {
        !matches!(self.gradient, Gradient::None)
    }

    fn gradient(&mut self, x: &[f64], gradient: &mut [f64]) -> lectern_host::Result<()> {
        self.gradients += 1;
        self.slopes(x).map(|slopes| gradient.copy_from_slice(&slopes)).map_err(Error::into_host)
    }

    fn arrive(&mut self, x: &[f64]) -> lectern_host::Result<()> {
        self.callback.as_ref().map_or(Ok(()), |callback| callback.call([vector(x)]).map(drop).map_err(Error::into_host))
    }
}
