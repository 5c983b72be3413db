//! Python's format specifications, as in `${x:8.3f}`.

use lectern_host::memory;
use lectern_math::Array;

use super::text::check_depth;
use super::{Number, Value, expected, items, join, text, whole_text};
use crate::{Error, Result};

const MAX_WIDTH: usize = 1000;

#[derive(Clone, Copy)]
struct Format {
    fill: char,
    align: Option<char>,
    sign: Option<char>,
    width: usize,
    grouped: bool,
    precision: Option<usize>,
    style: Option<char>,
}

/// Writes a value, or each item of a list or array, as `specification` says.
pub fn format(value: &Value, specification: &str) -> Result<String> {
    let format = Format::parse(specification).ok_or_else(|| {
        Error::new(format!("`{specification}` is not a format"))
            .hint("write, for example, `.3f`, `.2e`, `.4g`, `.1%`, `5d`, `,` or `>10`")
    })?;
    format.apply(value, 0)
}

impl Format {
    fn parse(specification: &str) -> Option<Self> {
        let is_align = |c: &char| "<>^".contains(*c);
        let mut chars = specification.chars().peekable();
        let fill = specification.chars().nth(1).filter(is_align).and_then(|_| chars.next());
        let align = chars.next_if(is_align);
        let sign = chars.next_if(|c| "+ -".contains(*c)).filter(|&sign| sign != '-');
        let zero = chars.next_if_eq(&'0');
        let number = |chars: &mut std::iter::Peekable<std::str::Chars>| {
            let digits: String = std::iter::from_fn(|| chars.next_if(char::is_ascii_digit)).collect();
            format!("0{digits}").parse().ok().filter(|&number| number <= MAX_WIDTH)
        };
        let width = number(&mut chars)?;
        let grouped = chars.next_if_eq(&',').is_some();
        let precision = if chars.next_if_eq(&'.').is_some() { Some(number(&mut chars)?) } else { None };
        let style = chars.next_if(|c| "fegd%s".contains(*c));
        let (fill, align) = (fill.or(zero).unwrap_or(' '), align.or(zero.map(|_| '=')));
        chars.next().is_none().then_some(Self { fill, align, sign, width, grouped, precision, style })
    }

    fn apply(self, value: &Value, depth: usize) -> Result<String> {
        if let Some(number) = Number::of(value) {
            let digits = self.digits(number, value)?;
            let (sign, digits) = digits.strip_prefix('-').map_or((self.sign, &*digits), |digits| (Some('-'), digits));
            let digits = if self.grouped { group(digits) } else { digits.to_owned() };
            Ok(self.pad(&sign.map(String::from).unwrap_or_default(), &digits, '>'))
        } else if value.is_array() || value.is::<Array>() {
            check_depth(depth)?;
            let mut parts = Vec::new();
            for item in items(super::copy(value)?)? {
                let part = self.apply(&item?, depth + 1)?;
                memory::check_bytes(32 + part.len(), "a string")?;
                memory::reserve(&mut parts, 1, "a string")?;
                parts.push(part);
            }
            let is_matrix = value.read_lock::<Array>().map(|array| !array.is_vector());
            let inside = join(&parts, is_matrix.map_or(", ", |is_matrix| if is_matrix { "\n " } else { " " }))?;
            join(&["[".to_owned(), inside, "]".to_owned()], "")
        } else if self.style.is_some_and(|style| style != 's') {
            Err(expected("a number for this format", value))
        } else {
            let text = whole_text(value)?;
            Ok(self.pad("", self.precision.map_or(&*text, |characters| super::text::first(&text, characters)), '<'))
        }
    }

    fn digits(self, number: Number, value: &Value) -> Result<String> {
        let (float, precision) = (number.float(), self.precision.unwrap_or(6));
        Ok(match self.style {
            Some('d') => {
                number.whole().ok_or_else(|| expected("a whole number for the format `d`", value))?.to_string()
            }
            _ if !float.is_finite() => text(value),
            Some('f') => format!("{float:.precision$}"),
            Some('%') => format!("{:.precision$}%", float * 100.0),
            Some('e') => with_exponent(scientific(float, precision)),
            Some('s') | None if self.precision.is_none() => text(value),
            _ => general(float, precision.max(1)),
        })
    }

    fn pad(self, sign: &str, body: &str, usual_align: char) -> String {
        let room = self.width.saturating_sub(sign.len() + body.chars().count());
        let fill = |count: usize| self.fill.to_string().repeat(count);
        match self.align.unwrap_or(usual_align) {
            '<' => format!("{sign}{body}{}", fill(room)),
            '^' => format!("{}{sign}{body}{}", fill(room / 2), fill(room - room / 2)),
            '=' => format!("{sign}{}{body}", fill(room)),
            _ => format!("{}{sign}{body}", fill(room)),
        }
    }
}

fn scientific(float: f64, decimals: usize) -> (String, i32) {
    let text = format!("{float:.decimals$e}");
    let (mantissa, exponent) = text.split_once('e').expect("the number is finite");
    (mantissa.to_owned(), exponent.parse().expect("an exponent is an integer"))
}

fn with_exponent((mantissa, exponent): (String, i32)) -> String {
    format!("{mantissa}e{exponent:+03}")
}

/// So many significant digits, without trailing zeros.
fn general(float: f64, significant: usize) -> String {
    let trim = |text: String| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
    };
    let (mantissa, exponent) = scientific(float, significant - 1);
    match (-4..significant as i32).contains(&exponent) {
        true => trim(format!("{float:.*}", (significant as i32 - 1 - exponent) as usize)),
        false => with_exponent((trim(mantissa), exponent)),
    }
}

/// Puts commas between the thousands.
fn group(digits: &str) -> String {
    let mut grouped = digits.to_owned();
    let whole = digits.find(|c: char| !c.is_ascii_digit()).unwrap_or(digits.len());
    for at in (1..whole).rev().skip(2).step_by(3) {
        grouped.insert(at, ',');
    }
    grouped
}
