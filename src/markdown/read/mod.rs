//! Parses one Markdown file, a family's or an archive's, into a `Document`.
//!
//! A document holds the original text and byte ranges into it. Parsing fails only past a size limit. Whatever is not
//! understood stays in the text, and becomes a `Doubt` if it could hide an open child.

pub mod column;
pub mod dismissal;
pub mod doubt;
pub mod fields;
pub mod id;
pub mod index;
pub mod item;
pub mod marker;
pub mod outcome_list;
pub mod record;
mod scan;
pub mod section;
pub mod signs;
pub mod status;
pub mod status_cell;
pub mod summary;
pub mod table;
pub mod terms;
pub mod timestamp;
mod vocabulary;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use self::column::Column;
use self::dismissal::Dismissal;
use self::doubt::{Doubt, DoubtCause};
use self::fields::{FieldLabel, Fields, FileSettings};
use self::id::Id;
use self::index::{ByRow, RowIndex};
use self::marker::Standing;
use self::record::Record;
use self::section::{FileKind, FileTitle, Section, Topic};
use self::summary::{FoldSummary, FoldedTotals};
use self::table::{Cells, Row, Table};
use self::timestamp::{Time, Timestamp};
use crate::base::error::{Error, ErrorKind, Result};
use crate::markdown::edit::{Edit, splice};
use crate::markdown::source::Span;
use crate::markdown::syntax::cells::{self, escape_pipes};
use crate::markdown::syntax::escape::{unescape, unwrapped};
use crate::markdown::syntax::line::{BOM, Line};
use crate::markdown::syntax::{comment, key, size};

/// Why no family table was found in a file. It decides whether the file may be written, and whether lint reports it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoTableReason {
    /// A family stands inside a code fence.
    Fenced,
    /// A table lacks only one column to be a family's.
    LacksColumn,
    /// A heading, a line that may be a child, or a family in a comment or a quote.
    OtherSigns,
    /// Nothing in the file suggests a family.
    NoSigns,
}

/// A list in which at least one item reads as an open child. `lint --fix` can turn its items into rows.
#[derive(Debug)]
pub struct DoubtfulList {
    pub section: usize,
    /// Its items, and the indented lines that continue them.
    pub items: Vec<Line>,
}

/// A line outside the tables that names something which may be a child's id.
///
/// Whether that is a doubt depends on which ids have rows, folded ones included, so `family::mentions` decides it.
#[derive(Debug)]
pub struct Mention {
    pub line: Line,
    pub id: Id,
    /// Whether its position, or a [`Mention::MARK`], shows that the word is an id. If not, it counts only if it
    /// resembles the family's ids.
    pub is_certainly_an_id: bool,
    /// Whether the line calls it open, which is a doubt even if it has a row.
    pub is_called_open: bool,
}

impl Mention {
    /// At the end of a line, this says that the line names an id.
    pub const MARK: &str = "<!-- famfile: needs a row -->";
}

/// A parsed file: its text, and where its title, fields, sections, tables and rows are.
#[derive(Debug, Default)]
pub struct Document {
    text: Arc<String>,
    /// The end of any front matter.
    pub body_start: usize,
    pub title: Option<FileTitle>,
    pub fields: Fields,
    pub settings: FileSettings,
    pub sections: Vec<Section>,
    pub tables: Vec<Table>,
    /// In file order.
    pub rows: ByRow<Row>,
    pub summary: Option<FoldSummary>,
    /// In an archive: the totals of an earlier one that went missing.
    pub carried: FoldedTotals,
    /// The doubts about single lines. Those about ids and parents are raised later, when the tree is built.
    pub doubts: Vec<Doubt>,
    pub lists: Vec<DoubtfulList>,
    pub mentions: Vec<Mention>,
    /// Set if there is no family table.
    no_table_reason: Option<NoTableReason>,
}

impl Document {
    pub fn parse(text: impl Into<Arc<String>>) -> Result<Self> {
        let text = text.into();
        size::check(&text)?;
        scan::scan(&text)
    }

    /// Applies `edits` to the text, and parses the result.
    pub fn edited(&self, edits: Vec<Edit>) -> Result<Self> {
        Self::parse(splice(&self.text, edits))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn shared_text(&self) -> Arc<String> {
        Arc::clone(&self.text)
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim_start_matches(BOM).trim_start().is_empty()
    }

    pub fn kind(&self) -> FileKind {
        self.title.map_or(FileKind::Family, |title| title.kind)
    }

    /// Whether the file has text but no family title, `Parent (you)` field or family table in view. Such a file is never written.
    pub fn is_foreign(&self) -> bool {
        self.title.is_none()
            && self.fields.get(FieldLabel::Parent).is_none()
            && self.no_table_reason.is_some()
            && !self.is_blank()
    }

    /// Whether lint should skip this file, which is called `file_name`. A file called `subagents.md` is skipped only
    /// if it shows no sign of a family.
    pub fn is_someone_elses(&self, file_name: &str) -> bool {
        let is_named_family = file_name.eq_ignore_ascii_case("subagents.md") || file_name == "-";
        self.is_foreign() && !(is_named_family && self.no_table_reason != Some(NoTableReason::NoSigns))
    }

    pub fn has_doubt(&self, cause: DoubtCause) -> bool {
        self.doubts.iter().any(|doubt| doubt.cause == cause)
    }

    /// Returns an error if the file is not a family file, or if its structure is in doubt, as with conflict markers.
    pub fn check_writable(&self) -> Result<()> {
        let has_a_cause =
            matches!(self.no_table_reason, Some(NoTableReason::Fenced | NoTableReason::LacksColumn));
        let cause = self.doubts.iter().find(|doubt| has_a_cause && doubt.cause == DoubtCause::MissingTable);
        match cause {
            // The doubt says what keeps the file from being read as a family.
            Some(cause) if self.is_foreign() => {
                let error = Error::new(
                    ErrorKind::ForeignFile,
                    format!("this is not a family file: {}", cause.message()),
                );
                Err(error.at_line(cause.line).hint(cause.remedy()))
            }
            // A new table beside the fenced one would settle the doubt and leave its rows unread.
            Some(cause) if self.no_table_reason == Some(NoTableReason::Fenced) => Err(cause.to_error()),
            None if self.is_foreign() => {
                let message =
                    "this is not a family file: it has no family title, `Parent (you)` field or family table";
                Err(Error::new(ErrorKind::ForeignFile, message)
                    .hint("name another file with --file or --thread"))
            }
            _ => self
                .doubts
                .iter()
                .find(|doubt| doubt.cause.stops_writes())
                .map_or(Ok(()), |doubt| Err(doubt.to_error())),
        }
    }

    /// The lines under `Completed (summary)`, less its line of totals and its lists by outcome.
    pub fn lines_of_summary(&self) -> impl Iterator<Item = Line> {
        let is_generated = |line: &Line| {
            self.summary.as_ref().is_some_and(|summary| {
                [summary.line, summary.link_line].contains(line)
                    || summary.lists.iter().any(|list| list.lines.contains(line))
            })
        };
        let sections = self.sections.iter().filter(|section| section.topic == Topic::Summary);
        let lines = sections.flat_map(|section| {
            let first = section.heading.and_then(|heading| heading.last_line().following(&self.text));
            std::iter::successors(first, |line| line.following(&self.text))
                .take_while(|line| line.start() < section.end)
        });
        lines.filter(move |line| !is_generated(line))
    }

    /// The dismissal of `row`, if it is closed and has one.
    pub fn dismissal(&self, row: &Row) -> Option<Dismissal> {
        let (_, dismissal) = Dismissal::split(self.cell(row, &Column::Status))?;
        row.by_status.status().is_closed().then_some(dismissal)
    }

    /// The family's name, which is the part of the title after the dash.
    pub fn name(&self) -> Option<Cow<'_, str>> {
        self.title.map(|title| unescape(title.name.of(&self.text))).filter(|name| !name.is_empty())
    }

    /// The value of the field `label` as plain text, unless it is missing or empty.
    pub fn field(&self, label: FieldLabel) -> Option<Cow<'_, str>> {
        self.fields
            .get(label)
            .map(|field| unwrapped(field.value.of(&self.text)))
            .filter(|value| !value.is_empty())
    }

    pub fn last_updated(&self) -> Option<Timestamp> {
        Time::parse(self.fields.get(FieldLabel::LastUpdated)?.value.of(&self.text))?.resolve(None)
    }

    /// The moment from which a time of day in this file takes its date. See [`Time::anchor`].
    pub fn anchor(&self) -> Option<Timestamp> {
        Time::anchor(self.fields.get(FieldLabel::LastUpdated)?.value.of(&self.text))
    }

    pub fn requires_review(&self) -> bool {
        self.field(FieldLabel::Review)
            .is_some_and(|value| key(&value).trim_end_matches('.') == fields::REQUIRED)
    }

    /// How many times the parent has started afresh, counted from 1.
    pub fn epoch(&self) -> u32 {
        self.field(FieldLabel::Epoch).and_then(|epoch| epoch.parse().ok()).unwrap_or(1).max(1)
    }

    /// The line ending to write after `line`.
    pub fn ending_at(&self, line: Line) -> &str {
        Some(line.ending(&self.text)).filter(|ending| !ending.is_empty()).unwrap_or_else(|| self.ending())
    }

    /// The line ending of the first line, or LF if it has none.
    pub fn ending(&self) -> &str {
        Line::first(&self.text)
            .map(|line| line.ending(&self.text))
            .filter(|ending| !ending.is_empty())
            .unwrap_or("\n")
    }

    /// The Markdown of a cell, empty if the row has none. The comments after a result are no part of it.
    pub fn cell(&self, row: &Row, column: &Column) -> &str {
        without_comments(column, self.whole_cell(row, column))
    }

    #[inline]
    fn whole_cell(&self, row: &Row, column: &Column) -> &str {
        row.cells.get(&self.text, self.tables[row.table].position(column))
    }

    /// The comments after a row's result and after its last pipe.
    pub fn comments(&self, row: &Row) -> [&str; 2] {
        let after_result = comment::split_trailing(self.whole_cell(row, &Column::Result)).1;
        [after_result, cells::aside(&self.text, row.line()).of(&self.text)]
    }

    /// The comments on a table's header, in its cells or after them.
    pub fn header_comments(&self, table: &Table) -> Vec<&str> {
        table.header_lines().flat_map(|cells| comment::each(cells.line.span.of(&self.text))).collect()
    }

    /// Where a cell's text stands; the whole line if it has none.
    pub fn cell_span(&self, row: &Row, column: &Column) -> Span {
        let slot = self.tables[row.table].position(column).and_then(|at| row.cells.slots.get(at));
        slot.map(|slot| slot.trimmed(&self.text))
            .filter(|span| !span.is_empty())
            .unwrap_or_else(|| row.line().span.trimmed(&self.text))
    }

    /// A row's cells that are not empty, with their columns.
    pub fn cells<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a Column, &'a str)> {
        let cells = row.cells.slots.iter().map(|slot| slot.content(&self.text));
        let cells = self.tables[row.table].columns.list().iter().zip(cells);
        cells
            .map(|(column, cell)| (column, without_comments(column, cell)))
            .filter(|(_, cell)| !cell.is_empty())
    }

    /// The name and Markdown of each filled cell of `row` whose column does not have one of famfile's own names. That
    /// includes a column under a fallback name such as `Output`.
    pub fn own_cells<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = (&'a str, &'a str)> {
        let columns = &self.tables[row.table].columns;
        let cells = row.cells.slots.iter().map(|slot| slot.content(&self.text)).enumerate();
        cells
            .filter(|(_, cell)| !cell.is_empty())
            .filter_map(|(at, cell)| Some((columns.own_name(at)?, cell)))
    }

    /// The state and attempt of `row`, and the Markdown of its result without the marker.
    pub fn standing(&self, row: &Row) -> (Standing, &str) {
        Standing::read(row.by_status, self.cell(row, &Column::Result))
    }

    /// Copies the cells of `row` into a [`Record`], which can be changed and written anywhere.
    pub fn record(&self, row: &Row) -> Record {
        let cells = self.cells(row).filter(|(column, _)| **column != Column::Parent);
        let cells: BTreeMap<_, _> =
            cells.map(|(column, cell)| (column.clone(), escape_pipes(cell).into_owned())).collect();
        let mut record = Record { id: row.id.clone(), parent: row.parent.clone(), cells };
        record.set(Column::Comment, escape_pipes(&comment::spaced(self.comments(row))).into_owned());
        record
    }

    /// The rows that stand in no table.
    pub fn strays(&self) -> impl Iterator<Item = RowIndex> {
        self.tables.iter().filter(|table| table.is_stray).flat_map(|table| table.rows.iter().copied())
    }

    /// Every line of a table, in no order.
    pub fn lines_of<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = Line> {
        table.header_lines().chain(self.body(table)).map(|cells| cells.line)
    }

    /// The lines of `table` below its header: first its rows, then its placeholder lines.
    pub fn body<'a>(&'a self, table: &'a Table) -> impl Iterator<Item = &'a Cells> {
        table.rows.iter().map(|&row| &self.rows[row].cells).chain(&table.fillers)
    }
}

fn without_comments<'a>(column: &Column, cell: &'a str) -> &'a str {
    if *column == Column::Result { comment::split_trailing(cell).0 } else { cell }
}
