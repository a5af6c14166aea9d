//! Adds the sections and tables that only their side has, and removes those that their side deleted.
//!
//! Only headings and table headers are added here. Rows and prose are merged into them by later steps. Nothing is removed
//! that still holds a row, or that our side has changed.
//!
//! A section may be in the indented form, where it stands inside another section's table, below its parent's row:
//!
//! ```text
//! | perf | … | open | (pending) |
//!   ## Children of perf
//!   | trace | … | closed | Saved |
//! | docs | … | open | (pending) |
//! ```

use super::layout::{Layout, NamedSection, TableName};
use super::three::Three;
use crate::base::error::Result;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::table::Table;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::gap_start;
use crate::markdown::write::reflow::is_grandchild_id;
use crate::markdown::write::row::{TableLayout, names};
use crate::markdown::write::{insert_block, verify};

/// `merged` with the headings and empty tables that it lacks, for each section that they added or changed.
pub fn add(merged: Document, layouts: &Three<Layout<'_>>) -> Result<Document> {
    let Three { base, theirs, .. } = layouts;
    // `merged` began as our side. Its sections are named as the base's are, so that they can be compared.
    let ours = base.layout_of(&merged);
    // The blocks of lines to insert, each with its offset in `merged`.
    let mut blocks: Vec<(usize, Vec<String>)> = Vec::new();
    // The index of our section after which their next new section or table goes.
    let mut above = 0;
    for section in &theirs.sections {
        let mut lines = Vec::new();
        if let Some(at) = ours.place(&section.name) {
            above = at;
            for (place, table) in theirs.tables_in(section).enumerate().skip(ours.sections[at].tables.len()) {
                if base.table(&TableName { section: section.name.clone(), place }).is_none() {
                    lines.extend(header(theirs.document, table));
                }
            }
        } else if base.section(&section.name).is_none_or(|old| words(base, old) != words(theirs, section)) {
            above = last_section_above(section, above, &ours, theirs);
            let heading = theirs.heading(section).map_or("", |heading| heading.of(theirs.document.text()));
            lines.push(String::new());
            lines.extend(heading.lines().map(str::to_owned));
            lines.extend(theirs.tables_in(section).flat_map(|table| header(theirs.document, table)));
        }
        let offset = ours.sections[above].span.end();
        match blocks.last_mut() {
            Some((last, block)) if *last == offset => block.append(&mut lines),
            _ => blocks.push((offset, lines)),
        }
    }
    let blocks = blocks.into_iter().filter(|(_, lines)| !lines.is_empty());
    // Each block begins with a blank line, which `insert_block` adds by itself.
    let edits =
        blocks.map(|(offset, lines)| insert_block(&merged, offset, lines.into_iter().skip(1))).collect();
    verify::same_rows(merged, edits)
}

/// The index of our section that their `new` section should follow. `shared` is the nearest one above it that both sides have.
///
/// Like a new row, it goes below the sections that we added there. It never goes between an indented section and the rest of
/// the table which that section interrupts.
fn last_section_above(new: &NamedSection, shared: usize, ours: &Layout<'_>, theirs: &Layout<'_>) -> usize {
    let level = |section: &NamedSection| section.heading.map_or(0, |heading| heading.level);
    let stays_above = |section: &&NamedSection| {
        let is_indented =
            section.heading.is_some_and(|heading| heading.line.indent(ours.document.text()) > 0);
        let is_added_by_us = theirs.section(&section.name).is_none();
        // Below a heading of a higher rank, `new` would become its subsection.
        let outranks_new = level(section) < level(new);
        // A `Children of` section stays with the tables, above a section such as `Notes`.
        let belongs_below_new = new.is_under_a_row() && !section.is_under_a_row();
        is_indented || (is_added_by_us && !outranks_new && !belongs_below_new)
    };
    shared + ours.sections[shared + 1..].iter().take_while(stays_above).count()
}

/// A blank line and the two header lines of `table`, without indentation. A header in the indented form, or a missing one,
/// is replaced by the usual header for the table's columns.
fn header(document: &Document, table: &Table) -> [String; 3] {
    let text = document.text();
    let own = table.header.as_ref().and_then(|header| {
        // Only that form calls its first column `grandchild-id`.
        let is_indented_form = header.names.slots.iter().any(|name| is_grandchild_id(name.of(text)));
        if is_indented_form {
            return None;
        }
        let lines = [&header.names, header.delimiter.as_ref()?];
        Some(lines.map(|cells| cells.line.trimmed(text).to_owned()))
    });
    let [names, delimiter] = own.unwrap_or_else(|| {
        let mut usual = TableLayout::default().header(&names(table.columns.list()));
        for comment in document.header_comments(table) {
            usual[0] += &format!(" {comment}");
        }
        usual
    });
    [String::new(), names, delimiter]
}

/// All that is written in a section besides its rows and the names of its columns.
fn words<'a>(layout: &Layout<'a>, section: &NamedSection) -> Vec<&'a str> {
    let document = layout.document;
    let heading = section.heading.map(|heading| heading.words.of(document.text()));
    let comments = layout.tables_in(section).flat_map(|table| document.header_comments(table));
    heading.into_iter().chain(comments).chain(layout.text_of(section)).collect()
}

/// `merged` without the sections and tables that they deleted, unless rows are left in them or we changed them.
pub fn remove(merged: Document, layouts: &Three<Layout<'_>>) -> Result<Document> {
    let Three { base, theirs, .. } = layouts;
    let text = merged.text();
    let ours = base.layout_of(&merged);
    // Whether they deleted the table at this index, it has no rows left, and we did not change its header.
    let is_dropped = |at: usize| {
        let table = &merged.tables[at];
        let old =
            ours.table_name(at).filter(|name| theirs.table(name).is_none()).and_then(|name| base.table(name));
        merged.body(table).next().is_none()
            && old.is_some_and(|old| {
                old.columns.list() == table.columns.list()
                    && base.document.header_comments(old) == merged.header_comments(table)
            })
    };
    let mut edits = Vec::new();
    for section in &ours.sections {
        if theirs.section(&section.name).is_some() {
            let dropped = section.tables.iter().filter(|&&at| is_dropped(at));
            let headers = dropped.flat_map(|&at| merged.tables[at].header_lines());
            edits.extend(headers.map(|cells| Edit::delete(cells.line.extent_with_gap(text))));
        } else if section.tables.iter().all(|&at| is_dropped(at))
            && base.section(&section.name).is_some_and(|old| words(base, old) == words(&ours, section))
            // A heading that shares its line with other text cannot be deleted by line.
            && section.heading.is_some_and(|heading| heading.line.whole)
        {
            edits.push(Edit::delete(Span::new(gap_start(text, section.span.start()), section.span.end())));
        }
    }
    verify::same_rows(merged, edits)
}
