//! The ops that begin an attempt: `start`, `revise` and `retry`.
//!
//! A row starts only when its inputs are accepted and its claims are free. Running a row again marks the rows that
//! were built on its old result.

use super::arguments::Rerun;
use super::decision::{Decision, moved};
use super::guard;
use super::refusal::Refusal;
use super::transition::{RETRY, REVISE, START, Step};
use super::update::set_text;
use crate::base::error::Result;
use crate::base::text::Text;
use crate::family::Child;
use crate::family::event::Action;
use crate::family::inputs::outdated_by;
use crate::family::lookup;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::timestamp::Timestamp;

pub fn start(decision: &mut Decision<'_>, id: &Id, worker: Option<&Text>) -> Result<()> {
    let child = decision.row(id)?;
    if child.state() == State::Running && has_worker(child, worker) {
        return Ok(());
    }
    guard::state(child, &START)?;
    guard::ready(decision, child)?;
    let mut record = moved(child, child.standing().moved_to(State::Running), None);
    note_start_time(child, decision.context.now, &mut record);
    decision.put(child, with_worker(record, worker));
    Ok(())
}

/// Puts `started` in the `spawned_at` of a planned `child` that has started, in place of the time of its `plan`.
///
/// A clone has no history, so only that cell can tell it how long the child has run. A time that a person wrote stays.
pub fn note_start_time(child: Child<'_>, started: Timestamp, record: &mut Record) {
    let planned_at = child.row_history().and_then(|row_history| row_history.added_at);
    let has_time_of_plan =
        planned_at.is_some_and(|time| time.to_string() == child.markdown(&Column::Spawned));
    if child.state() == State::Allocated && has_time_of_plan {
        record.set(Column::Spawned, started.to_string());
    }
}

pub fn revise(decision: &mut Decision<'_>, id: &Id, rerun: &Rerun) -> Result<()> {
    decision.note("feedback", rerun.reason.required("feedback")?);
    run_again(decision, id, rerun, &REVISE)
}

pub fn retry(decision: &mut Decision<'_>, id: &Id, rerun: &Rerun) -> Result<()> {
    rerun.reason.required("reason")?;
    run_again(decision, id, rerun, &RETRY)
}

/// Begins the next attempt of the row `id`. `step` is `revise` or `retry`.
fn run_again(decision: &mut Decision<'_>, id: &Id, rerun: &Rerun, step: &Step) -> Result<()> {
    let child = decision.row(id)?;
    if child.attempt() > 1
        && guard::is_repeat(child, State::Running, rerun.reason.as_str())
        && has_worker(child, rerun.worker.as_ref())
    {
        return Ok(());
    }
    guard::state(child, step)?;
    if child.was_lost() {
        return Err(Refusal::EffectsUnknown.of(child));
    }
    if child.attempt() >= rerun.max_attempts {
        return Err(Refusal::OutOfAttempts { step, most: rerun.max_attempts }.of(child));
    }
    let mut record = next_attempt(child, rerun.reason.as_str());
    if !child.is_open() {
        guard::ready(decision, child)?;
        record.set(Column::Worker, String::new());
    }
    decision.put(child, with_worker(record, rerun.worker.as_ref()));
    outdate_dependants(decision, child);
    Ok(())
}

/// Adds `child` to the `outdated_by` cell of each row that was built on it. Once the new attempt is accepted, nothing
/// else would show that those rows used the old result.
pub fn outdate_dependants<'a>(decision: &mut Decision<'a>, child: Child<'a>) {
    decision.action = Action::Update;
    for row in lookup::dependants(child.family, child.id()) {
        let mut inputs = row.items(&outdated_by());
        let stands_on_it = row.state() != State::Allocated && row.status() != Status::ClosedFailed;
        if stands_on_it && !row.is_doubtful() && !inputs.contains(&child.id().to_string()) {
            inputs.push(child.id().to_string());
            let mut record = row.record();
            record.set_text(outdated_by(), &inputs.join(", "));
            decision.put(row, record);
        }
    }
}

/// The record of `child` at the start of its next attempt, with `text` as its note. It is attached again, and has no
/// artifact.
pub fn next_attempt(child: Child<'_>, text: &str) -> Record {
    let mut record = moved(
        child,
        Standing { attempt: child.attempt().saturating_add(1), ..Standing::first(State::Running) },
        Some(text),
    );
    record.set(Column::Artifact, String::new());
    record.set(outdated_by(), String::new());
    record
}

/// Whether `child` has this `worker`, or none was named. A start by another worker is not a repeat, so that of two
/// workers who race for a row, one is refused.
fn has_worker(child: Child<'_>, worker: Option<&Text>) -> bool {
    worker.is_none_or(|worker| child.optional(&Column::Worker).unwrap_or_default() == worker.as_str())
}

fn with_worker(mut record: Record, worker: Option<&Text>) -> Record {
    if let Some(worker) = worker {
        set_text(&mut record, Column::Worker, worker.as_str());
    }
    record
}
