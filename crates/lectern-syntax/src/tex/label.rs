//! Tells TeX from money in a label, where both are written with dollar signs.

use super::to_unicode;

/// The label with its TeX as Unicode. `\$` is a dollar sign, and so is any `$` that does not plainly enclose TeX.
pub fn label(text: &str) -> String {
    let is_delimiter = |at: &usize| !text[..*at].ends_with('\\');
    let dollars: Vec<_> = text.match_indices('$').map(|found| found.0).filter(is_delimiter).collect();
    let (mut label, mut done) = (String::new(), 0);
    for pair in dollars.windows(2) {
        let (before, tex, after) = (&text[..pair[0]], &text[pair[0] + 1..pair[1]], &text[pair[1] + 1..]);
        if pair[0] >= done && is_tex(before, tex, after) {
            label += &before[done..].replace("\\$", "$");
            label += &to_unicode(tex);
            done = pair[1] + 1;
        }
    }
    label + &text[done..].replace("\\$", "$")
}

fn is_tex(before: &str, tex: &str, after: &str) -> bool {
    // What lies between two sums of money or two units: "($), cost ($)", "US$/kg or CA$/kg".
    if tex.is_empty() || tex.starts_with([')', ']', '}', ',', ';', ':', '/']) || tex.ends_with(['(', '[']) {
        return false;
    }
    if tex.split('\\').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_alphabetic())) {
        return tex.trim_start() == tex || tex.trim_end() != tex;
    }
    if tex.trim() != tex {
        return false;
    }
    if tex.starts_with(['^', '_']) {
        return true;
    }
    // Prose has words side by side, where a formula has a sign between them.
    let words: Vec<_> = tex.split(' ').collect();
    let is_word = |word: &str| word.len() > 1 && word.chars().all(char::is_alphabetic);
    let is_operand = |word: &str| word.contains(char::is_alphanumeric);
    let is_prose = words.windows(2).any(|pair| pair.iter().all(|w| is_operand(w)) && pair.iter().any(|w| is_word(w)));
    let has_script = tex.contains(['^', '_']);
    let is_currency = before.ends_with(|c: char| c.is_ascii_alphanumeric()) && !has_script;
    let is_amount = after.starts_with(|c: char| c.is_ascii_digit());
    let is_unfinished = tex.ends_with(['-', '–', '/', ',']) && !has_script && tex.chars().count() > 1;
    !(is_prose || is_currency || is_amount || is_unfinished)
}

#[cfg(test)]
mod tests {
    use super::label;

    #[test]
    fn money_stays_as_typed() {
        let labels = [
            "Revenue ($), cost ($)",
            "US$/kg vs CA$/kg",
            "US$/m^2 vs CA$/m^2",
            "price_usd [$], cost_usd [$]",
            "$5 to $10",
            "$5-$10",
            "$5k–$10k",
            "5$-10$",
            "US$ or CA$",
            "HK$1 = US$0.13",
            "Cost in $M, revenue in US$",
            "$M/$B",
            "$",
            "$$",
            "$$$",
            "$$$$",
        ];
        labels.into_iter().for_each(|text| assert_eq!(label(text), text));
    }

    #[test]
    fn tex_becomes_unicode() {
        let cases = [
            (r"\$5 and \$x\$", "$5 and $x$"),
            (r"$5 to $10, or $x$", "$5 to $10, or x"),
            (r"Cost ($) of $\alpha$", "Cost ($) of α"),
            (r"R$^2$ of CO$_2$", "R² of CO₂"),
            (r"10$\mu$m, 2$\times$10", "10μm, 2×10"),
            (r"the $n$th, $y = mx + b$, $ \beta $", "the nth, y = mx + b, β"),
            (r"$20^\circ C$, $^{\circ}$F, $f \circ g$", "20°C, °F, f ∘ g"),
            (r"$\vec{x}, \dot x, \ddot{x}$", "x\u{20d7}, x\u{307}, x\u{308}"),
            (r"$\frac{1}{2n}$ $\frac{2n}{10}$ $\frac{1}{n^2}$", "1/(2n) 2n/10 1/n²"),
            (r"$\sqrt{2\pi}$ $\sqrt{n}$ $\sqrt[3]{x}$", "√(2π) √n ³√x"),
            (r"$\color{red} x \textcolor{blue}{y}$ $\textbf{w}$", "x y w"),
        ];
        cases.into_iter().for_each(|(text, shown)| assert_eq!(label(text), shown));
    }
}
