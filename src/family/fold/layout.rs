//! What the generated summary says of an archive, and how that is kept short.
//!
//! It accounts for every closed row. A few rows each get a bullet. Of more, only failures that are still owed do, and the
//! others are named in a list for each outcome. What does not fit into 20 lines and 4 KB is counted, oldest first and owed last.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::naming;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::outcome_list::ListLabel;
use crate::markdown::read::status::Status;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::Time;
use crate::markdown::syntax::escape::escape;
use crate::markdown::write::summary::bullet;

/// Up to this many rows, each gets a bullet.
const FEW: usize = 8;

/// With the heading, the totals, two blank lines and six lists, this makes 20 lines.
const OWED_BULLETS: usize = 10;

/// The bytes for bullets and entries. The rest of 4 KB is for the heading, the totals, the labels and the last line.
const ROOM: usize = 3550;

/// How the line of rows that are not named ends.
const WHERE_TO_LOOK: &str =
    "`famfile list --all --grep WORDS` finds any row and `famfile list --owed` what is owed";

/// How many rows belong in each list.
pub type Tally = BTreeMap<ListLabel, usize>;

/// A closed row of an archive, with the list that it belongs in.
#[derive(Clone, Copy)]
pub struct Folded<'a> {
    pub row: &'a Row,
    pub label: ListLabel,
}

/// The closed rows of `archive`, in its order.
pub fn closed_rows(archive: &Document) -> impl Iterator<Item = Folded<'_>> {
    let by_id = LazyCell::new(|| archive.rows.iter().map(|row| (&row.id, row)).collect::<HashMap<_, _>>());
    archive.rows.iter().filter_map(move |row| {
        let mut label = naming::label_of(archive, row)?;
        if label == ListLabel::Redone && has_redo_failed(archive, row, &by_id) {
            label = naming::label(archive.standing(row).0.state, None)?;
        }
        Some(Folded { row, label })
    })
}

/// Whether the rows that were to redo `row`, one after the other, end in a failure that is not dismissed, or in a circle.
///
/// Only the rows of `archive`, which `by_id` indexes, are looked at. A live row shows its own state in the table.
fn has_redo_failed(archive: &Document, row: &Row, by_id: &HashMap<&Id, &Row>) -> bool {
    let mut seen = HashSet::new();
    let mut last = row;
    while seen.insert(&last.id) {
        let Some(dismissal) = archive.dismissal(last) else {
            return last.by_status.status() == Status::ClosedFailed;
        };
        match dismissal.redone_by.and_then(|id| by_id.get(&id)) {
            Some(next) => last = next,
            None => return false,
        }
    }
    true
}

/// About how many items the summary of such rows has. Their length is not known, so many rows are taken not to fit.
pub fn estimated_items(tally: &Tally) -> usize {
    const SURE_TO_FIT: usize = 40;
    let rows: usize = tally.values().sum();
    if rows <= FEW {
        return rows;
    }
    let items = |(&label, &count): (&ListLabel, &usize)| {
        if label == ListLabel::Owed { count.min(OWED_BULLETS + 1) } else { 1 }
    };
    tally.iter().map(items).sum::<usize>() + usize::from(rows > SURE_TO_FIT)
}

/// The Markdown of each item of the summary of `archive`. Rows for which `tells` holds are left out, because a
/// person's own item covers them.
pub fn items(archive: &Document, tells: impl Fn(Folded<'_>) -> bool) -> Vec<String> {
    let mut rows: Vec<Folded<'_>> = closed_rows(archive).collect();
    let are_few = rows.len() <= FEW;
    rows.retain(|&folded| !tells(folded));
    rows.sort_by_cached_key(|Folded { row, label }| {
        let spawned = Time::parse(archive.cell(row, &Column::Spawned)).and_then(|time| time.resolve(None));
        let comes_first = if are_few { *label != ListLabel::Done } else { *label == ListLabel::Owed };
        Reverse((comes_first, spawned, row.line().number))
    });
    if are_few {
        rows.iter().map(|folded| bullet(archive, folded.row)).collect()
    } else {
        compact(archive, &rows)
    }
}

/// The items for more than a few `rows`, which must be in order of priority: the owed first, and then the newest.
fn compact(archive: &Document, rows: &[Folded<'_>]) -> Vec<String> {
    let owed = rows.iter().take_while(|folded| folded.label == ListLabel::Owed).count();
    let entry = |folded: &Folded<'_>| match folded.label {
        ListLabel::Owed | ListLabel::Cancelled => naming::name(archive, folded.row),
        _ => naming::entry(archive, folded.row),
    };
    let mut room = ROOM;
    let mut entries: Vec<String> =
        rows[..owed].iter().map(entry).take_while(|it| take(&mut room, size(it))).collect();

    // To name every owed row matters more than to say much of a few, so bullets get only what is left, and half at most.
    let mut items = Vec::new();
    for (folded, entry) in rows.iter().zip(&entries).take(OWED_BULLETS) {
        let words = bullet(archive, folded.row);
        let growth = (words.len() + "- \r\n".len()).saturating_sub(size(entry));
        if room.saturating_sub(growth) < ROOM / 2 && items.len() >= FEW / 2 || !take(&mut room, growth) {
            break;
        }
        items.push(words);
    }
    if entries.len() == owed {
        entries.extend(rows[owed..].iter().map(entry).take_while(|it| take(&mut room, size(it))));
    }

    let mut lists: BTreeMap<ListLabel, Vec<&str>> = BTreeMap::new();
    for (folded, entry) in rows.iter().zip(&entries).skip(items.len()).rev() {
        lists.entry(folded.label).or_default().push(entry);
    }
    let list = |(label, names): (ListLabel, Vec<&str>)| {
        format!("{label} ({}): {}", names.len(), escape(&names.join(", ")))
    };
    items.extend(lists.into_iter().map(list));
    items.extend(unnamed(&rows[entries.len()..]));
    items
}

/// Takes `bytes` out of `room`, if it has as many.
fn take(room: &mut usize, bytes: usize) -> bool {
    let fits = bytes <= *room;
    if fits {
        *room -= bytes;
    }
    fits
}

/// The most bytes that `entry` can take in a list. Whether a sign is escaped depends on the other entries.
fn size(entry: &str) -> usize {
    entry.len() + entry.matches(['_', '*', '~', '$', '<', '[', '&', ':']).count() + ", ".len()
}

/// The item that counts `rows`, if there are any.
fn unnamed(rows: &[Folded<'_>]) -> Option<String> {
    let owed = rows.iter().filter(|folded| folded.label == ListLabel::Owed).count();
    (!rows.is_empty())
        .then(|| format!("{} ({}): {owed} owed. {WHERE_TO_LOOK}", ListLabel::Unnamed, rows.len()))
}

/// Whether `entries` are those of the item that counts the rows which are not named.
pub fn is_count_of_unnamed(entries: &[String]) -> bool {
    let [entry] = entries else { return false };
    entry
        .split_once(" owed. ")
        .is_some_and(|(owed, rest)| owed.parse::<usize>().is_ok() && rest == WHERE_TO_LOOK)
}
