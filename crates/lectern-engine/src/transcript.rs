use std::fmt;

use lectern_plot::Figure;

use crate::{Diagnostic, Output};

/// What a script showed, in order.
#[derive(Clone, Debug)]
pub struct Transcript(pub Vec<Output>);

impl Transcript {
    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.0.iter().filter_map(|output| if let Output::Figure(figure) = output { Some(figure) } else { None })
    }

    pub fn warnings(&self) -> impl Iterator<Item = &Diagnostic> {
        self.0.iter().filter_map(|output| if let Output::Warning(warning) = output { Some(warning) } else { None })
    }

    /// What it printed.
    pub fn printed(&self) -> String {
        self.0.iter().filter_map(|output| if let Output::Text(text) = output { Some(&**text) } else { None }).collect()
    }
}

/// As a terminal without colour shows it.
impl fmt::Display for Transcript {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|output| match output {
            Output::Text(text) => f.write_str(text),
            Output::Value(shown) | Output::Display(shown) => writeln!(f, "{}", shown.text),
            Output::Warning(diagnostic) | Output::Error(diagnostic) => writeln!(f, "{}", diagnostic.render(false)),
            Output::Figure(figure) => f.write_str(&figure.to_terminal(80, false)),
            Output::Progress { .. } => Ok(()),
        })
    }
}
