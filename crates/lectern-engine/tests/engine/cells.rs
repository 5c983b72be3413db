//! What lasts from one cell to the next.

use std::fs;

use lectern_engine::{Interpreter, Outcome, Output, Seed, Settings, Source};
use lectern_syntax::Span;

use crate::Bench;

#[test]
fn a_semicolon_hides_the_value() {
    let bench = Bench::new();
    let shown = ["1 + 1", "1 + 1;", "let x = 1", "x = 2", "if x > 1 { 3 }", "x // note", "fn f() { 1 }", "()"];
    assert_eq!(shown.map(|code| bench.run(code)), ["2", "", "", "", "3", "2", "", ""]);
}

#[test]
fn what_ran_before_an_error_stays() {
    let bench = Bench::new();
    bench.run("let a = 1; let b = 2;");
    bench.error("a = 5; let c = 3; let b = missing; let d = 4;");
    bench.error("a = 6; (");
    assert_eq!(bench.run("[a, b, c, is_def_var(\"d\")]"), "[5, 2, 3, false]");
}

#[test]
fn functions_and_closures_see_a_redefinition() {
    let bench = Bench::new();
    bench.run("fn base() { 1 } fn more() { base() + k } let k = 10; let later = || base();");
    bench.run("fn base() { 2 } let k = 20;");
    assert_eq!(bench.run("[more(), later()]"), "[22, 2]");
    bench.run("let base = || 3;");
    assert_eq!(bench.run("base()"), "3");
    bench.run("fn base() { 4 }");
    assert_eq!(bench.run("base()"), "4");
}

#[test]
fn an_error_in_an_earlier_cell_names_that_cell() {
    let bench = Bench::new();
    bench.interpreter.run("first", "\n\nfn f(x) { x[9] }");
    let error = bench.attempt("f([1])").unwrap_err();
    assert!(error.to_string().starts_with("first:3:"));
    assert_eq!(error.calls.iter().map(|call| &*call.source.name).collect::<Vec<_>>(), ["cell"]);
}

#[test]
fn a_cell_that_is_run_again_frees_the_old_one() {
    let bench = Bench::new();
    let code = "fn f(x) { [x].map(|v| v + n) } let n = 1; let g = || f(n); g()";
    let first = Source::new("first", code);
    bench.interpreter.run_cell(&first, Span::of(code));
    bench.run(code);
    assert_eq!(std::sync::Arc::strong_count(&first), 1);
    bench.interpreter.run_cell(&first, Span::of(code));
    drop(bench);
    assert_eq!(std::sync::Arc::strong_count(&first), 1);
}

#[test]
fn an_interrupt_stops_any_loop_and_keeps_the_variables() {
    let loops = ["loop { }", "for i in 0..1 << 60 { }", "while true { }", "do { continue; } while true;", "sleep(1e9)"];
    for code in loops.into_iter().chain([
        "loop { try { loop { } } catch { } }",
        "loop { { continue; } }",
        "for i in 0..=1 << 60 { if i < 0 { break; } }",
    ]) {
        let settings = Settings::default();
        let interrupt = settings.interrupt.clone();
        let bench = Bench::with(settings);
        bench.run("let kept = 1;");
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(20));
                interrupt.raise();
            });
            bench.interpreter.run("cell", code)
        });
        interrupt.clear();
        assert_eq!((outcome, bench.json("kept")), (Outcome::Interrupted, 1.into()), "{code}");
    }
}

#[test]
fn a_panic_is_an_error_and_keeps_the_variables() {
    let interpreter = Interpreter::new(Settings::default(), |output| assert!(!matches!(output, Output::Text(_))));
    assert_eq!(interpreter.run("cell", "let kept = 1; fn f() { print(1) } f()"), Outcome::Failed);
    assert_eq!(interpreter.evaluate("kept").unwrap().as_int(), Ok(1));
}

#[test]
fn a_warning_in_a_loop_is_given_once() {
    let bench = Bench::new();
    let code = "for i in 1..5 { lstsq([[1, 1], [2, 2], [i, i]], [1, 2, 3]); }";
    assert_eq!([(); 2].map(|()| bench.run(code).matches("warning").count()), [1, 1]);
}

#[test]
fn a_forced_seed_replaces_the_scripts_seeds_and_keeps_them_apart() {
    let forced = Bench::with(Settings { seed: Some(Seed::Forced(7)), ..Settings::default() });
    let draws = forced.json("[1, 2, 1].map(|s| { seed(s); rand() })");
    assert_eq!(draws[0], Bench::new().json("seed(7); rand()"));
    assert!(draws[0] != draws[1] && draws[0] == draws[2]);
}

#[test]
fn imports() {
    let (folder, bench) = (tempfile::tempdir().unwrap(), Bench::new());
    let write = |name: &str, text: &str| fs::write(folder.path().join(name), text).unwrap();
    let run = |code: &str| {
        bench.interpreter.run_cell(&Source::at(&folder.path().join("main.rhai"), code), Span::of(code));
        bench.attempt("").map_err(|error| error.to_string()).unwrap_or_else(|error| error)
    };
    fs::create_dir(folder.path().join("lib")).unwrap();
    write("lib/inner.rhai", "\u{feff}export const HALF = 1 / 2;");
    write(
        "lib/tools.rhai",
        "import \"inner\" as inner; print(\"loaded\"); let scale = 2; export scale as SCALE;
         private fn secret() { 1 } fn f(x, by) { -x**2 * scale * inner::HALF + by + secret() }",
    );
    assert_eq!(run("import \"lib/tools\" as t; let scale = 100; t::f(3, by = 1)"), "loaded\n-7.0");
    assert_eq!(
        run("fn g() { import \"lib/tools.rhai\" as u; u::SCALE } [g(), t::inner::HALF, [5, 6, 7][t::SCALE]]"),
        "[2, 0.5, 7]"
    );
    assert!(run("t::secret()").contains("private") && run("t::scale").contains("export"));

    write("lib/inner.rhai", "export const HALF = 1;");
    assert_eq!(run("import \"lib/tools\" as t; t::f(3, 1)"), "loaded\n-16");
    write("lib/inner.rhai", "\nimport \"tools\" as tools;");
    assert!(run("import \"lib/tools\" as t;").contains("inner.rhai:2: "));
    assert!(run("import \"lib/tools\" as t;").contains("in a circle"));
    assert_eq!(run("t::SCALE"), "2");
}
