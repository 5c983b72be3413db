//! Registers, labels and scopes, while a plan is being made.

use std::rc::Rc;

use lectern_syntax::node::{Callee, Home, Node, NodeKind, Variable};

use super::step::{Binding, Label, Op, Plan, Region, Register, Step};
use crate::host::Host;

/// Those above are the instructions' own.
pub const REGISTERS: usize = 250;
const STEPS: usize = 20_000;

pub(super) struct Builder<'a, H: Host> {
    pub host: &'a H,
    pub frame: &'a H::Frame,
    pub plan: Plan<H>,
    /// The variables that the region finds in being.
    outside: Vec<Register>,
    /// What must be let go of on the way out, innermost last.
    pub open: Vec<Open>,
    pub loops: Vec<OpenLoop>,
    spare: Vec<Register>,
    is_too_large: bool,
}

#[derive(Clone)]
pub(super) enum Open {
    Register(Register),
    Walk(Rc<lectern_syntax::node::Loop>, Register),
}

pub(super) struct OpenLoop {
    pub to: Option<Register>,
    /// Where `break` and `continue` go, and how much stays open there.
    pub end: (Label, usize),
    pub again: (Label, usize),
}

/// `None` for a region that finds variables by name, or is too large.
pub fn plan<H: Host>(host: &H, frame: &H::Frame, region: &Region) -> Option<Plan<H>> {
    let nodes = match region {
        Region::Loop(looped) => looped.children(),
        Region::Routine(routine) => routine.body.iter().map(|statement| &statement.node).collect(),
    };
    if nodes.iter().any(|node| contains(node, uses_names)) {
        return None;
    }
    let plan = Plan { steps: Vec::new(), labels: Vec::new(), joins: Vec::new(), registers: Vec::new() };
    let (outside, open, loops, spare) = Default::default();
    let mut builder = Builder { host, frame, plan, outside, open, loops, spare, is_too_large: false };
    let load = match region {
        Region::Loop(looped) => builder.whole_loop(looped),
        Region::Routine(routine) => builder.whole_routine(routine),
    };
    let Builder { mut plan, outside, is_too_large, .. } = builder;
    plan.steps[load].op = Op::Load(outside);
    plan.joins.resize(plan.steps.len(), false);
    (!is_too_large && plan.steps.len() <= STEPS).then_some(plan)
}

fn uses_names(node: &Node) -> bool {
    match &node.kind {
        NodeKind::Variable(variable) => variable.by_name,
        NodeKind::Call(call) => {
            matches!(&call.callee, Callee::Function { name, visible } if name.by_name || visible.is_some())
        }
        kind => matches!(kind, NodeKind::Eval { .. }),
    }
}

pub(super) fn contains(node: &Node, test: impl Fn(&Node) -> bool) -> bool {
    let mut found = false;
    node.visit(&mut |node| found |= test(node));
    found
}

impl<H: Host> Builder<'_, H> {
    pub fn emit(&mut self, op: Op<H>, to: Option<Register>, fallback: Option<Rc<Node>>) -> usize {
        to.into_iter().for_each(|to| self.mark_assigned(to));
        self.plan.steps.push(Step { op, to, fallback });
        self.plan.steps.len() - 1
    }

    pub fn control(&mut self, op: Op<H>) -> usize {
        self.emit(op, None, None)
    }

    pub fn label(&mut self) -> Label {
        self.plan.labels.push(usize::MAX);
        self.plan.labels.len() - 1
    }

    /// Code after a label that is no join is written out again for each way to it, which saves a jump.
    pub fn place(&mut self, label: Label, is_join: bool) {
        let at = self.plan.steps.len();
        self.plan.labels[label] = at;
        self.plan.joins.resize(at + 1, false);
        self.plan.joins[at] |= is_join;
    }

    pub fn new_register(&mut self, binding: Option<Binding>) -> Register {
        if self.plan.registers.len() == REGISTERS {
            self.is_too_large = true;
            return 0;
        }
        self.plan.registers.push(binding);
        (self.plan.registers.len() - 1) as Register
    }

    pub fn mark_assigned(&mut self, register: Register) {
        if let Some(binding) = &mut self.plan.registers[usize::from(register)] {
            binding.is_assigned = true;
        }
    }

    fn bind(&mut self, variable: Variable) -> Register {
        let is_shared = !matches!(variable.home, Home::Local { .. }) || self.host.is_captured(self.frame, variable);
        self.new_register(Some(Binding { variable, is_shared, is_assigned: false }))
    }

    pub fn variable(&mut self, variable: Variable) -> Register {
        self.plan.register_of(variable).unwrap_or_else(|| {
            let register = self.bind(variable);
            self.outside.push(register);
            register
        })
    }

    /// The register of a variable that lasts until its block [closes](Builder::close).
    pub fn declare(&mut self, variable: Variable) -> Register {
        let register = self.plan.register_of(variable).unwrap_or_else(|| self.bind(variable));
        self.open.push(Open::Register(register));
        register
    }

    /// The open variable whose slot a new one takes.
    pub fn replaced_by(&self, new: Variable) -> Option<usize> {
        let slot = |variable: Variable| if let Home::Local { slot, .. } = variable.home { Some(slot) } else { None };
        let is_replaced = |open: &Open| matches!(open, Open::Register(old) if self.plan.variable(*old).is_some_and(|old| slot(old) == slot(new)));
        self.open.iter().rposition(is_replaced)
    }

    /// A register for a value on its way, until the enclosing [`Builder::scoped`] ends.
    pub fn temporary(&mut self) -> Register {
        let register = self.spare.pop().unwrap_or_else(|| self.new_register(None));
        self.open.push(Open::Register(register));
        register
    }

    /// Lets go of all that was opened after the first `kept`, on one way out.
    pub fn forget_after(&mut self, kept: usize) {
        for at in (kept..self.open.len()).rev() {
            self.control(match self.open[at].clone() {
                Open::Register(register) => Op::Forget(register),
                Open::Walk(looped, walk) => Op::End { looped, walk },
            });
        }
    }

    pub fn close(&mut self, kept: usize) {
        self.forget_after(kept);
        for open in self.open.split_off(kept) {
            if let Open::Register(register) = open
                && self.plan.variable(register).is_none()
            {
                self.spare.push(register);
            }
        }
    }

    pub fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let kept = self.open.len();
        inside(self);
        self.close(kept);
    }
}
