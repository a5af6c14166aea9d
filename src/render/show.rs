//! `show`: one child in full, with its history.

use std::time::Duration;

use serde_json::Value;

use super::style::{column_width, pad};
use super::{Output, Render, Terminal, receipt, short_age};
use crate::base::text::{count, one_line, shorten, some_of};
use crate::command::show::{Shown, WholeResult};
use crate::family::event::Event;
use crate::family::note::Usage;
use crate::family::op::observe::answer::substance;

const SHOWN_EVENTS: usize = 100;

impl Render for Shown {
    fn render(&self, _: Terminal) -> Output {
        if let Some(whole_result) = &self.whole_result {
            return result(self, whole_result);
        }
        if let Some(handover) = &self.handover {
            return receipt::handover(self, handover);
        }
        let mut facts = facts(self);
        let (earlier, events) = self.history.latest(SHOWN_EVENTS);
        let note =
            (earlier > 0).then(|| format!("({} before these; --json has them all)", count(earlier, "event")));
        for (at, line) in note.into_iter().chain(events.map(|event| event_line(&event))).enumerate() {
            facts.push((if at == 0 { "history" } else { "" }, line));
        }
        let width = column_width(facts.iter().map(|(name, _)| name));
        let mut output = Output::default();
        output.line(format!("{}: {}", self.row.id, self.row.brief));
        for (name, value) in facts {
            output.line(format!("  {}  {value}", pad(name, width)));
        }
        output
    }
}

fn result(shown: &Shown, whole_result: &WholeResult) -> Output {
    let WholeResult { artifact_contents, answer } = whole_result;
    let mut output = Output::default();
    // The row's line is left out where it was taken from the answer. A correction to it is not.
    let is_in_answer = |result: &str| substance(answer.as_deref()).as_deref() == Some(result);
    match &shown.row.result {
        Some(result) if is_in_answer(result) => {}
        Some(result) => output.line(result),
        None => output.line(format!("{} is {} and has no result", shown.row.id, shown.row.state)),
    }
    if let Some(answer) = answer {
        let gap = if output.output.is_empty() { "" } else { "\n" };
        output.line(format!("{gap}{}", answer.trim_end()));
    }
    if let Some(path) = shown
        .history
        .events()
        .rev()
        .find_map(|event| event.details.get("transcript")?.as_str().map(str::to_owned))
    {
        output.line(format!("transcript: {path}"));
    }
    if let Some(contents) = artifact_contents.as_ref().filter(|_| artifact_contents != answer) {
        output.line(format!("\n{}", contents.trim_end()));
    }
    output
}

/// The figures that the host gave, if there are any.
pub fn usage(usage: &Usage) -> Option<String> {
    let counted = |number: Option<u64>, noun: &str| Some(count(usize::try_from(number?).ok()?, noun));
    let parts = [
        counted(usage.tokens, "token"),
        usage.duration_ms.map(|ms| humantime::format_duration(Duration::from_millis(ms)).to_string()),
        counted(usage.tool_calls, "tool call"),
        usage.model.as_deref().map(one_line),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", ")).filter(|line| !line.is_empty())
}

pub fn event_line(event: &Event) -> String {
    let words = |value: &Value| shorten(value.as_str().unwrap_or_default(), 100);
    let mut line = match event.from {
        Some(from) if from != event.to => format!("{} {} ({from} → {})", event.at, event.action, event.to),
        _ => format!("{} {} ({})", event.at, event.action, event.to),
    };
    for (name, number) in [("attempt", event.attempt), ("epoch", event.epoch)] {
        if number > 1 {
            line += &format!(", {name} {number}");
        }
    }
    let text = event.details.get("text");
    if let Some(text) = text {
        line += &format!(": {}", words(text));
    }
    for (name, value) in &event.details {
        // An earlier event shows the text that this one replaced. If a person typed it instead, the JSON has it.
        if !name.starts_with("replaced") && Some(value) != text && value.is_string() {
            line += &format!("; {name} {}", words(value));
        }
    }
    line
}

/// The name and the value of each thing that is known of the row.
fn facts(shown: &Shown) -> Vec<(&str, String)> {
    let row = &shown.row;
    let age = shown.age.map(|age| format!(" ({} ago)", short_age(age))).unwrap_or_default();
    let list = |items: &[String]| Some(items.join(", ")).filter(|list| !list.is_empty());
    let known = [
        ("state", Some(format!("{} ({})", row.standing(), row.status))),
        ("result", row.result.clone()),
        ("parent", row.parent.as_ref().map(ToString::to_string)),
        ("children", Some(some_of(&shown.children)).filter(|list| !list.is_empty())),
        ("spawned", shown.spawned.as_ref().map(|cell| format!("{cell}{age}"))),
        ("role", row.role.clone()),
        ("worker", row.worker.clone()),
        ("after", list(&row.after)),
        ("owns", list(&row.owns)),
        ("artifact", row.artifact.clone()),
        ("reviewer", row.assigned_reviewer.clone()),
        ("outdated by", list(&row.outdated_by)),
        ("usage", usage(&row.usage)),
        ("candidate", shown.candidate.clone()),
    ];
    let mut facts: Vec<_> = known.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
    facts.extend(
        row.extra.iter().map(|(name, text)| (name.as_str(), text.as_str().unwrap_or_default().to_owned())),
    );
    facts.extend(shown.receipt.as_ref().map(receipt::facts).unwrap_or_default());
    let place = format!("{}:{}", shown.file.display(), row.line);
    facts.push((
        "line",
        if shown.only_in_history { "none; only the history has this child".to_owned() } else { place },
    ));
    facts.extend(shown.unresolved.iter().map(|what| ("unresolved", what.clone())));
    if let Some(next) = &shown.next {
        facts.push(("next", next.to_string()));
    }
    facts
}
