//! What is at the editor's cursor: a row, a cell or an id. It must work in a line that is only half typed.

use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::section::children_of;
use crate::markdown::read::table::Table;
use crate::markdown::source::Span;
use crate::markdown::syntax::heading::Heading;
use crate::markdown::syntax::line::{Line, lines};
use crate::markdown::syntax::{cells, strip_word};

pub struct CursorPosition<'a> {
    document: &'a Document,
    pub offset: usize,
    pub line: Line,
}

impl<'a> CursorPosition<'a> {
    /// `offset` is in the document's text, and at the boundary of a character.
    pub fn at(document: &'a Document, offset: usize) -> Self {
        let text = document.text();
        let last = lines(text).take_while(|line| line.start() <= offset).last();
        // After the text's last line ending there is a line that is still empty.
        let empty = Line {
            span: Span::at(offset),
            next: offset,
            number: last.map_or(1, |last| last.number + 1),
            whole: true,
        };
        Self { document, offset, line: last.filter(|last| offset <= last.end()).unwrap_or(empty) }
    }

    /// The row on the cursor's line, if that line is one.
    pub fn row(&self) -> Option<RowIndex> {
        self.document.rows.binary_search_by_key(&self.line.number, |row| row.line().number).ok()
    }

    /// The table whose body has this line.
    pub fn table(&self) -> Option<&'a Table> {
        let has_line =
            |table: &&Table| self.document.body(table).any(|cells| cells.line.number == self.line.number);
        self.document.tables.iter().find(has_line)
    }

    /// The table that has the line directly above this one.
    pub fn table_above(&self) -> Option<&'a Table> {
        let has_line =
            |table: &&Table| self.document.lines_of(table).any(|line| line.number + 1 == self.line.number);
        self.document.tables.iter().find(has_line)
    }

    /// The column of the cell, and the value in it: the whole cell or, in a list of ids, the one between commas.
    pub fn value(&self) -> Option<(&'a Column, Span)> {
        let text = self.document.text();
        let table = self.table()?;
        let cells = self.document.body(table).find(|cells| cells.line.number == self.line.number)?;
        let content = cells::extent(text, cells.line);
        // A line that ends in a pipe has one more cell, which is yet to be typed.
        let unfinished = Span::new(content.end(), self.line.end());
        let mut slots = cells.slots.iter().copied().chain([unfinished]).enumerate();
        let (mut position, mut slot) =
            slots.find(|(_, slot)| slot.start() <= self.offset && self.offset <= slot.end())?;
        if slot == unfinished && !content.of(text).ends_with('|') {
            position = position.checked_sub(1)?;
            slot = Span::new(cells.slots[position].start(), self.line.end());
        }
        let column = table.columns.list().get(position)?;
        if *column == Column::After {
            slot = self.around(slot, |c| c == ',');
        }
        Some((column, self.trimmed(slot)))
    }

    /// The span of the id in a `Children of ID` heading, if the cursor is on it. The id may be empty so far.
    pub fn heading_id(&self) -> Option<Span> {
        let text = self.document.text();
        let words = Heading::hashed(text, self.line)?.words;
        let rest = strip_word(&text[words.start()..self.line.end()], "children of ")?;
        let start = self.line.end() - rest.len();
        let remark = children_of(words.of(text)).map_or("", |(_, remark)| remark);
        let id = Span::new(start, words.end()).of(text).rsplit_once(remark).map_or("", |(id, _)| id);
        let id = if remark.is_empty() { id } else { id.trim_end_matches([':', '：', ' ']) };
        let span = Span::new(start, if remark.is_empty() { self.line.end() } else { start + id.len() });
        (span.start() <= self.offset && self.offset <= span.end()).then(|| self.trimmed(span))
    }

    /// The id that the cursor may be on: in a heading, in a cell of ids, or as a word of any other text.
    pub fn id(&self) -> Option<(Id, Span)> {
        let span = match (self.heading_id(), self.value()) {
            (Some(span), _) | (_, Some((Column::Id | Column::Parent | Column::After, span))) => span,
            _ => self.word(),
        };
        Some((Id::from_cell(span.content(self.document.text()))?, span))
    }

    /// The word around the cursor, without the punctuation that ends a sentence.
    fn word(&self) -> Span {
        let word = self.around(self.line.span, |c| c.is_whitespace() || "|,;()[]`*，（）".contains(c));
        let without_stop = word.of(self.document.text()).trim_end_matches(['.', ':', '!', '?', '。', '：']);
        Span::new(word.start(), word.start() + without_stop.len())
    }

    /// The part of `span` around the cursor that has no boundary in it.
    fn around(&self, span: Span, is_boundary: impl Fn(char) -> bool + Copy) -> Span {
        let text = self.document.text();
        let before = text[span.start()..self.offset].rsplit(is_boundary).next().unwrap_or_default();
        let after = text[self.offset..span.end()].split(is_boundary).next().unwrap_or_default();
        Span::new(self.offset - before.len(), self.offset + after.len())
    }

    /// `span` less its padding, but still reaching to the cursor.
    fn trimmed(&self, span: Span) -> Span {
        let words = span.trimmed(self.document.text());
        if words.is_empty() {
            return Span::at(self.offset);
        }
        Span::new(words.start().min(self.offset), words.end().max(self.offset))
    }
}
