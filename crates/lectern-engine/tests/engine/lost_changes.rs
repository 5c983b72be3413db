//! A change that would be lost is an error that shows the repair, and the repair works.

use crate::{Bench, check};

#[test]
fn a_change_to_a_copy_shows_how_to_keep_it() {
    check(
        r#"
        fn step(w, g) { w -= 0.5 * g; } !! call `w = step(w, g);`
        fn step(w, g) { w -= 0.5 * g; w } let w = 1; w = step(w, 1); w ==> 0.5
        fn train(w, seen) { w -= 1; seen.push(w); w } train(0, []) !! `[result, seen] = train(w, seen);`
        fn learn(m, y) { m.w = mean(y); } learn(#{w: 0}, [1, 2]); !! pass an `object(
        let X = ones(2, 2); for row in X { row /= 2; } !! `for [i, row] in enumerate(X) { X[i] /= 2; }`
        let X = ones(1, 2); for [i, row] in enumerate(X) { X[i] /= 2; } sum(X) ==> 1.0
        for i in range(3) { print(i); i += 1; } !! count with `while`
        let X = eye(2); for i in range(2) { let row = X[i]; row[0] = 1; } !! `X[i][0] = 1;`
        let seen = []; for e in [1] { let h = seen; h.push(e); } !! `h` is a copy of `seen`
        fn tidy(v) { v.sort(); } tidy(array([2, 1])); !! this change is lost
        fn tidy(s) { s.trim(); } tidy(" a"); !! this change is lost
        fn price(t) { t["a"] = [2]; } price(table(["a"], [[1]])); !! this change is lost
        fn train(m) { m.fit(2); } train(#{w: 0, fit: |y| { this.w = y; }}); !! would be lost
        let w = 0; for i in range(3) { let w = w + 1; print(w); } !! leave out `let`: `w = w + 1;`
        "#,
    );
}

#[test]
fn a_handle_may_be_changed_through_any_copy() {
    check(
        r#"
        fn learn(m) { m.w = 2; m.seen.push(1); } let m = object(#{w: 0, seen: []}); learn(m); [m.w, m.seen] ==> [2, [1]]
        fn learn(ms) { ms[0].w += 2; } let m = object(#{w: 0}); learn([m]); m.w ==> 2
        fn tune(m) { m.alpha = 3; } let m = Ridge(); tune(m); m.alpha == 3 ==> true
        fn add(s) { s.push(1); } let s = object(#{n: 0, push: |x| { this.n += x; }}); add(s); s.n ==> 1
        fn note(w, log) { w -= 1; log.last = w; } let log = object(#{}); note(3, log); log.last ==> 2
        fn bump(m) { m.n += 1; m } let m = object(#{n: 0}); bump(m); m.n ==> 1
        fn next(c) { c.next(); } next(#{n: 0, next: || { this.n += 1; this.n }}) ==> 1
        fn demo(c) { c.tick(); 0 } demo(#{n: 0, tick: || { this.n += 1; print(this.n); }}) ==> 1⏎0
        "#,
    );
}

#[test]
fn a_changed_copy_that_is_thrown_away_shows_how_to_keep_it() {
    check(
        r#"
        let t = table(["a"], [[1, nan]]); t.dropna(); !! `t = t.dropna();`
        let m = #{data: table(["a"], [[1]])}; m.data.sort_values("a"); 1 !! `m.data = m.data.sort_values("a");`
        let x = ones(2); x.reshape(-1, 1); x !! `x = x.reshape(-1, 1);`
        let v = zeros(0); for i in range(3) { v.append(i) } !! `v = v.append(i);`
        let v = [1]; append(v, 3); v !! `v = append(v, 3);`
        let v = [2, 1]; sort(v); v !! `v = sort(v);`
        let x = ones(2); exp(x); x !! `x = exp(x);`
        let x = 1.25; x.round(1); x !! `x = x.round(1);`
        let s = "a"; s.to_upper(); s !! `s = s.to_upper();`
        let s = "a"; to_upper(s); s !! `s = to_upper(s);`
        let a = [1]; a.map(|x| 2 * x); a !! `a = a.map(|x| 2 * x);`
        let X = eye(2); let s = StandardScaler().fit(X); s.transform(X); X !! `X = s.transform(X);`
        fn step(g, w) { w -= mean(g); w } let v = 1; step([1], v); v !! `v = step([1], v);`
        fn add(a) { a.push(1); a } let a = []; add(a); a !! `a = add(a);`
        fn twice() { 2 * this } let x = 1; x.twice(); x !! `x = x.twice();`
        let m = #{a: []}; m.get("a").push(1); m !! its change is lost
        let m = #{a: []}; push(m.a, 1); m !! `m.a.push(…);`
        let w = 1; w - 0.1; w !! `w = w - 0.1;`
        let x = 1; x == 3; x !! `x = 3;`
        fn f(n) { if n == 0 { 1 } n * f(n - 1) } !! `return 1;`
        "#,
    );
}

#[test]
fn a_call_may_be_made_for_its_effect() {
    check(
        r#"
        let v = array([2, 1]); let s = " a"; v.sort(); s.trim(); s.replace("a", "b"); [v[0], s] ==> [1.0, "b"]
        let a = [1, 2]; a.pop(); a.append(3); a.sort(); rand(3); a ==> [1, 3]
        let m = Ridge(); m.fit([0, 1], [0, 1]); hist([1, 2]); m.coef_.size ==> 1
        let x = ones(2); try { x.reshape(2, 1); "fits" } catch { "fails" } ==> "fits"
        let v = rand(9); let start = timestamp(); sort(v); start.elapsed >= 0 ==> true
        let o = object(#{n: 0, drop: || { this.n += 1; this }}); o.drop(); o.n ==> 1
        plot([1, 2]); gca().set(xlabel = "step"); 1 ==> 1
        let x = ones(2); let _ = x.reshape(2, 1); x.size ==> 2
        "#,
    );
}

#[test]
fn a_name_from_an_earlier_cell_comes_before_the_built_in() {
    let bench = Bench::new();
    bench.run("fn log(x) { print(x); } let round = |x| print(-x);");
    assert_eq!(bench.run("fn f(x) { x += 1; log(x); round(x); 0 } f(1)").trim_end(), "2\n-2\n0");
}

#[test]
fn the_functions_of_earlier_cells_are_known() {
    let bench = Bench::new();
    bench.run("fn step(w, g) { w - g } let grad = |w| 2 * w; let w = 1;");
    assert!(bench.error("for i in range(3) { step(w, 1); }").contains("`w = step(w, 1);`"));
    assert!(bench.error("fn train(w) { for i in range(3) { w -= grad(w); } }").contains("this change is lost"));
}

#[test]
fn what_is_certain_stops_the_cell_before_it_runs() {
    let bench = Bench::new();
    bench.run("let w = 1;");
    assert!(bench.error("w = 2; for i in range(3) { let w = w + 1; }").contains("hides"));
    assert_eq!(bench.json("w"), 1);
}
