//! Puts back, from the history, an open row that has vanished or gone back to an earlier ending or attempt.

use super::decision::{Decision, keep_typed_text};
use crate::base::limits;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::{State, Status};

/// Decides on the row `id` as the history has it, if it needs putting back, and says whether it did.
pub fn put_back(decision: &mut Decision<'_>, id: &Id) -> bool {
    let family = decision.family;
    let recalled =
        |id: &Id| family.witnesses.past.rows.get(id).filter(|row| row.latest.state != State::Unknown);
    let Some(row_history) = recalled(id).filter(|row| row.latest.state.status() == Status::Open) else {
        return false;
    };
    let mut record = row_history.record(id);
    if let Some(child) = family.get(id) {
        if !child.has_gone_back() || child.is_doubtful() {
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
    let mut lineage = vec![record];
    while let Some(parent) = lineage.last().and_then(|row| row.parent.clone()) {
        let is_sound = lineage.len() < limits::DEPTH && lineage.iter().all(|row| row.id != parent);
        match (family.get(&parent), recalled(&parent)) {
            (Some(row), _) => {
                decision.unfold(row);
                break;
            }
            (None, Some(row_history)) if is_sound => lineage.push(row_history.record(&parent)),
            (None, _) => lineage.last_mut().into_iter().for_each(|row| row.parent = None),
        }
    }
    decision.changes.rows.extend(lineage.into_iter().rev().map(|record| (None, record)));
    true
}
