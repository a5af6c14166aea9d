//! The arguments of ops, which are part of the library's API.
//!
//! Each struct is `non_exhaustive` and has a constructor or a default, so that a field can be added without breaking
//! a caller.

use std::path::PathBuf;

use crate::base::text::Text;
use crate::markdown::read::id::Id;
use crate::markdown::read::status::State;

/// What [`Op::Init`](crate::Op) sets.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Setup {
    /// The family's name.
    pub title: Option<Text>,
    /// Whether to require review of every result from now on.
    pub review: bool,
    /// Whether the command is to file the present family first. The op itself never does.
    pub(crate) is_new_job: bool,
}

/// A new child.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Assignment {
    /// An id that no other child has.
    pub id: Id,
    /// What it is to do.
    pub brief: Text,
    /// The child that starts it, unless it is top-level.
    pub parent: Option<Id>,
    /// What kind of worker it is.
    pub role: Option<Text>,
    /// The children whose results it needs.
    pub after: Vec<Id>,
    /// The paths or resources that it alone may touch.
    pub owns: Vec<Text>,
    /// The one reviewer who may accept its result.
    pub reviewer: Option<Text>,
    /// Cells in other columns than the five, each after its column's name.
    pub cells: Vec<(Text, Text)>,
}

impl Assignment {
    /// A top-level child with nothing but a brief.
    pub fn new(id: Id, brief: Text) -> Self {
        Self {
            id,
            brief,
            parent: None,
            role: None,
            after: Vec::new(),
            owns: Vec::new(),
            reviewer: None,
            cells: Vec::new(),
        }
    }
}

/// How a child ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// It met its pass condition.
    Accepted,
    /// It missed it.
    Failed,
    /// It did part of the work.
    Partial,
}

impl Outcome {
    pub(crate) fn state(self) -> State {
        match self {
            Self::Accepted => State::Accepted,
            Self::Failed => State::Failed,
            Self::Partial => State::Partial,
        }
    }
}

/// What [`Op::Close`](crate::Op) records.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Closing {
    /// How the child ended.
    pub outcome: Outcome,
    /// Its result, in a line.
    pub result: Text,
    /// Whether this may replace the outcome of a row that is closed already.
    pub amend: bool,
    /// The file that holds its full result, from the working directory.
    pub artifact: Option<PathBuf>,
    /// The run that the result is from.
    pub fence: Fence,
}

impl Closing {
    /// The first closing of a row.
    pub fn new(outcome: Outcome, result: Text) -> Self {
        Self { outcome, result, amend: false, artifact: None, fence: Fence::default() }
    }
}

/// What [`Op::Update`](crate::Op) changes.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Correction {
    /// A new brief.
    pub brief: Option<Text>,
    /// A new result, which keeps its state marker.
    pub result: Option<Text>,
    /// A new parent; `Some(None)` makes the row top-level.
    pub parent: Option<Option<Id>>,
    /// Names of other columns than the convention's five, each with its new text.
    pub cells: Vec<(Text, Text)>,
}

/// The run that a report is from. A number that is not the current one gets the report refused.
#[derive(Debug, Clone, Copy, Default)]
#[non_exhaustive]
pub struct Fence {
    /// The row's attempt.
    pub attempt: Option<u32>,
    /// The family's epoch.
    pub epoch: Option<u32>,
}

/// How far a running child has come. What is not given stays as it was.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Progress {
    /// What it is doing.
    pub text: Option<Text>,
    /// From 0 to 100.
    pub percent: Option<u8>,
    /// The run that is reporting.
    pub fence: Fence,
}

/// A result that is offered for review.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Submission {
    /// The result, in a line.
    pub summary: Text,
    /// The file that holds it in full, from the working directory.
    pub artifact: Option<PathBuf>,
    /// Why it should be believed.
    pub evidence: Option<Text>,
    /// The run that it is from.
    pub fence: Fence,
}

impl Submission {
    /// A summary alone.
    pub fn new(summary: Text) -> Self {
        Self { summary, artifact: None, evidence: None, fence: Fence::default() }
    }
}

/// Who accepts a result.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Acceptance {
    /// The reviewer, if that is not the row's parent.
    pub by: Option<Text>,
    /// The submissions that were reviewed. If any is given, each row's must be among them.
    pub candidates: Vec<String>,
    /// What the reviewer checked, for the history.
    pub evidence: Option<Text>,
    /// The run that was reviewed.
    pub fence: Fence,
}

/// Another attempt.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Rerun {
    /// Why, or what to do differently.
    pub reason: Text,
    /// Who runs it. If nobody is named, a revision keeps its worker and a retry has none.
    pub worker: Option<Text>,
    /// The last attempt that is allowed.
    pub max_attempts: u32,
}

impl Rerun {
    /// With no worker named, and three attempts at most.
    pub fn new(reason: Text) -> Self {
        Self { reason, worker: None, max_attempts: 3 }
    }
}

/// Which descendants are cancelled with a row. Lost ones never are.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// None.
    Only,
    /// All but detached branches.
    Attached,
    /// All.
    All,
}

/// What became of a child with which contact was lost.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reconciliation {
    /// Running, submitted or failed.
    pub state: State,
    /// How that is known.
    pub evidence: Text,
    /// The result that was found, from the working directory.
    pub artifact: Option<PathBuf>,
}

impl Reconciliation {
    /// With no artifact.
    pub fn new(state: State, evidence: Text) -> Self {
        Self { state, evidence, artifact: None }
    }
}

/// Why rows need no more attention. At least one of the two must be given.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Dismissing {
    /// The reason in a line.
    pub reason: Text,
    /// The child that took over their work.
    pub redone_by: Option<Id>,
}
