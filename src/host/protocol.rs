//! The form of hooks, payloads and replies that Claude Code introduced, and that Codex, Gemini CLI and Qwen Code
//! share.
//!
//! Only what is common to them is here. Each adapter adds what its own host does differently.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::hook_event::{ContextNeed, HookEvent, HookReply, SessionEnding, SessionEvent};
use super::payload::{HookInput, foreign};
use crate::base::error::Result;

/// The fields that those hosts share.
#[derive(Debug, Deserialize)]
pub struct CommonPayload<'a> {
    /// The root's, at any depth.
    pub session_id: Option<&'a str>,
    pub cwd: Option<PathBuf>,
    pub transcript_path: Option<&'a str>,
    /// The sub-agent in which the event happened; none for the root.
    pub agent_id: Option<&'a str>,
    pub agent_type: Option<&'a str>,
    pub agent_transcript_path: Option<&'a str>,
    pub last_assistant_message: Option<&'a str>,
    pub prompt: Option<&'a str>,
    pub tool_name: Option<&'a str>,
    pub tool_use_id: Option<&'a str>,
    pub stop_hook_active: Option<bool>,
}

impl<'a> CommonPayload<'a> {
    /// Translates what the name of `call`'s event says of the root conversation. The caller adds the facts about
    /// children. `host` is for an error message.
    pub fn hook_event(&self, host: &str, call: &HookInput) -> Result<HookEvent> {
        if call.event.is_empty() {
            return Err(foreign(host, "it names no event"));
        }
        let mut hook_event = HookEvent::of(self.session_id.unwrap_or_default(), self.cwd.clone());
        hook_event.transcripts.extend(self.transcript_path.map(PathBuf::from));
        hook_event.session_event = match call.event.as_str() {
            _ if self.agent_id.is_some() => SessionEvent::Other,
            "SessionStart" => {
                hook_event.context = ContextNeed::Yes;
                SessionEvent::Start { follows_clear: false, env_file: None }
            }
            "UserPromptSubmit" => SessionEvent::Prompt(self.prompt.unwrap_or_default().to_owned()),
            "Stop" => SessionEvent::Stop { may_block: self.stop_hook_active != Some(true), running: None },
            "SessionEnd" => SessionEvent::End(SessionEnding::Final),
            _ => SessionEvent::Other,
        };
        Ok(hook_event)
    }

    /// The id of the sub-agent that sent the event, or an error that names `host` if there is none.
    pub fn agent(&self, host: &str) -> Result<&'a str> {
        self.agent_id.ok_or_else(|| foreign(host, "it names no sub-agent"))
    }
}

/// An entry for an event's list of hooks, which runs `command` for the tools that fit `matcher`. The unit of `timeout`
/// is the host's.
pub fn entry(matcher: Option<&str>, command: &str, timeout: u32) -> Value {
    let hooks = json!([{"type": "command", "command": command, "timeout": timeout}]);
    match matcher {
        Some(matcher) => json!({"matcher": matcher, "hooks": hooks}),
        None => json!({"hooks": hooks}),
    }
}

/// The JSON that answers `event` with `words`. `None` if there is nothing to say.
pub fn reply(event: &str, words: &HookReply) -> Option<Value> {
    let mut reply = Map::new();
    if let Some(message) = &words.message {
        reply.insert("systemMessage".into(), json!(message));
    }
    if let Some(reason) = &words.refusal {
        let output =
            json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason});
        reply.insert("hookSpecificOutput".into(), output);
    } else if let Some(context) = &words.context {
        reply.insert(
            "hookSpecificOutput".into(),
            json!({"hookEventName": event, "additionalContext": context}),
        );
    }
    if let Some(reason) = &words.block {
        reply.insert("decision".into(), json!("block"));
        reply.insert("reason".into(), json!(reason));
    }
    (!reply.is_empty()).then_some(Value::Object(reply))
}
