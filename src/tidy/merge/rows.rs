//! Merges the rows: it asks `decision` what becomes of each child, and makes those changes in our version of the file.
//!
//! A row that conflicts keeps our cells for now. Its markers are added last, since a file that has them cannot be edited.

use std::collections::HashMap;

use super::decision::{self, RowDecision};
use super::layout::Layout;
use super::markers::RowConflict;
use super::three::Three;
use super::version::{Companion, RowKey, Version};
use crate::base::error::Result;
use crate::family::copies;
use crate::family::warning::Warning;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::section::FileKind;
use crate::markdown::read::summary::FoldedTotals;
use crate::markdown::read::table::Row;
use crate::markdown::write::{self, Changes, is_top_level, verify};

pub struct MergedRows {
    pub document: Document,
    /// The rows of `document` that conflict.
    pub conflicts: Vec<(Record, RowConflict)>,
    /// The rows that both sides folded, which both summaries count.
    pub folded_twice: FoldedTotals,
    /// The text of archived rows that were replaced. It goes at the end of the archive, so that it is not lost.
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

/// Our version of a file of `kind`, with the merged rows. `merged_companion` is the companion after this merge, if known.
pub fn merge(
    versions: &Three<Version<'_>>,
    layouts: &Three<Layout<'_>>,
    kind: FileKind,
    merged_companion: Option<&Document>,
) -> Result<MergedRows> {
    let (keys, mut decisions) = decide_all(versions, kind, merged_companion);
    if kind == FileKind::Family {
        keep_ancestors(&mut decisions);
    }
    let warnings = warnings(&decisions);

    let ours = versions.ours.document;
    let our_layout = layouts.ours.layout_of(ours);
    let layouts = Three { ours: &our_layout, ..layouts.as_ref() };
    // A change names a table of top-level rows by its number among such tables, and not among all tables.
    let top_tables = (0..ours.tables.len()).filter(|&table| is_top_level(ours, &ours.tables[table]));
    let top_tables: HashMap<usize, usize> = top_tables.zip(0..).collect();
    let mut changes = Changes::default();
    let mut conflicts = Vec::new();
    let mut notes = Vec::new();
    for (key, decision) in keys.into_iter().zip(decisions) {
        if !decision.stays {
            changes.remove.extend(decision.our_place);
            continue;
        }
        if let Some(copy) = &decision.replaced_copy {
            notes.extend(copies::note(copy, &decision.record));
        }
        if let Some(conflict) = decision.conflict {
            conflicts.push((decision.record.clone(), conflict));
        }
        let new_table = their_table(versions, layouts, key, &decision.record)?;
        if let Some(&table) = new_table.and_then(|table| top_tables.get(&table)) {
            changes.top_tables.insert(decision.record.id.clone(), table);
        }
        match decision.our_place {
            Some(at) if new_table.is_some() => {
                changes.remove.push(at);
                changes.add.push(decision.record);
            }
            Some(at) if decision.record == ours.record(&ours.rows[at]) => {}
            Some(at) => changes.replace.push((at, decision.record)),
            None => changes.add.push(decision.record),
        }
    }
    Ok(MergedRows {
        document: write::apply(ours, changes)?,
        conflicts,
        folded_twice: folded_twice(versions),
        notes,
        warnings,
    })
}

/// The key of each child that either side has in this file, ours first, and the decision on each.
fn decide_all<'a>(
    versions: &Three<Version<'a>>,
    kind: FileKind,
    merged_companion: Option<&Document>,
) -> (Vec<RowKey<'a>>, Vec<RowDecision>) {
    let merged_family = match (kind, merged_companion) {
        (FileKind::Archive, Some(family)) => Some(Companion::new(family, versions.base.key_rules)),
        _ => None,
    };
    let decide = |key| match kind {
        FileKind::Family => decision::in_family(versions, key),
        FileKind::Archive => decision::in_archive(versions, key, merged_family.as_ref()),
    };
    let only_theirs = versions.theirs.keys.iter().filter(|&&key| versions.ours.place(key).is_none());
    let keys = versions.ours.keys.iter().chain(only_theirs);
    keys.filter_map(|&key| Some((key, decide(key)?))).unzip()
}

/// The index of our table to which the row `key` must go because they added it or moved it there. `None` if it needs no move.
///
/// `merged` is the row's merged record. It fails if the sides have moved the row to different tables.
fn their_table<'a>(
    versions: &Three<Version<'a>>,
    layouts: Three<&Layout<'_>>,
    key: RowKey<'a>,
    merged: &Record,
) -> Result<Option<usize>> {
    let rows = versions.as_ref().map(|version| version.row(key));
    // The name of the table that holds the row, in each version.
    let Three { base, ours, theirs } = rows.zip(layouts).map(|(row, layout)| layout.table_name(row?.table));
    let has_its_parent = |row: Option<&Row>| row.is_some_and(|row| row.parent == merged.parent);
    if !has_its_parent(rows.theirs) || theirs == ours {
        return Ok(None);
    }
    if rows.ours.is_none() || (ours == base && base.is_some()) {
        return Ok(theirs.and_then(|name| layouts.ours.table_place(name)));
    }
    let has_moved_twice = theirs.is_some() && ours.is_some() && base.is_some() && theirs != base;
    if has_moved_twice && rows.into_array().into_iter().all(has_its_parent) {
        Err(verify::failure())
    } else {
        Ok(None)
    }
}

/// Keeps each row that one side folded if a row that stays is its descendant. Otherwise that row would lose its parent.
fn keep_ancestors(decisions: &mut [RowDecision]) {
    let mut needed: Vec<Id> = decisions
        .iter()
        .filter(|decision| decision.stays)
        .filter_map(|decision| decision.record.parent.clone())
        .collect();
    let mut going: HashMap<Id, &mut RowDecision> = decisions
        .iter_mut()
        .filter(|decision| !decision.stays)
        .map(|decision| (decision.record.id.clone(), decision))
        .collect();
    while let Some(id) = needed.pop() {
        if let Some(parent) = going.remove(&id) {
            parent.stays = true;
            needed.extend(parent.record.parent.clone());
        }
    }
}

fn warnings(decisions: &[RowDecision]) -> Vec<Warning> {
    let kept_open: Vec<Id> = decisions
        .iter()
        .filter(|decision| decision.is_kept_open)
        .map(|decision| decision.record.id.clone())
        .collect();
    if kept_open.is_empty() { Vec::new() } else { vec![Warning::KeptOpen(kept_open)] }
}

/// Counts the base's rows that neither side still has.
fn folded_twice(versions: &Three<Version<'_>>) -> FoldedTotals {
    let mut totals = FoldedTotals::default();
    for (&key, row) in versions.base.keys.iter().zip(&versions.base.document.rows) {
        if versions.ours.place(key).is_none() && versions.theirs.place(key).is_none() {
            totals = totals + FoldedTotals::of(row.by_status.status());
        }
    }
    totals
}
