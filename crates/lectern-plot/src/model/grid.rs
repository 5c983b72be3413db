//! A matrix shown as coloured cells.

use std::str::FromStr;

use super::axes::Axes;
use super::color::{Color, ColorScale};
use super::layer::Shape;
use super::style::{Dash, Style};
use crate::error::{Error, Result, choose};

/// No panel has many more pixels than this along a side, so a larger image is averaged down.
const MAX_SIDE: usize = 640;

/// A matrix, row after row.
#[derive(Debug, Clone, Copy)]
pub struct Grid<'a> {
    pub(crate) values: &'a [f64],
    pub(crate) rows: usize,
    pub(crate) columns: usize,
}

/// Where the first row of an image goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Upper,
    Lower,
}

impl FromStr for Origin {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        choose("place for the first row", name, &[("upper", Self::Upper), ("lower", Self::Lower)])
    }
}

impl<'a> Grid<'a> {
    pub fn new(values: &'a [f64], rows: usize, columns: usize) -> Result<Self> {
        if values.is_empty() || rows.checked_mul(columns) != Some(values.len()) {
            return Err(Error::new(format!("cannot draw a {rows} × {columns} matrix of {} values", values.len())));
        }
        Ok(Self { values, rows, columns })
    }

    /// Fails unless it spans an area, and `x` and `y` hold one value for each column and row, or one for each cell.
    pub(crate) fn check_places(&self, x: &[f64], y: &[f64]) -> Result<()> {
        let (cells, rows, columns) = (self.values.len(), self.rows, self.columns);
        if rows < 2 || columns < 2 {
            return Err(Error::new(format!("Z is {rows} × {columns}, but must be at least 2 × 2")));
        }
        if ![columns, cells].contains(&x.len()) || ![rows, cells].contains(&y.len()) {
            return Err(Error::new(format!(
                "Z is {rows} × {columns}, but X has {} values and Y has {}",
                x.len(),
                y.len()
            ))
            .hint("give one x for each column and one y for each row, or the matrices from meshgrid"));
        }
        Ok(())
    }

    /// The x, y and value of a cell.
    pub(crate) fn node(&self, x: &[f64], y: &[f64], row: usize, column: usize) -> [f64; 3] {
        let flat = row * self.columns + column;
        [(x, column), (y, row), (self.values, flat)]
            .map(|(v, index)| v[if v.len() == self.values.len() { flat } else { index }])
    }

    /// The means of blocks of cells, leaving NaN out, with the number of blocks across and down.
    fn shrunk(self) -> (Vec<f64>, [usize; 2]) {
        let [across, down] = [self.columns, self.rows].map(|side| side.min(MAX_SIDE));
        let block_of: Vec<_> = (0..self.columns).map(|column| column * across / self.columns).collect();
        let mut blocks = vec![(0.0, 0.0); across * down];
        for (index, row) in self.values.chunks(self.columns).enumerate() {
            let blocks = &mut blocks[index * down / self.rows * across..];
            for (value, &block) in row.iter().zip(&block_of).filter(|(value, _)| value.is_finite()) {
                blocks[block] = (blocks[block].0 + value, blocks[block].1 + 1.0);
            }
        }
        (blocks.into_iter().map(|(sum, count)| sum / count).collect(), [across, down])
    }
}

impl Axes {
    /// A heat map that fills the panel, first row at the bottom, with cell (i, j) at x = j and y = i.
    pub fn heatmap(&mut self, grid: Grid<'_>, style: &Style) -> Result<()> {
        self.imshow(grid, Origin::Lower, None, style)?;
        self.equal = false;
        Ok(())
    }

    /// An image with square cells. `extent` is its left, right, bottom and top in the data's units.
    pub fn imshow(&mut self, grid: Grid<'_>, origin: Origin, extent: Option<[f64; 4]>, style: &Style) -> Result<()> {
        let [right, last] = [grid.columns, grid.rows].map(|side| side as f64 - 0.5);
        let [left, right, bottom, top] = extent.unwrap_or(match origin {
            Origin::Upper => [-0.5, right, last, -0.5],
            Origin::Lower => [-0.5, right, -0.5, last],
        });
        if ![right - left, top - bottom].iter().all(|span| span.is_normal()) {
            return Err(Error::new("extent must span a finite area").hint("give [left, right, bottom, top]"));
        }
        let corners = match origin {
            Origin::Upper => [[left, top], [right, bottom]],
            Origin::Lower => [[left, bottom], [right, top]],
        };
        let scale = ColorScale::over(grid.values, style)?;
        let (values, cells) = grid.shrunk();
        let style = Style { alpha: style.alpha, ..Style::default().color(Color::CLEAR) };
        let mut layer = self.styled(Shape::Image { cells, corners }, &style, Dash::None)?;
        (layer.mapped, layer.tight) = (Some((values, scale)), true);
        self.push(layer)?;
        (self.x.inverted, self.y.inverted, self.equal) = (left > right, bottom > top, true);
        Ok(())
    }
}
