//! `merge`, as git calls it: three files, of which ours takes the result.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::{Exit, Report, Request, Workspace, diff};
use crate::base::error::Result;
use crate::base::json;
use crate::family::warning::Warning;
use crate::render::{Output, Render, Terminal};
use crate::store::LOCK_TIMEOUT;
use crate::store::merging::DriverRun;
use crate::tidy::merge::Three;

/// Merge two versions of a family or an archive, as git's driver
#[derive(Debug, Args)]
pub struct MergeArgs {
    /// The version that both started from
    pub base: PathBuf,
    /// Our version, which takes the result
    pub ours: PathBuf,
    /// Their version
    pub theirs: PathBuf,
    /// The file's path in the repository, by which to find each side's archive
    #[arg(long)]
    pub path: Option<PathBuf>,
    /// The length of conflict markers [default: 7]
    #[arg(long, value_name = "N")]
    pub marker_size: Option<usize>,
}

impl Command for MergeArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "merge base.md subagents.md theirs.md",
        honours: &["json", "dry_run", "lock_timeout"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct MergeReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub conflicts: bool,
    pub warnings: Vec<Warning>,
    /// Only a dry run has one.
    pub diff: Option<String>,
}

impl Request for MergeArgs {
    type Report = MergeReport;

    fn run(self, workspace: &Workspace) -> Result<MergeReport> {
        let merge = DriverRun {
            paths: Three { base: &self.base, ours: &self.ours, theirs: &self.theirs },
            tracked: self.path.as_deref(),
            marker_size: self.marker_size,
            lock_timeout: workspace.settings.lock_timeout.unwrap_or(LOCK_TIMEOUT),
            is_dry: workspace.settings.dry_run,
        };
        let (before, merged) = merge.run()?;
        let path = self.path.unwrap_or(self.ours);
        let diff = workspace.settings.dry_run.then(|| diff::unified(&path, &before, &merged.text));
        Ok(MergeReport { path, conflicts: merged.has_conflicts, warnings: merged.warnings, diff })
    }
}

impl Report for MergeReport {
    fn exit(&self) -> Exit {
        if self.conflicts { Exit::No } else { Exit::Done }
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn has_written(&self) -> bool {
        self.diff.is_none()
    }
}

impl Render for MergeReport {
    fn render(&self, _: Terminal) -> Output {
        let path = self.path.display();
        Output::text(match &self.diff {
            Some(diff) => diff.clone(),
            None if self.conflicts => format!("merged {path} with conflicts: resolve the markers in it\n"),
            None => format!("merged {path}\n"),
        })
    }
}
