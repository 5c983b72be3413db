use lectern_math::models::Diagnostics;
use lectern_plot::{Align, Figure, Note, Style};

use crate::Result;

const NUMBERED_ROWS: usize = 3;
/// As shares of the points' extent: how far a label stands beside its point, and above the next label.
const LABEL_OFFSET: f64 = 0.15;
const LABEL_SPACING: f64 = 0.16;

pub(super) fn figure(diagnostics: &Diagnostics) -> Result<Figure> {
    numbered_figure(diagnostics, &|row| row)
}

/// `number` finds a row in the user's table.
pub(in crate::builtins) fn numbered_figure(
    diagnostics: &Diagnostics,
    number: &dyn Fn(usize) -> usize,
) -> Result<Figure> {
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
        let mut rows: Vec<usize> = (0..leverage.len()).filter(|&row| sway(row) > 0.0).collect();
        rows.sort_by(|&a, &b| sway(b).total_cmp(&sway(a)));
        rows.truncate(NUMBERED_ROWS);
        for label in labels(rows, &leverage.to_vec(), &standardised, number) {
            axes.text(label, &Style::default())?;
        }
    }
    Ok(figure)
}

/// Each label has a height of its own and lies towards the middle, so none meets another or the edge at any width.
fn labels(mut rows: Vec<usize>, x: &[f64], y: &[f64], number: &dyn Fn(usize) -> usize) -> Vec<Note> {
    let ends = |values: &[f64]| [f64::min, f64::max].map(|pick| values.iter().copied().fold(f64::NAN, pick));
    let ([left, right], [bottom, top]) = (ends(x), ends(y));
    let spacing = LABEL_SPACING * (top - bottom);
    rows.sort_by(|&a, &b| y[a].total_cmp(&y[b]));
    let mut floor = bottom;
    let label = |(index, &row): (usize, &usize)| {
        let height = y[row].max(floor).min(top - spacing * (rows.len() - 1 - index) as f64);
        floor = height + spacing;
        let (side, align) = if x[row] > left.midpoint(right) { (-1.0, Align::End) } else { (1.0, Align::Start) };
        let note = Note::new(x[row] + side * LABEL_OFFSET * (right - left), height, format!("row {}", number(row)));
        Note { align: [align, Align::Middle], size: 8.0, arrow_to: Some([x[row], y[row]]), ..note }
    };
    rows.iter().enumerate().map(label).collect()
}
