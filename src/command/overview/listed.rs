//! One family, as a look across families gives it.

use std::path::PathBuf;

use serde::Serialize;

use super::location::FamilyLocation;
use crate::base::error::{Error, Result};
use crate::command::Workspace;
use crate::command::gate::{Gate, PlacedDoubt, Totals};
use crate::command::json::{self, Fault};
use crate::command::since::Since;
use crate::command::snapshot::{Entry, Snapshot};
use crate::family::verdict::Answer;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::Cause;
use crate::markdown::read::stamp::Stamp;
use crate::markdown::read::status::State;
use crate::store::life::last_change;
use crate::store::{Loaded, history};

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
    family.all_rows().any(Child::is_open) || !family.doubts().is_empty()
}

/// The family at `location`, or `None` if there is no sign of one.
pub fn read(workspace: &Workspace, location: &FamilyLocation) -> Result<Option<Snapshot>> {
    let loaded = Some(location.store.load()?).filter(|loaded| is_a_family(location, loaded));
    Ok(loaded.map(|loaded| Snapshot::of_loaded(workspace, &location.store, loaded)))
}

fn is_a_family(location: &FamilyLocation, loaded: &Loaded) -> bool {
    let family = &loaded.family;
    // An archive or a queued event can outlast the family file, or come before it.
    let has_traces =
        || family.archive.exists() || family.doubts().iter().any(|doubt| doubt.cause != Cause::MissingTable);
    let is_absent = loaded.metadata.is_none() && !has_traces();
    // Outside the threads' root, a file of this name may be a page about sub-agents.
    let is_someone_elses = location.thread.is_none() && family.document.is_foreign();
    !is_absent && !is_someone_elses
}

/// The family at `location`, if there is one that has changed `since` then. One that cannot be read is as old as its file.
pub fn load_recent(location: &FamilyLocation, since: Option<Since>, now: Stamp) -> Option<Result<Loaded>> {
    // For a gate, a history shows that there was a family, even if every child in it is closed.
    let is_there = |loaded: &Loaded| {
        is_a_family(location, loaded) || (loaded.metadata.is_none() && history::length(&loaded.real) > 0)
    };
    let loaded = Some(location.store.load()).filter(|loaded| loaded.as_ref().map_or(true, is_there))?;
    let changed = || loaded.as_ref().map_or_else(|_| saved(location), last_change);
    since.is_none_or(|since| since.includes(changed(), now)).then_some(loaded)
}

fn saved(location: &FamilyLocation) -> Option<Stamp> {
    location.path().symlink_metadata().ok().as_ref().and_then(Stamp::of_file)
}

impl Listed {
    /// `entries` are its open rows, and any others that are wanted.
    pub fn of(location: &FamilyLocation, snapshot: &Snapshot, entries: Vec<Entry>) -> Self {
        let (family, verdict) = (&snapshot.family, snapshot.family.verdict());
        let doubts = PlacedDoubt::all(&verdict.doubts, family, &snapshot.path, &snapshot.voice);
        let mut listed = Self {
            title: family.title().map(String::from),
            host: snapshot.side().and_then(|side| side.about().host),
            updated: snapshot.updated,
            age_seconds: snapshot.updated.map(|at| at.age(snapshot.now).as_secs()),
            verdict: Gate::from(&verdict),
            totals: Totals::of(family),
            doubts,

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
    pub fn damaged(location: &FamilyLocation, error: &Error, now: Stamp) -> Self {
        let updated = saved(location);
        Self {
            updated,
            age_seconds: updated.map(|at| at.age(now).as_secs()),
            error: Some(error.into()),

            ..Self::blank(location)
        }
    }

    fn blank(location: &FamilyLocation) -> Self {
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
        self.verdict.answer == Answer::Unknown
    }

    pub fn is_finished(&self) -> bool {
        self.open.is_empty() && !self.is_in_doubt()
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
