//! Ordinary Rhai programs print what Rhai itself prints.

use std::cell::RefCell;
use std::rc::Rc;

use crate::Bench;

/// What a program prints under an unchanged Rhai, or `None` if it fails.
pub fn under_rhai(code: &str) -> Option<String> {
    let printed = Rc::new(RefCell::new(String::new()));
    let (sink, mut engine) = (printed.clone(), rhai::Engine::new());
    engine.set_optimization_level(rhai::OptimizationLevel::None).set_max_expr_depths(0, 0).set_max_call_levels(64);
    engine.on_print(move |line| *sink.borrow_mut() += &format!("{line}\n"));
    engine.run(code).ok().map(|()| printed.take())
}

const PROGRAMS: &str = r###"
let x; print(x); let y = { let x = 2; x * 3 }; print(y); let y = "again"; print(y)
const N = 3; fn f() { global::N + 1 } print(f())
let s = 0; for (v, i) in [5, 6, 7] { if i == 1 { continue; } s += v * i; } print(s)
let i = 0; print(loop { i += 1; if i > 3 { break i * 2; } }); do { i -= 1; } until i == 0; do { i += 2; } while i < 5; print(i)
for i in range(10, 0, -4) { print(i); } for x in range(0.0, 1.0, 0.25) { print(x); } for i in 1..=2 { print(i); } for i in range(8..18, 3) { print(i); }
for c in "hé" { print(c); } for c in "abc".chars(1) { print(c); } for b in 5.bits(0..3) { print(b); }
for v in [1, "a", 2.5, (), [1, 2], 'c', 7, -1, #{a: 1}] { print(switch v { 1 | -1 => "one", "a" => { "text" } 2.5 => "float", () => "unit", [1, 2] => "list", 'c' if v > 'a' => "char", #{a: 1} => "map", 5..9 => "some", _ => "other" }); }
try { throw #{code: 4}; } catch (e) { print(e.code); } try { try { throw 1; } catch { throw; } } catch (e) { print(e); }
fn risky() { throw "no"; } try { [1].map(|x| risky()); } catch (e) { print(e); } try { missing } catch (e) { print(e.line); }
let m = #{k: 1, "two words": [1], inner: #{z: 2}}; m.k += 1; m["two words"].push(2); m.inner.z *= 3; m.new_key = 1; print(m); print(m.keys()); print(m.len())
let m = #{a: 1}; m += #{b: 2}; m.mixin(#{c: 3}); m.remove("a"); print(m + #{d: 4}); print("b" in m); print(m.values()); print(m.to_json())
let m = (); print(m?.a?.b ?? 7); print(m?[0] ?? 8); print(m?.len() ?? 9); print(false && m.a); fn f(x) { let v = x ?? return 5; v } print(f(()))
let counter = #{n: 0, add: |k| this.n += k, get: || this.n}; counter.add(2); counter.add(3); print(counter.get())
let n = 1; let bump = || n += 1; bump.call(); n *= 10; bump.call(); print(n)
fn make() { let n = 0; || { n += 1; n } } let a = make(); let b = make(); a.call(); print([a.call(), b.call()])
let fs = []; for i in 0..3 { let j = i; fs.push(|| j); } print(fs.map(|f| f.call())); let k = 2; let add = |a| |b| a + b + k; print(add.call(1).call(3))
{ let f = |x| x + 1; let f = |x| f.call(x) * 2; print(f.call(1)) }
fn add(a, b) { a + b } fn add(a) { a } let f = Fn("add").curry(1); print([f.call(2), call(f, 3), Fn("add").call(9)]); print(Fn("add").name); print(f.is_anonymous)
fn bump(k) { this += k; } let x = 1; x.bump(2); x.call(Fn("bump"), 3); x.call(|k| this *= k, 2); print(x); let a = [[1]]; a[0][0].bump(1); print(a)
fn int.kind() { "int" } fn "string".kind() { "string" } print(1.kind() + "".kind())
fn f() { x += 1; } let x = 1; f!(); { let x = 10; f!(); print(x); } print(x)
let x = 1; eval("x += 1; let y = 5;"); { eval("let z = x + y"); print(z); } fn f(a) { eval("a * 2") } print([x, y, f(4)])
let x = 1; fn f(a) { a } print([is_def_var("x"), is_def_var("q"), is_def_fn("f", 1), is_def_fn("f", 2)])
print(early(3)); fn early(n) { if n > 2 { return "big"; } "small"; } private fn hidden() { 1 } print(hidden())
let a = [3, 1, 2]; a.sort(); a.reverse(); push(a, 4); a += [5, 6]; a.insert(0, 0); print(a); print([a.pop(), a.shift(), a.len, a[-1], a.is_empty]); print(a + [9])
let a = [1, 2, 3, 4]; print(a.filter(|v| v > 1).map(|v, i| v * i).reduce(|s, v| s + v, 0)); print([a.some(|v| v > 3), a.all(|v| v > 3), a.index_of(|v| v == 3)]); print(a.zip([5, 6], |p, q| p + q))
let a = [1, 2, 3, 4]; a.for_each(|| this *= 2); print(a.retain(|v| v > 2)); print(a.drain(0, 1)); a.splice(0, 1, [7, 7]); print(a.split(1)); print(a)
fn label(v, i) { `${i}:${v}` } print(["a"].map(label)); print(["a"].map(Fn("label"))); print([" a "].map(Fn("len")))
let s = " héllo "; s.trim(); s[0] = 'H'; s += '!'; s.replace("l", "L"); s.append(1); print(s); print([s.len, s[1], s[1..3], s.to_upper(), s.split("L"), s.index_of('o'), "é" in s])
print("a" + 1 + 2.5 + true + () + [1] + 'c'); print(1 + "a"); print('a' + 'b'); print("abc" - "b"); print(["a" < "b", 'a' == "a", max("a", "b"), min(1, 2), max(1, 2.5)])
print("t\t\x41\u00e9\U0001F600 ""q"" \\"); print(#"raw "text" \n"#); print(`a``b \${x} ${ let y = 2; y + 1 } ${`${1}`} \n`); print('\'')
let x = 0b1010; x[0] = true; x <<= 1; x |= 1; x &= 0xff; print([x, x[1], x[1..3], x >> 1, 1 << -1, x.to_hex(), 0o17, true ^ true, true & false])
let b = blob(2, 7); b[0] = 1; b.push(300); b += 1; print(b); print([b.len(), b[2], b == b]); for byte in b { print(byte); }
print([parse_int("12"), parse_float("1.5"), 2.7.to_int(), 3.to_float(), abs(-3), (-2.5).abs(), sign(-2), 2.5.floor(), 2.5.ceiling, 2.5.int(), 2.5.fraction, 3.is_odd, PI(), E()])
print([atan(1.0, 2.0), hypot(3.0, 4.0), log(8.0, 2.0), 1.0.to_degrees(), 2 ** 10, 7 % 3, 2.5.sign()])
print([type_of(1), type_of(1.0), type_of("a"), type_of('a'), type_of([]), type_of(#{}), type_of(()), type_of(|| 1), type_of(1..2), type_of(1..=2), type_of(timestamp()), type_of(blob()), true.type_of()])
let r = 2..5; print([r, r.start, r.end, 3 in r, 5 !in r, r == (2..5)]); let t = timestamp(); print([t.elapsed >= 0.0, t <= timestamp(), timestamp() - t >= 0.0])
let a = [1]; let b = take(a); print([a, b]); let x = 1; x.tag = 3; print(x.tag); print(parse_json(`{"a": [1, null]}`))
print(1); exit(); print(2)
print(1); return; print(2)
/* a /* nested */ comment */ print(if false { 1 } else if true { 2 } else { 3 }); ;; { print(1) } { print(2) } // the end
"###;

const FAILURES: &str = r#"
const K = 1; K = 2;
const A = [1]; A.push(2);
const A = [1]; A[0] = 2;
{ let x = 1; } x
fn f() { y } { let y = 1; f() }
fn f(a, a) { }
fn f() { } fn f() { }
{ fn f() { } }
break;
#{a: 1, a: 2}
[1][1]
"a"[3]
this
let x = 1; x.y
1 + [1]
Fn("absent").call()
"#;

#[test]
fn programs_print_the_same() {
    for program in PROGRAMS.trim().lines() {
        let wanted = under_rhai(program).unwrap_or_else(|| panic!("not Rhai: {program}"));
        assert_eq!(Bench::new().run(program), wanted, "{program}");
    }
}

#[test]
fn faulty_programs_fail_under_both() {
    for program in FAILURES.trim().lines() {
        assert_eq!(under_rhai(program), None, "{program}");
        assert!(!Bench::new().error(program).contains("internal error"));
    }
}

#[test]
fn text_of_several_lines_reads_the_same() {
    let program = "#!/usr/bin/env lectern\nprint(\"a\\\n       b\");\nprint(`\nc\n  d`);\n/// About f.\nfn f() { }";
    let wanted = under_rhai(&program[program.find('\n').unwrap()..]).unwrap();
    assert_eq!(Bench::new().run(program), wanted);
    assert_eq!(Bench::new().run(&program.replace('\n', "\r\n")), wanted);
}
