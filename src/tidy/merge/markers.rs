//! Writes git's conflict markers, around single rows or around whole files.
//!
//! The reader takes any such marker for a doubt, so a family with an unresolved conflict is never reported as closed.

use std::collections::HashMap;

use super::cells;
use super::three::Side;
use crate::base::error::Result;
use crate::markdown::edit::{Edit, splice};
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::table::Row;
use crate::markdown::write::row::{TableLayout, cells_of};
use crate::markdown::write::widen::{MissingColumns, ensure_columns};
use crate::markdown::write::{Draft, verify};

/// The conflict markers of one length.
#[derive(Debug, Clone, Copy)]
pub struct Markers {
    size: usize,
}

impl Markers {
    const USUAL_SIZE: usize = 7;
    const LARGEST_SIZE: usize = 1024;

    /// Markers are never shorter than git's usual ones, since shorter ones would not be read as a doubt.
    pub fn of_size(size: usize) -> Self {
        Self { size: size.clamp(Self::USUAL_SIZE, Self::LARGEST_SIZE) }
    }

    pub fn size(self) -> usize {
        self.size
    }

    pub fn opening(self) -> String {
        "<".repeat(self.size) + " ours"
    }

    pub fn divider(self) -> String {
        "=".repeat(self.size)
    }

    pub fn closing(self) -> String {
        ">".repeat(self.size) + " theirs"
    }

    /// Two whole files as one conflict. They are bytes, because this is also what is left when one is not text.
    pub fn around_files(self, ours: &[u8], theirs: &[u8]) -> Vec<u8> {
        let ending: &[u8] = if ours.ends_with(b"\r\n") { b"\r\n" } else { b"\n" };
        [
            self.opening().as_bytes(),
            ours.trim_ascii_end(),
            self.divider().as_bytes(),
            theirs.trim_ascii_end(),
            self.closing().as_bytes(),
            b"",
        ]
        .join(ending)
    }
}

impl Default for Markers {
    fn default() -> Self {
        Self::of_size(Self::USUAL_SIZE)
    }
}

/// Why a row cannot be merged.
pub enum RowConflict {
    /// The sides changed one value in two ways. This is their version of the row.
    Changed(Record),
    /// This side has the row in the other file, and one of the two rows would hide a change to the other.
    Moved(Side),
}

/// The text of `document` with markers around each row that is in `conflicts`. The record there identifies the row.
pub fn mark_rows(
    document: &Document,
    conflicts: &[(Record, RowConflict)],
    markers: Markers,
) -> Result<String> {
    let mut rows_with_id: HashMap<&Id, Vec<RowIndex>> =
        conflicts.iter().map(|(record, _)| (&record.id, Vec::new())).collect();
    for (at, row) in document.rows.iter_enumerated() {
        if let Some(rows) = rows_with_id.get_mut(&row.id) {
            rows.push(at);
        }
    }
    let mut placed = Vec::new();
    for (record, conflict) in conflicts {
        let holds_record =
            |at: &&RowIndex| cells::is_unchanged(record, &document.record(&document.rows[**at]));
        let at = rows_with_id[&record.id].iter().find(holds_record).ok_or_else(verify::failure)?;
        placed.push((*at, conflict));
    }
    // Their version of a row is shown in our table, which may first need more columns.
    let mut draft = Draft::new(document);
    ensure_columns(&mut draft, |document| {
        let their_rows = placed.iter().filter_map(|&(at, conflict)| match conflict {
            RowConflict::Changed(theirs) => Some((document.rows[at].table, theirs)),
            RowConflict::Moved(_) => None,
        });
        MissingColumns::by(document, their_rows)
    })?;
    let document = draft.document();
    let edits =
        placed.iter().flat_map(|&(at, conflict)| around_row(document, &document.rows[at], conflict, markers));
    Ok(splice(document.text(), edits.collect()))
}

/// The two insertions that put markers around `row`, with their version of it if they have one.
fn around_row(document: &Document, row: &Row, conflict: &RowConflict, markers: Markers) -> [Edit; 2] {
    const MOVED: &str =
        " (moved this row between the family file and its archive; keep one row, with both changes)";
    let line = row.line();
    let table = &document.tables[row.table];
    let opening = markers.opening();
    let divider = markers.divider();
    let closing = markers.closing();
    let (above, below) = match conflict {
        RowConflict::Moved(Side::Ours) => (vec![opening + MOVED, divider], vec![closing]),
        RowConflict::Moved(Side::Theirs) => (vec![opening], vec![divider, closing + MOVED]),
        RowConflict::Changed(theirs) => {
            let place = match &theirs.parent {
                parent if *parent == row.parent => String::new(),
                Some(parent) => format!(" (under {parent})"),
                None => " (top-level)".to_owned(),
            };
            let their_cells = TableLayout::of(document, table).line(&cells_of(theirs, table.columns.list()));
            let their_line = line.indentation(document.text()).to_owned() + &their_cells;
            (vec![opening], vec![divider, their_line, closing + &place])
        }
    };
    let ending = document.ending_at(line);
    // A comment may stand before the row on its line, and a marker must begin one.
    let line_break = if line.whole { "" } else { ending };
    [
        Edit::insert(line.start(), [line_break, &above.join(ending), ending].concat()),
        Edit::insert(line.end(), [ending, &below.join(ending)].concat()),
    ]
}
