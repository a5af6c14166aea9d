//! Translates each of Qwen Code's hook events into facts about its children.
//!
//! A child's id is `TYPE-CALL`: its type of agent, and the id of the call that started it. So the events of a call can
//! name its child.

use serde_json::Value;

use super::transcript::{self, QwenMeta};
use crate::base::error::Result;
use crate::base::text::one_line;
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::{HookEvent, SessionEvent};
use crate::host::payload::HookInput;
use crate::host::protocol::CommonPayload;
use crate::host::report::{
    interrupted_by_the_user, stopped_by_its_parent, stopped_with_descendants, with_parent,
};
use crate::store::env::variable;

pub const HOST: &str = "qwen";

struct QwenEvent<'a> {
    payload: CommonPayload<'a>,
    json: &'a Value,
}

/// Translates the event in `call`.
pub fn read(call: &HookInput) -> Result<HookEvent> {
    let event = QwenEvent { payload: call.parse()?, json: &call.payload };
    let mut hook_event = event.payload.hook_event(HOST, call)?;
    // The payload's folder is the worktree of a child that has one.
    hook_event.folder = variable("QWEN_PROJECT_DIR").or(hook_event.folder);
    hook_event.looks_up = matches!(
        hook_event.session_event,
        SessionEvent::Prompt(_) | SessionEvent::Stop { .. } | SessionEvent::End(_)
    );
    hook_event.facts = event.listed();
    if let SessionEvent::Stop { running, .. } = &mut hook_event.session_event {
        *running = event.running();
    }
    let input = &event.json["tool_input"];
    match (call.event.as_str(), event.payload.tool_name) {
        ("SubagentStart", _) => hook_event.facts.extend(event.own(Activity::Started)?),
        ("SubagentStop", _) => {
            let message = event.payload.last_assistant_message.map(str::to_owned);
            hook_event.facts.extend(event.own(Activity::Ended(message))?);
        }
        ("PreToolUse", Some("agent")) => {
            let brief = input["description"].as_str().map(str::to_owned);
            hook_event.session_event =
                SessionEvent::Spawning(Box::new(ChildInfo { brief, ..ChildInfo::default() }));
        }
        ("PostToolUse", Some("agent")) => {
            hook_event.facts.extend(event.returned().unwrap_or_default());
            hook_event.spawned = event.child_of_call();
        }
        ("PostToolUse", Some("task_stop")) => {
            if let Some(id) = input["task_id"].as_str() {
                hook_event
                    .facts
                    .extend(stopped_with_descendants(id, ChildActivity::of(id, stopped_by_its_parent())));
            }
        }
        ("PostToolUseFailure", Some("agent")) => {
            hook_event.facts.extend(event.broke_off().unwrap_or_default())
        }
        _ => {}
    }
    Ok(hook_event)
}

impl QwenEvent<'_> {
    /// The child `id`, as far as the host's files tell.
    fn child(&self, id: &str, kind: Option<&str>) -> (ChildInfo, QwenMeta) {
        let transcript = self.payload.transcript_path.and_then(|root| transcript::transcript(root, id));
        let meta = transcript.as_deref().and_then(transcript::meta).unwrap_or_default();
        let child = ChildInfo {
            kind: kind.map(str::to_owned),
            transcript: transcript.and_then(|path| path.into_os_string().into_string().ok()),
            ..meta.child_info(id)
        };
        (child, meta)
    }

    /// The facts of an event in which a child sends `activity` of itself. A start's time tells a follow-up from the same
    /// start sent twice.
    fn own(&self, activity: Activity) -> Result<Vec<Fact>> {
        let id = self.payload.agent(HOST)?;
        let (child, meta) = self.child(id, self.payload.agent_type);
        let turn = if matches!(activity, Activity::Started) { self.json["timestamp"].as_str() } else { None };
        let usage = Usage { model: meta.model.or(meta.persisted_cli_flags.model), ..Usage::default() };
        let mut facts = with_parent(child);
        facts.push(
            ChildActivity { usage, turn: turn.map(str::to_owned), ..ChildActivity::of(id, activity) }.into(),
        );
        Ok(facts)
    }

    /// What the list of tasks says. It has the foreground children too, and nothing else tells of a background failure.
    fn listed(&self) -> Vec<Fact> {
        let mut rows = Vec::new();
        let mut changes = Vec::new();
        for task in self.json["background_tasks"].as_array().into_iter().flatten() {
            let Some(id) = task["id"].as_str() else { continue };
            let (mut child, meta) = self.child(id, task["agent_type"].as_str());
            if let Some(description) = task["description"].as_str() {
                child.brief = Some(description.to_owned());
            }
            rows.extend(with_parent(child));
            let error = meta.last_error.as_deref().map(one_line);
            let why = |status: &str| error.unwrap_or_else(|| format!("the host lists it as {status}"));
            let change = match task["status"].as_str() {
                _ if is_running(task) => ChildActivity::of(id, Activity::Alive),
                Some("completed") => ChildActivity::of(id, Activity::Ended(None)).late(),
                Some("failed") => ChildActivity::of(id, Activity::Failed(why("failed"))),
                Some("cancelled") => ChildActivity::of(id, Activity::Cancelled(why("cancelled"))),
                _ => continue,
            };
            changes.push(change.into());
        }
        [rows, changes].concat()
    }

    /// The children that the event lists as running, or `None` if it has no list.
    fn running(&self) -> Option<Vec<ChildSelector>> {
        let running = self.json["background_tasks"].as_array()?.iter().filter(|task| is_running(task));
        Some(running.filter_map(|task| task["id"].as_str()).map(ChildSelector::id).collect())
    }

    /// The id of the child of this call of `agent`.
    fn child_of_call(&self) -> Option<String> {
        let resolved = self.json["tool_response"]["returnDisplay"]["subagentName"].as_str();
        let kind =
            resolved.or(self.json["tool_input"]["subagent_type"].as_str()).unwrap_or("general-purpose");
        Some(format!("{kind}-{}", self.json["tool_call_id"].as_str()?))
    }

    /// The child `id` as its parent's call describes it.
    fn called(&self, id: &str) -> ChildInfo {
        ChildInfo {
            brief: self.json["tool_input"]["description"].as_str().map(str::to_owned),
            parent: self.payload.agent_id.map(ChildSelector::id),
            ..ChildInfo::of(id)
        }
    }

    /// The facts of a call of `agent` that has returned.
    fn returned(&self) -> Option<Vec<Fact>> {
        let id = self.child_of_call()?;
        let display = &self.json["tool_response"]["returnDisplay"];
        let activity = transcript::displayed(display)?;
        let has_ended = !matches!(activity, Activity::Unchanged);
        let child = ChildInfo { outlives_parent: !has_ended, ..self.called(&id) };
        // A call can fail before it has started a child, as it does for an unknown type of agent.
        let may_be_no_child =
            matches!(activity, Activity::Failed(_)) && display["subagentSessionReady"] != true;
        let mut facts = if may_be_no_child { vec![Fact::Described(child)] } else { with_parent(child) };
        let summary = &display["executionSummary"];
        let duration_of_call = if has_ended { self.json["duration_ms"].as_u64() } else { None };
        let usage = Usage {
            tokens: summary["totalTokens"].as_u64(),
            duration_ms: summary["totalDurationMs"].as_u64().or(duration_of_call),
            tool_calls: summary["totalToolCalls"].as_u64(),
            model: None,
        };
        facts.push(ChildActivity { usage, ..ChildActivity::of(&id, activity) }.into());
        Some(facts)
    }

    /// The facts of a call of `agent` that has failed or was interrupted.
    fn broke_off(&self) -> Option<Vec<Fact>> {
        let id = self.child_of_call()?;
        let mut facts = vec![Fact::Described(self.called(&id))];
        if self.json["is_interrupt"] == true {
            let activity = interrupted_by_the_user();
            facts.extend(stopped_with_descendants(&id, ChildActivity::of(&id, activity)));
        } else {
            let why = self.json["error"].as_str().unwrap_or_default();
            facts.push(ChildActivity::of(&id, Activity::Failed(why.to_owned())).into());
        }
        Some(facts)
    }
}

/// Whether a listed `task` still runs. A paused one was cut off with its session, and nobody works on it.
fn is_running(task: &Value) -> bool {
    !matches!(task["status"].as_str(), Some("completed" | "failed" | "cancelled" | "paused"))
}
