//! The engine's error, and its passage through Rhai.

use std::cell::Cell;
use std::fmt;

use fragile::Sticky;
use lectern_syntax::Span;
use lectern_syntax::node::Jump;
use rhai::{EvalAltResult, Position};

use crate::{Diagnostic, Location, Value};

/// At most this many calls are shown under an error.
const SHOWN_CALLS: usize = 4;

/// Why a value could not be had. `bail!("cause"; "repair")` returns one.
#[derive(Debug)]
pub struct Error(Box<Kind>);

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug)]
enum Kind {
    Failure(Failure),
    /// `break`, `return`, `exit()` or a bare `throw`, on its way to whatever handles it.
    Jump(Box<EvalAltResult>),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Failure {
    pub diagnostic: Diagnostic,
    pub blame: Option<Blame>,
    /// What the script threw.
    pub thrown: Option<Value>,
    /// `try` does not stop it.
    pub fatal: bool,
}

/// The part of a call to underline.
#[derive(Clone, Debug)]
pub(crate) enum Blame {
    Callee,
    Position(usize),
    ValueOf(String),
    Name(String),
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Failure { diagnostic: Diagnostic { message: message.into(), ..Diagnostic::default() }, ..Failure::default() }
            .into()
    }

    /// One of Rhai's messages, which start with a capital.
    pub(crate) fn from_rhai(message: impl fmt::Display) -> Self {
        let mut message = message.to_string();
        message.get_mut(..1).into_iter().for_each(str::make_ascii_lowercase);
        Self::new(message)
    }

    /// Sets the repair.
    #[must_use]
    pub fn hint(self, hint: impl Into<String>) -> Self {
        self.edit(|failure| failure.diagnostic.hint = Some(hint.into()))
    }

    /// Sets the repair, if there is one.
    pub(crate) fn maybe_hint(self, hint: Option<String>) -> Self {
        hint.into_iter().fold(self, Self::hint)
    }

    /// Puts `context` and a colon before the cause.
    #[must_use]
    pub fn context(self, context: impl fmt::Display) -> Self {
        self.edit(|failure| failure.diagnostic.message = format!("{context}: {}", failure.diagnostic.message))
    }

    pub(crate) fn edit(mut self, change: impl FnOnce(&mut Failure)) -> Self {
        if let Kind::Failure(failure) = &mut *self.0 {
            change(failure);
        }
        self
    }

    pub(crate) fn fatal(self) -> Self {
        self.edit(|failure| failure.fatal = true)
    }

    pub(crate) fn blame(self, blame: Blame) -> Self {
        self.edit(|failure| failure.blame = Some(blame))
    }

    /// Places the error, unless it has its place.
    #[cold]
    pub(crate) fn at(self, location: Location) -> Self {
        self.edit(|failure| _ = failure.diagnostic.location.get_or_insert(location))
    }

    /// Places an error that came out of a call: at the part to blame, or as one more call on its way.
    #[cold]
    pub(crate) fn in_call(self, call: Location, underline: impl FnOnce(Option<Blame>) -> Span) -> Self {
        self.edit(|Failure { diagnostic, blame, .. }| {
            let here = Location { source: call.source.clone(), span: underline(blame.take()) };
            let encloses = |inner: &Location| {
                std::sync::Arc::ptr_eq(&inner.source, &call.source)
                    && call.span.start <= inner.span.start
                    && inner.span.end <= call.span.end
            };
            match &diagnostic.location {
                None => diagnostic.location = Some(here),
                Some(inner) if encloses(inner) || diagnostic.calls.iter().any(encloses) => {}
                Some(_) => {
                    // The outermost call is the one in the user's cell, so it always stays.
                    diagnostic.calls.truncate(SHOWN_CALLS - 1);
                    diagnostic.calls.push(here);
                }
            }
        })
    }

    /// The value that `return` or `exit()` carries, and whether it is `exit()`'s.
    pub(crate) fn into_ending(self) -> Result<(Value, bool)> {
        match *self.0 {
            Kind::Jump(jump) => match *jump {
                EvalAltResult::Return(value, _) => Ok((value, false)),
                EvalAltResult::Exit(value, _) => Ok((value, true)),
                _ => Err(Self::new("an error was thrown").hint("say why, as in `throw \"x is negative\";`")),
            },
            Kind::Failure(failure) => Err(failure.into()),
        }
    }

    /// A `break`, `continue` or `return`, for Rhai to carry out.
    pub(crate) fn jump(jump: Jump, value: Value) -> Self {
        Self(Box::new(Kind::Jump(Box::new(match jump {
            Jump::Return => EvalAltResult::Return(value, Position::NONE),
            _ => EvalAltResult::LoopBreak(jump == Jump::Break, value, Position::NONE),
        }))))
    }

    /// Undoes [`Error::jump`].
    pub(crate) fn into_jump(mut self) -> Result<(Jump, Value)> {
        let Kind::Jump(jump) = &mut *self.0 else { return Err(self) };
        match &mut **jump {
            EvalAltResult::Return(value, _) => Ok((Jump::Return, value.take())),
            EvalAltResult::LoopBreak(ends, value, _) => {
                Ok((if *ends { Jump::Break } else { Jump::Continue }, value.take()))
            }
            _ => Err(self),
        }
    }

    pub(crate) fn exit(value: Value) -> Self {
        Self(Box::new(Kind::Jump(EvalAltResult::Exit(value, Position::NONE).into())))
    }

    /// For a script's function that a library calls. The library gives up, and `From` gives this error back whole.
    pub fn into_host(self) -> lectern_host::Error {
        let Diagnostic { message, hint, .. } = self.diagnostic();
        let carrier = lectern_host::Error::carrying(message, Carried::new(Cell::new(Some(self))));
        hint.into_iter().fold(carrier, lectern_host::Error::hint)
    }

    pub fn diagnostic(&self) -> Diagnostic {
        match &*self.0 {
            Kind::Failure(failure) => failure.diagnostic.clone(),
            Kind::Jump(_) => {
                Diagnostic { message: "the script left this function early".to_owned(), ..Diagnostic::default() }
            }
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.diagnostic().fmt(f)
    }
}

impl std::error::Error for Error {}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self(Box::new(Kind::Failure(failure)))
    }
}

/// A script's error inside the host's. A thrown value must stay on its thread, and the host's error may leave it.
type Carried = Sticky<Cell<Option<Error>>>;

impl From<lectern_host::Error> for Error {
    fn from(error: lectern_host::Error) -> Self {
        let own = error.carried::<Carried>().and_then(|carried| carried.try_with(Cell::take).ok()?);
        own.unwrap_or_else(|| Self::new(error.message()).maybe_hint(error.repair().map(str::to_owned)))
    }
}

impl From<lectern_syntax::Error> for Error {
    fn from(error: lectern_syntax::Error) -> Self {
        error.cause.into()
    }
}

impl From<Error> for Box<EvalAltResult> {
    fn from(error: Error) -> Self {
        match *error.0 {
            Kind::Failure(failure) if failure.fatal => {
                EvalAltResult::ErrorTerminated(Value::from(failure), Position::NONE).into()
            }
            Kind::Failure(failure) => EvalAltResult::ErrorRuntime(Value::from(failure), Position::NONE).into(),
            Kind::Jump(jump) => jump,
        }
    }
}

impl From<Box<EvalAltResult>> for Error {
    fn from(mut error: Box<EvalAltResult>) -> Self {
        use EvalAltResult::*;
        match *error {
            ErrorInFunctionCall(_, _, inner, _) => inner.into(),
            ErrorRuntime(value, _) | ErrorTerminated(value, _) if value.is::<Failure>() => {
                value.cast::<Failure>().into()
            }
            LoopBreak(..) | Return(..) | Exit(..) => Self(Box::new(Kind::Jump(error))),
            ErrorRuntime(ref value, _) if value.is_unit() => Self(Box::new(Kind::Jump(error))),
            ErrorFunctionNotFound(signature, _) if signature.starts_with("anon$") => {
                Self::new("the closure does not take as many arguments as it was given")
                    .hint("compare the names between its bars, `|a, b|`, with the call")
            }
            ErrorFunctionNotFound(signature, _) => {
                let name = signature.split(' ').next().filter(|name| !name.starts_with("lectern_"));
                let name = name.map_or("the function".to_owned(), |name| format!("`{name}`"));
                Self::new(format!("{name} does not take the arguments that it was given"))
            }
            _ => Self::from_rhai(error.clear_position()),
        }
    }
}
