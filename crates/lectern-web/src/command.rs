//! `lectern run` on this module, so that the command's tests can be put to it. `tools/lectern-web` is the other half.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use lectern_engine::{Interpreter, Outcome, Output, Settings, Source};
use lectern_host::files::{self, File, InMemory, Policy};
use lectern_notebook::Step;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// What the caller has of a machine.
    #[derive(Clone)]
    pub type Console;

    #[wasm_bindgen(method)]
    fn print(this: &Console, text: &str);
    #[wasm_bindgen(method)]
    fn complain(this: &Console, text: &str);
    #[wasm_bindgen(method)]
    fn read(this: &Console, path: &str) -> Option<Vec<u8>>;
}

/// A page's files, each of which is fetched when the script first asks for it.
struct Fetched(Console, InMemory);

impl Fetched {
    fn with(&self, path: &Path) -> &InMemory {
        if self.1.get(path).is_none() {
            self.0.read(&path.to_string_lossy()).into_iter().for_each(|bytes| self.1.insert(path, bytes));
        }
        &self.1
    }
}

impl Policy for Fetched {
    fn open(&self, path: &Path) -> io::Result<File> {
        self.with(path).open(path)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.1.write(path, bytes)
    }

    fn identity(&self, path: &Path) -> io::Result<PathBuf> {
        self.with(path).identity(path)
    }

    fn names_in(&self, folder: &Path) -> Vec<String> {
        self.1.names_in(folder)
    }

    fn sample(&self, name: &str, contents: &'static str) -> io::Result<PathBuf> {
        self.1.sample(name, contents)
    }

    fn hint_if_missing(&self) -> Option<String> {
        self.1.hint_if_missing()
    }
}

/// Runs a script up to the first cell that stops it, and says whether it went well. A chart is told in words.
#[wasm_bindgen]
pub fn run_script(path: &str, text: &str, console: Console) -> bool {
    let (source, screen) = (Source::at(Path::new(path), text.trim_start_matches('\u{feff}')), console.clone());
    let interpreter = Interpreter::new(Settings::default(), move |output| match output {
        Output::Text(text) => screen.print(&text),
        Output::Display(shown) | Output::Value(shown) => screen.print(&(shown.text + "\n")),
        Output::Figure(figure) => screen.print(&(figure.description() + "\n")),
        Output::Warning(diagnostic) | Output::Error(diagnostic) => screen.complain(&(diagnostic.render(false) + "\n")),
        _ => {}
    });
    let ending = |step: Step| Some(step.run(&interpreter, &source)).filter(|outcome| !step.goes_on(*outcome));
    let outcome =
        files::under(Rc::new(Fetched(console, InMemory::default())), || Step::code(&source.text).find_map(ending));
    matches!(outcome, None | Some(Outcome::Exited))
}
