//! Writes blocks, branches and loops back as Rhai.

use super::{Lowering, rhai_name};
use crate::ast::{Arm, Block, Expr, ExprKind, Flow, Literal, Name, Pattern, Statement, StatementKind};
use crate::node::{Node, NodeKind};
use crate::{Error, Result, Span};

/// Holds a loop's item while a pattern takes it apart. No script can spell it.
const UNPACKED: &str = "[]";

impl Lowering<'_> {
    pub(super) fn block(&mut self, body: Block, out: &mut String) -> Result<()> {
        self.block_after(body, out, |_, _| Ok(()))
    }

    /// Writes a block that starts with what `opening` writes.
    fn block_after(
        &mut self,
        body: Block,
        out: &mut String,
        opening: impl FnOnce(&mut Self, &mut String) -> Result<()>,
    ) -> Result<()> {
        self.scopes.open_block();
        out.push('{');
        opening(self, out)?;
        self.statements(body, out)?;
        out.push('}');
        self.scopes.close_block();
        Ok(())
    }

    /// Sites are where Ctrl-C takes effect, so every round of a loop must pass one.
    fn loop_body(&mut self, body: Block, span: Span, out: &mut String) -> Result<()> {
        let starts_with_site = body.first().is_some_and(|first| match &first.kind {
            StatementKind::Expr(Expr { kind: ExprKind::Flow(flow), .. }) => matches!(**flow, Flow::If { .. }),
            _ => true,
        });
        self.block_after(body, out, |this, out| {
            if !starts_with_site {
                this.site(out, |_| Ok(Node::new(NodeKind::Int(0), span)))?;
                out.push(';');
            }
            Ok(())
        })
    }

    pub(super) fn flow(&mut self, flow: Flow, span: Span, out: &mut String) -> Result<()> {
        match flow {
            Flow::Block(body) => self.block(body, out),
            Flow::If { branches, otherwise } => {
                for (position, (condition, body)) in branches.into_iter().enumerate() {
                    out.push_str(if position == 0 { "if " } else { "else if " });
                    self.wrapped(NodeKind::Test, condition, out)?;
                    self.block(body, out)?;
                }
                otherwise.map_or(Ok(()), |body| {
                    out.push_str("else");
                    self.block(body, out)
                })
            }
            Flow::Switch { subject, arms } => self.switch(subject, arms, out),
            Flow::While { condition: Some(condition), body, .. } => {
                out.push_str("while ");
                self.wrapped(NodeKind::Test, condition, out)?;
                self.block(body, out)
            }
            Flow::While { condition: None, body, .. } => {
                out.push_str("loop");
                self.loop_body(body, span, out)
            }
            Flow::Do { body, keyword, condition } => {
                out.push_str("do");
                self.loop_body(body, span, out)?;
                out.push_str(keyword);
                self.wrapped(NodeKind::Test, condition, out)
            }
            Flow::For { pattern, counter, items, mut body, .. } => {
                let item = match pattern {
                    Pattern::Name(name) => name.text,
                    Pattern::List(_, span) => {
                        let value = Some(Expr::new(ExprKind::Path(Vec::new(), Name { text: UNPACKED, span }), span));
                        let kind = StatementKind::Let { pattern, value, constant: false, exported: false };
                        body.insert(0, Statement { kind, span, silenced: true });
                        UNPACKED
                    }
                };
                out.push_str(&match counter {
                    Some(counter) => format!("for({},{})in", rhai_name(item), rhai_name(counter.text)),
                    None => format!("for {} in", rhai_name(item)),
                });
                self.wrapped(NodeKind::Items, items, out)?;
                self.scopes.open_block();
                for name in counter.map(|counter| counter.text).into_iter().chain([item]) {
                    self.declare(name);
                }
                self.loop_body(body, span, out)?;
                self.scopes.close_block();
                Ok(())
            }
            Flow::Try { body, error, handler } => {
                out.push_str("try");
                self.block(body, out)?;
                self.catch(error, handler, out)
            }
            Flow::Jump { keyword, value } => {
                self.mark(span, out);
                out.push_str(keyword);
                value.map_or(Ok(()), |value| self.value(value, out))
            }
        }
    }

    fn catch(&mut self, error: Option<Name>, handler: Block, out: &mut String) -> Result<()> {
        out.push_str("catch");
        let Some(error) = error else { return self.block(handler, out) };
        out.push_str(&format!("({})", rhai_name(error.text)));
        self.block_after(handler, out, |this, out| {
            this.declare(error.text);
            this.site(out, |this| Ok(Node::new(NodeKind::Caught(this.name_id(error.text)), error.span)))?;
            out.push(';');
            Ok(())
        })
    }

    fn switch(&mut self, subject: Expr, arms: Vec<Arm>, out: &mut String) -> Result<()> {
        let is_float = |case: &Expr| matches!(case.kind, ExprKind::Literal(Literal::Float(_)));
        check_order(&arms)?;
        out.push_str("switch ");
        if arms.iter().flat_map(|arm| &arm.cases).any(is_float) {
            self.site(out, |this| this.node(subject))?;
        } else {
            self.wrapped(NodeKind::Subject, subject, out)?;
        }
        out.push('{');
        for arm in arms {
            self.mark(arm.span, out);
            let cases = arm.cases.iter().map(case).collect::<Result<Vec<_>>>()?;
            out.push_str(&if cases.is_empty() { "_".to_owned() } else { cases.join(" | ") });
            if let Some(guard) = arm.guard {
                out.push_str(" if ");
                self.wrapped(NodeKind::Test, guard, out)?;
            }
            out.push_str("=>");
            self.block(vec![arm.action], out)?;
            out.push(',');
        }
        out.push('}');
        Ok(())
    }
}

/// Rhai's rules for the arms of a `switch`.
fn check_order(arms: &[Arm]) -> Result<()> {
    let is_misplaced = |(at, arm): &(usize, &Arm)| arm.cases.is_empty() && (at + 1 < arms.len() || arm.guard.is_some());
    if let Some((_, arm)) = arms.iter().enumerate().find(is_misplaced) {
        let error = Error::new(arm.span, "`_` must be the last case of a `switch`, and can have no `if`");
        return Err(error.hint("move it to the end, and put any condition inside it: `_ => if … { … }`"));
    }
    let is_range = |case: &&Expr| matches!(case.kind, ExprKind::Binary(op, _) if op.is_range());
    let mut later = arms.iter().flat_map(|arm| &arm.cases).skip_while(|case| !is_range(case));
    match later.find(|case| matches!(case.kind, ExprKind::Literal(Literal::Int(_) | Literal::Float(_)))) {
        Some(number) => Err(Error::new(number.span, "in a `switch`, a number cannot come after a range")
            .hint("put the single numbers first, and then the ranges")),
        None => Ok(()),
    }
}

/// The case of a `switch`, as Rhai.
fn case(case: &Expr) -> Result<String> {
    let whole = |end: &Expr| match end.kind {
        ExprKind::Literal(Literal::Int(_) | Literal::Unit) => constant(end),
        _ => Err(Error::new(end.span, "a range in a `switch` needs integers that are written out, as in `0..5`")
            .hint("use `if` and `else if` for other bounds")),
    };
    let is_open = |end: &Expr| matches!(end.kind, ExprKind::Literal(Literal::Unit));
    match &case.kind {
        ExprKind::Binary(op, ends) if op.is_range() && !ends.iter().all(is_open) => {
            Ok(format!("{} {} {}", whole(&ends[0])?, op.symbol(), whole(&ends[1])?))
        }
        _ => constant(case),
    }
}

fn constant(case: &Expr) -> Result<String> {
    let joined = |parts: Result<Vec<String>>| parts.map(|parts| parts.join(","));
    Ok(match &case.kind {
        ExprKind::Literal(Literal::Unit) => "()".to_owned(),
        ExprKind::Literal(Literal::Bool(truth)) => truth.to_string(),
        ExprKind::Literal(Literal::Int(whole)) => whole.to_string(),
        ExprKind::Literal(Literal::Float(float)) if float.is_finite() => format!("{float:.17e}"),
        ExprKind::Literal(Literal::Char(c)) => quoted(&c.to_string(), '\''),
        ExprKind::Literal(Literal::Text(text)) => quoted(text, '"'),
        ExprKind::Template(parts) if parts.len() == 1 => constant(&parts[0].0)?,
        ExprKind::List(items) => format!("[{}]", joined(items.iter().map(constant).collect())?),
        ExprKind::Map(entries) => {
            let entry = |(key, value): &(String, Expr)| Ok(format!("{}:{}", quoted(key, '"'), constant(value)?));
            format!("#{{{}}}", joined(entries.iter().map(entry).collect())?)
        }
        _ => {
            let error =
                Error::new(case.span, "the case of a `switch` must be written out, as in `1`, `\"a\"` or `0..5`");
            return Err(error.hint("use `if` and `else if` to compare with variables"));
        }
    })
}

fn quoted(text: &str, quote: char) -> String {
    let escape = |c: char| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\U{:08x}", u32::from(c)) };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}
