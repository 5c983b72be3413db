//! The two passes over all the variables that each step makes, in vector code.

use pulp::{Simd, WithSimd};

use crate::simd::ARCH;

/// Variables and kernel rows are padded to a multiple of the widest vector.
pub const LANES: usize = 8;

/// A variable would rise while the intercept is below its residual plus `rise`, and fall while it is above its residual
/// plus `fall`. Those are infinite where a bound forbids the move.
#[derive(Default)]
pub struct Variables {
    pub residuals: Vec<f64>,
    pub rise: Vec<f64>,
    pub fall: Vec<f64>,
    diagonal: Vec<f64>,
}

/// At a minimum, some intercept is at least `highest` and at most `lowest`.
#[derive(Clone, Copy)]
pub struct Extremes {
    /// The variable that gives `highest`.
    pub riser: usize,
    pub highest: f64,
    pub lowest: f64,
}

impl Variables {
    /// From each one's residual, rise, fall and diagonal.
    pub fn new(each: impl ExactSizeIterator<Item = [f64; 4]>) -> Self {
        let (length, mut all) = (each.len().next_multiple_of(LANES), Self::default());
        let immovable = std::iter::repeat([0.0, f64::NEG_INFINITY, f64::INFINITY, 0.0]);
        for [residual, rise, fall, diagonal] in each.chain(immovable).take(length) {
            all.residuals.push(residual);
            all.rise.push(rise);
            all.fall.push(fall);
            all.diagonal.push(diagonal);
        }
        all
    }

    #[inline]
    pub fn rising(&self, at: usize) -> f64 {
        self.residuals[at] + self.rise[at]
    }

    #[inline]
    fn falling(&self, at: usize) -> f64 {
        self.residuals[at] + self.fall[at]
    }

    /// The steepest slope of a step that moves this variable. It is negative if there is none.
    #[inline]
    pub fn urgency(&self, at: usize, extremes: Extremes) -> f64 {
        (self.rising(at) - extremes.lowest).max(extremes.highest - self.falling(at))
    }

    /// How steeply the loss falls, and how it curves, as one variable rises and another falls.
    #[inline]
    pub fn line(&self, riser: usize, faller: usize, kernel: f64) -> (f64, f64) {
        (self.rising(riser) - self.falling(faller), self.diagonal[riser] + self.diagonal[faller] - 2.0 * kernel)
    }

    #[inline]
    pub fn gain(&self, riser: usize, faller: usize, kernel: f64, flattest: f64) -> f64 {
        let (slope, curvature) = self.line(riser, faller, kernel);
        slope.max(0.0).powi(2) / curvature.max(flattest)
    }

    /// The variable of the greatest [gain](Self::gain), given the riser's row of the kernel matrix.
    pub fn best_partner(&self, riser: usize, row: &[f64], flattest: f64) -> Option<usize> {
        ARCH.dispatch(Partner { variables: self, riser, row, flattest })
    }

    /// Takes `length` times the difference of two kernel rows from the residuals.
    pub fn shift(&mut self, length: f64, risen: &[f64], fallen: &[f64]) -> Extremes {
        ARCH.dispatch(Shift { variables: self, length, risen, fallen })
    }

    pub fn extremes(&mut self) -> Extremes {
        let zeros = vec![0.0; self.residuals.len()];
        self.shift(0.0, &zeros, &zeros)
    }
}

/// The highest value in each lane so far, and the count of vectors that came before it.
struct Highest<S: Simd> {
    values: S::f64s,
    places: S::f64s,
    seen: S::f64s,
}

impl<S: Simd> Highest<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { values: simd.splat_f64s(f64::NEG_INFINITY), places: simd.splat_f64s(0.0), seen: simd.splat_f64s(0.0) }
    }

    #[inline(always)]
    fn see(&mut self, simd: S, values: S::f64s) {
        self.places = simd.select_f64s(simd.greater_than_f64s(values, self.values), self.seen, self.places);
        self.values = simd.max_f64s(values, self.values);
        self.seen = simd.add_f64s(self.seen, simd.splat_f64s(1.0));
    }

    /// The first place of the highest value, whatever the width of a vector.
    #[inline(always)]
    fn end(self) -> (usize, f64) {
        let (values, places) = ([self.values], [self.places]);
        let (values, places): (&[f64], &[f64]) =
            (pulp::bytemuck::cast_slice(&values), pulp::bytemuck::cast_slice(&places));
        let mut best = (0, f64::NEG_INFINITY);
        for (lane, (&value, &place)) in values.iter().zip(places).enumerate() {
            let at = place as usize * S::F64_LANES + lane;
            if value > best.1 || (value == best.1 && at < best.0) {
                best = (at, value);
            }
        }
        best
    }
}

struct Partner<'a> {
    variables: &'a Variables,
    riser: usize,
    row: &'a [f64],
    flattest: f64,
}

impl WithSimd for Partner<'_> {
    type Output = Option<usize>;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Option<usize> {
        let Self { variables, riser, row, flattest } = self;
        let (level, own) = (simd.splat_f64s(variables.rising(riser)), simd.splat_f64s(variables.diagonal[riser]));
        let (zero, flattest, minus_two) = (simd.splat_f64s(0.0), simd.splat_f64s(flattest), simd.splat_f64s(-2.0));
        let (residuals, fall) = (S::as_simd_f64s(&variables.residuals).0, S::as_simd_f64s(&variables.fall).0);
        let (diagonal, row) = (S::as_simd_f64s(&variables.diagonal).0, S::as_simd_f64s(row).0);
        let mut highest = Highest::new(simd);
        for (((&residual, &fall), &diagonal), &kernel) in residuals.iter().zip(fall).zip(diagonal).zip(row) {
            let slope = simd.max_f64s(simd.sub_f64s(level, simd.add_f64s(residual, fall)), zero);
            let curvature =
                simd.max_f64s(simd.mul_add_e_f64s(minus_two, kernel, simd.add_f64s(own, diagonal)), flattest);
            highest.see(simd, simd.div_f64s(simd.mul_f64s(slope, slope), curvature));
        }
        let (at, gain) = highest.end();
        (gain > 0.0).then_some(at)
    }
}

struct Shift<'a> {
    variables: &'a mut Variables,
    length: f64,
    risen: &'a [f64],
    fallen: &'a [f64],
}

impl WithSimd for Shift<'_> {
    type Output = Extremes;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Extremes {
        let (Variables { residuals, rise, fall, .. }, length) = (self.variables, simd.splat_f64s(self.length));
        let rows = S::as_simd_f64s(self.risen).0.iter().zip(S::as_simd_f64s(self.fallen).0);
        let offsets = S::as_simd_f64s(rise).0.iter().zip(S::as_simd_f64s(fall).0);
        let (mut highest, mut lowest) = (Highest::new(simd), simd.splat_f64s(f64::INFINITY));
        let each = S::as_mut_simd_f64s(residuals).0.iter_mut().zip(rows).zip(offsets);
        for ((residual, (&risen, &fallen)), (&rise, &fall)) in each {
            *residual = simd.mul_add_e_f64s(length, simd.sub_f64s(fallen, risen), *residual);
            highest.see(simd, simd.add_f64s(*residual, rise));
            lowest = simd.min_f64s(simd.add_f64s(*residual, fall), lowest);
        }
        let (riser, highest) = highest.end();
        Extremes { riser, highest, lowest: simd.reduce_min_f64s(lowest) }
    }
}
