//! What a rule's check returns: a place in a file, a message, and what its fix should work on.
//!
//! A violation does not know its rule. `Finding` adds the rule's name, severity and remedy.

use crate::base::advice::Advice;
use crate::family::Child;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::Doubt;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::index::RowIndex;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::Line;

/// How much a [`Finding`](crate::Finding) matters.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It fails `famfile lint`.
    Error,
    /// It fails only `famfile lint --strict`.
    Warning,
}

impl Severity {
    /// The word in messages and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// The file that a finding is in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum LintedFile {
    File,
    Archive,
    Summary,
}

/// What a rule's fix is to work on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FixTarget {
    Row(RowIndex),
    /// A table, by its index among the document's tables.
    Table(usize),
    /// A line, by its number.
    Line(usize),
    Field(FieldLabel),
    File,
}

impl FixTarget {
    pub fn rows(targets: &[Self]) -> impl Iterator<Item = RowIndex> {
        targets.iter().filter_map(|target| if let Self::Row(row) = target { Some(*row) } else { None })
    }

    pub fn tables(targets: &[Self]) -> impl Iterator<Item = usize> {
        targets.iter().filter_map(|target| if let Self::Table(table) = target { Some(*table) } else { None })
    }

    pub fn lines(targets: &[Self]) -> impl Iterator<Item = usize> {
        targets.iter().filter_map(|target| if let Self::Line(line) = target { Some(*line) } else { None })
    }
}

pub struct Violation {
    pub place: LintedFile,
    pub line: usize,
    pub span: Span,
    pub message: String,
    /// Overrides the rule's remedy.
    pub remedy: Option<Advice>,
    /// Set if the rule's fix applies to it.
    pub fix: Option<FixTarget>,
    /// Overrides the rule's severity.
    pub severity: Option<Severity>,
    /// Whether the convention allows what was found, so that its point of the checklist still passes.
    pub is_conventional: bool,
}

impl Violation {
    /// A violation at `span`, on the line with the number `line` of the family file.
    pub fn at(line: usize, span: Span, message: impl Into<String>) -> Self {
        let message = message.into();
        Self {
            place: LintedFile::File,
            line,
            span,
            message,
            remedy: None,
            fix: None,
            severity: None,
            is_conventional: false,
        }
    }

    /// A violation by the file as a whole. It is shown on the first line.
    pub fn of_file(message: impl Into<String>) -> Self {
        Self::at(1, Span::default(), message)
    }

    pub fn of_line(line: Line, message: impl Into<String>) -> Self {
        Self::at(line.number, line.span, message)
    }

    pub fn of_cell(child: Child<'_>, column: &Column, message: impl Into<String>) -> Self {
        let place = if child.is_archived() { LintedFile::Archive } else { LintedFile::File };
        Self { place, ..Self::at(child.line(), child.document.cell_span(child.row, column), message) }
    }

    #[must_use]
    pub fn with_fix(self, target: FixTarget) -> Self {
        self.with_fix_if(true, target)
    }

    /// Offers the fix only if it `is_certain` to be right.
    #[must_use]
    pub fn with_fix_if(self, is_certain: bool, target: FixTarget) -> Self {
        Self { fix: is_certain.then_some(target), ..self }
    }
}

impl From<&Doubt> for Violation {
    fn from(doubt: &Doubt) -> Self {
        let place = if doubt.in_archive { LintedFile::Archive } else { LintedFile::File };
        Self { place, remedy: doubt.remedy.clone(), ..Self::at(doubt.line, doubt.span, doubt.message()) }
    }
}
