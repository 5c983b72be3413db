//! A lesson's Markdown as terminal text.

use anstyle::{AnsiColor, Style};
use lectern_syntax::tex::to_unicode;
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};
use textwrap::core::display_width;

use super::{highlight, paint};

/// Keeps a formula on one line while its paragraph is wrapped.
const GLUE: &str = "\u{a0}";

#[derive(Default)]
struct Page {
    width: usize,
    text: String,
    /// The paragraph, heading or table cell at hand.
    words: String,
    styles: Vec<Style>,
    /// The next number of each open list, if it is numbered.
    lists: Vec<Option<u64>>,
    /// What starts each line of an open item or quotation.
    margins: Vec<String>,
    bullet: Option<String>,
    links: Vec<String>,
    rows: Vec<Vec<String>>,
    in_code: bool,
}

pub fn prose(markdown: &str, width: usize) -> String {
    let mut page = Page { width, ..Page::default() };
    Parser::new_ext(markdown, Options::ENABLE_MATH | Options::ENABLE_TABLES).for_each(|event| page.read(event));
    format!("{}\n", page.text.trim_end().replace(GLUE, " "))
}

impl Page {
    fn read(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.open(tag),
            Event::End(tag) => self.close(tag),
            Event::Text(code) if self.in_code => self.set_apart(&highlight(&code)),
            Event::Text(text) => self.words += &paint(self.styles.last().copied().unwrap_or_default(), &text),
            Event::Code(code) => self.words += &paint(AnsiColor::Cyan.on_default(), &code.replace(' ', GLUE)),
            Event::InlineMath(tex) => self.words += &to_unicode(&tex).replace([' ', '\n'], GLUE),
            Event::DisplayMath(tex) => self.set_apart(&to_unicode(&tex)),
            Event::SoftBreak => self.words.push(' '),
            Event::HardBreak => self.words.push('\n'),
            Event::Rule => self.text += &format!("{}\n\n", "─".repeat(self.width)),
            Event::Html(html) | Event::InlineHtml(html) => self.words += &html,
            _ => {}
        }
    }

    fn open(&mut self, tag: Tag) {
        let style = self.styles.last().copied().unwrap_or_default();
        match tag {
            Tag::Heading { .. } | Tag::Strong | Tag::TableHead => self.styles.push(style.bold()),
            Tag::Emphasis => self.styles.push(style.italic()),
            Tag::CodeBlock(_) => self.in_code = true,
            Tag::BlockQuote(_) => self.margins.push("  ".to_owned()),
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => self.links.push(dest_url.to_string()),
            Tag::List(first) => {
                self.wrap();
                self.lists.push(first);
            }
            Tag::Item => {
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                let bullet = number.map_or("• ".to_owned(), |number| format!("{number}. "));
                self.bullet = Some(self.margins.concat() + &bullet);
                self.margins.push(" ".repeat(display_width(&bullet)));
            }
            _ => {}
        }
        if self.rows.is_empty() {
            self.rows.push(Vec::new());
        }
    }

    fn close(&mut self, tag: TagEnd) {
        if matches!(tag, TagEnd::Heading(_) | TagEnd::Strong | TagEnd::Emphasis | TagEnd::TableHead) {
            self.styles.pop();
        }
        match tag {
            TagEnd::Heading(level) => {
                let rule = if level == HeadingLevel::H1 { "═" } else { "─" }
                    .repeat(display_width(&self.words).min(self.width));
                self.wrap();
                self.text += &format!("{rule}\n\n");
            }
            TagEnd::Paragraph | TagEnd::HtmlBlock => self.end_block(),
            TagEnd::CodeBlock => self.in_code = false,
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.wrap();
                self.margins.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                if self.lists.is_empty() {
                    self.end_block();
                }
            }
            TagEnd::Link | TagEnd::Image => {
                let address = self.links.pop().filter(|address| !self.words.contains(address.as_str()));
                self.words.extend(address.map(|address| format!(" ({address})")));
            }
            TagEnd::TableCell => {
                self.rows.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut self.words)))
            }
            TagEnd::TableHead | TagEnd::TableRow => self.rows.push(Vec::new()),
            TagEnd::Table => {
                let rows = std::mem::take(&mut self.rows);
                self.set_apart(&super::columns(&rows));
            }
            _ => {}
        }
    }

    fn wrap(&mut self) {
        let (words, margin) = (std::mem::take(&mut self.words), self.margins.concat());
        if !words.trim().is_empty() {
            let first = self.bullet.take().unwrap_or(margin.clone());
            let options = textwrap::Options::new(self.width).initial_indent(&first).subsequent_indent(&margin);
            self.text += &textwrap::fill(
                words.trim(),
                options.break_words(false).word_splitter(textwrap::WordSplitter::NoHyphenation),
            );
            self.text.push('\n');
        }
    }

    fn end_block(&mut self) {
        self.wrap();
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    fn set_apart(&mut self, lines: &str) {
        self.end_block();
        self.text += &textwrap::indent(&format!("{}\n\n", lines.trim_end()), &(self.margins.concat() + "    "));
    }
}
