//! `path`: which family file is in use.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::{Report, Request, Workspace};
use crate::base::error::Result;
use crate::base::json;
use crate::render::{Output, Render, Terminal};

/// The path of the family file in use
#[derive(Debug, Args)]
pub struct PathArgs;

impl Command for PathArgs {
    const USAGE: CommandUsage = CommandUsage::reading("path --thread thread-7f");

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        cli.respond(self)
    }
}

#[derive(Debug, Serialize)]
pub struct PathReport {
    #[serde(serialize_with = "json::path")]
    pub path: PathBuf,
    pub exists: bool,
}

impl Request for PathArgs {
    type Report = PathReport;

    fn run(self, workspace: &Workspace) -> Result<PathReport> {
        let path = workspace.family(Purpose::Use)?.path().to_owned();
        Ok(PathReport { exists: path.exists(), path })
    }
}

impl Report for PathReport {}

impl Render for PathReport {
    fn render(&self, _: Terminal) -> Output {
        Output::text(format!("{}\n", self.path.display()))
    }
}
