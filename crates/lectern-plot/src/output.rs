//! The formats that a figure is written in.

use std::path::Path;

use lectern_host::{files, interrupt};

use crate::Figure;
use crate::draw::{raster, svg, terminal};
use crate::error::{Error, Result};
use crate::model::style::within;

/// Sharp on a slide: half as many pixels again as the figure takes on a screen.
pub const DEFAULT_DPI: f64 = 150.0;
const MAX_PIXELS: f64 = 60e6;

impl Figure {
    pub fn to_png(&self) -> Vec<u8> {
        raster::render(&self.still(), DEFAULT_DPI / 100.0)
    }

    pub fn to_svg(&self) -> String {
        svg::render(&self.still())
    }

    /// A drawing at most `width` characters wide, with ANSI colours if `colour`. Every line ends in a newline.
    pub fn to_terminal(&self, width: usize, colour: bool) -> String {
        terminal::render(&self.still(), width, colour)
    }

    /// Writes `.png`, `.svg`, `.html` or plotly `.json`, as the name ends.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_at(path.as_ref(), DEFAULT_DPI)
    }

    /// As `save`, with the resolution of a PNG in pixels to the inch.
    pub fn save_at(&self, path: &Path, dpi: f64) -> Result<()> {
        if self.is_empty() {
            return Err(Error::new("nothing is drawn, so there is no figure to save")
                .hint("save it in the cell that draws it, before show()"));
        }
        within("dpi", dpi, 10.0, 2400.0)?;
        let bytes = match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "png" => {
                let sheet = self.still();
                let [width, height] = sheet.size.map(|side| (side * dpi / 100.0).round());
                if width * height > MAX_PIXELS {
                    return Err(Error::new(format!("an image of {width} × {height} pixels is too large"))
                        .hint("use a lower dpi, or save as .svg"));
                }
                raster::render(&sheet, dpi / 100.0)
            }
            "svg" => self.to_svg().into_bytes(),
            "html" | "htm" => self.to_html().into_bytes(),
            "json" => self.to_json().into_bytes(),
            _ => {
                return Err(Error::new(format!("cannot tell a chart format from the name {}", path.display()))
                    .hint("end it in .png, .svg, .html or .json"));
            }
        };
        interrupt::check()?;
        files::write(path, &bytes)
    }
}
