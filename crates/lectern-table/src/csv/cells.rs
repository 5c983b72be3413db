//! What the text of one cell means.

use super::records::Field;
use crate::dates;

/// The decimal mark. The other of the two marks thousands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Point,
    Comma,
}

impl Mark {
    pub(super) fn byte(self) -> u8 {
        if self == Self::Point { b'.' } else { b',' }
    }

    pub(super) fn other(self) -> Self {
        if self == Self::Point { Self::Comma } else { Self::Point }
    }
}

#[inline(always)]
pub(super) fn is_usual_missing(text: &str) -> bool {
    matches!(text, "" | "NA" | "NaN" | "nan" | "NAN" | "n/a" | "N/A" | "?" | "#N/A" | "#NA" | "<NA>" | "NULL" | "null")
        // As C libraries print it.
        || matches!(text, "-nan" | "+nan" | "-NaN" | "+NaN" | "-NAN" | "+NAN" | "nan(ind)" | "-nan(ind)")
        || matches!(text, "1.#IND" | "-1.#IND" | "1.#QNAN" | "-1.#QNAN")
}

/// Integers up to this are all exact as floats.
const EXACT: u64 = 1 << 53;

/// A number with no thousands marks. `None` too for what only looks like one: see [`is_code`].
#[inline]
pub(super) fn plain_number(text: &str, mark: Mark) -> Option<f64> {
    parse(text, mark).filter(|_| !is_code(text))
}

fn parse(text: &str, mark: Mark) -> Option<f64> {
    let number: f64 = match mark {
        Mark::Point => text.parse().ok()?,
        Mark::Comma if text.contains('.') => return None,
        Mark::Comma if text.contains(',') => text.replace(',', ".").parse().ok()?,
        Mark::Comma => text.parse().ok()?,
    };
    // `1e999` is an identifier, and `Nan` a name.
    (number.is_finite() || (number.is_infinite() && text.contains(['i', 'I']))).then_some(number)
}

/// Whether a number would lose this spelling: `00501`, a telephone number, or more digits than a float holds.
fn is_code(text: &str) -> bool {
    let unsigned = text.trim_start_matches(['-', '+']);
    let digits = || unsigned.bytes().all(|byte| byte.is_ascii_digit());
    (matches!(unsigned.as_bytes(), [b'0', b'0'..=b'9', ..]) && !unsigned.contains(['.', ',']))
        || (text.starts_with('+') && unsigned.len() >= 10 && digits())
        || (unsigned.len() >= 16 && digits() && unsigned.parse::<u64>().ok().is_none_or(|whole| whole > EXACT))
}

/// A number, perhaps with thousands marks or a typographic minus. Codes count: `00501` is 501.
pub(crate) fn number_in(text: &str, mark: Mark) -> Option<f64> {
    if let Some(rest) = text.strip_prefix('−').filter(|rest| !rest.starts_with(['−', '-', '+'])) {
        return number_in(rest, mark).map(|size| -size);
    }
    parse(text, mark).or_else(|| {
        let (whole, fraction) = text.split_at(text.find(char::from(mark.byte())).unwrap_or(text.len()));
        let between = whole.trim_start_matches(['-', '+']).chars().find(|c| !c.is_ascii_digit())?;
        // Digits in threes with plain spaces and no decimals are as likely a telephone number.
        let marks_thousands = between == char::from(mark.other().byte())
            || "\u{a0}\u{202f}\u{2009}'’".contains(between)
            || (between == ' ' && !fraction.is_empty());
        let mut groups = whole.trim_start_matches(['-', '+']).split(between);
        let first = groups.next().filter(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        let in_threes = groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()));
        (marks_thousands && first.is_some() && in_threes)
            .then(|| parse(&(whole.replace(between, "") + fraction), mark))?
    })
}

/// Like [`number_in`], but not for codes.
pub(super) fn quantity_in(text: &str, mark: Mark) -> Option<f64> {
    plain_number(text, mark).or_else(|| number_in(text, mark).filter(|_| !is_code(text)))
}

/// Whether this is a quantity with either decimal mark.
pub(crate) fn is_quantity(text: &str) -> bool {
    quantity_in(text, Mark::Point).or_else(|| quantity_in(text, Mark::Comma)).is_some()
}

/// Whether this is a quantity with `mark` and cannot be one with the other, as `1,5` but not `1,234`.
pub(super) fn proves(text: &str, mark: Mark) -> bool {
    quantity_in(text, mark).is_some() && quantity_in(text, mark.other()).is_none()
}

pub(super) fn truth_in(text: &str) -> Option<bool> {
    [false, true].into_iter().find(|&truth| text.eq_ignore_ascii_case(if truth { "true" } else { "false" }))
}

/// Whether this is a number, a date or a truth value, and so hardly the name of a column.
pub(super) fn is_value(text: &str) -> bool {
    [Mark::Point, Mark::Comma].into_iter().any(|mark| number_in(text, mark).is_some())
        || truth_in(text).is_some()
        || dates::is_date(text)
}

pub(super) fn is_total_label(text: &str) -> bool {
    const LABELS: [&str; 12] = [
        "total",
        "totals",
        "grand total",
        "sum",
        "mean",
        "average",
        "summe",
        "gesamt",
        "totale",
        "totaal",
        "合计",
        "合計",
    ];
    text.len() < 16 && LABELS.contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

/// Whether a spreadsheet would run this text as a formula.
pub(super) fn is_formula(text: &str) -> bool {
    text.starts_with(['\t', '\r']) || (text.trim_start().starts_with(['=', '+', '-', '@']) && !is_quantity(text))
}

/// Whether this text might be taken for something else, so that an apostrophe before it, inside quotes, is a guard.
pub(super) fn can_be_guarded(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    !text.is_empty()
        && (is_formula(text)
            || is_usual_missing(text.trim())
            || is_value(text.trim())
            || is_total_label(text)
            || text.starts_with("sep="))
}

impl Field<'_> {
    /// Whether this is text under a guard: see [`can_be_guarded`].
    #[inline]
    pub(super) fn is_guarded(self) -> bool {
        self.quoted && self.raw.starts_with('\'') && can_be_guarded(&self.text())
    }

    /// The text without its guard.
    #[inline]
    pub(super) fn with_content<T>(self, take: impl FnOnce(&str) -> T) -> T {
        take(&self.text()[usize::from(self.is_guarded())..])
    }
}
