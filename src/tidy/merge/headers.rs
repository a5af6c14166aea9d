//! Merges what their side added to table headers: comments, and columns that are still empty.
//!
//! A column that has a cell arrives with its row. These additions belong to no row, and would otherwise be lost.

use std::collections::{HashMap, HashSet};

use super::layout::{Layout, TableName};
use super::three::Three;
use crate::base::error::Result;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::syntax::comment;
use crate::markdown::write::Draft;
use crate::markdown::write::row::comment_on_header;
use crate::markdown::write::verify::ExpectedRows;
use crate::markdown::write::widen::{MissingColumns, ensure_columns, give_header};

/// What their headers have and the base's have not, each with its table.
pub struct HeaderAdditions<'a> {
    theirs: &'a Layout<'a>,
    columns: Vec<(&'a TableName, &'a Column)>,
    comments: Vec<(&'a TableName, &'a str)>,
}

impl<'a> HeaderAdditions<'a> {
    pub fn of(layouts: &'a Three<Layout<'a>>) -> Self {
        let Three { base, theirs, .. } = layouts;
        let document = theirs.document;
        let mut additions = Self { theirs, columns: Vec::new(), comments: Vec::new() };
        for (name, _, table) in theirs.tables().filter(|(.., table)| table.header.is_some()) {
            let old = base.table(name);
            for column in table.columns.list().iter().filter(|column| **column != Column::Parent) {
                let is_new = old.map_or(!Column::FIVE.contains(column), |old| !old.columns.has(column));
                if is_new
                    && table.rows.iter().all(|&row| document.cell(&document.rows[row], column).is_empty())
                {
                    additions.columns.push((name, column));
                }
            }
            let old_comments = old.map(|old| base.document.header_comments(old)).unwrap_or_default();
            let comments = document.header_comments(table).into_iter();
            additions
                .comments
                .extend(comments.filter(|new| !old_comments.contains(new)).map(|new| (name, new)));
        }
        additions
    }

    /// `document` with the additions on those of their tables that it has.
    pub fn add_to(&self, document: Document) -> Result<Document> {
        if self.columns.is_empty() && self.comments.is_empty() {
            return Ok(document);
        }
        let mut draft = Draft::new(&document);
        ensure_columns(&mut draft, |document| {
            let layout = self.theirs.layout_of(document);
            let mut wanted = MissingColumns::default();
            for (name, column) in &self.columns {
                if let Some(table) = layout.table_place(name)
                    && !document.tables[table].columns.has(column)
                {
                    wanted.add(table, column, 0);
                }
            }
            wanted
        })?;
        // A table without a header needs one before it can take a comment.
        draft.step(|document| {
            self.missing_comments(document)
                .keys()
                .filter_map(|&table| give_header(document, &document.tables[table]))
                .collect()
        })?;
        draft.step(|document| {
            let missing = self.missing_comments(document).into_iter();
            missing
                .filter_map(|(table, comments)| {
                    comment_on_header(document, &document.tables[table], &comment::spaced(comments))
                })
                .collect()
        })?;
        ExpectedRows::same_as(&document).check(draft.finish()?)
    }

    /// The added comments that `document` lacks, by the index of their table.
    fn missing_comments(&self, document: &Document) -> HashMap<usize, Vec<&'a str>> {
        let layout = self.theirs.layout_of(document);
        let mut missing: HashMap<usize, Vec<&str>> = HashMap::new();
        for (name, comment) in &self.comments {
            if let Some(table) = layout.table_place(name)
                && !document.header_comments(&document.tables[table]).contains(comment)
            {
                missing.entry(table).or_default().push(comment);
            }
        }
        missing
    }

    /// Whether `merged` has a table for each comment, and each column on some table or in `archive`.
    pub fn are_all_in(&self, merged: &Document, archive: Option<&Document>) -> bool {
        let tables = merged.tables.iter().chain(archive.into_iter().flat_map(|archive| &archive.tables));
        let columns: HashSet<&Column> = tables.flat_map(|table| table.columns.list()).collect();
        let layout = self.theirs.layout_of(merged);
        self.comments.iter().all(|(name, _)| layout.table(name).is_some())
            && self.columns.iter().all(|(_, column)| columns.contains(column))
    }
}
