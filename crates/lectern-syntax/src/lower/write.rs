//! Writes a resolved tree as plain Rhai.

use std::rc::Rc;

use crate::node::{Block, Flow, Jump, Loop, LoopKind, Node, NodeKind, Tree, Variable};

/// Lowered code says `(lectern_site n7)`.
pub const SITE: &str = "lectern_site";
/// The variable in which Rhai's `catch` leaves an error.
pub const CAUGHT: &str = "lectern_caught";

/// A point at which Rhai calls back.
#[derive(Debug)]
pub struct Site {
    pub role: Role,
    /// How many slots of the frame are in use here. Any after them belong to blocks that have ended.
    pub slots: usize,
}

#[derive(Debug)]
pub enum Role {
    Value(Rc<Node>),
    /// The subject of a `switch`, and whether a whole float serves as an integer.
    Subject(Rc<Node>, bool),
    /// Finds the items of a `for`.
    Start(Rc<Loop>),
    /// Begins a round: takes the next item, if the loop has items, and hands a hot loop to the accelerator.
    Round(Rc<Loop>),
    /// Declares the variable of a `catch`.
    Caught(Variable),
}

#[derive(Default)]
struct Writer {
    text: String,
    sites: Vec<Site>,
    /// The flows that sites hold, and the number of the first.
    leaves: Vec<Rc<Node>>,
    first_leaf: usize,
}

/// Each block stands in a `loop`, where Rhai accepts a `break` that belongs to the code around a leaf.
pub(super) fn write(tree: &Tree) -> (String, Vec<Site>) {
    let mut writer = Writer { first_leaf: tree.routines.len(), ..Writer::default() };
    for routine in &tree.routines {
        routine.parameters.iter().flat_map(|parameter| &parameter.default).for_each(|node| writer.find_leaves(node));
        writer.block("loop{", &routine.body);
    }
    let mut written = 0;
    while let Some(NodeKind::Flow { flow, slots, .. }) =
        writer.leaves.get(written).cloned().as_ref().map(|leaf| &leaf.kind)
    {
        writer.text += "loop{";
        writer.flow(flow, *slots);
        writer.text += "}";
        written += 1;
    }
    (writer.text, writer.sites)
}

impl Writer {
    fn find_leaves(&mut self, node: &Rc<Node>) {
        match &node.kind {
            NodeKind::Flow { leaf, .. } => {
                leaf.set(self.first_leaf + self.leaves.len());
                self.leaves.push(node.clone());
            }
            _ => node.children().into_iter().for_each(|child| self.find_leaves(child)),
        }
    }

    fn site(&mut self, before: &str, role: Role, slots: usize) {
        self.text += &format!("{before}({SITE} n{})", self.sites.len());
        self.sites.push(Site { role, slots });
    }

    fn value(&mut self, before: &str, node: &Rc<Node>, slots: usize) {
        self.find_leaves(node);
        self.site(before, Role::Value(node.clone()), slots);
    }

    /// Writes the rest of a block that `opening` starts.
    fn block(&mut self, opening: &str, body: &Block) {
        self.text += opening;
        for statement in body {
            match &statement.node.kind {
                // Compiled code hands these to Rhai whole, so each must be a leaf.
                NodeKind::Flow { flow, .. } if is_rhais_alone(flow) => self.value("", &statement.node, statement.slots),
                NodeKind::Flow { flow, slots, .. } => self.flow(flow, *slots),
                _ => self.value("", &statement.node, statement.slots),
            }
            self.text += ";";
        }
        self.text += "}";
    }

    fn flow(&mut self, flow: &Flow, slots: usize) {
        match flow {
            Flow::Block(body) => self.block("{", body),
            Flow::If(branches, otherwise) => {
                for (condition, body) in branches {
                    self.value("if", condition, slots);
                    self.block("{", body);
                    self.text += "else ";
                }
                self.block("{", otherwise);
            }
            Flow::Loop(looped) => self.looped(looped, slots),
            Flow::Switch(subject, arms) => {
                self.find_leaves(subject);
                self.site("switch", Role::Subject(subject.clone(), !arms.iter().any(|arm| arm.has_float)), slots);
                self.text += "{";
                for arm in arms {
                    self.text += &if arm.cases.is_empty() { "_".to_owned() } else { arm.cases.join(" | ") };
                    arm.guard.iter().for_each(|guard| self.value(" if", guard, slots));
                    self.block("=>{", &arm.body);
                    self.text += ",";
                }
                self.text += "}";
            }
            Flow::Try { body, error, handler } => {
                self.block("try{", body);
                self.text += &format!("catch({CAUGHT}){{");
                error.iter().for_each(|&variable| self.site("", Role::Caught(variable), slots));
                self.block(if error.is_some() { ";" } else { "" }, handler);
            }
            Flow::Jump(jump, value) => {
                self.text += match jump {
                    Jump::Break => "break",
                    Jump::Continue => "continue",
                    Jump::Return => "return",
                    Jump::Rethrow => "throw",
                };
                value.iter().for_each(|value| self.value("", value, slots));
            }
        }
    }

    fn looped(&mut self, looped: &Rc<Loop>, slots: usize) {
        match &looped.kind {
            LoopKind::While(Some(condition)) => self.value("while", condition, slots),
            LoopKind::While(None) => self.text += "loop",
            LoopKind::Do { .. } => self.text += "do",
            LoopKind::For { items, .. } => {
                self.find_leaves(items);
                self.site("", Role::Start(looped.clone()), slots);
                self.text += ";loop";
            }
        }
        self.site("{", Role::Round(looped.clone()), looped.slots);
        self.block(";", &looped.body);
        if let LoopKind::Do { condition, until } = &looped.kind {
            self.value(if *until { "until" } else { "while" }, condition, slots);
        }
    }
}

fn is_rhais_alone(flow: &Flow) -> bool {
    matches!(flow, Flow::Switch(..) | Flow::Try { .. } | Flow::Jump(Jump::Rethrow, _))
}
