//! Lectern's functions in a stock engine.

use lectern::rhai::packages::Package;
use lectern::rhai::{self, Engine, EvalAltResult, Scope};
use lectern::{Array, LecternPackage};

fn stock() -> (Engine, LecternPackage) {
    let (mut engine, package) = (Engine::new(), LecternPackage::new());
    package.register_into_engine(&mut engine).capture_print(&mut engine);
    (engine, package)
}

/// An error need only hold the text that is expected.
#[track_caller]
fn check(cases: &[(&str, &str)]) {
    let (engine, _) = stock();
    let fault = |(code, expected): &(&str, &str)| {
        let shown = engine.eval::<String>(&format!("to_string({{ {code} }})"));
        let is_right = match (&shown, expected.strip_prefix("error: ")) {
            (Ok(shown), None) => shown == expected,
            (Err(error), Some(part)) => error.to_string().contains(part),
            _ => false,
        };
        (!is_right).then(|| format!("{code}\n  gives {shown:?}\n  and not {expected}"))
    };
    let faults: Vec<_> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn arrays_have_operators_items_and_properties() {
    check(&[
        ("let v = array([1, 2]); -(2 * v + v ** 2 - [1, 1]) / 2", "[-1.  -3.5]"),
        ("let A = array([[2, 0], [1, 1]]); 1 + A.T @ solve(A, [2, 3])", "[5. 3.]"),
        (
            "let v = arange(4); let w = v; v += 1; v[0] = 9; v[v == 2] = 0; `${v} ${w[1..3]} ${v[-1]}`",
            "[9. 0. 3. 4.] [1. 2.] 4.0",
        ),
        (
            "let X = zeros(2, 3); X[1][2] += 5; [X.T[2][1], X.shape, X.shape.len(), X.len, X.sum()]",
            "[5.0, [2, 3], 2, 2, 5.0]",
        ),
        ("let s = 0.0; for row in eye(3) { for x in row { s += x; } } s", "3.0"),
        (
            "let v = arange(3); [2 in v, any(!(v > 0) & (v < 1)), type_of(v), [v]]",
            r#"[true, true, "ndarray", [[0. 1. 2.]]]"#,
        ),
        ("let v = ones(2); let f = || v * 2; sum(f.call()) + sum(v) + v[0] + variance(v)", "7.0"),
        ("ones(2).nothing", "error: has no property `nothing`"),
        ("let v = ones(2); v.shape = [1, 2];", "error: reshape"),
    ]);
}

#[test]
fn a_last_map_holds_the_named_arguments() {
    check(&[
        ("sum([[1, 2], [3, 4]], #{axis: 0})", "[4. 6.]"),
        ("let m = Ridge(#{alpha: 14, fit_intercept: false}); m.fit([1, 2, 3], [2, 4, 6]); m.coef_.round(9)", "[1.]"),
        ("let m = Ridge(); m.alpha = 3.0; m.alpha", "3.0"),
        (
            "let m = GridSearchCV(Ridge(), #{alpha: [0.5, 99.0]}, #{cv: 2}); m.fit(arange(8), arange(8)).best_params_.alpha",
            "0.5",
        ),
        (
            "let t = table([\"a\", \"size\"], [[1], [2]]).rename(#{a: \"b\"}); t.c = t.b + t[\"size\"]; [t.columns.len(), t.shape, t.c]",
            "[3, [1, 3], [3.]]",
        ),
        ("Ridge(#{alpah: 1})", "error: `Ridge` has no argument called `alpah`; did you mean `alpha`?"),
        ("let said = (); try { inv([[1, 2, 3]]); } catch (e) { said = type_of(e); } said", "string"),
    ]);
}

#[test]
fn rhai_keeps_its_own_functions() {
    check(&[
        (
            "let a = [3, 1]; a.sort(); a.append([5]); a.push(ones(1)); [a.len(), a[0], 1 / 2, abs(-1), max(1, 2)]",
            "[4, 1, 0, 1, 2]",
        ),
        ("[\"a b\".split(\" \"), [1, 2].map(|x| x + 1), #{a: 1}.len(), log(100.0)]", r#"[["a", "b"], [2, 3], 1, 2.0]"#),
        ("let m = #{}; m.set(\"a\", 1); let s = 0; for i in range(0, 6, 2) { s += i; } m.a + s", "7"),
        ("log(ones(2))", "error: two readings"),
        ("let v = array([2, 1]); v.sort(); v", "error: two readings"),
        ("sort(array([2, 1]), -1)", "[1. 2.]"),
    ]);
}

#[test]
fn every_function_has_a_name_that_rhai_can_call() {
    let names = lectern::engine::help::entries().map(|entry| entry.name.trim_start_matches("stats::").to_owned());
    let mut reserved: Vec<_> = names.filter(|name| !rhai::is_valid_function_name(name)).collect();
    reserved.sort_unstable();
    reserved.dedup();
    assert_eq!(reserved, ["debug", "print", "type_of", "var"]);
}

#[test]
fn a_stock_closure_is_a_kernel_in_a_later_script() {
    let ((mut engine, _), mut scope) = (stock(), Scope::new());
    let make = "fn bell(d) { exp(-(d ** 2)) } let k = 1.0; let own = KernelRidge(#{kernel: |a, b| k * bell(a - b.T)});";
    engine.run_with_scope(&mut scope, make).unwrap();
    let mut predict = |model| {
        let code = format!("{model}.fit([0, 1, 2], [0, 1, 0]).predict([0.5])");
        engine.eval_with_scope::<Array>(&mut scope, &code).unwrap().to_vec().unwrap()[0]
    };
    assert!((predict("own") - predict("KernelRidge(#{kernel: \"rbf\", gamma: 1})")).abs() < 1e-12);

    engine.set_max_operations(1000);
    let endless = engine.run("try { KernelRidge(#{kernel: |a, b| { loop {} }}).fit([0, 1], [0, 1]); } catch {}");
    assert!(matches!(endless.unwrap_err().unwrap_inner(), EvalAltResult::ErrorTooManyOperations(_)));
}

#[test]
fn the_transcript_has_text_warnings_and_figures() {
    let (engine, package) = stock();
    let code =
        "print(ones(2)); for i in 0..3 { Lasso(#{alpha: 1e-6, max_iter: 1}).fit([[1, 2], [2, 3], [3, 7]], [1, 5, 2]); }
        plot([1, 2], #{label: \"a\"}); figure(); gca().plot([2, 1], \"o\", #{color: \"red\"});";
    engine.run(code).unwrap();
    let shown = package.take_transcript();
    assert_eq!((&*shown.printed(), shown.warnings().count(), shown.figures().count()), ("[1. 1.]\n", 1, 2));
    assert!(package.take_transcript().0.is_empty());
}

#[test]
fn files_are_opened_only_if_allowed() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("package.npy");
    let code = format!("save_npy({path:?}, ones(3)); sum(load_npy({path:?}))");
    assert!(stock().0.run(&code).unwrap_err().to_string().contains("with_files()"));
    let mut engine = Engine::new();
    LecternPackage::with_files().register_into_engine(&mut engine);
    assert_eq!(engine.eval::<f64>(&code).unwrap(), 3.0);
}

#[test]
fn it_serves_under_a_name_and_as_a_base() {
    rhai::def_package! { Course(_module): LecternPackage {} }
    let mut engine = Engine::new();
    LecternPackage::new().register_into_engine_as(&mut engine, "np");
    assert_eq!(engine.eval::<String>("let A = np::eye(2) * 2; `${A[0]} ${A.shape}`").unwrap(), "[2. 0.] [2, 2]");
    assert!(engine.run("eye(2)").is_err());
    Course::new().register_into_engine(&mut engine);
    assert_eq!(engine.eval::<f64>("trace(eye(2))").unwrap(), 2.0);
}

#[test]
fn statistics_work_in_a_stock_engine() {
    let fit = r#"let m = ols("y ~ x", #{x: [0, 1, 2, 3], y: [1, 4, 4, 7]}).fit();"#;
    check(&[
        ("stats::norm(#{loc: 3}).cdf(3)", "0.5"),
        ("stats::t.sf(0, 5)", "0.5"),
        ("stats::ttest_ind([1, 2, 3], [3, 4, 8]).df", "4.0"),
        ("stats::bootstrap([1, 1, 1], |x| x.mean(), #{n_resamples: 9}).confidence_interval.low", "1.0"),
        ("stats::chi2(-1)", "error: df must be positive"),
        (&format!(r#"{fit} [m.params["x"], m.params.Intercept, m.nobs]"#), "[1.8, 1.3, 4]"),
        (&format!("{fit} m.predict(#{{x: [5]}})"), "[10.3]"),
    ]);
    let mut engine = Engine::new();
    LecternPackage::new().register_into_engine_as(&mut engine, "np");
    assert_eq!(engine.eval::<f64>("np::cdf(np::stats::norm(), 0)").unwrap(), 0.5);
}
