//! Removes rows, and the `Children of` sections that they leave empty.
//!
//! A section that has anything of a person's in it, such as prose or a comment, is never removed.

use std::cell::LazyCell;
use std::collections::HashSet;

use super::widen::give_header;
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::{ByRow, RowIndex};
use crate::markdown::read::record::Record;
use crate::markdown::read::table::Table;
use crate::markdown::syntax::line::Line;

/// The edits that remove `rows`. `coming` are the rows that the same change will add, whose sections must stay.
pub fn rows(document: &Document, rows: &[RowIndex], coming: &[Record]) -> Vec<Edit> {
    let text = document.text();
    if rows.is_empty() {
        return Vec::new();
    }
    let mut gone = ByRow::from(vec![false; document.rows.len()]);
    for &row in rows {
        gone[row] = true;
    }
    let mut is_section_removed = emptied_sections(document, &gone);
    let needed: HashSet<&Id> = coming.iter().filter_map(|record| record.parent.as_ref()).collect();
    for (section, is_removed) in document.sections.iter().zip(&mut is_section_removed) {
        *is_removed &= !section.has_prose
            && !section.has_aside
            && section.parent().is_some_and(|parent| !needed.contains(parent));
    }
    let with_gap = |line: Line| Edit::delete(line.extent_with_gap(text));
    let mut edits = Vec::new();
    for (section, &is_removed) in document.sections.iter().zip(&is_section_removed) {
        if is_removed && let Some(heading) = section.heading {
            edits.push(with_gap(heading.line));
            edits.extend(heading.underline.map(with_gap));
        }
    }
    for table in &document.tables {
        let lines = table.rows.iter().filter(|&&row| gone[row]).map(|&row| document.rows[row].line());
        if is_section_removed[table.section] {
            edits.extend(table.header_lines().map(|cells| cells.line).chain(lines).map(with_gap));
            continue;
        }
        if !table.is_stray && is_left_empty(table, &gone) {
            // A table with neither rows nor a header would vanish.
            if let Some(header) = give_header(document, table) {
                edits.push(header);
            }
            edits.extend(lines.map(|line| {
                if table.header.is_some() { row_line(text, line) } else { Edit::delete(line.extent()) }
            }));
        } else {
            edits.extend(lines.map(|line| row_line(text, line)));
        }
    }
    edits
}

/// The edit that deletes a row's `line`. If a blank line follows it, the blank lines above it go too.
fn row_line(text: &str, line: Line) -> Edit {
    Edit::delete(if line.touches_next(text) { line.extent() } else { line.extent_with_gap(text) })
}

fn is_left_empty(table: &Table, gone: &ByRow<bool>) -> bool {
    table.fillers.is_empty() && table.rows.iter().all(|&row| gone[row])
}

/// For each section, whether removing the `gone` rows empties it: none of its table lines remain, and it has lost its
/// rows or its parent.
fn emptied_sections(document: &Document, gone: &ByRow<bool>) -> Vec<bool> {
    let gone_rows = || document.rows.iter().zip(gone).filter(|(_, gone)| **gone).map(|(row, _)| row);
    let mut emptied = vec![false; document.sections.len()];
    for row in gone_rows() {
        emptied[document.tables[row.table].section] = true;
    }
    let mut keeps_lines = vec![false; document.sections.len()];
    for table in &document.tables {
        keeps_lines[table.section] |= !is_left_empty(table, gone);
    }
    // Only a section that never had a row is asked about its parent, and few files have one.
    let ids = LazyCell::new(|| gone_rows().map(|row| &row.id).collect::<HashSet<&Id>>());
    for ((section, emptied), keeps_lines) in document.sections.iter().zip(&mut emptied).zip(keeps_lines) {
        *emptied = !keeps_lines && (*emptied || section.parent().is_some_and(|parent| ids.contains(parent)));
    }
    emptied
}
