//! Decides what is hot, and does what compiled code stops for.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_syntax::node::{Jump, Loop, Routine};

use crate::code::{Action, Code, Compiled, Exit, Pause, Point};
use crate::execute::{Stop, execute, start_count};
use crate::host::Host;
use crate::instruction::{Address, Kind, Opcode};
use crate::plan::{Plan, Region, Register};
use crate::run::Run;
use crate::specialise::specialise;

/// Only `eval` in a loop makes more, and it runs none of them for long.
const REGIONS: usize = 10_000;
const SPARE_RUNS: usize = 16;

/// The compiled code of one interpreter. It holds while the host's [`Host::meaning`] and [`Host::may_change`] do.
pub struct Machine<H: Host> {
    code: RefCell<Code<H>>,
    /// How many rounds or calls the interpreter runs first.
    threshold: u32,
    spare: RefCell<Vec<State<H>>>,
}

/// A run, with room for the kinds of its registers. It is boxed because it moves at every entry.
type State<H> = Box<(Run<H>, Vec<Kind>)>;

type Outcome<H> = Result<(Jump, <H as Host>::Value), <H as Host>::Error>;

impl<H: Host> Machine<H> {
    pub fn new(threshold: u32) -> Self {
        Self { code: RefCell::default(), threshold, spare: RefCell::default() }
    }

    /// Runs the rest of a loop, from the start of a round's body, if it is hot. It ends in a `break` or a `return`.
    pub fn finish_loop(&self, host: &H, frame: &H::Frame, looped: &Rc<Loop>) -> Option<Outcome<H>> {
        let compiled = self.hot(host, frame, || Region::Loop(looped.clone()), Rc::as_ptr(looped).addr())?;
        Some(self.enter(host, frame, compiled))
    }

    /// Runs a routine whose parameters are set, if it is hot.
    pub fn call(&self, host: &H, frame: &H::Frame, routine: &Rc<Routine>) -> Option<Result<H::Value, H::Error>> {
        let compiled = self.hot(host, frame, || Region::Routine(routine.clone()), Rc::as_ptr(routine).addr())?;
        Some(self.enter(host, frame, compiled).map(|(_, value)| value))
    }

    fn hot(
        &self,
        host: &H,
        frame: &H::Frame,
        region: impl FnOnce() -> Region,
        address: usize,
    ) -> Option<Rc<Compiled<H>>> {
        let mut code = self.code.borrow_mut();
        if code.regions.len() >= REGIONS && !code.regions.contains_key(&address) {
            return None;
        }
        code.visit(host, frame, region, address, self.threshold)
    }

    fn enter(&self, host: &H, frame: &H::Frame, compiled: Rc<Compiled<H>>) -> Outcome<H> {
        let spare = self.spare.borrow_mut().pop();
        let mut state = spare.unwrap_or_default();
        let (run, kinds) = &mut *state;
        let mut running = Running { code: &self.code, host, frame: frame.clone(), run, kinds };
        let entry = compiled.entry.get().unwrap_or_else(|| {
            let kinds = vec![Kind::Unset; compiled.plan.registers.len()];
            running.specialise(Point { compiled: compiled.clone(), step: 0, kinds })
        });
        compiled.entry.set(Some(entry));
        let outcome = running.run(entry);
        let mut spare = self.spare.borrow_mut();
        if outcome.is_ok() && spare.len() < SPARE_RUNS {
            spare.push(state);
        }
        outcome
    }
}

struct Running<'a, H: Host> {
    code: &'a RefCell<Code<H>>,
    host: &'a H,
    frame: H::Frame,
    run: &'a mut Run<H>,
    /// The kinds of the registers after a pause.
    kinds: &'a mut Vec<Kind>,
}

impl<H: Host> Running<'_, H> {
    fn run(&mut self, mut at: Address) -> Outcome<H> {
        loop {
            let stop = execute(&self.code.borrow(), self.host, self.run, &mut self.frame, at);
            self.run.arrays.put_back(self.host, &self.frame);
            at = match stop {
                Stop::Done(value, is_return) => return Ok((if is_return { Jump::Return } else { Jump::Break }, value)),
                Stop::Returned(value, site, has_written) => self.returned(value, site, has_written),
                Stop::Exit(address) => {
                    let exit = self.code.borrow().exit(address);
                    match &*exit {
                        Exit::Stub(point, from) => self.fill(point, *from),
                        Exit::Pause(pause) => self.pause(pause).map_err(|error| self.unwind(pause, error))?,
                    }
                }
            };
        }
    }

    fn specialise(&mut self, point: Point<H>) -> Address {
        specialise(&mut self.code.borrow_mut(), self.host, &self.frame, point, &self.run.registers[self.run.base..])
    }

    /// Writes the code of a stub, in the place of the jump to it if that is the last instruction.
    fn fill(&mut self, point: &Point<H>, from: usize) -> Address {
        let mut code = self.code.borrow_mut();
        let is_last = from + 1 == code.instructions.len() && point.version().is_none();
        let is_replaced = is_last && code.instructions.pop_if(|last| last.opcode == Opcode::Jump).is_some();
        drop(code);
        let address = self.specialise(point.at(point.step));
        if !is_replaced {
            self.code.borrow_mut().instructions[from].target = address;
        }
        address
    }

    fn spill(&mut self, plan: &Plan<H>, registers: &[(Register, Kind)]) {
        for &(register, kind) in registers {
            let scalar = kind.scalar(self.run.registers[self.run.base + usize::from(register)]);
            match plan.variable(register) {
                Some(variable) => self.host.store_scalar(&self.frame, variable, scalar),
                None => self.run.temporaries(plan.registers.len())[usize::from(register)] = H::value(scalar),
            }
        }
    }

    fn pause(&mut self, pause: &Pause<H>) -> Result<Address, H::Error> {
        let (host, plan, mut step) = (self.host, &pause.after.compiled.plan, pause.after.step);
        self.spill(plan, &pause.spills);
        self.kinds.clone_from(&pause.after.kinds);
        let (writes, mut result) = (host.writes(), None);
        match &pause.action {
            Action::Load | Action::Returned(_) => {}
            Action::Poll(span) => host.poll(&self.frame, *span)?,
            Action::Evaluate(node, escapes) => {
                match host.evaluate(&self.frame, node, self.run.temporaries(plan.registers.len())) {
                    Ok(ref mut value) => {
                        return Ok(self.resume(pause, step, host.writes() != writes, pause.to.map(|to| (to, value))));
                    }
                    Err(error) => {
                        let Some((to, labels)) = escapes else { return Err(error) };
                        let (jump, value) = H::jump(error)?;
                        step = plan.labels
                            [labels[[Jump::Break, Jump::Continue].iter().take_while(|other| **other != jump).count()]];
                        result = Some((*to, value));
                    }
                }
            }
            Action::Start { looped, items, walk } => {
                let items = items.map(|items| self.run.take(items, Kind::Boxed));
                let count = host.start(&self.frame, looped, items)?;
                count.inspect(|count| {
                    start_count(&mut self.run.registers[self.run.base + usize::from(*walk)..], *count)
                });
                self.kinds[usize::from(*walk)] = if count.is_some() { Kind::Int } else { Kind::Boxed };
            }
            Action::Next { looped, body } => {
                if let Some(item) = host.next(&self.frame, looped)? {
                    (step, result) = (plan.labels[*body], pause.to.map(|to| (to, item)));
                }
            }
            Action::End(looped) => host.end(&self.frame, looped),
        }
        Ok(self.resume(pause, step, host.writes() != writes, result.as_mut().map(|(to, value)| (*to, value))))
    }

    fn returned(&mut self, mut value: H::Value, site: u32, has_written: bool) -> Address {
        let exit = self.exit_of(site);
        let Exit::Pause(pause) = &*exit else { unreachable!("a call returns to a pause") };
        let kind = H::scalar(&value).map(|scalar| Kind::of(scalar).0).filter(|_| !has_written);
        self.kinds.clone_from(&pause.after.kinds);
        let address = self.resume(pause, pause.after.step, has_written, pause.to.map(|to| (to, &mut value)));
        kind.inspect(|&kind| self.code.borrow().calls[site as usize].returns[kind as usize].set(Some(address)));
        address
    }

    fn exit_of(&self, site: u32) -> Rc<Exit<H>> {
        let code = self.code.borrow();
        code.exit(code.calls[site as usize].returned)
    }

    /// Takes in what a pause has changed, and finds the code for that. The result is lent, since moving it here
    /// would cost as much as the rest.
    fn resume(
        &mut self,
        pause: &Pause<H>,
        step: usize,
        has_written: bool,
        result: Option<(Register, &mut H::Value)>,
    ) -> Address {
        let plan = &pause.after.compiled.plan;
        pause.reloads.iter().for_each(|&register| self.load(plan, register));
        if has_written {
            // Those that the pause left unsaved were out of every function's reach.
            let may_differ = |register| {
                pause.after.kinds[usize::from(register)] != Kind::Unset
                    && pause.unsaved.iter().all(|unsaved| unsaved.0 != register)
            };
            plan.bindings()
                .filter(|(register, binding)| binding.is_shared && may_differ(*register))
                .for_each(|(register, _)| self.load(plan, register));
        }
        if let Some((register, value)) = result {
            let scalar = H::scalar(value);
            match (scalar, plan.variable(register)) {
                (Some(_), _) => {}
                (None, Some(variable)) => self.host.store(&self.frame, variable, std::mem::take(value)),
                (None, None) => {
                    self.run.temporaries(plan.registers.len())[usize::from(register)] = std::mem::take(value)
                }
            }
            self.set(register, scalar);
        }
        let known = pause
            .outcomes
            .borrow()
            .iter()
            .find(|known| known.0 == step && *known.1.0 == **self.kinds)
            .map(|known| known.1.1);
        known.unwrap_or_else(|| {
            let address =
                self.specialise(Point { compiled: pause.after.compiled.clone(), step, kinds: self.kinds.clone() });
            let mut outcomes = pause.outcomes.borrow_mut();
            // Only variables that change kind at random fill it, and each then costs one search of the versions.
            if outcomes.len() < 64 {
                outcomes.push((step, (self.kinds.as_slice().into(), address)));
            }
            address
        })
    }

    #[inline]
    fn load(&mut self, plan: &Plan<H>, register: Register) {
        self.set(register, self.host.load(&self.frame, plan.variable(register).expect("it is a variable's")));
    }

    #[inline]
    fn set(&mut self, register: Register, scalar: Option<crate::Scalar>) {
        let (kind, bits) = scalar.map_or((Kind::Boxed, 0), Kind::of);
        self.kinds[usize::from(register)] = kind;
        self.run.registers[self.run.base + usize::from(register)] = bits;
    }

    /// Leaves every call, with the variables as the interpreter would have left them.
    #[cold]
    fn unwind(&mut self, pause: &Pause<H>, mut error: H::Error) -> H::Error {
        self.spill(&pause.after.compiled.plan, &pause.unsaved);
        while let Some(site) = self.run.sites.pop() {
            self.run.pop_frame(self.host, &mut self.frame);
            self.run.base -= self.code.borrow().calls[site as usize].window;
            let exit = self.exit_of(site);
            let Exit::Pause(pause @ Pause { action: Action::Returned(node), .. }) = &*exit else {
                unreachable!("it is a call's")
            };
            error = self.host.in_call(&self.frame, node, error);
            self.spill(&pause.after.compiled.plan, &pause.unsaved);
        }
        error
    }
}
