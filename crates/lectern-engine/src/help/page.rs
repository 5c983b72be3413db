//! The help of one function, method or value, as text and as HTML.

use super::{Entry, Family, all_entries, library, methods, registered_methods, wrap};
use crate::builtins::{self, Declared};
use crate::session::Session;
use crate::value::{self, Value, escape_html};
use crate::{Shown, registry, runtime};

/// A table's thousand columns would bury its methods.
const MOST_PROPERTIES: usize = 40;

#[derive(Default)]
struct Page {
    parts: Vec<String>,
    html: String,
}

impl Page {
    fn plain(&mut self, text: String) {
        self.html += &format!("<pre>{}</pre>", escape_html(&text));
        self.parts.push(text);
    }

    fn entry(&mut self, entry: Entry) {
        let (Entry { signature, about, .. }, example) = (entry, entry.worked_example());
        self.parts.push(format!("{signature}\n{}\n\nExample\n{}", wrap(about), textwrap::indent(&example, "    ")));
        let [signature, about, example] = [signature, about, &example].map(escape_html);
        let about: String =
            about.split('`').zip(["<code>", "</code>"].iter().cycle()).flat_map(|(text, tag)| [text, tag]).collect();
        self.html += &format!(
            "<p><b><code>{signature}</code></b></p><p>{}</p><pre>{example}</pre>",
            about.trim_end_matches("<code>")
        );
    }

    /// The forms that the Rust program has registered. A type is named if `owner` or a variable is of it.
    fn registered(&mut self, session: &Session, name: &str, owner: Option<&Value>) {
        let Some(function) = registry::current().and_then(|registry| registry.function(name)) else { return };
        let samples: Vec<_> = owner.cloned().into_iter().chain(session.runtime.main.foreign_values()).collect();
        self.plain(format!("{}\n    Registered by the Rust program.", function.signatures(&samples).join("\n")));
    }

    fn names(&mut self, heading: &str, names: &[impl std::borrow::Borrow<str>]) {
        if !names.is_empty() {
            self.plain(format!("{heading}\n{}", wrap(&names.join(" "))));
        }
    }

    fn finish(self, session: &Session) -> Option<Shown> {
        let Self { parts, html } = self;
        (!parts.is_empty()).then(|| Shown { text: parts.join("\n\n"), html: session.settings.html.then_some(html) })
    }
}

/// Every function of this name: the script's, the built-in ones and Rhai's. `list.push` names only one.
pub(crate) fn function_page(session: &Session, name: &str) -> Option<Shown> {
    let mut page = Page::default();
    for signature in session.runtime.main.find(name).map(|symbol| symbol.signatures()).unwrap_or_default() {
        page.plain(format!("{signature}\n    Defined by this script."));
    }
    page.registered(session, name, None);
    all_entries().filter(|entry| entry.name == name || entry.full_name == name).for_each(|entry| page.entry(entry));
    if page.parts.is_empty() && session.runtime.is_stock(name) {
        let about = "One of Rhai's low-level functions, for blobs of bytes, the bits of an integer or its own workings. \
            For data, use an array, `load_npy` and `save_npy`.";
        page.plain(format!("{name}\n{}", wrap(about)));
    }
    page.finish(session)
}

/// The one function that `owner.name(…)` calls.
pub(crate) fn method_page(session: &Session, owner: &Value, name: &str) -> Option<Shown> {
    let (mut page, family) = (Page::default(), Family::of(owner));
    if registered_methods(owner).iter().any(|method| method == name) {
        page.registered(session, name, Some(owner));
        return page.finish(session);
    }
    let of_family = |family| library::all().find(|(shelf, known)| *shelf == family && known.name() == name);
    let of_rhai = of_family(family).or_else(|| {
        of_family(Family::List).filter(|_| methods(owner).contains(&name) && builtins::named(name).is_empty())
    });
    page.entry(match of_rhai {
        Some((_, function)) => Entry::of_rhai("", function),
        None => Entry::of_builtin("", Declared::choose(builtins::named(name), Some(owner))?.builtin),
    });
    page.finish(session)
}

/// What a value is, and what may follow its dot.
pub(crate) fn value_page(session: &Session, name: &str, value: &Value) -> Shown {
    let (heading, shown) = (format!("{name}: {}", value::describe(value)), value::show(value, session.settings.html));
    let body = shown.html.unwrap_or_else(|| format!("<pre>{}</pre>", escape_html(&shown.text)));
    let mut page = Page {
        html: format!("<p>{}</p>{body}", escape_html(&heading)),
        parts: vec![format!("{heading}\n{}", shown.text)],
    };
    let mut properties = runtime::properties(value);
    if properties.len() > MOST_PROPERTIES {
        properties.splice(MOST_PROPERTIES.., ["…".to_owned()]);
    }
    page.names("Properties", &properties);
    page.names(
        "Methods",
        &[methods(value).into_iter().map(str::to_owned).collect(), registered_methods(value)].concat(),
    );
    page.finish(session).expect("it has a heading")
}
