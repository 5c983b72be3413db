//! Follows the steps, and joins the code that it writes to what there is.

use std::rc::Rc;

use crate::code::{Action, Code, Exit, Point};
use crate::host::Host;
use crate::instruction::{Address, CONSTANT, DISCARD, Instruction, Kind, Opcode};
use crate::plan::{Op, Operand, Plan, Register};

/// After so many versions of one step, its variables leave their registers, so that one more serves for all.
const VERSIONS: usize = 16;

pub(super) struct Writer<'a, H: Host> {
    pub code: &'a mut Code<H>,
    pub host: &'a H,
    pub frame: &'a H::Frame,
    pub point: Point<H>,
    pub plan: &'a Plan<H>,
    /// The registers' values, until an instruction is written that might change them.
    pub values: Option<&'a [u64]>,
    /// The register that the last instruction set to a float, which the next can have without reading it.
    pub last: Option<Register>,
    /// The constant of the instruction that is being put together, and how many spare registers it has used.
    constant: Option<u64>,
    spare: Register,
}

/// What becomes of a step.
pub(super) enum Written {
    /// Writing goes on at this step.
    Until(usize),
    /// The last instruction leads elsewhere.
    All,
    /// It has no typed form with these kinds.
    Untyped,
    /// Its form depends on values, so it waits until it is reached.
    Later,
}

/// `values` are the registers at `point`, in `frame`.
pub fn specialise<H: Host>(code: &mut Code<H>, host: &H, frame: &H::Frame, point: Point<H>, values: &[u64]) -> Address {
    if let Some(address) = point.version() {
        return address;
    }
    let (start, compiled) = (code.instructions.len() as Address, Rc::clone(&point.compiled));
    let plan = &compiled.plan;
    let mut writer =
        Writer { code, host, frame, point, plan, values: Some(values), last: None, constant: None, spare: 0 };
    let mut is_join = true;
    while !(is_join && writer.joins()) {
        let step = writer.point.step;
        match writer.step(&plan.steps[step]) {
            Written::Until(next) => writer.point.step = next,
            Written::All => break,
            Written::Untyped => {
                let fallback = writer.fallback();
                writer.jump(fallback);
                break;
            }
            Written::Later => {
                let stub = writer.stub(writer.point.at(step));
                writer.jump(stub);
                break;
            }
        }
        is_join = plan.joins[writer.point.step];
    }
    start
}

impl<H: Host> Writer<'_, H> {
    /// Jumps to the code for this point if there is any, or else notes that it starts here.
    fn joins(&mut self) -> bool {
        self.last = None;
        if self.point.version().is_none() && self.point.compiled.versions.borrow()[self.point.step].len() >= VERSIONS {
            for (register, _) in self.plan.bindings().filter(|(_, binding)| binding.is_assigned) {
                if self.kind(register).is_scalar() {
                    self.store(register);
                    self.set(Some(register), Kind::Boxed);
                }
            }
        }
        if let Some(address) = self.point.version() {
            self.jump(address);
            return true;
        }
        // A step that waits for values is written when it is first, so it must not find this jump as its version.
        if self.values.is_some() || !self.needs_values(&self.plan.steps[self.point.step].op) {
            let version = (self.point.kinds.as_slice().into(), self.code.instructions.len() as Address);
            self.point.compiled.versions.borrow_mut()[self.point.step].push(version);
        }
        false
    }

    fn needs_values(&self, op: &Op<H>) -> bool {
        matches!(op, Op::Element(_) | Op::SetElement(..) | Op::Call(..) | Op::Load(_))
    }

    fn step(&mut self, step: &crate::plan::Step<H>) -> Written {
        let (at, labels) = (self.point.step, &self.plan.labels);
        match &step.op {
            Op::Load(registers) if registers.is_empty() => {}
            op if self.needs_values(op) && self.values.is_none() => return Written::Later,
            Op::Evaluate(_) => return Written::Untyped,
            Op::Whole(tested, _) if !tested.iter().all(|&register| self.kind(register).is_scalar()) => {
                return Written::Untyped;
            }
            Op::Whole(..) => {}
            Op::Load(registers) => self.load(registers),
            Op::Started => self.emit(Instruction { opcode: Opcode::Started, ..Instruction::default() }),
            Op::Forget(register) => self.forget(*register),
            Op::Jump(label) => return Written::Until(labels[*label]),
            Op::Unless(truth, label) if self.kind(*truth) == Kind::Bool => {
                self.set(Some(*truth), Kind::Unset);
                let target = self.stub(self.point.at(labels[*label]));
                self.emit(Instruction { opcode: Opcode::Unless, a: *truth, target, ..Instruction::default() });
            }
            Op::Unless(..) => return Written::Untyped,
            Op::Poll(span) => {
                let target = self.pause(Action::Poll(*span), at, None, Vec::new());
                self.emit(Instruction { opcode: Opcode::Poll, target, ..Instruction::default() });
            }
            Op::Start { looped, items, walk } => {
                return self
                    .pause_now(Action::Start { looped: looped.clone(), items: *items, walk: *walk }, Vec::new());
            }
            Op::Next { looped, walk, body } if self.kind(*walk) == Kind::Int => {
                let index = self.pause(Action::Poll(looped.span), at, None, Vec::new());
                let (mut with_item, to) = (self.point.at(labels[*body]), step.to.expect("an item goes somewhere"));
                with_item.kinds[usize::from(to)] = Kind::Int;
                let target = self.stub(with_item);
                self.emit(Instruction { opcode: Opcode::Next, to, a: *walk, target, index, ..Instruction::default() });
            }
            Op::Next { looped, body, .. } => {
                return self.pause_now(Action::Next { looped: looped.clone(), body: *body }, Vec::new());
            }
            Op::End { looped, walk } => {
                if std::mem::take(&mut self.point.kinds[usize::from(*walk)]) == Kind::Boxed {
                    return self.pause_now(Action::End(looped.clone()), Vec::new());
                }
            }
            Op::Leave { value, is_return } => {
                let (is_loop, plan) = (
                    matches!(self.plan.steps.last().map(|last| &last.op), Some(Op::Leave { is_return: false, .. })),
                    self.plan,
                );
                let outlive =
                    plan.bindings().filter(|(_, binding)| binding.is_assigned && (binding.is_shared || is_loop));
                outlive.for_each(|(register, _)| self.store(register));
                let (a, kind) = self.operand(*value);
                let index = u32::from(*is_return);
                self.emit(Instruction { opcode: Opcode::Leave, a, kinds: [kind; 3], index, ..Instruction::default() });
                return Written::All;
            }
            _ => return self.typed(step).unwrap_or(Written::Untyped),
        }
        Written::Until(at + 1)
    }

    /// Expects the variables to be of the kinds that they are now.
    fn load(&mut self, registers: &[Register]) {
        let target = self.pause(Action::Load, self.point.step + 1, None, registers.to_vec());
        for &to in registers {
            let index = self.variable_index(to);
            let kind = self
                .host
                .load(self.frame, self.code.variables[index as usize])
                .map_or(Kind::Boxed, |found| Kind::of(found).0);
            self.set(Some(to), kind);
            self.emit(Instruction {
                opcode: Opcode::Load,
                to,
                kinds: [kind; 3],
                target,
                index,
                ..Instruction::default()
            });
        }
    }

    fn forget(&mut self, register: Register) {
        if let Some(binding) = self.plan.registers[usize::from(register)] {
            if binding.is_shared && binding.is_assigned {
                self.store(register);
            }
            if self.kind(register) == Kind::Boxed || binding.is_shared && self.kind(register) != Kind::Unset {
                let index = self.variable_index(register);
                self.emit(Instruction { opcode: Opcode::Clear, index, ..Instruction::default() });
            }
        }
        self.set(Some(register), Kind::Unset);
    }

    /// Writes a register to its variable, if it holds a scalar.
    fn store(&mut self, a: Register) {
        if self.kind(a).is_scalar() {
            let (index, kinds) = (self.variable_index(a), [self.kind(a); 3]);
            self.emit(Instruction { opcode: Opcode::Store, a, kinds, index, ..Instruction::default() });
        }
    }

    pub fn variable_index(&mut self, register: Register) -> u32 {
        self.code.variables.push(self.plan.variable(register).expect("it is a variable's"));
        self.code.variables.len() as u32 - 1
    }

    pub fn kind(&self, register: Register) -> Kind {
        self.point.kinds[usize::from(register)]
    }

    pub fn kind_of(&self, operand: Operand) -> Kind {
        match operand {
            Operand::Register(register) => self.kind(register),
            Operand::Constant(scalar) => Kind::of(scalar).0,
        }
    }

    /// Notes the kind of a result, and gives its register.
    pub fn set(&mut self, to: Option<Register>, kind: Kind) -> Register {
        to.inspect(|&to| self.point.kinds[usize::from(to)] = kind).unwrap_or(DISCARD)
    }

    pub fn spare_register(&mut self) -> Register {
        self.spare += 1;
        DISCARD - self.spare
    }

    /// The register in which the next instruction finds an operand.
    pub fn operand(&mut self, operand: Operand) -> (Register, Kind) {
        let scalar = match operand {
            Operand::Register(register) => return (register, self.kind(register)),
            Operand::Constant(scalar) => scalar,
        };
        let (kind, constant) = Kind::of(scalar);
        if *self.constant.get_or_insert(constant) == constant {
            return (CONSTANT, kind);
        }
        let to = self.spare_register();
        self.prepare(Instruction { opcode: Opcode::Move, to, a: CONSTANT, constant, ..Instruction::default() });
        (to, kind)
    }

    /// Writes an instruction that makes an operand for the next, from a constant of its own or from one of its operands.
    pub fn prepare(&mut self, instruction: Instruction) {
        let is_move = instruction.opcode == Opcode::Move;
        let constant = if is_move { instruction.constant } else { self.constant.unwrap_or_default() };
        self.code.instructions.push(Instruction { constant, ..instruction });
    }

    pub fn emit(&mut self, instruction: Instruction) {
        if let Some(previous) = self.code.instructions.last_mut() {
            previous.opcode = previous.opcode.before(instruction.opcode);
        }
        self.code.instructions.push(Instruction { constant: self.constant.take().unwrap_or_default(), ..instruction });
        (self.spare, self.values, self.last) = (0, None, None);
    }

    pub fn jump(&mut self, target: Address) {
        self.emit(Instruction { opcode: Opcode::Jump, target, ..Instruction::default() });
    }

    /// The address of a point, as the target of the next instruction.
    pub fn stub(&mut self, point: Point<H>) -> Address {
        point.version().unwrap_or_else(|| self.code.add_exit(Exit::Stub(point, self.code.instructions.len())))
    }
}
