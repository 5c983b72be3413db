//! Shows outputs in a terminal: results on stdout; errors, warnings and progress on stderr.

mod screen;
mod streams;

pub use screen::Screen;
pub use streams::{diagnose, flush, has_colour, print, width};
