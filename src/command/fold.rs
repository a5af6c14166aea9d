//! `fold`: moves closed rows to the archive now, whatever the file's length.

use clap::Args;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::written::WriteReport;
use super::{Request, Workspace};
use crate::base::error::Result;

/// Move closed rows to the archive and summarise them
#[derive(Debug, Args)]
pub struct FoldArgs;

impl Command for FoldArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "fold --dry-run",
        honours: &["file", "thread", "json", "dry_run", "lock_timeout"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

impl Request for FoldArgs {
    type Report = WriteReport;

    fn run(self, workspace: &Workspace) -> Result<WriteReport> {
        let store = workspace.family(Purpose::Use)?;
        Ok(WriteReport::of(workspace, &store, store.fold()?, Vec::new()))
    }
}
