//! Decides what it means when an archived row and a later row have the same id.
//!
//! Normally a child has one row, which folding moves to the archive and unfolding moves back. A crash between two
//! saves, or a merge, can leave a *copy* of a live row in the archive. The live row is then the child. The copy is
//! ignored only if it is closed, and before a fold replaces it, any cell that only the copy has is noted in the
//! archive.

use crate::base::error::Result;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::record::Record;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::syntax::escape::unescape;
use crate::markdown::write::summary::{add_replaced_notes, replaced_note};
use crate::markdown::write::verify::ExpectedRows;

/// What an archived row is to a later row with the same id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Duplicate {
    /// An earlier state of the same child. It does not count, and a fold replaces it.
    Copy,
    /// The same child, but not closed. Someone may have reopened it there, so it counts and nothing replaces it.
    OpenCopy,
    /// Another child, whose id was used again. It counts, and a fold adds the later row beside it.
    Namesake,
}

impl Duplicate {
    /// What `archived` is to `later`, which has the same id.
    pub fn of(archived: &Record, later: &Record) -> Self {
        if !is_same_child(archived, later) {
            Self::Namesake
        } else if archived.standing().0.state.status().is_closed() {
            Self::Copy
        } else {
            Self::OpenCopy
        }
    }
}

/// Whether two rows with one id are the same child. An equal start time to the second settles it. A date, a time of
/// day or an empty cell could be a coincidence, so then the brief or the result must match too.
fn is_same_child(one: &Record, other: &Record) -> bool {
    let is_exact = |record: &Record| record.get(&Column::Spawned).parse::<Timestamp>().is_ok();
    let share = |column: Column| unescape(one.get(&column)) == unescape(other.get(&column));
    share_a_start(one, other)
        && (is_exact(one) && is_exact(other) || share(Column::Brief) || share(Column::Result))
}

/// Whether the `spawned_at` cells of two rows can mean one moment.
fn share_a_start(one: &Record, other: &Record) -> bool {
    Time::cells_match(one.get(&Column::Spawned), other.get(&Column::Spawned))
}

/// A note of the cells that would be lost if `later` replaced `copy`, if there are any.
pub fn note(copy: &Record, later: &Record) -> Option<String> {
    let mut cells = Vec::new();
    for (column, cell) in &copy.cells {
        let is_same = match column {
            Column::Spawned => share_a_start(copy, later),
            _ => unescape(cell) == unescape(later.get(column)),
        };
        if !is_same {
            cells.push((column, cell.as_str()));
        }
    }
    if copy.parent != later.parent
        && let Some(parent) = &copy.parent
    {
        cells.push((&Column::Parent, parent.as_str()));
    }
    (!cells.is_empty()).then(|| replaced_note(&copy.id, &cells))
}

/// Returns `archive` with `notes` added under its `Replaced copies` heading.
pub fn add_notes(archive: Document, notes: Vec<String>) -> Result<Document> {
    if notes.is_empty() {
        return Ok(archive);
    }
    ExpectedRows::same_as(&archive).check(archive.edited(vec![add_replaced_notes(&archive, notes)])?)
}
