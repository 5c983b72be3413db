//! The `.ipynb` format.

use std::collections::HashMap;

use lectern_syntax::CellKind;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Cell, Notebook};
use crate::kernelspec::{DISPLAY_NAME, LANGUAGE, NAME, language_info};
use crate::output::CellOutput;
use crate::{Error, Result};

const KINDS: [(&str, CellKind); 3] =
    [("code", CellKind::Code), ("markdown", CellKind::Markdown), ("raw", CellKind::Raw)];

/// The format keeps a text either whole or as a list of its lines.
fn joined(text: &Value) -> Option<String> {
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

fn read_cell(cell: &Value) -> Option<Cell> {
    let kind = KINDS.iter().find(|kind| cell["cell_type"] == kind.0)?.1;
    let spelling = cell["metadata"][NAME]["spelling"].as_str().map(String::from);
    Some(Cell { spelling, ..Cell::new(kind, joined(&cell["source"])?) })
}

impl Notebook {
    /// Reads the cells of a notebook, without their outputs.
    pub fn from_ipynb(text: &str) -> Result<Self> {
        let file: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| Error::new(format!("it is not valid JSON: {error}")))?;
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
        Ok(Self { cells: cells.collect::<Result<_>>()? })
    }

    pub fn to_ipynb(&self) -> String {
        let mut seen: HashMap<String, usize> = HashMap::new();
        let mut count = 0;
        let cells = self.cells.iter().map(|cell| {
            // An id comes from the cell's text, so it outlives changes to the other cells.
            let digest = hex::encode(&Sha256::digest(&cell.source)[..4]);
            let repeats = seen.entry(digest.clone()).and_modify(|repeats| *repeats += 1).or_default();
            let mut json = json!({
                "cell_type": KINDS.iter().find(|kind| kind.1 == cell.kind).map(|kind| kind.0),
                "id": if *repeats == 0 { digest } else { format!("{digest}-{repeats}") },
                "metadata": cell.spelling.as_ref().map_or(json!({}), |text| json!({NAME: {"spelling": text}})),
                "source": lines(&cell.source),
            });
            if cell.kind == CellKind::Code {
                count += u64::from(cell.outputs.is_some());
                json["execution_count"] = cell.outputs.as_ref().map(|_| count).into();
                json["outputs"] = cell.outputs.iter().flatten().map(|output| stored(output, count)).collect();
            }
            json
        });
        let kernelspec = json!({"name": NAME, "display_name": DISPLAY_NAME, "language": LANGUAGE});
        let mut file = json!({
            "metadata": {"kernelspec": kernelspec, "language_info": language_info()}, "nbformat": 4, "nbformat_minor": 5,
        });
        file["cells"] = cells.collect();
        // Jupyter indents by one space; doing the same keeps a saved notebook's diff small.
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(b" ");
        serde::Serialize::serialize(&file, &mut serde_json::Serializer::with_formatter(&mut bytes, formatter))
            .expect("JSON values can be written to memory");
        String::from_utf8_lossy(&bytes).into_owned() + "\n"
    }
}
