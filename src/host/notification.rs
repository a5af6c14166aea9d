//! The prompt by which Claude Code, and hosts that follow it, tell a parent that a background task has ended.
//!
//! It is a run of XML-like tags, such as `<task-id>` and `<status>`. A notification with an unknown status says
//! nothing, and leaves its row open.

use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity};

const OPENING: &str = "<task-notification>";

/// The text of one notification. Whatever a model wrote in it is XML-escaped.
pub struct Notification<'a>(&'a str);

/// What kind of task has ended, with its description.
pub enum TaskKind {
    Agent(String),
    Workflow(String),
    /// Such as a shell command.
    Other,
}

impl<'a> Notification<'a> {
    /// The notifications in a prompt. One that a user wrote has none.
    pub fn all_in(prompt: &'a str) -> Vec<Self> {
        let bodies = prompt.trim_start().strip_prefix(OPENING).map(|rest| rest.split(OPENING));
        bodies.into_iter().flatten().map(Self).collect()
    }

    /// The unescaped text of the first tag called `name`, unless that is empty.
    fn tag(&self, name: &str) -> Option<String> {
        let (_, rest) = self.0.split_once(&format!("<{name}>"))?;
        let text = rest.split_once(&format!("</{name}>"))?.0.trim();
        // A text with a bare ampersand was not escaped in the first place.
        (!text.is_empty()).then(|| quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned())
    }

    /// The id of the task. For a sub-agent it is the agent's id.
    pub fn id(&self) -> Option<String> {
        self.tag("task-id")
    }

    /// What kind of task it was. Only the summary tells, which reads like `Agent "DESCRIPTION" finished`.
    pub fn task(&self) -> TaskKind {
        let summary = self.tag("summary").unwrap_or_default();
        let described = |opening: &str| Some(summary.strip_prefix(opening)?.rsplit_once("\" ")?.0.to_owned());
        let workflow = || described("Dynamic workflow \"").map(TaskKind::Workflow);
        described("Agent \"").map(TaskKind::Agent).or_else(workflow).unwrap_or(TaskKind::Other)
    }

    /// How the task ended, and what it cost. `None` if the status is not one that famfile knows.
    pub fn change(&self) -> Option<ChildActivity> {
        let result = self.tag("result");
        let summary = self.tag("summary");
        let outcome = summary.as_deref().and_then(|summary| summary.rsplit('"').next()).unwrap_or_default();
        let activity = match self.tag("status")?.as_str() {
            "completed" if outcome.contains("turn limit") => Activity::Partial(result.or(summary)?),
            "completed" if outcome.contains("waiting on its own background work") => {
                Activity::Waiting(result)
            }
            "completed" => Activity::Delivered(result.or(summary)),
            "failed" => Activity::Failed(result.or(summary).unwrap_or_default()),
            "killed" | "stopped" | "cancelled" => Activity::Cancelled(summary.or(result).unwrap_or_default()),
            _ => return None,
        };
        let number = |name| self.tag(name)?.parse().ok();
        let usage = Usage {
            tokens: number("subagent_tokens").or_else(|| number("total_tokens")),
            duration_ms: number("duration_ms"),
            tool_calls: number("tool_uses"),
            model: None,
        };
        Some(ChildActivity {
            usage,
            turn: self.tag("tool-use-id"),
            ..ChildActivity::of(&self.id()?, activity).late()
        })
    }
}
