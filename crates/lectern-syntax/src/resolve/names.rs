//! Decides which variable each name means, and gives each local a slot of its frame.

use std::collections::{HashMap, HashSet};

use crate::ast::Name;
use crate::node::{Effects, Home, Local, NameId, Origin, Tree, Variable};

/// Where the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    TopLevel,
    /// Given to `eval` inside a block or a function.
    Nested {
        in_function: bool,
    },
}

pub struct Surroundings<'a> {
    pub placement: Placement,
    /// Whether an earlier cell has declared this variable.
    pub is_global: &'a dyn Fn(&str) -> bool,
    /// The effects of the `fn` or closure of an earlier cell that a call with so many arguments means.
    pub effects_of: &'a dyn Fn(&str, usize) -> Option<Effects>,
}

/// An imported module is kept in a variable of this name, which no script can write.
pub fn module_key(alias: &str) -> String {
    format!("{alias}::")
}

#[derive(Default)]
struct Scope {
    variables: HashMap<NameId, Variable>,
    /// The slots in use when it opened.
    first_slot: usize,
    /// It has called `eval`, which may have declared anything.
    has_eval: bool,
}

/// What is known of a routine while its body is resolved.
#[derive(Default)]
pub(super) struct Frame {
    scopes: Vec<Scope>,
    pub slots: usize,
    pub loops: usize,
    pub is_fn: bool,
    pub captures: Vec<Variable>,
    pub uses_this: bool,
    pub encloses_this: bool,
}

pub(super) struct Resolver<'s> {
    pub tree: Tree,
    pub frames: Vec<Frame>,
    surroundings: &'s Surroundings<'s>,
    ids: HashMap<String, NameId>,
    /// The top-level variables that this cell has declared so far.
    globals: HashSet<NameId>,
    /// The top-level variables whose `let` is being resolved.
    pub declaring: Vec<NameId>,
}

impl<'s> Resolver<'s> {
    pub fn new(surroundings: &'s Surroundings<'s>) -> Self {
        let (tree, frames, ids, globals, declaring) = Default::default();
        Self { tree, frames, surroundings, ids, globals, declaring }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a routine is open")
    }

    pub fn name_id(&mut self, name: &str) -> NameId {
        *self.ids.entry(name.to_owned()).or_insert_with(|| {
            self.tree.names.push(name.to_owned());
            self.tree.names.len() - 1
        })
    }

    /// Whether a `let` here belongs to the code around the cell: to the top level, or to `eval`'s block.
    pub fn is_outermost(&self) -> bool {
        matches!(&self.frames[..], [cell] if cell.scopes.is_empty())
    }

    pub fn is_nested(&self) -> bool {
        self.surroundings.placement != Placement::TopLevel
    }

    pub fn in_function(&self) -> bool {
        self.frames.iter().any(|frame| frame.is_fn)
            || self.surroundings.placement == (Placement::Nested { in_function: true })
    }

    /// Runs `inside` in a block, whose variables end with it.
    pub fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let first_slot = self.frame().slots;
        self.frame().scopes.push(Scope { first_slot, ..Scope::default() });
        let result = inside(self);
        let frame = self.frame();
        frame.slots = frame.scopes.pop().expect("it is open").first_slot;
        result
    }

    pub fn new_slot(&mut self) -> usize {
        self.frame().slots += 1;
        self.frame().slots - 1
    }

    /// A second `let` of a name in one block takes the first one's slot, which frees the old value.
    pub fn declare(&mut self, written: Name, origin: Origin, constant: bool) -> Variable {
        let name = self.name_id(written.text);
        if self.is_outermost() {
            self.globals.insert(name);
            return Variable { name, home: Home::Global, constant, by_name: self.is_nested() };
        }
        let earlier = self.frame().scopes.last().and_then(|scope| scope.variables.get(&name)).copied();
        let slot =
            if let Some(Variable { home: Home::Local { slot, .. }, .. }) = earlier { slot } else { self.new_slot() };
        let global = (self.frames.len() == 1 && self.is_global(name)).then(|| self.global(name));
        let hides = self.in_frame(self.frames.len() - 1, name).or(global).filter(|_| earlier.is_none());
        let variable =
            Variable { name, home: Home::Local { id: self.tree.locals.len(), slot }, constant, by_name: false };
        self.tree.locals.push(Local { name, span: written.span, origin, captured: false, hides });
        self.frame().scopes.last_mut().expect("a block is open").variables.insert(name, variable);
        variable
    }

    fn is_global(&self, name: NameId) -> bool {
        self.globals.contains(&name) || (self.surroundings.is_global)(&self.tree.names[name])
    }

    fn in_frame(&self, depth: usize, name: NameId) -> Option<Variable> {
        let scopes = &self.frames[depth].scopes;
        let at = scopes.iter().rposition(|scope| scope.variables.contains_key(&name))?;
        let variable = scopes[at].variables[&name];
        Some(Variable { by_name: variable.by_name || scopes[at + 1..].iter().any(|scope| scope.has_eval), ..variable })
    }

    /// A local of the routine at `depth`, or one that it captures through each closure on the way.
    fn local(&mut self, depth: usize, name: NameId) -> Option<Variable> {
        if let own @ Some(_) = self.in_frame(depth, name) {
            return own;
        }
        let outer = self.local(depth.checked_sub(1).filter(|_| !self.frames[depth].is_fn)?, name)?;
        let (Home::Local { id, .. } | Home::Captured { id, .. }) = outer.home else { unreachable!("it is a local") };
        self.tree.locals[id].captured = true;
        let frame = &mut self.frames[depth];
        let index = frame.captures.iter().position(|captured| *captured == outer).unwrap_or_else(|| {
            frame.captures.push(outer);
            frame.captures.len() - 1
        });
        let by_name = frame.scopes.iter().any(|scope| scope.has_eval);
        Some(Variable { home: Home::Captured { id, index }, by_name, ..outer })
    }

    fn global(&self, name: NameId) -> Variable {
        let home = match self.frames.len() {
            _ if self.in_function() => Home::Outer,
            2.. if !self.is_global(name) || self.declaring.contains(&name) => Home::Later,
            _ => Home::Global,
        };
        let has_eval = self.frames.last().is_some_and(|frame| frame.scopes.iter().any(|scope| scope.has_eval));
        Variable { name, home, constant: false, by_name: has_eval || self.is_nested() && self.frames.len() == 1 }
    }

    pub fn resolve(&mut self, text: &str) -> Variable {
        let name = self.name_id(text);
        self.local(self.frames.len() - 1, name).unwrap_or_else(|| self.global(name))
    }

    /// Every local in sight, for code that will find them by name.
    pub fn visible(&mut self) -> Vec<Variable> {
        let scopes = self.frames.last().into_iter().flat_map(|frame| &frame.scopes);
        let mut names: Vec<_> = scopes.flat_map(|scope| scope.variables.keys().copied()).collect();
        names.sort_unstable();
        names.dedup();
        let visible: Vec<_> = names.into_iter().filter_map(|name| self.in_frame(self.frames.len() - 1, name)).collect();
        for variable in &visible {
            if let Home::Local { id, .. } = variable.home {
                self.tree.locals[id].captured = true;
            }
        }
        visible
    }

    pub fn after_eval(&mut self) {
        if let Some(scope) = self.frame().scopes.last_mut() {
            scope.has_eval = true;
            scope.variables.values_mut().for_each(|variable| variable.by_name = true);
        }
    }
}
