use std::cell::RefCell;
use std::rc::Rc;

use rhai::{Caches, Engine, EvalContext, GlobalRuntimeState, Module, Scope};

use crate::Value;

/// The functions of one cell, as Rhai calls them.
///
/// Each call gets a state that sees these functions alone, so a later cell can redefine one, and the old
/// definition is freed with its last use. States are kept for the next call, with their lookups cached.
#[derive(Default)]
pub(super) struct Library {
    pub module: Rc<Module>,
    #[allow(clippy::vec_box, reason = "a state is large, and moves at every call")]
    spare: RefCell<Vec<Box<(GlobalRuntimeState, Caches)>>>,
}

const SPARE_STATES: usize = 64;

impl Library {
    pub fn new(module: Rc<Module>) -> Self {
        Self { module, spare: RefCell::default() }
    }

    #[inline]
    pub fn enter<T>(
        &self,
        engine: &Engine,
        scope: &mut Scope,
        this: Option<&mut Value>,
        work: impl FnOnce(&mut EvalContext) -> T,
    ) -> T {
        let spare = self.spare.borrow_mut().pop();
        let mut state = spare.unwrap_or_else(|| {
            let mut global = engine.new_global_runtime_state();
            global.lib.push(self.module.clone());
            Box::new((global, Caches::new()))
        });
        let result = work(&mut EvalContext::new(engine, &mut state.0, &mut state.1, scope, this));
        let mut spare = self.spare.borrow_mut();
        if spare.len() < SPARE_STATES {
            spare.push(state);
        }
        result
    }
}
