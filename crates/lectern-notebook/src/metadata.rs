//! A cell's metadata, and jupytext's spelling of it: `// %% A title [markdown] tags=["x"] points=2`.

use std::io;

use lectern_syntax::CellKind;
use serde_json::{Map, Value};

use crate::identity::NAME;

const TITLE: &str = "title";
/// What editors and Lectern note down by themselves. A notebook keeps these, and a script does without.
const INCIDENTAL: [&str; 7] = ["autoscroll", "collapsed", "scrolled", "trusted", "execution", "ExecuteTime", NAME];

/// What a cell says about itself. It keeps every key, whether or not Lectern has a use for it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metadata(pub(crate) Map<String, Value>);

impl Metadata {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.to_owned(), value.into());
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.get("tags").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// Whether an error in the cell is meant, so that the cells after it still run.
    pub fn may_fail(&self) -> bool {
        self.tags().any(|tag| tag == "raises-exception")
    }

    /// Whether the next cell draws on the figure that this one leaves.
    pub fn keeps_figure(&self) -> bool {
        self.get("keep_figure") == Some(&Value::Bool(true))
    }

    /// The part that somebody wrote.
    pub(crate) fn authored(&self) -> Self {
        Self(self.0.clone().into_iter().filter(|(key, _)| !INCIDENTAL.contains(&key.as_str())).collect())
    }

    pub(crate) fn incidental(self) -> impl Iterator<Item = (String, Value)> {
        self.0.into_iter().filter(|(key, _)| INCIDENTAL.contains(&key.as_str()))
    }

    /// Reads a header's options. Whatever cannot be read as metadata is a title.
    pub(crate) fn parse(options: &str) -> Self {
        let split = options.find(['=', '{']).and_then(|at| {
            if options[at..].starts_with('{') {
                let (object, _) = literal(&options[at..]).filter(|(_, rest)| rest.is_empty())?;
                return Some((&options[..at], object.as_object()?.clone()));
            }
            let title = options[..at].trim_end().trim_end_matches(|c: char| !c.is_whitespace());
            Some((title, pairs(&options[title.len()..])?))
        });
        let (title, mut entries) = split.unwrap_or((options, Map::new()));
        if !title.trim().is_empty() {
            entries.entry(TITLE).or_insert(title.trim().into());
        }
        Self(entries)
    }

    /// The line that starts a cell of this kind with this metadata.
    pub fn header(&self, kind: CellKind) -> String {
        let mut entries = self.authored().0;
        let is_plain =
            |title: &&str| !title.is_empty() && *title == title.trim() && !title.contains(['=', '{', '[', '\n', '\r']);
        let title = self.get(TITLE).and_then(Value::as_str).filter(is_plain);
        title.inspect(|_| _ = entries.remove(TITLE));
        let mark = match kind {
            CellKind::Code => None,
            CellKind::Markdown => Some("[markdown]"),
            CellKind::Raw => Some("[raw]"),
        };
        let mut words: Vec<_> = ["// %%"].into_iter().chain(title).chain(mark).map(String::from).collect();
        if entries.keys().all(|key| is_key(key)) {
            words.extend(entries.iter().map(|(key, value)| format!("{key}={}", super::file::json(value, Spaced))));
        } else {
            words.push(super::file::json(&entries.into(), Spaced));
        }
        words.join(" ")
    }
}

fn is_key(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_.@/-".contains(c))
}

/// Reads `key=value key=value`. A key by itself has the value null.
fn pairs(mut text: &str) -> Option<Map<String, Value>> {
    let mut entries = Map::new();
    while !text.is_empty() {
        let (key, rest) = text.split_at(text.find([' ', '\t', '=']).unwrap_or(text.len()));
        let (value, rest) = match rest.trim_start().strip_prefix('=') {
            Some(rest) => literal(rest.trim_start())?,
            None => (Value::Null, rest),
        };
        entries.insert(is_key(key).then_some(key)?.to_owned(), value);
        text = rest.trim_start();
    }
    Some(entries)
}

/// The value at the start of `text`, and the rest. It is JSON, or has Python's `'text'`, `True`, `False` and `None`.
fn literal(mut text: &str) -> Option<(Value, &str)> {
    let (mut json, mut depth, mut quote) = (String::new(), 0, None);
    while let Some(c) = text.chars().next() {
        let spellings: &[(&str, &str)] = match quote {
            None => &[("True", "true"), ("False", "false"), ("None", "null"), ("'", "\"")],
            Some('\'') => &[("\\\\", "\\\\"), ("\\'", "'"), ("\\\"", "\\\""), ("\"", "\\\""), ("'", "\"")],
            Some(_) => &[("\\\\", "\\\\"), ("\\\"", "\\\"")],
        };
        match (quote, c) {
            (None, ' ' | '\t') if depth == 0 => break,
            (None, '[' | '{') => depth += 1,
            (None, ']' | '}') => depth -= 1,
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        let itself = &text[..c.len_utf8()];
        let (read, meant) = spellings.iter().copied().find(|pair| text.starts_with(pair.0)).unwrap_or((itself, itself));
        json += meant;
        text = &text[read.len()..];
    }
    Some((serde_json::from_str(&json).ok()?, text))
}

/// JSON on one line, spaced as jupytext writes it.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: io::Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        writer.write_all(if is_first { b"" } else { b", " })
    }

    fn begin_object_key<W: io::Write + ?Sized>(&mut self, writer: &mut W, is_first: bool) -> io::Result<()> {
        self.begin_array_value(writer, is_first)
    }

    fn begin_object_value<W: io::Write + ?Sized>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}
