//! Finds the ids that either side renamed, and renames them in all three versions.
//!
//! The rows then merge as if each child had always had its new id. A rename is only inferred, from a brief and a time that
//! have moved to another id. So it fails wherever a wrong guess could split a child in two, or join two children in one.

use std::collections::{HashMap, HashSet};

use super::cells;
use super::three::{Side, Three};
use crate::base::error::Result;
use crate::family::child::OUTDATED_BY;
use crate::family::claim::without_markup;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::read::table::Row;
use crate::markdown::read::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::escape::{escape, unescape};
use crate::markdown::write::row::replace_all;
use crate::markdown::write::verify::{self, ExpectedRows};

/// The new id for each old one.
type Renames = HashMap<Id, Id>;

/// A row, with the file that it is in.
#[derive(Clone, Copy)]
struct RowInFile<'a> {
    document: &'a Document,
    row: &'a Row,
    /// The id of the row above it.
    above: Option<&'a Id>,
}

impl<'a> RowInFile<'a> {
    fn all(document: &'a Document) -> impl Iterator<Item = Self> {
        let above = [None].into_iter().chain(document.rows.iter().map(|row| Some(&row.id)));
        document.rows.iter().zip(above).map(move |(row, above)| Self { document, row, above })
    }

    fn id(self) -> &'a Id {
        &self.row.id
    }

    fn brief(self) -> String {
        unescape(self.document.cell(self.row, &Column::Brief)).into_owned()
    }

    /// Its `spawned_at` in a normal form, so that two spellings of one time are equal.
    fn time(self) -> String {
        let cell = self.document.cell(self.row, &Column::Spawned);
        let stamp = Time::parse(cell).and_then(|time| time.resolve(self.document.anchor()));
        stamp.map_or_else(|| cell.to_owned(), |stamp| stamp.to_string())
    }

    fn record(self) -> Record {
        self.document.record(self.row)
    }
}

/// The children of one version, by id.
struct RowsById<'a> {
    document: &'a Document,
    in_file: HashMap<&'a Id, RowInFile<'a>>,
    /// `None` where the companion is not known.
    in_companion: Option<HashMap<&'a Id, RowInFile<'a>>>,
}

impl<'a> RowsById<'a> {
    fn of((document, companion): (&'a Document, Option<&'a Document>)) -> Self {
        let by_id = |document| RowInFile::all(document).map(|row| (row.id(), row)).collect();
        Self { document, in_file: by_id(document), in_companion: companion.map(by_id) }
    }

    fn get(&self, id: &Id) -> Option<RowInFile<'a>> {
        self.in_file.get(id).or_else(|| self.in_companion.as_ref()?.get(id)).copied()
    }

    /// The rows that have come to the companion since `base`.
    fn moved_since<'s>(&'s self, base: &'s Self) -> impl Iterator<Item = RowInFile<'a>> + 's {
        let is_new = |id: &Id| base.in_companion.as_ref().is_none_or(|rows| !rows.contains_key(id));
        self.in_companion.iter().flat_map(HashMap::values).copied().filter(move |row| is_new(row.id()))
    }
}

/// Returns `documents` with both sides' renames made in each.
pub fn propagate(
    documents: Three<Document>,
    companions: Three<Option<&Document>>,
) -> Result<Three<Document>> {
    let versions = documents.as_ref().zip(companions).map(RowsById::of);
    let ours = find(&versions, Side::Ours)?;
    let theirs = find(&versions, Side::Theirs)?;
    let pending = Three {
        ours: pending_in(&versions, Side::Ours, &theirs, &ours)?,
        theirs: pending_in(&versions, Side::Theirs, &ours, &theirs)?,
        base: ours.into_iter().chain(theirs).collect(),
    };
    documents.zip(pending).map(|(document, renames)| rename(document, &renames)).transpose()
}

/// The rows with one brief and one time whose ids differ between the base and a side.
#[derive(Default)]
struct SameWork<'a> {
    /// The base's rows whose ids the side lacks, or uses for other work.
    removed: Vec<RowInFile<'a>>,
    /// The side's rows whose ids the base lacks, or uses for other work.
    added: Vec<RowInFile<'a>>,
}

/// The rows that `side` has removed from `base` or added to it, grouped by their brief and their time.
fn group_by_work<'a>(base: &RowsById<'a>, side: &RowsById<'a>) -> HashMap<(String, String), SameWork<'a>> {
    let is_not_in = |version: &RowsById<'_>, row: &RowInFile<'_>| {
        version.get(row.id()).is_none_or(|same| same.brief() != row.brief())
    };
    let mut groups: HashMap<(String, String), SameWork<'a>> = HashMap::new();
    for row in base.in_file.values().filter(|row| is_not_in(side, row)) {
        groups.entry((row.brief(), row.time())).or_default().removed.push(*row);
    }
    let sides_rows = side.in_file.values().copied().chain(side.moved_since(base));
    for row in sides_rows.filter(|row| is_not_in(base, row)) {
        let added = &mut groups.entry((row.brief(), row.time())).or_default().added;
        // A child can have a row in both files, and counts once.
        if added.first().is_none_or(|first| first.id() != row.id()) {
            added.push(row);
        }
    }
    groups
}

/// The renames that `side` has made. It fails if a row may have been renamed, that is not certain, and it matters.
fn find(versions: &Three<RowsById<'_>>, side: Side) -> Result<Renames> {
    let base = &versions.base;
    let other = versions.side(side.other());
    let side = versions.side(side);
    let lacks = |version: &RowsById<'_>, row: &RowInFile<'_>| version.get(row.id()).is_none();
    let mut renames = Renames::new();
    // The removed rows that no added row matches, and the unmatched added rows by the id of the row above each.
    let mut unmatched = Vec::new();
    let mut added_below = HashMap::new();
    for ((brief, _), SameWork { removed, added }) in group_by_work(base, side) {
        if !brief.is_empty() {
            if let ([old], [new]) = (&removed[..], &added[..])
                && old.id() != new.id()
            {
                renames.insert(old.id().clone(), new.id().clone());
                continue;
            }
            // Several rows could be the renamed one. Ignoring that would leave the child under both ids.
            if !added.is_empty() && removed.iter().any(|old| lacks(side, old) && would_return(*old, other)) {
                return Err(verify::failure());
            }
        }
        unmatched.extend(removed.into_iter().filter(|old| lacks(side, old)));
        added_below.extend(added.into_iter().filter(|new| lacks(base, new)).map(|new| (new.above, new)));
    }
    // A search and replace changes an id inside the brief too. Such a row still has its time and its position.
    for old in unmatched {
        let above = old.above.map(|above| renames.get(above).unwrap_or(above));
        let Some(new) = added_below.get(&above) else { continue };
        if old.time().is_empty() || new.time() != old.time() {
            continue;
        }
        if !is_changed(old, other) && new.brief() == with_word_replaced(&old.brief(), old.id(), new.id()) {
            renames.insert(old.id().clone(), new.id().clone());
        } else if would_return(old, other) {
            return Err(verify::failure());
        }
    }
    let is_free = |new: &Id| base.get(new).is_none() || renames.contains_key(new);
    if renames.values().all(is_free) { Ok(renames) } else { Err(verify::failure()) }
}

/// Whether `version` has changed the base's row `old`.
fn is_changed(old: RowInFile<'_>, version: &RowsById<'_>) -> bool {
    version.get(old.id()).is_some_and(|row| !cells::is_unchanged(&old.record(), &row.record()))
}

/// Whether the merge would keep the base's row `old`, which one side lacks, because it is changed or open on the `other` side.
fn would_return(old: RowInFile<'_>, other: &RowsById<'_>) -> bool {
    is_changed(old, other)
        || (other.in_file.contains_key(old.id()) && !old.row.by_status.status().is_closed())
}

/// `text` as it is after a search for the word `old` has replaced it with `new`.
fn with_word_replaced(text: &str, old: &Id, new: &Id) -> String {
    let words = text.split(' ').map(|word| if word == old.as_str() { new.as_str() } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// The other side's `renames` that must still be made in `side`, which has made its `own`.
///
/// It fails if `side` has removed or differently renamed such a row, or already uses the new id.
fn pending_in(
    versions: &Three<RowsById<'_>>,
    side: Side,
    renames: &Renames,
    own: &Renames,
) -> Result<Renames> {
    let base = &versions.base;
    let side = versions.side(side);
    let mut pending = renames.clone();
    pending.retain(|old, new| own.get(old) != Some(new));
    let can_follow = |(old, new): (&Id, &Id)| {
        side.in_file.contains_key(old)
            && !own.contains_key(old)
            && (side.get(new).is_none() || pending.contains_key(new))
    };
    // The companion is merged by itself, so a row that has moved there would go on naming the old id as its parent.
    let is_below = |row: &Row| row.parent.as_ref().is_some_and(|parent| pending.contains_key(parent));
    let has_moved_a_child = match side.in_companion {
        Some(_) => side.moved_since(base).any(|moved| is_below(moved.row)),
        None => base.document.rows.iter().any(|row| is_below(row) && !side.in_file.contains_key(&row.id)),
    };
    if pending.iter().all(can_follow) && !has_moved_a_child { Ok(pending) } else { Err(verify::failure()) }
}

/// `document` with other ids: in their rows, as parents, and in the cells that list ids.
fn rename(document: Document, renames: &Renames) -> Result<Document> {
    if renames.is_empty() {
        return Ok(document);
    }
    let mut changed = Vec::new();
    let mut edits = Vec::new();
    for (at, row) in document.rows.iter_enumerated() {
        let old = document.record(row);
        let parent_cell = document.cell(row, &Column::Parent);
        let new = renamed(old.clone(), renames);
        if let Some(parent) = Id::from_cell(parent_cell).and_then(|parent| renames.get(&parent)) {
            edits.push(Edit::replace(document.cell_span(row, &Column::Parent), escape(parent.as_str())));
        }
        if new != old {
            changed.push((at, new));
        }
    }
    for section in &document.sections {
        if let Some(heading) = section.heading
            && let Some((old, new)) = section.named_parent().and_then(|id| renames.get_key_value(id))
        {
            let span = id_in_heading(document.text(), heading.words, old).ok_or_else(verify::failure)?;
            edits.push(Edit::replace(span, escape(new.as_str())));
        }
    }
    edits.extend(replace_all(&document, &changed));
    let rows: HashSet<_> = changed.iter().map(|(at, _)| *at).collect();
    ExpectedRows::of(&document, &rows, changed.iter().map(|(_, record)| record))
        .check(document.edited(edits)?)
}

/// `record` with `renames` made in its id, its parent and its lists of ids.
fn renamed(mut record: Record, renames: &Renames) -> Record {
    if let Some(new) = renames.get(&record.id) {
        record.id = new.clone();
        record.set(Column::Id, escape(new.as_str()));
    }
    record.parent = record.parent.map(|parent| renames.get(&parent).cloned().unwrap_or(parent));
    let rename_item = |item: &str| {
        let id = without_markup(item.trim());
        renames
            .get(&*unescape(id))
            .map_or_else(|| item.to_owned(), |new| item.replacen(id, &escape(new.as_str()), 1))
    };
    for column in [Column::After, Column::Extra(OUTDATED_BY.into())] {
        let list = record.get(&column).split(',').map(rename_item).collect::<Vec<_>>().join(",");
        record.set(column, list);
    }
    record
}

/// Where `id` stands in the `words` of a `Children of` heading.
fn id_in_heading(text: &str, words: Span, id: &Id) -> Option<Span> {
    let after_of = words.start() + words.of(text).to_ascii_lowercase().find("of")? + "of".len();
    [escape(id.as_str()), id.to_string()].iter().find_map(|spelling| {
        let start = after_of + text[after_of..words.end()].find(spelling)?;
        Some(Span::new(start, start + spelling.len()))
    })
}
