//! Draws from the named distributions, by the methods of NumPy's `RandomState`. Single draws trust their parameters.

use ndarray::{Array2, ArrayView1, ArrayView2, Axis};
use statrs::function::gamma::ln_gamma;

use super::Random;
use crate::linalg::{checks, matmul, svd};
use crate::{Result, bail, memory};

impl Random {
    fn exponential(&mut self) -> f64 {
        -(1.0 - self.uniform()).ln()
    }

    /// With scale 1. Above a shape of 1, this is Marsaglia and Tsang's method.
    pub fn gamma(&mut self, shape: f64) -> f64 {
        if shape == 0.0 || !shape.is_finite() {
            return shape;
        } else if shape == 1.0 {
            return self.exponential();
        } else if shape < 1.0 {
            return self.small_gamma(shape);
        }
        let centre = shape - 1.0 / 3.0;
        let spread = 1.0 / (9.0 * centre).sqrt();
        loop {
            let z = self.normal();
            let root = 1.0 + spread * z;
            if root <= 0.0 {
                continue;
            }
            let (cube, u) = (root * root * root, self.uniform());
            if u < 1.0 - 0.0331 * (z * z) * (z * z) || u.ln() < 0.5 * z * z + centre * (1.0 - cube + cube.ln()) {
                return centre * cube;
            }
        }
    }

    fn small_gamma(&mut self, shape: f64) -> f64 {
        loop {
            let (u, limit) = (self.uniform(), self.exponential());
            let excess = if u <= 1.0 - shape { 0.0 } else { -((1.0 - u) / shape).ln() };
            let drawn = u.min(1.0 - shape) + shape * excess;
            let drawn = drawn.powf(1.0 / shape);
            if drawn <= limit + excess {
                return drawn;
            }
        }
    }

    pub fn chisquare(&mut self, df: f64) -> f64 {
        2.0 * self.gamma(df / 2.0)
    }

    pub fn standard_t(&mut self, df: f64) -> f64 {
        (df / 2.0).sqrt() * self.normal() / self.gamma(df / 2.0).sqrt()
    }

    pub fn f(&mut self, dfnum: f64, dfden: f64) -> f64 {
        (self.chisquare(dfnum) * dfden) / (self.chisquare(dfden) * dfnum)
    }

    pub fn poisson(&mut self, mean: f64) -> u64 {
        if mean >= 10.0 {
            return self.large_poisson(mean);
        }
        let (floor, mut product, mut count) = ((-mean).exp(), 1.0, 0);
        if mean > 0.0 {
            product *= self.uniform();
        }
        while product > floor {
            product *= self.uniform();
            count += 1;
        }
        count
    }

    /// Hörmann's transformed rejection (1993), in his letters.
    fn large_poisson(&mut self, mean: f64) -> u64 {
        let b = 0.931 + 2.53 * mean.sqrt();
        let a = -0.059 + 0.02483 * b;
        loop {
            let (u, v) = (self.uniform() - 0.5, self.uniform());
            let edge = 0.5 - u.abs();
            let count = ((2.0 * a / edge + b) * u + mean + 0.43).floor();
            if edge >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2.0) {
                return count as u64;
            }
            if count < 0.0 || edge < 0.013 && v > edge {
                continue;
            }
            let height = v * (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
            if height.ln() <= count * mean.ln() - mean - ln_gamma(count + 1.0) {
                return count as u64;
            }
        }
    }

    pub fn binomial(&mut self, trials: u64, chance: f64) -> u64 {
        if chance > 0.5 {
            trials.saturating_sub(self.binomial(trials, 1.0 - chance))
        } else if trials as f64 * chance > 30.0 {
            self.large_binomial(trials as f64, chance) as u64
        } else {
            self.small_binomial(trials as f64, chance) as u64
        }
    }

    /// Walks up the distribution function.
    fn small_binomial(&mut self, n: f64, p: f64) -> f64 {
        let q = 1.0 - p;
        let (none, most) = ((n * (-p).ln_1p()).exp(), n.min(n * p + 10.0 * (n * p * q + 1.0).sqrt()));
        let (mut count, mut mass, mut left) = (0.0, none, self.uniform());
        while left > mass {
            count += 1.0;
            if count > most {
                (count, mass, left) = (0.0, none, self.uniform());
            } else {
                left -= mass;
                mass = (n - count + 1.0) * p * mass / (count * q);
            }
        }
        count
    }

    /// Kachitvichyanukul and Schmeiser's BTPE (1988): a triangle, two parallelograms and two exponential tails.
    fn large_binomial(&mut self, n: f64, p: f64) -> f64 {
        let (q, peak) = (1.0 - p, n * p + p);
        let mode = peak.floor();
        let triangle = (2.195 * (n * p * q).sqrt() - 4.6 * q).floor() + 0.5;
        let (middle, height) = (mode + 0.5, 0.134 + 20.5 / (15.3 + mode));
        let (left, right) = (middle - triangle, middle + triangle);
        let [left_rate, right_rate] =
            [(peak - left) / (peak - left * p), (right - peak) / (right * q)].map(|a| a * (1.0 + a / 2.0));
        let body = triangle * (1.0 + 2.0 * height);
        let with_left_tail = body + height / left_rate;
        loop {
            let (u, v) = (self.uniform() * (with_left_tail + height / right_rate), self.uniform());
            let (count, v) = if u <= triangle {
                return (middle - triangle * v + u).floor();
            } else if u <= body {
                let x = left + (u - triangle) / height;
                (x.floor(), v * height + 1.0 - (mode - x + 0.5).abs() / triangle)
            } else if u <= with_left_tail {
                ((left + v.ln() / left_rate).floor(), v * (u - body) * left_rate)
            } else {
                ((right - v.ln() / right_rate).floor(), v * (u - with_left_tail) * right_rate)
            };
            if (0.0..=n).contains(&count) && v <= 1.0 && is_under_binomial(v, count, mode, n, p) {
                return count;
            }
        }
    }

    /// `count` rows.
    pub fn multivariate_normal(
        &mut self,
        mean: ArrayView1<f64>,
        cov: ArrayView2<f64>,
        count: usize,
    ) -> Result<Array2<f64>> {
        let size = mean.len();
        if cov.dim() != (size, size) {
            bail!("mean has {size} values, so cov must be {size} × {size}, not {} × {}", cov.nrows(), cov.ncols();
                "for independent values, write cov = diag(variances)");
        }
        checks::finite(mean.insert_axis(Axis(1)), "mean")?;
        checks::finite(cov, "cov")?;
        checks::symmetric(cov, "cov")?;
        let (u, values, mut root) = svd(cov)?;
        for (at, mut row) in root.rows_mut().into_iter().enumerate() {
            // The two singular vectors of a negative eigenvalue point in opposite ways.
            if values[at] > 1e-8 * values[0] && (row.dot(&u.column(at)) - 1.0).abs() > 1e-3 {
                bail!("cov is not a covariance matrix: it has a negative eigenvalue";
                    "no covariance can be larger in size than the product of the two standard deviations");
            }
            row *= values[at].sqrt();
        }
        Ok(matmul(self.normal_matrix(count, size)?.view(), root.view())? + mean)
    }

    /// What [`Self::normals`] gives, row by row.
    pub fn normal_matrix(&mut self, rows: usize, columns: usize) -> Result<Array2<f64>> {
        memory::check(rows, columns, "a random array")?;
        Ok(Array2::from_shape_vec((rows, columns), self.normals(rows * columns)?).expect("the size is the same"))
    }
}

/// Whether `v` is at most the probability of `count` over that of the mode.
fn is_under_binomial(v: f64, count: f64, mode: f64, n: f64, p: f64) -> bool {
    let (q, away) = (1.0 - p, (count - mode).abs());
    let variance = n * p * q;
    if away <= 20.0 || away >= variance / 2.0 - 1.0 {
        let steps = count.min(mode) as u64 + 1..=count.max(mode) as u64;
        let ratio: f64 = steps.map(|step| p / q * ((n + 1.0) / step as f64 - 1.0)).product();
        return v <= if count >= mode { ratio } else { ratio.recip() };
    }
    let margin = away / variance * ((away * (away / 3.0 + 0.625) + 1.0 / 6.0) / variance + 0.5);
    let (height, normal) = (v.ln(), -away * away / (2.0 * variance));
    if (height - normal).abs() > margin {
        return height < normal;
    }
    let [x, f, z, w] = [count + 1.0, mode + 1.0, n + 1.0 - mode, n - count + 1.0];
    let stirling =
        |x: f64| [99.0, 132.0, 462.0, 13680.0].iter().fold(140.0, |inner, c| c - inner / (x * x)) / x / 166_320.0;
    let leading =
        (mode + 0.5) * (f / x).ln() + (n - mode + 0.5) * (z / w).ln() + (count - mode) * (w * p / (x * q)).ln();
    height <= leading + stirling(f) + stirling(z) + stirling(x) + stirling(w)
}
