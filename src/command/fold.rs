//! `fold`: moves closed rows to the archive now, whatever the file's length.

use clap::Args;

use super::invocation::{Command, Invocation, Response, Usage};
use super::workspace::Purpose;
use super::written::Written;
use super::{Request, Workspace};
use crate::base::error::Result;

/// Move closed rows to the archive and summarise them
#[derive(Debug, Args)]
pub struct Fold;

impl Command for Fold {
    const USAGE: Usage =
        Usage { example: "fold --dry-run", honours: &["file", "thread", "json", "dry_run", "lock_timeout"] };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

impl Request for Fold {
    type Report = Written;

    fn run(self, workspace: &Workspace) -> Result<Written> {
        let store = workspace.family(Purpose::Use)?;
        Ok(Written::of(workspace, &store, store.fold()?, Vec::new()))
    }
}
