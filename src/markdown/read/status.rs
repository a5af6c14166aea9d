//! `Status` is one of the three words in the status column. `State` is the finer stage of a child's life.
//!
//! Each state belongs to exactly one status, and the verdict depends on the status alone.

use std::fmt;

use strum::IntoStaticStr;

/// What the status column says of a child.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// Its result is outstanding. It may be running, waiting or dead.
    Open,
    /// Its result was received and dealt with.
    Closed,
    /// The same, of a child that missed its pass condition.
    ClosedFailed,
    /// The cell holds no known word, which is a doubt.
    Unknown,
}

/// Where a child stands in its life: a refinement of its [`Status`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum State {
    /// Planned and not started.
    Allocated,
    /// Started, with no result yet.
    Running,
    /// It has a result that awaits review.
    Submitted,
    /// Contact was lost, so nobody knows what it did.
    Indeterminate,
    /// Its result was accepted.
    Accepted,
    /// It missed its pass condition.
    Failed,
    /// It did part of the work.
    Partial,
    /// It was called off.
    Cancelled,
    /// Its status is unknown.
    Unknown,
}

impl Status {
    pub(crate) const KNOWN: [Self; 3] = [Self::Open, Self::Closed, Self::ClosedFailed];

    /// The word in the file and in JSON.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// Whether the child is closed, in either way.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Closed | Self::ClosedFailed)
    }
}

impl State {
    pub(crate) const KNOWN: [Self; 8] = [
        Self::Allocated,
        Self::Running,
        Self::Submitted,
        Self::Indeterminate,
        Self::Accepted,
        Self::Failed,
        Self::Partial,
        Self::Cancelled,
    ];

    /// The word for people, which it also displays as. It differs from [`Self::name`] in `planned` and `lost`.
    pub fn word(self) -> &'static str {
        match self {
            Self::Allocated => "planned",
            Self::Indeterminate => "lost",
            other => other.name(),
        }
    }

    /// The value in JSON and in the history.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The status that a row in this state has.
    pub fn status(self) -> Status {
        match self {
            Self::Allocated | Self::Running | Self::Submitted | Self::Indeterminate => Status::Open,
            Self::Accepted => Status::Closed,
            Self::Failed | Self::Partial | Self::Cancelled => Status::ClosedFailed,
            Self::Unknown => Status::Unknown,
        }
    }

    /// Whether this is the state that a status means by itself, with no marker in the result.
    pub(crate) fn is_plain(self) -> bool {
        matches!(self, Self::Running | Self::Accepted | Self::Failed)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.word())
    }
}

impl serde::Serialize for State {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
