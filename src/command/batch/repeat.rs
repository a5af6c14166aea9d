//! Recognises a batch that has been applied already, as when an agent did not get the reply and sends it again.
//!
//! One op alone is safe to repeat, since its row holds what it would write. In a batch, later lines move the row on, so an
//! earlier line would be refused, or would begin another attempt. The history shows whether those lines have been applied.
//! Where it does not, every line is tried as usual.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use crate::base::text::Text;
use crate::family::event::{Action, Event};
use crate::family::op::Op;
use crate::family::op::arguments::{Closing, Fence, Progress, Submission};
use crate::family::{Child, Family};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::store::history;

/// The ids whose steps in `ops` have all been taken already. `real` is the file of `family`.
pub fn applied_rows<'a>(real: &Path, family: &Family, ops: impl Iterator<Item = &'a Op>) -> HashSet<Id> {
    let mut steps: HashMap<&Id, Vec<&Op>> = HashMap::new();
    for op in ops.filter(|op| moves_a_row(&op.action())) {
        for id in op.named() {
            steps.entry(id).or_default().push(op);
        }
    }
    steps.retain(|id, steps| match steps.as_slice() {
        // `start --ready` names no row, and may have started this one.
        [Op::Plan(_)] => family.get(id).is_some_and(|child| child.state() != State::Allocated),
        [_] => false,
        _ => family.get(id).is_some(),
    });
    if steps.is_empty() {
        return HashSet::new();
    }

    let mut events: HashMap<Id, Vec<Event>> = HashMap::new();
    let timelines = history::timelines(real, history::WHOLE, |id| steps.contains_key(&Id::from(id)));
    history::for_each_event(real, timelines.rows.values(), |_, event| {
        if moves_a_row(&event.action) || event.action == Action::Hook {
            events.entry(event.id.clone()).or_default().push(event);
        }
    });
    let is_applied = |id: &Id| family.get(id).is_some_and(|child| has_taken(child, &steps[id], &events[id]));
    events.keys().filter(|id| is_applied(id)).cloned().collect()
}

/// Whether `op` is to be left out, because all its rows are among the `applied`. Corrections are safe to run again.
pub fn is_repeat(op: &Op, applied: &HashSet<Id>) -> bool {
    moves_a_row(&op.action()) && !op.named().is_empty() && op.named().iter().all(|id| applied.contains(id))
}

/// Whether a command of this kind moves a row through its life, and does not just correct or annotate it.
fn moves_a_row(action: &Action) -> bool {
    use Action::{
        Accept, Cancel, Close, Lost, Plan, Progress, Reconcile, Retry, Revise, Spawn, Start, Submit,
    };
    matches!(
        action,
        Plan | Spawn
            | Start
            | Progress
            | Submit
            | Accept
            | Revise
            | Retry
            | Close
            | Cancel
            | Lost
            | Reconcile
    )
}

/// Whether `events`, which are those of `child`, show that it has taken `steps`.
fn has_taken(child: Child<'_>, steps: &[&Op], events: &[Event]) -> bool {
    let are_these = |events: &[Event]| {
        events.len() == steps.len()
            && steps.iter().zip(events).all(|(op, event)| is_event_of(op, event, child))
    };
    let latest = &events[events.len().saturating_sub(steps.len())..];
    let is_unchanged_since = events.last().is_some_and(|last| last.to == child.state());
    if is_unchanged_since && are_these(latest) {
        return true;
    }
    // The batch may have added the row, which has moved on since. If it has closed meanwhile, a second `spawn` or `start`
    // could be of a second child, which must not go unrecorded.
    let earliest = &events[..steps.len().min(events.len())];
    let is_added_by_batch = matches!(steps.first(), Some(Op::Plan(_) | Op::Spawn(_))) && are_these(earliest);
    is_added_by_batch && (child.is_open() || matches!(steps, [Op::Plan(_)]))
}

/// Whether `event` is what `op` would have logged for `child`: the same command, with the same words.
fn is_event_of(op: &Op, event: &Event, child: Child<'_>) -> bool {
    // An event has no text where the step wrote the same words as the one before it.
    let has_text = |text: &Text| event.detail("text").is_none_or(|logged| logged == text.as_str());
    let says_the_same = match op {
        Op::Plan(new) | Op::Spawn(new) => {
            child.brief() == new.brief.as_str() && child.parent_id() == new.parent.as_ref()
        }
        Op::Progress(_, progress) => progress.text.as_ref().is_none_or(has_text),
        Op::Submit(_, submission) => has_text(&submission.summary),
        Op::Close(_, closing) => has_text(&closing.result) && event.to == closing.outcome.state(),
        Op::Revise(_, rerun) | Op::Retry(_, rerun) => has_text(&rerun.reason),
        Op::Cancel(_, reason, _) | Op::Lost(_, reason, _) => has_text(reason),
        Op::Reconcile(_, reconciliation) => {
            event.to == reconciliation.state
                && event.detail("evidence") == Some(reconciliation.evidence.as_str())
        }
        _ => true,
    };
    let fence = match op {
        Op::Progress(_, Progress { fence, .. })
        | Op::Submit(_, Submission { fence, .. })
        | Op::Close(_, Closing { fence, .. })
        | Op::Lost(_, _, fence) => *fence,
        _ => Fence::default(),
    };
    event.action == op.action()
        && says_the_same
        && fence.attempt.is_none_or(|attempt| attempt == event.attempt)
}
