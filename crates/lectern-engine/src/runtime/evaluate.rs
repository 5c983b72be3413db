//! The value of a site's node.

use std::ops::Range;

use lectern_math::{Array, memory};
use lectern_syntax::node::{Home, NameId, Node, NodeKind, Variable};
use lectern_syntax::{BinaryOp, LogicOp, Placement, Span, UnaryOp};
use rhai::{EvalContext, Expression, FnPtr};

use super::import::{self, Module};
use super::place::Path;
use super::term::Held;
use super::unit::Unit;
use super::{Symbol, compare, operators};
use crate::error::Failure;
use crate::session::Session;
use crate::value::{self, Anchor, FromValue, Items, Map, Number, Value, expected};
use crate::{Error, Result, Source};

/// One run of a site.
pub(super) struct Site<'s, 'a, 'b, 'c, 'd, 'e, 'f> {
    pub session: &'s Session,
    pub unit: &'s Unit,
    /// Rhai's state, which holds the locals and `this`.
    pub context: &'s mut EvalContext<'a, 'b, 'c, 'd, 'e, 'f>,
    pub leaves: &'s [Expression<'s>],
    pub held: Option<Held>,
}

/// The value of a condition.
#[inline]
pub(crate) fn truth(value: &Value) -> Result<bool> {
    value.as_bool().map_err(|_| match value.read_lock::<Array>() {
        Some(array) if array.is_mask() => {
            Error::new(format!("a condition is true or false, but this is a mask of shape {:?}", array.shape()))
                .hint("write `all(mask)` or `any(mask)`; `&`, `|` and `where` work on each element")
        }
        _ => expected("true or false", value).hint("write a comparison, such as `x != 0` or `len(x) > 0`"),
    })
}

impl<'s> Site<'s, '_, '_, '_, '_, '_, '_> {
    #[inline]
    pub fn symbol(&self, name: NameId) -> &'s Symbol {
        &self.unit.symbols[name]
    }

    /// Places an error at `span`.
    #[inline(always)]
    pub fn at<T>(&self, span: Span, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.unit.place(error, span))
    }

    pub fn evaluate(&mut self, node: &'s Node) -> Result<Value> {
        match &node.kind {
            NodeKind::Binary(BinaryOp::In | BinaryOp::NotIn, _) => self.evaluate_rare(node),
            NodeKind::Call(call) if self.elementwise_callee(call).is_none() => self.call(call, node.span),
            NodeKind::Binary(..) | NodeKind::Call(_) | NodeKind::Unary(UnaryOp::Minus, _) => {
                let term = self.term(node);
                self.value_of(term)
            }
            NodeKind::Assign(assignment) => self.assign(assignment, node.span).map(|()| Value::UNIT),
            NodeKind::Test(condition) => self.condition(condition).map(Value::from_bool),
            NodeKind::Access(..) | NodeKind::This => self.read(node),
            NodeKind::Int(_) | NodeKind::Float(_) | NodeKind::Variable(_) => self.operand(node),
            NodeKind::If(branches, otherwise) => {
                for [condition, body] in branches {
                    if self.condition(condition)? {
                        return self.evaluate(body);
                    }
                }
                self.evaluate(otherwise)
            }
            NodeKind::Sequence(nodes) => {
                let Some((last, earlier)) = nodes.split_last() else { return Ok(Value::UNIT) };
                for (done, next) in earlier.iter().zip(&nodes[1..]) {
                    self.perform(done)?;
                    self.poll(next.span)?;
                }
                self.evaluate(last)
            }
            NodeKind::Block(body) => {
                let locals = self.context.scope().len();
                let result = self.evaluate(body);
                self.context.scope_mut().rewind(locals);
                result
            }
            _ => self.evaluate_rare(node),
        }
    }

    /// Evaluates a node for its effects.
    #[inline(always)]
    fn perform(&mut self, node: &'s Node) -> Result<()> {
        match &node.kind {
            NodeKind::Assign(assignment) => self.assign(assignment, node.span),
            _ => self.evaluate(node).map(drop),
        }
    }

    #[inline(never)]
    fn count(&mut self, name: NameId, [range, body]: &'s [Node; 2], span: Span) -> Result<()> {
        let range = self.evaluate(range)?;
        let numbers = match range.try_cast_result::<Range<i64>>() {
            Ok(range) if range.is_empty() => return Ok(()),
            Ok(range) => range.start..=range.end - 1,
            Err(inclusive) => inclusive.cast(),
        };
        self.context.scope_mut().push(self.unit.symbols[name].spelt.as_str(), ());
        for number in numbers {
            self.poll(span)?;
            self.set_number(Variable { name, home: Home::Local }, None, Number::Int(number))?;
            self.perform(body)?;
        }
        Ok(())
    }

    /// Stops at `span` if the user has pressed Ctrl-C, or the memory has run out.
    #[inline(always)]
    pub fn poll(&self, span: Span) -> Result<()> {
        match self.session.settings.interrupt.is_raised() {
            true => Err(Error::new("interrupted").fatal().at(self.unit.locate(span))),
            false => memory::poll().map_err(|error| self.unit.place(error.into(), span)),
        }
    }

    /// [`Site::evaluate`], with the simplest nodes in line.
    #[inline(always)]
    pub fn operand(&mut self, node: &'s Node) -> Result<Value> {
        match node.kind {
            NodeKind::Int(whole) => Ok(Value::from_int(whole)),
            NodeKind::Float(float) => Ok(Value::from_float(float)),
            NodeKind::Variable(variable) => self.variable(variable, node.span),
            _ => self.evaluate(node),
        }
    }

    #[inline(always)]
    fn condition(&mut self, node: &'s Node) -> Result<bool> {
        let term = self.term(node);
        term.truth().map_or_else(|| self.value_of(term).and_then(|value| self.at(node.span, truth(&value))), Ok)
    }

    #[inline(never)]
    fn evaluate_rare(&mut self, node: &'s Node) -> Result<Value> {
        let result = self.evaluate_unplaced(node);
        self.at(node.span, result)
    }

    #[inline(always)]
    fn evaluate_unplaced(&mut self, node: &'s Node) -> Result<Value> {
        match &node.kind {
            NodeKind::Literal(index) => Ok(self.unit.literals[*index].clone()),
            NodeKind::Leaf(index) => self.leaf(*index),
            NodeKind::While(parts) => {
                while self.condition(&parts[0])? {
                    self.poll(node.span)?;
                    self.perform(&parts[1])?;
                }
                Ok(Value::UNIT)
            }
            NodeKind::Count(name, parts) => self.count(*name, parts, node.span).map(|()| Value::UNIT),
            NodeKind::List(items) => {
                memory::check_bytes(64 + items.len() * size_of::<Value>(), "a list")?;
                items.iter().map(|item| self.operand(item)).collect::<Result<_>>().map(Value::from_array)
            }
            NodeKind::Map(entries) => {
                memory::check_bytes(512 + entries.len() * 64, "a map")?;
                entries
                    .iter()
                    .map(|(key, item)| Ok((key.into(), self.evaluate(item)?)))
                    .collect::<Result<_>>()
                    .map(Value::from_map)
            }
            NodeKind::Template(parts) => self.template(parts),
            NodeKind::Unary(op, operand) => operators::unary(*op, self.operand(operand)?),
            NodeKind::Binary(op, operands) => {
                let (item, runtime) = (self.evaluate(&operands[0])?, &self.session.runtime);
                let mut path = Path::to(&operands[1]);
                self.prepare(&mut path)?;
                let found = self.peek(&path, |container| compare::contains(runtime, &container, item))?;
                Ok((found == (*op == BinaryOp::In)).into())
            }
            NodeKind::Logic(op, operands) => match (op, &**operands) {
                (LogicOp::And, [left, right]) => Ok((self.condition(left)? && self.condition(right)?).into()),
                (LogicOp::Or, [left, right]) => Ok((self.condition(left)? || self.condition(right)?).into()),
                (LogicOp::Coalesce, [left, right]) => {
                    self.evaluate(left).and_then(|value| if value.is_unit() { self.evaluate(right) } else { Ok(value) })
                }
            },
            NodeKind::Member(module, name) => {
                let (module, name) = (self.module(module)?, &self.symbol(*name).name);
                let function =
                    || module.function(name).map(|symbol| self.session.runtime.pointer(&module.0, &symbol.name));
                module.variable(name).or_else(function).ok_or_else(|| module.lacks(name))
            }
            NodeKind::Closure { captured, leaf } => {
                let shared: Vec<_> = captured.iter().map(|variable| self.share(*variable)).collect::<Result<_>>()?;
                let mut closure = self.leaf(*leaf)?.cast::<FnPtr>();
                if !shared.is_empty() {
                    closure.extend(shared.iter().cloned());
                    closure.add_curry(Value::from(Anchor::new(shared)).into_shared());
                }
                Ok(closure.into())
            }
            NodeKind::Items(items) => Items::of(self.evaluate(items)?),
            NodeKind::Subject(subject) => {
                let value = self.evaluate(subject)?;
                Ok(Number::of(&value).and_then(Number::whole).map_or(value, Value::from_int))
            }
            NodeKind::Throw(thrown) => {
                let thrown = self.evaluate(thrown)?;
                let message = thrown.as_map_ref().ok().and_then(|map| map.get("message").map(value::text));
                Err(Error::new(message.unwrap_or_else(|| value::text(&thrown)))
                    .edit(|failure| failure.thrown = Some(thrown)))
            }
            NodeKind::Caught(name) => {
                let slot =
                    self.context.scope_mut().get_mut(&self.unit.symbols[*name].spelt).expect("`catch` declares it");
                *slot = slot.take().try_cast_result().map_or_else(|other| other, caught);
                Ok(Value::UNIT)
            }
            NodeKind::Import(path) => {
                let name = String::from_value(self.evaluate(path)?)?;
                let imported = import::import(self.session, &self.unit.source.folder, &name);
                imported.map_err(|error| error.in_call(self.unit.locate(node.span), |_| node.span))
            }
            NodeKind::Eval { code, global_level, in_function } => {
                let placement =
                    if *global_level { Placement::TopLevel } else { Placement::Nested { in_function: *in_function } };
                let code = String::from_value(self.evaluate(code)?)?;
                self.eval(code, placement).map_err(|error| error.in_call(self.unit.locate(node.span), |_| node.span))
            }
            _ => self.evaluate(node),
        }
    }

    fn leaf(&mut self, index: usize) -> Result<Value> {
        Ok(self.context.eval_expression_tree(&self.leaves[index])?.flatten())
    }

    pub fn module(&mut self, node: &'s Node) -> Result<Module> {
        Ok(self.evaluate(node)?.try_cast().expect("only `import` can fill an alias"))
    }

    fn template(&mut self, parts: &'s [(Node, Option<(String, Span)>)]) -> Result<Value> {
        let mut texts = Vec::with_capacity(parts.len());
        for (part, format) in parts {
            let value = self.evaluate(part)?;
            texts.push(match format {
                Some((format, span)) => self.at(*span, value::format(&value, format))?,
                None => value::whole_text(&value)?,
            });
        }
        Ok(value::join(&texts, "")?.into())
    }

    fn eval(&mut self, code: String, placement: Placement) -> Result<Value> {
        let (runtime, span) = (&self.session.runtime, Span::of(&code));
        let source = Source { name: "eval".to_owned(), text: code, folder: self.unit.source.folder.clone() };
        let program = runtime.compile(&source.into(), span, &self.unit.namespace, placement)?;
        let mut this = self.context.this_ptr_mut().map(Value::take);
        let scope = self.context.scope_mut();
        let result = runtime.enter_call(runtime.shares_scope.get(), || program.run(runtime, scope, this.as_mut()));
        self.context.this_ptr_mut().into_iter().zip(this).for_each(|(slot, this)| *slot = this);
        result.or_else(import::returned)
    }
}

/// What `catch (e)` gives: the thrown value, or a map that describes the error as Rhai's does.
fn caught(Failure { diagnostic, thrown, .. }: Failure) -> Value {
    thrown.unwrap_or_else(|| {
        let mut fields =
            Map::from([("error".into(), "ErrorRuntime".into()), ("message".into(), diagnostic.message.into())]);
        fields.extend(diagnostic.hint.map(|hint| ("hint".into(), hint.into())));
        if let Some(at) = diagnostic.location {
            fields.extend(
                [("line", at.line()), ("position", at.column())].map(|(key, at)| (key.into(), (at as i64).into())),
            );
        }
        fields.into()
    })
}
