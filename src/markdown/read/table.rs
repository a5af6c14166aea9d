//! Family tables and their rows, as byte ranges of the text.
//!
//! A line with more cells than its table has columns loses nothing: the surplus becomes part of its last cell.

use std::sync::Arc;

use super::column::{Column, Columns};
use super::id::Id;
use super::index::RowIndex;
use super::status::State;
use crate::markdown::source::Span;
use crate::markdown::syntax::cells;
use crate::markdown::syntax::line::Line;

/// The cells of a line, fitted to a table's width.
#[derive(Debug, Clone)]
pub struct Cells {
    pub line: Line,
    /// The range of each cell, with its padding. A short line has fewer slots than the table has columns.
    pub slots: Vec<Span>,
    /// Whether a bare pipe stands inside a slot.
    pub has_surplus: bool,
}

impl Cells {
    /// The cells at every pipe, as a header has them.
    pub fn of(text: &str, line: Line) -> Self {
        Self { line, slots: cells::split(text, line), has_surplus: false }
    }

    /// Fits `split`, the cells of `line` at every pipe, into `width` columns.
    ///
    /// If there are too many, pipes in code spans are taken as text, and what is still left over joins the last cell.
    /// The second value is then the cells before that join, and is otherwise empty.
    pub fn fit(text: &str, line: Line, split: Vec<Span>, width: usize) -> (Self, Vec<Span>) {
        if split.len() <= width {
            return (Self { line, slots: split, has_surplus: false }, Vec::new());
        }
        let loose = cells::split_around_code(text, line, width).unwrap_or(split);
        let mut slots = loose[..width].to_vec();
        // Empty cells at the end say nothing, so they do not become text.
        let end = loose[width..].iter().rfind(|cell| !cell.content(text).is_empty());
        if let (Some(last), Some(end)) = (slots.last_mut(), end) {
            *last = Span::new(last.start(), end.end());
        }
        (Self { line, slots, has_surplus: true }, loose)
    }

    /// The Markdown of the cell at `position`, empty if the line has none.
    #[inline]
    pub fn get<'a>(&self, text: &'a str, position: Option<usize>) -> &'a str {
        position.and_then(|at| self.slots.get(at)).map_or("", |slot| slot.content(text))
    }
}

/// The line of column names, and the line of dashes below it.
#[derive(Debug)]
pub struct Header {
    pub names: Cells,
    pub delimiter: Option<Cells>,
}

/// A header and its rows, the rows of a headerless section, or a run of stray rows.
#[derive(Debug)]
pub struct Table {
    /// The index of its section in the document.
    pub section: usize,
    pub columns: Arc<Columns>,
    pub header: Option<Header>,
    /// The index of the table whose header gives its columns. That is this table, or an earlier one if it has no
    /// header. `None` means the five default columns.
    pub owner: Option<usize>,
    /// Whether these are rows that stand outside any table, such as one appended below a paragraph.
    pub is_stray: bool,
    pub rows: Vec<RowIndex>,
    /// Placeholders, and lines that have the place of a row and no id.
    pub fillers: Vec<Cells>,
    pub first: Line,
    pub last: Line,
}

impl Table {
    #[inline]
    pub fn position(&self, column: &Column) -> Option<usize> {
        self.columns.position(column)
    }

    pub fn header_lines(&self) -> impl Iterator<Item = &Cells> {
        self.header.iter().flat_map(|header| std::iter::once(&header.names).chain(&header.delimiter))
    }
}

/// One child's line in a table.
#[derive(Debug)]
pub struct Row {
    pub cells: Cells,
    pub table: usize,
    pub id: Id,
    pub parent: Option<Id>,
    /// What the status cell alone says.
    pub by_status: State,
    /// Whether its cells may have shifted or hold another row, so that none can be trusted.
    pub is_garbled: bool,
}

impl Row {
    pub fn line(&self) -> Line {
        self.cells.line
    }
}
