//! Runs instructions until one leads to an exit.

use std::cell::Cell;
use std::hint::cold_path;

use crate::code::Code;
use crate::host::{Count, Host, Scalar};
use crate::instruction::{Address, CONSTANT, FIRST_EXIT, Instruction, Kind, Opcode, with_operators};
use crate::operate::operate;
use crate::run::{Arrays, Run, WINDOW, Window};

pub enum Stop<V> {
    Exit(Address),
    /// A call has returned this, in a way for which its site has no code yet, and may have changed variables.
    Returned(V, u32, bool),
    /// With whether it was a `return`.
    Done(V, bool),
}

/// Keeps a result, if there is one and it is of the kind that the code after it expects.
#[inline(always)]
fn set(registers: &mut Window, instruction: &Instruction, expected: Kind, result: Option<Scalar>) -> bool {
    let bits = result.map(Kind::of).filter(|result| result.0 == expected).map(|result| result.1);
    bits.inspect(|&bits| registers[usize::from(instruction.to)] = bits).is_some()
}

/// `frame` is the innermost, and follows calls and returns. It stays apart from its caller, whose state would take the
/// processor's registers.
#[inline(never)]
pub fn execute<H: Host>(
    code: &Code<H>,
    host: &H,
    run: &mut Run<H>,
    frame: &mut H::Frame,
    mut at: Address,
) -> Stop<H::Value> {
    let deepest = run.sites.len() + host.room();
    code.changes.update(|count| count + 1);
    loop {
        let has_frame = run.has_frame();
        let Some(both) = run.registers.get_mut(run.base..).and_then(<[_]>::first_chunk_mut::<{ 2 * WINDOW }>) else {
            run.registers.resize(2 * (run.base + WINDOW), 0);
            continue;
        };
        let registers = both.first_chunk_mut().expect("it is half of them");
        let instruction = match straight(code, host, has_frame.then_some(frame), registers, &mut run.arrays, at) {
            Ok(instruction) => instruction,
            Err(address) => {
                run.make_frames(&code.calls, host, frame);
                if address >= FIRST_EXIT {
                    return Stop::Exit(address);
                }
                at = address;
                continue;
            }
        };
        let (first, window) = (both[usize::from(instruction.a)], usize::from(instruction.c));
        match instruction.opcode {
            Opcode::Leave => {
                let kind = instruction.kinds[0];
                let Some(index) = run.sites.pop() else {
                    return Stop::Done(run.take(instruction.a, kind), instruction.index == 1);
                };
                let (site, has_written) = (&code.calls[index as usize], has_frame && run.pop_frame(host, frame));
                let Some(address) = site.returns.get(kind as usize).and_then(Cell::get).filter(|_| !has_written) else {
                    let value = run.take(instruction.a, kind);
                    run.base -= site.window;
                    run.make_frames(&code.calls, host, frame);
                    return Stop::Returned(value, index, has_written);
                };
                run.base -= site.window;
                run.registers[run.base + usize::from(site.to)] = first;
                at = address;
            }
            Opcode::Started => {
                at = address_of(code, instruction) + 1;
                run.note_start(&code.calls, code.changes.get(), at);
            }
            _ if run.sites.len() >= deepest => at = code.calls[instruction.index as usize].fallback,
            _ if host.is_poll_due() => at = code.calls[instruction.index as usize].poll,
            opcode => {
                (both[window], both[window + 1], at) = (first, both[usize::from(instruction.b)], instruction.target);
                if opcode == Opcode::CallInFrame {
                    let (site, now) = (&code.calls[instruction.index as usize], [code.changes.get(), run.frame_number]);
                    if let Some(start) = site.last_start.as_ref().filter(|start| has_frame && start.moment.get() == now)
                    {
                        start.outer.iter().for_each(|(to, bits)| both[window + usize::from(*to)] = bits.get());
                        at = start.address.get();
                    } else if !run.enter(&code.calls, site, host, frame) {
                        at = site.fallback;
                        continue;
                    }
                }
                run.sites.push(instruction.index);
                run.base += window;
            }
        }
    }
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
        let (mut instruction, mut rest) = fetch(ahead, registers);
        macro_rules! frame {
            () => {
                match frame {
                    Some(frame) => frame,
                    None => {
                        cold_path();
                        return Err(address_of(code, instruction));
                    }
                }
            };
        }
        macro_rules! run {
            (
                arithmetic { $($op:ident: $($code:ident)*;)* }
                branches { $($test:ident: $($branch:ident)*;)* }
                pairs { $($first:ident: $($second:ident $both:ident),*;)* }
            ) => {
                match instruction.opcode {
                    $($(Opcode::$code => operate::<H>(Opcode::$code, instruction, registers, &mut last),)*)*
                    $($(Opcode::$branch => operate::<H>(Opcode::$branch, instruction, registers, &mut last),)*)*
                    $($(Opcode::$both => operate::<H>(Opcode::$first, instruction, registers, &mut last) && {
                        (instruction, rest) = fetch(rest, registers);
                        operate::<H>(Opcode::$second, instruction, registers, &mut last)
                    },)*)*
                    Opcode::SquareF => operate::<H>(Opcode::SquareF, instruction, registers, &mut last),
                    Opcode::SquareL => operate::<H>(Opcode::SquareL, instruction, registers, &mut last),
                    Opcode::Jump => false,
                    Opcode::Unless => registers[usize::from(instruction.a)] != 0,
                    Opcode::Poll => !host.is_poll_due(),
                    Opcode::Move => {
                        registers[usize::from(instruction.to)] = registers[usize::from(instruction.a)];
                        true
                    }
                    Opcode::Next if registers[usize::from(instruction.a)] == 0 => true,
                    Opcode::Next => {
                        let [left, next, step] = [0, 1, 2].map(|after| usize::from(instruction.a.wrapping_add(after)));
                        if host.is_poll_due() {
                            cold_path();
                            return Err(instruction.index);
                        }
                        registers[left] -= 1;
                        registers[usize::from(instruction.to)] = registers[next];
                        registers[next] = registers[next].wrapping_add(registers[step]);
                        false
                    }
                    Opcode::Element => {
                        let (frame, (row, column)) = (frame!(), positions(instruction, registers));
                        let number = match arrays.get(instruction.c) {
                            Some(array) => H::element(array, row, column),
                            None => item(instruction, code, host, frame, registers, arrays)
                                .then(|| f64::from_bits(registers[usize::from(instruction.to)])),
                        };
                        last = number.unwrap_or_default();
                        number.inspect(|number| registers[usize::from(instruction.to)] = number.to_bits()).is_some()
                    }
                    Opcode::SetElement => {
                        let ((row, column), bits) = (positions(instruction, registers), registers[usize::from(instruction.to)]);
                        let frame = frame!();
                        let is_set = match arrays.get(instruction.c) {
                            Some(array) => H::set_element(array, row, column, instruction.kinds[0].scalar(bits)),
                            None => item(instruction, code, host, frame, registers, arrays),
                        };
                        last = 0.0;
                        is_set
                    }
                    Opcode::PushFloat => {
                        let (frame, item) = (frame!(), Kind::Float.scalar(registers[usize::from(instruction.a)]));
                        let is_pushed = arrays.get(instruction.c).is_some_and(|list| H::push_onto(list, item)) || {
                            cold_path();
                            on_variables(instruction, code, host, frame, registers, arrays)
                        };
                        last = 0.0;
                        is_pushed
                    }
                    Opcode::Call | Opcode::CallInFrame | Opcode::Started | Opcode::Leave => return Ok(instruction),
                    Opcode::Not | Opcode::Negate | Opcode::Whole | Opcode::Apply | Opcode::Count => {
                        let goes_on = on_scalars(instruction, code, registers);
                        last = 0.0;
                        goes_on
                    }
                    Opcode::Item | Opcode::SetItem | Opcode::Push | Opcode::Load | Opcode::Store | Opcode::Clear => {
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

#[inline(always)]
fn fetch<'c>(ahead: &'c [Instruction], registers: &mut Window) -> (&'c Instruction, &'c [Instruction]) {
    let (instruction, rest) = ahead.split_first().expect("every stretch of code ends in a jump");
    registers[usize::from(CONSTANT)] = instruction.constant;
    (instruction, rest)
}

#[inline(never)]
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
        Opcode::Push if arrays.get(instruction.c).is_some_and(|list| H::push_onto(list, a_kind.scalar(a))) => true,
        Opcode::Push | Opcode::PushFloat => {
            arrays.release(host, frame, instruction.c);
            let is_pushed = host.push(frame, variable(), a_kind.scalar(a));
            arrays.note_access(instruction.c, variable(), || host.take_list(frame, variable()));
            is_pushed
        }
        Opcode::Store | Opcode::Clear => {
            arrays.put_back(host, frame);
            code.changes.update(|count| count + 1);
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
