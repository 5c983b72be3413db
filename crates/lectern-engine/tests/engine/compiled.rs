//! The accelerator changes nothing but speed.

use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::{Bench, programs};

#[test]
fn generated_programs_do_the_same_compiled() {
    let count = std::env::var("LECTERN_PROGRAMS").map_or(600, |count| count.parse().unwrap());
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[7; 32]);
    let outcomes =
        (0..count).map(|_| programs::compare(&std::array::from_fn::<u8, 400, _>(|_| random.next_u32() as u8)));
    // A program that is refused before it starts has no variables, and tests nothing.
    let started = outcomes.filter(|outcome| !outcome.contains("there is no variable called `a`")).count();
    assert!(started > count / 2, "{started} of {count}");
}

#[test]
fn what_a_generator_seldom_writes_does_the_same_compiled() {
    let many: String = (0..300).map(|at| format!("let v{at} = i + {at}; s += v{at};")).collect();
    let flags: String =
        (0..12).map(|at| format!("f{at} = if (i >> {at}) % 2 == 0 {{ 1 }} else {{ 0.5 }}; s += f{at};")).collect();
    let declared: String = (0..12).map(|at| format!("let f{at} = 0;")).collect();
    let programs = [
        &format!("let s = 0; for i in 0..5 {{ {many} }} s"),
        &format!("let s = 0; {declared} for i in 0..4096 {{ {flags} }} [s, f0, f11]"),
        "fn f(n) { if n == 0 { 0 } else { 1 + f(n - 1) } } f(3000)",
        "fn f(n) { f(n + 1) } f(0)",
        "fn even(n) { n == 0 || odd(n - 1) } fn odd(n) { n != 0 && even(n - 1) } [even(101), odd(101)]",
        "fn g(v, i) { v[i] } fn f(v, i) { g(v, i) + 1 } let n = 0; for i in 0..9 { n += f([1, 2, 3], i); }",
        "fn f(x) { abs(x) } let r = [f(-1), f(-2)]; let abs = |x| 7; r + [f(-1), f(-2)]",
        "fn f() { pi } let r = [f(), f()]; let pi = 3; r + [f(), f()]",
        "let n = 0; let f = || n += 1; f(); f(); const n = 5; f()",
        "let s = 0; for i in 0..9 { s += eval(`i * ${i}`); } s",
        "fn g() { s += i; } let s = 0; for i in 0..9 { g!(); } s",
        "let s = 0; for i in 9223372036854775805..=9223372036854775807 { s = i; } for j in 0..3 { for i in s - 1..=s { print(i); } }",
        "for j in 0..3 { for i in range(1, 2, j - 2) { print(i); } }",
        "let m = array([true, false]); for i in 0..9 { m[i % 2] = i % 3 == 0; print(m[0]); }",
        "let x = 1; x.tag = 3; for i in 0..9 { let y = x; print(y.tag); }",
        "let x = 0; for i in 0..9 { x[i] = true; } x",
        "let s = ``; for c in `abc`.chars() { for d in `xy` { s = s + c + d; } } s",
        "let o = object(#{n: 0, add: |k| { for i in 0..k { this.n += i; } }}); for i in 0..9 { o.add(i); } o.n",
        "fn make(n) { || { n += 1; n } } let f = [make(0), make(0.5)]; let s = 0; for i in 0..9 { let g = f[i % 2]; s += g(); } s",
        "let k = 1; let f = |x| k * x; let s = 0; for i in 0..99 { s += f(i) + f(1); if i % 7 == 0 { k += 0.5; } } s",
        "let k = 1; let up = || k += 1; fn f(x) { k * x } let s = 0; for i in 0..99 { s += f(i); if i % 7 == 0 { up(); } } s",
        "let s = 0; fn g() { s } fn f(x) { if x % 9 == 8 { g() } else { x } } for i in 0..99 { s += f(i); } s",
        "fn add(f) { let s = 0; for i in 0..9 { s += f(i); } s } fn by(k) { |x| k * x } let [a, b] = [by(2), by(3)];
         let s = 0; for i in 0..9 { s += add(a) - add(b) / 7; } s",
        "fn main() { let f = |x| x; let s = 0; for i in 0..9 { if i == 7 { f = 3; } s += f(i); } s } main()",
        "fn f(a, b, c, d) { if a == 0 { b - c * d } else { f(a - 1, c, d, b + 0.5) } } [f(9, 1, 2, 3), f(10, 1, 2, 3)]",
        "let v = zeros(9); fn at(i) { if i == 30 { v[3] } else { i } } for i in 0..40 { v[i % 9] += at(i) + v[0]; } v",
        "let o = object(#{n: 0, add: |k| { this.n += k; if k == 5 { this.add = |j| { this.n -= j; }; } }});
         for i in 0..9 { o.add(i); if i == 7 { o = #{n: o.n, add: |j| { this.n *= j; }}; } } o.n",
        "for i in 0..9 { if i == 5 { exit(); } print(i); }",
        "for i in 0..9 { try { throw i; } catch { if i == 5 { throw; } } }",
        "let v = zeros(9); fn total() { sum(v) } for i in 0..9 { for j in 0..9 { v[j] += i; } print(total()); }",
    ];
    for program in programs {
        let outcomes = [None, Some(0), Some(2)].map(|visits| {
            let bench = Bench::new();
            bench.interpreter.compile_after(visits);
            (bench.attempt(program).map_err(|error| error.render(false)), bench.interpreter.summaries())
        });
        assert!(!format!("{:?}", outcomes[0]).contains("internal error"), "{program}");
        assert_eq!([&outcomes[1], &outcomes[2]], [&outcomes[0]; 2], "{program}");
    }
}

#[test]
fn ctrl_c_leaves_the_variables_as_they_stood() {
    let loops = [
        "loop { n += 1; v[0] += 1; }",
        "for i in 0..1 << 60 { n += 1; v[0] += 1; }",
        "fn wait(k) { if k > 0 { wait(k - 1); wait(k - 1); } } loop { n += 1; v[0] += 1; if n > 99 { wait(90); } }",
    ];
    for code in loops {
        let settings = lectern_engine::Settings::default();
        let interrupt = settings.interrupt.clone();
        let bench = Bench::with(settings);
        bench.interpreter.compile_after(Some(3));
        bench.run("let n = 0; let v = zeros(1);");
        std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(std::time::Duration::from_millis(200));
                interrupt.raise();
            });
            assert!(bench.error(code).contains("interrupted"));
        });
        interrupt.clear();
        assert_eq!(bench.json("n > 9 && (n - v[0]) in [0, 1]"), true, "{code}");
    }
}
