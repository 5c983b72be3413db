//! Reads the file that a command is given.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use lectern_engine::Source;
use lectern_notebook::{Notebook, is_notebook};

use crate::failure::{Failure, Result};

impl From<lectern_host::Error> for Failure {
    fn from(error: lectern_host::Error) -> Self {
        error.repair().into_iter().fold(Self::new(error.message()), Self::hint)
    }
}

/// A script, or the script that a notebook stands for.
pub fn load(path: &Path) -> Result<Arc<Source>> {
    if is_notebook(path) {
        let notebook = Notebook::read(path).map_err(|error| Failure::from(error).into_usage())?;
        return Ok(Source::at(path, notebook.to_script().trim_start_matches('\u{feff}')));
    }
    Source::read(path).map_err(|cause| {
        let failure = Failure::usage(format!("cannot read {}: {cause}", path.display()));
        if cause.kind() == ErrorKind::InvalidData { failure.hint("save it as UTF-8") } else { failure }
    })
}
