//! Values as text.

use lectern_math::{Array, scalar};
use rhai::FnPtr;

use super::{NewAxis, Value, array_html, as_object, describe};
use crate::Shown;

/// A cell's value shows this many items of a list or map, and this many characters of a string. `print` shows all.
const SHOWN_ITEMS: usize = 1000;
const SHOWN_CHARACTERS: usize = 100_000;
const SUMMARY_CHARACTERS: usize = 48;

/// What `print` and `${…}` write.
pub fn text(value: &Value) -> String {
    if value.is_string() || value.is_unit() { value.to_string() } else { quoted(value) }
}

/// The same, with strings in quotes.
pub(crate) fn quoted(value: &Value) -> String {
    written(value, &mut { usize::MAX })
}

/// A cell's value.
pub fn show(value: &Value, with_html: bool) -> Shown {
    let html = || value.read_lock::<Array>().map(|array| array_html(&array)).or_else(|| as_object(value)?.html());
    let is_prose = value.as_immutable_string_ref().is_ok_and(|text| text.contains('\n'));
    let text = if is_prose { text(value) } else { written(value, &mut { SHOWN_ITEMS }) };
    Shown { text: shorten(text, SHOWN_CHARACTERS), html: with_html.then(html).flatten() }
}

/// A few words on one line.
pub(crate) fn summary(value: &Value) -> String {
    if value.is::<Array>() {
        return describe(value);
    }
    let text = written(value, &mut { SUMMARY_CHARACTERS });
    if text.contains('\n') { describe(value) } else { shorten(text, SUMMARY_CHARACTERS) }
}

fn shorten(mut text: String, characters: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(characters) {
        text.replace_range(end.., "…");
    }
    text
}

/// `budget` is how many more items of lists and maps may be written.
fn written(value: &Value, budget: &mut usize) -> String {
    if let Ok(float) = value.as_float() {
        scalar::float_text(float)
    } else if let Ok(list) = value.as_array_ref() {
        enclose("[", list.iter().map(|item| (String::new(), item)), "]", budget)
    } else if let Ok(map) = value.as_map_ref() {
        enclose("#{", map.iter().map(|(key, item)| (format!("{key:?}: "), item)), "}", budget)
    } else if let Some(array) = value.read_lock::<Array>() {
        array.to_string()
    } else if let Some(function) = value.read_lock::<FnPtr>() {
        match function.is_anonymous() {
            true => "Fn(closure)".to_owned(),
            false => format!("Fn({})", lectern_syntax::written_name(function.fn_name())),
        }
    } else if value.is_char() {
        value.to_string()
    } else if value.is::<NewAxis>() {
        "newaxis".to_owned()
    } else {
        as_object(value).map_or_else(|| format!("{value:?}"), |object| object.text())
    }
}

fn enclose<'a>(
    open: &str,
    items: impl ExactSizeIterator<Item = (String, &'a Value)>,
    close: &str,
    budget: &mut usize,
) -> String {
    let (count, mut parts) = (items.len(), Vec::new());
    for (label, item) in items {
        if *budget == 0 {
            parts.push(format!("… {} more", count - parts.len()));
            break;
        }
        *budget -= 1;
        let text = written(item, budget);
        parts.push(if label.is_empty() { text } else { format!("{label}{}", hang(&text, label.len())) });
    }
    let separator = if parts.iter().any(|part| part.contains('\n')) { ",\n" } else { ", " };
    format!("{open}{}{close}", hang(&parts.join(separator), open.len()))
}

/// Indents every line but the first.
fn hang(text: &str, indent: usize) -> String {
    text.replace('\n', &format!("\n{:indent$}", ""))
}
