//! The state of one interpreter, as running code sees it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::Duration;

use lectern_host::clock::Instant;
use lectern_host::monitor::{self, Interrupt, Monitor, Warned};
use lectern_host::{files, memory, stack};
use lectern_math::random::Random;

use crate::builtins::charts::Charts;
use crate::builtins::exercises::Tally;
use crate::examination::Proctor;
use crate::runtime::Runtime;
use crate::{Diagnostic, Error, Location, Output, Result};

/// Room for the deepest recursion that is allowed. On a thread with less, each cell maps a stack of its own.
pub const STACK_SIZE: usize = stack::SIZE;
/// Large and odd, so that the seeds of neighbouring runs do not meet.
const SEED_STRIDE: u32 = 0x9E37_79B9;
const PROGRESS_AFTER: Duration = Duration::from_secs(1);
const PROGRESS_EVERY: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Values come with HTML as well as text.
    pub html: bool,
    pub seed: Option<Seed>,
    /// Goes before the extension of each file that the script writes, to keep parallel runs apart.
    pub file_suffix: String,
    /// Stops the running cell. Interpreters may share one.
    pub interrupt: Interrupt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seed {
    /// Holds until the script calls `seed`.
    Starting(u32),
    /// Also takes the place of the script's first seed. Its other seeds are replaced too, and stay distinct.
    Forced(u32),
}

impl Seed {
    fn number(self) -> u32 {
        let (Self::Starting(seed) | Self::Forced(seed)) = self;
        seed
    }
}

pub(crate) struct Session {
    pub settings: Settings,
    pub runtime: Runtime,
    pub random: RefCell<Random>,
    /// Where `random` began, unless that was unpredictable.
    pub last_seed: Cell<Option<u32>>,
    pub charts: RefCell<Charts>,
    pub tally: RefCell<Tally>,
    pub proctor: RefCell<Option<Proctor>>,
    pub files_read: RefCell<BTreeSet<PathBuf>>,
    /// The order in which the script first used each of its seeds.
    own_seeds: RefCell<HashMap<Option<u32>, u32>>,
    sink: RefCell<Box<dyn FnMut(Output)>>,
    /// The running built-in has warned, reported progress or checked a value.
    has_news: Cell<bool>,
    warnings: RefCell<Vec<String>>,
    warned: Warned,
    task: RefCell<Option<Task>>,
}

struct Task {
    name: String,
    total: usize,
    /// The depth of script calls at which it began.
    depth: usize,
    due: Instant,
    is_shown: bool,
}

thread_local! {
    static CURRENT: RefCell<Weak<Session>> = const { RefCell::new(Weak::new()) };
}

impl Session {
    pub fn new(settings: Settings, sink: Box<dyn FnMut(Output)>) -> Rc<Self> {
        Rc::new_cyclic(|session| Self {
            runtime: Runtime::new(session.clone()),
            random: RefCell::new(first_generator(settings.seed)),
            last_seed: Cell::new(settings.seed.map(Seed::number)),
            settings,
            tally: RefCell::default(),
            proctor: RefCell::default(),
            charts: RefCell::default(),
            files_read: RefCell::default(),
            own_seeds: RefCell::default(),
            sink: RefCell::new(sink),
            has_news: Cell::new(false),
            warnings: RefCell::default(),
            warned: Warned::default(),
            task: RefCell::default(),
        })
    }

    /// The session whose cell is running on this thread.
    pub fn current() -> Result<Rc<Self>> {
        CURRENT
            .with_borrow(Weak::upgrade)
            .ok_or_else(|| Error::new("a script's function can be called only while a cell runs"))
    }

    /// Runs `work`, which must not panic, as the current session and on a stack of known size.
    pub fn enter<T>(self: &Rc<Self>, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(Rc::downgrade(self));
        memory::forgive();
        let result = stack::with_room(|| {
            self.runtime.measure_stack();
            monitor::with_monitor(self.clone(), work)
        });
        CURRENT.set(outer);
        memory::release_kept();
        self.warned.clear();
        result
    }

    pub fn reset(&self) {
        self.runtime.clear();
        self.random.replace(first_generator(self.settings.seed));
        self.last_seed.set(self.settings.seed.map(Seed::number));
        self.own_seeds.take();
        self.charts.take();
    }

    pub fn emit(&self, output: Output) {
        self.settings.interrupt.watch(|| self.sink.borrow_mut()(output));
    }

    /// What the script's `seed(n)` does. Without `n`, the numbers are unpredictable.
    pub fn seed(&self, seed: Option<u32>) {
        let seed = match self.settings.seed {
            Some(Seed::Forced(forced)) => {
                // Training and validation data drawn from two seeds must not become the same data.
                let mut seen = self.own_seeds.borrow_mut();
                let next = seen.len() as u32;
                Some(forced.wrapping_add(seen.entry(seed).or_insert(next).wrapping_mul(SEED_STRIDE)))
            }
            _ => seed,
        };
        self.watch_draws();
        self.last_seed.set(seed);
        self.random.replace(first_generator(seed.map(Seed::Starting)));
    }

    /// Where to write the file that the script calls `path`.
    pub fn output_path(&self, path: &str) -> PathBuf {
        let path = Path::new(path);
        let Some(stem) = path.file_stem().filter(|_| !self.settings.file_suffix.is_empty()) else {
            return path.to_owned();
        };
        let extension = path.extension().map(|extension| format!(".{}", extension.display())).unwrap_or_default();
        path.with_file_name(format!("{}{}{extension}", stem.display(), self.settings.file_suffix))
    }

    /// Where to read the file that the script calls `path`: this run's own copy, if it has written one.
    pub fn input_path(&self, path: impl AsRef<Path>) -> PathBuf {
        let own = path.as_ref().to_str().map(|path| self.output_path(path)).filter(|own| files::exists(own));
        let path = own.unwrap_or_else(|| path.as_ref().to_owned());
        self.files_read.borrow_mut().insert(path.clone());
        path
    }

    /// After a built-in returns, shows its warnings at `location` and closes its progress bar.
    #[inline]
    pub fn report(&self, location: impl FnOnce() -> Option<Location>) {
        if self.has_news.get() {
            self.report_news(location());
        }
    }

    /// Has the running check's place noted when it returns.
    pub fn ask_for_location(&self) {
        self.has_news.set(true);
    }

    fn report_news(&self, location: Option<Location>) {
        self.tally.borrow_mut().locate(location.as_ref());
        let ended = self.task.borrow_mut().take_if(|task| task.depth >= self.runtime.depth());
        if let Some(task) = ended.filter(|task| task.is_shown) {
            self.emit(Output::Progress { task: task.name, done: task.total, total: task.total });
        }
        self.has_news.set(self.task.borrow().is_some());
        for warning in self.warnings.take() {
            // A call in a loop warns once, though its figures may change.
            if self.warned.is_first(location.as_ref().map_or(0, |at| at.span.start), &warning) {
                let location = location.clone();
                self.emit(Output::Warning(Diagnostic {
                    message: warning,
                    location,
                    is_warning: true,
                    ..Diagnostic::default()
                }));
            }
        }
    }
}

fn first_generator(seed: Option<Seed>) -> Random {
    seed.map_or_else(Random::from_entropy, |seed| Random::new(seed.number()))
}

impl Monitor for Session {
    fn warn(&self, message: &str) {
        self.has_news.set(true);
        self.warnings.borrow_mut().push(message.to_owned());
    }

    /// Only the outermost task is shown.
    fn progress(&self, name: &str, done: usize, total: usize) {
        self.has_news.set(true);
        let (now, depth) = (Instant::now(), self.runtime.depth());
        let mut slot = self.task.borrow_mut();
        let task = slot.get_or_insert_with(|| Task {
            name: name.to_owned(),
            total,
            depth,
            due: now + PROGRESS_AFTER,
            is_shown: false,
        });
        if task.name != name || task.depth != depth {
            return;
        }
        let is_over = done >= total;
        if if is_over { task.is_shown } else { now >= task.due } {
            (task.total, task.due, task.is_shown) = (total, now + PROGRESS_EVERY, true);
            self.emit(Output::Progress { task: name.to_owned(), done: done.min(total), total });
        }
        slot.take_if(|_| is_over);
    }

    fn interrupt(&self) -> Interrupt {
        self.settings.interrupt.clone()
    }
}
