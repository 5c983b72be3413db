//! Arrays as NumPy prints them.

use std::fmt;

use super::{Array, Data};

const DIGITS: usize = 8;
const LINE_WIDTH: usize = 75;
/// An array with more elements than this shows only its edges.
const SHOWN_WHOLE: usize = 1000;
const EDGE: usize = 3;

/// The part of an array that is shown. A vector is one row.
#[derive(Clone, Debug, PartialEq)]
pub struct Cells {
    /// The position of each shown row, and `None` where rows are left out.
    pub rows: Vec<Option<usize>>,
    pub columns: Vec<Option<usize>>,
    /// The text at each of those rows and columns, padded to one width, and `...` in the gaps.
    pub text: Vec<Vec<String>>,
}

impl Array {
    /// The text of the elements, with the middle of a large array left out.
    pub fn cells(&self) -> Cells {
        let shown = |len: usize| -> Vec<_> {
            if self.is_empty() {
                Vec::new()
            } else if self.size() > SHOWN_WHOLE && len > 2 * EDGE {
                (0..EDGE).map(Some).chain([None]).chain((len - EDGE..len).map(Some)).collect()
            } else {
                (0..len).map(Some).collect()
            }
        };
        let (rows, columns) = (shown(self.dim().0), shown(self.dim().1));
        let places = rows.iter().flatten().flat_map(|&row| columns.iter().flatten().map(move |&column| [row, column]));
        let mut texts = match &self.data {
            Data::Numbers(values) => aligned(&places.map(|at| values[at]).collect::<Vec<_>>()),
            Data::Mask(mask) => places.map(|at| format!("{:>5}", mask[at])).collect(),
        }
        .into_iter();
        let mut cell = |row: Option<usize>, column| row.and(column).and_then(|_| texts.next()).unwrap_or("...".into());
        let text = rows.iter().map(|&row| columns.iter().map(|&column| cell(row, column)).collect()).collect();
        Cells { rows, columns, text }
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let cells = self.cells();
        if self.is_empty() {
            return f.write_str("[]");
        }
        if self.is_vector {
            return f.write_str(&wrapped(&cells.text[0], 1));
        }
        let line = |(row, text): (&Option<usize>, &Vec<String>)| row.map_or("...".into(), |_| wrapped(text, 2));
        write!(f, "[{}]", cells.rows.iter().zip(&cells.text).map(line).collect::<Vec<_>>().join("\n "))
    }
}

/// One row in brackets, `depth` of them deep.
fn wrapped(cells: &[String], depth: usize) -> String {
    let (mut text, mut used) = ("[".to_owned(), depth);
    for (index, cell) in cells.iter().enumerate() {
        if index > 0 && used + 1 + cell.len() > LINE_WIDTH - depth {
            text.truncate(text.trim_end().len());
            text += &format!("\n{:depth$}", "");
            used = depth;
        } else if index > 0 {
            text.push(' ');
            used += 1;
        }
        text += cell;
        used += cell.len();
    }
    text + "]"
}

/// Texts of one width, with their points in line. All have exponents if any needs one.
fn aligned(values: &[f64]) -> Vec<String> {
    let finite = || values.iter().copied().filter(|x| x.is_finite());
    let sizes = finite().map(f64::abs).filter(|&size| size > 0.0);
    let (least, most) = sizes.fold((f64::INFINITY, 0f64), |(least, most), size| (least.min(size), most.max(size)));
    let scientific = most >= 1e8 || least < 1e-4 || most / least > 1e3;

    let shortest: Vec<_> = finite().map(|x| Digits::shortest(x, scientific)).collect();
    let widest = |part: fn(&Digits) -> usize| shortest.iter().map(part).max().unwrap_or(0);
    let (decimals, exponent_width) = (widest(|x| x.fraction.len()), widest(|x| format!("{:+03}", x.exponent).len()));
    let text = |x: f64| match x {
        _ if !x.is_finite() => crate::scalar::float_text(x),
        _ if scientific => {
            let Digits { whole, fraction, exponent } = Digits::parse(&format!("{x:.decimals$e}"));
            format!("{whole}.{fraction}e{exponent:+0exponent_width$}")
        }
        _ => {
            let Digits { whole, fraction, .. } = Digits::shortest(x, false);
            format!("{whole}.{fraction:decimals$}")
        }
    };
    let texts: Vec<_> = values.iter().map(|&x| text(x)).collect();
    let width = texts.iter().map(String::len).max().unwrap_or(0);
    texts.iter().map(|text| format!("{text:>width$}")).collect()
}

struct Digits {
    whole: String,
    fraction: String,
    exponent: i32,
}

impl Digits {
    /// As few decimals as identify `x`, and [`DIGITS`] at most.
    fn shortest(x: f64, scientific: bool) -> Self {
        let mut digits = Self::parse(&if scientific { format!("{x:e}") } else { format!("{x}") });
        if digits.fraction.len() > DIGITS {
            digits = Self::parse(&if scientific { format!("{x:.DIGITS$e}") } else { format!("{x:.DIGITS$}") });
            digits.fraction.truncate(digits.fraction.trim_end_matches('0').len());
        }
        digits
    }

    fn parse(text: &str) -> Self {
        let (number, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        Self { whole: whole.to_owned(), fraction: fraction.to_owned(), exponent: exponent.parse().unwrap_or(0) }
    }
}
