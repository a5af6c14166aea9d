//! What can be typed at the cursor: a status, an id, or a whole new row.

use super::buffer::Buffer;
use super::spot::CursorPosition;
use crate::base::text::shorten;
use crate::family::Family;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::status::{State, Status};
use crate::markdown::source::Span;
use crate::markdown::syntax::escape::escape;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CompletionKind {
    Status,
    Id,
    Row,
}

/// A piece of the text to put in.
#[derive(Debug, PartialEq, Eq)]
pub enum SnippetPart {
    Text(String),
    /// Words that the person is expected to type over.
    Blank(String),
}

#[derive(Debug)]
pub struct Completion {
    pub kind: CompletionKind,
    pub label: String,
    pub detail: String,
    /// What the parts replace. It lies within one line, and reaches the cursor.
    pub span: Span,
    pub parts: Vec<SnippetPart>,
}

const STATUSES: [(Status, &str); 3] = [
    (Status::Open, "its result is outstanding"),
    (Status::Closed, "its result was received and dealt with"),
    (Status::ClosedFailed, "it missed its pass condition"),
];

impl Buffer {
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let Some(family) = self.reading().map(|reading| &reading.family) else { return Vec::new() };
        let spot = CursorPosition::at(&family.document, offset);
        if let Some(span) = spot.heading_id() {
            return ids(family, span, None);
        }
        if let Some(row) = self.new_row(family, &spot) {
            return vec![row];
        }
        match spot.value() {
            Some((Column::Status, span)) => {
                STATUSES.iter().map(|&(status, meaning)| status_at(span, status, meaning)).collect()
            }
            Some((Column::Parent | Column::After, span)) => {
                ids(family, span, spot.row().map(|row| family.child(row).id()))
            }
            _ => Vec::new(),
        }
    }

    /// A whole row, on a line of a table or just below one that has no more than a pipe and the start of an id.
    fn new_row(&self, family: &Family, spot: &CursorPosition<'_>) -> Option<Completion> {
        let content = spot.line.span.trimmed(self.text());
        let typed = content.of(self.text());
        let typed_id = if typed.is_empty() { "" } else { typed.strip_prefix('|')?.trim_start() };
        if typed_id.contains(['|', ' ']) {
            return None;
        }
        let table = spot.table().or_else(|| spot.table_above())?;
        let mut parts = Vec::new();
        for column in table.columns.list() {
            parts.push(SnippetPart::Text("| ".to_owned()));
            parts.push(match column {
                Column::Id if typed_id.is_empty() => SnippetPart::Blank(free_id(family, "task").to_string()),
                Column::Id => SnippetPart::Text(typed_id.to_owned()),
                Column::Spawned => SnippetPart::Text(self.workspace.now().to_string()),
                Column::Brief => SnippetPart::Blank(NEW_BRIEF.to_owned()),
                Column::Status => SnippetPart::Text(Status::Open.to_string()),
                Column::Result => SnippetPart::Text(Standing::first(State::Running).cell("")),
                _ => continue,
            });
            parts.push(SnippetPart::Text(" ".to_owned()));
        }
        parts.push(SnippetPart::Text("|".to_owned()));
        Some(Completion {
            kind: CompletionKind::Row,
            label: "new row".to_owned(),
            detail: "an open child, started now".to_owned(),
            span: Span::new(content.start().min(spot.offset), spot.line.end()),
            parts,
        })
    }
}

/// The brief of a row that an editor adds, for the person to type over.
pub const NEW_BRIEF: &str = "Say what it was asked to do";

/// The first of `STEM-1`, `STEM-2` and so on that no row has, live or folded.
pub fn free_id(family: &Family, stem: &str) -> Id {
    let mut number = 1;
    loop {
        let id = Id::from(format!("{stem}-{number}").as_str());
        if family.get(&id).is_none() {
            return id;
        }
        number += 1;
    }
}

fn status_at(span: Span, status: Status, meaning: &str) -> Completion {
    let parts = vec![SnippetPart::Text(status.to_string())];
    Completion {
        kind: CompletionKind::Status,
        label: status.to_string(),
        detail: meaning.to_owned(),
        span,
        parts,
    }
}

/// Each id but `own`: the live ones, and then the folded.
fn ids(family: &Family, span: Span, own: Option<&Id>) -> Vec<Completion> {
    let children = family.rows().chain(family.all_rows().filter(|child| child.is_archived()));
    let others = children.filter(|child| Some(child.id()) != own);
    others
        .map(|child| Completion {
            kind: CompletionKind::Id,
            label: child.id().to_string(),
            detail: format!("{}: {}", child.state(), shorten(&child.brief(), 60)),
            span,
            parts: vec![SnippetPart::Text(escape(child.id().as_str()))],
        })
        .collect()
}
