//! The front page of a course.

use std::path::PathBuf;

use lectern_plot::escape_html;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::page::page;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'_').remove(b'-');
const STYLE: &str = "<link rel=\"icon\" href=\"data:,\">\n<style>
main { max-width: 44rem; }
ul { padding: 0; list-style: none; }
li a { display: block; margin: 0.5rem 0; padding: 0.7rem 1rem; border: 1px solid var(--line); border-radius: 8px; text-decoration: none; }
li a:hover { border-color: var(--link); background: var(--shade); }
</style>\n";

pub struct Entry {
    pub title: String,
    /// From the index.
    pub page: PathBuf,
}

impl Entry {
    fn to_html(&self) -> String {
        let address = utf8_percent_encode(&self.page.to_string_lossy(), ESCAPED).to_string();
        format!("<li><a href=\"{address}\">{}</a></li>\n", escape_html(&self.title))
    }
}

/// Lists the lessons in their order, under a heading for each folder.
pub fn index(title: &str, lessons: &[Entry], blank: &Entry) -> String {
    let section = |group: &[Entry]| {
        let folder =
            group[0].page.parent().map(|folder| folder.to_string_lossy().replace('_', " ")).unwrap_or_default();
        let heading = if folder.is_empty() { folder } else { format!("<h2>{}</h2>\n", escape_html(&folder)) };
        format!("{heading}<ul>\n{}</ul>\n", group.iter().map(Entry::to_html).collect::<String>())
    };
    let sections: String = lessons.chunk_by(|one, next| one.page.parent() == next.page.parent()).map(section).collect();
    let body = format!(
        "<main>\n<h1>{}</h1>\n<p>Every lesson runs in your browser, and keeps your edits there.</p>\n\
         {sections}<h2>Your own</h2>\n<ul>\n{}</ul>\n</main>",
        escape_html(title),
        blank.to_html()
    );
    page(title, STYLE, &body)
}
