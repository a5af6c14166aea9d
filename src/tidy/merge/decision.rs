//! Decides, for one child, whether the merged file has a row for it, what that row holds, and whether it conflicts.
//!
//! Folding moves a row from the family file (where it is *live*) to the archive, and git merges those two files separately.
//! If one side folded a child and the other changed it, the child ends up in both files, and the live row hides the
//! archived one. So the live row must get both sides' changes, from whichever file each side has it in. If that cannot be
//! ensured, the row conflicts.

use super::cells;
use super::markers::RowConflict;
use super::summary::items;
use super::three::{Side, Three};
use super::version::{Companion, RowKey, Version};
use crate::family::copies::Duplicate;
use crate::family::fold::summary::wording;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::summary::Bullet;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::Time;
use crate::markdown::write;

/// What the merge does with one child's row.
pub struct RowDecision {
    /// The index of the row in our version, if we have it.
    pub our_place: Option<RowIndex>,
    pub record: Record,
    /// Whether the merged file has it.
    pub stays: bool,
    /// Ignored unless the row stays.
    pub conflict: Option<RowConflict>,
    /// Whether it stays open, though one side took the row out.
    pub is_kept_open: bool,
    /// An outdated archived row of this child that `record` replaces. Its text must be kept in a note.
    pub replaced_copy: Option<Record>,
}

impl RowDecision {
    /// A row that stays, with the changes of whichever sides have it.
    fn merged(our_place: Option<RowIndex>, rows: Three<Option<&Record>>) -> Option<Self> {
        let (record, their_version) = match (rows.ours, rows.theirs) {
            (Some(ours), Some(theirs)) => cells::merge(rows.base, ours.clone(), theirs.clone()),
            (ours, theirs) => (ours.or(theirs)?.clone(), None),
        };
        Some(Self {
            our_place,
            record,
            stays: true,
            conflict: their_version.map(RowConflict::Changed),
            is_kept_open: false,
            replaced_copy: None,
        })
    }
}

/// A row of the base that only one side still has in this file.
struct Removal<'r> {
    /// The side that no longer has the row.
    by: Side,
    /// Whether the other side changed the row.
    is_changed: bool,
    base: &'r Record,
}

impl<'r> Removal<'r> {
    /// The removal that one child's `rows` show, if just one side has removed it.
    fn among(rows: &'r Three<Option<Record>>) -> Option<Self> {
        let base = rows.base.as_ref()?;
        let (by, survivor) = match (&rows.ours, &rows.theirs) {
            (None, Some(theirs)) => (Side::Ours, theirs),
            (Some(ours), None) => (Side::Theirs, ours),
            _ => return None,
        };
        Some(Self { by, is_changed: !cells::is_unchanged(base, survivor), base })
    }
}

/// The rows of the child `key` in each version: first those in this file, and then those in the companion.
fn rows_of<'a>(versions: &Three<Version<'a>>, key: RowKey<'a>) -> Option<[Three<Option<Record>>; 2]> {
    let in_file = versions.as_ref().map(|version| version.record(key));
    let child = in_file.as_ref().into_array().into_iter().flatten().next()?;
    let in_companion = versions.as_ref().map(|version| version.in_companion(child));
    Some([in_file, in_companion])
}

/// The row that counts for a child in each version: its live row, or else its archived one.
fn as_read<'r>(
    live: &'r Three<Option<Record>>,
    archived: &'r Three<Option<Record>>,
) -> Three<Option<&'r Record>> {
    live.as_ref().zip(archived.as_ref()).map(|(live, archived)| live.as_ref().or(archived.as_ref()))
}

fn is_closed(record: &Record) -> bool {
    record.standing().0.state.status().is_closed()
}

/// Decides on the child `key` when the family file is being merged.
pub fn in_family<'a>(versions: &Three<Version<'a>>, key: RowKey<'a>) -> Option<RowDecision> {
    let [live, archived] = rows_of(versions, key)?;
    let mut decision = merge_live(versions, key, &live, &archived)?;
    if let (Some(ours), Some(theirs)) = (&live.ours, &live.theirs)
        && are_of_different_jobs(versions, &live)
    {
        decision.record = ours.clone();
        decision.conflict = Some(RowConflict::Changed(theirs.clone()));
    }
    for side in [Side::Ours, Side::Theirs].into_iter().filter(|&side| live.side(side).is_none()) {
        // If this side has newly folded a row, the merged live row must still be recognisable as the same child.
        // Otherwise the family would have two children with one id.
        let newly_folded =
            archived.side(side).as_ref().filter(|&folded| archived.base.as_ref() != Some(folded));
        let would_be_two =
            newly_folded.is_some_and(|folded| Duplicate::of(folded, &decision.record) == Duplicate::Namesake);
        if would_be_two || (live.base.is_none() && has_folded_other_work(versions, side, key)) {
            decision.conflict.get_or_insert(RowConflict::Moved(side));
        }
    }
    Some(decision)
}

/// Whether one side has begun a new job and given this id to a new child, while the other changed the old child's row.
/// A new title and a new start time together show that. Merging cell by cell would put the change on the wrong child.
fn are_of_different_jobs(versions: &Three<Version<'_>>, live: &Three<Option<Record>>) -> bool {
    let start_together = |one: &Record, other: &Record| {
        Time::cells_match(one.get(&Column::Spawned), other.get(&Column::Spawned))
    };
    [Side::Ours, Side::Theirs].into_iter().any(|side| {
        let (Some(new), Some(old)) = (live.side(side), live.side(side.other())) else { return false };
        let is_retitled = versions.side(side).document.name() != versions.base.document.name();
        let is_changed = |base: &Record| start_together(base, old) && !cells::is_unchanged(base, old);
        is_retitled && !start_together(new, old) && live.base.as_ref().is_none_or(is_changed)
    })
}

/// Whether `side` has spawned and folded a different child under the id of the other side's new row `key`.
/// This goes by the summary, for when the archive of `side` is not available.
fn has_folded_other_work<'a>(versions: &Three<Version<'a>>, side: Side, key: RowKey<'a>) -> bool {
    let folding_side = versions.side(side);
    let other = versions.side(side.other());
    let Some(row) = other.row(key) else { return false };
    let base = versions.base.document;
    is_newly_named(base, folding_side.document, &row.id)
        && may_have_folded_unseen(base, folding_side)
        && !new_bullet(base, folding_side.document, &row.id)
            .is_some_and(|bullet| describes(bullet, folding_side, other, row))
}

/// Whether `bullet`, from the summary of `writer`, is the one that folding `row` of `version` would have written.
fn describes(bullet: &Bullet, writer: &Version<'_>, version: &Version<'_>, row: &Row) -> bool {
    bullet.status == row.by_status.status()
        && wording(bullet.words(writer.document.text()))
            == wording(&write::summary::bullet(version.document, row))
}

/// Merges a child's rows for the family file. `live` and `archived` are its rows in each version's two files.
fn merge_live<'a>(
    versions: &Three<Version<'a>>,
    key: RowKey<'a>,
    live: &Three<Option<Record>>,
    archived: &Three<Option<Record>>,
) -> Option<RowDecision> {
    let Some(removal) = Removal::among(live) else {
        return RowDecision::merged(versions.ours.place(key), as_read(live, archived));
    };
    // The archive may hold an outdated copy from an earlier fold. Finding that there does not show a new fold.
    let is_old_copy =
        |copy: &Record| archived.base.as_ref() == Some(copy) && !cells::is_unchanged(removal.base, copy);
    if archived.side(removal.by).as_ref().is_some_and(|copy| !is_old_copy(copy)) {
        after_fold(versions, key, &removal, as_read(live, archived), archived)
    } else {
        after_deletion(versions, key, &removal, live)
    }
}

/// Decides on a live row that one side has folded. It stays live only if the archived row might not be enough.
/// `rows` is the row that counts in each version.
fn after_fold<'a>(
    versions: &Three<Version<'a>>,
    key: RowKey<'a>,
    removal: &Removal<'_>,
    rows: Three<Option<&Record>>,
    archived: &Three<Option<Record>>,
) -> Option<RowDecision> {
    // If the other side took a copy out of the archive or changed it, git may do the same to the folded row.
    let may_leave_archive = archived.base.is_some() && *archived.side(removal.by.other()) != archived.base;
    // Renaming or deleting a column is no reason to keep a row live. But a row that stays anyway must get that change.
    let updated = versions.side(removal.by).companion.as_ref()?.with_missed_changes(removal.base, removal.by);
    let rows = match removal.by {
        Side::Ours => Three { ours: updated.as_ref().or(rows.ours), ..rows },
        Side::Theirs => Three { theirs: updated.as_ref().or(rows.theirs), ..rows },
    };
    let merged = RowDecision::merged(versions.ours.place(key), rows)?;
    Some(RowDecision { stays: removal.is_changed || may_leave_archive, ..merged })
}

/// Decides on a live row that one side has removed, and that is not in that side's archive as far as can be seen.
///
/// An open row stays, unless that side's summary says that it was folded. Deleting a row must not close its child.
fn after_deletion<'a>(
    versions: &Three<Version<'a>>,
    key: RowKey<'a>,
    removal: &Removal<'_>,
    live: &Three<Option<Record>>,
) -> Option<RowDecision> {
    let mut decision = RowDecision::merged(versions.ours.place(key), live.as_ref().map(Option::as_ref))?;
    let base = versions.base.document;
    let remover = versions.side(removal.by);
    let may_go = is_closed(removal.base) || is_newly_named(base, remover.document, &removal.base.id);
    decision.stays = removal.is_changed || !may_go;
    decision.is_kept_open = !may_go && !is_closed(&decision.record);
    // That side may have changed the row before folding it into an archive that is not available. Only a bullet that
    // matches the base's row shows that it did not.
    if !decision.is_kept_open && may_have_folded_unseen(base, remover) {
        let base_row = versions.base.row(key)?;
        let bullet = new_bullet(base, remover.document, &removal.base.id);
        if !bullet.is_some_and(|bullet| describes(bullet, remover, &versions.base, base_row)) {
            decision.conflict = Some(RowConflict::Moved(removal.by));
        }
    }
    Some(decision)
}

/// Whether the summary of `side` names `id`, in a bullet or a list, and that of `base` does not.
fn is_newly_named(base: &Document, side: &Document, id: &Id) -> bool {
    let names = |document: &Document| document.summary.as_ref().is_some_and(|summary| summary.names(id));
    names(side) && !names(base)
}

/// The bullet about `id` that the summary of `side` has and that of `base` has not.
fn new_bullet<'a>(base: &'a Document, side: &'a Document, id: &Id) -> Option<&'a Bullet> {
    let bullet =
        |document: &'a Document| document.summary.as_ref()?.bullets.iter().find(|bullet| bullet.id == *id);
    if bullet(base).is_some() { None } else { bullet(side) }
}

/// Whether `side` has folded rows into an archive that is unknown, or was never committed.
fn may_have_folded_unseen(base: &Document, side: &Version<'_>) -> bool {
    let summary = |document: &Document| {
        let meanings: Vec<String> = items(document).into_iter().map(|(_, meaning)| meaning).collect();
        (document.summary.as_ref().map(|summary| summary.totals), meanings)
    };
    side.companion.as_ref().is_none_or(|archive| archive.document.is_blank())
        && summary(side.document) != summary(base)
}

/// Decides on the child `key` when the archive is being merged. `merged_family` is the family file after this merge, if known.
pub fn in_archive<'a>(
    versions: &Three<Version<'a>>,
    key: RowKey<'a>,
    merged_family: Option<&Companion<'_>>,
) -> Option<RowDecision> {
    let [archived, live] = rows_of(versions, key)?;
    let base_child = as_read(&live, &archived).base;
    let mut decision = merge_archived(versions.ours.place(key), &archived, &live)?;
    let removal = Removal::among(&archived);

    let Some(merged_family) = merged_family else {
        // One side changed the archived row, and the other may have made it live again, which would hide that change.
        if let Some(removal) = removal
            && removal.is_changed
            && (versions.side(removal.by).companion.is_none() || live.side(removal.by).is_some())
        {
            decision.conflict = Some(RowConflict::Moved(removal.by));
        }
        return Some(decision);
    };
    let live_rows = merged_family.rows_of(&decision.record);
    if live_rows.is_empty() {
        return Some(decision);
    }
    // The child is live after the merge, so that row must have whatever a side changed in the archived one.
    decision.stays = removal.is_none_or(|removal| removal.is_changed);
    for side in [Side::Ours, Side::Theirs] {
        if let (Some(folded), None) = (archived.side(side), live.side(side))
            && !live_rows.iter().any(|live| cells::has_changes_of(live, base_child, folded))
        {
            decision.stays = true;
            decision.conflict.get_or_insert(RowConflict::Moved(side.other()));
        }
    }
    Some(decision)
}

/// Merges a child's rows for the archive. `archived` and `live` are its rows in each version's two files.
///
/// If a side has the child in both files, its archived row is only an outdated copy, which the other side's row may replace.
fn merge_archived(
    our_place: Option<RowIndex>,
    archived: &Three<Option<Record>>,
    live: &Three<Option<Record>>,
) -> Option<RowDecision> {
    let rows = archived.as_ref().map(Option::as_ref);
    let side_with_copy = match (&live.ours, &live.theirs) {
        (None, None) => {
            return RowDecision::merged(our_place, Three { base: as_read(live, archived).base, ..rows });
        }
        (Some(_), None) => Side::Ours,
        (_, Some(_)) => Side::Theirs,
    };
    let (Some(copy), Some(other)) = (*rows.side(side_with_copy), *rows.side(side_with_copy.other())) else {
        return RowDecision::merged(our_place, rows);
    };
    let was_folded_since = live.base.is_some() && live.side(side_with_copy.other()).is_none();
    if !is_closed(copy) || rows.base == Some(other) && !was_folded_since {
        return RowDecision::merged(our_place, rows);
    }
    // The other side's row takes the place of the copy, as it would in a fold.
    let decision = RowDecision::merged(our_place, Three { ours: Some(other), ..Three::default() })?;
    Some(RowDecision { replaced_copy: Some(copy.clone()).filter(|copy| rows.base != Some(copy)), ..decision })
}
