//! Runs a teacher's cells and a student's in turn, so that the student's reach the teacher's only through their answers.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use lectern_math::random::Random;
use lectern_syntax::ast::{Statement, StatementKind};
use lectern_syntax::{Span, module_key};

pub use crate::runtime::Handles;
use crate::runtime::{Guest, Snapshot};
use crate::session::Session;
use crate::{Checked, Interpreter, Outcome, Output, Seed, Settings, Source};

pub type Names = BTreeSet<String>;

/// A place in a seed's random numbers, as `resume_seed` takes it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RandomPlace {
    pub seed: u32,
    pub drawn: u64,
    pub spare: Option<f64>,
}

/// What a student's cell may do with the teacher's names. It sees no others, and the rest of what it defines is its own.
#[derive(Clone, Debug, Default)]
pub struct Access {
    /// What it defines under these names is what the teacher's cells use.
    pub answers: Names,
    /// It reads these, and what it does to them ends with the cell.
    pub given: Names,
    /// It reads these unless the student has used the name for something else.
    pub shared: Names,
    /// Likewise, but only as they are when the cell starts.
    pub copied: Names,
    /// The models and objects that it may change. It gets copies of the rest.
    pub lent: Names,
    /// It has its own copies of these, which keep its changes for the student's later cells.
    pub kept: Names,
}

/// What one of the teacher's cells did.
pub struct Conduct {
    pub outcome: Outcome,
    pub checks: Vec<Checked>,
    /// The names that meant something new at one of its checks, or at its end.
    pub changed: Names,
    /// It drew random numbers before any seed of its own.
    pub has_drawn: bool,
}

/// Watches the running cell of an examination.
#[derive(Default)]
pub(crate) struct Proctor {
    before: Option<Snapshot>,
    changed: Names,
    /// The generator as the cell found it, until the cell seeds.
    inherited: Option<Random>,
    has_drawn: bool,
}

impl Session {
    /// Notes which names have changed, and says whether this is an examination.
    pub(crate) fn watch_given(&self) -> bool {
        let mut proctor = self.proctor.borrow_mut();
        if let Some(Proctor { before: Some(before), changed, .. }) = &mut *proctor {
            before.add_changed(changed);
        }
        proctor.is_some()
    }

    pub(crate) fn watch_draws(&self) {
        if let Some(proctor) = &mut *self.proctor.borrow_mut() {
            proctor.has_drawn |= proctor.inherited.take().is_some_and(|inherited| inherited != *self.random.borrow());
        }
    }
}

pub struct Examination {
    student: Guest,
    interpreter: Interpreter,
    /// The teacher's names that the student has used for something else.
    taken: RefCell<Names>,
    kept: RefCell<Names>,
    /// The last place that was found or gone to, since walking to one takes as long as drawing did.
    known: RefCell<(RandomPlace, Random)>,
}

impl Examination {
    /// Random numbers start from the seed 0.
    pub fn new(settings: Settings, sink: impl FnMut(Output) + 'static) -> Self {
        Self {
            student: Guest::new(),
            interpreter: Interpreter::new(Settings { seed: Some(Seed::Starting(0)), ..settings }, sink),
            taken: RefCell::default(),
            kept: RefCell::default(),
            known: RefCell::new((RandomPlace::default(), Random::new(0))),
        }
    }

    /// Whether a figure outlasts the next cell.
    pub fn keep_figure(&self, keep: bool) {
        self.interpreter.keep_figure(keep);
    }

    /// `None` after a `seed()` with no number.
    pub fn random_place(&self) -> Option<RandomPlace> {
        let session = self.interpreter.session();
        let (seed, random, mut known) = (session.last_seed.get()?, session.random.borrow(), self.known.borrow_mut());
        if known.1 != *random {
            let (drawn, spare) = random.position(seed);
            *known = (RandomPlace { seed, drawn, spare }, random.clone());
        }
        Some(known.0)
    }

    pub fn resume(&self, place: RandomPlace) {
        let (session, mut known) = (self.interpreter.session(), self.known.borrow_mut());
        if known.0.seed != place.seed || known.0.drawn > place.drawn {
            *known = (RandomPlace { seed: place.seed, ..RandomPlace::default() }, Random::new(place.seed));
        }
        let ahead = place.drawn - known.0.drawn;
        known.1.skip(ahead, place.spare).expect("no interrupt is watched between cells");
        known.0 = place;
        session.last_seed.set(Some(place.seed));
        session.random.replace(known.1.clone());
    }

    /// Notes the state of the models and objects under some of the teacher's names.
    pub fn handles(&self, is_watched: &dyn Fn(&String) -> bool) -> Handles {
        Handles::of(self.interpreter.session(), is_watched)
    }

    pub fn run_teachers(&self, source: &Arc<Source>, span: Span) -> Conduct {
        let session = self.interpreter.session();
        let (before, inherited) = (Some(Snapshot::of(session)), Some(session.random.borrow().clone()));
        session.proctor.replace(Some(Proctor { before, inherited, ..Proctor::default() }));
        let outcome = self.interpreter.run_cell(source, span);
        session.watch_given();
        session.watch_draws();
        let Proctor { changed, has_drawn, .. } = session.proctor.take().unwrap_or_default();
        Conduct { outcome, checks: session.tally.take().checks, changed, has_drawn }
    }

    /// Puts what a teacher's cell has made of these names in the student's kept copies.
    pub fn refresh(&self, names: &Names) {
        let session = self.interpreter.session();
        for name in self.kept.borrow().intersection(names) {
            session.enter(|| self.student.refresh(session, name));
        }
    }

    pub fn run_students(&self, source: &Arc<Source>, access: &Access) -> Outcome {
        let session = self.interpreter.session();
        let before = Snapshot::of(session);
        session.proctor.replace(Some(Proctor::default()));
        let outcome = self.interpreter.run_as_cell(|| {
            self.admit(&declared_names(&source.text), access);
            self.student.run_cell(session, source)
        });
        session.proctor.take();
        before.restore(&access.answers);
        outcome
    }

    fn admit(&self, declared: &Names, Access { answers, given, shared, copied, lent, kept }: &Access) {
        let (session, mut taken) = (self.interpreter.session(), self.taken.borrow_mut());
        taken.retain(|name| !answers.contains(name) && !given.contains(name));
        let was_kept = self.kept.replace(kept.clone());
        was_kept.intersection(answers).for_each(|name| self.student.hand_over(session, name));
        kept.difference(&was_kept).for_each(|name| self.student.copy(session, name));
        answers.iter().for_each(|name| self.student.share(session, name));
        let is_open = |name: &&String| ![answers, kept, &taken].iter().any(|names| names.contains(*name));
        copied.difference(shared).filter(is_open).for_each(|name| self.student.copy(session, name));
        for name in given.union(shared).filter(is_open) {
            match declared.contains(name) || !lent.contains(name) && Guest::is_handle(session, name) {
                true => self.student.copy(session, name),
                false => self.student.share(session, name),
            }
        }
        taken.extend(declared.difference(answers).cloned());
    }
}

/// Whether the code that is running was called as a function, and so may be a student's.
pub fn is_in_function() -> bool {
    Session::current().is_ok_and(|session| session.runtime.depth() > 0)
}

/// The variables, functions and modules that a cell declares at its top level. There are none if it has a syntax error.
pub fn declared_names(code: &str) -> Names {
    let names = |statement: Statement| match statement.kind {
        StatementKind::Let { pattern, .. } => pattern.names().iter().map(|name| name.text.to_owned()).collect(),
        StatementKind::Function(definition) => vec![definition.name.text.to_owned()],
        StatementKind::Import { alias: Some(alias), .. } => vec![module_key(alias.text)],
        _ => Vec::new(),
    };
    lectern_syntax::parse(code, Span::of(code), &|_| true).unwrap_or_default().into_iter().flat_map(names).collect()
}
