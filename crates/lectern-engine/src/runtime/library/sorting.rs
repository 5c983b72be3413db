//! Mends Rhai's sorting of lists, which in silence ignores a comparer's floats, and `dedup`'s errors.

use rhai::{Engine, EvalAltResult, FnPtr, NativeCallContext};

use crate::Result;
use crate::value::{List, Number, Value, expected, truth};

pub(super) fn register(engine: &mut Engine) {
    engine.register_fn("dedup", |context: NativeCallContext, list: &mut List, same: FnPtr| {
        let mut kept = List::new();
        for item in list.iter() {
            let answer = kept.last().map(|last| same.call_raw(&context, None, [last.clone(), item.clone()]));
            if !answer.transpose()?.map_or(Ok(false), |answer| truth(&answer))? {
                kept.push(item.clone());
            }
        }
        *list = kept;
        Ok::<_, Box<EvalAltResult>>(())
    });
}

fn comparer(compare: impl Fn(NativeCallContext, [Value; 2]) -> Result<Value> + 'static) -> Value {
    #[allow(deprecated, reason = "Rhai marks its low-level calls so")]
    let pointer =
        FnPtr::from_fn("compare", move |context, pair| Ok(compare(context, [0, 1].map(|at| pair[at].take()))?));
    pointer.expect("the name is valid").into()
}

/// Makes `|a, b| a - b` serve for floats as it does for integers.
pub(super) fn accept_floats(given: &mut Value) {
    let Some(inner) = given.clone().try_cast::<FnPtr>() else { return };
    *given = comparer(move |context, pair| {
        let answer = inner.call_raw(&context, None, pair)?.flatten();
        match Number::of(&answer).and_then(|number| number.compare(Number::Int(0))) {
            Some(order) => Ok((order as i64).into()),
            None if answer.is_bool() => Ok(answer),
            None => Err(expected("a number, true or false from the comparison", &answer)),
        }
    });
}

/// The comparer for a list of both integers and floats, which Rhai refuses to sort. NaN counts as the largest.
pub(super) fn for_mixed_numbers(name: &str, list: &Value) -> Option<Value> {
    let descends = match name {
        "sort" | "order" => false,
        "sort_desc" | "order_desc" => true,
        _ => return None,
    };
    list.as_array_ref().ok()?.iter().all(|item| Number::of(item).is_some()).then(|| {
        comparer(move |_, pair| {
            let [a, b] = pair.map(|item| Number::of(&item).expect("all are numbers"));
            let order = a.compare(b).unwrap_or(a.float().is_nan().cmp(&b.float().is_nan()));
            Ok((if descends { order.reverse() } else { order } as i64).into())
        })
    })
}
