//! What Gemini CLI's events say of its children.
//!
//! A child is a call of one tool, with no id. Only its input joins its start to its end, and only an event's time
//! tells a second child with the same input from the same event sent twice.

use std::path::Path;

use serde_json::Value;

use super::tool::{TOOL, call_alias, call_digest, ending_in};
use super::transcript::{self, users_words};
use crate::base::error::Result;
use crate::base::names::fingerprint;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::{ContextNeed, HookEvent, SessionEvent};
use crate::host::payload::HookInput;
use crate::host::protocol::CommonPayload;

pub const HOST: &str = "gemini";

/// Translates the event in `call`. `None` if famfile has no use for it.
pub fn read(call: &HookInput) -> Result<Option<HookEvent>> {
    let payload = call.parse::<CommonPayload<'_>>()?;
    let json = &call.payload;
    let mut hook_event = payload.hook_event(HOST, call)?;
    let transcript = payload.transcript_path.map(Path::new);
    let is_of_a_child = payload.tool_name == Some(TOOL);
    match call.event.as_str() {
        "SessionStart" | "SessionEnd" => {}
        "BeforeAgent" => {
            let prompt = users_words(payload.prompt.unwrap_or_default());
            hook_event.session_event = SessionEvent::Prompt(prompt.to_owned());
            if transcript.is_some_and(transcript::is_long) {
                hook_event.context = ContextNeed::Yes;
            }
            // No child runs between turns. One that was interrupted has sent nothing.
            hook_event.facts.push(Fact::OnlyRunning(Vec::new()));
        }
        "BeforeTool" if is_of_a_child => {
            let child = child_info(json);
            hook_event.spawned = Some(child.id.clone());
            hook_event.facts.push(Fact::Exists(child.clone()));
            hook_event.session_event = SessionEvent::Spawning(Box::new(child));
        }
        "AfterTool" if is_of_a_child => {
            let child = child_info(json);
            let response = &json["tool_response"];
            let mut change = ChildActivity::new(ChildSelector::Alias(child.id.clone()), ending(response));
            let own = transcript.and_then(|root| transcript::of_child(root, &hook_event.conversation, json));
            change.transcript = own.map(|path| path.to_string_lossy().into_owned());
            hook_event.facts = vec![Fact::Returned(child), change.into()];
        }
        "AfterAgent" => {
            let may_block = payload.stop_hook_active != Some(true);
            hook_event.session_event = SessionEvent::Stop { may_block, running: Some(Vec::new()) };
        }
        _ => return Ok(None),
    }
    if matches!(call.event.as_str(), "BeforeAgent" | "AfterTool")
        && transcript.is_some_and(transcript::has_lost_context)
    {
        hook_event.context = ContextNeed::Yes;
    }
    Ok(Some(hook_event))
}

/// The child that a tool's `event` is about. The host gives it no id, so one is made from the event. Its alias is the
/// same for all calls with the same input, which is how its end finds its start.
fn child_info(event: &Value) -> ChildInfo {
    let input = &event["tool_input"];
    let kind = input["agent_name"].as_str().unwrap_or("agent");
    let call = call_digest(input);
    let own = fingerprint(format!("{call} {} {}", event["timestamp"], event["tool_response"]));
    ChildInfo {
        kind: Some(kind.to_owned()),
        brief: input["prompt"].as_str().map(str::to_owned),
        aliases: vec![call_alias(input)],
        ..ChildInfo::of(&format!("{kind}-{}", own.get(..8).unwrap_or(&own)))
    }
}

/// How the child ended, by the tool's `response`.
fn ending(response: &Value) -> Activity {
    let content = &response["llmContent"];
    match response["error"]["message"].as_str() {
        Some(error) => Activity::Failed(error.to_owned()),
        None => ending_in(
            &response["returnDisplay"],
            content.as_str().or(content[0]["text"].as_str()).unwrap_or_default(),
        ),
    }
}
