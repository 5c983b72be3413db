//! Markdown with mathematics, as Jupyter reads it: formulas are found first, so Markdown never sees what is in them.

use std::ops::Range;

use lectern_plot::escape_html;
use pulldown_cmark::{CodeBlockKind, CowStr, Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeStream};

/// Stands on both sides of a formula's number. Markdown takes it for punctuation, as it would a dollar.
const MARK: char = '\u{2e3b}';

enum Piece {
    Formula {
        source: String,
        tex: String,
        is_display: bool,
    },
    /// A `MARK` that the writer typed.
    Mark,
}

/// A text whose formulas have been replaced by their numbers.
pub(super) struct Markdown {
    text: String,
    pieces: Vec<Piece>,
}

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
}

/// For each byte, whether it is in code or an address, where a dollar is only a dollar.
fn literal_bytes(text: &str) -> Vec<bool> {
    let mut literal = vec![false; text.len()];
    for (event, range) in parser(text).into_offset_iter() {
        let start = match event {
            Event::Code(_)
            | Event::Start(
                Tag::CodeBlock(CodeBlockKind::Fenced(_)) | Tag::Link { link_type: LinkType::Autolink, .. },
            ) => Some(0),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => text[range.clone()].rfind("]("),
            _ => None,
        };
        start.into_iter().for_each(|start| literal[range.start + start..range.end].fill(true));
    }
    literal
}

/// Where `closer` first stands outside braces, or else within them, before the paragraph ends.
fn closing(text: &str, literal: &[bool], closer: &str) -> Option<usize> {
    let (mut depth, mut is_escaped, mut within_braces) = (0usize, false, None);
    for (at, c) in text.char_indices() {
        if !is_escaped && !literal[at] && text[at..].starts_with(closer) {
            if depth == 0 {
                return Some(at);
            }
            within_braces = within_braces.or(Some(at));
        }
        match c {
            '\n' if text[at + 1..].trim_start_matches([' ', '\t', '>']).starts_with('\n') => break,
            '{' if !is_escaped => depth += 1,
            '}' if !is_escaped => depth = depth.saturating_sub(1),
            _ => {}
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    within_braces
}

/// Whether the first of two dollars is money: the second starts a price, as in "$5 to $10", or a formula of its own.
fn is_money(between: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let starts_word = between.ends_with([' ', '\n', '(', '[', '*', '"']);
    let opens_inline = starts_word && after.starts_with(|c: char| c.is_alphabetic() || c == '\\');
    let opens_display = starts_word && after.starts_with('$');
    opens_display || between.starts_with(is_digit) && (after.starts_with(is_digit) || opens_inline)
}

/// If `text` starts with a formula: its length, the place of its TeX, and whether it has a line to itself.
fn formula(text: &str, literal: &[bool]) -> Option<(usize, Range<usize>, bool)> {
    if let Some(rest) = text.strip_prefix("\\begin{") {
        let (name, _) = rest.split_once('}')?;
        let closer = format!("\\end{{{name}}}");
        let length = closing(text, literal, &closer)? + closer.len();
        return Some((length, 0..length, true));
    }
    let pairs = [("$$", "$$", true), ("$", "$", false), (r"\\[", r"\\]", true), (r"\\(", r"\\)", false)];
    let (opener, closer, is_display) = pairs.into_iter().find(|pair| text.starts_with(pair.0))?;
    let start = opener.len();
    let end = start + closing(&text[start..], &literal[start..], closer)?;
    let length = end + closer.len();
    (opener != "$" || !is_money(&text[start..end], &text[length..])).then_some((length, start..end, is_display))
}

impl Markdown {
    pub(super) fn new(source: &str) -> Self {
        let literal = literal_bytes(source);
        let mut markdown = Self { text: String::new(), pieces: Vec::new() };
        let mut at = 0;
        while let Some(c) = source[at..].chars().next() {
            let rest = &source[at..];
            let may_open = matches!(c, '$' | '\\') && !literal[at];
            at += if let Some((length, tex, is_display)) = may_open.then(|| formula(rest, &literal[at..])).flatten() {
                let is_quoted = source[..at].rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with('>'));
                let tex = if is_quoted { unquoted(&rest[tex]) } else { rest[tex].to_owned() };
                markdown.set_aside(Piece::Formula { source: rest[..length].to_owned(), tex, is_display });
                length
            } else if c == MARK {
                markdown.set_aside(Piece::Mark);
                c.len_utf8()
            } else {
                let is_pair = may_open && ["$$", r"\$", r"\\"].iter().any(|pair| rest.starts_with(pair));
                let length = if is_pair { 2 } else { c.len_utf8() };
                markdown.text += &rest[..length];
                length
            };
        }
        markdown
    }

    fn set_aside(&mut self, piece: Piece) {
        self.text += &format!("{MARK}{}{MARK}", self.pieces.len());
        self.pieces.push(piece);
    }

    /// Each stretch of `text`, with the piece that it stands for, if any.
    fn parts<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Option<&'a Piece>)> {
        let piece = |number: &str| self.pieces.get(number.parse::<usize>().ok()?);
        text.split(MARK).enumerate().map(move |(index, part)| (part, piece(part).filter(|_| index % 2 == 1)))
    }

    fn as_typed(&self, text: &str) -> CowStr<'static> {
        let typed = self.parts(text).map(|part| match part {
            (_, Some(Piece::Formula { source, .. })) => source.clone(),
            (_, Some(Piece::Mark)) => MARK.into(),
            (text, None) => text.into(),
        });
        typed.collect::<String>().into()
    }

    /// Formulas are `InlineMath` and `DisplayMath`, and HTML is text.
    pub(super) fn events(&self) -> Vec<Event<'_>> {
        let (mut events, mut is_in_code) = (Vec::new(), false);
        for mut event in TextMergeStream::new(parser(&self.text)) {
            match &mut event {
                Event::Start(Tag::CodeBlock(_)) => is_in_code = true,
                Event::End(TagEnd::CodeBlock) => is_in_code = false,
                Event::Text(text) | Event::Html(text) if !is_in_code => {
                    events.extend(self.parts(text).map(|part| match part {
                        (_, Some(Piece::Formula { tex, is_display: true, .. })) => {
                            Event::DisplayMath(tex.clone().into())
                        }
                        (_, Some(Piece::Formula { tex, .. })) => Event::InlineMath(tex.clone().into()),
                        (_, Some(Piece::Mark)) => Event::Text(MARK.into()),
                        (text, None) => Event::Text(text.to_owned().into()),
                    }));
                    continue;
                }
                Event::Text(text) | Event::InlineHtml(text) => event = Event::Text(self.as_typed(text)),
                Event::Code(text) => *text = self.as_typed(text),
                Event::Start(Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. }) => {
                    (*dest_url, *title) = (self.as_typed(dest_url), self.as_typed(title));
                }
                _ => {}
            }
            events.push(event);
        }
        events
    }
}

/// Without the `>` that starts each further line of a quotation.
fn unquoted(tex: &str) -> String {
    let lines = tex.split('\n').enumerate();
    lines
        .map(|(index, line)| if index == 0 { line } else { line.trim_start_matches([' ', '>']) })
        .collect::<Vec<_>>()
        .join("\n")
}

/// A formula as the element that MathJax typesets. Other events stay.
pub(super) fn for_mathjax(event: Event<'_>) -> Event<'_> {
    let (class, tex) = match event {
        Event::InlineMath(tex) => ("math", format!("\\({tex}\\)")),
        Event::DisplayMath(tex) => ("math math-display", format!("\\[{tex}\\]")),
        _ => return event,
    };
    Event::InlineHtml(format!("<span class=\"{class}\">{}</span>", escape_html(&tex)).into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The text, with formulas in ⟨⟩ or, when displayed, ⟪⟫.
    fn read(source: &str) -> String {
        let word = |event| match event {
            Event::InlineMath(tex) => format!("⟨{tex}⟩"),
            Event::DisplayMath(tex) => format!("⟪{tex}⟫"),
            Event::Text(text) | Event::Code(text) => text.into_string(),
            Event::Start(Tag::Link { dest_url, .. }) => format!("{dest_url} "),
            _ => String::new(),
        };
        Markdown::new(source).events().into_iter().map(word).collect()
    }

    #[test]
    fn dollars_that_are_no_formula_stay_as_typed() {
        for (source, expected) in [
            ("$5 to $10, or $5-$10", "$5 to $10, or $5-$10"),
            ("$5 for $x$, and $2 x$ $\\pm$3", "$5 for ⟨x⟩, and ⟨2 x⟩ ⟨\\pm⟩3"),
            ("\\$a and \\$b", "$a and $b"),
            ("$a and `${b}`", "$a and ${b}"),
            ("in $:\n$$a$$ $b$$c$", "in $:⟪a⟫ ⟨b⟩⟨c⟩"),
            ("$5 for **$x$**", "$5 for ⟨x⟩"),
            ("$a\n\nb$", "$ab$"),
            ("```\n$a$\n```", "$a$\n"),
            ("    $a$ \\begin{b}\\end{b}", "$a$ \\begin{b}\\end{b}"),
            ("[a](b$c) $d$", "b$c a ⟨d⟩"),
            ("⸻0⸻ $a$", "⸻0⸻ ⟨a⟩"),
            ("> $$\n> a > b\n> $$", "⟪\na > b\n⟫"),
        ] {
            assert_eq!(read(source), expected);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_formulas_number_reaches_the_reader(source in r"(\$|\$\$|\\|\\begin\{a\}|\\end\{a\}|[`{}|*<>=é(\[\])]|\n|    |<p>|\]\(){0,14}") {
            prop_assert!(!read(&source).contains(MARK));
        }
    }
}
