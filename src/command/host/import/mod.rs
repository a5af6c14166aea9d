//! `import`: records the children of past sessions from their transcripts, as hooks would have.

mod find;
mod first_look;
mod place;
pub mod pruned;
mod session;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::Args;
use serde::Serialize;

use self::find::FoundSessions;
use self::first_look::FirstLook;
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::parallel::long_jobs_in_parallel;
use crate::base::text::{count, some_of};
use crate::command::invocation::{Command, CommandUsage, Invocation, Response};
use crate::command::since::Since;
use crate::command::{Report, Request, Workspace, input};
use crate::family::warning::Warning;
use crate::host::Host;
use crate::render::{Output, Render, Terminal};
use crate::store::migration::migrate_project;

pub use self::session::ImportedConversation;

const NO_PROGRESS: &(dyn Fn(usize, usize) + Sync) = &|_, _| {};

/// Record the children of past conversations, from the hosts' transcripts
#[derive(Args)]
pub struct ImportArgs<'a> {
    /// The hosts to read [default: all]
    #[arg(value_name = "HOST", value_parser = input::host())]
    pub hosts: Vec<Host>,
    /// Only conversations that have changed since then, such as 3d or 2026-09-02 (UTC)
    #[arg(long, value_name = "DURATION|DATE")]
    pub since: Option<Since>,
    /// Every project that still exists
    #[arg(long, conflicts_with = "file")]
    pub everywhere: bool,
    /// It is called with the number of sessions that are done, and the number of all.
    #[arg(skip = NO_PROGRESS)]
    pub progress: &'a (dyn Fn(usize, usize) + Sync),
}

impl Command for ImportArgs<'_> {
    const USAGE: CommandUsage = CommandUsage::writing("import claude --since 7d");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        let imported =
            cli.workspace.run(ImportArgs { progress: &*cli.console.progress("conversations"), ..self })?;
        if cli.wants_json {
            return Ok(Response::of(Output::json(&imported), &imported));
        }
        let terminal = cli.console.terminal();
        let mut output = imported.render(terminal);
        // If the families cannot be read, the import has an error that says why.
        if !imported.is_dry
            && !imported.conversations.is_empty()
            && let Ok(first_look) = FirstLook::of(&cli.workspace, imported.is_everywhere)
        {
            output.output += &first_look.text(terminal);
        }
        Ok(Response::of(output, &imported))
    }
}

#[derive(Debug, Default, Serialize)]
pub struct ImportReport {
    pub changed: bool,
    #[serde(rename = "dry_run")]
    pub is_dry: bool,
    /// The sessions that have children, the oldest first.
    pub conversations: Vec<ImportedConversation>,
    pub totals: ImportCounts,
    /// The hosts that are in use here and whose sessions famfile cannot read.
    pub unsupported: Vec<&'static str>,
    /// The transcripts that hold their children's lines without ids, so that those children have no receipts.
    #[serde(serialize_with = "json::paths")]
    pub old_layouts: Vec<PathBuf>,
    pub unplaced: Vec<Unplaced>,
    /// The sessions that were left out because they were pruned, and have not gone on since.
    pub pruned: Vec<String>,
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
pub struct ImportCounts {
    pub children: usize,
    pub open: usize,
    pub failed: usize,
    /// A dry run keeps no receipt, so it counts no flag of a new row.
    pub flagged: usize,
    pub added: usize,
    /// The rows that were there, and have moved.
    pub updated: usize,
}

impl ImportCounts {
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

impl Request for ImportArgs<'_> {
    type Report = ImportReport;

    fn run(self, workspace: &Workspace) -> Result<ImportReport> {
        let FoundSessions { sessions, unsupported, unplaced, errors } =
            find::sessions(workspace, &self.hosts, self.since, self.everywhere)?;
        let (pruned, sessions): (Vec<_>, Vec<_>) = sessions.into_iter().partition(pruned::is_pruned);
        let mut report = ImportReport {
            pruned: pruned.into_iter().map(|source| source.session.id).collect(),
            is_dry: workspace.settings.dry_run,
            is_everywhere: self.everywhere,
            unsupported,
            unplaced: unplaced.into_iter().map(|(folder, threads)| Unplaced { folder, threads }).collect(),
            errors,
            ..ImportReport::default()
        };
        // Sessions that share a family are taken in turn, so that its rows stand in the order of time.
        let mut families: BTreeMap<PathBuf, Vec<_>> = BTreeMap::new();
        let total = sessions.len();
        for (place, session) in sessions.into_iter().enumerate() {
            families.entry(session.store.path().to_owned()).or_default().push((place, session));
        }
        let families = Vec::from_iter(families.into_values());
        let done = AtomicUsize::new(0);
        let import = |(place, source): &(usize, find::SessionSource)| {
            let outcome = session::import(source, workspace);
            (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total);
            (*place, outcome)
        };
        let outcomes =
            long_jobs_in_parallel(&families, |sessions| sessions.iter().map(import).collect::<Vec<_>>());
        for outcome in outcomes.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values() {
            report.changed |= outcome.changed;
            report.old_layouts.extend(outcome.old_layout);
            report.errors.extend(outcome.errors);
            report.warnings.extend(outcome.warnings);
            report.conversations.extend(outcome.conversation.filter(|found| found.counts.children > 0));
        }
        if !report.is_dry {
            let errors = migrate_project(&workspace.project, self.everywhere, None);
            report.warnings.extend(errors.into_iter().map(Warning::from));
        }
        report.totals =
            report.conversations.iter().map(|found| found.counts).fold(report.totals, ImportCounts::and);
        Ok(report)
    }
}

impl Report for ImportReport {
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

impl Render for ImportReport {
    fn render(&self, _: Terminal) -> Output {
        let mut output = Output::default();
        for host in &self.unsupported {
            output.line(format!("{host} cannot be imported; its hooks record children from now on"));
        }
        if let Some(first) = self.old_layouts.first() {
            let files = count(self.old_layouts.len(), "transcript");
            output.line(format!(
                "children have no receipts in {files} of an old layout, such as {}",
                first.display()
            ));
        }
        for Unplaced { folder, threads } in &self.unplaced {
            let sessions = count(threads.len(), "session");
            output.line(format!(
                "left out {sessions} from {}, which is gone: {}",
                folder.display(),
                some_of(threads)
            ));
        }
        if !self.unplaced.is_empty() {
            output.line("if one is this project's, run `famfile import --thread ID`");
        }
        if !self.pruned.is_empty() {
            output
                .line(format!("left out {} that `prune` removed", count(self.pruned.len(), "conversation")));
        }
        for found in self.conversations.iter().filter(|found| !found.unrecognised.is_empty()) {
            let children = some_of(&found.unrecognised);
            output.line(format!(
                "{}: left open, with a transcript that famfile does not recognise: {children}",
                found.thread
            ));
        }
        if self.conversations.is_empty() {
            let place = if self.is_everywhere { "" } else { " in this project" };
            let which = if self.pruned.is_empty() { "past" } else { "other" };
            output.line(format!("found no {which} conversation with children{place}"));
            output.line("next: `famfile install` records those to come");
            return output;
        }
        output.line(format!(
            "found {} with {}",
            count(self.conversations.len(), "conversation"),
            found(self.totals, self.is_dry)
        ));
        output.line(done(self.totals, self.is_dry));
        output
    }
}

fn children(number: usize) -> String {
    format!("{number} {}", if number == 1 { "child" } else { "children" })
}

fn found(ImportCounts { children: all, open, failed, flagged, .. }: ImportCounts, is_dry: bool) -> String {
    let flagged = if is_dry { String::new() } else { format!(", {flagged} flagged") };
    format!("{}: {open} open, {failed} failed{flagged}", children(all))
}

fn done(ImportCounts { added, updated, .. }: ImportCounts, is_dry: bool) -> String {
    match (added + updated, is_dry) {
        (0, _) => "nothing is new".to_owned(),
        (_, true) => format!("would add {} and update {updated}", count(added, "row")),
        (_, false) => format!("added {} and updated {updated}", count(added, "row")),
    }
}
