//! Tables of numbers, text and dates, and their files.

mod bins;
mod codes;
mod column;
mod columns;
pub mod csv;
mod dates;
mod distinct;
mod edit;
pub mod formula;
mod groups;
mod join;
mod keys;
mod lowess;
pub mod npy;
mod reshape;
mod show;
mod strptime;
mod summary;
mod table;
mod texts;
mod windows;

pub use bins::Bins;
pub use codes::Codes;
pub use column::{Cell, Column, DatePart, Values};
pub use dates::Dates;
pub use groups::{Groups, Summary};
pub use join::{How, Join};
pub use lowess::Lowess;
pub use reshape::{Keep, Shares};
pub use show::Grid;
pub use summary::correlation;
pub use table::Table;
pub use texts::Texts;
pub use windows::Window;
