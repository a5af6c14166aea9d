//! `Event`: one change to one row, as a line of the history records it.
//!
//! Histories are shared between releases, so reading is lenient. An unknown action or detail is kept as it is, and an
//! unknown state reads as `State::Unknown`.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::syntax::escape::escape;

/// What was done to a row. Each is named after its command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Init,
    Spawn,
    Close,
    Update,
    Plan,
    Start,
    Progress,
    Submit,
    Accept,
    Revise,
    Cancel,
    Detach,
    Lost,
    Reconcile,
    Retry,
    Release,
    Dismiss,
    Hook,
    /// The row stood in for a child that turned out to have a planned row, and has been taken out.
    Merged,
    /// A write found the row closed by hand. It is no command's name.
    Seen,
    /// A word from a later release, which is kept as it is.
    #[serde(untagged)]
    Other(String),
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The name of a detail that marks an event which added a row whose id the summary already mentioned.
pub const IN_SUMMARY: &str = "in_summary";

/// A line of the history.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "StoredEvent", into = "StoredEvent")]
pub struct Event {
    pub at: Timestamp,
    pub id: Id,
    pub action: Action,
    /// `None` where the row was added.
    pub from: Option<State>,
    pub to: State,
    pub attempt: u32,
    pub epoch: u32,
    /// Whatever came with it: `text`, `evidence`, `feedback`, `reviewer`, `replaced` and so on.
    pub details: BTreeMap<String, Value>,
    /// The row's cells after the step, where the history did not have them yet.
    pub row: Option<RowCells>,
    /// Which of its transaction's ops made it, counted from 0. This is not stored.
    pub op: Option<usize>,
}

/// The id of the event with which `init --new` begins a history. No row can have it.
pub const JOB_START: &str = "";

impl Event {
    /// The event that marks the start of a new job at the time `at`.
    pub fn job_start(at: Timestamp) -> Self {
        Self {
            at,
            id: JOB_START.into(),
            action: Action::Init,
            from: None,
            to: State::Unknown,
            attempt: 1,
            epoch: 1,
            details: BTreeMap::new(),
            row: None,
            op: None,
        }
    }

    /// The text of one of its details.
    pub fn detail(&self, name: &str) -> Option<&str> {
        self.details.get(name)?.as_str()
    }
}

/// The Markdown of a row's cells by their columns' names, with its parent, and without its id, status and result.
pub type RowCells = BTreeMap<String, String>;

/// The cells of `record` that an event stores. A time of day gets its date from `anchor`, since the row may be put
/// back on another day.
pub fn cells_of(record: &Record, anchor: Option<Timestamp>) -> RowCells {
    let is_wanted =
        |column: &Column| !matches!(column, Column::Id | Column::Status | Column::Result | Column::Comment);
    let cells = record.cells.iter().filter(|(column, _)| is_wanted(column)).map(|(column, cell)| {
        let dated = if *column == Column::Spawned { Time::with_date(cell, anchor) } else { None };
        (column, dated.unwrap_or_else(|| cell.clone()))
    });
    let parent = record.parent.as_ref().map(|parent| (&Column::Parent, escape(parent.as_str())));
    cells.chain(parent).map(|(column, cell)| (column.name().to_owned(), cell)).collect()
}

/// An event as it is stored. A state that this release does not know reads as unknown.
#[derive(Serialize, Deserialize)]
struct StoredEvent {
    at: String,
    id: String,
    event: Action,
    #[serde(default)]
    from: Option<String>,
    #[serde(default)]
    to: String,
    #[serde(default)]
    attempt: u32,
    #[serde(default)]
    epoch: u32,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    row: Option<RowCells>,
    #[serde(flatten)]
    details: BTreeMap<String, Value>,
}

/// The state that the history spells as `name`.
pub fn state_named(name: &str) -> State {
    State::KNOWN.into_iter().find(|state| state.name() == name).unwrap_or(State::Unknown)
}

impl TryFrom<StoredEvent> for Event {
    type Error = crate::base::error::Error;

    fn try_from(line: StoredEvent) -> Result<Self, Self::Error> {
        Ok(Self {
            at: line.at.parse()?,
            id: line.id.as_str().into(),
            action: line.event,
            from: line.from.as_deref().map(state_named),
            to: state_named(&line.to),
            attempt: line.attempt,
            epoch: line.epoch,
            details: line.details,
            row: line.row,
            op: None,
        })
    }
}

impl From<Event> for StoredEvent {
    fn from(event: Event) -> Self {
        Self {
            at: event.at.to_string(),
            id: event.id.to_string(),
            event: event.action,
            from: event.from.map(|state| state.name().to_owned()),
            to: event.to.name().to_owned(),
            attempt: event.attempt,
            epoch: event.epoch,
            details: event.details,
            row: event.row,
        }
    }
}
