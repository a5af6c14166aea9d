//! Adds to a Claude Code event what the host's own files say of the children that are open.
//!
//! Events leave out a foreground child's brief and parent, and some deliveries. Only open children are looked up, so
//! the cost does not grow with the family.

use std::path::Path;

use super::delegation::teammate_messages;
use super::event::{ClaudeEvent, WORKFLOW, WORKFLOW_AGENT, teammate_alias};
use super::files::run_agents;
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::OpenChild;
use crate::host::payload::HookInput;
use crate::markdown::read::status::State;

/// Whether this event is a reason to ask the account of `child`.
///
/// No hook reports a notification that goes to a sub-agent, or a result that the tool `TaskOutput` fetches.
pub fn asks_account(call: &HookInput, child: &OpenChild) -> bool {
    match call.event.as_str() {
        "Stop" | "SessionEnd" => true,
        "PostToolUse" | "PreToolUse" => child.has_parent && child.state == State::Submitted,
        _ => false,
    }
}

/// The briefs, parents and costs that rows still lack, and the teammates' results that a prompt brings.
pub fn look_up(call: &HookInput, open: &[OpenChild]) -> Vec<Fact> {
    let Ok(event) = ClaudeEvent::of(call) else { return Vec::new() };
    let mut facts = Vec::new();
    for child in open {
        let is_in_workflow = child.aliases.iter().any(|alias| alias == WORKFLOW_AGENT);
        if !child.has_brief || (is_in_workflow && !child.has_parent) {
            facts.push(Fact::Described(event.child_info(&child.id, None)));
        }
        // Hooks that do not watch the `Workflow` tool never learn which run is whose.
        if is_in_workflow && !child.has_parent && matches!(call.event.as_str(), "Stop" | "UserPromptSubmit") {
            let parent = Some(ChildSelector::Only(WORKFLOW.to_owned()));
            facts.push(Fact::Described(ChildInfo { parent, ..ChildInfo::of(&child.id) }));
        }
        if is_in_workflow && call.event == "UserPromptSubmit" {
            facts.extend(event.cost_in_workflow(&child.id));
        }
        if child.state == State::Submitted
            && event.teammates_heard().any(|alias| child.aliases.contains(&alias))
        {
            facts.push(ChildActivity::of(&child.id, Activity::Delivered(None)).into());
        }
    }
    facts
}

impl ClaudeEvent<'_> {
    /// The tokens, time and tool calls of the workflow's agent `id`, from its run's file.
    fn cost_in_workflow(&self, id: &str) -> Option<Fact> {
        let agents = run_agents(Path::new(self.payload.transcript_path?), &self.files(id)?.run?);
        let agent = agents.into_iter().find(|agent| agent.agent_id.as_deref() == Some(id))?;
        let usage = Usage {
            tokens: agent.tokens,
            duration_ms: agent.duration_ms,
            tool_calls: agent.tool_calls,
            model: None,
        };
        Some(ChildActivity { usage, ..ChildActivity::of(id, Activity::Unchanged) }.into())
    }

    /// The aliases of the teammates whose messages the prompt carries.
    fn teammates_heard(&self) -> impl Iterator<Item = String> {
        teammate_messages(self.payload.prompt.unwrap_or_default()).map(|(name, _)| teammate_alias(name))
    }
}
