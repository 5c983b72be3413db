//! Clipping and thinning, done in `f64` so that far-off and countless points cost a canvas nothing.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use crate::interrupt::until_raised;
use crate::model::layer::{Point, oriented};
use crate::model::style::Marker;

#[derive(Debug, Clone, Copy)]
pub struct Rect {
    /// The top left corner.
    pub min: Point,
    pub max: Point,
}

pub fn is_finite(point: &Point) -> bool {
    point[0].is_finite() && point[1].is_finite()
}

impl Rect {
    pub fn new(min: Point, size: [f64; 2]) -> Self {
        Self { min, max: [min[0] + size[0], min[1] + size[1]] }
    }

    pub fn size(&self) -> [f64; 2] {
        [0, 1].map(|i| self.max[i] - self.min[i])
    }

    /// The point at these shares of the width and height.
    pub fn at(&self, shares: [f64; 2]) -> Point {
        [0, 1].map(|i| self.min[i] + shares[i] * (self.max[i] - self.min[i]))
    }

    pub fn grown(&self, by: f64) -> Self {
        Self { min: self.min.map(|v| v - by), max: self.max.map(|v| v + by) }
    }

    pub fn contains(&self, point: Point) -> bool {
        (0..2).all(|i| self.min[i] <= point[i] && point[i] <= self.max[i])
    }

    pub fn outline(&self) -> Vec<Point> {
        vec![self.min, [self.max[0], self.min[1]], self.max, [self.min[0], self.max[1]], self.min]
    }

    /// The part inside of the rectangle with corners `a` and `b`.
    pub fn overlap(&self, a: Point, b: Point) -> Option<Self> {
        let min = [0, 1].map(|i| a[i].min(b[i]).max(self.min[i]));
        let max = [0, 1].map(|i| a[i].max(b[i]).min(self.max[i]));
        let is_known = !a.iter().chain(&b).any(|v| v.is_nan());
        (is_known && min[0] < max[0] && min[1] < max[1]).then_some(Self { min, max })
    }

    fn sides(&self) -> [Side; 4] {
        let side = |direction: usize, sign: f64| Side {
            direction,
            sign,
            at: if sign > 0.0 { self.min } else { self.max }[direction],
        };
        [side(0, 1.0), side(0, -1.0), side(1, 1.0), side(1, -1.0)]
    }

    fn clip_segment(&self, mut ends: [Point; 2]) -> Option<[Point; 2]> {
        for side in self.sides() {
            match ends.map(|end| side.keeps(end)) {
                [true, true] => {}
                [false, false] => return None,
                [first, _] => ends[usize::from(first)] = side.crossing(ends),
            }
        }
        Some(ends)
    }

    /// The pieces of a line that lie inside. A point that is not finite breaks the line.
    pub fn clip_line(&self, points: &[Point]) -> Vec<Vec<Point>> {
        let mut pieces: Vec<Vec<Point>> = Vec::new();
        let mut joined = false;
        for pair in points.windows(2) {
            let clipped = pair.iter().all(is_finite).then(|| self.clip_segment([pair[0], pair[1]])).flatten();
            match (clipped, pieces.last_mut()) {
                (Some([_, end]), Some(piece)) if joined => piece.push(end),
                (Some(ends), _) => pieces.push(ends.to_vec()),
                (None, _) => {}
            }
            joined = clipped.is_some() && self.contains(pair[1]);
        }
        pieces
    }

    pub fn clip_outline(&self, mut outline: Vec<Point>) -> Vec<Point> {
        for side in self.sides() {
            let mut kept = Vec::with_capacity(outline.len());
            for (&from, &to) in outline.iter().zip(outline.iter().cycle().skip(1)) {
                kept.extend(side.keeps(from).then_some(from));
                kept.extend((side.keeps(from) != side.keeps(to)).then(|| side.crossing([from, to])));
            }
            outline = kept;
        }
        outline
    }
}

#[derive(Clone, Copy)]
struct Side {
    direction: usize,
    at: f64,
    sign: f64,
}

impl Side {
    fn keeps(self, point: Point) -> bool {
        (point[self.direction] - self.at) * self.sign >= 0.0
    }

    fn crossing(self, [a, b]: [Point; 2]) -> Point {
        let (along, across) = (self.direction, 1 - self.direction);
        // Measuring from the nearer end keeps the digits when the other is far off.
        let [near, far] = if (a[along] - self.at).abs() < (b[along] - self.at).abs() { [a, b] } else { [b, a] };
        let share = (self.at - near[along]) / (far[along] - near[along]);
        oriented(along, self.at, near[across] + share * (far[across] - near[across]))
    }
}

/// The same picture with fewer points: of each run within half a pixel's width, the ends and the extremes.
pub fn thinned(line: &[Point]) -> Vec<Point> {
    let mut kept = Vec::new();
    for run in line.chunk_by(|a, b| (a[0] * 2.0) as i64 == (b[0] * 2.0) as i64) {
        let by_height = |a: &usize, b: &usize| run[*a][1].total_cmp(&run[*b][1]);
        let extremes = [(0..run.len()).min_by(by_height), (0..run.len()).max_by(by_height)];
        let mut picks = [0, extremes[0].unwrap_or(0), extremes[1].unwrap_or(0), run.len() - 1];
        picks.sort_unstable();
        kept.extend(picks.chunk_by(usize::eq).map(|same| run[same[0]]));
    }
    kept
}

/// The cells, counted row after row, whose middles lie inside `outlines`. Its time is linear however they cross.
pub fn cells_inside(
    outlines: &[Vec<Point>],
    cell: [f64; 2],
    [columns, rows]: [usize; 2],
) -> impl Iterator<Item = usize> {
    // How the winding number changes at each cell. The changes along a row cancel, so one running sum serves all rows.
    let mut turns = vec![0i32; columns * rows + 1];
    for edge in until_raised(outlines.iter().flat_map(|outline| outline.iter().zip(outline.iter().cycle().skip(1)))) {
        let [a, b] = [edge.0, edge.1].map(|point| [0, 1].map(|i| point[i] / cell[i]));
        let [from, to] = [a[1], b[1]].map(|y| ((y + 0.5) as usize).min(rows));
        let (slope, turn) = ((b[0] - a[0]) / (b[1] - a[1]), if from < to { 1 } else { -1 });
        for row in from.min(to)..from.max(to) {
            let column = (a[0] + (row as f64 + 0.5 - a[1]) * slope + 0.5) as usize;
            turns[row * columns + column.min(columns)] += turn;
        }
    }
    let mut winding = 0;
    (0..columns * rows).filter(move |&index| {
        winding += turns[index];
        winding != 0
    })
}

/// The outline of a marker of diameter `size`, around the origin.
pub fn marker_outline(marker: Marker, size: f64) -> Vec<Point> {
    let polar = |radius: f64, angle: f64| [radius * size / 2.0 * angle.sin(), -radius * size / 2.0 * angle.cos()];
    let ring = |corners: usize, radii: &[f64], turn: f64| -> Vec<Point> {
        (0..corners).map(|i| polar(radii[i % radii.len()], turn + TAU * i as f64 / corners as f64)).collect()
    };
    let cross = |reach: f64, turn: f64| -> Vec<Point> {
        let arm = |i: i32| {
            [(reach, -0.2), (reach, 0.2), (0.28, FRAC_PI_4)].map(|(r, a)| polar(r, turn + a + FRAC_PI_2 * f64::from(i)))
        };
        (0..4).flat_map(arm).collect()
    };
    match marker {
        Marker::Circle | Marker::Point => ring((size as usize * 2).clamp(16, 96), &[1.0], 0.0),
        Marker::Square => ring(4, &[1.35], FRAC_PI_4),
        Marker::Diamond => ring(4, &[1.3], 0.0),
        Marker::Up => ring(3, &[1.25], 0.0),
        Marker::Down => ring(3, &[1.25], PI),
        Marker::Left => ring(3, &[1.25], -FRAC_PI_2),
        Marker::Right => ring(3, &[1.25], FRAC_PI_2),
        Marker::Plus => cross(1.15, 0.0),
        Marker::Cross => cross(1.25, FRAC_PI_4),
        Marker::Star => ring(10, &[1.4, 0.55], 0.0),
    }
}
