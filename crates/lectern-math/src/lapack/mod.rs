//! The only module that calls BLAS and LAPACK, or faer in their place. Its functions are safe for any layout and for
//! empty input. The guards are here, and each back end has only the bare routines.

#[cfg_attr(faer, path = "faer/mod.rs")]
#[cfg_attr(not(faer), path = "openblas/mod.rs")]
mod back_end;
mod blas;
mod factor;
mod lu;
mod matrix;

pub use back_end::{OneThread, blas_environment, blas_info};
pub use blas::*;
pub use factor::*;
pub use lu::Lu;
pub use matrix::{ColumnMajor, copy_tiled};

use crate::{Result, bail};

/// The most operations in one call that could be cut shorter: a fraction of a second, since Ctrl-C waits for it.
const LONGEST_CALL: f64 = 2e10;

/// Below this many operations, waking a thread costs more than it saves.
const THREADED_FLOPS: f64 = 4e6;

/// Which library does the linear algebra.
#[derive(Clone, Debug)]
pub struct BlasInfo {
    /// Its version and build options.
    pub config: String,
    /// The processor family whose routines it chose.
    pub core: String,
}

/// Has the back end map the calling thread's buffer now, before data takes its place under `ulimit -v`.
pub fn map_blas_buffer() -> Result<()> {
    // OpenBLAS takes it for any factorisation, and faer for any product that is not tiny.
    let (mut a, mut product) = (ndarray::Array2::eye(32), ndarray::Array2::zeros((32, 32)));
    cholesky_upper(a.view_mut())?;
    gemm(1.0, a.view(), a.view(), 0.0, product.view_mut())
}

/// A size as OpenBLAS takes it.
#[inline]
fn int(size: usize) -> Result<i32> {
    match i32::try_from(size) {
        Ok(size) => Ok(size),
        Err(_) => bail!("a dimension of {size} is too large: linear algebra handles at most {}", i32::MAX),
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use ndarray::Array2;

    use super::*;
    use crate::monitor::{Interrupt, Monitor, with_monitor};

    struct Impatient;

    impl Monitor for Impatient {
        fn warn(&self, _: &str) {}
        fn progress(&self, _: &str, _: usize, _: usize) {}
        fn interrupt(&self) -> Interrupt {
            let interrupt = Interrupt::default();
            interrupt.raise();
            interrupt
        }
    }

    #[test]
    fn long_calls_hear_an_interrupt() {
        let [a, mut c] = [(); 2].map(|()| Array2::zeros((4000, 4000)));
        let (square, small) =
            (ColumnMajor::zeros(4000, 4000).unwrap(), ColumnMajor::copy_of(Array2::eye(2).view()).unwrap());
        let (factors, mut b) = (Lu::new(small.clone()).unwrap(), small);
        with_monitor(Rc::new(Impatient), || {
            assert!(gemm(1.0, a.view(), a.view(), 0.0, c.view_mut()).is_err());
            assert!(add_gram_upper(1.0, a.view(), c.view_mut()).is_err());
            assert!(Lu::new(square).is_err());
            assert!(factors.solve(&mut b).is_err());
        });
    }
}
