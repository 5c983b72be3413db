//! Blocks, branches, loops and jumps.

use std::rc::Rc;

use lectern_syntax::node::{Block, Call, Flow, Jump, Loop, LoopKind, Node, NodeKind, Routine, Target};
use lectern_syntax::{BinaryOp, Span};

use super::builder::{Builder, Open, OpenLoop};
use super::expression::temporary_node;
use super::step::{Label, Op, Operand, Register};
use crate::host::{Host, Meaning, Scalar};

impl<H: Host> Builder<'_, H> {
    /// Plans a routine, and gives the step that is to load the variables from outside it.
    pub fn whole_routine(&mut self, routine: &Routine) -> usize {
        let parameters: Vec<_> = routine.parameters.iter().map(|parameter| self.declare(parameter.variable)).collect();
        parameters.iter().for_each(|&parameter| self.mark_assigned(parameter));
        self.control(Op::Load(parameters));
        let (load, result) = (self.control(Op::Load(Vec::new())), self.temporary());
        self.control(Op::Started);
        self.block(&routine.body, Some(result));
        self.control(Op::Leave { value: Operand::Register(result), is_return: true });
        load
    }

    /// The same for a loop that the interpreter has brought to the start of a round.
    pub fn whole_loop(&mut self, looped: &Rc<Loop>) -> usize {
        let (load, result) = (self.control(Op::Load(Vec::new())), self.temporary());
        self.looped(looped, Some(result), true);
        self.control(Op::Leave { value: Operand::Register(result), is_return: false });
        load
    }

    fn block(&mut self, body: &Block, to: Option<Register>) {
        self.scoped(|this| match body.split_last() {
            Some((last, earlier)) => {
                earlier.iter().for_each(|statement| this.expression(&statement.node, None));
                this.expression(&last.node, to);
            }
            None => this.unit(to),
        });
    }

    pub fn flow(&mut self, flow: &Flow, node: &Rc<Node>, to: Option<Register>) {
        match flow {
            Flow::Block(body) => self.block(body, to),
            Flow::If(branches, otherwise) => {
                let end = self.label();
                for (condition, body) in branches {
                    let next = self.label();
                    self.condition(condition, next);
                    self.block(body, to);
                    self.control(Op::Jump(end));
                    self.place(next, true);
                }
                self.block(otherwise, to);
                self.place(end, true);
            }
            Flow::Loop(looped) => self.looped(looped, to, false),
            Flow::Jump(jump @ (Jump::Break | Jump::Continue | Jump::Return), value) => {
                let value = value.as_ref().map(|value| self.held(value));
                self.jump(*jump, value, node.span);
            }
            Flow::Jump(Jump::Rethrow, _) | Flow::Switch(..) | Flow::Try { .. } => self.hand_over(node, to),
        }
    }

    fn jump(&mut self, jump: Jump, value: Option<Register>, span: Span) {
        let operand = value.map_or(Operand::Constant(Scalar::Unit), Operand::Register);
        let (label, kept) = match (jump, self.loops.last()) {
            (Jump::Break, Some(&OpenLoop { to, end, .. })) => {
                self.emit(Op::Copy(operand), to, value.map(|value| temporary_node(value, span)));
                end
            }
            (Jump::Continue, Some(open)) => open.again,
            _ => {
                self.control(Op::Leave { value: operand, is_return: true });
                return;
            }
        };
        self.forget_after(kept);
        self.control(Op::Jump(label));
    }

    /// Where the jumps that come out of the interpreter go on.
    pub fn escapes(&mut self, labels: [Label; 3], value: Register, span: Span) {
        for (label, jump) in labels.into_iter().zip([Jump::Break, Jump::Continue, Jump::Return]) {
            self.place(label, false);
            self.jump(jump, Some(value), span);
        }
    }

    /// If it `has_begun`, the steps start at its body.
    fn looped(&mut self, looped: &Rc<Loop>, to: Option<Register>, has_begun: bool) {
        let [head, body, done, end, resumed] = [(); 5].map(|()| self.label());
        let outside = self.open.len();
        let walk = matches!(looped.kind, LoopKind::For { .. }).then(|| self.start(looped, has_begun));
        let inside = self.open.len();
        self.control(Op::Jump(if has_begun { resumed } else { head }));
        self.place(head, false);
        let mut unpacked = None;
        match (&looped.kind, walk) {
            (LoopKind::For { target, items, .. }, Some(walk)) => {
                let alone = if let Target::Place(place) = target { place.variable() } else { None };
                let item = match alone {
                    Some(variable) => self.variable(variable),
                    None => self.new_register(None),
                };
                self.emit(Op::Next { looped: looped.clone(), walk, body }, Some(item), None);
                self.control(Op::Jump(done));
                unpacked = alone.is_none().then_some((target, item, items.span));
            }
            (kind, _) => {
                self.control(Op::Poll(looped.span));
                if let LoopKind::While(Some(condition)) = kind {
                    self.condition(condition, done);
                }
            }
        }
        self.place(body, true);
        if let Some((target, item, span)) = unpacked {
            // In the round that has begun, the interpreter has set them.
            target.declared().into_iter().filter(|_| has_begun).for_each(|variable| _ = self.variable(variable));
            self.unpack(target, item, span, looped.span);
        }
        self.place(resumed, true);
        // As in Rhai, `continue` skips the condition of a `do`.
        self.loops.push(OpenLoop { to, end: (end, outside), again: (head, inside) });
        self.block(&looped.body, None);
        self.loops.pop();
        self.close(inside);
        if let LoopKind::Do { condition, until } = &looped.kind {
            let [holds, fails] = if *until { [done, head] } else { [head, done] };
            self.condition(condition, fails);
            self.control(Op::Jump(holds));
        }
        self.control(Op::Jump(head));
        self.place(done, true);
        self.close(outside);
        self.unit(to);
        self.place(end, true);
    }

    /// Begins a `for`, and gives the first of its three registers.
    fn start(&mut self, looped: &Rc<Loop>, has_begun: bool) -> Register {
        let LoopKind::For { items, target, counted, .. } = &looped.kind else { unreachable!("it is a `for`") };
        let [walk, ..] = [(); 3].map(|()| self.new_register(None));
        self.scoped(|this| {
            let held = (!has_begun).then(|| this.temporary());
            if held.is_some() && (*counted || !this.count(items, walk, held)) {
                this.expression(items, held);
            }
            this.control(Op::Start { looped: looped.clone(), items: held, walk });
        });
        self.open.push(Open::Walk(looped.clone(), walk));
        for variable in target.places().into_iter().filter_map(|place| place.variable()) {
            if has_begun {
                self.variable(variable);
            }
            self.declare(variable);
        }
        walk
    }

    /// Plans `a..b`, `a..=b` or `range(…)` without making the range, if `items` is one.
    fn count(&mut self, items: &Rc<Node>, walk: Register, to: Option<Register>) -> bool {
        let (written, inclusive) = match &items.kind {
            NodeKind::Binary(op, ends) if op.is_range() => (&ends[..], *op == BinaryOp::RangeInclusive),
            NodeKind::Call(call) if matches!(self.meaning(call), Meaning::Range) => (&call.positional[..], false),
            _ => return false,
        };
        let (operands, nodes) = self.operands(&written.iter().collect::<Vec<_>>(), false);
        let [zero, one] = [0, 1].map(|whole| Operand::Constant(Scalar::Int(whole)));
        let bounds = match operands[..] {
            [stop] => [zero, stop, one],
            [start, stop] => [start, stop, one],
            _ => [operands[0], operands[1], operands[2]],
        };
        let fallback = match &items.kind {
            NodeKind::Call(call) => NodeKind::Call(Box::new(Call { positional: nodes, ..Call::clone(call) })),
            _ => NodeKind::Binary(
                if inclusive { BinaryOp::RangeInclusive } else { BinaryOp::Range },
                [0, 1].map(|at| nodes[at].clone()),
            ),
        };
        self.emit(Op::Count { bounds, inclusive, walk }, to, Some(Node::new(fallback, items.span)));
        true
    }
}
