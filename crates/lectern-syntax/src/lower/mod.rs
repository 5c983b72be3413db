//! Resolves a parsed cell, checks it, and writes it as plain Rhai with a site in the place of each expression.

mod write;

pub use write::{CAUGHT, Role, SITE, Site};

use crate::node::{NodeKind, Tree};
use crate::parser::parse_after;
use crate::resolve::{Surroundings, module_key, resolve};
use crate::{Result, Span, check};

#[derive(Debug)]
pub struct Lowered {
    pub tree: Tree,
    /// Plain Rhai: a `loop` around each routine's body, in their order, and then around each leaf.
    pub text: String,
    pub sites: Vec<Site>,
    /// The last statement is an expression, and no `;` follows it.
    pub shows_value: bool,
}

/// Lowers `source[span]`.
pub fn lower(source: &str, span: Span, surroundings: &Surroundings) -> Result<Lowered> {
    let program =
        parse_after(source, span, &|name| (surroundings.is_global)(&module_key(name)), surroundings.is_global)?;
    let ends_in_fn = program.last().is_some_and(|last| matches!(last.kind, crate::ast::StatementKind::Function(_)));
    let mut tree = resolve(program, span, surroundings)?;
    tree.effects = check::check(&tree, source, surroundings)?;
    let last = tree.routines.last().and_then(|cell| cell.body.last()).filter(|_| !ends_in_fn);
    let shows_value = last.is_some_and(|last| !last.silenced && !matches!(last.node.kind, NodeKind::Assign(_)));
    let (text, sites) = write::write(&tree);
    Ok(Lowered { tree, text, sites, shows_value })
}
