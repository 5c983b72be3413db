//! Panels of three dimensions: a surface, and paths over it.

use super::axes::Axes;
use super::color::{Color, ColorScale};
use super::grid::Grid;
use super::layer::Shape;
use super::style::{Dash, Marker, Style, within};
use crate::error::{Error, Result};

/// x, y and the height.
pub type Spot = [f64; 3];

/// A finer grid is sampled down to this many points along a side.
const MAX_SIDE: usize = 80;
/// The sides of the box that holds the data.
pub const BOX: Spot = [1.0, 1.0, 0.75];

/// Where a surface is seen from, in degrees: above the floor, and anticlockwise from the x axis.
#[derive(Debug, Clone, Copy)]
pub struct Camera {
    pub elev: f64,
    pub azim: f64,
}

impl Camera {
    /// The directions to the right, upwards, and towards the viewer.
    pub(crate) fn directions(self) -> [Spot; 3] {
        let ((rise, run), (sin, cos)) = (self.elev.to_radians().sin_cos(), self.azim.to_radians().sin_cos());
        [[-sin, cos, 0.0], [-rise * cos, -rise * sin, run], [run * cos, run * sin, rise]]
    }
}

impl Grid<'_> {
    /// The height over a point, between the four nearest nodes. NaN beyond the grid.
    pub fn height_at(&self, x: &[f64], y: &[f64], point: [f64; 2]) -> Result<f64> {
        self.check_places(x, y)?;
        let node = |row, column| self.node(x, y, row, column);
        // The coordinate that changes along a row.
        let across = usize::from(node(0, 0)[0] == node(0, 1)[0]);
        let locate = |count: usize, place: &dyn Fn(usize) -> f64, wanted: f64| {
            let share = |cell: usize| (cell, (wanted - place(cell)) / (place(cell + 1) - place(cell)));
            (0..count - 1).map(share).find(|(_, share)| (-1e-9..=1.0 + 1e-9).contains(share))
        };
        let (last_row, last_column) = (self.rows - 1, self.columns - 1);
        if node(0, last_column)[1 - across] != node(0, 0)[1 - across] || node(last_row, 0)[across] != node(0, 0)[across]
        {
            return Err(Error::new("a path can be laid on the surface only if X and Y come from meshgrid")
                .hint("give the path a third column, with its heights"));
        }
        let column = locate(self.columns, &|column| node(0, column)[across], point[across]);
        let row = locate(self.rows, &|row| node(row, 0)[1 - across], point[1 - across]);
        let Some(((row, down), (column, along))) = row.zip(column) else { return Ok(f64::NAN) };
        let on_row = |row| node(row, column)[2] * (1.0 - along) + node(row, column + 1)[2] * along;
        Ok(on_row(row) * (1.0 - down) + on_row(row + 1) * down)
    }
}

impl Axes {
    /// `x` and `y` are as for [`Axes::contour`]. The surface is coloured by its height, unless the style has a colour.
    pub fn plot_surface(&mut self, x: &[f64], y: &[f64], z: Grid<'_>, camera: Camera, style: &Style) -> Result<()> {
        z.check_places(x, y)?;
        within("elev", camera.elev, -90.0, 90.0)?;
        within("azim", camera.azim, -360.0, 360.0)?;
        let sampled = |side: usize| (0..side.min(MAX_SIDE)).map(move |at| at * (side - 1) / (side.min(MAX_SIDE) - 1));
        let row = |row| sampled(z.columns).map(move |column| z.node(x, y, row, column));
        let spots: Vec<_> = sampled(z.rows).flat_map(row).collect();
        let heights: Vec<_> = spots.iter().map(|spot| spot[2]).collect();
        let mapped = style.color.is_none().then(|| ColorScale::over(&heights, style)).transpose()?;
        let style =
            Style { color: style.color.or(Some(Color::CLEAR)), colors: Vec::new(), label: None, ..style.clone() };
        let mut layer = self.styled(Shape::Surface { spots, columns: z.columns.min(MAX_SIDE) }, &style, Dash::None)?;
        (layer.mapped, layer.tight) = (mapped.map(|scale| (heights, scale)), true);
        self.push(layer)?;
        self.camera = Some(camera);
        Ok(())
    }

    /// A line with markers through the space of a surface. A NaN leaves a gap.
    pub fn plot_path(&mut self, spots: &[Spot], style: &Style) -> Result<()> {
        // These stand out from the usual colour maps.
        const COLORS: [usize; 5] = [3, 1, 6, 5, 4];
        if self.camera.is_none() {
            return Err(Error::new("a path needs a surface").hint("call plot_surface first"));
        }
        let earlier = self.layers.iter().filter(|layer| matches!(layer.shape, Shape::Path(_))).count();
        let mut style = style.clone().color(style.color.unwrap_or(Color::cycle(COLORS[earlier % COLORS.len()])));
        style.marker.get_or_insert(Marker::Circle);
        style.sizes = vec![style.sizes.first().copied().unwrap_or(3.5)];
        let layer = self.styled(Shape::Path(spots.to_vec()), &style, Dash::Solid)?;
        self.push(layer)
    }

    /// Names the axis of a surface's heights.
    pub fn zlabel(&mut self, label: impl Into<String>) -> &mut Self {
        self.zlabel = label.into();
        self
    }
}
