//! The ops `close` and `release`.
//!
//! `close` ends a row on its parent's word. It cannot get round review, and replaces an earlier outcome only with
//! `--amend`. `release` gives up the claims of a closed row.

use super::arguments::Closing;
use super::decision::{Decision, moved};
use super::guard::{self, RequiredNumbers};
use super::refusal::Refusal;
use super::transition::{AMEND, CLOSE, RELEASE};
use crate::base::error::Result;
use crate::base::text::Text;
use crate::family::claims::Claims;
use crate::family::warning::Warning;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

pub fn close(decision: &mut Decision<'_>, id: &Id, closing: &Closing) -> Result<()> {
    let child = decision.row_despite(id, &[DoubtCause::UnknownStatus])?;
    let state = closing.outcome.state();
    let result = closing.result.required("result")?;
    let is_closed = AMEND.allows(child.state());
    // A person's `TODO` or `Queued` reads as planned, yet says nothing of whether a `start` was ever to be recorded.
    let is_planned_by_hand =
        child.row.by_status == State::Allocated && child.markdown(&Column::Status) != State::Allocated.name();
    if child.is_open() && !is_planned_by_hand && !guard::is_behind_history(decision, child) {
        guard::state(child, &CLOSE)?;
    }
    guard::fence(
        child,
        closing.fence,
        if (is_closed && closing.amend) || decision.is_put_back {
            RequiredNumbers::Nothing
        } else {
            RequiredNumbers::Attempt
        },
    )?;
    let mut record = moved(child, child.standing().moved_to(state), Some(result));
    decision.cite(child, &mut record, closing.artifact.as_ref())?;
    if is_closed && !closing.amend && record != child.record() {
        return Err(Refusal::ClosedAlready.of(child));
    }
    if state == State::Accepted && child.state() != State::Accepted && child.needs_review() {
        return Err(Refusal::NeedsAcceptance.of(child));
    }
    // Acceptance gave the claim up, so an amendment must not take it back from whoever has it now.
    if child.state() == State::Accepted
        && state != State::Accepted
        && let Some(clash) = Claims::of(decision.family).clashes(child).next()
    {
        decision.warnings.push(Warning::ClaimTaken {
            id: id.clone(),
            holder: clash.holder.id().clone(),
            path: clash.path,
        });
        record.set(Column::Owns, String::new());
    }
    decision.put(child, record);
    decision.warn_of_open_descendants(child);
    Ok(())
}

pub fn release(decision: &mut Decision<'_>, id: &Id, evidence: &Text) -> Result<()> {
    let child = decision.row(id)?;
    decision.note("evidence", evidence.required("evidence")?);
    guard::state(child, &RELEASE)?;
    let mut record = child.record();
    record.set(Column::Owns, String::new());
    decision.put(child, record);
    Ok(())
}
