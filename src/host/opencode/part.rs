//! The parts of an OpenCode message: its texts and its tool calls.
//!
//! The plugin passes parts on and the database stores them, each in the form of version 1 or of version 2. This module reads
//! both forms, so that hooks and `import` understand a call in the same way.

use std::path::Path;

use serde::Deserialize;

use super::result::{WrappedResult, delivery, failure, split_child_id};
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildInfo};
use crate::family::receipt::Tokens;
use crate::host::transcript::json::{Arguments, Json, files_in_patch};
use crate::host::transcript::{CallOutcome, ToolWork};
use crate::markdown::read::timestamp::Timestamp;
use crate::store::fs;

/// The tool that starts a child, in version 1 and in version 2.
const SPAWNING_TOOLS: [&str; 2] = ["task", "subagent"];
const SHELLS: &[&str] = &["bash", "shell"];
const EDITORS: &[&str] = &["write", "edit", "multiedit"];

/// One part of a message. A field that is only in one version says which.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct MessagePart<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub text: Json<'a>,
    /// Version 1: whether OpenCode wrote this text, and not the user.
    pub synthetic: Json<'a>,
    /// Version 1: the tool and the id of its call.
    tool: Json<'a>,
    #[serde(rename = "callID")]
    call_id: Json<'a>,
    /// Version 2: the tool, the id of its call, and the call's times.
    name: Json<'a>,
    id: Json<'a>,
    time: Times<'a>,
    state: CallState<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct CallState<'a> {
    status: Json<'a>,
    input: Json<'a>,
    metadata: Json<'a>,
    error: Json<'a>,
    /// Version 1: the output, and the call's times.
    output: Json<'a>,
    time: Times<'a>,
    /// Version 2: the output, as a list of text parts.
    content: Json<'a>,
}

/// The start and end of a message or a call, in milliseconds since 1970.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Times<'a> {
    #[serde(alias = "start")]
    created: Json<'a>,
    #[serde(alias = "end")]
    completed: Json<'a>,
}

impl Times<'_> {
    pub fn began(&self) -> Option<Timestamp> {
        Timestamp::from_millis(self.created.parse()?)
    }

    pub fn ended(&self) -> Option<Timestamp> {
        Timestamp::from_millis(self.completed.parse()?)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct CallMetadata<'a> {
    /// The child that the call started.
    #[serde(alias = "sessionID")]
    session_id: Json<'a>,
    parent_session_id: Json<'a>,
    /// Version 1 sets `background` for a child that the call does not wait for. Version 2 leaves `status` as `running`.
    background: Json<'a>,
    status: Json<'a>,
    model: Json<'a>,
    /// The file that has the whole of an output that was cut short.
    output_path: Json<'a>,
    exit: Json<'a>,
}

/// The arguments of the spawning tool, and the one argument of the patch tool.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct CallInput<'a> {
    pub description: Json<'a>,
    pub prompt: Json<'a>,
    #[serde(alias = "subagent_type")]
    pub agent: Json<'a>,
    #[serde(rename = "task_id", alias = "sessionID")]
    resumed: Json<'a>,
    #[serde(rename = "patchText")]
    patch: Json<'a>,
}

impl CallInput<'_> {
    /// The earlier child that the call asks to continue.
    pub fn resumed_child(&self) -> Option<String> {
        self.resumed.text().filter(|id| !id.is_empty())
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CallStatus {
    Running,
    Completed,
    Failed(String),
}

/// A tool call whose arguments are complete.
pub struct ToolCallPart<'a> {
    pub id: Option<String>,
    pub tool: &'a str,
    pub status: CallStatus,
    pub input: CallInput<'a>,
    pub began: Option<Timestamp>,
    pub ended: Option<Timestamp>,
    metadata: CallMetadata<'a>,
    state: &'a CallState<'a>,
}

impl MessagePart<'_> {
    /// Whether this is a call whose arguments the model is still writing. Such a call has not run.
    pub fn is_incomplete_call(&self) -> bool {
        matches!(self.state.status.word(), "pending" | "streaming")
    }

    /// The call in this part. `None` if it is no call, is incomplete, or has a status that famfile does not know.
    pub fn tool_call(&self) -> Option<ToolCallPart<'_>> {
        let state = &self.state;
        let status = match state.status.word() {
            "running" => CallStatus::Running,
            "completed" => CallStatus::Completed,
            "error" => CallStatus::Failed(error_message(state.error).unwrap_or_default()),
            _ => return None,
        };
        let is_version_1 = self.tool.exists();
        let times = if is_version_1 { &state.time } else { &self.time };
        Some(ToolCallPart {
            id: if is_version_1 { self.call_id.text() } else { self.id.text() },
            tool: if is_version_1 { self.tool.word() } else { self.name.word() },
            status,
            input: state.input.parse().unwrap_or_default(),
            began: times.began(),
            ended: times.ended(),
            metadata: state.metadata.parse().unwrap_or_default(),
            state,
        })
    }
}

impl ToolCallPart<'_> {
    pub fn work(&self) -> ToolWork {
        if let Some(patch) = self.input.patch.text() {
            return ToolWork::Edit(files_in_patch(&patch));
        }
        let arguments: Arguments<'_> = self.state.input.parse().unwrap_or_default();
        arguments.work(self.tool, SHELLS, EDITORS)
    }

    /// How the call ended. `None` while it runs.
    pub fn outcome(&self) -> Option<CallOutcome> {
        match &self.status {
            CallStatus::Running => None,
            // The shell tool succeeds even if its command fails.
            CallStatus::Completed => {
                let exit_code = self.metadata.exit.parse::<i64>().unwrap_or(0);
                Some(CallOutcome::of_run(exit_code != 0))
            }
            CallStatus::Failed(error) => Some(CallOutcome::of_error(error)),
        }
    }

    pub fn is_spawn(&self) -> bool {
        SPAWNING_TOOLS.contains(&self.tool)
    }

    /// Whether the call names another session than `session` as its own. A fork copies its source's calls that way.
    pub fn is_copied_into(&self, session: &str) -> bool {
        self.metadata.parent_session_id.text().is_some_and(|owner| owner != session)
    }

    /// Whether the call returns without waiting for its child.
    pub fn is_background(&self) -> bool {
        let has_left_child_running =
            self.status == CallStatus::Completed && self.metadata.status.word() == "running";
        self.metadata.background.is_true() || has_left_child_running
    }

    /// The child that this spawn has started, if OpenCode names it. Version 1 can omit the metadata.
    pub fn child(&self) -> Option<ChildInfo> {
        let id = self.metadata.session_id.text().or_else(|| match &self.status {
            CallStatus::Running => None,
            CallStatus::Completed => Some(WrappedResult::parse(&self.output()?)?.child.to_owned()),
            CallStatus::Failed(error) => Some(split_child_id(error)?.1.to_owned()),
        })?;
        Some(ChildInfo {
            kind: self.input.agent.text(),
            brief: self.input.description.text(),
            outlives_parent: self.is_background(),
            ..ChildInfo::of(&id)
        })
    }

    /// What this spawn's present status says of its child.
    pub fn activity(&self) -> Activity {
        match &self.status {
            CallStatus::Running => Activity::Started,
            CallStatus::Completed if self.is_background() => Activity::Unchanged,
            CallStatus::Completed => match self.output() {
                Some(output) => delivery(WrappedResult::parse(&output).map_or(&output, |result| result.text)),
                None => Activity::Delivered(None),
            },
            CallStatus::Failed(error) => failure(error),
        }
    }

    /// The child's model and running time, as far as this spawn gives them.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage { model: model_id(self.metadata.model), ..Usage::default() };
        if !self.is_background()
            && let Some((began, ended)) = self.began.zip(self.ended)
        {
            usage.duration_ms = began.age(ended).as_millis().try_into().ok();
        }
        usage
    }

    /// The call's whole output. OpenCode cuts a long one short, and saves all of it in a file for some days.
    fn output(&self) -> Option<String> {
        let saved = self.metadata.output_path.text().and_then(|path| fs::read_text(Path::new(&path)).ok());
        let in_content = || {
            let parts: Vec<MessagePart<'_>> = self.state.content.parse()?;
            parts.first()?.text.text()
        };
        saved.filter(|text| !text.is_empty()).or_else(|| self.state.output.text()).or_else(in_content)
    }
}

/// The message of an error, which is a text, `{message}` or `{name, data: {message}}`.
pub fn error_message(error: Json<'_>) -> Option<String> {
    #[derive(Default, Deserialize)]
    #[serde(default, bound(deserialize = "'de: 'a"))]
    struct Fields<'a> {
        message: Json<'a>,
        data: Json<'a>,
        name: Json<'a>,
    }
    error.text().or_else(|| {
        let fields: Fields<'_> = error.parse()?;
        let in_data = || fields.data.parse::<Fields<'_>>()?.message.text();
        fields.message.text().or_else(in_data).or_else(|| fields.name.text())
    })
}

/// The name in a reference to a model, which is `{modelID}` in version 1 and `{id}` in version 2.
pub fn model_id(model: Json<'_>) -> Option<String> {
    #[derive(Deserialize)]
    struct Model {
        #[serde(alias = "modelID")]
        id: String,
    }
    Some(model.parse::<Model>()?.id)
}

/// The `tokens` of a message or a session. Reasoning counts as output.
pub fn token_counts(tokens: Json<'_>) -> Option<Tokens> {
    let tokens: serde_json::Value = tokens.parse()?;
    let count = |pointer: &str| tokens.pointer(pointer).and_then(serde_json::Value::as_u64).unwrap_or(0);
    Some(Tokens {
        input: count("/input"),
        output: count("/output").saturating_add(count("/reasoning")),
        cache_read: count("/cache/read"),
        cache_write: count("/cache/write"),
    })
}
