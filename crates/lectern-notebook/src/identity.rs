//! The names by which a notebook and its kernel know each other.

use serde_json::{Value, json};

pub const NAME: &str = "lectern";
pub const DISPLAY_NAME: &str = "Lectern";
pub const LANGUAGE: &str = "rhai";

/// No editor in Jupyter knows Rhai, and Rust's highlighting suits it.
pub fn language_info() -> Value {
    json!({
        "name": LANGUAGE, "version": "1.28", "mimetype": "text/x-rustsrc", "file_extension": ".rhai",
        "codemirror_mode": "rust", "pygments_lexer": "rust",
    })
}
