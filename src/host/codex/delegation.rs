//! What a Codex parent's raw calls, and the messages that it gets, say of its children.
//!
//! A call's output does not repeat its tool or its target, so each call about children is remembered until it returns.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector};
use crate::host::report::stopped_by_its_parent;
use crate::host::transcript::TranscriptEntry;
use crate::host::transcript::json::Json;
use crate::host::transcript::spawn::SpawnCall;

/// A call about children that has not returned.
#[derive(Serialize, Deserialize)]
pub enum CodexPendingCall {
    Spawn,
    Wait,
    /// With the child that is to be stopped. Closing a child ends its descendants too, and interrupting it does not.
    Close(String),
    Interrupt(String),
}

/// The task in the input of `spawn_agent`.
pub fn message(input: &Value) -> Option<String> {
    input["message"].as_str().or(input["items"][0]["text"].as_str()).map(str::to_owned)
}

/// Reads the call `id` of `tool`. If it is about children, this gives what to remember until it returns, and the spawn
/// if it starts one.
pub fn call(id: &str, tool: &str, arguments: Json<'_>) -> Option<(CodexPendingCall, Option<SpawnCall>)> {
    let input = || Json(&arguments.text().unwrap_or_default()).parse::<Value>().unwrap_or_default();
    let target = || {
        let input = input();
        input["target"].as_str().or(input["id"].as_str()).map(str::to_owned)
    };
    let pending = match tool {
        "spawn_agent" => {
            let input = input();
            let text = |name: &str| input[name].as_str().map(str::to_owned);
            let mut spawn =
                SpawnCall::new(id, text("agent_type"), text("task_name"), message(&input).as_deref());
            spawn.child.task_name = text("task_name");
            return Some((CodexPendingCall::Spawn, Some(spawn)));
        }
        "wait" | "wait_agent" => CodexPendingCall::Wait,
        "close_agent" => CodexPendingCall::Close(target()?),
        "interrupt_agent" => CodexPendingCall::Interrupt(target()?),
        _ => return None,
    };
    Some((pending, None))
}

/// What the `output` of the call `id` says. A tool answers with JSON in a string, or with words if it has failed.
pub fn result(id: &str, pending: &CodexPendingCall, output: Json<'_>) -> Vec<TranscriptEntry> {
    let words = output.text().unwrap_or_default();
    let output = Json(&words).parse::<Value>().unwrap_or_default();
    match pending {
        CodexPendingCall::Spawn if output.is_null() => {
            vec![TranscriptEntry::SpawnError { call: id.to_owned(), activity: Activity::Failed(words) }]
        }
        CodexPendingCall::Spawn => {
            // v1 names the child by its id, and v2 by its path.
            let child = output["agent_id"].as_str().or(output["task_name"].as_str());
            Vec::from_iter(child.map(|child| started(id, child, None)))
        }
        CodexPendingCall::Wait => {
            let statuses = output["status"].as_object().into_iter().flatten();
            statuses.filter_map(|(child, status)| Some(update_about(child, ending(status)?))).collect()
        }
        CodexPendingCall::Close(child) | CodexPendingCall::Interrupt(child) => {
            let Some(status) = output.get("previous_status").or(output.get("status")) else {
                return Vec::new();
            };
            let own = update_about(child, ending(status).unwrap_or_else(stopped_by_its_parent));
            let below = matches!(pending, CodexPendingCall::Close(_)).then(|| stopped_below(child));
            [own].into_iter().chain(below).collect()
        }
    }
}

/// That the call `id` has started `child`, which in v2 has a `path`.
pub fn started(id: &str, child: &str, path: Option<String>) -> TranscriptEntry {
    TranscriptEntry::Started {
        call: id.to_owned(),
        child: ChildInfo { aliases: Vec::from_iter(path), ..ChildInfo::of(child) },
    }
}

/// News of the child that has `name` as its id or its path.
pub fn update_about(name: &str, activity: Activity) -> TranscriptEntry {
    TranscriptEntry::ChildUpdate(ChildActivity::new(ChildSelector::Alias(name.to_owned()), activity))
}

/// The entry that the descendants of `child` were stopped with it.
pub fn stopped_below(child: &str) -> TranscriptEntry {
    TranscriptEntry::ChildUpdate(ChildActivity::new(
        ChildSelector::Below(child.to_owned()),
        Activity::Cancelled("stopped with its parent".to_owned()),
    ))
}

/// The ending in a v1 notification, if `text` is one.
pub fn notification(text: &str) -> Option<TranscriptEntry> {
    let json =
        text.trim().strip_prefix("<subagent_notification>")?.strip_suffix("</subagent_notification>")?;
    let details = Json(json).parse::<Value>()?;
    Some(update_about(
        details["agent_path"].as_str().or(details["agent_id"].as_str())?,
        ending(&details["status"])?,
    ))
}

/// What a child's status says, if it has ended by itself.
pub fn ending(status: &Value) -> Option<Activity> {
    if let Some(answer) = status.get("completed") {
        return Some(Activity::Delivered(answer.as_str().map(str::to_owned)));
    }
    Some(Activity::Failed(status.get("errored")?.as_str().unwrap_or_default().to_owned()))
}
