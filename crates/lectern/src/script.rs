//! Reads the file that a command is given.

use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use lectern_engine::Source;

use crate::failure::{Failure, Result};

pub fn load(path: &Path) -> Result<Arc<Source>> {
    Source::read(path).map_err(|cause| {
        let failure = Failure::usage(format!("cannot read {}: {cause}", path.display()));
        if cause.kind() == ErrorKind::InvalidData { failure.hint("save it as UTF-8") } else { failure }
    })
}
