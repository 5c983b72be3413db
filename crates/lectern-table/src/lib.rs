//! Tables of numbers, text and dates, and their files.

mod column;
mod columns;
pub mod csv;
mod dates;
mod edit;
pub mod formula;
pub mod npy;
mod show;
mod strptime;
mod summary;
mod table;
mod texts;

pub use column::{Cell, Column, DatePart, Values};
pub use dates::Dates;
pub use show::Grid;
pub use summary::correlation;
pub use table::Table;
pub use texts::Texts;
