#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Minus,
    Plus,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

/// An operator that evaluates both of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    MatrixProduct,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Compare(Comparison),
    In,
    NotIn,
    Range,
    RangeInclusive,
}

/// An operator that may skip its right operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicOp {
    And,
    Or,
    Coalesce,
}

/// Rhai's precedences, with `@` beside `*`.
const BINARY: [(&str, BinaryOp, u8); 22] = [
    ("|", BinaryOp::Or, 30),
    ("^", BinaryOp::Xor, 30),
    ("&", BinaryOp::And, 60),
    ("==", BinaryOp::Compare(Comparison::Equal), 90),
    ("!=", BinaryOp::Compare(Comparison::NotEqual), 90),
    ("in", BinaryOp::In, 110),
    ("!in", BinaryOp::NotIn, 110),
    ("<", BinaryOp::Compare(Comparison::Less), 130),
    ("<=", BinaryOp::Compare(Comparison::LessOrEqual), 130),
    (">", BinaryOp::Compare(Comparison::Greater), 130),
    (">=", BinaryOp::Compare(Comparison::GreaterOrEqual), 130),
    ("..", BinaryOp::Range, 140),
    ("..=", BinaryOp::RangeInclusive, 140),
    ("+", BinaryOp::Add, 150),
    ("-", BinaryOp::Subtract, 150),
    ("*", BinaryOp::Multiply, 180),
    ("/", BinaryOp::Divide, 180),
    ("%", BinaryOp::Remainder, 180),
    ("@", BinaryOp::MatrixProduct, 180),
    ("**", BinaryOp::Power, 190),
    ("<<", BinaryOp::ShiftLeft, 210),
    (">>", BinaryOp::ShiftRight, 210),
];

impl BinaryOp {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        BINARY.iter().find(|entry| entry.0 == symbol).map(|entry| entry.1)
    }

    fn entry(self) -> (&'static str, Self, u8) {
        *BINARY.iter().find(|entry| entry.1 == self).expect("every operator is listed")
    }

    pub fn symbol(self) -> &'static str {
        self.entry().0
    }

    pub(crate) fn precedence(self) -> u8 {
        self.entry().2
    }

    pub(crate) fn is_ordering(self) -> bool {
        matches!(self, Self::Compare(comparison) if comparison.is_ordering())
    }

    pub fn is_range(self) -> bool {
        matches!(self, Self::Range | Self::RangeInclusive)
    }
}

impl Comparison {
    pub fn is_ordering(self) -> bool {
        !matches!(self, Self::Equal | Self::NotEqual)
    }
}

impl LogicOp {
    pub(crate) fn from_symbol(symbol: &str) -> Option<Self> {
        [Self::And, Self::Or, Self::Coalesce].into_iter().find(|op| op.symbol() == symbol)
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::And => "&&",
            Self::Or => "||",
            Self::Coalesce => "??",
        }
    }

    pub(crate) fn precedence(self) -> u8 {
        match self {
            Self::Or => 30,
            Self::And => 60,
            Self::Coalesce => 135,
        }
    }
}
