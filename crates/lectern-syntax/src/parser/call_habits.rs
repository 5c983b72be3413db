//! Calls that parse, but could only have been meant as Python.

use crate::ast::{Expr, ExprKind, Link, Literal};
use crate::{Error, Result};

pub(super) fn refuse(call: &Expr) -> Result<()> {
    match &call.kind {
        ExprKind::Access { base, link: Link::Method(name, _), .. } if name.text == "format" && has_fields(base) => {
            let error = Error::new(base.span, "`format` does not fill in a text's braces");
            Err(error.hint("use backticks, as in `x is ${x:.3f}`"))
        }
        ExprKind::Call { callee, arguments, .. } if callee.as_name().is_some_and(|name| name.text == "object") => {
            arguments.iter().try_for_each(|argument| refuse_self(&argument.value))
        }
        _ => Ok(()),
    }
}

fn has_fields(text: &Expr) -> bool {
    matches!(&text.kind, ExprKind::Literal(Literal::Text(text)) if text.contains('{') && text.contains('}'))
}

fn refuse_self(fields: &Expr) -> Result<()> {
    let ExprKind::Map(fields) = &fields.kind else { return Ok(()) };
    let first_parameters = fields.iter().filter_map(|(_, value)| match &value.kind {
        ExprKind::Closure(parameters, _) => Some(parameters.first()?.name),
        _ => None,
    });
    first_parameters.filter(|name| name.text == "self").try_for_each(|name| {
        let error = Error::new(name.span, "a method has no parameter for its object");
        Err(error.hint("delete it, and write `this` for `self`, as in `add: |n| { this.count += n; }`"))
    })
}
