//! Arithmetic and comparisons on registers.

use std::hint::cold_path;

use lectern_syntax::{BinaryOp, Comparison};

use crate::host::{Host, Scalar};
use crate::instruction::{Instruction, Kind, Opcode, with_operators};
use crate::plan::Register;
use crate::run::Window;

/// Whether the arithmetic has its expected result, or the comparison holds. `opcode` is a constant wherever this is
/// called, so only one arm is left of it.
#[inline(always)]
pub fn operate<H: Host>(opcode: Opcode, instruction: &Instruction, registers: &mut Window, last: &mut f64) -> bool {
    let [a, b] = [registers[usize::from(instruction.a)], registers[usize::from(instruction.b)]];
    let (int, float, previous) = (|bits| Kind::Int.scalar(bits), |bits| Kind::Float.scalar(bits), Scalar::Float(*last));
    macro_rules! choose {
        (
            arithmetic { $($op:ident: $ii:ident $if:ident $fi:ident $ff:ident $lf:ident $fl:ident;)* }
            branches { $($test:ident: $bii:ident $bif:ident $bfi:ident $bff:ident;)* }
            pairs $pairs:tt
        ) => {
            match opcode {
                $(Opcode::$ii => (BinaryOp::$op, int(a), int(b)),
                Opcode::$if => (BinaryOp::$op, int(a), float(b)),
                Opcode::$fi => (BinaryOp::$op, float(a), int(b)),
                Opcode::$ff => (BinaryOp::$op, float(a), float(b)),
                Opcode::$lf => (BinaryOp::$op, previous, float(b)),
                Opcode::$fl => (BinaryOp::$op, float(a), previous),)*
                $(Opcode::$bii => (BinaryOp::Compare(Comparison::$test), int(a), int(b)),
                Opcode::$bif => (BinaryOp::Compare(Comparison::$test), int(a), float(b)),
                Opcode::$bfi => (BinaryOp::Compare(Comparison::$test), float(a), int(b)),
                Opcode::$bff => (BinaryOp::Compare(Comparison::$test), float(a), float(b)),)*
                Opcode::SquareF => (BinaryOp::Power, float(a), Scalar::Float(2.0)),
                Opcode::SquareL => (BinaryOp::Power, previous, Scalar::Float(2.0)),
                _ => unreachable!("it is an operator's"),
            }
        };
    }
    match with_operators!(choose) {
        (BinaryOp::Compare(comparison), a, b) => H::compare(comparison, a, b),
        (op, a, b) => arithmetic::<H>(registers, instruction.to, last, op, a, b),
    }
}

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
        _ => {
            cold_path();
            return false;
        }
    };
    true
}
