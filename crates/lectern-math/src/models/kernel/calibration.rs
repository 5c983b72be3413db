//! Probabilities from margins: Platt's sigmoid for each pair of classes, and Wu, Lin and Weng's coupling of the pairs.

use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1, Axis};

use super::machine::Machine;
use crate::linalg::cholesky_in_place;
use crate::random::Random;
use crate::solvers::glm::{Family, Glm};
use crate::{Result, lapack};

const FOLDS: usize = 5;

/// A training row, and whether it is of the earlier class of a pair.
pub(super) type Member = (usize, bool);

/// From a margin to the chance of the earlier class.
#[derive(Clone, Copy)]
pub(super) struct Sigmoid {
    slope: f64,
    offset: f64,
}

impl Sigmoid {
    /// Fits the margins that the rows have when they are held out. The folds are libsvm's, for the same `seed`.
    pub fn fit(machine: &Machine, mut members: Vec<Member>, costs: &Array1<f64>, seed: u32) -> Result<Self> {
        let (count, mut random) = (members.len(), Random::new(seed));
        for at in 0..count {
            members.swap(at, at + ((random.up_to(u32::MAX.into()) * (count - at) as u64) >> 32) as usize);
        }
        let mut margins = Vec::new();
        for fold in 0..FOLDS {
            let (start, end) = (fold * count / FOLDS, (fold + 1) * count / FOLDS);
            let mut others = [&members[..start], &members[end..]].concat();
            others.sort_unstable();
            if others.iter().all(|member| member.1 == others[0].1) {
                margins.resize(end, if others[0].1 { 1.0 } else { -1.0 });
            } else if start < end {
                let rows = |members: &[Member]| members.iter().map(|member| member.0).collect::<Vec<_>>();
                let solution = machine.separate(&others, costs)?;
                margins.extend(machine.values(&rows(&members[start..end]), &rows(&others), &solution)?);
            }
        }
        // Targets short of 0 and 1 keep the slope finite.
        let earlier = members.iter().filter(|member| member.1).count() as f64;
        let targets = [1.0 / (count as f64 - earlier + 2.0), (earlier + 1.0) / (earlier + 2.0)];
        let y = Array1::from_iter(members.iter().map(|member| targets[usize::from(member.1)]));
        let fit = Glm::USUAL.fit(Array1::from(margins).insert_axis(Axis(1)).view(), y.view(), None, None)?;
        Ok(Self { slope: fit.coef[[0, 0]], offset: fit.intercept[0] })
    }

    fn chance(self, margin: f64) -> f64 {
        Family::Binomial.mean(self.slope * margin + self.offset).clamp(1e-7, 1.0 - 1e-7)
    }
}

/// Writes the chances of the classes that agree best, in least squares, with those within each pair.
pub(super) fn couple(sigmoids: &[Sigmoid], margins: ArrayView1<f64>, mut chances: ArrayViewMut1<f64>) -> Result<()> {
    let count = chances.len();
    // The ones stand for the rule that the chances add up to one.
    let (mut system, mut solution) = (Array2::ones((count, count)), Array2::ones((count, 1)));
    for (((earlier, later), sigmoid), &margin) in super::svc::pairs(count).zip(sigmoids).zip(margins) {
        let chance = sigmoid.chance(margin);
        system[[earlier, earlier]] += (1.0 - chance).powi(2);
        system[[later, later]] += chance.powi(2);
        system[[earlier, later]] -= chance * (1.0 - chance);
    }
    let is_definite = cholesky_in_place(system.view_mut())?;
    assert!(is_definite, "every pair's chances are above zero");
    lapack::solve_upper_transposed(system.view(), solution.view_mut())?;
    lapack::solve_upper(system.view(), solution.view_mut())?;
    chances.assign(&(&solution.column(0) / solution.sum()).mapv(|chance| chance.clamp(0.0, 1.0)));
    Ok(())
}
