//! The only module that calls BLAS and LAPACK. Its functions are safe for any layout and for empty input.

mod blas;
mod eigen;
mod factor;
mod library;
mod lu;
mod threads;

pub use blas::*;
pub use eigen::eigh;
pub use factor::*;
pub use library::{BlasInfo, blas_environment, blas_info};
pub use lu::Lu;
pub use threads::OneThread;

use crate::{Result, bail};

/// The most operations in one call that could be cut shorter: a fraction of a second, since Ctrl-C waits for it.
const LONGEST_CALL: f64 = 2e10;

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
