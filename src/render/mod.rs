//! Reports as text, Mermaid or HTML. Nothing here reads a file or decides a verdict.

mod board;
mod brief;
mod check;
pub mod host;
mod html;
pub mod lint;
pub mod mermaid;
pub mod overview;
mod receipt;
mod report;
pub mod show;
mod status;
pub mod style;
mod tree;
mod waited;
mod warning;
mod written;

use std::time::Duration;

use crate::base::text::printable;

use crate::command::Report;

/// What is known of where text is going.
#[derive(Debug, Clone, Copy, Default)]
pub struct Terminal {
    /// In a pipe there is none, and lines are neither cut nor wrapped.
    pub width: Option<usize>,
}

/// A report that has a form for people. Rendering reads no file and decides nothing.
pub trait Render: Report {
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

/// An age in its largest unit.
pub fn short_age(age: Duration) -> String {
    let seconds = age.as_secs();
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        3600..172_800 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86_400),
    }
}
