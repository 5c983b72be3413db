//! Objects, and the freeing of circles.

use std::rc::Rc;

use lectern_engine::value::{self, Object};

use crate::{Bench, check};

#[test]
fn an_object_is_shared_and_anyone_may_change_it() {
    check(
        r#"
        let o = object(#{w: 0}); let p = o; p.w = 1; for q in [o] { q.w += 10; } fn f(m) { m.w += 100; } f(o); o.w ==> 111
        const O = object(#{v: []}); fn f() { O.v.push(1); O.n = 2; } f(); O ==> object(n: 2, v: [1])
        let inner = object(#{w: 0}); let opt = object(#{model: inner, step: |by = 1| { this.model.w += by; }}); opt.step(); opt.step(by = 2); inner.w ==> 3
        let o = object(#{a: 1, b: || this.c() + 1, c: || this.a}); [o.b(), o["a"], "a" in o, o.z ?? 0, type_of(o)] ==> [2, 1, true, 0, "object"]
        let o = object(#{k: 2, all: || range(3).map(|i| i * this.k)}); o.all() ==> [0, 2, 4]
        let o = object(#{activation: tanh}); o.activation(0.0) ==> 0.0
        let a = [1]; let o = object(#{v: a}); o.v.push(2); let b = o.v; b.clear(); [a, o.v] ==> [[1], [1, 2]]
        let o = object(#{n: 1}); o.me = o; o.me.me.n += 1; [o.me.n, o == o.me, o == object(#{n: 2})] ==> [2, true, false]
        let o = object(#{n: 1}); o.me = o; o ==> object(me: object(me: object(me: object(…), n: 1), n: 1), n: 1)
        object(#{name: "a", fit: || 1}) ==> object(name: "a", fit())
        to_json(object(#{w: [1], fit: || 1})) ==> "{\"w\":[1]}"
        let o = object(#{alpha: 1}); o.alpah !! did you mean `alpha`
        let o = object(#{train: || 1}); o.trian() !! did you mean `train`
        let m = Ridge(); fn f() { m.alpha = 5; } f(); m.alpha ==> 5.0
        "#,
    );
}

struct Probe(#[expect(dead_code, reason = "only its count is read")] Rc<()>);

impl Object for Probe {
    fn kind(&self) -> &'static str {
        "probe"
    }

    fn text(&self) -> String {
        String::new()
    }
}

#[test]
fn a_circle_is_freed_once_nothing_uses_it() {
    let circles = [
        "let o = #{d: take(probe)}; o.get = || o.d;",
        "let o = { let m = #{d: take(probe)}; m.get = || m.d; m };",
        "let o = object(#{d: take(probe)}); o.me = [o];",
        "fn make(d) { let f = (); f = || [f, d]; f } let o = make(take(probe));",
        "let o = object(#{d: take(probe), keep: || { this.f = || this.d; }}); o.keep();",
    ];
    for circle in circles {
        let (bench, count) = (Bench::new(), Rc::new(()));
        bench.interpreter.set_variable("probe", value::object(Probe(count.clone())));
        bench.run(circle);
        let held_by_rust = bench.interpreter.variable("o");
        bench.run("let o = 1;");
        assert!(Rc::strong_count(&count) > 1, "{circle}");
        drop(held_by_rust);
        bench.run("");
        assert_eq!(Rc::strong_count(&count), 1, "{circle}");
    }
}
