//! The usual slips, known by how a wrong value relates to the right one.

use lectern_math::scalar::float_text;

use super::datum::Numbers;
use super::difference::Tolerance;

/// A relation must hold this closely to be named, however lenient the check is.
const CLOSE: Tolerance = Tolerance { relative: 1e-6, absolute: 0.0, is_given: true };
/// Above this, any ratio is close to a whole number.
const LARGEST_COUNT: f64 = 1e5;

fn agree(one: impl IntoIterator<Item = f64>, other: &[f64]) -> bool {
    // What should be zero is rounding noise, in proportion to the rest.
    let tolerance = Tolerance { absolute: 1e-9 * other.iter().fold(0.0, |most, x| x.abs().max(most)), ..CLOSE };
    one.into_iter().zip(other).all(|(one, &other)| tolerance.allows(one, other))
}

fn transposed(matrix: &Numbers) -> impl Iterator<Item = f64> {
    let [rows, columns] = [matrix.shape[0], matrix.shape[1]];
    (0..columns).flat_map(move |column| (0..rows).map(move |row| matrix.values[row * columns + column]))
}

pub(super) fn of_shape(got: &Numbers, want: &Numbers, tolerance: &Tolerance) -> Option<String> {
    let total: f64 = got.values.iter().sum();
    let slip = match (&got.shape[..], &want.shape[..]) {
        ([1] | [1, 1], []) => "it is an array of one element: take the number out with `float(…)`",
        (_, []) if tolerance.allows(total, want.values[0]) => "these add up to the expected number: a `sum` is missing",
        (_, []) if tolerance.allows(total / got.values.len() as f64, want.values[0]) => {
            "these average the expected number: a `mean` is missing"
        }
        (_, []) => "reduce it to one number, as `sum`, `mean` and `@` do",
        ([], _) => "something has reduced the array to one number: `sum` and `mean` take an `axis`, and `*` is not `@`",
        ([rows, 1], [length]) if rows == length => "it is a column where a vector is expected: `.ravel()` makes it one",
        ([1, columns], [length]) if columns == length => {
            "it is a row where a vector is expected: `.ravel()` makes it one"
        }
        ([length], [rows, 1]) if rows == length => "it is a vector where a column is expected: add `[:, newaxis]`",
        ([length], [1, columns]) if columns == length => "it is a vector where a row is expected: add `[newaxis, :]`",
        ([a, b], [c, d]) if (a, b) == (d, c) => {
            "it has the shape of the transpose: look for a `.T` too many or too few"
        }
        ([a, b], [length] | [length, 1]) if a == b && a == length => {
            "a column and a row have been broadcast to a square, or `*` stands where `@` should"
        }
        ([a], [b]) if a.abs_diff(*b) == 1 => {
            "it is one too long or too short: think of the intercept, or a loop's bounds"
        }
        _ => return None,
    };
    Some(slip.to_owned())
}

pub(super) fn of_values(got: &Numbers, want: &Numbers) -> Option<String> {
    let (given, expected) = (&got.values[..], &want.values[..]);
    let is_new = |test: fn(f64) -> bool| given.iter().zip(expected).any(|(&got, &want)| test(got) && !test(want));
    if is_new(f64::is_nan) {
        return Some(
            "there is a NaN: look for 0 / 0, the root or log of a negative number, or steps that diverge".into(),
        );
    }
    if is_new(f64::is_infinite) {
        return Some("there is an infinity: look for a division by 0, an overflow, or steps that diverge".into());
    }
    if want.is_mask {
        let is_opposite = given.len() > 1 && agree(given.iter().map(|x| 1.0 - x), expected);
        return is_opposite.then(|| "each is the opposite of what is expected: turn the comparison round".to_owned());
    }
    let is_square = matches!(got.shape[..], [rows, columns] if rows == columns);
    let squares = |values: &[f64]| values.iter().map(|x| x * x).collect::<Vec<_>>();
    let sorted = |values: &[f64]| {
        let mut values = values.to_vec();
        values.sort_by(f64::total_cmp);
        values
    };
    let reordering = match () {
        () if is_square && agree(transposed(got), expected) => Some("it is the transpose of what is expected"),
        () if agree(given.iter().rev().copied(), expected) => Some("the values are right, but in reverse order"),
        () => agree(sorted(given), &sorted(expected)).then_some("the values are right, but in another order"),
    };
    let root = match () {
        () if agree(squares(expected), given) => Some("it is the square of what is expected: a square root is missing"),
        () => agree(squares(given), expected).then_some("it is the square root of what is expected: a root too many"),
    };
    // Right to within a millionth, each of these relations would hold by accident.
    let is_near = |limit: f64| given.iter().zip(expected).all(|(got, want)| (got - want).abs() <= limit * want.abs());
    let named = factor(given, expected).into_iter().chain(root.into_iter().chain(reordering).map(String::from));
    let named: Vec<_> = named.filter(|_| !agree(given.iter().copied(), expected)).collect();
    match () {
        () if !named.is_empty() => Some(named.join("; or ")),
        () if is_near(1e-3) => Some("it is close, but not close enough: look for rounding, or a step too few".into()),
        () => None,
    }
}

/// The slip that multiplies every value by one number.
fn factor(given: &[f64], expected: &[f64]) -> Option<String> {
    let largest = (0..expected.len()).max_by(|&a, &b| expected[a].abs().total_cmp(&expected[b].abs()))?;
    let ratio = given[largest] / expected[largest];
    if !ratio.is_normal() || !agree(expected.iter().map(|x| x * ratio), given) {
        return None;
    }
    let (size, direction) = if ratio.abs() > 1.0 { (ratio.abs(), "large") } else { (1.0 / ratio.abs(), "small") };
    // The n of n / (n - 1).
    let count = (size / (size - 1.0)).round();
    let scale = match size.round() {
        whole if whole > LARGEST_COUNT => return None,
        1.0 if CLOSE.allows(size, 1.0) => None,
        2.0 if CLOSE.allows(size, 2.0) => Some(format!(
            "it is too {direction} by a factor of 2: look for a ½, or the 2 from the derivative of a square"
        )),
        whole if CLOSE.allows(size, whole) => {
            Some(format!("it is too {direction} by a factor of {whole}: if that is n, a sum and a mean are mixed up"))
        }
        _ if count < LARGEST_COUNT.sqrt() && CLOSE.allows(size, count / (count - 1.0)) => Some(format!(
            "it is too {direction} by a factor of {count} / {}: dividing by n and by n - 1 are mixed up",
            count - 1.0
        )),
        _ if given.iter().filter(|x| **x != 0.0).count() > 1 => {
            Some(format!("each value is too {direction} by a factor of {}", float_text((size * 1e4).round() / 1e4)))
        }
        _ => return None,
    };
    let sign = (ratio < 0.0).then(|| "the sign is wrong".to_owned());
    Some(sign.into_iter().chain(scale).collect::<Vec<_>>().join(", and ")).filter(|slip| !slip.is_empty())
}
