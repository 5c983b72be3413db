//! A lesson as one HTML file that needs no network.

mod contents;
mod formulas;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use lectern_engine::Output;
use lectern_host::files;
use lectern_plot::{escape_html, html_page, mathjax_js};
use lectern_syntax::lexer::{self, Kind};
use lectern_syntax::{CellKind, Span};
use percent_encoding::percent_decode_str;
use pulldown_cmark::{CowStr, Event, Tag, TagEnd};

pub(crate) use self::contents::Contents;
use self::formulas::{Markdown, for_mathjax};
use super::file::joined;
use super::{Cell, Notebook};
use crate::output::{CellOutput, Collected};

/// Typesets only what the Markdown marked as mathematics, with JupyterLab's packages, and never asks the network for more.
const MATHJAX_SETTINGS: &str = r#"window.MathJax = {
  tex: {
    packages: `base action ams amscd bbox boldsymbol braket cancel cases centernot color colortbl configmacros empheq
      enclose extpfeil gensymb html mathtools mhchem newcommand noerrors noundefined textcomp textmacros unicode upgreek
      verb`.split(/\s+/),
    macros: { bm: ["\\boldsymbol{#1}", 1], require: ["", 1] },
  },
  options: { enableMenu: false, ignoreHtmlClass: "lesson", processHtmlClass: "math" },
};"#;

/// One script, since MathJax starts as soon as its own has run.
pub(crate) fn mathjax() -> String {
    [MATHJAX_SETTINGS, mathjax_js(), include_str!("mathjax/all-packages.js"), include_str!("mathjax/safe.js")]
        .join("\n")
}

pub(crate) fn has_formulas(html: &str) -> bool {
    html.contains("class=\"math")
}

/// What a picture's address may stand for.
fn file_names(address: &str) -> [String; 2] {
    [address.to_owned(), percent_decode_str(address).decode_utf8_lossy().into_owned()]
}

/// A picture beside the lesson, as a URL that holds it.
fn embedded(folder: &Path, name: &str) -> Option<String> {
    let kind = match Path::new(name).extension()?.to_str()?.to_lowercase().as_str() {
        "png" => "png",
        "jpg" | "jpeg" => "jpeg",
        "gif" => "gif",
        "webp" => "webp",
        "svg" => "svg+xml",
        _ => return None,
    };
    Some(format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(files::read(folder.join(name)).ok()?)))
}

/// A picture that was pasted into a cell, as a URL that holds it.
fn attached(cell: &Cell, name: &str) -> Option<String> {
    let (kind, data) = cell.attachments.get(name)?.as_object()?.iter().find(|form| form.0.starts_with("image/"))?;
    let data = joined(data)?;
    // An SVG may be kept as its own text.
    let data = if data.contains('<') { BASE64_STANDARD.encode(data) } else { data.replace(['\n', '\r'], "") };
    Some(format!("data:{kind};base64,{data}"))
}

/// Whether following the link only goes somewhere, and runs nothing.
fn is_plain_link(url: &str) -> bool {
    let scheme = url.split(['/', '?', '#']).next().and_then(|start| start.split_once(':'));
    scheme.is_none_or(|(scheme, _)| ["http", "https", "mailto"].contains(&scheme.to_lowercase().as_str()))
}

fn prose(cell: &Cell, folder: &Path, contents: &mut Contents) -> String {
    let mut shown = Vec::new();
    let markdown = Markdown::new(&cell.source);
    let mut events = markdown.events();
    contents.add(&mut events);
    let events = events.into_iter().flat_map(|mut event| {
        match &mut event {
            // A wide table scrolls by itself.
            Event::Start(Tag::Table(_)) => return vec![Event::Html("<div class=\"table\">".into()), event],
            Event::End(TagEnd::Table) => return vec![event, Event::Html("</div>\n".into())],
            Event::Start(Tag::Link { dest_url, .. }) if !is_plain_link(dest_url) => *dest_url = CowStr::Borrowed("#"),
            Event::Start(Tag::Image { dest_url, .. }) => {
                let names = file_names(dest_url);
                let url = names.iter().find_map(|name| match name.strip_prefix("attachment:") {
                    Some(name) => attached(cell, name).inspect(|_| shown.push(name.to_owned())),
                    None => embedded(folder, name),
                });
                url.into_iter().for_each(|url| *dest_url = url.into())
            }
            _ => {}
        }
        vec![for_mathjax(event)]
    });
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events);
    // An `<img>` is shown as text, as all HTML is, so its picture follows the prose.
    let mentioned = percent_decode_str(&cell.source).decode_utf8_lossy();
    for name in cell.attachments.keys().filter(|name| !shown.contains(name)) {
        if let Some(url) = attached(cell, name).filter(|_| mentioned.contains(&format!("attachment:{name}"))) {
            html += &format!("<p><img src=\"{}\" alt=\"{}\"></p>\n", escape_html(&url), escape_html(name));
        }
    }
    html
}

pub(crate) fn highlighted(code: &str) -> String {
    let (mut html, mut done) = (String::new(), 0);
    for token in lexer::tokens(code, Span::of(code)) {
        let class = match token.kind {
            Kind::Comment => "comment",
            Kind::Int(_) | Kind::Float(_) => "number",
            Kind::Text(_) | Kind::Char(_) | Kind::Piece(_) => "text",
            Kind::Keyword => "keyword",
            _ => continue,
        };
        let (before, text) = (escape_html(&code[done..token.span.start]), escape_html(&code[token.span.range()]));
        html += &format!("{before}<span class=\"{class}\">{text}</span>");
        done = token.span.end;
    }
    html + &escape_html(&code[done..])
}

pub(crate) fn preformatted(class: &str, text: &str) -> String {
    format!("<pre class=\"{class}\">\n{}</pre>\n", escape_html(&anstream::adapter::strip_str(text).to_string()))
}

pub(crate) fn output(output: &CellOutput) -> String {
    match output {
        CellOutput::Stream(name, text) => preformatted(name, text),
        CellOutput::Error(error) => preformatted("error", &error.render(false)),
        CellOutput::Display(data) | CellOutput::Result(data) => {
            match data.get("text/html").and_then(|html| html.as_str()) {
                Some(html) => format!("<div class=\"output\">{html}</div>\n"),
                None => preformatted("stdout", data["text/plain"].as_str().unwrap_or_default()),
            }
        }
    }
}

/// What one cell showed, as a part of a page.
pub fn outputs_html(outputs: impl IntoIterator<Item = Output>) -> String {
    let mut shown = Collected::default();
    outputs.into_iter().for_each(|output| shown.add(output));
    shown.outputs.iter().map(output).collect()
}

impl Cell {
    /// Its prose or code, without its outputs. Pictures are found from `folder`.
    pub(crate) fn to_html(&self, folder: &Path, contents: &mut Contents) -> String {
        match self.kind {
            CellKind::Markdown => prose(self, folder, contents),
            CellKind::Raw => preformatted("raw", &self.source),
            CellKind::Code => format!("<pre class=\"code\">{}</pre>\n", highlighted(&self.source)),
        }
    }

    /// The possible names of the pictures that its prose shows, but for those pasted into it.
    pub(crate) fn pictures(&self) -> Vec<[String; 2]> {
        let markdown = Markdown::new(if self.kind == CellKind::Markdown { &self.source } else { "" });
        let addresses = markdown.events().into_iter().filter_map(|event| match event {
            Event::Start(Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
            _ => None,
        });
        addresses
            .filter(|address| !address.starts_with("attachment:") && !address.starts_with("data:"))
            .map(|address| file_names(&address))
            .collect()
    }
}

impl Notebook {
    /// The prose, code and outputs as a page. `path` is the lesson's: its pictures are found from there.
    pub fn to_html(&self, path: &Path) -> String {
        let (mut body, mut contents) = (String::new(), Contents::default());
        for cell in self.cells.iter().filter(|cell| !cell.source.is_empty()) {
            body += &cell.to_html(path.parent().unwrap_or(path), &mut contents);
            body.extend(cell.outputs.iter().flatten().map(output));
        }
        let mathjax = if has_formulas(&body) { format!("<script>{}</script>\n", mathjax()) } else { String::new() };
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        page(contents.title().unwrap_or(&name), &mathjax, &self.main_element("lesson", body, &contents))
    }

    /// Puts the contents under the title, and says so if the page gives answers away.
    pub(crate) fn main_element(&self, class: &str, mut body: String, contents: &Contents) -> String {
        let title_end = body.find("</h1>\n").filter(|_| contents.starts_with_title()).map(|at| at + "</h1>\n".len());
        body.insert_str(title_end.unwrap_or(0), &contents.to_html());
        let notice = if self.is_teachers_copy() { TEACHERS_COPY } else { "" };
        format!("<main class=\"{class}\">\n{notice}{body}</main>")
    }
}

const TEACHERS_COPY: &str = "<p class=\"teachers-copy\" role=\"note\"><b>Teacher’s copy.</b> It holds the solutions and any \
    hidden checks. <code>lectern assign</code> writes the students’.</p>\n";

/// A whole page in the style of a lesson.
pub(crate) fn page(title: &str, head: &str, body: &str) -> String {
    html_page(title, &format!("<style>\n{}</style>\n{head}", include_str!("lesson.css")), body)
}
