//! `import`: records the children of past sessions from their transcripts, as hooks would have.

mod find;
mod place;
mod session;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Serialize;

use self::find::Found;
pub use self::session::Conversation;
use crate::base::error::{Error, Result};
use crate::base::parallel::by_turns;
use crate::command::since::Since;
use crate::command::{Report, Request, Workspace, json};
use crate::family::warning::Warning;
use crate::host::Host;

pub struct Import<'a> {
    /// With none, every host.
    pub hosts: Vec<Host>,
    pub since: Option<Since>,
    pub everywhere: bool,
    /// It is called with the number of sessions that are done, and the number of all.
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

#[derive(Debug, Default, Serialize)]
pub struct Imported {
    pub changed: bool,
    #[serde(rename = "dry_run")]
    pub is_dry: bool,
    /// The sessions that have children, the oldest first.
    pub conversations: Vec<Conversation>,
    pub totals: Counts,
    /// The hosts that are in use here and whose sessions famfile cannot read.
    pub unsupported: Vec<&'static str>,
    /// The transcripts that hold their children's lines without ids, so that those children have no receipts.
    #[serde(serialize_with = "json::paths")]
    pub old_layouts: Vec<PathBuf>,
    pub unplaced: Vec<Unplaced>,
    #[serde(skip)]
    pub is_everywhere: bool,
    #[serde(skip)]
    errors: Vec<Error>,
    #[serde(skip)]
    warnings: Vec<Warning>,
}

/// Sessions with children that were left out, since their folder is gone and only may have been this project.
#[derive(Debug, Serialize)]
pub struct Unplaced {
    #[serde(serialize_with = "json::path")]
    pub folder: PathBuf,
    pub threads: Vec<String>,
}

/// The rows of a conversation, and what this import did to them.
#[derive(Debug, Default, Clone, Copy, Serialize)]
pub struct Counts {
    pub children: usize,
    pub open: usize,
    pub failed: usize,
    /// A dry run keeps no receipt, so it counts no flag of a new row.
    pub flagged: usize,
    pub added: usize,
    /// The rows that were there, and have moved.
    pub updated: usize,
}

impl Counts {
    fn and(self, other: Self) -> Self {
        Self {
            children: self.children + other.children,
            open: self.open + other.open,
            failed: self.failed + other.failed,
            flagged: self.flagged + other.flagged,
            added: self.added + other.added,
            updated: self.updated + other.updated,
        }
    }
}

impl Request for Import<'_> {
    type Report = Imported;

    fn run(self, workspace: &Workspace) -> Result<Imported> {
        let Found { sessions, unsupported, unplaced, errors } =
            find::sessions(workspace, &self.hosts, self.since, self.everywhere)?;
        let mut report = Imported {
            is_dry: workspace.settings.dry_run,
            is_everywhere: self.everywhere,
            unsupported,
            unplaced: unplaced.into_iter().map(|(folder, threads)| Unplaced { folder, threads }).collect(),
            errors,
            ..Imported::default()
        };
        // Sessions that share a family are taken in turn, so that its rows stand in the order of time.
        let mut families: BTreeMap<PathBuf, Vec<_>> = BTreeMap::new();
        let total = sessions.len();
        for (place, session) in sessions.into_iter().enumerate() {
            families.entry(session.store.path().to_owned()).or_default().push((place, session));
        }
        let (families, done) = (Vec::from_iter(families.into_values()), AtomicUsize::new(0));
        let import = |(place, source): &(usize, find::Source)| {
            let outcome = session::import(source, workspace);
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            (*place, outcome)
        };
        let outcomes = by_turns(&families, |sessions| sessions.iter().map(import).collect::<Vec<_>>());
        for outcome in outcomes.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values() {
            report.changed |= outcome.changed;
            report.old_layouts.extend(outcome.old_layout);
            report.errors.extend(outcome.errors);
            report.warnings.extend(outcome.warnings);
            report.conversations.extend(outcome.conversation.filter(|found| found.counts.children > 0));
        }
        report.totals =
            report.conversations.iter().map(|found| found.counts).fold(report.totals, Counts::and);
        Ok(report)
    }
}

impl Report for Imported {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn errors(&self) -> &[Error] {
        &self.errors
    }

    fn has_written(&self) -> bool {
        self.changed && !self.is_dry
    }
}
