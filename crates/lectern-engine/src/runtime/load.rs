//! Sets Rhai up, and turns a cell, an imported file or the text given to `eval` into something to run.

use std::path::Path;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use lectern_host::memory;
use lectern_syntax::ast::Literal;
use lectern_syntax::node::RoutineKind;
use lectern_syntax::{Lowered, Placement, SITE, Span, Surroundings};
use rhai::{Engine, Expr, ImmutableString, OptimizationLevel, Scope, Stmt};

use super::calls::{This, add_trampoline};
use super::code::{Callable, Module, Namespace, Unit};
use super::library::Library;
use super::site::run_site;
use super::state::Runtime;
use crate::session::Session;
use crate::{Error, Location, Result, Source, Value, bail};

/// Code up to this length is compiled even when memory is short, since it may be what frees some.
const SHORT_CODE: usize = 8 << 10;
/// About what tokens, trees and lowered text take for each character of dense code.
const BYTES_PER_CHARACTER: usize = 128;

impl Runtime {
    pub fn new(session: Weak<Session>) -> Self {
        let mut engine = Engine::new();
        // The optimiser cannot see into sites. The parser and `Runtime::deeper` bound the depths.
        engine
            .set_optimization_level(OptimizationLevel::None)
            .set_max_expr_depths(0, 0)
            .set_max_call_levels(usize::MAX);
        engine.set_max_strings_interned(0);
        let owner = session.clone();
        engine.register_custom_syntax_with_state_raw(SITE, parse_site, false, move |context, _, number| {
            let session = owner.upgrade().expect("the session owns the engine");
            Ok(run_site(&session, context.scope_mut(), number.as_int().unwrap_or_default() as usize)?)
        });
        add_trampoline(&mut engine, session, false);
        Self::around(Library::new(engine))
    }
}

/// Reads `lectern_site n7`, and keeps the number.
fn parse_site(
    read: &[ImmutableString],
    next: &str,
    number: &mut Value,
) -> Result<Option<ImmutableString>, rhai::ParseError> {
    Ok((read.len() == 1).then(|| {
        *number = Value::from_int(next[1..].parse().expect("a site has a number"));
        next.into()
    }))
}

impl Session {
    /// The value that the cell shows, and whether it asked to end the script.
    pub(crate) fn run_cell(&self, source: &Arc<Source>, span: Span) -> Result<(Value, bool)> {
        self.run_cell_in(&self.runtime.main, source, span)
    }

    pub(super) fn run_cell_in(
        &self,
        namespace: &Rc<Namespace>,
        source: &Arc<Source>,
        span: Span,
    ) -> Result<(Value, bool)> {
        self.runtime.modules.borrow_mut().forget_if_edited();
        let (unit, shows_value) = self.compile(source, span, namespace, Placement::TopLevel)?;
        match self.run_unit(&unit, &mut Scope::new(), None, false) {
            Ok(value) => Ok((if shows_value { value } else { Value::UNIT }, false)),
            Err(error) => error.into_ending().map(|(value, is_exit)| (if is_exit { Value::UNIT } else { value }, true)),
        }
    }

    /// Compiles `source[span]`, and defines its functions in `namespace`. It also says whether the code shows a value.
    pub(super) fn compile(
        &self,
        source: &Arc<Source>,
        span: Span,
        namespace: &Rc<Namespace>,
        placement: Placement,
    ) -> Result<(Rc<Unit>, bool)> {
        if span.range().len() > SHORT_CODE {
            memory::check_bytes(span.range().len() * BYTES_PER_CHARACTER, "code of this length")?;
        }
        let at = |span| Location { source: source.clone(), span };
        let is_global = &|name: &str| {
            let is_registered = || self.runtime.registered_value(name).is_some();
            namespace.find(name).is_some_and(|symbol| symbol.is_declared()) || is_registered()
        };
        let effects_of = &|name: &str, count| super::site::effects_of(&*namespace.find(name)?, count);
        let Lowered { mut tree, text, sites, shows_value } =
            lectern_syntax::lower(&source.text, span, &Surroundings { placement, is_global, effects_of })
                .map_err(|error| Error::from(error.clone()).at(at(error.span)))?;
        let rhais = self.runtime.library.engine.compile(text).map_err(|rhai::ParseError(cause, _)| {
            Error::from_rhai(cause).context("internal error: Rhai refuses the lowered code").at(at(span))
        })?;
        let unit = Rc::new(Unit {
            source: source.clone(),
            namespace: namespace.clone(),
            blocks: rhais.statements().iter().map(block).collect(),
            symbols: tree.names.iter().map(|name| self.runtime.adopted(namespace, name)).collect(),
            literals: tree.literals.drain(..).map(text_value).collect(),
            tree,
            sites,
        });
        for (index, routine) in unit.tree.routines.iter().enumerate() {
            if let RoutineKind::Fn { name, .. } = routine.kind {
                unit.symbols[name].define_function(Callable::new(&unit, index));
                self.runtime.forget_compiled();
            }
        }
        Ok((unit, shows_value))
    }

    /// Runs the unit's own statements. What it declares by name stays in `scope`.
    pub(super) fn run_unit(&self, unit: &Rc<Unit>, scope: &mut Scope, this: This, shares_scope: bool) -> Result<Value> {
        let cell = Rc::new(Callable::new(unit, unit.tree.routines.len() - 1));
        self.in_frame(cell, this, shares_scope, |frame| self.run_block(frame, frame.callable.index, scope, false))
    }

    /// The same for an imported file or the text of an `eval`, where a `return` ends that and no more.
    pub(super) fn run_nested(
        &self,
        unit: &Rc<Unit>,
        scope: &mut Scope,
        this: This,
        shares_scope: bool,
    ) -> Result<Value> {
        self.runtime.deeper(|| self.run_unit(unit, scope, this, shares_scope)).or_else(|error| {
            match error.into_ending()? {
                (value, true) => Err(Error::exit(value)),
                (value, false) => Ok(value),
            }
        })
    }

    pub(super) fn import(&self, folder: &Path, name: &str) -> Result<Value> {
        let modules = &self.runtime.modules;
        let path = self.input_path(folder.join(name.strip_suffix(".rhai").unwrap_or(name).to_owned() + ".rhai"));
        let unreadable = |cause| {
            Error::new(format!("cannot import {}: {cause}", path.display()))
                .hint("the path is relative to the script that imports it")
        };
        let key = lectern_host::files::identity(&path).map_err(unreadable)?;
        match modules.borrow().files.get(&key) {
            Some((_, Some(module))) => return Ok(Value::from(module.clone())),
            Some((_, None)) => {
                bail!("{} is imported in a circle", path.display(); "move what both files need into a third")
            }
            None => {}
        }
        let (source, module) = (Source::read(&path).map_err(unreadable)?, Module(Rc::default()));
        modules.borrow_mut().namespaces.push(module.0.clone());
        modules.borrow_mut().files.insert(key.clone(), (source.clone(), None));
        let ran =
            self.compile(&source, Span::of(&source.text), &module.0, Placement::TopLevel).and_then(|(unit, _)| {
                let exports =
                    unit.tree.exports.iter().map(|(name, alias)| (alias.clone(), unit.symbols[*name].clone()));
                module.0.exports.replace(exports.collect());
                self.run_nested(&unit, &mut Scope::new(), None, false).map(drop)
            });
        modules.borrow_mut().files.remove(&key);
        ran?;
        modules.borrow_mut().files.insert(key, (source, Some(module.clone())));
        Ok(Value::from(module))
    }
}

/// The body of one of the lowered text's loops.
fn block(holder: &Stmt) -> Expr {
    let Stmt::While(holder, _) = holder else { unreachable!("each block is lowered into a loop") };
    match holder.body.statements() {
        // Entering a block is most of the cost of a short call.
        [Stmt::Expr(site)] => Expr::clone(site),
        _ => Expr::Stmt(holder.body.clone().into()),
    }
}

fn text_value(literal: Literal) -> Value {
    match literal {
        Literal::Char(c) => c.into(),
        Literal::Text(text) => text.into(),
        _ => unreachable!("other literals are nodes"),
    }
}
