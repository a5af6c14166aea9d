//! One family, as a look across families gives it.

use std::path::PathBuf;

use serde::Serialize;

use super::scope;
use crate::base::error::Error;
use crate::command::gate::{PlacedDoubt, Totals};
use crate::command::json::{self, Fault};
use crate::command::snapshot::{Entry, Snapshot};
use crate::family::verdict::{Answer, Gate};
use crate::family::{Child, Family};
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::State;
use crate::store::index::Location;

#[derive(Debug, Serialize)]
pub struct Listed {
    /// `None` for a project's own family.
    pub thread: Option<String>,
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    /// The root of its project, unless that is the present one.
    pub project: Option<String>,
    pub title: Option<String>,
    pub host: Option<String>,
    #[serde(serialize_with = "json::optional_text")]
    pub updated: Option<Stamp>,
    pub age_seconds: Option<u64>,
    pub verdict: Gate,
    pub totals: Totals,
    /// The tokens of all its children. They are added up only where closed children are listed.
    pub tokens: Option<u64>,
    pub doubts: Vec<PlacedDoubt>,
    /// Why it cannot be read at all.
    pub error: Option<Fault>,
    /// In tree order, detached ones included.
    pub open: Vec<Entry>,
    /// The closed rows that keep a planned one from starting.
    pub awaited: Vec<Entry>,
    /// The other rows that were asked for.
    pub closed: Vec<Entry>,
}

/// Whether a family has an open child, even a detached one, or a doubt.
pub fn is_unfinished(family: &Family) -> bool {
    !family.verdict().gate().is_finished()
}

impl Listed {
    /// `entries` are its open rows, and any others that are wanted.
    pub fn of(location: &Location, snapshot: &Snapshot, entries: Vec<Entry>) -> Self {
        let family = &snapshot.family;
        let mut listed = Self {
            title: family.title().map(String::from),
            host: snapshot.side().and_then(|side| side.about().host),
            updated: snapshot.updated,
            age_seconds: snapshot.updated.map(|at| at.age(snapshot.now).as_secs()),
            verdict: snapshot.gate(),
            totals: Totals::of(family),
            doubts: snapshot.doubts(),
            ..Self::blank(location)
        };
        for entry in entries {
            if entry.row.is_open() {
                listed.open.push(entry);
            } else if entry.is_awaited {
                listed.awaited.push(entry);
            } else {
                listed.closed.push(entry);
            }
        }
        listed
    }

    /// A family that cannot be read. Its verdict is "cannot tell".
    pub fn damaged(location: &Location, error: &Error, now: Stamp) -> Self {
        let updated = scope::saved(location);
        Self {
            updated,
            age_seconds: updated.map(|at| at.age(now).as_secs()),
            error: Some(error.into()),
            ..Self::blank(location)
        }
    }

    fn blank(location: &Location) -> Self {
        Self {
            thread: location.thread.clone(),
            path: location.path().to_owned(),
            project: location.project.as_ref().map(|top| top.display().to_string()),
            title: None,
            host: None,
            updated: None,
            age_seconds: None,
            verdict: Gate::UNKNOWN,
            totals: Totals::default(),
            tokens: None,
            doubts: Vec::new(),
            error: None,
            open: Vec::new(),
            awaited: Vec::new(),
            closed: Vec::new(),
        }
    }

    /// The title, or else the thread, or else the path.
    pub fn name(&self) -> String {
        let name = self.title.as_ref().or(self.thread.as_ref());
        name.cloned().unwrap_or_else(|| self.path.display().to_string())
    }

    pub fn is_in_doubt(&self) -> bool {
        self.verdict.answer() == Answer::Unknown
    }

    pub fn is_finished(&self) -> bool {
        self.verdict.is_finished()
    }
}

/// The entries of `children`, with what each running one is doing.
pub fn entries<'a>(snapshot: &'a Snapshot, children: impl Iterator<Item = Child<'a>>) -> Vec<Entry> {
    let mut entries = snapshot.entries(children);
    for entry in &mut entries {
        if entry.row.status.is_closed() {
            entry.elapsed_seconds = entry.time_taken.map(|time| time.as_secs());
        }
        if entry.row.state == State::Running {
            entry.activity = snapshot
                .receipts()
                .zip(snapshot.family.get(&entry.row.id))
                .and_then(|(receipts, child)| receipts.activity(child));
        }
    }
    entries
}
