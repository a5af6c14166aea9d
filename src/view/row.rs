//! The cells of one child's row. A write and `list` report just these, and a view of the child adds to them.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::base::json;
use crate::base::text::shorten;
use crate::family::Child;
use crate::family::inputs::outdated_by;
use crate::family::note::{Note, Usage};
use crate::family::receipt::Receipt;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::timestamp::Timestamp;
use crate::store::sidecar::Sidecar;

#[derive(Debug, Clone, Serialize)]
pub struct RowView {
    pub id: Id,
    pub parent: Option<Id>,
    pub depth: usize,
    #[serde(serialize_with = "json::text")]
    pub status: Status,
    pub state: State,
    /// What the status cell says besides the state.
    pub remark: Option<String>,
    pub attempt: u32,
    pub percent: Option<u8>,
    pub detached: bool,
    pub dismissed: bool,
    /// The child that took over its work, if its dismissal names one.
    pub redone_by: Option<Id>,
    /// The dismissal in words, with its reason.
    pub dismissal: Option<String>,
    pub brief: String,
    pub result: Option<String>,
    #[serde(serialize_with = "json::optional_text")]
    pub spawned_at: Option<Timestamp>,
    pub line: usize,
    pub archived: bool,
    pub role: Option<String>,
    pub worker: Option<String>,
    pub after: Vec<String>,
    pub owns: Vec<String>,
    pub artifact: Option<String>,
    pub assigned_reviewer: Option<String>,
    pub outdated_by: Vec<String>,
    pub extra: Map<String, Value>,
    /// Its type of agent, as its host names it. Only [`RowView::with_note`] fills in this and `usage`.
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// What it cost, and its model.
    pub usage: Usage,
}

impl From<Child<'_>> for RowView {
    fn from(child: Child<'_>) -> Self {
        let standing = child.standing();
        let optional = |column| child.optional(&column).map(String::from);
        Self {
            id: child.id().clone(),
            parent: child.parent_id().cloned(),
            depth: child.depth(),
            status: child.status(),
            state: standing.state,
            remark: child.remark().map(String::from),
            attempt: standing.attempt,
            percent: standing.percent,
            detached: child.is_detached(),
            dismissed: child.is_dismissed(),
            redone_by: child.redone_by(),
            dismissal: child.dismissal().map(|dismissal| dismissal.to_string()),
            brief: child.brief().into_owned(),
            result: child.result().map(String::from),
            spawned_at: child.spawned_at(),
            line: child.line(),
            archived: child.is_archived(),
            role: optional(Column::Role),
            worker: optional(Column::Worker),
            after: child.items(&Column::After),
            owns: child.items(&Column::Owns),
            artifact: optional(Column::Artifact),
            assigned_reviewer: child.assigned_reviewer().map(String::from),
            outdated_by: child.items(&outdated_by()),
            extra: child.extra().map(|(name, text)| (name.to_owned(), text.into())).collect(),
            kind: None,
            usage: Usage::default(),
        }
    }
}

impl RowView {
    /// The row with what its host reported in `note`. The counts of its `receipt` replace the host's own.
    pub fn with_note(child: Child<'_>, note: &Note, receipt: Option<&Receipt>) -> Self {
        let mut usage = note.usage();
        if let Some(receipt) = receipt {
            usage = usage.with_receipt(receipt);
        }
        Self { kind: note.kind.clone(), usage, ..child.into() }
    }

    /// The row with the note and the receipt that are kept in `sidecar`. It reads no transcript.
    pub fn with_usage(child: Child<'_>, sidecar: Option<&Sidecar>) -> Self {
        let Some(sidecar) = sidecar else { return child.into() };
        let note = sidecar.note_of(child);
        let parts = if note.conversation.is_some() { sidecar.receipt_parts(child.id()) } else { Vec::new() };
        let receipt = parts.into_iter().map(|part| part.receipt).reduce(Receipt::and);
        Self::with_note(child, &note, receipt.as_ref())
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open
    }

    /// The state, and whatever else its marker says.
    pub fn standing(&self) -> String {
        let mut words = self.state.to_string();
        if let Some(percent) = self.percent {
            words += &format!(" {percent}%");
        }
        if self.attempt > 1 {
            words += &format!(", attempt {}", self.attempt);
        }
        if self.detached {
            words += ", detached";
        }
        for remark in self.remark.iter().chain(&self.dismissal) {
            words += &format!(", {}", shorten(remark, 80));
        }
        words
    }
}

/// Serialises rows as their ids alone.
pub fn as_ids<S: serde::Serializer>(rows: &[RowView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(rows.iter().map(|row| &row.id))
}

pub fn ids(children: &[Child<'_>]) -> Vec<Id> {
    children.iter().map(|child| child.id().clone()).collect()
}
