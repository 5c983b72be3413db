//! Polynomials in one variable.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis, Zip, s};

use super::{Goal, Problem};
use crate::exact::{Wide, reciprocal_power_of_two};
use crate::linalg::blocks::RowBlocks;
use crate::linalg::{checks, vector_norm};
use crate::scores::check_weights;
use crate::{Result, bail, memory, monitor};

/// The least-squares polynomial of each column of `y`, highest power first. `weights` multiply the squared residuals.
///
/// It fits powers of `x` about its middle, held to 32 digits, and only then expands them: rounding the powers
/// themselves would already cost Filip's problem half its digits.
pub fn polyfit(
    x: ArrayView1<f64>,
    y: ArrayView2<f64>,
    degree: usize,
    weights: Option<ArrayView1<f64>>,
) -> Result<Array2<f64>> {
    if x.len() != y.nrows() {
        bail!("x has {} values but y has {}", x.len(), y.nrows(); "give one value of y for each value of x");
    }
    if degree > 1000 {
        bail!("a degree of {degree} is too large: powers above 1000 overflow"; "use a low degree, or KernelRidge");
    }
    checks::finite(x.insert_axis(Axis(1)), "x")?;
    if let Some(weights) = weights {
        check_weights(weights, x.len())?;
        let rows: Vec<usize> = (0..x.len()).filter(|&row| weights[row] > 0.0).collect();
        if rows.len() < x.len() {
            let [x, weights] = [x.view(), weights.view()].map(|values| values.select(Axis(0), &rows));
            return polyfit(x.view(), y.select(Axis(0), &rows).view(), degree, Some(weights.view()));
        }
    }
    let (least, largest) = x.fold((f64::MAX, f64::MIN), |(least, largest), x| (x.min(least), x.max(largest)));
    let (middle, scale) = (least / 2.0 + largest / 2.0, reciprocal_power_of_two(largest / 2.0 - least / 2.0));
    let powers = wide_powers(x, middle, scale, degree)?;
    let (high, low) = powers.view().split_at(Axis(1), degree);
    let problem = Problem { x_low: Some(low), ..Problem::new(high, y).intercept(true).weights(weights) };
    let solved = problem.solve_for(Goal::WideCoefficients)?;
    if solved.rank < degree {
        monitor::warn(format!(
            "these values of x fix only {} of the {} coefficients, which depend on each other: many polynomials \
             fit equally well. Lower the degree, or add points",
            solved.rank + 1,
            degree + 1
        ));
    }
    let intercepts = solved.estimate.intercepts(&solved.design);
    let mut coef = memory::zeros(degree + 1, y.ncols(), "the coefficients")?;
    for (target, mut coef) in coef.columns_mut().into_iter().enumerate() {
        let slopes = solved.estimate.coef.column(target).into_iter().zip(&solved.design.x_frame.scale);
        let mut terms: Vec<Wide> = slopes.map(|(&slope, &scale)| slope * scale).collect();
        terms.insert(0, intercepts[target]);
        move_origin(&mut terms, middle * scale);
        for (power, term) in terms.iter().enumerate() {
            let unscaled = term.high / solved.design.y_frame.scale[target];
            coef[degree - power] = (0..power).fold(unscaled, |value, _| value * scale) + 0.0;
        }
    }
    if !coef.iter().all(|value| value.is_finite()) {
        bail!("the coefficients are too large to hold"; "lower the degree, or change the units of x");
    }
    // The terms are largest, and so cancel most, at the rows furthest from zero.
    let far = (0..x.len()).max_by(|&a, &b| x[a].abs().total_cmp(&x[b].abs())).expect("there are rows");
    let fitted = solved.solution()?.map.apply(high.slice(s![far..=far, ..]))?;
    let usable = Zip::from(coef.columns()).and(y.columns()).and(fitted.row(0)).all(|coef, y, fitted| {
        let error = (coef.fold(0.0, |value, coef| value * x[far] + coef) - fitted).abs();
        error <= 1e-3 * vector_norm(y, f64::INFINITY)
    });
    if !usable {
        monitor::warn(
            "the coefficients are right, but their terms cancel so much that polyval cannot recover the fit. \
             Fit x - mean(x) instead, or lower the degree",
        );
    }
    Ok(coef)
}

/// The high parts of powers 1 to `degree` of `(x - middle) * scale`, with their low parts beside them.
fn wide_powers(x: ArrayView1<f64>, middle: f64, scale: f64, degree: usize) -> Result<Array2<f64>> {
    let mut powers = memory::zeros(2 * degree, x.len(), "the powers of x")?.reversed_axes();
    RowBlocks::new(x.len(), 512, 32 * degree).fill(powers.view_mut(), |rows, out| {
        let base: Vec<Wide> = x.slice(s![rows]).iter().map(|x| Wide::sum(x * scale, -middle * scale)).collect();
        let mut power = vec![Wide::from(1.0); base.len()];
        let (mut high, mut low) = out.split_at(Axis(1), degree);
        for (high, low) in high.columns_mut().into_iter().zip(low.columns_mut()) {
            let [high, low] = [high, low].map(|column| &mut column.into_slice().expect("contiguous")[..base.len()]);
            let power = &mut power[..base.len()];
            crate::simd::vectorize(
                #[inline(always)]
                |_| {
                    for row in 0..base.len() {
                        power[row] = power[row] * base[row];
                        (high[row], low[row]) = (power[row].high, power[row].low);
                    }
                },
            );
        }
        Ok(())
    })?;
    Ok(powers)
}

/// Turns the coefficients of a polynomial in `x - origin`, lowest first, into those in `x`.
fn move_origin(terms: &mut [Wide], origin: f64) {
    let mut magnitudes: Vec<f64> = terms.iter().map(|term| term.high.abs()).collect();
    for first in 0..terms.len() {
        for power in (first..terms.len() - 1).rev() {
            terms[power] = terms[power] - terms[power + 1] * origin;
            magnitudes[power] += magnitudes[power + 1] * origin.abs();
        }
    }
    // What is left when the terms cancel exactly.
    for (term, magnitude) in terms.iter_mut().zip(magnitudes) {
        if term.high.abs() < 1e-28 * magnitude {
            *term = Wide::default();
        }
    }
}

/// A polynomial, highest power first, at each `x`.
pub fn polyval(coef: ArrayView1<f64>, x: ArrayView2<f64>) -> Result<Array2<f64>> {
    let mut values = memory::zeros(x.nrows(), x.ncols(), "the values")?;
    let blocks = RowBlocks::new(x.nrows(), 1024 / x.ncols().max(1), 4 * x.ncols() * (4 + coef.len()));
    blocks.fill(values.view_mut(), |rows, out| {
        let block = x.slice(s![rows, ..]);
        let (block, out) = (block.as_standard_layout(), out.into_slice().expect("contiguous"));
        let block = block.as_slice().expect("contiguous");
        for coef in coef {
            out.iter_mut().zip(block).for_each(|(value, x)| *value = *value * x + coef);
        }
        Ok(())
    })?;
    Ok(values)
}

/// The Legendre polynomials of degree 0 to `degree` at each `x`: well-conditioned features on [-1, 1].
pub fn legvander(x: ArrayView1<f64>, degree: usize) -> Result<Array2<f64>> {
    memory::check(x.len().max(1), degree.saturating_add(1), "the Legendre features")?;
    let mut features = memory::zeros(degree + 1, x.len(), "the Legendre features")?.reversed_axes();
    RowBlocks::new(x.len(), 1024, 16 * degree).fill(features.view_mut(), |rows, mut out| {
        let x = x.slice(s![rows]).to_vec();
        let (mut before, mut last) = (vec![0.0; x.len()], vec![1.0; x.len()]);
        for (order, mut column) in out.columns_mut().into_iter().enumerate() {
            column.as_slice_mut().expect("contiguous").copy_from_slice(&last);
            let (k, next, known) = (order as f64, &mut before[..x.len()], &last[..x.len()]);
            (0..x.len())
                .for_each(|row| next[row] = (known[row] * x[row] * (2.0 * k + 1.0) - next[row] * k) / (k + 1.0));
            std::mem::swap(&mut before, &mut last);
        }
        Ok(())
    })?;
    Ok(features)
}
