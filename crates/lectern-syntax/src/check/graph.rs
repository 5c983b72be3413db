//! The values of a cell, what each is made from, and which of them each local holds as a walk goes through the code.

use std::collections::{HashMap, HashSet};

use crate::node::LocalId;

pub(super) type ValueId = usize;

/// What a local holds before anything that matters is put in it.
pub(super) const BLANK: ValueId = 0;

/// How a value comes to matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Use {
    None,
    /// It is stored inside this local, which matters if that is a handle.
    StoredIn(LocalId),
    /// It is the receiver of the method call that leaves this value.
    Receiver(ValueId),
    Certain,
}

pub(super) struct Graph {
    inputs: Vec<Vec<ValueId>>,
    used: Vec<(ValueId, Use)>,
    held: Vec<ValueId>,
    /// Each change of `held`, with the value before it. A branch then costs what it changes, and not every local.
    log: Vec<(LocalId, ValueId)>,
    pub is_reachable: bool,
}

/// A point at which paths meet.
pub(super) struct Join {
    opened: usize,
    /// How much of the log the last path to arrive had written.
    arrived: Option<usize>,
    merged: HashMap<LocalId, ValueId>,
}

impl Graph {
    pub fn new(locals: usize) -> Self {
        let (used, log) = Default::default();
        Self { inputs: vec![Vec::new()], used, held: vec![BLANK; locals], log, is_reachable: true }
    }

    pub fn value(&mut self, inputs: &[ValueId]) -> ValueId {
        self.inputs.push(inputs.to_vec());
        self.inputs.len() - 1
    }

    pub fn needs(&mut self, value: ValueId, input: ValueId) {
        self.inputs[value].push(input);
    }

    pub fn is_used(&mut self, value: ValueId, how: Use) {
        self.used.push((value, how));
    }

    pub fn held(&self, local: LocalId) -> ValueId {
        self.held[local]
    }

    pub fn hold(&mut self, local: LocalId, value: ValueId) {
        let old = std::mem::replace(&mut self.held[local], value);
        if old != value {
            self.log.push((local, old));
        }
    }

    pub fn now(&self) -> usize {
        self.log.len()
    }

    /// The locals that have changed since `then`, with what they held then.
    fn changed_since(&self, then: usize) -> Vec<(LocalId, ValueId)> {
        let mut seen = HashSet::new();
        self.log[then..].iter().copied().filter(|change| seen.insert(change.0)).collect()
    }

    pub fn rewind(&mut self, then: usize) {
        self.changed_since(then).into_iter().for_each(|(local, old)| self.hold(local, old));
    }

    /// Lets each local hold any value that it has held since `then`, as it may when an error is caught.
    pub fn blur(&mut self, then: usize) {
        let changes = self.log[then..].to_vec();
        for (local, _) in self.changed_since(then) {
            let any = self.value(&[self.held[local]]);
            self.hold(local, any);
        }
        changes.into_iter().for_each(|(local, old)| self.needs(self.held[local], old));
    }

    pub fn open(&self) -> Join {
        Join { opened: self.now(), arrived: None, merged: HashMap::new() }
    }

    /// The present path leads to the join.
    pub fn arrive(&mut self, join: &mut Join) {
        if !self.is_reachable {
            return;
        }
        for (local, old) in self.changed_since(join.arrived.unwrap_or(join.opened)) {
            let earlier = join.arrived.map(|_| old);
            let merged = *join.merged.entry(local).or_insert_with(|| self.value(earlier.as_slice()));
            self.needs(merged, self.held[local]);
        }
        join.arrived = Some(self.now());
    }

    /// Goes on from the join.
    pub fn close(&mut self, join: Join) {
        for (local, old) in self.changed_since(join.opened) {
            self.hold(local, join.merged.get(&local).copied().unwrap_or(old));
        }
        self.is_reachable = join.arrived.is_some();
    }

    /// The use of each value. Two doubtful ones count as certain, so no value is visited more than twice.
    pub fn uses(self) -> Vec<Use> {
        let (mut uses, mut pending) = (vec![Use::None; self.inputs.len()], self.used);
        while let Some((value, how)) = pending.pop() {
            uses[value] = match uses[value] {
                Use::None => how,
                known if known == how || known == Use::Certain => continue,
                _ => Use::Certain,
            };
            pending.extend(self.inputs[value].iter().map(|&input| (input, uses[value])));
        }
        uses
    }
}
