//! `dismiss`: says that rows which ended badly, or were lost, need no more attention.
//!
//! With ids it is one op like any other change. With `--older-than` it makes that op for each family of the project.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgMatches, Args};
use serde::Serialize;

use super::change::{Apply, Change, change};
use super::input::{TextSource, duration};
use super::invocation::{CommandEntry, Invocation, Response, parse};
use super::overview::scope;
use super::{Report, Request, Workspace};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{count, some_of};
use crate::family::Child;
use crate::family::op::Op;
use crate::family::op::arguments::Dismissing;
use crate::family::op::dismiss::can_be_dismissed;
use crate::family::warning::Warning;
use crate::family::witness;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::timestamp::Timestamp;
use crate::render::{Output, Render, Terminal};
use crate::store::index::{Freshness, Location};
use crate::store::{Loaded, Store};
use crate::view::attention::Attention;
use crate::view::child::{ChildView, Detail};
use crate::view::life::{last_sign, last_sign_of_row};
use crate::view::snapshot::Snapshot;

/// Say that failed, lost or flagged children need no more attention
#[derive(Args)]
pub struct DismissArgs {
    /// The children
    #[arg(value_name = "ID", required_unless_present = "older_than")]
    ids: Vec<Id>,
    /// Why, in a line
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, required_unless_present = "redone_by")]
    reason: Option<String>,
    /// The child that took over the work; they count as dismissed while it is a success
    #[arg(long, value_name = "ID")]
    redone_by: Option<Id>,
    /// In place of ids, all such children of the project with no sign of life for this long
    #[arg(long, value_name = "DURATION", value_parser = duration, conflicts_with_all = ["ids", "redone_by"])]
    older_than: Option<Duration>,
}

/// The entry of `dismiss` in the list of commands.
pub const ENTRY: CommandEntry = CommandEntry { respond, ..change::<DismissArgs>() };

fn respond(matches: &mut ArgMatches, cli: &Invocation<'_>) -> Result<Response> {
    let dismiss: DismissArgs = parse(matches)?;
    match dismiss.older_than {
        Some(older_than) => {
            cli.respond(DismissOld { older_than, why: dismiss.why(TextSource::OnCommandLine)? })
        }
        None => cli.respond(Apply(dismiss.op(TextSource::OnCommandLine)?)),
    }
}

impl DismissArgs {
    fn why(&self, texts: TextSource) -> Result<Dismissing> {
        let reason = texts.optional(self.reason.clone())?.unwrap_or_default();
        Ok(Dismissing { reason, redone_by: self.redone_by.clone() })
    }
}

impl Change for DismissArgs {
    const EXAMPLE: &str = r#"dismiss port --reason "Out of scope""#;

    fn op(self, texts: TextSource) -> Result<Op> {
        if self.older_than.is_some() {
            return Err(Error::usage("--older-than changes many families, and a batch changes one")
                .hint("name the ids, or run it as a command of its own"));
        }
        let why = self.why(texts)?;
        Ok(Op::Dismiss(self.ids, why))
    }
}

/// `dismiss --older-than`.
struct DismissOld {
    older_than: Duration,
    why: Dismissing,
}

#[derive(Debug, Default, Serialize)]
struct OldDismissed {
    dry_run: bool,
    /// The families in which anything was dismissed.
    families: Vec<DismissedInFamily>,
    warnings: Vec<Warning>,
    #[serde(skip)]
    errors: Vec<Error>,
}

#[derive(Debug, Serialize)]
struct DismissedInFamily {
    #[serde(serialize_with = "json::path")]
    path: PathBuf,
    /// The thread, or else the shortest path.
    #[serde(skip)]
    name: String,
    dismissed: Vec<Id>,
}

impl Request for DismissOld {
    type Report = OldDismissed;

    fn run(self, workspace: &Workspace) -> Result<OldDismissed> {
        self.why.reason.required("reason")?;
        let locations = if scope::is_narrowed(workspace) {
            vec![scope::existing(workspace)?]
        } else {
            scope::index(workspace, false, Freshness::Now)
        };
        let mut report = OldDismissed { dry_run: workspace.settings.dry_run, ..OldDismissed::default() };
        for location in &locations {
            if let Err(error) = self.dismiss_in(workspace, location, &mut report) {
                report.errors.push(error);
            }
        }
        Ok(report)
    }
}

impl DismissOld {
    fn dismiss_in(
        &self,
        workspace: &Workspace,
        location: &Location,
        report: &mut OldDismissed,
    ) -> Result<()> {
        let Some(loaded) = location.load().transpose()? else { return Ok(()) };
        let old = self.old_children(workspace, location, loaded);
        if old.is_empty() {
            return Ok(());
        }
        let store: Store = workspace.configure(location.store.clone());
        let mut dismissed = Vec::new();
        let update = store.update(|family| {
            // The ages were read without the lock. A row that has changed since then is not old.
            let unchanged = old.iter().filter(|(id, record)| family.get(id).map(Child::record) == *record);
            dismissed = unchanged.map(|(id, _)| id.clone()).collect();
            Ok(vec![Op::Dismiss(dismissed.clone(), self.why.clone())])
        })?;
        let path = location.path();
        let warnings = update.warnings.into_iter().map(|it| Warning::InFile(path.to_owned(), Box::new(it)));
        report.warnings.extend(warnings);
        if !dismissed.is_empty() {
            let name = scope::name(workspace, location);
            report.families.push(DismissedInFamily { path: path.to_owned(), name, dismissed });
        }
        Ok(())
    }

    /// The children to dismiss in a family, each with its row, or with `None` if only a witness knows of it.
    fn old_children(
        &self,
        workspace: &Workspace,
        location: &Location,
        loaded: Loaded,
    ) -> Vec<(Id, Option<Record>)> {
        // A child with no time of its own is as old as its family.
        let of_family = last_sign(&loaded);
        let now = workspace.now();
        let snapshot = Snapshot::new(location.clone(), loaded, now, workspace.call_style(&location.store));
        let family = &snapshot.family;
        let is_old =
            |sign: Option<Timestamp>| sign.or(of_family).is_some_and(|at| at.age(now) >= self.older_than);
        let mut old = Vec::new();
        for child in family.all_rows() {
            if is_old(last_sign_of_row(child, snapshot.sidecar())) && asks_for_dismissal(&snapshot, child) {
                old.push((child.id().clone(), Some(child.record())));
            }
        }
        for id in witness::known_only_to_witnesses(family) {
            let recorded = family.witnesses.past.rows.get(id).map(|row| row.latest.at);
            // A host's list has no time, so only a silent family shows it to be out of date.
            let is_listed = family.witnesses.listed.contains_key(id);
            if is_old(if is_listed { recorded.max(of_family) } else { recorded }) {
                old.push((id.clone(), None));
            }
        }
        old
    }
}

/// Whether `child` asks for attention, and a dismissal would end that.
fn asks_for_dismissal(snapshot: &Snapshot, child: Child<'_>) -> bool {
    // A folded row whose id a later child has taken cannot be named.
    let can_be_named = child.family.get(child.id()) == Some(child);
    can_be_named
        && can_be_dismissed(child)
        && !child.is_dismissed()
        && !child.is_doubtful()
        && ChildView::of(snapshot, child, Detail::Receipt).attention != Attention::Nothing
}

impl Report for OldDismissed {
    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn errors(&self) -> &[Error] {
        &self.errors
    }

    fn has_written(&self) -> bool {
        !self.dry_run && !self.families.is_empty()
    }
}

impl Render for OldDismissed {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        let verb = if self.dry_run { "would dismiss" } else { "dismissed" };
        for family in &self.families {
            let rows = count(family.dismissed.len(), "row");
            output.line(format!("{verb} {rows} in {}: {}", family.name, some_of(&family.dismissed)));
        }
        if self.families.is_empty() {
            output.line("nothing of that age is left to dismiss");
        }
        output
    }
}
