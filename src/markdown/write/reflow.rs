//! Rewrites whole tables for `fmt` and `lint --fix`, in the flat form that GitHub renders correctly.
//!
//! Only the layout changes: indentation, headers, padding and blank lines. The result is checked to have the same
//! rows.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::row::{TableLayout, names};
use super::verify::ExpectedRows;
use super::{Changes, apply};
use crate::base::error::Result;
use crate::base::limits;
use crate::markdown::edit::append;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::table::{Cells, Table};
use crate::markdown::read::timestamp::{Time, Timestamp};
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::{self, escape_pipes};
use crate::markdown::syntax::escape::escape_lone_emphasis;
use crate::markdown::syntax::line::{Line, lines, start_of_text};
use crate::markdown::syntax::width::width;
use crate::markdown::syntax::{comment, key};

/// How the cells of a table are spaced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Compact,
    /// As prettier pads.
    Padded,
}

/// The options for rewriting tables.
#[derive(Debug, Clone, Copy, Default)]
pub struct Reflow {
    /// `None` keeps each table as it was.
    pub style: Option<Style>,
    /// What a time alone takes its date from; `None` adds no dates.
    pub dates_from: Option<Timestamp>,
}

/// Moves stray rows into the tables of their parents.
pub fn gather(document: &Document, strays: Vec<RowIndex>) -> Result<Document> {
    let add = strays.iter().map(|&row| document.record(&document.rows[row])).collect();
    apply(document, Changes { remove: strays, add, ..Changes::default() })
}

/// Whether a header still has the indented form's name for its id column.
pub fn is_grandchild_id(name: &str) -> bool {
    key(name) == "grandchildid"
}

/// What happens to a line of a table or a heading that is being rewritten.
enum LineRole<'a> {
    /// The whole table is written in place of its first line.
    Start(&'a Table),
    /// A later line of a table. It is dropped, since the table has been written whole.
    Absorbed,
    /// A line of a `Children` heading, which is unindented. An underlined heading has two.
    Heading { is_first: bool, is_last: bool },
}

impl Reflow {
    /// Rewrites the tables with the indexes `tables`. Each ends up in one piece where it began, unindented and under
    /// a header.
    pub fn tables(self, document: &Document, tables: impl Iterator<Item = usize>) -> Result<Document> {
        let text = document.text();
        let roles = roles(document, tables);
        let mut out = BlockWriter {
            text: text[..start_of_text(text)].to_owned(),
            ending: document.ending(),
            after_blank: true,
            owes_blank: false,
        };
        let mut blanks = String::new();
        for line in lines(text) {
            let Some((visible, role)) = roles.get(&line.number) else {
                if line.is_blank(text) {
                    blanks += line.extent().of(text);
                } else {
                    out.blanks(&mut blanks);
                    out.line(line.span.of(text), line.ending(text));
                }
                continue;
            };
            if !visible.whole {
                out.blanks(&mut blanks);
                out.line(Span::new(line.start(), visible.start()).of(text), out.ending);
            }
            blanks.clear();
            out.owes_blank |= !matches!(role, LineRole::Heading { is_first: false, .. });
            let ending = document.ending_at(line);
            match role {
                LineRole::Start(table) => {
                    for line in self.table(document, table)? {
                        out.line(&line, ending);
                    }
                }
                LineRole::Heading { .. } => out.line(visible.trimmed(text), ending),
                LineRole::Absorbed => {}
            }
            out.owes_blank = !matches!(role, LineRole::Heading { is_last: false, .. });
        }
        out.blanks(&mut blanks);
        ExpectedRows::same_as(document).check(Document::parse(out.text)?)
    }

    /// The new lines of `table`.
    fn table(self, document: &Document, table: &Table) -> Result<Vec<String>> {
        let text = document.text();
        let owner = table.owner.map_or(table, |owner| &document.tables[owner]);
        let mut shape = TableLayout::of(document, owner);
        let is_padded = self.style.map_or(looks_padded(document, owner), |style| style == Style::Padded);
        let columns = table.columns.list();
        let cells_of = |cells: &Cells| -> Vec<Cow<'_, str>> {
            (0..columns.len())
                .map(|at| self.cell(cells.get(text, Some(at)), &columns[at], is_padded))
                .collect()
        };
        let mut header = owner.header.as_ref().map_or_else(
            || names(columns).into_iter().map(Cow::Owned).collect(),
            |header| cells_of(&header.names),
        );
        if let Some(id) = table.position(&Column::Id).filter(|&id| is_grandchild_id(&header[id])) {
            header[id] = Cow::Borrowed(Column::Id.name());
        }
        // GitHub takes a comment after the last pipe for one cell too many, so it moves into a cell.
        for cells in table.header_lines() {
            append_aside(text, cells, &mut header[columns.len() - 1]);
        }
        let mut body: Vec<&Cells> = document.body(table).collect();
        body.sort_by_key(|cells| cells.line.number);
        let mut asides = Vec::new();
        let with_comments = |cells: &Cells| {
            let mut row = cells_of(cells);
            match table.position(&Column::Result) {
                Some(result) => append_aside(text, cells, &mut row[result]),
                None => asides.push(cells::aside(text, cells.line).of(text)),
            }
            row
        };
        let body: Vec<Vec<Cow<'_, str>>> = body.into_iter().map(with_comments).collect();
        let widest =
            |at: usize| body.iter().chain([&header]).map(|cells| width(&cells[at])).fold(3, usize::max);
        shape.widths = if is_padded { (0..columns.len()).map(widest).collect() } else { Vec::new() };
        // One long cell pads every row to its length.
        if shape.widths.iter().sum::<usize>().saturating_mul(body.len()) > limits::FILE_BYTES {
            return Err(limits::file_too_large().hint("padding would make it so; use --compact"));
        }
        let mut lines = Vec::from(shape.header(&header));
        for (at, cells) in body.iter().enumerate() {
            lines.push(comment::spaced([&shape.line(cells), asides.get(at).copied().unwrap_or_default()]));
        }
        Ok(lines)
    }

    /// The new Markdown for a cell in `column`. In a padded table it is escaped as prettier would.
    fn cell<'a>(self, markdown: &'a str, column: &Column, is_padded: bool) -> Cow<'a, str> {
        if *column == Column::Spawned
            && let Some(dated) = Time::with_date(markdown, self.dates_from)
        {
            return Cow::Owned(dated);
        }
        let cell = escape_pipes(markdown);
        if is_padded && !cell.contains("<!--") {
            escape_lone_emphasis(&cell).map_or(cell, Cow::Owned)
        } else {
            cell
        }
    }
}

/// Adds the comments after a line's last pipe to `cell`.
fn append_aside(text: &str, line: &Cells, cell: &mut Cow<'_, str>) {
    let aside = cells::aside(text, line.line);
    if !aside.is_empty() {
        *cell = Cow::Owned(comment::spaced([&**cell, aside.of(text)]));
    }
}

/// Whether a table is kept padded. Its first row may have outgrown the padding, be missing, or line up by chance,
/// so the header and its delimiter have a say too.
pub fn looks_padded(document: &Document, table: &Table) -> bool {
    let text = document.text();
    let Some(header) = &table.header else { return false };
    let widths = |cells: &Cells| cells.slots.iter().map(|slot| width(slot.of(text))).collect::<Vec<_>>();
    let has_padding =
        |cells: &Cells| cells.slots.iter().any(|slot| width(slot.of(text)) > width(slot.content(text)) + 2);
    let delimiter = header.delimiter.as_ref().filter(|delimiter| widths(delimiter) == widths(&header.names));
    let is_spaced = |delimiter: &Cells| delimiter.slots.iter().all(|slot| slot.of(text).starts_with(' '));
    delimiter.is_some_and(|delimiter| is_spaced(delimiter) || has_padding(&header.names))
        || (TableLayout::of(document, table).is_padded()
            && document.body(table).take(1).chain([&header.names]).any(has_padding))
}

/// What becomes of each line that changes, by its number.
fn roles(document: &Document, tables: impl Iterator<Item = usize>) -> HashMap<usize, (Line, LineRole<'_>)> {
    let mut roles = HashMap::new();
    let mut sections = HashSet::new();
    for table in tables.map(|table| &document.tables[table]) {
        roles.extend(document.lines_of(table).map(|line| (line.number, (line, LineRole::Absorbed))));
        roles.insert(table.first.number, (table.first, LineRole::Start(table)));
        sections.insert(table.section);
    }
    for (at, section) in document.sections.iter().enumerate().filter(|(_, section)| section.is_for_children())
    {
        if let Some(heading) = section
            .heading
            .filter(|heading| sections.contains(&at) || heading.line.indent(document.text()) > 0)
        {
            roles.insert(
                heading.line.number,
                (heading.line, LineRole::Heading { is_first: true, is_last: heading.underline.is_none() }),
            );
            if let Some(line) = heading.underline {
                roles.insert(line.number, (line, LineRole::Heading { is_first: false, is_last: true }));
            }
        }
    }
    roles
}

/// Collects the new text, and makes sure that blocks are separated by a blank line.
struct BlockWriter<'a> {
    text: String,
    ending: &'a str,
    /// Whether the text is empty or ends in a blank line.
    after_blank: bool,
    /// Whether the next line must have a blank line before it.
    owes_blank: bool,
}

impl BlockWriter<'_> {
    fn line(&mut self, content: &str, ending: &str) {
        if self.owes_blank && !self.after_blank {
            append(&mut self.text, self.ending);
        }
        self.text.extend([content, ending]);
        self.after_blank = false;
        self.owes_blank = false;
    }

    /// Writes the blank lines in `blanks`, and empties it.
    fn blanks(&mut self, blanks: &mut String) {
        self.after_blank |= !blanks.is_empty();
        append(&mut self.text, blanks.drain(..).as_str());
    }
}
