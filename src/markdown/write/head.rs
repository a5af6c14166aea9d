//! Writes the top of a file: its title and its fields, or the whole text of a new file.
//!
//! Setting a field replaces only its value. Whatever a person wrote beside it stays.

use super::row::{TableLayout, names};
use super::{insert_below, insert_block};
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::section::FileKind;
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::source::Span;
use crate::markdown::syntax::escape::escape;
use crate::markdown::syntax::line::{Line, start_of_text};

/// The text of an empty family that has `name` as its title and its parent.
pub fn new_family(name: &str, now: Timestamp) -> String {
    let [header, delimiter] = TableLayout::default().header(&names(&Column::FIVE));
    let parent = field(FieldLabel::Parent, &word(name));
    let updated = field(FieldLabel::LastUpdated, &now.to_string());
    format!(
        "# {}\n\n{parent}\n{updated}\n\n## Children\n\n{header}\n{delimiter}\n",
        title(FileKind::Family, name)
    )
}

/// An archive with no rows. `note` is a paragraph to stand above its table.
pub fn new_archive(name: &str, note: &[String], ending: &str) -> String {
    let columns = [&Column::FIVE[..], &[Column::Parent]].concat();
    let gap = (!note.is_empty()).then(String::new);
    let lines = [format!("# {}", title(FileKind::Archive, name)), String::new()]
        .into_iter()
        .chain(note.iter().cloned())
        .chain(gap);
    lines.chain(TableLayout::default().header(&names(&columns))).map(|line| line + ending).collect()
}

fn title(kind: FileKind, name: &str) -> String {
    let name = escape(name);
    // Hashes at the end of a heading would close it.
    let open = name.trim_end_matches('#');
    let closing = if open.len() < name.len() && (open.is_empty() || open.ends_with(' ')) { "\\" } else { "" };
    format!("{} — {open}{closing}{}", kind.title(), &name[open.len()..])
}

fn field(label: FieldLabel, markdown: &str) -> String {
    format!("**{}**: {markdown}", label.name())
}

/// `text` as a field's value, which ends at white space unless it is in backticks.
pub fn word(text: &str) -> String {
    if text.contains(char::is_whitespace) {
        format!("`{}`", text.replace(['`', '|'], "-"))
    } else {
        escape(text)
    }
}

/// The edit that gives the document the title `name`, and adds a title if it has none.
pub fn set_title(document: &Document, name: &str) -> Edit {
    let title = title(document.kind(), name);
    match document.title {
        Some(old) => Edit::replace(old.heading.words, title),
        None => insert_at_top(document, &format!("# {title}")),
    }
}

fn insert_at_top(document: &Document, line: &str) -> Edit {
    let ending = document.ending();
    match document.body_start {
        0 => Edit::insert(start_of_text(document.text()), [line, ending, ending].concat()),
        after_front_matter => insert_block(document, after_front_matter, [line.to_owned()]),
    }
}

/// Sets a field, which is added if it is missing. A remark after the value stays.
pub fn set_field(document: &Document, label: FieldLabel, markdown: &str) -> Edit {
    let text = document.text();
    let Some(old) = document.fields.get(label) else {
        return add_field(document, label, field(label, markdown));
    };
    let is_phrase = label == FieldLabel::LastUpdated && Time::parse(old.value.of(text)).is_none() && {
        let remark = Span::new(old.value.end(), old.rest.end()).of(text).trim_start();
        remark.starts_with(char::is_alphanumeric)
            || old.value.of(text).starts_with(['(', '<']) && !remark.is_empty()
    };
    if old.value.is_empty() {
        Edit::replace(old.value, format!(" {markdown}"))
    } else if is_phrase {
        // Words in place of a time are a person's, and become the remark.
        Edit::replace(old.rest, format!("{markdown} ({})", old.rest.of(text)))
    } else {
        Edit::replace(old.value, markdown)
    }
}

/// The edit that inserts `line`, the new field `label`, in its usual place among the other fields.
fn add_field(document: &Document, label: FieldLabel, line: String) -> Edit {
    let (earlier, later) = FieldLabel::ALL.split_at(label as usize);
    let line_of = |label: &FieldLabel| document.fields.get(*label).map(|field| field.line);
    let first_table = document.tables.first().map_or(usize::MAX, |table| table.first.number);
    let title: Option<Line> =
        document.title.map(|title| title.heading.last_line()).filter(|title| title.number < first_table);
    match (earlier.iter().rev().find_map(line_of), later.iter().find_map(line_of), title) {
        (Some(above), ..) => insert_below(document, above, [line]),
        (None, Some(below), _) => Edit::insert(below.start(), line + document.ending_at(below)),
        (None, None, Some(title)) => insert_block(document, title.end(), [line]),
        (None, None, None) => insert_at_top(document, &line),
    }
}
