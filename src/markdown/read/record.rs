//! `Record`, a row's cells as owned values, independent of any file.
//!
//! A change to a row is made on a record, which is then written back. The setters never drop a person's words: a
//! comment or a remark that a new value would overwrite is moved to the row's comments.

use std::collections::BTreeMap;

use super::column::Column;
use super::dismissal::Dismissal;
use super::id::{Id, is_empty_or_dash};
use super::marker::Standing;
use super::status::{State, Status};
use super::status_cell::StatusCell;
use crate::base::text::closest;
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::escape;

/// The id, the parent and the cells of one row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub id: Id,
    pub parent: Option<Id>,
    /// The Markdown of each cell that is not empty, safe to put between pipes. The parent is not among them.
    /// The comments after the result, or after the row's last pipe, are apart from it, under [`Column::Comment`].
    pub cells: BTreeMap<Column, String>,
}

impl Record {
    pub fn new(id: Id, parent: Option<Id>) -> Self {
        let cells = BTreeMap::from([(Column::Id, escape(id.as_str()))]);
        Self { id, parent, cells }
    }

    /// The Markdown in `column`, which is empty if the row has none.
    pub fn get(&self, column: &Column) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    /// Replaces the cell in `column` with `markdown` as it is. Unlike [`Self::set_text`], it keeps no comment.
    pub fn set(&mut self, column: Column, markdown: String) {
        if markdown.is_empty() {
            self.cells.remove(&column);
        } else {
            self.cells.insert(column, markdown);
        }
    }

    /// Writes `text` over a cell. Any comment that the cell had stays with the row.
    pub fn set_text(&mut self, column: Column, text: &str) {
        self.write_over(column, escape(text));
    }

    /// Replaces the cell in `column`, and moves any comments that it had to the row's comments.
    fn write_over(&mut self, column: Column, markdown: String) {
        let lost = comment::each(self.get(&column)).filter(|comment| !markdown.contains(comment));
        self.add_comments(&comment::spaced(lost));
        self.set(column, markdown);
    }

    /// Puts `comments`, which are whole HTML comments, before those that the row has.
    pub fn add_comments(&mut self, comments: &str) {
        self.set(Column::Comment, comment::spaced([comments, self.get(&Column::Comment)]));
    }

    /// What the status cell says beyond its state, such as the `(PASS)` of `closed (PASS)`.
    pub fn remark(&self) -> &str {
        StatusCell::read(self.get(&Column::Status)).remark
    }

    /// The standing, and the Markdown of the result after its marker.
    pub fn standing(&self) -> (Standing, &str) {
        let result = self.get(&Column::Result);
        Standing::read(State::of_row(self.get(&Column::Status), result), result)
    }

    /// Writes `standing` into the status and result cells, with `markdown` as the result's text. A remark on the
    /// status stays in place while the state is the same, and otherwise becomes a comment.
    pub fn set_standing(&mut self, standing: Standing, markdown: &str) {
        if self.standing().0.state != standing.state || self.remark().is_empty() {
            self.set_status(standing.state.status());
        }
        self.write_over(Column::Result, standing.cell(markdown));
    }

    /// Writes the bare word of a status, and keeps as a comment whatever else the cell said.
    pub fn set_status(&mut self, status: Status) {
        let cell = self.get(&Column::Status);
        let is_unknown = State::from_status_cell(cell) == State::Unknown;
        let is_a_typo = is_empty_or_dash(cell) || closest(cell, Status::KNOWN.map(Status::name)).is_some();
        let words = if is_unknown && !is_a_typo { cell } else { trim_remark(self.remark()) };
        // Nobody who reads the comment should take the new status for dismissed.
        let tense = if self.dismissal().is_some() { "earlier: " } else { "" };
        self.add_comments(&comment::wrapped(&format!("{tense}{words}")));
        self.set(Column::Status, status.name().to_owned());
    }

    /// Its dismissal, if it is closed and has one.
    pub fn dismissal(&self) -> Option<Dismissal> {
        let (_, dismissal) = Dismissal::split(self.get(&Column::Status))?;
        self.standing().0.state.status().is_closed().then_some(dismissal)
    }

    /// Ends the status cell with `dismissal`, in place of any that it has. The rest of the cell stays.
    pub fn set_dismissal(&mut self, dismissal: &Dismissal) {
        let cell = self.get(&Column::Status);
        let status = Dismissal::split(cell).map_or(comment::split_trailing(cell).0, |(status, _)| status);
        let remark = escape(&format!("({dismissal})"));
        self.write_over(Column::Status, format!("{status} {remark}"));
    }
}

/// A remark less the punctuation that joined it to its status.
pub fn trim_remark(remark: &str) -> &str {
    let inside = remark.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match inside {
        Some(inside) if !inside.contains(['(', ')']) => inside.trim(),
        _ => remark.trim_start_matches([':', ',', ';', '：', '，', '—', '–', '-', ' ']),
    }
}
