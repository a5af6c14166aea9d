//! Takes rows out, and with them the sections that they leave empty.

use std::collections::HashSet;

use super::widen::give_header;
use crate::edit::Edit;
use crate::sheet::Sheet;
use crate::sheet::id::Id;
use crate::sheet::record::Record;
use crate::syntax::line::Line;

/// `coming` are rows that the same change will add, whose sections are therefore not left empty.
pub fn rows(sheet: &Sheet, rows: &[usize], coming: &[Record]) -> Vec<Edit> {
    let text = sheet.text();
    let gone: HashSet<usize> = rows.iter().copied().collect();
    if gone.is_empty() {
        return Vec::new();
    }
    let mut goes = emptied_sections(sheet, &gone);
    let needed: HashSet<&Id> = coming.iter().filter_map(|record| record.parent.as_ref()).collect();
    for (section, goes) in sheet.sections.iter().zip(&mut goes) {
        *goes &= !section.has_prose
            && !section.has_aside
            && section.parent().is_some_and(|parent| !needed.contains(parent));
    }
    let with_gap = |line: Line| Edit::delete(line.extent_with_gap(text));
    let mut edits = Vec::new();
    for heading in
        sheet.sections.iter().zip(&goes).filter(|(_, goes)| **goes).filter_map(|(section, _)| section.heading)
    {
        edits.extend([Some(heading.line), heading.underline].into_iter().flatten().map(with_gap));
    }
    for table in &sheet.tables {
        let lines = table.rows.iter().filter(|row| gone.contains(row)).map(|&row| sheet.rows[row].line());
        if goes[table.section] {
            edits.extend(table.header_lines().map(|cells| cells.line).chain(lines).map(with_gap));
            continue;
        }
        if !table.is_stray && table.fillers.is_empty() && table.rows.iter().all(|row| gone.contains(row)) {
            edits.extend(
                give_header(sheet, table).map(|header| Edit::insert(table.first.start(), header.text)),
            );
            edits.extend(lines.map(|line| {
                if table.header.is_some() { row_line(text, line) } else { Edit::delete(line.extent()) }
            }));
        } else {
            edits.extend(lines.map(|line| row_line(text, line)));
        }
    }
    edits
}

/// Deletes a row. Where rows stand apart, its blank line goes with it.
fn row_line(text: &str, line: Line) -> Edit {
    Edit::delete(if line.touches_next(text) { line.extent() } else { line.extent_with_gap(text) })
}

/// For each section, whether it has no line of a table left and has lost either its rows or its parent.
fn emptied_sections(sheet: &Sheet, gone: &HashSet<usize>) -> Vec<bool> {
    let ids: HashSet<&Id> = gone.iter().map(|&row| &sheet.rows[row].id).collect();
    let mut emptied: Vec<bool> = sheet
        .sections
        .iter()
        .map(|section| section.parent().is_some_and(|parent| ids.contains(parent)))
        .collect();
    for &row in gone {
        emptied[sheet.tables[sheet.rows[row].table].section] = true;
    }
    for table in &sheet.tables {
        emptied[table.section] &= table.fillers.is_empty() && table.rows.iter().all(|row| gone.contains(row));
    }
    emptied
}
