//! Family tables and their rows, as ranges of the text.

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
    /// Each with its padding. There may be fewer than columns; any surplus is part of the last.
    pub slots: Vec<Span>,
    /// Whether a bare pipe stands inside a slot.
    pub has_surplus: bool,
}

impl Cells {
    /// The cells at every pipe, as a header has them.
    pub fn of(text: &str, line: Line) -> Self {
        Self { line, slots: cells::split(text, line), has_surplus: false }
    }

    /// Fits `split`, the line's cells at every pipe, to `width`. Also gives the cells before the surplus was joined.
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

#[derive(Debug)]
pub struct Header {
    pub names: Cells,
    pub delimiter: Option<Cells>,
}

/// A header and its rows, the rows of a headerless section, or a run of stray rows.
#[derive(Debug)]
pub struct Table {
    pub section: usize,
    pub columns: Arc<Columns>,
    pub header: Option<Header>,
    /// The table whose header gives the columns: this one, an earlier one, or none for the convention's five.
    pub owner: Option<usize>,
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
