//! Where and how a check's two values differ.

use super::datum::{Datum, Numbers, number_code};
use super::slips;
use crate::Error;
use crate::value::NO_VALUE;

/// About how much of each value a failure shows.
const SHOWN_BYTES: usize = 160;

pub(super) struct Tolerance {
    pub relative: f64,
    pub absolute: f64,
    /// Unless the check names one, two integers must be equal.
    pub is_given: bool,
}

impl Tolerance {
    pub fn allows(&self, got: f64, want: f64) -> bool {
        got == want
            || got.is_nan() && want.is_nan()
            || want.is_finite() && (got - want).abs() <= self.absolute + self.relative * want.abs()
    }

    /// Enough that rounding a value to them uses under a hundredth of the tolerance.
    pub fn digits(&self) -> usize {
        (3.0 - self.relative.log10()).round().clamp(9.0, 17.0) as usize
    }
}

pub(super) struct Difference {
    /// The indices and keys that lead to the parts that differ.
    path: String,
    what: String,
    given: String,
    expected: String,
    slip: Option<String>,
}

impl Difference {
    pub fn into_error(self, message: Option<String>) -> Error {
        let Self { path, what, given, expected, slip } = self;
        let place = if path.is_empty() { path } else { format!(" at {path}") };
        let message = message.map(|message| message + "\n").unwrap_or_default();
        Error::new(format!("check failed{place}: {message}{what}\ngiven:    {given}\nexpected: {expected}"))
            .maybe_hint(slip)
    }

    fn within(self, key: impl std::fmt::Debug) -> Self {
        Self { path: format!("[{key:?}]{}", self.path), ..self }
    }
}

pub(super) fn difference(got: &Datum, want: &Datum, tolerance: &Tolerance) -> Option<Difference> {
    let kinds = || format!("this is {}, where {} is expected", got.kind(), want.kind());
    let (what, slip) = match (got, want) {
        (Datum::Nothing, Datum::Nothing) => return None,
        (Datum::Nothing, _) => ("nothing was returned".to_owned(), Some(NO_VALUE.to_owned())),
        (Datum::Text(got), Datum::Text(want)) => ((got != want).then(|| "the text differs".to_owned())?, None),
        (_, Datum::Text(_)) => (kinds(), Some("if that text is the check's message, write `message = …`".to_owned())),
        (Datum::Numbers(got), Datum::Numbers(want)) if got.shape != want.shape => {
            (kinds(), slips::of_shape(got, want, tolerance))
        }
        // A mask serves as zeros and ones, but one boolean is no number.
        (Datum::Numbers(got), Datum::Numbers(want)) if got.is_mask == want.is_mask || !got.shape.is_empty() => {
            (apart(got, want, tolerance)?, slips::of_values(got, want))
        }
        (Datum::List(got), Datum::List(want)) if got.len() == want.len() => {
            let mut pairs = got.iter().zip(want).enumerate();
            return pairs.find_map(|(at, (got, want))| Some(difference(got, want, tolerance)?.within(at)));
        }
        (Datum::Map(got), Datum::Map(want)) => {
            let missing = want.keys().find(|key| !got.contains_key(*key)).map(|key| format!("{key:?} is missing"));
            let extra =
                || got.keys().find(|key| !want.contains_key(*key)).map(|key| format!("{key:?} is not expected"));
            match missing.or_else(extra) {
                Some(what) => (what, None),
                None => {
                    return got.iter().find_map(|(key, got)| Some(difference(got, &want[key], tolerance)?.within(key)));
                }
            }
        }
        _ => (kinds(), None),
    };
    let [given, expected] = [got, want].map(|datum| datum.code(tolerance.digits(), SHOWN_BYTES));
    Some(Difference { path: String::new(), what, given, expected, slip })
}

/// Which of two arrays' numbers differ, if any do.
fn apart(got: &Numbers, want: &Numbers, tolerance: &Tolerance) -> Option<String> {
    if let (Some(got), Some(want), false) = (got.integer, want.integer, tolerance.is_given) {
        return (got != want).then(|| "the value differs".to_owned());
    }
    let mut places = (0..want.values.len()).filter(|&at| !tolerance.allows(got.values[at], want.values[at]));
    let (first, count) = (places.next()?, 1 + places.count());
    let place = match want.shape[..] {
        [] => return Some("the value differs".to_owned()),
        [_, columns] => format!("[{}, {}]", first / columns, first % columns),
        _ => format!("[{first}]"),
    };
    let [given, expected] = [got, want].map(|side| number_code(side.values[first], side.is_mask, tolerance.digits()));
    let verb = if count == 1 { "differs" } else { "differ" };
    Some(format!("{count} of {} values {verb}; {place} is {given}, not {expected}", want.values.len()))
}
