//! The ops `progress`, `submit` and `accept`.
//!
//! A report from an earlier attempt is refused. `accept` takes only the submission that was reviewed, with its
//! artifact unchanged, and never from the worker itself.

use std::collections::HashSet;

use super::arguments::{Acceptance, Progress, Submission};
use super::decision::{Decision, moved};
use super::guard::{self, RequiredNumbers};
use super::refusal::Refusal;
use super::transition::{ACCEPT, PROGRESS, SUBMIT};
use crate::base::error::{Error, Result};
use crate::base::text::Text;
use crate::family::Child;
use crate::family::artifact::{Artifact, candidate};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::status::State;

pub fn progress(decision: &mut Decision<'_>, id: &Id, progress: &Progress) -> Result<()> {
    let child = decision.row(id)?;
    if progress.percent.is_some_and(|percent| percent > 100) {
        return Err(Error::usage("the percentage is over 100").hint("give one from 0 to 100"));
    }
    guard::state(child, &PROGRESS)?;
    guard::fence(child, progress.fence, RequiredNumbers::Attempt)?;
    let standing = Standing { percent: progress.percent.or(child.standing().percent), ..child.standing() };
    decision.put(child, moved(child, standing, progress.text.as_ref().map(Text::as_str)));
    Ok(())
}

pub fn submit(decision: &mut Decision<'_>, id: &Id, submission: &Submission) -> Result<()> {
    let child = decision.row(id)?;
    let summary = submission.summary.required("summary")?;
    if !guard::is_behind_history(decision, child) {
        guard::state(child, &SUBMIT)?;
    }
    guard::fence(child, submission.fence, RequiredNumbers::AttemptAndEpoch)?;
    let evidence = submission.evidence.as_ref().filter(|evidence| !evidence.is_empty());
    let missing = match (&submission.artifact, evidence) {
        (None, None) => Some("an artifact and evidence"),
        (None, Some(_)) => Some("an artifact"),
        (Some(_), None) => Some("evidence"),
        (Some(_), Some(_)) => None,
    };
    if decision.family.document.requires_review()
        && let Some(missing) = missing
    {
        return Err(Refusal::Incomplete(missing).of(child));
    }
    if let Some(evidence) = evidence {
        decision.note("evidence", evidence.as_str());
    }
    let mut record = moved(child, child.standing().moved_to(State::Submitted), Some(summary));
    decision.cite(child, &mut record, submission.artifact.as_ref())?;
    decision.put(child, record);
    Ok(())
}

/// Accepts the rows `ids`, or refuses them all. A row may have open descendants only if those are among `ids`.
pub fn accept(decision: &mut Decision<'_>, ids: &[Id], acceptance: &Acceptance) -> Result<()> {
    let files = decision.context.files;
    let mut together = HashSet::new();
    let children = ids
        .iter()
        .filter(|id| together.insert(*id))
        .map(|id| decision.row(id))
        .collect::<Result<Vec<_>>>()?;
    if let Some(evidence) = acceptance.evidence.as_ref().filter(|evidence| !evidence.is_empty()) {
        decision.note("evidence", evidence.as_str());
    }
    for child in children {
        guard::fence(child, acceptance.fence, RequiredNumbers::Nothing)?;
        let is_accepted = child.state() == State::Accepted;
        if !is_accepted {
            guard::state(child, &ACCEPT)?;
        }
        if !acceptance.candidates.is_empty() && !acceptance.candidates.contains(&candidate(child, files)) {
            return Err(Refusal::OtherCandidate.of(child));
        }
        if is_accepted {
            continue;
        }
        if acceptance.candidates.is_empty() && child.is_resubmitted() {
            return Err(Refusal::Resubmitted { candidate: candidate(child, files) }.of(child));
        }
        let reviewer = reviewer(child, acceptance)?;
        match Artifact::of(child).map(|artifact| artifact.mismatch(files)) {
            Some(Some(mismatch)) => return Err(Refusal::ArtifactChanged(mismatch).of(child)),
            None if child.family.document.requires_review() => return Err(Refusal::NoArtifact.of(child)),
            _ => {}
        }
        let is_left_open = |row: &Child<'_>| !row.status().is_closed() && !together.contains(row.id());
        if let Some(open) = child.attached_descendants().find(is_left_open) {
            return Err(Refusal::OpenDescendant(open).of(child));
        }
        decision.note("reviewer", reviewer.unwrap_or_else(|| "the parent".to_owned()));
        decision.put(child, moved(child, child.standing().moved_to(State::Accepted), None));
    }
    Ok(())
}

/// The name of whoever accepts `child`, if there is one. It is refused if that is not the assigned reviewer, or is
/// the child, one of its descendants, or a worker of either.
fn reviewer(child: Child<'_>, acceptance: &Acceptance) -> Result<Option<String>> {
    let reviewer = match &acceptance.by {
        Some(by) => Some(by.required("reviewer")?.to_owned()),
        None => child.parent_id().map(Id::to_string).or_else(|| child.family.thread().map(String::from)),
    };
    if let Some(assigned) = child.assigned_reviewer().filter(|assigned| reviewer.as_deref() != Some(assigned))
    {
        return Err(Refusal::OtherReviewer { assigned: assigned.into_owned() }.of(child));
    }
    let Some(reviewer) = reviewer else { return Ok(None) };
    let is_theirs = |row: Child<'_>| {
        row.id().as_str() == reviewer
            || row.optional(&Column::Worker).is_some_and(|worker| worker == reviewer)
    };
    if is_theirs(child) || child.descendants().any(is_theirs) {
        return Err(Refusal::OwnWork { reviewer }.of(child));
    }
    Ok(Some(reviewer))
}
