//! Finds, before a cell runs, the changes that would be lost.
//!
//! The rules are [`hiding`], [`lost`] and [`discarded`]. What is certain is an error here. What depends on whether a
//! value is a handle, or on what a call turns out to be, is marked in the tree, and the run decides.

mod discarded;
mod effects;
mod facts;
mod flow;
mod graph;
mod hiding;
mod library;
mod lost;
#[cfg(test)]
mod tests;
mod timing;

pub use library::gives_changed_copy;

use crate::node::{Effects, Tree};
use crate::{Result, Surroundings};

/// Gives the effects of each routine.
pub(crate) fn check(tree: &Tree, source: &str, surroundings: &Surroundings) -> Result<Vec<Effects>> {
    let mut facts = facts::Facts::gather(tree, source, surroundings);
    facts.effects = effects::of_routines(&facts);
    facts.timed = timing::timed_statements(&facts);
    hiding::check(&facts)?;
    lost::check(&facts)?;
    discarded::check(&facts)?;
    Ok(facts.effects)
}
