//! Makes a program of loops from any bytes, and runs it with and without the accelerator. The fuzzer uses it too.

use std::cell::RefCell;
use std::rc::Rc;

use lectern_engine::{Interpreter, Output, Settings};

const VARIABLES: &str = "let a = 1; let b = 2.5; let c = 0; let on = true; let v = arange(4); let u = v; \
    let X = arange(9).reshape(3, 3).T; let L = [1, 2.5, 3]; let M = L; let N = [[1, 2], [3.5, 4]]; let kept = [];
    let m = #{k: 1, v: [1, 2]}; let key = `k`; let o = object(#{k: 2, v: ones(2), add: |x| { this.k += x; this.k }});
    let bump = |x| { c += x; c }; let peek = || a; let held = |x| x * 2;";
const STATE: &str = "[a, b, c, on, v, u, X, L, M, N, m, o, kept.map(|f| f())]";

struct Maker<'b> {
    bytes: std::slice::Iter<'b, u8>,
    /// The variables in sight that hold numbers, most of the time.
    numbers: Vec<String>,
    names: usize,
    loops: usize,
    in_function: bool,
}

impl Maker<'_> {
    /// The first choice is always the simplest, so that a program ends when the bytes do.
    fn below(&mut self, count: usize) -> usize {
        usize::from(self.bytes.next().copied().unwrap_or(0)) % count
    }

    fn one_of(&mut self, choices: &str) -> String {
        let choices: Vec<_> = choices.split(' ').collect();
        choices[self.below(choices.len())].to_owned()
    }

    fn variable(&mut self) -> String {
        let at = self.below(self.numbers.len());
        self.numbers[at].clone()
    }

    fn new_name(&mut self) -> String {
        self.names += 1;
        format!("x{}", self.names)
    }

    fn key(&mut self) -> String {
        match self.below(12) {
            0..4 => self.one_of("0 1 -1 1.0"),
            11 => self.number(1),
            _ => format!("floor({}) % 2", self.variable()),
        }
    }

    fn element(&mut self) -> String {
        let (row, column) = (self.key(), self.key());
        match self.below(10) {
            0..3 => format!("{}[{row}]", self.one_of("v u L M")),
            3 | 4 => format!("X[{row}, {column}]"),
            5 | 6 => self.one_of("m.k o.k m[key] o[\"k\"]"),
            7 => format!("{}.v[{row}]", self.one_of("m o")),
            _ => format!("{}[{row}][{column}]", self.one_of("N X")),
        }
    }

    fn number(&mut self, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.variable() };
        match self.below(64) {
            0..12 => self.variable(),
            12..20 => self.one_of("1 2 3 7 0.5 -2 1e-3 pi 5 -0.0"),
            20..38 => format!("({} {} {})", self.number(depth), self.one_of("+ - * + - * / %"), self.number(depth)),
            38 => format!("({} ** {})", self.number(depth), self.one_of("2 -1 0.5 3 c")),
            39 | 40 => format!("(-({}))", self.number(depth)),
            41..46 => self.element(),
            46..49 => {
                format!("{}({})", self.one_of("abs sin floor round int float sqrt sign square"), self.number(depth))
            }
            49..52 => format!("{}({}, {})", self.one_of("max min div hypot"), self.number(depth), self.number(depth)),
            52..57 => format!("{}({})", self.one_of("half bump held outer sum_to fails"), self.number(depth)),
            57 => format!("(if {} {{ {} }} else {{ {} }})", self.truth(depth), self.number(depth), self.number(depth)),
            58 => self.one_of(
                "peek() sum(v) len(L) rand() N[1,0] at(L,1) at(v,2) len(v) m.v.len() X.shape[0] (m[key]??0) o.add(1)",
            ),
            59 => format!("({{ {} {} }})", self.block(depth), self.number(depth)),
            60 => format!("(switch {} {{ 1 => 5, 2 => {{ {} 6 }}, _ => b }})", self.variable(), self.block(depth)),
            61 => format!("(for q in 0..3 {{ if {} {{ break q; }} }} ?? 9)", self.truth(depth)),
            62 => self.one_of("1 2 0 9223372036854775807 nan inf on"),
            _ => self.one_of("1 2 3 4 5 6 v \"s\""),
        }
    }

    fn truth(&mut self, depth: usize) -> String {
        match self.below(10) {
            7 => self.one_of("on !on on (key)in(m) (`j`)in(m) (\"j\")!in(m) (key)in(o) (a)in(L) (c)in(m)"),
            8 if depth > 0 => format!("({} {} {})", self.truth(depth - 1), self.one_of("&& ||"), self.truth(depth - 1)),
            9 if depth > 0 => format!("!({})", self.truth(depth - 1)),
            _ => format!("{} {} {}", self.number(depth), self.one_of("< > <= >= == !="), self.number(depth)),
        }
    }

    /// Its variables are all used, since a change that is lost is an error.
    fn block(&mut self, depth: usize) -> String {
        let outer = self.numbers.len();
        let statements: String = (0..=self.below(3)).map(|_| self.statement(depth)).collect();
        let uses: String = self.numbers.drain(outer..).map(|name| format!("b = {name};")).collect();
        statements + &uses
    }

    fn looped(&mut self, depth: usize) -> String {
        let (name, other) = (self.new_name(), self.new_name());
        let (head, tail) = match self.below(12) {
            0..6 => {
                (format!("for {name} in {} {{", self.one_of("0..4 range(7) 1..=3 range(5,0,-2) range(4/2) 2..1")), "}")
            }
            6 => (format!("for {name} in {} {{", self.one_of("v L[:3] [2,0.5] range(0,1,0.4)")), "}"),
            7 => (format!("for [{name}, {other}] in enumerate(v) {{ b = {other};"), "}"),
            8 => (format!("for ({other}, {name}) in v {{ b = {other};"), "}"),
            9 => (format!("{{ let {other} = 0; while {other} < 5 {{ {other} += 1; let {name} = {other};"), "} }"),
            10 => (
                format!("{{ let {other} = 0; loop {{ {other} += 1; if {other} > 4 {{ break; }} let {name} = {other};"),
                "} }",
            ),
            _ => (
                format!("{{ let {other} = 0; do {{ {other} += 1; if {other} > 4 {{ break; }} let {name} = {other};"),
                "} until !on; }",
            ),
        };
        self.numbers.push(name.clone());
        self.loops += 1;
        let body = self.block(depth);
        self.loops -= 1;
        self.numbers.pop();
        format!("{head} {body} if on {{ print({name}); }} {tail}\n")
    }

    fn statement(&mut self, depth: usize) -> String {
        let inner = depth.saturating_sub(1);
        match self.below(if depth == 0 { 20 } else { 32 }) {
            0..7 => {
                format!("{} {} {};", self.variable(), self.one_of("+= = -= *= = /= %="), self.number(depth.min(2) + 1))
            }
            7..10 => format!("{} {} {};", self.element(), self.one_of("= += *= %="), self.number(2)),
            10 | 11 => {
                let (value, name) = (self.number(2), self.new_name());
                self.numbers.push(name.clone());
                let again = if self.below(4) == 3 {
                    format!("kept.push(|| {name}); let {name} = {name} + 1;")
                } else {
                    String::new()
                };
                format!("let {name} = {value}; {again}")
            }
            12 => format!("{}.push({});", self.one_of("L M"), self.number(1)),
            13 => format!("on = {};", self.truth(1)),
            14 => self.one_of(
                "u=v; M=L; v=v+1; X=X.T; N[0]=L[:2]; held=|x|x-1; held=half; key=`j`; m.v=v; c=0; a=1;b=2;c=3;",
            ),
            15 => format!("[{}, {}] = [{}, {}];", self.variable(), self.variable(), self.number(1), self.number(1)),
            16 => format!("kept.push(|| {});", self.variable()),
            17 | 18 if self.loops > 0 => format!("if {} {{ {}; }}", self.truth(1), self.one_of("continue break")),
            19 if self.in_function => format!("if {} {{ return {STATE}; }}", self.truth(1)),
            17..20 => format!("print({});", self.number(1)),
            20..24 => {
                format!("if {} {{ {} }} else {{ {} }}\n", self.truth(inner), self.block(inner), self.block(inner))
            }
            24..29 => self.looped(inner),
            _ => format!("try {{ {} }} catch (e) {{ print(e); a = 1; b = 2; c = 3; }}\n", self.looped(inner)),
        }
    }
}

pub fn program(bytes: &[u8]) -> String {
    let numbers = ["a", "b", "c"].map(str::to_owned).into();
    let mut maker = Maker { bytes: bytes.iter(), numbers, names: 0, loops: 0, in_function: false };
    maker.in_function = maker.below(2) == 1;
    let functions = "seed(0); fn half(x, by = 2) { x / by } fn outer(x) { x + a } fn at(items, i) { items[i] }
        fn sum_to(n) { if !(n > 0 && n < 6) { return 0; } n + sum_to(n - 1) }
        fn fails(x) { if x > 40 { throw x; } half(x) }";
    let (first, second) = (maker.looped(3), maker.looped(2));
    let body = format!("try {{ {first} }} catch (e) {{ print(e, {STATE}); a = 1; b = 2; c = 3; }}\n{second}");
    match maker.in_function {
        true => format!("{functions}\n{VARIABLES}\nfn main() {{ {VARIABLES}\n{body} {STATE} }}\nprint(main());"),
        false => format!("{functions}\n{VARIABLES}\n{body}"),
    }
}

/// All that the program prints, its error, and its variables afterwards.
pub fn outcome(program: &str, compile_after: Option<u32>) -> String {
    let shown = Rc::new(RefCell::new(String::new()));
    let sink = shown.clone();
    let interpreter = Interpreter::new(Settings::default(), move |output| match output {
        Output::Text(text) => *sink.borrow_mut() += &text,
        Output::Error(error) | Output::Warning(error) => *sink.borrow_mut() += &error.render(false),
        _ => {}
    });
    interpreter.compile_after(compile_after);
    interpreter.run("program", program);
    interpreter.run("state", &format!("print({STATE});"));
    shown.take()
}

pub fn compare(bytes: &[u8]) -> String {
    let program = program(bytes);
    let interpreted = outcome(&program, None);
    assert!(!interpreted.contains("internal error"), "{program}\n{interpreted}");
    for visits in [0, 2] {
        let compiled = outcome(&program, Some(visits));
        let difference = interpreted.lines().zip(compiled.lines()).find(|(a, b)| a != b);
        assert!(compiled == interpreted, "{program}\ncompiled after {visits}: {difference:#?}");
    }
    interpreted
}
