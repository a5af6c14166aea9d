//! Gives Copilot's open children the descriptions and the failures that its transcript does not have yet.
//!
//! The events that bring those name no child. A failure is recorded only if exactly one child fits it.

use super::payload::{CopilotPayload, HAS_ERRED, name_alias, prompt_alias};
use crate::family::op::observe::{Activity, ChildActivity, ChildInfo, Fact};
use crate::host::account::{Account, AccountedChild};
use crate::host::hook_event::OpenChild;
use crate::host::payload::HookInput;
use crate::markdown::read::status::State;

/// The facts that the event in `call` adds about the `open` children, beyond what the `account` of the transcript has.
pub fn look_up(call: &HookInput, open: &[OpenChild], account: &Account) -> Vec<Fact> {
    let Ok(payload) = call.parse::<CopilotPayload<'_>>() else { return Vec::new() };
    let is_transcribed = |child: &&OpenChild| {
        account.children.iter().any(|known| known.child_info.id == child.id && known.has_spawn)
    };
    let unknown: Vec<&OpenChild> = open.iter().filter(|child| !is_transcribed(child)).collect();
    let mut facts = Vec::new();
    // A transcript is written a little late, and its description is worth waiting for: it can name a planned row.
    let brief = match call.event.as_str() {
        "userPromptSubmitted" if !account.has_read_a_parent => payload.prompt.map(str::to_owned),
        _ => payload.argument("description"),
    };
    let prompt = payload.argument("prompt").as_deref().map(prompt_alias);
    for child in unknown.iter().filter(|child| !child.has_brief) {
        let is_meant = match &prompt {
            Some(prompt) => child.aliases.contains(prompt) && call.event != "preToolUse",
            None => Some(child.id.as_str()) == payload.agent_id,
        };
        if is_meant {
            facts.push(Fact::Described(ChildInfo { brief: brief.clone(), ..ChildInfo::of(&child.id) }));
        }
    }
    if let Some(failure) = AnnouncedFailure::announced(call, &payload) {
        // The transcript can have a child's start and not yet its failure.
        let is_accounted_for = account.children.iter().any(|child| failure.may_be_of(child));
        let suspects = if is_accounted_for { unknown } else { open.iter().collect() };
        facts.extend(failure.of_one(&suspects));
    }
    facts
}

/// A failure that an event announces. It gives the child's prompt or its name, and never its id.
struct AnnouncedFailure<'a> {
    /// The alias by which an open child is matched.
    alias: String,
    /// The alias of the child's name, which the transcript has too.
    name: Option<String>,
    why: &'a str,
}

impl<'a> AnnouncedFailure<'a> {
    /// The failure that `call` announces, if it does.
    fn announced(call: &'a HookInput, payload: &CopilotPayload<'_>) -> Option<Self> {
        if call.event == "postToolUseFailure" {
            return Some(Self {
                alias: prompt_alias(&payload.argument("prompt")?),
                name: payload.argument("name").as_deref().map(name_alias),
                why: call.payload["error"].as_str().unwrap_or_default(),
            });
        }
        let message = call.payload["message"].as_str().filter(|message| message.ends_with(" has failed."))?;
        let name = name_alias(message.strip_prefix("Agent \"")?.rsplit_once('"')?.0);
        Some(Self { alias: name.clone(), name: Some(name), why: message })
    }

    /// Whether the transcript has a failure of `child` that could be this one.
    fn may_be_of(&self, child: &AccountedChild) -> bool {
        let has_failed = child.turns.iter().any(|turn| matches!(turn.activity, Some(Activity::Failed(_))));
        has_failed && self.name.as_ref().is_none_or(|name| child.child_info.aliases.contains(name))
    }

    /// The fact that one of `suspects` has failed, if just one has the alias and has reported an error.
    fn of_one(&self, suspects: &[&OpenChild]) -> Option<Fact> {
        let mut matching = suspects.iter().filter(|child| {
            child.state != State::Submitted
                && child.aliases.contains(&self.alias)
                && child.aliases.iter().any(|alias| alias == HAS_ERRED)
        });
        let child = matching.next()?;
        if matching.next().is_some() {
            return None;
        }
        Some(ChildActivity::of(&child.id, Activity::Failed(self.why.to_owned())).into())
    }
}
