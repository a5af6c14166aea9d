//! The pieces from which commands make their text, and the family as a tree, a Mermaid diagram and an HTML page.
//!
//! Nothing here reads a file or decides anything: it puts views into words.

pub mod board;
pub mod family;
pub mod html;
pub mod markdown;
pub mod mermaid;
pub mod receipt;
pub mod shared_advice;
pub mod stuck;
pub mod style;
pub mod tree;
pub mod usage;
pub mod words;

use crate::base::text::printable;

/// What is known of where text is going.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terminal {
    /// In a pipe there is none, and lines are neither cut nor wrapped.
    pub width: Option<usize>,
    /// Whether a person sees the output as it is printed, so that a long list would scroll its start away.
    pub is_interactive: bool,
}

/// A report that has a form for people. Rendering reads no file and decides nothing.
pub trait Render {
    fn render(&self, terminal: Terminal) -> Output;
}

/// A report in words.
#[derive(Debug, Default)]
pub struct Output {
    /// Text may hold colour codes, which are famfile's own: text from the file has lost its control characters.
    pub output: String,
    /// For standard error, where the output is a diff and must stay one.
    pub notes: Vec<String>,
    /// Whether its lines are famfile's own commands to GitHub Actions, which must reach the runner as they are.
    pub has_annotations: bool,
}

impl Output {
    pub fn text(output: String) -> Self {
        Self { output, ..Self::default() }
    }

    pub fn json(value: &impl serde::Serialize) -> Self {
        Self::text(serde_json::to_string(value).unwrap_or_default() + "\n")
    }

    pub fn line(&mut self, line: impl AsRef<str>) {
        self.output.push_str(&printable(line.as_ref()));
        self.output.push('\n');
    }
}
