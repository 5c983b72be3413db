//! Cross-validation of kernel ridge from the inverse `H` of `K + αI` on all the rows: the residuals of a
//! held-out fold `f` are `H[f, f]⁻¹ (H y)[f]`.
//!
//! Kernels that share their distances measure them once, and alphas that share a kernel share its eigenvectors.

use ndarray::{Array1, Array2, ArrayView2, Axis, s};

use super::{Deliver, Folds};
use crate::kernels::{self, Kernel, Measure};
use crate::lapack::{self, ColumnMajor, OneThread};
use crate::linalg::{checks, cholesky_in_place, gram, matmul, vector_norm};
use crate::models::{KernelRidge, Model, Sample};
use crate::monitor::Interrupt;
use crate::{Result, memory, monitor, parallel};

/// From this many alphas, one eigendecomposition is cheaper than an inverse for each.
const MANY_ALPHAS: usize = 6;

/// Up to this many rows, threads do better with a kernel each than with shares of one.
const SMALL: usize = 2500;

/// With a worse condition number than this, each fold is fitted instead.
const WORST_CONDITION: f64 = 1e11;

#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    alpha: f64,
    intercept: bool,
}

struct Task<'a> {
    y: ArrayView2<'a, f64>,
    folds: &'a Folds,
    interrupt: Interrupt,
}

pub fn predict(models: &[Model], sample: &Sample, folds: &Folds, deliver: &mut Deliver) -> Result<()> {
    let rows = sample.x.rows();
    let task = Task { y: sample.targets()?.view(), folds, interrupt: monitor::interrupt() };
    if memory::check(rows, 6 * rows, "").is_err() {
        return Ok(());
    }
    let mut groups: Vec<(Kernel, Vec<Candidate>)> = Vec::new();
    for (index, model) in models.iter().enumerate() {
        let Some(settings) = model.settings::<KernelRidge>() else { continue };
        let candidate = Candidate { index, alpha: settings.alpha, intercept: settings.fit_intercept };
        let basis = settings.basis(&sample.x);
        match basis.usual() {
            Some(kernel) => match groups.iter_mut().find(|(known, _)| *known == kernel) {
                Some((_, group)) => group.push(candidate),
                None => groups.push((kernel, vec![candidate])),
            },
            None if folds.len() > 5 => {
                task.run(basis.matrix(true)?, &[candidate])?
                    .into_iter()
                    .try_for_each(|(i, values)| deliver(i, values))?;
            }
            None => {}
        }
    }
    groups.retain(|(_, group)| folds.len() >= 5 || group.len() >= MANY_ALPHAS);
    for measure in [Measure::InnerProduct, Measure::SquaredDistance, Measure::Manhattan] {
        let groups: Vec<_> = groups.iter().filter(|(kernel, _)| kernel.measure() == measure).collect();
        if groups.is_empty() {
            continue;
        }
        let measured = measure.matrix(sample.x.view())?;
        let run = |(kernel, candidates): &(Kernel, Vec<Candidate>)| {
            let mut matrix = kernels::allocate(rows, rows)?;
            matrix.assign(&measured);
            kernel.finish(matrix.as_slice_mut().expect("contiguous"));
            task.run(matrix, candidates)
        };
        for batch in groups.chunks(if rows <= SMALL { parallel::threads() } else { 1 }) {
            let _blas = (batch.len() > 1).then(OneThread::hold);
            let work = if batch.len() > 1 { rows.pow(3) } else { 0 };
            for results in parallel::map(work, batch.len(), |index| run(batch[index]))? {
                results?.into_iter().try_for_each(|(index, values)| deliver(index, values))?;
            }
        }
    }
    Ok(())
}

impl Task<'_> {
    /// The held-out predictions of those candidates whose systems are well enough conditioned.
    fn run(&self, matrix: Array2<f64>, candidates: &[Candidate]) -> Result<Vec<(usize, Array2<f64>)>> {
        let mut results = Vec::new();
        if checks::first_non_finite(matrix.view())?.is_some() {
            return Ok(results);
        }
        let least_allowed = vector_norm(matrix.diag(), 1.0) / WORST_CONDITION;
        if candidates.len() >= MANY_ALPHAS {
            let mut vectors = ColumnMajor::copy_of(matrix.t())?;
            let values = lapack::eigh(&mut vectors, true)?;
            let mut by_rows = matrix;
            lapack::copy_tiled(vectors.view(), by_rows.view_mut());
            let mut root = vectors.into_array().reversed_axes();
            for candidate in candidates.iter().filter(|candidate| values[0] + candidate.alpha > least_allowed) {
                let factors = (&values + candidate.alpha).sqrt().recip();
                ndarray::Zip::from(&mut root)
                    .and(&by_rows)
                    .and_broadcast(&factors)
                    .for_each(|out, v, factor| *out = v * factor);
                results.push((candidate.index, self.predict(root.view(), candidate.intercept)?));
            }
            return Ok(results);
        }
        for candidate in candidates {
            let mut root = matrix.clone();
            root.diag_mut().mapv_inplace(|value| value + candidate.alpha);
            if cholesky_in_place(root.view_mut())? && lapack::least_eigenvalue(root.view())? > least_allowed {
                lapack::invert_upper(root.view_mut())?;
                (0..root.nrows()).for_each(|row| root.slice_mut(s![row, ..row]).fill(0.0));
                results.push((candidate.index, self.predict(root.view(), candidate.intercept)?));
            }
        }
        Ok(results)
    }

    /// From a `root` with `root rootᵀ = H`.
    fn predict(&self, root: ArrayView2<f64>, intercept: bool) -> Result<Array2<f64>> {
        let times_inverse = |b: ArrayView2<f64>| matmul(root, matmul(root.t(), b)?.view());
        let rows = root.nrows();
        // An intercept takes from H the direction that a constant has.
        let mut constant = Array2::zeros((rows, 1));
        let mut centred = self.y.to_owned();
        if intercept {
            centred -= &(self.y.sum_axis(Axis(0)) / rows as f64);
            constant = times_inverse(Array2::ones((rows, 1)).view())?;
            constant /= constant.sum().sqrt();
        }
        let dual =
            times_inverse(centred.view())? - matmul(constant.view(), matmul(constant.t(), centred.view())?.view())?;
        if self.folds.are_single_rows() {
            let diagonal: Array1<f64> = root.map_axis(Axis(1), |row| row.dot(&row)) - constant.column(0).pow2();
            return Ok(&self.y - &(dual / diagonal.insert_axis(Axis(1))));
        }
        let mut predicted = self.y.to_owned();
        for index in 0..self.folds.len() {
            self.interrupt.check()?;
            let test = self.folds.test(index);
            let mut block = match *test {
                [first, .., last] if last - first < test.len() => gram(root.slice(s![first..=last, ..]).t())?,
                _ => gram(root.select(Axis(0), test).t())?,
            };
            lapack::add_gram_upper(-1.0, constant.select(Axis(0), test).t(), block.view_mut())?;
            let mut residuals = dual.select(Axis(0), test);
            if !cholesky_in_place(block.view_mut())? {
                residuals.fill(f64::NAN);
            }
            lapack::solve_upper_transposed(block.view(), residuals.view_mut())?;
            lapack::solve_upper(block.view(), residuals.view_mut())?;
            test.iter()
                .zip(residuals.rows())
                .for_each(|(&row, residual)| predicted.row_mut(row).scaled_add(-1.0, &residual));
        }
        Ok(predicted)
    }
}
