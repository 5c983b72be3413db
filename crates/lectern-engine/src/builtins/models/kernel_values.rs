//! Kernels as a script's values.

use lectern_math::array::{Arithmetic, Binary, Comparison};
use lectern_math::kernels::covariance::{Covariance, Family, Form};
use lectern_math::models::{self, Data, Setting};
use ndarray::Array1;

use super::convert::{map, vector};
use crate::builtins::{Builtin, Call, Group};
use crate::value::{FromValue, IntoValue, Number, Object, Value, describe, downcast, expected, object};
use crate::{Error, Result, bail};

pub(crate) const KERNEL_VALUES: Group = Group {
    title: "Kernels as values",
    builtins: &[
        Builtin::new(
            "RBF(length_scale = 1, length_scale_bounds = ())",
            "The kernel exp(−r² / 2), where r is the distance in length scales: one, or one for each feature. Kernels take \
             `+`, `*` and `**`, and `k(X, Y)` is their matrix. Bounds are `[least, most]`, by default `[1e-5, 1e5]`, or \
             `\"fixed\"`.",
            "let k = 2 * RBF([1, 5]) + WhiteKernel(0.1); k([[0, 0], [1, 1]])",
            |call| construct(call, Family::Rbf),
        ),
        Builtin::new(
            "Matern(length_scale = 1, length_scale_bounds = (), nu = 1.5)",
            "A kernel of rougher functions than RBF's. `nu` is 0.5 for exp(−r), 1.5 for one derivative, 2.5 for two, and \
             `inf` for RBF. Any other is slower.",
            "let k = Matern(2, nu = 0.5); k([0, 1, 2])",
            |call| construct(call, Family::Matern { nu: 1.5 }),
        ),
        Builtin::new(
            "RationalQuadratic(length_scale = 1, alpha = 1, length_scale_bounds = (), alpha_bounds = ())",
            "The kernel (1 + r² / (2 alpha)) ** −alpha, a mixture of RBF kernels of many length scales.",
            "let k = RationalQuadratic(0.5, 2); k([0, 1, 2])",
            |call| construct(call, Family::RationalQuadratic),
        ),
        Builtin::new(
            "ExpSineSquared(length_scale = 1, periodicity = 1, length_scale_bounds = (), periodicity_bounds = ())",
            "The kernel exp(−2 sin²(π d / periodicity) / length_scale²) of functions that repeat, where d is the distance.",
            "let k = ExpSineSquared(1, periodicity = 2); k([0, 1, 2])",
            |call| construct(call, Family::ExpSineSquared),
        ),
        Builtin::new(
            "DotProduct(sigma_0 = 1, sigma_0_bounds = ())",
            "The kernel sigma_0² + x·y, of straight lines. Its powers are kernels of polynomials.",
            "let k = DotProduct() ** 2; k([0, 1, 2])",
            |call| construct(call, Family::DotProduct),
        ),
        Builtin::new(
            "WhiteKernel(noise_level = 1, noise_level_bounds = ())",
            "Noise of this variance. It is on the diagonal of `k(X)`, and adds nothing to `k(X, Y)`.",
            "let k = WhiteKernel(0.1); k([0, 1, 2])",
            |call| construct(call, Family::White),
        ),
        Builtin::new(
            "ConstantKernel(constant_value = 1, constant_value_bounds = ())",
            "The same number for every pair. A number that is added to a kernel, or multiplies it, becomes one.",
            "ConstantKernel(4, \"fixed\") * RBF()",
            |call| construct(call, Family::Constant),
        ),
        Builtin::new("diag(kernel, X)", "The diagonal of `kernel(X)`.", "DotProduct().diag([1, 2, 3])", |call| {
            Ok(call.get::<Covariance>("kernel")?.diag(call.take::<Data>("X")?.view())?.into_value())
        })
        .on(is_kernel),
        Builtin::new(
            "get_params(kernel)",
            "A kernel's parameters, by the names that follow `kernel__` in a grid.",
            "(2 * RBF()).get_params()",
            |call| {
                let parts = call.get::<Covariance>("kernel")?.parts();
                Ok(map(parts.into_iter().map(|(name, value)| (name, value.into_value()))))
            },
        )
        .on(is_kernel),
        Builtin::new(
            "clone_with_theta(kernel, theta)",
            "The kernel whose `theta`, the logarithms of the parameters that are not fixed, is this one.",
            "RBF().clone_with_theta([log(3)])",
            |call| {
                let theta = vector(call, "theta")?.unwrap_or_default().to_vec();
                Ok(object(call.get::<Covariance>("kernel")?.with_theta(&theta)?))
            },
        )
        .on(is_kernel),
    ],
};

fn is_kernel(value: &Value) -> bool {
    downcast::<Covariance>(value).is_some()
}

fn construct(call: &mut Call, family: Family) -> Result<Value> {
    let mut kernel = Covariance::new(Form::Single(family, vec![1.0.into(); family.parameter_names().len()]))?;
    for (name, _) in kernel.parts() {
        let value: models::Value = call.get(&name)?;
        if !(name.ends_with("_bounds") && matches!(value, models::Value::None)) {
            kernel.set_part(&name, &value).map_err(|error| call.blame(&name, error))?;
        }
    }
    Ok(object(kernel))
}

impl FromValue for Covariance {
    fn from_value(value: Value) -> Result<Self> {
        downcast::<Self>(&value).map(|kernel| (*kernel).clone()).ok_or_else(|| expected(Self::WANTED, &value))
    }
}

fn combine(kernel: &Covariance, op: Arithmetic, other: &Value, reversed: bool) -> Result<Covariance> {
    let number = Number::of(other).and_then(|_| <f64 as FromValue>::from_value(other.clone()).ok());
    let operand = match (op, number, downcast::<Covariance>(other)) {
        (Arithmetic::Power, Some(exponent), _) if !reversed => {
            return Ok(Covariance::new(Form::Power(kernel.clone(), exponent))?);
        }
        (Arithmetic::Add | Arithmetic::Multiply, Some(number), _) if number >= 0.0 => Covariance::constant(number)?,
        (Arithmetic::Add | Arithmetic::Multiply, _, Some(other)) => (*other).clone(),
        (_, None, None) => {
            let error = Error::new(format!("a kernel cannot be combined with {}", describe(other)));
            return Err(error.hint("for its matrix, call it on some points: `k(X)` or `k(X, Y)`"));
        }
        _ => {
            let error = Error::new("the result of this would not be a kernel");
            return Err(error.hint("kernels take `+` and `*`, with each other or with positive numbers, and `** 2`"));
        }
    };
    let (left, right) = if reversed { (&operand, kernel) } else { (kernel, &operand) };
    Ok(if op == Arithmetic::Add { left.add(right) } else { left.multiply(right) }?)
}

impl Object for Covariance {
    fn kind(&self) -> &'static str {
        "kernel"
    }

    fn text(&self) -> String {
        self.to_string()
    }

    fn properties(&self) -> Vec<String> {
        let own = self.parts().into_iter().map(|(name, _)| name).filter(|name| !name.contains("__"));
        own.chain(["theta", "bounds", "n_dims"].map(str::to_owned)).collect()
    }

    fn property(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "theta" => Some(Array1::from(self.theta()).into_value()),
            "bounds" => Some(ndarray::arr2(&self.bounds()).into_value()),
            "n_dims" => Some(self.theta().len().into_value()),
            _ => self.parts().into_iter().find(|(known, _)| known == name).map(|(_, value)| value.into_value()),
        })
    }

    fn set_property(&self, name: &str, _: Value) -> Result<()> {
        let error = Error::new(format!("a kernel never changes, so its `{name}` cannot be set"));
        Err(error.hint("make another, or write `model.set_params(kernel__length_scale = 2)`"))
    }

    fn binary(&self, op: Binary, other: &Value, reversed: bool) -> Option<Result<Value>> {
        match op {
            Binary::Arithmetic(op) => Some(combine(self, op, other, reversed).map(object)),
            Binary::Comparison(test @ (Comparison::Equal | Comparison::NotEqual)) => {
                let is_same = downcast::<Self>(other).is_some_and(|other| *other == *self);
                Some(Ok((is_same == (test == Comparison::Equal)).into()))
            }
            _ => None,
        }
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, arguments: &[Value]) -> Result<Value> {
        let (x, y) = match arguments {
            [x] => (x, &Value::UNIT),
            [x, y] => (x, y),
            _ => {
                bail!("a kernel is given {} arguments", arguments.len(); "it takes one or two matrices: `k(X)` or `k(X, Y)`")
            }
        };
        let (x, y) = (Data::from_value(x.clone())?, Option::<Data>::from_value(y.clone())?);
        Ok(self.matrix(x.view(), y.as_ref().map(Data::view))?.into_value())
    }
}
