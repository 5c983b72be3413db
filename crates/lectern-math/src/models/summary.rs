use std::fmt;

use ndarray::Array1;

/// The usual table of a least-squares fit, intercept first. A coefficient that the data does not determine has NaN
/// for its standard error. If the fit cannot add a constant, R² is measured from zero rather than from the mean.
#[derive(Clone, Debug)]
pub struct Summary {
    pub names: Vec<String>,
    pub coef: Array1<f64>,
    pub se: Array1<f64>,
    pub t: Array1<f64>,
    pub p: Array1<f64>,
    /// The ends of the 95% confidence intervals.
    pub low: Array1<f64>,
    pub high: Array1<f64>,
    pub r2: f64,
    pub adj_r2: f64,
    pub residual_sd: f64,
    pub f: f64,
    pub f_p: f64,
    pub n: usize,
    pub df_model: usize,
    pub df_resid: usize,
}

/// A number to so many significant digits.
fn figure(value: f64, digits: usize) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if !size.is_finite() => value.to_string().to_lowercase(),
        size @ 1e-3..1e6 => format!("{value:.*}", (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.*e}", digits - 1),
    }
}

impl Summary {
    pub const HEADINGS: [&str; 7] = ["", "coef", "std err", "t", "P>|t|", "[0.025", "0.975]"];

    /// The text under each heading, for each coefficient.
    pub fn rows(&self) -> Vec<[String; 7]> {
        let row = |i: usize| {
            let [coef, se, low, high] =
                [&self.coef, &self.se, &self.low, &self.high].map(|column| figure(column[i], 5));
            [self.names[i].clone(), coef, se, figure(self.t[i], 3), figure(self.p[i], 2), low, high]
        };
        (0..self.names.len()).map(row).collect()
    }

    /// The lines below the table.
    pub fn notes(&self) -> [String; 3] {
        [
            format!(
                "{} rows; residual standard deviation {} on {} degrees of freedom",
                self.n,
                figure(self.residual_sd, 4),
                self.df_resid
            ),
            format!("R² {:.4}, adjusted {:.4}", self.r2, self.adj_r2),
            format!("F({}, {}) = {}, p = {}", self.df_model, self.df_resid, figure(self.f, 4), figure(self.f_p, 2)),
        ]
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut rows = self.rows();
        rows.insert(0, Self::HEADINGS.map(str::to_owned));
        let widths: [usize; 7] =
            std::array::from_fn(|j| rows.iter().map(|row| row[j].chars().count()).max().unwrap_or(0));
        for row in &rows {
            write!(f, "{:1$}", row[0], widths[0].min(200))?;
            row.iter().zip(widths).skip(1).try_for_each(|(cell, width)| write!(f, "  {cell:>width$}"))?;
            writeln!(f)?;
        }
        write!(f, "\n{}", self.notes().join("\n"))
    }
}
