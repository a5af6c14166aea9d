//! Restores an open row from the history, after it has vanished or reverted to an earlier state.
//!
//! That happens when an editor saves an old buffer, or after `git stash`. An op that names such a row restores it
//! first, so that the op applies to the child as it really is.

use super::decision::{Decision, keep_typed_text};
use crate::base::limits;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::{State, Status};

/// Restores the row `id` in `decision` if it needs that, and returns whether it did.
pub fn put_back(decision: &mut Decision<'_>, id: &Id) -> bool {
    let family = decision.family;
    let recalled =
        |id: &Id| family.witnesses.past.rows.get(id).filter(|row| row.latest.state != State::Unknown);
    let Some(row_history) = recalled(id).filter(|row| row.latest.state.status() == Status::Open) else {
        return false;
    };
    let mut record = row_history.record(id);
    if let Some(child) = family.get(id) {
        if !child.has_reverted() || child.is_doubtful() {
            return false;
        }
        // A person may have edited its other cells since.
        if child.row_history().is_some() {
            let recalled = std::mem::replace(&mut record, child.record());
            record.set_standing(row_history.standing(), recalled.standing().1);
            record.set(Column::Artifact, recalled.get(&Column::Artifact).to_owned());
            if !child.shows_a_recorded_ending() {
                keep_typed_text(child, &mut record);
            }
        }
        decision.unfold(child);
        decision.hold(child, Record { parent: child.record().parent, ..record });
        return true;
    }
    // The row is gone, and its ancestors may be too. Restore each until one is found that still has a row.
    let mut lineage = vec![record];
    while let Some(parent) = lineage.last().and_then(|row| row.parent.clone()) {
        let is_sound = lineage.len() < limits::DEPTH && lineage.iter().all(|row| row.id != parent);
        match (family.get(&parent), recalled(&parent)) {
            (Some(row), _) => {
                decision.unfold(row);
                break;
            }
            (None, Some(row_history)) if is_sound => lineage.push(row_history.record(&parent)),
            (None, _) => {
                if let Some(top) = lineage.last_mut() {
                    top.parent = None;
                }
            }
        }
    }
    decision.changes.rows.extend(lineage.into_iter().rev().map(|record| (None, record)));
    true
}
