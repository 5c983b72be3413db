//! The lists of every function.

use super::{Entry, all_entries, wrap};

fn groups(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    entries.chunk_by(|one, next| one.group == next.group)
}

/// The name of every function, by group.
pub fn overview() -> String {
    let (mut text, entries) = (String::new(), all_entries().collect::<Vec<_>>());
    for group in groups(&entries) {
        let names: Vec<_> = group.iter().map(|entry| entry.name).collect();
        text += &format!("{}\n{}\n", group[0].group, wrap(&names.join(" ")));
    }
    text + "\nname? explains one function, and help(\"words\") searches. Every f(a, …) is also a.f(…)."
}

/// The text of docs/reference.md.
pub fn reference() -> String {
    let mut page = "# Function reference\n\n\
        Printed by `lectern reference`, from the declarations that also give `help(\"name\")`. The tests run every example.\n\n\
        Every `f(a, …)` is also `a.f(…)`. Any argument may be named, and those after `*` must be. `()` is no value.\n\
        The groups from Lists on come from Rhai, and take no named arguments. \
        [Its functions for bytes and bits](https://rhai.rs/book/ref/) are available too.\n\n\
        | Group | Functions |\n|---|---|\n"
        .to_owned();
    let entries: Vec<_> = all_entries().collect();
    for group in groups(&entries) {
        let link =
            |entry: &Entry| format!("[{}](#{})", entry.name, entry.full_name.to_lowercase().replace(['.', ':'], ""));
        page += &format!("| {} | {} |\n", group[0].group, group.iter().map(link).collect::<Vec<_>>().join(" "));
    }
    for group in groups(&entries) {
        page += &format!("\n## {}\n", group[0].group);
        for entry @ Entry { full_name, signature, about, .. } in group {
            page +=
                &format!("\n### {full_name}\n\n`{signature}`\n\n{about}\n\n```rhai\n{}\n```\n", entry.worked_example());
        }
    }
    page
}
