//! Writes dates into `spawned_at` cells that hold only a time of day.
//!
//! Such a cell takes its date from `Last updated`. Changing that field must not change the moment that any cell
//! means.

use super::row;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::{Time, Timestamp};

/// The edits that add a date to each time of day which would mean another moment under `new_anchor`. With no new
/// anchor, that is all of them.
pub fn add_dates(document: &Document, new_anchor: Option<Timestamp>) -> Vec<Edit> {
    let anchor = document.anchor();
    let dated = |(at, row): (RowIndex, &Row)| {
        if row.is_garbled {
            return None;
        }
        let time = Time::alone(document.cell(row, &Column::Spawned))?;
        let meant = time.resolve(anchor).filter(|&meant| time.resolve(new_anchor) != Some(meant))?;
        let mut record = document.record(row);
        record.set(Column::Spawned, meant.to_string());
        Some((at, record))
    };
    row::replace_all(document, &document.rows.iter_enumerated().filter_map(dated).collect::<Vec<_>>())
}
