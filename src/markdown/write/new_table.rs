//! Builds the table of a new `Children of` section.
//!
//! It starts with the columns of the table that the parent is in, so that a person's own columns and names carry
//! over.

use std::collections::HashMap;

use super::reflow::is_grandchild_id;
use super::row::{self, TableLayout};
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::record::Record;
use crate::markdown::syntax::comment;

/// The table that each row is in, or is about to be added to.
pub struct ParentTables<'a> {
    document: &'a Document,
    tables: HashMap<&'a Id, usize>,
}

impl<'a> ParentTables<'a> {
    /// `coming` are the rows that are being added, each with the table that takes it unless that is new too.
    pub fn of(document: &'a Document, coming: impl Iterator<Item = (&'a Record, Option<usize>)>) -> Self {
        let mut tables: HashMap<&Id, usize> = document.rows.iter().map(|row| (&row.id, row.table)).collect();
        for (record, table) in coming {
            let model = table.or_else(|| tables.get(record.parent.as_ref()?).copied());
            tables.extend(model.map(|model| (&record.id, model)));
        }
        Self { document, tables }
    }

    /// The lines of a table for `records`, which are children of `parent`.
    pub fn table(&self, parent: &Id, records: &[&Record]) -> Vec<String> {
        let (mut columns, mut names): (Vec<Column>, Vec<String>) = self.header_of(parent).into_iter().unzip();
        let mut lacking = row::columns_for(records);
        lacking.retain(|column| !columns.contains(column));
        names.extend(row::names(&lacking));
        columns.extend(lacking);
        let shape = TableLayout::default();
        let rows = records.iter().map(|record| shape.line(&row::cells_of(record, &columns)));
        shape.header(&names).into_iter().chain(rows).collect()
    }

    /// The columns of the table that `parent` is in, each with its name there. A `parent` column is left out, since
    /// the new heading names the parent.
    fn header_of(&self, parent: &Id) -> Vec<(Column, String)> {
        let Some(table) = self.tables.get(parent).map(|&at| &self.document.tables[at]) else {
            return Vec::new();
        };
        let header = table.owner.and_then(|owner| self.document.tables[owner].header.as_ref());
        let columns = table.columns.list();
        let named = columns.iter().zip(row::names(columns)).enumerate().map(|(at, (column, usual))| {
            let own = header.map(|header| comment::without(header.names.get(self.document.text(), Some(at))));
            let own = own.filter(|own| !matches!(column, Column::Extra(_)) && !is_grandchild_id(own));
            (column.clone(), own.map_or(usual, String::from))
        });
        named.filter(|(column, _)| *column != Column::Parent).collect()
    }
}
