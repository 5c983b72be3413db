//! A script's error on its way through a library that called the script.

use lectern_engine::value::FromValue;
use lectern_engine::{Error, Interpreter, Outcome, Settings};
use lectern_host::ErrorKind;

fn interpreter() -> Interpreter {
    Interpreter::new(Settings::default(), |_| {})
}

/// Each calls the closure `f`, through a different depth of the models library.
const CALLERS: [&str; 3] = [
    "KernelRidge(kernel = f).fit([1, 2, 3, 4], [1, 2, 3, 4])",
    "cross_val_score(make_pipeline(StandardScaler(), KernelRidge(kernel = f)), [1, 2, 3, 4], [1, 2, 3, 4], cv = 2)",
    "GridSearchCV(KernelRidge(kernel = f), #{alpha: [1, 2]}, cv = 2).fit([1, 2, 3, 4], [1, 2, 3, 4])",
];

#[test]
fn a_thrown_value_is_caught_whole() {
    for caller in CALLERS {
        let code = format!(
            "let f = |A, B| {{ throw #{{code: 7}}; }}; let got = 0; try {{ {caller}; }} catch (e) {{ got = e.code; }} got"
        );
        assert_eq!(i64::from_value(interpreter().evaluate(&code).unwrap()).unwrap(), 7, "{caller}");
    }
}

#[test]
fn an_error_keeps_its_place_in_the_closure() {
    for caller in CALLERS {
        let error = interpreter().evaluate(&format!("let f = |A, B| A[99, 0];\n{caller}")).unwrap_err();
        assert_eq!(error.location.as_ref().unwrap().line(), 1, "{error}");
        assert!(error.message.contains("99"), "{error}");
    }
}

#[test]
fn exit_ends_the_script() {
    for caller in CALLERS {
        assert_eq!(interpreter().run("cell", &format!("let f = |A, B| exit();\n{caller}")), Outcome::Exited);
    }
}

#[test]
fn on_another_thread_the_message_and_the_hint_remain() {
    let carried = Error::new("it failed").hint("mend it").into_host();
    assert_eq!(carried.kind(), ErrorKind::Caller);
    let seen = std::thread::spawn(|| Error::from(carried).diagnostic()).join().unwrap();
    assert_eq!((seen.message.as_str(), seen.hint.as_deref()), ("it failed", Some("mend it")));
}
