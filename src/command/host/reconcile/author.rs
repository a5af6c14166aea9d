//! Who has made a row what it is. Only a row that no person has touched may be corrected or taken out.

use std::collections::HashMap;
use std::path::Path;

use crate::family::Child;
use crate::family::authorship::is_as_recorded;
use crate::family::event::{Action, Event};
use crate::family::op::observe::{ConversationRows, FROM_HOOK, FROM_TRANSCRIPT};
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::trim_remark;
use crate::store::log::Log;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// A command or an edit has changed it, or the history cannot show that none has.
    Person,
    /// Only hooks and imports have written it, and a hook did last.
    Hook,
    /// The same, and an import did last.
    Import,
}

/// The author of each row that the history of the family file `real` tells of.
pub fn authors(real: &Path, view: ConversationRows<'_>) -> HashMap<Id, Author> {
    let logs = Log::of_each(real, view.family, view.family.all_rows().map(Child::id));
    let author = |row: Child<'_>| {
        let events: Vec<Event> = logs.get(row.id())?.events().collect();
        Some((row.id().clone(), author_of(row, view.note(row).is_imported, &events)))
    };
    view.family.all_rows().filter_map(author).collect()
}

fn author_of(row: Child<'_>, is_imported: bool, events: &[Event]) -> Author {
    let Some((first, later)) = events.split_first() else { return Author::Person };
    let mut author = if is_imported { Author::Import } else { Author::Hook };
    for event in later {
        let source = match event.detail("source").or(event.detail("evidence")) {
            Some(FROM_TRANSCRIPT) => Author::Import,
            Some(FROM_HOOK) => Author::Hook,
            _ => return Author::Person,
        };
        // Filling in a brief says nothing of who knows best how the child ended.
        if event.from != Some(event.to) {
            author = source;
        }
    }
    if first.action == Action::Spawn && is_untouched(row) { author } else { Author::Person }
}

/// Whether `row` is as the history recorded it, and has no comment or remark.
fn is_untouched(row: Child<'_>) -> bool {
    let record = row.record();
    is_as_recorded(row) && record.get(&Column::Comment).is_empty() && trim_remark(record.remark()).is_empty()
}
