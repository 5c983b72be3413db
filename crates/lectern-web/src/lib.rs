//! The engine as a WebAssembly module. A live page's worker calls it with JSON, which `lectern_notebook::live` answers.
//!
//! A panic cannot unwind here. It leaves its message in `globalThis.lecternPanic` and traps, and the instance is spent.

#![cfg(target_arch = "wasm32")]

mod command;

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Function, Reflect};
use lectern_host::files::{self, InMemory, Scratch};
use lectern_host::memory::Recycler;
use lectern_notebook::live::Engine;
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: Recycler = Recycler;

thread_local! {
    static ENGINE: RefCell<Engine> = RefCell::default();
    /// What runs have written, over what the page has given.
    static FILES: Rc<Scratch<InMemory>> = Rc::default();
}

#[wasm_bindgen(start)]
fn start() {
    std::panic::set_hook(Box::new(|panic| {
        let cause = panic.payload_as_str().unwrap_or("no cause was given");
        _ = Reflect::set(&js_sys::global(), &"lecternPanic".into(), &cause.into());
    }));
}

/// `emit` receives a running cell's outputs as they are made.
#[wasm_bindgen]
pub fn answer(request: &str, emit: Function) -> String {
    let emit = move |json: &str| _ = emit.call1(&JsValue::UNDEFINED, &json.into());
    files::under(FILES.with(Rc::clone), || ENGINE.with_borrow_mut(|engine| engine.answer(request, emit)))
}

#[wasm_bindgen]
pub fn add_file(path: &str, bytes: &[u8]) {
    FILES.with(|files| files.under.insert(path, bytes));
}

#[wasm_bindgen]
pub fn clear_files() {
    FILES.with(|files| [&files.under, &files.written].map(InMemory::clear));
}

#[wasm_bindgen]
pub fn forget_written() {
    FILES.with(|files| files.written.clear());
}

#[wasm_bindgen]
pub fn written_files() -> Vec<String> {
    FILES.with(|files| files.written.paths()).iter().map(|path| path.display().to_string()).collect()
}

/// One of the [`written_files`].
#[wasm_bindgen]
pub fn file(path: &str) -> Option<Vec<u8>> {
    FILES.with(|files| files.written.get(path)).map(|bytes| bytes.to_vec())
}
