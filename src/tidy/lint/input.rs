//! What the lint rules are given: a family, the options, and the facts about its file that only a disk or git can tell.
//!
//! The caller gathers those facts beforehand, so that no rule reads a file.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::time::Duration;

use super::violation::{Severity, Violation};
use crate::family::{Child, Family};
use crate::markdown::read::Document;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::fields::FieldLabel;
use crate::markdown::read::id::Id;
use crate::markdown::read::section::FileKind;
use crate::markdown::read::timestamp::Timestamp;

/// What lint is asked to check beyond the file itself.
#[derive(Debug, Default)]
pub struct LintOptions {
    /// The names of the rules that are turned off.
    pub allowed: Vec<&'static str>,
    /// How long an open child may go without a sign of life.
    pub stale_after: Option<Duration>,
    /// The ids that must have rows.
    pub expected: Option<Vec<Id>>,
    /// The text of a context-compaction summary.
    pub summary: Option<String>,
    /// Whether every child should be closed by now, as `--final` says.
    pub is_final: bool,
    /// The project's threads that are not closed. It is only filled in for `--final` with no family named.
    pub unclosed_threads: Vec<String>,
    /// Whether the checklist is asked for, so that a failed point fails the run.
    pub with_checklist: bool,
    pub max_lines: Option<usize>,
}

/// What is known of where a file is.
#[derive(Debug, Default)]
pub struct FileContext {
    /// The name that a fix writes into a missing title or `Parent (you)` field.
    pub name: String,
    /// The thread in whose folder it is.
    pub thread: Option<String>,
    /// Its path from the project's root, as a summary would cite it.
    pub citation: String,
    /// Whether the file's name is that of an archive.
    pub is_named_archive: bool,
    pub archive_left_out: Option<ArchiveLeftOut>,
    /// The children that have given no sign of life for as long as `LintOptions::stale_after`.
    pub stale: HashSet<Id>,
}

/// Why a commit would have the family and not all of its archive.
#[derive(Debug, Clone, Copy)]
pub enum ArchiveLeftOut {
    /// Git tracks the family, and neither tracks nor ignores the archive.
    Untracked,
    /// The staged archive lacks rows that the staged summary counts.
    Unstaged,
}

/// One file as the rules see it.
pub struct LintInput<'a> {
    pub family: &'a Family,
    pub document: &'a Document,
    pub options: &'a LintOptions,
    /// `None` for a text that is not on disk, and so has no archive to miss.
    pub context: Option<&'a FileContext>,
    pub now: Timestamp,
    doubts: Vec<Doubt>,
    /// Whether folding would shorten the file enough to suggest it. Two rules need this, and it is costly to compute.
    pub(super) folding_helps: OnceCell<bool>,
}

impl<'a> LintInput<'a> {
    pub fn new(
        family: &'a Family,
        options: &'a LintOptions,
        context: Option<&'a FileContext>,
        now: Timestamp,
    ) -> Self {
        let mut input = Self {
            family,
            document: &family.document,
            options,
            context,
            now,
            doubts: family.doubts(),
            folding_helps: OnceCell::new(),
        };
        if input.is_archive() {
            input.doubts.retain(|doubt| doubt.cause.holds_in_an_archive());
        }
        input
    }

    pub fn is_archive(&self) -> bool {
        self.document.kind() == FileKind::Archive
            || self.context.is_some_and(|context| context.is_named_archive)
    }

    /// The live rows in file order.
    pub(super) fn children(&self) -> impl Iterator<Item = Child<'a>> {
        let family = self.family;
        let document = self.document;
        document.rows.iter_enumerated().map(move |(at, row)| Child { family, at, document, row })
    }

    /// The live rows, without those whose cells may have slipped into the wrong columns.
    pub(super) fn readable_children(&self) -> impl Iterator<Item = Child<'a>> {
        self.children().filter(|child| !child.row.is_garbled)
    }

    pub(super) fn doubts(&self, cause: DoubtCause) -> impl Iterator<Item = &Doubt> {
        self.doubts.iter().filter(move |doubt| doubt.cause == cause)
    }

    /// A violation for each doubt that has `cause`.
    pub(super) fn doubt_violations(&self, cause: DoubtCause) -> Vec<Violation> {
        self.doubts(cause).map(Violation::from).collect()
    }

    /// The same for doubts that come from outside the file, such as from its history. They are errors only under `--final`.
    pub(super) fn witness_violations(&self, cause: DoubtCause) -> Vec<Violation> {
        let severity = self.options.is_final.then_some(Severity::Error);
        self.doubts(cause).map(|doubt| Violation { severity, ..doubt.into() }).collect()
    }

    /// A violation at the value of `Parent (you)`.
    pub(crate) fn at_parent(&self, message: String) -> Option<Violation> {
        self.document
            .fields
            .get(FieldLabel::Parent)
            .map(|field| Violation::at(field.line.number, field.value, message))
    }
}
