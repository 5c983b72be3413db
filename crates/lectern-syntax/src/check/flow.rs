//! Follows values through a cell, to learn which changes of its locals reach a result or an effect.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use super::facts::{Called, Facts, is_method, local_of, root_local};
use super::graph::{BLANK, Graph, Join, Use, ValueId};
use super::library::Kind;
use crate::node::{
    Assignment, Block, Call, Callee, Flow, Jump, LocalId, Loop, LoopKind, Node, NodeKind, Target, Variable,
};
use crate::{Error, Span};

/// A statement that may change a local.
pub(super) struct Change<'t> {
    pub local: LocalId,
    pub place: &'t Node,
    pub manner: Manner,
    pub span: Span,
    pub mark: &'t OnceCell<Error>,
    /// The index of the routine that it is in.
    pub routine: usize,
    /// The `for` that declares the local.
    pub looped: Option<&'t Loop>,
    /// An error that the run raised here would be caught.
    pub is_in_try: bool,
    value: ValueId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Manner {
    /// `x = …`
    Replaces,
    /// `x += …`
    Updates,
    /// `x[i] = …` or `x.push(…)`, which may land in a handle.
    Inside,
    /// A method that may change its `this`.
    Method,
}

/// Each change, and whether it is used.
pub(super) fn changes<'t>(facts: &Facts<'t>) -> Vec<(Change<'t>, bool)> {
    let locals = facts.tree.locals.len();
    let mut walk = Walk {
        facts,
        graph: Graph::new(locals),
        changes: Vec::new(),
        declaring_loops: vec![None; locals],
        routine: 0,
        arguments: Vec::new(),
        running: BLANK,
        control: BLANK,
        loops: Vec::new(),
        tries: 0,
        trials: 0,
    };
    for (index, routine) in facts.tree.routines.iter().enumerate() {
        walk.running = walk.graph.value(&[]);
        (walk.routine, walk.control, walk.graph.is_reachable) = (index, walk.running, true);
        walk.arguments = routine.parameters.iter().map(|_| walk.graph.value(&[])).collect();
        for (parameter, value) in routine.parameters.iter().zip(walk.arguments.clone()) {
            walk.declare(&Target::Declare(parameter.variable), value);
        }
        let result = walk.certain(&[]);
        routine.parameters.iter().flat_map(|parameter| &parameter.default).for_each(|node| walk.node(node, result));
        walk.block(&routine.body, Some(result));
    }
    let uses = walk.graph.uses();
    let judge = |change: Change<'t>| {
        let is_used = match uses[change.value] {
            Use::None => false,
            Use::StoredIn(local) => {
                local != change.local || matches!(change.manner, Manner::Replaces | Manner::Updates)
            }
            Use::Receiver(value) => value != change.value,
            Use::Certain => true,
        };
        (change, is_used)
    };
    walk.changes.into_iter().map(judge).collect()
}

struct Walk<'f, 't> {
    facts: &'f Facts<'t>,
    graph: Graph,
    changes: Vec<Change<'t>>,
    declaring_loops: Vec<Option<&'t Loop>>,
    routine: usize,
    /// What each of its parameters holds at first.
    arguments: Vec<ValueId>,
    /// Whether the routine has not returned yet.
    running: ValueId,
    /// Whether the code at hand runs.
    control: ValueId,
    loops: Vec<OpenLoop>,
    tries: usize,
    /// How many statements around this one are tried or timed, so that just to compute is an effect.
    trials: usize,
}

struct OpenLoop {
    /// Whether there is another round.
    control: ValueId,
    result: ValueId,
    next_round: Join,
    exit: Join,
}

impl<'t> Walk<'_, 't> {
    fn certain(&mut self, inputs: &[ValueId]) -> ValueId {
        let value = self.graph.value(inputs);
        self.graph.is_used(value, Use::Certain);
        value
    }

    /// The local in which a place lies, unless other code can see it.
    fn private_local(&self, place: &Node) -> Option<LocalId> {
        let is_by_name = matches!(place.path().0.kind, NodeKind::Variable(Variable { by_name: true, .. }));
        root_local(place).filter(|&local| !self.facts.tree.locals[local].captured && !is_by_name)
    }

    fn read(&mut self, node: &Node, into: ValueId) {
        let Some(held) = root_local(node).map(|local| self.graph.held(local)) else { return };
        self.graph.needs(into, held);
        if self.trials > 0 {
            self.graph.is_used(held, Use::Certain);
        }
    }

    /// `result` takes the value of the last statement.
    fn block(&mut self, block: &'t Block, result: Option<ValueId>) {
        for (at, statement) in block.iter().enumerate() {
            let (node, trials) = (&*statement.node, self.trials);
            self.trials += usize::from(self.facts.timed.contains(&&raw const *node));
            let result = result.filter(|_| at + 1 == block.len());
            match (&node.kind, result) {
                (NodeKind::Flow { flow, .. }, _) => self.flow(flow, result),
                (NodeKind::Assign(assignment), _) => self.assign(assignment, node.span),
                (NodeKind::Call(call), _) => self.call(call, node.span, result, true),
                (_, result) => {
                    let value = self.graph.value(&[self.control]);
                    result.into_iter().for_each(|result| self.graph.needs(result, value));
                    self.node(node, value);
                }
            }
            self.trials = trials;
        }
    }

    /// Walks an expression whose value goes `into` another.
    fn node(&mut self, node: &'t Node, into: ValueId) {
        match &node.kind {
            NodeKind::Variable(_) => self.read(node, into),
            NodeKind::Call(call) => self.call(call, node.span, Some(into), false),
            NodeKind::Assign(assignment) => self.assign(assignment, node.span),
            NodeKind::Flow { flow, .. } => self.flow(flow, Some(into)),
            NodeKind::Logic(_, operands) => self.short_circuit(&operands[0], &operands[1], into),
            NodeKind::Throw(inner) | NodeKind::Import(inner) | NodeKind::Eval { code: inner, .. } => {
                let effect = self.certain(&[self.control]);
                self.node(inner, effect);
                self.graph.is_reachable &= !matches!(node.kind, NodeKind::Throw(_));
            }
            _ => {
                for child in node.children() {
                    self.node(child, into);
                }
            }
        }
    }

    fn short_circuit(&mut self, left: &'t Node, right: &'t Node, into: ValueId) {
        let (outer, condition) = (self.control, self.graph.value(&[self.control]));
        self.graph.needs(into, condition);
        self.node(left, condition);
        let mut end = self.graph.open();
        self.control = condition;
        self.branch(&mut end, |walk| walk.node(right, into));
        self.control = outer;
        self.graph.arrive(&mut end);
        self.graph.close(end);
    }

    /// Walks a path to `end`, and comes back.
    fn branch(&mut self, end: &mut Join, path: impl FnOnce(&mut Self)) {
        let (fork, is_reachable) = (self.graph.now(), self.graph.is_reachable);
        path(self);
        self.graph.arrive(end);
        self.graph.rewind(fork);
        self.graph.is_reachable = is_reachable;
    }

    fn assign(&mut self, Assignment { target, op, value: given, lost }: &'t Assignment, span: Span) {
        let value = self.graph.value(&[self.control]);
        self.node(given, value);
        let manner = |place: &Node| match (place.path().1, op) {
            ([], None) => Manner::Replaces,
            ([], Some(_)) => Manner::Updates,
            _ => Manner::Inside,
        };
        let places = target.places();
        places.iter().filter(|place| manner(place) != Manner::Replaces).for_each(|place| self.node(place, value));
        for place in places {
            let local = self.change(place, manner(place), place.path().1.len().checked_sub(1), value);
            if let Some(local) = local.filter(|_| manner(place) != Manner::Replaces || !self.is_harmless(place, given))
            {
                self.record(local, place, manner(place), value, span, lost);
            }
        }
        self.declare(target, value);
    }

    /// `x = ()` lets go of a large value, and `model = model.fit(X, y)` keeps the handle that it had.
    fn is_harmless(&self, variable: &Node, given: &Node) -> bool {
        let NodeKind::Call(call) = &given.kind else { return matches!(given.kind, NodeKind::Unit) };
        matches!(self.facts.callee_name(call), "fit" | "set_params")
            && call.positional.first().is_some_and(|first| first.variable() == variable.variable())
    }

    fn declare(&mut self, target: &Target, value: ValueId) {
        for variable in target.declared() {
            match local_of(variable).filter(|&local| !self.facts.tree.locals[local].captured) {
                Some(local) => self.graph.hold(local, value),
                None => self.graph.is_used(value, Use::Certain),
            }
        }
    }

    /// Makes `value` the state of the place's local, and gives that local. `depth` counts the steps to the value whose
    /// contents change, unless the whole variable is set.
    fn change(&mut self, place: &Node, manner: Manner, depth: Option<usize>, value: ValueId) -> Option<LocalId> {
        let Some(local) = self.private_local(place) else {
            self.graph.is_used(value, Use::Certain);
            return None;
        };
        if manner == Manner::Inside && depth.is_some_and(|depth| !self.facts.holds_no_handle(local, depth)) {
            self.graph.is_used(value, Use::StoredIn(local));
        }
        self.graph.hold(local, value);
        Some(local)
    }

    fn record(
        &mut self,
        local: LocalId,
        place: &'t Node,
        manner: Manner,
        value: ValueId,
        span: Span,
        mark: &'t OnceCell<Error>,
    ) {
        let (routine, looped, is_in_try) = (self.routine, self.declaring_loops[local], self.tries > 0);
        if self.graph.is_reachable {
            self.changes.push(Change { local, place, manner, span, mark, routine, looped, is_in_try, value });
        }
    }

    /// If it `stands_alone`, it is a statement, and a `result` is its block's.
    fn call(&mut self, call: &'t Call, span: Span, result: Option<ValueId>, stands_alone: bool) {
        let (facts, called) = (self.facts, self.facts.called(call));
        let gives_nothing = result.is_none() || !facts.effects[self.routine].gives_value;
        if called == Called::Routine(self.routine) && gives_nothing && call.named.is_empty() {
            return self.recurse(call);
        }
        let may_change_this = stands_alone && called == Called::Unknown && is_method(call) && !facts.only_visits(call);
        let changed = facts.changed_place(call).or(call.positional.first().filter(|_| may_change_this).map(|it| &**it));
        let (arguments, receiver) = (self.graph.value(&[self.control]), self.graph.value(&[]));
        if let Callee::Function { name, .. } = call.callee {
            self.read(&Node { kind: NodeKind::Variable(name), span }, arguments);
        }
        for argument in call.children() {
            let is_receiver = changed.is_some_and(|changed| std::ptr::eq(changed, &**argument));
            self.node(argument, if is_receiver { receiver } else { arguments });
        }
        let value = self.graph.value(&[arguments, receiver]);
        if may_change_this {
            self.graph.is_used(arguments, Use::Certain);
            self.graph.is_used(receiver, Use::Receiver(value));
        } else if !facts.is_quiet(call) || result.is_none() && changed.is_none() {
            self.graph.needs(arguments, receiver);
            self.graph.is_used(arguments, Use::Certain);
        }
        match (result, called) {
            (None, _) | (_, Called::Library(Kind::Changes)) => {}
            (Some(result), Called::Library(Kind::Takes)) => self.graph.needs(result, value),
            // These give a value only where they change nothing, and so it cannot show an earlier round's change.
            (Some(_), Called::Library(Kind::ChangesOrCopies)) if call.is_statement && changed.is_some() => {
                let gives_copy = facts.callee_name(call) == "append";
                result.filter(|_| gives_copy).into_iter().for_each(|result| self.graph.needs(result, receiver));
            }
            (Some(result), _) => [arguments, receiver].into_iter().for_each(|input| self.graph.needs(result, input)),
        }
        let Some(place) = changed else { return };
        let manner = if may_change_this { Manner::Method } else { Manner::Inside };
        if let Some(local) = self.change(place, manner, Some(place.path().1.len()), value) {
            self.record(local, place, manner, value, span, &call.lost);
        }
    }

    /// A routine that calls itself uses an argument only as far as it uses that parameter.
    fn recurse(&mut self, call: &'t Call) {
        self.graph.needs(self.running, self.control);
        for (at, argument) in call.positional.iter().enumerate() {
            self.node(argument, self.arguments.get(at).copied().unwrap_or(self.running));
        }
    }

    fn flow(&mut self, flow: &'t Flow, result: Option<ValueId>) {
        let (outer, mut end) = (self.control, self.graph.open());
        match flow {
            Flow::Block(body) => return self.block(body, result),
            Flow::Loop(looped) => return self.looped(looped, result),
            Flow::Jump(jump, value) => return self.jump(*jump, value.as_deref()),
            Flow::If(branches, otherwise) => {
                for (condition, body) in branches {
                    self.guard(condition);
                    self.branch(&mut end, |walk| walk.block(body, result));
                }
                self.block(otherwise, result);
            }
            Flow::Switch(subject, arms) => {
                self.guard(subject);
                for arm in arms {
                    arm.guard.iter().for_each(|guard| self.guard(guard));
                    self.branch(&mut end, |walk| walk.block(&arm.body, result));
                }
            }
            Flow::Try { body, handler, .. } => {
                let (start, is_reachable) = (self.graph.now(), self.graph.is_reachable);
                (self.tries, self.trials) = (self.tries + 1, self.trials + 1);
                self.block(body, result);
                (self.tries, self.trials) = (self.tries - 1, self.trials - 1);
                self.graph.arrive(&mut end);
                self.graph.blur(start);
                self.graph.is_reachable = is_reachable;
                self.block(handler, result);
            }
        }
        self.graph.arrive(&mut end);
        self.graph.close(end);
        self.control = outer;
    }

    /// What follows runs according to `condition`.
    fn guard(&mut self, condition: &'t Node) {
        let control = self.graph.value(&[self.control]);
        self.node(condition, control);
        self.control = control;
    }

    fn jump(&mut self, jump: Jump, given: Option<&'t Node>) {
        let value = self.graph.value(&[self.control]);
        given.into_iter().for_each(|given| self.node(given, value));
        match (jump, self.loops.last_mut()) {
            (Jump::Break | Jump::Continue, Some(open)) => {
                self.graph.needs(open.control, self.control);
                given.into_iter().for_each(|_| self.graph.needs(open.result, value));
                self.graph.arrive(if jump == Jump::Break { &mut open.exit } else { &mut open.next_round });
            }
            (Jump::Return, _) if given.is_none() => self.graph.needs(self.running, self.control),
            _ => self.graph.is_used(value, Use::Certain),
        }
        self.graph.is_reachable = false;
    }

    fn looped(&mut self, looped: &'t Loop, result: Option<ValueId>) {
        let (outer, control, own_result) = (self.control, self.graph.value(&[self.control]), self.graph.value(&[]));
        result.into_iter().for_each(|result| self.graph.needs(result, own_result));
        if let LoopKind::For { items, .. } = &looped.kind {
            self.node(items, control);
        }
        // As a round begins, a local holds what it held before the loop, or what the last round left.
        let mut named = BTreeSet::new();
        looped.children().into_iter().for_each(|child| child.visit(&mut |node| named.extend(root_local(node))));
        let at_start: Vec<_> =
            named.into_iter().map(|local| (local, self.graph.value(&[self.graph.held(local)]))).collect();
        at_start.iter().for_each(|&(local, value)| self.graph.hold(local, value));

        let (next_round, mut exit) = (self.graph.open(), self.graph.open());
        self.control = control;
        match &looped.kind {
            LoopKind::While(Some(condition)) => {
                self.node(condition, control);
                self.graph.arrive(&mut exit);
            }
            LoopKind::For { target, .. } => {
                self.graph.arrive(&mut exit);
                let shared = target.places().into_iter().filter_map(|place| root_local(place));
                for local in shared.chain(target.declared().into_iter().filter_map(local_of)) {
                    self.declaring_loops[local] = Some(looped);
                    self.graph.hold(local, control);
                    if self.facts.tree.locals[local].captured {
                        self.graph.is_used(control, Use::Certain);
                    }
                }
            }
            LoopKind::While(None) | LoopKind::Do { .. } => {}
        }
        self.loops.push(OpenLoop { control, result: own_result, next_round, exit });
        self.block(&looped.body, None);
        let OpenLoop { mut next_round, mut exit, .. } = self.loops.pop().expect("it is open");
        self.graph.arrive(&mut next_round);
        self.graph.close(next_round);
        if let LoopKind::Do { condition, .. } = &looped.kind {
            self.node(condition, control);
            self.graph.arrive(&mut exit);
        }
        at_start.into_iter().for_each(|(local, value)| self.graph.needs(value, self.graph.held(local)));
        self.graph.close(exit);
        self.control = outer;
    }
}
