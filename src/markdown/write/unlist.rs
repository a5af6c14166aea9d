//! Turns the items of a list of children into rows, for `lint --fix`.
//!
//! Only items whose meaning is certain are converted. The others stay in the list, and must still raise their doubts
//! afterwards.

use std::collections::HashSet;

use super::verify::{ExpectedRows, failure};
use super::{Changes, apply};
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::item::ListItem;
use crate::markdown::read::record::Record;
use crate::markdown::read::status::State;
use crate::markdown::read::{Document, DoubtfulList};
use crate::markdown::syntax::cells::escape_pipes;
use crate::markdown::syntax::line::Line;
use crate::markdown::syntax::visible::list_item;
use crate::markdown::syntax::{comment, invisible};

/// A list's items that are certainly rows, each with its row.
pub struct Conversion<'a> {
    list: &'a DoubtfulList,
    pub rows: Vec<(Line, Record)>,
}

/// For each doubtful list in `document`, the items that can become rows. An item is left out if `is_taken` holds for
/// its id, or an earlier item has that id.
pub fn conversions<'a>(document: &'a Document, is_taken: impl Fn(&Id) -> bool) -> Vec<Conversion<'a>> {
    let mut seen = HashSet::new();
    let mut conversions = Vec::new();
    for list in &document.lists {
        let section = &document.sections[list.section];
        // Under any other heading, such as `Grandchildren`, the items' parent is not certain.
        if !section.is_for_children() && !section.has_table {
            continue;
        }
        let is_indented = |line: &Line| line.indent(document.text()) > 0;
        let mut rows = Vec::new();
        for (at, line) in list.items.iter().enumerate() {
            let stands_alone =
                line.whole && !is_indented(line) && !list.items.get(at + 1).is_some_and(is_indented);
            if stands_alone
                && let Some(record) = record_of(line.trimmed(document.text()), section.parent())
                && !is_taken(&record.id)
                && seen.insert(record.id.clone())
            {
                rows.push((*line, record));
            }
        }
        conversions.push(Conversion { list, rows });
    }
    conversions
}

/// The row for the list item `content`, as a child of `parent`.
fn record_of(content: &str, parent: Option<&Id>) -> Option<Record> {
    if invisible::stripped(content).is_some() {
        return None;
    }
    let (words, comments) = comment::split_trailing(list_item(content)?);
    let listed = ListItem::read(words).cells()?;
    let mut record = Record::new(listed.id, parent.cloned());
    for (column, markdown) in [
        (Column::Spawned, listed.spawned),
        (Column::Brief, listed.brief),
        (Column::Status, listed.status),
        (Column::Comment, comments),
    ] {
        record.set(column, escape_pipes(markdown).into_owned());
    }
    let standing = record.standing().0;
    if standing.state == State::Running {
        record.set(Column::Result, standing.cell(""));
    }
    Some(record)
}

/// The document with the items of `conversions` taken out, and their rows in its tables.
pub fn convert(document: &Document, conversions: Vec<Conversion<'_>>) -> Result<Document> {
    let text = document.text();
    let mut edits = Vec::new();
    let mut add = Vec::new();
    let mut converted = HashSet::new();
    for Conversion { list, rows } in conversions {
        let takes_all =
            rows.len() == list.items.len() && !list.items.last().is_some_and(|last| last.touches_next(text));
        for (line, record) in rows {
            edits.push(Edit::delete(if takes_all { line.extent_with_gap(text) } else { line.extent() }));
            converted.insert(line.number);
            add.push(record);
        }
    }
    let without_items = ExpectedRows::same_as(document).check_rows(document.edited(edits)?)?;
    let other_doubts = document.doubts.iter().filter(|doubt| !converted.contains(&doubt.line)).count();
    let other_mentions =
        document.mentions.iter().filter(|mention| !converted.contains(&mention.line.number)).count();
    if without_items.doubts.len() < other_doubts || without_items.mentions.len() < other_mentions {
        return Err(failure());
    }
    apply(&without_items, Changes { add, ..Changes::default() })
}
