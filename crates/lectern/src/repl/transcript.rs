//! What the REPL has run, as a script that leaves the same values.

use std::hash::{BuildHasher, RandomState};

use lectern_engine::{Diagnostic, Interpreter, Outcome, Seed};
use lectern_notebook::Metadata;
use lectern_syntax::lexer::{self, Kind, Token};
use lectern_syntax::{Cell, CellKind, Span};

use crate::console::Ran;

pub(super) struct Transcript {
    /// The line that gives the script the REPL's random numbers.
    seeding: String,
    inputs: Vec<Input>,
}

struct Input {
    code: String,
    fate: Fate,
    /// A figure is open after it.
    is_drawing: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Finished,
    /// It fails again at the same place, having made the same changes.
    Failed,
    /// It stopped at a place where a script cannot stop and then go on.
    CutShort,
}

impl Transcript {
    /// Starts the interpreter's random numbers from a seed that the script can name.
    pub fn start(interpreter: &Interpreter, seed: Option<Seed>) -> Self {
        let seeding = match seed {
            Some(Seed::Forced(seed) | Seed::Starting(seed)) => format!("// Run this with --seed {seed}."),
            None => {
                let code = format!("seed({});", RandomState::new().hash_one(0) as u32);
                interpreter.run("seed", &code);
                code + " // The REPL's random numbers started here."
            }
        };
        Self { seeding, inputs: Vec::new() }
    }

    pub fn add(&mut self, ran: &Ran, is_drawing: bool) {
        let fate = match ran.outcome {
            Outcome::Finished => Fate::Finished,
            Outcome::Failed if ran.error.as_ref().is_some_and(|error| changed_nothing(ran, error)) => return,
            Outcome::Failed => Fate::Failed,
            Outcome::Interrupted | Outcome::Exited => Fate::CutShort,
        };
        self.inputs.push(Input { code: ran.source.text[ran.code.range()].trim().to_owned(), fate, is_drawing });
    }

    /// The script, and what its user should know of it.
    pub fn script(&self) -> (String, Vec<String>) {
        let mut script = format!("// %%\n{}\n", self.seeding);
        let mut notes = Vec::new();
        // A script's figure ends with its cell, so the inputs that draw one figure share a cell where they can.
        let share_cell =
            |one: &Input, next: &Input| one.is_drawing && one.fate == Fate::Finished && next.fate == Fate::Finished;
        let mut cells = self.inputs.chunk_by(share_cell).peekable();
        while let Some(inputs) = cells.next() {
            let (last, earlier) = inputs.split_last().expect("no chunk is empty");
            let mut metadata = Metadata::default();
            if last.is_drawing && cells.peek().is_some() {
                metadata.set("keep_figure", true);
            }
            if last.fate == Fate::Failed {
                metadata.set("tags", ["raises-exception"]);
            }
            script += &format!("\n{}\n", metadata.header(CellKind::Code));
            script.extend(earlier.iter().map(|input| terminated(&input.code) + "\n"));
            let line = || script.lines().count() + 1;
            match last.fate {
                Fate::Finished => script += &last.code,
                Fate::Failed => {
                    notes.push(format!("The input at line {} failed, and is kept for what it did first.", line()));
                    script += &last.code;
                }
                Fate::CutShort => {
                    notes
                        .push(format!("The script stops at line {}: an interrupted input cannot be repeated.", line()));
                    script += "throw \"the input below was interrupted, so its changes cannot be repeated; \
                               set what it changed in the place of this line\";";
                    script.extend(last.code.lines().map(|line| format!("\n{}", Cell::comment(line))));
                }
            }
            script.push('\n');
        }
        (script, notes)
    }
}

fn code_tokens(text: &str, span: Span) -> Vec<Token<'_>> {
    lexer::tokens(text, span).into_iter().filter(|token| !matches!(token.kind, Kind::Comment | Kind::End)).collect()
}

/// The code with a `;` after its last statement.
fn terminated(code: &str) -> String {
    match code_tokens(code, Span::of(code)).last() {
        Some(last) if !last.is(";") => format!("{};{}", &code[..last.span.end], &code[last.span.end..]),
        _ => code.to_owned(),
    }
}

/// Whether a failed input is sure to have left everything as it was, as a slip of the fingers does.
fn changed_nothing(ran: &Ran, error: &Diagnostic) -> bool {
    let mut tokens = code_tokens(&ran.source.text, ran.code);
    tokens.pop_if(|last| last.is(";"));
    // Whether `a // b` parses depends on which names exist, so the code must fail either way.
    if [true, false].iter().all(|&exists| lectern_syntax::parse(&ran.source.text, ran.code, &|_| exists).is_err()) {
        return true;
    }
    let is_own = |at: &&lectern_engine::Location| at.source == *ran.source && error.calls.is_empty();
    let Some(at) = error.location.as_ref().filter(is_own) else { return false };
    if tokens.iter().any(|token| [";", "{", "import"].iter().any(|text| token.is(text))) {
        return false;
    }
    // One statement changes nothing before it ends, unless a call in it does.
    let mut calls = tokens.iter().enumerate().filter(|(_, token)| token.is("(")).map(|(open, _)| open);
    match (calls.next(), calls.next()) {
        (None, _) => true,
        // The statement is one call, or gives its value a name, and that call failed.
        (Some(open @ 1..), None) => {
            let is_plain =
                |token: &Token| token.kind == Kind::Name || ["let", "=", "."].iter().any(|text| token.is(text));
            tokens[..open].iter().all(is_plain)
                && tokens.last().is_some_and(|last| last.is(")"))
                && at.span.start >= tokens[open - 1].span.start
        }
        _ => false,
    }
}
