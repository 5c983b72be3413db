//! The cases of a `switch`, which Rhai itself compares.

use crate::ast::{Arm, Expr, ExprKind, Literal};
use crate::{Error, Result};

/// Rhai's rules for the arms of a `switch`.
pub(super) fn check_order(arms: &[Arm]) -> Result<()> {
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
pub(super) fn case(case: &Expr) -> Result<String> {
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
