//! The files that scripts and commands read and write.

mod read;
mod write;

pub use read::{in_file, open, read, read_all, read_more, read_text, unreadable};
pub use write::{FLUSH_PRINTED, cannot_write, write};
