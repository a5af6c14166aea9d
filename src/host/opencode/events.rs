//! Reads the events that the plugin passes on. In OpenCode each child is a session, which a tool call of its parent's starts.
//!
//! The plugin gives both versions' events the same names. A child gets its row from its parent's call or from its own
//! session's events, whichever comes first, because either can be missing.

use std::path::PathBuf;

use serde::Deserialize;

use super::call_log::LogEvent;
use super::part::{CallInput, MessagePart, ToolCallPart, error_message, model_id, token_counts};
use super::result::{background_ending, brief_in_title};
use crate::base::error::Result;
use crate::family::note::Usage;
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, ChildSelector, Fact};
use crate::family::receipt::Tokens;
use crate::host::hook_event::{ContextNeed, HookEvent, SessionEnding, SessionEvent};
use crate::host::payload::{HookInput, foreign};
use crate::host::report::{interrupted_by_the_user, stopped_with_descendants, with_parent};
use crate::host::transcript::json::Json;

pub const HOST: &str = "opencode";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload<'a> {
    /// The session in which the event happened. For an event about a child's session as a whole, this is its parent.
    session: Option<&'a str>,
    directory: Option<PathBuf>,
    /// Whether `session` is a child's.
    #[serde(default)]
    is_child: bool,
    /// Whether the plugin passes on children's tool calls. That of famfile 0.2 did not.
    #[serde(default)]
    passes_calls: bool,
}

/// The data of an event about a child's session.
#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct ChildSession<'a> {
    id: Json<'a>,
    #[serde(rename = "parentID")]
    parent: Json<'a>,
    title: Json<'a>,
    agent: Json<'a>,
    model: Json<'a>,
    /// The session's total so far.
    tokens: Json<'a>,
    /// The event `child.idle` has one of these three.
    answer: Json<'a>,
    error: Json<'a>,
    interrupted: Json<'a>,
}

pub fn read(call: &HookInput) -> Result<Option<HookEvent>> {
    let payload: Payload<'_> = call.parse()?;
    let session = payload.session.ok_or_else(|| foreign(HOST, "it names no session"))?;
    let data = call.payload["data"].to_string();
    let data = Json(&data);
    let mut hook_event = HookEvent::of(session, payload.directory);
    match call.event.as_str() {
        "context" => {
            hook_event.session_event = SessionEvent::Start { follows_clear: false, env_file: None };
            hook_event.context = ContextNeed::Yes;
        }
        "chat.message" => read_message(&data.parse::<Vec<_>>().unwrap_or_default(), &mut hook_event),
        "tool.execute.before" => {
            let input: CallInput<'_> = data.parse().unwrap_or_default();
            // A child that is being continued has its row already.
            if input.resumed_child().is_some() {
                return Ok(None);
            }
            let brief = input.description.text();
            hook_event.session_event =
                SessionEvent::Spawning(Box::new(ChildInfo { brief, ..ChildInfo::default() }));
        }
        "message.part.updated" => {
            let part: MessagePart<'_> = data.parse().unwrap_or_default();
            let Some(tool_call) = part.tool_call() else { return Ok(None) };
            if payload.is_child {
                log(&mut hook_event, session, LogEvent::of_call(&tool_call));
            }
            if tool_call.is_spawn() && !tool_call.is_copied_into(session) {
                read_spawn(session, &tool_call, &mut hook_event);
            }
        }
        "session.created" | "session.updated" | "child.idle" => {
            read_child_session(&data.parse().unwrap_or_default(), &mut hook_event);
        }
        "session.idle" => {
            let may_block = call.payload["data"]["mayStop"] != true;
            hook_event.session_event =
                SessionEvent::Stop { may_block, running: Some(vec![ChildSelector::Background]) };
        }
        "dispose" => hook_event.session_event = SessionEvent::End(SessionEnding::Final),
        _ => return Ok(None),
    }
    // A log without tool calls would give each child the receipt of one that did nothing.
    if !payload.passes_calls {
        hook_event.log.clear();
    }
    Ok(Some(hook_event))
}

/// Adds `event`, if there is one, to the call log of `child`.
fn log(hook_event: &mut HookEvent, child: &str, event: Option<LogEvent>) {
    hook_event.log.extend(event.map(|event| (child.to_owned(), event.into_line())));
}

/// Reads a message to the session, whose `parts` are the user's prompt or the endings of background children.
fn read_message(parts: &[MessagePart<'_>], hook_event: &mut HookEvent) {
    for part in parts {
        let text = part.text.text().unwrap_or_default();
        if part.synthetic.is_true() {
            if let Some(ending) = background_ending(&text) {
                add_news(ending, hook_event);
            }
        } else if matches!(hook_event.session_event, SessionEvent::Other) {
            hook_event.session_event = SessionEvent::Prompt(text);
        }
    }
}

/// Reads a call by which the session `parent` starts a child. The plugin sends the call again at each change.
fn read_spawn(parent: &str, call: &ToolCallPart<'_>, hook_event: &mut HookEvent) {
    let Some(child) = call.child() else { return };
    let change = ChildActivity {
        usage: call.usage(),
        turn: call.id.clone(),
        ..ChildActivity::of(&child.id, call.activity())
    };
    if matches!(change.activity, Activity::Started) {
        let prompt = LogEvent::Prompt {
            text: call.input.prompt.text().unwrap_or_default(),
            folder: hook_event.folder.as_ref().map(|folder| folder.to_string_lossy().into_owned()),
        };
        log(hook_event, &child.id, Some(prompt));
    }
    hook_event.facts.extend(with_parent(ChildInfo { parent: Some(ChildSelector::id(parent)), ..child }));
    add_news(change, hook_event);
}

/// Reads what a child's own session says: that it exists, what it has cost, and how its turn ended.
fn read_child_session(session: &ChildSession<'_>, hook_event: &mut HookEvent) {
    let Some(id) = session.id.text() else { return };
    if let Some(parent) = session.parent.text() {
        hook_event.facts.extend(with_parent(ChildInfo {
            kind: session.agent.text(),
            brief: session.title.text().map(|title| brief_in_title(&title).to_owned()),
            parent: Some(ChildSelector::Id(parent)),
            ..ChildInfo::of(&id)
        }));
    }
    let tokens = token_counts(session.tokens).filter(|tokens| tokens.total() > 0);
    log(hook_event, &id, tokens.map(LogEvent::Tokens));
    let activity = if session.interrupted.is_true() {
        interrupted_by_the_user()
    } else if let Some(error) = error_message(session.error) {
        Activity::Failed(error)
    } else if let Some(answer) = session.answer.text() {
        Activity::Ended(Some(answer))
    } else {
        Activity::Unchanged
    };
    let usage =
        Usage { tokens: tokens.map(Tokens::total), model: model_id(session.model), ..Usage::default() };
    add_news(ChildActivity { usage, ..ChildActivity::of(&id, activity) }, hook_event);
}

/// Adds the news of one child to the facts, and to that child's call log if it is an ending.
fn add_news(change: ChildActivity, hook_event: &mut HookEvent) {
    let ChildSelector::Id(child) = change.who.clone() else { return };
    let ending = match &change.activity {
        Activity::Ended(Some(answer)) | Activity::Delivered(Some(answer)) => {
            Some(LogEvent::Answer(answer.clone()))
        }
        Activity::Failed(error) => Some(LogEvent::Error(error.clone())),
        _ => None,
    };
    log(hook_event, &child, ending);
    if matches!(change.activity, Activity::Cancelled(_)) {
        hook_event.facts.extend(stopped_with_descendants(&child, change));
    } else {
        hook_event.facts.push(Fact::Did(change));
    }
}
