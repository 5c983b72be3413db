//! Expressions and assignments. Each step's fallback is the node itself, with temporaries for what is worked out.

use std::rc::Rc;

use lectern_syntax::node::{Assignment, Flow, Key, Node, NodeKind, Step, StepKind, Target};
use lectern_syntax::{BinaryOp, LogicOp, Span};

use super::builder::{Builder, Open, contains};
use super::step::{Element, Label, Op, Operand, Register};
use crate::host::{Host, Meaning, Place, Purpose, Scalar};

pub(super) fn constant(node: &Node) -> Option<Scalar> {
    Some(match node.kind {
        NodeKind::Unit => Scalar::Unit,
        NodeKind::Bool(truth) => Scalar::Bool(truth),
        NodeKind::Int(whole) => Scalar::Int(whole),
        NodeKind::Float(float) => Scalar::Float(float),
        _ => return None,
    })
}

pub(super) fn temporary_node(register: Register, span: Span) -> Rc<Node> {
    Node::new(NodeKind::Temporary(register.into()), span)
}

fn is_typed(op: BinaryOp) -> bool {
    use BinaryOp::*;
    matches!(op, Add | Subtract | Multiply | Divide | Remainder | Power | Compare(_))
}

fn may_have_effects(node: &Node) -> bool {
    contains(node, |node| matches!(node.kind, NodeKind::Call(_) | NodeKind::Assign(_)))
}

fn has_jump(node: &Node) -> bool {
    contains(node, |node| matches!(&node.kind, NodeKind::Flow { flow, .. } if matches!(**flow, Flow::Jump(..))))
}

/// The keys of a place such as `a[i, j]`, `m.k` or `this.rows[i]`, if it may well hold a scalar.
fn place_keys(node: &Node) -> Option<Vec<&Rc<Node>>> {
    let (root, steps) = node.path();
    let is_plain = |step: &Step| match &step.kind {
        StepKind::Index(keys) => !step.optional && keys.iter().all(|key| matches!(key, Key::Value(_))),
        StepKind::Property(_) => !step.optional,
    };
    let keys: Vec<_> = steps.iter().flat_map(Step::keys).collect();
    let is_place = matches!(root.kind, NodeKind::Variable(_) | NodeKind::This) && steps.iter().all(is_plain);
    let is_simple = |key: &&Rc<Node>| !matches!(key.kind, NodeKind::List(_) | NodeKind::Template(_));
    (is_place && keys.len() <= 2 && keys.iter().all(is_simple)).then_some(keys)
}

/// For `key in map` or `key not in map`, the place `map[key]`.
fn asked_after(node: &Node) -> Option<Rc<Node>> {
    let NodeKind::Binary(BinaryOp::In | BinaryOp::NotIn, [key, map]) = &node.kind else { return None };
    let is_simple = map.variable().is_some() && matches!(key.kind, NodeKind::Variable(_) | NodeKind::Text(_));
    let step = Step { kind: StepKind::Index(vec![Key::Value(key.clone())]), optional: false, span: node.span };
    is_simple.then(|| Node::new(NodeKind::Access(map.clone(), vec![step]), node.span))
}

/// The value of arithmetic on constants.
fn folded<H: Host>(node: &Node) -> Option<Scalar> {
    match &node.kind {
        NodeKind::Binary(op, [left, right]) => H::arithmetic(*op, folded::<H>(left)?, constant(right)?),
        _ => constant(node),
    }
}

impl<H: Host> Builder<'_, H> {
    /// Leaves a node to the interpreter.
    pub fn hand_over(&mut self, node: &Rc<Node>, to: Option<Register>) {
        if !has_jump(node) {
            self.emit(Op::Evaluate(None), to, Some(node.clone()));
            return;
        }
        self.scoped(|this| {
            let (value, labels, end) = (this.temporary(), [(); 3].map(|()| this.label()), this.label());
            this.emit(Op::Evaluate(Some((value, labels))), to, Some(node.clone()));
            this.control(Op::Jump(end));
            this.escapes(labels, value, node.span);
            this.place(end, true);
        });
    }

    /// Collects the variables that a formula's operators meet. False if one of its parts is seldom a number.
    fn formula_variables(&mut self, node: &Node, variables: &mut Vec<Register>) -> bool {
        match &node.kind {
            NodeKind::Variable(variable) => {
                variables.push(self.variable(*variable));
                true
            }
            NodeKind::Binary(..) if asked_after(node).is_some() => true,
            NodeKind::Binary(op, operands) => {
                is_typed(*op) && operands.iter().all(|node| self.formula_variables(node, variables))
            }
            NodeKind::Unary(_, operand) => self.formula_variables(operand, variables),
            NodeKind::Call(call) if self.is_numeric_call(call) => {
                call.positional.iter().all(|node| self.formula_variables(node, variables))
            }
            NodeKind::Access(..) => place_keys(node).is_some(),
            NodeKind::Call(_) | NodeKind::Flow { .. } | NodeKind::Logic(..) => true,
            _ => constant(node).is_some(),
        }
    }

    /// Plans `typed`, for when the variables of `formula` hold scalars. Otherwise the interpreter gets all of `whole`.
    fn unless_arrays(
        &mut self,
        formula: &Node,
        mut tested: Vec<Register>,
        whole: &Rc<Node>,
        to: Option<Register>,
        typed: impl FnOnce(&mut Self),
    ) {
        if !self.formula_variables(formula, &mut tested) {
            return self.hand_over(whole, to);
        }
        let end = self.label();
        if !tested.is_empty() && !has_jump(whole) {
            self.emit(Op::Whole(tested, end), to, Some(whole.clone()));
        }
        self.scoped(typed);
        self.place(end, false);
    }

    /// Plans a node whose value goes `to` a register, which is set last of all.
    pub fn expression(&mut self, node: &Rc<Node>, to: Option<Register>) {
        match &node.kind {
            NodeKind::Binary(..) | NodeKind::Unary(..) => {
                self.unless_arrays(node, Vec::new(), node, to, |this| this.part(node, to))
            }
            NodeKind::Call(call) if self.is_numeric_call(call) => {
                self.unless_arrays(node, Vec::new(), node, to, |this| this.part(node, to));
            }
            NodeKind::Assign(assignment) => {
                self.assignment(assignment, node);
                self.unit(to);
            }
            _ => self.scoped(|this| this.part(node, to)),
        }
    }

    pub fn unit(&mut self, to: Option<Register>) {
        if to.is_some() {
            self.emit(Op::Copy(Operand::Constant(Scalar::Unit)), to, None);
        }
    }

    /// The same for part of a formula. Its temporaries stay open.
    fn part(&mut self, node: &Rc<Node>, to: Option<Register>) {
        let rebuilt = |kind| Some(Node::new(kind, node.span));
        match &node.kind {
            _ if constant(node).is_some() || node.variable().is_some() => {
                let (from, _) = self.operand(node, false);
                self.emit(Op::Copy(from), to, Some(node.clone()));
            }
            NodeKind::Unary(op, operand) => {
                let (operand, inner) = self.operand(operand, false);
                self.emit(Op::Unary(*op, operand), to, rebuilt(NodeKind::Unary(*op, inner)));
            }
            NodeKind::Binary(op, [left, right]) if is_typed(*op) => {
                let (left, right) = (self.operand(left, may_have_effects(right)), self.operand(right, false));
                self.emit(Op::Binary(*op, [left.0, right.0]), to, rebuilt(NodeKind::Binary(*op, [left.1, right.1])));
            }
            NodeKind::Binary(op, _) if let Some(mut element) = asked_after(node).and_then(|at| self.element(&at)) => {
                element.place.purpose = Purpose::Presence(*op == BinaryOp::In);
                self.emit(Op::Element(element), to, Some(node.clone()));
            }
            NodeKind::Logic(LogicOp::And | LogicOp::Or, _) => {
                let (otherwise, end) = (self.label(), self.label());
                self.condition(node, otherwise);
                self.emit(Op::Copy(Operand::Constant(Scalar::Bool(true))), to, None);
                self.control(Op::Jump(end));
                self.place(otherwise, true);
                self.emit(Op::Copy(Operand::Constant(Scalar::Bool(false))), to, None);
                self.place(end, true);
            }
            NodeKind::Access(..) if let Some(element) = self.element(node) => {
                let place = element.place.node.clone();
                self.emit(Op::Element(element), to, Some(place));
            }
            NodeKind::Logic(LogicOp::Coalesce, [left, right])
                if let Some(default) = constant(right)
                    && let Some(element) = self.element(left) =>
            {
                let fallback = rebuilt(NodeKind::Logic(LogicOp::Coalesce, [element.place.node.clone(), right.clone()]));
                self.emit(Op::Element(Element { default: Some(default), ..element }), to, fallback);
            }
            NodeKind::Call(call) => self.call(call, node, to),
            NodeKind::Flow { flow, .. } => self.flow(flow, node, to),
            _ => self.hand_over(node, to),
        }
    }

    /// A node as an operand, and as the fallback names it. A variable that `may_change` before its use is copied.
    pub fn operand(&mut self, node: &Rc<Node>, may_change: bool) -> (Operand, Rc<Node>) {
        match (folded::<H>(node), node.variable()) {
            (Some(scalar), _) => (Operand::Constant(scalar), node.clone()),
            (_, Some(variable)) if !may_change => (Operand::Register(self.variable(variable)), node.clone()),
            _ => {
                let register = self.temporary();
                self.scoped(|this| this.part(node, Some(register)));
                (Operand::Register(register), temporary_node(register, node.span))
            }
        }
    }

    /// The same for nodes that are evaluated in turn, and are each a formula of their own.
    pub fn operands(&mut self, nodes: &[&Rc<Node>], later_effects: bool) -> (Vec<Operand>, Vec<Rc<Node>>) {
        let operand = |(at, node): (usize, &&Rc<Node>)| {
            if constant(node).is_some() || node.variable().is_some() {
                return self
                    .operand(node, later_effects || nodes[at + 1..].iter().any(|later| may_have_effects(later)));
            }
            let register = self.temporary();
            self.expression(node, Some(register));
            (Operand::Register(register), temporary_node(register, node.span))
        };
        nodes.iter().enumerate().map(operand).unzip()
    }

    /// Works out the keys of a place, which then names them as temporaries.
    pub fn element(&mut self, node: &Rc<Node>) -> Option<Element> {
        let written = place_keys(node)?;
        let is_text = |key: &Node| matches!(key.kind, NodeKind::Text(_));
        let (operands, nodes) =
            self.operands(&written.iter().copied().filter(|key| !is_text(key)).collect::<Vec<_>>(), false);
        let (mut worked_out, mut keys, mut place) = (operands.into_iter().zip(nodes), Vec::new(), node.clone());
        if let NodeKind::Access(root, steps) = &node.kind {
            let mut steps = steps.clone();
            for step in &mut steps {
                let StepKind::Index(written) = &mut step.kind else { continue };
                for key in written {
                    let found = key.parts().first().filter(|key| !is_text(key)).and_then(|_| worked_out.next());
                    keys.push(found.as_ref().map(|found| found.0));
                    found.into_iter().for_each(|(_, node)| *key = Key::Value(node));
                }
            }
            place = Node::new(NodeKind::Access(root.clone(), steps), node.span);
        }
        let root = node.path().0.variable().map(|variable| self.variable(variable));
        let nodes = place.path().1.iter().flat_map(Step::keys).cloned().collect();
        Some(Element {
            place: Place { keys: nodes, node: place, purpose: Purpose::Item, may_change: false },
            root,
            keys,
            default: None,
        })
    }

    /// Goes on if the condition holds, and to `otherwise` if not.
    pub fn condition(&mut self, node: &Rc<Node>, otherwise: Label) {
        match &node.kind {
            NodeKind::Test(inner) => self.condition(inner, otherwise),
            NodeKind::Logic(LogicOp::And, [left, right]) => {
                self.condition(left, otherwise);
                self.condition(right, otherwise);
            }
            NodeKind::Logic(LogicOp::Or, [left, right]) => {
                let (second, holds) = (self.label(), self.label());
                self.condition(left, second);
                self.control(Op::Jump(holds));
                self.place(second, true);
                self.condition(right, otherwise);
                self.place(holds, true);
            }
            _ => self.scoped(|this| {
                let truth = this.temporary();
                this.expression(node, Some(truth));
                let test = Node::new(NodeKind::Test(temporary_node(truth, node.span)), node.span);
                this.emit(Op::Unless(truth, otherwise), Some(truth), Some(test));
            }),
        }
    }

    fn assignment(&mut self, Assignment { target, op, value, lost }: &Assignment, node: &Rc<Node>) {
        let rebuilt = |target, value| {
            let assignment = Assignment { target, op: *op, value, lost: lost.clone() };
            Some(Node::new(NodeKind::Assign(Box::new(assignment)), node.span))
        };
        let place = match target {
            Target::Place(place) if op.is_none_or(is_typed) => place,
            Target::Declare(variable) if self.replaced_by(*variable).is_none() => {
                // Its scope starts before its value is found, so that a jump out of that lets go of nothing twice.
                let register = self.declare(*variable);
                return self.expression(value, Some(register));
            }
            Target::List(targets, _) if self.swap(targets, value, node, lost.get().is_some()) => return,
            _ if target.declared().is_empty() => return self.hand_over(node, None),
            _ => {
                let held = self.new_register(None);
                self.expression(value, Some(held));
                return self.unpack(target, held, value.span, node.span);
            }
        };
        let alone = place.variable().filter(|alone| lost.get().is_none() && self.host.may_change(self.frame, *alone));
        // The interpreter adds to a text in place only if it sees all of `m.log = m.log + f(x)`.
        let may_add_text = |this: &Self| {
            let is_other_call = |part: &Node| matches!(&part.kind, NodeKind::Call(call) if matches!(this.meaning(call), Meaning::Other));
            op.is_none() && matches!(value.kind, NodeKind::Binary(BinaryOp::Add, _)) && contains(value, is_other_call)
        };
        match (alone, op) {
            (Some(variable), None) => {
                let register = self.variable(variable);
                self.unless_arrays(value, Vec::new(), node, None, |this| this.part(value, Some(register)));
            }
            (Some(variable), Some(op)) => {
                let register = self.variable(variable);
                self.unless_arrays(value, vec![register], node, None, |this| {
                    let (right, value) = this.operand(value, false);
                    this.emit(
                        Op::Binary(*op, [Operand::Register(register), right]),
                        Some(register),
                        rebuilt(target.clone(), value),
                    );
                });
            }
            (None, _)
                if matches!(place.kind, NodeKind::Access(..)) && place_keys(place).is_some() && !may_add_text(self) =>
            {
                self.unless_arrays(value, Vec::new(), node, None, |this| {
                    let (item, value) = this.operand(value, may_have_effects(place));
                    let mut element = this.element(place).expect("it is one");
                    let root = place.path().0.variable();
                    element.place.may_change =
                        lost.get().is_none() && root.is_none_or(|root| this.host.may_change(this.frame, root));
                    let fallback = rebuilt(Target::Place(element.place.node.clone()), value);
                    this.emit(Op::SetElement(element, *op, item), None, fallback);
                });
            }
            _ => self.hand_over(node, None),
        }
    }

    /// Plans `[a, b] = [b, a + b]`, if that is the form, without making the list.
    fn swap(&mut self, targets: &[Target], value: &Node, node: &Node, is_marked: bool) -> bool {
        let variable = |target: &Target| match target {
            Target::Place(place) => place.variable().filter(|variable| self.host.may_change(self.frame, *variable)),
            _ => None,
        };
        let (NodeKind::List(items), Some(variables)) =
            (&value.kind, targets.iter().map(variable).collect::<Option<Vec<_>>>())
        else {
            return false;
        };
        let is_swap = items.len() == variables.len() && !is_marked;
        self.scoped(|this| {
            let held: Vec<_> = items.iter().filter(|_| is_swap).map(|item| this.held(item)).collect();
            for (variable, held) in variables.into_iter().zip(held) {
                let register = this.variable(variable);
                this.emit(Op::Copy(Operand::Register(held)), Some(register), Some(temporary_node(held, node.span)));
            }
        });
        is_swap
    }

    /// A temporary with the node's value.
    pub fn held(&mut self, node: &Rc<Node>) -> Register {
        let register = self.temporary();
        self.expression(node, Some(register));
        register
    }

    /// Has the interpreter store the temporary `held` in a target, whose new variables open.
    pub fn unpack(&mut self, target: &Target, held: Register, value: Span, whole: Span) {
        for variable in target.declared() {
            if let Some(Open::Register(old)) = self.replaced_by(variable).map(|at| self.open[at].clone()) {
                self.control(Op::Forget(old));
            }
            self.declare(variable);
        }
        self.hand_over(&Assignment::node(target.clone(), None, temporary_node(held, value), whole), None);
    }
}
