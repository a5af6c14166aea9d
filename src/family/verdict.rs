//! The gate: are all children closed?
//!
//! This is the only place that answers. A [`Verdict`] has the rows and doubts of one family, and a [`Gate`] has their
//! counts, over any number of families. Every front words one of these, and adds no rule of its own.

use std::fmt;

use serde::Serialize;

use strum::IntoStaticStr;

use super::child::with_detachment;
use super::{Child, Family};
use crate::base::text::count;
use crate::markdown::read::doubt::{Doubt, DoubtCause};
use crate::markdown::read::id::Id;
use crate::markdown::read::status::{State, Status};

/// The gate's three answers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Answer {
    /// Every attached child is closed.
    Closed,
    /// An attached child is open.
    Open,
    /// A doubt stands, so there is no telling.
    Unknown,
}

impl Answer {
    /// The word in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What the gate found, in the family file and its archive.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Verdict<'a> {
    /// The open rows that hold the gate.
    pub open: Vec<Child<'a>>,
    /// The rows that failed, wholly or in part, and are still owed.
    pub failed: Vec<Child<'a>>,
    /// The rows that were called off. They are closed-failed too.
    pub cancelled: Vec<Child<'a>>,
    /// The rows that failed or were called off, and have been dismissed or redone with success.
    pub dismissed: Vec<Child<'a>>,
    /// The open rows that do not hold the gate.
    pub detached: Vec<Child<'a>>,
    /// Whatever could hide an open row.
    pub doubts: Vec<Doubt>,
    /// The closed rows that show no plain success: a remark or a receipt speaks against it, or the result is missing.
    pub(crate) unproven: Vec<Child<'a>>,
    /// Failures that only the totals of a missing archive tell of.
    pub(crate) unlisted_failures: usize,
}

impl Verdict<'_> {
    /// A doubt outranks open rows.
    pub fn answer(&self) -> Answer {
        self.gate().answer()
    }

    /// Whether all children are closed as plain successes or dismissed, and none is detached.
    pub fn is_spotless(&self) -> bool {
        self.gate().passes(true)
    }

    pub(crate) fn gate(&self) -> Gate {
        Gate {
            doubts: self.doubts.len(),
            open: self.open.len(),
            failed: self.failed.len() + self.unlisted_failures,
            cancelled: self.cancelled.len(),
            dismissed: self.dismissed.len(),
            detached: self.detached.len(),
            unproven: self.unproven.len(),
        }
    }
}

/// The counts of one verdict or of many. It displays as a few words, and stands in JSON as its answer.
#[derive(Debug, Clone, Copy, Default)]
pub struct Gate {
    pub doubts: usize,
    /// How many rows hold it.
    pub open: usize,
    failed: usize,
    cancelled: usize,
    dismissed: usize,
    detached: usize,
    unproven: usize,
}

impl Gate {
    /// That of a family which cannot be read.
    pub const UNKNOWN: Self =
        Self { doubts: 1, open: 0, failed: 0, cancelled: 0, dismissed: 0, detached: 0, unproven: 0 };

    /// The gate over several families. Where there is none, there is no telling.
    pub fn over(gates: impl IntoIterator<Item = Self>) -> Self {
        let both = |one: Self, other: Self| Self {
            doubts: one.doubts + other.doubts,
            open: one.open + other.open,
            failed: one.failed + other.failed,
            cancelled: one.cancelled + other.cancelled,
            dismissed: one.dismissed + other.dismissed,
            detached: one.detached + other.detached,
            unproven: one.unproven + other.unproven,
        };
        gates.into_iter().reduce(both).unwrap_or(Self::UNKNOWN)
    }

    pub fn answer(self) -> Answer {
        match (self.doubts, self.open) {
            (1.., _) => Answer::Unknown,
            (0, 1..) => Answer::Open,
            (0, 0) => Answer::Closed,
        }
    }

    /// Whether nothing is in doubt and no attached child is open.
    pub fn is_closed(self) -> bool {
        self.answer() == Answer::Closed
    }

    /// Whether nothing is in doubt and no child is open, not even a detached one.
    pub fn is_finished(self) -> bool {
        self.is_closed() && self.detached == 0
    }

    /// Whether `check` exits 0, with `--strict` if `is_strict`.
    pub fn passes(self, is_strict: bool) -> bool {
        self.is_closed() && !(is_strict && self.strict_objections().is_some())
    }

    /// What `--strict` refuses besides open rows and doubts, in words.
    pub fn strict_objections(self) -> Option<String> {
        counts(&[
            (self.failed, "failed"),
            (self.cancelled, "cancelled"),
            (self.detached, "detached"),
            (self.unproven, "with no plain success"),
        ])
    }
}

/// The counts that are not zero as a list, such as `2 failed, 1 cancelled`. `None` if all are zero.
fn counts(all: &[(usize, &str)]) -> Option<String> {
    let some =
        all.iter().filter(|(number, _)| *number > 0).map(|(number, words)| format!("{number} {words}"));
    some.reduce(|list, next| format!("{list}, {next}"))
}

impl fmt::Display for Gate {
    /// That all are closed must not pass for all having succeeded, so the bad endings follow the answer.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.answer() {
            Answer::Unknown => write!(f, "cannot tell: {}", count(self.doubts, "doubt"))?,
            Answer::Open => write!(f, "{} still open", self.open)?,
            Answer::Closed if self.is_finished() => f.write_str("all children closed")?,
            Answer::Closed => f.write_str("all attached children closed")?,
        }
        match counts(&[(self.failed, "failed"), (self.cancelled, "cancelled"), (self.dismissed, "dismissed")])
        {
            Some(endings) => write!(f, " ({endings})"),
            None => Ok(()),
        }
    }
}

impl Serialize for Gate {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.answer().name())
    }
}

/// The verdict on `rows`, which must be in tree order. Only a detachment among those rows counts, so asking about
/// a detached child's subtree still finds its open children.
pub(super) fn over<'a>(family: &'a Family, rows: impl Iterator<Item = Child<'a>>) -> Verdict<'a> {
    let mut verdict = Verdict { doubts: family.doubts(), ..Verdict::default() };
    for (child, is_detached) in with_detachment(rows) {
        match child.status() {
            Status::Open if is_detached => verdict.detached.push(child),
            Status::Open => verdict.open.push(child),
            Status::ClosedFailed if child.is_settled() => verdict.dismissed.push(child),
            Status::Closed if child.is_settled() => {}
            Status::ClosedFailed if child.state() == State::Cancelled => verdict.cancelled.push(child),
            Status::ClosedFailed => verdict.failed.push(child),
            // A dismissal that does not count names a row that was to redo the work, and has not.
            Status::Closed if !child.is_plain_success() || child.is_dismissed() => {
                verdict.unproven.push(child)
            }
            Status::Closed if family.witnesses.ruled_out.contains(child.id()) => verdict.unproven.push(child),
            Status::Closed | Status::Unknown => {}
        }
    }
    verdict
}

/// A doubt for each of `expected` that has no row.
pub fn unrecorded(family: &Family, expected: &[Id]) -> Vec<Doubt> {
    let missing = expected.iter().filter(|id| family.get(id).is_none());
    missing
        .map(|id| Doubt::of_file(DoubtCause::UnrecordedChild, format!("`{id}` is expected but has no row")))
        .collect()
}
