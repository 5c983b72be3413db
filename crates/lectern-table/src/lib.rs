//! Tables of numbers, text and dates, and their files.

mod column;
pub mod csv;
mod dates;
pub mod npy;
mod show;
mod source;
mod summary;
mod table;
mod texts;

pub use column::{Cell, Column, DatePart, Values};
pub use dates::Dates;
pub use show::Grid;
pub use table::Table;
pub use texts::Texts;
