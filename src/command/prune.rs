//! `prune`: removes threads' families that are old and finished.
//!
//! It never removes a family that is in doubt, cannot be read or lies behind a symlink, even with `--force`. Each
//! family is judged again under its lock, just before it goes.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use super::host::import::pruned::PrunedSessions;
use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::overview::scope;
use super::overview::scope::is_narrowed;
use super::{Report, Request, Workspace};
use crate::base::error::{Error, Result};
use crate::base::json;
use crate::base::text::{one_line, shorten, some_of};
use crate::family::Child;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::timestamp::Timestamp;
use crate::render::words::short_age;
use crate::render::{Output, Render, Terminal};
use crate::store::Loaded;
use crate::store::index::Location;
use crate::store::prune::{PruneOutcome, has_work_of_a_person, remove_family};
use crate::store::sidecar::private_folder::PrivateFolder;
use crate::view::family::saved_at;

/// Remove threads' families that are old and finished
#[derive(Debug, Clone, Copy, Args)]
pub struct PruneArgs {
    /// How long a family must have been unchanged, such as 30d
    // Elsewhere a bare number is seconds. Here it is refused: someone who meant days would lose every finished family.
    #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
    pub older_than: Duration,
    /// Also those with open children, claims or notes; never one in doubt
    #[arg(long)]
    pub force: bool,
}

impl Command for PruneArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "prune --older-than 30d --dry-run",
        honours: &["thread", "json", "dry_run", "lock_timeout"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Default, Serialize)]
pub struct PruneReport {
    pub dry_run: bool,
    pub removed: Vec<RemovedFamily>,
    pub kept: Vec<KeptFamily>,
    /// How many families are too young to be considered.
    pub younger: usize,
    #[serde(skip)]
    errors: Vec<Error>,
}

/// A family that is old enough to be removed.
#[derive(Debug, Serialize)]
pub struct OldFamily {
    pub thread: String,
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub title: Option<String>,
    pub age_seconds: Option<u64>,
}

#[derive(Debug, Serialize)]
pub struct RemovedFamily {
    #[serde(flatten)]
    pub family: OldFamily,
    /// What stays in its folder because it is not famfile's own.
    #[serde(serialize_with = "json::paths")]
    pub left: Vec<PathBuf>,
}

#[derive(Debug, Serialize)]
pub struct KeptFamily {
    #[serde(flatten)]
    pub family: OldFamily,
    pub reason: KeepReason,
}

/// Why a family is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum KeepReason {
    Open,
    Claim,
    Notes,
    /// A queued event is a doubt too.
    Doubt,
    Unreadable,
    Link,
    OwnFamily,
    /// It changed while its lock was waited for.
    Changed,
}

impl Request for PruneArgs {
    type Report = PruneReport;

    fn run(self, workspace: &Workspace) -> Result<PruneReport> {
        let mut pruned = PruneReport { dry_run: workspace.settings.dry_run, ..PruneReport::default() };
        let locations = if is_narrowed(workspace) {
            vec![scope::current(workspace)?]
        } else {
            workspace.project.threads()
        };
        let sessions = PrunedSessions::new(workspace);
        for location in locations {
            if let Some(thread) = &location.thread {
                self.consider(workspace, &sessions, &location, thread, &mut pruned);
            } else if let Some(error) = location.error {
                pruned.errors.push(error);
            } else if is_narrowed(workspace) {
                let error = Error::usage("this is not a thread's family, and `prune` removes no other");
                return Err(error.in_file(location.path()));
            }
        }
        self.remove_leftovers(workspace, &sessions, &mut pruned);
        if !pruned.dry_run && !pruned.removed.is_empty() {
            workspace.project.routes().forget_the_removed();
        }
        Ok(pruned)
    }
}

impl PruneArgs {
    /// Removes what the state folder has of old threads whose own files were deleted, as by `git clean`.
    fn remove_leftovers(
        self,
        workspace: &Workspace,
        sessions: &PrunedSessions<'_>,
        pruned: &mut PruneReport,
    ) {
        let project = &workspace.project;
        let only = if is_narrowed(workspace) { scope::current(workspace).ok() } else { None };
        for (path, folder) in
            project.roots().iter().flat_map(|root| PrivateFolder::of_project(root, |_| true))
        {
            let location = project.location_of(project.file(path.clone()));
            let Some(thread) = location.thread else { continue };
            if location.store.exists() || only.as_ref().is_some_and(|only| only.path() != path) {
                continue;
            }
            let updated = folder.path().metadata().ok().as_ref().and_then(Timestamp::of_file);
            if !self.is_old(updated, workspace.now()) {
                pruned.younger += 1;
                continue;
            }
            if !pruned.dry_run
                && let Err(error) = sessions.note(&thread).and_then(|()| folder.remove())
            {
                pruned.errors.push(error);
                continue;
            }
            let age_seconds = updated.map(|updated| updated.age(workspace.now()).as_secs());
            let family = OldFamily { thread, path, title: None, age_seconds };
            pruned.removed.push(RemovedFamily { family, left: Vec::new() });
        }
    }

    /// Removes the family of `thread` if it is old and nothing speaks against that, and notes the outcome in the
    /// report.
    fn consider(
        self,
        workspace: &Workspace,
        sessions: &PrunedSessions<'_>,
        location: &Location,
        thread: &str,
        pruned: &mut PruneReport,
    ) {
        let Some(reading) = scope::read(workspace, location, None) else { return };
        let now = workspace.now();
        let (title, updated) = match &reading {
            Ok(snapshot) => (snapshot.family.title().map(String::from), snapshot.updated),
            Err(_) => (None, saved_at(location)),
        };
        // A family whose file is missing has no age. It has a doubt, and is named for that.
        if updated.is_some() && !self.is_old(updated, now) {
            pruned.younger += 1;
            return;
        }
        let age_seconds = updated.map(|updated| updated.age(now).as_secs());
        let family =
            OldFamily { thread: thread.to_owned(), path: location.path().to_owned(), title, age_seconds };
        // The file, its thread's folder and the threads' root could each lead anywhere.
        let removal = if location.path().ancestors().take(3).any(Path::is_symlink) {
            Ok(PruneOutcome::Kept(KeepReason::Link))
        } else if reading.is_err() {
            Ok(PruneOutcome::Kept(KeepReason::Unreadable))
        } else if is_own(workspace, location) {
            Ok(PruneOutcome::Kept(KeepReason::OwnFamily))
        } else {
            let store = workspace.configure(location.store.clone());
            remove_family(&store, |loaded| self.objection(loaded, now), || sessions.note(thread))
        };
        match removal {
            Ok(PruneOutcome::Removed(left)) => pruned.removed.push(RemovedFamily { family, left }),
            Ok(PruneOutcome::Kept(reason)) => pruned.kept.push(KeptFamily { family, reason }),
            Err(error) => pruned.errors.push(error),
        }
    }

    /// A family whose age is unknown is not old.
    fn is_old(self, updated: Option<Timestamp>, now: Timestamp) -> bool {
        updated.is_some_and(|updated| updated.age(now) >= self.older_than)
    }

    /// Why the `loaded` family must be kept, if it must.
    fn objection(self, loaded: &Loaded, now: Timestamp) -> Option<KeepReason> {
        let family = &loaded.family;
        let (of_children, others): (Vec<Doubt>, Vec<Doubt>) = family
            .doubts()
            .into_iter()
            .partition(|doubt| matches!(doubt.cause, DoubtCause::VanishedRow | DoubtCause::StillRunning));
        if !others.is_empty() {
            Some(KeepReason::Doubt)
        } else if !self.is_old(loaded.last_change(), now) {
            Some(KeepReason::Changed)
        } else if self.force {
            None
        } else if family.all_rows().any(Child::is_open) || !of_children.is_empty() {
            Some(KeepReason::Open)
        } else if family.all_rows().any(Child::holds_claim) {
            Some(KeepReason::Claim)
        } else if has_work_of_a_person(loaded) {
            Some(KeepReason::Notes)
        } else {
            None
        }
    }
}

/// Whether a thread's family is also the project's own, through a link to it or through `FAMFILE_PATH`.
fn is_own(workspace: &Workspace, location: &Location) -> bool {
    let is_same =
        |own: &PathBuf| own.is_file() && same_file::is_same_file(own, location.path()).unwrap_or(false);
    let project = &workspace.project;
    let of_main = project.main_project().map(|main| main.at_top().path().to_owned());
    project.own_families().iter().chain(&of_main).any(is_same)
}

impl Report for PruneReport {
    fn errors(&self) -> &[Error] {
        &self.errors
    }

    fn has_written(&self) -> bool {
        !self.dry_run && !self.removed.is_empty()
    }
}

impl Render for PruneReport {
    fn render(&self, _: Terminal) -> Output {
        let verb = if self.dry_run { "would remove" } else { "removed" };
        let mut output = Output::default();
        for removed in &self.removed {
            let mut line = format!("{verb} {}", describe(&removed.family));
            if !removed.left.is_empty() {
                let names = removed.left.iter().map(|path| path.file_name().unwrap_or_default().display());
                line += &format!(", but not {}", some_of(&names.collect::<Vec<_>>()));
            }
            output.line(one_line(&line));
        }
        for kept in &self.kept {
            output.line(one_line(&format!("kept {}: {}", describe(&kept.family), why(kept.reason))));
        }
        let removed = self.removed.len();
        let kept = self.kept.len();
        let younger = self.younger;
        output.line(format!("{verb} {removed}, kept {kept}, {younger} not old enough"));
        output
    }
}

fn describe(family: &OldFamily) -> String {
    let Some(seconds) = family.age_seconds else { return family.thread.clone() };
    let age = short_age(Duration::from_secs(seconds));
    match family.title.as_ref().filter(|title| **title != family.thread) {
        Some(title) => format!("{} ({}, {age} old)", family.thread, shorten(title, 40)),
        None => format!("{} ({age} old)", family.thread),
    }
}

fn why(reason: KeepReason) -> &'static str {
    match reason {
        KeepReason::Open => "a child is open; --force overrides that",
        KeepReason::Claim => "a child holds a claim; --force overrides that",
        KeepReason::Notes => "someone has written notes in it; --force overrides that",
        KeepReason::Doubt => "it has a doubt or a queued event, which `famfile ps` shows",
        KeepReason::Unreadable => "it cannot be read, and `famfile ps` says why",
        KeepReason::Link => "it lies behind a symlink, which is not followed",
        KeepReason::OwnFamily => "it is also the project's own family",
        KeepReason::Changed => "it has just changed",
    }
}
