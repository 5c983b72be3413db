use std::fmt;

use ndarray::Array1;

/// The usual table of a linear fit, intercept first. A coefficient that the data does not determine has NaN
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
    /// False if `t` is compared with the normal distribution, and so is headed z.
    pub uses_t: bool,
    pub title: Option<String>,
    /// Those of a generalised linear model and of a constant. They stand in for R² and F, which are then NaN.
    pub deviances: Option<[f64; 2]>,
    /// Further lines for the foot of the table.
    pub remarks: Vec<String>,
}

/// A number to so many significant digits.
pub fn figure(value: f64, digits: usize) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size if !size.is_finite() => value.to_string().to_lowercase(),
        size @ 1e-3..1e6 => format!("{value:.*}", (digits as f64 - 1.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.*e}", digits - 1),
    }
}

impl Summary {
    pub fn headings(&self) -> [&'static str; 7] {
        let [statistic, chance] = if self.uses_t { ["t", "P>|t|"] } else { ["z", "P>|z|"] };
        ["", "coef", "std err", statistic, chance, "[0.025", "0.975]"]
    }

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
    pub fn notes(&self) -> Vec<String> {
        let Self { n, df_model, df_resid, .. } = self;
        let mut notes = match self.deviances {
            Some([deviance, null]) => vec![
                format!("{n} rows; deviance {} on {df_resid} degrees of freedom", figure(deviance, 5)),
                format!("null deviance {} on {}", figure(null, 5), n - 1),
            ],
            None => vec![
                format!(
                    "{n} rows; residual standard deviation {} on {df_resid} degrees of freedom",
                    figure(self.residual_sd, 4)
                ),
                format!("R² {:.4}, adjusted {:.4}", self.r2, self.adj_r2),
            ],
        };
        if !self.f.is_nan() {
            notes.push(format!("F({df_model}, {df_resid}) = {}, p = {}", figure(self.f, 4), figure(self.f_p, 2)));
        }
        [notes, self.remarks.clone()].concat()
    }
}

/// Rows of cells as lines: a label on the left, and then columns set to the right.
pub fn aligned(rows: &[impl AsRef<[String]>]) -> String {
    const WIDEST: usize = 200;
    let width = |column: usize| rows.iter().map(|row| row.as_ref()[column].chars().count()).fold(0, usize::max);
    let widths: Vec<_> = (0..rows.first().map_or(0, |row| row.as_ref().len())).map(|j| width(j).min(WIDEST)).collect();
    let cell = |(column, (cell, width)): (usize, (&String, &usize))| {
        // A label may come from a file, which must not drive the terminal.
        let cell = cell.replace(char::is_control, "\u{fffd}");
        if column == 0 { format!("{cell:width$}") } else { format!("  {cell:>width$}") }
    };
    let lines = rows.iter().map(|row| row.as_ref().iter().zip(&widths).enumerate().map(cell).collect::<String>());
    lines.collect::<Vec<_>>().join("\n")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let rows = [vec![self.headings().map(str::to_owned)], self.rows()].concat();
        self.title.iter().try_for_each(|title| write!(f, "{title}\n\n"))?;
        write!(f, "{}\n\n{}", aligned(&rows), self.notes().join("\n"))
    }
}
