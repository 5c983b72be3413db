//! Exercises: one teacher's file gives the students' copy, and marks what they hand in.

#[expect(dead_code)]
mod role;
#[expect(dead_code)]
mod solution;

pub use role::{Role, unfolded};
