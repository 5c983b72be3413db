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

/// Names of at most `most` characters. Those that would be cut to the same keep the part where they differ.
pub fn shortened<'a>(names: impl Iterator<Item = &'a str>, most: usize) -> Vec<String> {
    let names: Vec<_> = names.map(|name| (name, one_line(name, most))).collect();
    let distinct = |(name, short): &(&str, String)| {
        let twins = names.iter().filter(|other| other.1 == *short && other.0 != *name);
        let common = twins.map(|other| name.chars().zip(other.0.chars()).take_while(|pair| pair.0 == pair.1).count());
        let Some(common) = common.max() else { return short.clone() };
        let (head, tail) = (most / 2, most - most / 2);
        let start = common.min(name.chars().count().saturating_sub(tail));
        one_line(name, head) + &one_line(&name.chars().skip(start).collect::<String>(), tail)
    };
    names.iter().map(distinct).collect()
}

/// The lines of a label, as many and as long as a figure could show.
pub fn lines(text: &str) -> Vec<String> {
    text.lines().take(MAX_LINES).map(|line| one_line(line, MAX_CHARACTERS)).collect()
}
