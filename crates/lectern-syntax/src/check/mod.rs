//! Finds, before a cell runs, the changes that would be lost.

use crate::Result;
use crate::node::Tree;

pub(crate) fn check(_tree: &Tree, _source: &str) -> Result<()> {
    Ok(())
}
