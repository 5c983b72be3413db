//! In a loop or a branch, a `let` must not hide the variable that it was meant to set.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Facts, is_place, local_of, visit};
use crate::node::{Assignment, Block, Callee, Flow, LocalId, LoopKind, NameId, Node, NodeKind, Target, Variable};
use crate::{Error, Result, Span};

/// How many `let`s back an update is traced, as from `let w = next;` to `let next = w - g;`.
const TRACED: usize = 16;

/// A local by its declaration, or a top-level variable by its name.
type Identity = (Option<LocalId>, NameId);

fn identity(variable: Variable) -> Identity {
    (local_of(variable), variable.name)
}

fn variables_in(node: &Node) -> BTreeSet<Identity> {
    let mut variables = BTreeSet::new();
    node.visit(&mut |node| variables.extend(node.variable().map(identity)));
    variables
}

pub(super) fn check(facts: &Facts) -> Result<()> {
    if facts.tree.locals.iter().all(|local| local.hides.is_none()) {
        return Ok(());
    }
    let (named, lets, bodies) = Default::default();
    let mut search = Search { facts, named, depths: vec![0; facts.tree.locals.len()], lets, bodies };
    for routine in &facts.tree.routines {
        visit(routine, &mut |node| match &node.kind {
            NodeKind::Variable(variable) => search.named.extend(local_of(*variable)),
            NodeKind::Call(call) => {
                if let Callee::Function { name, .. } = call.callee {
                    search.named.extend(local_of(name));
                }
            }
            _ => {}
        });
        search.block(&routine.body)?;
    }
    Ok(())
}

struct Search<'f, 't> {
    facts: &'f Facts<'t>,
    named: HashSet<LocalId>,
    /// How many bodies lie around the declaration of each local.
    depths: Vec<usize>,
    /// For each local that a `let` has declared, the variables in its value.
    lets: HashMap<LocalId, Rc<BTreeSet<Identity>>>,
    /// The loops and branches around the code at hand.
    bodies: Vec<Body>,
}

struct Body {
    repeats: bool,
    /// The variables in its condition.
    tested: BTreeSet<Identity>,
}

impl Search<'_, '_> {
    fn block(&mut self, block: &Block) -> Result<()> {
        block.iter().try_for_each(|statement| self.node(&statement.node))
    }

    fn body(&mut self, block: &Block, repeats: bool, condition: Option<&Node>) -> Result<()> {
        condition.map_or(Ok(()), |condition| self.node(condition))?;
        self.bodies.push(Body { repeats, tested: condition.map(variables_in).unwrap_or_default() });
        self.block(block)?;
        self.bodies.pop();
        Ok(())
    }

    fn node(&mut self, node: &Node) -> Result<()> {
        match &node.kind {
            NodeKind::Flow { flow, .. } => self.flow(flow),
            kind => {
                for child in node.children() {
                    self.node(child)?;
                }
                if let NodeKind::Assign(assignment) = kind { self.declaration(assignment, node.span) } else { Ok(()) }
            }
        }
    }

    fn flow(&mut self, flow: &Flow) -> Result<()> {
        match flow {
            Flow::If(branches, otherwise) => {
                branches.iter().try_for_each(|(condition, body)| self.body(body, false, Some(condition)))?;
                self.body(otherwise, false, None)
            }
            Flow::Switch(subject, arms) => {
                self.node(subject)?;
                arms.iter().try_for_each(|arm| self.body(&arm.body, false, arm.guard.as_deref()))
            }
            Flow::Loop(looped) => match &looped.kind {
                LoopKind::While(condition) => self.body(&looped.body, true, condition.as_deref()),
                LoopKind::Do { condition, .. } => self.body(&looped.body, true, Some(condition)),
                LoopKind::For { items, target, .. } => {
                    self.node(items)?;
                    // An item ends with its round, so a `let` in the body does all that `=` would.
                    let shared = target.places().into_iter().filter_map(|place| place.variable());
                    for local in shared.chain(target.declared()).filter_map(local_of) {
                        self.depths[local] = self.bodies.len() + 1;
                    }
                    self.body(&looped.body, true, None)
                }
            },
            Flow::Try { body, error, handler } => {
                error.and_then(local_of).into_iter().for_each(|local| self.depths[local] = self.bodies.len());
                self.block(body).and_then(|()| self.block(handler))
            }
            Flow::Block(body) => self.block(body),
            Flow::Jump(_, value) => value.iter().try_for_each(|value| self.node(value)),
        }
    }

    fn declaration(&mut self, assignment: &Assignment, span: Span) -> Result<()> {
        let declared: Vec<_> = assignment.target.declared().into_iter().filter_map(local_of).collect();
        if declared.is_empty() || matches!(assignment.value.kind, NodeKind::Import(_)) {
            return Ok(());
        }
        let (locals, read) = (&self.facts.tree.locals, Rc::new(variables_in(&assignment.value)));
        let is_read = declared.iter().any(|local| self.named.contains(local) || locals[*local].captured);
        for &local in &declared {
            self.depths[local] = self.bodies.len();
            self.lets.insert(local, read.clone());
            let name = self.facts.name(locals[local].name);
            let Some(hidden) = locals[local].hides.filter(|hidden| !hidden.constant && !name.starts_with('_')) else {
                continue;
            };
            let between = &self.bodies[local_of(hidden).map_or(0, |outer| self.depths[outer]).min(self.bodies.len())..];
            let repeats = between.iter().any(|body| body.repeats);
            let is_tested = repeats && between.iter().any(|body| body.tested.contains(&identity(hidden)));
            let updates = read.contains(&identity(hidden))
                || is_place(&assignment.value) && self.is_made_from(local, identity(hidden));
            if !between.is_empty() && (!is_read || is_tested || updates) {
                let message = format!("this `let` hides the outer `{name}`, which keeps its old value");
                let pattern =
                    if let Target::List(_, pattern) = assignment.target { pattern } else { locals[local].span };
                let statement = self.facts.quote(Span::new(pattern.start, span.end));
                return Err(Error::new(span, message).hint(format!(
                    "to change the outer one, leave out `let`: `{statement};`\nfor a separate variable, choose another name"
                )));
            }
        }
        Ok(())
    }

    /// Whether the value of `local` comes from `outer`, directly or through the `let`s of the same body.
    fn is_made_from(&self, local: LocalId, outer: Identity) -> bool {
        let mut traced = vec![local];
        for at in 0..TRACED {
            let Some(read) = traced.get(at).map(|local| &self.lets[local]) else { break };
            if read.contains(&outer) {
                return true;
            }
            let sources = read.iter().rev().take(TRACED).filter_map(|variable| variable.0);
            traced.extend(
                sources.filter(|source| self.lets.contains_key(source) && self.depths[*source] == self.depths[local]),
            );
        }
        false
    }
}
