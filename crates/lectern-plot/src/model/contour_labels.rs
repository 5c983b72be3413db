//! Writes their values on level curves.

use super::axes::Axes;
use super::color::Color;
use super::finite_range;
use super::layer::{Point, Shape};
use super::series::Note;
use super::style::{Align, Dash, Style, within};
use crate::error::{Error, Result};

/// About the width and height of a label with its margin, as shares of the panel.
const LABEL: Point = [0.1, 0.055];
/// No more places than this are tried on a curve, and no more labels are written.
const MOST: usize = 200;

impl Axes {
    /// How many times [`Axes::contour`] has drawn here.
    pub fn contours(&self) -> usize {
        self.layers.iter().rev().find_map(|layer| layer.level).map_or(0, |(drawing, _)| drawing + 1)
    }

    /// Labels the curves of one call of [`Axes::contour`], counted from 0, in letters of `size` points. `name` is given
    /// a level and its usual text, and may leave it out. A curve with no room for a label gets none.
    pub fn clabel(
        &mut self,
        drawing: usize,
        name: &dyn Fn(f64, String) -> Option<String>,
        size: f64,
        style: &Style,
    ) -> Result<()> {
        within("fontsize", size, 1.0, 200.0)?;
        if drawing >= self.contours() {
            return Err(Error::new("there are no level curves to label")
                .hint("call contour(X, Y, Z) first; the bands of contourf are explained by colorbar()"));
        }
        let mut ends = Vec::new();
        self.layers.iter().filter(|layer| layer.tight).for_each(|layer| layer.visit(&mut |point| ends.push(point)));
        let axes = self.both();
        let ranges = [0, 1].map(|i| {
            let [low, high] =
                finite_range(ends.iter().map(|point| axes[i].scale.forward(point[i]))).unwrap_or([0.0, 1.0]);
            [(0, low), (1, high)]
                .map(|(end, data)| axes[i].limits[end].map_or(data, |limit| axes[i].scale.forward(limit)))
        });
        let share = |point: Point| {
            [0, 1].map(|i| (axes[i].scale.forward(point[i]) - ranges[i][0]) / (ranges[i][1] - ranges[i][0]))
        };
        let notes = self
            .layers
            .iter()
            .filter_map(|layer| if let Shape::Note(note) = &layer.shape { Some(share(note.at)) } else { None });
        let (mut taken, mut labelled) = (notes.collect::<Vec<_>>(), self.clone());
        let curves: Vec<_> = self
            .layers
            .iter()
            .filter_map(|layer| Some((layer, layer.level.filter(|level| level.0 == drawing)?.1)))
            .collect();
        let usual = crate::ticks::names(&curves.iter().map(|curve| curve.1).collect::<Vec<_>>(), crate::Scale::Linear);
        for ((layer, level), usual) in curves.into_iter().zip(usual) {
            let (Shape::Series { points, .. }, Some(text)) = (&layer.shape, name(level, usual)) else { continue };
            for run in points.split(|point| point[0].is_nan()) {
                let Some(at) = roomiest(&run.iter().map(|&point| share(point)).collect::<Vec<_>>(), &taken) else {
                    continue;
                };
                taken.push(share(run[at]));
                let note = Note { text: text.clone(), at: run[at], align: [Align::Middle; 2], size, arrow_to: None };
                let color = style.color.or(style.colors.first().copied()).unwrap_or(Color::INK);
                let mut layer = labelled.styled(Shape::Note(note), &Style::default().color(color), Dash::None)?;
                layer.is_backed = true;
                labelled.push(layer)?;
            }
        }
        *self = labelled;
        Ok(())
    }
}

/// The point of a curve that is clear of the frame and of other labels, and where it runs most nearly level.
fn roomiest(curve: &[Point], taken: &[Point]) -> Option<usize> {
    let apart = |a: Point, b: Point| ((a[0] - b[0]).abs() / LABEL[0]).max((a[1] - b[1]).abs() / LABEL[1]);
    if taken.len() >= MOST || curve.iter().all(|&point| apart(point, curve[0]) < 0.8) {
        return None;
    }
    let score = |at: usize| {
        let (point, [before, after]) =
            (curve[at], [at.saturating_sub(1), (at + 1).min(curve.len() - 1)].map(|at| curve[at]));
        let to_frame = (0..2).map(|i| 2.0 * point[i].min(1.0 - point[i]) / LABEL[i]).fold(f64::INFINITY, f64::min);
        let room = taken.iter().map(|&other| apart(point, other)).fold(to_frame, f64::min);
        let steepness = (after[1] - before[1]).abs().atan2((after[0] - before[0]).abs());
        (room >= 1.0).then(|| (at, room.min(1.5) - 0.3 * steepness))
    };
    (0..curve.len())
        .step_by(curve.len() / MOST + 1)
        .filter_map(score)
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .map(|best| best.0)
}
