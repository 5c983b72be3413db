//! A program that registers one of everything.

use std::cell::RefCell;
use std::rc::Rc;

use lectern::engine::{Interpreter, Output, Settings};
use lectern::ndarray::{Array1, Array2};
use lectern::rhai::packages::Package;
use lectern::rhai::{self, Dynamic, Engine, EvalAltResult, FnPtr, Module, NativeCallContext, def_package};

type Fallible<T> = Result<T, Box<EvalAltResult>>;

#[derive(Clone, Copy, PartialEq)]
pub struct Point(f64, f64);

/// It counts the copies that lie behind it.
#[derive(Default)]
struct Bag(Vec<i64>, i64);

impl Clone for Bag {
    fn clone(&self) -> Self {
        Self(self.0.clone(), self.1 + 1)
    }
}

impl IntoIterator for Bag {
    type Item = i64;
    type IntoIter = std::vec::IntoIter<i64>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[derive(Clone)]
struct Unnamed;

def_package! {
    Physics(module) {
        module.set_var("GRAVITY", 9.5);
        module.set_native_fn("weight", |mass: f64| Ok(9.5 * mass));
    }
}

fn add_types(engine: &mut Engine) {
    engine
        .register_type_with_name::<Point>("Spot")
        .register_fn("spot", Point)
        .register_get_set("x", |p: &mut Point| p.0, |p: &mut Point, x: f64| p.0 = x)
        .register_get("mirrored", |p: &mut Point| Point(p.1, p.0))
        .register_fn("norm", |p: &mut Point| p.0.hypot(p.1))
        .register_fn("abs", |p: Point| Point(p.0.abs(), p.1.abs()))
        .register_fn("slide", |p: &mut Point, by: f64| p.0 += by)
        .register_fn("explode", |_: &mut Point| -> i64 { panic!("bang") })
        .register_fn("to_string", |p: &mut Point| format!("<{} {}>", p.0, p.1))
        .register_fn("+", |a: Point, b: Point| Point(a.0 + b.0, a.1 + b.1))
        .register_fn("*", |k: f64, p: Point| Point(k * p.0, k * p.1))
        .register_fn("-", |p: Point| Point(-p.0, -p.1))
        .register_fn("==", |a: Point, b: Point| a == b);
    engine
        .register_type_with_name::<Bag>("Bag")
        .register_fn("bag", Bag::default)
        .register_fn("push", |bag: &mut Bag, item: i64| bag.0.push(item))
        .register_fn("+=", |bag: &mut Bag, item: i64| bag.0.push(item))
        .register_fn("len", |bag: &mut Bag| bag.0.len() as i64)
        .register_fn("contains", |bag: &mut Bag, item: i64| bag.0.contains(&item))
        .register_get("copies", |bag: &mut Bag| bag.1)
        .register_fn("fill", |context: NativeCallContext, bag: &mut Bag, make: FnPtr| -> Fallible<()> {
            bag.0.push(make.call_within_context(&context, ())?);
            Ok(())
        })
        .register_indexer_get_set(
            |bag: &mut Bag, at: i64| bag.0[at as usize],
            |bag: &mut Bag, at: i64, item: i64| bag.0[at as usize] = item,
        )
        .register_iterator::<Bag>()
        .register_fn("unnamed", || Unnamed);
}

fn is_plain(value: &Dynamic) -> bool {
    let of_list = value.as_array_ref().map(|list| list.iter().all(is_plain));
    of_list.or_else(|_| value.as_map_ref().map(|map| map.values().all(is_plain))).unwrap_or(value.is_int())
}

fn add_functions(engine: &mut Engine) {
    let kept = Rc::new(RefCell::new(None));
    let keeper = kept.clone();
    engine
        .register_fn("half", |x: f64| x / 2.0)
        .register_fn("refuse", || -> Fallible<()> { Err("not today".into()) })
        .register_fn("total", |array: lectern::Array| array.to_vec().unwrap().iter().sum::<f64>())
        .register_fn("gram", |x: Array2<f64>| x.t().dot(&x))
        .register_fn("double", |v: &mut Array1<f64>| *v *= 2.0)
        .register_fn("peek", |v: &mut Array1<f64>| v[0])
        .register_fn("bump", |n: &mut i64| *n += 1)
        .register_fn("stamp", |list: &mut rhai::Array| list.push(0_i64.into()))
        .register_fn("is_plain", |value: Dynamic| is_plain(&value))
        .register_fn("gives_plain", |context: NativeCallContext, f: FnPtr| {
            f.call_within_context(&context, ()).map(|value: Dynamic| is_plain(&value))
        })
        .register_fn("halver", || FnPtr::new("half").unwrap())
        .register_fn("remember", move |f: FnPtr| drop(keeper.replace(Some(f))))
        .register_fn("recall", move |context: NativeCallContext, x: Dynamic| -> Fallible<Dynamic> {
            let f: FnPtr = kept.borrow().clone().unwrap();
            f.call_within_context(&context, (x,))
        });
    let (mut geo, mut solid) = (Module::new(), Module::new());
    solid.set_native_fn("cube", |side: f64| Ok(side.powi(3)));
    geo.set_var("SIDES", 2_i64).set_sub_module("solid", solid);
    geo.set_native_fn("mean", |a: f64, b: f64| Ok((a * b).sqrt()));
    geo.set_native_fn("reset", |p: &mut Point| Ok(std::mem::replace(p, Point(0.0, 0.0))));
    engine.register_static_module("geo", geo.into());
    Physics::new().register_into_engine(engine);
}

pub struct Host(pub Interpreter, Rc<RefCell<String>>);

impl Host {
    pub fn new() -> Self {
        let shown = Rc::<RefCell<String>>::default();
        let sink = shown.clone();
        let interpreter = Interpreter::new(Settings::default(), move |output| match output {
            Output::Error(error) => *sink.borrow_mut() += &format!("error: {error}"),
            Output::Value(shown) => *sink.borrow_mut() += &shown.text,
            output => *sink.borrow_mut() += &lectern::Transcript(vec![output]).to_string(),
        });
        interpreter.register(add_types);
        interpreter.register(add_functions);
        Self(interpreter, shown)
    }

    pub fn shows(&self, code: &str) -> String {
        self.0.run("cell", code);
        self.1.take()
    }
}

/// Runs each case with everything compiled, and with nothing. An error need only hold the text that is expected.
#[track_caller]
pub fn check(cases: &[(&str, &str)]) {
    let (host, mut faults) = (Host::new(), Vec::new());
    for compile_after in [None, Some(0)] {
        host.0.compile_after(compile_after);
        for (code, expected) in cases {
            host.0.reset();
            let shown = host.shows(code);
            let is_right = expected
                .strip_prefix("error: ")
                .map_or(shown == *expected, |part| shown.starts_with("error") && shown.contains(part));
            faults.extend(
                (!is_right).then(|| format!("{code}\n  {compile_after:?} gives {shown}\n  and not {expected}")),
            );
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
