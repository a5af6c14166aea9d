//! Finds the columns that either side renamed or deleted, and makes the same changes in all three versions.
//!
//! The rows then merge as if the columns had always been so. It fails if that would lose text, as when one side wrote in
//! a column that the other deleted.

use std::collections::{HashMap, HashSet};

use super::layout::{Layout, SectionNamer, Subject, TableName};
use super::three::{Side, Three};
use crate::base::error::Result;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::table::{Row, Table};
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::write::reshape::{self, KeptColumn, Plans};
use crate::markdown::write::verify::{self, ExpectedRows};

#[derive(Clone, PartialEq)]
enum ColumnChange {
    Deleted,
    /// The new column, and its name as written. The column may be the same, since some have several accepted names.
    Renamed(Column, String),
}

type ChangesByColumn = HashMap<Column, ColumnChange>;

/// What either side has done to the base's columns.
#[derive(Default)]
pub struct ColumnChanges {
    by_table: HashMap<TableName, ChangesByColumn>,
    /// The changes that left a column in none of a side's tables. They also apply to tables that the other side added.
    everywhere: ChangesByColumn,
    /// The base's table of each row that stands in one of `by_table`.
    table_of: HashMap<Id, TableName>,
    /// Which side changed each of the base's columns.
    changed_by: HashSet<(Side, Column)>,
}

impl ColumnChanges {
    /// Returns `documents` with both sides' column changes made in each, and those changes.
    pub fn propagate(
        documents: Three<Document>,
        companions: Three<Option<&Document>>,
        namer: &SectionNamer,
    ) -> Result<(Three<Document>, Self)> {
        let layouts = documents.as_ref().map(|document| namer.layout(document));
        let mut changes = Self::default();
        changes.find(&layouts, Side::Ours)?;
        changes.find(&layouts, Side::Theirs)?;
        if changes.by_table.is_empty() {
            return Ok((documents, changes));
        }
        changes.check_nothing_is_lost(&layouts, companions)?;
        let changed = layouts.as_ref().map(|layout| changes.make_in(layout)).transpose()?;
        Ok((changed, changes))
    }

    /// A companion's row with its cells under the names that their columns have now.
    pub fn renamed(&self, record: Record) -> Record {
        let table = self.table_of.get(&record.id);
        changed(record, |column| self.get(table, column).filter(|change| **change != ColumnChange::Deleted))
    }

    /// A row as `folding_side` folded it, with the changes that only the other side made, or `None` if they touch no cell of it.
    pub fn missed_by(&self, folding_side: Side, folded: &Record) -> Option<Record> {
        let table = self.table_of.get(&folded.id);
        let missed = |column: &Column| {
            let is_own_change = self.changed_by.contains(&(folding_side, column.clone()));
            if is_own_change { None } else { self.get(table, column) }
        };
        let record = changed(folded.clone(), missed);
        (record != *folded).then(|| self.renamed(record))
    }

    /// The change that applies to `column` in `table`.
    fn get(&self, table: Option<&TableName>, column: &Column) -> Option<&ColumnChange> {
        table.and_then(|name| self.by_table.get(name)?.get(column)).or_else(|| self.everywhere.get(column))
    }

    /// Adds the changes that the side `by` made. It fails if the other side changed the same column differently.
    fn find(&mut self, layouts: &Three<Layout<'_>>, by: Side) -> Result<()> {
        let base = &layouts.base;
        let side = layouts.side(by);
        let remaining: HashSet<&Column> =
            side.document.tables.iter().flat_map(|table| table.columns.list()).collect();
        for (name, _, old) in base.tables() {
            let Some(new) = side.table(name) else { continue };
            let may_be_remade = matches!(name.section.subject, Subject::ChildrenOf(_));
            let changes = compare([(base.document, old), (side.document, new)], may_be_remade);
            if !changes.is_empty() {
                self.table_of
                    .extend(old.rows.iter().map(|&row| (base.document.rows[row].id.clone(), name.clone())));
            }
            for (column, change) in changes {
                self.changed_by.insert((by, column.clone()));
                if !remaining.contains(&column) {
                    self.everywhere.entry(column.clone()).or_insert_with(|| change.clone());
                }
                let other = self.by_table.entry(name.clone()).or_default().insert(column, change.clone());
                if other.is_some_and(|other| other != change) {
                    return Err(verify::failure());
                }
            }
        }
        Ok(())
    }

    /// Fails if a side has written in a column that the other deleted: in a cell, or in a comment on its name.
    fn check_nothing_is_lost(
        &self,
        layouts: &Three<Layout<'_>>,
        companions: Three<Option<&Document>>,
    ) -> Result<()> {
        let base: HashSet<_> = self.deleted_text(&layouts.base).into_iter().collect();
        let mut written = Vec::new();
        for side in [Side::Ours, Side::Theirs] {
            written.extend(self.deleted_text(layouts.side(side)));
            // Rows that this side has moved to the companion still have the columns that the other side deleted.
            let Some(companion) = companions.side(side) else { continue };
            let moved = &ids(layouts.base.document) - &ids(layouts.side(side).document);
            for row in companion.rows.iter().filter(|row| moved.contains(&row.id)) {
                let cells = self.deleted_cells(companion, row, self.table_of.get(&row.id));
                written.extend(
                    cells.filter(|&(_, column, _)| !self.changed_by.contains(&(side, column.clone()))),
                );
            }
        }
        if written.iter().all(|text| base.contains(text)) { Ok(()) } else { Err(verify::failure()) }
    }

    /// Each text that a version has in a deleted column, with its row's id and its column. A header's comment has no id.
    fn deleted_text<'a>(&self, layout: &Layout<'a>) -> Vec<(Option<&'a Id>, &'a Column, String)> {
        let document = layout.document;
        let mut found = Vec::new();
        for row in &document.rows {
            found.extend(self.deleted_cells(document, row, header_of(layout, row)));
        }
        for (name, _, table) in layout.tables() {
            let names = table.header.iter().flat_map(|header| &header.names.slots);
            for (column, slot) in table.columns.list().iter().zip(names) {
                if self.get(Some(name), column) == Some(&ColumnChange::Deleted) {
                    let comments = comment::each(slot.of(document.text()));
                    found.extend(comments.map(|comment| (None, column, comment.to_owned())));
                }
            }
        }
        found
    }

    /// The cells of `row` that are in deleted columns. `spawned_at` is left out, since famfile fills it in and nobody wrote it.
    fn deleted_cells<'a>(
        &self,
        document: &'a Document,
        row: &'a Row,
        table: Option<&TableName>,
    ) -> impl Iterator<Item = (Option<&'a Id>, &'a Column, String)> {
        let is_lost = move |column: &Column| {
            *column != Column::Spawned && self.get(table, column) == Some(&ColumnChange::Deleted)
        };
        let cells = document.cells(row).filter(move |(column, _)| is_lost(column));
        cells.map(|(column, cell)| (Some(&row.id), column, unescape(cell).into_owned()))
    }

    /// The document of `layout` with these changes made in its tables.
    fn make_in(&self, layout: &Layout<'_>) -> Result<Document> {
        let document = layout.document;
        let mut plans = Plans::new();
        for (name, at, table) in layout.tables().filter(|(.., table)| table.header.is_some()) {
            let mut plan = Vec::new();
            let mut is_changed = false;
            for (from, column) in table.columns.list().iter().enumerate() {
                match self.get(Some(name), column) {
                    Some(ColumnChange::Renamed(new, _)) if new != column && table.columns.has(new) => {
                        return Err(verify::failure());
                    }
                    Some(ColumnChange::Renamed(_, new)) if *new != name_of(document, table, from) => {
                        plan.push(KeptColumn { from, name: Some(new.clone()) });
                        is_changed = true;
                    }
                    Some(ColumnChange::Deleted) => is_changed = true,
                    _ => plan.push(KeptColumn { from, name: None }),
                }
            }
            if is_changed {
                plans.insert(at, plan);
            }
        }
        let rows = document
            .rows
            .iter()
            .map(|row| changed(document.record(row), |column| self.get(header_of(layout, row), column)));
        let intent = ExpectedRows::of(document, &document.rows.keys().collect(), &rows.collect::<Vec<_>>());
        intent.check(document.edited(reshape::tables(document, &plans))?)
    }
}

/// `record` with the change that `change_of` gives for each of its columns.
fn changed<'a>(mut record: Record, change_of: impl Fn(&Column) -> Option<&'a ColumnChange>) -> Record {
    let moving: Vec<_> = record.cells.extract_if(.., |column, _| change_of(column).is_some()).collect();
    for (old, cell) in moving {
        if let Some(ColumnChange::Renamed(new, _)) = change_of(&old) {
            // If the new name is taken, the cell keeps its old one, so that neither is lost.
            let column = if record.cells.contains_key(new) { old } else { new.clone() };
            record.cells.insert(column, cell);
        }
    }
    record
}

fn ids(document: &Document) -> HashSet<&Id> {
    document.rows.iter().map(|row| &row.id).collect()
}

/// The table whose header gives a row its columns.
fn header_of<'a>(layout: &'a Layout<'_>, row: &Row) -> Option<&'a TableName> {
    layout.table_name(layout.document.tables[row.table].owner?)
}

/// The name of the column at `position` as the header of `table` spells it, without comments.
fn name_of(document: &Document, table: &Table, position: usize) -> String {
    let name = table.header.as_ref().map_or("", |header| header.names.get(document.text(), Some(position)));
    comment::without(name).into_owned()
}

/// How a side changed the columns of one table. `tables` has the base's version of the table and then the side's.
///
/// `may_be_remade` means that folding may have removed the table, and a later spawn made it again with the usual columns.
/// A missing column then counts as deleted only if a row that is in both versions has lost its cell, or no row had one.
fn compare(tables: [(&Document, &Table); 2], may_be_remade: bool) -> ChangesByColumn {
    let [(base, old), (side, new)] = tables;
    let headers =
        tables.map(|(document, table)| Some(table.header.as_ref()?.names.line.trimmed(document.text())));
    let mut changes = ChangesByColumn::new();
    if headers.contains(&None) || headers[0] == headers[1] {
        return changes;
    }
    let new_rows: HashMap<&Id, &Row> =
        new.rows.iter().map(|&row| (&side.rows[row].id, &side.rows[row])).collect();
    let old_rows = || old.rows.iter().map(|&row| &base.rows[row]);
    // The columns that only the side has, with their positions. Each may be a missing column under a new name.
    let mut added: Vec<(usize, &Column)> =
        new.columns.list().iter().enumerate().filter(|(_, column)| !old.columns.has(column)).collect();
    for (position, column) in old.columns.list().iter().enumerate() {
        if let Some(new_position) = new.position(column) {
            let new_name = name_of(side, new, new_position);
            if name_of(base, old, position) != new_name {
                changes.insert(column.clone(), ColumnChange::Renamed(column.clone(), new_name));
            }
            continue;
        }
        let filled =
            || old_rows().map(|row| (row, base.cell(row, column))).filter(|(_, cell)| !cell.is_empty());
        // The side's rows that had a cell in this column, each with that cell.
        let old_cells: Vec<(&Row, &str)> =
            filled().filter_map(|(row, cell)| Some((*new_rows.get(&row.id)?, cell))).collect();
        if may_be_remade && old_cells.is_empty() && filled().next().is_some() {
            continue;
        }
        let matching_cells = |candidate: &Column| {
            old_cells
                .iter()
                .filter(|(row, cell)| unescape(side.cell(row, candidate)) == unescape(cell))
                .count()
        };
        // A renamed column still has at least half of its cells. An empty one must be in the same position, and still empty.
        let may_be_renamed_to = |(new_position, candidate): (usize, &Column)| {
            if !old_cells.is_empty() {
                return 2 * matching_cells(candidate) >= old_cells.len();
            }
            let mut remaining_rows = old_rows().filter_map(|row| new_rows.get(&row.id));
            new_position == position && remaining_rows.all(|row| side.cell(row, candidate).is_empty())
        };
        // `max_by_key` takes the last of equals, so reversing makes the leftmost win.
        let candidates = (0..added.len()).rev().filter(|&index| may_be_renamed_to(added[index]));
        let change = match candidates.max_by_key(|&index| matching_cells(added[index].1)) {
            Some(best) => {
                let (new_position, new_column) = added.remove(best);
                ColumnChange::Renamed(new_column.clone(), name_of(side, new, new_position))
            }
            None => ColumnChange::Deleted,
        };
        changes.insert(column.clone(), change);
    }
    changes
}
