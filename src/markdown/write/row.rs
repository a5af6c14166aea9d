//! Writes single lines of a table, and replaces cells within a line.
//!
//! A cell whose value is unchanged is never touched, and a new one follows the padding and alignment of its table.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::table::{Cells, Row, Table};
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::{self, escape_pipes};
use crate::markdown::syntax::comment;
use crate::markdown::syntax::escape::escape;
use crate::markdown::syntax::width::width;

/// Which ends of a column's dashes have a colon.
#[derive(Debug, Clone, Copy, Default)]
pub struct Alignment {
    left: bool,
    right: bool,
}

/// How the cells of a table are laid out.
#[derive(Debug, Default)]
pub struct TableLayout {
    /// The width of each column without its two spaces. It is empty for a compact table.
    pub widths: Vec<usize>,
    pub alignments: Vec<Alignment>,
}

impl TableLayout {
    /// The layout of `table`. It counts as padded if its first row lines up with its header.
    pub fn of(document: &Document, table: &Table) -> Self {
        let text = document.text();
        let Some(header) = &table.header else { return Self::default() };
        let widths = |cells: &Cells| cells.slots.iter().map(|slot| width(slot.of(text))).collect::<Vec<_>>();
        let first = table.rows.first().map(|&row| &document.rows[row].cells).or(table.fillers.first());
        let padded =
            Some(widths(&header.names)).filter(|names| first.is_some_and(|first| widths(first) == *names));
        let rules =
            header.delimiter.iter().flat_map(|delimiter| &delimiter.slots).map(|slot| slot.content(text));
        Self {
            widths: padded.unwrap_or_default().into_iter().map(|width| width.saturating_sub(2)).collect(),
            alignments: rules
                .map(|rule| Alignment { left: rule.starts_with(':'), right: rule.ends_with(':') })
                .collect(),
        }
    }

    pub fn is_padded(&self) -> bool {
        !self.widths.is_empty()
    }

    fn alignment(&self, at: usize) -> Alignment {
        self.alignments.get(at).copied().unwrap_or_default()
    }

    /// `cell` with the spaces that it needs in the column `at`.
    pub fn slot(&self, at: usize, cell: &str) -> String {
        let spare = self.widths.get(at).map_or(0, |wanted| wanted.saturating_sub(width(cell)));
        let before = match self.alignment(at) {
            Alignment { left: true, right: true } => spare / 2,
            Alignment { left: false, right: true } => spare,
            Alignment { right: false, .. } => 0,
        };
        let after = if cell.is_empty() && !self.is_padded() { 0 } else { spare - before + 1 };
        [&" ".repeat(before + 1), cell, &" ".repeat(after)].concat()
    }

    /// The dashes below `name`, the header of the column `at`.
    pub fn rule(&self, at: usize, name: &str) -> String {
        let Alignment { left, right } = self.alignment(at);
        let end = |is_marked| if is_marked { ":" } else { "-" };
        match self.widths.get(at) {
            Some(width) => {
                format!(" {}{}{} ", end(left), "-".repeat(width.saturating_sub(2).max(1)), end(right))
            }
            None => format!("{}{}{}", end(left), "-".repeat(width(name).max(1)), end(right)),
        }
    }

    /// A whole line with these `cells`.
    pub fn line(&self, cells: &[impl AsRef<str>]) -> String {
        joined(cells.iter().enumerate().map(|(at, cell)| self.slot(at, cell.as_ref())))
    }

    /// The line of names and the delimiter under it.
    pub fn header(&self, names: &[impl AsRef<str>]) -> [String; 2] {
        [self.line(names), joined(names.iter().enumerate().map(|(at, name)| self.rule(at, name.as_ref())))]
    }
}

fn joined(slots: impl Iterator<Item = String>) -> String {
    slots.fold(String::from("|"), |line, slot| line + &slot + "|")
}

/// The Markdown of the header cell for each of `columns`.
pub fn names(columns: &[Column]) -> Vec<String> {
    let name = |column: &Column| match column {
        Column::Extra(name) => escape(name),
        known => known.name().to_owned(),
    };
    columns.iter().map(name).collect()
}

/// The columns of a new table for `records`: the convention's five, and any other that one of them fills.
pub fn columns_for(records: &[&Record]) -> Vec<Column> {
    let filled =
        records.iter().flat_map(|record| record.cells.keys()).filter(|column| **column != Column::Comment);
    let columns: BTreeSet<Column> = Column::FIVE.into_iter().chain(filled.cloned()).collect();
    columns.into_iter().collect()
}

/// A record's Markdown for each of `columns`.
pub fn cells_of<'a>(record: &'a Record, columns: &[Column]) -> Vec<Cow<'a, str>> {
    let cell = |column: &Column| match (column, &record.parent) {
        (Column::Parent, Some(parent)) => Cow::Owned(escape(parent.as_str())),
        _ => cell_with(record, column, record.get(&Column::Comment)),
    };
    columns.iter().map(cell).collect()
}

/// A record's Markdown for one column, with `comments` after it if it is the result.
fn cell_with<'a>(record: &'a Record, column: &Column, comments: &str) -> Cow<'a, str> {
    if *column == Column::Result && !comments.is_empty() {
        Cow::Owned(comment::spaced([record.get(column), comments]))
    } else {
        Cow::Borrowed(record.get(column))
    }
}

/// Adds `slots` after a line's last cell.
pub fn append(text: &str, cells: &Cells, slots: impl IntoIterator<Item = String>) -> Edit {
    let content = cells::extent(text, cells.line);
    let is_closed = cells::pipes(content.of(text)).last() == Some(content.of(text).len().saturating_sub(1));
    let opening = if is_closed { String::new() } else { " |".to_owned() };
    Edit::insert(content.end(), slots.into_iter().fold(opening, |tail, slot| tail + &slot + "|"))
}

/// Escapes the bare pipes inside a line's cells.
pub fn escape_surplus_pipes(text: &str, cells: &Cells) -> Vec<Edit> {
    if !cells.has_surplus {
        return Vec::new();
    }
    cells
        .slots
        .iter()
        .flat_map(|slot| cells::pipes(slot.of(text)).map(|at| Edit::insert(slot.start() + at, "\\")))
        .collect()
}

/// The edits that make each of `rows` hold its record. Their tables must already have every column needed.
pub fn replace_all(document: &Document, rows: &[(RowIndex, Record)]) -> Vec<Edit> {
    let mut shapes = HashMap::new();
    let mut edits = Vec::new();
    for (at, record) in rows {
        let row = &document.rows[*at];
        let shape =
            shapes.entry(row.table).or_insert_with(|| TableLayout::of(document, &document.tables[row.table]));
        edits.extend(replace(document, row, record, shape));
    }
    edits
}

/// The edits that make `row` hold `record`, one for each cell that differs.
fn replace(document: &Document, row: &Row, record: &Record, shape: &TableLayout) -> Vec<Edit> {
    let text = document.text();
    let columns = document.tables[row.table].columns.list();
    let mut edits = Vec::new();
    // Comments after the last pipe stay there, as long as the record still ends with them.
    let aside = cells::aside(text, row.line());
    let all_comments = record.get(&Column::Comment);
    let comments = all_comments.strip_suffix(aside.of(text)).map(str::trim_end);
    if comments.is_none() {
        edits.push(Edit::delete(Span::new(cells::extent(text, row.line()).end(), aside.end())));
    }
    let cell = |column: &Column| cell_with(record, column, comments.unwrap_or(all_comments));
    for (at, (column, &slot)) in columns.iter().zip(&row.cells.slots).enumerate() {
        let old = slot.trimmed(text);
        let new = cell(column);
        if *column == Column::Parent || escape_pipes(old.of(text)) == new {
            continue;
        }
        let has_pipes = text[..slot.start()].ends_with('|') && text[slot.end()..].starts_with('|');
        // A backslash directly before the next pipe would escape it.
        let needs_space = new.ends_with('\\');
        if old.is_empty() || (has_pipes && (shape.is_padded() || new.is_empty() || needs_space)) {
            edits.push(Edit::replace(slot, shape.slot(at, &new)));
        } else {
            edits.push(Edit::replace(old, if needs_space { format!("{new} ") } else { new.into_owned() }));
        }
    }
    let missing = columns.iter().enumerate().skip(row.cells.slots.len());
    if missing.clone().any(|(_, column)| !cell(column).is_empty()) {
        edits.push(append(text, &row.cells, missing.map(|(at, column)| shape.slot(at, &cell(column)))));
    }
    edits
}

/// Adds `comments` to a table's header, inside its last cell, where GitHub hides them and still shows the table.
pub fn comment_on_header(document: &Document, table: &Table, comments: &str) -> Option<Edit> {
    let last = table.header.as_ref()?.names.slots.last()?;
    Some(Edit::insert(last.trimmed(document.text()).end(), format!(" {comments}")))
}
