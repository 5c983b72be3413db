//! Writes a parsed cell as plain Rhai, with a site in the place of each expression.

mod assignment;
mod expression;
mod flow;
mod names;
mod plain;
mod statement;

use std::collections::HashMap;
use std::fmt::Write;

pub use names::{module_key, rhai_name, written_name};

use crate::ast::{Expr, ExprKind, Literal, StatementKind};
use crate::node::{NameId, Node, NodeKind};
use crate::{Result, Span, parse};

/// Lowered code says `(lectern_site n7, {leaf}, …)`.
pub const SITE: &str = "lectern_site";

/// A top-level variable of an earlier cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Global {
    Variable,
    Constant,
}

/// Where the code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Placement {
    TopLevel,
    /// Given to `eval` inside a block or a function.
    Nested {
        in_function: bool,
    },
}

pub struct Surroundings<'a> {
    pub placement: Placement,
    pub global: &'a dyn Fn(&str) -> Option<Global>,
    /// The number of the first site, so that sites of different cells can be told apart.
    pub first_site: i64,
}

#[derive(Debug, Default)]
pub struct Lowered {
    /// Plain Rhai.
    pub text: String,
    pub sites: Vec<Node>,
    pub names: Vec<String>,
    pub literals: Vec<Literal>,
    pub functions: Vec<Function>,
    /// Each exported variable, and the name that importers use.
    pub exports: Vec<(NameId, String)>,
    /// The last statement, unless a `;` follows it.
    pub shown: Option<Span>,
    /// The position map: what each line of `text` stands for.
    pub lines: Vec<Span>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: NameId,
    /// Its name in lowered code.
    pub spelt: String,
    pub parameters: Vec<String>,
    pub receiver_type: Option<String>,
    pub uses_this: bool,
    pub private: bool,
}

/// Lowers `source[span]`.
pub fn lower(source: &str, span: Span, surroundings: &Surroundings) -> Result<Lowered> {
    let program = parse(source, span, &|name| (surroundings.global)(&module_key(name)).is_some())?;
    let last = program.last().filter(|last| !last.silenced && matches!(last.kind, StatementKind::Expr(_)));
    let mut lowering = Lowering {
        out: Lowered { shown: last.map(|last| last.span), lines: vec![span], ..Lowered::default() },
        surroundings,
        scopes: names::Scopes::new(surroundings.placement),
        name_ids: HashMap::new(),
        leaves: Vec::new(),
        marks: Vec::new(),
    };
    let mut text = String::new();
    lowering.statements(program, &mut text)?;
    Ok(lowering.finish(&text))
}

/// Opens and closes a mark's number in unfinished text. Lowered code is otherwise printable ASCII.
const MARK: char = '\n';

struct Lowering<'s> {
    out: Lowered,
    surroundings: &'s Surroundings<'s>,
    scopes: names::Scopes,
    name_ids: HashMap<String, NameId>,
    /// The leaves of the site that is being built.
    leaves: Vec<String>,
    marks: Vec<Span>,
}

impl Lowering<'_> {
    /// Starts a line that stands for `span`. Leaves move after they are written, so lines are counted last.
    fn mark(&mut self, span: Span, out: &mut String) {
        write!(out, "{MARK}{}{MARK}", self.marks.len()).expect("a string takes any text");
        self.marks.push(span);
    }

    fn finish(mut self, text: &str) -> Lowered {
        for (position, piece) in text.split(MARK).enumerate() {
            if position % 2 == 0 {
                self.out.text.push_str(piece);
            } else {
                self.out.text.push('\n');
                self.out.lines.push(self.marks[piece.parse::<usize>().expect("a mark is a number")]);
            }
        }
        self.out
    }

    /// Writes a site for the node that `build` makes.
    fn site(&mut self, out: &mut String, build: impl FnOnce(&mut Self) -> Result<Node>) -> Result<()> {
        let outer_leaves = std::mem::take(&mut self.leaves);
        let node = build(self)?;
        let number = self.surroundings.first_site + self.out.sites.len() as i64;
        write!(out, "({SITE} n{number}").expect("a string takes any text");
        for leaf in std::mem::replace(&mut self.leaves, outer_leaves) {
            out.push(',');
            out.push_str(&leaf);
        }
        out.push(')');
        self.out.sites.push(node);
        Ok(())
    }

    /// Writes a site that passes the value of `expr` through `wrap`.
    fn wrapped(&mut self, wrap: fn(Box<Node>) -> NodeKind, expr: Expr, out: &mut String) -> Result<()> {
        let span = expr.span;
        self.site(out, |this| Ok(Node::new(wrap(Box::new(this.node(expr)?)), span)))
    }

    fn value(&mut self, expr: Expr, out: &mut String) -> Result<()> {
        match expr.kind {
            ExprKind::Flow(flow) if !plain::is_plain_flow(&flow) => {
                out.push('{');
                self.flow(*flow, expr.span, out)?;
                out.push('}');
                Ok(())
            }
            _ => self.site(out, |this| this.node(expr)),
        }
    }

    fn leaf(&mut self, text: String) -> usize {
        self.leaves.push(text);
        self.leaves.len() - 1
    }
}
