//! `check`, and the functions that `lectern assign` writes into a student's copy.

mod datum;
mod difference;
mod slips;
mod tally;

use self::datum::Datum;
use self::difference::{Tolerance, difference};
pub(crate) use super::models::detached;
use crate::builtins::{Builtin, Call, Group};
use crate::value::{self, Value};
use crate::{Error, Result, bail};
pub use tally::Checked;
pub(crate) use tally::Tally;

/// The message with which a blank stops.
pub const NOT_DONE: &str = "not done yet";

pub(in crate::builtins) const EXERCISES: Group = Group {
    title: "Exercises",
    builtins: &[
        Builtin::new(
            "check(got, want = (), message = (), *, rtol = 1e-6, atol = 1e-9)",
            "Stops, and says how they differ, unless `got` has the shape and the values of `want`. Without `want`, \
             `lectern assign` and `lectern grade` fill in what the teacher's solution gives.",
            "check(mean([1, 2]), 1.5);\ncheck(var([1, 2]) >= 0, true, \"a variance is never negative\");",
            check,
        ),
        Builtin::new(
            "not_done()",
            "The blank in an exercise. It stops with \"not done yet\".",
            "try { not_done(); } catch (error) { print(error.message); }",
            |_| Err(Error::new(NOT_DONE).hint("write your answer in the place of `not_done()`")),
        ),
        Builtin::new(
            "in_turn(label, values)",
            "The first of the values, then the second, and so on, counted for each label from the start of the cell. \
             `lectern assign` writes it for a check that runs several times.",
            "for x in [2, 3] { check(x ** 2, in_turn(1, [4, 9])); }",
            |call| call.session.tally.borrow_mut().next_turn(call.get("label")?, call.get("values")?),
        ),
        Builtin::new(
            "resume_seed(n, drawn, spare = ())",
            "Goes to the place that `seed(n)` reaches after `drawn` random words. `lectern assign` writes it, so that a \
             cell draws the teacher's numbers whatever ran before it.",
            "resume_seed(0, 2);\nrand()",
            |call| {
                // An examination has set the state already, from the teacher's file as it is now.
                if call.session.proctor.borrow().is_none() {
                    call.session.seed(Some(call.get("n")?));
                    call.session.random.borrow_mut().skip(call.get::<usize>("drawn")? as u64, call.get("spare")?)?;
                }
                Ok(Value::UNIT)
            },
        ),
    ],
};

fn check(call: &mut Call) -> Result<Value> {
    let tolerance = Tolerance {
        relative: call.get("rtol")?,
        absolute: call.get("atol")?,
        is_given: call.given("rtol").or(call.given("atol")).is_some(),
    };
    if !(tolerance.relative >= 0.0 && tolerance.absolute >= 0.0) {
        bail!("check's `rtol` and `atol` must be 0 or more");
    }
    let read = |name| call.given(name).map(Datum::of).transpose().map_err(|error| call.blame(name, error));
    let (got, want) = (read("got")?.expect("it is required"), read("want")?);
    let is_examined = call.session.watch_given();
    let value = match want {
        Some(want) => {
            if let Some(difference) = difference(&got, &want, &tolerance) {
                let message = call.get::<Option<Value>>("message")?.map(|message| value::text(&message));
                // A `try` round a check must not turn its failure into a pass.
                return Err(call.blame("got", difference.into_error(message)).fatal());
            }
            None
        }
        None if matches!(got, Datum::Nothing) => {
            return Err(call.blame("got", Error::new("there is nothing to check").hint(value::NO_VALUE)));
        }
        None if is_examined => Some(got.code(tolerance.digits(), usize::MAX)),
        None => Some(String::new()),
    };
    call.session.tally.borrow_mut().count(value, is_examined);
    call.session.ask_for_location();
    Ok(Value::UNIT)
}
