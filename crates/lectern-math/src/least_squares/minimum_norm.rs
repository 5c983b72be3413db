//! When columns depend on each other, many coefficients fit equally well. This finds the shortest.

use ndarray::{Array2, Axis, s};

use super::Problem;
use super::design::Design;
use super::factor::{Dependence, Factor};
use super::refine::{self, Estimate};
use crate::Result;
use crate::lapack::{self, ColumnMajor, PivotedQr};
use crate::linalg::{matmul, vector_norm};

impl Dependence {
    /// Refines the combinations, and drops the terms that are only rounding: in other units they could dominate.
    pub(super) fn sharpen(&mut self, design: &Design, factor: &Factor) -> Result<()> {
        let (rows, columns) = design.problem.x.dim();
        let affordable = rows > columns || rows * self.weights.len() < 10_000_000;
        if design.problem.alpha == 0.0 && affordable && self.weights.iter().any(|&weight| weight != 0.0) {
            let y = design.problem.x.select(Axis(1), &self.columns);
            let mut y_frame = design.x_frame.clone();
            y_frame.scale = y_frame.scale.select(Axis(0), &self.columns);
            y_frame.shift = y_frame.shift.select(Axis(0), &self.columns);
            let problem = Problem { y: y.view(), ..design.problem.reborrow() };
            let on_basis = Design { problem, x_frame: design.x_frame.clone(), y_frame };
            let estimate = refine::solve(&on_basis, factor, None, f64::EPSILON)?;
            self.weights = estimate.coef.select(Axis(0), &factor.basis).mapv(|weight| weight.high);
        }
        for ((i, j), weight) in self.weights.indexed_iter_mut() {
            if weight.abs() * factor.lengths[i] <= 4.0 * self.noise[j] {
                *weight = 0.0;
            }
        }
        Ok(())
    }

    /// The sets of columns that depend on each other. A set of one is a constant column.
    pub(super) fn groups(&self, factor: &Factor) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        for (weights, &column) in self.weights.columns().into_iter().zip(&self.columns) {
            let terms = &weights.abs() * &factor.lengths;
            let least = 1e-8 * vector_norm(terms.view(), f64::INFINITY);
            let involved = factor.basis.iter().zip(&terms).filter(|(_, term)| **term > least).map(|(&j, _)| j);
            let mut group: Vec<usize> = involved.chain([column]).collect();
            group.sort_unstable();
            let sorted = group.clone();
            group
                .extend(groups.extract_if(.., |other| other.iter().any(|j| sorted.binary_search(j).is_ok())).flatten());
            group.sort_unstable();
            group.dedup();
            groups.push(group);
        }
        groups.sort();
        groups
    }

    /// For each dependent column, whether its combination includes a constant.
    pub(super) fn offsets(&self, factor: &Factor) -> Vec<bool> {
        let means = &factor.frame.shift + &factor.mean;
        let basis_means = means.select(Axis(0), &factor.basis);
        let has_offset = |(weights, &column): (ndarray::ArrayView1<f64>, &usize)| {
            (means[column] - weights.dot(&basis_means)).abs() > 1e-9 * (1.0 + weights.abs().sum())
        };
        self.weights.columns().into_iter().zip(&self.columns).map(has_offset).collect()
    }

    /// Spreads a solution on the basis over all columns, so that its norm in the user's units is least.
    pub(super) fn spread(&self, design: &Design, factor: &Factor, estimate: &mut Estimate) -> Result<()> {
        let used = |i: &usize| self.weights.row(*i).iter().any(|&weight| weight != 0.0);
        let involved: Vec<usize> = (0..factor.basis.len()).filter(used).collect();
        if involved.is_empty() {
            return Ok(());
        }
        // The equations [I, weights] w = basic, in the user's units.
        let columns: Vec<usize> = involved.iter().map(|&i| factor.basis[i]).chain(self.columns.clone()).collect();
        let (count, scale) = (involved.len(), design.x_frame.scale.select(Axis(0), &columns));
        let equations = Array2::from_shape_fn((count, columns.len()), |(i, j)| match j.checked_sub(count) {
            None => f64::from(i == j),
            Some(dependent) => self.weights[[involved[i], dependent]] * (scale[i] / scale[j]),
        });
        let scale = scale.insert_axis(Axis(1));
        let before = estimate.coef.select(Axis(0), &columns).mapv(|coef| coef.high);
        let after = shortest_solution(&equations, &(&before * &scale).slice_move(s![..count, ..]))? / &scale;

        let lengths = factor.lengths.select(Axis(0), &involved);
        for (target, (before, after)) in before.columns().into_iter().zip(after.columns()).enumerate() {
            // Where columns are dependent only to rounding and their units differ vastly, the shortest coefficients
            // can cancel so much that they spoil the fit. The fit matters more.
            let (kept, moved) = after.split_at(Axis(0), count);
            let damage = moved.abs().dot(&self.noise) + f64::EPSILON * kept.abs().dot(&lengths);
            let y = design
                .problem
                .y
                .column(target)
                .mapv(|y| y * design.y_frame.scale[target] - design.y_frame.shift[target]);
            let bearable =
                (1e-6 * vector_norm(y.view(), 2.0)).max(1e-15 * before.slice(s![..count]).abs().dot(&lengths));
            if damage <= bearable {
                for ((&column, before), &after) in columns.iter().zip(before).zip(after) {
                    estimate.coef[[column, target]] = after.into();
                    estimate.centre[target] += ((before - after) * factor.mean[column]).into();
                }
            }
        }
        Ok(())
    }
}

/// The shortest `w` with `equations w = values`. Householder QR keeps each row's own accuracy, however unlike
/// their sizes, if the rows come largest first and the columns are pivoted.
fn shortest_solution(equations: &Array2<f64>, values: &Array2<f64>) -> Result<Array2<f64>> {
    let (count, unknowns) = equations.dim();
    let sizes = equations.map_axis(Axis(0), |column| vector_norm(column, f64::INFINITY));
    let mut order: Vec<usize> = (0..unknowns).collect();
    order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    let mut factors = PivotedQr::new(ColumnMajor::copy_of(equations.t().select(Axis(0), &order).view())?)?;
    let mut solution = Array2::zeros((unknowns, values.ncols()));
    for _ in 0..2 {
        let left = values - matmul(equations.view(), solution.view())?;
        let mut step = ColumnMajor::zeros(unknowns, values.ncols())?;
        let mut top = step.view_mut().slice_move(s![..count, ..]);
        top.assign(&left.select(Axis(0), &factors.order));
        lapack::solve_upper_transposed(factors.r(), top)?;
        factors.apply_q(&mut step)?;
        for (step, &unknown) in step.view().rows().into_iter().zip(&order) {
            solution.row_mut(unknown).scaled_add(1.0, &step);
        }
    }
    Ok(solution)
}
