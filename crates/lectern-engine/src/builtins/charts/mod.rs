//! Charts.

use lectern_plot::Figure;

/// The figure that one interpreter is drawing.
#[derive(Default)]
pub(crate) struct Charts {}

impl Charts {
    /// The figure to show at the end of a cell, if the cell drew. With `keep`, later cells draw on it too.
    pub fn finish_cell(&mut self, _keep: bool) -> Option<Figure> {
        None
    }

    /// Whether the current figure holds anything.
    pub fn is_drawing(&self) -> bool {
        false
    }
}
