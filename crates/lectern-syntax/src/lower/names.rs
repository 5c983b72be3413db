//! Decides which variable each name means.

use std::collections::{BTreeSet, HashMap};

use super::{Global, Lowering, Placement};
use crate::node::{Home, NameId, Variable};

/// Words that Rhai keeps from scripts, beyond its keywords.
const RESERVED: [&str; 38] = [
    "Fn",
    "async",
    "await",
    "call",
    "case",
    "curry",
    "debug",
    "default",
    "eval",
    "exit",
    "global",
    "go",
    "goto",
    "is",
    "is_def_fn",
    "is_def_var",
    "is_shared",
    "match",
    "module",
    "new",
    "nil",
    "null",
    "package",
    "print",
    "protected",
    "public",
    "shared",
    "spawn",
    "static",
    "super",
    "sync",
    "thread",
    "type_of",
    "use",
    "var",
    "void",
    "with",
    "yield",
];

/// A name as lowered code spells it. Any that Rhai would refuse is spelt in hexadecimal.
pub fn rhai_name(name: &str) -> String {
    let is_plain = name.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric());
    if is_plain && !RESERVED.contains(&name) && !name.starts_with("lectern_") {
        return name.to_owned();
    }
    name.bytes().fold("lectern_".to_owned(), |spelt, byte| spelt + &format!("{byte:02x}"))
}

/// Undoes [`rhai_name`].
pub fn written_name(spelt: &str) -> String {
    let Some(digits) = spelt.strip_prefix("lectern_") else { return spelt.to_owned() };
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    String::from_utf8_lossy(&(0..digits.len()).step_by(2).filter_map(byte).collect::<Vec<_>>()).into_owned()
}

/// An imported module is kept in a variable of this name, which no script can write.
pub fn module_key(alias: &str) -> String {
    format!("{alias}::")
}

/// The top level, a function or a closure.
#[derive(Default)]
pub(super) struct Frame {
    /// Whether each local is constant, by block.
    blocks: Vec<HashMap<NameId, bool>>,
    is_closure: bool,
    in_function: bool,
    /// The variables of outer frames, and of the top level, that a closure names.
    pub captured: BTreeSet<NameId>,
    pub uses_this: bool,
}

pub(super) struct Scopes {
    frames: Vec<Frame>,
    /// Whether each top-level variable that this cell has declared so far is constant.
    globals: HashMap<NameId, bool>,
    /// The calls of `eval` so far. After one, a name that was not declared may still be local.
    pub evals: usize,
}

impl Scopes {
    pub fn new(placement: Placement) -> Self {
        let first = match placement {
            Placement::TopLevel => Frame::default(),
            Placement::Nested { in_function } => {
                Frame { blocks: vec![HashMap::new()], in_function, ..Frame::default() }
            }
        };
        Self { frames: vec![first], globals: HashMap::new(), evals: usize::from(placement != Placement::TopLevel) }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the first frame stays")
    }

    pub fn at_global_level(&self) -> bool {
        self.frames.len() == 1 && self.frames[0].blocks.is_empty()
    }

    pub fn in_function(&self) -> bool {
        self.frames.iter().any(|frame| frame.in_function)
    }

    pub fn open_block(&mut self) {
        self.frame().blocks.push(HashMap::new());
    }

    /// Whether it declared anything.
    pub fn close_block(&mut self) -> bool {
        self.frame().blocks.pop().is_some_and(|locals| !locals.is_empty())
    }

    pub fn open_frame(&mut self, is_closure: bool) {
        self.frames.push(Frame {
            blocks: vec![HashMap::new()],
            is_closure,
            in_function: !is_closure,
            ..Frame::default()
        });
    }

    pub fn close_frame(&mut self) -> Frame {
        self.frames.pop().expect("a frame is open")
    }

    /// Whether the block has declared this name before.
    pub fn declare(&mut self, name: NameId, constant: bool) -> bool {
        let locals = self.frames.last_mut().and_then(|frame| frame.blocks.last_mut());
        locals.unwrap_or(&mut self.globals).insert(name, constant).is_some()
    }

    fn find_local(&mut self, name: NameId) -> Option<bool> {
        for depth in (0..self.frames.len()).rev() {
            let frame = &self.frames[depth];
            if let Some(&constant) = frame.blocks.iter().rev().find_map(|block| block.get(&name)) {
                if depth + 1 < self.frames.len() {
                    self.frame().captured.insert(name);
                }
                return Some(constant);
            }
            if !frame.is_closure {
                break;
            }
        }
        None
    }
}

impl Lowering<'_> {
    pub(super) fn name_id(&mut self, name: &str) -> NameId {
        *self.name_ids.entry(name.to_owned()).or_insert_with(|| {
            self.out.names.push(name.to_owned());
            self.out.names.len() - 1
        })
    }

    /// Declares a local that Rhai makes, such as a parameter, and gives its spelling there.
    pub(super) fn declare(&mut self, name: &str) -> String {
        let id = self.name_id(name);
        self.scopes.declare(id, false);
        rhai_name(name)
    }

    pub(super) fn resolve(&mut self, text: &str) -> Variable {
        let name = self.name_id(text);
        self.resolve_id(name)
    }

    pub(super) fn resolve_id(&mut self, name: NameId) -> Variable {
        let local = |constant| if constant { Home::LocalConstant } else { Home::Local };
        let home = if let Some(constant) = self.scopes.find_local(name) {
            local(constant)
        } else if self.scopes.in_function() {
            Home::Outer
        } else if self.scopes.frames.len() == 1 {
            if self.scopes.evals > 0 { Home::LocalOrGlobal } else { Home::Global }
        } else if let Some(constant) = self.global_is_constant(name) {
            // A closure keeps the variable it was made with, even if a later `let` reuses the name.
            self.scopes.frame().captured.insert(name);
            local(constant)
        } else {
            Home::Later
        };
        Variable { name, home }
    }

    fn global_is_constant(&self, name: NameId) -> Option<bool> {
        let earlier = || (self.surroundings.global)(&self.out.names[name]).map(|global| global == Global::Constant);
        self.scopes.globals.get(&name).copied().or_else(earlier)
    }
}
