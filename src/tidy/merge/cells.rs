//! Merges the three versions of one row, cell by cell.
//!
//! Cells are compared by meaning, so a change of escaping or of a status's spelling is no change. The status and the result
//! merge as one value, since one side's result beside the other's status would say something that neither did.

use std::collections::{BTreeSet, HashSet};

use crate::markdown::read::column::Column;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::timestamp::Time;
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::unescape;

/// The values that either row has, each named by its column. `Column::Status` stands for the status and the result together.
fn values(one: &Record, other: &Record) -> BTreeSet<Column> {
    let cells = one.cells.keys().chain(other.cells.keys()).filter(|column| **column != Column::Result);
    cells.cloned().chain([Column::Parent, Column::Status]).collect()
}

/// Whether `value` means the same in both rows, however it is spelt.
fn agree(value: &Column, one: &Record, other: &Record) -> bool {
    let same_text = || unescape(one.get(value)) == unescape(other.get(value));
    match value {
        Column::Parent => one.parent == other.parent,
        Column::Spawned => Time::cells_match(one.get(value), other.get(value)),
        Column::Status => {
            let (standing, result) = one.standing();
            let (other_standing, other_result) = other.standing();
            standing == other_standing
                && unescape(result) == unescape(other_result)
                && unescape(one.remark()) == unescape(other.remark())
                && (standing.state != State::Unknown || same_text())
        }
        _ => same_text(),
    }
}

/// The HTML comments of both sides' rows, without those that either side has deleted. Comments never conflict.
fn merge_comments(base: Option<&Record>, ours: &Record, theirs: &Record) -> String {
    fn comments(record: &Record) -> impl Iterator<Item = &str> {
        comment::each(record.get(&Column::Comment))
    }
    let in_base: HashSet<&str> = base.into_iter().flat_map(comments).collect();
    let in_ours: HashSet<&str> = comments(ours).collect();
    let in_theirs: HashSet<&str> = comments(theirs).collect();
    let kept = comments(ours).filter(|comment| in_theirs.contains(comment) || !in_base.contains(comment));
    let added = comments(theirs).filter(|comment| !in_ours.contains(comment) && !in_base.contains(comment));
    comment::spaced(kept.chain(added))
}

/// Copies `value` from one row to the other.
fn copy(value: &Column, from: &Record, to: &mut Record) {
    match value {
        Column::Parent => to.parent = from.parent.clone(),
        _ => to.set(value.clone(), from.get(value).to_owned()),
    }
    if *value == Column::Status {
        copy(&Column::Result, from, to);
    }
}

/// Whether to prefer their spelling of a `value` on which the sides agree. It is preferred if we have not changed the
/// spelling, or if their time has a date and ours has none.
fn has_better_spelling(value: &Column, base: Option<&Record>, ours: &Record, theirs: &Record) -> bool {
    let is_spelt_as_before = |column: &Column| base.is_some_and(|base| base.get(column) == ours.get(column));
    match value {
        Column::Parent => false,
        Column::Spawned => {
            Time::alone(theirs.get(value)).is_none()
                && (Time::alone(ours.get(value)).is_some() || is_spelt_as_before(value))
        }
        Column::Status => is_spelt_as_before(value) && is_spelt_as_before(&Column::Result),
        _ => is_spelt_as_before(value),
    }
}

/// Whether `side` means the same as `base` in every cell.
pub fn is_unchanged(base: &Record, side: &Record) -> bool {
    values(base, side).iter().all(|value| agree(value, base, side))
}

/// Whether `row` already has every change that `side` made to `base`.
pub fn has_changes_of(row: &Record, base: Option<&Record>, side: &Record) -> bool {
    let (merged, conflict) = merge(base, row.clone(), side.clone());
    conflict.is_none() && is_unchanged(row, &merged)
}

/// Returns the merged row. `base` is `None` if both sides added the row.
///
/// If the sides changed a value in different ways, the merged row has our value, and the second result is the same row with theirs.
pub fn merge(base: Option<&Record>, mut ours: Record, mut theirs: Record) -> (Record, Option<Record>) {
    let empty_row = Record::new(ours.id.clone(), None);
    let spawned =
        |record: &Record| Time::parse(record.get(&Column::Spawned)).and_then(|time| time.resolve(None));
    let mut has_conflict = false;
    for value in values(&ours, &theirs) {
        if agree(&value, &ours, &theirs) {
            if has_better_spelling(&value, base, &ours, &theirs) {
                copy(&value, &theirs, &mut ours);
            }
            continue;
        }
        // Without a base, an empty cell counts as unchanged. An empty parent does not: it puts the row at the top level.
        let before = match base {
            None if value != Column::Parent => Some(&empty_row),
            base => base,
        };
        let is_as_before = |side: &Record| before.is_some_and(|before| agree(&value, before, side));
        // If both sides spawned the same work under one id, the earlier time wins.
        let is_same_spawn =
            base.is_none() && value == Column::Spawned && agree(&Column::Brief, &ours, &theirs);
        if is_as_before(&ours) || (is_same_spawn && spawned(&theirs) < spawned(&ours)) {
            copy(&value, &theirs, &mut ours);
        } else if is_as_before(&theirs) || is_same_spawn {
            copy(&value, &ours, &mut theirs);
        } else if value == Column::Comment {
            ours.set(Column::Comment, merge_comments(base, &ours, &theirs));
            copy(&value, &ours, &mut theirs);
        } else {
            has_conflict = true;
        }
    }
    (ours, has_conflict.then_some(theirs))
}
