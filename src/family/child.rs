//! `Child`, a cheap view of one row of a family, live or folded.
//!
//! It answers questions about the row's cells and its place in the tree. During a transaction it shows the staged
//! value of the row, so each op sees the ops before it.

use std::borrow::Cow;
use std::fmt;
use std::time::Duration;

use super::Family;
use super::claim::{split_claims, without_markup};
use super::staged::{self, StagedRow};
use super::tree::{Tree, TreeNode};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::id::{Id, is_empty_or_dash};
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::marker::{Marker, Standing};
use crate::markdown::read::record::{Record, trim_remark};
use crate::markdown::read::status::{State, Status};
use crate::markdown::read::status_cell::{StatusCell, is_plain_success};
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::syntax::escape::unescape;

/// The name of the column that names a row's reviewer.
pub const ASSIGNED_REVIEWER: &str = "assigned_reviewer";

/// The name of the column that lists the inputs which have been run again since the row started.
pub const OUTDATED_BY: &str = "outdated_by";

/// One row of a [`Family`], live or folded.
#[derive(Clone, Copy)]
pub struct Child<'a> {
    pub(crate) family: &'a Family,
    /// Its index in the family. Live rows come first, in file order, and then the archive's.
    pub(crate) at: RowIndex,
    pub(crate) document: &'a Document,
    pub(crate) row: &'a Row,
}

/// The result of a host's child that ended well by its host's account, and said nothing.
pub const NO_MESSAGE: &str = "ended without a message";

impl<'a> Child<'a> {
    /// Its id.
    pub fn id(self) -> &'a Id {
        &self.row.id
    }

    /// The child that started it, unless it is top-level.
    pub fn parent(self) -> Option<Self> {
        self.parent_index().map(|at| self.family.child(at))
    }

    /// 1 for a top-level row.
    pub fn depth(self) -> usize {
        if self.family.staged.has_reshaped() { self.ancestors().count() + 1 } else { self.node().depth }
    }

    /// What its status cell says.
    pub fn status(self) -> Status {
        self.row.by_status.status()
    }

    /// What its status and its result's marker say together.
    pub fn state(self) -> State {
        self.standing().state
    }

    /// Counted from 1.
    pub fn attempt(self) -> u32 {
        self.standing().attempt
    }

    /// Whether it is open and, by its own marker or an ancestor's, does not hold the gate.
    pub fn is_detached(self) -> bool {
        if self.family.staged.is_empty() {
            return self.is_open() && self.node().is_detached;
        }
        self.is_open() && [self].into_iter().chain(self.ancestors()).any(|row| row.standing().detached)
    }

    /// What it was asked to do.
    pub fn brief(self) -> Cow<'a, str> {
        unescape(self.markdown(&Column::Brief))
    }

    /// Its result or latest note, without the state marker.
    pub fn result(self) -> Option<Cow<'a, str>> {
        Some(unescape(self.document.standing(self.row).1)).filter(|result| !result.is_empty())
    }

    /// When it was started, if its cell holds a time.
    pub fn spawned_at(self) -> Option<Timestamp> {
        // No write dates a time of day in the archive, so it must not follow `Last updated`.
        let anchor = if self.is_archived() { None } else { self.family.anchor };
        Time::parse(self.markdown(&Column::Spawned))?.resolve(anchor)
    }

    /// Its line in the family file or the archive, counted from 1.
    pub fn line(self) -> usize {
        match self.staged() {
            // A row that is not yet in the text has no line.
            Some(_) if staged::is_new(self.at) => 0,
            Some(_) => self.family.parsed_child(self.at).row.line().number,
            None => self.row.line().number,
        }
    }

    /// Whether it has been folded into the archive.
    pub fn is_archived(self) -> bool {
        self.at >= self.family.document.rows.next_key() && self.staged().is_none()
    }

    /// The name and text of each filled cell in a column that famfile does not know.
    pub fn extra(self) -> impl Iterator<Item = (&'a str, Cow<'a, str>)> {
        let cells = self
            .document
            .own_cells(self.row)
            .filter(|(name, _)| ![ASSIGNED_REVIEWER, OUTDATED_BY].contains(name));
        cells.map(|(name, cell)| (name, unescape(cell)))
    }

    /// The text of its cell in the column of this name, such as `role`, `worker`, `after`, `owns` or `artifact`.
    pub fn cell(self, column: &str) -> Option<Cow<'a, str>> {
        if let Some((_, text)) = self.extra().find(|(name, text)| *name == column && !is_empty_or_dash(text))
        {
            return Some(text);
        }
        let own = Column::Extra(column.into());
        match Column::known(column) {
            Some((known, _)) if !self.has_column(&own) => self.optional(&known),
            _ => self.optional(&own),
        }
    }

    /// The one reviewer who may accept it.
    pub(crate) fn assigned_reviewer(self) -> Option<Cow<'a, str>> {
        self.optional(&Column::Extra(ASSIGNED_REVIEWER.into()))
    }

    /// Whether only `accept` may close it as good.
    pub(crate) fn needs_review(self) -> bool {
        self.family.document.requires_review() || self.assigned_reviewer().is_some()
    }

    pub(crate) fn is_open(self) -> bool {
        self.status() == Status::Open
    }

    /// The Markdown of its status cell, less any dismissal.
    fn status_cell(self) -> &'a str {
        let cell = self.markdown(&Column::Status);
        match Dismissal::split(cell) {
            Some((status, _)) if self.status().is_closed() => status,
            _ => cell,
        }
    }

    /// What its status cell says besides its state, as in `blocked (needs approval)`.
    pub(crate) fn remark(self) -> Option<Cow<'a, str>> {
        let remark = trim_remark(StatusCell::read(self.status_cell()).remark);
        Some(unescape(remark)).filter(|remark| !remark.is_empty())
    }

    /// Whether its result is empty or still `(pending)`. It is false if the family has no column for results.
    pub(crate) fn lacks_result(self) -> bool {
        // The archive has that column even for rows from a table that had none.
        let has_column = if self.is_archived() {
            self.family.document.tables.iter().all(|table| table.columns.has(&Column::Result))
        } else {
            self.has_column(&Column::Result)
        };
        has_column && is_empty_or_dash(self.document.standing(self.row).1)
    }

    /// For a closed row, whether nothing speaks against its success: it has a result, and no remark tells of a
    /// failure or of open work.
    pub(crate) fn is_plain_success(self) -> bool {
        let status = self.status_cell();
        (status == Status::Closed.name() || is_plain_success(status))
            && !self.lacks_result()
            && self.markdown(&Column::Result) != NO_MESSAGE
            && !Marker::opens(self.markdown(&Column::Result))
    }

    /// Whether it was started longer than `limit` ago and is still open.
    pub(crate) fn is_stale(self, now: Timestamp, limit: Duration) -> bool {
        self.is_open()
            && self.state() != State::Allocated
            && self.spawned_at().is_some_and(|spawned| spawned.age(now) > limit)
    }

    /// The id of its parent, even if no row has that id. `None` if it is top-level.
    pub(crate) fn parent_id(self) -> Option<&'a Id> {
        let named = self.staged().map_or(&self.row.parent, |staged| &staged.record.parent);
        // A row whose named parent is the family's own thread is top-level.
        let has_parent = self.parent_index().is_some() || self.node().is_doubtful;
        if has_parent { named.as_ref() } else { None }
    }

    /// Its state, attempt, percentage and detachment. If an edit has dropped the attempt's number, the history
    /// supplies it.
    pub(crate) fn standing(self) -> Standing {
        let written = self.document.standing(self.row).0;
        let recalled = self.row_history().map_or(0, |row_history| row_history.latest.attempt);
        Standing { attempt: written.attempt.max(recalled), ..written }
    }

    /// The raw Markdown of its cell in `column`.
    pub(crate) fn markdown(self, column: &Column) -> &'a str {
        self.document.cell(self.row, column)
    }

    pub(crate) fn has_column(self, column: &Column) -> bool {
        self.document.tables[self.row.table].columns.has(column)
    }

    /// The text of an optional cell, unless it is empty or a dash.
    pub(crate) fn optional(self, column: &Column) -> Option<Cow<'a, str>> {
        Some(self.markdown(column)).filter(|cell| !is_empty_or_dash(cell)).map(unescape)
    }

    /// The items of a cell that holds a list between commas.
    pub(crate) fn items(self, column: &Column) -> Vec<String> {
        let Some(list) = self.optional(column) else { return Vec::new() };
        if *column == Column::Owns {
            return split_claims(&list);
        }
        list.split(',')
            .map(|item| without_markup(item.trim()).to_owned())
            .filter(|item| !item.is_empty())
            .collect()
    }

    /// The ids in its `after` cell.
    pub(crate) fn inputs(self) -> Vec<Id> {
        self.items(&Column::After).iter().map(|id| id.as_str().into()).collect()
    }

    /// Whether it keeps others from what it owns: from its start until it is released, or is accepted or dismissed with nothing open below it.
    pub(crate) fn holds_claim(self) -> bool {
        self.optional(&Column::Owns).is_some()
            && match self.state() {
                State::Allocated => false,
                state if state == State::Accepted || self.is_dismissed() => {
                    self.live_descendants().any(Child::is_open)
                }
                _ => true,
            }
    }

    /// A copy of its cells, to be changed and written back.
    pub(crate) fn record(self) -> Record {
        self.staged().map_or_else(|| self.document.record(self.row), |staged| staged.record.clone())
    }

    /// Whether a doubt concerns this very row.
    pub(crate) fn is_doubtful(self) -> bool {
        self.row.is_garbled || self.node().is_doubtful || self.status() == Status::Unknown
    }

    /// Its parent, that row's parent, and so on.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |child| child.parent())
    }

    pub(crate) fn is_under(self, other: Self) -> bool {
        self.ancestors().any(|ancestor| ancestor == other)
    }

    /// All rows below it, folded ones included, each parent before its children.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        // Nothing folded stands under a new row unless the same transaction has moved it there, so the archive is left unread.
        let tree = if staged::is_new(self.at) && !self.family.archive.is_parsed() {
            self.family.live_tree()
        } else {
            self.family.whole_tree()
        };
        self.family.walk(tree, Some(self.at))
    }

    /// Its descendants, without the branches that are detached below it.
    pub(crate) fn attached_descendants(self) -> impl Iterator<Item = Self> {
        with_detachment(self.descendants()).filter(|(_, is_detached)| !is_detached).map(|(child, _)| child)
    }

    pub(crate) fn live_descendants(self) -> impl Iterator<Item = Self> {
        self.family.walk(self.tree(), Some(self.at)).filter(|child| !child.is_archived())
    }

    fn tree(self) -> &'a Tree {
        let is_from_the_archive = self.at >= self.family.document.rows.next_key() && !staged::is_new(self.at);
        if is_from_the_archive { self.family.whole_tree() } else { self.family.live_tree() }
    }

    fn staged(self) -> Option<&'a StagedRow> {
        self.family.staged.get(self.at)
    }

    fn parent_index(self) -> Option<RowIndex> {
        self.staged().and_then(|staged| staged.place).map_or_else(|| self.node().parent, |place| place.parent)
    }

    /// Its node in the parsed tree. A row that a transaction has added or moved gets an empty node.
    fn node(self) -> TreeNode {
        if self.staged().is_some_and(|staged| staged.place.is_some()) {
            TreeNode::default()
        } else {
            self.tree().nodes[self.at]
        }
    }
}

/// Pairs each of `rows` with whether it, or an ancestor among `rows`, is marked detached. `rows` must be in tree
/// order.
pub fn with_detachment<'a>(rows: impl Iterator<Item = Child<'a>>) -> impl Iterator<Item = (Child<'a>, bool)> {
    // The state is the depth of the outermost detached row that the walk is still inside.
    rows.scan(None, |marked_at: &mut Option<usize>, child| {
        *marked_at = marked_at
            .filter(|&depth| child.depth() > depth)
            .or_else(|| child.standing().detached.then(|| child.depth()));
        Some((child, marked_at.is_some()))
    })
}

impl PartialEq for Child<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.row, other.row)
    }
}

impl fmt::Debug for Child<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Child").field("id", self.id()).field("state", &self.state()).finish_non_exhaustive()
    }
}
