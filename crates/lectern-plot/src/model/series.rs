//! Charts of vectors: lines, markers, error bars, bars, bands, rules and notes.

use super::axes::{Axes, Location};
use super::color::{Color, ColorScale};
use super::layer::{BAR_WEIGHT, Layer, Point, Shape, oriented};
use super::style::{Align, Dash, Marker, Style, within};
use crate::error::{Error, Result};

/// How far error bars reach below and above each point. Each list is empty, one number, or one for each point.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Errors {
    pub x: [Vec<f64>; 2],
    pub y: [Vec<f64>; 2],
    /// Half the width of the cap on each end, in points.
    pub capsize: f64,
}

impl Errors {
    /// The same reach up and down.
    pub fn vertical(reach: &[f64]) -> Self {
        Self { y: [reach.to_vec(), reach.to_vec()], capsize: 3.0, ..Self::default() }
    }

    pub(crate) fn reach(&self, direction: usize) -> Option<&[Vec<f64>; 2]> {
        Some([&self.x, &self.y][direction]).filter(|sides| sides.iter().all(|side| !side.is_empty()))
    }

    /// The point and the two ends of each bar in one direction.
    pub(crate) fn bars(&self, points: &[Point], direction: usize) -> impl Iterator<Item = (Point, [Point; 2])> {
        self.reach(direction).into_iter().flat_map(move |[below, above]| {
            let bar = move |(i, point): (usize, &Point)| {
                let end = |by: f64| oriented(direction, point[direction] + by, point[1 - direction]);
                (*point, [end(-nth(below, i)), end(nth(above, i))])
            };
            points.iter().enumerate().map(bar).filter(|bar| bar.1.as_flattened().iter().all(|v| v.is_finite()))
        })
    }

    fn check(&self, count: usize) -> Result<()> {
        within("capsize", self.capsize, 0.0, 100.0)?;
        for (name, sides) in [("xerr", &self.x), ("yerr", &self.y)] {
            sides.iter().filter(|side| !side.is_empty()).try_for_each(|side| one_or_each(name, side.len(), count))?;
            if let Some(bad) = sides.iter().flatten().find(|&&reach| reach < 0.0) {
                return Err(Error::new(format!("{name} holds {bad}")).hint("give distances, which are never negative"));
            }
        }
        Ok(())
    }
}

/// The layout of a bar chart. `widths` and `bases` hold one number, or one for each bar.
#[derive(Debug, Clone)]
pub struct Bars {
    pub widths: Vec<f64>,
    pub bases: Vec<f64>,
    pub horizontal: bool,
    /// Whether a position is the edge of its bar, not the middle.
    pub from_edge: bool,
    pub errors: Errors,
}

impl Default for Bars {
    fn default() -> Self {
        Self { widths: vec![0.8], bases: vec![0.0], horizontal: false, from_edge: false, errors: Errors::default() }
    }
}

/// Text at a point of the data.
#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub text: String,
    pub at: [f64; 2],
    /// Across, then down.
    pub align: [Align; 2],
    /// In points.
    pub size: f64,
    pub arrow_to: Option<[f64; 2]>,
}

impl Note {
    pub fn new(x: f64, y: f64, text: impl Into<String>) -> Self {
        Self { text: text.into(), at: [x, y], align: [Align::Start, Align::End], size: 10.0, arrow_to: None }
    }
}

pub(crate) fn nth(values: &[f64], index: usize) -> f64 {
    values[index % values.len()]
}

fn one_or_each(name: &str, length: usize, count: usize) -> Result<()> {
    if length == 1 || length == count {
        return Ok(());
    }
    Err(Error::new(format!("{name} has {length} values for {count} points"))
        .hint("give one value, or one for each point"))
}

impl Axes {
    fn series(&mut self, x: &[f64], y: &[f64], errors: Errors, style: &Style, dash: Dash) -> Result<Layer> {
        if x.len() != y.len() {
            return Err(
                Error::new(format!("x has {} values but y has {}", x.len(), y.len())).hint("give one y for each x")
            );
        }
        self.check_room(x.len())?;
        errors.check(x.len())?;
        if !style.sizes.is_empty() {
            one_or_each("s", style.sizes.len(), x.len())?;
        }
        let points = x.iter().zip(y).map(|(&x, &y)| [x, y]).collect();
        self.styled(Shape::Series { points, errors: Box::new(errors) }, style, dash)
    }

    /// A line through the points, in their order.
    pub fn plot(&mut self, x: &[f64], y: &[f64], style: &Style) -> Result<()> {
        self.errorbar(x, y, Errors::default(), style)
    }

    pub fn errorbar(&mut self, x: &[f64], y: &[f64], errors: Errors, style: &Style) -> Result<()> {
        let layer = self.series(x, y, errors, style, Dash::Solid)?;
        self.push(layer)
    }

    pub fn scatter(&mut self, x: &[f64], y: &[f64], style: &Style) -> Result<()> {
        for length in
            [style.values.len(), style.colors.len(), style.groups.len()].into_iter().filter(|&length| length > 0)
        {
            one_or_each("c", length, x.len())?;
        }
        if !style.groups.is_empty() {
            return self.scatter_groups(x, y, style);
        }
        let mut layer = self.series(x, y, Errors::default(), style, Dash::None)?;
        layer.marker.get_or_insert(Marker::Circle);
        if !style.values.is_empty() && !x.is_empty() {
            let values = (0..x.len()).map(|i| nth(&style.values, i)).collect();
            layer.mapped = Some((values, ColorScale::over(&style.values, style)?));
        }
        self.push(layer)
    }

    /// A layer for each group, which the legend lists the first time that it is drawn.
    fn scatter_groups(&mut self, x: &[f64], y: &[f64], style: &Style) -> Result<()> {
        // When the colours run out, the marker changes.
        const MARKERS: [Marker; 5] = [Marker::Circle, Marker::Square, Marker::Up, Marker::Diamond, Marker::Cross];
        // The panel changes only if every group fits.
        let mut axes = self.clone();
        let plain = Style { color: Some(Color::CLEAR), groups: Vec::new(), ..style.clone() };
        axes.series(x, y, Errors::default(), &plain, Dash::None)?;
        let plain = Style { sizes: Vec::new(), ..plain };
        let ranks = axes.groups.place_categories(&style.groups)?;
        let mut members = vec![Vec::new(); axes.groups.categories.len()];
        (0..x.len()).for_each(|row| members[nth(&ranks, row) as usize].push(row));
        for (rank, rows) in members.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let pick = |values: &[f64]| rows.iter().map(|&row| nth(values, row)).collect::<Vec<_>>();
            let sizes = if style.sizes.len() > 1 { pick(&style.sizes) } else { style.sizes.clone() };
            let own = Style { sizes, ..plain.clone() }.color(Color::cycle(rank));
            let mut layer = axes.series(&pick(x), &pick(y), Errors::default(), &own, Dash::None)?;
            layer.marker.get_or_insert(MARKERS[rank / 10 % MARKERS.len()]);
            let name = Some(&*axes.groups.categories[rank]).filter(|name| !name.is_empty()).unwrap_or("(missing)");
            layer.label = match &layer.label {
                Some(label) => Some(format!("{label}: {name}")),
                None if style.label.is_some() || rank < self.groups.categories.len() => None,
                None => Some(name.into()),
            };
            axes.push(layer)?;
        }
        axes.legend.get_or_insert(Location::Best);
        *self = axes;
        Ok(())
    }

    pub fn bar(&mut self, positions: &[f64], lengths: &[f64], bars: &Bars, style: &Style) -> Result<()> {
        let (count, along) = (positions.len(), usize::from(!bars.horizontal));
        self.check_room(count * BAR_WEIGHT)?;
        let names = if bars.horizontal { ["width", "height", "left"] } else { ["height", "width", "bottom"] };
        for (name, values) in names.into_iter().zip([lengths, &bars.widths, &bars.bases]) {
            one_or_each(name, values.len(), count)?;
        }
        bars.errors.check(count)?;
        let corners: Vec<_> = (0..count)
            .map(|i| {
                let (width, base) = (nth(&bars.widths, i), nth(&bars.bases, i));
                let edge = positions[i] - if bars.from_edge { 0.0 } else { width / 2.0 };
                [oriented(along, base, edge), oriented(along, base + nth(lengths, i), edge + width)]
            })
            .collect();
        let tip = |[from, to]: &[Point; 2]| oriented(along, to[along], from[1 - along].midpoint(to[1 - along]));
        let tips = Shape::Series { points: corners.iter().map(tip).collect(), errors: Box::new(bars.errors.clone()) };
        let layer = self.styled(Shape::Bars { corners, along }, style, Dash::None)?;
        self.push(layer)?;
        if (0..2).any(|direction| bars.errors.reach(direction).is_some()) {
            let layer = self.styled(tips, &Style::default().color(Color::INK), Dash::None)?;
            self.push(layer)?;
        }
        Ok(())
    }

    /// The bars of a histogram, one between each two edges.
    pub fn hist(&mut self, edges: &[f64], heights: &[f64], style: &Style) -> Result<()> {
        let widths: Vec<_> = edges.windows(2).map(|pair| pair[1] - pair[0]).collect();
        // A thin gap tells the bins apart, unless they are about as thin themselves.
        let style =
            Style { edgecolor: style.edgecolor.or((widths.len() <= 60).then_some(Color::WHITE)), ..style.clone() };
        self.bar(&edges[..widths.len()], heights, &Bars { widths, from_edge: true, ..Bars::default() }, &style)
    }

    /// Shades between two curves, each one number or one for each x. A NaN leaves a gap.
    pub fn fill_between(&mut self, x: &[f64], y1: &[f64], y2: &[f64], style: &Style) -> Result<()> {
        self.check_room(2 * x.len())?;
        one_or_each("y1", y1.len(), x.len())?;
        one_or_each("y2", y2.len(), x.len())?;
        let rows: Vec<_> = x.iter().enumerate().map(|(i, &x)| [x, nth(y1, i), nth(y2, i)]).collect();
        let outlines = rows
            .split(|row| row.iter().any(|value| !value.is_finite()))
            .filter(|run| !run.is_empty())
            .map(|run| run.iter().map(|r| [r[0], r[1]]).chain(run.iter().rev().map(|r| [r[0], r[2]])).collect())
            .collect();
        let layer = self.styled(Shape::Area(outlines), style, Dash::None)?;
        self.push(layer)
    }

    pub fn axhline(&mut self, y: f64, style: &Style) -> Result<()> {
        self.rule(1, y, style)
    }

    pub fn axvline(&mut self, x: f64, style: &Style) -> Result<()> {
        self.rule(0, x, style)
    }

    fn rule(&mut self, direction: usize, at: f64, style: &Style) -> Result<()> {
        let style = style.clone().color(style.color.unwrap_or(Color::cycle(0)));
        let layer = self.styled(Shape::Rule { direction, at }, &style, Dash::Solid)?;
        self.push(layer)
    }

    pub fn text(&mut self, note: Note, style: &Style) -> Result<()> {
        within("fontsize", note.size, 1.0, 200.0)?;
        let style = Style { color: style.color.or(Some(Color::INK)), alpha: style.alpha, ..Style::default() };
        let layer = self.styled(Shape::Note(note), &style, Dash::None)?;
        self.push(layer)
    }
}
