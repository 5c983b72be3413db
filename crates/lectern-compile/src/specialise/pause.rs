//! Works out what must leave the registers before the interpreter runs a step, and what must come back after.

use std::cell::RefCell;

use lectern_syntax::node::{Callee, Node, NodeKind};

use super::writer::{Writer, Written};
use crate::code::{Action, Exit, Pause};
use crate::host::Host;
use crate::instruction::{Address, Kind};
use crate::plan::{Op, Register};

/// What a node does with the registers.
#[derive(Default)]
struct Uses {
    read: Vec<Register>,
    changed: Vec<Register>,
    /// It may run a function, which can see the shared variables.
    calls: bool,
}

impl<H: Host> Writer<'_, H> {
    /// The exit by which the interpreter takes the current step.
    pub fn fallback(&mut self) -> Address {
        let (at, plan) = (self.point.step, self.plan);
        let (step, node) = (&plan.steps[at], plan.steps[at].fallback.clone().expect("the step can be handed over"));
        let (after, escapes) = match step.op {
            Op::Whole(_, end) => (plan.labels[end], None),
            Op::Unless(..) => (at, None),
            Op::Evaluate(escapes) => (at + 1, escapes),
            _ => (at + 1, None),
        };
        // An assignment sets its variable itself.
        let to = step.to.filter(|_| !matches!(node.kind, NodeKind::Assign(_)));
        self.pause(Action::Evaluate(node, escapes), after, to, Vec::new())
    }

    /// Stops for an action that is the whole of the current step.
    pub fn pause_now(&mut self, action: Action, reloads: Vec<Register>) -> Written {
        let exit = self.pause(action, self.point.step + 1, self.plan.steps[self.point.step].to, reloads);
        self.jump(exit);
        Written::All
    }

    pub fn pause(&mut self, action: Action, after: usize, to: Option<Register>, mut reloads: Vec<Register>) -> Address {
        let uses = match &action {
            Action::Evaluate(node, _) => self.uses(node),
            Action::Returned(_) => Uses { calls: true, ..Uses::default() },
            Action::Start { items, .. } => Uses { read: items.iter().copied().collect(), ..Uses::default() },
            _ => Uses::default(),
        };
        let (mut after, mut spills, mut unsaved) = (self.point.at(after), Vec::new(), Vec::new());
        for ((register, binding), kind) in (0..=Register::MAX).zip(&self.plan.registers).zip(&mut after.kinds) {
            let is_read = uses.read.contains(&register);
            match binding {
                None if is_read && kind.is_scalar() => spills.push((register, std::mem::take(kind))),
                None if is_read => *kind = Kind::Unset,
                Some(binding) if binding.is_assigned && kind.is_scalar() => {
                    if is_read || uses.calls && binding.is_shared { &mut spills } else { &mut unsaved }
                        .push((register, *kind));
                }
                _ => {}
            }
        }
        reloads.extend(uses.changed);
        let outcomes = RefCell::default();
        self.code.add_exit(Exit::Pause(Pause { action, after, to, spills, unsaved, reloads, outcomes }))
    }

    fn uses(&self, node: &Node) -> Uses {
        let (mut uses, register) = (Uses::default(), |variable| self.plan.register_of(variable));
        let root = |place: &Node| place.path().0.variable().and_then(register);
        node.visit(&mut |node| match &node.kind {
            NodeKind::Temporary(temporary) => uses.read.push(*temporary as Register),
            NodeKind::Variable(variable) => uses.read.extend(register(*variable)),
            NodeKind::Assign(assignment) => {
                uses.changed.extend(assignment.target.places().into_iter().filter_map(|place| root(place)));
                uses.changed.extend(assignment.target.declared().into_iter().filter_map(register));
            }
            NodeKind::Call(call) => {
                uses.calls = true;
                uses.changed.extend(call.positional.first().and_then(|first| root(first)));
                if let Callee::Function { name, .. } = call.callee {
                    uses.read.extend(register(name));
                }
            }
            NodeKind::Import(_) => uses.calls = true,
            _ => {}
        });
        uses.changed.sort_unstable();
        uses.changed.dedup();
        uses
    }
}
