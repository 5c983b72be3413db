//! What the other crates rely on.

use std::path::Path;

use lectern_host::monitor::{self, Interrupt, Warned};
use lectern_host::{Error, ErrorKind, Result, files, interrupt, memory, parallel};

fn raised() -> Interrupt {
    let interrupt = Interrupt::default();
    interrupt.raise();
    interrupt
}

#[test]
fn a_result_costs_one_pointer() {
    assert_eq!(size_of::<Result<()>>(), size_of::<usize>());
}

#[test]
fn a_callers_error_survives_context_cloning_and_another_thread() {
    let error = Error::carrying("the kernel failed", 7u8).hint("mend it").context("fold 2");
    let copy = error.clone();
    let copy: Box<dyn std::error::Error + Send + Sync> = std::thread::spawn(|| copy.into()).join().unwrap();
    assert_eq!(copy.to_string(), "fold 2: the kernel failed; mend it");
    assert_eq!(copy.downcast_ref::<Error>().unwrap().carried(), Some(&7u8));
    assert_eq!((error.kind(), error.carried::<i32>()), (ErrorKind::Caller, None));
}

#[test]
fn one_interrupt_stops_every_kind_of_work() {
    raised().watch(|| {
        let outcomes = [
            interrupt::check(),
            monitor::interrupt().check(),
            monitor::progress("a task", 1, 2),
            monitor::as_one_job("a job", |report| report(1, 2)),
            parallel::try_for_each(usize::MAX, 0..4, |_| panic!("a task ran")),
            files::read_all(&mut &b"data"[..]).map(drop),
        ];
        for outcome in outcomes {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Interrupted);
        }
        assert_eq!(interrupt::until_raised(0..4).count(), 0);
    });
    assert_eq!(interrupt::until_raised(0..4).count(), 4);
}

#[test]
fn the_outer_interrupt_returns_after_a_panic() {
    raised().watch(|| {
        assert!(!Interrupt::default().watch(interrupt::is_raised));
        std::panic::catch_unwind(|| Interrupt::default().watch(|| panic!("on purpose"))).unwrap_err();
        assert!(interrupt::is_raised());
    });
}

#[test]
fn warnings_that_differ_only_in_numbers_are_given_once_for_each_place() {
    let messages = ["alpha is 0.5", "alpha is 1e-3", "gamma is 2"];
    let ((), given) = monitor::with_warnings(|| monitor::warning_once(|| messages.into_iter().for_each(monitor::warn)));
    assert_eq!(given, ["alpha is 0.5", "gamma is 2"]);

    let warned = Warned::default();
    assert_eq!([0, 0, 1].map(|place| warned.is_first(place, "alpha is 1")), [true, false, true]);
    warned.clear();
    assert!(warned.is_first(0, "alpha is 1"));
}

#[test]
fn a_file_error_names_the_file_and_keeps_its_kind() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("absent/a.csv");
    let error = files::write(&path, b"1").unwrap_err();
    assert!(error.message().starts_with(&format!("cannot write {}: No such file", path.display())), "{error}");
    assert_eq!([error.kind(), files::open(&path).err().unwrap().kind()], [ErrorKind::File; 2]);

    let too_large = memory::with_capacity::<u8>(usize::MAX, "a column").unwrap_err();
    assert_eq!(files::in_file(Path::new("a.csv"), too_large).kind(), ErrorKind::OutOfMemory);
}
