//! The ops for work that does not end normally: `cancel`, `detach`, `lost` and `reconcile`.
//!
//! They only record what has happened, and stop nothing. A lost child stays open until someone says what became of
//! it.

use super::arguments::{Fence, Reconciliation, Scope};
use super::decision::{Decision, moved};
use super::guard;
use super::transition::{CANCEL, DETACH, LOST, RECONCILE};
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::family::Child;
use crate::markdown::read::column::Column;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;

pub fn cancel(decision: &mut Decision<'_>, id: &Id, reason: &Text, scope: Scope) -> Result<()> {
    let child = decision.row(id)?;
    let reason = reason.required("reason")?;
    if !guard::is_repeat(child, State::Cancelled, reason) && !guard::is_behind_history(decision, child) {
        guard::state(child, &CANCEL)?;
    }
    let below: Vec<Child<'_>> = match scope {
        Scope::Only => Vec::new(),
        Scope::Attached => child.attached_descendants().collect(),
        Scope::All => child.descendants().collect(),
    };
    let below = below.into_iter().filter(|row| CANCEL.allows(row.state()) && !row.is_doubtful());
    for row in [child].into_iter().chain(below) {
        decision.put(row, ended(row, State::Cancelled, reason));
    }
    decision.warn_of_open_descendants(child);
    Ok(())
}

/// The record of `child` closed in `state`, with `text` as its result. A planned row loses its claims, because it
/// never held them and a failed row would.
pub fn ended(child: Child<'_>, state: State, text: &str) -> Record {
    let mut record = moved(child, child.standing().moved_to(state), Some(text));
    if child.state() == State::Allocated {
        record.set(Column::Owns, String::new());
    }
    record
}

pub fn detach(decision: &mut Decision<'_>, id: &Id) -> Result<()> {
    let child = decision.row(id)?;
    guard::state(child, &DETACH)?;
    decision.put(child, moved(child, Standing { detached: true, ..child.standing() }, None));
    Ok(())
}

pub fn lost(decision: &mut Decision<'_>, id: &Id, reason: &Text, fence: Fence) -> Result<()> {
    let child = decision.row(id)?;
    let reason = reason.required("reason")?;
    guard::fence(child, fence, guard::RequiredNumbers::Nothing)?;
    if !guard::is_repeat(child, State::Indeterminate, reason) {
        guard::state(child, &LOST)?;
        lose(decision, child, reason);
    }
    decision.changes.listed.push((id.clone(), None));
    Ok(())
}

fn lose<'a>(decision: &mut Decision<'a>, child: Child<'a>, reason: &str) {
    decision.put(child, moved(child, child.standing().moved_to(State::Indeterminate), Some(reason)));
}

/// Makes every running row lost, and says whether there was one.
pub fn lose_running(decision: &mut Decision<'_>, reason: &str) -> bool {
    let running: Vec<Child<'_>> =
        decision.family.rows().filter(|child| LOST.allows(child.state()) && !child.row.is_garbled).collect();
    for &child in &running {
        lose(decision, child, reason);
    }
    !running.is_empty()
}

/// Marks every running row as lost. If there was one, it begins a new epoch, so that reports from before are refused.
pub fn lost_all(decision: &mut Decision<'_>, reason: &Text) -> Result<()> {
    decision.epoch = decision.epoch.saturating_add(1);
    decision.changes.listed.extend(decision.family.witnesses.listed.keys().map(|id| (id.clone(), None)));
    if lose_running(decision, reason.required("reason")?) {
        decision.changes.fields.push((FieldLabel::Epoch, decision.epoch.to_string()));
    }
    Ok(())
}

pub fn reconcile(decision: &mut Decision<'_>, id: &Id, reconciliation: &Reconciliation) -> Result<()> {
    let child = decision.row(id)?;
    let state = reconciliation.state;
    let evidence = reconciliation.evidence.required("evidence")?;
    if !RECONCILE.to.contains(&state) {
        return Err(Error::usage(format!("a row cannot be reconciled as {state}"))
            .hint("choose running, submitted or failed"));
    }
    if guard::is_repeat(child, state, evidence) {
        return Ok(());
    }
    guard::state(child, &RECONCILE)?;
    let mut record = moved(child, child.standing().moved_to(state), Some(evidence));
    decision.cite(child, &mut record, reconciliation.artifact.as_ref())?;
    decision.note("evidence", evidence);
    decision.put(child, record);
    Ok(())
}
