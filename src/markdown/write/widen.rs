//! Adds columns to tables. This is the only edit for which one row's change touches the other rows.
//!
//! Every table that shares a header is widened together, and a garbled line keeps its doubt.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::Draft;
use super::row::{self, TableLayout};
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::record::Record;
use crate::markdown::read::table::{Cells, Table};
use crate::markdown::syntax::width::width;

/// The columns that tables lack, by table, each with the width of its widest cell to come.
#[derive(Default)]
pub struct MissingColumns(BTreeMap<usize, BTreeMap<Column, usize>>);

impl MissingColumns {
    /// The columns that are missing for each record in `placed` to be written into the table with the index beside
    /// it.
    pub fn by<'a>(document: &Document, placed: impl Iterator<Item = (usize, &'a Record)>) -> Self {
        let mut wanted = Self::default();
        for (table, record) in placed {
            for (column, cell) in &record.cells {
                let column = if *column == Column::Comment { &Column::Result } else { column };
                if !document.tables[table].columns.has(column) {
                    wanted.add(table, column, width(cell));
                }
            }
        }
        wanted
    }

    pub fn add(&mut self, table: usize, column: &Column, width: usize) {
        let widest = self.0.entry(table).or_default().entry(column.clone()).or_default();
        *widest = width.max(*widest);
    }
}

/// Adds the columns that `wanted` finds missing in the document. Tables without a header get one first, and `wanted`
/// is then asked again.
pub fn ensure_columns(draft: &mut Draft<'_>, wanted: impl Fn(&Document) -> MissingColumns) -> Result<()> {
    let missing = wanted(draft.document());
    if missing.0.is_empty() {
        return Ok(());
    }
    draft.step_in_place(|document| {
        let tables = missing.0.keys().map(|&table| &document.tables[table]);
        tables
            .filter(|table| !table.is_stray || table.owner.is_none())
            .filter_map(|table| give_header(document, table))
            .collect()
    })?;
    draft.step_in_place(|document| widen(document, wanted(document)))
}

/// The edit that inserts a header above `table`, if it has none.
pub fn give_header(document: &Document, table: &Table) -> Option<Edit> {
    let indentation = table.first.indentation(document.text());
    let ending = document.ending_at(table.first);
    let lines = TableLayout::default().header(&row::names(table.columns.list()));
    table.header.is_none().then(|| {
        Edit::insert(table.first.start(), lines.map(|line| format!("{indentation}{line}{ending}")).concat())
    })
}

/// The edits that add the `wanted` columns to their tables, and to each table that shares a header with one of those.
fn widen(document: &Document, wanted: MissingColumns) -> Vec<Edit> {
    let mut by_owner: HashMap<usize, BTreeMap<Column, usize>> = HashMap::new();
    for (table, mut columns) in wanted.0 {
        // A new column named `Output` would be taken for the result in a table that has none, so that is added too.
        let stood_in_for: Vec<Column> = columns
            .keys()
            .filter_map(|column| Column::fallback(column.name()))
            .map(|(column, _)| column)
            .collect();
        for column in stood_in_for.into_iter().filter(|column| !document.tables[table].columns.has(column)) {
            columns.entry(column).or_default();
        }
        by_owner.entry(document.tables[table].owner.unwrap_or(table)).or_default().extend(columns);
    }
    let garbled: HashSet<usize> = document
        .doubts
        .iter()
        .filter(|doubt| doubt.cause == DoubtCause::UnreadableRow)
        .map(|doubt| doubt.line)
        .collect();
    let tables = document.tables.iter().filter_map(|table| Some((table, by_owner.get(&table.owner?)?)));
    tables.flat_map(|(table, new)| widen_table(document, table, new, &garbled)).collect()
}

/// The edits that add the `new` columns to each line of `table`. `garbled` holds the numbers of the lines that have a
/// doubt.
fn widen_table(
    document: &Document,
    table: &Table,
    new: &BTreeMap<Column, usize>,
    garbled: &HashSet<usize>,
) -> Vec<Edit> {
    let text = document.text();
    let old = table.columns.width();
    let names = row::names(&new.keys().cloned().collect::<Vec<_>>());
    let mut shape = TableLayout::of(document, table);
    if shape.is_padded() {
        shape
            .widths
            .extend(names.iter().zip(new.values()).map(|(name, &widest)| width(name).max(widest).max(3)));
    }
    let name = |at: usize| at.checked_sub(old).map_or("", |at| &names[at]);
    let fill = |cells: &Cells, slot: &dyn Fn(usize) -> String| {
        row::append(text, cells, (cells.slots.len()..old + names.len()).map(slot))
    };
    let mut edits = Vec::new();
    if let Some(header) = &table.header {
        edits.push(fill(&header.names, &|at| shape.slot(at, name(at))));
        edits
            .extend(header.delimiter.iter().map(|delimiter| fill(delimiter, &|at| shape.rule(at, name(at)))));
    }
    for cells in document.body(table) {
        // A garbled line must keep too many or too few cells, or its doubt would vanish.
        let is_garbled = garbled.contains(&cells.line.number);
        if !is_garbled {
            edits.extend(row::escape_surplus_pipes(text, cells));
        }
        if !is_garbled || cells.slots.len() == old {
            edits.push(fill(cells, &|at| shape.slot(at, "")));
        }
    }
    edits
}
