//! The commands that start with a colon.

use std::path::{Path, PathBuf};

use lectern_engine::Outcome;
use lectern_notebook::{Notebook, is_notebook};

use super::{Repl, Transcript};
use crate::console::Showing;
use crate::failure::{Failure, Result};
use crate::files::{has_contents, save};
use crate::{script, terminal};

/// Each command, its argument, and what it does.
pub(super) const COMMANDS: [[&str; 3]; 7] = [
    [":help", "[NAME]", "explain a function; `help()` lists them all"],
    [":vars", "", "list the variables and functions"],
    [":run", "FILE", "run a script here, and keep its variables"],
    [":save", "FILE", "write the inputs as a script that gives the same values"],
    [":save!", "FILE", "the same, over a file that exists"],
    [":reset", "", "forget every variable, function and figure"],
    [":quit", "", "leave, as Ctrl-D does"],
];

const KEYS: &str = "
An input shows its last value unless it ends in `;`. It goes on over several lines while a bracket is open,
or after Alt-Enter. Tab completes, Up and Ctrl-R search the history, and Ctrl-C stops the running input.
A figure lasts until `figure()` or `show()`.
";

impl Repl {
    pub(super) fn command(&mut self, line: &str) -> Result<Outcome> {
        let (name, argument) = line.split_once(' ').unwrap_or((line, ""));
        let interpreter = &self.console.interpreter;
        match (name, argument.trim().trim_matches('"')) {
            ("help" | "h" | "?", "") => {
                let rows = COMMANDS.map(|[name, argument, about]| vec![format!("{name} {argument}"), about.to_owned()]);
                terminal::print(&(terminal::columns(&rows) + KEYS));
            }
            ("help" | "h" | "?", topic) => return Ok(interpreter.run(":help", &format!("help({topic:?})"))),
            ("vars", _) => {
                let rows: Vec<_> = interpreter.summaries().into_iter().map(|(name, about)| vec![name, about]).collect();
                terminal::print(&if rows.is_empty() {
                    "There are no variables.\n".to_owned()
                } else {
                    terminal::columns(&rows)
                });
            }
            ("run" | "save" | "save!", "") => {
                return Err(Failure::new(format!(":{name} needs a file")).hint(format!("write `:{name} work.rhai`")));
            }
            ("run", file) => _ = self.play(&script::load(&expand(file))?, Showing::Lesson),
            ("save" | "save!", file) => self.save(&expand(file), name == "save!")?,
            ("reset", _) => {
                interpreter.reset();
                self.transcript = Transcript::start(interpreter, self.console.seed);
            }
            ("quit" | "q" | "exit", _) => return Ok(Outcome::Exited),
            _ => {
                let names = COMMANDS.map(|command| command[0]).join(" ");
                return Err(
                    Failure::new(format!("there is no command `:{name}`")).hint(format!("the commands are {names}"))
                );
            }
        }
        Ok(Outcome::Finished)
    }

    fn save(&mut self, path: &Path, overwrite: bool) -> Result<()> {
        let shown = path.display();
        let is_as_saved = |saved: &String| lectern_host::files::read_text(path).is_ok_and(|found| found == *saved);
        if !overwrite && has_contents(path) && !self.saved.get(path).is_some_and(is_as_saved) {
            return Err(Failure::new(format!("{shown} exists")).hint(format!("write `:save! {shown}` to replace it")));
        }
        let (script, notes) = self.transcript.script();
        let text = if is_notebook(path) { Notebook::from_script(&script).to_ipynb() } else { script };
        save(path, text.as_bytes())?;
        self.saved.insert(path.to_owned(), text);
        terminal::note(&format!("Saved {shown}."));
        notes.iter().for_each(|note| terminal::note(note));
        Ok(())
    }
}

/// No shell has seen the path, so `~` is still there.
fn expand(file: &str) -> PathBuf {
    file.strip_prefix("~/").zip(std::env::home_dir()).map_or(file.into(), |(rest, home)| home.join(rest))
}
