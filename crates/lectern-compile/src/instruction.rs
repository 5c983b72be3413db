//! The typed form.

use crate::host::Scalar;
use crate::plan::Register;

/// What a register holds at one point of the code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Kind {
    Unit,
    Bool,
    Int,
    Float,
    /// Anything at all, which is not in the register but in its variable, or among the temporaries.
    Boxed,
    #[default]
    Unset,
}

impl Kind {
    pub const SCALARS: usize = 4;

    #[inline(always)]
    pub fn of(scalar: Scalar) -> (Self, u64) {
        match scalar {
            Scalar::Unit => (Self::Unit, 0),
            Scalar::Bool(truth) => (Self::Bool, truth.into()),
            Scalar::Int(whole) => (Self::Int, whole.cast_unsigned()),
            Scalar::Float(float) => (Self::Float, float.to_bits()),
        }
    }

    /// It must be a scalar's kind.
    #[inline(always)]
    pub fn scalar(self, bits: u64) -> Scalar {
        match self {
            Self::Int => Scalar::Int(bits.cast_signed()),
            Self::Float => Scalar::Float(f64::from_bits(bits)),
            Self::Bool => Scalar::Bool(bits != 0),
            _ => Scalar::Unit,
        }
    }

    /// A number of this kind on which no arithmetic fails. The kind of its result is the one that code expects.
    #[inline(always)]
    pub fn sample(self) -> Scalar {
        if self == Self::Int { Scalar::Int(1) } else { Scalar::Float(0.5) }
    }

    #[inline(always)]
    pub fn is_scalar(self) -> bool {
        (self as usize) < Self::SCALARS
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float)
    }
}

/// An index into the instructions or, from [`FIRST_EXIT`] on, into the exits.
pub type Address = u32;
pub const FIRST_EXIT: Address = 1 << 31;

/// Each instruction starts by setting this register to its constant, so an operand may be either at no cost.
pub const CONSTANT: Register = 255;
/// Where a result goes that nothing reads. The three below it are for operands on their way to one instruction.
pub const DISCARD: Register = 254;

#[derive(Clone, Copy, Default)]
pub struct Instruction {
    pub opcode: Opcode,
    pub to: Register,
    pub a: Register,
    pub b: Register,
    pub c: Register,
    /// The kinds of the result, and of `a` and `b`, where the opcode does not say.
    pub kinds: [Kind; 3],
    /// Where it goes if it fails, or if it is a branch that is taken.
    pub target: Address,
    /// Its entry in one of the code's tables.
    pub index: u32,
    pub constant: u64,
}

/// Gives `$then` each operator with its opcodes for two integers, an integer and a float, the reverse, and two floats.
/// Arithmetic has two more, for two floats of which the first or the second is the last that was worked out.
/// Going from one instruction to the next costs more than arithmetic, so one that is followed by another of its row of
/// `pairs` gets an opcode that runs both.
macro_rules! with_operators {
    ($then:ident) => {
        $then! {
            arithmetic {
                Add: AddII AddIF AddFI AddFF AddLF AddFL;
                Subtract: SubtractII SubtractIF SubtractFI SubtractFF SubtractLF SubtractFL;
                Multiply: MultiplyII MultiplyIF MultiplyFI MultiplyFF MultiplyLF MultiplyFL;
                Divide: DivideII DivideIF DivideFI DivideFF DivideLF DivideFL;
                Remainder: RemainderII RemainderIF RemainderFI RemainderFF RemainderLF RemainderFL;
                Power: PowerII PowerIF PowerFI PowerFF PowerLF PowerFL;
            }
            branches {
                Equal: EqualII EqualIF EqualFI EqualFF;
                NotEqual: NotEqualII NotEqualIF NotEqualFI NotEqualFF;
                Less: LessII LessIF LessFI LessFF;
                LessOrEqual: AtMostII AtMostIF AtMostFI AtMostFF;
                Greater: GreaterII GreaterIF GreaterFI GreaterFF;
                GreaterOrEqual: AtLeastII AtLeastIF AtLeastFI AtLeastFF;
            }
            pairs {
                AddFF: AddLF AddFFAdd, SubtractLF AddFFSub, SubtractFL AddFFFrom, MultiplyLF AddFFMul;
                SubtractFF: AddLF SubFFAdd, SubtractLF SubFFSub, SubtractFL SubFFFrom, MultiplyLF SubFFMul, SquareL SubFFSquare;
                MultiplyFF: AddLF MulFFAdd, SubtractLF MulFFSub, SubtractFL MulFFFrom, MultiplyLF MulFFMul;
                AddLF: AddLF AddLFAdd, SubtractLF AddLFSub, SubtractFL AddLFFrom, MultiplyLF AddLFMul;
                SubtractLF: AddLF SubLFAdd, SubtractLF SubLFSub, SubtractFL SubLFFrom, MultiplyLF SubLFMul, SquareL SubLFSquare;
                SubtractFL: AddLF SubFLAdd, SubtractLF SubFLSub, SubtractFL SubFLFrom, MultiplyLF SubFLMul, SquareL SubFLSquare;
                MultiplyLF: AddLF MulLFAdd, SubtractLF MulLFSub, SubtractFL MulLFFrom, MultiplyLF MulLFMul;
                RemainderII: EqualII Divides, NotEqualII DividesNot;
            }
        }
    };
}
pub(crate) use with_operators;

macro_rules! opcodes {
    (
        arithmetic { $($op:ident: $($code:ident)*;)* }
        branches { $($comparison:ident: $($branch:ident)*;)* }
        pairs { $($first:ident: $($second:ident $both:ident),*;)* }
    ) => {
        /// Arithmetic is `to = a op b`. A comparison goes to `target` unless it holds of `a` and `b`.
        #[derive(Clone, Copy, Default, PartialEq, Eq)]
        pub enum Opcode {
            $($($code,)*)*
            $($($branch,)*)*
            $($($both,)*)*
            /// The commonest power, of a float or of the last that was worked out.
            SquareF,
            SquareL,
            #[default]
            Jump,
            /// Jumps unless `a` is true.
            Unless,
            Move,
            Not,
            Negate,
            /// The integer that the float `a` serves as.
            Whole,
            /// Applies a built-in to `a`, and to `b` unless its kind is unset.
            Apply,
            /// These reach the element `[a]`, or `[a, b]` unless `b`'s kind is unset, of the array in the variable of
            /// register `c`. One that sets it takes the item from `to`.
            Element,
            SetElement,
            /// The same for any place.
            Item,
            SetItem,
            /// Reads a variable into `to`, if it is of the expected kind.
            Load,
            Push,
            PushFloat,
            /// Writes `a` to its variable.
            Store,
            Clear,
            /// Starts the walk `to` from `a` up to `b`, in steps of `c`, and takes in `b` if `index` is 1.
            Count,
            /// Jumps with the next number of the walk `a` in `to`, if there is one. `index` is the exit for Ctrl-C.
            Next,
            Poll,
            /// Copies `a` and `b` to the register `c`, where the callee's begin, and calls with no frame.
            Call,
            /// The same for a callee that a variable holds, that reads outer variables, or that takes more than scalars.
            CallInFrame,
            /// A function has read its outer variables.
            Started,
            /// `index` is 1 for a `return`, and 0 where a loop ends.
            Leave,
        }

        impl Opcode {
            /// What it becomes in front of `next`, which stays in its place.
            pub fn before(self, next: Self) -> Self {
                match (self, next) {
                    $($((Self::$first, Self::$second) => Self::$both,)*)*
                    _ => self,
                }
            }

            /// The same arithmetic on two floats, with one of them taken from the last instruction.
            pub fn after_last(self, is_first: bool) -> Option<Self> {
                let rows = [$([$(Self::$code),*]),*];
                rows.into_iter().find(|row| row[3] == self).map(|row| row[if is_first { 4 } else { 5 }])
            }

            /// Both kinds must be numbers'.
            pub fn of(op: lectern_syntax::BinaryOp, a: Kind, b: Kind) -> Option<Self> {
                use lectern_syntax::{BinaryOp, Comparison};
                let by_kinds = match op {
                    $(BinaryOp::$op => &[$(Self::$code),*][..],)*
                    $(BinaryOp::Compare(Comparison::$comparison) => &[$(Self::$branch),*],)*
                    _ => return None,
                };
                Some(by_kinds[2 * usize::from(a == Kind::Float) + usize::from(b == Kind::Float)])
            }
        }
    };
}
with_operators!(opcodes);
