//! The adapter for Cursor. It follows Cursor's documentation, and has not been run against the program.
//!
//! A stop need not name its child, and a background child sends none, so children are also found by their task and by
//! their own conversation's id. A stop that fits several children ends none.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::adapter::Adapter;
use super::hook_event::{ContextNeed, HookEvent, HookReply, SessionEnding, SessionEvent};
use super::payload::{HookInput, foreign};
use super::setup::{Hooks, InstallScope, InstallSite, McpRegistration, SettingsPaths, command};
use crate::base::error::Result;
use crate::family::note::Usage;
use crate::family::op::observe::text::planned_id;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};

pub struct CursorHost;

#[derive(Deserialize)]
struct Payload {
    conversation_id: Option<String>,
    parent_conversation_id: Option<String>,
    workspace_roots: Option<Vec<String>>,
    subagent_id: Option<String>,
    subagent_type: Option<String>,
    subagent_model: Option<String>,
    task: Option<String>,
    description: Option<String>,
    error_message: Option<String>,
    prompt: Option<String>,
    status: Option<String>,
    summary: Option<String>,
    agent_transcript_path: Option<String>,
    duration_ms: Option<Value>,
    tool_call_count: Option<Value>,
    /// How many times a stop hook has made the agent go on.
    loop_count: Option<u64>,
}

impl Adapter for CursorHost {
    fn name(&self) -> &'static str {
        "cursor"
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn tested_versions(&self) -> &'static [&'static str] {
        &[]
    }

    fn read(&self, call: &HookInput) -> Result<Option<HookEvent>> {
        let payload: Payload = call.parse()?;
        let is_of_a_child = call.event.starts_with("subagent");
        let parent = if is_of_a_child { payload.parent_conversation_id.as_ref() } else { None };
        let conversation = match parent.or(payload.conversation_id.as_ref()) {
            Some(conversation) if !call.event.is_empty() => conversation,
            _ => return Err(foreign(self.name(), "it names none of its events")),
        };
        let root = payload.workspace_roots.iter().flatten().next();
        let mut hook_event = HookEvent::of(conversation, root.map(|root| folder(root, cfg!(windows))));
        match call.event.as_str() {
            "sessionStart" => {
                hook_event.session_event = SessionEvent::Start { follows_clear: false, env_file: None };
                hook_event.context = ContextNeed::Yes;
            }
            "beforeSubmitPrompt" => {
                hook_event.session_event = SessionEvent::Prompt(payload.prompt.unwrap_or_default())
            }
            "subagentStart" => {
                let child =
                    payload.child_info().ok_or_else(|| foreign(self.name(), "it names no sub-agent"))?;
                let started = ChildActivity {
                    usage: payload.usage(),
                    ..ChildActivity::of(&child.id, Activity::Started)
                };
                hook_event.facts = vec![Fact::Exists(child.clone()), started.into()];
                hook_event.child_sessions.extend(payload.own_conversation().map(str::to_owned));
                hook_event.session_event = SessionEvent::Spawning(Box::new(child));
            }
            "subagentStop" => hook_event.facts = payload.ending(),
            "stop" => {
                let is_aborted = payload.status.as_deref() == Some("aborted");
                let may_block = payload.loop_count.unwrap_or(0) == 0 && !is_aborted;
                hook_event.session_event = SessionEvent::Stop { may_block, running: None };
                // A background child sends no `subagentStop`, so the stop of its own conversation is all that tells of its end.
                let ending = match payload.activity() {
                    Activity::Delivered(summary) => Activity::Ended(summary),
                    other => other,
                };
                hook_event.facts_if_child.push(
                    ChildActivity::new(ChildSelector::Alias(conversation_alias(conversation)), ending).into(),
                );
            }
            "sessionEnd" => hook_event.session_event = SessionEvent::End(SessionEnding::Final),
            _ => return Ok(None),
        }
        Ok(Some(hook_event))
    }

    /// Cursor waits for an explicit "allow" or "continue". If the event is unknown, as after a failure, the reply has
    /// both.
    fn reply(&self, event: &str, words: &HookReply) -> Option<Value> {
        let texts = [
            ("systemMessage", &words.message),
            ("additional_context", &words.context),
            ("followup_message", &words.block),
            ("user_message", &words.refusal),
        ];
        let mut reply: Map<String, Value> = texts
            .into_iter()
            .filter_map(|(name, text)| Some((name.to_owned(), json!(text.as_ref()?))))
            .collect();
        if matches!(event, "subagentStart" | "") {
            reply.insert("permission".into(), json!(if words.refusal.is_some() { "deny" } else { "allow" }));
        }
        if matches!(event, "beforeSubmitPrompt" | "") {
            reply.insert("continue".into(), json!(true));
        }
        (!reply.is_empty()).then_some(Value::Object(reply))
    }

    /// Cursor also runs the hooks in Claude Code's settings.
    fn has_sent(&self, call: &HookInput) -> bool {
        call.payload["conversation_id"].is_string()
    }

    fn has_child_sessions(&self) -> bool {
        true
    }

    fn places(&self, site: &InstallSite, scope: InstallScope) -> Result<SettingsPaths> {
        let folder = site.base(scope)?.join(".cursor");
        Ok(SettingsPaths {
            hooks: folder.join("hooks.json"),
            is_personal: false,
            skills: folder.join("skills"),
        })
    }

    fn hooks(&self, block: bool) -> Result<Hooks> {
        let events =
            ["sessionStart", "beforeSubmitPrompt", "subagentStart", "subagentStop", "stop", "sessionEnd"];
        let entry = |event: &str| {
            let command = command(self.name(), None, block && matches!(event, "stop" | "subagentStart"));
            (event.to_owned(), json!({"command": command}))
        };
        Ok(Hooks::Entries { required: vec![("version", json!(1))], entries: events.map(entry).into() })
    }

    fn mcp(&self, site: &InstallSite) -> McpRegistration {
        let approval =
            "turn the server `famfile` on in Cursor's MCP settings, and approve its tools when it asks";
        McpRegistration::usual(site.top.join(".cursor").join("mcp.json"), approval)
    }

    fn next_step(&self) -> &'static str {
        "check that a sub-agent gets a row: these hooks follow Cursor's documentation and have not been run in it"
    }
}

impl Payload {
    /// The conversation that a child has to itself, where its event names one apart from its parent's.
    fn own_conversation(&self) -> Option<&str> {
        let parent = self.parent_conversation_id.as_deref()?;
        self.conversation_id.as_deref().filter(|own| *own != parent)
    }

    /// The child that the event is about, if it gives an id.
    fn child_info(&self) -> Option<ChildInfo> {
        let id = self.subagent_id.as_deref()?;
        let conversations = [id].into_iter().chain(self.own_conversation()).map(conversation_alias);
        let texts = || self.description.iter().chain(&self.task).filter(|text| !text.trim().is_empty());
        Some(ChildInfo {
            kind: self.subagent_type.clone(),
            brief: texts().find(|text| planned_id(text).is_some()).or(texts().next()).cloned(),
            aliases: [task_alias(self.task.as_deref())].into_iter().chain(conversations).collect(),
            parent: self
                .parent_conversation_id
                .as_deref()
                .map(|parent| ChildSelector::Alias(conversation_alias(parent))),
            ..ChildInfo::of(id)
        })
    }

    /// How the child ended, by the event's `status`.
    fn activity(&self) -> Activity {
        let why = || {
            self.error_message
                .iter()
                .chain(&self.summary)
                .find(|text| !text.is_empty())
                .cloned()
                .unwrap_or_default()
        };
        match self.status.as_deref() {
            Some("completed") => Activity::Delivered(self.summary.clone()),
            Some("error") => Activity::Failed(why()),
            Some("aborted") => Activity::Cancelled(why()),
            _ => Activity::Ended(self.summary.clone()),
        }
    }

    fn usage(&self) -> Usage {
        Usage {
            tokens: None,
            duration_ms: self.duration_ms.as_ref().and_then(Value::as_u64),
            tool_calls: self.tool_call_count.as_ref().and_then(Value::as_u64),
            model: self.subagent_model.clone(),
        }
    }

    /// The facts of a `subagentStop`. It need not give an id, and then only its task tells which child it is.
    fn ending(&self) -> Vec<Fact> {
        let by_task = || ChildSelector::Only(task_alias(self.task.as_deref()));
        let who = self.subagent_id.clone().map_or_else(by_task, ChildSelector::Id);
        let transcript = self.agent_transcript_path.clone();
        let change =
            ChildActivity { usage: self.usage(), transcript, ..ChildActivity::new(who, self.activity()) };
        self.child_info().map(Fact::Exists).into_iter().chain([change.into()]).collect()
    }
}

/// The task's first line, which is also the row's brief unless that is planned or corrected.
fn task_alias(task: Option<&str>) -> String {
    super::report::gist(task).unwrap_or_default()
}

fn conversation_alias(id: &str) -> String {
    format!("<conversation {id}>")
}

/// The folder that a workspace `root` names. On Windows it comes as the path of a URL, such as `/c:/work`.
fn folder(root: &str, is_windows: bool) -> PathBuf {
    match root.as_bytes() {
        [b'/', drive, b':', ..] if is_windows && drive.is_ascii_alphabetic() => root[1..].into(),
        _ => root.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_loses_the_slash_before_its_drive_only_on_windows() {
        assert_eq!(folder("/c:/work", true), PathBuf::from("c:/work"));
        assert_eq!(folder("/c:/work", false), PathBuf::from("/c:/work"));
        assert_eq!(folder("/work", true), PathBuf::from("/work"));
    }
}
