//! Translates each of Codex's hook events into facts about its children.
//!
//! The v1 tools name a child by its id, and the v2 tools by its path, such as `/root/audit`. A child's stop only
//! submits its answer. It is delivered when a tool hands it to the parent.

use std::path::Path;

use serde_json::Value;

use super::delegation::{ending, message};
use super::origin::{Origin, ROOT, child_info, last_part, short_alias};
use crate::base::error::Result;
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::host::hook_event::{HookEvent, SessionEvent};
use crate::host::payload::HookInput;
use crate::host::protocol::CommonPayload;
use crate::host::report::{stopped_by_its_parent, stopped_with_descendants, with_parent};

pub const HOST: &str = "codex";

struct CodexEvent<'a> {
    payload: CommonPayload<'a>,
    json: &'a Value,
}

/// Translates the event in `call`.
pub fn read(call: &HookInput) -> Result<HookEvent> {
    let event = CodexEvent { payload: call.parse()?, json: &call.payload };
    let payload = &event.payload;
    let input = &call.payload["tool_input"];
    let mut hook_event = payload.hook_event(HOST, call)?;
    let is_spawn = payload.tool_name.is_some_and(|tool| tool.ends_with("spawn_agent"));
    match call.event.as_str() {
        "SubagentStart" => hook_event.facts = event.own(payload.transcript_path, Activity::Started)?,
        // Each turn of a v1 child begins so, a follow-up's too.
        "UserPromptSubmit" if payload.agent_id.is_some() => {
            hook_event.facts = event.own(payload.transcript_path, Activity::Started)?;
        }
        "SubagentStop" if payload.agent_type != Some("") => {
            let activity = Activity::Ended(payload.last_assistant_message.map(str::to_owned));
            hook_event.facts = event.own(payload.agent_transcript_path, activity)?;
        }
        "PreToolUse" if is_spawn => {
            let task_name = input["task_name"].as_str().map(str::to_owned);
            let brief = if task_name.is_none() { message(input) } else { None };
            hook_event.session_event =
                SessionEvent::Spawning(Box::new(ChildInfo { brief, task_name, ..ChildInfo::default() }));
        }
        "PostToolUse" => {
            let response = event.response();
            hook_event.facts = event.tool_used(input, &response).unwrap_or_default();
            if is_spawn {
                hook_event.spawned = response["agent_id"].as_str().map(str::to_owned);
            }
        }
        _ => {}
    }
    // No hook reports a result that reaches a parent without a wait, or how a follow-up goes. A beginning brings neither.
    let is_a_beginning = call.event == "SubagentStart" || (call.event == "PostToolUse" && is_spawn);
    hook_event.looks_up = !is_a_beginning;
    Ok(hook_event)
}

/// The ending in a status that a tool has handed to the parent. After a follow-up, a result may be the last turn's.
fn handed_over(who: ChildSelector, status: &Value) -> Option<ChildActivity> {
    let activity = ending(status)?;
    Some(ChildActivity {
        may_be_late: matches!(activity, Activity::Delivered(_)),
        ..ChildActivity::new(who, activity)
    })
}

impl CodexEvent<'_> {
    /// The facts of an event that a sub-agent sends about itself. The first line of its `transcript` gives its parent
    /// and its path.
    fn own(&self, transcript: Option<&str>, activity: Activity) -> Result<Vec<Fact>> {
        let id = self.payload.agent(HOST)?;
        let origin = transcript.and_then(|transcript| Origin::of(Path::new(transcript)).ok()?);
        let origin = origin.filter(|origin| origin.id.as_deref().is_none_or(|own| own == id));
        let own_transcript = if origin.is_some() { transcript.map(str::to_owned) } else { None };
        let child = child_info(id, origin.unwrap_or_default(), self.payload.session_id);
        let child = ChildInfo {
            kind: self.payload.agent_type.map(str::to_owned),
            brief: child.brief.or(self.payload.prompt.map(str::to_owned)),
            transcript: own_transcript,
            ..child
        };
        let usage = Usage { model: self.json["model"].as_str().map(str::to_owned), ..Usage::default() };
        let change = ChildActivity {
            usage,
            transcript: self.payload.agent_transcript_path.map(str::to_owned),
            turn: self.json["turn_id"].as_str().map(str::to_owned),
            ..ChildActivity::of(id, activity)
        };
        Ok([with_parent(child), vec![change.into()]].concat())
    }

    /// The tool's response. It is JSON in a string, or plain words if the tool has failed.
    fn response(&self) -> Value {
        match &self.json["tool_response"] {
            Value::String(text) => serde_json::from_str(text).unwrap_or_else(|_| text.as_str().into()),
            other => other.clone(),
        }
    }

    /// The facts of a `PostToolUse` event. Tools are matched by the ends of their names, since those may have a
    /// prefix.
    fn tool_used(&self, input: &Value, response: &Value) -> Option<Vec<Fact>> {
        let tool = self.payload.tool_name?;
        let caller = self.payload.agent_id;
        let target = || input["target"].as_str().or(input["id"].as_str());
        if tool.ends_with("spawn_agent") {
            return Some(with_parent(ChildInfo {
                kind: input["agent_type"].as_str().map(str::to_owned),
                brief: message(input),
                parent: caller.map(ChildSelector::id),
                ..ChildInfo::of(response["agent_id"].as_str()?)
            }));
        }
        if tool.ends_with("send_input") || tool.ends_with("followup_task") {
            let has_failed = response.as_str().is_some_and(|words| !words.is_empty());
            return (!has_failed).then_some(self.followed_up(target()?, tool.ends_with("send_input")));
        }
        if tool.ends_with("wait_agent") {
            return self.waited(response);
        }
        if tool.ends_with("list_agents") {
            return Some(response["agents"].as_array()?.iter().filter_map(listed).flatten().collect());
        }
        if tool.ends_with("close_agent") || tool.ends_with("interrupt_agent") {
            return Some(self.stopped(
                target()?,
                response.get("previous_status")?,
                tool.ends_with("close_agent"),
            ));
        }
        None
    }

    /// The two ways in which a v2 tool's `target` may name a child: as a path, whole or from the caller's, and as an
    /// id.
    fn named(&self, target: &str) -> [ChildSelector; 2] {
        let is_whole = target.starts_with('/');
        let alias = if is_whole { target.to_owned() } else { short_alias(self.payload.agent_id, target) };
        [ChildSelector::Alias(alias), ChildSelector::id(target)]
    }

    /// The facts that the child `target` has been given more work. `is_by_id` is true for v1.
    fn followed_up(&self, target: &str, is_by_id: bool) -> Vec<Fact> {
        let turn = self.payload.tool_use_id.map(str::to_owned);
        let started =
            |who| ChildActivity { turn: turn.clone(), ..ChildActivity::new(who, Activity::Started) }.into();
        if is_by_id {
            return vec![Fact::Exists(ChildInfo::of(target)), started(ChildSelector::id(target))];
        }
        let row = target.starts_with('/').then(|| mentioned(target));
        row.into_iter().chain(self.named(target).map(started)).collect()
    }

    /// The facts in the `response` of `wait_agent`. v1 names each child that has ended. v2 names none, and hands the
    /// caller all that its children have sent.
    fn waited(&self, response: &Value) -> Option<Vec<Fact>> {
        let Some(statuses) = response["status"].as_object() else {
            let children =
                ChildSelector::Submitted { parent: self.payload.agent_id.map(str::to_owned), alias: None };
            return (response["timed_out"] == false)
                .then(|| vec![ChildActivity::new(children, Activity::Delivered(None)).into()]);
        };
        let facts = statuses.iter().filter_map(|(id, status)| {
            Some([Fact::Exists(ChildInfo::of(id)), handed_over(ChildSelector::id(id), status)?.into()])
        });
        Some(facts.flatten().collect())
    }

    /// The facts that the child `target`, whose status was `previous`, has been closed or else interrupted. Only
    /// closing ends its descendants too.
    fn stopped(&self, target: &str, previous: &Value, is_closed: bool) -> Vec<Fact> {
        let was_running = matches!(previous.as_str(), Some("running" | "pending_init"));
        let change = |who: ChildSelector| {
            if was_running {
                Some(ChildActivity::new(who, stopped_by_its_parent()))
            } else {
                handed_over(who, previous)
            }
        };
        if !is_closed || target.starts_with('/') {
            return self.named(target).into_iter().filter_map(change).map(Fact::from).collect();
        }
        let own = change(ChildSelector::id(target))
            .unwrap_or_else(|| ChildActivity::of(target, Activity::Unchanged));
        let row = was_running.then(|| Fact::Exists(ChildInfo::of(target)));
        let mut facts = Vec::from_iter(row);
        facts.extend(stopped_with_descendants(target, ChildActivity::of(target, Activity::Unchanged)));
        facts.push(own.into());
        facts
    }
}

/// The fact that there is a child at `path`, whose id is not known.
fn mentioned(path: &str) -> Fact {
    let parent = path.rsplit_once('/').map(|(parent, _)| parent).filter(|parent| *parent != ROOT);
    Fact::Mentioned(ChildInfo {
        brief: Some(path.to_owned()),
        aliases: vec![path.to_owned()],
        task_name: Some(last_part(path).to_owned()),
        parent: parent.map(|parent| ChildSelector::Alias(parent.to_owned())),
        ..ChildInfo::of(path)
    })
}

/// What one entry of v2's `list_agents` says. The list shows a result to whoever asked, who need not be the parent.
fn listed(agent: &Value) -> Option<Vec<Fact>> {
    let path = agent["agent_name"].as_str().filter(|path| *path != ROOT)?;
    let who = ChildSelector::Alias(path.to_owned());
    let status = &agent["agent_status"];
    let change = match (status.as_str(), ending(status)) {
        (Some("running" | "pending_init"), _) => ChildActivity::new(who, Activity::Alive),
        (Some("interrupted" | "shutdown"), _) => {
            ChildActivity::new(who, Activity::Cancelled("the host lists it as stopped".to_owned())).late()
        }
        (_, Some(Activity::Delivered(answer))) => ChildActivity::new(who, Activity::Ended(answer)).late(),
        (_, activity) => ChildActivity::new(who, activity?),
    };
    Some(vec![mentioned(path), change.into()])
}
