//! Lines for one varied parameter, and a heat map for two.

use lectern_host::Result;
use lectern_plot::{Errors, Figure, Grid, Scale, Style};

use super::plan::{Axis, Plan};
use super::report::{Report, Row};
use crate::what_if::setting::Setting;

/// More heat maps than this go on another row.
const PANELS_ACROSS: usize = 3;

pub(super) fn draw(plan: &Plan, report: &Report) -> Result<Option<Figure>> {
    let varied: Vec<_> = (0..plan.axes.len()).filter(|&at| plan.axes[at].values.len() > 1).collect();
    let numeric: Vec<_> =
        (0..report.names.len()).filter(|&at| report.rows.iter().any(|row| result(row, at).0.is_finite())).collect();
    match varied[..] {
        _ if numeric.is_empty() => Ok(None),
        [across] => lines(plan, report, across, &numeric).map(Some),
        [down, across] if plan.total <= lectern_plot::MAX_POINTS / numeric.len() => {
            heat_maps(plan, report, [down, across], &numeric).map(Some)
        }
        _ => Ok(None),
    }
}

/// A mean and its spread, or NaN, which leaves a gap.
fn result(row: &Row, at: usize) -> (f64, f64) {
    row.results.get(at).and_then(|(mean, spread)| Some((mean.number()?, *spread))).unwrap_or((f64::NAN, f64::NAN))
}

fn labels(axis: &Axis) -> Vec<String> {
    axis.values.iter().map(Setting::label).collect()
}

/// The indices of an axis's values: numbers in rising order, and anything else as it was given.
fn order(axis: &Axis) -> Vec<usize> {
    let mut indices: Vec<_> = (0..axis.values.len()).collect();
    if let Some(numbers) = axis.values.iter().map(Setting::number).collect::<Option<Vec<_>>>() {
        indices.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]));
    }
    indices
}

/// What the chart's numbers are.
fn quantity(report: &Report, names: &str) -> String {
    if report.repeats == 1 { names.to_owned() } else { format!("{names}: mean of {} runs", report.repeats) }
}

/// Whether the values crowd at the low end of a plain axis.
fn is_logarithmic(values: &[f64]) -> bool {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let (least, middle, most) = (sorted[0], sorted[(sorted.len() - 1) / 2], sorted[sorted.len() - 1]);
    least > 0.0 && most >= 30.0 * least && middle < most / 4.0
}

fn lines(plan: &Plan, report: &Report, across: usize, numeric: &[usize]) -> Result<Figure> {
    let (axis, mut figure) = (&plan.axes[across], Figure::default());
    let axes = figure.axes(0);
    let places = match axis.values.iter().map(Setting::number).collect::<Option<Vec<_>>>() {
        Some(numbers) => {
            axes.x.scale = if is_logarithmic(&numbers) { Scale::Log } else { Scale::Linear };
            numbers
        }
        None => axes.x.place_categories(&labels(axis))?,
    };
    let mut rows: Vec<_> =
        report.rows.iter().map(|row| (places[plan.positions(row.combination)[across]], row)).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    let x: Vec<_> = rows.iter().map(|row| row.0).collect();
    for &at in numeric {
        let (means, spreads): (Vec<_>, Vec<_>) = rows.iter().map(|row| result(row.1, at)).unzip();
        let style = Style::parse("o-")?.label(&report.names[at]);
        match report.repeats {
            1 => axes.plot(&x, &means, &style)?,
            _ => axes.errorbar(&x, &means, Errors::vertical(&spreads), &style)?,
        }
    }
    let names: Vec<_> = numeric.iter().map(|&at| &*report.names[at]).collect();
    axes.xlabel(&axis.parameter.name).ylabel(quantity(report, &names.join(", "))).legend().grid();
    if report.repeats > 1 {
        axes.title("Bars reach one standard deviation each way");
    }
    Ok(figure)
}

fn heat_maps(plan: &Plan, report: &Report, varied: [usize; 2], numeric: &[usize]) -> Result<Figure> {
    let [down, across] = varied.map(|at| &plan.axes[at]);
    let mut figure = Figure::subplots(numeric.len().div_ceil(PANELS_ACROSS), numeric.len().min(PANELS_ACROSS))?;
    let [rows, columns] = [down, across].map(order);
    let sorted_labels =
        |axis: &Axis, order: &[usize]| order.iter().map(|&at| axis.values[at].label()).collect::<Vec<_>>();
    for (panel, &at) in numeric.iter().enumerate() {
        let mut means = vec![f64::NAN; plan.total];
        report.rows.iter().for_each(|row| means[row.combination] = result(row, at).0);
        let cells = rows.iter().flat_map(|row| columns.iter().map(move |column| row * across.values.len() + column));
        let means: Vec<_> = cells.map(|cell| means[cell]).collect();
        let axes = figure.axes(panel);
        axes.heatmap(Grid::new(&means, down.values.len(), across.values.len())?, &Style::default())?;
        axes.x.set_labels(&sorted_labels(across, &columns))?;
        axes.y.set_labels(&sorted_labels(down, &rows))?;
        axes.title(&report.names[at]).xlabel(&across.parameter.name).ylabel(&down.parameter.name);
        axes.colorbar(quantity(report, &report.names[at]))?;
    }
    Ok(figure)
}
