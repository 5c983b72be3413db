//! Turns a parsed cell into a [`Tree`], in which each name means one variable.

mod cases;
mod expression;
mod flow;
mod names;
mod statement;

pub use names::{Placement, Surroundings, module_key};

use crate::node::{RoutineKind, Tree};
use crate::{Result, Span, ast};

pub(crate) fn resolve(program: ast::Block, span: Span, surroundings: &Surroundings) -> Result<Tree> {
    let mut resolver = names::Resolver::new(surroundings);
    resolver.routine(RoutineKind::Cell, Vec::new(), program, span)?;
    Ok(resolver.tree)
}
