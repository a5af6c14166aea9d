//! Adds the headers and rows that the scanner has recognised to the document's tables.
//!
//! Every row belongs to a table. Rows that stand outside one are collected in a table that is marked as stray.

use std::sync::Arc;

use super::candidate::RowCandidate;
use super::state::{Exemption, Scanner};
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;
use crate::markdown::read::table::{Cells, Header, Row, Table};
use crate::markdown::syntax::cells;
use crate::markdown::syntax::line::Line;

/// Where a row was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RowPlace {
    InTable,
    /// Outside every table.
    Stray,
}

impl Scanner<'_> {
    /// Starts a family table under `header`.
    pub(super) fn add_header(&mut self, header: Header, columns: Arc<Columns>) {
        let first = header.names.line;
        let last = header.delimiter.as_ref().map_or(first, |delimiter| delimiter.line);
        let indent = first.indent(self.text).min(last.indent(self.text));
        // The header that follows a heading is that section's, at any indentation.
        if self.nesting.current().table.is_some() {
            self.nesting.return_to(indent);
        }
        let at = self.document.tables.len();
        self.latest = Some(at);
        self.latest_by_width.insert(columns.width(), at);
        if self.section().parent().is_none() {
            self.latest_top = Some(at);
        }
        self.start_table(columns, Some(at), first, indent);
        let table = &mut self.document.tables[at];
        table.header = Some(header);
        table.last = last;
    }

    /// Adds a row, or a line that has a row's place and no id.
    pub(super) fn add_row(&mut self, candidate: RowCandidate<'_>, found: RowPlace) {
        let line = candidate.cells.line;
        let table = self.table_for(&candidate, found);
        self.document.tables[table].last = line;
        self.exemption = Exemption::None;
        let id = Id::from_cell(candidate.cell(&Column::Id));
        let why_garbled = candidate.why_garbled(id.is_some());
        if let Some(why) = why_garbled {
            self.doubt(DoubtCause::UnreadableRow, line, why);
        } else if id.is_some() && candidate.state() == State::Unknown {
            self.document.doubts.push(candidate.unknown_status());
        }
        let Some(id) = id else {
            return self.add_filler(table, candidate.cells);
        };
        let section = &self.document.sections[self.document.tables[table].section];
        let parent = Id::from_cell(candidate.cell(&Column::Parent)).or_else(|| section.parent().cloned());
        let by_status = candidate.state();
        let is_garbled = why_garbled.is_some();
        let row = self.document.rows.push_and_get_key(Row {
            cells: candidate.cells,
            table,
            id,
            parent,
            by_status,
            is_garbled,
        });
        self.document.tables[table].rows.push(row);
    }

    /// Adds a line that has no id to `table`. A line of dashes above every row is taken as the header's delimiter,
    /// even after a blank line.
    fn add_filler(&mut self, table: usize, filler: Cells) {
        let table = &mut self.document.tables[table];
        let is_first = table.rows.is_empty() && table.fillers.is_empty();
        match &mut table.header {
            Some(header)
                if header.delimiter.is_none() && is_first && cells::is_delimiter(self.text, filler.line) =>
            {
                header.delimiter = Some(filler);
            }
            _ => table.fillers.push(filler),
        }
    }

    /// The index of the table that `candidate` joins. A new table is started if there is none to continue.
    fn table_for(&mut self, candidate: &RowCandidate<'_>, found: RowPlace) -> usize {
        let line = candidate.cells.line;
        let indent = line.indent(self.text);
        self.nesting.return_to(indent);
        let open_section = *self.nesting.current();
        if found == RowPlace::InTable || self.awaits_rows(open_section) {
            self.latest = candidate.owner;
            return open_section.table.unwrap_or_else(|| {
                self.start_table(Arc::clone(&candidate.columns), candidate.owner, line, indent)
            });
        }
        let continues_run_of_strays = self.document.tables.last().is_some_and(|table| {
            table.is_stray
                && table.last.number + 1 == line.number
                && (table.section, table.owner) == (open_section.section, candidate.owner)
        });
        if continues_run_of_strays {
            return self.document.tables.len() - 1;
        }
        self.push_table(Arc::clone(&candidate.columns), candidate.owner, line, RowPlace::Stray)
    }

    /// Adds a table that later rows can continue, and returns its index.
    fn start_table(
        &mut self,
        columns: Arc<Columns>,
        owner: Option<usize>,
        first: Line,
        indent: usize,
    ) -> usize {
        let at = self.push_table(columns, owner, first, RowPlace::InTable);
        self.nesting.start_table(at, indent);
        self.section().has_table = true;
        at
    }

    /// Adds an empty table to the document, and returns its index.
    fn push_table(
        &mut self,
        columns: Arc<Columns>,
        owner: Option<usize>,
        first: Line,
        found: RowPlace,
    ) -> usize {
        self.end_foreign_table();
        self.document.tables.push(Table {
            section: self.nesting.current().section,
            columns,
            header: None,
            owner,
            is_stray: found == RowPlace::Stray,
            rows: Vec::new(),
            fillers: Vec::new(),
            first,
            last: first,
        });
        self.document.tables.len() - 1
    }
}
