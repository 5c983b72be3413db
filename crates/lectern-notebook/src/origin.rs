//! Tells an export that nobody has changed from a file that holds work.

use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Cell, Notebook, script};

impl Cell {
    pub(crate) fn id_from_text(&self) -> String {
        hex::encode(&Sha256::digest(&self.source)[..4])
    }
}

impl Notebook {
    /// Stands for all that people wrote in the cells. Running them, or saving them in the other format, leaves it alone.
    pub fn digest(&self) -> String {
        let mut digest = Sha256::new();
        for cell in &self.cells {
            let (kind, source, metadata) = cell.substance();
            // Jupyter adds an empty cell when the last one is run.
            if !(source.is_empty() && metadata.0.is_empty() && cell.attachments.is_empty()) {
                digest.update(json!([metadata.header(kind), source, cell.attachments]).to_string());
            }
        }
        hex::encode(&digest.finalize()[..16])
    }

    /// The digest of the cells from which this notebook was exported.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Records that another file holds these same cells.
    pub fn mark_as_export(&mut self) {
        self.origin = self.digest();
    }

    /// Lectern 0.1.0 recorded no origin, but made each cell's id from its text, and wrote nothing else in a cell.
    pub(crate) fn has_only_exported_cells(&self) -> bool {
        self.cells.iter().all(|cell| {
            let spelt = cell.spelling.as_deref().and_then(|text| script::parse(text).pop());
            cell.id.as_ref().is_some_and(|id| id.starts_with(&cell.id_from_text()))
                && cell.metadata.authored() == spelt.map(|spelt| spelt.0.metadata.authored()).unwrap_or_default()
                && cell.attachments.is_empty()
        })
    }

    /// Takes from the notebook that this one replaces what a script cannot hold: its metadata, and the ids,
    /// attachments and editor's notes of the cells whose text is the same.
    pub fn inherit(&mut self, mut old: Self) {
        self.metadata = old.metadata.into_iter().chain(std::mem::take(&mut self.metadata)).collect();
        for cell in self.cells.iter_mut().filter(|cell| cell.id.is_none() && cell.attachments.is_empty()) {
            let is_same = |old: &Cell| (old.kind, old.substance().1) == (cell.kind, cell.substance().1);
            if let Some(at) = old.cells.iter().position(is_same) {
                let old = old.cells.remove(at);
                (cell.id, cell.attachments) = (old.id, old.attachments);
                cell.metadata.0.extend(old.metadata.incidental());
            }
        }
    }
}
