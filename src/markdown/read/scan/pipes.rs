//! Decides what a line with pipes is: a header, a row of a family table, a row of a foreign table, or prose.
//!
//! A line outside any table still counts as a row, a *stray* one, if it has the cells of a family table and a clear
//! status.

use super::candidate::RowCandidate;
use super::foreign::{self, ForeignTable, TableContext};
use super::nesting::OpenSection;
use super::rows::RowPlace;
use super::state::{Exemption, LinesRead, Scanner};
use crate::base::error::Result;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::marker::Marker;
use crate::markdown::read::{Mention, signs};
use crate::markdown::syntax::cells;
use crate::markdown::syntax::line::Line;

impl<'a> Scanner<'a> {
    /// Reads `line`, and `next` too if the two are a header and its dashes.
    pub(super) fn line_with_pipes(&mut self, line: Line, next: Option<Line>) -> Result<LinesRead> {
        let content = line.trimmed(self.text);
        let has_leading_pipe = content.starts_with('|');
        let open_section = self.nesting.section_at(line.indent(self.text));
        let delimiter = next.filter(|&next| cells::is_delimiter(self.text, next));
        let in_place = self.read_in_place(line, open_section);
        let has_status = in_place.as_ref().is_some_and(|candidate| candidate.status.stands_alone);
        if (!has_status || delimiter.is_some())
            && let Some(lines_read) = self.header(line, delimiter, open_section)?
        {
            return Ok(lines_read);
        }
        let may_be_totals = !in_place.as_ref().is_some_and(|candidate| candidate.status.is_bare());
        match in_place {
            _ if may_be_totals && self.foreign.is_none() && signs::is_totals(content) => {
                self.harmless_prose(line)
            }
            Some(candidate) if has_status || has_leading_pipe => self.add_row(candidate, RowPlace::InTable),
            _ => self.outside_tables(line, open_section),
        }
        Ok(LinesRead::One)
    }

    /// `line` read as a row of the family table that is in progress or expected in `open_section`, if there is one.
    fn read_in_place(&self, line: Line, open_section: OpenSection) -> Option<RowCandidate<'a>> {
        if self.foreign.is_some() || !(open_section.is_running || self.awaits_rows(open_section)) {
            return None;
        }
        Some(
            self.read(
                line,
                open_section.table.map_or(self.latest, |table| self.document.tables[table].owner),
            ),
        )
    }

    /// `line` read with the columns of the table `owner`, or with the default columns. A table with no header of its own
    /// borrows one, and the table that has the header is its owner.
    fn read(&self, line: Line, owner: Option<usize>) -> RowCandidate<'a> {
        RowCandidate::new(
            self.text,
            line,
            owner.map_or(&self.default_columns, |owner| &self.document.tables[owner].columns),
            owner,
        )
    }

    /// `line`, which has `width` cells, read with the columns of each family table that it fits. The likeliest table
    /// comes first.
    fn read_as_stray(&self, line: Line, width: usize, open_section: OpenSection) -> Vec<RowCandidate<'a>> {
        let of_section = open_section.table.and_then(|table| self.document.tables[table].owner);
        let owners = [of_section, self.latest_top, self.latest, self.latest_by_width.get(&width).copied()];
        let owners = owners.into_iter().filter(|owner| owner.is_some() || self.latest.is_none());
        owners.map(|owner| self.read(line, owner)).filter(RowCandidate::fills_the_table).collect()
    }

    /// Reads a `line` that continues no family table, as a foreign table's row, a stray row or prose.
    fn outside_tables(&mut self, line: Line, open_section: OpenSection) {
        let cells: Vec<&str> =
            cells::split(self.text, line).iter().map(|cell| cell.content(self.text)).collect();
        let mut candidates = self.read_as_stray(line, cells.len(), open_section);
        let with_status = candidates.iter().position(|candidate| candidate.status.stands_alone);
        // A foreign table goes on after a blank line, unless this line reads as a family's row.
        let continued = self.paused.filter(|paused| {
            with_status.is_none() && paused.tracks_children() && paused.width == cells.len()
        });
        if let Some(table) = self.foreign.or(continued)
            && (table.width == cells.len() || with_status.is_none())
        {
            self.foreign_row(line, table, &cells, &candidates);
        } else if let Some(at) = with_status {
            self.add_row(candidates.swap_remove(at), RowPlace::Stray);
        } else {
            let has_time =
                candidates.iter().any(|candidate| signs::is_time(candidate.cell(&Column::Spawned)));
            self.prose_with_pipes(line, &cells, has_time);
        }
    }

    /// Judges `line`, a row of the foreign `table` with these `cells`. `candidates` are the same line read as a row
    /// of each family table that it fits.
    fn foreign_row(
        &mut self,
        line: Line,
        table: ForeignTable,
        cells: &[&str],
        candidates: &[RowCandidate<'_>],
    ) {
        let has_family_shape = |candidate: &RowCandidate<'_>| {
            let is_open_at_a_time =
                candidate.status.is_clearly_open() && signs::is_time(candidate.cell(&Column::Spawned));
            // If the open word is not in this table's own status column, the line was written for a family's table.
            let family_status = candidate.columns.position(&Column::Status);
            let is_in_another_column = table.status.is_some_and(|at| Some(at) != family_status);
            Marker::opens(candidate.cell(&Column::Result)) || (is_open_at_a_time && is_in_another_column)
        };
        // A `(pending)` counts anywhere but below a `famfile: not children` comment.
        let is_pending = table.context != TableContext::Exempt && self.is_pending_outside_a_row(line);
        let section = self.nesting.current().section;
        if is_pending || candidates.iter().any(has_family_shape) || table.says_open(cells) {
            self.unreadable(line, foreign::MESSAGE, foreign::REMEDY);
            self.sections_in_doubt.insert(section);
        } else if table.is_unclosed(cells) {
            // It names a child without calling it open or closed. That is a doubt only if the id turns out to have no row.
            let id = cells.get(table.id).and_then(|cell| Id::from_cell(cell)).unwrap_or_else(|| "".into());
            self.document.mentions.push(Mention {
                line,
                id,
                is_certainly_an_id: true,
                is_called_open: false,
            });
            self.sections_in_doubt.insert(section);
        }
    }

    /// Reads `line` as prose. `has_time` says that it has a time where a row would, which raises a doubt.
    fn prose_with_pipes(&mut self, line: Line, cells: &[&str], has_time: bool) {
        let doubts = self.document.doubts.len();
        let context = if self.exemption == Exemption::NextBlock {
            TableContext::Exempt
        } else {
            TableContext::Elsewhere
        };
        // A header that has lost its delimiter, or stands in a quote, still says what the lines below it are.
        let is_header = ForeignTable::new(cells, TableContext::Elsewhere).tracks_children();
        if is_header && context == TableContext::Exempt {
            self.harmless_prose(line);
        } else {
            self.prose(line);
        }
        if has_time && self.document.doubts.len() == doubts {
            self.doubt(DoubtCause::UnreadableRow, line, "this line looks like a row but has no known status");
        }
        if is_header {
            self.foreign = Some(ForeignTable::new(cells, context));
        }
    }
}
