//! The built-in functions as a package for a stock Rhai engine.

pub(crate) mod caller;
mod functions;
mod values;

use std::any::TypeId;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;

use lectern_syntax::module_key;
use rhai::packages::Package;
use rhai::{Engine, EvalAltResult, FuncRegistration, Module, NativeCallContext, RhaiFunc};

use crate::interpreter::internal_error;
use crate::session::Session;
use crate::{Error, Output, Result, Settings, Transcript, Value, value};

/// That of `*`.
const PRODUCT_PRECEDENCE: u8 = 180;
const STATS: &str = "stats";

/// Lectern's arrays, models, kernels, tables and charts for a [`rhai::Engine`]. Named arguments go in a last map.
///
/// Each package has its own random numbers and figures.
pub struct LecternPackage {
    module: Rc<Module>,
    session: Rc<Session>,
    outputs: Rc<RefCell<Vec<Output>>>,
}

impl Default for LecternPackage {
    fn default() -> Self {
        Self::new()
    }
}

impl LecternPackage {
    /// Scripts can neither read nor write files.
    pub fn new() -> Self {
        Self::build(false)
    }

    /// Scripts can also read and write files, with `read_csv`, `savefig` and their kin.
    pub fn with_files() -> Self {
        Self::build(true)
    }

    fn build(has_files: bool) -> Self {
        let outputs = Rc::<RefCell<Vec<Output>>>::default();
        let kept = outputs.clone();
        let keep = move |output| {
            let mut kept = kept.borrow_mut();
            let is_wanted = match &output {
                Output::Progress { .. } => false,
                // A call in a loop warns once.
                Output::Warning(new) => !kept.iter().rev().any(|old| matches!(old, Output::Warning(old) if old == new)),
                _ => true,
            };
            kept.extend(is_wanted.then_some(output));
        };
        let session = Session::new(Settings { html: true, ..Settings::default() }, Box::new(keep));
        let mut module = Module::new();
        Builder { module: &mut module, session: session.clone() }.fill(has_files);
        module.build_index();
        Self { module: module.into(), session, outputs }
    }

    /// Sends what the engine's scripts `print` to the transcript, and not to stdout.
    pub fn capture_print(&self, engine: &mut Engine) -> &Self {
        let outputs = self.outputs.clone();
        engine.on_print(move |line| outputs.borrow_mut().push(Output::Text(format!("{line}\n"))));
        self
    }

    /// The figures, warnings and captured text since the last call. It ends the current figure.
    pub fn take_transcript(&self) -> Transcript {
        let figures = self.session.charts.borrow_mut().finish_cell(false);
        Transcript(self.outputs.take().into_iter().chain(figures.into_iter().map(Output::Figure)).collect())
    }
}

impl Package for LecternPackage {
    /// As the base of another package it has no transcript, so its warnings go to stderr.
    fn init(module: &mut Module) {
        let show = |output| match output {
            Output::Warning(warning) => eprintln!("{}", warning.render(false)),
            output => print!("{}", Transcript(vec![output])),
        };
        Builder { module, session: Session::new(Settings::default(), Box::new(show)) }.fill(false);
    }

    fn init_engine(engine: &mut Engine) {
        // It fails only where the program has an `@` already.
        engine.register_custom_operator("@", PRODUCT_PRECEDENCE).ok();
    }

    /// Rhai ignores the modules inside a global one, so `stats` is registered apart.
    fn register_into_engine(&self, engine: &mut Engine) -> &Self {
        Self::init_engine(engine);
        engine.register_global_module(self.as_shared_module());
        for (name, module) in self.module.iter_sub_modules() {
            engine.register_static_module(name, module.clone());
        }
        self
    }

    fn as_shared_module(&self) -> Rc<Module> {
        self.module.clone()
    }
}

struct Builder<'m> {
    module: &'m mut Module,
    session: Rc<Session>,
}

impl Builder<'_> {
    fn fill(&mut self, has_files: bool) {
        self.add_functions("", has_files);
        self.add_values();
        let mut stats = Module::new();
        Builder { module: &mut stats, session: self.session.clone() }.add_functions(&module_key(STATS), has_files);
        stats.build_index();
        self.module.set_sub_module(STATS, stats);
    }

    /// Adds a function that gets its arguments by value, and runs as a built-in does in a cell.
    fn add(&mut self, name: &str, types: &[TypeId], body: impl Fn(&Session, Vec<Value>) -> Result<Value> + 'static) {
        let session = self.session.clone();
        let func = Rc::new(move |context: Option<NativeCallContext>, arguments: &mut [&mut Value]| {
            let arguments = arguments.iter_mut().map(|argument| argument.take().flatten()).collect();
            caller::serve(&context.expect("it asks for one"), || {
                session.enter(|| {
                    let result = panic::catch_unwind(AssertUnwindSafe(|| value::plain(body(&session, arguments)?)));
                    session.report(|| None);
                    result.unwrap_or_else(|panic| Err(internal_error(&*panic)))
                })
            })
        });
        // Rhai's optimiser must not run a function that draws or is random.
        self.add_raw(name, types, RhaiFunc::Pure { func, has_context: true, is_pure: true, is_volatile: true });
    }

    fn add_raw(&mut self, name: &str, types: &[TypeId], function: RhaiFunc) {
        let registration = FuncRegistration::new(name);
        // Operators and properties must be found in a static module too. Other functions then need its name.
        let is_named = rhai::is_valid_identifier(name) && !values::CALLED_BY_RHAI.contains(&name);
        let registration = if is_named { registration } else { registration.in_global_namespace() };
        registration.set_into_module_raw(self.module, types, function);
    }
}

/// The cause and the repair, as text that `catch` receives.
fn thrown(error: Error) -> Box<EvalAltResult> {
    error.to_string().into()
}
