//! The engine's outputs as Jupyter knows them, cut off before they can freeze a browser.

use lectern_engine::{Diagnostic, Output, Shown};
use serde_json::{Map, Value, json};

/// What one cell may show.
const MAX_TEXT_BYTES: usize = 1_000_000;
const MAX_LINES: usize = 10_000;
const MAX_ERROR_BYTES: usize = 20_000;
const MAX_DISPLAYS: usize = 200;
const MAX_DISPLAY_BYTES: usize = 100_000_000;

/// The engine's message for a cell that was stopped.
pub const INTERRUPTED: &str = "interrupted";

/// One thing in several forms, by MIME type.
pub type Bundle = Map<String, Value>;

pub fn bundle(shown: Shown) -> Bundle {
    let html = shown.html.map(|html| ("text/html".into(), html.into()));
    html.into_iter().chain([("text/plain".into(), shown.text.into())]).collect()
}

#[derive(Clone, Debug)]
pub enum CellOutput {
    /// `stdout` or `stderr`, and the text.
    Stream(&'static str, String),
    Display(Bundle),
    Result(Bundle),
    Error(Diagnostic),
}

/// The fields that describe an error, in an output and in a reply.
pub fn error_fields(error: &Diagnostic) -> Value {
    let name = if error.message == INTERRUPTED { "Interrupted" } else { "Error" };
    let error = Diagnostic { message: shortened(&error.message, MAX_ERROR_BYTES), ..error.clone() };
    let traceback: Vec<_> = rendered(&error).lines().take(MAX_LINES).map(String::from).collect();
    json!({"ename": name, "evalue": error.message, "traceback": traceback})
}

/// The first line is bold. Jupyter tints the background, against which no colour can be read in both its themes.
fn rendered(diagnostic: &Diagnostic) -> String {
    let text = diagnostic.render(false);
    let (title, rest) = text.split_at(text.find('\n').unwrap_or(text.len()));
    format!("\x1b[1m{title}\x1b[0m{rest}")
}

fn shortened(text: &str, bytes: usize) -> String {
    let end = text.floor_char_boundary(bytes);
    [&text[..end], if end < text.len() { "…" } else { "" }].concat()
}

impl CellOutput {
    /// Its message type and content, for the cell with this execution count.
    pub fn into_message(self, count: u64) -> (&'static str, Value) {
        let rich = |data: Bundle| Value::from_iter([("data", Value::Object(data)), ("metadata", json!({}))]);
        match self {
            Self::Stream(name, text) => ("stream", json!({"name": name, "text": text})),
            Self::Display(data) => ("display_data", rich(data)),
            Self::Result(data) => {
                let mut content = rich(data);
                content["execution_count"] = count.into();
                ("execute_result", content)
            }
            Self::Error(error) => ("error", error_fields(&error)),
        }
    }
}

/// How much one cell has shown.
#[derive(Default)]
pub struct Allowance {
    printed: TextAllowance,
    /// Counted apart, so that no amount of printing hides a warning.
    warned: TextAllowance,
    displays: usize,
    display_bytes: usize,
    are_displays_cut: bool,
}

fn notice(what: &str, way_out: &str) -> CellOutput {
    CellOutput::Stream("stderr", format!("\nThis cell's {what}, and cut off there. The cell runs on; {way_out}.\n"))
}

impl Allowance {
    /// What to show for `output`. A cell's value and its error are always shown.
    pub fn admit(&mut self, output: Output) -> Vec<CellOutput> {
        match output {
            Output::Text(text) => self.printed.admit("stdout", "text is", text),
            Output::Warning(warning) => self.warned.admit("stderr", "warnings are", rendered(&warning) + "\n"),
            Output::Display(shown) => self.display(|| bundle(shown)),
            Output::Figure(figure) => self.display(|| figure.to_mime_bundle()),
            Output::Value(shown) => {
                vec![CellOutput::Result(bundle(Shown { text: shortened(&shown.text, MAX_TEXT_BYTES), ..shown }))]
            }
            Output::Progress { task, done, total } => {
                // A carriage return makes Jupyter write over the line.
                vec![CellOutput::Stream(
                    "stderr",
                    format!("\r{task}: {done} of {total}{}", if done == total { "\n" } else { "" }),
                )]
            }
            Output::Error(error) => vec![CellOutput::Error(error)],
        }
    }

    fn display(&mut self, make: impl FnOnce() -> Bundle) -> Vec<CellOutput> {
        if self.displays < MAX_DISPLAYS && self.display_bytes < MAX_DISPLAY_BYTES {
            let data = make();
            self.displays += 1;
            // The HTML repeats what the other forms hold.
            self.display_bytes += 2 * data.values().filter_map(Value::as_str).map(str::len).max().unwrap_or(0);
            return vec![CellOutput::Display(data)];
        }
        let what = format!("charts are limited to {MAX_DISPLAYS} or {} MB", MAX_DISPLAY_BYTES / 1_000_000);
        let is_first = !std::mem::replace(&mut self.are_displays_cut, true);
        is_first.then(|| notice(&what, "for many charts, use subplots, explore or savefig")).into_iter().collect()
    }
}

#[derive(Default)]
struct TextAllowance {
    bytes: usize,
    lines: usize,
    is_cut: bool,
}

impl TextAllowance {
    fn admit(&mut self, stream: &'static str, subject: &str, mut text: String) -> Vec<CellOutput> {
        if self.is_cut {
            return Vec::new();
        }
        let last_line = text.match_indices('\n').nth(MAX_LINES - self.lines).map_or(text.len(), |found| found.0);
        let end = text.floor_char_boundary(last_line.min(MAX_TEXT_BYTES - self.bytes));
        self.is_cut = end < text.len();
        text.truncate(end);
        self.bytes += end;
        self.lines += text.matches('\n').count();
        let what = || format!("{subject} limited to {MAX_LINES} lines or {} MB", MAX_TEXT_BYTES / 1_000_000);
        let cut = self.is_cut.then(|| notice(&what(), "interrupt it if it should have ended, or print less"));
        (end > 0).then_some(CellOutput::Stream(stream, text)).into_iter().chain(cut).collect()
    }
}

/// One cell's outputs as a file keeps them: text joined up, and no progress.
#[derive(Default)]
pub(crate) struct Collected {
    allowance: Allowance,
    pub outputs: Vec<CellOutput>,
}

impl Collected {
    pub fn add(&mut self, output: Output) {
        if matches!(output, Output::Progress { .. }) {
            return;
        }
        for output in self.allowance.admit(output) {
            match (self.outputs.last_mut(), output) {
                (Some(CellOutput::Stream(name, text)), CellOutput::Stream(same, more)) if *name == same => {
                    *text += &more
                }
                (_, output) => self.outputs.push(output),
            }
        }
    }
}
