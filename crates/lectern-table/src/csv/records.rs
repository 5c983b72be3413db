//! Splits text into records and fields, keeping count of lines.

use std::borrow::Cow;

use super::digits::zero_bytes;

/// What stands between fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Separator {
    /// One ASCII character.
    Byte(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Nothing: each line is one field.
    None,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Field<'a> {
    /// Without its padding and outer quotes.
    pub raw: &'a str,
    pub quoted: bool,
}

impl<'a> Field<'a> {
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if self.quoted && self.raw.contains('"') { self.raw.replace("\"\"", "\"").into() } else { self.raw.into() }
    }

    /// Without any padding, even inside quotes.
    #[inline]
    pub fn bare(self) -> &'a str {
        if self.quoted { trim(self.raw) } else { self.raw }
    }
}

/// A quote that opens a field, and is not closed where a field ends.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum BadQuote {
    /// The text ends first, so more of it may yet close the quote.
    Unclosed,
    /// It is closed in the middle of a field on a later line, and would swallow the rows between.
    Stray,
}

#[derive(Clone)]
pub(super) struct Records<'a> {
    text: &'a str,
    separator: Separator,
    /// The bytes that end a field, besides line ends.
    stops: [u8; 2],
    /// Where the next record starts.
    pub at: usize,
    /// How many lines end before that.
    pub lines: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: Separator) -> Self {
        let stops = match separator {
            Separator::Byte(byte) => [byte; 2],
            Separator::Spaces => *b" \t",
            Separator::None => *b"\n\n",
        };
        Self { text, separator, stops, at: 0, lines: 0 }
    }

    /// Reads a record into `fields`, or gives false at the end. After an error, the position is as it was.
    #[inline]
    pub fn read(&mut self, fields: &mut Vec<Field<'a>>) -> Result<bool, BadQuote> {
        let bytes = self.text.as_bytes();
        let (mut at, mut lines) = (self.at, self.lines);
        fields.clear();
        if at == bytes.len() {
            return Ok(false);
        }
        loop {
            at = self.after_padding(at);
            if self.separator == Separator::Spaces && !fields.is_empty() && ends_line(bytes.get(at)) {
                break;
            }
            let (field, end) =
                if bytes.get(at) == Some(&b'"') { self.quoted(at, &mut lines)? } else { self.unquoted(at, at) };
            fields.push(field);
            at = end;
            if ends_line(bytes.get(at)) {
                break;
            }
            at += 1;
        }
        self.at = after_line_end(bytes, at);
        self.lines = lines + 1;
        Ok(true)
    }

    /// Passes over one line, whatever it holds, and gives its text.
    pub fn skip_line(&mut self) -> &'a str {
        let line = first_line(&self.text[self.at..]);
        self.at = after_line_end(self.text.as_bytes(), self.at + line.len());
        self.lines += 1;
        line
    }

    #[inline]
    fn after_padding(&self, mut at: usize) -> usize {
        while let Some(&byte @ (b' ' | b'\t')) = self.text.as_bytes().get(at)
            && self.separator != Separator::Byte(byte)
        {
            at += 1;
        }
        at
    }

    /// The field from `start` to the first stop at or after `from`, and where that stop is.
    #[inline]
    fn unquoted(&self, start: usize, from: usize) -> (Field<'a>, usize) {
        let end = from + first_of([self.stops[0], self.stops[1], b'\n', b'\r'], &self.text.as_bytes()[from..]);
        (Field { raw: trim(&self.text[start..end]), quoted: false }, end)
    }

    fn quoted(&self, start: usize, lines: &mut usize) -> Result<(Field<'a>, usize), BadQuote> {
        let bytes = self.text.as_bytes();
        let mut close = start + 1;
        loop {
            close += memchr::memchr(b'"', &bytes[close..]).ok_or(BadQuote::Unclosed)?;
            if bytes.get(close + 1) != Some(&b'"') {
                break;
            }
            close += 2;
        }
        let raw = &self.text[start + 1..close];
        let breaks = count_lines(raw.as_bytes());
        let end = if self.separator == Separator::Spaces { close + 1 } else { self.after_padding(close + 1) };
        if ends_line(bytes.get(end)) || self.stops.contains(&bytes[end]) {
            *lines += breaks;
            Ok((Field { raw, quoted: true }, end))
        } else if breaks == 0 {
            // As in `"Big" Joe`: the quotes are part of the text.
            Ok(self.unquoted(start, close))
        } else {
            Err(BadQuote::Stray)
        }
    }
}

/// Where the first of `stops` is, or else the length. Fields are short, so eight bytes at a time beats a library call.
#[inline]
fn first_of(stops: [u8; 4], bytes: &[u8]) -> usize {
    let (words, rest) = bytes.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let equal = |stop: u8| zero_bytes(u64::from_le_bytes(*word) ^ u64::from_ne_bytes([stop; 8]));
        let found = stops.into_iter().fold(0, |found, stop| found | equal(stop));
        if found != 0 {
            return 8 * index + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().position(|byte| stops.contains(byte)).unwrap_or(rest.len())
}

#[inline(always)]
pub(super) fn trim(text: &str) -> &str {
    let solid = |byte: Option<&u8>| matches!(byte, None | Some(b'!'..=b'~'));
    if solid(text.as_bytes().first()) && solid(text.as_bytes().last()) { text } else { text.trim() }
}

#[inline]
fn ends_line(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b'\n' | b'\r'))
}

#[inline]
fn after_line_end(bytes: &[u8], end: usize) -> usize {
    if bytes[end..].starts_with(b"\r\n") { end + 2 } else { bytes.len().min(end + 1) }
}

pub(super) fn first_line(text: &str) -> &str {
    &text[..memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len())]
}

/// How many line ends there are, of any kind.
pub(super) fn count_lines(bytes: &[u8]) -> usize {
    memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n")).count()
}

/// The length of the whole lines at the start of `bytes`. A final `\r` may be half of a line end, so it does not count.
pub(super) fn whole_lines(bytes: &[u8]) -> usize {
    memchr::memrchr2(b'\n', b'\r', bytes.strip_suffix(b"\r").unwrap_or(bytes)).map_or(0, |end| end + 1)
}
