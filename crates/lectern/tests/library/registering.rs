use lectern::Lectern;

use crate::host::{Host, check};

#[test]
fn functions_take_numbers_and_arrays() {
    check(&[
        ("[half(3.0), half(3), weight(2), GRAVITY]", "[1.5, 1.5, 19.0, 9.5]"),
        ("[total(eye(2)), total([1, 2]), total(0..4)]", "[2.0, 3.0, 6.0]"),
        ("gram([[1, 2]]) @ [1, 1]", "[3. 6.]"),
        ("[2, 4].map(half)", "[1.0, 2.0]"),
        ("let f = halver(); f(5.0)", "2.5"),
        ("fn half(x) { 0 } half(3)", "0"),
        ("half(\"a\")", "error: `half` does not take (the text \"a\"); it is called as half(number)"),
        ("half(x = 1)", "error: takes no named arguments"),
        ("halff(1)", "error: `half`"),
        ("\nrefuse()", "error: cell:2: not today"),
        ("try { refuse(); } catch (e) { print(e.message); }", "not today\n"),
        ("explode(spot(1, 2))", "error: the Rust program's `explode` panicked: bang"),
    ]);
}

#[test]
fn modules_have_functions_and_constants() {
    check(&[
        ("[geo::mean(2, 8), geo::solid::cube(2), geo::SIDES, mean([2, 8])]", "[4.0, 8.0, 2, 5.0]"),
        ("[5, 6, 7][geo::SIDES]", "7"),
        ("[1, 2].map(geo::solid::cube)", "[1.0, 8.0]"),
        ("geo::mean([1, 2])", "error: it is called as geo::mean(number, number)"),
        ("geo::meen(1, 2)", "error: `geo` offers no `meen`"),
        ("geology::mean(1, 2)", "error: `geology`"),
        ("GRAVITY = 1;", "error: is a constant"),
    ]);
}

#[test]
fn types_have_names_properties_operators_and_items() {
    check(&[
        ("[type_of(spot(1, 2)), type_of(unnamed()), type_of(0..1)]", r#"["Spot", "Unnamed", "range"]"#),
        ("print(spot(1, 2), [spot(3, 4)], `${bag()}`, \"at \" + spot(0, 0));", "<1 2> [<3 4>] Bag at <0 0>\n"),
        ("sqrt(spot(1, 2))", "error: not a Spot"),
        ("spot(1, 2) / 2", "error: cannot use `/` on a Spot and the number 2"),
        ("spot(1, 2).z", "error: a Spot has no property `z`"),
        ("spot(1, 2)[0]", "error: cannot index a Spot"),
        ("for x in spot(1, 2) {}", "error: a Spot"),
        ("let p = spot(1, 2); let q = p; p.x = 5; p.x += 1; [p, q, p.mirrored.x]", "[<6 2>, <1 2>, 2.0]"),
        ("let p = spot(1, 2); p += p; -(2 * p + p)", "<-6 -12>"),
        ("let p = spot(1, 2); [p == p, p != p, [p] == [p], p in [1, p], p == ()]", "[true, false, true, true, false]"),
        ("let b = bag(); b += 4; b += 5; b[0] = 7; b[1] += 1; [b[0], b[1], b.copies, 7 in b]", "[7, 6, 0, true]"),
        ("let b = bag(); b += 4; b += 5; for item in b { print(item); }", "4\n5\n"),
        ("[norm(spot(3, 4)), abs(spot(-1, 2)), len(bag()), norm([3, 4]), abs(-1)]", "[5.0, <1 2>, 0, 5.0, 1]"),
    ]);
}

#[test]
fn the_program_sees_only_plain_values() {
    check(&[
        ("let a = [1]; let m = #{a: a}; let b = [a, m]; [is_plain(b), is_plain([b, b])]", "[true, true]"),
        ("let a = [1]; fn f() { [a, a] } [gives_plain(|| [a, #{a: a}]), gives_plain(f)]", "[true, true]"),
    ]);
}

#[test]
fn a_closure_is_called_in_a_later_cell() {
    let host = Host::new();
    assert_eq!(host.shows("let calls = []; { let k = 3; remember(|x| { print(len(calls)); k * x }); }"), "");
    assert_eq!(host.shows("calls.push(1); fn f(x) { let y = x; recall(y) + y } f(ones(2))"), "1\n[4. 4.]");
    assert_eq!(host.shows("remember(sqrt); recall(4)"), "2.0");
    host.shows("remember(|x|\n\n x.nothing);");
    assert!(host.shows("recall(1)").starts_with("error: cell:3: the number 1 has no property"));
}

#[test]
fn a_later_registration_reaches_earlier_code() {
    let lectern = Lectern::new();
    lectern.run("fn f() { later(1) + tools::ONE }").unwrap();
    assert!(lectern.run("f()").is_err());
    for step in [10, 20] {
        lectern.register(|engine| {
            let mut tools = lectern::rhai::Module::new();
            tools.set_var("ONE", 1_i64);
            engine.register_fn("later", move |x: i64| x + step).register_static_module("tools", tools.into());
        });
        assert_eq!(lectern.eval::<Vec<i64>>("[f(), f(), f()]").unwrap(), [step + 2; 3]);
    }
}

#[test]
fn values_pass_in_and_out_and_imported_files_see_the_functions() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(folder.join("uses_host.rhai"), "fn f(p) { half(p.x) + geo::SIDES }").unwrap();
    let host = Host::new();
    host.0.set_variable("p", host.0.evaluate("spot(3, 4)").unwrap());
    assert_eq!(host.shows(&format!("import {:?} as lib; lib::f(p)", folder.join("uses_host"))), "3.5");
    assert_eq!(host.0.summaries(), [("p".to_owned(), "<3 4>".to_owned())]);
}

#[test]
fn help_and_completion_list_them() {
    let host = Host::new();
    host.shows("let p = spot(1, 2);");
    let offers = |code: &str| host.0.complete(code, code.len()).candidates;
    assert_eq!(offers("hal"), ["half", "halver"]);
    assert_eq!(offers("geo::"), ["mean", "reset", "solid"]);
    assert_eq!(offers("p.mi"), ["mirrored"]);
    for (code, part) in [
        ("help()", "geo::solid::cube"),
        ("help()", " half "),
        ("slide?", "slide(Spot, number)"),
        ("p.norm?", "norm(Spot)"),
        ("help(\"geo::mean\")", "geo::mean(number, number)"),
        ("help(p)", "mirrored x"),
        ("help(p)", "norm slide"),
    ] {
        let shown = host.shows(code);
        assert!(shown.contains(part), "{code}: {shown}");
    }
}
