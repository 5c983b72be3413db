use lectern_math::kernels::Kernel;
use lectern_math::models::Data;

use crate::Result;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{IntoValue, Value, expected};

pub(crate) const KERNELS: Group = Group {
    title: "Kernels",
    builtins: &[
        Builtin::new(
            "linear_kernel(X, Y = ())",
            "The inner product of every row of `X` with every row of `Y`, or of `X` again.",
            "linear_kernel([[1, 0], [1, 2]])",
            |call| pairwise(call, |_, _| Ok(Kernel::Linear)),
        ),
        Builtin::new(
            "polynomial_kernel(X, Y = (), degree = 3, gamma = (), coef0 = 1)",
            "(gamma x·y + coef0) ** degree for every pair of rows. `gamma` is by default 1 over the number of features.",
            "polynomial_kernel([1, 2], degree = 2)",
            |call| {
                pairwise(call, |call, features| {
                    let (degree, coef0) = (non_negative(call, "degree", 3.0)?, call.get("coef0")?);
                    Ok(Kernel::Polynomial { degree, coef0, gamma: gamma(call, features)? })
                })
            },
        ),
        Builtin::new(
            "rbf_kernel(X, Y = (), gamma = ())",
            "exp(−gamma ‖x − y‖²) for every pair of rows. `gamma` is by default 1 over the number of features.",
            "rbf_kernel([0, 1, 2], gamma = 0.5)",
            |call| pairwise(call, |call, features| Ok(Kernel::Rbf { gamma: gamma(call, features)? })),
        ),
        Builtin::new(
            "laplacian_kernel(X, Y = (), gamma = ())",
            "exp(−gamma ‖x − y‖₁) for every pair of rows. `gamma` is by default 1 over the number of features.",
            "laplacian_kernel([0, 1, 2], gamma = 0.5)",
            |call| pairwise(call, |call, features| Ok(Kernel::Laplacian { gamma: gamma(call, features)? })),
        ),
        Builtin::new(
            "euclidean_distances(X, Y = (), *, squared = false)",
            "‖x − y‖ for every pair of rows.",
            "euclidean_distances([[0, 0], [3, 4]])",
            |call| pairwise(call, |call, _| Ok(Kernel::Distance { squared: call.get("squared")? })),
        ),
    ],
};

fn non_negative(call: &Call, name: &str, default: f64) -> Result<f64> {
    let value = call.get::<Option<f64>>(name)?.unwrap_or(default);
    let is_usable = (0.0..f64::INFINITY).contains(&value);
    if is_usable { Ok(value) } else { Err(call.blame(name, expected("a finite number, zero or more", &value.into()))) }
}

fn gamma(call: &Call, features: usize) -> Result<f64> {
    non_negative(call, "gamma", 1.0 / features.max(1) as f64)
}

fn pairwise(call: &mut Call, kernel: fn(&Call, usize) -> Result<Kernel>) -> Result<Value> {
    let (x, y): (Data, Option<Data>) = (call.take("X")?, call.take("Y")?);
    Ok(kernel(call, x.columns())?.matrix(x.view(), y.as_ref().map(Data::view))?.into_value())
}
