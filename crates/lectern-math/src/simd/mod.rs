//! Loops compiled for several instruction sets, of which the best is chosen at run time.

mod exponential;

use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

/// Arithmetic without branches or calls, so that a loop over it becomes vector code. See [`vectorize`].
#[derive(Clone, Copy, Debug)]
pub struct Math {
    fused: bool,
}

impl Math {
    /// `a * b + c`, in one instruction where the processor has it.
    #[inline(always)]
    pub fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.fused { a.mul_add(b, c) } else { a * b + c }
    }

    /// `c[0] + c[1] x + c[2] x² + …`
    #[inline(always)]
    fn polynomial<const N: usize>(self, x: f64, c: [f64; N]) -> f64 {
        let mut sum = c[N - 1];
        for power in (0..N - 1).rev() {
            sum = self.mul_add(sum, x, c[power]);
        }
        sum
    }
}

static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("LECTERN_SIMD").as_deref() {
    Ok("off") => Arch::Scalar,
    _ => Arch::new(),
});

/// Runs `work` compiled for this processor's widest vectors, or portably if `LECTERN_SIMD` is `off`.
/// The closure, and whatever it calls in its loops, must be `#[inline(always)]`.
///
/// ```
/// let mut values = [0.0, -1.0];
/// lectern_math::simd::vectorize(#[inline(always)] |math| {
///     for x in &mut values {
///         *x = math.exp(*x);
///     }
/// });
/// assert_eq!(values[0], 1.0);
/// ```
#[inline(always)]
pub fn vectorize<T>(work: impl FnOnce(Math) -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce(Math) -> T> WithSimd for Work<F> {
        type Output = T;
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> T {
            self.0(Math { fused: !S::IS_SCALAR })
        }
    }
    ARCH.dispatch(Work(work))
}

/// The name of the instruction set in use.
pub fn instruction_set() -> &'static str {
    match *ARCH {
        Arch::Scalar => "portable",
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "AVX-512",
        _ if cfg!(target_arch = "aarch64") => "NEON",
        _ => "AVX2",
    }
}
