//! The ops `spawn` and `plan`, which add a row.
//!
//! An id is never given to a second child, even if the first is folded or has vanished. Adding the same child again
//! changes nothing, and work that looks like a repeat gets a warning.

use super::arguments::Assignment;
use super::decision::Decision;
use super::guard;
use super::refusal::{Difference, Refusal};
use crate::family::lookup;
use crate::family::witness::history::advice_to_put_back;
use crate::family::witness::history::vanished;
use crate::family::witness::summary::ids_in_summary;

use super::update::{claims_cell, set_cells, set_text};
use crate::base::advice::Advice;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::text::{Text, shorten};
use crate::family::child::ASSIGNED_REVIEWER;
use crate::family::event::IN_SUMMARY;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::summary::FoldSummary;
use crate::markdown::syntax::escape::unescape;

/// Adds a row in `state`, which is running or planned.
pub fn add(decision: &mut Decision<'_>, assignment: &Assignment, state: State) -> Result<()> {
    let Assignment { id, parent, .. } = assignment;
    let brief = assignment.brief.required("brief")?;
    decision.parent(parent.as_ref())?;
    if decision.family.get(id).is_none() {
        check_not_folded_away(decision.family, id)?;
        check_not_vanished(decision.family, assignment)?;
        let record = new_record(decision, id, parent.as_ref(), brief, state)?;
        let record = with_options(decision, record, assignment)?;
        warn_of_same_claims(decision, &record, assignment);
        decision.add(record);
        return Ok(());
    }
    let child = decision.row(id)?;
    check_repeat(child, assignment, state)?;
    if child.state() != state {
        decision.warnings.push(Warning::MovedOn { id: id.clone(), state: child.state() });
    }
    let record = with_options(decision, child.record(), assignment)?;
    guard::correction(child, &record)?;
    decision.put(child, record);
    Ok(())
}

/// Warns if `record`, the new row for `assignment`, owns just what an accepted row did.
/// It is no repeat if it is meant to follow that row, as one of its children or by naming it as an input.
fn warn_of_same_claims(decision: &mut Decision<'_>, record: &Record, assignment: &Assignment) {
    let owns = unescape(record.get(&Column::Owns));
    let has_warned = decision.warnings.iter().any(|warning| matches!(warning, Warning::SameBrief { .. }));
    if owns.is_empty() || has_warned {
        return;
    }
    let family = decision.family;
    let mut followed = assignment.after.iter().chain(&assignment.parent).filter_map(|id| family.get(id));
    if let Some(owner) = lookup::accepted_owner(family, &owns)
        && !followed.any(|row| lookup::is_accepted_owner(row, &owns))
    {
        let brief = owner.brief().into_owned();
        decision.warnings.push(Warning::SameClaims { accepted: owner.id().clone(), brief });
    }
}

/// Refuses the id of an open child whose row has vanished, unless this is the same work. A new row would end that doubt.
fn check_not_vanished(family: &Family, Assignment { id, brief, parent, .. }: &Assignment) -> Result<()> {
    let Some(earlier) = family.witnesses.past.rows.get(id) else { return Ok(()) };
    let is_same_work = earlier.brief() == brief.as_str() && earlier.parent() == *parent;
    if is_same_work || !vanished(family).contains(&id) {
        return Ok(());
    }
    let brief = shorten(&earlier.brief(), 60);
    let message =
        format!("the id `{id}` is taken by `{brief}`, which is open in the history though its row is gone");
    let advice = Advice::words("choose another id; as for that child, ").then(advice_to_put_back(family, id));
    Err(Error::new(ErrorKind::IdTaken, message).advise(advice))
}

/// Refuses the id of a child that was folded into an archive which is missing, as far as a summary still names it.
fn check_not_folded_away(family: &Family, id: &Id) -> Result<()> {
    let is_in = |summary: &FoldSummary| {
        summary.names(id) || (summary.totals.sum() > 0 && ids_in_summary(family).contains(id.as_str()))
    };
    let is_taken = if family.archive.exists() {
        family.archive.carries(id)
    } else {
        family.document.summary.as_ref().is_some_and(is_in)
    };
    if !is_taken {
        return Ok(());
    }
    let message = format!("the id `{id}` is taken by a folded child, whose archive is missing");
    Err(Error::new(ErrorKind::IdTaken, message).hint("choose another id"))
}

/// The record for a new child. It checks the id, warns of repeated work, and unfolds the parent if that is folded.
pub fn new_record(
    decision: &mut Decision<'_>,
    id: &Id,
    parent: Option<&Id>,
    brief: &str,
    state: State,
) -> Result<Record> {
    id.check_new()?;
    if let Some(twin) = lookup::with_same_brief(decision.family, id, parent, brief) {
        decision.warnings.push(Warning::SameBrief { twin: twin.id().clone(), is_open: twin.is_open() });
    }
    if ids_in_summary(decision.family).contains(id.as_str()) {
        decision.warnings.push(Warning::InSummary(id.clone()));
        decision.note(IN_SUMMARY, "the summary named this id already");
    }
    if let Some(above) = decision.parent(parent)? {
        decision.unfold(above);
    }
    let mut record = Record::new(id.clone(), parent.cloned());
    record.set(Column::Spawned, decision.context.now.to_string());
    record.set_text(Column::Brief, brief);
    record.set_standing(Standing::first(state), "");
    Ok(record)
}

/// `record` with the optional cells of `assignment` set: its role, inputs, claims, reviewer and any others.
fn with_options(decision: &Decision<'_>, mut record: Record, assignment: &Assignment) -> Result<Record> {
    let role = assignment.role.as_ref().map(Text::to_string).unwrap_or_default();
    let after = assignment.after.iter().map(Id::as_str).collect::<Vec<_>>().join(", ");
    let owns = claims_cell(decision, assignment.owns.iter().map(Text::as_str));
    let reviewer = assignment.reviewer.as_ref().map(Text::to_string).unwrap_or_default();
    let reviewer_column = Column::Extra(ASSIGNED_REVIEWER.into());
    for (column, text) in
        [(Column::Role, role), (Column::After, after), (Column::Owns, owns), (reviewer_column, reviewer)]
    {
        if !text.is_empty() {
            set_text(&mut record, column, &text);
        }
    }
    set_cells(decision, &mut record, &assignment.cells)?;
    Ok(record)
}

/// Refuses `assignment`, whose id `child` has, unless it is a repeat: the same brief and parent, for a row that is
/// still open and is planned exactly if `state` is.
fn check_repeat(child: Child<'_>, assignment: &Assignment, state: State) -> Result<()> {
    let difference = if child.brief() != assignment.brief.as_str() {
        Difference::Brief
    } else if child.parent_id() != assignment.parent.as_ref() {
        Difference::Parent
    } else if !child.is_open() || (child.state() == State::Allocated) != (state == State::Allocated) {
        Difference::State
    } else {
        return Ok(());
    };
    Err(Refusal::IdTaken(difference).of(child))
}
