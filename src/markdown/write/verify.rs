//! Checks that an edited text has exactly the intended rows and doubts, before anything is saved.
//!
//! Rows are compared by a hash of their meaning, so their order, padding and spelling may change, and their values
//! may not.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::base::error::{Error, ErrorKind, Result};
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::marker::Standing;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::status_cell::StatusCell;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::unescape;

/// The rows and the doubts that a file is meant to have, in any order and any spelling.
pub struct ExpectedRows {
    /// The fingerprint of each row, sorted.
    rows: Vec<u64>,
    doubts: Vec<DoubtCause>,
    /// What a time alone was measured from before the edit.
    anchor: Option<Timestamp>,
}

impl ExpectedRows {
    /// Everything as it is in `document`.
    pub fn same_as(document: &Document) -> Self {
        Self::of(document, &HashSet::new(), [])
    }

    /// The rows of `document` less `gone`, and `new`.
    pub fn of<'a>(
        document: &Document,
        gone: &HashSet<RowIndex>,
        new: impl IntoIterator<Item = &'a Record>,
    ) -> Self {
        let anchor = document.anchor();
        let kept = document
            .rows
            .iter_enumerated()
            .filter(|(at, _)| !gone.contains(at))
            .map(|(_, row)| row_fingerprint(document, row, anchor));
        let new = new.into_iter().map(|record| {
            let cells = record.cells.iter().map(|(column, cell)| (column, cell.as_str()));
            fingerprint(&record.id, record.parent.as_ref(), record.standing(), cells, anchor)
        });
        Self { rows: sorted(kept.chain(new)), doubts: structural_doubts(document), anchor }
    }

    /// Returns `document` if it has the expected rows and doubts, and otherwise an error.
    pub fn check(&self, document: Document) -> Result<Document> {
        if structural_doubts(&document) == self.doubts { self.check_rows(document) } else { Err(failure()) }
    }

    /// As [`Self::check`], but its doubts may differ.
    pub fn check_rows(&self, document: Document) -> Result<Document> {
        // A time that had a date must still have the same one, wherever `Last updated` has moved.
        let anchor = self.anchor.map(|before| document.anchor().unwrap_or(before));
        let rows = sorted(document.rows.iter().map(|row| row_fingerprint(&document, row, anchor)));
        if rows == self.rows { Ok(document) } else { Err(failure()) }
    }
}

/// `document` after `edits`, which must leave every row meaning what it did.
pub fn same_rows(document: Document, edits: Vec<Edit>) -> Result<Document> {
    if edits.is_empty() {
        Ok(document)
    } else {
        ExpectedRows::same_as(&document).check(document.edited(edits)?)
    }
}

/// The error for an edit that does not read back as intended.
pub fn failure() -> Error {
    Error::new(
        ErrorKind::Unverified,
        "the edited file would not read back with the intended rows, so it was not saved",
    )
    .hint("simplify the tables around this row, or make the change by hand")
}

/// The causes of the doubts that an edit may neither raise nor clear. An unknown status is left out because it is
/// compared with its row, and a missing table because an edit may add one.
fn structural_doubts(document: &Document) -> Vec<DoubtCause> {
    let doubts = document.doubts.iter().map(|doubt| doubt.cause);
    let structural =
        doubts.filter(|cause| !matches!(cause, DoubtCause::UnknownStatus | DoubtCause::MissingTable));
    sorted(structural.chain(document.mentions.iter().map(|_| DoubtCause::UnreadableRow)))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}

/// The fingerprint of `row`. Only the id of a garbled row counts.
fn row_fingerprint(document: &Document, row: &Row, anchor: Option<Timestamp>) -> u64 {
    if row.is_garbled {
        return hash(&row.id);
    }
    let cells =
        document.cells(row).chain(document.comments(row).map(|comments| (&Column::Comment, comments)));
    fingerprint(&row.id, row.parent.as_ref(), document.standing(row), cells, anchor)
}

/// A hash of what a row means. The cells' hashes are summed, so the order of columns does not count.
fn fingerprint<'a>(
    id: &Id,
    parent: Option<&Id>,
    (standing, result): (Standing, &str),
    cells: impl Iterator<Item = (&'a Column, &'a str)>,
    anchor: Option<Timestamp>,
) -> u64 {
    let of_cell = |(column, cell): (&Column, &str)| match column {
        Column::Id | Column::Parent | Column::Result => 0,
        Column::Comment => comment::each(cell).map(words).fold(0, u64::wrapping_add),
        Column::Status if standing.state != State::Unknown => words(StatusCell::read(cell).remark),
        Column::Spawned if let Some(stamp) = Time::parse(cell).and_then(|time| time.resolve(anchor)) => {
            hash(stamp.seconds())
        }
        _ => hash((column, unescape(cell))),
    };
    hash((id, parent, standing, unescape(result), cells.map(of_cell).fold(0, u64::wrapping_add)))
}

/// A hash of the letters and digits of a remark, whose punctuation may change with the spelling of its status.
fn words(markdown: &str) -> u64 {
    if markdown.is_empty() {
        0
    } else {
        hash(markdown.chars().filter(|c| c.is_alphanumeric()).collect::<String>())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
