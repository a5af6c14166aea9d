//! The entries under a run's `subagent_fanout`: what they say of each child, and how an event changes them.
//!
//! The `subagent-trace` script reads and writes the same entries, so their form must stay as it has them.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::event::TraceEvent;
use super::kind::{TraceEnding, TraceEventKind};
use crate::base::error::Result;
use crate::host::json_file::{Object, list, misshapen};

const KEY: &str = "subagent_fanout";
const KEPT_EVENTS: usize = 200;

/// The script's role for a child that was heard of before its spawn. Programs that read the run file may match it.
pub const UNKNOWN_ROLE: &str = "(unknown — spawned event was not emitted)";

/// The entries of `run`.
pub fn of(run: &Object) -> impl Iterator<Item = &Value> {
    items(run.get(KEY)).iter().filter(|entry| entry.is_object())
}

/// The items of a list that may be missing.
pub fn items(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

/// One child, as a run file tells of it.
pub struct Recorded<'a> {
    pub id: &'a str,
    /// `None` until its spawn is recorded.
    pub role: Option<&'a str>,
    pub parent: Option<&'a str>,
    /// Counted from 1. Each spawn of a child that was spawned and has ended begins another.
    pub attempt: u32,
    /// How its latest attempt ended.
    pub ending: Option<TraceEnding>,
    pub cancellation_reason: Option<&'a str>,
}

/// Each child of the run, in the order of their first entries.
pub fn children(run: &Object) -> Vec<Recorded<'_>> {
    let mut ids = Vec::new();
    let mut by_id: HashMap<&str, Vec<&Value>> = HashMap::new();
    for entry in of(run) {
        let Some(id) = entry["subagent_id"].as_str() else { continue };
        if !by_id.contains_key(id) {
            ids.push(id);
        }
        by_id.entry(id).or_default().push(entry);
    }
    ids.into_iter().map(|id| Recorded::read(id, &by_id[id])).collect()
}

impl<'a> Recorded<'a> {
    /// The script adds an entry for each spawn and puts every other event in the child's first entry, so a
    /// child's course is the events of all its entries in the order of time.
    fn read(id: &'a str, entries: &[&'a Value]) -> Self {
        let text = |key: &str| entries.iter().find_map(|entry| entry[key].as_str());
        let mut events: Vec<&Value> = entries.iter().flat_map(|entry| items(entry.get("events"))).collect();
        if entries.len() > 1 {
            events.sort_by_key(|event| event["at"].as_str());
        }
        let roles = entries.iter().filter_map(|entry| entry["role"].as_str());
        let role = roles.into_iter().find(|&role| role != UNKNOWN_ROLE);
        let kinds: Vec<TraceEventKind> =
            events.iter().filter_map(|event| TraceEventKind::named(event["type"].as_str()?)).collect();

        // An entry that lists no spawn was spawned all the same if it has a role.
        let mut was_spawned = role.is_some() && !kinds.contains(&TraceEventKind::Spawned);
        let mut attempt = 1;
        let mut ended_by = None;
        for kind in kinds {
            match kind {
                TraceEventKind::Spawned if was_spawned && ended_by.is_some() => {
                    attempt += 1;
                    ended_by = None;
                }
                TraceEventKind::Spawned => was_spawned = true,
                TraceEventKind::Progress => {}
                TraceEventKind::Completed | TraceEventKind::Cancelled => ended_by = Some(kind),
            }
        }

        // The script keeps the ending of a child that was never spawned in `status`, and marks a cancellation
        // only by its reason and its event.
        let stated = text("final_status").or(text("status")).and_then(TraceEnding::named);
        let cancellation_reason = text("cancellation_reason");
        let ending = match ended_by {
            Some(TraceEventKind::Cancelled) => Some(TraceEnding::Cancelled),
            None if attempt > 1 => None,
            _ => stated.or(cancellation_reason.map(|_| TraceEnding::Cancelled)),
        };
        Self { id, role, parent: text("parent_subagent_id"), attempt, ending, cancellation_reason }
    }
}

/// Puts `event` into its child's entry and the run's list of events. `recorded` is the event as JSON.
pub fn record(
    run: &mut Object,
    event: &TraceEvent<'_>,
    recorded: &Value,
    is_next_attempt: bool,
) -> Result<()> {
    let at = &recorded["at"];
    let entry = entry(run, event, at)?;
    list(entry, "events")?.push(json!({"type": event.kind.name(), "at": at}));
    entry.insert("last_event_at".into(), at.clone());
    if is_next_attempt {
        entry.insert("status".into(), "running".into());
        entry.shift_remove("final_status");
        entry.shift_remove("cancellation_reason");
    }
    if event.kind == TraceEventKind::Progress {
        list(entry, "progress")?.push(json!({
            "at": at,
            "percent": event.number("percent"),
            "current_step": event.text("current-step"),
            "tool_calls_count": event.number("tool-calls-count"),
        }));
    }
    let activity = [
        ("role", event.text("subagent-role")),
        ("parent_subagent_id", event.text("parent-subagent-id")),
        ("final_status", event.ending.map(TraceEnding::word)),
        ("cancellation_reason", event.text("reason")),
    ];
    for (key, text) in activity {
        if let Some(text) = text {
            entry.insert(key.into(), text.into());
        }
    }

    let events = list(run, "events")?;
    events.push(recorded.clone());
    events.drain(..events.len().saturating_sub(KEPT_EVENTS));
    run.insert("last_event".into(), recorded.clone());
    run.insert("updated_at".into(), at.clone());
    Ok(())
}

/// The first entry of the event's child, which is added if there is none.
fn entry<'a>(run: &'a mut Object, event: &TraceEvent<'_>, at: &Value) -> Result<&'a mut Object> {
    let entries = list(run, KEY)?;
    let place = entries.iter().position(|entry| entry["subagent_id"] == event.id).unwrap_or(entries.len());
    if place == entries.len() {
        entries.push(json!({
            "subagent_id": event.id,
            "role": UNKNOWN_ROLE,
            "status": event.text("status").unwrap_or("running"),
            "spawned_at": at,
            "last_event_at": at,
            "events": [],
        }));
    }
    entries[place].as_object_mut().ok_or_else(|| misshapen(KEY, "a list of objects"))
}
