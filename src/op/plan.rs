//! The changes that one op has decided on.

use std::collections::HashMap;

use super::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::family::{Child, Family};
use crate::layout::Changes;
use crate::sheet::doubt::Cause;
use crate::sheet::id::Id;
use crate::sheet::record::Record;
use crate::text::{quote, some_of};

pub struct Plan<'a> {
    pub family: &'a Family,
    pub context: &'a Context<'a>,
    pub changes: Changes,
    pub touched: Vec<Id>,
    pub warnings: Vec<String>,
    /// The folded rows that come back, each with its place in `changes.add`.
    restored: HashMap<usize, usize>,
}

impl<'a> Plan<'a> {
    pub fn new(family: &'a Family, context: &'a Context<'a>) -> Self {
        Self {
            family,
            context,
            changes: Changes::default(),
            touched: Vec::new(),
            warnings: Vec::new(),
            restored: HashMap::new(),
        }
    }

    /// The row with this id, unless a doubt concerns it.
    pub fn row(&self, id: &Id) -> Result<Child<'a>> {
        self.row_despite(id, &[])
    }

    /// As [`Self::row`], for a step that mends doubts of the `mended` kinds.
    pub fn row_despite(&self, id: &Id, mended: &[Cause]) -> Result<Child<'a>> {
        let child = self.family.require(id)?;
        if !child.is_doubtful() {
            return Ok(child);
        }
        // An id on two rows is reported at the second, and a cycle at one of its rows.
        let namesakes = self.family.all_rows().filter(|other| other.id() == id);
        let lines: Vec<(bool, usize)> = namesakes.map(|row| (row.is_archived(), row.line())).collect();
        let concerns = |cause: Cause, place| match cause {
            Cause::ParentCycle => lines.contains(&place) || child.parent().is_some_and(Child::is_doubtful),
            _ => lines.contains(&place),
        };
        let doubts = self.family.doubts();
        let doubt = doubts.iter().find(|doubt| {
            !mended.contains(&doubt.cause) && concerns(doubt.cause, (doubt.in_archive, doubt.line))
        });
        doubt.map_or(Ok(child), |doubt| Err(doubt.to_error()))
    }

    /// The row that is to be a parent. Its status may be unknown, since an unrecorded child is worse.
    pub fn parent(&mut self, id: Option<&Id>) -> Result<Option<Child<'a>>> {
        id.map(|id| self.family.require(id)).transpose()
    }

    /// Makes `child` hold `record`, if it does not already.
    pub fn put(&mut self, child: Child<'a>, record: Record) {
        if record == child.record() {
            return;
        }
        self.touched.push(record.id.clone());
        self.restore(child);
        match self.restored.get(&child.at) {
            Some(&place) => self.changes.add[place] = record,
            None => self.changes.replace.push((child.at, record)),
        }
    }

    pub fn add(&mut self, record: Record) {
        self.touched.push(record.id.clone());
        self.changes.spawn.push(record);
    }

    /// Copies a folded row and its folded ancestors back into the live file.
    pub fn restore(&mut self, child: Child<'a>) {
        let folded: Vec<Child<'_>> =
            [child].into_iter().chain(child.ancestors()).take_while(|row| row.is_archived()).collect();
        for row in folded.into_iter().rev() {
            self.restored.entry(row.at).or_insert_with(|| {
                self.changes.add.push(row.record());
                self.changes.add.len() - 1
            });
        }
    }

    /// Warns of the descendants that closing `child` leaves open.
    pub fn warn_of_open_descendants(&mut self, child: Child<'a>) {
        let open: Vec<&Id> = child
            .live_descendants()
            .filter(|row| row.is_open() && !self.touched.contains(row.id()))
            .map(Child::id)
            .collect();
        if !open.is_empty() {
            self.warnings.push(format!("still open under {}: {}", child.id(), some_of(&open)));
        }
    }
}

/// A refusal that concerns `child`.
pub fn refusal(kind: ErrorKind, child: Child<'_>, message: String) -> Error {
    let error = Error::new(kind, message);
    if child.is_archived() { error } else { error.at_line(child.line()) }
}

/// A command about one row, as it is typed into a shell. `rest` is not quoted.
pub fn command(name: &str, id: &Id, rest: &str) -> String {
    let word = quote(id.as_str());
    let (text, flags) = rest.split_at(rest.find("--").unwrap_or(rest.len()));
    let words = if id.as_str().starts_with('-') {
        [name, flags, "--", &word, text]
    } else {
        [name, &word, text, flags, ""]
    };
    words
        .iter()
        .map(|word| word.trim())
        .filter(|word| !word.is_empty())
        .fold("famfile".to_owned(), |line, word| line + " " + word)
}
