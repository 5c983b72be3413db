//! Runs a script's `fn`, closure or cell in a frame of its own.

use std::rc::Rc;

use lectern_syntax::node::{Jump, NodeKind};
use rhai::Scope;

use crate::builtins::Arguments;
use crate::error::Blame;
use crate::runtime::code::{Callable, Frame, Slot};
use crate::session::Session;
use crate::{Error, Result, Value, suggest};

/// The receiver of a method, and whether the method may change it.
pub(crate) type This<'a> = Option<(&'a mut Value, bool)>;

impl Session {
    /// Has Rhai run one of the blocks of the frame's unit. Unless it `ends`, what `eval` declares in it stays in `scope`.
    #[inline]
    pub(in crate::runtime) fn run_block(
        &self,
        frame: &Frame,
        block: usize,
        scope: &mut Scope,
        ends: bool,
    ) -> Result<Value> {
        let (runtime, block) = (&self.runtime, &frame.callable.unit.blocks[block]);
        let outer = runtime.frame.replace(Some(frame.clone()));
        #[allow(deprecated, reason = "Rhai marks its low-level calls so")]
        let result = runtime.library.enter(scope, |context| context.eval_expression_tree_raw(&block.into(), ends));
        runtime.frame.replace(outer);
        Ok(result?)
    }

    /// Runs `work` in a new frame.
    #[inline]
    pub(in crate::runtime) fn in_frame(
        &self,
        callable: Rc<Callable>,
        mut this: This,
        shares_scope: bool,
        work: impl FnOnce(&Frame) -> Result<Value>,
    ) -> Result<Value> {
        let (stack, below) = (&self.runtime.stack, self.runtime.stack.height());
        let lent = this.as_mut().map(|(this, may_change)| (this.take(), *may_change));
        let receiver = lent.or_else(|| Some((callable.this.clone()?, false)));
        let this_may_change = receiver.map(|(receiver, may_change)| {
            stack.set(below, Slot::Own(receiver));
            may_change
        });
        let frame = Frame::new(callable, stack.height(), this_may_change, shares_scope);
        let result = work(&frame);
        if let Some((this, _)) = this {
            *this = stack.with(below, Value::take);
        }
        stack.truncate(below);
        result
    }

    /// `scope` is the caller's, for `f!()`.
    pub(in crate::runtime) fn invoke(
        &self,
        callable: Rc<Callable>,
        this: This,
        arguments: &mut Arguments,
        scope: Option<&mut Scope>,
    ) -> Result<Value> {
        let shares_scope = scope.is_some();
        let mut own_scope = Scope::new();
        let scope = scope.unwrap_or(&mut own_scope);
        let run = |frame: &Frame| {
            let given = arguments.positional.len();
            let slots = arguments.positional.iter_mut().map(|argument| Slot::Own(argument.take()));
            self.runtime.stack.0.borrow_mut().extend(slots);
            if given != frame.callable.routine.parameters.len() || !arguments.named.is_empty() {
                self.fill_parameters(frame, given, arguments)?;
            }
            let machine = self.runtime.machine(frame);
            if let Some(result) = machine.and_then(|machine| machine.call(self, frame, &frame.callable.routine)) {
                return result;
            }
            self.run_block(frame, frame.callable.index, scope, true).or_else(|error| match error.into_jump()? {
                (Jump::Return, value) => Ok(value),
                _ => unreachable!("a loop's jumps stay inside it"),
            })
        };
        self.runtime.deeper(|| self.in_frame(callable, this, shares_scope, run))
    }

    /// Sets the parameters after the first `given`, from named arguments and from their defaults.
    fn fill_parameters(&self, frame: &Frame, given: usize, arguments: &mut Arguments) -> Result<()> {
        let callable = &frame.callable;
        let (names, parameters) = (callable.parameter_names().collect::<Vec<_>>(), &callable.routine.parameters);
        let callee = || callable.name().map_or("the closure".to_owned(), |name| format!("`{name}`"));
        let usage = |message| Error::new(message).hint(format!("it takes ({})", callable.parameter_list()));
        for &(name, _) in &arguments.named {
            let error = match names.iter().position(|parameter| *parameter == name) {
                Some(at) if at >= given => continue,
                Some(_) => usage(format!("`{name}` is given twice: by its position and by its name")),
                None => usage(format!("{} has no argument called `{name}`", callee())),
            };
            return Err(error.maybe_hint(suggest::did_you_mean(name, &names)).blame(Blame::Name(name.to_owned())));
        }
        if arguments.named.is_empty() && !callable.routine.takes(given) {
            return Err(usage(format!("{} is given the wrong number of arguments: {given}", callee())));
        }
        for (slot, (name, parameter)) in names.into_iter().zip(parameters).enumerate().skip(given) {
            let named = arguments.named.iter_mut().find(|named| named.0 == name);
            let value = match (named, parameter.default.as_ref().map(|default| &default.kind)) {
                (Some((_, value)), _) => value.take(),
                (None, Some(NodeKind::Flow { leaf, .. })) => {
                    self.run_block(frame, leaf.get(), &mut Scope::new(), true)?
                }
                _ => return Err(usage(format!("{} needs the argument `{name}`", callee()))),
            };
            self.runtime.stack.set(frame.base() + slot, Slot::Own(value));
        }
        Ok(())
    }
}
