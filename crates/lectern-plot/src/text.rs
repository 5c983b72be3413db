//! Users' text, made safe for a page or a terminal.

const MAX_LINES: usize = 20;
const MAX_CHARACTERS: usize = 300;

/// Text that HTML and XML show as it is, in an element or a quoted attribute.
pub fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

/// At most `most` characters, none of which a terminal or an XML parser would act on.
pub fn one_line(text: &str, most: usize) -> String {
    let mut characters =
        text.chars().map(|c| if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') { ' ' } else { c });
    let mut line: String = characters.by_ref().take(most).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// The lines of a label, as many and as long as a figure could show.
pub fn lines(text: &str) -> Vec<String> {
    text.lines().take(MAX_LINES).map(|line| one_line(line, MAX_CHARACTERS)).collect()
}
