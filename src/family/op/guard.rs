//! The checks that several ops share: the row's state, the attempt and epoch, its inputs and claims, and corrections.
//!
//! Each returns a refusal that names the problem. None changes the family.

use super::arguments::Fence;
use super::decision::Decision;
use super::next::blockers;
use super::refusal::{Counter, Refusal};
use super::transition::Step;
use crate::base::error::Result;
use crate::family::Child;
use crate::family::child::ASSIGNED_REVIEWER;
use crate::family::claim::Claim;
use crate::family::claims::Claims;
use crate::family::inputs::{self, InputProblem, Inputs};
use crate::family::warning::Warning;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::is_empty_or_dash;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::syntax::escape::unescape;

/// Refuses `step` unless the table of transitions allows it from the state of `child`.
pub fn state(child: Child<'_>, step: &Step) -> Result<()> {
    if step.allows(child.state()) { Ok(()) } else { Err(Refusal::WrongState(step).of(child)) }
}

/// Whether the file had lost track of `child`, as after an old copy was saved. Such a row may be ended from any open
/// state.
pub fn is_behind_history(decision: &Decision<'_>, child: Child<'_>) -> bool {
    decision.is_put_back || child.result_in_history().is_some()
}

/// Whether the row already holds the state and the text that a step would write.
pub fn is_repeat(child: Child<'_>, state: State, text: &str) -> bool {
    child.state() == state && child.result().unwrap_or_default() == text
}

/// The numbers that a step must be given once they are past 1.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RequiredNumbers {
    Nothing,
    Attempt,
    AttemptAndEpoch,
}

/// Refuses a report whose `fence` names another attempt or epoch than the current one, or omits a number that it
/// `needs`.
pub fn fence(child: Child<'_>, fence: Fence, needs: RequiredNumbers) -> Result<()> {
    let check = |number: Counter, given: Option<u32>, current: u32, is_needed: bool| match given {
        Some(given) if given != current => Err(Refusal::Superseded { number, given, current }.of(child)),
        None if current > 1 && is_needed => Err(Refusal::Unnumbered { number, current }.of(child)),
        _ => Ok(()),
    };
    check(Counter::Attempt, fence.attempt, child.attempt(), needs != RequiredNumbers::Nothing)?;
    check(
        Counter::Epoch,
        fence.epoch,
        child.family.document.epoch(),
        needs == RequiredNumbers::AttemptAndEpoch,
    )
}

/// Whether `child` may start. `Ok` holds the problems with its inputs that only deserve a warning.
pub fn readiness<'a>(
    child: Child<'a>,
    inputs: &Inputs<'_>,
) -> std::result::Result<Vec<InputProblem>, Refusal<'a>> {
    if let Some(blocker) = blockers(child, &Claims::of(child.family)).next() {
        return Err(Refusal::Blocked(blocker));
    }
    let problems = inputs.problems(child);
    let is_fatal = |problem: &&InputProblem| {
        matches!(problem.cause, inputs::InputProblemKind::NotAccepted(_))
            || child.family.document.requires_review()
    };
    match problems.iter().find(is_fatal) {
        Some(problem) => Err(Refusal::InputProblem(problem.clone())),
        None => Ok(problems),
    }
}

/// Refuses to run `child` until its inputs are accepted and unchanged, and its claims are free.
pub fn ready(decision: &mut Decision<'_>, child: Child<'_>) -> Result<()> {
    for problem in readiness(child, decision.inputs).map_err(|refusal| refusal.of(child))? {
        decision.warnings.push(Warning::InputChanged { id: child.id().clone(), problem });
    }
    Ok(())
}

/// Refuses to change `child` to `corrected` if that would get round review, or free a claim that may still be in use.
pub fn correction(child: Child<'_>, corrected: &Record) -> Result<()> {
    let old = child.record();
    let changes = |column: &Column| corrected.get(column) != old.get(column);
    let is_submitted = child.state() == State::Submitted;
    if is_submitted && child.family.document.requires_review() && changes(&Column::Artifact) {
        return Err(Refusal::ArtifactUnderReview.of(child));
    }
    let reviewer = Column::Extra(ASSIGNED_REVIEWER.into());
    let has_begun = child.state() != State::Allocated && child.state() != State::Accepted;
    let is_dropped = is_empty_or_dash(corrected.get(&reviewer));
    if child.assigned_reviewer().is_some()
        && changes(&reviewer)
        && (is_submitted || (has_begun && is_dropped))
    {
        return Err(Refusal::ReviewerIsFixed.of(child));
    }
    let is_uncertain =
        child.state() == State::Indeterminate || (child.state() == State::Accepted && child.holds_claim());
    if is_uncertain && changes(&Column::Owns) {
        let kept = Claim::all(&unescape(corrected.get(&Column::Owns)), &child.family.project_paths);
        if let Some(dropped) = child.claims().into_iter().find(|old| !kept.iter().any(|new| new.covers(old)))
        {
            return Err(Refusal::ClaimIsNeeded { path: dropped.text }.of(child));
        }
    }
    Ok(())
}
