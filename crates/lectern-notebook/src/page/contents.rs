//! A page's headings, and the list that leads to them.

use lectern_plot::escape_html;
use pulldown_cmark::{Event, HeadingLevel, Tag, TagEnd};

use super::formulas::for_mathjax;

struct Heading {
    level: HeadingLevel,
    id: String,
    text: String,
    html: String,
}

#[derive(Default)]
pub(crate) struct Contents(Vec<Heading>);

impl Contents {
    /// Notes the headings, and gives each the id that it has in Jupyter, so that links to it hold in both.
    pub(super) fn add(&mut self, events: &mut [Event<'_>]) {
        for index in 0..events.len() {
            let [Event::Start(Tag::Heading { level, id: anchor, .. }), rest @ ..] = &mut events[index..] else {
                continue;
            };
            let inner = rest.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
            let (mut text, mut html) = (String::new(), String::new());
            for event in inner {
                let event = if matches!(event, Event::SoftBreak) { &Event::Text(" ".into()) } else { event };
                if let Event::Text(words) | Event::Code(words) | Event::InlineMath(words) = event {
                    text += words;
                    pulldown_cmark::html::push_html(&mut html, [for_mathjax(event.clone())].into_iter());
                }
            }
            let mut id = text.replace(' ', "-");
            while id.is_empty() || self.0.iter().any(|heading| heading.id == id) {
                id.push('-');
            }
            *anchor = Some(id.clone().into());
            self.0.push(Heading { level: *level, id, text, html });
        }
    }

    pub(crate) fn title(&self) -> Option<&str> {
        self.0.first().map(|heading| heading.text.as_str())
    }

    /// Whether the first heading is above all the others, and so is the page's own.
    pub(super) fn starts_with_title(&self) -> bool {
        self.0.split_first().is_some_and(|(first, rest)| rest.iter().all(|heading| heading.level > first.level))
    }

    /// The two highest levels under the title. A single section needs no list.
    pub(super) fn to_html(&self) -> String {
        let sections = &self.0[usize::from(self.starts_with_title())..];
        let top = sections.iter().map(|heading| heading.level as usize).min().unwrap_or(0);
        let item = |heading: &Heading| {
            let class = ["section", "subsection"].get(heading.level as usize - top)?;
            Some(format!("<li class=\"{class}\"><a href=\"#{}\">{}</a></li>\n", escape_html(&heading.id), heading.html))
        };
        let items: Vec<_> = sections.iter().filter_map(item).collect();
        match items.len() {
            0 | 1 => String::new(),
            _ => format!("<nav aria-label=\"Contents\"><b>Contents</b>\n<ul>\n{}</ul></nav>\n", items.concat()),
        }
    }
}
