//! Registered functions whose first argument is a place.

use crate::host::{Host, check};

#[test]
fn a_method_changes_its_variable_and_no_copy() {
    check(&[
        ("let p = spot(1, 2); let q = p; p.slide(1); slide(p, 1); [p, q]", "[<3 2>, <1 2>]"),
        ("let p = spot(1, 2); let q = p; geo::reset(p); [p, q]", "[<0 0>, <1 2>]"),
        ("let a = [#{p: spot(1, 2)}]; let b = a; a[0].p.slide(1); [a[0].p, b[0].p]", "[<2 2>, <1 2>]"),
        ("let a = [1]; let b = a; a.stamp(); stamp(a); [a, b]", "[[1, 0, 0], [1]]"),
        ("let v = ones(2); let w = v; v.double(); print(v, w);", "[2. 2.] [1. 1.]\n"),
        ("let X = eye(2); let Y = X; X[1].double(); [trace(X), trace(Y)]", "[3.0, 2.0]"),
        ("fn f() { let p = spot(0, 0); for i in 0..3 { p.slide(i); } p } f()", "<3 0>"),
        ("let n = 0; let s = 0; for i in 0..4 { n.bump(); bump(n); s += n; } [n, s]", "[8, 20]"),
        ("fn f() { let n = 0; let s = 0; for i in 0..4 { n.bump(); bump(n); s += n; } [n, s] } f()", "[8, 20]"),
        ("let b = bag(); for i in 0..3 { b.push(i); } [b.len(), b.copies]", "[3, 0]"),
        ("let b = bag(); b.fill(|| b.len() + 7); b.fill(|| b.len()); [b[0], b[1]]", "[7, 1]"),
        ("let p = spot(1, 2); try { p.explode(); } catch {} p", "<1 2>"),
        ("let p = spot(1, 2); try { p.slide(\"a\"); } catch {} p", "<1 2>"),
    ]);
}

#[test]
fn a_constant_may_be_read_through_mut() {
    check(&[
        ("const p = spot(3, 4); fn f() { p.norm() } [f(), p.mirrored.norm()]", "[5.0, 5.0]"),
        ("const v = array([1, nan]); v.peek()", "1.0"),
        ("const v = ones(2); v.double();", "error: `v` is a constant"),
        ("let a = [1]; fn f() { a.stamp(); } f()", "error: cannot change the top-level variable"),
    ]);
}

#[test]
fn the_scripts_methods_come_first_and_lecterns_last() {
    check(&[
        ("[3.half(), [1, 2].total(), ()?.half(), [3, 4].norm()]", "[1.5, 3.0, (), 5.0]"),
        ("fn half() { this } [3.half(), #{total: || 1}.total()]", "[3, 1]"),
        ("let a = [1]; a.push(2); push(a, 3); [a.len(), norm(a[:1])]", "[3, 1.0]"),
    ]);
}

#[test]
fn an_exact_overload_of_a_built_in_is_always_reached() {
    let host = Host::new();
    host.0.register(|engine| _ = engine.register_fn("sqrt", |x: f64| -x));
    host.0.compile_after(Some(0));
    assert_eq!(host.shows("let s = 0.0; for i in 0..3 { s += sqrt(4.0); } [s, sqrt(4)]"), "[-12.0, 2.0]");
}

#[test]
fn completion_lists_methods() {
    let host = Host::new();
    host.shows("let p = spot(1, 2);");
    assert_eq!(host.0.complete("p.", 2).candidates, ["abs", "explode", "mirrored", "norm", "slide", "to_string", "x"]);
}
