//! Runs instructions until one leads to an exit.

use std::rc::Rc;

use lectern_syntax::node::Variable;
use lectern_syntax::{BinaryOp, Comparison};

use crate::code::{CallSite, Code};
use crate::host::{Count, Host, Keys};
use crate::instruction::{Address, CONSTANT, Instruction, Kind, Opcode, with_operators};
use crate::plan::{Callee, Register};

/// Every number that a [`Register`] can be, so that no access needs a check.
pub const WINDOW: usize = 256;
/// An array leaves its variable after this many of a stretch's accesses, since fewer would not repay it.
const ACCESSES_IN_PLACE: u32 = 4;

/// The state of compiled code that has been entered once.
pub struct Run<H: Host> {
    /// Each call's window starts after the registers that its caller uses. The temporaries lie alike.
    pub registers: Vec<u64>,
    pub temporaries: Vec<H::Value>,
    pub base: usize,
    pub callers: Vec<Caller<H>>,
    pub arrays: Arrays<H>,
}

pub struct Caller<H: Host> {
    pub frame: H::Frame,
    pub site: usize,
    pub writes: u64,
}

/// The arrays that are out of their variables, by register. All go back before anything else can look.
pub struct Arrays<H: Host> {
    held: Vec<Option<H::Array>>,
    taken: Vec<(Register, Variable)>,
    empty: Vec<H::Array>,
    accesses: u32,
}

pub enum Stop<V> {
    Exit(Address),
    /// A call has returned this, in a way for which its site has no code yet.
    Returned(V, usize, u64),
    /// With whether it was a `return`.
    Done(V, bool),
}

impl<H: Host> Default for Run<H> {
    fn default() -> Self {
        let arrays = Arrays { held: Vec::new(), taken: Vec::new(), empty: Vec::new(), accesses: 0 };
        Self { registers: vec![0; WINDOW], temporaries: Vec::new(), base: 0, callers: Vec::new(), arrays }
    }
}

impl<H: Host> Run<H> {
    /// The temporaries of the current call.
    pub fn temporaries(&mut self, count: usize) -> &mut [H::Value] {
        if self.temporaries.len() < self.base + count {
            self.temporaries.resize_with(self.base + count, Default::default);
        }
        &mut self.temporaries[self.base..]
    }

    #[inline]
    pub fn take(&mut self, register: Register, kind: Kind) -> H::Value {
        let at = self.base + usize::from(register);
        if kind.is_scalar() {
            H::value(kind.scalar(self.registers[at]))
        } else {
            std::mem::take(&mut self.temporaries[at])
        }
    }
}

impl<H: Host> Arrays<H> {
    #[inline(always)]
    fn get(&mut self, register: Register) -> Option<&mut H::Array> {
        self.held.get_mut(usize::from(register))?.as_mut()
    }

    #[inline(never)]
    fn note_access(&mut self, host: &H, frame: &H::Frame, register: Register, variable: Variable) {
        self.accesses += 1;
        if self.accesses > ACCESSES_IN_PLACE && self.get(register).is_none() {
            let mut array = self.empty.pop().unwrap_or_else(H::empty_array);
            if !host.swap_array(frame, variable, &mut array) {
                return self.empty.push(array);
            }
            self.held.resize_with(self.held.len().max(usize::from(register) + 1), || None);
            self.held[usize::from(register)] = Some(array);
            self.taken.push((register, variable));
        }
    }

    #[inline(always)]
    pub fn put_back(&mut self, host: &H, frame: &H::Frame) {
        self.accesses = 0;
        if !self.taken.is_empty() {
            self.put_each_back(host, frame);
        }
    }

    #[inline(never)]
    fn put_each_back(&mut self, host: &H, frame: &H::Frame) {
        for (register, variable) in self.taken.drain(..) {
            let mut array = self.held[usize::from(register)].take().expect("it was taken");
            host.swap_array(frame, variable, &mut array);
            self.empty.push(array);
        }
    }
}

type Window = [u64; WINDOW];

#[inline(always)]
fn arithmetic<H: Host>(registers: &mut Window, instruction: &Instruction, op: BinaryOp, a: Kind, b: Kind) -> bool {
    let expected = H::arithmetic(op, a.sample(), b.sample()).map(|sample| Kind::of(sample).0);
    let result = H::arithmetic(
        op,
        a.scalar(registers[usize::from(instruction.a)]),
        b.scalar(registers[usize::from(instruction.b)]),
    );
    expected.is_some_and(|expected| set(registers, instruction, expected, result))
}

#[inline(always)]
fn holds<H: Host>(registers: &Window, instruction: &Instruction, comparison: Comparison, a: Kind, b: Kind) -> bool {
    H::compare(
        comparison,
        a.scalar(registers[usize::from(instruction.a)]),
        b.scalar(registers[usize::from(instruction.b)]),
    )
}

/// Keeps a result, if there is one and it is of the kind that the code after it expects.
#[inline(always)]
fn set(registers: &mut Window, instruction: &Instruction, expected: Kind, result: Option<crate::Scalar>) -> bool {
    let bits = result.map(Kind::of).filter(|result| result.0 == expected).map(|result| result.1);
    bits.inspect(|&bits| registers[usize::from(instruction.to)] = bits).is_some()
}

/// `frame` is the current call's, and follows calls and returns.
pub fn execute<H: Host>(
    code: &Code<H>,
    host: &H,
    run: &mut Run<H>,
    frame: &mut H::Frame,
    mut at: Address,
) -> Stop<H::Value> {
    loop {
        let registers = run.registers[run.base..].first_chunk_mut().expect("a call makes room for its window");
        let instruction = match straight(&code.instructions, code, host, frame, registers, &mut run.arrays, at) {
            Ok(instruction) => instruction,
            Err(exit) => return Stop::Exit(exit),
        };
        run.arrays.put_back(host, frame);
        if instruction.opcode == Opcode::Call {
            let site = &code.calls[instruction.index as usize];
            at = if call(site, instruction.index as usize, host, run, frame).is_some() {
                instruction.target
            } else {
                site.fallback
            };
            continue;
        }
        let (kind, bits) = (instruction.kinds[0], registers[usize::from(instruction.a)]);
        let Some(caller) = run.callers.pop() else {
            return Stop::Done(run.take(instruction.a, kind), instruction.index == 1);
        };
        let site = &code.calls[caller.site];
        host.leave(std::mem::replace(frame, caller.frame));
        let known =
            site.returns.get(kind as usize).and_then(|known| known.get()).filter(|_| host.writes() == caller.writes);
        let Some(address) = known else {
            let value = run.take(instruction.a, kind);
            run.base -= site.window;
            return Stop::Returned(value, caller.site, caller.writes);
        };
        run.base -= site.window;
        run.registers[run.base + usize::from(site.to)] = bits;
        at = address;
    }
}

#[inline(always)]
fn call<H: Host>(site: &CallSite<H>, index: usize, host: &H, run: &mut Run<H>, frame: &mut H::Frame) -> Option<()> {
    for &(register, kind, variable) in &site.spills {
        host.store(frame, variable, H::value(kind.scalar(run.registers[run.base + usize::from(register)])));
    }
    let function = match &site.callee {
        Callee::Function(function) => function.clone(),
        Callee::Held(variable) => {
            host.held(frame, *variable).filter(|held| Rc::ptr_eq(H::routine(held), &site.routine))?
        }
    };
    let (inner, base) = (host.enter(function)?, run.base + site.window);
    if run.registers.len() < base + WINDOW {
        run.registers.resize(2 * base + WINDOW, 0);
    }
    for (at, &(register, kind)) in site.arguments.iter().enumerate() {
        if kind.is_scalar() {
            run.registers[base + at] = run.registers[run.base + usize::from(register)];
        } else {
            host.store(&inner, site.routine.parameters[at].variable, run.take(register, kind));
        }
    }
    run.callers.push(Caller { frame: std::mem::replace(frame, inner), site: index, writes: host.writes() });
    run.base = base;
    Some(())
}

/// Runs within one call, up to an instruction that calls or leaves, or to an exit.
#[inline(always)]
fn straight<'c, H: Host>(
    instructions: &'c [Instruction],
    code: &Code<H>,
    host: &H,
    frame: &H::Frame,
    registers: &mut Window,
    arrays: &mut Arrays<H>,
    mut at: Address,
) -> Result<&'c Instruction, Address> {
    loop {
        let instruction = instructions.get(at as usize).ok_or(at)?;
        registers[usize::from(CONSTANT)] = instruction.constant;
        let [to, a, b] = [instruction.to, instruction.a, instruction.b].map(usize::from);
        macro_rules! keys {
            ($nested:expr) => {
                Keys {
                    row: registers[a].cast_signed(),
                    column: (instruction.kinds[2] == Kind::Int).then(|| registers[b].cast_signed()),
                    nested: $nested,
                }
            };
        }
        macro_rules! run {
            (
                arithmetic { $($op:ident: $ii:ident $if:ident $fi:ident $ff:ident;)* }
                branches { $($comparison:ident: $bii:ident $bif:ident $bfi:ident $bff:ident;)* }
            ) => {
                match instruction.opcode {
                    $(Opcode::$ii => arithmetic::<H>(registers, instruction, BinaryOp::$op, Kind::Int, Kind::Int),
                    Opcode::$if => arithmetic::<H>(registers, instruction, BinaryOp::$op, Kind::Int, Kind::Float),
                    Opcode::$fi => arithmetic::<H>(registers, instruction, BinaryOp::$op, Kind::Float, Kind::Int),
                    Opcode::$ff => arithmetic::<H>(registers, instruction, BinaryOp::$op, Kind::Float, Kind::Float),)*
                    $(Opcode::$bii => holds::<H>(registers, instruction, Comparison::$comparison, Kind::Int, Kind::Int),
                    Opcode::$bif => holds::<H>(registers, instruction, Comparison::$comparison, Kind::Int, Kind::Float),
                    Opcode::$bfi => holds::<H>(registers, instruction, Comparison::$comparison, Kind::Float, Kind::Int),
                    Opcode::$bff => holds::<H>(registers, instruction, Comparison::$comparison, Kind::Float, Kind::Float),)*
                    Opcode::Jump => false,
                    Opcode::Unless => registers[a] != 0,
                    Opcode::Poll => !host.is_interrupted(),
                    Opcode::Move => {
                        registers[to] = registers[a];
                        true
                    }
                    Opcode::Next if registers[a] == 0 => true,
                    Opcode::Next if host.is_interrupted() => return Err(instruction.index),
                    Opcode::Next => {
                        let [next, step] = [1, 2].map(|after| usize::from(instruction.a.wrapping_add(after)));
                        registers[a] -= 1;
                        registers[to] = registers[next];
                        registers[next] = registers[next].wrapping_add(registers[step]);
                        false
                    }
                    Opcode::Element if let Some(array) = arrays.get(instruction.c) => {
                        let number = H::element(array, keys!(false));
                        number.inspect(|number| registers[to] = number.to_bits()).is_some()
                    }
                    Opcode::SetElement if let Some(array) = arrays.get(instruction.c) => {
                        H::set_element(array, keys!(false), instruction.kinds[0].scalar(registers[to]))
                    }
                    Opcode::Call | Opcode::Leave => return Ok(instruction),
                    _ => rare(instruction, code, host, frame, registers, arrays),
                }
            };
        }
        let goes_on = with_operators!(run);
        // A branch, and not a choice of two addresses, so that the processor runs ahead of it.
        if goes_on {
            at += 1;
        } else {
            std::hint::cold_path();
            at = instruction.target;
        }
    }
}

/// The instructions that are kept out of the main loop, so that it keeps its state in the processor's registers.
#[inline(never)]
fn rare<H: Host>(
    instruction: &Instruction,
    code: &Code<H>,
    host: &H,
    frame: &H::Frame,
    registers: &mut Window,
    arrays: &mut Arrays<H>,
) -> bool {
    let [to, a, b, c] =
        [instruction.to, instruction.a, instruction.b, instruction.c].map(|register| registers[usize::from(register)]);
    let [kind, a_kind, b_kind] = instruction.kinds;
    let variable = || code.variables[instruction.index as usize];
    let keys = |nested| Keys { row: a.cast_signed(), column: (b_kind == Kind::Int).then_some(b.cast_signed()), nested };
    match instruction.opcode {
        Opcode::Not => set(registers, instruction, Kind::Bool, Some(crate::Scalar::Bool(a == 0))),
        Opcode::Negate => set(registers, instruction, kind, H::negate(a_kind.scalar(a))),
        Opcode::Whole => set(registers, instruction, Kind::Int, H::whole(f64::from_bits(a)).map(crate::Scalar::Int)),
        Opcode::Apply => {
            let second = b_kind.is_scalar().then(|| b_kind.scalar(b));
            set(
                registers,
                instruction,
                kind,
                H::apply(code.builtins[instruction.index as usize], a_kind.scalar(a), second),
            )
        }
        Opcode::Item | Opcode::Element | Opcode::SetItem | Opcode::SetElement => {
            let (variable, nested) = variable();
            // The variable held a list when the instruction was written, and may now hold an array that is taken.
            if arrays.get(instruction.c).is_some() {
                return false;
            }
            let is_done = match instruction.opcode {
                Opcode::Item | Opcode::Element => {
                    set(registers, instruction, kind, host.item(frame, variable, keys(nested)))
                }
                _ => host.set_item(frame, variable, keys(nested), kind.scalar(to)),
            };
            if matches!(instruction.opcode, Opcode::Element | Opcode::SetElement) {
                arrays.note_access(host, frame, instruction.c, variable);
            }
            is_done
        }
        Opcode::Push => host.push(frame, variable().0, a_kind.scalar(a)),
        Opcode::Store | Opcode::Clear => {
            arrays.put_back(host, frame);
            match instruction.opcode {
                Opcode::Store => host.store(frame, variable().0, H::value(a_kind.scalar(a))),
                _ => host.clear(frame, variable().0),
            }
            true
        }
        Opcode::Count => {
            let count = H::count(a.cast_signed(), b.cast_signed(), c.cast_signed(), instruction.index == 1);
            count.inspect(|count| start_count(&mut registers[usize::from(instruction.to)..], *count)).is_some()
        }
        _ => unreachable!("the main loop runs it"),
    }
}

pub fn start_count(walk: &mut [u64], Count { next, left, step }: Count) {
    walk[..3].copy_from_slice(&[left, next.cast_unsigned(), step.cast_unsigned()]);
}
