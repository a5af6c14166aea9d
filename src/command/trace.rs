//! `trace`: one call of the `subagent-trace` script, answered as the script would.

use clap::Args;
use serde::Serialize;
use serde_json::{Value, json};

use super::invocation::{Command, CommandUsage, Invocation, Response};
use super::workspace::Purpose;
use super::{Exit, Report, Request, Workspace};
use crate::base::error::Result;
use crate::host::trace::{Emit, TraceError, TraceFlags, TraceListing, TraceResult, TraceRun, find_keyword};
use crate::render::Output;
use crate::store::Store;

/// Stand in for the subagent-trace script
#[derive(Debug, Args)]
pub struct TraceArgs {
    /// emit, list, tree or match, and the script's own flags
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    pub words: Vec<String>,
}

impl Command for TraceArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "trace tree --run-id R-1",
        honours: &["file", "thread", "dry_run", "lock_timeout", "max_lines"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        // The script's replies are JSON already, with or without --json, and it indents them.
        let report = cli.workspace.run(self)?;
        Ok(Response::of(Output::text(format!("{:#}\n", report.reply)), &report))
    }
}

/// The script's reply. A failure is a reply too, since the script's callers read its code from the JSON.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct TraceReport {
    pub reply: Value,
    #[serde(skip)]
    exit: Exit,
}

impl Report for TraceReport {
    fn exit(&self) -> Exit {
        self.exit
    }
}

impl Request for TraceArgs {
    type Report = TraceReport;

    fn run(self, workspace: &Workspace) -> Result<TraceReport> {
        Ok(match self.answer(workspace) {
            Ok(reply) => TraceReport { reply, exit: Exit::Done },
            Err(TraceError { code, message }) => TraceReport {
                reply: json!({"ok": false, "error": code, "message": message}),
                exit: Exit::CannotTell,
            },
        })
    }
}

impl TraceArgs {
    fn answer(&self, workspace: &Workspace) -> TraceResult<Value> {
        let (command, words) = self.words.split_first().map_or(("", &[][..]), |(first, rest)| (first, rest));
        let flags = TraceFlags::parse(words);
        match command {
            "emit" => {
                let emit = Emit::new(&flags)?;
                emit.record(&family(workspace, &flags, &emit.run)?)
            }
            "list" | "tree" => {
                let run = TraceRun::find(&flags, "no_run")?;
                let listing = TraceListing::load(&run, &family(workspace, &flags, &run)?, flags.get("lang"))?;
                Ok(if command == "list" { listing.list() } else { listing.tree() })
            }
            "match" => Ok(find_keyword(&words.join(" "))),
            _ => Err(TraceError::new("unknown_command", "the commands are emit, list, tree and match")),
        }
    }
}

/// The run's family. The command line passes on every word after `trace`'s own command, so famfile's flags
/// among them are applied here.
fn family(workspace: &Workspace, flags: &TraceFlags<'_>, run: &TraceRun) -> Result<Store> {
    let mut workspace = workspace.clone();
    if let Some(file) = flags.get("file") {
        workspace.settings.file = Some(file.into());
    }
    if let Some(thread) = flags.get("thread") {
        workspace.settings.thread = Some(thread.to_owned());
    }
    workspace.settings.dry_run |= flags.is_set("dry-run");
    workspace.family(Purpose::Run(&run.thread()))
}
