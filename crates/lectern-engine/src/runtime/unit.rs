//! Compiles a cell, a module or the text given to `eval`.

use std::rc::{Rc, Weak};
use std::sync::Arc;

use lectern_math::memory;
use lectern_syntax::ast::Literal;
use lectern_syntax::{Lowered, Placement, Span, Surroundings};
use rhai::{Expr, Module, Position, Scope, StmtBlock};

use super::function::{Routine, ScriptFunction};
use super::{Library, Namespace, Runtime, Symbol};
use crate::{Error, Location, Result, Source, Value};

/// Code up to this length is compiled even when memory is short, since it may be what frees some.
const SHORT_CODE: usize = 8 << 10;
/// About what tokens, trees and lowered text take for each character of dense code.
const BYTES_PER_CHARACTER: usize = 128;

/// What the sites of one piece of code need. It lives as long as any of its functions or closures.
pub(super) struct Unit {
    pub source: Arc<Source>,
    pub lowered: Lowered,
    pub namespace: Rc<Namespace>,
    /// One for each of `lowered.names`.
    pub symbols: Vec<Rc<Symbol>>,
    pub literals: Vec<Value>,
}

impl Unit {
    pub fn locate(&self, span: Span) -> Location {
        Location { source: self.source.clone(), span }
    }

    #[cold]
    #[inline(never)]
    pub fn place(&self, error: Error, span: Span) -> Error {
        error.at(self.locate(span))
    }
}

/// A site's number holds its unit's place here in its upper half.
#[derive(Default)]
pub(super) struct Units(Vec<(Weak<Unit>, Weak<Module>)>);

impl Units {
    fn vacancy(&mut self) -> usize {
        self.0.iter().position(|(unit, _)| unit.strong_count() == 0).unwrap_or_else(|| {
            self.0.push(Default::default());
            self.0.len() - 1
        })
    }

    /// The functions and closures of every unit.
    pub fn modules(&self) -> impl Iterator<Item = Rc<Module>> {
        self.0.iter().filter_map(|(_, module)| module.upgrade())
    }

    #[inline]
    pub fn find(&self, number: i64) -> (Rc<Unit>, usize) {
        (self.0[(number >> 32) as usize].0.upgrade().expect("running code holds its unit"), number as u32 as usize)
    }
}

pub(super) struct Program {
    pub unit: Rc<Unit>,
    library: Rc<Library>,
    body: Expr,
}

impl Runtime {
    /// Compiles `source[span]`, and defines its functions in `namespace`.
    pub(super) fn compile(
        &self,
        source: &Arc<Source>,
        span: Span,
        namespace: &Rc<Namespace>,
        placement: Placement,
    ) -> Result<Program> {
        if span.range().len() > SHORT_CODE {
            memory::check_bytes(span.range().len() * BYTES_PER_CHARACTER, "code of this length")?;
        }
        let place = self.units.borrow_mut().vacancy();
        let global = |name: &str| namespace.find(name)?.declared();
        let surroundings = Surroundings { placement, global: &global, first_site: (place as i64) << 32 };
        let mut lowered = lectern_syntax::lower(&source.text, span, &surroundings).map_err(|error| {
            Error::new(error.message).maybe_hint(error.hint).at(Location { source: source.clone(), span: error.span })
        })?;
        let tree = self.engine.compile(std::mem::take(&mut lowered.text));
        let unit = Rc::new(Unit {
            source: source.clone(),
            namespace: namespace.clone(),
            symbols: lowered.names.iter().map(|name| self.symbol(namespace, name)).collect(),
            literals: lowered.literals.drain(..).map(literal).collect(),
            lowered,
        });
        let tree = tree.map_err(|rhai::ParseError(cause, position)| {
            let line = unit
                .lowered
                .lines
                .get(position.line().unwrap_or(1) - 1)
                .filter(|_| position.line() != Some(u16::MAX.into()));
            Error::from_rhai(cause)
                .hint("this breaks one of Rhai's rules: see https://rhai.rs/book/ref/")
                .at(unit.locate(*line.unwrap_or(&span)))
        })?;
        let mut module = Module::clone(tree.shared_lib());
        module.set_var("unit", unit.clone());
        let library = Rc::new(Library::new(module.into()));
        self.units.borrow_mut().0[place] = (Rc::downgrade(&unit), Rc::downgrade(&library.module));
        for function in &unit.lowered.functions {
            let definition =
                library.module.get_script_fn(&function.spelt, function.parameters.len()).expect("it was lowered");
            let routine = Routine::new(definition.clone(), library.clone());
            unit.symbols[function.name].define_function(ScriptFunction { declared: function.clone(), routine });
        }
        let body = Expr::Stmt(StmtBlock::new(tree.statements().iter().cloned(), Position::NONE, Position::NONE).into());
        Ok(Program { unit, library, body })
    }
}

fn literal(literal: Literal) -> Value {
    match literal {
        Literal::Unit => Value::UNIT,
        Literal::Bool(truth) => truth.into(),
        Literal::Int(whole) => whole.into(),
        Literal::Float(float) => float.into(),
        Literal::Char(c) => c.into(),
        Literal::Text(text) => text.into(),
    }
}

impl Program {
    pub fn shows_value(&self) -> bool {
        self.unit.lowered.shown.is_some()
    }

    /// The locals that it declares stay in `scope`.
    pub fn run(&self, runtime: &Runtime, scope: &mut Scope, this: Option<&mut Value>) -> Result<Value> {
        #[allow(deprecated, reason = "Rhai marks its low-level calls so")]
        let result = self.library.enter(&runtime.engine, scope, this, |context| {
            context.eval_expression_tree_raw(&(&self.body).into(), false)
        });
        Ok(result?.flatten())
    }
}
