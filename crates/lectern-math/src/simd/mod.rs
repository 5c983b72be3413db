//! Loops compiled for several instruction sets, of which the best is chosen at run time.

mod exponential;
mod functions;
#[cfg(target_arch = "x86_64")]
mod quicksort;
mod radix;
mod softmax;
#[cfg(target_arch = "x86_64")]
mod transpose;
mod trigonometric;

use std::sync::LazyLock;

use ndarray::ArrayView2;
use pulp::{Arch, Simd, WithSimd};

pub use functions::Function;
pub(crate) use functions::{angles, count, hypotenuses, powers, quotients, remainders, replace_each};
pub use softmax::{logsumexp, softmax};

/// Adding this rounds a small number to a whole one, which then sits in the low bits of the sum.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// Arithmetic without branches or calls, so that a loop over it becomes vector code. See [`vectorize`].
#[derive(Clone, Copy, Debug)]
pub struct Math {
    fused: bool,
}

impl Math {
    /// For code outside [`vectorize`].
    pub(crate) const PLAIN: Self = Self { fused: false };

    /// `a * b + c`, in one instruction where the processor has it.
    #[inline(always)]
    pub fn mul_add(self, a: f64, b: f64, c: f64) -> f64 {
        if self.fused { a.mul_add(b, c) } else { a * b + c }
    }

    /// Whether [`Self::mul_add`] rounds only once.
    #[inline(always)]
    pub fn is_fused(self) -> bool {
        self.fused
    }

    /// `c[0] + c[1] x + c[2] x² + …`
    #[inline(always)]
    pub(crate) fn polynomial<const N: usize>(self, x: f64, c: [f64; N]) -> f64 {
        // The even and the odd terms are two chains of half the length, which run side by side.
        let (square, mut sums) = (x * x, [c[N - 1], c[N - 2]]);
        for power in (0..N - 2).rev() {
            let chain = (N - 1 - power) % 2;
            sums[chain] = self.mul_add(sums[chain], square, c[power]);
        }
        self.mul_add(sums[N % 2], x, sums[(N - 1) % 2])
    }
}

/// 1/first!, sign/(first + step)!, 1/(first + 2 step)!, …
const fn factorial_series<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let (mut terms, mut factorial, mut factor, mut index) = ([0.0; N], 1.0, 1, 0);
    while index < N {
        while factor < first + index * step {
            factor += 1;
            factorial *= factor as f64;
        }
        terms[index] = if index % 2 == 0 { 1.0 } else { sign } / factorial;
        index += 1;
    }
    terms
}

/// 1/3, sign/5, 1/7, …
pub(crate) const fn odd_series<const N: usize>(sign: f64) -> [f64; N] {
    let (mut terms, mut index) = ([0.0; N], 0);
    while index < N {
        terms[index] = if index % 2 == 0 { 1.0 } else { sign } / (2 * index + 3) as f64;
        index += 1;
    }
    terms
}

pub(crate) static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("LECTERN_SIMD").as_deref() {
    // A browser has no fused multiply-add, and its vectors are chosen when the engine is compiled.
    _ if cfg!(target_arch = "wasm32") => Arch::Scalar,
    Ok("off") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

/// Runs `work` compiled for this processor's widest vectors, unless `LECTERN_SIMD` is `avx2` or `off`.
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

/// An integer in the same order as `x`, with NaN last.
#[inline(always)]
pub(crate) fn key(x: f64) -> u64 {
    if x.is_nan() { u64::MAX } else { x.to_bits() ^ ((x.to_bits() as i64 >> 63) as u64 | 1 << 63) }
}

/// The number that has this [`key`].
#[inline(always)]
pub(crate) fn number(key: u64) -> f64 {
    f64::from_bits(key ^ ((!key as i64 >> 63) as u64 | 1 << 63))
}

/// The most keys that [`sort`] should get at once: it is then at its best, and soon hears an interrupt.
pub(crate) fn longest_sort() -> usize {
    #[cfg(target_arch = "x86_64")]
    if let Arch::V4(_) = *ARCH {
        return 1 << 24;
    }
    *radix::LENGTHS.end()
}

#[allow(unsafe_code)]
pub(crate) fn sort(keys: &mut [u64]) {
    #[cfg(target_arch = "x86_64")]
    if let Arch::V4(_) = *ARCH {
        // SAFETY: this processor has AVX-512.
        return unsafe { quicksort::sort(keys, 2 * (keys.len() + 1).ilog2()) };
    }
    radix::sort(keys);
}

/// Puts the keys below `pivot` first, and gives their count.
#[allow(unsafe_code)]
pub(crate) fn partition(keys: &mut [u64], pivot: u64) -> usize {
    #[cfg(target_arch = "x86_64")]
    if matches!(*ARCH, Arch::V4(_)) && keys.len() > quicksort::SHORT {
        // SAFETY: this processor has AVX-512.
        return unsafe { quicksort::partition(keys, pivot) };
    }
    let mut below = 0;
    for read in 0..keys.len() {
        let is_below = keys[read] < pivot;
        keys.swap(below, read);
        below += usize::from(is_below);
    }
    below
}

/// Writes `x * scale - shift` of some of the first `rows` down the columns of `out`, which are `height` apart.
/// Gives how many rows that was, and leaves the others to the caller.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
#[allow(unsafe_code)]
pub(crate) fn to_columns(rows: ArrayView2<f64>, scale_and_shift: [&[f64]; 2], out: &mut [f64], height: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if matches!(*ARCH, Arch::V3(_) | Arch::V4(_)) && rows.ncols() >= 4 && rows.strides()[1] == 1 {
        // SAFETY: this processor has AVX2.
        return unsafe { transpose::to_columns(rows, scale_and_shift, out, height) };
    }
    0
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
