//! Where Python's habits would silently mean something else in Rhai.

use crate::{Bench, check};

#[test]
fn a_missing_key_is_an_error_unless_it_is_asked_for_safely() {
    check(
        r#"
        let m = #{tolerance: 1}; m.tolerence !! did you mean `tolerance`
        let m = #{a: 1}; m["b"] !! no key "b"
        let m = #{a: 1}; m.b += 1; !! no key "b"
        let m = #{a: 1}; m.b.c = 1; !! no key "b"
        table(["price"], [[1]])[0].prize !! did you mean `price`
        let m = #{a: 1}; ["b" in m, m.b ?? 7, m.get("b") == ()] ==> [false, 7, true]
        let m = #{a: 1}; [m?.b, m.b?.c, m["b"] ?? m.c ?? 3, m.b.c ?? 4] ==> [(), (), 3, 4]
        let m = #{a: 1}; m.b ?? m.c !! no key "c"
        let m = #{}; m.k = (m.k ?? 0) + 1; m ==> #{"k": 1}
        "#,
    );
}

#[test]
fn nothing_has_no_order() {
    check(
        r#"
        fn err() { let e = abs(1 - 5); } err() > 1e-6 !! returns nothing
        let best; 3 < best !! no value
        let best; [best == (), best != 3] ==> [true, true]
        fn err() { abs(1 - 5); } err() ==> 4
        "#,
    );
}

#[test]
fn adding_to_a_list() {
    check(
        r#"
        let b = []; b.append(3); b.append("x"); b.append(ones(1)); b ==> [3, "x", [1.]]
        let b = [1]; b.extend([2]); b.extend(3..5); extend(b, array([5])); b ==> [1, 2, 3, 4, 5.0]
        let b = [1]; b.extend(b); b.push(b); b ==> [1, 1, [1, 1]]
        let b = []; b.append([1, 10]); !! `.push(…)` to add the list as one item, or `.extend(…)`
        let w = [0, 0]; w += 0.5 * array([1, 2]); w ==> [0.5 1. ]
        let e = [1.0]; e += 0.5; !! `.push(x)`
        let m = #{e: [1.0]}; m.e += 2; !! two readings
        sum([array([1, 2]), array([3, 4])]) !! `sum(items, axis = 0)`
        [sum([ones(2), ones(2)], axis = 0), sum([[1, 2], [3, 4]]), [eye(1), eye(1)].reduce(|a, b| a + b, 0)] ==> [[2. 2.], 10.0, [[2.]]]
        let a = [1, 2, 3]; a.remove(1); !! `a.pop(a.index_of(1))` for the item, or `a.pop(1)`
        let a = [10, 20]; a.remove(10); !! two readings
        let a = [2, 0, 1, 9]; a.remove(a.index_of(0)); [a.pop(1), a.pop(-1), a.remove(0), a] ==> [1, 9, 2, []]
        [1].pop(1) !! out of range
        let e = [1]; e += [2]; e ==> [1, 2]
        let v = ones(2); v.extend([1]); !! `v = append(v, more)`
        "#,
    );
}

#[test]
fn round_brackets_over_pairs_have_two_readings() {
    check(
        r#"
        for (a, b) in KFold(2).split(arange(4)) { } !! `for [a, b] in …`
        for (x, y) in ones(3, 2) { } !! enumerate
        for (row, i) in ones(1, 3) { print(i, len(row)); } ==> 0 3
        for ([a, b], i) in [[1, 2]] { print(a, b, i); } ==> 1 2 0
        "#,
    );
}

#[test]
fn a_closure_reads_the_current_top_level_value() {
    check("let lr = 1; let f = |x| lr * x; let lr = 2; f(1) ==> 2");
    let bench = Bench::new();
    bench.run("let lr = 1; let f = |x| lr * x; let abs = |x| abs(x) + 1;");
    bench.run("let lr = 3; let abs = |x| abs(x) + 2;");
    assert_eq!(bench.run("[f(1), abs(-1)]"), "[3, 3]");
}

#[test]
fn a_method_as_a_value_gives_its_result_and_as_a_statement_changes_its_variable() {
    check(
        r#"
        ["a b", " c "].map(|s| s.trim().replace(" ", "_")) ==> ["a_b", "c"]
        let s = " a "; let t = s.trim(); [s, t, trim(s), s.replace("a", "b")] ==> [" a ", "a", "a", " b "]
        let s = " a "; s.trim(); if true { s.replace("a", "b") } s ==> "b"
        const S = " a "; fn f() { S.trim() } f() ==> "a"
        let v = array([3, 1, 2]); let u = v; v.sort(); [v, u] ==> [[1. 2. 3.], [3. 1. 2.]]
        let v = array([2, 1]); let u = v.sort(); [v, u] ==> [[2. 1.], [1. 2.]]
        let X = array([[2, 1], [4, 3]]); X[1].sort(); X.ravel() ==> [2. 1. 3. 4.]
        "#,
    );
}

#[test]
fn no_array_table_or_model_becomes_text_through_plus() {
    check(
        r#"
        "w is " + ones(2) !! between backticks
        ones(2) + "!" !! between backticks
        "m: " + Ridge() !! between backticks
        let s = ""; s += ones(2); !! between backticks
        let s = ""; s = s + ones(2); !! between backticks
        "n is " + 2 + [3] ==> "n is 2[3]"
        "#,
    );
}

#[test]
fn parameters_take_defaults() {
    check(
        r#"
        fn f(x, k = 2, c = 0) { k * x + c } [f(1), f(1, 3), f(1, c = 5), f(k = 1, x = 4)] ==> [2, 3, 7, 4]
        fn f(x, n = len(x), m = if n > 1 { 2 * n } else { 0 }) { m } [f([1, 2]), f([1])] ==> [4, 0]
        fn f(seen = []) { seen.push(1); seen } [f(), f()] ==> [[1], [1]]
        let g = |x, k = 2| k * x; [g(1), g(1, k = 3)] ==> [2, 3]
        fn f(x, k = 10) { k * x } [[1, 2].map(f), [1, 2].some(|x, k = 9| k == 9)] ==> [[10, 20], true]
        fn f(x, k = 2) { x } f() !! it is defined as `fn f(x, k = 2)`
        fn f(x, k = 2) { x } f(k = 1) !! needs the argument `x`
        fn f(k = 2, x) { } !! defaults last
        fn f(x) { } fn f(x, k = 1) { } !! twice
        "#,
    );
    let bench = Bench::new();
    bench.run("fn f(x) { 1 }");
    assert_eq!(bench.run("fn f(x, k = 2) { k } f(0)"), "2");
}

#[test]
fn functions_of_any_items() {
    check(
        r#"
        [range(3).map(|i| i * i), (1..4).filter(|i| i != 2), array([1, 2]).map(|v| 2 * v)] ==> [[0, 1, 4], [1, 3], [2.0, 4.0]]
        ["ab".map(|c| c + "!"), map(abs, [-1]), eye(2).map(sum), range(1, 5).reduce(|p, i| p * i, 1)] ==> [["a!", "b!"], [1], [1.0, 1.0], 24]
        [[1, 2].map(|| this + 1), [5, 6].reduce(|s, v, i| s + v * i, 0), [1, 2].reduce(|s| s + this, 0)] ==> [[2, 3], 6, 3]
        range(3).filter(|i| i) !! true or false
        [sorted([[9, "a"], [2, "b"], [2, "a"]]), sorted([1, -3, 2], key = abs, reverse = true)] ==> [[[2, "a"], [2, "b"], [9, "a"]], [-3, 2, 1]]
        [sorted(["b", "aa", "a"], key = len, reverse = true), sorted([2, nan, 1.5]), sorted(#{b: 1, a: 2})] ==> [["aa", "b", "a"], [1.5, 2, nan], ["a", "b"]]
        sorted([[2, Ridge()], [1, Ridge()]])[0][0] ==> 1
        sorted([1, "a"]) !! cannot put a number and a text in order
        sorted([#{}, #{}]) !! give a `key`
        [", ".join(["a", "b"]), [1, 2].join("-"), join("", "ab")] ==> ["a, b", "1-2", "ab"]
        [pow(2, 3), pow(2, -1), pow(array([2]), 2)] ==> [8, 0.5, [4.]]
        "#,
    );
}

#[test]
fn lists_and_maps_that_share_memory_never_change_together() {
    check(
        r#"
        let a = [[1], [2]]; let b = a; let row = a[0]; b[0].push(3); row.push(4); a[1][0] = 5; [a, b, row] ==> [[[1], [5]], [[1, 3], [2]], [1, 4]]
        let m = #{v: [1]}; let n = m; n.v[0] += 1; m.w = m.v; m.w.clear(); [m, n] ==> [#{"v": [1], "w": []}, #{"v": [2]}]
        let a = [1, 2]; for x in a { a.push(x); } a ==> [1, 2, 1, 2]
        let a = [3, 1]; let b = a; b.sort(); let c = a; c.sort(|x, y| x - y); let d = [a]; d.for_each(|| this.pop()); [a, b, c, d] ==> [[3, 1], [1, 3], [1, 3], [[3]]]
        let r = [1, 2]; let A = [r, r]; [array(A).shape, A[1, 0], A[0, :], r in A, to_json(A), type_of(A[0]), A == [r, [1, 2]]] ==> [[2, 2], 1.0, [1. 2.], true, "[[1,2],[1,2]]", "array", true]
        let r = [1]; switch [r] { [[1]] => "same", _ => "other" } ==> "same"
        let s = "a"; let t = s; s = s + "b" + 1 + s; let m = #{s: t}; m.s = m.s + "c"; [s, t, m.s] ==> ["ab1a", "a", "ac"]
        let s = "a"; try { s = s + "b" + missing; } catch { } s ==> "a"
        "#,
    );
}

/// Each would take minutes if a read were a copy.
#[test]
fn reading_never_copies() {
    let setup = "let n = 100000; let a = arange(n).tolist(); let A = a.map(|x| [x, 1]); let m = #{v: a}; let s = 0;
        let X = ones(n, 9); let words = table([`w`], [a.map(|x| `a`)]).w;
        let wide = table(range(20000).map(|j| `c${j:05d}`), ones(1, 20000));
        fn item(a, i) { a[i] } fn field(m) { m.v } let o = object(#{v: a, at: |i| this.v[i]});";
    let reads = [
        "item(a, i) - i + 1",
        "item(m.v, 1)",
        "field(m)[1]",
        "len(m.v) / n",
        "A[i, 1]",
        "choice(A)[1]",
        "X[:, 1][i]",
        "len(wide.columns[i % 20000]) / 6",
        "{ words[i] = `b`; 1 }",
        "o.at(1)",
        "{ a.push(1); item(a, -1) }",
        "{ let b = A; for row in b { break row[1]; } }",
    ];
    for read in reads {
        let sum = Bench::new().json(&format!("{setup} for i in range(n) {{ s += {read}; }} s"));
        assert_eq!(sum.as_f64(), Some(1e5), "{read}");
    }
    assert_eq!(
        Bench::new().run(r#"let s = ""; for i in range(300000) { s = s + "0123456789" + i % 2; } len(s)"#),
        "3300000"
    );
}
