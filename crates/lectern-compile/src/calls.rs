//! Calls between compiled functions. Plain arithmetic needs no frame, so one is made only when something asks the host.

use std::cell::Cell;
use std::rc::Rc;

use lectern_syntax::node::{Routine, Variable};

use crate::host::Host;
use crate::instruction::{Address, Kind};
use crate::plan::{Callee, Register};
use crate::run::{Caller, Run};

pub struct CallSite<H: Host> {
    pub callee: Callee<H>,
    /// What the callee was when its code was chosen.
    pub routine: Rc<Routine>,
    pub arguments: Vec<(Register, Kind)>,
    /// The variables that the callee can see, and that are newer in their registers. They are written with its frame.
    pub spills: Vec<(Register, Kind, Variable)>,
    /// The caller's registers, after which the callee's begin.
    pub window: usize,
    pub fallback: Address,
    pub poll: Address,
    pub returned: Address,
    /// The code after a scalar of each kind, where the callee has changed no variable.
    pub returns: [Cell<Option<Address>>; Kind::SCALARS],
    /// `None` unless the callee is no method, takes only scalars, and reads nothing that the caller assigns.
    pub last_start: Option<Start>,
    pub to: Register,
}

/// How a call stood once it had read its outer variables. The next one starts there, unless any has changed since.
#[derive(Default)]
pub struct Start {
    /// The count of changes, and the number of the caller's frame.
    pub moment: Cell<[u64; 2]>,
    pub address: Cell<Address>,
    pub outer: Box<[(Register, Cell<u64>)]>,
}

impl<H: Host> CallSite<H> {
    fn function(&self, host: &H, frame: &H::Frame) -> Option<H::Function> {
        match &self.callee {
            Callee::Function(function) => Some(function.clone()),
            &Callee::Held(variable, method) => {
                host.held(frame, variable, method).filter(|held| Rc::ptr_eq(H::routine(held), &self.routine))
            }
        }
    }
}

impl<H: Host> Run<H> {
    /// Gives a frame to each call that has none yet. `frame` is the innermost that there is.
    #[inline(always)]
    pub fn make_frames(&mut self, sites: &[CallSite<H>], host: &H, frame: &mut H::Frame) {
        if !self.has_frame() {
            self.make_each_frame(sites, host, frame);
        }
    }

    #[inline(never)]
    fn make_each_frame(&mut self, sites: &[CallSite<H>], host: &H, frame: &mut H::Frame) {
        let first = self.callers.len();
        let mut base = self.base - self.sites[first..].iter().map(|&site| sites[site as usize].window).sum::<usize>();
        for at in first..self.sites.len() {
            let site = &sites[self.sites[at] as usize];
            let function = site.function(host, frame).expect("nothing has changed since the call");
            self.push_frame(site, base, function, host, frame);
            base += site.window;
        }
    }

    /// `base` is the caller's.
    fn push_frame(&mut self, site: &CallSite<H>, base: usize, function: H::Function, host: &H, frame: &mut H::Frame) {
        self.arrays.put_back(host, frame);
        for &(register, kind, variable) in &site.spills {
            host.store_scalar(frame, variable, kind.scalar(self.registers[base + usize::from(register)]));
        }
        self.frames_made += 1;
        let number = std::mem::replace(&mut self.frame_number, self.frames_made);
        let frame = std::mem::replace(frame, host.enter(function));
        self.callers.push(Caller { frame, number, writes: host.writes() });
    }

    /// Makes the frame of a call that is about to start, unless its callee has changed.
    #[inline(never)]
    pub fn enter(&mut self, sites: &[CallSite<H>], site: &CallSite<H>, host: &H, frame: &mut H::Frame) -> bool {
        self.make_frames(sites, host, frame);
        let Some(function) = site.function(host, frame) else { return false };
        self.push_frame(site, self.base, function, host, frame);
        for (parameter, &(register, kind)) in site.routine.parameters.iter().zip(&site.arguments) {
            if !kind.is_scalar() {
                host.store(frame, parameter.variable, self.take(register, kind));
            }
        }
        true
    }

    /// Notes that the current call has read its outer variables, and goes on at `address`.
    #[inline(never)]
    pub fn note_start(&self, sites: &[CallSite<H>], changes: u64, address: Address) {
        if let Some((&site, caller)) = self.sites.last().zip(self.callers.last())
            && let Some(start) = &sites[site as usize].last_start
        {
            start.moment.set([changes, caller.number]);
            start.address.set(address);
            start
                .outer
                .iter()
                .for_each(|(register, bits)| bits.set(self.registers[self.base + usize::from(*register)]));
        }
    }

    /// Ends the innermost frame, and says whether its call has changed a variable that is not its own.
    #[inline(never)]
    pub fn pop_frame(&mut self, host: &H, frame: &mut H::Frame) -> bool {
        self.arrays.put_back(host, frame);
        let caller = self.callers.pop().expect("the call has a frame");
        host.leave(std::mem::replace(frame, caller.frame));
        self.frame_number = caller.number;
        host.writes() != caller.writes
    }
}
