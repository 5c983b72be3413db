use lectern_math::array::{Binary, Unary};

use super::Call;
use super::numbers::OnNumbers;
use crate::{Result, Value};

/// A heading of the reference manual, and its functions.
pub(crate) struct Group {
    pub title: &'static str,
    pub builtins: &'static [Builtin],
}

type Body = fn(&mut Call) -> Result<Value>;
type Test = fn(&Value) -> bool;

pub(crate) struct Builtin {
    /// As in Python: `name(a, b = 2, *rest, c = "x")`. Parameters after `*rest` or a lone `*` must be named,
    /// and `**options` takes any other name. A default is a number, text, `true`, `false` or `()`.
    pub signature: &'static str,
    pub about: &'static str,
    /// Code that runs on its own.
    pub example: &'static str,
    pub body: Body,
    pub on: Option<Test>,
    pub receiver: Option<Test>,
    pub on_numbers: Option<OnNumbers>,
    pub on_arrays: Option<OnArrays>,
    pub passes_items_on: bool,
}

/// The operator that a built-in is on arrays, which a site can make one step of a formula.
#[derive(Clone, Copy)]
pub(crate) enum OnArrays {
    Unary(Unary),
    Binary(Binary),
}

impl Builtin {
    pub const fn new(signature: &'static str, about: &'static str, example: &'static str, body: Body) -> Self {
        let (on, receiver, on_numbers, on_arrays) = (None, None, None, None);
        Self { signature, about, example, body, on, receiver, on_numbers, on_arrays, passes_items_on: false }
    }

    /// Chooses this declaration over another of its name when the first argument passes `test`.
    pub const fn on(self, test: Test) -> Self {
        Self { on: Some(test), ..self }
    }

    /// A first argument that passes `test` is not a parameter, but the call's [`Call::receiver`].
    pub const fn optional_receiver(self, test: Test) -> Self {
        Self { receiver: Some(test), ..self }
    }

    /// What it gives when its only arguments are numbers, without running its body.
    pub const fn on_numbers(self, meaning: OnNumbers) -> Self {
        Self { on_numbers: Some(meaning), ..self }
    }

    pub const fn on_arrays(self, meaning: OnArrays) -> Self {
        Self { on_arrays: Some(meaning), ..self }
    }

    /// It never looks into the items of a list or map, so those that are shared need not be copied for it.
    pub const fn passes_items_on(self) -> Self {
        Self { passes_items_on: true, ..self }
    }

    /// With its module, if it has one: `stats::norm`.
    pub fn name(&self) -> &'static str {
        self.signature.split_once('(').expect("a signature has brackets").0
    }
}

/// A built-in with its signature read.
pub(crate) struct Declared {
    pub builtin: &'static Builtin,
    pub parameters: Vec<Parameter>,
    /// How many of the parameters may go without a name.
    pub positional: usize,
    pub takes_rest: bool,
    pub takes_options: bool,
}

pub(crate) struct Parameter {
    pub name: &'static str,
    pub default: Option<Default>,
}

#[derive(Clone, Copy)]
pub(crate) enum Default {
    Unit,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(&'static str),
}

impl Declared {
    pub fn new(builtin: &'static Builtin) -> Self {
        let list = &builtin.signature[builtin.name().len() + 1..builtin.signature.len() - 1];
        let (mut parameters, mut positional, mut takes_rest, mut takes_options) = (Vec::new(), None, false, false);
        for part in list.split(", ").filter(|part| !part.is_empty()) {
            if part.starts_with("**") {
                takes_options = true;
            } else if part.starts_with('*') {
                (positional, takes_rest) = (Some(parameters.len()), part != "*");
            } else {
                let (name, default) =
                    part.split_once(" = ").map_or((part, None), |(name, default)| (name, Some(default)));
                parameters.push(Parameter { name, default: default.map(Default::parse) });
            }
        }
        Self { builtin, positional: positional.unwrap_or(parameters.len()), parameters, takes_rest, takes_options }
    }

    /// The declaration among those of one name that suits the first argument.
    pub fn choose(among: &'static [Self], first: Option<&Value>) -> Option<&'static Self> {
        let special =
            among.iter().find(|declared| declared.builtin.on.zip(first).is_some_and(|(test, first)| test(first)));
        special.or_else(|| among.iter().find(|declared| declared.builtin.on.is_none()))
    }
}

impl Default {
    fn parse(text: &'static str) -> Self {
        (text.strip_prefix('"').and_then(|text| text.strip_suffix('"')).map(Self::Text))
            .or_else(|| (text == "()").then_some(Self::Unit))
            .or_else(|| text.parse().ok().map(Self::Bool))
            .or_else(|| text.parse().ok().map(Self::Int))
            .or_else(|| text.parse().ok().map(Self::Float))
            .unwrap_or_else(|| panic!("`{text}` is not a default"))
    }

    pub fn value(self) -> Value {
        match self {
            Self::Unit => Value::UNIT,
            Self::Bool(truth) => truth.into(),
            Self::Int(whole) => whole.into(),
            Self::Float(float) => float.into(),
            Self::Text("\\n") => "\n".into(),
            Self::Text(text) => text.into(),
        }
    }
}
