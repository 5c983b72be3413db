//! Runs instructions until one leads to an exit.

use std::cell::Cell;
use std::rc::Rc;

use lectern_syntax::{BinaryOp, Comparison};

use crate::code::{CallSite, Code};
use crate::host::{Count, Host, Scalar};
use crate::instruction::{Address, CONSTANT, FIRST_EXIT, Instruction, Kind, Opcode, with_operators};
use crate::plan::{Callee, Register};
use crate::run::{Arrays, Run, WINDOW};

pub enum Stop<V> {
    Exit(Address),
    /// A call has returned this, in a way for which its site has no code yet.
    Returned(V, usize, u64),
    /// With whether it was a `return`.
    Done(V, bool),
}

type Window = [u64; WINDOW];

/// A float that it gives is also left in `last`, so that the next instruction need not wait for it to be stored.
#[inline(always)]
fn arithmetic<H: Host>(
    registers: &mut Window,
    to: Register,
    last: &mut f64,
    op: BinaryOp,
    a: Scalar,
    b: Scalar,
) -> bool {
    let expected = H::arithmetic(op, Kind::of(a).0.sample(), Kind::of(b).0.sample());
    registers[usize::from(to)] = match (H::arithmetic(op, a, b), expected) {
        (Some(Scalar::Int(whole)), Some(Scalar::Int(_))) => whole.cast_unsigned(),
        (Some(Scalar::Float(float)), Some(Scalar::Float(_))) => {
            *last = float;
            float.to_bits()
        }
        _ => return false,
    };
    true
}

/// Keeps a result, if there is one and it is of the kind that the code after it expects.
#[inline(always)]
fn set(registers: &mut Window, instruction: &Instruction, expected: Kind, result: Option<Scalar>) -> bool {
    let bits = result.map(Kind::of).filter(|result| result.0 == expected).map(|result| result.1);
    bits.inspect(|&bits| registers[usize::from(instruction.to)] = bits).is_some()
}

/// `frame` is the current call's, and follows calls and returns. It stays apart from its caller, whose state would take
/// the processor's registers.
#[inline(never)]
pub fn execute<H: Host>(
    code: &Code<H>,
    host: &H,
    run: &mut Run<H>,
    frame: &mut H::Frame,
    mut at: Address,
) -> Stop<H::Value> {
    let deepest = run.sites.len() + host.room();
    loop {
        let (registers, has_frame) = (run.registers[run.base..].first_chunk_mut(), run.sites.len() == run.frames.len());
        let registers = registers.expect("a call makes room for its window");
        let instruction = match straight(code, host, has_frame.then_some(frame), registers, &mut run.arrays, at) {
            Ok(instruction) => instruction,
            Err(address) => {
                make_frames(code, host, run, frame);
                if address >= FIRST_EXIT {
                    return Stop::Exit(address);
                }
                at = address;
                continue;
            }
        };
        run.arrays.put_back(host, frame);
        if instruction.opcode == Opcode::Call {
            let (index, site) = (instruction.index as usize, &code.calls[instruction.index as usize]);
            let may_call = run.sites.len() < deepest && !host.is_interrupted();
            if !may_call || !site.is_light && enter(code, site, host, run, frame).is_none() {
                at = site.fallback;
                continue;
            }
            let base = run.base + site.window;
            if run.registers.len() < base + WINDOW {
                run.registers.resize(2 * base + WINDOW, 0);
            }
            let (outer, inner) = run.registers.split_at_mut(base);
            inner.iter_mut().zip(&site.arguments).for_each(|(to, from)| *to = outer[run.base + usize::from(from.0)]);
            run.sites.push(index);
            (run.base, at) = (base, instruction.target);
            continue;
        }
        let (kind, bits) = (instruction.kinds[0], registers[usize::from(instruction.a)]);
        let Some(index) = run.sites.pop() else {
            return Stop::Done(run.take(instruction.a, kind), instruction.index == 1);
        };
        let (site, mut writes) = (&code.calls[index], host.writes());
        if has_frame && let Some((outer, before)) = run.frames.pop().zip(run.writes.pop()) {
            host.leave(std::mem::replace(frame, outer));
            writes = before;
        }
        let Some(address) = site.returns.get(kind as usize).and_then(Cell::get).filter(|_| host.writes() == writes)
        else {
            let value = run.take(instruction.a, kind);
            run.base -= site.window;
            make_frames(code, host, run, frame);
            return Stop::Returned(value, index, writes);
        };
        run.base -= site.window;
        run.registers[run.base + usize::from(site.to)] = bits;
        at = address;
    }
}

#[inline(always)]
fn make_frames<H: Host>(code: &Code<H>, host: &H, run: &mut Run<H>, frame: &mut H::Frame) {
    for &site in &run.sites[run.frames.len()..] {
        let Callee::Function(function) = &code.calls[site].callee else { unreachable!("a closure's call has a frame") };
        run.frames.push(std::mem::replace(frame, host.enter(function.clone())));
        run.writes.push(host.writes());
    }
}

/// Makes the frame of a call that needs one from the start.
#[inline(never)]
fn enter<H: Host>(code: &Code<H>, site: &CallSite<H>, host: &H, run: &mut Run<H>, frame: &mut H::Frame) -> Option<()> {
    make_frames(code, host, run, frame);
    for &(register, kind, variable) in &site.spills {
        host.store_scalar(frame, variable, kind.scalar(run.registers[run.base + usize::from(register)]));
    }
    let inner = host.enter(match &site.callee {
        Callee::Function(function) => function.clone(),
        Callee::Held(variable) => {
            host.held(frame, *variable).filter(|held| Rc::ptr_eq(H::routine(held), &site.routine))?
        }
    });
    for (parameter, &(register, kind)) in site.routine.parameters.iter().zip(&site.arguments) {
        if !kind.is_scalar() {
            host.store(&inner, parameter.variable, run.take(register, kind));
        }
    }
    run.frames.push(std::mem::replace(frame, inner));
    run.writes.push(host.writes());
    Some(())
}

/// Runs within one call, up to an instruction that calls or leaves, or to an exit. With no `frame`, it also stops
/// before an instruction that needs one.
#[inline(always)]
fn straight<'c, H: Host>(
    code: &'c Code<H>,
    host: &H,
    frame: Option<&H::Frame>,
    registers: &mut Window,
    arrays: &mut Arrays<H>,
    at: Address,
) -> Result<&'c Instruction, Address> {
    let from = |at: Address| code.instructions.get(at as usize..).ok_or(at);
    let (mut ahead, mut last) = (from(at)?, 0.0);
    loop {
        let (instruction, rest) = ahead.split_first().expect("every stretch of code ends in a jump");
        registers[usize::from(CONSTANT)] = instruction.constant;
        macro_rules! frame {
            () => {
                match frame {
                    Some(frame) => frame,
                    None => return Err(address_of(code, instruction)),
                }
            };
        }
        macro_rules! read {
            (Last $field:ident) => {
                Scalar::Float(last)
            };
            ($kind:ident $field:ident) => {
                Kind::$kind.scalar(registers[usize::from(instruction.$field)])
            };
        }
        macro_rules! compute {
            ($op:ident $a:ident $b:ident) => {{
                let (a, b) = (read!($a a), read!($b b));
                arithmetic::<H>(registers, instruction.to, &mut last, BinaryOp::$op, a, b)
            }};
        }
        macro_rules! run {
            (
                arithmetic { $($op:ident: $ii:ident $if:ident $fi:ident $ff:ident $lf:ident $fl:ident;)* }
                branches { $($test:ident: $bii:ident $bif:ident $bfi:ident $bff:ident;)* }
            ) => {
                match instruction.opcode {
                    $(Opcode::$ii => compute!($op Int Int),
                    Opcode::$if => compute!($op Int Float),
                    Opcode::$fi => compute!($op Float Int),
                    Opcode::$ff => compute!($op Float Float),
                    Opcode::$lf => compute!($op Last Float),
                    Opcode::$fl => compute!($op Float Last),)*
                    $(Opcode::$bii => H::compare(Comparison::$test, read!(Int a), read!(Int b)),
                    Opcode::$bif => H::compare(Comparison::$test, read!(Int a), read!(Float b)),
                    Opcode::$bfi => H::compare(Comparison::$test, read!(Float a), read!(Int b)),
                    Opcode::$bff => H::compare(Comparison::$test, read!(Float a), read!(Float b)),)*
                    Opcode::Jump => false,
                    Opcode::Unless => registers[usize::from(instruction.a)] != 0,
                    Opcode::Poll => !host.is_interrupted(),
                    Opcode::Move => {
                        registers[usize::from(instruction.to)] = registers[usize::from(instruction.a)];
                        true
                    }
                    Opcode::Next if registers[usize::from(instruction.a)] == 0 => true,
                    Opcode::Next => {
                        let [left, next, step] = [0, 1, 2].map(|after| usize::from(instruction.a.wrapping_add(after)));
                        if host.is_interrupted() {
                            return Err(instruction.index);
                        }
                        registers[left] -= 1;
                        registers[usize::from(instruction.to)] = registers[next];
                        registers[next] = registers[next].wrapping_add(registers[step]);
                        false
                    }
                    Opcode::Element => {
                        let (row, column) = positions(instruction, registers);
                        let number = match arrays.get(instruction.c) {
                            Some(array) => H::element(array, row, column),
                            None => item(instruction, code, host, frame!(), registers, arrays)
                                .then(|| f64::from_bits(registers[usize::from(instruction.to)])),
                        };
                        last = number.unwrap_or_default();
                        number.inspect(|number| registers[usize::from(instruction.to)] = number.to_bits()).is_some()
                    }
                    Opcode::SetElement => {
                        let ((row, column), bits) = (positions(instruction, registers), registers[usize::from(instruction.to)]);
                        let is_set = match arrays.get(instruction.c) {
                            Some(array) => H::set_element(array, row, column, instruction.kinds[0].scalar(bits)),
                            None => item(instruction, code, host, frame!(), registers, arrays),
                        };
                        last = 0.0;
                        is_set
                    }
                    Opcode::Push => {
                        let item = instruction.kinds[1].scalar(registers[usize::from(instruction.a)]);
                        let is_pushed = arrays.get(instruction.c).is_some_and(|list| H::push_onto(list, item))
                            || on_variables(instruction, code, host, frame!(), registers, arrays);
                        last = 0.0;
                        is_pushed
                    }
                    Opcode::Call | Opcode::Leave => return Ok(instruction),
                    Opcode::Not | Opcode::Negate | Opcode::Whole | Opcode::Apply | Opcode::Count => {
                        let goes_on = on_scalars(instruction, code, registers);
                        last = 0.0;
                        goes_on
                    }
                    Opcode::Item | Opcode::SetItem | Opcode::Load | Opcode::Store | Opcode::Clear => {
                        let goes_on = on_variables(instruction, code, host, frame!(), registers, arrays);
                        // No instruction reads it after these, so it need not be saved around the call.
                        last = 0.0;
                        goes_on
                    }
                }
            };
        }
        ahead = if with_operators!(run) { rest } else { from(instruction.target)? };
    }
}

#[cold]
fn address_of<H: Host>(code: &Code<H>, instruction: &Instruction) -> Address {
    code.instructions.element_offset(instruction).expect("it is one of them") as Address
}

#[inline(always)]
fn positions(instruction: &Instruction, registers: &Window) -> (i64, Option<i64>) {
    let [row, column] = [instruction.a, instruction.b].map(|register| registers[usize::from(register)].cast_signed());
    (row, (instruction.kinds[2] == Kind::Int).then_some(column))
}

/// Reads or sets a place where it lies.
#[inline(never)]
fn item<H: Host>(
    instruction: &Instruction,
    code: &Code<H>,
    host: &H,
    frame: &H::Frame,
    registers: &mut Window,
    arrays: &mut Arrays<H>,
) -> bool {
    let (place, (row, column)) = (&code.places[instruction.index as usize], positions(instruction, registers));
    let ([kind, row_kind, _], opcode) = (instruction.kinds, instruction.opcode);
    arrays.release(host, frame, instruction.c);
    let keys = [(row_kind == Kind::Int).then_some(row), column];
    let is_done = match opcode {
        Opcode::Item | Opcode::Element => set(registers, instruction, kind, host.item(frame, place, keys)),
        _ => host.set_item(frame, place, keys, kind.scalar(registers[usize::from(instruction.to)])),
    };
    if let (Opcode::Element | Opcode::SetElement, Some(variable)) = (opcode, place.node.path().0.variable()) {
        arrays.note_access(instruction.c, variable, || host.take_array(frame, variable));
    }
    is_done
}

/// These two keep their instructions out of the main loop, so that its state stays in the processor's registers.
#[inline(never)]
fn on_scalars<H: Host>(instruction: &Instruction, code: &Code<H>, registers: &mut Window) -> bool {
    let [a, b, c] = [instruction.a, instruction.b, instruction.c].map(|register| registers[usize::from(register)]);
    let [kind, a_kind, b_kind] = instruction.kinds;
    let result = match instruction.opcode {
        Opcode::Not => Some(Scalar::Bool(a == 0)),
        Opcode::Negate => H::negate(a_kind.scalar(a)),
        Opcode::Whole => return set(registers, instruction, Kind::Int, H::whole(f64::from_bits(a)).map(Scalar::Int)),
        Opcode::Apply => H::apply(
            code.builtins[instruction.index as usize],
            a_kind.scalar(a),
            b_kind.is_scalar().then(|| b_kind.scalar(b)),
        ),
        _ => {
            let count = H::count(a.cast_signed(), b.cast_signed(), c.cast_signed(), instruction.index == 1);
            return count.inspect(|count| start_count(&mut registers[usize::from(instruction.to)..], *count)).is_some();
        }
    };
    set(registers, instruction, kind, result)
}

#[inline(never)]
fn on_variables<H: Host>(
    instruction: &Instruction,
    code: &Code<H>,
    host: &H,
    frame: &H::Frame,
    registers: &mut Window,
    arrays: &mut Arrays<H>,
) -> bool {
    let ([kind, a_kind, _], a) = (instruction.kinds, registers[usize::from(instruction.a)]);
    let variable = || code.variables[instruction.index as usize];
    match instruction.opcode {
        Opcode::Load => match host.load(frame, variable()) {
            None => kind == Kind::Boxed,
            found => set(registers, instruction, kind, found),
        },
        Opcode::Push => {
            arrays.release(host, frame, instruction.c);
            let is_pushed = host.push(frame, variable(), a_kind.scalar(a));
            arrays.note_access(instruction.c, variable(), || host.take_list(frame, variable()));
            is_pushed
        }
        Opcode::Store | Opcode::Clear => {
            arrays.put_back(host, frame);
            match instruction.opcode {
                Opcode::Store => host.store_scalar(frame, variable(), a_kind.scalar(a)),
                _ => host.clear(frame, variable()),
            }
            true
        }
        _ => item(instruction, code, host, frame, registers, arrays),
    }
}

pub fn start_count(walk: &mut [u64], Count { next, left, step }: Count) {
    walk[..3].copy_from_slice(&[left, next.cast_unsigned(), step.cast_unsigned()]);
}
