//! Turns the entries and events of a `subagent-trace` run file into ops on the run's family.
//!
//! The run file only adds what the family lacks. It never undoes an edit that a person has made to a row.

use super::entries::{self, Recorded};
use super::event::TraceEvent;
use super::kind::{TraceEnding, TraceEventKind};
use crate::family::op::Op;
use crate::family::op::observe::Activity;
use crate::family::op::observe::text::row_id;
use crate::family::{Child, Family};
use crate::host::json_file::Object;
use crate::host::report::{did, exists, gist, stopped};

/// The row of the child that the run calls `id`.
pub fn row<'a>(family: &'a Family, id: &str) -> Option<Child<'a>> {
    family.get(&row_id(id))
}

/// The ops that give the family each child and each attempt that only the run file has, as when the script
/// recorded them. An attempt that has a row is left alone, so that a hand edit stands.
pub fn catch_up(family: &Family, run: &Object) -> Vec<Op> {
    let mut ops = Vec::new();
    for child in entries::children(run) {
        let attempt_of_row = match row(family, child.id) {
            Some(row) if row.attempt() >= child.attempt || row.is_doubtful() => continue,
            Some(row) => row.attempt(),
            None => {
                let brief = last_said(run, &child, TraceEventKind::Spawned, "task_description");
                ops.extend(exists(child.id, child.role, brief, child.parent));
                1
            }
        };
        for _ in attempt_of_row..child.attempt {
            ops.push(did(child.id, Activity::Ended(Some("ended, and was spawned again".to_owned()))));
            ops.push(did(child.id, Activity::Started));
        }
        if let Some(ending) = child.ending {
            let words = match ending {
                TraceEnding::Cancelled => child.cancellation_reason,
                _ => last_said(run, &child, TraceEventKind::Completed, "output_summary"),
            };
            ops.push(end(child.id, ending, words));
        }
    }
    ops
}

/// A text of the child's last event of one kind, if the run's list of events reaches back that far.
fn last_said<'a>(run: &'a Object, child: &Recorded<'_>, kind: TraceEventKind, key: &str) -> Option<&'a str> {
    let events = entries::items(run.get("events"));
    events.iter().rfind(|event| event["subagent_id"] == child.id && event["type"] == kind.name())?[key]
        .as_str()
}

/// The ops for one event. A late spawn, which comes after its own child's ending, only fills in the row.
pub fn follow(event: &TraceEvent<'_>, is_late_spawn: bool) -> Vec<Op> {
    let role = event.text("subagent-role");
    let parent = event.text("parent-subagent-id");
    let mut ops = exists(event.id, role, event.text("task-description"), parent);
    if let Some(ending) = event.ending {
        ops.push(end(event.id, ending, event.text("output-summary").or(event.text("reason"))));
    } else if event.kind == TraceEventKind::Progress {
        let percent = event.number("percent").as_f64().map(|percent| percent.clamp(0.0, 100.0) as u8);
        ops.push(did(event.id, Activity::Progressed(percent, gist(event.text("current-step")))));
    } else if !is_late_spawn {
        ops.push(did(event.id, Activity::Started));
    }
    ops
}

/// The op that ends the child `id` with `ending`, and with `words` as its result.
fn end(id: &str, ending: TraceEnding, words: Option<&str>) -> Op {
    let words = words.or(Some(ending.word()));
    match ending {
        TraceEnding::Success => did(id, Activity::Delivered(gist(words))),
        _ => stopped(id, ending.state(), words),
    }
}
