//! `RowCandidate`, a line read with the columns of one table, before the scanner decides that it is a row.
//!
//! It also detects a *garbled* row: one whose cells may have shifted, or that may have another row glued on. No cell
//! of such a row can be trusted, so it is a doubt and is never written.

use std::sync::Arc;

use crate::base::text::{closest, shorten};
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::is_empty_or_dash;
use crate::markdown::read::signs;
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::read::table::Cells;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells;
use crate::markdown::syntax::escape::unescape;
use crate::markdown::syntax::line::Line;

/// One line, split into the cells of a table.
pub struct RowCandidate<'a> {
    text: &'a str,
    pub cells: Cells,
    /// The cells before any surplus was joined; empty if there was none.
    loose: Vec<Span>,
    pub columns: Arc<Columns>,
    /// The table whose header gives the columns.
    pub owner: Option<usize>,
    pub status: StatusCell<'a>,
}

impl<'a> RowCandidate<'a> {
    pub fn new(text: &'a str, line: Line, columns: &Arc<Columns>, owner: Option<usize>) -> Self {
        let (cells, loose) = Cells::fit(text, line, cells::split(text, line), columns.width());
        let status = StatusCell::read(cells.get(text, columns.position(&Column::Status)));
        Self { text, cells, loose, columns: Arc::clone(columns), owner, status }
    }

    pub fn cell(&self, column: &Column) -> &'a str {
        self.cells.get(self.text, self.columns.position(column))
    }

    /// The state that its status and its result give together.
    pub fn state(&self) -> State {
        if self.status.is_bare() {
            self.status.state
        } else {
            State::of_row(self.cell(&Column::Status), self.cell(&Column::Result))
        }
    }

    /// Whether it has exactly as many cells as the table has columns.
    pub fn fills_the_table(&self) -> bool {
        self.cells.slots.len().max(self.loose.len()) == self.columns.width()
    }

    /// The message for its doubt if it is garbled. `has_id` says whether its id cell holds an id.
    pub fn why_garbled(&self, has_id: bool) -> Option<&'static str> {
        let is_closed = self.status.state.status().is_closed();
        let has_status = !is_empty_or_dash(self.cell(&Column::Status));
        let is_short = self.cells.slots.len() < self.columns.width();
        let any_cell = |test: fn(&str) -> bool| self.cells.slots.iter().any(|slot| test(slot.of(self.text)));
        if signs::surplus_hides_a_row(self.text, &self.loose, &self.columns) {
            return Some(
                "this line has too many cells: a bare pipe has shifted its status, or another line is glued to it",
            );
        }
        if is_closed && self.is_open_on_github() {
            return Some(
                "GitHub splits this row at the pipes between its backticks too, and shows it as open",
            );
        }
        if self.status.state == State::Unknown && any_cell(signs::holds_heading) {
            return Some("a `Children of` heading stands inside this row");
        }
        let may_have_shifted = if has_id { is_short && is_closed } else { !has_status };
        if may_have_shifted && any_cell(signs::is_open_status) {
            return Some("this row says open outside its status column");
        }
        if is_closed
            && self.columns.second_status.is_some()
            && signs::is_open_status(self.cells.get(self.text, self.columns.second_status))
        {
            return Some("this row is closed in one status column and open in another");
        }
        (!has_id && has_status).then_some("this row has a status but no id")
    }

    /// Whether GitHub would show it as open. famfile takes pipes in code spans as text where a row has too many
    /// cells, but GitHub splits at them, and so may see another status.
    fn is_open_on_github(&self) -> bool {
        if !self.cells.has_surplus {
            return false;
        }
        let split = cells::split(self.text, self.cells.line);
        let shown = self.columns.position(&Column::Status).and_then(|at| split.get(at));
        shown.is_some_and(|cell| State::from_status_cell(cell.content(self.text)).status() == Status::Open)
    }

    /// The doubt about a status that is not known, placed at its cell.
    pub fn unknown_status(&self) -> Doubt {
        let line = self.cells.line;
        let cell = self.cell(&Column::Status);
        let slot = self.columns.position(&Column::Status).and_then(|at| self.cells.slots.get(at));
        let span =
            slot.map(|slot| slot.trimmed(self.text)).filter(|cell| !cell.is_empty()).unwrap_or(line.span);
        let message = if is_empty_or_dash(cell) {
            "this row has no status".to_owned()
        } else if self.status.state != State::Unknown {
            format!("this row says `{}`, but its result is still `(pending)`", shorten(&unescape(cell), 40))
        } else {
            let guess = closest(cell, Status::KNOWN.map(Status::name))
                .map(|word| format!(" (did you mean `{word}`?)"));
            format!("unknown status `{}`{}", shorten(&unescape(cell), 40), guess.unwrap_or_default())
        };
        Doubt { span, ..Doubt::new(DoubtCause::UnknownStatus, line, message) }
    }
}
