//! Writes the summary of folded rows, and the archive's notes about replaced copies.
//!
//! Neither may contain a bare pipe, which would make a line look like a row. `family::fold` decides which items there
//! are, and which old ones may be replaced.

use super::add::place_for_sections;
use super::{insert_below, insert_block};
use crate::base::text::shorten;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::dismissal::Dismissal;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::Topic;
use crate::markdown::read::summary::FoldedTotals;
use crate::markdown::read::table::Row;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::WIDE_PIPE;
use crate::markdown::syntax::escape::{escape, unescape};
use crate::markdown::syntax::line::gap_start;

/// The words of the bullet that stands for a row of `document`.
pub fn bullet(document: &Document, row: &Row) -> String {
    bullet_with(document, row, document.dismissal(row).as_ref())
}

/// The same, as if the row had `dismissal`.
pub fn bullet_with(document: &Document, row: &Row, dismissal: Option<&Dismissal>) -> String {
    let brief = shorten(&unescape(document.cell(row, &Column::Brief)), 60);
    let result = shorten(&unescape(document.standing(row).1), 80);
    let mut words =
        [brief, result].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" — ");
    if let Some(dismissal) = dismissal {
        words += &format!(" ({})", shorten(&dismissal.to_string(), 60));
    }
    // A full-width pipe has no escape, and would make the bullet look like a row.
    let line = escape(&format!("{} ({}): {}", row.id, row.by_status.status(), words.replace(WIDE_PIPE, "/")));
    format!("{}{}", line.trim_end(), if line.ends_with('\\') { "\\" } else { "" })
}

/// The line of totals, with its link to the archive.
pub fn totals_line(totals: FoldedTotals, archive_name: &str) -> String {
    format!("{totals} Full rows: [{}]({})", escape(archive_name), link_target(archive_name))
}

/// Replaces the line of totals, or adds it and its section. `items` go to the top of the list below it, each after a
/// list marker, and the old items whose lines are in `replaced` are taken out.
pub fn write(document: &Document, totals_line: String, items: &[String], replaced: &[Span]) -> Vec<Edit> {
    let text = document.text();
    let items: Vec<String> = items.iter().map(|words| format!("- {words}")).collect();
    let Some(old) = &document.summary else { return vec![first_summary(document, totals_line, items)] };
    let mut edits = vec![Edit::replace(old.span, totals_line)];
    let first_lines =
        old.bullets.iter().map(|bullet| bullet.line).chain(old.lists.iter().map(|list| list.lines[0]));
    let Some(top) = first_lines.min_by_key(|line| line.start()) else {
        if !items.is_empty() {
            let gap_below = old.link_line.touches_next(text).then(String::new);
            edits.push(insert_below(
                document,
                old.link_line,
                [String::new()].into_iter().chain(items).chain(gap_below),
            ));
        }
        return edits;
    };
    let ending = document.ending_at(old.line);
    let list: String = items.iter().flat_map(|item| [item, ending]).collect();
    edits.push(Edit::insert(top.start(), list));
    for &span in replaced {
        // The blank line above the list stays for whatever comes to stand at its top.
        let keeps_gap = span.start() == top.start() && (!items.is_empty() || top.touches_next(text));
        let start = if keeps_gap { span.start() } else { gap_start(text, span.start()) };
        edits.push(Edit::delete(Span::new(start, span.end())));
    }
    edits
}

/// `file_name` percent-encoded for the address of a Markdown link.
fn link_target(file_name: &str) -> String {
    let mut target = String::new();
    for c in file_name.chars() {
        if c.is_ascii() && !c.is_ascii_alphanumeric() && !".-_".contains(c) {
            target += &format!("%{:02X}", c as u8);
        } else {
            target.push(c);
        }
    }
    target
}

/// A summary at the end of its section, or in a new section after the last table.
fn first_summary(document: &Document, totals_line: String, items: Vec<String>) -> Edit {
    let mut lines = vec![totals_line];
    if !items.is_empty() {
        lines.push(String::new());
        lines.extend(items);
    }
    if let Some(section) = document.sections.iter().find(|section| section.topic == Topic::Summary) {
        return insert_block(document, section.end, lines);
    }
    let end = place_for_sections(document);
    insert_block(document, end, ["## Completed (summary)".to_owned(), String::new()].into_iter().chain(lines))
}

/// A list item that keeps the Markdown of some cells of a row. It has no pipe, so that it cannot be taken for a row.
pub fn replaced_note(id: &Id, cells: &[(&Column, &str)]) -> String {
    let cells: Vec<String> =
        cells.iter().map(|(column, cell)| format!("{}: {cell}", escape(column.name()))).collect();
    let note = format!("- {} had {}", escape(id.as_str()), cells.join("; "));
    note.replace("\\|", "&#124;").replace(WIDE_PIPE, "&#65372;")
}

/// The heading of the section in which an archive keeps what its replaced rows said.
pub const REPLACED_COPIES: &str = "Replaced copies";

/// Adds `notes` to the archive's section of replaced copies, which is begun at the end of the file if there is none.
pub fn add_replaced_notes(archive: &Document, notes: Vec<String>) -> Edit {
    let text = archive.text();
    let section = archive
        .sections
        .iter()
        .find(|section| section.heading.is_some_and(|heading| heading.words.of(text) == REPLACED_COPIES));
    match section {
        Some(section) => insert_block(archive, section.end, notes),
        None => insert_block(
            archive,
            text.len(),
            [format!("## {REPLACED_COPIES}"), String::new()].into_iter().chain(notes),
        ),
    }
}
