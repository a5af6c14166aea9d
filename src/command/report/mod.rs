//! `report`: what became of the children of one family, or of all, as Markdown for people who may be outside the project.

mod document;
mod lines;

use std::cmp::Reverse;

use clap::Args;
use serde::{Serialize, Serializer};

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::overview::scope;
use super::since::Since;
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::base::parallel::in_parallel;
use crate::family::verdict::Gate;
use crate::store::index::Location;
use crate::view::child::{ChildView, Detail};
use crate::view::family::{FamilyView, with_rows};
use crate::view::gate::PlacedDoubt;
use crate::view::redact::{Redactor, for_others};

/// GitHub's limit for a step's summary.
const JOB_SUMMARY_BYTES: usize = 1 << 20;

/// Markdown for a job summary or a pull request: what went wrong, then each child
#[derive(Debug, Args)]
pub struct ReportArgs {
    /// Every family in the project
    #[arg(long)]
    pub all: bool,
    /// With --all, only families that have changed since then, such as 3d or 2026-09-02 (UTC)
    #[arg(long, value_name = "DURATION|DATE", requires = "all")]
    pub since: Option<Since>,
    /// Also each whole answer, and titles that were made of your prompts
    #[arg(long)]
    pub full: bool,
    /// Stay within this many bytes, such as 65536 for a pull request's comment; successes are left out first [default: 1 MiB]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1000..))]
    pub max_bytes: Option<u32>,
}

impl Command for ReportArgs {
    const USAGE: CommandUsage = CommandUsage::reading("report --all --since 1d");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct JobReport {
    pub verdict: Gate,
    /// The newest first, each redacted and with all its children.
    #[serde(serialize_with = "serialize_with_rows")]
    pub families: Vec<FamilyView>,
    /// Whether older families were left out.
    #[serde(skip)]
    pub is_filtered: bool,
    /// The most bytes that its Markdown may take.
    #[serde(skip)]
    pub max_bytes: usize,
}

fn serialize_with_rows<S: Serializer>(families: &[FamilyView], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(families.iter().map(with_rows))
}

impl Request for ReportArgs {
    type Report = JobReport;

    fn run(self, workspace: &Workspace) -> Result<JobReport> {
        let locations = if self.all { scope::all(workspace)? } else { vec![scope::existing(workspace)?] };
        let views = in_parallel(&locations, |location| self.view(workspace, location));
        let mut families: Vec<FamilyView> = views.into_iter().flatten().collect();
        families.sort_by_key(|family| Reverse(family.updated));
        let verdict = Gate::over(families.iter().map(|family| family.verdict));
        let max_bytes = self.max_bytes.map_or(JOB_SUMMARY_BYTES, |bytes| bytes as usize);
        Ok(JobReport { verdict, families, is_filtered: self.since.is_some(), max_bytes })
    }
}

impl ReportArgs {
    /// The redacted view of the family at `location`, if there is one and it is recent enough.
    fn view(&self, workspace: &Workspace, location: &Location) -> Option<FamilyView> {
        // The readers have no use for the folders above the project.
        let path = workspace.project.shortest(location.path());
        let mut snapshot = match scope::read(workspace, location, self.since)? {
            Ok(snapshot) => snapshot,
            Err(error) => {
                let doubts = vec![PlacedDoubt::unreadable(&error)];
                let mut family =
                    FamilyView { path, doubts, ..FamilyView::unreadable(location, &error, workspace.now()) };
                Redactor::new().family(&mut family);
                return Some(family);
            }
        };
        if !self.all {
            workspace.add_unclosed_threads(&mut snapshot.family);
        }
        let mut children = Vec::new();
        for child in snapshot.family.all_rows() {
            let answer =
                if self.full { snapshot.sidecar().and_then(|sidecar| sidecar.answer(child)) } else { None };
            children.push(ChildView { answer, ..ChildView::of(&snapshot, child, Detail::Receipt) });
        }
        let mut family = FamilyView { path, ..FamilyView::with_tokens(&snapshot, children) };
        if family.title == family.thread {
            family.title = None;
        }
        Some(for_others(&snapshot, family, self.full))
    }
}

impl Report for JobReport {}
