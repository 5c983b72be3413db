//! Made-up data, with scikit-learn's numbers: each recipe draws in the order that scikit-learn's does.

use std::f64::consts::{PI, TAU};

use ndarray::{Array1, Array2, ArrayView2, s};

use crate::array::linspace;
use crate::linalg::blocks::RowBlocks;
use crate::linalg::{checks, matmul, qr};
use crate::random::Random;
use crate::scalar::float_text;
use crate::{Result, bail, memory, monitor};

/// A linear model's data, of which only some features matter.
#[derive(Clone, Debug)]
pub struct Regression {
    pub n_samples: usize,
    pub n_features: usize,
    pub n_informative: usize,
    pub n_targets: usize,
    pub bias: f64,
    /// About how many singular values are large. With none, the features are independent.
    pub effective_rank: Option<usize>,
    pub tail_strength: f64,
    pub noise: f64,
    pub shuffle: bool,
}

impl Regression {
    /// `[x, y, coef]`, the last two with a column for each target.
    pub fn make(&self, random: &mut Random) -> Result<[Array2<f64>; 3]> {
        let (rows, columns) = (self.n_samples, self.n_features);
        check_counts(&[("n_samples", rows), ("n_features", columns), ("n_targets", self.n_targets)])?;
        check_spread("noise", self.noise)?;
        let x = match self.effective_rank {
            Some(rank) => self.low_rank(rank, random)?,
            None => random.normal_matrix(rows, columns)?,
        };
        let mut coef = memory::zeros(columns, self.n_targets, "the coefficients")?;
        coef.slice_mut(s![..self.n_informative.min(columns), ..])
            .map_inplace(|value| *value = 100.0 * random.uniform());
        let mut y = matmul(x.view(), coef.view())? + self.bias;
        if self.noise > 0.0 {
            y.scaled_add(self.noise, &random.normal_matrix(rows, self.n_targets)?);
        }
        if !self.shuffle {
            return Ok([x, y, coef]);
        }
        let (rows, columns) = (random.permutation(rows)?, random.permutation(columns)?);
        let targets: Vec<usize> = (0..self.n_targets).collect();
        Ok([picked(&x, &rows, &columns)?, picked(&y, &rows, &targets)?, picked(&coef, &columns, &targets)?])
    }

    fn low_rank(&self, rank: usize, random: &mut Random) -> Result<Array2<f64>> {
        check_counts(&[("effective_rank", rank)])?;
        if !(0.0..=1.0).contains(&self.tail_strength) {
            bail!("tail_strength must be from 0 to 1, not {}", float_text(self.tail_strength));
        }
        let count = self.n_samples.min(self.n_features);
        let left = qr(random.normal_matrix(self.n_samples, count)?.view())?.0;
        let right = qr(random.normal_matrix(self.n_features, count)?.view())?.0;
        let values = Array1::from_shape_fn(count, |at| {
            let place = at as f64 / rank as f64;
            (1.0 - self.tail_strength) * (-place * place).exp() + self.tail_strength * (-0.1 * place).exp()
        });
        matmul((left * values).view(), right.t())
    }
}

/// How many points there are.
#[derive(Clone, Debug)]
pub enum Counts {
    Total(usize),
    ByClass(Vec<usize>),
}

impl Counts {
    /// The first classes take what does not divide evenly.
    fn of(&self, classes: usize) -> Result<Vec<usize>> {
        match self {
            Self::Total(total) => {
                Ok((0..classes).map(|at| total / classes + usize::from(at < total % classes)).collect())
            }
            Self::ByClass(counts) if counts.len() == classes => Ok(counts.clone()),
            Self::ByClass(counts) => bail!("n_samples has {} counts, but there are {classes} classes", counts.len()),
        }
    }

    /// For two curves, the second takes the odd point.
    fn of_two(&self) -> Result<Vec<usize>> {
        if let Self::Total(total) = self { Ok(vec![total / 2, total - total / 2]) } else { self.of(2) }
    }
}

/// Points, and the number of each one's class.
#[derive(Clone, Debug)]
pub struct Labelled {
    pub x: Array2<f64>,
    pub y: Array1<f64>,
}

impl Labelled {
    /// At the origin, class after class.
    fn blank(counts: &[usize], features: usize) -> Result<Self> {
        let total = counts.iter().fold(0, |total: usize, &count| total.saturating_add(count));
        check_counts(&[("n_samples", total), ("n_features", features)])?;
        memory::check(total, features.saturating_add(2).saturating_mul(2), "the data")?;
        let y =
            counts.iter().enumerate().flat_map(|(class, &count)| std::iter::repeat_n(class as f64, count)).collect();
        Ok(Self { x: memory::zeros(total, features, "the data")?, y })
    }

    fn shuffled(self, random: &mut Random) -> Result<Self> {
        let (rows, columns) = (random.permutation(self.y.len())?, Vec::from_iter(0..self.x.ncols()));
        Ok(Self { x: picked(&self.x, &rows, &columns)?, y: rows.iter().map(|&row| self.y[row]).collect() })
    }
}

/// `count` centres, uniform in a box.
pub fn centres(count: usize, features: usize, [low, high]: [f64; 2], random: &mut Random) -> Result<Array2<f64>> {
    check_counts(&[("centers", count), ("n_features", features)])?;
    let mut centres = memory::zeros(count, features, "the centres")?;
    centres.map_inplace(|value| *value = low + (high - low) * random.uniform());
    Ok(centres)
}

/// A normal cloud round each row of `centres`. `spreads` has one standard deviation, or one for each.
pub fn blobs(
    counts: &Counts,
    centres: ArrayView2<f64>,
    spreads: &[f64],
    shuffle: bool,
    random: &mut Random,
) -> Result<Labelled> {
    check_counts(&[("centers", centres.nrows())])?;
    checks::finite(centres, "centers")?;
    if spreads.len() != 1 && spreads.len() != centres.nrows() {
        bail!("cluster_std has {} values, but there are {} centers", spreads.len(), centres.nrows());
    }
    spreads.iter().try_for_each(|&spread| check_spread("cluster_std", spread))?;
    let mut points = Labelled::blank(&counts.of(centres.nrows())?, centres.ncols())?;
    points.x = random.normal_matrix(points.y.len(), centres.ncols())?;
    for (mut point, &class) in points.x.rows_mut().into_iter().zip(&points.y) {
        let spread = spreads[(class as usize).min(spreads.len() - 1)];
        point.iter_mut().zip(centres.row(class as usize)).for_each(|(value, centre)| *value = centre + spread * *value);
    }
    if shuffle { points.shuffled(random) } else { Ok(points) }
}

/// Two classes on curves in the plane.
#[derive(Clone, Debug)]
pub struct TwoCurves {
    pub counts: Counts,
    pub shuffle: bool,
    pub noise: Option<f64>,
}

impl TwoCurves {
    /// Two half circles that hook into each other.
    pub fn moons(&self, random: &mut Random) -> Result<Labelled> {
        self.traced(PI, |[x, y]| [1.0 - x, 1.0 - y - 0.5], random)
    }

    /// The unit circle round one of radius `factor`.
    pub fn circles(&self, factor: f64, random: &mut Random) -> Result<Labelled> {
        if !(0.0..1.0).contains(&factor) {
            bail!("factor is the inner circle's radius, from 0 up to 1, not {}", float_text(factor));
        }
        self.traced(TAU, |point| point.map(|value| value * factor), random)
    }

    /// Class 0 lies on an arc of the unit circle, and class 1 where `second` takes that.
    fn traced(&self, arc: f64, second: impl Fn([f64; 2]) -> [f64; 2], random: &mut Random) -> Result<Labelled> {
        let counts = self.counts.of_two()?;
        self.noise.map_or(Ok(()), |noise| check_spread("noise", noise))?;
        let (mut points, interrupt) = (Labelled::blank(&counts, 2)?, monitor::interrupt());
        let mut places = points.x.as_slice_mut().expect("it is row-major").as_chunks_mut::<2>().0.iter_mut();
        for (class, &count) in counts.iter().enumerate() {
            for (angle, place) in linspace(0.0, arc, count, arc < TAU)?.as_vector()?.iter().zip(&mut places) {
                interrupt.check()?;
                let (sin, cos) = angle.sin_cos();
                *place = if class == 0 { [cos, sin] } else { second([cos, sin]) };
            }
        }
        if self.shuffle {
            points = points.shuffled(random)?;
        }
        if let Some(noise) = self.noise {
            points.x.scaled_add(noise, &random.normal_matrix(points.y.len(), 2)?);
        }
        Ok(points)
    }
}

fn picked(from: &Array2<f64>, rows: &[usize], columns: &[usize]) -> Result<Array2<f64>> {
    let (mut picked, width) = (memory::zeros(rows.len(), columns.len(), "the data")?, from.ncols());
    let from = from.as_standard_layout();
    let from = from.as_slice().expect("it is row-major");
    RowBlocks::new(rows.len(), 4096, 200 + 8 * width).fill(picked.view_mut(), |range, mut out| {
        for (to, &row) in out.as_slice_mut().expect("it is row-major").chunks_mut(columns.len()).zip(&rows[range]) {
            to.iter_mut().zip(columns).for_each(|(to, &column)| *to = from[row * width + column]);
        }
        Ok(())
    })?;
    Ok(picked)
}

fn check_counts(counts: &[(&str, usize)]) -> Result<()> {
    counts.iter().find(|count| count.1 == 0).map_or(Ok(()), |(name, _)| bail!("{name} must be 1 or more"))
}

fn check_spread(name: &str, spread: f64) -> Result<()> {
    if !(0.0..f64::INFINITY).contains(&spread) {
        bail!("{name} is a standard deviation, so it cannot be {}", float_text(spread));
    }
    Ok(())
}
