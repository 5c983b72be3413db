//! Line editing: history, completion, colour, and input of several lines.

use std::borrow::Cow;
use std::path::PathBuf;
use std::rc::Rc;

use lectern_engine::Interpreter;
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{Cmd, CompletionType, Config, Context, Editor, KeyCode, KeyEvent, Modifiers, Result};

use super::commands::COMMANDS;
use crate::files::state_folder;
use crate::terminal;

const HISTORY_LENGTH: usize = 5000;

pub(super) struct Prompt {
    editor: Editor<Helper, FileHistory>,
    history: Option<PathBuf>,
}

impl Prompt {
    pub fn new(interpreter: Rc<Interpreter>) -> Result<Self> {
        let config = Config::builder().completion_type(CompletionType::List).auto_add_history(true);
        let mut editor = Editor::with_config(config.max_history_size(HISTORY_LENGTH)?.build())?;
        editor.set_helper(Some(Helper { interpreter, files: FilenameCompleter::new() }));
        editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
        // Without a place for its history, the REPL still works.
        let history = state_folder("").map(|folder| folder.join("history"));
        history.iter().for_each(|history| _ = editor.load_history(history));
        Ok(Self { editor, history })
    }

    pub fn read(&mut self) -> Result<String> {
        let input = self.editor.readline(">> ")?;
        self.history.iter().for_each(|history| _ = self.editor.append_history(history));
        Ok(input)
    }
}

struct Helper {
    interpreter: Rc<Interpreter>,
    files: FilenameCompleter,
}

impl rustyline::Helper for Helper {}

impl Hinter for Helper {
    type Hint = String;
}

impl Completer for Helper {
    type Candidate = Pair;

    fn complete(&self, line: &str, cursor: usize, _: &Context) -> Result<(usize, Vec<Pair>)> {
        let typed = &line[..cursor];
        let (start, candidates) = if typed.starts_with(':') && !typed.contains(' ') {
            (0, COMMANDS.iter().map(|command| command[0].to_owned()).filter(|name| name.starts_with(typed)).collect())
        } else if typed.starts_with(":run ") || typed.starts_with(":save") {
            return self.files.complete_path(line, cursor);
        } else if typed.rsplit('\n').next().is_some_and(|row| row.trim().is_empty()) {
            (cursor, vec!["    ".to_owned()])
        } else {
            let completion = self.interpreter.complete(line, cursor);
            (completion.start, completion.candidates)
        };
        Ok((start, candidates.into_iter().map(|text| Pair { display: text.clone(), replacement: text }).collect()))
    }
}

impl Highlighter for Helper {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if line.starts_with(':') { line.into() } else { terminal::highlight(line).into() }
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        terminal::has_colour() && kind != CmdKind::MoveCursor
    }
}

impl Validator for Helper {
    /// Two empty lines end any input, so that the error of an unclosed bracket can be seen.
    fn validate(&self, context: &mut ValidationContext) -> Result<ValidationResult> {
        let input = context.input();
        let goes_on = !input.starts_with(':') && !input.ends_with("\n\n") && lectern_syntax::is_incomplete(input);
        Ok(if goes_on { ValidationResult::Incomplete } else { ValidationResult::Valid(None) })
    }
}
