use ndarray::Array1;

use super::{Gram, Problem};
use crate::kernels::Kernel;
use crate::testing::normal;

/// The conditions of a minimum are checked on the whole matrix, which the solver never sees.
#[test]
fn a_solution_is_a_minimum_however_small_the_cache() {
    for (seed, rows, features, epsilon) in [(0, 300, 2, 0.0), (1, 200, 3, 0.2), (2, 120, 60, 0.05)] {
        let (x, kernel) = (normal(seed, rows, features), Kernel::Rbf { gamma: 1.0 / features as f64 });
        let y = x.column(0).sin() + normal(seed + 9, rows, 1).column(0).mapv(|noise| 0.4 * noise);
        let (members, bounds): (Vec<usize>, _) = ((0..rows).collect(), vec![[-3.0, 3.0]; rows]);
        let matrix = kernel.matrix(x.view(), None).unwrap();
        for gram in [Gram::Points(&kernel, x.view()), Gram::Matrix(matrix.view())] {
            for cache_bytes in [0, 1 << 24] {
                let (members, targets, bounds) = (&members[..], y.as_slice().unwrap(), &bounds[..]);
                let problem = Problem {
                    gram,
                    members,
                    targets,
                    bounds,
                    epsilon,
                    tolerance: 1e-4,
                    most_steps: 99_999,
                    cache_bytes,
                };
                let solution = problem.solve().unwrap();
                let coef = Array1::from(solution.coef);
                assert!(solution.shortfall.is_none() && coef.sum().abs() < 1e-10);
                for (row, values) in matrix.rows().into_iter().enumerate() {
                    let (coef, residual) = (coef[row], y[row] - values.dot(&coef) - solution.intercept);
                    assert!(coef.abs() <= 3.0);
                    assert!(coef.abs() == 3.0 || residual.abs() <= epsilon + 1e-4, "{seed}: {coef} {residual}");
                    assert!(coef == 0.0 || residual * coef.signum() >= epsilon - 1e-4, "{seed}: {coef} {residual}");
                }
            }
        }
    }
}
