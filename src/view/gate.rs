//! What a report gives beside the gate's answer: the totals by status, and the doubts with their files and lines.

use std::fmt;
use std::path::Path;

use serde::Serialize;

use crate::base::advice::{Advice, CallStyle};
use crate::base::error::Error;
use crate::base::text::shorten;
use crate::family::verdict::Gate;
use crate::family::warning::Warning;
use crate::family::{Child, Family};
use crate::markdown::read::doubt::Doubt;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::Status;

/// How many rows have each status, folded ones included.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct StatusTotals {
    pub open: usize,
    pub closed: usize,
    pub failed: usize,
    pub unknown: usize,
    pub folded: usize,
}

impl StatusTotals {
    pub fn of(family: &Family) -> Self {
        let unlisted = family.unlisted();
        let mut totals = Self {
            closed: unlisted.closed,
            failed: unlisted.failed,
            folded: family.folded_count(),
            ..Self::default()
        };
        for child in family.all_rows() {
            match child.status() {
                Status::Open => totals.open += 1,
                Status::Closed => totals.closed += 1,
                Status::ClosedFailed => totals.failed += 1,
                Status::Unknown => totals.unknown += 1,
            }
        }
        totals
    }

    /// How many rows there are in all.
    pub fn rows(self) -> usize {
        self.open + self.closed + self.failed + self.unknown
    }

    /// The totals to stand beside `gate`, less the count of open rows where the gate has just given it.
    pub fn beside(self, gate: Gate) -> String {
        let words = self.to_string();
        match words.split_once(", ") {
            Some((_, rest)) if gate.doubts == 0 && gate.open == self.open => rest.to_owned(),
            _ => words,
        }
    }
}

impl fmt::Display for StatusTotals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} open, {} closed", self.open, self.closed)?;
        for (number, word) in [(self.failed, "closed-failed"), (self.unknown, "unknown")] {
            if number > 0 {
                write!(f, ", {number} {word}")?;
            }
        }
        if self.folded > 0 { write!(f, " ({} folded)", self.folded) } else { Ok(()) }
    }
}

/// The failures that nobody has dismissed or redone, folded ones included. It displays as one line.
#[derive(Debug, Clone, Serialize)]
pub struct Owed {
    pub count: usize,
    /// The ids of the first few.
    pub first: Vec<Id>,
    /// The command that lists them all.
    #[serde(skip)]
    list: Advice,
}

impl Owed {
    pub fn of(family: &Family, call_style: &CallStyle) -> Self {
        const NAMED: usize = 5;
        let owed: Vec<Child<'_>> = family.all_rows().filter(|child| child.is_owed()).collect();
        let first = owed.iter().take(NAMED).map(|child| child.id().clone()).collect();
        Self { count: owed.len(), first, list: call_style.call("list", "--owed") }
    }
}

impl fmt::Display for Owed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const ID_CHARS: usize = 40;
        let ids: Vec<String> = self.first.iter().map(|id| shorten(id.as_str(), ID_CHARS)).collect();
        write!(f, "{} failed and still owed: {}", self.count, ids.join(", "))?;
        if self.count > ids.len() {
            write!(f, " and {} more in {}", self.count - ids.len(), self.list)?;
        }
        Ok(())
    }
}

/// A doubt with its place. It displays as `file:line: cause; remedy`.
#[derive(Debug, Clone, Serialize)]
pub struct PlacedDoubt {
    #[serde(skip)]
    pub file: String,
    pub line: usize,
    pub rule: &'static str,
    pub message: String,
    pub remedy: Advice,
    pub archive: bool,
}

impl PlacedDoubt {
    /// The doubt that stands for a family, or a folder, which cannot be read.
    pub fn unreadable(error: &Error) -> Self {
        Self {
            file: String::new(),
            line: 0,
            rule: error.kind().code(),
            message: error.to_string(),
            remedy: Advice::default(),
            archive: false,
        }
    }

    /// `doubts` are those of `family`, which is at `path`.
    pub fn all(doubts: &[Doubt], family: &Family, path: &Path, call_style: &CallStyle) -> Vec<Self> {
        let live_name = path.file_name().unwrap_or_default().to_string_lossy();
        let place = |doubt: &Doubt| Self {
            file: if doubt.in_archive() { family.archive.name.clone() } else { live_name.to_string() },
            line: doubt.line(),
            rule: doubt.rule(),
            message: doubt.message().to_owned(),
            remedy: doubt.advice().with_call_style(call_style),
            archive: doubt.in_archive(),
        };
        doubts.iter().map(place).collect()
    }
}

impl From<PlacedDoubt> for Warning {
    fn from(PlacedDoubt { file, line, message, remedy, .. }: PlacedDoubt) -> Self {
        Self::Doubt { file, line, message, remedy }
    }
}

impl fmt::Display for PlacedDoubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.file.is_empty() { f.write_str(&self.message) } else { Warning::from(self.clone()).fmt(f) }
    }
}

/// The most warnings of one kind that a command gives.
pub const SHOWN_WARNINGS: usize = 20;

/// A warning for each of the first doubts, and one that counts the rest.
pub fn doubt_warnings(
    doubts: &[Doubt],
    family: &Family,
    path: &Path,
    call_style: &CallStyle,
) -> Vec<Warning> {
    let (shown, rest) = doubts.split_at(doubts.len().min(SHOWN_WARNINGS));
    let mut warnings: Vec<Warning> =
        PlacedDoubt::all(shown, family, path, call_style).into_iter().map(Warning::from).collect();
    if !rest.is_empty() {
        warnings.push(Warning::MoreDoubts { number: rest.len(), advice: call_style.call("check", "") });
    }
    warnings
}
