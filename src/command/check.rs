//! `check`: are all children closed, in one family or in all of the project's?
//!
//! The answer is the gate's, in `family::verdict`. This file only chooses the families and the rows to ask about.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Serialize;

use super::input::ids;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::overview::scope;
use super::since::Since;
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace};
use crate::base::advice::CallStyle;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::parallel::in_parallel;
use crate::base::text::{count, shorten, some_of};
use crate::family::verdict;
use crate::family::verdict::{Gate, Verdict};
use crate::family::witness::Leftovers;
use crate::family::witness::history::vanished;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::render::{Output, Render, Terminal, receipt};
use crate::store::Loaded;
use crate::store::index::Location;
use crate::view::child::{ChildView, Detail, by_urgency};
use crate::view::gate::PlacedDoubt;
use crate::view::receipts::note_ruled_out;
use crate::view::row;
use crate::view::row::RowView;
use crate::view::snapshot::Snapshot;

/// Are all children closed? Exit 0 yes, 1 no, 2 cannot tell
#[derive(Debug, Default, Args)]
pub struct CheckArgs {
    /// Ask only about this child's descendants
    pub id: Option<Id>,
    /// Also exit 1 for failed, blocked and detached children
    #[arg(long)]
    pub strict: bool,
    /// Ids that must have a row
    #[arg(long, value_name = "ID,…", value_delimiter = ',')]
    pub expect: Vec<String>,
    /// Take a missing file to mean that no child was started
    #[arg(long)]
    pub allow_missing: bool,
    /// Judge every family in the project; the worst decides
    #[arg(long, conflicts_with_all = ["id", "expect"])]
    pub all: bool,
    /// With --all, only families that have changed since then, such as 3d or 2026-09-02 (UTC)
    #[arg(long, value_name = "DURATION|DATE", requires = "all")]
    pub since: Option<Since>,
}

impl Command for CheckArgs {
    const USAGE: CommandUsage = CommandUsage::reading("check --expect perf,docs");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        if self.all { cli.respond(CheckAll(self)) } else { cli.respond(self) }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct CheckReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub verdict: Gate,
    #[serde(serialize_with = "row::as_ids")]
    pub open: Vec<RowView>,
    #[serde(serialize_with = "row::as_ids")]
    pub failed: Vec<RowView>,
    pub cancelled: Vec<Id>,
    pub detached: Vec<Id>,
    /// Under `--strict`, the closed rows that show no plain success.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unproven: Vec<Id>,
    pub doubts: Vec<PlacedDoubt>,
    /// The rows that the history shows as open and that neither file has. Each is among the doubts too.
    pub vanished: Vec<Id>,
    #[serde(skip)]
    pub under: Option<Id>,
    /// Failures that only the totals of a missing archive tell of.
    #[serde(skip)]
    pub unlisted_failures: usize,
    #[serde(skip)]
    pub is_strict: bool,
}

impl Request for CheckArgs {
    type Report = CheckReport;

    fn run(self, workspace: &Workspace) -> Result<CheckReport> {
        let threads = if self.id.is_none() { workspace.unclosed_threads() } else { Vec::new() };
        let store = workspace.family(if threads.is_empty() { Purpose::Use } else { Purpose::Own })?;
        let Loaded { mut family, real, .. } = store.load()?;
        if self.strict {
            note_ruled_out(&mut family, &real);
        }
        family.witnesses.unclosed_threads = threads;
        let remains = family.witnesses.remains;
        let mut verdict = match &self.id {
            Some(id) if remains.is_none() => {
                family.verdict_under(id).map_err(|error| error.in_file(store.path()))?
            }
            _ => family.verdict(),
        };
        if self.allow_missing && remains == Some(Leftovers::Nothing) {
            verdict.doubts.retain(|doubt| doubt.cause != DoubtCause::MissingTable);
        }
        verdict.doubts.extend(verdict::unrecorded(&family, &ids(&self.expect)));
        let checked =
            CheckReport::of(&verdict, &family, store.path(), &workspace.call_style(&store), self.strict);
        Ok(CheckReport { under: self.id, ..checked })
    }
}

impl CheckReport {
    /// The report of `verdict`, which is that of `family` at `path`. Advice in its doubts is spelt in `call_style`.
    pub fn of(
        verdict: &Verdict<'_>,
        family: &Family,
        path: &Path,
        call_style: &CallStyle,
        is_strict: bool,
    ) -> Self {
        let rows = |children: &[Child<'_>]| children.iter().copied().map(RowView::from).collect();
        Self {
            path: path.to_owned(),
            verdict: verdict.gate(),
            open: rows(&verdict.open),
            failed: rows(&verdict.failed),
            cancelled: row::ids(&verdict.cancelled),
            detached: row::ids(&verdict.detached),
            unproven: if is_strict { row::ids(&verdict.unproven) } else { Vec::new() },
            doubts: PlacedDoubt::all(&verdict.doubts, family, path, call_style),
            vanished: vanished(family).into_iter().cloned().collect(),
            under: None,
            unlisted_failures: verdict.unlisted_failures,
            is_strict,
        }
    }

    /// The answer for a family that cannot be read.
    pub fn unreadable(path: &Path, error: &Error) -> Self {
        Self {
            path: path.to_owned(),
            verdict: Gate::UNKNOWN,
            doubts: vec![PlacedDoubt::unreadable(error)],
            ..Self::default()
        }
    }
}

impl Report for CheckReport {
    fn exit(&self) -> Exit {
        Exit::of_gate(self.verdict, self.is_strict)
    }
}

impl Render for CheckReport {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        let scope = self.under.as_ref().map(|id| format!(" under {id}")).unwrap_or_default();
        let refusal = refusal(self.verdict, self.is_strict);
        output.line(format!("{}: {}{scope}{refusal}", self.path.display(), self.verdict));
        for doubt in &self.doubts {
            output.line(format!("  {doubt}"));
        }
        for row in &self.open {
            output.line(format!("  {} ({}): {}", row.id, row.standing(), shorten(&row.brief, 80)));
        }
        let failed = self.failed.iter().map(|row| row.id.clone()).collect();
        for (word, ids) in [
            ("detached", &self.detached),
            ("failed", &failed),
            ("cancelled", &self.cancelled),
            ("no plain success", &self.unproven),
        ] {
            if !ids.is_empty() {
                output.line(format!("{word}: {}", some_of(ids)));
            }
        }
        if self.unlisted_failures > 0 {
            output.line(format!(
                "failed: {} whose archive is missing",
                count(self.unlisted_failures, "folded row")
            ));
        }
        output
    }
}

/// The words to add to a closed verdict that `--strict` refuses. They are empty otherwise.
fn refusal(gate: Gate, is_strict: bool) -> String {
    match gate.strict_objections() {
        Some(objections) if is_strict && gate.is_closed() => format!(", but --strict refuses {objections}"),
        _ => String::new(),
    }
}

/// `check --all`: one gate over every family of the project.
struct CheckAll(CheckArgs);

#[derive(Debug, Serialize)]
struct CheckAllReport {
    verdict: Gate,
    families: Vec<FamilyCheck>,
    /// Whether older families were left out.
    #[serde(skip)]
    is_filtered: bool,
    #[serde(skip)]
    is_strict: bool,
}

#[derive(Debug, Serialize)]
struct FamilyCheck {
    /// `None` for a family that is no thread's.
    thread: Option<String>,
    #[serde(flatten)]
    checked: CheckReport,
    /// The thread, or else the path.
    #[serde(skip)]
    name: String,
    /// The rows that keep the gate from passing.
    #[serde(skip)]
    holding: Vec<ChildView>,
}

impl Request for CheckAll {
    type Report = CheckAllReport;

    fn run(self, workspace: &Workspace) -> Result<CheckAllReport> {
        let families = in_parallel(&scope::all(workspace)?, |location| self.one(workspace, location));
        let families: Vec<FamilyCheck> = families.into_iter().flatten().collect();
        let verdict = if families.is_empty() && self.0.allow_missing {
            Gate::default()
        } else {
            Gate::over(families.iter().map(|family| family.checked.verdict))
        };
        Ok(CheckAllReport {
            verdict,
            families,
            is_filtered: self.0.since.is_some(),
            is_strict: self.0.strict,
        })
    }
}

impl CheckAll {
    /// The check of the family at `location`. `None` if there is none there, or if it is older than `--since`.
    fn one(&self, workspace: &Workspace, location: &Location) -> Option<FamilyCheck> {
        let (checked, holding) = match scope::read(workspace, location, self.0.since)? {
            Ok(mut snapshot) => {
                if self.0.strict {
                    note_ruled_out(&mut snapshot.family, &snapshot.real);
                }
                self.judge(&snapshot)
            }
            Err(error) => (CheckReport::unreadable(location.path(), &error), Vec::new()),
        };
        Some(FamilyCheck {
            thread: location.thread.clone(),
            checked,
            name: scope::name(workspace, location),
            holding,
        })
    }

    /// The report for one family, and the views of the rows that keep it from passing.
    fn judge(&self, snapshot: &Snapshot) -> (CheckReport, Vec<ChildView>) {
        let verdict = snapshot.family.verdict();
        let checked =
            CheckReport::of(&verdict, &snapshot.family, snapshot.path(), &snapshot.call_style, self.0.strict);
        let mut rows = verdict.open;
        if self.0.strict {
            rows.extend([verdict.failed, verdict.cancelled, verdict.detached, verdict.unproven].concat());
        }
        (
            checked,
            ChildView::of_each(snapshot, rows, if self.0.strict { Detail::Receipt } else { Detail::Basic }),
        )
    }
}

impl Report for CheckAllReport {
    fn exit(&self) -> Exit {
        Exit::of_gate(self.verdict, self.is_strict)
    }
}

impl Render for CheckAllReport {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        let recent = if self.is_filtered { "recent " } else { "" };
        if self.families.is_empty() {
            output.line(if self.verdict.is_closed() {
                format!("no {recent}family, so no child is on record")
            } else {
                format!("cannot tell: there is no {recent}family; run `famfile import` first, or pass --allow-missing if no child was started")
            });
            return output;
        }
        let noun = if self.families.len() == 1 { "family" } else { "families" };
        let refusal = refusal(self.verdict, self.is_strict);
        output.line(format!("{} {recent}{noun}: {}{refusal}", self.families.len(), self.verdict));
        for family in &self.families {
            let name = &family.name;
            for doubt in &family.checked.doubts {
                output.line(format!("  {name}: {doubt}"));
            }
            for child in by_urgency(&family.holding) {
                let row = &child.row;
                let next = child.next.as_ref().map(|next| format!("; next: {next}")).unwrap_or_default();
                let result = row.result.as_ref().map(|result| shorten(result, 80));
                let result = receipt::flags(child.flags()).or(result);
                let result = result.map(|result| format!(" → {result}")).unwrap_or_default();
                output.line(format!(
                    "  {name}: {} ({}): {}{result}{next}",
                    row.id,
                    child.standing(),
                    shorten(&row.brief, 80)
                ));
            }
            if family.checked.unlisted_failures > 0 {
                let rows = count(family.checked.unlisted_failures, "folded row");
                output.line(format!("  {name}: {rows} failed, and the archive is missing"));
            }
        }
        output
    }
}
