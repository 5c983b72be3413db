//! Level curves by marching squares. They become ordinary lines and areas, so every format shows the same ones.

use std::collections::BTreeMap;

use super::axes::Axes;
use super::color::{Color, ColorScale};
use super::color_key::ColorKey;
use super::finite_range;
use super::grid::Grid;
use super::layer::{Point, Shape};
use super::style::{Dash, Style, within};
use crate::error::{Error, Result};
use crate::{sheet, ticks};

const MAX_LEVELS: f64 = 500.0;
/// Cells times levels: about a second of work.
const MAX_WORK: usize = 400_000_000;

#[derive(Debug, Clone)]
pub enum Levels {
    /// About this many round values.
    Count(usize),
    At(Vec<f64>),
}

impl Levels {
    fn values(&self, z: &[f64]) -> Result<Vec<f64>> {
        match self {
            Self::Count(count) => {
                within("levels", *count as f64, 1.0, MAX_LEVELS)?;
                let [low, high] = sheet::widened(finite_range(z.iter().copied()).unwrap_or([0.0, 1.0]));
                let step = ticks::round_step((high - low) / (count + 1) as f64);
                Ok(((low / step).floor() as i64..=(high / step).ceil() as i64).map(|i| i as f64 * step).collect())
            }
            Self::At(levels) => {
                within("the number of levels", levels.len() as f64, 1.0, MAX_LEVELS)?;
                if !(levels.is_sorted_by(|a, b| a < b) && levels.iter().all(|level| level.is_finite())) {
                    return Err(Error::new("levels must be finite and increasing"));
                }
                Ok(levels.clone())
            }
        }
    }
}

/// Row and column, counted from 1 so that a ring of missing values surrounds the grid.
type Node = (usize, usize);

struct Surface<'a> {
    x: &'a [f64],
    y: &'a [f64],
    z: Grid<'a>,
}

impl Surface<'_> {
    fn height(&self, (row, column): Node) -> f64 {
        let inside = (1..=self.z.rows).contains(&row) && (1..=self.z.columns).contains(&column);
        let height = if inside { self.z.values[(row - 1) * self.z.columns + column - 1] } else { f64::NAN };
        if height.is_finite() { height } else { f64::NAN }
    }

    fn position(&self, (row, column): Node) -> Point {
        let [x, y, _] = self.z.node(self.x, self.y, row - 1, column - 1);
        [x, y]
    }

    /// Where the level lies between a node at or above it and one that is not.
    fn crossing(&self, [high, low]: [Node; 2], level: f64) -> Point {
        let from = self.position(high);
        if self.height(low).is_nan() {
            return from;
        }
        let share = (self.height(high) - level) / (self.height(high) - self.height(low));
        let to = self.position(low);
        [0, 1].map(|i| from[i] + (to[i] - from[i]) * share)
    }

    /// The outlines of the region at or above `level`. Unless `closed`, NaN stands for the parts along the data's edge.
    fn outlines(&self, level: f64, closed: bool) -> Vec<Vec<Point>> {
        let above = |row| (0..self.z.columns + 2).map(|column| self.height((row, column)) >= level).collect::<Vec<_>>();
        let mut next = BTreeMap::new();
        let mut lower = above(0);
        for row in 0..=self.z.rows {
            let upper = std::mem::replace(&mut lower, above(row + 1));
            for column in 0..=self.z.columns {
                let high = [upper[column], upper[column + 1], lower[column + 1], lower[column]];
                if high == [high[0]; 4] {
                    continue;
                }
                let nodes = [(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)];
                // At a saddle the middle of the cell decides which corners are joined.
                let joined = nodes.iter().map(|&node| self.height(node)).sum::<f64>() / 4.0 >= level;
                for side in (0..4).filter(|&side| high[side] && !high[(side + 1) % 4]) {
                    let others = if joined { [1, 2, 3] } else { [3, 2, 1] }.map(|turn| (side + turn) % 4);
                    if let Some(exit) = others.into_iter().find(|&exit| !high[exit] && high[(exit + 1) % 4]) {
                        next.insert([nodes[side], nodes[(side + 1) % 4]], [nodes[(exit + 1) % 4], nodes[exit]]);
                    }
                }
            }
            if next.len() > crate::MAX_POINTS {
                break;
            }
        }
        let point = |edge: [Node; 2]| {
            if closed || !self.height(edge[1]).is_nan() { self.crossing(edge, level) } else { [f64::NAN; 2] }
        };
        let mut outlines = Vec::new();
        while let Some((start, mut edge)) = next.pop_first() {
            let mut outline = vec![point(start), point(edge)];
            while let Some(following) = next.remove(&edge) {
                edge = following;
                outline.push(point(edge));
            }
            outlines.push(outline);
        }
        outlines
    }
}

impl Axes {
    /// Level curves of `z`. `x` and `y` hold one value for each column and row, or one for each cell.
    pub fn contour(&mut self, x: &[f64], y: &[f64], z: Grid<'_>, levels: &Levels, style: &Style) -> Result<()> {
        self.level_layers(Surface { x, y, z }, levels, style, false)
    }

    /// As `contour`, but colours the bands between the levels.
    pub fn contourf(&mut self, x: &[f64], y: &[f64], z: Grid<'_>, levels: &Levels, style: &Style) -> Result<()> {
        self.level_layers(Surface { x, y, z }, levels, style, true)
    }

    /// Shades the cells where `z` is `class`. `x` and `y` are as for `contour`.
    pub fn region(&mut self, x: &[f64], y: &[f64], z: Grid<'_>, class: f64, name: &str, style: &Style) -> Result<()> {
        z.check_places(x, y)?;
        let inside: Vec<_> = z.values.iter().map(|&own| f64::from(own == class)).collect();
        let outlines = Surface { x, y, z: Grid { values: &inside, ..z } }.outlines(0.5, true);
        let mut layer = self.styled(Shape::Area(outlines), style, Dash::None)?;
        let share = 100.0 * inside.iter().sum::<f64>() / inside.len() as f64;
        (layer.tight, layer.words) = (true, Some(format!("the region of {name}, {share:.0}% of the panel")));
        self.push(layer)
    }

    fn level_layers(&mut self, surface: Surface<'_>, levels: &Levels, style: &Style, filled: bool) -> Result<()> {
        let Surface { x, y, z } = surface;
        let (cells, shape) = (z.values.len(), format!("{} × {}", z.rows, z.columns));
        z.check_places(x, y)?;
        let levels = levels.values(z.values)?;
        if filled && levels.len() < 2 {
            return Err(Error::new("filled contours need at least 2 levels"));
        }
        if cells.saturating_mul(levels.len()) > MAX_WORK {
            return Err(Error::new(format!("{} levels of a {shape} matrix are too many to draw", levels.len()))
                .hint("use fewer levels, or a coarser grid such as Z[::4, ::4]"));
        }
        let scale = ColorScale::over(&levels, style)?;
        let given: Vec<_> = style.colors.iter().copied().chain(style.color).collect();
        // The panel changes only if every level fits.
        let mut axes = self.clone();
        let mut add = |shape, color, label, dash, level: Option<f64>| {
            let style = Style { color: Some(color), colors: Vec::new(), label, marker: None, ..style.clone() };
            let mut layer = axes.styled(shape, &style, dash)?;
            (layer.tight, layer.level) = (true, level.map(|level| (self.contours(), level)));
            axes.push(layer)
        };
        // An unseen line from corner to corner makes the axes show the whole grid.
        let [across, up] = [x, y].map(|values| finite_range(values.iter().copied()).unwrap_or([0.0, 1.0]));
        let span = vec![[across[0], up[0]], [across[1], up[1]]];
        add(Shape::Series { points: span, errors: Box::default() }, Color::CLEAR, None, Dash::None, None)?;
        let mut below = None;
        for (index, &level) in levels.iter().enumerate() {
            if crate::interrupt::is_raised() {
                return Err(Error::new("interrupted"));
            }
            let color = |index, value| given.iter().cycle().nth(index).copied().unwrap_or_else(|| scale.color(value));
            let label = style.label.clone().filter(|_| index == levels.len() / 2);
            // The top band includes its upper level.
            let is_top = filled && index + 1 == levels.len();
            let outlines = surface.outlines(if is_top { level.next_up() } else { level }, filled);
            if !filled {
                let runs = outlines.iter().flat_map(|outline| outline.split(|point| point[0].is_nan()));
                let points = runs.filter(|run| run.len() > 1).collect::<Vec<_>>().join(&[f64::NAN; 2]);
                add(
                    Shape::Series { points, errors: Box::default() },
                    color(index, level),
                    label,
                    Dash::Solid,
                    Some(level),
                )?;
            } else if let Some(mut band) = below.replace(outlines.clone()) {
                band.extend(outlines.into_iter().map(|hole| hole.into_iter().rev().collect()));
                add(Shape::Area(band), color(index - 1, level.midpoint(levels[index - 1])), label, Dash::None, None)?;
            }
        }
        if filled {
            let bands = &axes.layers[axes.layers.len() + 1 - levels.len()..];
            axes.color_key = Some(ColorKey::Bands { colors: bands.iter().map(|band| band.color(0)).collect(), levels });
        } else if given.is_empty() {
            axes.color_key = Some(ColorKey::Smooth { scale, alpha: style.alpha.unwrap_or(1.0) });
        }
        *self = axes;
        Ok(())
    }
}
