//! What Copilot's transcript says of the open children: their descriptions, their failures and their cost.
//!
//! The root and all its descendants share one transcript. Where it cannot be read, the event says what it can.

use std::collections::HashMap;
use std::path::Path;

use super::Copilot;
use super::payload::{HAS_ERRED, Payload, name_alias, prompt_alias};
use crate::family::op::observe::{ChildNews, Fact, News, Sighting};
use crate::host::notice::OpenChild;
use crate::host::payload::Call;
use crate::host::transcript::told;
use crate::markdown::read::status::State;

pub fn look_up(call: &Call, open: &[OpenChild]) -> Vec<Fact> {
    let Ok(payload) = call.parse::<Payload<'_>>() else { return Vec::new() };
    let of_a_child = || open.iter().find_map(|child| child.transcript.as_deref());
    let transcript = payload.transcript_path.map(Path::new).or_else(of_a_child);
    let words = ["\"subagent.", "\"agent_completed\""];
    let mut by_child: HashMap<String, Vec<Fact>> = HashMap::new();
    for fact in transcript.map(|path| told(&Copilot, path, &words)).unwrap_or_default() {
        by_child.entry(fact.subject().unwrap_or_default().to_owned()).or_default().push(fact);
    }
    let announced = Failure::announced(call, &payload);
    let is_transcribed =
        announced.as_ref().is_some_and(|failure| by_child.values().any(|told| failure.is_among(told)));
    let (mut facts, mut unknown) = (Vec::new(), Vec::new());
    for child in open {
        match by_child.remove(&child.id) {
            Some(told) => facts.extend(told.into_iter().map(|fact| for_open_row(child, fact))),
            None => unknown.push(child),
        }
    }
    // A transcript is written a little late, and its description is worth waiting for: it can name a planned row.
    let brief = match call.event.as_str() {
        "userPromptSubmitted" if !transcript.is_some_and(Path::is_file) => payload.prompt.map(str::to_owned),
        _ => payload.argument("description"),
    };
    let prompt = payload.argument("prompt").as_deref().map(prompt_alias);
    for child in unknown.iter().filter(|child| !child.has_brief) {
        let is_meant = match &prompt {
            Some(prompt) => child.aliases.contains(prompt) && call.event != "preToolUse",
            None => Some(child.id.as_str()) == payload.agent_id,
        };
        if is_meant {
            facts.push(Fact::Described(Sighting { brief: brief.clone(), ..Sighting::of(&child.id) }));
        }
    }
    // The transcript can have a child's start and not yet its failure.
    let suspects = if is_transcribed { unknown } else { open.iter().collect() };
    facts.extend(announced.and_then(|failure| failure.of_one(&suspects)));
    facts
}

/// The cost of each child that has ended. A row can close before the transcript has that.
pub fn costs(transcript: &Path) -> Vec<Fact> {
    let told = told(&Copilot, transcript, &["\"subagent.completed\"", "\"subagent.failed\""]);
    told.into_iter()
        .filter_map(Fact::into_news)
        .map(|news| ChildNews { news: News::Unchanged, ..news }.late().into())
        .collect()
}

/// What a line of the transcript means for the open row of `child`.
fn for_open_row(child: &OpenChild, fact: Fact) -> Fact {
    // The transcript has this for a child's first turn only, and before the parent has read the result.
    let ended = |change: ChildNews| ChildNews { news: News::Ended(None), ..change }.late().into();
    match fact {
        Fact::Exists(sighting) => Fact::Described(sighting),
        Fact::Did(change @ ChildNews { news: News::Delivered(_), .. }) => ended(change),
        // An idle child is torn down too, and its answer stands.
        Fact::Did(change @ ChildNews { news: News::Cancelled(_), .. }) if child.state == State::Submitted => {
            ended(change)
        }
        other => other,
    }
}

/// A failure that an event announces. It gives the child's prompt or its name, and never its id.
struct Failure<'a> {
    /// The alias by which an open child is matched.
    alias: String,
    /// The alias of the child's name, which the transcript has too.
    name: Option<String>,
    why: &'a str,
}

impl<'a> Failure<'a> {
    fn announced(call: &'a Call, payload: &Payload<'_>) -> Option<Self> {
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

    /// Whether this could be a failure that is among what the transcript tells of one child.
    fn is_among(&self, told: &[Fact]) -> bool {
        let is_named = |name: &String| {
            told.iter().any(|fact| matches!(fact, Fact::Exists(child) if child.aliases.contains(name)))
        };
        told.iter().any(|fact| matches!(fact, Fact::Did(ChildNews { news: News::Failed(_), .. })))
            && self.name.as_ref().is_none_or(is_named)
    }

    /// It counts if just one of `suspects` has its alias and has had an error.
    fn of_one(&self, suspects: &[&OpenChild]) -> Option<Fact> {
        let mut matching = suspects.iter().filter(|child| {
            child.state != State::Submitted
                && child.aliases.contains(&self.alias)
                && child.aliases.iter().any(|alias| alias == HAS_ERRED)
        });
        let child = matching.next().filter(|_| matching.next().is_none())?;
        Some(ChildNews::of(&child.id, News::Failed(self.why.to_owned())).into())
    }
}
