//! The value of a node.

use std::rc::Rc;

use lectern_host::memory;
use lectern_syntax::node::{Node, NodeKind, TemplatePart, Variable};
use lectern_syntax::{LogicOp, Placement, Span, UnaryOp};

use super::context::Site;
use crate::runtime::code::{Callable, Module};
use crate::runtime::operations::operators;
use crate::value::{self, FromValue, Instance, Value};
use crate::{Error, Result, Source};

impl Site<'_, '_> {
    pub fn evaluate(&mut self, node: &Node) -> Result<Value> {
        match &node.kind {
            NodeKind::Int(whole) => Ok(Value::from_int(*whole)),
            NodeKind::Float(float) => Ok(Value::from_float(*float)),
            NodeKind::Text(index) => Ok(self.unit.literals[*index].clone()),
            NodeKind::Variable(variable) => self.variable(*variable, node.span),
            NodeKind::Temporary(register) => Ok(self.temporaries[*register].take()),
            NodeKind::Call(call) if self.operator_called(call).is_none() => self.call(call, node.span),
            NodeKind::Access(..) | NodeKind::This if self.indexed_array(node).is_none() => self.read(node, false),
            NodeKind::Binary(..) | NodeKind::Call(_) | NodeKind::Access(..) | NodeKind::Unary(UnaryOp::Minus, _) => {
                self.term(node).and_then(|term| self.value_of(term))
            }
            NodeKind::Assign(assignment) => self.assign(assignment, node.span).map(|()| Value::UNIT),
            NodeKind::Test(condition) => self.condition(condition).map(Value::from_bool),
            _ => self.evaluate_rare(node).map_err(|error| self.unit.place(error, node.span)),
        }
    }

    fn condition(&mut self, node: &Node) -> Result<bool> {
        self.evaluate(node).and_then(|value| self.at(node.span, value::truth(&value)))
    }

    #[inline(never)]
    fn evaluate_rare(&mut self, node: &Node) -> Result<Value> {
        match &node.kind {
            NodeKind::Unit => Ok(Value::UNIT),
            NodeKind::Bool(truth) => Ok((*truth).into()),
            NodeKind::Flow { slots, leaf, .. } => {
                let result = self.session.run_block(self.frame, leaf.get(), self.scope, true);
                self.session.runtime.stack.truncate(self.frame.base() + slots);
                result
            }
            NodeKind::List(items) => {
                memory::check_bytes(64 + items.len() * size_of::<Value>(), "a list")?;
                items.iter().map(|item| self.evaluate(item)).collect::<Result<_>>().map(Value::from_array)
            }
            NodeKind::Map(entries) => {
                memory::check_bytes(512 + entries.len() * 64, "a map")?;
                let entry = |(key, item): &(String, Rc<Node>)| Ok((key.into(), self.evaluate(item)?));
                entries.iter().map(entry).collect::<Result<_>>().map(Value::from_map)
            }
            NodeKind::Template(parts) => self.template(parts),
            NodeKind::Unary(op, operand) => operators::unary(*op, self.evaluate(operand)?),
            NodeKind::Logic(LogicOp::And, [left, right]) => {
                Ok((self.condition(left)? && self.condition(right)?).into())
            }
            NodeKind::Logic(LogicOp::Or, [left, right]) => Ok((self.condition(left)? || self.condition(right)?).into()),
            NodeKind::Logic(LogicOp::Coalesce, operands) => self.coalesce(operands, false),
            NodeKind::Member(module, name) => {
                let (module, name) = (self.module(module)?, &self.symbol(*name).name);
                let function = || module.function(name).map(|own| Ok(self.session.pointer_named(&module.0, &own.name)));
                module.variable(name).or_else(function).unwrap_or_else(|| Err(module.lacks(name)))
            }
            NodeKind::Closure(index) => Ok(self.closure(*index)),
            NodeKind::Throw(thrown) => {
                let thrown = self.evaluate(thrown)?;
                let message =
                    value::view(&thrown).as_map_ref().ok().and_then(|map| map.get("message").map(value::text));
                Err(Error::new(message.unwrap_or_else(|| value::text(&thrown)))
                    .edit(|failure| failure.thrown = Some(thrown)))
            }
            NodeKind::Import(path) => {
                let name = String::from_value(self.evaluate(path)?)?;
                let imported = self.session.import(&self.unit.source.folder, &name);
                imported.map_err(|error| error.in_call(self.unit.locate(node.span), |_| node.span))
            }
            NodeKind::Eval { code, visible, global_level, in_function } => {
                let placement =
                    if *global_level { Placement::TopLevel } else { Placement::Nested { in_function: *in_function } };
                let code = String::from_value(self.evaluate(code)?)?;
                self.eval(code, visible, placement)
                    .map_err(|error| error.in_call(self.unit.locate(node.span), |_| node.span))
            }
            _ => self.evaluate(node),
        }
    }

    /// `left ?? right`. A key that is missing counts as `()` on the left, and `in_left` of another `??`.
    fn coalesce(&mut self, [left, right]: &[Rc<Node>; 2], in_left: bool) -> Result<Value> {
        let mut ask = |node: &Node, is_lenient| match &node.kind {
            NodeKind::Access(..) => self.read(node, is_lenient),
            NodeKind::Logic(LogicOp::Coalesce, operands) => self.coalesce(operands, is_lenient),
            _ => self.evaluate(node),
        };
        ask(left, true).and_then(|value| if value.is_unit() { ask(right, in_left) } else { Ok(value) })
    }

    pub fn module(&mut self, node: &Node) -> Result<Module> {
        Ok(self.evaluate(node)?.try_cast().expect("only `import` can fill an alias"))
    }

    fn closure(&self, index: usize) -> Value {
        let mut closure = Callable::new(&self.frame.callable.unit, index);
        closure.captured = closure.routine.captures.iter().map(|variable| self.capture(*variable)).collect();
        if closure.routine.uses_this || closure.routine.encloses_this {
            let object = |this: &mut Value| value::downcast::<Instance>(this).map(|_| this.clone());
            closure.this =
                self.frame.this().and_then(|_| self.session.runtime.stack.with(self.frame.base() - 1, object));
        }
        self.session.pointer_to(Rc::new(closure))
    }

    fn template(&mut self, parts: &[TemplatePart]) -> Result<Value> {
        let mut text = String::with_capacity(32);
        for (part, format) in parts {
            let value = self.evaluate(part)?;
            match format {
                Some((format, span)) => text += &self.at(*span, value::format(&value::plain(value)?, format))?,
                None => value::append_text(&mut text, &value)?,
            }
        }
        Ok(text.into())
    }

    fn eval(&mut self, code: String, visible: &[Variable], placement: Placement) -> Result<Value> {
        let (session, span) = (self.session, Span::of(&code));
        let source = Source { name: "eval".to_owned(), text: code, folder: self.unit.source.folder.clone() };
        let (unit, _) = session.compile(&source.into(), span, &self.unit.namespace, placement)?;
        self.name_locals(visible);
        let (stack, at) = (&session.runtime.stack, self.frame.base().wrapping_sub(1));
        let mut this = self.frame.this().map(|may_change| (stack.with(at, Value::take), may_change));
        let lent = this.as_mut().map(|(this, may_change)| (this, *may_change));
        let result = session.run_nested(&unit, self.scope, lent, self.frame.shares_scope());
        this.into_iter().for_each(|(this, _)| stack.with(at, |slot| *slot = this));
        result
    }
}
