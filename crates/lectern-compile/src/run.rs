//! What compiled code works on.

use lectern_syntax::node::Variable;

use crate::host::Host;
use crate::instruction::Kind;
use crate::plan::Register;

/// Every number that a [`Register`] can be, so that no access needs a check.
pub const WINDOW: usize = 256;
pub type Window = [u64; WINDOW];
/// An array leaves its variable after this many of a stretch's accesses, since fewer would not repay it.
const ACCESSES_IN_PLACE: u32 = 4;

/// The state of compiled code that has been entered once.
pub struct Run<H: Host> {
    /// Each call's window starts after the registers that its caller uses. The temporaries lie alike.
    pub registers: Vec<u64>,
    pub temporaries: Vec<H::Value>,
    pub base: usize,
    /// The site of each call under way.
    pub sites: Vec<u32>,
    /// One for each of those calls that has a frame. The innermost may have none yet.
    pub callers: Vec<Caller<H>>,
    /// It tells the innermost frame from all that were made before.
    pub frame_number: u64,
    pub frames_made: u64,
    /// Those of the innermost frame.
    pub arrays: Arrays<H>,
}

pub struct Caller<H: Host> {
    pub frame: H::Frame,
    pub number: u64,
    /// The host's count of writes at its call.
    pub writes: u64,
}

/// The arrays, and the lists being pushed to, that are out of their variables, by register. All go back before anything else can look.
pub struct Arrays<H: Host> {
    held: Vec<Option<H::Array>>,
    taken: Vec<(Register, Variable)>,
    accesses: u32,
}

impl<H: Host> Default for Run<H> {
    fn default() -> Self {
        let arrays = Arrays { held: Vec::new(), taken: Vec::new(), accesses: 0 };
        let (temporaries, base, sites, callers, frame_number, frames_made) = Default::default();
        Self { registers: vec![0; 2 * WINDOW], temporaries, base, sites, callers, frame_number, frames_made, arrays }
    }
}

impl<H: Host> Run<H> {
    #[inline(always)]
    pub fn has_frame(&self) -> bool {
        self.sites.len() == self.callers.len()
    }

    /// The temporaries of the current call.
    pub fn temporaries(&mut self, count: usize) -> &mut [H::Value] {
        if self.temporaries.len() < self.base + count {
            self.temporaries.resize_with(self.base + count, Default::default);
        }
        &mut self.temporaries[self.base..]
    }

    #[inline]
    pub fn take(&mut self, register: Register, kind: Kind) -> H::Value {
        let at = self.base + usize::from(register);
        if kind.is_scalar() {
            H::value(kind.scalar(self.registers[at]))
        } else {
            std::mem::take(&mut self.temporaries[at])
        }
    }
}

impl<H: Host> Arrays<H> {
    #[inline(always)]
    pub fn get(&mut self, register: Register) -> Option<&mut H::Array> {
        self.held.get_mut(usize::from(register))?.as_mut()
    }

    /// The register's array must be in its variable.
    #[inline]
    pub fn note_access(&mut self, register: Register, variable: Variable, take: impl FnOnce() -> Option<H::Array>) {
        self.accesses += 1;
        if self.accesses > ACCESSES_IN_PLACE
            && let array @ Some(_) = take()
        {
            self.held.resize_with(self.held.len().max(usize::from(register) + 1), || None);
            self.held[usize::from(register)] = array;
            self.taken.push((register, variable));
        }
    }

    /// Makes sure that one register's array is in its variable.
    #[inline(always)]
    pub fn release(&mut self, host: &H, frame: &H::Frame, register: Register) {
        if self.get(register).is_some() {
            self.put_back(host, frame);
        }
    }

    #[inline(always)]
    pub fn put_back(&mut self, host: &H, frame: &H::Frame) {
        self.accesses = 0;
        if !self.taken.is_empty() {
            self.put_each_back(host, frame);
        }
    }

    #[inline(never)]
    fn put_each_back(&mut self, host: &H, frame: &H::Frame) {
        for (register, variable) in self.taken.drain(..) {
            host.put_back(frame, variable, self.held[usize::from(register)].take().expect("it was taken"));
        }
    }
}
