//! Turns changes to rows into edits of the text. No other code writes a family's Markdown.
//!
//! A write touches only the bytes that it must. Its result is then parsed again and compared with the rows that were
//! intended, so a mistake in this module gives an error and not a lost row.

mod add;
pub mod dates;
pub mod head;
mod item_cells;
mod new_table;
pub mod reflow;
pub mod remove;
pub mod reshape;
pub mod row;
pub mod summary;
pub mod unglue;
pub mod unlist;
pub mod verify;
pub mod widen;

use std::collections::{HashMap, HashSet};

use self::add::TargetTables;
pub use self::add::is_top_level;
use self::verify::ExpectedRows;
use self::widen::MissingColumns;
use crate::base::error::{ErrorKind, Result};
use crate::markdown::edit::Edit;
use crate::markdown::read::Document;
use crate::markdown::read::column::{Column, Columns};
use crate::markdown::read::doubt::DoubtCause;
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::timestamp::Time;
use crate::markdown::source::Span;
use crate::markdown::syntax::line::{Line, end_of_text_before};

/// What to change in one file. Rows are named by their place in it before any change.
#[derive(Debug, Default)]
pub struct Changes {
    /// Rows and what they are to hold. One that gets another parent moves.
    pub replace: Vec<(RowIndex, Record)>,
    pub remove: Vec<RowIndex>,
    /// Rows that come from another file or table. Every cell is kept, and columns are added as needed.
    pub add: Vec<Record>,
    /// Rows of new children. Their time and their `(pending)` are left out if the table has no column for them.
    pub spawn: Vec<Record>,
    /// For rows in `add` that are not to go to the usual table: the table's position among the top-level ones.
    pub top_tables: HashMap<Id, usize>,
    pub fields: Vec<(FieldLabel, String)>,
    pub title: Option<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.replace.is_empty()
            && self.remove.is_empty()
            && self.add.is_empty()
            && self.spawn.is_empty()
            && self.fields.is_empty()
            && self.title.is_none()
    }
}

/// A document that is edited in several steps, and parsed again after each.
pub struct Draft<'a> {
    original: &'a Document,
    edited: Option<Document>,
}

impl<'a> Draft<'a> {
    pub fn new(original: &'a Document) -> Self {
        Self { original, edited: None }
    }

    pub fn document(&self) -> &Document {
        self.edited.as_ref().unwrap_or(self.original)
    }

    /// Splices the edits that `step` makes, and reads the text again.
    pub fn step(&mut self, step: impl FnOnce(&Document) -> Vec<Edit>) -> Result<()> {
        let edits = step(self.document());
        if !edits.is_empty() {
            self.edited = Some(self.document().edited(edits)?);
        }
        Ok(())
    }

    /// Sets the field `label` to `markdown`. Times of day take their date from `Last updated`, so any whose meaning
    /// would change with that field first gets an explicit date.
    pub fn set_field(&mut self, label: FieldLabel, markdown: &str) -> Result<()> {
        if label == FieldLabel::LastUpdated {
            self.step(|document| dates::add_dates(document, Time::anchor(markdown)))?;
        }
        self.step(|document| vec![head::set_field(document, label, markdown)])
    }

    /// A step that must not add or remove rows, because later steps still use the same row indexes.
    fn step_in_place(&mut self, step: impl FnOnce(&Document) -> Vec<Edit>) -> Result<()> {
        let rows = self.document().rows.len();
        self.step(step)?;
        if self.document().rows.len() == rows { Ok(()) } else { Err(verify::failure()) }
    }

    pub fn finish(self) -> Result<Document> {
        self.edited.map_or_else(|| Document::parse(self.original.shared_text()), Ok)
    }
}

/// The document after `changes`, or an error if it would not hold exactly the intended rows.
pub fn apply(document: &Document, mut changes: Changes) -> Result<Document> {
    for (at, record) in &mut changes.replace {
        resolve_fallbacks(&document.tables[document.rows[*at].table].columns, record);
    }
    // A row that gets another parent moves: it is removed here and added there.
    for (at, record) in
        changes.replace.extract_if(.., |(at, record)| record.parent != document.rows[*at].parent)
    {
        changes.remove.push(at);
        changes.add.push(record);
    }
    if !changes.spawn.is_empty() {
        let targets = TargetTables::of(document, &changes.top_tables);
        changes.add.extend(changes.spawn.drain(..).map(|record| targets.trim(document, record)));
    }
    let gone: HashSet<RowIndex> =
        changes.replace.iter().map(|(at, _)| *at).chain(changes.remove.iter().copied()).collect();
    let expected = ExpectedRows::of(
        document,
        &gone,
        changes.replace.iter().map(|(_, record)| record).chain(&changes.add),
    );
    let attempt = |mut draft: Draft<'_>| {
        splice_all(&mut draft, &changes)?;
        expected.check(draft.finish()?)
    };
    match attempt(Draft::new(document)) {
        // A section with no header takes its columns from the table before it, and removing a row can change which
        // table that is. Give each such section a header of its own, and try again.
        Err(error) if error.kind() == ErrorKind::Unverified => {
            let mut draft = Draft::new(document);
            draft.step_in_place(|document| {
                document
                    .tables
                    .iter()
                    .filter(|table| !table.is_stray)
                    .filter_map(|table| widen::give_header(document, table))
                    .collect()
            })?;
            attempt(draft)
        }
        result => result,
    }
}

/// A document that holds nothing but `record`, less its parent.
pub fn lone_row(record: &Record) -> Result<Document> {
    let columns = row::columns_for(&[record]);
    let shape = row::TableLayout::default();
    let [names, delimiter] = shape.header(&row::names(&columns));
    let document =
        Document::parse([names, delimiter, shape.line(&row::cells_of(record, &columns))].join("\n"))?;
    if document.rows.len() == 1 { Ok(document) } else { Err(verify::failure()) }
}

/// Moves a value that was set under a fallback name such as `Output` to the column that it means.
fn resolve_fallbacks(columns: &Columns, record: &mut Record) {
    let names: Vec<Column> =
        record.cells.keys().filter(|column| matches!(column, Column::Extra(_))).cloned().collect();
    for name in names.iter().filter(|name| !columns.has(name)) {
        if let Some(column) = columns
            .column_for_fallback_name(name.name())
            .filter(|column| !matches!(column, Column::Id | Column::Status))
            && let Some(cell) = record.cells.remove(name)
        {
            record.set(column.clone(), cell);
        }
    }
}

/// Makes `changes` in `draft`. Rows are replaced before any is removed or added, while their indexes are still valid.
fn splice_all(draft: &mut Draft<'_>, changes: &Changes) -> Result<()> {
    widen::ensure_columns(draft, |document| {
        MissingColumns::by(
            document,
            changes.replace.iter().map(|(at, record)| (document.rows[*at].table, record)),
        )
    })?;
    draft.step_in_place(|document| row::replace_all(document, &changes.replace))?;
    draft.step(|document| remove::rows(document, &changes.remove, &changes.add))?;
    if !changes.add.is_empty() {
        add::rows(draft, &changes.add, &changes.top_tables)?;
    }
    // The last table can go with its section, where the top-level rows had none.
    if !changes.remove.is_empty() && draft.document().has_doubt(DoubtCause::MissingTable) {
        draft.step(|document| vec![add::top_table(document)])?;
    }
    if let Some(title) = &changes.title {
        draft.step(|document| vec![head::set_title(document, title)])?;
    }
    for (label, value) in &changes.fields {
        draft.set_field(*label, value)?;
    }
    Ok(())
}

/// Inserts `lines` below `line`, with its line ending.
fn insert_below(document: &Document, line: Line, lines: impl IntoIterator<Item = String>) -> Edit {
    let ending = document.ending_at(line);
    Edit::insert(line.end(), lines.into_iter().flat_map(|line| [ending.to_owned(), line]).collect::<String>())
}

/// Inserts `lines` as a block after the last text before `offset`, with a blank line on either side.
pub fn insert_block(document: &Document, offset: usize, lines: impl IntoIterator<Item = String>) -> Edit {
    let text = document.text();
    let end = end_of_text_before(text, offset);
    let above =
        Line::at(text, end, 0).unwrap_or(Line { span: Span::at(end), next: end, number: 0, whole: true });
    let gap = above.touches_next(text).then(String::new);
    insert_below(document, above, [String::new()].into_iter().chain(lines).chain(gap))
}
