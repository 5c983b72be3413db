//! Local variables, which sites declare in Rhai's scope, the loops that sites run, and the short paths to one element.

use crate::{Bench, check};

#[test]
fn a_local_ends_with_its_block() {
    check(
        r#"
        fn f(x) { if true { let x = 2; let x = x * 10; print(x); } x } f(1) ==> 20⏎1
        fn f(x) { let y = { let x = 5; x + 1 }; [x, y] } [f(1), f(2)] ==> [[1, 6], [2, 6]]
        fn f() { let x = 1; try { if true { let x = 2; throw x; } } catch { } x } f() ==> 1
        fn f(x) { let x = x + 1; x } [f(1), f(1)] ==> [2, 2]
        fn f() { let a = 1; let b = 2; let [a, b] = [b, a]; [a, b] } f() ==> [2, 1]
        if true { let y = 1; } y !! no variable called `y`
        if true { eval("let y = 1"); } y !! no variable called `y`
        let t = 0; for [a, [b, c]] in [[1, [2, 3]], [4, [5, 6]]] { let a = a * b; t += a + c; } t ==> 31
        for [a, b] in [[1, 2, 3]] { } !! apart into 2 names
        { const k = 1; k = 2; } !! `k` is a constant
        "#,
    );
}

#[test]
fn a_closure_keeps_the_variables_that_it_was_made_with() {
    check(
        r#"
        fn f() { let x = 1; let c = || x; let x = 2; [c(), x] } f() ==> [1, 2]
        fn f(x) { let y = 5; eval("let z = 0"); let c = || x; x = 10; y = 6; c() } f(1) ==> 10
        let all = []; for i in 0..3 { let j = i * i; all.push(|| j); } all.map(|c| c()) ==> [0, 1, 4]
        let n = 0; let outer = |step| || n += step; let add = outer(2); add(); add(); n ==> 4
        let k = 3; [1, 2].map(|x, at| x * k + at) ==> [3, 7]
        let k = 3; let f = |a, b| a - b + k; f.curry(10)(1) ==> 12
        let k = 3; let f = |a| a + k; f(1, 2) !! it takes (a)
        "#,
    );
}

#[test]
fn one_element_behaves_as_any_other_place() {
    check(
        r#"
        let v = zeros(3); let w = v; let i = 1; v[i + 1] += 2; v[-3] = 7; [v.tolist(), w.tolist()] ==> [[7.0, 0.0, 2.0], [0.0, 0.0, 0.0]]
        let X = eye(2); X[4 / 4, 0] = 3; X.T[0, 1] + X[1, 0] ==> 6.0
        let a = [1, 2]; a[0] += 1; a[1] /= 4; a ==> [2, 0.5]
        let a = [9223372036854775807]; a[0] += 1; !! overflows
        let a = [[1, 2], [3, 4]]; a[1, 0] + 1 ==> 4.0
        let a = [1, 2]; a[0, 0] = 5; !! a list takes one index
        let m = array([true, false]); m[1] = 1; m[0] && m[1] ==> true
        let v = zeros(3); v[3] + 1 !! index 3 is out of range
        let v = zeros(3); v[1 / 2] = 1; !! a whole number
        const v = zeros(3); v[0] = 1; !! `v` is a constant
        let v = zeros(3); fn f() { v[0] = 1; } f() !! cannot change the top-level variable
        let a = []; a.push(1); let b = a; let add = || a.push(2.5); add(); a.push(len(a)); [a, b] ==> [[1, 2.5, 2], [1]]
        let a = []; a.push(1); fn f() { a.push(2); } f() !! cannot change the top-level variable
        let a = [1, 2]; a.pop(); fn push(x) { this[0] = x; } a.push(5); a ==> [5]
        "#,
    );
}

#[test]
fn a_loop_that_a_site_runs_means_what_rhais_does() {
    let bodies = [
        "for i in 0..4 { log.push(i); i = 9; log.push(i); JUMP }",
        "for i in 3..=5 { for j in i..5 { let k = i * j; log.push(k); JUMP } }",
        "for i in 5..2 { log.push(i); JUMP } for i in 2..=2.0 { log.push(i); JUMP }",
        "for i in 9223372036854775806..=9223372036854775807 { log.push(i); JUMP }",
        "let i = 7; for i in 0..i - 5 { let i = i * 2; log.push(i); JUMP } log.push(i);",
        "let all = []; for i in 0..3 { all.push(|| i); JUMP } log = all.map(|f| f());",
        "let n = 0; while n < 3 { let m = n; n += 1; log.push(m); JUMP }",
        "let n = 2; for i in 0..n { n = 5; log.push(i); JUMP }",
        "fn f() { for i in 0..9 { let x = if i == 3 { return i; }; JUMP } } log.push(f());",
        "for i in 0..9 { let x = if i == 2 { break; } else { i }; log.push(x); JUMP }",
        "log.push(for i in 0..2 { log.push(1); JUMP });",
    ];
    for body in bodies {
        let run = |jump| Bench::new().run(&format!("let log = []; {} log", body.replace("JUMP", jump)));
        assert_eq!(run(""), run("if false { break; }"), "{body}");
    }
    check(
        r"
        for i in 0..2 { } i !! no variable called `i`
        for i in 0..2.5 { } !! a whole number
        while 1 { } !! true or false
        ",
    );
}

#[test]
fn operators_keep_to_a_tables_columns() {
    check(
        r#"
        let t = table(["y"], [[1, 2]]); t["Y"] += 1; !! "y"
        let t = table(["y"], [[1, 2]]); t["y"] += 1; [(-t).y, (!(t > 2)).y] ==> [[-2. -3.], [ true false]]
        let t = table(["g"], [["a"]]); let s = "<"; s += t.g; let u = "("; u = u + "[" + t.g + "]"; [s[0], u[0]] ==> ["<a", "([a]"]
        "#,
    );
}

#[test]
fn a_tables_cell_is_set_without_touching_its_copies() {
    let table = r#"let t = table(["x", "k"], [[1, 2], ["a", "b"]]); let u = t; let x = t["x"];"#;
    let changed = |code: &str| Bench::new().json(&format!(r#"{table} {code} [t["x"], u["x"], x]"#)).to_string();
    for code in [r#"t["x"][1] = 5;"#, r#"t[1, "x"] = 5;"#, r#"t["x"][-1] += 3;"#, r#"t[t["k"] == "b", "x"] += 3;"#] {
        assert_eq!(changed(code), "[[1.0,5.0],[1.0,2.0],[1.0,2.0]]", "{code}");
    }
    for code in [r#"t["x"][2] = 5;"#, r#"t[0, "x"] = "a";"#, r#"t["x"] += eye(2);"#, r#"t["x"][0] += [1, 2];"#] {
        let failing = format!("try {{ {code} t = (); }} catch {{ }}");
        assert_eq!(changed(&failing), "[[1.0,2.0],[1.0,2.0],[1.0,2.0]]", "{code}");
    }
}
