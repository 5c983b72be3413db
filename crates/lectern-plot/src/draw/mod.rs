//! Drawing without a browser. PNG, SVG and the terminal are three canvases under one painter.

mod cells;
pub mod font;
mod furniture;
mod geometry;
pub mod layout;
pub mod legend;
mod marks;
pub mod raster;
mod space;
pub mod svg;
pub mod terminal;

pub use geometry::Rect;

use crate::model::color::Color;
use crate::model::layer::{Pen, Point};
use crate::model::style::{Align, Marker};

/// One marker.
#[derive(Clone, Copy)]
struct Dot {
    at: Point,
    size: f64,
    color: Color,
}

#[derive(Clone, Copy)]
struct Lettering {
    size: f64,
    color: Color,
    /// Across, then down, before the text is turned.
    align: [Align; 2],
    /// Degrees anticlockwise.
    angle: f64,
}

/// Turns the x and the y of a block of pixels into their colours, row after row.
type Sampler<'a> = &'a dyn Fn(&[f64], &[f64]) -> Vec<Color>;

/// A surface whose y runs downwards. Lines and fills arrive already clipped.
trait Canvas {
    fn stroke(&mut self, lines: &[Vec<Point>], pen: Pen);
    /// Fills by the non-zero rule.
    fn fill(&mut self, outlines: &[Vec<Point>], color: Color);
    fn dots(&mut self, dots: &[Dot], marker: Marker, edge: Option<Pen>, clip: Rect);

    fn image(&mut self, rect: Rect, sample: Sampler<'_>);
    fn text(&mut self, text: &str, at: Point, lettering: Lettering);

    fn bar(&mut self, rect: Rect, color: Color, edge: Option<Pen>) {
        let outline = [rect.outline()];
        self.fill(&outline, color);
        if let Some(pen) = edge {
            self.stroke(&outline, pen);
        }
    }
}
