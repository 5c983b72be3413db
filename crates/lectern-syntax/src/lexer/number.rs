use super::{Kind, Lexer, continues_name};
use crate::Result;

fn starts_exponent(text: &str) -> bool {
    let digits = text.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    digits.is_some_and(|digits| digits.starts_with(|c: char| c.is_ascii_digit()))
}

impl Lexer<'_> {
    pub(super) fn number(&mut self) -> Result<Kind> {
        let start = self.at;
        for (prefixes, radix) in [(["0x", "0X"], 16), (["0o", "0O"], 8), (["0b", "0B"], 2)] {
            if prefixes.iter().any(|prefix| self.eat(prefix)) {
                return self.bit_pattern(start, radix);
            }
        }
        self.skip_digits();
        // In `1..3` and `1.abs()` the dot is not the number's.
        let owns_dot = |after: &str| {
            starts_exponent(after) || !after.starts_with(|c: char| c == '.' || continues_name(c) && !c.is_ascii_digit())
        };
        if self.rest().strip_prefix('.').is_some_and(owns_dot) {
            self.at += 1;
            self.skip_digits();
        }
        if starts_exponent(self.rest()) {
            self.at += 2;
            self.skip_digits();
        }
        let digits = self.source[start..self.at].replace('_', "");
        Ok(match digits.parse::<i128>() {
            Ok(whole) if whole <= 1 << 63 => Kind::Int(whole),
            _ => Kind::Float(digits.parse().map_err(|_| self.error(start, "this is not a number"))?),
        })
    }

    fn skip_digits(&mut self) {
        self.skip_while(|c| c.is_ascii_digit() || c == '_');
    }

    fn bit_pattern(&mut self, start: usize, radix: u32) -> Result<Kind> {
        let end = self.skip_while(continues_name);
        match u64::from_str_radix(&self.source[start + 2..end].replace('_', ""), radix) {
            Ok(bits) => Ok(Kind::Int(bits.cast_signed().into())),
            Err(_) => Err(self.error(start, format!("this is not a 64-bit number in base {radix}"))),
        }
    }
}
