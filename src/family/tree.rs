//! The tree of parents and children, built from the rows of the live file and, if needed, the archive.
//!
//! Rows are numbered through the live file and then on through the archive. A duplicate id, an unknown parent or a
//! cycle raises a doubt, and the rows concerned are still placed in the tree, so that none is hidden.

use std::collections::HashMap;

use super::copies::Duplicate;
use crate::base::limits;
use crate::base::text::{closest, shorten};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::{ByRow, RowIndex};
use crate::markdown::read::record::Record;
use crate::markdown::read::table::Row;

/// The position of one row in the tree.
#[derive(Debug, Clone, Copy, Default)]
pub struct TreeNode {
    pub parent: Option<RowIndex>,
    /// 1 for a top-level row. 0 for an archived copy of a live row, which is not in the tree.
    pub depth: usize,
    /// Its index in `Tree::order`.
    position: usize,
    /// The index in `Tree::order` just after its last descendant.
    end: usize,
    /// Whether its id or its parent is in question.
    pub is_doubtful: bool,
    /// Whether it or an ancestor is marked detached.
    pub is_detached: bool,
}

/// The rows in tree order, with an index by id.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: ByRow<TreeNode>,
    /// Each parent before its children; among siblings, folded rows and then live ones, each in file order.
    pub order: Vec<RowIndex>,
    /// The first live row with each id, else the last archived one.
    pub by_id: HashMap<Id, RowIndex>,
    pub doubts: Vec<Doubt>,
    /// Archived rows that share their id with another child.
    pub namesakes: Vec<RowIndex>,
}

/// The rows of both files under one numbering.
#[derive(Clone, Copy)]
pub struct BothFiles<'a> {
    pub live: &'a Document,
    pub archive: Option<&'a Document>,
}

impl<'a> BothFiles<'a> {
    fn len(self) -> usize {
        self.live.rows.len() + self.archive.map_or(0, |archive| archive.rows.len())
    }

    pub fn get(self, at: RowIndex) -> (&'a Document, &'a Row) {
        match (usize::from(at).checked_sub(self.live.rows.len()).map(RowIndex::from), self.archive) {
            (Some(at), Some(archive)) => (archive, &archive.rows[at]),
            _ => (self.live, &self.live.rows[at]),
        }
    }

    fn record(self, at: RowIndex) -> Record {
        let (document, row) = self.get(at);
        document.record(row)
    }
}

impl Tree {
    pub fn build(rows: BothFiles<'_>) -> Self {
        let mut tree = Self {
            nodes: vec![TreeNode::default(); rows.len()].into(),
            order: Vec::with_capacity(rows.len()),
            by_id: HashMap::with_capacity(rows.len()),
            ..Self::default()
        };
        let members = tree.index(rows);
        tree.link(rows, &members);
        tree.break_cycles(rows, &members);
        tree.arrange(rows, &members);
        tree
    }

    pub fn descendants(&self, at: RowIndex) -> &[RowIndex] {
        let node = self.nodes[at];
        self.order.get(node.position + 1..node.end).unwrap_or_default()
    }

    /// The rows directly under `parent`, or the top-level ones.
    pub fn children(&self, parent: Option<RowIndex>) -> impl Iterator<Item = RowIndex> {
        let below = parent.map_or(self.order.as_slice(), |parent| self.descendants(parent));
        let mut next = 0;
        std::iter::from_fn(move || {
            let child = *below.get(next)?;
            next += 1 + self.descendants(child).len();
            Some(child)
        })
    }

    /// The first row that is past the limit on depth, if any is.
    pub fn too_deep(&self) -> Option<RowIndex> {
        self.order.iter().copied().find(|&at| self.nodes[at].depth > limits::DEPTH)
    }

    /// Raises a doubt about the row `at`.
    fn doubt(&mut self, rows: BothFiles<'_>, at: RowIndex, cause: DoubtCause, message: String) {
        let (document, row) = rows.get(at);
        self.nodes[at].is_doubtful = true;
        let in_archive = at >= rows.live.rows.next_key();
        self.doubts.push(Doubt {
            span: document.cell_span(row, &Column::Id),
            in_archive,
            ..Doubt::new(cause, row.line(), message)
        });
    }

    /// Fills `by_id` and raises the doubts about duplicate ids. Returns the rows that belong in the tree, folded ones
    /// first. An archived copy of a live row is left out.
    fn index(&mut self, rows: BothFiles<'_>) -> Vec<RowIndex> {
        let live = rows.live.rows.len();
        for (at, row) in rows.live.rows.iter_enumerated() {
            let first = *self.by_id.entry(row.id.clone()).or_insert(at);
            if first != at {
                self.nodes[first].is_doubtful = true;
                let message =
                    format!("the id `{}` is on line {} too", row.id, rows.live.rows[first].line().number);
                self.doubt(rows, at, DoubtCause::DuplicateId, message);
            }
        }
        let mut members = Vec::with_capacity(rows.len());
        for at in (live..rows.len()).rev().map(RowIndex::from) {
            let later = *self.by_id.entry(rows.get(at).1.id.clone()).or_insert(at);
            if later != at {
                let later_row = rows.get(later).1;
                match Duplicate::of(&rows.record(at), &rows.record(later)) {
                    Duplicate::Copy if later < rows.live.rows.next_key() => continue,
                    // A command finds the later row, so no command can close this one.
                    Duplicate::OpenCopy if later_row.by_status.status().is_closed() => {
                        let message =
                            format!("`{}` is not closed here, but a later row says that it is", later_row.id);
                        self.doubt(rows, at, DoubtCause::DuplicateId, message);
                    }
                    _ => self.namesakes.push(at),
                }
            }
            members.push(at);
        }
        members.reverse();
        members.extend(rows.live.rows.keys());
        members
    }

    /// Sets the parent of each of `members`. A parent that has no row raises a doubt, unless it is the family's own
    /// thread.
    fn link(&mut self, rows: BothFiles<'_>, members: &[RowIndex]) {
        // A guess compares with every id, so only the first few unknown parents get one.
        const GUESSES: usize = 8;
        let thread = rows.live.field(FieldLabel::Parent);
        for &at in members {
            let row = rows.get(at).1;
            let Some(parent) = &row.parent else { continue };
            self.nodes[at].parent = self.by_id.get(parent).copied();
            if self.nodes[at].parent.is_none() && thread.as_deref() != Some(parent.as_str()) {
                let ids =
                    rows.live.rows.iter().map(|row| row.id.as_str()).filter(|id| *id != row.id.as_str());
                let guess = if self.doubts.len() < GUESSES { closest(parent.as_str(), ids) } else { None };
                let guess = guess.map(|id| format!(" (did you mean `{id}`?)")).unwrap_or_default();
                let message = format!(
                    "`{}` stands under `{}`, which has no row{guess}",
                    row.id,
                    shorten(parent.as_str(), limits::ID_CHARS)
                );
                self.doubt(rows, at, DoubtCause::UnknownParent, message);
            }
        }
    }

    /// Raises a doubt for each cycle of parents, and makes one of its rows top-level so that all can still be listed.
    fn break_cycles(&mut self, rows: BothFiles<'_>, members: &[RowIndex]) {
        let mut reached_from = ByRow::from(vec![None; self.nodes.len()]);
        for &start in members {
            let mut next = Some(start);
            while let Some(at) = next.filter(|&at| reached_from[at].is_none()) {
                reached_from[at] = Some(start);
                next = self.nodes[at].parent;
            }
            if let Some(cut) = next.filter(|&at| reached_from[at] == Some(start)) {
                let mut member = self.nodes[cut].parent.take();
                while let Some(at) = member {
                    self.nodes[at].is_doubtful = true;
                    member = self.nodes[at].parent;
                }
                self.doubt(
                    rows,
                    cut,
                    DoubtCause::ParentCycle,
                    format!("`{}` is its own ancestor", rows.get(cut).1.id),
                );
            }
        }
    }

    /// Fills `order`, and sets each node's depth, position and detachment.
    fn arrange(&mut self, rows: BothFiles<'_>, members: &[RowIndex]) {
        let mut sizes = ByRow::from(vec![1; self.nodes.len()]);
        let mut children = ByRow::from(vec![Vec::new(); self.nodes.len()]);
        let mut stack = Vec::with_capacity(members.len());
        for &at in members.iter().rev() {
            match self.nodes[at].parent {
                Some(parent) => children[parent].push(at),
                None => stack.push(at),
            }
        }
        while let Some(at) = stack.pop() {
            let above = self.nodes[at].parent.map(|parent| self.nodes[parent]).unwrap_or_default();
            let (document, row) = rows.get(at);
            let node = &mut self.nodes[at];
            node.depth = above.depth + 1;
            node.position = self.order.len();
            node.is_detached = above.is_detached || document.standing(row).0.detached;
            self.order.push(at);
            stack.append(&mut children[at]);
        }
        for &at in self.order.iter().rev() {
            let node = &mut self.nodes[at];
            node.end = node.position + sizes[at];
            if let Some(parent) = node.parent {
                sizes[parent] += sizes[at];
            }
        }
    }
}
