//! Recognises IPython's magics and shell lines, and pyplot's `fig, ax`.

use super::Parser;
use crate::lexer::Kind;
use crate::{Error, Result};

const NOTHING_TO_INSTALL: &str = "delete this line: arrays, tables, models and charts are built in";
const SHELL: &str = "run the command in a terminal";

impl Parser<'_, '_> {
    /// `%timeit`, `%%time` or `!pip install`, as the statement at hand.
    pub(super) fn magic(&self) -> Option<Error> {
        let tokens = &self.tokens[self.statement_start..];
        let marks = tokens.iter().take(2).take_while(|token| token.is("%")).count().max(usize::from(tokens[0].is("!")));
        let name = tokens.get(marks).filter(|name| marks > 0 && name.kind == Kind::Name)?;
        if name.span.start != tokens[0].span.start + marks {
            return None;
        }
        let span = tokens[0].span.to(name.span);
        let written = &self.source[span.range()];
        if tokens[0].is("!") {
            // `!done and ready` and `!done` with no `;` are negations.
            let is_command = !self.on_new_line() && !self.peek().is_any(&["and", "or", "is", "if", "not"]);
            let hint = match name.text {
                "pip" | "pip3" | "conda" | "mamba" | "uv" => NOTHING_TO_INSTALL,
                _ if is_command && self.at == self.statement_start + 2 => SHELL,
                "ls" | "cd" | "cat" | "head" | "wget" | "curl" | "git" | "unzip" | "python" | "mkdir" => SHELL,
                _ => return None,
            };
            return Some(Error::new(span, format!("`{written}` does not run a shell command")).hint(hint));
        }
        let hint = match name.text {
            "matplotlib" | "pylab" | "config" => "delete this line: a cell's chart appears under it",
            "time" | "timeit" | "prun" => {
                "write `let start = timestamp();` before the code, and `print(start.elapsed);` after it"
            }
            "pip" | "conda" => NOTHING_TO_INSTALL,
            "load_ext" | "reload_ext" | "autoreload" => "delete this line: `import` runs an edited file again",
            "run" | "load" => "write `import \"tools\" as tools;` to run tools.rhai, or `:run FILE` in the REPL",
            "who" | "whos" => "write `x?` to see what `x` is, or `:vars` in the REPL",
            "pinfo" | "pdoc" | "quickref" | "lsmagic" => "write `zip?` to explain a function, or `help()` to list them",
            "reset" => "restart the kernel, or write `:reset` in the REPL",
            "precision" => "write `format(x, \".3f\")`",
            "capture" => "delete this line, and end a statement with `;` to hide its value",
            "cd" | "pwd" | "ls" | "env" | "bash" | "sh" | "writefile" => SHELL,
            _ => "delete this line, or start it with `//` if it is a comment",
        };
        Some(Error::new(span, format!("`{written}` is IPython's: there are no magics")).hint(hint))
    }

    /// `let [fig, ax] = subplots(1, 2)` would otherwise run, and call the first panel `fig`.
    pub(super) fn refuse_figure_and_axes(&self) -> Result<()> {
        let tokens = &self.tokens[self.statement_start..];
        let start = tokens.iter().take(2).take_while(|token| token.is_any(&["let", "const", "[", "("])).count();
        let [figure, comma, rest @ ..] = &tokens[start..] else { return Ok(()) };
        if !comma.is(",") {
            return Ok(());
        }
        let mut statement = rest.iter().take_while(|token| !token.is(";"));
        let Some(equals) = statement.position(|token| token.is("=")) else { return Ok(()) };
        let Some(call) = statement.take(3).position(|token| token.is("subplots")) else { return Ok(()) };
        let names: Vec<_> =
            rest[..equals].iter().filter(|token| token.kind == Kind::Name).map(|name| name.text).collect();
        let is_nested = rest[0].is_any(&["[", "("]);
        let is_figure = figure.text.starts_with("fig") && !names.iter().any(|name| name.starts_with("fig"))
            || figure.is_any(&["f", "_"]) && (is_nested || matches!(names[..], [name] if name.starts_with("ax")));
        if !is_figure {
            return Ok(());
        }
        let pattern = if let [name] = names[..] { name.to_owned() } else { format!("[{}]", names.join(", ")) };
        let call = &rest[equals + 1 + call..];
        let mut depth = 0;
        let close = call.iter().find(|token| {
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            depth == 0 && token.is(")")
        });
        let call = close.map_or("subplots()", |close| &self.source[call[0].span.to(close.span).range()]);
        Err(Error::new(figure.span, "`subplots` gives the axes alone, and no figure")
            .hint(format!("write `let {pattern} = {call};`. `suptitle` and `savefig` act on the current figure")))
    }
}
