//! One figure model, drawn by plotly, as PNG or SVG, or in a terminal.
//!
//! ```
//! use lectern_plot::{Figure, Style};
//!
//! let mut figure = Figure::default();
//! let axes = figure.axes(0);
//! axes.scatter(&[1.0, 2.0, 3.0], &[2.1, 3.9, 6.0], &Style::labelled("data"))?;
//! axes.plot(&[0.0, 4.0], &[0.0, 8.0], &Style::parse("r--")?.label("fit"))?;
//! axes.title("Least squares").xlabel("x").ylabel("y").legend();
//! assert!(figure.to_svg().contains("Least squares"));
//! # Ok::<(), lectern_plot::Error>(())
//! ```

mod describe;
mod draw;
mod error;
mod model;
mod output;
mod sheet;
mod text;
mod ticks;
mod web;

pub use error::{Error, Result};
use lectern_host::interrupt;
pub use model::axes::{Axes, Axis, Location, Scale};
pub use model::boxes::Spread;
pub use model::color::{Color, Colormap};
pub use model::contour::Levels;
pub use model::figure::{Figure, MAX_PANELS, MAX_POINTS, MAX_STEPS, Share};
pub use model::grid::{Grid, Origin};

pub use model::series::{Bars, Errors, Note};
pub use model::style::{Align, Dash, Marker, Style};
pub use model::surface::Camera;
pub use output::DEFAULT_DPI;
pub use text::escape_html;
pub use web::page::{html_page, mathjax_js, plotly_js};
