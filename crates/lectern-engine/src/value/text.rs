//! Values as text.

use lectern_host::memory;
use lectern_host::monitor::{self, Interrupt};
use lectern_math::{Array, scalar};
use rhai::{FnPtr, ImmutableString};

use super::{NewAxis, Value, array_html, as_object, describe, view};
use crate::{Result, Shown, bail, registry};

/// A cell's value shows this many items of a list or map, and this many characters of a string. `print` shows all.
const SHOWN_ITEMS: usize = 1000;
const SHOWN_CHARACTERS: usize = 100_000;
const SUMMARY_CHARACTERS: usize = 48;
/// How deep lists and maps may lie inside one another, to be written.
const MAX_DEPTH: usize = lectern_host::stack::MAX_WRITTEN_NESTING;

/// What `print` and `${…}` write, if there is memory for it.
pub(crate) fn whole_text(value: &Value) -> Result<String> {
    if let Ok(text) = value.as_immutable_string_ref() {
        memory::check_bytes(text.len(), "a string")?;
        return Ok(text.to_string());
    }
    if value.is_unit() || value.is_char() { Ok(value.to_string()) } else { quoted(value) }
}

/// Adds [`whole_text`] to `text`.
pub(crate) fn append_text(text: &mut String, value: &Value) -> Result<()> {
    match (value.read_lock::<ImmutableString>(), value.is_int()) {
        (Some(more), _) => append(text, &more),
        (_, true) => append(text, itoa::Buffer::new().format(value.as_int().unwrap_or_default())),
        _ => append(text, &whole_text(value)?),
    }
}

/// Adds `more` to `text`, if there is memory for it.
#[inline]
pub(crate) fn append(text: &mut String, more: &str) -> Result<()> {
    check_room(text.len(), more.len()).map(|()| text.push_str(more))
}

/// `text += more`, in place unless the text is shared.
pub(crate) fn extend_text(text: &mut ImmutableString, more: &str) -> Result<()> {
    check_room(text.len(), more.len()).map(|()| *text += more)
}

/// Room doubles, so the cost of a long text counts in full when its length passes a power of two.
#[inline]
fn check_room(length: usize, more: usize) -> Result<()> {
    let doubles = length.leading_zeros() != (length + more).leading_zeros();
    Ok(memory::check_bytes(if doubles { 2 * (length + more) } else { more }, "a string")?)
}

/// The same, with strings in quotes.
pub(crate) fn quoted(value: &Value) -> Result<String> {
    Writer { items: usize::MAX, characters: usize::MAX, interrupt: None }.write(value, 0)
}

/// The text of a value for a message or a label, where a huge one is cut short.
pub fn text(value: &Value) -> String {
    match value.as_immutable_string_ref() {
        Ok(text) => shorten(&text, SHOWN_CHARACTERS),
        Err(_) if value.is_unit() => String::new(),
        Err(_) => abridged(value, SHOWN_ITEMS, SHOWN_CHARACTERS),
    }
}

/// A cell's value.
pub fn show(value: &Value, with_html: bool) -> Shown {
    let html = || value.read_lock::<Array>().map(|array| array_html(&array)).or_else(|| as_object(value)?.html());
    let is_prose = value.as_immutable_string_ref().is_ok_and(|text| text.contains('\n'));
    let text = if is_prose { text(value) } else { abridged(value, SHOWN_ITEMS, SHOWN_CHARACTERS) };
    Shown { text, html: with_html.then(html).flatten() }
}

/// A few words on one line.
pub(crate) fn summary(value: &Value) -> String {
    if value.is::<Array>() {
        return describe(value);
    }
    if let Ok(character) = value.as_char() {
        return format!("{character:?}");
    }
    let text = abridged(value, SUMMARY_CHARACTERS, SUMMARY_CHARACTERS);
    if text.contains('\n') { describe(value) } else { text }
}

fn abridged(value: &Value, items: usize, characters: usize) -> String {
    let text = Writer { items, characters, interrupt: Some(Interrupt::default()) }.write(value, 0);
    text.map_or_else(|_| "…".to_owned(), |text| shorten(&text, characters))
}

fn shorten(text: &str, characters: usize) -> String {
    let start = first(text, characters);
    if start.len() < text.len() { format!("{start}…") } else { text.to_owned() }
}

pub(super) fn first(text: &str, characters: usize) -> &str {
    let end = if characters < text.len() { text.char_indices().nth(characters) } else { None };
    end.map_or(text, |(end, _)| &text[..end])
}

/// Fails for a list or map that lies too deep inside others to be written.
pub(super) fn check_depth(depth: usize) -> Result<()> {
    if depth >= MAX_DEPTH {
        bail!("lists and maps that are nested more than {MAX_DEPTH} deep cannot be written";
            "add to a list with `a.push(x)`: `a = [a, x]` nests it");
    }
    Ok(())
}

/// Joins texts, if there is memory for the result.
pub(crate) fn join(parts: &[String], separator: &str) -> Result<String> {
    memory::check_bytes(parts.iter().map(|part| part.len() + separator.len()).sum(), "a string")?;
    Ok(parts.join(separator))
}

struct Writer {
    /// How many more items of lists and maps may be written.
    items: usize,
    /// How many characters of one string may be.
    characters: usize,
    /// Fetched at the first list or map, since a number needs none.
    interrupt: Option<Interrupt>,
}

impl Writer {
    fn write(&mut self, value: &Value, depth: usize) -> Result<String> {
        let value = &*view(value);
        Ok(if let Ok(float) = value.as_float() {
            scalar::float_text(float)
        } else if let Ok(text) = value.as_immutable_string_ref() {
            let text = first(&text, self.characters);
            memory::check_bytes(2 * text.len(), "a string")?;
            format!("{text:?}")
        } else if let Ok(list) = value.as_array_ref() {
            self.enclose(["[", "]"], list.iter().map(|item| (String::new(), item)), depth)?
        } else if let Ok(map) = value.as_map_ref() {
            self.enclose(["#{", "}"], map.iter().map(|(key, item)| (format!("{key:?}: "), item)), depth)?
        } else if let Ok(blob) = value.as_blob_ref() {
            let bytes = &blob[..blob.len().min(self.characters)];
            memory::check_bytes(6 * bytes.len(), "a string")?;
            format!("{:?}", Value::from_blob(bytes.to_vec()))
        } else if let Some(array) = value.read_lock::<Array>() {
            array.to_string()
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            format!("Fn({})", crate::runtime::Referent::name_of(&function).as_deref().unwrap_or("closure"))
        } else if value.is_char() {
            value.to_string()
        } else if value.is::<NewAxis>() {
            "newaxis".to_owned()
        } else if registry::is_foreign(value) {
            registry::text(value)?
        } else {
            as_object(value).map_or_else(|| format!("{value:?}"), |object| object.text())
        })
    }

    fn enclose<'a>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl ExactSizeIterator<Item = (String, &'a Value)>,
        depth: usize,
    ) -> Result<String> {
        check_depth(depth)?;
        let (count, mut parts, mut length) = (items.len(), Vec::new(), 0);
        for (label, item) in items {
            if self.items == 0 || length / 4 > self.characters {
                parts.push(format!("… {} more", count - parts.len()));
                break;
            }
            self.items -= 1;
            self.interrupt.get_or_insert_with(monitor::interrupt).check()?;
            let text = self.write(item, depth + 1)?;
            length += text.len();
            memory::check_bytes(32 + label.len() + text.len(), "a string")?;
            memory::reserve(&mut parts, 1, "a string")?;
            parts.push(if label.is_empty() { text } else { hang([&label, &text, ""])? });
        }
        let separator = if parts.iter().any(|part| part.contains('\n')) { ",\n" } else { ", " };
        hang([open, &join(&parts, separator)?, close])
    }
}

/// Joins the three, with every later line of `text` indented as far as its first.
fn hang([before, text, after]: [&str; 3]) -> Result<String> {
    let indent = before.chars().count();
    memory::check_bytes(2 * (text.len() + indent * text.matches('\n').count()), "a string")?;
    Ok([before, &text.replace('\n', &("\n".to_owned() + &" ".repeat(indent))), after].concat())
}
