//! The `.ipynb` format.

use std::collections::HashSet;

use lectern_syntax::CellKind;
use serde_json::ser::{Formatter, PrettyFormatter};
use serde_json::{Map, Value, json};

use super::{Cell, Metadata, Notebook, script};
use crate::identity::{DISPLAY_NAME, LANGUAGE, NAME, language_info};
use crate::output::CellOutput;
use crate::{Error, Result};

const KINDS: [(&str, CellKind); 3] =
    [("code", CellKind::Code), ("markdown", CellKind::Markdown), ("raw", CellKind::Raw)];

/// The format keeps a text either whole or as a list of its lines.
pub(crate) fn joined(text: &Value) -> Option<String> {
    match text {
        Value::Array(lines) => lines.iter().map(Value::as_str).collect(),
        _ => text.as_str().map(String::from),
    }
}

fn lines(text: &str) -> Value {
    text.split_inclusive('\n').collect()
}

/// An output as a notebook keeps it.
fn stored(output: &CellOutput, count: u64) -> Value {
    let (kind, mut content) = output.clone().into_message(count);
    content["output_type"] = kind.into();
    for field in ["/text", "/data/text~1plain", "/data/text~1html"] {
        if let Some(text) = content.pointer_mut(field) {
            *text = lines(text.as_str().unwrap_or_default());
        }
    }
    content
}

pub(crate) fn json(value: &Value, formatter: impl Formatter) -> String {
    let mut bytes = Vec::new();
    serde::Serialize::serialize(value, &mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
        .expect("JSON values can be written to memory");
    String::from_utf8_lossy(&bytes).into_owned()
}

pub(crate) fn file_json(text: &str) -> Result<Value> {
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::new(format!("it is not valid JSON: {error}")))
}

fn entries(object: &Value) -> Map<String, Value> {
    object.as_object().cloned().unwrap_or_default()
}

fn read_cell(cell: &Value) -> Option<Cell> {
    let kind = KINDS.iter().find(|kind| cell["cell_type"] == kind.0)?.1;
    let mut metadata = entries(&cell["metadata"]);
    let own = metadata.remove(NAME).unwrap_or_default();
    // Lectern 0.1.0 kept a header's title and metadata only in the cell's text, under this other key.
    let first_spelling = own["spelling"].as_str();
    for (spelt, ..) in first_spelling.map(script::parse).unwrap_or_default() {
        metadata = spelt.metadata.0.into_iter().chain(metadata).collect();
    }
    Some(Cell {
        metadata: Metadata(metadata),
        id: cell["id"].as_str().map(String::from),
        attachments: entries(&cell["attachments"]),
        spelling: own["text"].as_str().or(first_spelling).map(String::from),
        ..Cell::new(kind, joined(&cell["source"])?)
    })
}

impl Notebook {
    /// Reads the cells of a notebook, without their outputs.
    pub fn from_ipynb(text: &str) -> Result<Self> {
        Self::from_json(&file_json(text)?)
    }

    pub(crate) fn from_json(file: &Value) -> Result<Self> {
        let cells = file["cells"].as_array().filter(|_| file["nbformat"] == 4).ok_or_else(|| {
            Error::new("it is not a notebook of format 4").hint("if it is an older one, open and save it in JupyterLab")
        })?;
        // An editor with no kernel chosen writes `language_info` of its own, so only the kernelspec counts.
        let kernel = &file["metadata"]["kernelspec"];
        if let Some(other) =
            kernel["language"].as_str().filter(|name| kernel["name"] != NAME && !name.eq_ignore_ascii_case(LANGUAGE))
        {
            return Err(Error::new(format!("it is a notebook in {other:?}, not in Rhai"))
                .hint("if its code is Rhai, choose the Lectern kernel for it and save it"));
        }
        let cells = cells.iter().zip(1..).map(|(cell, number)| {
            read_cell(cell)
                .ok_or_else(|| Error::new(format!("its cell {number} has no \"source\" or no known \"cell_type\"")))
        });
        let mut metadata = entries(&file["metadata"]);
        metadata.retain(|key, value| match key.as_str() {
            NAME | "language_info" => false,
            // One that somebody registered for Lectern under another name is theirs.
            "kernelspec" => value["language"] == LANGUAGE && value["name"] != NAME,
            _ => true,
        });
        let mut notebook = Self { cells: cells.collect::<Result<_>>()?, metadata, origin: String::new() };
        match file["metadata"][NAME]["origin"].as_str() {
            Some(origin) => notebook.origin = origin.to_owned(),
            None if notebook.has_only_exported_cells() => notebook.mark_as_export(),
            None => {}
        }
        Ok(notebook)
    }

    /// A cell keeps its id. A new one comes from the cell's text, so it outlives changes to the other cells.
    fn ids(&self) -> Vec<String> {
        let reserved: HashSet<_> = self.cells.iter().filter_map(|cell| cell.id.as_ref()).collect();
        let mut taken = HashSet::new();
        let id = |cell: &Cell| {
            let stem = cell.id_from_text();
            let new = (0..).map(|repeats| if repeats == 0 { stem.clone() } else { format!("{stem}-{repeats}") });
            let mut ids = cell.id.clone().into_iter().chain(new.filter(|id| !reserved.contains(id)));
            ids.find(|id| taken.insert(id.clone())).expect("there is no end of ids")
        };
        self.cells.iter().map(id).collect()
    }

    pub fn to_ipynb(&self) -> String {
        // Jupyter indents by one space; doing the same keeps a saved notebook's diff small.
        json(&self.to_json(), PrettyFormatter::with_indent(b" ")) + "\n"
    }

    pub(crate) fn to_json(&self) -> Value {
        let mut count = 0;
        let cells = self.cells.iter().zip(self.ids()).map(|(cell, id)| {
            let mut json = json!({
                "cell_type": KINDS.iter().find(|kind| kind.1 == cell.kind).map(|kind| kind.0),
                "id": id,
                "metadata": cell.metadata.0,
                "source": lines(&cell.source),
            });
            if let Some(text) = &cell.spelling {
                json["metadata"][NAME] = json!({"text": text});
            }
            if !cell.attachments.is_empty() {
                json["attachments"] = cell.attachments.clone().into();
            }
            if cell.kind == CellKind::Code {
                count += u64::from(cell.outputs.is_some());
                json["execution_count"] = cell.outputs.as_ref().map(|_| count).into();
                json["outputs"] = cell.outputs.iter().flatten().map(|output| stored(output, count)).collect();
            }
            json
        });
        let mut metadata = self.metadata.clone();
        metadata
            .entry("kernelspec")
            .or_insert(json!({"name": NAME, "display_name": DISPLAY_NAME, "language": LANGUAGE}));
        metadata.insert("language_info".into(), language_info());
        metadata.insert(NAME.into(), json!({"origin": self.origin}));
        let mut file = json!({"metadata": metadata, "nbformat": 4, "nbformat_minor": 5});
        file["cells"] = cells.collect();
        file
    }

    /// The keys of the notebook's own metadata, for which a script has no place.
    pub fn metadata_keys(&self) -> impl Iterator<Item = &str> {
        self.metadata.keys().map(String::as_str)
    }
}
