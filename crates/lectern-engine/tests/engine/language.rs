//! Every place where Lectern's language is not stock Rhai's.

use crate::check;

#[test]
fn arithmetic() {
    check(
        r#"
        let x = 3; [-2**2, -x**2, (-2)**2, 2**-1, 2**3**2, -2**-2, 1 - x**2] ==> [-4, -9, 4, 0.5, 512, -0.25, -8]
        [4**0.5, 2.0**3, 2 ** -1.0] ==> [2.0, 8.0, 0.5]
        let n = 7; n /= 2; [1/2, n, 4/2, div(7, 2), div(-7, 2)] ==> [0.5, 3.5, 2.0, 3, -4]
        let r = -7; r %= 3; [-7 % 3, 7 % -3, r, -7.5 % 2] ==> [2, -2, 2, 0.5]
        let p = 2; p **= -1; p ==> 0.5
        fn f(x) { -x**2 / 2 } let g = |x| -x**2 / 2; [f(3), g(3), `${-3**2 / 2}`] ==> [-4.5, -4.5, "-4.5"]
        [log(exp(2)), ln(1), log10(1000), log2(8), sqrt(4)] ==> [2.0, 0.0, 3.0, 3.0, 2.0]
        [round(2.5), round(3.5), round(-0.5)] ==> [2.0, 4.0, -0.0]
        [.5, 1., 1.e3, 1_000, 1e-7, 0x10, 1.5.floor()] ==> [0.5, 1.0, 1000.0, 1000, 1e-7, 16, 1.0]
        [-9223372036854775808, 9223372036854775808] ==> [-9223372036854775808, 9.223372036854776e18]
        [(1 > 0) * 3, true + true] ==> [3, 2]
        [-5.abs(), -(5.abs()), 1.0 / 0] ==> [5, -5, inf]
        2 ^ 3 !! 2 ** 3
        let x = 2.0; x ^= 2; !! **
        9223372036854775807 + 1 !! overflows
        1 / 0 !! division by zero
        1 % 0 !! division by zero
        "#,
    );
}

#[test]
fn comparisons() {
    check(
        r#"
        [1e-16 > 0.0, 0.1 + 0.2 == 0.3, 2 == 2.0, nan == nan, nan != nan] ==> [true, false, true, false, true]
        [[1e-20] != [0.0], 1e-20 in [0.0], #{a: 1e-20} == #{a: 0.0}] ==> [true, false, false]
        let a = [0.0, 1e-20]; [a.contains(2e-20), a.index_of(1e-20), 1.0 in [1]] ==> [false, 1, true]
        let a = [1e-20, 0.0, 0.0]; a.dedup(); a ==> [1e-20, 0.0]
        let a = [3e-20, 1e-20, 2e-20]; a.sort(); a ==> [1e-20, 2e-20, 3e-20]
        switch 1e-20 { 0.0 => "zero", _ => "more" } ==> "more"
        9007199254740993 > 9007199254740992.0 ==> true
        [1 == (), "a" != (), ones(2) == (), [1, "a"] == [1, 2]] ==> [false, true, false, false]
        [2 in array([1, 2]), 2.5 in 0..5, 3 !in 0..3, 4 in range(0, 9, 2)] ==> [true, false, true, true]
        1 == "1" !! cannot compare
        [1] < [2] !! cannot compare
        ones(2) == "a" !! cannot compare
        0 < 2 < 3 !! 0 < 2 && 2 < 3
        1 == 1 == 1 !! cannot compare
        if ones(2) > 0 { 1 } !! all(mask)
        ones(2) > 0 && true !! all(mask)
        while 1 { } !! true or false
        "#,
    );
}

#[test]
fn whole_floats_serve_as_integers() {
    check(
        r#"
        let n = 4; let s = 0; for i in 0..n/2 { s += i; } [s, zeros(n/2).shape, [5, 6, 7][n/2]] ==> [1, [2], 7]
        ["abcd".sub_string(0, 4/2), "abcd"[4/2], [1, 2, 3].extract(4/2), 1 << (4/2)] ==> ["ab", c, [3], 4]
        let a = [1]; a.insert(0/1, 2.0); a ==> [2.0, 1]
        switch 4/2 { 2 => "two", _ => "other" } ==> "two"
        [(4/2).is_even, 4.is_nan] ==> [true, false]
        for i in range(0, 8/2, 2) { print(i); } ==> 0⏎2
        [1, 2, 3][1.5] !! whole number
        0..2.5 !! whole number
        "#,
    );
}

#[test]
fn indexing() {
    check(
        r#"
        let a = [1, 2, 3, 4]; [a[1:], a[:-1], a[::-2], a[[3, 0]], a[array(a) > 2], a[1..3], a[1..=-1]] ==> [[2, 3, 4], [1, 2, 3], [4, 2], [4, 1], [3, 4], [2, 3], [2, 3, 4]]
        let a = [1, 2, 3, 4]; let i = 1; let k = 2; a[i::k] ==> [2, 4]
        let a = [1, 2, 3]; a[:2] = [7, 8]; a[2:] = 0; a ==> [7, 8, 0]
        ["héllo"[1:3], "abc"[::-1], [[1, 2], [3, 4]][1, 0]] ==> ["él", "cba", 3.0]
        let X = zeros(2, 2); X[0][1] = 5; X[:, 0] += 1; X[X > 4] /= 2; to_json(X) ==> "[[1.0,2.5],[1.0,0.0]]"
        let m = #{w: [zeros(2)]}; m.w[0][1] += 3; m.w[0] ==> [0. 3.]
        let a = array([1, 2]); let b = a; b[0] = 9; b *= 2; fn f(v) { v[1] = 0; v } f(a)[0]; [a, b] ==> [[1. 2.], [18.  4.]]
        let a = array([1, 2]); a += a; a[:] = a[::-1]; a ==> [4. 2.]
        let w = ones(2); try { w -= ones(3); } catch { } w ==> [1. 1.]
        let A = eye(2); A @= 2 * A; trace(A) ==> 4.0
        [1, 2] @ [3, 4] ==> 11.0
        for row in eye(2) { print(row); } ==> [1. 0.]⏎[0. 1.]
        let a = [[1]]; a[0, 0] = 2; !! items[i][j]
        ones(2)[true] !! position
        ones(2)[] !! empty
        "#,
    );
}

#[test]
fn functions() {
    check(
        r#"
        fn g(x, gamma, shift) { x * gamma + shift } g(2, shift = 1, gamma = 10) ==> 21
        fn g(a, b) { a - b } let h = g; [h(b = 1, a = 3), [5].reduce(g, 1), Fn("g").call(1, 2)] ==> [2, -4, -1]
        fn g(options) { options.gamma } g(#{gamma: 2}) ==> 2
        const K = 2; let a = 1; fn f() { a * K } let first = f(); a = 10; [first, f()] ==> [2, 20]
        fn f() { let w = 2; w += 1; w } let w = 1; [f(), w] ==> [3, 1]
        fn inner() { a } fn outer() { let a = 2; inner() } let a = 1; outer() ==> 1
        let a = [1, 2]; fn n() { a.len() + len(a) + a.filter(|v| v > 1).len() } n() ==> 5
        let a = [1, 2]; a.map(|v| v + a[0]) ==> [2, 3]
        let a = [3, 1, 2]; a.sort(|p, q| p - q + 0 * a.len()); a ==> [1, 2, 3]
        let f = |x| x + 1; fn twice(f, x) { f(f(x)) } [f(2), twice(f, 0), [f][0](5), (|| 7)()] ==> [3, 2, 6, 7]
        let factorial = |n| if n == 0 { 1 } else { n * factorial(n - 1) }; factorial(5) ==> 120
        let abs = |x| abs(x) + 1; let sum = 3; [abs(-1), sum([sum, 1])] ==> [2, 4]
        [[0.0].map(cos), [-1].map(Fn("abs")), sqrt.call(4)] ==> [[1.0], [1], 2.0]
        fn sum(x) { -1 } [sum([1]), [1].sum(), sum([[1]], axis = 0)] ==> [-1, 1, [1.]]
        fn double() { this *= 2; } let v = ones(2); v.double(); v ==> [2. 2.]
        fn plus() { this + v } let v = 2; v.plus() ==> 4
        fn pad(x) { "mine" } let a = []; a.pad(1, 0); [pad(1), a] ==> ["mine", [0]]
        let a = [2, 1]; let b = sort(a); let c = append(a, [3]); a.append(0); a.sort(); [a, b[0], len(c)] ==> [[0, 1, 2], 1.0, 3]
        let var = 1; let λ = 2; fn new(_) { 3 } [var([1, 3]), [1, 3].var(), var + λ + new(0)] ==> [1.0, 1.0, 6]
        fn g(x, gamma) { x } g(1, gama = 2) !! did you mean `gamma`
        let k = 1; let f = |x| x + k; f(1, 2) !! arguments: 2; it takes (x)
        fn g(x, gamma) { x } g(1, x = 2) !! twice
        linspace(0, 1, nun = 3) !! did you mean `num`
        linspace(start = 0, 1) !! follows a named one
        let w = 1; fn f() { w = 5; } f() !! return
        let w = [1]; fn f() { w[0] += 5; } f() !! cannot change the top-level
        let w = [1]; fn f() { w.push(2); } f() !! cannot change the top-level
        let w = 1; fn f() { let g = || w += 1; g() } f() !! cannot change the top-level
        let w = 1; fn bump() { this += 1; } fn f() { w.bump(); } f() !! cannot be changed
        fn mine(x) { x } 1.mine() !! only if that uses `this`
        let a = [1]; fn f() { this.push(a[0]); } a.f() !! write `this`
        const K = 1; let f = || K = 2; f() !! constant
        "#,
    );
}

#[test]
fn destructuring() {
    check(
        r#"
        let [a, [b, _], _] = [1, array([2, 3]), 4]; [a, b] ==> [1, 2.0]
        let [a, b] = [1, 2]; [a, b] = [b, a]; { let [a, b] = [b, a]; print(a, b); } [a, b] ==> 1 2⏎[2, 1]
        let v = [0, 0]; [v[0], v[1]] = eye(2).shape; v ==> [2, 2]
        for ([p, q], i) in zip([1, 2], "ab") { print(i, p, q); } ==> 0 1 a⏎1 2 b
        for [i, x] in enumerate(array([5]), start = 1) { print(i, x); } ==> 1 5.0
        const [a, b] = [1, 2]; a = 3; !! constant
        let [a, b] = [1, 2, 3]; !! a list of 3 apart into 2
        zip([1], [1, 2]) !! differ in length
        for (i, x) in enumerate([1]) { } !! `[i, x]`
        "#,
    );
}

#[test]
fn text() {
    check(
        r#"
        print(1e-7); print([1e21, 0.1 + 0.2], `${1e-7}`, "x" + 1e-7, 1e-7.to_string()) ==> 1e-7⏎[1e21, 0.30000000000000004] 1e-7 x1e-7 1e-7
        let s = "a[1:2, -x**2] / 3"; /* -2**2 */ s // X[1:2, y = 3 ==> "a[1:2, -x**2] / 3"
        `${1/3:.3f}|${1234.5:,.1f}|${7:03d}|${0.5:.0%}|${"a":>3}|${array([1, 2]):.1f}|${[1, 2][:1]}` ==> "0.333|1,234.5|007|50%|  a|[1.0 2.0]|[1]"
        print([eye(2), 1]) ==> [[[1. 0.]⏎  [0. 1.]],⏎ 1]
        to_json(#{a: [1, 2.5, nan, (), "x\n"], m: eye(1) > 0}) ==> "{\"a\":[1,2.5,null,null,\"x\\n\"],\"m\":[[true]]}"
        print("a", 1, sep = "-", end = "!"); ==> a-1!
        [type_of(ones(1)), type_of(eye(1)), type_of([1]), type_of(0..1), type_of(Ridge())] ==> ["vector", "matrix", "array", "range", "Ridge"]
        try { [1][3] } catch (e) { print(e.line, e.message.contains("range")); } ==> 1 true
        assert(1 > 2, "no"); !! assertion failed: no
        assert_close([[1, 2]], [[1, 2.1]]); !! at [0, 1]: 2.0 against 2.1
        assert_close(ones(2), ones(2, 1)); !! shapes differ
        "#,
    );
}

#[test]
fn floor_division_is_told_from_a_comment() {
    check(
        r#"
        let n = 7; let h = n // 2; !! div(n, 2)
        let n = 7; let h = n//2;⏎h !! div(n, 2)
        let n = 7; print((n + 1) // k);⏎ !! div(n + 1, k)
        let n = 7; let h = n // 2; let k = 3; !! div(n, 2)
        let n = 7; zeros(n // 2, 3) !! div(n, 2)
        [⏎1, // one⏎2 // 2⏎] ==> [1, 2]
        1 + 2 // 3 !! div(2, 3)
        1 // first; the rest follows⏎+ 2 ==> 3
        max(1, 2 // b) is the larger⏎) ==> 2
        "#,
    );
}

#[test]
fn python_and_matlab_get_the_rhai_spelling() {
    check(
        r#"
        let t = True; !! `true`
        let t = None; !! `()`
        def f(x):⏎  return x !! fn name(x)
        np.zeros(3) !! no prefix
        plt.plot([1]) !! no prefix
        import numpy as np !! built in
        from sklearn import x !! built in
        Ridge(kernel = 'rbf') !! "rbf"
        # note !! // note
        % note !! `//`
        let X = eye(2); X' * X !! X.T
        let X = eye(2); X .* X !! `@`
        let X = eye(2); X \ X !! solve
        let X = eye(2); X(1, 2) !! square brackets
        let X = eye(2); X(1, 2) = 3; !! square brackets
        [1, 2; 3, 4] !! array([[1, 2], [3, 4]])
        x = 3 !! let x
        let a = 1⏎let b = 2 !! `;`
        let a, b = f(); !! let [a, b]
        zeros((2, 3)) !! no tuples
        if true:⏎  1 !! braces
        if true { 1 } elif false { 2 } !! else if
        if 1 = 2 { } !! `==`
        true and false !! `&&`
        if not true { } !! `!`
        1 ~= 2 !! `!=`
        let f = lambda x: x; !! |x| x + 1
        print(f"{x}") !! backticks
        [x for x in y] !! map
        1 if true else 2 !! if condition
        let m = {"a": 1}; !! #{key: value}
        let i = 0; i++; !! i += 1
        let i = 0; ++i; !! i += 1
        for i in 1:10 { } !! 0..n
        for i, x in enumerate([1]) { } !! for [a, b]
        let x = 1; 2x !! 2 * x
        print(“a”) !! straight quotes
        "C:\data" !! backticks
        [1, 2] * 2 !! array(items)
        "#,
    );
}

#[test]
fn limits() {
    check(
        r#"
        fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } } f(9000) ==> 9000
        fn f(n) { f(n + 1) } try { f(0) } catch { 1 } !! too deep
        let f = |n| [n].map(|x| f(x)); f(0) !! too deep
        fn f(n) { [n].map(f) } f(0) !! too deep
        let code = "eval(code)"; eval(code) !! too deep
        let a = []; a.pad(1e15, 0) !! memory
        blob(1 << 60) !! memory
        zip(0..1 << 60) !! memory
        "#,
    );
    let bench = crate::Bench::new();
    assert!(bench.error(&"(".repeat(100_000)).contains("nested more than"));
    assert!(bench.error(&"1+".repeat(100_000)).contains("links"));
    assert_eq!(bench.run(&format!("{}1", "1+".repeat(1900))), "1901");
    assert_eq!(bench.run(&format!("len([{}])", "1.5,".repeat(100_000))), "100000");
    assert!(bench.error(&format!("{}missing", "1;\n".repeat(70_000))).starts_with("cell:70001:"));
}

#[test]
fn a_switch_explains_its_rules() {
    check(
        r#"
        switch 1 { 0.5..1.5 => 1 } !! needs integers
        switch 1 { 37777777777777777777777..5 => 1 } !! needs integers
        switch 1 { .. => 1 } !! must be written out
        switch 1 { [0..2] => 1 } !! must be written out
        switch 1 { _ => 1, 2 => 2 } !! must be the last case
        switch 1 { _ if true => 1 } !! can have no `if`
        switch 1 { 0..2 | 5 => 1 } !! cannot come after a range
        [switch 1 { 7 => 0, ..2 => 1, "a" => 2 }, switch 3 { 2.. => 1, _ => 2 }] ==> [1, 1]
        "#,
    );
}
