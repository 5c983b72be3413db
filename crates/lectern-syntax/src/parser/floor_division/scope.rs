//! The names in scope, told from the tokens alone: a cell that `//` has cut short has no tree.

use std::collections::HashSet;

use crate::lexer::{Kind, Token};

pub(super) struct Scope<'a> {
    /// The cell's top-level variables, which a function above them can read.
    top_level: HashSet<&'a str>,
    /// The top level, then each open bracket.
    levels: Vec<Level<'a>>,
    /// Parameters and loop variables, whose block is still to open.
    waiting: HashSet<&'a str>,
    declaring: Option<Declaring>,
    follows_operand: bool,
}

#[derive(Default)]
struct Level<'a> {
    variables: HashSet<&'a str>,
    /// A closure's parameters last until the statement ends.
    parameters: HashSet<&'a str>,
}

#[derive(Clone, Copy)]
enum Declaring {
    /// With the depth of its `let`.
    Variables(usize),
    ForBlock,
    Parameters,
}

impl<'a> Scope<'a> {
    /// The scope at the cell's start.
    pub fn of_cell(tokens: &[Token<'a>]) -> Self {
        let mut whole = Self::new(HashSet::new());
        tokens.iter().for_each(|token| whole.pass(token));
        Self::new(whole.levels.swap_remove(0).variables)
    }

    fn new(top_level: HashSet<&'a str>) -> Self {
        Self {
            top_level,
            levels: vec![Level::default()],
            waiting: HashSet::new(),
            declaring: None,
            follows_operand: false,
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.levels.len() > 1 && self.top_level.contains(name)
            || self.levels.iter().any(|level| level.variables.contains(name) || level.parameters.contains(name))
    }

    pub fn pass(&mut self, token: &Token<'a>) {
        let depth = self.levels.len() - 1;
        match (&token.kind, token.text, self.declaring) {
            (Kind::Name, name, Some(Declaring::Variables(at))) => _ = self.levels[at.min(depth)].variables.insert(name),
            (Kind::Name, name, Some(Declaring::ForBlock)) => _ = self.waiting.insert(name),
            (Kind::Name, name, Some(Declaring::Parameters)) => _ = self.levels[depth].parameters.insert(name),
            (Kind::Keyword, "let" | "const", _) => self.declaring = Some(Declaring::Variables(depth)),
            (Kind::Keyword, "fn" | "for" | "catch", _) => self.declaring = Some(Declaring::ForBlock),
            (Kind::Keyword, "in", _)
            | (Kind::Symbol, "=", Some(Declaring::Variables(_)))
            | (Kind::Symbol, "|", Some(Declaring::Parameters)) => self.declaring = None,
            (Kind::Symbol, "|", _) if !self.follows_operand => self.declaring = Some(Declaring::Parameters),
            (Kind::Symbol, ";", _) => (self.declaring, self.levels[depth].parameters) = (None, HashSet::new()),
            (Kind::Symbol, "{", _) => {
                self.declaring = None;
                self.levels.push(Level { variables: std::mem::take(&mut self.waiting), ..Level::default() });
            }
            (Kind::Symbol, "(" | "[" | "?[" | "#{" | "${", _) => self.levels.push(Level::default()),
            (Kind::Symbol, ")" | "]" | "}", _) if depth > 0 => drop(self.levels.pop()),
            _ => {}
        }
        self.follows_operand = token.ends_operand();
    }
}
