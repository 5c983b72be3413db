//! A direct call of the script's own function or closure.

use std::rc::Rc;

use super::writer::{Writer, Written};
use crate::calls::{CallSite, Start};
use crate::code::{Action, Compiled, Point};
use crate::host::Host;
use crate::instruction::{DISCARD, Instruction, Kind, Opcode};
use crate::plan::{BODY, Callee, DIRECT_ENTRY, Op, REGISTERS, Region, Register, Step};

impl<H: Host> Writer<'_, H> {
    pub fn call(&mut self, callee: &Callee<H>, arguments: &[Register], step: &Step<H>) -> Option<Written> {
        let (function, callee) = match *callee {
            Callee::Function(ref function) => (function.clone(), Callee::Function(function.clone())),
            Callee::Held(variable, method) => {
                let is_replaced = self.plan.register_of(variable).is_some_and(|held| self.kind(held).is_scalar());
                let function = self.host.held(self.frame, variable, method).filter(|_| !is_replaced)?;
                (function, Callee::Held(variable, method))
            }
        };
        let (routine, window) = (Rc::clone(H::routine(&function)), self.plan.registers.len());
        if routine.parameters.len() != arguments.len() || window + arguments.len() > REGISTERS {
            return None;
        }
        let (compiled, outer, reads_assigned) = self.callee(function)?;
        let (fallback, node) = (self.fallback(), step.fallback.clone()?);
        let poll = self.pause(Action::Poll(node.span), self.point.step, None, Vec::new());
        let arguments: Vec<_> =
            arguments.iter().map(|&held| (held, std::mem::take(&mut self.point.kinds[usize::from(held)]))).collect();
        let returned = self.pause(Action::Returned(node), self.point.step + 1, step.to, Vec::new());
        let seen = self.plan.bindings().filter(|(_, binding)| binding.is_assigned && binding.is_shared);
        let spills = seen.map(|(register, binding)| (register, self.kind(register), binding.variable));
        let spills = spills.filter(|spill| spill.1.is_scalar()).collect();

        // A field can be set with no variable changing, so a method is looked up at every call.
        let is_method = matches!(callee, Callee::Held(_, Some(_)));
        let may_repeat = !is_method && !reads_assigned && arguments.iter().all(|argument| argument.1.is_scalar());
        let needs_frame = !may_repeat || !outer.is_empty() || matches!(callee, Callee::Held(..));
        let (opcode, first) = if needs_frame { (Opcode::CallInFrame, DIRECT_ENTRY) } else { (Opcode::Call, BODY) };
        let mut kinds = vec![Kind::Unset; compiled.plan.registers.len()];
        kinds.iter_mut().zip(&arguments).for_each(|(kind, argument)| *kind = argument.1);
        let c = window as Register;
        for (&(a, _), to) in arguments.iter().zip(c..).skip(2) {
            self.emit(Instruction { opcode: Opcode::Move, to, a, ..Instruction::default() });
        }
        let [a, b] = [0, 1].map(|at| arguments.get(at).map_or(DISCARD, |argument| argument.0));
        let (target, index) = (self.stub(Point { compiled, step: first, kinds }), self.code.calls.len() as u32);
        self.emit(Instruction { opcode, a, b, c, target, index, ..Instruction::default() });

        let outer = outer.into_iter().map(|register| (register, 0.into())).collect();
        let last_start = may_repeat.then(|| Start { outer, ..Start::default() });
        let (to, returns) = (step.to.unwrap_or(DISCARD), Default::default());
        let site =
            CallSite { callee, routine, arguments, spills, window, fallback, poll, returned, returns, last_start, to };
        self.code.calls.push(site);
        Some(Written::All)
    }

    /// The function's plan, the registers of its outer variables, and whether the caller may assign one of those.
    fn callee(&mut self, function: H::Function) -> Option<(Rc<Compiled<H>>, Vec<Register>, bool)> {
        let routine = Rc::clone(H::routine(&function));
        let (frame, address) = (self.host.enter(function), Rc::as_ptr(&routine).addr());
        let found = self.code.visit(self.host, &frame, || Region::Routine(routine), address, 0).map(|compiled| {
            let Op::Load(outer) = &compiled.plan.steps[DIRECT_ENTRY].op else { unreachable!("a routine starts so") };
            let read = || outer.iter().filter_map(|&register| Some(H::name(&frame, compiled.plan.variable(register)?)));
            let reads_assigned = self.plan.bindings().any(|(_, own)| {
                own.is_assigned && own.is_shared && read().any(|name| name == H::name(self.frame, own.variable))
            });
            (compiled.clone(), outer.clone(), reads_assigned)
        });
        self.host.leave(frame);
        found
    }
}
