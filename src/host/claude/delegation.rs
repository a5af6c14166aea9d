//! What a line of a Claude Code parent's transcript says of its children: the calls that start them, and what comes
//! back.
//!
//! A result comes in two forms: the host's own JSON record, and the words that the model read. The record is used
//! where there is one.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::event::{results_reached, run_alias, teammate_alias, text, workflow};
use super::tools::{brief_of_skill, remote_task, returned, usage_in};
use crate::family::note::TEAMMATE;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::notification::Notification;
use crate::host::report::{interrupted_by_the_user, stopped_by_its_parent};
use crate::host::transcript::TranscriptEntry;
use crate::host::transcript::json::Json;
use crate::host::transcript::spawn::{SpawnCall, call_alias};

pub const TEAMMATE_MESSAGE: &str = "<teammate-message";

/// The host's record of a tool's result concerns a child only if it has one of these keys or values.
const SIGNS_IN_A_RESULT: [&str; 6] = [
    "\"agentId\"",
    "\"runId\"",
    "\"remote_launched\"",
    "\"teammate_spawned\"",
    "\"resumedAgentId\"",
    "\"task_id\"",
];

/// A call that may have started a child, and has not returned.
#[derive(Serialize, Deserialize)]
pub enum ClaudePendingCall {
    Agent {
        is_background: bool,
        has_started: bool,
    },
    /// A skill starts a child only if it is forked, which its result tells.
    Skill {
        brief: Option<String>,
    },
}

/// Reads the call `id` of `tool`. It gives what to remember until the call returns, and the spawn if the call is sure
/// to start a child.
pub fn call(id: &str, tool: &str, input: &Value) -> (ClaudePendingCall, Option<SpawnCall>) {
    if tool == "Skill" {
        return (ClaudePendingCall::Skill { brief: brief_of_skill(input) }, None);
    }
    let is_background = input["run_in_background"] == true;
    let mut spawn = SpawnCall::new(
        id,
        text(&input["subagent_type"]),
        text(&input["description"]),
        input["prompt"].as_str(),
    );
    spawn.child.outlives_parent = is_background;
    if let Some(resumed) = text(&input["resume"]).filter(|resumed| !resumed.is_empty()) {
        spawn.child.id = resumed;
    }
    (ClaudePendingCall::Agent { is_background, has_started: false }, Some(spawn))
}

impl ClaudePendingCall {
    /// The child that the first line of progress of this call names. `data` is that line's.
    pub fn progressed(&mut self, call: &str, data: Json<'_>) -> Option<TranscriptEntry> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Progress {
            agent_id: String,
        }
        let Self::Agent { has_started: has_started @ false, .. } = self else { return None };
        let child = ChildInfo::of(&data.parse::<Progress>()?.agent_id);
        *has_started = true;
        Some(TranscriptEntry::Started { call: call.to_owned(), child })
    }
}

/// What the result of `call` says of children. `record` is the host's own form of it, and `words` gives what the model read.
pub fn result(
    call: &str,
    pending: Option<ClaudePendingCall>,
    failed: bool,
    record: Json<'_>,
    words: impl FnOnce() -> String,
) -> Vec<TranscriptEntry> {
    let has_sign = record.0.starts_with('{') && SIGNS_IN_A_RESULT.iter().any(|sign| record.0.contains(sign));
    if has_sign && let Some(record) = record.parse::<Value>() {
        let brief = match &pending {
            Some(ClaudePendingCall::Skill { brief }) => brief.clone(),
            _ => None,
        };
        if let Some(entries) = in_record(call, &record, brief) {
            return entries;
        }
    }
    match pending {
        Some(ClaudePendingCall::Agent { .. }) if failed => after_error(call, words()),
        Some(ClaudePendingCall::Agent { is_background, .. }) => in_words(call, is_background, &words()),
        _ => Vec::new(),
    }
}

/// The entries for a `call` of the `Agent` tool that failed with these `words`.
fn after_error(call: &str, words: String) -> Vec<TranscriptEntry> {
    let is_interrupted =
        ["[Request interrupted", "The user doesn't want"].iter().any(|opening| words.starts_with(opening));
    // Only a child that has started can have met an error of the model's.
    let has_started = words.contains("API Error");
    let started =
        has_started.then(|| TranscriptEntry::Started { call: call.to_owned(), child: ChildInfo::of(call) });
    let activity = if is_interrupted { interrupted_by_the_user() } else { Activity::Failed(words) };
    started.into_iter().chain([TranscriptEntry::SpawnError { call: call.to_owned(), activity }]).collect()
}

/// The entries for a result that is known only by the `words` that the model read, as in a child's transcript or an
/// old version's.
fn in_words(call: &str, is_background: bool, words: &str) -> Vec<TranscriptEntry> {
    let id = words.lines().rev().find_map(|line| line.strip_prefix("agentId: ")?.split_whitespace().next());
    let mut entries = Vec::from_iter(
        id.map(|id| TranscriptEntry::Started { call: call.to_owned(), child: ChildInfo::of(id) }),
    );
    let is_launch = is_background
        || ["Async agent launched", "Spawned successfully"].iter().any(|opening| words.starts_with(opening));
    if !is_launch {
        let is_only_a_pointer = words.starts_with("[Subagent hand-back]");
        let answer = if is_only_a_pointer { None } else { Some(without_trailer(words).to_owned()) };
        entries.push(TranscriptEntry::ChildUpdate(ChildActivity::new(
            ChildSelector::Alias(call_alias(call)),
            Activity::Delivered(answer),
        )));
    }
    entries
}

/// `words` without the lines that the host adds after an answer: the child's id, and then its cost.
fn without_trailer(words: &str) -> &str {
    match words.rsplit_once("agentId: ") {
        Some((answer, _)) if answer.is_empty() || answer.ends_with('\n') => answer.trim_end(),
        _ => words,
    }
}

/// The entries for the host's `record` of the result of `call`. The record does not name its tool, so that is told by
/// its keys. `None` if it is about no child.
fn in_record(call: &str, record: &Value, brief_of_skill: Option<String>) -> Option<Vec<TranscriptEntry>> {
    let started = |child: ChildInfo| TranscriptEntry::Started { call: call.to_owned(), child };
    let update_about = |id: &str, activity: Activity| {
        TranscriptEntry::ChildUpdate(ChildActivity {
            usage: usage_in(record),
            ..ChildActivity::of(id, activity)
        })
    };
    if let Some(task) = record["taskId"].as_str()
        && let Some(run) = record["runId"].as_str()
    {
        let mut child =
            ChildInfo { brief: text(&record["summary"]).or(text(&record["workflowName"])), ..workflow(task) };
        child.aliases.push(run_alias(run));
        return Some(vec![started(child)]);
    }
    if let Some(id) = remote_task(record) {
        return Some(vec![started(ChildInfo {
            brief: text(&record["description"]),
            outlives_parent: true,
            ..ChildInfo::of(id)
        })]);
    }
    if record["status"] == "teammate_spawned" {
        let id = record["agent_id"].as_str().or(record["teammate_id"].as_str())?;
        let aliases =
            [TEAMMATE.to_owned()].into_iter().chain(record["name"].as_str().map(teammate_alias)).collect();
        return Some(vec![started(ChildInfo { aliases, outlives_parent: true, ..ChildInfo::of(id) })]);
    }
    if let Some(id) = record["resumedAgentId"].as_str() {
        return Some(vec![update_about(id, Activity::Started)]);
    }
    if let Some(id) = record["task"]["task_id"].as_str() {
        return Some(Vec::from_iter(task_output(&record["task"]).map(|activity| update_about(id, activity))));
    }
    if let Some(id) = record["task_id"].as_str()
        && record["task_type"].is_string()
    {
        return Some(vec![update_about(id, stopped_by_its_parent())]);
    }
    let id = record["agentId"].as_str()?;
    let activity = match record["status"].as_str()? {
        "forked" if record["background"] == true => Activity::Unchanged,
        "forked" => {
            text(&record["result"]).map_or(Activity::Unchanged, |answer| Activity::Delivered(Some(answer)))
        }
        _ => returned(record),
    };
    let child = ChildInfo {
        brief: brief_of_skill.or(text(&record["description"])),
        kind: text(&record["agentType"]),
        outlives_parent: record["status"] == "async_launched",
        ..ChildInfo::of(id)
    };
    Some(vec![started(child), update_about(id, activity)])
}

/// The ending that the tool `TaskOutput` has handed to the parent, if the task had one.
fn task_output(task: &Value) -> Option<Activity> {
    let why = |status: &str| text(&task["error"]).unwrap_or_else(|| format!("the host lists it as {status}"));
    Some(match task["status"].as_str()? {
        "completed" => Activity::Delivered(text(&task["result"])),
        "failed" => Activity::Failed(why("failed")),
        "killed" => Activity::Cancelled(why("stopped")),
        _ => return None,
    })
}

/// What the notifications or the teammates' messages in a prompt tell the parent.
pub fn messages(prompt: &str) -> Vec<TranscriptEntry> {
    let mut updates: Vec<ChildActivity> = Vec::new();
    for notification in notifications(prompt) {
        updates.extend(notification.id().as_deref().map(results_reached).and_then(Fact::into_activity));
        updates.extend(notification.change());
    }
    for (name, body) in teammate_messages(prompt) {
        let activity = match protocol_message(body).as_deref() {
            Some("idle_notification" | "shutdown_approved") => Activity::Delivered(None),
            Some(_) => continue,
            None => Activity::Reported(body.to_owned()),
        };
        updates.push(ChildActivity::new(ChildSelector::Alias(teammate_alias(name)), activity));
    }
    updates.into_iter().map(TranscriptEntry::ChildUpdate).collect()
}

/// What a notification says while it is still in the queue: that the child has ended, and not that its parent knows.
pub fn queued(content: &str) -> Vec<TranscriptEntry> {
    let unread = |change: ChildActivity| match change.activity {
        Activity::Delivered(text) => ChildActivity { activity: Activity::Ended(text), ..change },
        _ => change,
    };
    notifications(content)
        .iter()
        .filter_map(Notification::change)
        .map(unread)
        .map(TranscriptEntry::ChildUpdate)
        .collect()
}

/// The notifications in `prompt`. The host may put words of its own before them.
fn notifications(prompt: &str) -> Vec<Notification<'_>> {
    let start =
        if prompt.starts_with("[SYSTEM NOTIFICATION") { prompt.find("<task-notification>") } else { None };
    Notification::all_in(&prompt[start.unwrap_or(0)..])
}

/// The sender's name and the body of each teammate's message in a prompt.
pub fn teammate_messages(prompt: &str) -> impl Iterator<Item = (&str, &str)> {
    prompt.split(TEAMMATE_MESSAGE).skip(1).filter_map(|message| {
        let (attributes, rest) = message.split_once('>')?;
        let name = attributes.split_once("teammate_id=\"")?.1.split('"').next()?;
        Some((name, rest.split("</teammate-message>").next()?.trim()))
    })
}

/// The type of a message that the host itself sends between teammates, as JSON.
fn protocol_message(body: &str) -> Option<String> {
    text(&Json(body).parse::<Value>()?["type"])
}

/// Whether a teammate's prompt only asks it to exit, which is no further work.
pub fn is_shutdown_request(prompt: &str) -> bool {
    prompt.starts_with(TEAMMATE_MESSAGE)
        && teammate_messages(prompt)
            .all(|(_, body)| protocol_message(body).as_deref() == Some("shutdown_request"))
}
