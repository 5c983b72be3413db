//! The TeX of lessons as plain Unicode, for places that cannot typeset it.

mod label;
mod symbols;

use std::iter::Peekable;
use std::str::Chars;

pub use label::label;

const MAX_NESTING: usize = 50;

/// Makes the text between two `$` readable. `\\` starts a new line, and an unknown command stays as its name.
pub fn to_unicode(tex: &str) -> String {
    let mut reader = Reader { chars: tex.chars().peekable(), nesting: 0, row_break: "\n" };
    let mut text = reader.sequence();
    while reader.chars.peek().is_some() {
        text += &reader.sequence();
    }
    let lines: Vec<_> = text
        .lines()
        .map(|line| line.split(' ').filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
        .collect();
    lines.join("\n").trim().replace('\t', "   ")
}

struct Reader<'a> {
    chars: Peekable<Chars<'a>>,
    nesting: usize,
    row_break: &'static str,
}

impl Reader<'_> {
    /// Reads up to a closing brace or the end.
    fn sequence(&mut self) -> String {
        let (mut text, mut in_norm) = (String::new(), false);
        while self.chars.next_if_eq(&'}').is_none() && self.chars.peek().is_some() {
            let atom = self.atom();
            // TeX ignores the space after an opening bar or bracket, and before a closing one.
            let opens = text.ends_with(['⟨', '(', '[', '°']) || text.ends_with('‖') && in_norm;
            if atom.starts_with(['⟩', ')', ']', ',']) || atom.starts_with('‖') && in_norm {
                text.truncate(text.trim_end_matches(' ').len());
            }
            in_norm ^= atom.matches('‖').count() % 2 == 1;
            text += if opens { atom.trim_start_matches(' ') } else { &atom };
        }
        text
    }

    fn argument(&mut self) -> String {
        while self.chars.next_if(|c| c.is_whitespace()).is_some() {}
        self.atom().trim().to_owned()
    }

    fn atom(&mut self) -> String {
        let Some(c) = self.chars.next() else { return String::new() };
        if self.nesting == MAX_NESTING {
            return c.to_string();
        }
        self.nesting += 1;
        let text = match c {
            '{' => self.sequence(),
            '^' => script(&self.argument(), '^', symbols::RAISED),
            '_' => script(&self.argument(), '_', symbols::LOWERED),
            '\\' => self.command(),
            '&' | '~' | '\n' | '\t' => " ".to_owned(),
            _ => c.to_string(),
        };
        self.nesting -= 1;
        text
    }

    fn command(&mut self) -> String {
        let name: String = std::iter::from_fn(|| self.chars.next_if(char::is_ascii_alphabetic)).collect();
        match name.as_str() {
            "" => match self.chars.next() {
                Some('\\') => self.row_break.to_owned(),
                Some('|') => "‖".to_owned(),
                Some(',' | ';' | ':') => " ".to_owned(),
                Some('!') | None => String::new(),
                Some(c) => c.to_string(),
            },
            "frac" | "tfrac" | "dfrac" => format!("{}/{} ", grouped(&self.argument()), as_one(&self.argument())),
            "binom" => format!("C({}, {})", self.argument(), self.argument()),
            "sqrt" => {
                let has_degree = self.chars.next_if_eq(&'[').is_some();
                let degree: String =
                    self.chars.by_ref().take(if has_degree { 9 } else { 0 }).take_while(|&c| c != ']').collect();
                format!("{}√{}", script(&degree, '^', symbols::RAISED), as_one(&self.argument()))
            }
            "vec" | "overrightarrow" => self.argument() + "\u{20d7}",
            "dot" => self.argument() + "\u{307}",
            "ddot" => self.argument() + "\u{308}",
            "check" => self.argument() + "\u{30c}",
            "underline" => self.argument() + "\u{332}",
            "color" | "textcolor" | "label" | "phantom" => {
                self.argument();
                String::new()
            }
            "hat" | "widehat" => self.argument() + "\u{302}",
            "bar" | "overline" => self.argument() + "\u{304}",
            "tilde" | "widetilde" => self.argument() + "\u{303}",
            "mathbb" => self.argument().replace('R', "ℝ").replace('N', "ℕ").replace('Z', "ℤ"),
            "text" | "mathrm" | "operatorname" | "mathbf" | "boldsymbol" | "mathcal" | "mathit" | "mathsf"
            | "mathop" | "mathtt" | "mathscr" | "bm" | "mbox" | "textbf" | "textit" | "textrm" | "texttt" => {
                self.atom()
            }
            "left" | "right" => self.chars.next_if_eq(&'.').map(|_| String::new()).unwrap_or_default(),
            "big" | "Big" | "bigl" | "bigr" | "Bigl" | "Bigr" | "displaystyle" | "limits" | "rm" | "bf" | "it"
            | "nonumber" => String::new(),
            "quad" | "qquad" => "\t".to_owned(),
            "tag" => format!("\t({})", self.argument()),
            "begin" | "end" => {
                let is_matrix = self.argument().ends_with("matrix");
                self.row_break = if is_matrix && name == "begin" { "; " } else { "\n" };
                if !is_matrix {
                    ""
                } else if name == "begin" {
                    "["
                } else {
                    "]"
                }
                .to_owned()
            }
            _ => symbols::named(&name).map_or_else(|| name + " ", str::to_owned),
        }
    }
}

/// In brackets, unless it is one term.
fn grouped(text: &str) -> String {
    if text.contains([' ', '+', '-', '/', '=', ',']) { format!("({text})") } else { text.to_owned() }
}

/// In brackets, unless it is one number, symbol or norm: 1/2n would read as half of n.
fn as_one(text: &str) -> String {
    let is_script = |c: char| [symbols::RAISED, symbols::LOWERED].iter().any(|[_, moved]| moved.contains(c));
    let is_accent = |c: char| matches!(c, '\u{300}'..='\u{36f}' | '\u{20d7}');
    let base = text.trim_end_matches(|c| is_script(c) || is_accent(c));
    let is_number = base.chars().all(|c| c.is_ascii_digit() || c == '.');
    let is_norm = base.starts_with('‖') && base.ends_with('‖') && base.matches('‖').count() == 2;
    if base.chars().count() == 1 || is_number || is_norm { text.to_owned() } else { format!("({text})") }
}

/// Raised or lowered, if Unicode has every character so.
fn script(text: &str, mark: char, [plain, moved]: [&str; 2]) -> String {
    let convert = |c| plain.chars().zip(moved.chars()).find(|pair| pair.0 == c).map(|pair| pair.1);
    text.chars().filter(|&c| c != ' ').map(convert).collect::<Option<_>>().unwrap_or_else(|| {
        match text.chars().count() {
            1 => format!("{mark}{text}"),
            _ => format!("{mark}({text})"),
        }
    })
}
