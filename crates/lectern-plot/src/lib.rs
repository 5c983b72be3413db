//! One figure model, drawn by plotly, as PNG or SVG, or in a terminal.

mod error;
mod file;

pub use error::{Error, Result};
pub use file::write_file;

#[derive(Debug, Clone, Default)]
pub struct Figure {}

impl Figure {
    pub fn is_empty(&self) -> bool {
        true
    }

    pub fn to_terminal(&self, _width: usize, _colour: bool) -> String {
        String::new()
    }

    pub fn save(&self, path: &std::path::Path) -> Result<()> {
        error::choose("chart format", &path.to_string_lossy(), &[])
            .map_err(|_| Error::new("nothing is drawn").hint("draw"))
    }
}
