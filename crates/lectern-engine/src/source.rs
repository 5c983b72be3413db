use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lectern_host::files;
use lectern_syntax::Span;

/// A script, or one input at a prompt.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// What errors call it.
    pub name: String,
    pub text: String,
    /// Where its `import`s are looked for.
    pub folder: PathBuf,
}

impl Source {
    /// Text whose imports are relative to the working directory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), folder: PathBuf::new() })
    }

    /// Text that stands for the file at `path`.
    pub fn at(path: &Path, text: impl Into<String>) -> Arc<Self> {
        let folder = path.parent().unwrap_or(path).to_owned();
        Arc::new(Self { name: path.display().to_string(), text: text.into(), folder })
    }

    pub fn read(path: &Path) -> io::Result<Arc<Self>> {
        Ok(Self::at(path, files::read_text(path)?.trim_start_matches('\u{feff}')))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Location {
    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.source.text[..self.span.start].matches('\n').count() + 1
    }

    /// In characters, counted from 1.
    pub fn column(&self) -> usize {
        self.source.text[..self.span.start].chars().rev().take_while(|&c| c != '\n').count() + 1
    }
}
