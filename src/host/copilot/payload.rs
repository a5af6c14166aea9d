//! Copilot's payload, and the texts of its tools' results.
//!
//! Some events do not give the id of their child. They are matched to it by an alias that is made of its prompt or its
//! name.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::base::names::fingerprint;
use crate::family::op::observe::Activity;

/// The alias of every child that has reported an error, from which it may yet recover.
pub const HAS_ERRED: &str = "<has erred>";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CopilotPayload<'a> {
    /// The root's id, a child's, or in a grandchild's start and stop one that is neither.
    pub session_id: Option<&'a str>,
    pub cwd: Option<PathBuf>,
    /// The root's, at any depth. Prompts and tools' events have none.
    pub transcript_path: Option<&'a str>,
    /// The child that the event is about, or in which it happened.
    pub agent_id: Option<&'a str>,
    pub agent_type: Option<&'a str>,
    pub parent_agent_id: Option<&'a str>,
    pub prompt: Option<&'a str>,
    pub response: Option<&'a str>,
    pub tool_name: Option<&'a str>,
    tool_args: Option<Value>,
}

impl<'a> CopilotPayload<'a> {
    /// The root if the event tells it, and else the session that is nearest to it.
    pub fn conversation(&self) -> Option<&'a str> {
        self.transcript_path.and_then(root_of_transcript).or(self.parent_agent_id).or(self.session_id)
    }

    /// A text among the tool's arguments, which some releases send as JSON within a string.
    pub fn argument(&self, name: &str) -> Option<String> {
        let text = |arguments: &Value| arguments[name].as_str().map(str::to_owned);
        match self.tool_args.as_ref()? {
            Value::String(json) => text(&serde_json::from_str(json).ok()?),
            arguments => text(arguments),
        }
    }
}

/// The root's id in the path `session-state/ID/events.jsonl`.
pub fn root_of_transcript(path: &str) -> Option<&str> {
    let mut names = Path::new(path).iter().rev();
    let file = names.next()?;
    let id = names.next()?;
    let folder = names.next()?;
    if file == "events.jsonl" && folder == "session-state" { id.to_str() } else { None }
}

/// The alias of the child that was given `prompt`. It holds only a digest of the prompt.
pub fn prompt_alias(prompt: &str) -> String {
    format!("<prompt {}>", fingerprint(prompt.trim()))
}

/// The alias of the child called `name`. The model chooses that, so it need not be unique.
pub fn name_alias(name: &str) -> String {
    format!("<name {name}>")
}

/// The id of the child that a call of `task` has left running, from the `text` of its result.
pub fn launched_id(text: &str, is_background: bool) -> Option<&str> {
    let (opening, rest) = text.split_once("agent_id: ")?;
    // A foreground child's answer is free text, which may quote such an id.
    if !is_background && opening != "Agent started in background with " {
        return None;
    }
    Some(rest.split_whitespace().next()?.trim_end_matches(['.', ',']))
}

/// The ending in the `text` that the tool `read_agent` returns, if the child has one.
pub fn read_status(text: &str) -> Option<Activity> {
    let (_, status) = text.lines().next()?.split_once(", status: ")?;
    match status.split(',').next()? {
        "idle" | "completed" => Some(Activity::Delivered(None)),
        "failed" => Some(Activity::Failed(text.to_owned())),
        "cancelled" => Some(Activity::Cancelled("the host lists it as cancelled".to_owned())),
        _ => None,
    }
}
