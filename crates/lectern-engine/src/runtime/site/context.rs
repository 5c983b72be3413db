use lectern_host::memory;
use lectern_syntax::Span;
use lectern_syntax::node::NameId;
use rhai::Scope;

use crate::runtime::code::{Frame, Symbol, Unit};
use crate::session::Session;
use crate::{Error, Result, Value};

/// What an expression is evaluated in.
pub(super) struct Site<'s, 'r> {
    pub session: &'s Session,
    pub frame: &'s Frame,
    pub unit: &'s Unit,
    /// Rhai's own variables: those that `eval` and `f!()` find by name.
    pub scope: &'s mut Scope<'r>,
    /// What compiled code has worked out already.
    pub temporaries: &'s mut [Value],
}

impl<'s, 'r> Site<'s, 'r> {
    #[inline]
    pub fn new(session: &'s Session, frame: &'s Frame, scope: &'s mut Scope<'r>) -> Self {
        Self { session, frame, unit: &frame.callable.unit, scope, temporaries: &mut [] }
    }

    #[inline]
    pub fn symbol(&self, name: NameId) -> &'s Symbol {
        &self.unit.symbols[name]
    }

    /// Places an error at `span`.
    #[inline(always)]
    pub fn at<T>(&self, span: Span, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.unit.place(error, span))
    }

    /// Stops at `span` if the user has pressed Ctrl-C, or the memory has run out.
    #[inline(always)]
    pub fn poll(&self, span: Span) -> Result<()> {
        match self.session.settings.interrupt.is_raised() {
            true => Err(Error::new("interrupted").fatal().at(self.unit.locate(span))),
            false => memory::poll().map_err(|error| self.unit.place(error.into(), span)),
        }
    }
}
