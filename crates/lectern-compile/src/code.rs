//! All that has been compiled, and the exits by which it stops for the machine.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use lectern_syntax::Span;
use lectern_syntax::node::{Loop, Node, Variable};

use crate::calls::CallSite;
use crate::host::{Host, Place};
use crate::instruction::{Address, FIRST_EXIT, Instruction, Kind};
use crate::plan::{Label, Plan, Region, Register};

pub struct Code<H: Host> {
    pub instructions: Vec<Instruction>,
    pub exits: Vec<Rc<Exit<H>>>,
    pub calls: Vec<CallSite<H>>,
    pub builtins: Vec<H::Builtin>,
    pub variables: Vec<Variable>,
    pub places: Vec<Place>,
    /// By the address of the loop or routine.
    pub regions: BTreeMap<usize, (Region, Heat<H>)>,
    /// How often a variable may have been set, other than in a register.
    pub changes: Cell<u64>,
}

pub enum Heat<H: Host> {
    /// How many rounds or calls the interpreter has run.
    Cold(u32),
    Compiled(Rc<Compiled<H>>),
    Refused,
}

/// Code for registers of these kinds.
pub type Version = (Box<[Kind]>, Address);

pub struct Compiled<H: Host> {
    pub plan: Plan<H>,
    /// For each step, the code that starts there, by the kinds of the registers.
    pub versions: RefCell<Vec<Vec<Version>>>,
    /// Where the interpreter comes in.
    pub entry: Cell<Option<Address>>,
}

/// A step, and the kinds of the registers on reaching it.
pub struct Point<H: Host> {
    pub compiled: Rc<Compiled<H>>,
    pub step: usize,
    pub kinds: Vec<Kind>,
}

pub enum Exit<H: Host> {
    /// Code that is yet to be written, and the instruction whose target it is.
    Stub(Point<H>, usize),
    Pause(Pause<H>),
}

pub struct Pause<H: Host> {
    pub action: Action,
    /// Where to go on, unless the action says otherwise. What it and the reloads find changes the kinds.
    pub after: Point<H>,
    pub to: Option<Register>,
    /// Written to their variables, or to the temporaries, before the action.
    pub spills: Vec<(Register, Kind)>,
    /// The other variables that are newer in their registers. They are written if the action fails.
    pub unsaved: Vec<(Register, Kind)>,
    /// The variables that the action may change.
    pub reloads: Vec<Register>,
    /// The code for each step and kinds that it has led to.
    pub outcomes: RefCell<Vec<(usize, Version)>>,
}

pub enum Action {
    Load,
    Evaluate(Rc<Node>, Option<(Register, [Label; 3])>),
    /// A call in this node has returned.
    Returned(Rc<Node>),
    Start {
        looped: Rc<Loop>,
        items: Option<Register>,
        walk: Register,
    },
    Next {
        looped: Rc<Loop>,
        body: Label,
    },
    End(Rc<Loop>),
    Poll(Span),
}

impl<H: Host> Default for Code<H> {
    fn default() -> Self {
        let (instructions, exits, calls, builtins, variables, places, regions, changes) = Default::default();
        Self { instructions, exits, calls, builtins, variables, places, regions, changes }
    }
}

impl<H: Host> Code<H> {
    pub fn add_exit(&mut self, exit: Exit<H>) -> Address {
        self.exits.push(Rc::new(exit));
        FIRST_EXIT + (self.exits.len() - 1) as Address
    }

    pub fn exit(&self, address: Address) -> Rc<Exit<H>> {
        self.exits[(address - FIRST_EXIT) as usize].clone()
    }

    /// Counts one more visit, and gives the region's plan once it has had `threshold`. `frame` is the region's.
    pub fn visit(
        &mut self,
        host: &H,
        frame: &H::Frame,
        region: impl FnOnce() -> Region,
        address: usize,
        threshold: u32,
    ) -> Option<Rc<Compiled<H>>> {
        let (region, heat) = self.regions.entry(address).or_insert_with(|| (region(), Heat::Cold(0)));
        match heat {
            Heat::Cold(visits) if *visits < threshold => *visits += 1,
            Heat::Cold(_) => {
                *heat = crate::plan::plan(host, frame, region).map_or(Heat::Refused, |plan| {
                    let versions = RefCell::new(vec![Vec::new(); plan.steps.len()]);
                    Heat::Compiled(Rc::new(Compiled { plan, versions, entry: Cell::new(None) }))
                });
            }
            _ => {}
        }
        if let Heat::Compiled(compiled) = heat { Some(compiled.clone()) } else { None }
    }
}

impl<H: Host> Point<H> {
    pub fn version(&self) -> Option<Address> {
        self.compiled.versions.borrow()[self.step]
            .iter()
            .find(|version| *version.0 == *self.kinds)
            .map(|version| version.1)
    }

    pub fn at(&self, step: usize) -> Self {
        Self { compiled: self.compiled.clone(), step, kinds: self.kinds.clone() }
    }
}
