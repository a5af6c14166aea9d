//! `show`: one child in full, with its history.

use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::handover::Handover;
use super::receipts::{Receipts, Whole};
use super::row::Row;
use super::snapshot::Snapshot;
use super::{Report, Request, Workspace};
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::family::artifact::{Artifact, candidate};
use crate::family::claims::Claims;
use crate::family::{Child, Family};

use super::workspace::Purpose;
use crate::family::op::next::{unresolved, waits_for};
use crate::family::warning::Warning;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::write::head;
use crate::store::artifacts::Artifacts;
use crate::store::log::Log;
use crate::store::side::Side;
use crate::store::{Store, recall};

#[derive(Debug)]
pub struct Show {
    pub id: Id,
    pub wanted: Wanted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    All,
    /// The result, in full and alone.
    Result,
    Handover,
}

impl Wanted {
    pub fn of(result: bool, handover: bool) -> Self {
        match (result, handover) {
            (_, true) => Self::Handover,
            (true, _) => Self::Result,
            _ => Self::All,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub row: Row,
    /// Whether the row has left both files.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_in_history: bool,
    pub next: Option<Advice>,
    pub blocked_by: Vec<Id>,
    pub unresolved: Vec<String>,
    pub epoch: u32,
    /// What `accept --candidate` takes for the submission that the row holds.
    pub candidate: Option<String>,
    pub history: Log,
    pub receipt: Option<Whole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handover: Option<Handover>,
    /// Present only if the result was asked for.
    #[serde(flatten)]
    pub whole_result: Option<WholeResult>,
    #[serde(skip)]
    pub children: Vec<Id>,
    /// The `spawned_at` cell as it is written, which need not be a time.
    #[serde(skip)]
    pub spawned: Option<String>,
    #[serde(skip)]
    pub age: Option<Duration>,
    /// The file that the row is in.
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    pub(super) warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct WholeResult {
    pub artifact_contents: Option<String>,
    /// All that the child said at the end of this attempt, if a hook has kept it.
    pub answer: Option<String>,
}

impl Request for Show {
    type Report = Shown;

    fn run(self, workspace: &Workspace) -> Result<Shown> {
        self.in_family(workspace, &workspace.family(Purpose::Use)?)
    }
}

impl Show {
    pub fn in_family(self, workspace: &Workspace, store: &Store) -> Result<Shown> {
        let (snapshot, parent_in_history) = match Snapshot::of(workspace, store) {
            Ok(snapshot) if snapshot.family.get(&self.id).is_some() => (snapshot, None),
            other => match from_history(workspace, store, &self.id) {
                Some((snapshot, parent)) => (snapshot, Some(parent)),
                None => (other?, None),
            },
        };
        let family = &snapshot.family;
        let child = family.require(&self.id).map_err(|error| error.in_file(&snapshot.path))?;
        let claims = Claims::of(family);
        let entry = snapshot.entry(child, &claims);
        let mut warnings = snapshot.warnings();
        let side = Side::of(&snapshot.real);
        let whole_result = (self.wanted == Wanted::Result).then(|| WholeResult {
            artifact_contents: artifact_contents(&snapshot, child, &mut warnings),
            answer: side.answer(child),
        });
        let children = child.descendants().filter(|row| row.parent() == Some(child));
        let receipts = Receipts::in_folder(side.clone());
        let (receipt, details) = receipts.with_details(child).unzip();
        let (details, mut row) = (details.unwrap_or_default(), Row::with_usage(child, Some(&side)));
        if let Some(receipt) = &receipt {
            row.usage = row.usage.with_receipt(receipt);
        }
        let mut shown = Shown {
            row,
            receipt: receipt.map(|receipt| receipts.whole(child, &receipt, &details)),
            handover: (self.wanted == Wanted::Handover)
                .then(|| Handover::of(child, &side, details, &receipts)),
            only_in_history: false,
            next: entry.next,
            blocked_by: waits_for(child, &claims).iter().map(|blocker| blocker.id().clone()).collect(),
            unresolved: unresolved(child),
            epoch: family.document.epoch(),
            candidate: (child.state() == State::Submitted)
                .then(|| candidate(child, &Artifacts::beside(&snapshot.real))),
            history: Log::of(&snapshot.real, family, &self.id),
            whole_result,
            children: children.map(|row| row.id().clone()).collect(),
            spawned: child.optional(&Column::Spawned).map(String::from),
            age: entry.age_seconds.map(Duration::from_secs),
            file: if child.is_archived() {
                family.archive.name.clone().into()
            } else {
                snapshot.path.clone()
            },
            warnings,
        };
        if let Some(parent) = parent_in_history {
            let warning = Warning::OnlyInHistory(self.id.clone());
            (shown.only_in_history, shown.row.parent, shown.row.line, shown.warnings) =
                (true, parent, 0, vec![warning]);
            // Only a row that is open can be put back.
            shown.next = shown.next.filter(|_| child.is_open());
        } else if let Some(recollection) = child.result_in_history().filter(|_| self.wanted == Wanted::Result)
        {
            shown.warnings.push(Warning::ResultFromHistory(self.id.clone()));
            shown.row.result = Some(recollection.text.clone());
        }
        Ok(shown)
    }
}

/// A family of the one row `id` as the history last had it, and that row's parent.
fn from_history(workspace: &Workspace, store: &Store, id: &Id) -> Option<(Snapshot, Option<Id>)> {
    let mut loaded = store.load().ok()?;
    recall::for_rows(&loaded.real, &mut loaded.family, [id.clone()].into());
    let recollection =
        loaded.family.witnesses.past.rows.get(id).filter(|row| row.latest.state != State::Unknown)?;
    let mut record = recollection.record(id);
    let parent = record.parent.take();
    let timelines = loaded.family.witnesses.timelines;
    loaded.family = Family::parse(head::new_family(&store.name(), workspace.now())).ok()?;
    loaded.family.witnesses.timelines = timelines;
    loaded.family.stage(None, record).ok()?;
    Some((Snapshot::of_loaded(workspace, store, loaded), parent))
}

/// The text of the row's artifact. It warns if that cannot be read, or has changed since it was submitted.
fn artifact_contents(snapshot: &Snapshot, child: Child<'_>, warnings: &mut Vec<Warning>) -> Option<String> {
    let (artifact, files) = (Artifact::of(child)?, Artifacts::beside(&snapshot.real));
    match files.contents(&artifact.path) {
        Ok(contents) => {
            if let Some(fault) = artifact.fault(&files) {
                warnings.push(Warning::Artifact { of: None, fault });
            }
            Some(contents)
        }
        Err(why) => {
            warnings.push(Warning::Artifact { of: None, fault: format!("{} {why}", artifact.path) });
            None
        }
    }
}

impl Report for Shown {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}
