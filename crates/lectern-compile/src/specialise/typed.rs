//! The steps that have a typed form when their operands are numbers.

use lectern_syntax::{BinaryOp, UnaryOp};

use super::writer::{Writer, Written};
use crate::host::{Host, Purpose, Scalar};
use crate::instruction::{Address, DISCARD, Instruction, Kind, Opcode};
use crate::plan::{Element, Op, Operand, Register, Step};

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
            Op::Binary(op, operands) => {
                let (result, target) =
                    (self.result(*op, operands.map(|operand| self.kind_of(operand)))?, self.fallback());
                self.arithmetic(*op, *operands, step.to, result, target);
                return Some(Written::Until(next));
            }
            Op::Apply(builtin, operands) => {
                let samples = operands.iter().map(|operand| self.sample(*operand)).collect::<Option<Vec<_>>>()?;
                let result = H::apply(*builtin, samples[0], samples.get(1).copied())?;
                self.code.builtins.push(*builtin);
                (Opcode::Apply, operands, Kind::of(result).0, self.code.builtins.len() as u32 - 1)
            }
            Op::Push(list, item) if self.kind(*list) == Kind::Boxed && self.kind_of(*item).is_scalar() => {
                let opcode = if self.kind_of(*item) == Kind::Float { Opcode::PushFloat } else { Opcode::Push };
                (opcode, std::slice::from_ref(item), Kind::Unit, self.variable_index(*list))
            }
            Op::Element(element) => {
                let kind = self.peek(element).or(element.default.map(|default| Kind::of(default).0));
                let kind =
                    kind.filter(|kind| self.can_reach(element) && (*kind != Kind::Unit || element.default.is_none()))?;
                let target = self.fallback();
                let instruction = self.element(element, [Opcode::Element, Opcode::Item], kind, target);
                let to = self.set(step.to, kind);
                self.emit(Instruction { to, ..instruction });
                self.last = Some(to).filter(|_| instruction.opcode == Opcode::Element);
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
        let c = if let Op::Push(list, _) = step.op { list } else { 0 };
        self.emit(Instruction { opcode, to, a: a.0, b: b.0, c, kinds, target, index, ..Instruction::default() });
        Some(Written::Until(next))
    }

    fn sample(&self, operand: Operand) -> Option<Scalar> {
        Some(self.kind_of(operand)).filter(|kind| kind.is_number()).map(Kind::sample)
    }

    /// The kind that arithmetic is expected to give.
    fn result(&self, op: BinaryOp, [a, b]: [Kind; 2]) -> Option<Kind> {
        (a.is_number() && b.is_number())
            .then(|| H::arithmetic(op, a.sample(), b.sample()))?
            .map(|result| Kind::of(result).0)
    }

    fn arithmetic(
        &mut self,
        op: BinaryOp,
        operands: [Operand; 2],
        to: Option<Register>,
        result: Kind,
        target: Address,
    ) {
        let has_float = operands.iter().any(|operand| self.kind_of(*operand) == Kind::Float);
        let [(a, a_kind), (b, b_kind)] = operands.map(|operand| match operand {
            Operand::Constant(Scalar::Int(whole)) if has_float => {
                self.operand(Operand::Constant(Scalar::Float(H::float(whole))))
            }
            _ => self.operand(operand),
        });
        let to = self.set(to, result);
        let opcode = Opcode::of(op, a_kind, b_kind).expect("it is arithmetic");
        // With the last result first, fewer opcodes need to pair up.
        let commutes = matches!(opcode, Opcode::AddFF | Opcode::MultiplyFF);
        let (a, b) = if commutes && self.last == Some(b) { (b, a) } else { (a, b) };
        let chained = self.last.filter(|last| [a, b].contains(last)).and_then(|last| opcode.after_last(last == a));
        let is_square = matches!(operands[1], Operand::Constant(Scalar::Int(2) | Scalar::Float(2.0)));
        let opcode = match chained.unwrap_or(opcode) {
            Opcode::PowerFF if is_square => Opcode::SquareF,
            Opcode::PowerLF if is_square => Opcode::SquareL,
            other => other,
        };
        self.emit(Instruction { opcode, to, a, b, target, ..Instruction::default() });
        self.last = (result == Kind::Float).then_some(to);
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

    /// A key is a number in a register, or a text that the host finds in the place's node.
    fn can_reach(&self, element: &Element) -> bool {
        let is_text = |key: Operand| matches!(key, Operand::Register(held) if self.kind(held) == Kind::Boxed && self.plan.variable(held).is_some());
        element.root.is_none_or(|root| self.kind(root) == Kind::Boxed)
            && element.keys.iter().flatten().all(|key| self.kind_of(*key).is_number() || is_text(*key))
    }

    /// The kind of the element, as things stand.
    fn peek(&self, element: &Element) -> Option<Kind> {
        let whole = |at: usize| match (*element.keys.get(at)?)? {
            Operand::Constant(Scalar::Int(whole)) => Some(whole),
            Operand::Constant(Scalar::Float(float)) => H::whole(float),
            Operand::Register(held) if self.kind(held) == Kind::Int => {
                Some(self.values?[usize::from(held)].cast_signed())
            }
            Operand::Register(held) if self.kind(held) == Kind::Float => {
                H::whole(f64::from_bits(self.values?[usize::from(held)]))
            }
            _ => None,
        };
        self.can_reach(element)
            .then(|| self.host.item(self.frame, &element.place, [0, 1].map(whole)))?
            .map(|item| Kind::of(item).0)
    }

    /// An instruction that reaches the element, with the opcode for an array or the one for any place.
    fn element(&mut self, element: &Element, opcodes: [Opcode; 2], kind: Kind, target: Address) -> Instruction {
        let [a, b] = [0, 1].map(|at| match element.keys.get(at).copied().flatten().map(|key| self.operand(key)) {
            Some((register, Kind::Int)) => (register, Kind::Int),
            Some((register, Kind::Float)) => {
                let to = self.spare_register();
                self.prepare(Instruction { opcode: Opcode::Whole, to, a: register, target, ..Instruction::default() });
                (to, Kind::Int)
            }
            _ => (0, Kind::Unset),
        });
        let is_indexed = element.place.node.path().1.iter().all(|step| !step.keys().is_empty())
            && element.place.purpose == Purpose::Item;
        let has_positions = a.1 == Kind::Int && (b.1 == Kind::Int || element.keys.len() == 1);
        let is_array = element.root.and_then(|root| self.plan.variable(root)).is_some_and(|variable| {
            let is_allowed = if opcodes[0] == Opcode::Element { kind == Kind::Float } else { element.place.may_change };
            let taken = (is_indexed && has_positions && is_allowed).then(|| self.host.take_array(self.frame, variable));
            taken.flatten().map(|array| self.host.put_back(self.frame, variable, array)).is_some()
        });
        self.code.places.push(element.place.clone());
        let (c, index) = (element.root.unwrap_or(DISCARD), self.code.places.len() as u32 - 1);
        let opcode = opcodes[usize::from(!is_array)];
        Instruction { opcode, a: a.0, b: b.0, c, kinds: [kind, a.1, b.1], target, index, ..Instruction::default() }
    }

    fn set_element(&mut self, element: &Element, op: Option<BinaryOp>, item: Operand) -> bool {
        let update = op.map(|op| {
            let old = self.peek(element)?;
            Some((old, self.result(op, [old, self.kind_of(item)])?, Opcode::of(op, old, self.kind_of(item))?))
        });
        if !self.can_reach(element) || !self.kind_of(item).is_scalar() || matches!(update, Some(None)) {
            return false;
        }
        let target = self.fallback();
        let (to, kind) = match update.flatten() {
            Some((old, kind, opcode)) => {
                let read = self.element(element, [Opcode::Element, Opcode::Item], old, target);
                if let (Opcode::Item, Some(op)) = (read.opcode, op) {
                    // Finding the place is what costs, so it is found once.
                    self.code.places[read.index as usize].purpose = Purpose::Update(op);
                    let ((to, kind), [_, a, b]) = (self.operand(item), read.kinds);
                    self.emit(Instruction { opcode: Opcode::SetItem, to, kinds: [kind, a, b], ..read });
                    return true;
                }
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
}
