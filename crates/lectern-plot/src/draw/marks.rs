//! Paints a panel's data on any canvas.

use super::geometry::{Rect, is_finite, thinned};
use super::{Canvas, Dot, Lettering, font};
use crate::interrupt::{self, until_raised};
use crate::model::color::Color;
use crate::model::layer::{Layer, POINT, Pen, Point, Shape, oriented};
use crate::model::series::{Errors, Note};
use crate::model::style::Align;
use crate::sheet::View;

/// Far enough to be out of sight, near enough that differences stay finite.
const FAR: f64 = 1e300;

/// Where the data of a panel lands on a canvas.
#[derive(Clone, Copy)]
pub struct Projection {
    pub rect: Rect,
    pub views: [View; 2],
    /// Canvas units in a pixel.
    pub zoom: f64,
}

impl Projection {
    pub fn along(&self, direction: usize, value: f64) -> f64 {
        let share = self.views[direction].share(value);
        let share = if direction == 0 { share } else { 1.0 - share };
        self.rect.min[direction] + share * self.rect.size()[direction]
    }

    pub fn point(&self, point: Point) -> Point {
        [self.along(0, point[0]), self.along(1, point[1])]
    }

    /// As `point`, but zero and below on a log axis lie far past its low end, as the base of a bar should.
    fn reaching(&self, point: Point) -> Point {
        let floor = |i: usize| self.views[i].scale == crate::Scale::Log && point[i] <= 0.0;
        self.point([0, 1].map(|i| if floor(i) { 0.0 } else { point[i] })).map(|v| v.clamp(-FAR, FAR))
    }

    fn value(&self, direction: usize, position: f64) -> f64 {
        let share = (position - self.rect.min[direction]) / self.rect.size()[direction];
        self.views[direction].value(if direction == 0 { share } else { 1.0 - share })
    }

    fn stroke(&self, canvas: &mut dyn Canvas, points: &[Point], pen: Pen) {
        let pieces: Vec<_> = self.rect.grown(1e-6).clip_line(points).iter().map(|piece| thinned(piece)).collect();
        canvas.stroke(&pieces, pen);
    }

    pub(super) fn paint(&self, canvas: &mut dyn Canvas, layers: &[&Layer]) {
        until_raised(layers).for_each(|layer| self.layer(canvas, layer));
        if interrupt::is_raised() {
            let lettering = Lettering { size: 16.0, color: Color::cycle(3), align: [Align::Middle; 2], angle: 0.0 };
            canvas.text("drawing interrupted", self.rect.at([0.5; 2]), lettering);
        }
    }

    fn layer(&self, canvas: &mut dyn Canvas, layer: &Layer) {
        match &layer.shape {
            Shape::Series { points, errors } => {
                self.error_bars(canvas, points, errors, layer.error_pen());
                let placed: Vec<_> = points.iter().map(|&point| self.point(point)).collect();
                if let Some(pen) = layer.line {
                    self.stroke(canvas, &placed, pen);
                }
                if let Some(marker) = layer.marker {
                    let dot = |(i, &at)| Dot { at, size: layer.size(i), color: layer.color(i) };
                    let is_seen = |dot: &Dot| self.rect.grown(dot.size * self.zoom / 2.0).contains(dot.at);
                    let marked = placed.iter().enumerate().filter(|point| layer.is_marked(point.0));
                    let dots: Vec<_> = marked.map(dot).filter(is_seen).collect();
                    canvas.dots(&dots, marker, layer.edge, self.rect);
                }
            }
            Shape::Bars { corners, .. } => {
                for (i, &[from, to]) in until_raised(corners).enumerate().filter(|(_, bar)| bar.iter().all(is_finite)) {
                    if let Some(rect) = self.rect.overlap(self.reaching(from), self.reaching(to)) {
                        canvas.bar(rect, layer.color(i), layer.edge);
                    }
                }
            }
            Shape::Area(outlines) => {
                let clipped = |outline: &Vec<Point>| {
                    let placed = outline.iter().map(|&point| self.reaching(point)).filter(is_finite).collect();
                    thinned(&self.rect.clip_outline(placed))
                };
                let mut outlines: Vec<_> = outlines.iter().map(clipped).filter(|outline| outline.len() > 2).collect();
                canvas.fill(&outlines, layer.color(0));
                if let Some(pen) = layer.edge {
                    outlines.iter_mut().for_each(|outline| outline.push(outline[0]));
                    canvas.stroke(&outlines, pen);
                }
            }
            Shape::Image { cells, corners } => self.image(canvas, layer, *cells, *corners),
            Shape::Rule { direction, at } => {
                let at = self.along(*direction, *at);
                let ends = [self.rect.min, self.rect.max].map(|end| oriented(*direction, at, end[1 - direction]));
                layer.line.into_iter().for_each(|pen| self.stroke(canvas, &ends, pen));
            }
            Shape::Note(note) => self.note(canvas, note, layer),
            // These are painted by `space`.
            Shape::Surface { .. } | Shape::Path(_) => {}
        }
    }

    fn error_bars(&self, canvas: &mut dyn Canvas, points: &[Point], errors: &Errors, pen: Pen) {
        let cap = errors.capsize * POINT * self.zoom;
        let mut lines = Vec::new();
        for direction in 0..2 {
            let bars = errors.bars(points, direction).filter(|bar| is_finite(&self.point(bar.0)));
            for ends in bars.map(|bar| bar.1.map(|end| self.reaching(end))) {
                lines.extend(self.rect.clip_line(&ends));
                for end in ends.into_iter().filter(|_| cap > 0.0) {
                    let tips = [-cap, cap].map(|by| oriented(direction, end[direction], end[1 - direction] + by));
                    lines.extend(self.rect.clip_line(&tips));
                }
            }
        }
        canvas.stroke(&lines, pen);
    }

    fn image(&self, canvas: &mut dyn Canvas, layer: &Layer, cells: [usize; 2], [first, last]: [Point; 2]) {
        let Some(rect) = self.rect.overlap(self.reaching(first), self.reaching(last)) else { return };
        let colors: Vec<_> = (0..cells[0] * cells[1]).map(|i| layer.color(i)).collect();
        let indices = |i: usize, positions: &[f64]| -> Vec<usize> {
            let share = |position| (self.value(i, position) - first[i]) / (last[i] - first[i]);
            positions.iter().map(|&position| ((share(position) * cells[i] as f64) as usize).min(cells[i] - 1)).collect()
        };
        canvas.image(rect, &|xs, ys| {
            let (columns, colors) = (indices(0, xs), &colors);
            let row = |row: usize| columns.iter().map(move |column| colors[row * cells[0] + column]);
            indices(1, ys).into_iter().flat_map(row).collect()
        });
    }

    fn note(&self, canvas: &mut dyn Canvas, note: &Note, layer: &Layer) {
        let (at, size, color) = (self.point(note.at), note.size * POINT, layer.color(0));
        if !self.rect.grown(1.0).contains(at) {
            return;
        }
        let extent = font::measure(&note.text, size).map(|side| side * self.zoom);
        let label = Rect::new([0, 1].map(|i| at[i] - extent[i] * note.align[i].share()), extent);
        // In a terminal, letters take the place of what is under them anyway.
        if layer.is_backed && self.zoom >= 1.0 {
            canvas.bar(label.grown(1.0), Color::BACKING, None);
        }
        if let Some(tip) = note.arrow_to.map(|to| self.point(to)).filter(|&tip| self.rect.contains(tip)) {
            let label = label.grown(2.0 * self.zoom);
            // The arrow starts where the line from the middle of the label leaves it.
            let inside = label.clip_line(&[label.at([0.5, 0.5]), tip]);
            let tail = inside.first().map_or(at, |piece| piece[1]);
            let angle = (tail[1] - tip[1]).atan2(tail[0] - tip[0]);
            let barb = |turn: f64| {
                [tip[0] + 9.0 * self.zoom * (angle + turn).cos(), tip[1] + 9.0 * self.zoom * (angle + turn).sin()]
            };
            canvas.stroke(&[vec![tail, tip], vec![barb(-0.4), tip, barb(0.4)]], Pen::solid(color, 1.2));
        }
        canvas.text(&note.text, at, Lettering { size, color, align: note.align, angle: 0.0 });
    }
}
