use lectern_math::models::Diagnostics;
use lectern_plot::{Figure, Note, Style};

use crate::Result;

const NUMBERED_ROWS: usize = 3;

pub(super) fn figure(diagnostics: &Diagnostics) -> Result<Figure> {
    let Diagnostics { fitted, residuals, standardised, normal_quantiles, leverage } = diagnostics;
    let (points, guide) = (Style::default().alpha(0.7), Style::parse("k--")?.alpha(0.5));
    let (standardised, quantiles) = (standardised.to_vec(), normal_quantiles.to_vec());
    let panels = 2 + usize::from(leverage.is_some());
    let mut figure = Figure::subplots(1, panels)?;

    let axes = figure.axes(0).title("Residuals").xlabel("Prediction").ylabel("Residual");
    axes.scatter(&fitted.to_vec(), &residuals.to_vec(), &points)?;
    axes.axhline(0.0, &guide)?;

    let mut sorted = standardised.clone();
    sorted.sort_by(f64::total_cmp);
    let ends = [quantiles[0], quantiles[quantiles.len() - 1]];
    let axes = figure.axes(1).title("Normal Q-Q").xlabel("Normal quantile").ylabel("Standardised residual");
    axes.scatter(&quantiles, &sorted, &points)?;
    axes.plot(&ends, &ends, &guide)?;

    if let Some(leverage) = leverage {
        let axes = figure.axes(2).title("Leverage").xlabel("Leverage").ylabel("Standardised residual");
        axes.scatter(&leverage.to_vec(), &standardised, &points)?;
        axes.axhline(0.0, &guide)?;
        // Cook's distance, but for a constant factor.
        let sway = |row: usize| standardised[row].powi(2) * leverage[row] / (1.0 - leverage[row]).max(f64::EPSILON);
        let mut rows: Vec<usize> = (0..leverage.len()).collect();
        rows.sort_by(|&a, &b| sway(b).total_cmp(&sway(a)));
        for &row in rows.iter().take(NUMBERED_ROWS) {
            axes.text(Note::new(leverage[row], standardised[row], format!(" {row}")), &Style::default())?;
        }
    }
    Ok(figure)
}
