//! Translates each of Claude Code's hook events into facts about its children.
//!
//! Events can come twice, late or out of order. Each is translated by itself, and the rules in `family/op/observe`
//! make repeats harmless.

use std::path::Path;

use serde_json::Value;

use super::event::{ClaudeEvent, HOST, WORKFLOW_AGENT, results_reached, text, workflow};
use super::files::{await_files, is_helper};
use crate::base::error::Result;
use crate::family::note::{TEAMMATE, Usage};
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::{HookEvent, SessionEnding, SessionEvent};
use crate::host::notification::{Notification, TaskKind};
use crate::host::payload::HookInput;
use crate::host::report::{stopped_with_descendants, with_parent};
use crate::store::env::variable;

/// famfile's name for a second hook on `SubagentStart`, for which the host does not wait. It can therefore read the
/// files that give a foreground child its brief, its parent and its planned row while it runs.
pub const CHILD_RUNNING: &str = "SubagentRunning";

/// Translates the event in `call`.
pub fn read(call: &HookInput) -> Result<HookEvent> {
    let event = ClaudeEvent::of(call)?;
    let mut hook_event = event.payload.hook_event(HOST, call)?;
    // The payload's folder follows the agent's `cd`, even into another repository.
    hook_event.folder = variable("CLAUDE_PROJECT_DIR").or(hook_event.folder);
    hook_event.looks_up = !matches!(call.event.as_str(), "SubagentStop" | CHILD_RUNNING);
    hook_event.process = std::env::var("CLAUDE_PID").ok();
    hook_event.facts = event.listed();
    match &mut hook_event.session_event {
        SessionEvent::Start { follows_clear, env_file } => {
            *follows_clear = event.json["source"] == "clear";
            *env_file = variable("CLAUDE_ENV_FILE");
        }
        SessionEvent::Stop { running, .. } => *running = event.running(),
        SessionEvent::End(ending) if event.json["reason"] == "clear" => *ending = SessionEnding::Cleared,
        _ => {}
    }
    match call.event.as_str() {
        "SubagentStart" | "SubagentStop" => hook_event.facts.extend(event.own(&call.event)?),
        "StopFailure" if event.payload.agent_id.is_some() => hook_event.facts.extend(event.own(&call.event)?),
        CHILD_RUNNING => {
            let id = event.payload.agent(HOST)?;
            await_files(Path::new(event.payload.transcript_path.unwrap_or_default()), id);
            hook_event.facts.push(Fact::Described(event.child_info(id, event.payload.agent_type)));
        }
        "PreToolUse" if matches!(event.payload.tool_name, Some("Agent" | "Task")) => {
            let brief = text(&event.json["tool_input"]["description"]);
            hook_event.session_event =
                SessionEvent::Spawning(Box::new(ChildInfo { brief, ..ChildInfo::default() }));
        }
        "PostToolUse" => {
            hook_event.facts.extend(event.tool_used().unwrap_or_default());
            let response = &event.json["tool_response"];
            if response["status"] != "completed" {
                hook_event.spawned = text(&response["agentId"]);
            }
        }
        "UserPromptSubmit" => {
            for notification in Notification::all_in(event.payload.prompt.unwrap_or_default()) {
                hook_event.session_event = SessionEvent::Other;
                hook_event.facts.extend(event.notified(&notification).unwrap_or_default());
            }
        }
        _ => {}
    }
    Ok(hook_event)
}

impl ClaudeEvent<'_> {
    /// The facts of the `event` that a sub-agent sends about itself: its start, its stop or its failure.
    fn own(&self, event: &str) -> Result<Vec<Fact>> {
        let id = self.payload.agent(HOST)?;
        if is_helper(id) {
            return Ok(Vec::new());
        }
        let child = self.child_info(id, self.payload.agent_type);
        let message = self.payload.last_assistant_message.map(str::to_owned);
        let meta = self.files(id).and_then(|files| files.meta);
        let activity = match event {
            "SubagentStart" => Activity::Started,
            "SubagentStop" if meta.as_ref().is_some_and(|meta| meta.is_whole_turn) => {
                Activity::Delivered(message)
            }
            "SubagentStop" => Activity::Ended(message),
            _ => Activity::Failed(message.unwrap_or_else(|| "an API error ended it".to_owned())),
        };
        // A compaction sends a stop too, under an id that never started and has no files.
        let may_be_compaction = event == "SubagentStop" && meta.is_none();
        let model = text(&self.json["model"]).or(meta.and_then(|meta| meta.model));
        let change = ChildActivity {
            usage: Usage { model, ..Usage::default() },
            transcript: self.payload.agent_transcript_path.map(str::to_owned),
            ..ChildActivity::of(id, activity)
        };
        let mut facts = if may_be_compaction { Vec::new() } else { with_parent(child) };
        facts.push(change.into());
        Ok(facts)
    }

    fn tasks(&self) -> Option<&Vec<Value>> {
        self.json["background_tasks"].as_array()
    }

    /// What the list of background tasks says. It leaves out foreground children, and can lag.
    fn listed(&self) -> Vec<Fact> {
        let mut rows = Vec::new();
        let mut changes = Vec::new();
        for task in self.tasks().into_iter().flatten() {
            let Some(id) = task["id"].as_str() else { continue };
            let child = match task["type"].as_str() {
                Some("subagent") => self.child_info(id, task["agent_type"].as_str()),
                Some("workflow") => workflow(id),
                _ => continue,
            };
            let brief = text(&task["description"]).or(child.brief);
            rows.extend(with_parent(ChildInfo { brief, outlives_parent: true, ..child }));
            let why =
                |what: &str| text(&task["error"]).unwrap_or_else(|| format!("the host lists it as {what}"));
            let change = match task["status"].as_str() {
                _ if is_running(task) => ChildActivity::of(id, Activity::Alive),
                Some("completed") => ChildActivity::of(id, Activity::Ended(None)).late(),
                Some("failed" | "error" | "errored") => {
                    ChildActivity::of(id, Activity::Failed(why("failed"))).late()
                }
                _ => ChildActivity::of(id, Activity::Cancelled(why("stopped"))).late(),
            };
            changes.push(change.into());
        }
        [rows, changes].concat()
    }

    /// The children that the event lists as running, or `None` if it has no list. A workflow's agents and teammates
    /// are not listed under their own ids, so an alias stands for them all.
    fn running(&self) -> Option<Vec<ChildSelector>> {
        let mut running = Vec::new();
        for task in self.tasks()?.iter().filter(|task| is_running(task)) {
            running.extend(task["id"].as_str().map(ChildSelector::id));
            match task["type"].as_str() {
                Some("workflow") => running.push(ChildSelector::Alias(WORKFLOW_AGENT.to_owned())),
                Some("teammate") => running.push(ChildSelector::Alias(TEAMMATE.to_owned())),
                _ => {}
            }
        }
        Some(running)
    }

    /// The facts of a `notification` that a background task has ended.
    fn notified(&self, notification: &Notification<'_>) -> Option<Vec<Fact>> {
        let id = notification.id()?;
        let change = notification.change()?;
        let task = notification.task();
        let mut facts = match &task {
            TaskKind::Agent(brief) => {
                with_parent(ChildInfo { brief: Some(brief.clone()), ..self.child_info(&id, None) })
            }
            TaskKind::Workflow(brief) => {
                with_parent(ChildInfo { brief: Some(brief.clone()), ..workflow(&id) })
            }
            TaskKind::Other => Vec::new(),
        };
        facts.push(results_reached(&id));
        if matches!(change.activity, Activity::Cancelled(_)) {
            facts.extend(stopped_with_descendants(&id, change));
        } else {
            facts.push(change.into());
        }
        Some(facts)
    }
}

/// Whether a listed `task` still runs. An unknown status counts as running.
fn is_running(task: &Value) -> bool {
    let endings = ["completed", "failed", "error", "errored", "killed", "stopped", "cancelled"];
    task["status"].as_str().is_none_or(|status| !endings.contains(&status))
}
