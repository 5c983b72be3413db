//! The steps that have a typed form when their operands are numbers.

use std::rc::Rc;

use lectern_syntax::{BinaryOp, UnaryOp};

use super::writer::{Writer, Written};
use crate::code::{Action, CallSite, Point};
use crate::host::{Host, Keys, Scalar};
use crate::instruction::{Address, DISCARD, Instruction, Kind, Opcode};
use crate::plan::{Callee, DIRECT_ENTRY, Element, Op, Operand, Region, Register, Step};

impl<H: Host> Writer<'_, H> {
    /// `None`, with nothing written, if the interpreter must take the step.
    pub fn typed(&mut self, step: &Step<H>) -> Option<Written> {
        let next = self.point.step + 1;
        let (opcode, operands, result, index): (_, &[Operand], _, _) = match &step.op {
            Op::Copy(from) => (Opcode::Move, std::slice::from_ref(from), self.kind_of(*from), 0),
            Op::Unary(UnaryOp::Not, operand) if self.kind_of(*operand) == Kind::Bool => {
                (Opcode::Not, std::slice::from_ref(operand), Kind::Bool, 0)
            }
            Op::Unary(UnaryOp::Minus, operand) => {
                (Opcode::Negate, std::slice::from_ref(operand), Kind::of(H::negate(self.sample(*operand)?)?).0, 0)
            }
            Op::Binary(op @ BinaryOp::Compare(_), operands) => return self.comparison(*op, *operands, step.to),
            Op::Binary(op, operands @ [a, b]) => {
                let result = H::arithmetic(*op, self.sample(*a)?, self.sample(*b)?)?;
                (Opcode::of(*op, self.kind_of(*a), self.kind_of(*b))?, operands, Kind::of(result).0, 0)
            }
            Op::Apply(builtin, operands) => {
                let samples = operands.iter().map(|operand| self.sample(*operand)).collect::<Option<Vec<_>>>()?;
                let result = H::apply(*builtin, samples[0], samples.get(1).copied())?;
                self.code.builtins.push(*builtin);
                (Opcode::Apply, operands, Kind::of(result).0, self.code.builtins.len() as u32 - 1)
            }
            Op::Push(list, item) if self.kind(*list) == Kind::Boxed && self.kind_of(*item).is_scalar() => {
                (Opcode::Push, std::slice::from_ref(item), Kind::Unit, self.variable_index(*list, false))
            }
            Op::Element(element) => {
                let (kind, target) = (self.peek(element)?, self.fallback());
                let instruction = self.element(element, [Opcode::Element, Opcode::Item], kind, target);
                let to = self.set(step.to, kind);
                self.emit(Instruction { to, ..instruction });
                return Some(Written::Until(next));
            }
            Op::SetElement(element, op, item) => {
                return self.set_element(element, *op, *item).then_some(Written::Until(next));
            }
            Op::Count { bounds, inclusive, walk } if bounds.iter().all(|bound| self.kind_of(*bound) == Kind::Int) => {
                let (target, [a, b, c]) = (self.fallback(), bounds.map(|bound| self.operand(bound).0));
                let (to, index) = (self.set(Some(*walk), Kind::Int), u32::from(*inclusive));
                self.emit(Instruction { opcode: Opcode::Count, to, a, b, c, target, index, ..Instruction::default() });
                return Some(Written::Until(next + 1));
            }
            Op::Call(callee, arguments) => return self.call(callee, arguments, step),
            _ => return None,
        };
        if !result.is_scalar() {
            return None;
        }
        let target = if matches!(opcode, Opcode::Move | Opcode::Not) { 0 } else { self.fallback() };
        let [a, b] = [0, 1].map(|at| operands.get(at).map_or((0, Kind::Unset), |operand| self.operand(*operand)));
        let (to, kinds) = (self.set(step.to, result), [result, a.1, b.1]);
        self.emit(Instruction { opcode, to, a: a.0, b: b.0, kinds, target, index, ..Instruction::default() });
        Some(Written::Until(next))
    }

    fn sample(&self, operand: Operand) -> Option<Scalar> {
        Some(self.kind_of(operand)).filter(|kind| kind.is_number()).map(Kind::sample)
    }

    /// A comparison is a branch. Where its value is wanted, one way sets it to true and the other leaves it false.
    fn comparison(&mut self, op: BinaryOp, operands: [Operand; 2], to: Option<Register>) -> Option<Written> {
        self.sample(operands[0]).and(self.sample(operands[1]))?;
        let (steps, next) = (&self.plan.steps, self.point.step + 1);
        let [(a, a_kind), (b, b_kind)] = operands.map(|operand| self.operand(operand));
        let branch = Instruction { opcode: Opcode::of(op, a_kind, b_kind)?, a, b, ..Instruction::default() };
        let after = next + steps[next..].iter().take_while(|step| self.forgets_temporary(step)).count();
        if let Op::Unless(truth, label) = steps[after].op
            && to == Some(truth)
            && !self.plan.joins[next..=after].contains(&true)
        {
            for step in &steps[next..after] {
                let Op::Forget(register) = step.op else { continue };
                self.set(Some(register), Kind::Unset);
            }
            let target = self.stub(self.point.at(self.plan.labels[label]));
            self.emit(Instruction { target, ..branch });
            return Some(Written::Until(after + 1));
        }
        let (to, here) = (self.set(to, Kind::Bool), self.code.instructions.len() as Address);
        self.emit(Instruction { target: here + 3, ..branch });
        let a = self.operand(Operand::Constant(Scalar::Bool(true))).0;
        self.emit(Instruction { opcode: Opcode::Move, to, a, ..Instruction::default() });
        self.jump(here + 4);
        self.emit(Instruction { opcode: Opcode::Move, to, a, ..Instruction::default() });
        Some(Written::Until(next))
    }

    fn forgets_temporary(&self, step: &Step<H>) -> bool {
        matches!(step.op, Op::Forget(register) if self.plan.variable(register).is_none())
    }

    /// The kind of the element, as things stand.
    fn peek(&self, element: &Element) -> Option<Kind> {
        let whole = |key: &Operand| match (*key, self.kind_of(*key)) {
            (Operand::Constant(Scalar::Int(whole)), _) => Some(whole),
            (Operand::Register(register), Kind::Int) => Some(self.values?[usize::from(register)].cast_signed()),
            (Operand::Register(register), Kind::Float) => H::whole(f64::from_bits(self.values?[usize::from(register)])),
            _ => None,
        };
        let keys = element.keys.iter().map(whole).collect::<Option<Vec<_>>>()?;
        let variable = self.plan.variable(element.variable).filter(|_| self.kind(element.variable) == Kind::Boxed)?;
        let item = self.host.item(
            self.frame,
            variable,
            Keys { row: keys[0], column: keys.get(1).copied(), nested: element.nested },
        );
        Some(Kind::of(item?).0)
    }

    /// An instruction that reaches the element, with the opcode for an array or the one for a list.
    fn element(&mut self, element: &Element, opcodes: [Opcode; 2], kind: Kind, target: Address) -> Instruction {
        let [a, b] = [0, 1].map(|at| {
            let (register, kind) = element.keys.get(at).map_or((0, Kind::Unset), |key| self.operand(*key));
            if kind != Kind::Float {
                return (register, kind);
            }
            let to = self.spare_register();
            self.prepare(Instruction { opcode: Opcode::Whole, to, a: register, target, ..Instruction::default() });
            (to, Kind::Int)
        });
        let (variable, mut array) = (self.plan.variable(element.variable).expect("it is a variable"), H::empty_array());
        let mut swap = || self.host.swap_array(self.frame, variable, &mut array);
        let opcode = opcodes[usize::from(!(swap() && swap()))];
        let (c, index) = (element.variable, self.variable_index(element.variable, element.nested));
        Instruction { opcode, a: a.0, b: b.0, c, kinds: [kind, a.1, b.1], target, index, ..Instruction::default() }
    }

    fn set_element(&mut self, element: &Element, op: Option<BinaryOp>, item: Operand) -> bool {
        let Some(old) = self.peek(element).filter(|_| self.kind_of(item).is_scalar()) else { return false };
        let update = op.map(|op| {
            let result = H::arithmetic(op, Some(old).filter(|old| old.is_number())?.sample(), self.sample(item)?)?;
            Some((Opcode::of(op, old, self.kind_of(item))?, Kind::of(result).0))
        });
        if matches!(update, Some(None)) {
            return false;
        }
        let target = self.fallback();
        let (to, kind) = match update.flatten() {
            Some((opcode, kind)) => {
                let read = self.element(element, [Opcode::Element, Opcode::Item], old, target);
                self.emit(Instruction { to: DISCARD, ..read });
                let b = self.operand(item).0;
                self.emit(Instruction { opcode, to: DISCARD, a: DISCARD, b, target, ..Instruction::default() });
                (DISCARD, kind)
            }
            None => self.operand(item),
        };
        let write = self.element(element, [Opcode::SetElement, Opcode::SetItem], kind, target);
        self.emit(Instruction { to, ..write });
        true
    }

    fn call(&mut self, callee: &Callee<H>, arguments: &[Register], step: &Step<H>) -> Option<Written> {
        let (function, callee) = match callee {
            Callee::Function(function) => (function.clone(), Callee::Function(function.clone())),
            Callee::Held(variable) => (self.host.held(self.frame, *variable)?, Callee::Held(*variable)),
        };
        let routine = Rc::clone(H::routine(&function));
        let frame = self.host.enter(function)?;
        let compiled =
            self.code.visit(self.host, &frame, || Region::Routine(routine.clone()), Rc::as_ptr(&routine).addr(), 0);
        self.host.leave(frame);
        let compiled = compiled.filter(|_| routine.parameters.len() == arguments.len())?;
        let fallback = self.fallback();
        let arguments: Vec<_> =
            arguments.iter().map(|&held| (held, std::mem::take(&mut self.point.kinds[usize::from(held)]))).collect();
        let returned = self.pause(Action::Returned(step.fallback.clone()?), self.point.step + 1, step.to, Vec::new());
        let seen = self.plan.bindings().filter(|(_, binding)| binding.is_assigned && binding.is_shared);
        let spills = seen.map(|(register, binding)| (register, self.kind(register), binding.variable));
        let spills = spills.filter(|spill| spill.1.is_scalar()).collect();
        let mut kinds = vec![Kind::Unset; compiled.plan.registers.len()];
        kinds.iter_mut().zip(&arguments).for_each(|(kind, argument)| *kind = argument.1);
        let (window, to, returns) = (self.plan.registers.len(), step.to.unwrap_or(DISCARD), Default::default());
        self.code.calls.push(CallSite { callee, routine, arguments, spills, window, fallback, returned, returns, to });
        let (target, index) =
            (self.stub(Point { compiled, step: DIRECT_ENTRY, kinds }), self.code.calls.len() as u32 - 1);
        self.emit(Instruction { opcode: Opcode::Call, target, index, ..Instruction::default() });
        Some(Written::All)
    }
}
