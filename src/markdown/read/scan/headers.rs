//! Decides whether a line with pipes is the header of a family table, the header of a foreign table, or neither.
//!
//! A row must never be mistaken for a foreign header, because the rows below it would then stop counting as children.

use std::sync::Arc;

use super::foreign::{self, ForeignTable, TableContext};
use super::nesting::OpenSection;
use super::state::{Exemption, LinesRead, Scanner};
use crate::base::error::{Error, ErrorKind, Result};
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::marker::Marker;
use crate::markdown::read::section::is_about_children;
use crate::markdown::read::signs;
use crate::markdown::read::table::{Cells, Header};
use crate::markdown::syntax::line::Line;

/// The most columns that a table may have.
const MOST_COLUMNS: usize = 1000;

impl Scanner<'_> {
    /// Reads `line` as a header, if it is one. `delimiter` is the next line, if that is a line of dashes.
    pub(super) fn header(
        &mut self,
        line: Line,
        delimiter: Option<Line>,
        open_section: OpenSection,
    ) -> Result<Option<LinesRead>> {
        let text = self.text;
        let cells = Cells::of(text, line);
        let names: Vec<&str> = cells.slots.iter().map(|slot| slot.content(text)).collect();
        if names.len() > MOST_COLUMNS {
            let is_header =
                delimiter.is_some() || names.iter().any(|name| name.eq_ignore_ascii_case("status"));
            return if is_header { Err(too_many_columns().at_line(line.number)) } else { Ok(None) };
        }
        let lines_read = if delimiter.is_some() { LinesRead::Two } else { LinesRead::One };
        let columns = self.family_columns(line, &names, delimiter.is_some());
        let is_exempt = self.exemption == Exemption::NextBlock;
        match columns {
            Some(columns) if !is_exempt && self.may_start_here(&columns, open_section) => {
                self.exemption = Exemption::None;
                self.add_header(
                    Header { names: cells, delimiter: delimiter.map(|line| Cells::of(text, line)) },
                    columns,
                );
            }
            Some(_) => self.start_foreign_table(line, &names, open_section),
            None if delimiter.is_some() && !self.is_row_above_dashes(line, &names, open_section) => {
                self.start_foreign_table(line, &names, open_section);
            }
            None => return Ok(None),
        }
        Ok(Some(lines_read))
    }

    /// The columns that `names`, the cells of `line`, give, if they make a family table's header and none is a row's
    /// value.
    fn family_columns(&self, line: Line, names: &[&str], has_delimiter: bool) -> Option<Arc<Columns>> {
        // Sections repeat one header, which need not be worked out again.
        if let Some(latest) = self.latest.map(|latest| &self.document.tables[latest])
            && let Some(header) = &latest.header
            && header.names.line.span.of(self.text) == line.span.of(self.text)
        {
            return Some(Arc::clone(&latest.columns));
        }
        let columns = Columns::from_header(names)?;
        // Above a delimiter, a word such as `Completed` is a column's name and no status.
        let is_value = |name: &&str| {
            signs::is_time(name) || Marker::opens(name) || (!has_delimiter && signs::is_value(name))
        };
        (!names.iter().any(is_value)).then(|| Arc::new(columns))
    }

    /// Whether a family table with `columns` can start in `open_section`. In a file that has a `Children` heading, a
    /// table elsewhere that needs fallback names is about something else.
    fn may_start_here(&self, columns: &Columns, open_section: OpenSection) -> bool {
        !self.has_children_heading
            || self.document.sections[open_section.section].is_for_children()
            || !columns.relies_on_fallbacks()
    }

    /// Whether `line`, whose cells are `names`, is a row even though a line of dashes follows it.
    fn is_row_above_dashes(&self, line: Line, names: &[&str], open_section: OpenSection) -> bool {
        let has_time = names.iter().any(|name| signs::is_time(name));
        if open_section.is_running
            && let Some(running) = open_section.table.map(|table| &self.document.tables[table])
            && running.columns.width() == names.len()
        {
            let status = running.position(&Column::Status).map_or("", |at| names[at]);
            if running.last.number + 1 == line.number || has_time || signs::is_value(status) {
                return true;
            }
        }
        // A header may name a status, as one of a table of totals does. A row has one status and no column for it.
        let statuses =
            names.iter().filter(|name| signs::is_value(name) || signs::is_open_status(name)).count();
        let is_like_a_row = statuses == 1 && !names.iter().any(|name| foreign::names_status(name));
        names.iter().any(|name| Marker::opens(name))
            || (statuses > 0 && has_time)
            || (is_like_a_row
                && self.exemption != Exemption::NextBlock
                && names.iter().any(|name| signs::is_value(name)))
    }

    /// Starts a foreign table whose header is `line`, with the cells `names`.
    fn start_foreign_table(&mut self, line: Line, names: &[&str], open_section: OpenSection) {
        let missing_column = if self.latest.is_none() { foreign::missing_column(names) } else { None };
        let is_under_title =
            self.document.sections[open_section.section].heading.is_none_or(|heading| heading.level == 1);
        let context = if self.take_exemption() {
            TableContext::Exempt
        } else if is_under_title && missing_column == Some("status") {
            TableContext::InPlaceOfFamily
        } else {
            self.context(open_section)
        };
        self.text_at(line, context == TableContext::Exempt);
        self.foreign = Some(ForeignTable::new(names, context));
        if self.almost_family_header.is_none() && context != TableContext::Exempt {
            self.almost_family_header = missing_column.map(|column| (line, column));
        }
    }

    /// What the heading of `open_section` says of a table that is not a family's.
    pub(super) fn context(&self, open_section: OpenSection) -> TableContext {
        let heading =
            self.document.sections[open_section.section].heading.filter(|heading| heading.level > 1);
        let is_for_children = self.document.sections[open_section.section].is_for_children();
        if self.awaits_rows(open_section) {
            TableContext::InPlaceOfFamily
        } else if !is_for_children
            && heading.is_some_and(|heading| is_about_children(heading.words.of(self.text)))
        {
            TableContext::AboutChildren
        } else {
            TableContext::Elsewhere
        }
    }
}

fn too_many_columns() -> Error {
    Error::new(ErrorKind::Limit, format!("this table is over the limit of {MOST_COLUMNS} columns"))
        .hint("move it to another file")
}
