//! Adds rows to a document: finds the table that each belongs in, and creates a table or a section where there is
//! none.
//!
//! A new row follows the last row of its table, and copies that table's columns, indentation and padding.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::new_table::ParentTables;
use super::row::{self, TableLayout};
use super::widen::{self, MissingColumns};
use super::{Draft, insert_below, insert_block};
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::section::{Section, Topic, children_of};
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::table::Table;
use crate::markdown::syntax::escape::escape;

/// The table that takes a new row, for each parent.
pub struct TargetTables {
    /// The table for rows that have no parent.
    top: Option<usize>,
    /// The last table in each `Children of` section, by that parent.
    under: HashMap<Id, usize>,
    /// The top-level table, if it has a `parent` column and so takes any row.
    with_parent_column: Option<usize>,
    /// The tables that have been chosen for single rows.
    chosen: HashMap<Id, usize>,
}

/// Whether a table is under no `Children of` heading. No change to rows takes such a table out.
pub fn is_top_level(document: &Document, table: &Table) -> bool {
    !table.is_stray && document.sections[table.section].parent().is_none()
}

impl TargetTables {
    /// Finds the tables of `document`. `top_tables` assigns some rows to a table, by its position among the top-level
    /// ones.
    pub fn of(document: &Document, top_tables: &HashMap<Id, usize>) -> Self {
        let tables = || document.tables.iter().enumerate().filter(|(_, table)| !table.is_stray);
        let section = |table: &Table| &document.sections[table.section];
        let tops = || tables().filter(|(_, table)| is_top_level(document, table));
        let top_places: Vec<usize> = tops().map(|(at, _)| at).collect();
        let has_open_row = |table: &Table| {
            table.rows.iter().any(|&row| document.rows[row].by_status.status() == Status::Open)
        };
        // Prefer the last table under `Children`, then the last that has an open row, and then the first.
        let top = tops()
            .rfind(|(_, table)| section(table).topic == Topic::Children)
            .or_else(|| tops().rfind(|(_, table)| has_open_row(table)))
            .or_else(|| tops().next());
        Self {
            top: top.map(|(at, _)| at),
            under: tables().filter_map(|(at, table)| Some((section(table).parent()?.clone(), at))).collect(),
            with_parent_column: top.filter(|(_, table)| table.columns.has(&Column::Parent)).map(|(at, _)| at),
            chosen: top_tables
                .iter()
                .filter_map(|(id, &at)| Some((id.clone(), *top_places.get(at)?)))
                .collect(),
        }
    }

    /// The table for `record`, or `None` if it needs a new one.
    fn table(&self, record: &Record) -> Option<usize> {
        let usual = |parent: &Id| self.under.get(parent).copied().or(self.with_parent_column);
        self.chosen.get(&record.id).copied().or_else(|| record.parent.as_ref().map_or(self.top, usual))
    }

    /// `record` without its time and its `(pending)`, if its table has no column for them. They are not worth adding
    /// one.
    pub fn trim(&self, document: &Document, mut record: Record) -> Record {
        if let Some(table) = self.table(&record) {
            let pending = Standing::first(State::Running).cell("");
            let is_dispensable = |column: &Column, cell: &String| {
                *column == Column::Spawned || (*column == Column::Result && *cell == pending)
            };
            record.cells.retain(|column, cell| {
                document.tables[table].columns.has(column) || !is_dispensable(column, cell)
            });
        }
        record
    }
}

/// Adds `records` to `draft`, after giving their tables any columns that they need.
pub fn rows(draft: &mut Draft<'_>, records: &[Record], top_tables: &HashMap<Id, usize>) -> Result<()> {
    if records.iter().any(|record| record.parent.is_none()) {
        draft.step(|document| {
            TargetTables::of(document, top_tables)
                .top
                .map_or_else(|| vec![top_table(document)], |_| Vec::new())
        })?;
    }
    widen::ensure_columns(draft, |document| {
        let targets = TargetTables::of(document, top_tables);
        MissingColumns::by(
            document,
            records.iter().filter_map(|record| Some((targets.table(record)?, record))),
        )
    })?;
    draft.step(|document| insertions(document, &TargetTables::of(document, top_tables), records))
}

/// An empty top-level table, for a file that has none.
pub fn top_table(document: &Document) -> Edit {
    let header = TableLayout::default().header(&row::names(&Column::FIVE));
    if let Some(section) = document.sections.iter().find(|section| section.topic == Topic::Children) {
        return insert_block(document, section.end, header);
    }
    let before = document
        .sections
        .iter()
        .find(|section| section.topic != Topic::Other)
        .and_then(|section| section.heading);
    let offset = before.map_or(document.text().len(), |heading| heading.line.start());
    insert_block(document, offset, ["## Children".to_owned(), String::new()].into_iter().chain(header))
}

/// The edits that insert `records`, each into its table in `targets` or into a new one.
fn insertions(document: &Document, targets: &TargetTables, records: &[Record]) -> Vec<Edit> {
    let text = document.text();
    let empty: HashMap<&Id, &Section> = document
        .sections
        .iter()
        .filter(|section| !section.has_table && !section.has_prose)
        .filter_map(|section| Some((section.named_parent()?, section)))
        .collect();
    let coming = records.iter().map(|record| (record, targets.table(record)));
    let parent_tables = LazyCell::new(|| ParentTables::of(document, coming));
    let mut edits = Vec::new();
    let mut new_sections = Vec::new();
    for group in by_place(targets, records) {
        let parent = group[0].parent.as_ref();
        if let Some(table) = targets.table(group[0]).map(|table| &document.tables[table]) {
            let shape = TableLayout::of(document, table);
            let indentation = table.last.indentation(text);
            let lines = group.iter().map(|record| {
                format!("{indentation}{}", shape.line(&row::cells_of(record, table.columns.list())))
            });
            edits.push(insert_below(document, table.last, lines));
            continue;
        }
        // The group needs a new table, under its parent's empty heading or in a new section.
        let Some(parent) = parent else { continue };
        let table = parent_tables.table(parent, &group);
        if let Some(heading) = empty.get(parent).and_then(|section| section.heading) {
            edits.push(match heading.line.indentation(text) {
                "" => insert_block(document, heading.last_line().end(), table),
                indentation => insert_below(
                    document,
                    heading.last_line(),
                    table.into_iter().map(|line| format!("{indentation}{line}")),
                ),
            });
        } else {
            new_sections.extend([String::new(), heading_for(parent), String::new()].into_iter().chain(table));
        }
    }
    if !new_sections.is_empty() {
        edits.push(insert_block(document, place_for_sections(document), new_sections.into_iter().skip(1)));
    }
    edits
}

/// The offset at which new sections go. That is the end of the section with the last row, so that text below that row
/// stays under its own heading. Subsections that follow are passed over too, since a new `##` heading would adopt them.
pub fn place_for_sections(document: &Document) -> usize {
    let length = document.text().len();
    let tables = document.tables.iter().filter(|table| !table.is_stray);
    let last = tables.map(|table| table.last.start()).max().unwrap_or(length);
    let mut sections = document.sections.iter().skip_while(|section| section.end <= last);
    let Some(with_last_row) = sections.next() else { return length };
    let is_subsection = |section: &&Section| {
        section.topic == Topic::Other && section.heading.is_some_and(|heading| heading.level > 2)
    };
    sections.take_while(is_subsection).last().unwrap_or(with_last_row).end
}

/// Groups `records` by the table that they go to, in the order in which each table first comes up.
fn by_place<'a>(targets: &TargetTables, records: &'a [Record]) -> Vec<Vec<&'a Record>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<&Record>> = Vec::new();
    for record in records {
        let place = targets.table(record).ok_or(record.parent.as_ref());
        let at = *places.entry(place).or_insert(groups.len());
        groups.resize_with(groups.len().max(at + 1), Vec::new);
        groups[at].push(record);
    }
    groups
}

/// The heading of a new section for the children of `parent`. The id is put in backticks if it would not otherwise
/// read back.
fn heading_for(parent: &Id) -> String {
    let plain = format!("Children of {}", escape(parent.as_str()));
    let reads_back = children_of(&plain).is_some_and(|(id, _)| id == *parent) && !plain.ends_with('#');
    if reads_back { format!("## {plain}") } else { format!("## Children of `{parent}`") }
}
