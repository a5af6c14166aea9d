//! Finds the ids that a side renamed, and renames them in the other versions too.
//!
//! The rows then merge as if the child had always had its new id. It fails where that could split a child in two,
//! or join two children in one.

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
use crate::markdown::read::stamp::Time;
use crate::markdown::read::table::Row;
use crate::markdown::source::Span;
use crate::markdown::syntax::escape::{escape, unescape};
use crate::markdown::write::row::replace_all;
use crate::markdown::write::verify::{self, Intent};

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

    /// Its time, in one spelling.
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
        let is_new = |id: &Id| base.in_companion.as_ref().is_none_or(|beside| !beside.contains_key(id));
        self.in_companion.iter().flat_map(HashMap::values).copied().filter(move |row| is_new(row.id()))
    }
}

/// The versions with the same ids renamed in each.
pub fn propagate(
    documents: Three<Document>,
    companions: Three<Option<&Document>>,
) -> Result<Three<Document>> {
    let versions = documents.as_ref().zip(companions).map(RowsById::of);
    let (ours, theirs) = (find(&versions, Side::Ours)?, find(&versions, Side::Theirs)?);
    let pending = Three {
        ours: pending_in(&versions, Side::Ours, &theirs, &ours)?,
        theirs: pending_in(&versions, Side::Theirs, &ours, &theirs)?,
        base: ours.into_iter().chain(theirs).collect(),
    };
    documents.zip(pending).map(|(document, renames)| rename(document, &renames)).transpose()
}

/// A child is renamed if its brief and its time have gone from one id to another.
fn find(versions: &Three<RowsById<'_>>, side: Side) -> Result<Renames> {
    let (base, other, side) = (&versions.base, versions.side(side.other()), versions.side(side));
    let is_not_in = |version: &RowsById<'_>, row: &RowInFile<'_>| {
        version.get(row.id()).is_none_or(|same| same.brief() != row.brief())
    };
    let gone = base.in_file.values().copied().filter(|row| is_not_in(side, row));
    let come =
        side.in_file.values().copied().chain(side.moved_since(base)).filter(|row| is_not_in(base, row));
    let mut by_work: HashMap<(String, String), [Vec<RowInFile<'_>>; 2]> = HashMap::new();
    for (end, row) in gone.map(|row| (0, row)).chain(come.map(|row| (1, row))) {
        let rows = &mut by_work.entry((row.brief(), row.time())).or_default()[end];
        // A row and its copy are one child.
        if rows.first().is_none_or(|first| first.id() != row.id()) {
            rows.push(row);
        }
    }
    let (mut renames, mut vanished, mut by_place) = (Renames::new(), Vec::new(), HashMap::new());
    for ((brief, _), [gone, come]) in by_work {
        let lacks = |version: &RowsById<'_>, row: &RowInFile<'_>| version.get(row.id()).is_none();
        match (&gone[..], &come[..]) {
            ([old], [new]) if !brief.is_empty() && old.id() != new.id() => {
                renames.insert(old.id().clone(), new.id().clone());
            }
            (_, [_, ..])
                if !brief.is_empty()
                    && gone.iter().any(|old| lacks(side, old) && would_return(*old, other)) =>
            {
                return Err(verify::failure());
            }
            _ => {
                vanished.extend(gone.into_iter().filter(|old| lacks(side, old)));
                by_place.extend(come.into_iter().filter(|new| lacks(base, new)).map(|new| (new.above, new)));
            }
        }
    }
    // A row with the time and the place of one that is gone may be that one, with another brief too.
    for old in vanished {
        let above = old.above.map(|above| renames.get(above).unwrap_or(above));
        let Some(new) = by_place.get(&above).filter(|new| new.time() == old.time() && !old.time().is_empty())
        else {
            continue;
        };
        if !is_changed(old, other) && new.brief() == with_word_replaced(&old.brief(), old.id(), new.id()) {
            renames.insert(old.id().clone(), new.id().clone());
        } else if would_return(old, other) {
            return Err(verify::failure());
        }
    }
    let is_free = |new: &Id| base.get(new).is_none() || renames.contains_key(new);
    if renames.values().all(is_free) { Ok(renames) } else { Err(verify::failure()) }
}

fn is_changed(old: RowInFile<'_>, version: &RowsById<'_>) -> bool {
    version.get(old.id()).is_some_and(|row| !cells::is_unchanged(&old.record(), &row.record()))
}

/// Whether the merge would keep a row of the base that one side lacks and the `other` has.
fn would_return(old: RowInFile<'_>, other: &RowsById<'_>) -> bool {
    is_changed(old, other)
        || (other.in_file.contains_key(old.id()) && !old.row.by_status.status().is_closed())
}

/// `text` as it is after a search for the word `old` has replaced it with `new`.
fn with_word_replaced(text: &str, old: &Id, new: &Id) -> String {
    let words = text.split(' ').map(|word| if word == old.as_str() { new.as_str() } else { word });
    words.collect::<Vec<_>>().join(" ")
}

/// Those of the other side's `renames` that `side` has not made among its `own`.
fn pending_in(
    versions: &Three<RowsById<'_>>,
    side: Side,
    renames: &Renames,
    own: &Renames,
) -> Result<Renames> {
    let (base, side) = (&versions.base, versions.side(side));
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
    let (mut changed, mut edits) = (Vec::new(), Vec::new());
    for (at, row) in document.rows.iter_enumerated() {
        let (old, parent_cell) = (document.record(row), document.cell(row, &Column::Parent));
        let new = renamed(old.clone(), renames);
        if let Some(parent) = Id::from_cell(parent_cell).and_then(|parent| renames.get(&parent)) {
            edits.push(Edit::replace(document.cell_span(row, &Column::Parent), escape(parent.as_str())));
        }
        if new != old {
            changed.push((at, new));
        }
    }
    for section in &document.sections {
        if let (Some(heading), Some((old, new))) =
            (section.heading, section.named_parent().and_then(|id| renames.get_key_value(id)))
        {
            let span = id_in_heading(document.text(), heading.words, old).ok_or_else(verify::failure)?;
            edits.push(Edit::replace(span, escape(new.as_str())));
        }
    }
    edits.extend(replace_all(&document, &changed));
    let rows: HashSet<_> = changed.iter().map(|(at, _)| *at).collect();
    Intent::of(&document, &rows, changed.iter().map(|(_, record)| record)).check(document.edited(edits)?)
}

fn renamed(mut record: Record, renames: &Renames) -> Record {
    if let Some(new) = renames.get(&record.id) {
        record.id = new.clone();
        record.set(Column::Id, escape(new.as_str()));
    }
    record.parent = record.parent.map(|parent| renames.get(&parent).cloned().unwrap_or(parent));
    let item = |item: &str| {
        let id = without_markup(item.trim());
        renames
            .get(&*unescape(id))
            .map_or_else(|| item.to_owned(), |new| item.replacen(id, &escape(new.as_str()), 1))
    };
    for column in [Column::After, Column::Extra(OUTDATED_BY.into())] {
        let list = record.get(&column).split(',').map(item).collect::<Vec<_>>().join(",");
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
