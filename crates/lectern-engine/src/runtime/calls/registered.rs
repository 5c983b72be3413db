//! Gives names the meanings that a Rust program has registered.

use std::rc::Rc;

use rhai::Engine;

use super::pointer::add_trampoline;
use crate::registry::Registry;
use crate::runtime::code::{Module, Namespace, Symbol};
use crate::runtime::{Library, Runtime};
use crate::session::Session;
use crate::{Output, Value};

impl Session {
    pub(crate) fn register(self: &Rc<Self>, register: impl FnOnce(&mut Engine)) {
        let runtime = &self.runtime;
        let registry = runtime.library.registry.get_or_init(|| {
            let (mut engine, session) = (Engine::new(), Rc::downgrade(self));
            add_trampoline(&mut engine, session.clone(), true);
            engine.on_print(move |line| {
                session.upgrade().iter().for_each(|own| own.emit(Output::Text(format!("{line}\n"))))
            });
            Rc::new(Registry::new(Library::new(engine)))
        });
        registry.add(register);
        for namespace in runtime.modules.borrow().namespaces.iter().chain([&runtime.main]) {
            namespace.names(|_| true).iter().for_each(|name| drop(runtime.adopted(namespace, name)));
        }
    }
}

impl Runtime {
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The symbol, with whatever is registered under its name. A script's own variable comes first.
    pub(in crate::runtime) fn adopted(&self, namespace: &Namespace, name: &str) -> Rc<Symbol> {
        let symbol = self.symbol(namespace, name);
        if let Some(registry) = self.library.registry.get() {
            symbol.registered.replace(registry.function(&format!("{}{name}", namespace.path)));
            if let Some(value) = (!symbol.is_declared()).then(|| self.registered_value(name)).flatten() {
                self.define(&symbol, value, true);
            }
        }
        symbol
    }

    pub(in crate::runtime) fn registered_value(&self, name: &str) -> Option<Value> {
        Module::registered(self.library.registry.get()?, name)
    }
}
