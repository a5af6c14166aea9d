//! The reasons for which an op is refused.
//!
//! A refusal is data about one row. `wording` turns it into an error that names the row's state and the command to
//! run instead.

use std::path::PathBuf;

use super::next::Blocker;
use super::transition::Step;
use crate::base::error::Error;
use crate::family::Child;
use crate::family::claims::Clash;
use crate::family::inputs::InputProblem;
use crate::markdown::read::id::Id;

/// Why an op was refused.
pub enum Refusal<'a> {
    /// The step is not taken from the row's state.
    WrongState(&'a Step),
    /// A report names an attempt or an epoch that is not the current one.
    Superseded {
        number: Counter,
        given: u32,
        current: u32,
    },
    /// A report does not say which attempt or epoch it is from.
    Unnumbered {
        number: Counter,
        current: u32,
    },
    Blocked(Blocker<'a>),
    InputProblem(InputProblem),
    /// `close` would change the outcome of a closed row, without `--amend`.
    ClosedAlready,
    /// The row is under review, so only `accept` can close it as a success.
    NeedsAcceptance,
    /// What a submission under review lacks.
    Incomplete(&'static str),
    NoArtifact,
    ArtifactUnopened {
        path: PathBuf,
        why: String,
    },
    ArtifactChanged(String),
    /// A correction would change the artifact that is waiting for review.
    ArtifactUnderReview,
    /// The submission is not the one that the reviewer named.
    OtherCandidate,
    /// Its submission has replaced another, and the reviewer has not said which one they read.
    Resubmitted {
        candidate: String,
    },
    OpenDescendant(Child<'a>),
    OwnWork {
        reviewer: String,
    },
    OtherReviewer {
        assigned: String,
    },
    /// A correction would drop the assigned reviewer, or change that reviewer while a result waits.
    ReviewerIsFixed,
    /// A correction would drop a claim under which work may still be going on.
    ClaimIsNeeded {
        path: String,
    },
    OutOfAttempts {
        step: &'a Step,
        most: u32,
    },
    OwnAncestor {
        parent: Id,
    },
    /// The input is the row's ancestor, which is accepted only after the row.
    AfterAncestor {
        input: Id,
    },
    /// The input already waits for the row.
    MutualWait {
        input: Id,
    },
    Overlap {
        row: Id,
        clash: Clash<'a>,
    },
    IdTaken(Difference),
    /// It was dismissed while it was lost.
    EffectsUnknown,
    /// Its parent is running, and may yet review it.
    AwaitsReview,
    RedoneByItself,
}

/// One of the two numbers that identify a run.
#[derive(Clone, Copy)]
pub enum Counter {
    Attempt,
    Epoch,
}

/// How the row that has an id differs from the child that was to get it.
pub enum Difference {
    Brief,
    Parent,
    State,
}

/// A refusal together with the row that it concerns. `wording` makes the [`Error`] of it.
pub struct Refused<'a> {
    pub refusal: Refusal<'a>,
    pub child: Child<'a>,
}

impl<'a> Refusal<'a> {
    /// The error for refusing an op on `child`.
    pub fn of(self, child: Child<'a>) -> Error {
        Refused { refusal: self, child }.into()
    }
}
