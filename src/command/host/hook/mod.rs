//! `hook`: records one event of a host's. It never fails, since that could stall the host: a failure is in its report.

mod clear;
mod conversation;
mod look_up;
mod receipts;
pub mod report;
mod start;
mod stop;
mod text;

use std::time::Duration;

use clap::Args;

use self::conversation::Conversation;
use self::report::DuplicateBrief;
pub use self::report::HookReport;
use crate::base::error::{Error, Result};
use crate::command::invocation::{Command, CommandUsage, Invocation, Response};
use crate::command::{Request, Workspace, input};
use crate::family::lookup;
use crate::family::op::observe::Fact;
use crate::family::op::observe::text::title_of;
use crate::host::hook_event::{ContextNeed, HookEvent, SessionEnding, SessionEvent};
use crate::host::payload::{self, HookInput, foreign};
use crate::host::{HOSTS, Host};
use crate::render::{Render, Terminal};
use crate::store::migration::migrate_project;
use crate::store::privacy::tighten_folders;
use crate::store::routes::{Route, add_route};
use crate::store::sidecar::state;

/// Record a host's event from standard input; it always exits 0
#[derive(Args)]
pub struct HookArgs {
    /// The host that is calling
    #[arg(value_parser = input::host())]
    host: Host,
    /// The event, for a host whose payloads do not name it
    #[arg(long, value_name = "NAME")]
    event: Option<String>,
    /// Hold the agent back once if it stops with a child open, and refuse a planned child that cannot start
    #[arg(long)]
    block: bool,
}

impl Command for HookArgs {
    const USAGE: CommandUsage = CommandUsage {
        example: "hook claude < payload.json",
        honours: &["file", "thread", "dry_run", "lock_timeout", "max_lines"],
    };

    fn respond(self, cli: &Invocation<'_>) -> Result<Response> {
        let event = self.event.as_deref();
        let report = payload::receive(std::io::stdin().lock()).and_then(|payload| {
            cli.workspace.run(Hook { host: self.host, event, block: self.block, payload: &payload })
        });
        Ok(match report {
            // A host reads its own form of JSON, with or without --json.
            Ok(report) => report.render(Terminal::default()).into(),
            Err(error) => failure(Some(self.host), event, error.to_string()),
        })
    }
}

/// The answer to a hook that was called wrongly. Hosts take exit code 2 to mean "block", so it is no usage error.
pub fn misused(words: &[String], cause: &Error) -> Response {
    let host = words.iter().find_map(|word| crate::host::named(word));
    failure(host, None, format!("{cause}; run `famfile install` again"))
}

fn failure(host: Option<Host>, event: Option<&str>, cause: String) -> Response {
    HookReport { failure: Some(cause), ..HookReport::new(host, event, false) }
        .render(Terminal::default())
        .into()
}

/// A call with its payload.
pub struct Hook<'a> {
    pub host: Host,
    /// The event's name, for a host whose payloads lack it.
    pub event: Option<&'a str>,
    /// Whether to hold back a stop with children open, and to refuse a spawn that comes too early.
    pub block: bool,
    pub payload: &'a [u8],
}

impl Request for Hook<'_> {
    type Report = HookReport;

    fn run(self, workspace: &Workspace) -> Result<HookReport> {
        let mut report = HookReport::new(Some(self.host), self.event, workspace.settings.dry_run);
        if let Err(error) = self.answer(workspace, &mut report) {
            report.failure = Some(error.to_string());
        }
        Ok(report)
    }
}

impl Hook<'_> {
    /// Handles the event: finds its conversation, records its facts, and puts what the agent must be told in `report`.
    fn answer(&self, workspace: &Workspace, report: &mut HookReport) -> Result<()> {
        let call = HookInput::new(self.event, self.payload)?;
        report.event.clone_from(&call.event);
        if let Some(sender) =
            HOSTS.iter().find(|other| other.name() != self.host.name() && other.has_sent(&call))
        {
            return Err(foreign(self.host.name(), &format!("it comes from {}", sender.title())));
        }
        let Some(mut hook_event) = self.host.read(&call)? else { return Ok(()) };
        let conversation = Conversation::of(self.host, workspace, &mut hook_event)?;
        let conversation = clear::continued(conversation, &mut hook_event, report)?;
        conversation.remember(&hook_event, report);
        report.warnings.extend(conversation.keep_log(&mut hook_event).err().map(Into::into));
        let loaded = if hook_event.looks_up { conversation.store.load().ok() } else { None };
        let mut found = match &loaded {
            Some(loaded) => look_up::facts(&conversation, loaded, &call, &hook_event),
            None => Vec::new(),
        };
        if self.block
            && let SessionEvent::Spawning(child) = &hook_event.session_event
        {
            // A child that is at work may not have taken its planned row yet.
            conversation.record(std::mem::take(&mut found), report);
            report.refusal = conversation.objection_to(child);
            if report.refusal.is_some() {
                return Ok(());
            }
        }
        let facts = in_order(found, &mut hook_event, conversation.owns_family);
        conversation.record(facts, report);
        // At a stop, a host takes no context for the model.
        report.tells_flags = self.block
            && !matches!(hook_event.session_event, SessionEvent::Stop { .. } | SessionEvent::End(_));
        report.twin = hook_event.spawned.as_deref().and_then(|id| twin(&conversation, id));
        match &hook_event.session_event {
            SessionEvent::Stop { may_block, running } => {
                stop::judge(
                    &conversation,
                    loaded,
                    running.as_deref().unwrap_or_default(),
                    self.block && *may_block,
                    report,
                )?;
            }
            SessionEvent::End(_) if conversation.store.is_dry() => {}
            SessionEvent::End(ending) => {
                conversation.memo.remove();
                conversation.sidecar.remove_bookmarks();
                if *ending == SessionEnding::Cleared {
                    clear::note_cleared(&conversation, hook_event.process.clone())?;
                }
            }
            _ => {}
        }
        if conversation.wants_context(&hook_event) {
            start::give_context(&conversation, &hook_event.session_event, report);
        }
        Ok(())
    }
}

/// Takes the event's facts out of `hook_event`, and puts those `found` in the transcripts among them.
///
/// They go after the facts that add rows, which they may need, and before the first fact that moves a row.
fn in_order(found: Vec<Fact>, hook_event: &mut HookEvent, owns_family: bool) -> Vec<Fact> {
    let mut facts = std::mem::take(&mut hook_event.facts);
    let first_news = facts.iter().position(|fact| matches!(fact, Fact::Did(_))).unwrap_or(facts.len());
    facts.splice(first_news..first_news, found);
    match &hook_event.session_event {
        SessionEvent::Stop { running: Some(running), .. } => facts.push(Fact::OnlyRunning(running.clone())),
        SessionEvent::End(SessionEnding::Final) => facts.push(Fact::SessionEnded { owns_family }),
        _ => {}
    }
    facts
}

/// The open child that has the same brief as the one that has just been started.
fn twin(conversation: &Conversation, host_id: &str) -> Option<DuplicateBrief> {
    conversation.ask(
        |notes| notes.for_host_id(host_id),
        |view| {
            let child = view.by_id(host_id)?;
            let twin = lookup::with_same_brief(view.family, child.id(), child.parent_id(), &child.brief())
                .filter(|twin| twin.is_open())?;
            Some(DuplicateBrief { child: child.id().clone(), twin: twin.id().clone() })
        },
    )?
}

impl Conversation {
    /// Keeps for the conversation's later hooks what only this event tells.
    fn remember(&self, hook_event: &HookEvent, report: &mut HookReport) {
        if self.store.is_dry() {
            return;
        }
        tighten_folders(&self.store);
        match &hook_event.session_event {
            SessionEvent::Start { .. } => {
                const MIGRATION_TIME: Duration = Duration::from_millis(300);
                state::forget_old_memos();
                let errors = migrate_project(&self.workspace.project, false, Some(MIGRATION_TIME));
                report.warnings.extend(errors.into_iter().take(1).map(Into::into));
                self.memo.change(|_| {});
            }
            SessionEvent::Prompt(prompt) => {
                let title = title_of(prompt);
                self.memo.change(|memo| memo.title = memo.title.take().or(title));
            }
            SessionEvent::Compaction => self.memo.change(|memo| memo.needs_context = true),
            _ => {}
        }
        if self.host.has_child_sessions() {
            let route = Route { conversation: self.id.clone(), is_child: true };
            let children = hook_event
                .facts
                .iter()
                .filter(|fact| matches!(fact, Fact::Exists(_)))
                .filter_map(Fact::subject);
            for session in children.chain(hook_event.child_sessions.iter().map(String::as_str)) {
                if self.routes.of(session).is_none()
                    && let Err(error) = add_route(&self.store, session, &route)
                {
                    report.warnings.push(error.into());
                }
            }
        }
    }

    /// Whether to give the model its context now: at a start, or at the first chance after a compaction.
    fn wants_context(&self, hook_event: &HookEvent) -> bool {
        if hook_event.context == ContextNeed::No {
            return false;
        }
        let was_lost = self.memo.read().needs_context;
        if was_lost && !self.store.is_dry() {
            self.memo.change(|memo| memo.needs_context = false);
        }
        was_lost || hook_event.context == ContextNeed::Yes
    }
}
