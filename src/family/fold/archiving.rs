//! Adds rows to the archive, and takes them out again.
//!
//! No archived row is overwritten, except a closed copy of the same child, and any cell that only that copy had is
//! kept in a note.

use std::collections::{HashMap, HashSet};

use super::summary::Generated;
use crate::base::error::{Error, ErrorKind, Result};
use crate::family::copies::{self, Duplicate};
use crate::family::witness::summary::shortfall;
use crate::family::{Child, Family};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::summary::CARRIED;
use crate::markdown::read::timestamp::Time;
use crate::markdown::write::{self, Changes, head};

/// Returns an error if the archive is unreadable, damaged, or lacks rows that the summary counts. A fold could then
/// lose something.
pub fn check_archive(family: &Family) -> Result<()> {
    if let Some(error) = family.archive.error() {
        return Err(error.clone());
    }
    // The summary would be written anew, and it is all that tells of the lost rows.
    if let Some(doubt) = family.archive.document().and_then(|archive| shortfall(&family.document, archive)) {
        return Err(doubt.to_error());
    }
    let mut doubts = family.archive.document().into_iter().flat_map(|archive| &archive.doubts);
    match doubts.find(|doubt| doubt.cause.stops_writes() || doubt.cause == DoubtCause::MissingTable) {
        Some(doubt) => {
            let message = format!("{}:{}: {}", family.archive.name, doubt.line, doubt.message);
            Err(Error::new(ErrorKind::Doubt, message).hint(doubt.remedy()))
        }
        None => Ok(()),
    }
}

/// Returns the archive of `family` with the live `rows` added. A time of day gets its date on the way.
pub fn add(family: &Family, rows: &[RowIndex]) -> Result<Document> {
    let new_archive;
    let archive = match family.archive.document() {
        Some(archive) => archive,
        None => {
            new_archive = begin(family)?;
            &new_archive
        }
    };
    let records: Vec<Record> = rows.iter().map(|&at| family.child(at).record()).collect();
    let last_rows = last_rows(archive, &records);
    let mut changes = Changes::default();
    let mut notes = Vec::new();
    for mut record in records {
        // Only the last row with an id is found by that id, so a row never takes the place of an earlier one.
        let last = last_rows.get(&record.id).map(|&at| (at, archive.record(&archive.rows[at])));
        let copy = last.filter(|(at, last)| {
            !archive.rows[*at].is_garbled && Duplicate::of(last, &record) == Duplicate::Copy
        });
        if let Some(dated) = Time::with_date(record.get(&Column::Spawned), family.anchor) {
            record.set(Column::Spawned, dated);
        }
        let Some((at, copy)) = copy else {
            changes.add.push(record);
            continue;
        };
        notes.extend(copies::note(&copy, &record));
        changes.replace.push((at, record));
    }
    copies::add_notes(write::apply(archive, changes)?, notes)
}

/// The archive of `family` without the rows of these children, or `None` if there are none.
pub fn take_out<'a>(family: &Family, children: impl Iterator<Item = Child<'a>>) -> Result<Option<Document>> {
    let records: Vec<Record> = children.map(Child::record).collect();
    let Some(archive) = family.archive.document() else { return Ok(None) };
    if records.is_empty() {
        return Ok(None);
    }
    check_archive(family)?;
    let remove = last_rows(archive, &records).into_values().collect();
    write::apply(archive, Changes { remove, ..Changes::default() }).map(Some)
}

/// Returns the archive of `after` with the copies of `children` given the times that their live rows have now, or
/// `None` if there are no copies. With its old time, a copy would be taken for another child.
pub fn retime_copies<'a>(
    after: &Family,
    children: impl Iterator<Item = Child<'a>>,
) -> Result<Option<Document>> {
    let records: Vec<Record> = children.map(Child::record).collect();
    if records.is_empty() {
        return Ok(None);
    }
    let Some(archive) = after.archive.document() else { return Ok(None) };
    let last_rows = last_rows(archive, &records);
    let retimed = |before: &Record| {
        let at = *last_rows.get(&before.id)?;
        let mut copy = archive.record(&archive.rows[at]);
        let is_copy = Duplicate::of(&copy, before) != Duplicate::Namesake;
        copy.set(Column::Spawned, after.get(&before.id)?.markdown(&Column::Spawned).to_owned());
        is_copy.then_some((at, copy))
    };
    let replace: Vec<_> = records.iter().filter_map(retimed).collect();
    if replace.is_empty() {
        return Ok(None);
    }
    check_archive(after)?;
    write::apply(archive, Changes { replace, ..Changes::default() }).map(Some)
}

/// The last archived row with the id of each of `records`, where there is one.
fn last_rows<'a>(archive: &'a Document, records: &[Record]) -> HashMap<&'a Id, RowIndex> {
    let ids: HashSet<&Id> = records.iter().map(|record| &record.id).collect();
    archive
        .rows
        .iter_enumerated()
        .filter(|(_, row)| ids.contains(&row.id))
        .map(|(at, row)| (&row.id, at))
        .collect()
}

/// A new, empty archive. If the family has a summary, an earlier archive has gone missing, and the summary is copied
/// in since it is all that is left of those rows.
fn begin(family: &Family) -> Result<Document> {
    let mut note = Vec::new();
    if let Some(summary) = &family.document.summary
        && (summary.totals.sum() > 0 || !summary.bullets.is_empty() || !summary.lists.is_empty())
    {
        note.push(format!("{CARRIED}{}", summary.totals));
        let items = Generated::before_fold(&family.document, family).spans;
        if !items.is_empty() {
            note.push(String::new());
        }
        note.extend(
            items
                .iter()
                .flat_map(|item| item.of(family.text()).lines())
                .map(|line| line.trim_end().to_owned()),
        );
    }
    let name = family.title().or_else(|| family.thread()).unwrap_or("untitled".into());
    Document::parse(head::new_archive(&name, &note, family.document.ending()))
}
