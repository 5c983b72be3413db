//! Help and the reference manual, from each function's one declaration.

mod question;

use std::fmt::Write;

use crate::Shown;
use crate::builtins::{self, Builtin, GROUPS};
use crate::session::Session;
use crate::value::escape_html;
pub(crate) use question::{HELP, value_page};

/// A built-in function's declaration.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub group: &'static str,
    pub name: &'static str,
    pub signature: &'static str,
    pub example: &'static str,
}

pub fn entries() -> impl Iterator<Item = Entry> {
    GROUPS.iter().flat_map(|group| {
        let entry = |builtin: &Builtin| Entry {
            group: group.title,
            name: builtin.name(),
            signature: builtin.signature,
            example: builtin.example,
        };
        group.builtins.iter().map(entry)
    })
}

/// The name of every function, by group.
pub fn overview() -> String {
    let mut text = String::new();
    for group in GROUPS {
        let names: Vec<_> = group.builtins.iter().map(Builtin::name).collect();
        text += &format!("{}\n{}\n", group.title, wrap(&names.join(" ")));
    }
    text + "\nhelp(\"name\") explains one function. Every f(a, …) is also a.f(…)."
}

fn wrap(text: &str) -> String {
    textwrap::fill(text, textwrap::Options::new(80).initial_indent("    ").subsequent_indent("    "))
}

/// The help of a script's function, a built-in one, or one of Rhai's.
pub(crate) fn about(session: &Session, name: &str) -> Option<Shown> {
    about_declared(session, name, builtins::named(name))
}

fn about_declared(session: &Session, name: &str, declared: &[builtins::Declared]) -> Option<Shown> {
    let own = session.runtime.main.find(name).map(|symbol| symbol.signatures()).unwrap_or_default();
    let mut parts: Vec<_> =
        own.into_iter().map(|signature| format!("{signature}\n    Defined by this script.")).collect();
    let mut html = parts.iter().map(|part| format!("<pre>{}</pre>", escape_html(part))).collect::<String>();
    for Builtin { signature, about, example, .. } in declared.iter().map(|declared| declared.builtin) {
        parts.push(format!("{signature}\n{}\n\nExample\n{}", wrap(about), textwrap::indent(example, "    ")));
        let [signature, about, example] = [signature, about, example].map(|text| escape_html(text));
        let about: String =
            about.split('`').zip(["<code>", "</code>"].iter().cycle()).flat_map(|(text, tag)| [text, tag]).collect();
        html += &format!(
            "<p><b><code>{signature}</code></b></p><p>{}</p><pre>{example}</pre>",
            about.trim_end_matches("<code>")
        );
    }
    if parts.is_empty() && session.runtime.is_stock(name) {
        let text = format!("{name}\n    Part of Rhai's standard library: https://rhai.rs/book/ref/");
        return Some(Shown { text, html: None });
    }
    (!parts.is_empty()).then(|| Shown { text: parts.join("\n\n"), html: session.settings.html.then_some(html) })
}

/// The text of docs/reference.md.
pub fn reference() -> String {
    let mut page = "# Function reference\n\n\
        Printed by `lectern reference`, from the declarations that also give `help(\"name\")`. The tests run every example.\n\n\
        Every `f(a, …)` is also `a.f(…)`. Any argument may be named, and those after `*` must be. `()` is no value.\n\
        [Rhai's own functions](https://rhai.rs/book/ref/) for strings, lists and maps are available too.\n\n\
        | Group | Functions |\n|---|---|\n"
        .to_owned();
    for group in GROUPS {
        let links: Vec<_> = group
            .builtins
            .iter()
            .map(|builtin| format!("[{}](#{})", builtin.name(), builtin.name().to_lowercase()))
            .collect();
        writeln!(page, "| {} | {} |", group.title, links.join(" ")).expect("a string takes any text");
    }
    for group in GROUPS {
        page += &format!("\n## {}\n", group.title);
        for builtin @ Builtin { signature, about, example, .. } in group.builtins {
            page += &format!("\n### {}\n\n`{signature}`\n\n{about}\n\n```rhai\n{example}\n```\n", builtin.name());
        }
    }
    page
}
