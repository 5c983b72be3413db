//! Calls that need no interpreter: of numeric built-ins, of `push`, and of the script's own functions.

use std::rc::Rc;

use lectern_syntax::node::{Call, Flow, Node, NodeKind};

use super::builder::Builder;
use super::expression::{constant, temporary_node};
use super::step::{Callee, Op, Register};
use crate::host::{Host, Meaning, Purpose};

impl<H: Host> Builder<'_, H> {
    pub fn meaning(&self, call: &Call) -> Meaning<H> {
        // No change to an object is lost, since it is a handle.
        let may_lose = |meaning: &_| call.lost.get().is_some() && !matches!(meaning, Meaning::Held(_, Some(_)));
        let meaning = call.named.is_empty().then(|| self.host.meaning(self.frame, call));
        meaning.filter(|meaning| !may_lose(meaning)).unwrap_or(Meaning::Other)
    }

    pub fn is_numeric_call(&self, call: &Call) -> bool {
        matches!(self.meaning(call), Meaning::Builtin(_))
    }

    pub fn call(&mut self, call: &Call, node: &Rc<Node>, to: Option<Register>) {
        let rebuilt =
            |positional| Some(Node::new(NodeKind::Call(Box::new(Call { positional, ..call.clone() })), node.span));
        let (callee, defaults) = match (self.meaning(call), &call.positional[..]) {
            (Meaning::Builtin(builtin), arguments) => {
                let (operands, nodes) = self.operands(&arguments.iter().collect::<Vec<_>>(), false);
                self.emit(Op::Apply(builtin, operands), to, rebuilt(nodes));
                return;
            }
            (Meaning::Push, [list, item]) if let Some(variable) = list.variable() => {
                let (register, (item, nodes)) = (self.variable(variable), self.operands(&[item], false));
                self.emit(Op::Push(register, item[0]), to, rebuilt(vec![list.clone(), nodes[0].clone()]));
                return;
            }
            (Meaning::Length, [measured]) if let Some(mut element) = self.element(measured) => {
                element.place.purpose = Purpose::Length;
                let fallback = rebuilt(vec![element.place.node.clone()]);
                self.emit(Op::Element(element), to, fallback);
                return;
            }
            (Meaning::Held(variable, method), _) => (Callee::Held(variable, method), Vec::new()),
            (Meaning::Function(function), given) => {
                let left_out = H::routine(&function).parameters[given.len()..].iter();
                match left_out.map(|parameter| written_out(parameter.default.as_ref()?)).collect() {
                    Some(defaults) => (Callee::Function(function), defaults),
                    None => return self.hand_over(node, to),
                }
            }
            _ => return self.hand_over(node, to),
        };
        let (receiver, given) = call.positional.split_at(matches!(callee, Callee::Held(_, Some(_))).into());
        let arguments: Vec<_> = given.iter().chain(&defaults).map(|argument| self.held(argument)).collect();
        let nodes = given.iter().zip(&arguments).map(|(argument, &held)| temporary_node(held, argument.span));
        let fallback = rebuilt(receiver.iter().cloned().chain(nodes).collect());
        self.emit(Op::Call(callee, arguments), to, fallback);
    }
}

/// A default that is a constant, and so means the same in the caller's code.
fn written_out(default: &Node) -> Option<Rc<Node>> {
    let NodeKind::Flow { flow, .. } = &default.kind else { return None };
    let Flow::Block(block) = &**flow else { return None };
    block.first().map(|only| only.node.clone()).filter(|node| constant(node).is_some())
}
