//! `lectern doctor`: what this installation uses, and whether its arithmetic is right.

use lectern_engine::{Interpreter, Settings};
use lectern_host::{memory, parallel};
use lectern_math::{linalg, simd};

use crate::failure::{Failure, Result};
use crate::terminal;

/// Large enough to use OpenBLAS's threads, and in the last lines to call it from all of Lectern's at once.
/// The product is held to plain sums, the rest to it.
const SELF_TEST: &str = "
seed(0);
let A = randn(300, 300);
let S = A.T @ A + eye(300);
let product = A @ S;
for i in range(0, 300, 23) { assert_close(product[i], sum(A[i][:, newaxis] * S, axis = 0), atol = 1e-9); }
assert_close(S @ inv(S), eye(300), atol = 1e-9);
assert_close(cholesky(S) @ cholesky(S).T, S, atol = 1e-9);
let [U, s, Vt] = svd(A);
assert_close(U * s @ Vt, A, atol = 1e-9);
let [values, vectors] = eigh(S);
assert_close(values, s[::-1] ** 2 + 1, atol = 1e-9);
assert_close(lstsq(A[:, :40], A[:, :40] @ arange(40)), arange(40), atol = 1e-9);
assert_close(exp(A[0]), A[0].tolist().map(|x| exp(x)), rtol = 1e-14);
let B = randn(1200, 1200) + 100 * eye(1200);
assert_close(B @ inv(B), eye(1200), atol = 1e-9);
let X = randn(40000, 60);
assert_close(lstsq(X, X @ arange(60)), arange(60), atol = 1e-9);
";

pub fn examine() -> Result<()> {
    let (blas, room, threads) = (linalg::blas_info(), memory::room(), parallel::threads());
    let kernels: Vec<_> =
        lectern_jupyter::kernelspec::installed().iter().map(|folder| folder.display().to_string()).collect();
    let self_test = Interpreter::new(Settings::default(), drop).evaluate(SELF_TEST);
    let rows = [
        ("Lectern", env!("CARGO_PKG_VERSION").to_owned()),
        ("BLAS", format!("{}, core {}", blas.config, blas.core)),
        ("Vector code", simd::instruction_set().to_owned()),
        ("Threads", threads.to_string()),
        ("Memory", format!("{}, set by {}", memory::size_text(room.limit as f64), room.set_by)),
        (
            "Jupyter kernel",
            if kernels.is_empty() {
                "not registered: run `lectern kernel install`".to_owned()
            } else {
                kernels.join(", ")
            },
        ),
        ("Self-test", if self_test.is_ok() { "passed" } else { "FAILED" }.to_owned()),
    ];
    terminal::print(&terminal::columns(&rows.map(|(name, finding)| vec![name.to_owned(), finding])));
    self_test.map(drop).map_err(|error| {
        Failure::from(error).hint(
            "OpenBLAS may have chosen the wrong core: upgrade it, or set OPENBLAS_CORETYPE, as to Haswell or ARMV8",
        )
    })
}
