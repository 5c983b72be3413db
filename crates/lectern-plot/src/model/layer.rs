//! The few shapes that every kind of chart is made of.

use super::color::{Color, ColorScale};
use super::series::{Errors, Note};
use super::style::{Dash, Marker};
use super::surface::Spot;

/// x and y. Whatever has two directions is indexed the same way.
pub type Point = [f64; 2];

/// Pixels in a typographic point, at 100 pixels to the inch.
pub const POINT: f64 = 100.0 / 72.0;

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// Points, with a line through them or markers on them. A NaN breaks the line.
    Series {
        points: Vec<Point>,
        errors: Box<Errors>,
    },
    /// Opposite corners, the first on the base. Bars grow in direction `along`.
    Bars {
        corners: Vec<[Point; 2]>,
        along: usize,
    },
    /// Closed outlines; one that runs the other way round is a hole.
    Area(Vec<Vec<Point>>),
    /// The layer's values by rows. `corners` are the outer ones of the first and the last cell.
    Image {
        cells: [usize; 2],
        corners: [Point; 2],
    },
    /// A line across the whole panel, where coordinate `direction` equals `at`.
    Rule {
        direction: usize,
        at: f64,
    },
    Note(Note),
    /// The nodes of a grid in space, row after row.
    Surface {
        spots: Vec<Spot>,
        columns: usize,
    },
    /// Points in space, with a line through them.
    Path(Vec<Spot>),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Pen {
    pub color: Color,
    /// In pixels.
    pub width: f64,
    pub dash: Dash,
}

impl Pen {
    pub fn solid(color: Color, width: f64) -> Self {
        Self { color, width, dash: Dash::Solid }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layer {
    pub shape: Shape,
    pub label: Option<String>,
    /// One colour, or one for each point or bar. `alpha` is already applied.
    pub colors: Vec<Color>,
    /// Numbers shown as colours, in place of `colors`.
    pub mapped: Option<(Vec<f64>, ColorScale)>,
    pub alpha: f64,
    pub line: Option<Pen>,
    pub edge: Option<Pen>,
    pub marker: Option<Marker>,
    /// Marker diameters in pixels: one, or one for each point.
    pub sizes: Vec<f64>,
    /// Whether the axes end at this layer's edge, with no margin.
    pub tight: bool,
    pub zorder: Option<f64>,
    /// For a level curve: which of the panel's calls of `contour` drew it, and its level.
    pub level: Option<(usize, f64)>,
    /// Whether a note hides what lies under it.
    pub is_backed: bool,
    /// What a screen reader says of it, where its shape does not tell. Empty for a part of something else.
    pub words: Option<String>,
}

impl Layer {
    pub fn color(&self, index: usize) -> Color {
        match &self.mapped {
            Some((values, scale)) => scale.color(values[index]).faded(self.alpha),
            None => self.colors[index % self.colors.len()],
        }
    }

    pub fn size(&self, index: usize) -> f64 {
        self.sizes[index % self.sizes.len()]
    }

    /// Whether the point at `index` gets a marker. One with no size, or with NaN for its colour, does not.
    pub fn is_marked(&self, index: usize) -> bool {
        self.size(index) > 0.0 && self.mapped.as_ref().is_none_or(|mapped| !mapped.0[index].is_nan())
    }

    pub fn error_pen(&self) -> Pen {
        Pen::solid(self.colors[0], 1.5)
    }

    /// Whether it colours the panel's ground, as an image and filled contours do. The grid lies over that.
    pub fn is_ground(&self) -> bool {
        self.tight && matches!(self.shape, Shape::Image { .. } | Shape::Area(_))
    }

    /// Its points, if it lies in three dimensions.
    pub fn spots(&self) -> Option<&[Spot]> {
        if let Shape::Surface { spots, .. } | Shape::Path(spots) = &self.shape { Some(spots) } else { None }
    }

    /// Ten times pyplot's zorder, and a little to break ties.
    pub fn depth(&self) -> i32 {
        let usual = match self.shape {
            Shape::Image { .. } | Shape::Surface { .. } => 0,
            Shape::Area(_) if self.tight => 0,
            Shape::Bars { .. } => 10,
            Shape::Area(_) => 11,
            Shape::Series { .. } if self.line.is_none() => 12,
            Shape::Series { .. } | Shape::Rule { .. } | Shape::Path(_) => 20,
            Shape::Note(_) => return i32::MAX,
        };
        self.zorder.map_or(usual, |zorder| ((zorder * 10.0).round() as i32).min(i32::MAX - 1))
    }

    /// What the layer counts for against the limit on points. Even an empty one takes time to draw.
    pub fn weight(&self) -> usize {
        let points = match &self.shape {
            Shape::Series { points, .. } => points.len(),
            Shape::Bars { corners, .. } => corners.len() * BAR_WEIGHT,
            Shape::Area(outlines) => outlines.iter().map(Vec::len).sum(),
            Shape::Image { cells, .. } => cells[0] * cells[1] / 8,
            Shape::Surface { spots, .. } | Shape::Path(spots) => spots.len(),
            Shape::Rule { .. } | Shape::Note(_) => 0,
        };
        points.max(100)
    }

    /// Visits the points that the axes must show. A rule has NaN for its free coordinate.
    pub fn visit(&self, visit: &mut dyn FnMut(Point)) {
        match &self.shape {
            Shape::Series { points, errors } => {
                points.iter().filter(|point| point.iter().all(|v| v.is_finite())).for_each(|&point| visit(point));
                (0..2).flat_map(|direction| errors.bars(points, direction)).flat_map(|bar| bar.1).for_each(visit);
            }
            Shape::Bars { corners, .. } => corners.iter().flatten().for_each(|&point| visit(point)),
            Shape::Area(outlines) => outlines.iter().flatten().for_each(|&point| visit(point)),
            Shape::Image { corners, .. } => corners.iter().for_each(|&point| visit(point)),
            Shape::Rule { direction, at } => visit(oriented(*direction, *at, f64::NAN)),
            Shape::Surface { spots, .. } | Shape::Path(spots) => {
                spots.iter().filter(|spot| spot[2].is_finite()).for_each(|&[x, y, _]| visit([x, y]));
            }
            Shape::Note(_) => {}
        }
    }
}

pub const BAR_WEIGHT: usize = 10;

/// The point with `along` in `direction` and `across` in the other.
pub fn oriented(direction: usize, along: f64, across: f64) -> Point {
    if direction == 0 { [along, across] } else { [across, along] }
}
