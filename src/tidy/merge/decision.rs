//! Decides what becomes of one child in the merged file.
//!
//! Git merges a family file and its archive apart. A child that one side moved and the other changed therefore ends
//! up in both, where the live row hides the archived one. So the live row must take both sides' changes, wherever
//! each side has the child. Where that cannot be made sure of, the row conflicts.

use super::cells;
use super::markers::RowConflict;
use super::summary::items;
use super::three::{Side, Three};
use super::version::{Companion, RowKey, Version};
use crate::family::copies::Kinship;
use crate::family::fold::summary::wording;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::summary::Bullet;
use crate::markdown::read::table::Row;
use crate::markdown::write;

pub struct RowDecision {
    /// Its place among our rows, if we have it.
    pub our_place: Option<RowIndex>,
    pub record: Record,
    /// Whether the merged file has it.
    pub stays: bool,
    /// It counts only if the row stays.
    pub conflict: Option<RowConflict>,
    /// Whether it stays open, though one side took the row out.
    pub is_kept_open: bool,
    /// An archived copy that `record` takes the place of, and whose words must be written down.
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
    by: Side,
    /// Whether the other side changed the row.
    is_changed: bool,
    base: &'r Record,
}

impl<'r> Removal<'r> {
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

/// Each version's row in this file, and its row for the same child in its companion.
fn rows_of<'a>(versions: &Three<Version<'a>>, key: RowKey<'a>) -> Option<[Three<Option<Record>>; 2]> {
    let here = versions.as_ref().map(|version| version.record(key));
    let child = here.as_ref().into_array().into_iter().flatten().next()?;
    let beside = versions.as_ref().map(|version| version.in_companion(child));
    Some([here, beside])
}

/// The child as each version reads it: its live row, or else its archived one.
fn as_read<'r>(
    live: &'r Three<Option<Record>>,
    archived: &'r Three<Option<Record>>,
) -> Three<Option<&'r Record>> {
    live.as_ref().zip(archived.as_ref()).map(|(live, archived)| live.as_ref().or(archived.as_ref()))
}

fn is_closed(record: &Record) -> bool {
    record.standing().0.state.status().is_closed()
}

/// The decision of a child in the merged family file.
pub fn in_family<'a>(versions: &Three<Version<'a>>, key: RowKey<'a>) -> Option<RowDecision> {
    let [live, archived] = rows_of(versions, key)?;
    let mut decision = merge_live(versions, key, &live, &archived)?;
    for side in [Side::Ours, Side::Theirs].into_iter().filter(|&side| live.side(side).is_none()) {
        // The live row hides a folded one only if it passes for the same child.
        let folded = archived.side(side).as_ref().filter(|&folded| archived.base.as_ref() != Some(folded));
        let would_be_two =
            folded.is_some_and(|folded| Kinship::of(folded, &decision.record) == Kinship::Namesake);
        if would_be_two || (live.base.is_none() && has_folded_other_work(versions, side, key)) {
            decision.conflict.get_or_insert(RowConflict::Moved(side));
        }
    }
    Some(decision)
}

/// Whether the summary of `side`, whose archive is not at hand, has a new child with the id of the other side's row.
fn has_folded_other_work<'a>(versions: &Three<Version<'a>>, side: Side, key: RowKey<'a>) -> bool {
    let (folding_side, other) = (versions.side(side), versions.side(side.other()));
    let Some(row) = other.row(key) else { return false };
    let base = versions.base.document;
    is_newly_named(base, folding_side.document, &row.id)
        && may_have_folded_unseen(base, folding_side)
        && !new_bullet(base, folding_side.document, &row.id)
            .is_some_and(|bullet| describes(bullet, folding_side, other, row))
}

/// Whether a bullet of `writer` says just what one for this row of `version` would.
fn describes(bullet: &Bullet, writer: &Version<'_>, version: &Version<'_>, row: &Row) -> bool {
    bullet.status == row.by_status.status()
        && wording(bullet.words(writer.document.text()))
            == wording(&write::summary::bullet(version.document, row))
}

fn merge_live<'a>(
    versions: &Three<Version<'a>>,
    key: RowKey<'a>,
    live: &Three<Option<Record>>,
    archived: &Three<Option<Record>>,
) -> Option<RowDecision> {
    let (our_place, mut rows) = (versions.ours.place(key), as_read(live, archived));
    let Some(removal) = Removal::among(live) else { return RowDecision::merged(our_place, rows) };

    // A row that is deleted by hand uncovers any old copy of it, and that is no fold.
    let is_old_copy =
        |copy: &Record| archived.base.as_ref() == Some(copy) && !cells::is_unchanged(removal.base, copy);
    if archived.side(removal.by).as_ref().is_some_and(|copy| !is_old_copy(copy)) {
        // If the other side took a copy out of the archive or changed it, git may do the same to the folded row.
        let may_leave_archive =
            archived.base.is_some() && *archived.side(removal.by.other()) != archived.base;
        // A change to a column brings no row back, but a row that stays for another reason must have it.
        let updated =
            versions.side(removal.by).companion.as_ref()?.with_missed_changes(removal.base, removal.by);
        match removal.by {
            Side::Ours => rows.ours = updated.as_ref().or(rows.ours),
            Side::Theirs => rows.theirs = updated.as_ref().or(rows.theirs),
        }
        return Some(RowDecision {
            stays: removal.is_changed || may_leave_archive,
            ..RowDecision::merged(our_place, rows)?
        });
    }

    rows = live.as_ref().map(Option::as_ref);
    let mut decision = RowDecision::merged(our_place, rows)?;
    let remover = versions.side(removal.by);
    let bullet = new_bullet(versions.base.document, remover.document, &removal.base.id);
    let may_go =
        is_closed(removal.base) || is_newly_named(versions.base.document, remover.document, &removal.base.id);
    decision.stays = removal.is_changed || !may_go;
    decision.is_kept_open = !may_go && !is_closed(&decision.record);
    if !decision.is_kept_open && may_have_folded_unseen(versions.base.document, remover) {
        let base_row = versions.base.row(key)?;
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
    bullet(side).filter(|_| bullet(base).is_none())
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

/// The decision of a child in the merged archive. `merged_family` is what the family file comes to, if that is known.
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
        if let Some(removal) = removal.filter(|removal| removal.is_changed)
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

/// Merges the archived rows of a child. One that has a live row beside it is only an old copy, and no change to the child.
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
