//! Recognises Python and MATLAB where the parser gives up, and shows the Rhai spelling.

use super::Parser;
use crate::lexer::Kind;
use crate::{Error, Result};

const PYTHON_PACKAGES: &str = "numpy scipy sklearn matplotlib pandas plotly seaborn statsmodels math random time os sys \
    warnings itertools functools collections";
const NOTHING_TO_IMPORT: &str =
    "delete this line: `zeros`, `plot`, `LinearRegression` and the rest are built in, with no prefix";
const BRACES: &str = "put the body in braces, as in `if x > 0 { … } else { … }`";
const FUNCTION: &str = "write `fn name(x) { x + 1 }`";
const CLASS: &str = "write a function that makes an object: `fn Mean() { object(#{ fit: |X, y| { this.mean_ = mean(y); \
    this }, predict: |X| full(len(X), this.mean_) }) }`";

impl Parser<'_, '_> {
    /// Why the token at hand is not the `expected` one, if a habit explains it.
    pub(super) fn habit(&self, expected: &str) -> Option<Error> {
        let of_notebooks = self.magic().or_else(|| self.refuse_figure_and_axes().err());
        of_notebooks
            .or_else(|| self.foreign_statement())
            .or_else(|| self.foreign_word())
            .or_else(|| self.missing_semicolon(expected))
            .or_else(|| {
                let (message, hint) = self.foreign_symbol(expected)?;
                Some(Error::new(self.peek().span, message).hint(hint))
            })
    }

    fn foreign_statement(&self) -> Option<Error> {
        let first = self.tokens[self.statement_start];
        let follows_first = self.at == self.statement_start + 1 && !self.on_new_line() && self.peek().kind != Kind::End;
        let hint = match first.text {
            "%" if self.at == self.statement_start => {
                return Some(Error::new(first.span, "`%` does not start a comment").hint("write `//`"));
            }
            _ if !follows_first => return None,
            "def" | "function" | "func" => FUNCTION.to_owned(),
            "class" => CLASS.to_owned(),
            "with" => "read a file with `read_csv(path)`, and write one with `t.to_csv(path)`".to_owned(),
            "yield" => "push the items to a list, and return that".to_owned(),
            "nonlocal" => "delete this line: a closure may change the variables that it captures".to_owned(),
            "from" => NOTHING_TO_IMPORT.to_owned(),
            "var" | "int" | "float" | "double" => format!("write `let {} = …;`", self.peek().text),
            "raise" => "write `throw \"message\";`".to_owned(),
            "global" => {
                "a `fn` can read top-level variables as they are; to change one, return the new value".to_owned()
            }
            "del" if self.ahead(1).is("[") => {
                format!("write `{0}.pop(position);` for a list, or `{0}.remove(key);` for a map", self.peek().text)
            }
            "del" => format!("write `{} = ();` to free its memory", self.peek().text),
            "hold" => "delete this line: drawing always adds to the current figure".to_owned(),
            "print" | "assert" | "help" => format!("put brackets round the arguments: `{}(…)`", first.text),
            _ => return None,
        };
        Some(Error::new(first.span, format!("`{}` does not start a statement in Rhai", first.text)).hint(hint))
    }

    fn foreign_word(&self) -> Option<Error> {
        let (before, found) = (self.previous(), self.peek());
        let (word, hint) = match (before.text, found.text) {
            _ if self.on_new_line() && !found.is_any(&["and", "or", "end"]) => return None,
            ("lambda", _) if found.kind == Kind::Name || found.is(":") => (before, "write a closure: `|x| x + 1`"),
            ("not", _) => (before, "write `!`, as in `!done` or `x !in items`"),
            ("f", _) if matches!(found.kind, Kind::Text(_)) => (before, "use backticks, as in `x is ${x:.3f}`"),
            ("r", _) if matches!(found.kind, Kind::Text(_)) => {
                (before, "use backticks, where a backslash is plain text")
            }
            (_, "not") => (found, "write `x !in items`"),
            (_, "and") => (found, "write `&&`, or `&` for masks"),
            (_, "or") => (found, "write `||`, or `|` for masks"),
            (_, "is") => (found, "write `==`; Python's `None` is `()`"),
            (_, "mod") => (found, "write `%`"),
            (_, "end" | "then") => (found, BRACES),
            (_, "except") => (found, "write `try { … } catch (error) { … }`"),
            _ => return None,
        };
        Some(Error::new(word.span, format!("`{}` has no such meaning in Rhai", word.text)).hint(hint))
    }

    fn missing_semicolon(&self, expected: &str) -> Option<Error> {
        let error = Error::new(self.previous().span, "this statement needs a `;` at its end");
        (expected == "`;`" && self.on_new_line())
            .then(|| error.hint("add the `;`: a line break does not end a statement"))
    }

    fn foreign_symbol(&self, expected: &str) -> Option<(&'static str, &'static str)> {
        let (before, found) = (self.previous(), self.peek());
        let bracket = self.brackets.last().map_or("", |bracket| bracket.text);
        let touching = before.span.end == found.span.start;
        let doubled_sign = before.is_any(&["+", "-"]) && self.at > 1 && self.tokens[self.at - 2].is(before.text);
        let is_operand = matches!(found.kind, Kind::Name | Kind::Int(_) | Kind::Float(_)) || found.is("(");
        Some(match (before.text, found.text) {
            _ if doubled_sign => ("there is no `++` or `--`", "write `i += 1` or `i -= 1`"),
            (_, "?") => (
                "`?` has no meaning here",
                "write `if condition { a } else { b }` to choose, or `name?` on a line of its own for help",
            ),
            (".", "*" | "/") => {
                ("there are no dotted operators", "`*` and `/` work on each element; `@` is the matrix product")
            }
            (".", "^") => ("there are no dotted operators", "write `**`, which works on each element"),
            ("..", ".") => ("there is no `...` index", "an array has at most two axes, so write `:`"),
            ("==" | "!=", "=") => ("there is no `===` or `!==`", "write `==` or `!=`"),
            ("(" | ",", "*" | "**") if bracket == "(" => (
                "arguments cannot be gathered or spread",
                "pass one list or map, or take it apart first: `let [a, b] = pair;`",
            ),
            (_, "@") if self.at == self.statement_start => ("there are no decorators", "delete this line"),
            (_, "-") if expected == "`{`" && self.ahead(1).is(">") => ("a function declares no type", FUNCTION),
            (_, "=") if expected == "`{`" => ("`=` assigns, and cannot be a condition", "write `==` to compare"),
            (_, "=") if expected == "`:`" => ("a map's key is followed by `:`", "write `#{key: value}`"),
            (_, ":")
                if expected == "`{`"
                    && self.tokens[self.statement_start].is("for")
                    && touching
                    && self.ahead(1).span.start == found.span.end =>
            {
                ("`a:b` makes a slice only between square brackets", "write `for i in 0..n { … }`")
            }
            (_, ":") if expected == "`{`" => ("a colon does not start a block", BRACES),
            (_, ":") if bracket == "{" && self.at == self.statement_start + 1 => {
                ("`{` starts a block, not a dictionary", "write a map as `#{key: value}`")
            }
            (_, ":") if bracket == "(" && before.kind == Kind::Name && !self.ahead(1).is(")") => (
                "`:` does not name an argument or its type",
                "write `f(gamma = 1)` to name an argument, or `x[a:b]` to slice",
            ),
            (_, ":") => (
                "`a:b` makes a slice only after an array",
                "write `arange(a, b)` or `a..b` for a range, and `X[a:b]` to slice",
            ),
            (_, "=") if expected == "`in`" => ("a loop needs `in`", "write `for i in 0..n { … }`"),
            (_, ",") if expected == "`in`" => {
                ("a loop takes pairs apart with square brackets", "write `for [a, b] in zip(p, q) { … }`")
            }
            (_, "," | "(")
                if expected != "a value"
                    && matches!(expected, "`)`" | "`;`" | "a name")
                    && (found.is(",") || before.is("let")) =>
            {
                ("there are no tuples", "use square brackets, as in `let [a, b] = [1, 2];` or `zeros([2, 3])`")
            }
            (_, "for") if bracket != "{" && !bracket.is_empty() => {
                ("there are no comprehensions", "write `items.map(|x| x * 2)`, or push to a list in a `for` loop")
            }
            (_, "if") => ("a choice starts with its `if`", "write `if condition { a } else { b }`"),
            (_, ";") if bracket == "[" => ("`;` does not separate rows", "write `array([[1, 2], [3, 4]])`"),
            _ if is_operand && touching && matches!(before.kind, Kind::Int(_) | Kind::Float(_)) => {
                ("an operator is missing before this", "write a product with `*`, as in `2 * x`")
            }
            _ if is_operand && bracket == "[" => ("a comma is missing before this", "write `[1, 2, 3]`"),
            _ if expected == "`{`" && found.kind != Kind::End => {
                ("a body needs braces, even for one statement", BRACES)
            }
            _ => return None,
        })
    }

    pub(super) fn refuse_python_import(&self) -> Result<()> {
        if !PYTHON_PACKAGES.split(' ').any(|package| self.ahead(1).is(package)) {
            return Ok(());
        }
        Err(Error::new(self.peek().span.to(self.ahead(1).span), "Python's packages cannot be imported")
            .hint(NOTHING_TO_IMPORT))
    }

    pub(super) fn refuse_elif(&self) -> Result<()> {
        let word = self.peek();
        if !word.is_any(&["elif", "elseif"]) {
            return Ok(());
        }
        Err(Error::new(word.span, format!("there is no `{}`", word.text)).hint("write `else if`"))
    }

    /// `++i` would otherwise be two signs, and change nothing.
    pub(super) fn refuse_increment(&self) -> Result<()> {
        let (sign, next) = (self.peek(), self.ahead(1));
        if sign.is("!") || !next.is(sign.text) || sign.span.end != next.span.start {
            return Ok(());
        }
        Err(Error::new(sign.span.to(next.span), format!("there is no `{0}{0}`", sign.text))
            .hint(format!("write `i {}= 1`", sign.text)))
    }
}
