//! `check --all`: one gate over every family of the project.

use serde::Serialize;

use super::scope;
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::base::parallel::in_parallel;
use crate::command::check::Checked;
use crate::command::since::Since;
use crate::command::snapshot::{Entry, Snapshot};
use crate::command::{Exit, Report, Request, Workspace};
use crate::family::verdict::Gate;
use crate::store::index::Location;

#[derive(Debug)]
pub struct CheckAll {
    pub strict: bool,
    /// Whether a project with no family passes.
    pub allow_missing: bool,
    pub since: Option<Since>,
}

#[derive(Debug, Serialize)]
pub struct AllChecked {
    pub verdict: Gate,
    pub families: Vec<OneChecked>,
    /// Whether older families were left out.
    #[serde(skip)]
    pub is_filtered: bool,
    #[serde(skip)]
    pub is_strict: bool,
}

#[derive(Debug, Serialize)]
pub struct OneChecked {
    /// `None` for a family that is no thread's.
    pub thread: Option<String>,
    #[serde(flatten)]
    pub checked: Checked,
    /// The thread, or else the path.
    #[serde(skip)]
    pub name: String,
    /// The rows that hold the gate, each with its next step.
    #[serde(skip)]
    pub holding: Vec<(Entry, Advice)>,
}

impl Request for CheckAll {
    type Report = AllChecked;

    fn run(self, workspace: &Workspace) -> Result<AllChecked> {
        let families = in_parallel(&scope::all(workspace)?, |location| self.one(workspace, location));
        let families: Vec<OneChecked> = families.into_iter().flatten().collect();
        let verdict = if families.is_empty() && self.allow_missing {
            Gate::default()
        } else {
            Gate::over(families.iter().map(|family| family.checked.verdict))
        };
        Ok(AllChecked { verdict, families, is_filtered: self.since.is_some(), is_strict: self.strict })
    }
}

impl CheckAll {
    fn one(&self, workspace: &Workspace, location: &Location) -> Option<OneChecked> {
        let (checked, holding) = match scope::read(workspace, location, self.since)? {
            Ok(snapshot) => self.judge(&snapshot),
            Err(error) => (Checked::unreadable(location.path(), &error), Vec::new()),
        };
        Some(OneChecked {
            thread: location.thread.clone(),
            checked,
            name: scope::name(workspace, location),
            holding,
        })
    }

    fn judge(&self, snapshot: &Snapshot) -> (Checked, Vec<(Entry, Advice)>) {
        let verdict = snapshot.family.verdict();
        let checked = Checked::of(&verdict, &snapshot.family, &snapshot.path, &snapshot.voice, self.strict);
        let mut rows = verdict.open;
        if self.strict {
            rows.extend([verdict.failed, verdict.cancelled, verdict.detached, verdict.unproven].concat());
        }
        let with_step = |entry: Entry| {
            let next = snapshot.way_to_success(&entry);
            (entry, next)
        };
        (checked, snapshot.entries(rows).into_iter().map(with_step).collect())
    }
}

impl Report for AllChecked {
    fn exit(&self) -> Exit {
        Exit::of_gate(self.verdict, self.is_strict)
    }
}
