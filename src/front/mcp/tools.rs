//! Turns the call of a tool into a request, and its report into the tool's result.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::reply;
use crate::base::advice::{Call, CallStyle};
use crate::base::error::{Error, ErrorKind};
use crate::base::json::ErrorReport;
use crate::base::text::printable;
use crate::command::change::Apply;
use crate::command::check::CheckArgs;
use crate::command::digest::DigestArgs;
use crate::command::show::ShowArgs;
use crate::command::status::StatusArgs;
use crate::command::wait::WaitArgs;
use crate::command::{Report, Request, Workspace, batch, input};
use crate::family::op::Op;
use crate::family::op::arguments::{Assignment, Closing, Outcome};
use crate::render::{Render, Terminal};

use rmcp::model::{CallToolResult, ContentBlock, JsonObject};

/// Many clients give up on a call after a minute.
const USUAL_TIMEOUT: Duration = Duration::from_secs(50);

/// A call's arguments, less its thread. An argument that a tool does not take is refused, since it may have been
/// meant to choose another family.
#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "lowercase", deny_unknown_fields)]
enum ToolRequest {
    Spawn {
        id: String,
        brief: String,
        parent: Option<String>,
    },
    Close {
        id: String,
        result: String,
        failed: Option<bool>,
        attempt: Option<u32>,
    },
    Check {
        part: Option<usize>,
    },
    Status {
        part: Option<usize>,
    },
    Digest {},
    Show {
        id: String,
        result: Option<bool>,
        handover: Option<bool>,
        part: Option<usize>,
    },
    Wait {
        timeout: Option<Timeout>,
        every: Option<bool>,
        since: Option<String>,
        stale_after: Option<Timeout>,
    },
    Batch {
        commands: String,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Timeout {
    Seconds(f64),
    Words(String),
}

/// A client has tools and no shell.
pub const CALL_STYLE: CallStyle = CallStyle {
    family: None,
    folder: std::path::PathBuf::new(),
    spell: |call: &Call, _| match call.command.as_str() {
        "spawn" | "close" | "show" if !call.arguments.contains("--") && call.text.is_none() => match &call.id
        {
            Some(id) => format!("the `{}` tool with id `{id}`", call.command),
            None => format!("the `{}` tool", call.command),
        },
        "show" if matches!(call.arguments.as_str(), "--result" | "--handover") => {
            format!(
                "the `show` tool with id `{}` and `{}`",
                call.id.as_deref().unwrap_or("ID"),
                &call.arguments[2..]
            )
        }
        "check" | "status" | "wait" | "digest" => match call.arguments.strip_prefix("--thread ") {
            Some(thread) => format!("the `{}` tool with thread `{thread}`", call.command),
            None => format!("the `{}` tool", call.command),
        },
        "list" | "ps" => "the list of this server's resources".to_owned(),
        command if batch::command_names().any(|name| name == command) => {
            format!("the `batch` tool with `{}`", call.line())
        }
        command => format!("the `{command}` command, which is for your user to run"),
    },
};

/// `argument`, unless it only stands for nothing. A model with no value to give may send an empty text or a word such
/// as `null`.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| {
        !["", "null", "undefined", "none"].iter().any(|nothing| text.trim().eq_ignore_ascii_case(nothing))
    })
}

/// The same workspace, with `thread`'s family in place of the one that the server was started for.
pub fn in_thread(workspace: &Workspace, thread: Option<String>) -> Workspace {
    let mut workspace = workspace.clone();
    if let Some(thread) = given(thread) {
        workspace.settings.file = None;
        workspace.settings.thread = Some(thread);
    }
    workspace
}

/// What one call of a tool runs with.
pub struct Caller {
    pub workspace: Workspace,
    pub with_json: bool,
    pub is_cancelled: Arc<AtomicBool>,
}

impl Caller {
    pub fn call(mut self, name: &str, arguments: JsonObject) -> CallToolResult {
        self.run(name, arguments).unwrap_or_else(|error| {
            let text = reply::clipped(printable(&error.to_string()).into_owned());
            let mut result = CallToolResult::error(vec![ContentBlock::text(text)]);
            result.structured_content = self.with_json.then(|| json!(ErrorReport::from(&error)));
            result
        })
    }

    fn run(&mut self, name: &str, mut arguments: JsonObject) -> Result<CallToolResult, Error> {
        let misused = |cause: serde_json::Error| {
            Error::new(ErrorKind::Usage, format!("the arguments of `{name}` cannot be read: {cause}"))
                .hint("call it again as its schema says")
        };
        let thread =
            serde_json::from_value(arguments.remove("thread").unwrap_or(Value::Null)).map_err(misused)?;
        self.workspace = in_thread(&self.workspace, thread);
        match serde_json::from_value(json!({"name": name, "arguments": arguments})).map_err(misused)? {
            ToolRequest::Spawn { id, brief, parent } => {
                let mut assignment = Assignment::new(id.as_str().into(), brief.parse()?);
                assignment.parent = given(parent).as_deref().map(Into::into);
                self.answer(Apply(Op::Spawn(assignment)), None)
            }
            ToolRequest::Close { id, result, failed, attempt } => {
                let outcome = if failed == Some(true) { Outcome::Failed } else { Outcome::Accepted };
                let mut closing = Closing::new(outcome, result.parse()?);
                closing.fence.attempt = attempt;
                self.answer(Apply(Op::Close(id.as_str().into(), closing)), None)
            }
            ToolRequest::Check { part } => self.answer(CheckArgs::default(), part.or(Some(1))),
            ToolRequest::Status { part } => self.answer(StatusArgs::default(), part.or(Some(1))),
            ToolRequest::Digest {} => self.answer(DigestArgs, None),
            ToolRequest::Show { id, result, handover, part } => {
                let handover = handover == Some(true);
                let result = result == Some(true) && !handover;
                self.answer(ShowArgs { id: id.as_str().into(), result, handover }, part.or(Some(1)))
            }
            ToolRequest::Wait { timeout, every, since, stale_after } => {
                let wait = WaitArgs {
                    ids: Vec::new(),
                    every: every == Some(true),
                    timeout: timeout.map_or(Ok(USUAL_TIMEOUT), duration)?,
                    results: true,
                    since: given(since).map(|cursor| cursor.parse()).transpose()?,
                    stale_after: stale_after.map(duration).transpose()?,
                    is_cancelled: Arc::clone(&self.is_cancelled),
                };
                self.answer(wait, None)
            }
            ToolRequest::Batch { commands } => self.answer(
                batch::parse(&commands).map_err(|error| self.workspace.with_call_style(error))?,
                None,
            ),
        }
    }

    /// Runs `request`, and replies with its text and its warnings. An open family or a timeout is an answer, not an
    /// error.
    ///
    /// A long reply is split if `part` says which piece is wanted, and is clipped otherwise.
    fn answer<R: Request<Report: Report + Render>>(
        &self,
        request: R,
        part: Option<usize>,
    ) -> Result<CallToolResult, Error> {
        let report = self.workspace.run(request)?;
        let text = anstream::adapter::strip_str(&report.render(Terminal::default()).output).to_string();
        let warnings =
            report.warnings().iter().map(|warning| format!("warning: {}\n", printable(&warning.to_string())));
        let warnings: String = warnings.collect();
        let text = match part {
            Some(number) => reply::part(&text, &warnings, number)?,
            None => reply::clipped(text + &warnings),
        };
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = self.with_json.then(|| serde_json::to_value(&report).ok()).flatten();
        Ok(result)
    }
}

fn duration(timeout: Timeout) -> Result<Duration, Error> {
    let duration = match timeout {
        Timeout::Seconds(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Timeout::Words(words) => input::duration(&words).ok(),
    };
    duration.ok_or_else(|| {
        Error::new(ErrorKind::Usage, "a time is not a duration").hint("write it like 90s or 10m")
    })
}
