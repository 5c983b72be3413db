//! Paints a panel of three dimensions: the far walls of its box, its surfaces from back to front, and then its paths.

use super::geometry::Rect;
use super::{Canvas, Dot, Lettering, font};
use crate::interrupt::until_raised;
use crate::model::color::Color;
use crate::model::layer::{Layer, Pen, Point, Shape};
use crate::model::style::Align;
use crate::model::surface::{BOX, Camera, Spot};
use crate::sheet::{Panel, View};
use crate::ticks::{self, Tick};

/// How a canvas shows a surface, and how large its letters are.
#[derive(Clone, Copy)]
pub(super) enum Medium {
    /// Shaded, with letters of this size.
    Picture(f64),
    /// As a net of lines.
    Terminal,
}

impl Medium {
    fn lettering(self, angle: f64) -> Lettering {
        let size = if let Self::Picture(size) = self { size } else { 0.0 };
        Lettering { size, color: Color::INK, align: [Align::Middle; 2], angle }
    }

    fn measure(self, text: &str) -> Point {
        match self {
            Self::Picture(size) => font::measure(text, size),
            Self::Terminal => [super::cells::text_width(text) as f64 * super::cells::DOTS[0], super::cells::DOTS[1]],
        }
    }
}

fn dot(a: Spot, b: Spot) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A corner of the box, or a place on an edge, moved along one axis. Places run from 0 to 1.
fn moved(mut place: Spot, axis: usize, to: f64) -> Spot {
    place[axis] = to;
    place
}

struct Space {
    views: [View; 3],
    directions: [Spot; 3],
    middle: Point,
    /// Canvas units along a side of the box.
    unit: f64,
    medium: Medium,
}

pub(super) fn paint(canvas: &mut dyn Canvas, panel: &Panel<'_>, camera: Camera, rect: Rect, medium: Medium) {
    let (views, directions) = ([panel.views[0], panel.views[1], panel.heights], camera.directions());
    let most = if rect.size()[0].min(rect.size()[1]) < 260.0 { 4 } else { 6 };
    let ticks = panel.space_ticks(most);
    // Words stand below the box and on both sides of it.
    let line = medium.measure("0")[1];
    let widest = ticks.iter().flatten().map(|tick| medium.measure(&tick.1)[0]).fold(0.0, f64::max);
    let margins = [2.0 * (widest + 2.2 * line), 2.5 * line];
    let extent = |i: usize| dot(directions[i].map(f64::abs), BOX);
    let unit = (0..2)
        .map(|i| (rect.size()[i] - margins[i]).max(rect.size()[i] / 2.0) / extent(i))
        .fold(f64::INFINITY, f64::min);
    let [x, y] = rect.at([0.5; 2]);
    let space = Space { views, directions, middle: [x, y - margins[1] / 2.0], unit, medium };
    if !panel.axes.bare {
        space.walls(canvas, &ticks);
    }
    let layers = panel.axes.layers_bottom_up();
    match medium {
        Medium::Picture(_) => space.shade(canvas, &layers),
        Medium::Terminal => layers.iter().for_each(|layer| space.net(canvas, layer)),
    }
    layers.iter().for_each(|layer| space.path(canvas, layer));
    for axis in (0..3).filter(|_| !panel.axes.bare) {
        space.axis(canvas, axis, &ticks[axis], panel.space_labels()[axis]);
    }
}

impl Panel<'_> {
    /// About `most` ticks for each of three axes.
    pub(crate) fn space_ticks(&self, most: usize) -> [Vec<Tick>; 3] {
        let level = |i: usize| {
            let Some(names) = ticks::chosen(self.axes, i, &self.views[i]) else {
                return ticks::automatic(&self.views[i], most);
            };
            ticks::at_most_legible(names)
        };
        [level(0), level(1), ticks::automatic(&self.heights, most)]
    }

    pub(crate) fn space_labels(&self) -> [&str; 3] {
        [&self.axes.x.label, &self.axes.y.label, &self.axes.zlabel]
    }
}

impl Space {
    /// Where data lies in the box, if it does.
    fn place(&self, spot: Spot) -> Option<Spot> {
        (0..3).all(|i| self.views[i].shows(spot[i])).then(|| std::array::from_fn(|i| self.views[i].share(spot[i])))
    }

    /// To the right, upwards and towards the viewer, from the middle of the box.
    fn turned(&self, place: Spot) -> Spot {
        self.directions.map(|direction| dot(direction, std::array::from_fn(|i| (place[i] - 0.5) * BOX[i])))
    }

    fn point(&self, place: Spot) -> Point {
        let [right, up, _] = self.turned(place);
        [self.middle[0] + right * self.unit, self.middle[1] - up * self.unit]
    }

    /// The corner that is farthest from the viewer.
    fn far(&self) -> Spot {
        self.directions[2].map(|towards| f64::from(towards < 0.0))
    }

    fn walls(&self, canvas: &mut dyn Canvas, ticks: &[Vec<Tick>; 3]) {
        for wall in 0..3 {
            for (along, across) in [((wall + 1) % 3, (wall + 2) % 3), ((wall + 2) % 3, (wall + 1) % 3)] {
                let line = |at: f64| {
                    [0.0, 1.0].map(|end| self.point(moved(moved(self.far(), along, at), across, end))).to_vec()
                };
                if let Medium::Picture(_) = self.medium {
                    let marked = ticks[along].iter().map(|tick| self.views[along].share(tick.0));
                    canvas
                        .stroke(&marked.chain([0.0, 1.0]).map(line).collect::<Vec<_>>(), Pen::solid(Color::GRID, 1.0));
                }
            }
        }
    }

    /// An edge of the box with its ticks and label: the nearer ones of the floor, and the upright one on the left.
    fn axis(&self, canvas: &mut dyn Canvas, axis: usize, ticks: &[Tick], label: &str) {
        let far = self.far();
        let beside = |i: usize| moved(far, i, 1.0 - far[i]);
        let corner = match axis {
            2 => beside(usize::from(self.point(beside(1))[0] < self.point(beside(0))[0])),
            _ => beside(1 - axis),
        };
        let on_edge = |share: f64| self.point(moved(corner, axis, share));
        let (start, end, middle) = (on_edge(0.0), on_edge(1.0), on_edge(0.5));
        let (length, line) = ((end[0] - start[0]).hypot(end[1] - start[1]), self.medium.measure("0")[1]);
        if length < 2.0 * line {
            return;
        }
        let along = [0, 1].map(|i| (end[i] - start[i]) / length);
        let side = (along[0] * (middle[1] - self.middle[1]) - along[1] * (middle[0] - self.middle[0])).signum();
        let out = |from: Point, by: f64| [from[0] - along[1] * side * by, from[1] + along[0] * side * by];
        let depth = |size: Point| along[1].abs() * size[0] + along[0].abs() * size[1];
        let (mut lines, mut reach, mut last) = (vec![vec![start, end]], 0.0f64, None::<(Point, Point)>);
        for (value, text) in ticks {
            let (foot, size) = (on_edge(self.views[axis].share(*value)), self.medium.measure(text));
            let at = out(foot, 0.5 * line + depth(size) / 2.0);
            lines.push(vec![foot, out(foot, 0.3 * line)]);
            if last.is_none_or(|(other, room)| (0..2).any(|i| (at[i] - other[i]).abs() >= size[i].midpoint(room[i]))) {
                canvas.text(text, at, self.medium.lettering(0.0));
                (reach, last) = (reach.max(depth(size)), Some((at, size)));
            }
        }
        canvas.stroke(&lines, Pen::solid(Color::FRAME, 1.0));
        let (label, angle) = match self.medium {
            Medium::Picture(size) => {
                (font::wrapped(label, size, length.max(self.unit / 2.0)), (-along[1] / along[0]).atan().to_degrees())
            }
            Medium::Terminal => (crate::text::one_line(label, 14), 0.0),
        };
        let size = self.medium.measure(&label);
        let own = if let Medium::Terminal = self.medium { depth(size) } else { size[1] };
        canvas.text(
            &label,
            out(middle, 0.8 * line + reach + own / 2.0),
            self.medium.lettering(if axis == 2 { angle.abs() } else { angle }),
        );
    }

    fn shade(&self, canvas: &mut dyn Canvas, layers: &[&Layer]) {
        let mut faces = Vec::new();
        for layer in layers {
            let Shape::Surface { spots, columns } = &layer.shape else { continue };
            for first in (0..spots.len() - columns).filter(|first| (first + 1) % columns != 0) {
                let nodes = [first, first + 1, first + columns + 1, first + columns];
                let [Some(a), Some(b), Some(c), Some(d)] = nodes.map(|node| self.place(spots[node])) else { continue };
                let turned = [a, b, c, d].map(|place| self.turned(place));
                let height = nodes.iter().map(|&node| spots[node][2] / 4.0).sum();
                let color =
                    layer.mapped.as_ref().map_or(layer.colors[0], |mapped| mapped.1.color(height).faded(layer.alpha));
                let outline = [a, b, c, d, a].map(|place| self.point(place)).to_vec();
                faces.push((turned.iter().map(|spot| spot[2]).sum::<f64>(), outline, lit(color, turned), layer.edge));
            }
        }
        faces.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, outline, color, edge) in until_raised(faces) {
            let outline = [outline];
            canvas.fill(&outline, color);
            // A rim of the face's own colour closes the seams between faces.
            if let Some(pen) = edge.or((color.opacity() == 1.0).then(|| Pen::solid(color, 0.6))) {
                canvas.stroke(&outline, pen);
            }
        }
    }

    fn net(&self, canvas: &mut dyn Canvas, layer: &Layer) {
        const LINES: usize = 8;
        let Shape::Surface { spots, columns } = &layer.shape else { return };
        let (rows, columns) = (spots.len() / columns, *columns);
        for line in 0..=LINES {
            let (row, column) = (line * (rows - 1) / LINES, line * (columns - 1) / LINES);
            let across = (1..columns).map(|at| [row * columns + at - 1, row * columns + at]);
            for nodes in across.chain((1..rows).map(|at| [(at - 1) * columns + column, at * columns + column])) {
                if let [Some(from), Some(to)] = nodes.map(|node| self.place(spots[node])) {
                    canvas.stroke(&[vec![self.point(from), self.point(to)]], Pen::solid(layer.color(nodes[0]), 1.0));
                }
            }
        }
    }

    /// A path is drawn whole, even behind a hill, since a picture cannot be turned.
    fn path(&self, canvas: &mut dyn Canvas, layer: &Layer) {
        let Shape::Path(spots) = &layer.shape else { return };
        let points: Vec<_> = spots.iter().map(|&spot| self.place(spot).map(|place| self.point(place))).collect();
        let runs: Vec<Vec<_>> =
            points.split(Option::is_none).map(|run| run.iter().flatten().copied().collect()).collect();
        if let Some(pen) = layer.line {
            canvas.stroke(
                &runs.iter().filter(|run| run.len() > 1).map(|run| super::geometry::thinned(run)).collect::<Vec<_>>(),
                pen,
            );
        }
        if let Some(marker) = layer.marker {
            let dots: Vec<_> =
                runs.iter().flatten().map(|&at| Dot { at, size: layer.size(0), color: layer.color(0) }).collect();
            canvas.dots(&dots, marker, None, Rect::new(self.middle, [0.0; 2]).grown(self.unit));
        }
    }
}

/// Darker as the face turns from a light above the viewer's left shoulder.
fn lit(color: Color, [a, b, c, d]: [Spot; 4]) -> Color {
    const LIGHT: Spot = [-0.36, 0.48, 0.8];
    let [one, other]: [Spot; 2] = [(a, c), (b, d)].map(|(from, to)| std::array::from_fn(|i| to[i] - from[i]));
    let normal: Spot =
        std::array::from_fn(|i| one[(i + 1) % 3] * other[(i + 2) % 3] - one[(i + 2) % 3] * other[(i + 1) % 3]);
    let facing = (dot(normal, LIGHT).abs() / dot(normal, normal).sqrt()).min(1.0);
    let [red, green, blue] = [0, 1, 2].map(|i| (f64::from(color.0[i]) * (0.68 + 0.32 * facing)).round() as u8);
    Color([red, green, blue, color.0[3]])
}
