//! What a live page asks of the engine in its worker.

use std::path::{Path, PathBuf};

use lectern_engine::{Seed, Settings};
use lectern_plot::escape_html;
use serde::Deserialize;
use serde_json::{Value, json};

use super::page::data_of;
use super::performance::Performance;
use super::places::{byte, units};
use crate::page::Contents;
use crate::{Error, Notebook, Result, is_page};

/// A notebook is the JSON of an `.ipynb` file.
#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Request {
    /// Forgets the last run.
    Begin {
        notebook: Value,
        name: PathBuf,
        seed: u32,
    },
    Run {
        cell: usize,
    },
    Chart {
        number: usize,
        has_picture: bool,
    },
    Complete {
        code: String,
        cursor: usize,
    },
    Help {
        code: String,
        cursor: usize,
    },
    /// Each cell's prose or code as HTML.
    Render {
        notebook: Value,
    },
    Read {
        name: PathBuf,
        text: String,
    },
    WriteScript {
        notebook: Value,
    },
    WriteNotebook {
        notebook: Value,
    },
}

#[derive(Default)]
pub struct Engine {
    performance: Option<Performance>,
}

impl Engine {
    /// Gives `{"answer": …}` or `{"refusal": "why"}`. `emit` receives a running cell's outputs. All of it is JSON.
    pub fn answer(&mut self, request: &str, emit: impl Fn(&str) + 'static) -> String {
        let request = serde_json::from_str(request).map_err(|error| Error::new(error.to_string()));
        match request.and_then(|request| self.serve(request, emit)) {
            Ok(answer) => json!({"answer": answer}),
            Err(error) => {
                let parts: Vec<_> = [error.message()].into_iter().chain(error.repair()).collect();
                json!({"refusal": parts.join("; ")})
            }
        }
        .to_string()
    }

    fn performance(&mut self) -> &Performance {
        self.performance
            .get_or_insert_with(|| Performance::new(Notebook::default(), Path::new(""), Settings::default()))
    }

    fn serve(&mut self, request: Request, emit: impl Fn(&str) + 'static) -> Result<Value> {
        Ok(match request {
            Request::Begin { notebook, name, seed } => {
                let settings = Settings { seed: Some(Seed::Starting(seed)), ..Settings::default() };
                // The old variables go first, to make room.
                self.performance = None;
                self.performance = Some(Performance::new(Notebook::from_json(&notebook)?, &name, settings));
                Value::Null
            }
            Request::Run { cell } => json!(self.performance().run(cell, move |piece| emit(&json!(piece).to_string()))),
            Request::Chart { number, has_picture } => self.performance().chart(number, has_picture).into(),
            Request::Complete { code, cursor } => {
                let completion = self.performance().interpreter.complete(&code, byte(&code, cursor));
                json!({"from": units(&code, completion.start), "candidates": completion.candidates})
            }
            Request::Help { code, cursor } => {
                let help = self.performance().interpreter.inspect(&code, byte(&code, cursor));
                help.map(|help| help.html.unwrap_or_else(|| format!("<pre>{}</pre>", escape_html(&help.text)))).into()
            }
            Request::Render { notebook } => {
                let (notebook, mut contents) = (Notebook::from_json(&notebook)?, Contents::default());
                notebook.cells.iter().map(|cell| cell.to_live_html(Path::new(""), &mut contents)).collect()
            }
            Request::Read { name, text } => {
                let page = if is_page(&name) { data_of(&text)? } else { json!({"files": {}}) };
                let notebook = Notebook::from_text(&name, &text)?.to_json();
                json!({"notebook": notebook, "files": page["files"], "original": page["original"]})
            }
            Request::WriteScript { notebook } => {
                let notebook = Notebook::from_json(&notebook)?;
                let loss = notebook.check_fits_script().err();
                json!({"text": notebook.to_script(), "loss": loss.as_ref().map(Error::message)})
            }
            Request::WriteNotebook { notebook } => Notebook::from_json(&notebook)?.to_ipynb().into(),
        })
    }
}
