//! Dismissing: someone has seen a row that ended badly, and it needs no more attention.
//!
//! A dismissal never makes a success of a failure, and never ends a child that is running or planned.

use super::arguments::Dismissing;
use super::decision::{Decision, moved};
use super::guard;
use super::refusal::Refusal;
use super::transition::DISMISS;
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::Child;
use crate::family::event::Event;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// The result of an open row that is dismissed with no text of its own.
const NO_RESULT: &str = "No result was received";

pub fn dismiss(decision: &mut Decision<'_>, ids: &[Id], why: &Dismissing) -> Result<()> {
    if why.redone_by.is_none() {
        why.reason.required("reason")?;
    }
    if !why.reason.is_empty() {
        decision.note("reason", why.reason.as_str());
    }
    if let Some(other) = &why.redone_by {
        if decision.family.get(other).is_none() {
            let error = Error::new(
                ErrorKind::Refused,
                format!("no child has the id `{other}`, so it has redone nothing"),
            );
            return Err(error.hint("spawn or plan that child first, or give --reason"));
        }
        decision.note("redone_by", other.as_str());
    }
    let mut closed = Vec::new();
    for id in ids {
        if decision.family.get(id).is_none() && dismiss_doubt(decision, id) {
            continue;
        }
        let child = decision.row(id)?;
        dismiss_row(decision, child, why)?;
        if child.is_open() {
            closed.push(child);
        }
    }
    for child in closed {
        decision.warn_of_open_descendants(child);
    }
    Ok(())
}

/// Whether `child` is in a state in which it can be dismissed.
pub fn can_be_dismissed(child: Child<'_>) -> bool {
    DISMISS.allows(child.state()) && !awaits_its_parent(child)
}

/// Whether it is submitted to a child that is still at work, and so may yet review it.
fn awaits_its_parent(child: Child<'_>) -> bool {
    child.state() == State::Submitted && child.parent().is_some_and(|parent| parent.state() == State::Running)
}

fn dismiss_row<'a>(decision: &mut Decision<'a>, child: Child<'a>, why: &Dismissing) -> Result<()> {
    guard::state(child, &DISMISS)?;
    if awaits_its_parent(child) {
        return Err(Refusal::AwaitsReview.of(child));
    }
    if let Some(other) = &why.redone_by
        && decision.family.require(other)?.successors().any(|row| row == child)
    {
        return Err(Refusal::RedoneByItself.of(child));
    }
    let earlier = child.dismissal();
    let dismissal = Dismissal {
        reason: why.reason.to_string(),
        redone_by: why.redone_by.clone(),
        was_lost: child.state() == State::Indeterminate || child.was_lost(),
    };
    if earlier.as_ref() == Some(&dismissal) {
        return Ok(());
    }
    let mut record = child.record();
    if child.is_open() {
        let result = child.result().is_none().then_some(NO_RESULT);
        record = moved(child, child.standing().moved_to(State::Failed), result);
    }
    if let Some(earlier) = earlier {
        decision.note("replaced_dismissal", earlier.to_string());
    }
    record.set_dismissal(&dismissal);
    if record.dismissal().is_none_or(|written| written.redone_by != dismissal.redone_by) {
        return Err(Error::usage(format!("the status cell of {} cannot hold this dismissal", child.id()))
            .hint("give a --reason that names the other row"));
    }
    decision.put(child, record);
    Ok(())
}

/// Ends the doubts that the history and a host's list raise about `id`, which has no row, and writes none.
/// It says whether either of them knows the id as that of an open child, or of one that was dismissed before.
fn dismiss_doubt(decision: &mut Decision<'_>, id: &Id) -> bool {
    let witnesses = &decision.family.witnesses;
    let latest = witnesses.past.rows.get(id).map(|row_history| row_history.latest);
    let is_listed = witnesses.listed.contains_key(id);
    if !is_listed && !latest.is_some_and(|latest| latest.is_open()) {
        return latest.is_some_and(|latest| latest.state == State::Unknown);
    }
    decision.changes.listed.push((id.clone(), None));
    decision.events.push(Event {
        at: decision.context.now,
        id: id.clone(),
        action: decision.action.clone(),
        from: Some(latest.map_or(State::Running, |latest| latest.state)),
        to: State::Unknown,
        attempt: latest.map_or(1, |latest| latest.attempt),
        epoch: decision.epoch,
        details: decision.details.clone(),
        row: None,
        op: None,
    });
    true
}
