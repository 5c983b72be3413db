//! What more than one rule asks about a cell's variables and calls.

use std::collections::{HashMap, HashSet};

use super::library::{self, Kind};
use crate::node::{
    Call, Callee, Effects, Home, Input, LocalId, NameId, Node, NodeKind, Origin, Routine, RoutineKind, Target, Tree,
    Variable,
};
use crate::{Span, Surroundings};

pub(super) struct Facts<'t> {
    pub tree: &'t Tree,
    source: &'t str,
    pub surroundings: &'t Surroundings<'t>,
    /// Each value that `let` or `=` gives a local.
    pub bindings: Vec<Vec<Binding<'t>>>,
    global_bindings: HashMap<NameId, Vec<Binding<'t>>>,
    /// Whether each local only ever holds a value that was made for it, and so is no handle.
    is_fresh: Vec<bool>,
    functions: HashMap<NameId, Vec<usize>>,
    /// One for each routine.
    pub effects: Vec<Effects>,
    /// The statements that a clock is timing.
    pub timed: HashSet<*const Node>,
}

#[derive(Clone, Copy)]
pub(super) struct Binding<'t> {
    pub value: &'t Node,
    /// A pattern gives the variable one item of the value.
    pub is_part: bool,
}

/// What a call means, as far as the cell's text tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Called {
    Routine(usize),
    /// A function of an earlier cell.
    Earlier {
        is_quiet: bool,
        /// The input of which it only gives a changed copy.
        copies: Option<Input>,
    },
    Library(Kind),
    Unknown,
}

pub(super) fn local_of(variable: Variable) -> Option<LocalId> {
    if let Home::Local { id, .. } | Home::Captured { id, .. } = variable.home { Some(id) } else { None }
}

/// The local in which a place lies.
pub(super) fn root_local(place: &Node) -> Option<LocalId> {
    place.path().0.variable().and_then(local_of)
}

pub(super) fn is_place(node: &Node) -> bool {
    matches!(node.path().0.kind, NodeKind::Variable(_) | NodeKind::This)
}

pub(super) fn is_method(call: &Call) -> bool {
    matches!(call.callee, Callee::Method { .. })
}

/// Visits every node of a routine, but not those of its closures.
pub(super) fn visit<'t>(routine: &'t Routine, visitor: &mut impl FnMut(&'t Node)) {
    let defaults = routine.parameters.iter().flat_map(|parameter| &parameter.default);
    defaults.chain(routine.body.iter().map(|statement| &statement.node)).for_each(|node| node.visit(visitor));
}

impl<'t> Facts<'t> {
    pub fn gather(tree: &'t Tree, source: &'t str, surroundings: &'t Surroundings<'t>) -> Self {
        let (global_bindings, is_fresh, functions, effects, timed) = Default::default();
        let bindings = vec![Vec::new(); tree.locals.len()];
        let mut facts =
            Self { tree, source, surroundings, bindings, global_bindings, is_fresh, functions, effects, timed };
        for (index, routine) in tree.routines.iter().enumerate() {
            if let RoutineKind::Fn { name, .. } = routine.kind {
                facts.functions.entry(name).or_default().push(index);
            }
            visit(routine, &mut |node| match &node.kind {
                NodeKind::Assign(assignment) if assignment.op.is_none() => {
                    facts.bind(&assignment.target, Binding { value: &assignment.value, is_part: false });
                }
                _ => {}
            });
        }
        let is_made = |binding: &Binding| !binding.is_part && facts.makes_value(binding.value);
        facts.is_fresh = (tree.locals.iter().zip(&facts.bindings))
            .map(|(local, bindings)| local.origin == Origin::Let && !local.captured && bindings.iter().all(is_made))
            .collect();
        facts
    }

    fn bind(&mut self, target: &Target, binding: Binding<'t>) {
        let variable = match target {
            Target::Declare(variable) => Some(*variable),
            Target::Place(place) => place.variable(),
            Target::List(targets, _) => {
                return targets.iter().for_each(|target| self.bind(target, Binding { is_part: true, ..binding }));
            }
        };
        match variable.map(|variable| (local_of(variable), variable.name)) {
            Some((Some(local), _)) => self.bindings[local].push(binding),
            Some((None, name)) => self.global_bindings.entry(name).or_default().push(binding),
            None => {}
        }
    }

    fn makes_value(&self, node: &Node) -> bool {
        match &node.kind {
            NodeKind::Call(call) => self.called(call) == Called::Library(Kind::Makes),
            kind => matches!(kind, NodeKind::List(_) | NodeKind::Map(_) | NodeKind::Text(_) | NodeKind::Binary(..)),
        }
    }

    /// Whether a change of what lies `depth` steps inside the local cannot land in a handle.
    pub fn holds_no_handle(&self, local: LocalId, depth: usize) -> bool {
        self.is_fresh[local] && depth == 0
    }

    pub fn name(&self, name: NameId) -> &'t str {
        &self.tree.names[name]
    }

    /// The code at `span`, if it is short enough for a hint.
    pub fn quote(&self, span: Span) -> &'t str {
        Some(&self.source[span.range()]).filter(|code| code.len() <= 80 && !code.contains('\n')).unwrap_or("…")
    }

    pub fn callee_name(&self, call: &Call) -> &'t str {
        match call.callee {
            Callee::Function { name: Variable { name, .. }, .. } | Callee::Method { name, .. } => self.name(name),
            _ => "",
        }
    }

    pub fn called(&self, call: &Call) -> Called {
        let functions = |name| self.functions.get(&name).into_iter().flatten().copied();
        let name = match call.callee {
            Callee::Method { name, .. } if functions(name).all(|index| !self.tree.routines[index].uses_this) => name,
            Callee::Function { name: variable, visible: None } if !variable.by_name => {
                let count = call.positional.len() + call.named.len();
                let function = functions(variable.name).find(|&index| {
                    self.tree.routines[index].takes(count) && self.tree.routines[index].receiver_type().is_none()
                });
                let is_earlier = function.is_none()
                    && local_of(variable).is_none()
                    && !self.global_bindings.contains_key(&variable.name);
                let earlier = is_earlier.then(|| (self.surroundings.effects_of)(self.name(variable.name), count));
                if let Some(Effects { acts, changes, copies, .. }) = earlier.flatten() {
                    return Called::Earlier { is_quiet: !acts && changes.is_empty(), copies: copies.filter(|_| !acts) };
                }
                match (self.held(variable), function) {
                    (None, None) => variable.name,
                    (None, Some(index)) => return Called::Routine(index),
                    (Some(held), None) => return held,
                    (Some(_), Some(_)) => return Called::Unknown,
                }
            }
            _ => return Called::Unknown,
        };
        library::kind(self.name(name)).map_or(Called::Unknown, Called::Library)
    }

    /// What calling the variable means. `None` if there is no such variable.
    fn held(&self, variable: Variable) -> Option<Called> {
        let bindings = match local_of(variable) {
            Some(local) if self.tree.locals[local].origin != Origin::Let => return Some(Called::Unknown),
            Some(local) => &self.bindings[local],
            None => match self.global_bindings.get(&variable.name) {
                Some(bindings) => bindings,
                None => return (self.surroundings.is_global)(self.name(variable.name)).then_some(Called::Unknown),
            },
        };
        Some(match bindings[..] {
            [Binding { value: &Node { kind: NodeKind::Closure(index), .. }, .. }] => Called::Routine(index),
            _ => Called::Unknown,
        })
    }

    /// The routines that a call runs. `None` if it may run code that is not known, or have an effect of its own.
    pub fn routines_run(&self, call: &Call) -> Option<Vec<usize>> {
        let callback = |argument: &Node| match argument.kind {
            NodeKind::Closure(index) => Some(Some(index)),
            NodeKind::Variable(variable) => match self.held(variable)? {
                Called::Routine(index) => Some(Some(index)),
                _ => None,
            },
            NodeKind::Int(_) | NodeKind::Float(_) | NodeKind::Bool(_) => Some(None),
            _ => None,
        };
        match self.called(call) {
            Called::Routine(index) => Some(vec![index]),
            Called::Library(_) if library::calls_back(self.callee_name(call)) => {
                let others = call.positional.iter().skip(1).chain(call.named.iter().map(|named| &named.value));
                others.filter_map(|argument| callback(argument).map_or(Some(None), |index| index.map(Some))).collect()
            }
            Called::Library(_) => Some(Vec::new()),
            Called::Earlier { is_quiet, .. } => is_quiet.then(Vec::new),
            Called::Unknown => None,
        }
    }

    /// Whether a call does nothing but give a value and change its [`Facts::changed_place`].
    pub fn is_quiet(&self, call: &Call) -> bool {
        let is_quiet = |&index: &usize| !self.effects[index].acts && self.effects[index].changes.is_empty();
        self.routines_run(call).is_some_and(|routines| routines.iter().all(is_quiet))
    }

    /// Whether it is a `for_each` that is not known to do just one thing: change the items.
    pub fn only_visits(&self, call: &Call) -> bool {
        let changes_items = |index: usize| !self.effects[index].acts && self.effects[index].changes == [Input::This];
        let callback = call.positional.last().map(|callback| &callback.kind);
        self.callee_name(call) == "for_each"
            && !matches!(callback, Some(&NodeKind::Closure(index)) if changes_items(index))
    }

    /// The first argument of `push` or one of its kin.
    pub fn changed_place<'c>(&self, call: &'c Call) -> Option<&'c Node> {
        let (first, name) = (call.positional.first()?, self.callee_name(call));
        let changes = match self.called(call) {
            Called::Library(Kind::Changes | Kind::Takes) => true,
            Called::Library(Kind::ChangesOrCopies) if matches!(name, "trim" | "replace") => call.is_statement,
            Called::Library(Kind::ChangesOrCopies) => is_method(call),
            _ => false,
        };
        changes.then_some(first)
    }

    /// The argument of which a call may give a changed copy.
    pub fn copied_argument<'c>(&self, call: &'c Call) -> Option<&'c Node> {
        let name = self.callee_name(call);
        let copies = library::gives_changed_copy(name);
        call.positional.get(library::copied_argument(name)).filter(|_| copies).map(|argument| &**argument)
    }
}
