//! Looks up a child's rows in one version of the file that is being merged, and in that version's companion.
//!
//! The *companion* of a family file is its archive, and that of an archive is its family file. The same child must get the
//! same [`RowKey`] in every version, and two children must never share one.

use std::collections::{HashMap, HashSet};

use super::columns::ColumnChanges;
use super::three::{Side, Three};
use crate::base::error::Result;
use crate::family::copies::Duplicate;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::section::FileKind;
use crate::markdown::read::table::Row;
use crate::markdown::write::verify;

/// Identifies a child across versions. Usually only `id` is set.
///
/// An archive can hold two different children with one id. For those `spawned` is set too, and `brief` as well if their
/// times are also equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowKey<'a> {
    id: &'a Id,
    spawned: &'a str,
    brief: &'a str,
}

/// Decides how much of a [`RowKey`] each row needs. It looks at all three versions, so that they agree on keys.
pub struct KeyRules<'a> {
    kind: FileKind,
    /// The ids that two children of one version have.
    shared_ids: HashSet<&'a Id>,
    /// The ids and times that two rows of one archive have.
    shared_times: HashSet<(&'a Id, &'a str)>,
    /// The renamed and deleted columns, which must also be applied to a companion's rows before those are compared.
    columns: &'a ColumnChanges,
}

impl<'a> KeyRules<'a> {
    pub fn of(
        documents: Three<&'a Document>,
        companions: Three<Option<&'a Document>>,
        kind: FileKind,
        columns: &'a ColumnChanges,
    ) -> Self {
        let mut key_rules = Self { kind, shared_ids: HashSet::new(), shared_times: HashSet::new(), columns };
        for (document, companion) in documents.zip(companions).into_array() {
            match (kind, companion) {
                (FileKind::Family, Some(archive)) => key_rules.find_shared_ids(archive, Some(document)),
                (FileKind::Family, None) => {}
                (FileKind::Archive, live) => key_rules.find_shared_ids(document, live),
            }
        }
        key_rules
    }

    /// Records the ids that two different children have, within `archive` or between it and the family file `live`.
    fn find_shared_ids(&mut self, archive: &'a Document, live: Option<&'a Document>) {
        let mut archived = HashMap::with_capacity(archive.rows.len());
        let mut times = HashSet::new();
        for row in &archive.rows {
            if archived.insert(&row.id, row).is_some() {
                self.shared_ids.insert(&row.id);
            }
            let time = (&row.id, archive.cell(row, &Column::Spawned));
            if !times.insert(time) {
                self.shared_times.insert(time);
            }
        }
        let Some(live) = live else { return };
        for row in &live.rows {
            if let Some(old) = archived.get(&row.id)
                && Duplicate::of(&archive.record(old), &live.record(row)) == Duplicate::Namesake
            {
                self.shared_ids.insert(&row.id);
            }
        }
    }

    pub fn key<'d>(&self, document: &'d Document, row: &'d Row) -> RowKey<'d> {
        let mut key = RowKey { id: &row.id, spawned: "", brief: "" };
        if self.kind == FileKind::Archive && self.shared_ids.contains(key.id) {
            key.spawned = document.cell(row, &Column::Spawned);
            if self.shared_times.contains(&(key.id, key.spawned)) {
                key.brief = document.cell(row, &Column::Brief);
            }
        }
        key
    }
}

/// One version of the file, with its rows indexed by key.
pub struct Version<'a> {
    pub document: &'a Document,
    pub key_rules: &'a KeyRules<'a>,
    /// The key of each row, in file order.
    pub keys: Vec<RowKey<'a>>,
    places: HashMap<RowKey<'a>, RowIndex>,
    /// `None` where the companion is not known.
    pub companion: Option<Companion<'a>>,
}

impl<'a> Version<'a> {
    /// Fails if two rows cannot be told apart.
    pub fn new(
        document: &'a Document,
        companion: Option<&'a Document>,
        key_rules: &'a KeyRules<'a>,
    ) -> Result<Self> {
        let keys: Vec<RowKey<'a>> = document.rows.iter().map(|row| key_rules.key(document, row)).collect();
        let places: HashMap<RowKey<'a>, RowIndex> = keys.iter().copied().zip(document.rows.keys()).collect();
        if places.len() < keys.len() {
            return Err(verify::failure());
        }
        let companion = companion.map(|companion| Companion::new(companion, key_rules));
        Ok(Self { document, key_rules, keys, places, companion })
    }

    /// The index of the row that has `key`.
    pub fn place(&self, key: RowKey<'a>) -> Option<RowIndex> {
        self.places.get(&key).copied()
    }

    pub fn row(&self, key: RowKey<'a>) -> Option<&'a Row> {
        Some(&self.document.rows[self.place(key)?])
    }

    pub fn record(&self, key: RowKey<'a>) -> Option<Record> {
        Some(self.document.record(self.row(key)?))
    }

    /// The companion's row for the child that `record` is, if it is known to have one.
    pub fn in_companion(&self, record: &Record) -> Option<Record> {
        self.companion.as_ref()?.rows_of(record).pop()
    }
}

/// A companion's rows, by id.
pub struct Companion<'a> {
    pub document: &'a Document,
    key_rules: &'a KeyRules<'a>,
    rows: HashMap<&'a Id, Vec<&'a Row>>,
}

impl<'a> Companion<'a> {
    pub fn new(document: &'a Document, key_rules: &'a KeyRules<'a>) -> Self {
        let mut rows: HashMap<&Id, Vec<&Row>> = HashMap::with_capacity(document.rows.len());
        for row in &document.rows {
            rows.entry(&row.id).or_default().push(row);
        }
        Self { document, key_rules, rows }
    }

    /// The rows of the same child as `record`, in file order and with renamed columns under their new names.
    /// There are two if the companion has conflict markers around them.
    pub fn rows_of(&self, record: &Record) -> Vec<Record> {
        self.as_written(record).map(|row| self.key_rules.columns.renamed(row)).collect()
    }

    /// The row of the same child as `record`, with the column changes of the side that did not fold it.
    /// `None` if those changes do not affect the row.
    pub fn with_missed_changes(&self, record: &Record, folding_side: Side) -> Option<Record> {
        self.key_rules.columns.missed_by(folding_side, &self.as_written(record).last()?)
    }

    /// The rows of the same child as `record`, as the file has them.
    fn as_written(&self, record: &Record) -> impl Iterator<Item = Record> {
        let with_id = self.rows.get(&record.id).into_iter().flatten().map(|row| self.document.record(row));
        let is_shared = self.key_rules.shared_ids.contains(&record.id);
        with_id.filter(move |other| !is_shared || Duplicate::of(other, record) != Duplicate::Namesake)
    }
}
