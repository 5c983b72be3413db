use std::fmt::Write;

use super::facts::visit;
use crate::node::NodeKind;
use crate::{Placement, Span, Surroundings, lower};

/// What the checks say: `!` and the code that is refused, or each piece that is marked as `lost`, or as `discarded`.
fn findings(code: &str) -> String {
    let surroundings =
        Surroundings { placement: Placement::TopLevel, is_global: &|name| name == "earlier", effects_of: &|_, _| None };
    let tree = match lower(code, Span::of(code), &surroundings) {
        Ok(lowered) => lowered.tree,
        Err(error) => return format!("! {}", &code[error.span.range()]),
    };
    let mut found = Vec::new();
    for routine in &tree.routines {
        visit(routine, &mut |node| {
            let (lost, discarded) = match &node.kind {
                NodeKind::Assign(assignment) => (assignment.lost.get(), None),
                NodeKind::Call(call) => (call.lost.get(), call.discarded.get()),
                _ => (None, None),
            };
            let marks = lost.map(|mark| ("lost", mark)).into_iter().chain(discarded.map(|mark| ("discarded", mark)));
            found.extend(marks.map(|(kind, mark)| format!("{kind} {}", &code[mark.span.range()])));
        });
    }
    found.join(", ")
}

/// Each line is `code ==> findings`, or code alone if there are none.
#[track_caller]
fn check(table: &str) {
    let faults = table.lines().map(str::trim).filter_map(|line| {
        let (code, wanted) = line.split_once(" ==> ").unwrap_or((line, ""));
        Some(findings(code)).filter(|found| found != wanted).map(|found| format!("{line}\n    got {found}"))
    });
    let faults: Vec<_> = faults.collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_change_that_reaches_nothing_is_found() {
    check(
        "fn step(w, g) { w -= 0.1 * g; } ==> ! w -= 0.1 * g
        fn f(w) { print(w); w = 2 * w; } ==> ! w = 2 * w
        fn f(w) { w -= 1; let z = w; } ==> ! w -= 1
        fn f(w) { w -= 1; w = 3; w } ==> ! w -= 1
        fn swap(a, b) { let t = a; a = b; b = t; } ==> ! a = b
        fn swap(a, b) { [a, b] = [b, a]; } ==> ! [a, b] = [b, a]
        fn swap(a, i, j) { [a[i], a[j]] = [a[j], a[i]]; } ==> lost [a[i], a[j]] = [a[j], a[i]]
        fn add(a, x) { a.push(x) } ==> lost a.push(x)
        fn add(a, x) { push(a, x); 1 } ==> lost push(a, x)
        fn f(a) { a.pop(); 1 } ==> lost a.pop()
        fn f(s) { s.trim(); } ==> lost s.trim()
        fn f(a) { a.for_each(|| this += 1); } ==> lost a.for_each(|| this += 1)
        let f = |x| { x *= 2; }; ==> ! x *= 2
        for x in xs { print(x); x = x * 2; } ==> ! x = x * 2
        for [k, v] in pairs { v += 1; } ==> ! v += 1
        for (x, i) in xs { x[i] = 0; } ==> lost x[i] = 0
        for i in range(3) { let row = X[i]; row[0] = 1; } ==> lost row[0] = 1
        for i in range(3) { let row = X[i]; row /= 2; } ==> ! row /= 2
        fn f(e) { let h = history; h.push(e); } ==> lost h.push(e)
        fn f(pair) { let [a, b] = pair; a.push(b); } ==> lost a.push(b)",
    );
}

#[test]
fn feeding_only_its_own_next_update_is_no_use() {
    check(
        "fn f(w) { for i in range(9) { let g = 2 * w; w -= g; } } ==> ! w -= g
        fn f(w) { while norm(w) > 1 { w /= 2; } } ==> ! w /= 2
        fn f(w) { loop { w /= 2; if norm(w) < 1 { break; } } print(1); } ==> ! w /= 2
        fn f(w) { loop { w /= 2; if norm(w) < 1 { return; } } } ==> ! w /= 2
        fn grad(w) { 2 * w } fn f(w) { for i in 0..9 { w -= grad(w); } } ==> ! w -= grad(w)
        let grad = |w| 2 * w; fn f(w) { for i in 0..9 { w -= grad(w); } } ==> ! w -= grad(w)
        fn f(w) { let all = []; for i in 0..9 { w -= 1; all.push(w); } } ==> ! w -= 1
        fn f(m) { for i in 0..9 { m.w = m.w - sum(m.w); } } ==> lost m.w = m.w - sum(m.w)
        fn f(w, seen) { for i in 0..9 { w -= 1; seen.push(w); } w } ==> lost seen.push(w)
        fn f(m) { for i in 0..9 { m.learn(i); } } ==> lost m.learn(i), discarded m.learn(i)
        fn walk(n, seen) { seen.push(n); if n > 0 { walk(n - 1, seen); } } ==> lost seen.push(n)
        fn f(w, c) { if c { w -= 1; return 0; } w } ==> ! w -= 1",
    );
}

#[test]
fn working_copies_are_legal() {
    check(
        "fn centred(v) { v -= mean(v); v }
        fn f(v) { v -= 1; v; }
        fn gcd(a, b) { while b != 0 { let t = b; b = a % b; a = t; } a }
        fn fib(a, b) { [a, b] = [b, a + b]; a }
        fn steps(n) { let k = 0; while n > 1 { n /= 2; k += 1; } k }
        fn f(n) { do { print(1); n -= 1; } while n > 0; }
        fn f(w) { for i in 0..9 { print(w); w -= 1; } }
        fn f(w) { for i in 0..9 { print(w); if i < 3 { w -= 1; continue; } w = 0; } }
        fn f(w) { loop { if done() { w = 1; break; } if late() { w = 2; break; } } w }
        fn f(n) { loop { n -= 1; if n < 0 { break; } print(1); } }
        fn f(n) { n -= 1; if n < 0 { return; } print(1); }
        fn f(n) { n -= 1; if n < 0 { throw 1; } }
        fn f(n) { n -= 1; if n < 0 { 1 } else { 2 } }
        fn f(n) { n -= 1; switch n { 0 => 1, _ => 2 } }
        fn f(n) { n -= 1; n > 0 && shout(); 1 }
        fn f(n) { n -= 1; for i in range(n) { print(1); } }
        fn f(n) { n -= 1; loop { break n; } }
        fn f(w) { try { w = 1; risk(); w = 2; risk(); w = 3; } catch { return w; } w }
        fn f(A) { A += 1; try { let L = cholesky(A); true } catch { false } }
        fn f(A) { A += 1; let start = timestamp(); let B = inv(A); start.elapsed }
        fn f(w, seen) { seen.push(w); print(len(seen)); }
        fn f(w, log) { w -= 1; log.last = w; log }
        fn f(w) { w -= 1; this.w = w; }
        fn f(w) { w -= 1; || w }
        fn f(w) { let show = || w; w -= 1; show }
        fn f(w) { w -= 1; eval(\"w\") }
        fn f(w, grad) { for i in 0..9 { w -= grad(w); } }
        fn loud(w) { print(w); 1 } fn via(w) { loud(w) } fn f(w) { for i in 0..9 { w -= via(w); } }
        fn f(g) { g = |x| x; g(1) }
        fn f(n, path) { print(path); path.push(n); n -= 1; if n > 0 { f(n, path); } }
        fn f(n, sum) { if n == 0 { return sum; } sum += n; f(n - 1, sum) }
        fn last(a) { a.pop() }
        fn f(s) { s.trim() }
        fn f(a) { a.for_each(|| print(this)); }
        fn f(big) { let s = sum(big); big = (); s }
        fn f(n) { let k = n; k /= 10; print(k); k /= 10; }
        fn f() { let a = []; a.push(1); let n = 0; n += 1; }
        for m in models { m = m.fit(X, y); }
        for row in X { row /= 2; s += sum(row); }
        for i in 0..3 { let row = X[i]; row[0] = 1; X[i] = row; }
        let row = X[0]; row[0] = 1;",
    );
}

#[test]
fn a_let_must_not_hide_what_it_means_to_set() {
    check(
        "let w = 0; for i in 0..3 { let w = w + 1; print(w); } ==> ! let w = w + 1
        for i in 0..3 { let earlier = earlier + 1; print(earlier); } ==> ! let earlier = earlier + 1
        fn f(w, b) { loop { let [w, b] = step(w, b); print(w); } } ==> ! let [w, b] = step(w, b)
        let w = 0; loop { let next = w - 1; let w = next; print(w); } ==> ! let w = next
        let best = 9; if e < 3 { let best = e; } ==> ! let best = e
        let best = 9; for e in es { if e < best { let best = e; print(best); } } ==> ! let best = e
        let gap = 9; while gap > 1 { let gap = measure(); print(gap); } ==> ! let gap = measure()
        for x in xs { if x < 0 { let x = -x; print(x); } } ==> ! let x = -x
        let x = 1; let x = x + 1; for i in 0..3 { let x = 10 * i; print(x); }
        let x = 1; { let x = x + 1; print(x); }
        for x in xs { let x = 2 * x; print(x); }
        let b = 1; for i in 0..3 { let [a, b] = pair(i); print(a); }
        let f = 1; for i in 0..3 { let f = |x| x; print(f(i)); }
        let y = 1; for d in ds { let m = train(d, y); let y = m.predict(X); print(y); }
        let w = 1; fn f() { if true { let w = w + 1; w } }",
    );
}

#[test]
fn a_changed_copy_must_be_kept() {
    check(
        "t.dropna(); print(t); ==> discarded t.dropna()
        t.dropna().round(2); ==> discarded t.dropna().round(2)
        for i in 0..3 { append(v, i) } ==> discarded append(v, i)
        vstack([A, row]); ==> discarded vstack([A, row])
        a.map(|x| 2 * x); ==> discarded a.map(|x| 2 * x)
        push(m.a, 1); m.get(1).push(2); ==> discarded push(m.a, 1), discarded m.get(1).push(2)
        fn step(w, g) { w - 0.1 * g } step(w, g); ==> discarded step(w, g)
        let step = |w| { let next = w / 2; next }; step(w); ==> discarded step(w)
        w - 0.1 * g; w ==> ! w - 0.1 * g
        if c { x == 3 } x ==> ! x == 3
        fn f(n) { if n == 0 { 1 } n * f(n - 1) } ==> ! 1
        let start = timestamp(); for i in 0..3 { v.append(i); } start.elapsed ==> discarded v.append(i)
        if c { t.dropna(); } ==> discarded t.dropna()
        if c { t.dropna() }
        ones(9, 9) @ ones(9, 9); 1
        t.dropna()
        x + 1;
        fn f(t) { t.dropna(); }
        hist(x); a.pop(); rand(3); solve(A, b); x; a.map(|x| print(x));
        fn show(w) { print(w); 2 * w } show(w);
        fn burn(n) { rand(n); } burn(n);
        shout() + 1; ok || shout(); 1
        try { x.reshape(7); x + y; print(1); } catch { }
        let start = timestamp(); for i in 0..9 { sort(v); A @ A; } print(start.elapsed);",
    );
}

/// Any of these would take minutes, were the work to grow with the product of locals and branches.
#[test]
fn long_and_deep_cells_are_checked() {
    let repeated = |count: usize, piece: &dyn Fn(usize) -> String| (0..count).map(piece).collect::<String>();
    let mut code = format!("fn f(w) {{ {} loop {{", repeated(20_000, &|at| format!("let v{at} = w;")));
    code += &repeated(20_000, &|at| format!("v{at} = v{} + 1; if v{at} > 0 {{ break; }}", at / 2));
    write!(code, "}} {} w = w{}; {} }}", "loop {".repeat(30), " + 1".repeat(1900), "}".repeat(30)).unwrap();
    let checked = std::thread::Builder::new().stack_size(64 << 20).spawn(move || findings(&code));
    assert!(checked.unwrap().join().unwrap().starts_with("! w = w + 1"));
}
