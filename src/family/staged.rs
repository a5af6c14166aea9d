//! The rows that a transaction has changed, but not yet written into the text.
//!
//! They are an overlay on the parsed family. Each op of a batch thus sees the ops before it, and the file is still
//! spliced and parsed only once.

use std::collections::{HashMap, HashSet};

use crate::base::error::Result;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::write::{self, Changes};

/// New rows are numbered from here, which is past any row of the archive however long that turns out to be.
const FIRST_NEW: usize = usize::MAX / 2;

/// The overlay: new, changed and removed rows.
#[derive(Debug, Clone, Default)]
pub struct StagedRows {
    rows: HashMap<RowIndex, StagedRow>,
    /// In the order in which they were first staged.
    order: Vec<RowIndex>,
    new_ids: HashMap<Id, RowIndex>,
    /// The rows that are new, moved or unfolded, by the parent that they have now.
    placed: HashMap<Option<RowIndex>, Vec<RowIndex>>,
    removed: HashSet<RowIndex>,
}

/// The new value of one row.
#[derive(Debug, Clone)]
pub struct StagedRow {
    pub record: Record,
    /// A table of this row alone, so that it is read by the same code as any other.
    pub document: std::sync::Arc<Document>,
    /// Set if the row is not where the parsed tree has it.
    pub place: Option<Placement>,
}

/// The position in the tree of a row that is new, moved or unfolded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Placement {
    pub parent: Option<RowIndex>,
}

/// Whether `at` is the index of a row that the transaction has added.
pub fn is_new(at: RowIndex) -> bool {
    usize::from(at) >= FIRST_NEW
}

impl StagedRows {
    pub fn is_empty(&self) -> bool {
        self.order.is_empty() && self.removed.is_empty()
    }

    /// Whether rows have been added, moved or removed, so that the parsed tree is out of date.
    pub fn has_reshaped(&self) -> bool {
        !self.placed.is_empty() || !self.removed.is_empty()
    }

    pub fn get(&self, at: RowIndex) -> Option<&StagedRow> {
        if self.order.is_empty() { None } else { self.rows.get(&at) }
    }

    pub fn new_row(&self, id: &Id) -> Option<RowIndex> {
        self.new_ids.get(id).copied()
    }

    pub fn is_removed(&self, at: RowIndex) -> bool {
        self.removed.contains(&at)
    }

    /// The children of `parent` now, given `parsed`, its children in the parsed tree.
    pub fn children(
        &self,
        parent: Option<RowIndex>,
        parsed: impl Iterator<Item = RowIndex>,
    ) -> Vec<RowIndex> {
        let unmoved = parsed.filter(|&at| self.get(at).is_none_or(|row| row.place.is_none()));
        let placed = self.placed.get(&parent).into_iter().flatten().copied();
        unmoved.chain(placed).filter(|&at| !self.is_removed(at)).collect()
    }

    /// The number that the next new row will get.
    pub fn next_new(&self) -> RowIndex {
        (FIRST_NEW + self.order.len()).into()
    }

    /// Makes the row `at` hold `record`. `place` is given if the row is new, moves, or comes back from the archive.
    pub fn put(&mut self, at: RowIndex, record: Record, place: Option<Placement>) -> Result<()> {
        let document = write::lone_row(&record)?.into();
        let old_place = self.get(at).and_then(|row| row.place);
        if let Some(place) = place.filter(|&place| Some(place) != old_place) {
            if let Some(siblings) = old_place.and_then(|old| self.placed.get_mut(&old.parent)) {
                siblings.retain(|&sibling| sibling != at);
            }
            self.placed.entry(place.parent).or_default().push(at);
        }
        if is_new(at) {
            self.new_ids.insert(record.id.clone(), at);
        }
        if self.rows.insert(at, StagedRow { record, document, place: place.or(old_place) }).is_none() {
            self.order.push(at);
        }
        Ok(())
    }

    pub fn remove(&mut self, at: RowIndex) {
        self.removed.insert(at);
    }

    /// The changes that would write the staged rows into `live`, the family's file.
    pub fn changes(&self, live: &Document) -> Changes {
        let is_live = |at: RowIndex| at < live.rows.next_key();
        let mut changes = Changes::default();
        for &at in self.order.iter().filter(|&&at| !self.is_removed(at)) {
            let record = self.rows[&at].record.clone();
            if is_new(at) {
                changes.spawn.push(record);
            } else if is_live(at) {
                changes.replace.push((at, record));
            } else {
                changes.add.push(record);
            }
        }
        changes.remove = self.removed.iter().copied().filter(|&at| is_live(at)).collect();
        changes.remove.sort_unstable();
        changes
    }
}
