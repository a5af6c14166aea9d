//! One version of the file that is merged, with the rows that its companion holds.
//!
//! The *companion* of a family file is its archive, and that of an archive is its family file.

use std::collections::{HashMap, HashSet};

use super::columns::ColumnChanges;
use super::three::{Side, Three};
use crate::base::error::Result;
use crate::family::copies::Kinship;
use crate::markdown::read::Document;
use crate::markdown::read::column::Column;
use crate::markdown::read::id::Id;
use crate::markdown::read::index::RowIndex;
use crate::markdown::read::record::Record;
use crate::markdown::read::section::Kind;
use crate::markdown::read::table::Row;
use crate::markdown::write::verify;

/// What makes rows of different versions one child. As a rule that is the id alone. Where a version already has
/// two children with one id, the time of an archived row counts too, and the brief where two rows share both.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowKey<'a> {
    id: &'a Id,
    spawned: &'a str,
    brief: &'a str,
}

/// What it takes to compare the rows of the three versions.
pub struct KeyRules<'a> {
    kind: Kind,
    /// The ids that two children of one version have.
    shared_ids: HashSet<&'a Id>,
    /// The ids and times that two rows of one archive have.
    shared_times: HashSet<(&'a Id, &'a str)>,
    columns: &'a ColumnChanges,
}

impl<'a> KeyRules<'a> {
    pub fn of(
        documents: Three<&'a Document>,
        companions: Three<Option<&'a Document>>,
        kind: Kind,
        columns: &'a ColumnChanges,
    ) -> Self {
        let mut key_rules = Self { kind, shared_ids: HashSet::new(), shared_times: HashSet::new(), columns };
        for (document, companion) in documents.zip(companions).into_array() {
            match kind {
                Kind::Family => {
                    companion.into_iter().for_each(|archive| key_rules.note(archive, Some(document)))
                }
                Kind::Archive => key_rules.note(document, companion),
            }
        }
        key_rules
    }

    fn note(&mut self, archive: &'a Document, live: Option<&'a Document>) {
        let (mut archived, mut times) = (HashMap::with_capacity(archive.rows.len()), HashSet::new());
        for row in &archive.rows {
            let time = (&row.id, archive.cell(row, &Column::Spawned));
            self.shared_ids.extend(archived.insert(&row.id, row).map(|_| &row.id));
            self.shared_times.extend(times.replace(time));
        }
        let Some(live) = live else { return };
        let is_namesake = |row: &&Row| {
            let kinship = |old: &&Row| Kinship::of(&archive.record(old), &live.record(row));
            archived.get(&row.id).map(kinship) == Some(Kinship::Namesake)
        };
        self.shared_ids.extend(live.rows.iter().filter(is_namesake).map(|row| &row.id));
    }

    pub fn key<'d>(&self, document: &'d Document, row: &'d Row) -> RowKey<'d> {
        let mut key = RowKey { id: &row.id, spawned: "", brief: "" };
        if self.kind == Kind::Archive && self.shared_ids.contains(key.id) {
            key.spawned = document.cell(row, &Column::Spawned);
            if self.shared_times.contains(&(key.id, key.spawned)) {
                key.brief = document.cell(row, &Column::Brief);
            }
        }
        key
    }
}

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

    /// Its rows for the child that `record` is, in file order and with their columns' new names. A conflict leaves two.
    pub fn rows_of(&self, record: &Record) -> Vec<Record> {
        self.as_written(record).map(|row| self.key_rules.columns.renamed(row)).collect()
    }

    /// Its row for that child as it would be, had the other side changed the columns before `folding_side` folded it.
    /// `None` if that makes no difference.
    pub fn with_missed_changes(&self, record: &Record, folding_side: Side) -> Option<Record> {
        self.key_rules.columns.missed_by(folding_side, &self.as_written(record).last()?)
    }

    fn as_written(&self, record: &Record) -> impl Iterator<Item = Record> {
        let with_id = self.rows.get(&record.id).into_iter().flatten().map(|row| self.document.record(row));
        let is_shared = self.key_rules.shared_ids.contains(&record.id);
        with_id.filter(move |other| !is_shared || Kinship::of(other, record) != Kinship::Namesake)
    }
}
