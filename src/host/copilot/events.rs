//! What each of Copilot's events says of its children.
//!
//! A child's start and its answer come with its id. The events of the call that started it do not, so they never
//! supply a result: they only show that one has arrived.

use std::path::PathBuf;

use serde_json::Value;

use super::payload::{CopilotPayload, HAS_ERRED, launched_id, name_alias, prompt_alias, read_status};
use crate::base::error::Result;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::{ContextNeed, HookEvent, SessionEnding, SessionEvent};
use crate::host::payload::{HookInput, foreign};
use crate::host::report::with_parent;

pub const HOST: &str = "copilot";

/// Translates the event in `call`. `None` if famfile has no use for it.
pub fn read(call: &HookInput) -> Result<Option<HookEvent>> {
    let payload = call.parse::<CopilotPayload<'_>>()?;
    let json = &call.payload;
    if call.event.is_empty() {
        return Err(foreign(HOST, "no --event names its event"));
    }
    let conversation = payload.conversation().ok_or_else(|| foreign(HOST, "it names no conversation"))?;
    let mut hook_event = HookEvent::of(conversation, payload.cwd.clone());
    hook_event.looks_up = true;
    hook_event.transcripts.extend(payload.transcript_path.map(PathBuf::from));
    match (call.event.as_str(), payload.agent_id) {
        ("subagentStart", Some(id)) => {
            hook_event.facts = with_parent(child_info(&payload, id));
            hook_event.facts.push(started(id, json));
        }
        ("subagentStop", Some(id)) => {
            hook_event.facts = with_parent(child_info(&payload, id));
            hook_event
                .facts
                .push(ChildActivity::of(id, Activity::Ended(payload.response.map(str::to_owned))).into());
        }
        ("subagentStart" | "subagentStop", None) => return Err(foreign(HOST, "it names no sub-agent")),
        // This is the only sign of a follow-up.
        ("userPromptSubmitted", Some(id)) => {
            let aliases = vec![prompt_alias(payload.prompt.unwrap_or_default())];
            hook_event.facts =
                vec![Fact::Described(ChildInfo { aliases, ..ChildInfo::of(id) }), started(id, json)];
        }
        ("errorOccurred", Some(id)) => {
            let aliases = vec![HAS_ERRED.to_owned()];
            hook_event.facts.push(Fact::Described(ChildInfo { aliases, ..ChildInfo::of(id) }));
        }
        ("preToolUse", _) if payload.tool_name == Some("task") => {
            let brief = payload.argument("description");
            hook_event.session_event =
                SessionEvent::Spawning(Box::new(ChildInfo { brief, ..ChildInfo::default() }));
        }
        ("postToolUse", caller) => {
            let text = json["toolResult"]["textResultForLlm"].as_str().unwrap_or_default();
            hook_event.facts = tool_used(&payload, text).unwrap_or_default();
            if caller.is_none() {
                hook_event.context = ContextNeed::AfterCompaction;
            }
        }
        // Only the look-up can tell which child has failed.
        ("postToolUseFailure" | "notification" | "Notification", _) => {}
        ("sessionStart", None) => {
            hook_event.session_event = SessionEvent::Start { follows_clear: false, env_file: None };
            hook_event.context = ContextNeed::Yes;
        }
        ("userPromptSubmitted", None) => {
            let prompt = payload.prompt.unwrap_or_default();
            if !prompt.starts_with("<system_notification>") {
                hook_event.session_event = SessionEvent::Prompt(prompt.to_owned());
            }
            hook_event.context = ContextNeed::AfterCompaction;
        }
        ("preCompact", None) => hook_event.session_event = SessionEvent::Compaction,
        ("agentStop", None) => {
            let may_block = json["stop_hook_active"] != true;
            hook_event.session_event =
                SessionEvent::Stop { may_block, running: Some(vec![ChildSelector::Background]) };
        }
        ("sessionEnd", None) => hook_event.session_event = SessionEvent::End(SessionEnding::Final),
        _ => return Ok(None),
    }
    Ok(Some(hook_event))
}

fn child_info(payload: &CopilotPayload<'_>, id: &str) -> ChildInfo {
    ChildInfo {
        kind: payload.agent_type.map(str::to_owned),
        parent: payload.parent_agent_id.map(ChildSelector::id),
        transcript: payload.transcript_path.map(str::to_owned),
        ..ChildInfo::of(id)
    }
}

/// The fact that the child `id` has begun a turn. The time of the `event` tells a follow-up from the same start sent
/// twice.
fn started(id: &str, event: &Value) -> Fact {
    ChildActivity {
        turn: event.get("timestamp").map(Value::to_string),
        ..ChildActivity::of(id, Activity::Started)
    }
    .into()
}

/// The facts of a `postToolUse` event. `text` is the result that the model got.
fn tool_used(payload: &CopilotPayload<'_>, text: &str) -> Option<Vec<Fact>> {
    match payload.tool_name? {
        "task" => Some(match launched(payload, text) {
            Some(child) => with_parent(child),
            None => returned(payload),
        }),
        "write_agent" => {
            let child = ChildInfo { outlives_parent: true, ..ChildInfo::of(&payload.argument("agent_id")?) };
            Some(vec![Fact::Described(child)])
        }
        "read_agent" => {
            let activity = read_status(text)?;
            // The child may have been given a follow-up since it was read.
            let change = ChildActivity::of(&payload.argument("agent_id")?, activity);
            let may_be_late = matches!(change.activity, Activity::Delivered(_));
            Some(vec![ChildActivity { may_be_late, ..change }.into()])
        }
        _ => None,
    }
}

/// The child that a call of `task` has left running in the background.
fn launched(payload: &CopilotPayload<'_>, text: &str) -> Option<ChildInfo> {
    let id = launched_id(text, payload.argument("mode").as_deref() == Some("background"))?;
    Some(ChildInfo {
        kind: payload.argument("agent_type"),
        brief: payload.argument("description"),
        parent: payload.agent_id.map(ChildSelector::id),
        aliases: Vec::from_iter(payload.argument("name").as_deref().map(name_alias)),
        outlives_parent: true,
        ..ChildInfo::of(id)
    })
}

/// The facts that a call of `task` has returned. They deliver the result of each child that has ended and has this
/// call's name or prompt.
fn returned(payload: &CopilotPayload<'_>) -> Vec<Fact> {
    let name = payload.argument("name").as_deref().map(name_alias);
    let prompt = payload.argument("prompt").as_deref().map(prompt_alias);
    let delivered = |alias: String| {
        let who =
            ChildSelector::Submitted { parent: payload.agent_id.map(str::to_owned), alias: Some(alias) };
        ChildActivity::new(who, Activity::Delivered(None)).into()
    };
    name.into_iter().chain(prompt).map(delivered).collect()
}
