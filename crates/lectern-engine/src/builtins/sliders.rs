//! Live controls. A live page moves one by rewriting its first argument, so the code shown is always the code run.

use std::cell::RefCell;

use crate::builtins::{Builtin, Call, Group};
use crate::value::Number;
use crate::{Error, Interpreter, Result, Value};

/// More than a cell has room for. Nobody takes them outside a live page.
const MAX_KEPT: usize = 100;

pub(in crate::builtins) const SLIDERS: Group = Group {
    title: "Live controls",
    builtins: &[Builtin::new(
        "slider(value, min, max, step = (), log = false)",
        "Gives `value`. In a live page it is also a control that moves from `min` to `max`, by ratios if `log` is true. It moves in whole numbers if all its numbers are integers.",
        "let gamma = slider(1, 0.01, 100, log = true);\ngamma",
        slider,
    )],
};

/// One call of `slider`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slider {
    pub value: f64,
    pub min: f64,
    pub max: f64,
    pub step: Option<f64>,
    pub is_log: bool,
    pub is_whole: bool,
}

thread_local! {
    static CALLS: RefCell<Vec<Slider>> = const { RefCell::new(Vec::new()) };
}

impl Interpreter {
    /// The calls of `slider` on this thread since this was last asked.
    pub fn take_sliders(&self) -> Vec<Slider> {
        CALLS.take()
    }
}

fn slider(call: &mut Call) -> Result<Value> {
    let is_integer = |name| call.given(name).is_none_or(|given| !matches!(Number::of(given), Some(Number::Float(_))));
    let slider = Slider {
        value: call.get("value")?,
        min: call.get("min")?,
        max: call.get("max")?,
        step: call.get("step")?,
        is_log: call.get("log")?,
        is_whole: ["value", "min", "max", "step"].into_iter().all(is_integer),
    };
    check(slider).map_err(|(name, error)| call.blame(name, error))?;
    CALLS.with_borrow_mut(|calls| calls.extend((calls.len() < MAX_KEPT).then_some(slider)));
    call.take("value")
}

/// An error comes with the argument to blame.
fn check(Slider { value, min, max, step, is_log, .. }: Slider) -> Result<(), (&'static str, Error)> {
    let fail = |name, message: String, hint: &str| Err((name, Error::new(message).hint(hint)));
    let order = "the order is slider(value, min, max)";
    match step {
        _ if !(min < max && (max - min).is_finite()) => {
            fail("max", format!("a slider cannot run from {min} to {max}"), order)
        }
        _ if !(min..=max).contains(&value) => {
            fail("value", format!("{value} is not on a slider from {min} to {max}"), order)
        }
        _ if is_log && min <= 0.0 => fail("min", format!("a log slider cannot reach {min}"), "start it above 0"),
        Some(_) if is_log => fail("step", "a log slider has no even step".into(), "leave out `step` or `log`"),
        Some(step) if !(step > 0.0 && step <= max - min) => fail(
            "step",
            format!("a slider from {min} to {max} cannot step by {step}"),
            "give a positive step that fits",
        ),
        _ => Ok(()),
    }
}
