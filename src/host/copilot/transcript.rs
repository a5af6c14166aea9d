//! Copilot CLI's transcripts. The root and all of its descendants share one, in which a child's lines have its id.
//!
//! A call's result does not repeat its tool, so each call about children is remembered until it returns.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::payload::{launched_id, name_alias, read_status};
use super::{Copilot, own_folder};
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector};
use crate::family::receipt::Tokens;
use crate::host::setup::InstallSite;
use crate::host::transcript::json::{Arguments, Json, files_in_patch};
use crate::host::transcript::search::{Session, SessionSearch, name_of};
use crate::host::transcript::spawn::{SpawnCall, call_alias};
use crate::host::transcript::{
    CallOutcome, Dialect, ToolWork, TranscriptEntry, TranscriptLine, Transcripts, TurnEnding, find_beginning,
};

const SHELLS: &[&str] = &["bash", "powershell"];
const EDITORS: &[&str] = &["create", "edit"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Raw<'a> {
    r#type: Json<'a>,
    id: Json<'a>,
    timestamp: Json<'a>,
    agent_id: Json<'a>,
    data: Data<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Data<'a> {
    context: Json<'a>,
    content: Json<'a>,
    tool_requests: Json<'a>,
    tool_call_id: Json<'a>,
    tool_name: Json<'a>,
    arguments: Json<'a>,
    success: Json<'a>,
    shell_execution: Json<'a>,
    file_edits: Json<'a>,
    usage: Json<'a>,
    parent_tool_call_id: Json<'a>,
    result: Json<'a>,
    tool_telemetry: Json<'a>,
    agent_type: Json<'a>,
    agent_name: Json<'a>,
    agent_description: Json<'a>,
    agent_display_name: Json<'a>,
    execution_mode: Json<'a>,
    cancelled: Json<'a>,
    error: Json<'a>,
    kind: Json<'a>,
    total_tokens: Json<'a>,
    duration_ms: Json<'a>,
    total_tool_calls: Json<'a>,
    model: Json<'a>,
}

/// The fields of the small objects within a line's data.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inner {
    cwd: Option<String>,
    path: Option<String>,
    content: Option<String>,
    message: Option<String>,
    exit_code: Option<i64>,
    agent_id: Option<String>,
    status: Option<String>,
    model: Option<String>,
    input_tokens: u64,
    output_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

/// Reads one transcript, and remembers what later lines need of earlier ones.
#[derive(Default, Serialize, Deserialize)]
struct CopilotDialect {
    /// The calls about children that have not returned, by their ids.
    pending: HashMap<String, CopilotPendingCall>,
}

#[derive(Serialize, Deserialize)]
enum CopilotPendingCall {
    Task {
        is_background: bool,
    },
    /// With the child whose result is asked for.
    Read(String),
}

impl Dialect for CopilotDialect {
    fn read(&mut self, line: &str) -> Option<TranscriptLine> {
        let Raw { r#type, id: line_id, timestamp, agent_id, data } = Json(line).parse()?;
        // 1.0.10 gives children no ids, and marks their lines with the call that started them.
        let mut owner = agent_id.text().or_else(|| data.parent_tool_call_id.text());
        let id = data.tool_call_id.word().to_owned();
        let mut entries = Vec::new();
        match r#type.word() {
            "" => return None,
            "user.message" => entries.extend(
                data.content
                    .text()
                    .filter(|text| !text.starts_with("<system_notification>"))
                    .map(TranscriptEntry::Prompt),
            ),
            "assistant.message" => {
                entries.extend(data.content.text().map(TranscriptEntry::Words));
                if data.tool_requests.0 == "[]" {
                    entries.push(TranscriptEntry::Ending(TurnEnding::Answered(None)));
                }
            }
            "session.usage_record" => entries.extend(data.usage.parse().map(|usage: Inner| {
                let tokens = Tokens {
                    input: usage.input_tokens,
                    output: usage.output_tokens,
                    cache_read: usage.cache_read_tokens,
                    cache_write: usage.cache_write_tokens,
                };
                TranscriptEntry::Usage {
                    reply: line_id.text(),
                    tokens: tokens.less_cache(),
                    model: usage.model,
                }
            })),
            "tool.execution_start" => entries = self.call(id, &data),
            "tool.execution_complete" => entries = self.result(id, &data),
            "system.notification" => {
                let details =
                    data.kind.parse::<Inner>().filter(|details| details.status.as_deref() == Some("failed"));
                let failed = |child: String| {
                    TranscriptEntry::ChildUpdate(ChildActivity::of(&child, Activity::Failed(String::new())))
                };
                entries.extend(details.and_then(|details| details.agent_id).map(failed));
            }
            kind if kind.starts_with("subagent.") => {
                // The host tells this to the child's parent, who is known only by the call that it names.
                owner = None;
                entries = of_child(kind, &agent_id.text().unwrap_or_else(|| id.clone()), id, &data);
            }
            _ => {}
        }
        Some(TranscriptLine {
            at: timestamp.time(),
            owner,
            folder: data.context.parse::<Inner>().and_then(|context| context.cwd),
            entries,
        })
    }
}

impl CopilotDialect {
    /// The entries for the start of the tool call `id`.
    fn call(&mut self, id: String, data: &Data<'_>) -> Vec<TranscriptEntry> {
        let tool = data.tool_name.word();
        let mut entries = Vec::new();
        let input = || data.arguments.parse::<Value>().unwrap_or_default();
        if tool == "task" {
            let input = input();
            let text = |name: &str| input[name].as_str().map(str::to_owned);
            let mut spawn =
                SpawnCall::new(&id, text("agent_type"), text("description"), input["prompt"].as_str());
            spawn.child.outlives_parent = input["mode"] == "background";
            self.pending
                .insert(id.clone(), CopilotPendingCall::Task { is_background: spawn.child.outlives_parent });
            entries.push(TranscriptEntry::Spawn(spawn));
        } else if tool == "read_agent" {
            self.pending.extend(
                input()["agent_id"]
                    .as_str()
                    .map(|child| (id.clone(), CopilotPendingCall::Read(child.to_owned()))),
            );
        }
        let work = match data.arguments.text() {
            Some(patch) if tool == "apply_patch" => ToolWork::Edit(files_in_patch(&patch)),
            _ => data.arguments.parse::<Arguments<'_>>().unwrap_or_default().work(tool, SHELLS, EDITORS),
        };
        entries.push(TranscriptEntry::Call { id, tool: tool.to_owned(), work });
        entries
    }

    /// The entries for the end of the tool call `id`.
    fn result(&mut self, id: String, data: &Data<'_>) -> Vec<TranscriptEntry> {
        let mut entries = Vec::from_iter(self.pending.remove(&id).and_then(|call| call.returned(&id, data)));
        if let Some(edits) = data.file_edits.parse::<Vec<Inner>>() {
            let work = ToolWork::Edit(edits.into_iter().filter_map(|edit| edit.path).collect());
            entries.push(TranscriptEntry::Call { id: id.clone(), tool: "edit".to_owned(), work });
        }
        // A command that fails is a success of its tool's. Older versions have its exit code only among their metrics.
        let in_metrics = || data.tool_telemetry.parse::<Value>()?["metrics"]["exit_code"].as_i64();
        let code =
            data.shell_execution.parse::<Inner>().and_then(|shell| shell.exit_code).or_else(in_metrics);
        let outcome = if data.success.is_true() {
            CallOutcome::of_run(code.is_some_and(|code| code != 0))
        } else {
            CallOutcome::of_error(data.error.0)
        };
        entries.push(TranscriptEntry::Result { id, outcome });
        entries
    }
}

impl CopilotPendingCall {
    /// What the result of this call, whose id is `call`, says of its child.
    fn returned(self, call: &str, data: &Data<'_>) -> Option<TranscriptEntry> {
        let text = data.result.parse::<Inner>().and_then(|result| result.content).unwrap_or_default();
        let update_about = |name: String, activity: Activity| {
            Some(TranscriptEntry::ChildUpdate(ChildActivity::new(ChildSelector::Alias(name), activity)))
        };
        match self {
            Self::Read(child) => update_about(child, read_status(&text)?),
            Self::Task { .. } if !data.success.is_true() => {
                let why = data.error.parse::<Inner>().and_then(|error| error.message).or(data.error.text());
                Some(TranscriptEntry::SpawnError {
                    call: call.to_owned(),
                    activity: Activity::Failed(why.unwrap_or(text)),
                })
            }
            Self::Task { is_background } => match launched_id(&text, is_background) {
                Some(child) => {
                    Some(TranscriptEntry::Started { call: call.to_owned(), child: ChildInfo::of(child) })
                }
                None if is_background => None,
                None => update_about(call_alias(call), Activity::Delivered(Some(text))),
            },
        }
    }
}

/// What an event of `kind` says of `child`, which `call` has started. One that fails at once has no other event.
fn of_child(kind: &str, child: &str, call: String, data: &Data<'_>) -> Vec<TranscriptEntry> {
    let activity = match kind {
        "subagent.started" => Activity::Unchanged,
        "subagent.completed" if data.cancelled.is_true() => {
            Activity::Cancelled("the host stopped it".to_owned())
        }
        "subagent.completed" => Activity::Ended(None),
        "subagent.failed" => Activity::Failed(data.error.text().unwrap_or_default()),
        _ => return Vec::new(),
    };
    let usage = Usage {
        tokens: data.total_tokens.parse(),
        duration_ms: data.duration_ms.parse(),
        tool_calls: data.total_tool_calls.parse(),
        model: data.model.text(),
    };
    let child_info = ChildInfo {
        kind: data.agent_type.text().or(data.agent_name.text()),
        // In older versions this describes the type of agent, so the call's description comes first.
        brief: data.agent_description.text(),
        aliases: Vec::from_iter(data.agent_display_name.text().as_deref().map(name_alias)),
        outlives_parent: data.execution_mode.word() == "background",
        ..ChildInfo::of(child)
    };
    vec![
        TranscriptEntry::Started { call, child: child_info },
        TranscriptEntry::ChildUpdate(ChildActivity { usage, ..ChildActivity::of(child, activity) }),
    ]
}

impl Transcripts for Copilot {
    fn dialect(&self, _: &[PathBuf]) -> Box<dyn Dialect> {
        Box::new(CopilotDialect::default())
    }

    fn resume_command(&self) -> &'static str {
        "copilot --resume"
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn find_sessions(&self, site: &InstallSite, search: &mut SessionSearch) {
        let Ok(home) = own_folder(site) else { return };
        for folder in search.list_host_folder(&home.join("session-state")) {
            let root = folder.join("events.jsonl");
            if root.exists() {
                let mut session =
                    Session { id: name_of(&folder).to_owned(), roots: vec![root], ..Session::default() };
                find_beginning(self, &mut session);
                search.sessions.push(session);
            }
        }
    }
}
